//! Puts a macro's arguments in place of its parameters.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use super::Passage;
use super::scanner::name_length;
use crate::masm::translator::{Attempt, refusal};
use crate::source::SourceRange;

/// The longest text that macros may make of one line.
const MAX_MADE_BYTES: usize = 1 << 16;

/// What each parameter and local name stands for.
#[derive(Default)]
pub(crate) struct Replacements(BTreeMap<Vec<u8>, Passage>);

impl Replacements {
    pub fn set(&mut self, name: &[u8], text: Passage) {
        self.0.insert(name.to_ascii_lowercase(), text);
    }

    pub fn get(&self, name: &[u8]) -> Option<&Passage> {
        if self.0.is_empty() { None } else { self.0.get(&name.to_ascii_lowercase()) }
    }
}

/// Replaces the names that `replacement` knows. An `&` beside one joins it to its neighbour, and in
/// a string only such a name is replaced.
pub(super) fn substitute<P: Borrow<Passage>>(
    line: Passage,
    mut replacement: impl FnMut(&[u8]) -> Option<P>,
) -> Attempt<Passage> {
    let bytes = line.bytes();
    let mut result = None;
    let (mut copied, mut at, mut quote) = (0, 0, None);
    while at < bytes.len() {
        let end = at + name_length(&bytes[at..]);
        if end == at {
            match (bytes[at], quote) {
                (b'\'' | b'"', None) => quote = Some(bytes[at]),
                (byte, Some(open)) if byte == open => quote = None,
                _ => {}
            }
            at += 1;
            continue;
        }
        let (joins_left, joins_right) =
            (bytes[..at].ends_with(b"&"), bytes[end..].starts_with(b"&"));
        if (quote.is_none() || joins_left || joins_right)
            && let Some(text) = replacement(&bytes[at..end])
        {
            let made = result.get_or_insert_with(|| line.slice(0..0));
            made.append(&line, copied..copied.max(at - usize::from(joins_left)));
            made.append_all(text.borrow());
            check_length(made.len(), line.range(at..end))?;
            copied = end + usize::from(joins_right);
        }
        at = end;
    }
    let Some(mut made) = result else { return Ok(line) };
    made.append(&line, copied..line.len());
    Ok(made)
}

pub(super) fn check_length(length: usize, range: SourceRange) -> Attempt {
    if length <= MAX_MADE_BYTES {
        return Ok(());
    }
    let message = format!("macros make this line longer than the limit of {MAX_MADE_BYTES} bytes");
    Err(refusal(range, message, "look for a macro that keeps adding to its own text"))
}
