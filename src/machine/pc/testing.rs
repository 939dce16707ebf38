//! For tests: a few lines of assembly, built and run.

use super::keys::Script;
use super::{Boot, Config, Limits, Machine, Stop};
use assembler::Request;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

/// Assembles `source`, in which ` | ` parts lines too.
pub fn assemble(source: &str) -> assembler::Build {
    let path = PathBuf::from("test.asm");
    let files = BTreeMap::from([(path.clone(), source.replace(" | ", "\n").into_bytes())]);
    assembler::build_from(&files, &Request { inputs: vec![path], ..Request::default() })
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
    Machine::new(config, Boot::alone(image, b"")).unwrap()
}

/// Runs `body`, typing `keys`.
pub fn run(body: &str, keys: &str) -> (Machine, Stop) {
    let mut machine = load(&config(), body);
    machine.type_keys(Script::parse(keys).unwrap());
    let stop = machine.run_to_stop(None);
    (machine, stop)
}
