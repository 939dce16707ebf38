//! A real-mode PC with DOS, as one deterministic value. It knows nothing of source code or of a host.

mod bare;
pub mod bios;
mod board;
pub mod calendar;
pub mod cpu;
pub mod devices;
pub mod dos;
mod hint;
pub mod memory;
mod pc;

pub use bare::BareCpu;
pub use board::Board;
pub use pc::*;
