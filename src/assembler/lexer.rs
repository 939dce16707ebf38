//! Just enough of NASM's syntax to find strings, comments and words in a line.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A name or number, with its `%` if it is a directive or parameter.
    Word,
    /// With its quotes.
    String,
    Comment,
    Space,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a [u8],
}

impl<'a> Token<'a> {
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word.as_bytes())
    }

    pub fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }

    /// What lies between the quotes of a complete string.
    pub fn unquoted(&self) -> Option<&'a [u8]> {
        match self.text {
            [open, inner @ .., close] if self.class == Class::String && open == close => {
                Some(inner)
            }
            _ => None,
        }
    }
}

/// Splits a line into tokens that together hold all its bytes.
pub fn tokens(mut line: &[u8]) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let run = |belongs: fn(u8) -> bool| {
            1 + line[1..].iter().take_while(|&&byte| belongs(byte)).count()
        };
        let (class, length) = match *line {
            [] => return None,
            [b';', ..] => (Class::Comment, line.len()),
            [b'\'' | b'"' | b'`', ..] => (Class::String, string_length(line)),
            // A no-break space, as pasted from a web page or a PDF, in UTF-8 and in Latin-1.
            [0xC2, 0xA0, ..] => (Class::Space, 2),
            [0xA0, ..] => (Class::Space, 1),
            [first, ..] if first.is_ascii_whitespace() => {
                (Class::Space, run(|byte| byte.is_ascii_whitespace()))
            }
            [b'%', second, ..] if is_word_byte(second) => (Class::Word, run(is_word_byte)),
            [first, ..] if is_word_byte(first) => {
                let whole = run(is_word_byte);
                let no_break_space = line[..whole].windows(2).position(|pair| pair == [0xC2, 0xA0]);
                (Class::Word, no_break_space.unwrap_or(whole))
            }
            _ => (Class::Symbol, 1),
        };
        let (text, rest) = line.split_at(length);
        line = rest;
        Some(Token { class, text })
    })
}

/// The tokens that mean something.
pub fn words(line: &[u8]) -> impl Iterator<Item = Token<'_>> {
    tokens(line).filter(|token| !matches!(token.class, Class::Space | Class::Comment))
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.$#@~?".contains(&byte)
}

fn string_length(line: &[u8]) -> usize {
    let quote = line[0];
    let mut index = 1;
    while index < line.len() && line[index] != quote {
        index += if quote == b'`' && line[index] == b'\\' { 2 } else { 1 };
    }
    line.len().min(index + 1)
}
