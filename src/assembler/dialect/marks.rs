//! What the first words of a source's lines give away about its dialect.
//!
//! Marks only choose the order in which the dialects are tried. Whether one builds decides.

use crate::masm::{Keyword, OutputKind, Passage, Prefix, Scanner, Simplified, TokenShape, integer};
use crate::{Dialect, SourceRange};

/// A comment that names the dialect counts only this near the top.
const HEADING_LINES: usize = 5;

#[derive(Default)]
pub(super) struct Marks {
    /// Each for a directive that the others lack.
    pub of_nasm: bool,
    of_masm_6: bool,
    of_tasm: bool,
    pub of_emu8086: bool,
    /// Segments, procedures and includes as MASM, TASM and emu8086 all have them.
    pub of_masm_family: bool,
    /// `.data` or `end` alone on a line, which NASM takes for a label.
    pub has_bare_directive: bool,
    stated_output: Option<OutputKind>,
    first_origin: Option<i64>,
    /// `org 100h` before the segments, which makes a COM in emu8086 and is ignored by the others.
    has_stray_origin: bool,
    /// MASM 6 refuses `end:`, and MASM 5 and TASM warn of it.
    has_end_label: bool,
    has_assume: bool,
    has_segments: bool,
    /// `segment name`, which is NASM's unless something closes it.
    has_segment_first: bool,
    is_tiny: bool,
    is_in_segment: bool,
    is_in_stack_segment: bool,
}

/// The lines that are not blank, comments or in a `COMMENT` block, up to `END`, each with its number.
pub(super) fn statements(source: &[u8]) -> impl Iterator<Item = (u32, Passage)> {
    let mut comment_end = None;
    (1..).zip(source.split(|&byte| byte == b'\n')).filter_map(move |(number, line)| {
        if let Some(delimiter) = comment_end {
            comment_end = comment_end.filter(|_| !line.contains(&delimiter));
            return None;
        }
        let line = line.trim_ascii_start();
        let passage = (!matches!(line, [] | [b';', ..]))
            .then(|| Passage::new(line, SourceRange::default()))?;
        let (word, next) = (Scanner::new(&passage), Scanner::new(&passage).peek());
        if word.keyword() == Some(Keyword::Comment) && next.keyword().is_none() && !next.is(b':') {
            let text = next.rest().split_first();
            comment_end =
                text.filter(|(first, rest)| !rest.contains(first)).map(|(&first, _)| first);
        }
        Some((number, passage))
    })
}

/// The line and the name of a `; dialect: NAME` comment.
pub(super) fn named_dialect(source: &[u8]) -> Option<(u32, String)> {
    (1..).zip(source.split(|&byte| byte == b'\n')).take(HEADING_LINES).find_map(|(number, line)| {
        let line = text::decode(line).to_lowercase();
        let comment = line.split_once(';')?.1.trim_start_matches(';').trim_start();
        let value = comment.strip_prefix("dialect")?.trim_start().strip_prefix(':')?;
        Some((number, value.split_whitespace().next()?.to_owned()))
    })
}

impl Marks {
    pub fn of(source: &[u8]) -> Self {
        let mut marks = Self::default();
        for (_, line) in statements(source) {
            let mut first = Scanner::new(&line);
            while first.is_name() && first.peek().is(b':') {
                marks.has_end_label |= first.keyword() == Some(Keyword::End);
                first = first.peek().peek();
            }
            marks.note(first, first.peek());
            marks.of_masm_family =
                marks.of_masm_family || !marks.of_nasm && first.tokens().any(is_masm_phrase);
        }
        marks.has_segments |= marks.has_segment_first;
        marks.of_nasm |= marks.has_segment_first && !marks.of_masm_family;
        // The comments of the templates that emu8086 starts a new file with.
        let has = |text: &str| memchr::memmem::find(source, text.as_bytes()).is_some();
        marks.of_emu8086 |=
            has("\\emu8086\\inc\\") || has("; multi-segment executable file template.");
        marks
    }

    fn note(&mut self, first: Scanner, second: Scanner) {
        match (first.token.kind, first.keyword(), second.keyword()) {
            (TokenShape::Sign(b'#'), ..) => self.note_emu8086_directive(second),
            (TokenShape::Sign(b'%'), ..) => self.of_nasm |= is_nasm_preprocessor(&second),
            (TokenShape::Sign(b'['), ..) => self.of_nasm = true,
            (.., Some(Keyword::Define(_) | Keyword::Equ)) => {}
            _ if second.is(b'=') => self.of_masm_family = true,
            (.., Some(Keyword::Segment)) if first.mnemonic().is_none() => self.note_segment(&first),
            (.., Some(Keyword::Ends)) => {
                (self.is_in_segment, self.is_in_stack_segment) = (false, false)
            }
            (_, None, Some(Keyword::Proc | Keyword::Endp | Keyword::Macro | Keyword::Struc)) => {
                self.of_masm_family |= first.mnemonic().is_none();
            }
            (_, Some(keyword), _) => self.note_directive(keyword, first, second),
            _ => {
                self.of_nasm |= is_nasm_directive(&first)
                    || is_nasm_directive(&second) && first.mnemonic().is_none()
            }
        }
    }

