//! The guest's screen on the host: in a window, in a terminal's cells, or as a PNG file.
//!
//! Nothing here runs a machine, so the front ends and the debugger can all use it.

pub mod cells;
pub mod raw_mode;
pub mod screenshot;
pub mod terminal_keys;
pub mod window;
