//! A DOS machine for people who write 16-bit assembly.

mod audio;
mod bare;
mod bios;
mod calendar;
mod check;
mod cli;
mod cpu;
mod debugger;
mod devices;
mod display;
mod dos;
mod frontend;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
mod games;
mod machine;
mod memory;
mod scenario;
mod session;
mod trace;

pub use bare::BareCpu;
pub use cli::main;
pub use cpu::Model;
