//! What can be told of a source from its words alone, without assembling it.

use super::lexer::lexemes;
use super::token::{Lexeme, Sign};
use super::vocabulary::{Meaning, meaning};
use crate::model::{ClassifiedToken, TokenClass};

pub fn classify(file: &[u8]) -> Vec<ClassifiedToken> {
    let (mut tokens, mut line_start) = (Vec::new(), 0);
    for line in file.split(|&byte| byte == b'\n') {
        let parts: Vec<_> = lexemes(line).collect();
        let meaning_at = |index: usize| {
            let (_, part) = parts.get(index).filter(|(lexeme, _)| *lexeme == Lexeme::Word)?;
            Some(meaning(&line[part.clone()].to_ascii_lowercase()))
        };
        let starts_with_label =
            parts.get(1).is_some_and(|(next, _)| *next == Lexeme::Sign(Sign::Colon))
                || matches!(
                    meaning_at(1),
                    Some(
                        Meaning::Data(_)
                            | Meaning::Reserve(_)
                            | Meaning::Equ
                            | Meaning::Mnemonic(_)
                            | Meaning::Times
                    )
                );
        for (index, (lexeme, part)) in parts.iter().enumerate() {
            let class = match class_of(*lexeme, meaning_at(index)) {
                TokenClass::Name if index == 0 && starts_with_label => TokenClass::Label,
                class => class,
            };
            tokens.push(ClassifiedToken {
                start: (line_start + part.start) as u32,
                end: (line_start + part.end) as u32,
                class,
            });
        }
        line_start += line.len() + 1;
    }
    tokens
}

fn class_of(lexeme: Lexeme, meaning: Option<Meaning>) -> TokenClass {
    match (lexeme, meaning) {
        (Lexeme::Comment, _) => TokenClass::Comment,
        (Lexeme::String | Lexeme::OpenString, _) => TokenClass::String,
        (Lexeme::Number | Lexeme::Float, _) => TokenClass::Number,
        (Lexeme::Parameter | Lexeme::MacroLocal | Lexeme::ContextLocal, _)
        | (_, Some(Meaning::Name)) => TokenClass::Name,
        (_, Some(Meaning::Register(_))) => TokenClass::Register,
        (_, Some(Meaning::Mnemonic(_) | Meaning::Prefix)) => TokenClass::Instruction,
        (Lexeme::Percent, _) | (_, Some(_)) => TokenClass::Directive,
        _ => TokenClass::Punctuation,
    }
}
