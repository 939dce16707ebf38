//! The debugger over a real folder.

use std::fs;

use engine::debugger::{Debugger, Register};
use engine::session::{Launch, Target};
use machine::cpu::Registers;

use crate::host::Host;

struct Bench {
    debugger: Debugger,
    folder: tempfile::TempDir,
}

/// `org` comes last, so that the lines of `code` keep their numbers.
fn debug(code: &str) -> Bench {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.asm");
    fs::write(&path, format!("{code}\norg 100h\n")).unwrap();
    let launch = Launch::new(Target::Files(vec![path]));
    Bench { debugger: Debugger::launch(&Host::default(), &launch).unwrap(), folder }
}

impl Bench {
    /// Gives why the command's motion ended.
    fn run(&mut self, command: &str) -> String {
        self.debugger.command(command).unwrap();
        self.debugger.finish_motion().and_then(|halt| halt.message()).unwrap_or_default()
    }

    fn state(&self) -> (u64, Registers, Vec<u8>) {
        let cpu = self.debugger.machine().cpu();
        (self.debugger.now(), cpu.regs, cpu.memory.bytes().to_vec())
    }
}

#[test]
fn going_back_repeats_no_write_to_the_host_and_no_output() {
    let mut bench = debug(
        "mov ah, 3Ch\nxor cx, cx\nmov dx, name\nint 21h\nxchg bx, ax\nmov cx, 3\nmov ah, 40h\nint 21h
         mov ah, 9\nint 21h\nint 20h\nname db 'OUT', 0, '$'",
    );
    bench.run("continue");
    let file = fs::read_dir(bench.folder.path()).unwrap().map(|entry| entry.unwrap().path());
    let file = file.filter(|path| !path.ends_with("p.asm")).last().unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"OUT");
    assert_eq!(bench.debugger.take_output(), b"OUT\0");
    fs::write(&file, "mine").unwrap();
    bench.run("back continue");
    bench.run("continue");
    assert_eq!(fs::read(&file).unwrap(), b"mine");
    assert_eq!(bench.debugger.take_output(), b"");

    bench.run("back to 8");
    bench.run("set name = 'NEW'");
    bench.run("continue");
    assert_eq!(fs::read(&file).unwrap(), b"NEWe");
    assert_eq!(bench.debugger.take_output(), b"NEW\0");
}

#[test]
fn history_starts_afresh_when_the_journal_is_full() {
    let mut bench = debug(
        "mov ax, 3D00h\nmov dx, name\nint 21h\nxchg bx, ax\nmov bp, 2000\npush 5000h\npop ds\nxor dx, dx
         again: mov ax, 4200h\nxor cx, cx\nint 21h\nmov ah, 3Fh\nmov cx, 60000\nint 21h
         dec bp\njnz again\nint 20h\nname db 'BIG', 0",
    );
    fs::write(bench.folder.path().join("big"), [7; 70_000]).unwrap();
    bench.run("continue");
    let end = bench.state();
    assert_eq!(bench.run("back continue"), "this is the start of the history");
    assert!((1..1000).contains(&bench.debugger.register(Register::named("bp").unwrap())));
    fs::remove_file(bench.folder.path().join("big")).unwrap();
    bench.run("continue");
    assert!(bench.state() == end);
}
