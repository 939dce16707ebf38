//! From files to statements: lines, tokens, macros, repeat blocks, text macros and conditionals.
//!
//! MASM's macros work on text, not on tokens, so a line is a [`Passage`] that is scanned only
//! after its parameters have been replaced.

mod arguments;
mod conditionals;
mod feed;
mod keywords;
mod macros;
mod passage;
mod repeats;
mod scanner;
mod spellings;
mod substitution;
mod text_macros;

pub(crate) use arguments::literal;
pub(crate) use conditionals::{Condition, OpenConditional};
pub(crate) use feed::{Feed, file_name};
pub(crate) use keywords::{DataSize, Keyword};
pub(crate) use keywords::{Infix, Language, Prefix, Repetition, Simplified};
pub(crate) use macros::MacroBody;
pub(crate) use passage::Passage;
pub(crate) use scanner::{Scanner, TokenShape};
