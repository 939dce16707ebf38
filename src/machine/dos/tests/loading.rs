use super::{program, setup};
use crate::dos::executable::Executable;
use crate::dos::{LoadError, Startup};
use crate::pc::testing::assemble;

fn exe() -> Vec<u8> {
    assemble(
        "segment code | ..start: mov ax, data | mov ds, ax | mov dx, text | mov ah, 9 | int 21h
        mov ax, sp | mov ah, 4Ch | int 21h
        segment data | times 600 db 0 | text: db 'relocated$' | segment stack stack align=16 | resb 42h",
    )
    .image
}

fn refusal(file: &[u8]) -> Option<LoadError> {
    Executable::parse_strictly(file).err()
}

#[test]
fn an_exe_is_relocated_and_gets_its_own_stack_whatever_its_name() {
    let run =
        setup().startup(Startup::Program { name: "x.com".into(), image: exe(), tail: Vec::new() });
    assert_eq!((run.output.as_str(), run.exit_code()), ("relocated", 0x42));
}

#[test]
fn the_first_two_arguments_are_parsed_into_the_psp() {
    let image = program("show ax | dump 5Ch, 4 | dump 6Ch, 2 | dump 80h, 2");
    let run = setup().startup(Startup::Program {
        name: "x.com".into(),
        image,
        tail: b" one.txt q:two".into(),
    });
    assert_eq!(run.output, "FF00 004F 4E45 1154 0E20");
}

#[test]
fn every_truncation_of_an_exe_is_refused() {
    let exe = exe();
    for size in 2..exe.len() {
        assert!(matches!(refusal(&exe[..size]), Some(LoadError::Truncated { .. })), "{size}");
    }
}

#[test]
fn files_of_other_kinds_are_refused_by_name() {
    let mut windows = exe();
    windows[0x3C..0x40].copy_from_slice(&0x80_u32.to_le_bytes());
    windows[0x80..0x84].copy_from_slice(b"PE\0\0");
    assert_eq!(refusal(&windows), Some(LoadError::Foreign("a Windows (PE)")));
    assert_eq!(refusal(b"\x7FELF\x02\x01"), Some(LoadError::Foreign("a Linux (ELF)")));
    assert_eq!(refusal(b"mov ax, 1\n"), Some(LoadError::Text));
    assert_eq!(refusal(b""), Some(LoadError::Empty));
    assert_eq!(refusal(&[0x90; 0xFF01]), Some(LoadError::OversizedCom { size: 0xFF01 }));
    assert_eq!(refusal(&assemble("ret").image), None);
}
