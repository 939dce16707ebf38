//! The bench's devices as people see them: named readings, lines of text, and a picture.

mod canvas;
mod panel;
mod readings;
mod settings;
mod tiles;

pub use panel::Panel;
pub use readings::{Readout, lines, readings};
pub use settings::Setting;
