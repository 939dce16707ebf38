//! The class of each token of a file.

use super::text::{Keyword, Passage, Scanner, TokenShape};
use crate::x86::Prefixes;
use crate::{ClassifiedToken, SourceRange, TokenClass};

pub(super) fn classify(source: &[u8]) -> Vec<ClassifiedToken> {
    let mut tokens = Vec::new();
    let (mut start, mut comment_end) = (0, None);
    for bytes in source.split(|&byte| byte == b'\n') {
        let mut add = |from: usize, to: usize, class| {
            let (start, end) = ((start + from) as u32, (start + to) as u32);
            tokens.extend((start < end).then_some(ClassifiedToken { start, end, class }));
        };
        let passage = Passage::new(bytes, SourceRange::default());
        let mut line = Scanner::new(&passage);
        if let Some(delimiter) = comment_end {
            comment_end = comment_end.filter(|_| !bytes.contains(&delimiter));
            line.token.start = 0;
        } else if line.keyword() == Some(Keyword::Comment) && !is_defined_here(&line, true) {
            add(line.token.start, line.token.end, TokenClass::Directive);
            line.advance();
            let text = line.rest().split_first();
            comment_end =
                text.filter(|(first, rest)| !rest.contains(first)).map(|(&first, _)| first);
        } else {
            let mut previous: Option<TokenClass> = None;
            while !line.is_at_end() {
                let is_first = previous.is_none_or(|class| class == TokenClass::Label);
                let class = class_of(&line, previous.is_none(), is_first);
                add(line.token.start, line.token.end, class);
                previous = if line.take().is(b':') && is_first { previous } else { Some(class) };
            }
        }
        add(line.token.start, bytes.len(), TokenClass::Comment);
        start += bytes.len() + 1;
    }
    tokens
}

fn is_defined_here(name: &Scanner, starts_line: bool) -> bool {
    let next = name.peek();
    let is_naming = match next.keyword() {
        Some(Keyword::Size(_)) => name.mnemonic().is_none() && name.keyword().is_none(),
        Some(Keyword::Label) => next.peek().is_name(),
        Some(Keyword::Ends | Keyword::Endp | Keyword::Endm) => false,
        Some(keyword) => keyword.takes_a_name(),
        None => next.is(b':') || next.is(b'='),
    };
    starts_line && is_naming && name.register().is_none()
}

fn class_of(token: &Scanner, starts_line: bool, starts_statement: bool) -> TokenClass {
    let is_prefix = || token.look_up(|word| Some(Prefixes::default().add(word))) == Some(true);
    match token.token.kind {
        TokenShape::Number | TokenShape::Real => TokenClass::Number,
        TokenShape::Quoted | TokenShape::Unclosed => TokenClass::String,
        TokenShape::Name if is_defined_here(token, starts_line) => TokenClass::Label,
        TokenShape::Name if token.register().is_some() || token.is_word("st") => {
            TokenClass::Register
        }
        TokenShape::Name
            if token.mnemonic().is_some() && (starts_statement || token.keyword().is_none()) =>
        {
            TokenClass::Instruction
        }
        TokenShape::Name if is_prefix() => TokenClass::Instruction,
        TokenShape::Name if token.keyword().is_some() => TokenClass::Directive,
        TokenShape::Name => TokenClass::Name,
        _ => TokenClass::Punctuation,
    }
}
