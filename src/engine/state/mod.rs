//! A program's registers and variables, shown as its source declared them.

mod block;
mod document;
mod outcome;
mod variable;

pub(crate) use block::signed;
pub use block::{Block, Radix, Style, show_number};
pub use document::Markup;
pub use outcome::{Outcome, ReportedVariable, Start};
pub use variable::Variable;
