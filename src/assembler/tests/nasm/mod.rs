//! The NASM front end against NASM 2.16 itself.

mod directives;
mod oracle;
mod preprocessor;
mod random;

use super::*;
use oracle::Oracle;

fn flat(source: &[u8]) -> Result<Vec<u8>, String> {
    match as_nasm(source, Format::Flat).result {
        Ok(Assembled::Flat(build)) => Ok(build.image),
        Ok(Assembled::Object(_)) => panic!("a flat program was asked for"),
        Err(error) => Err(error.to_string()),
    }
}

/// Both we and NASM give these bytes.
#[track_caller]
fn assert_bytes(source: &str, expected: &[u8]) {
    assert_eq!(flat(&lines(source)).as_deref(), Ok(expected), "{source}");
    if let Some(oracle) = Oracle::find() {
        assert_eq!(
            oracle.assemble(&lines(source), "bin").as_deref(),
            Ok(expected),
            "NASM: {source}"
        );
    }
}

#[test]
fn our_object_and_nasms_link_to_the_same_program() {
    let Some(oracle) = Oracle::find() else { return };
    let other = Module::new("other.obj", oracle.assemble(&lines(OTHER), "obj").unwrap());
    let linked = |bytes| link(&[Module::new("main.obj", bytes), other.clone()], LinkFormat::Exe);
    let Ok(Assembled::Object(ours)) = as_nasm(&lines(MODULE), Format::Object).result else {
        panic!("the module was refused");
    };
    let expected = linked(oracle.assemble(&lines(MODULE), "obj").unwrap()).unwrap().image;
    assert_eq!(linked(ours.bytes.clone()).unwrap().image, expected);
    assert_eq!(link(&[ours, other], LinkFormat::Exe).unwrap().image, expected);
}

const MODULE: &str = "extern near_proc, far_proc, value, unused, own | global total | common pool 6:near \
    | group dgroup data bss | segment code public align=16 class=CODE \
    | ..start: mov ax, dgroup | mov bx, seg total | mov cx, data | mov dx, total wrt bss \
    | call near_proc | call far far_proc | call far own | jmp (seg far_proc):far_proc | jz near_proc \
    | mov al, [value] | mov [pool], ax | own: retf | segment data class=DATA | db 1 | align 8, db 0 \
    | times 600 dw own, total | dd own | segment bss class=DATA align=2 | resb 3 | total resw 1 \
    | segment wide use32 private | mov eax, own | segment stack stack | resb 64";
const OTHER: &str = "global near_proc, far_proc, value | segment code class=CODE | near_proc: ret \
    | segment other | value: db 5 | far_proc: retf";

#[test]
#[allow(clippy::disallowed_methods)]
fn every_input_that_the_fuzzer_keeps_passes() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fuzz-inputs/nasm_source");
    let files: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(!files.is_empty());
    files.iter().for_each(|file| fuzz::nasm_source(&std::fs::read(file).unwrap()));
}
