//! Symbols and numbers in words.

use super::Analysis;
use super::blocks::BlockKind;
use super::index::Named;
use crate::reference::Article;
use crate::{DataType, SourceRange, Symbol, SymbolKind, TokenClass};

const MAX_LINE_CHARS: usize = 120;
const MAX_COMMENT_LINES: usize = 12;
const MAX_FIELDS: usize = 16;

pub fn hex(value: i64) -> String {
    let digits = if value < 0 { format!("{:04X}", value as u16) } else { format!("{value:02X}") };
    let zero = if digits.starts_with(|first: char| first.is_ascii_alphabetic()) { "0" } else { "" };
    format!("{zero}{digits}h")
}

fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// As in "3 words" and "1 point".
fn type_name(data_type: &DataType) -> String {
    let sign = if data_type.is_signed { "signed " } else { "" };
    let element = match (&data_type.name, data_type.element_size) {
        (Some(name), _) => return format!("{} × {}", data_type.count, text::safe_line(name)),
        (_, size) if data_type.is_float => format!("{size}-byte real"),
        (_, 1) => format!("{sign}byte"),
        (_, 2) => format!("{sign}word"),
        (_, 4) => format!("{sign}doubleword"),
        (_, size) => format!("{size}-byte value"),
    };
    counted(data_type.count, &element)
}

/// A value in each way that it may be meant.
pub fn number_rows(value: i64) -> Vec<(String, String)> {
    let bits = [8, 16, 32].into_iter().find(|bits| (-1 << (bits - 1)..1 << bits).contains(&value));
    let bits = bits.unwrap_or(64);
    let unsigned = value as u64 & u64::MAX >> (64 - bits);
    let signed = value << (64 - bits) >> (64 - bits);
    let nibbles: Vec<_> =
        (0..bits / 4).rev().map(|index| format!("{:04b}", unsigned >> (4 * index) & 15)).collect();
    let mut rows =
        vec![("decimal", value.to_string()), ("hex", format!("{unsigned:00$X}h", bits / 4))];
    rows.extend((bits < 64).then(|| ("binary", nibbles.join(" "))));
    rows.extend((signed != value).then(|| ("signed", format!("{signed}, in {bits} bits"))));
    rows.extend(u8::try_from(value).ok().and_then(character).map(|it| ("character", it)));
    rows.into_iter().map(|(name, text)| (name.into(), text)).collect()
}

fn character(code: u8) -> Option<String> {
    Some(match code {
        0 => return None,
        7 => "bell".into(),
        8 => "backspace".into(),
        9 => "tab".into(),
        10 => "line feed".into(),
        13 => "carriage return, Enter".into(),
        27 => "escape".into(),
        b' ' => "space".into(),
        _ => format!("'{}'", text::cp437::to_char(code)),
    })
}

impl Analysis {
    /// A few words beside the name, in a list.
    pub(super) fn summary(&self, symbol: &Symbol) -> String {
        match (symbol.kind, symbol.value, &symbol.data_type) {
            (SymbolKind::Constant | SymbolKind::Assignable, Some(value), _)
                if symbol.section.is_none() =>
            {
                format!("= {value}")
            }
            (SymbolKind::Type, _, Some(data_type)) => counted(data_type.size(), "byte"),
            (_, _, Some(data_type)) => type_name(data_type),
            _ => String::new(),
        }
    }

    pub(super) fn describe(&self, named: &Named, written: SourceRange) -> Article {
        let symbol = self.symbol_of(named);
        let kind =
            symbol.map_or_else(|| self.kind_in_macro(named.definition), |it| kind_name(it.kind));
        let mut rows = symbol.map(|symbol| self.symbol_rows(symbol)).unwrap_or_default();
        rows.push(("defined at".into(), self.file_and_line(named.definition)));
        let file = self.file(named.definition.file);
        let line = file.line(file.line_at(named.definition.start)).unwrap_or_default();
        Article {
            title: format!("{}: {kind}", self.model.quote(written)),
            code: vec![text::printable(line.trim(), MAX_LINE_CHARS)],
            paragraphs: symbol.map(|_| self.comment_above(named.definition)).unwrap_or_default(),
            rows,
        }
    }

    fn kind_in_macro(&self, definition: SourceRange) -> &'static str {
        let mut blocks = self.index().files[definition.file.index()].blocks_at(definition.start);
        match blocks.find(|block| block.kind == BlockKind::Macro) {
            Some(block) if definition.end <= block.header_end => "parameter of the macro",
            _ => "name that each call of the macro has its own of",
        }
    }

    fn symbol_rows(&self, symbol: &Symbol) -> Vec<(String, String)> {
        let mut rows = Vec::new();
        let mut add = |name: &str, text: String| rows.push((name.to_owned(), text));
        match (symbol.kind, symbol.value) {
            (SymbolKind::Macro | SymbolKind::Segment | SymbolKind::Type, _) | (_, None) => {}
            (SymbolKind::Local, Some(distance)) => add("address", format!("[bp{distance:+}]")),
            (SymbolKind::Field, Some(offset)) => add("offset", offset.to_string()),
            (_, Some(value)) => match self.model.address_of(symbol) {
                Some((section, offset)) => {
                    add("offset", format!("{:04X}h in {}", offset as u32, text::safe_line(section)))
                }
                None => return number_rows(value),
            },
        }
        if let Some(data_type) =
            symbol.data_type.as_ref().filter(|_| symbol.kind != SymbolKind::Type)
        {
            add("type", type_name(data_type));
        }
        if let Some(extent) = symbol.extent.filter(|_| symbol.kind != SymbolKind::Macro) {
            add("size", counted(extent, "byte"));
        }
        for field in symbol.data_type.iter().flat_map(|it| &it.fields).take(MAX_FIELDS) {
            add(
                &format!(".{}", text::safe_line(&field.name)),
                format!("{} at +{}", type_name(&field.data_type), field.offset),
            );
        }
        rows
    }

    /// The lines of comment that stand directly above a definition, without rules of dashes.
    fn comment_above(&self, definition: SourceRange) -> Vec<String> {
        let file = self.file(definition.file);
        let above = (1..file.line_at(definition.start)).rev().take(MAX_COMMENT_LINES);
        let comments = above.map_while(|line| {
            match self.tokens_of_line(definition.file, file.bytes_of_line(line).start) {
                [only] if only.class == TokenClass::Comment => file.line(line),
                _ => None,
            }
        });
        let worded = comments.filter(|line| line.contains(char::is_alphanumeric));
        let mut lines: Vec<_> = worded
            .map(|line| text::printable(line.trim().trim_start_matches(';').trim(), MAX_LINE_CHARS))
            .collect();
        lines.reverse();
        lines
    }
}

fn kind_name(kind: SymbolKind) -> &'static str {
    match kind {
        SymbolKind::Label => "label",
        SymbolKind::Variable => "variable",
        SymbolKind::Procedure => "procedure",
        SymbolKind::Constant => "constant",
        SymbolKind::Assignable => "constant that may be set again",
        SymbolKind::Local => "argument or variable on the stack",
        SymbolKind::Type => "type",
        SymbolKind::Field => "field",
        SymbolKind::Macro => "macro",
        SymbolKind::Segment => "segment",
        SymbolKind::External => "name from another module",
    }
}
