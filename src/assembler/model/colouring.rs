//! The class of each token of a file, for colouring.

use super::SourceModel;
use crate::source::{FileId, SourceRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Comment,
    String,
    Number,
    Register,
    Instruction,
    /// Also an operator that is a word, and a size.
    Directive,
    /// A name where it is defined.
    Label,
    Name,
    Punctuation,
}

/// It counts bytes, as a [`SourceRange`](crate::SourceRange) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassifiedToken {
    pub start: u32,
    pub end: u32,
    pub class: TokenClass,
}

impl SourceModel {
    /// In order, without the spaces between them.
    pub fn tokens(&self, file: FileId) -> &[ClassifiedToken] {
        self.tokens[file.index()]
            .get_or_init(|| (self.syntax.classify)(&self.sources.file(file).bytes))
    }

    /// The tokens of some other text, in this source's dialect.
    pub(crate) fn classify(&self, text: &[u8]) -> Vec<ClassifiedToken> {
        (self.syntax.classify)(text)
    }

    /// The text of each token of this class that lies in a range.
    pub(super) fn words_in(
        &self,
        range: SourceRange,
        class: TokenClass,
    ) -> impl Iterator<Item = &[u8]> {
        let (tokens, bytes) = (self.tokens(range.file), &self.sources.file(range.file).bytes);
        let within = tokens[tokens.partition_point(|token| token.start < range.start)..]
            .iter()
            .take_while(move |token| token.end <= range.end);
        within
            .filter(move |token| token.class == class)
            .map(|token| &bytes[token.start as usize..token.end as usize])
    }

    /// Whether the main file has this directive, in any letter case.
    pub fn has_directive(&self, name: &str) -> bool {
        let whole =
            SourceRange { file: FileId::MAIN, start: 0, end: u32::MAX, ..SourceRange::default() };
        !self.files().is_empty()
            && self
                .words_in(whole, TokenClass::Directive)
                .any(|word| word.eq_ignore_ascii_case(name.as_bytes()))
    }

    /// The whole of a line's text in pieces. What lies between tokens has no class.
    pub fn coloured_line(&self, file: FileId, line: u32) -> Vec<(String, Option<TokenClass>)> {
        let (source, tokens) = (self.sources.file(file), self.tokens(file));
        let bytes = source.bytes_of_line(line);
        let first = tokens.partition_point(|token| token.end <= bytes.start);
        let on_line = tokens[first..].iter().take_while(|token| token.start < bytes.end);
        let ends = on_line.flat_map(|token| [(token.start, None), (token.end, Some(token.class))]);
        let mut characters = source.line(line).unwrap_or_default().chars();
        let mut start = bytes.start;
        let mut pieces = Vec::new();
        for (end, class) in ends.chain([(bytes.end, None)]) {
            let end = end.clamp(start, bytes.end);
            let piece: String =
                characters.by_ref().take(source.characters_in(start..end)).collect();
            pieces.extend((!piece.is_empty()).then_some((piece, class)));
            start = end;
        }
        pieces
    }
}
