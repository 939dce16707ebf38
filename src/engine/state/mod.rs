//! A program's registers and variables, shown as its source declared them.

mod block;
mod document;
mod final_state;
mod variable;

pub(crate) use block::signed;
pub use block::{Block, Radix, Style, show_number};
pub use document::Markup;
pub use final_state::{FinalState, ReportedVariable, Start};
pub use variable::Variable;
