//! What a line of assembly defines and emits, judged by its words.

use super::lexer::{Class, Token, words};
use crate::Content;

const SIZE_LETTERS: [(u8, u8); 8] =
    [(b'b', 1), (b'w', 2), (b'd', 4), (b'q', 8), (b't', 10), (b'o', 16), (b'y', 32), (b'z', 64)];

/// Words that follow a label written without a colon. Conditional jumps are matched by their form.
#[rustfmt::skip]
const OPERATIONS: &[&str] = &[
    "mov", "push", "pop", "call", "int", "cmp", "add", "sub", "xor", "and", "or", "inc", "dec", "ret", "retf", "retn",
    "iret", "times", "lea", "lds", "les", "test", "not", "neg", "adc", "sbb", "mul", "imul", "div", "idiv", "shl", "shr",
    "sal", "sar", "rol", "ror", "rcl", "rcr", "xchg", "xlat", "xlatb", "in", "out", "loop", "loope", "loopne", "loopz",
    "loopnz", "lodsb", "lodsw", "stosb", "stosw", "movsb", "movsw", "cmpsb", "cmpsw", "scasb", "scasw", "pushf", "popf",
    "pusha", "popa", "pushad", "popad", "cbw", "cwd", "clc", "stc", "cmc", "cld", "std", "cli", "sti", "nop", "hlt", "aaa",
    "aad", "aam", "aas", "daa", "das", "lahf", "sahf", "enter", "leave", "movzx", "movsx", "rep", "repe", "repne", "repz",
    "repnz", "lock",
];
const PREFIXES: &[&str] = &["cs", "ds", "es", "ss", "fs", "gs", "o16", "o32", "a16", "a32", "wait"];
const CONDITIONS: &[&str] = &[
    "mp", "cxz", "a", "ae", "b", "be", "c", "e", "g", "ge", "l", "le", "o", "p", "pe", "po", "s",
    "z",
];

pub struct Statement<'a> {
    /// The label that the line puts on its address.
    pub label: Option<&'a [u8]>,
    pub content: Content,
    pub element_size: u8,
}

impl<'a> Statement<'a> {
    /// `emits` says whether the line produced bytes: a lone word that did not is a label.
    pub fn parse(line: &'a [u8], emits: bool) -> Self {
        let words: Vec<Token> = words(line).collect();
        let (label, rest) = match words.as_slice() {
            [first, ..] if first.class != Class::Word => (None, &words[..]),
            [name, colon, rest @ ..] if colon.is(":") => (Some(name.text), rest),
            [name] if !emits => (Some(name.text), &[][..]),
            [name, next, ..]
                if starts_statement(next) && !starts_statement(name) && !name.is_any(PREFIXES) =>
            {
                (Some(name.text), &words[1..])
            }
            all => (None, all),
        };
        let candidates = match rest.first() {
            Some(first) if first.is("times") => rest,
            Some(_) => &rest[..1],
            None => rest,
        };
        let (content, element_size) =
            candidates.iter().find_map(declaration).unwrap_or((Content::Instruction, 0));
        let is_constant = rest.first().is_some_and(|first| first.is("equ"));
        Self { label: label.filter(|_| !is_constant), content, element_size }
    }
}

fn starts_statement(word: &Token) -> bool {
    let is_jump = match word.text {
        [b'j' | b'J', b'n' | b'N', condition @ ..] | [b'j' | b'J', condition @ ..] => {
            Token { text: condition, ..*word }.is_any(CONDITIONS)
        }
        _ => false,
    };
    is_jump || word.is_any(OPERATIONS) || declaration(word).is_some()
}

fn declaration(word: &Token) -> Option<(Content, u8)> {
    let (content, letter) = match word.text {
        [b'd' | b'D', letter] => (Content::Data, letter),
        [res @ .., letter] if res.eq_ignore_ascii_case(b"res") => (Content::Reserved, letter),
        _ => return word.is("incbin").then_some((Content::Data, 1)),
    };
    let &(_, size) = SIZE_LETTERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(letter))?;
    Some((content, size))
}