    fn note_emu8086_directive(&mut self, name: Scanner) {
        let next = name.peek();
        self.of_emu8086 |=
            name.is_name() && (next.is(b'#') || next.is(b'=') && next.rest().contains(&b'#'));
        self.stated_output = self.stated_output.or(name.look_up(OutputKind::named));
    }

    fn note_segment(&mut self, name: &Scanner) {
        (self.of_masm_family, self.has_segments, self.is_in_segment) = (true, true, true);
        self.is_in_stack_segment = name.is_word("stack");
    }

    fn note_directive(&mut self, keyword: Keyword, word: Scanner, operand: Scanner) {
        let is_tasm_only = word.is_tasm_only();
        match keyword {
            Keyword::Org => {
                let origin = integer(operand.bytes(), 10, true);
                self.first_origin = self.first_origin.or(origin);
                self.has_stray_origin |=
                    !self.is_in_segment && origin == Some(OutputKind::Com.origin().into());
            }
            Keyword::Ends => {
                self.of_masm_family = true;
                self.of_emu8086 |= self.is_in_stack_segment && operand.is_at_end();
                (self.is_in_segment, self.is_in_stack_segment) = (false, false);
            }
            Keyword::Include => {
                self.of_masm_family = true;
                self.of_emu8086 |=
                    word.rest().to_ascii_lowercase().windows(11).any(|own| own == b"emu8086.inc");
            }
            Keyword::Name => self.of_emu8086 |= operand.token.kind == TokenShape::Quoted,
            Keyword::Model => {
                (self.of_masm_family, self.has_segments) = (true, true);
                self.is_tiny = operand.is_word("tiny");
            }
            Keyword::Simplified(which) if !is_tasm_only || which == Simplified::Code => {
                (self.has_bare_directive, self.has_segments) = (true, true);
                self.is_in_segment |= which != Simplified::Stack;
            }
            Keyword::Segment => (self.has_segment_first, self.is_in_segment) = (true, true),
            Keyword::Startup => self.is_in_segment = true,
            Keyword::Assume => (self.of_masm_family, self.has_assume) = (true, true),
            Keyword::Proc => self.of_masm_family = true,
            Keyword::End => self.has_bare_directive = true,
            _ => self.of_masm_6 |= keyword.is_masm_6(),
        }
        self.of_tasm |= matches!(keyword, Keyword::Ideal | Keyword::Jumps(_) | Keyword::Locals(_))
            || is_tasm_only
                && matches!(keyword, Keyword::Model | Keyword::Processor(_) | Keyword::Arg);
    }

    /// What emu8086 makes of the source.
    pub fn output(&self) -> OutputKind {
        let starts_at = |kind: OutputKind| self.first_origin == Some(kind.origin().into());
        self.stated_output.unwrap_or(match () {
            () if starts_at(OutputKind::Com) || self.is_tiny => OutputKind::Com,
            () if starts_at(OutputKind::Boot) => OutputKind::Boot,
            () if self.has_segments => OutputKind::Exe,
            () => OutputKind::Bin,
        })
    }

    /// The dialects that are worth trying, likeliest first.
    pub fn candidates(&self) -> &'static [Dialect] {
        use Dialect::{Emu8086, Masm, Nasm, Tasm};
        let is_lax = self.has_stray_origin || self.has_end_label && !self.has_assume;
        let shows_emu8086 = self.of_emu8086 || is_lax && self.of_masm_family && !self.of_nasm;
        match () {
            () if self.of_tasm && !self.of_nasm => &[Tasm, Masm, Emu8086, Nasm],
            () if self.of_masm_6 && self.of_masm_family => &[Masm, Tasm, Nasm],
            () if shows_emu8086 => &[Emu8086, Masm, Tasm, Nasm],
            () if self.of_masm_family && !self.of_nasm => &[Masm, Tasm, Emu8086, Nasm],
            () if !self.of_masm_family && self.of_nasm => &[Nasm],
            () if self.of_nasm => &[Nasm, Masm, Tasm, Emu8086],
            () => &[Nasm, Emu8086, Masm, Tasm],
        }
    }
}

/// `offset name`, `byte ptr`, or a call of emu8086's `printn`.
fn is_masm_phrase(word: Scanner) -> bool {
    match word.keyword() {
        Some(Keyword::Prefix(Prefix::Offset)) => {
            word.peek().is_name()
                && word.peek().keyword().is_none()
                && word.peek().mnemonic().is_none()
        }
        Some(Keyword::Size(_)) => word.peek().keyword() == Some(Keyword::Ptr),
        _ => word.is_word("printn") && word.peek().token.kind == TokenShape::Quoted,
    }
}

fn is_nasm_preprocessor(word: &Scanner) -> bool {
    let names =
        ["define", "include", "macro", "assign", "ifdef", "ifndef", "rep", "idefine", "imacro"];
    !word.is_spaced() && names.iter().any(|name| word.is_word(name))
}

fn is_nasm_directive(word: &Scanner) -> bool {
    let is_known = |word: &[u8]| {
        matches!(
            word,
            b"section" | b"bits" | b"times" | b"incbin" | b"cpu" | b"resb" | b"resw" | b"resd"
        )
        .then_some(())
    };
    word.look_up(is_known).is_some() && !word.peek().is_at_end()
}
