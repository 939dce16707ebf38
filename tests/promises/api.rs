//! The public Rust API. Lines may be added here, and never changed.

use lab86::{BareCpu, Model};
use std::process::ExitCode;

#[test]
fn the_public_items_keep_their_types_and_meaning() {
    let _: fn() -> ExitCode = lab86::main;
    let _: fn(Model) -> BareCpu = BareCpu::new;
    let _: fn(&BareCpu, &str) -> Option<u16> = BareCpu::register;
    let _: fn(&mut BareCpu, &str, u16) -> anyhow::Result<()> = BareCpu::set_register;
    let _: fn(&BareCpu, u32) -> u8 = BareCpu::byte;
    let _: fn(&mut BareCpu, u32, u8) = BareCpu::set_byte;
    let _: fn(&mut BareCpu) = BareCpu::step;
    assert_eq!(Model::default(), Model::I386);

    const INC_AX: u8 = 0x40;
    let mut cpu = BareCpu::new(Model::I8086);
    cpu.set_byte(0, INC_AX);
    cpu.set_register("ax", 41).unwrap();
    cpu.step();
    assert_eq!(
        (cpu.register("ax"), cpu.register("ip"), cpu.register("xx")),
        (Some(42), Some(1), None)
    );
}

#[test]
fn nothing_else_is_public() {
    let source = std::fs::read_to_string(crate::common::repository("src/lib.rs")).unwrap();
    let public: Vec<_> = source.lines().filter(|line| line.starts_with("pub ")).collect();
    // `fuzz` is compiled only for fuzzing and for the crate's own tests.
    assert_eq!(
        public,
        [
            "pub mod fuzz;",
            "pub use cli::main;",
            "pub use machine::BareCpu;",
            "pub use machine::cpu::Model;"
        ]
    );
}

#[test]
fn cargo_install_from_git_finds_one_package_with_a_program() {
    // It looks in every folder that is neither hidden, a link, nor `target`.
    fn programs(folder: &std::path::Path) -> usize {
        let count = |entry: std::fs::DirEntry| match entry.file_name().to_string_lossy().as_ref() {
            "Cargo.toml" => {
                let is_declared =
                    std::fs::read_to_string(entry.path()).unwrap().contains("[[bin]]");
                let is_found = ["src/main.rs", "src/bin", "examples"]
                    .iter()
                    .any(|path| folder.join(path).exists());
                (is_declared || is_found).into()
            }
            name if name == "target"
                || name.starts_with('.')
                || !entry.file_type().unwrap().is_dir() =>
            {
                0
            }
            _ => programs(&entry.path()),
        };
        std::fs::read_dir(folder).unwrap().map(|entry| count(entry.unwrap())).sum()
    }
    assert_eq!(programs(&crate::common::repository("")), 1);
}
