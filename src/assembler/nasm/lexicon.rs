//! What stays the same from pass to pass: each file's tokens, and what each word means.

use std::ops::Range;
use std::rc::Rc;

use super::lexer::lexemes;
use super::literal;
use super::preprocessor::{Instructing, instructing};
use super::token::{Lexeme, NasmToken};
use super::vocabulary::{self, Meaning};
use crate::assembly::Assembly;
use crate::atoms::{Atom, AtomTable, Atoms, FastMap};
use crate::limits::Overrun;
use crate::mistake::Mistake;
use crate::source::{FileId, SourceRange};

pub const START_LABEL: &[u8] = b"..start";

const USUAL_BYTES_PER_TOKEN: usize = 4;
const MAX_RESERVED_TOKENS: usize = 1 << 16;

/// A line that has tokens, with the lines that a backslash joins to it.
pub struct LexedLine {
    pub tokens: Range<usize>,
    pub directive: Option<Instructing>,
    /// Whether it has a macro's parameter or local label, or `%[`.
    pub needs_substitution: bool,
}

#[derive(Default)]
pub struct LexedFile {
    pub tokens: Vec<NasmToken>,
    pub lines: Vec<LexedLine>,
    pub warnings: Vec<Mistake>,
}

#[derive(Default)]
pub struct Lexicon {
    files: FastMap<FileId, Rc<LexedFile>>,
    meanings: AtomTable<Meaning>,
    numbers: AtomTable<Option<(i64, bool)>>,
    numerals: FastMap<u16, Atom>,
    joined: FastMap<(Atom, Atom), Atom>,
    /// Names that are declared `extern` and then defined, which makes them public.
    pub defined_externs: AtomTable<()>,
    pub has_start: bool,
    pub held_bytes: usize,
}

impl Lexicon {
    pub fn file(&mut self, asm: &mut Assembly, id: FileId) -> Result<Rc<LexedFile>, Overrun> {
        if let Some(lexed) = self.files.get(&id) {
            return Ok(lexed.clone());
        }
        let bytes = asm.sources.bytes(id);
        let mut lexed = LexedFile::default();
        lexed.tokens.reserve((bytes.len() / USUAL_BYTES_PER_TOKEN).min(MAX_RESERVED_TOKENS));
        let mut start = 0;
        while start < bytes.len() {
            let line = JoinedLine::at(&bytes, start);
            lexed.add_line(&line, id, asm)?;
            start = line.end + 1;
        }
        let start_label = asm.atoms.intern(START_LABEL);
        self.has_start |= lexed.tokens.iter().any(|token| token.atom == start_label);
        self.held_bytes += size_of_val(&lexed.tokens[..]) + size_of_val(&lexed.lines[..]);
        Ok(self.files.entry(id).or_insert(Rc::new(lexed)).clone())
    }

    #[inline]
    pub fn meaning(&mut self, atoms: &Atoms, word: Atom) -> Meaning {
        if let Some(&meaning) = self.meanings.get(word) {
            return meaning;
        }
        self.look_up(atoms, word)
    }

    #[cold]
    fn look_up(&mut self, atoms: &Atoms, word: Atom) -> Meaning {
        *self.meanings.slot(word).insert(vocabulary::meaning(atoms.bytes(atoms.folded(word))))
    }

    /// Its value, and whether it is plain decimal.
    pub fn number(&mut self, atoms: &Atoms, word: Atom) -> Option<(i64, bool)> {
        *self.numbers.slot(word).get_or_insert_with(|| {
            let digits = atoms.bytes(atoms.folded(word));
            Some((literal::integer(digits)?, digits.iter().all(u8::is_ascii_digit)))
        })
    }

    pub fn numeral(&mut self, atoms: &mut Atoms, number: u16) -> Atom {
        *self.numerals.entry(number).or_insert_with(|| atoms.intern(number.to_string().as_bytes()))
    }

    pub fn join(&mut self, atoms: &mut Atoms, first: Atom, second: Atom) -> Atom {
        let join = || atoms.intern(&[atoms.bytes(first), atoms.bytes(second)].concat());
        *self.joined.entry((first, second)).or_insert_with(join)
    }
}

/// NASM joins the next line to one that ends in a backslash, even in a word or a comment.
struct JoinedLine<'a> {
    text: std::borrow::Cow<'a, [u8]>,
    start: usize,
    end: usize,
    /// Where in `text` a backslash and a line end were taken out.
    joins: Vec<usize>,
}

impl<'a> JoinedLine<'a> {
    fn at(file: &'a [u8], start: usize) -> Self {
        let end_from =
            |from: usize| memchr::memchr(b'\n', &file[from..]).map_or(file.len(), |n| from + n);
        let end = end_from(start);
        let mut line = Self { text: file[start..end].into(), start, end, joins: Vec::new() };
        while line.end < file.len() && file[start..line.end].ends_with(b"\\") {
            let (next, text) = (line.end + 1, line.text.to_mut());
            text.pop();
            line.joins.push(text.len());
            line.end = end_from(next);
            text.extend(&file[next..line.end]);
        }
        line
    }

    fn range(&self, file: FileId, part: &Range<usize>) -> SourceRange {
        if self.joins.is_empty() {
            return SourceRange::new(file, self.start + part.start, self.start + part.end);
        }
        let in_file = |index: usize| {
            self.start + index + 2 * self.joins.partition_point(|&join| join <= index)
        };
        SourceRange::new(file, in_file(part.start), in_file(part.end - 1) + 1)
    }

    fn swallows_code(&self, comment: &Range<usize>) -> bool {
        let swallowed = self.joins.iter().find(|&&join| join > comment.start);
        swallowed
            .and_then(|&join| lexemes(&self.text[join..]).next())
            .is_some_and(|(first, _)| first != Lexeme::Comment)
    }
}

impl LexedFile {
    fn add_line(
        &mut self,
        line: &JoinedLine,
        file: FileId,
        asm: &mut Assembly,
    ) -> Result<(), Overrun> {
        const MAX_WARNINGS: usize = 20;
        let (first, mut last_end, mut needs_substitution) = (self.tokens.len(), 0, false);
        for (lexeme, part) in lexemes(&line.text) {
            let range = line.range(file, &part);
            if lexeme == Lexeme::Comment {
                if line.swallows_code(&part) && self.warnings.len() < MAX_WARNINGS {
                    let message =
                        "this comment ends in a backslash, so the next line is part of it";
                    self.warnings
                        .push(Mistake::warning(range, message).with_fix("remove the backslash"));
                }
                break;
            }
            use Lexeme::{Indirection, MacroLocal, MacroName, Parameter};
            needs_substitution |=
                matches!(lexeme, Parameter | MacroLocal | MacroName | Indirection);
            let (is_spaced, atom) =
                (part.start > last_end, intern(&mut asm.atoms, &line.text[part.clone()]));
            self.tokens.push(NasmToken { lexeme, is_spaced, atom, range });
            asm.hold(size_of::<NasmToken>())?;
            last_end = part.end;
        }
        if let Some(token) = self.tokens.get(first) {
            let directive = instructing(&asm.atoms, token);
            self.lines.push(LexedLine {
                tokens: first..self.tokens.len(),
                directive,
                needs_substitution,
            });
        }
        Ok(())
    }
}

/// A token's text, without the braces of `%{…}`.
pub fn intern(atoms: &mut Atoms, text: &[u8]) -> Atom {
    match text {
        [b'%', b'{', inner @ .., b'}'] => atoms.intern(&[b"%", inner].concat()),
        _ => atoms.intern(text),
    }
}
