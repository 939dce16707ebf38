//! A DOS machine for people who write 16-bit assembly.

mod bare;
mod bios;
mod calendar;
mod cp437;
mod cpu;
mod devices;
mod dos;
mod machine;
mod memory;
mod toolchain;

pub use bare::BareCpu;
pub use cpu::Model;
