//! Reads NASM's listing (`-Lef`) into sections of spans and labels.
//!
//! A row is a line number, an offset, the bytes, a nesting depth and text. Each statement appears
//! twice: as written, and after ` ;;; ` as the assembler saw it, which is the row with the bytes.
//! Staging numbers the lines so that a number names its file too.

use super::lexer::words;
use super::stage::Stage;
use super::statement::Statement;
use super::{DEFAULT_SEGMENT, MAX_DIAGNOSTICS, advice};
use assembler::source_map::Section;
use assembler::{Content, Diagnostic, Label, Span};
use text::decode;

const OFFSET_COLUMNS: std::ops::Range<usize> = 0..8;
const BYTES_COLUMNS: std::ops::Range<usize> = 9..28;
const DEPTH_COLUMN: usize = 28;
const TEXT_COLUMN: usize = 33;
const EXPANDED_MARK: &[u8] = b" ;;; ";

#[derive(Default)]
pub struct Listing {
    pub sections: Vec<Section>,
    pub has_org: bool,
    pub warnings: Vec<Diagnostic>,
    /// The first line that read a file which was not staged.
    pub unstaged_read: Option<(usize, u32)>,
}

struct Row<'a> {
    number: u32,
    offset: Option<u32>,
    bytes: &'a [u8],
    depth: usize,
    text: &'a [u8],
}

impl<'a> Row<'a> {
    fn parse(row: &'a [u8]) -> Option<Self> {
        let row = row.trim_ascii();
        let (digits, rest) = row.split_at(row.iter().position(|&byte| byte == b' ')?);
        let rest = &rest[1..];
        let columns = |range: std::ops::Range<usize>| {
            rest.get(range.start..range.end.min(rest.len())).unwrap_or_default()
        };
        let depth_digits =
            columns(DEPTH_COLUMN..TEXT_COLUMN).iter().filter(|byte| byte.is_ascii_digit());
        Some(Self {
            number: number(digits, 10)?,
            offset: number(columns(OFFSET_COLUMNS), 16),
            bytes: columns(BYTES_COLUMNS),
            depth: depth_digits.fold(0, |depth, digit| depth * 10 + usize::from(digit - b'0')),
            text: columns(TEXT_COLUMN..rest.len()),
        })
    }
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.first()?;
    digits.iter().try_fold(0u32, |value, &digit| {
        value.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?)
    })
}

/// The latest line at one depth of nesting.
#[derive(Clone, Copy, Default)]
struct Level<'a> {
    /// The line that is answerable for it: itself, or in a macro the caller's.
    place: (usize, u32),
    text: &'a [u8],
}

struct Walker<'a> {
    stage: &'a Stage<'a>,
    is_object: bool,
    listing: Listing,
    /// `None` inside `absolute` and `struc`, which take no room.
    section: Option<usize>,
    levels: Vec<Level<'a>>,
    /// The label that local labels belong to.
    scope: String,
}

pub fn read(text: &[u8], stage: &Stage, is_object: bool) -> Listing {
    let mut walker = Walker {
        stage,
        is_object,
        listing: Listing::default(),
        section: None,
        levels: Vec::new(),
        scope: String::new(),
    };
    walker.enter_section(if is_object { DEFAULT_SEGMENT } else { ".text" });
    for row in text.split(|&byte| byte == b'\n').filter_map(Row::parse) {
        match row.text.strip_prefix(EXPANDED_MARK) {
            Some(statement) => walker.statement(&row, statement),
            None if row.offset.is_some() => walker.more_bytes(&row),
            None if row.bytes.starts_with(b"*") => {}
            None => walker.source_line(&row),
        }
    }
    walker.listing
}

impl<'a> Walker<'a> {
    fn source_line(&mut self, row: &Row<'a>) {
        let outer = self.levels.iter().take(row.depth).next_back().copied().unwrap_or_default();
        let own = self.stage.locate(row.number);
        let place =
            own.filter(|&(file, line)| !self.stage.is_in_macro(file, line)).unwrap_or(outer.place);
        self.levels.resize(row.depth, outer);
        self.levels.push(Level { place, text: row.text });
        // NASM's own macros have line 0, and a staged file has a low number only for its `%line`.
        if own.is_none() && row.number != 0 && !row.text.starts_with(b"%line") {
            self.listing.unstaged_read.get_or_insert(place);
        }
    }

