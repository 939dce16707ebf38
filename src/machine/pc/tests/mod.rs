//! The CPU, the devices and the BIOS, as a program meets them.

mod equivalence;
mod instructions;
mod keyboard;
mod peripherals;
mod video;

use super::testing::{config, load, run};
use super::{Config, Machine, Stop};
use crate::cpu::{Model, Registers};

/// The registers as `body` ends. AH is lost to the exit.
fn registers_on(model: Model, body: &str) -> Registers {
    let mut machine = load(&Config { model, ..config() }, body);
    let mut last = machine.cpu().regs;
    loop {
        match machine.run(machine.now() + 1, None) {
            Stop::Budget => last = machine.cpu().regs,
            Stop::Exit(_) => return last,
            stop => panic!("{stop:?}"),
        }
    }
}

fn registers(body: &str) -> Registers {
    registers_on(Model::I386, body)
}

/// Runs `body` to a blocking read.
fn waiting(body: &str, keys: &str) -> Machine {
    let (machine, stop) = run(&format!("{body} | xor ah, ah | int 16h"), keys);
    assert!(matches!(stop, Stop::Waiting), "{stop:?}");
    machine
}
