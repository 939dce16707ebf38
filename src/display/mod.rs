//! The guest's screen on the host: in a window, or in a terminal's cells.
//!
//! Nothing here runs a machine, so the front ends and the debugger can all use it.

pub mod cells;
mod machine_window;
mod notice;
pub mod raw_mode;
pub mod terminal_keys;
pub mod window;

pub use machine_window::MachineWindow;