    fn statement(&mut self, row: &Row, text: &[u8]) {
        if text.trim_ascii_start().starts_with(b"[") {
            return self.directive(text);
        }
        let place = self.levels.last().copied().unwrap_or_default().place;
        let statement = Statement::parse(text, row.offset.is_some());
        let included = (statement.content == Content::Data)
            .then(|| words(text).skip_while(|word| !word.is("incbin")).nth(1)?.unquoted())
            .flatten();
        if included.is_some_and(|name| !self.stage.holds(name)) {
            self.listing.unstaged_read.get_or_insert(place);
        }
        if let Some(name) = statement.label {
            self.label(decode(name.strip_prefix(b"$").unwrap_or(name)), place);
        }
        let (Some(section), Some(start)) = (self.section, row.offset) else {
            return;
        };
        let section = &mut self.listing.sections[section];
        for label in
            section.labels.iter_mut().rev().take_while(|label| label.offset == Section::END)
        {
            label.offset = start;
        }
        let is_align = self
            .levels
            .iter()
            .any(|level| words(level.text).take(3).any(|word| word.is_any(&["align", "alignb"])));
        let (content, element_size) = match statement.content {
            _ if is_align => (Content::Padding, 0),
            _ if row.bytes.starts_with(b"?") || row.bytes.starts_with(b"<res") => {
                (Content::Reserved, statement.element_size)
            }
            content => (content, statement.element_size),
        };
        let (file, line) = place;
        section.spans.push(Span {
            start,
            length: 0,
            file,
            line,
            content,
            element_size,
            holds_address: false,
            statement: None,
        });
        self.more_bytes(row);
        self.check_strings(text, place);
    }

    /// Done here and not on the source, where a macro may yet convert a string.
    fn check_strings(&mut self, text: &[u8], (file, line): (usize, u32)) {
        let warnings = &mut self.listing.warnings;
        if !text.is_ascii()
            && warnings.len() < MAX_DIAGNOSTICS
            && let Some(warning) = words(text).find_map(|word| advice::utf8_string(&word))
        {
            warnings.push(warning.at(&self.stage.files[file], line));
            warnings.dedup();
        }
    }

    /// NASM puts a field in brackets when it holds an address.
    fn more_bytes(&mut self, row: &Row) {
        if let Some(span) =
            self.section.and_then(|section| self.listing.sections[section].spans.last_mut())
        {
            span.holds_address |= row.bytes.contains(&b'[');
        }
    }

    fn label(&mut self, written: String, place: (usize, u32)) {
        let name = match written.as_bytes() {
            [b'.', b'.', b'@', ..] => return,
            [b'.', b'.', ..] => written,
            [b'.', ..] => format!("{}{written}", self.scope),
            _ => {
                self.scope.clone_from(&written);
                written
            }
        };
        if let Some(section) = self.section {
            let label = Label {
                name,
                offset: Section::END,
                defined_at: Some(place),
                element_size: 0,
                length: 0,
                symbol: None,
            };
            self.listing.sections[section].labels.push(label);
        }
    }

    fn directive(&mut self, text: &[u8]) {
        let text = decode(text).replace(['[', ']'], " ");
        let mut parts = text.split_whitespace();
        match (parts.next().unwrap_or_default().to_ascii_lowercase().as_str(), parts.next()) {
            ("section" | "segment", Some(name)) => {
                self.listing.has_org |= parts.any(|attribute| attribute.contains("start="));
                self.enter_section(name);
            }
            ("absolute", _) => self.section = None,
            ("org", _) => self.listing.has_org = true,
            _ => {}
        }
    }

    fn enter_section(&mut self, name: &str) {
        // In an object, NASM drops the dots that a segment's name starts with.
        let name = if self.is_object { name.trim_start_matches('.') } else { name }.to_owned();
        let sections = &mut self.listing.sections;
        self.section = sections.iter().position(|known| known.name == name).or_else(|| {
            sections.push(Section { name, ..Section::default() });
            Some(sections.len() - 1)
        });
    }
}
