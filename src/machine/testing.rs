//! For tests: a few lines of assembly, built and run.

use super::keys::Script;
use super::{Boot, Capture, Config, Limits, Machine, Stop};
use crate::dos::{Launch, MemoryDrive, Streams};
use assembler::Request;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

/// Assembles `source`, in which ` | ` parts lines too.
pub fn assemble(source: &str) -> assembler::Build {
    let path = PathBuf::from("test.asm");
    let files = BTreeMap::from([(path.clone(), source.replace(" | ", "\n").into_bytes())]);
    assembler::build_from(
        &files,
        &Request { inputs: vec![path], options: nasm::options(), ..Request::default() },
    )
    .unwrap_or_else(|error| panic!("{error}"))
}

pub fn config() -> Config {
    Config {
        limits: Limits { time: Some(Duration::from_secs(10)), ..Limits::default() },
        ..Config::default()
    }
}

/// A machine about to run `body` as a .com program, which exits at its end with AL as its code.
pub fn load(config: &Config, body: &str) -> Machine {
    load_image(config, assemble(&format!("org 100h\n{body}\nmov ah, 4Ch\nint 21h")).image)
}

pub fn load_image(config: &Config, image: Vec<u8>) -> Machine {
    let launch = Launch::Program { name: "test.com".into(), image, tail: Vec::new() };
    let streams = Streams { stdin: None, redirect_stdout: false };
    Machine::new(config, Boot::Dos { drive: Box::new(MemoryDrive::default()), streams, launch })
        .unwrap()
}

/// Runs `body`, typing `keys`.
pub fn run(body: &str, keys: &str) -> (Machine, Stop) {
    let mut machine = load(&config(), body);
    machine.type_keys(Script::parse(keys).unwrap());
    let stop = machine.run_to_stop();
    (machine, stop)
}

impl Machine {
    pub fn run_to_stop(&mut self) -> Stop {
        loop {
            match self.run(u64::MAX, None) {
                Stop::Budget => {}
                stop => return stop,
            }
        }
    }

    pub fn screen_text(&self) -> String {
        self.screen(Capture::Last).text()
    }
}
