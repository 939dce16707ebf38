//! The bundled games against independent models. The rules of `main` and `vga` are scenarios, in
//! `tests/scenarios`.

mod printf;
mod replay;
mod versus;

use assembler::{Build, Request};
use engine::check::{Checker, Symbols};
use machine::cpu::Model;
use machine::dos::{MemoryDrive, Startup, Streams};
use machine::keys::Script;
use machine::{Boot, Config, Machine, Stop};
use std::collections::BTreeMap;
use std::path::PathBuf;

const LINES: [u16; 8] = [0x007, 0x038, 0x1C0, 0x049, 0x092, 0x124, 0x111, 0x054];
const FULL: u16 = 0x1FF;

fn has_line(squares: u16) -> bool {
    LINES.iter().any(|&line| line & !squares == 0)
}

fn squares_in(set: u16) -> impl Iterator<Item = u8> {
    (0..9).filter(move |square| set & 1 << square != 0)
}

/// Builds `source` beside the files of `asm/`.
fn build(source: &str, defines: &[&str]) -> Build {
    let bundled = engine::games::SOURCES.iter().copied().chain([("test.asm", source)]);
    let files: BTreeMap<PathBuf, Vec<u8>> =
        bundled.map(|(name, text)| (name.into(), text.into())).collect();
    let mut request = Request { inputs: vec!["test.asm".into()], ..Request::default() };
    request.options.defines.extend(defines.iter().map(|&define| define.into()));
    assembler::build_from(&files, &request).unwrap_or_else(|error| panic!("{error}"))
}

fn build_game(name: &str) -> Build {
    build(&format!("%include '{name}.asm'"), &[])
}

/// On an 8086, with no limit.
fn load(image: &[u8], tail: &str) -> Machine {
    let boot = Boot::alone(image.to_vec(), tail.as_bytes());
    Machine::new(&Config { model: Model::I8086, ..Config::default() }, boot).unwrap()
}

/// Types `keys`, and runs until the game wants more or ends.
fn play(machine: &mut Machine, keys: &str) -> Stop {
    machine.type_keys(Script::parse(keys).unwrap());
    machine.run_to_stop(None)
}

/// What a program of `body` and a library file writes with `emit`, which takes DX and CX.
fn output_with(library: &str, body: &str) -> Vec<u8> {
    let source = format!(
        "org 100h | jmp test_start | %include \"lib/{library}\" | section .text \
         | emit: push ax | push bx | mov ah, 40h | mov bx, 1 | int 21h | pop bx | pop ax | ret | test_start: | {body}"
    );
    let startup = Startup::Program {
        name: "test.com".into(),
        image: build(&source.replace(" | ", "\n"), &[]).image,
        tail: Vec::new(),
    };
    let streams = Streams { stdin: None, redirect_stdout: true };
    let mut machine = Machine::new(
        &Config::default(),
        Boot::Dos { drive: Box::new(MemoryDrive::default()), streams, startup },
    )
    .unwrap();
    assert!(matches!(machine.run_to_stop(None), Stop::Exit(_)));
    machine.take_output()
}

#[test]
fn the_games_give_no_finding() {
    let typed = "cx11<Enter>x11<Enter>c11<Enter>hello<Enter>c21<Enter>x12<Enter>c22<Enter>x13<Enter><wait 3s>k";
    for (name, tail, keys) in [
        ("main", "", typed),
        ("vga", "", typed),
        ("versus", " /SEED:3", "5<Left><Enter><click 250,100>123456789<Enter>1<Esc>"),
        ("printf", "", "14253"),
        ("replay", " 100000", "<Right><Right><Left><End><Esc>"),
        ("replay", " /CODE 1234567", ""),
    ] {
        let build = build_game(name);
        let mut machine = load(&build.image, tail);
        let mut checker = Checker::new(Symbols::new(Some(build.map), &machine), &mut machine);
        machine.type_keys(Script::parse(keys).unwrap());
        let stop = machine.run_to_stop(Some(&mut checker));
        assert!(matches!(stop, Stop::Exit(0)), "{name}: {stop:?}");
        assert_eq!((checker.findings(), machine.unsupported()), (&[][..], &[][..]), "{name}");
    }
}
