//! How a command divides into words. Double quotes keep a host's long name in one piece.

use super::interpreter::{Done, fail};
use crate::dos::characters::upper;
use text::cp437::glyphs;

pub fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';' | b'=')
}

pub fn skip_separators(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_separator(byte)).count()..]
}

/// Splits before the first byte outside quotes that `ends` accepts. A quote that is never closed is
/// just a character.
pub fn split_before(text: &[u8], ends: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    let mut at = 0;
    while at < text.len() && !ends(text[at]) {
        let closing = || text[at + 1..].iter().position(|&byte| byte == b'"');
        at += 1 + if text[at] == b'"' { closing().map_or(0, |length| length + 1) } else { 0 };
    }
    text.split_at(at)
}

/// The first word, and all that follows it.
pub fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    split_before(skip_separators(text), is_separator)
}

pub fn words(mut text: &[u8]) -> Vec<Vec<u8>> {
    let mut words = Vec::new();
    while let (word @ [_, ..], rest) = first_word(text) {
        words.push(word.to_vec());
        text = rest;
    }
    words
}

pub fn to_upper(text: &[u8]) -> Vec<u8> {
    text.iter().copied().map(upper).collect()
}

/// The arguments of a built-in command.
pub struct CommandTail {
    pub names: Vec<Vec<u8>>,
    /// In upper case, without their slashes.
    pub switches: Vec<Vec<u8>>,
}

impl CommandTail {
    /// Takes at most `most` names, and switches that start with a letter of `known`.
    pub fn parse(text: &[u8], most: usize, known: &[u8]) -> Done<Self> {
        let (mut names, mut switches) = (Vec::new(), Vec::new());
        for word in words(text) {
            let (name, rest) = split_before(&word, |byte| byte == b'/');
            names.extend((!name.is_empty()).then(|| name.to_vec()));
            switches.extend(rest.split(|&byte| byte == b'/').skip(1).map(to_upper));
        }
        let is_known =
            |switch: &&Vec<u8>| switch.first().is_some_and(|letter| known.contains(letter));
        if let Some(switch) = switches.iter().find(|switch| !is_known(switch)) {
            return fail(format!("Invalid switch - /{}", glyphs(switch)));
        }
        match names.get(most) {
            Some(extra) => fail(format!("Too many parameters - {}", glyphs(extra))),
            None => Ok(Self { names, switches }),
        }
    }

    pub fn name(&self, index: usize) -> Done<&[u8]> {
        self.names
            .get(index)
            .map_or_else(|| fail("Required parameter missing"), |name| Ok(name.as_slice()))
    }

    /// What follows the letter of a switch that was given.
    pub fn switch(&self, letter: u8) -> Option<&[u8]> {
        let value = self.switches.iter().find_map(|switch| switch.strip_prefix(&[letter]))?;
        Some(value.strip_prefix(b":").unwrap_or(value))
    }
}
