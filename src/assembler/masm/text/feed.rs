//! Where the next line comes from: a stack of files, macros and repeat blocks.

use std::rc::Rc;
use std::sync::Arc;

use super::repeats::Rounds;
use super::substitution::{Replacements, substitute};
use super::{Keyword, Passage, Scanner};
use crate::masm::emu8086;
use crate::masm::translator::{Attempt, Translator, refusal};
use crate::source::{ExpansionId, FileId, SourceRange};

/// Each besides a unit for each of its bytes. A block's line is copied and searched for parameters.
const WORK_PER_LINE: usize = 4;
const WORK_PER_BLOCK_LINE: usize = 40;
const MAX_LINE_BYTES: usize = 1 << 20;
/// How far a closing brace is looked for.
const MAX_BRACED_LINES: usize = 200;

pub(crate) enum Feed {
    File(FileFeed),
    Block(BlockFeed),
}

pub(crate) struct FileFeed {
    id: FileId,
    bytes: Arc<[u8]>,
    next: usize,
    /// Those not yet charged for. Looking ahead for a line's end reads some twice.
    bytes_read: usize,
}

/// A macro's or a repeat block's lines, being read.
pub(crate) struct BlockFeed {
    pub lines: Rc<[Passage]>,
    pub next: usize,
    pub replacements: Replacements,
    /// Only a macro has one: a repeat block's lines count as written where they are.
    pub expansion: Option<ExpansionId>,
    pub rounds: Rounds,
    /// How many conditionals were open at its start.
    pub conditionals: usize,
}

impl FileFeed {
    fn next_line(&mut self) -> Option<Passage> {
        let rest = self.bytes.get(self.next..).filter(|rest| !rest.is_empty())?;
        let length = rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
        let line =
            Passage::new(&rest[..length], SourceRange::new(self.id, self.next, self.next + length));
        self.next += length + 1;
        self.bytes_read += length + 1;
        Some(line)
    }

    /// Between braces, each line is an item of a list.
    fn join_braced(&mut self, whole: &mut Passage) {
        let depth_of = |line: &Passage| {
            let steps = Scanner::new(line)
                .tokens()
                .map(|own| i32::from(own.is(b'{')) - i32::from(own.is(b'}')));
            steps.sum::<i32>()
        };
        let is_text =
            matches!(Scanner::new(whole).keyword(), Some(Keyword::Comment | Keyword::Ignored));
        let (mut depth, resume) = (if is_text { 0 } else { depth_of(whole) }, self.next);
        let mut joined = Scanner::new(whole).take_rest();
        for _ in 0..MAX_BRACED_LINES {
            let Some(line) = (depth > 0).then(|| self.next_line()).flatten() else { break };
            let item = Scanner::new(&line).take_rest();
            if joined.bytes().ends_with(b"\\") {
                joined.truncate(joined.len() - 1);
            }
            let is_listed =
                matches!(joined.bytes().trim_ascii_end().last(), Some(b'{' | b',' | b'='));
            let needs_comma = !is_listed && !item.is_blank() && !item.bytes().starts_with(b"}");
            joined.push_made(if needs_comma { b"," } else { b" " }, item.range(0..0));
            joined.append_all(&item);
            depth += depth_of(&line);
        }
        // A brace that is never closed is this line's mistake alone.
        if depth > 0 {
            self.next = resume
        } else if self.next > resume {
            *whole = joined
        }
    }

    /// A line with those that continue it: after `\`, or after a comma if no statement follows.
    fn next_statement(&mut self) -> Option<Passage> {
        let mut whole = self.next_line()?;
        if whole.bytes().contains(&b'{') {
            self.join_braced(&mut whole);
        }
        let mut open_end = continued_at(&whole);
        while let Some((kept, is_certain)) = open_end {
            let resume = self.next;
            let Some(line) = self.next_line().filter(|line| is_certain || is_list(line)) else {
                self.next = resume;
                break;
            };
            whole.truncate(kept);
            whole.push(b" ", line.range(0..0));
            open_end = continued_at(&line).map(|(end, is_certain)| (whole.len() + end, is_certain));
            whole.append_all(&line);
        }
        Some(whole)
    }
}

/// If a line may go on, how much of it is kept, and whether it says so with `\`.
fn continued_at(line: &Passage) -> Option<(usize, bool)> {
    let may_go_on = |part: &[u8]| matches!(part.trim_ascii_end(), [.., b',' | b'\\']);
    if !line.bytes().split(|&byte| byte == b';').any(may_go_on) {
        return None;
    }
    let first = Scanner::new(line);
    let last = first.tokens().last().filter(|_| first.keyword() != Some(Keyword::Comment))?;
    match last.bytes() {
        b"\\" => Some((last.token.start, true)),
        b"," => Some((last.token.end, false)),
        _ => None,
    }
}

/// Whether a line reads as more items of a list, and not as a statement of its own.
fn is_list(line: &Passage) -> bool {
    let (first, second) = (Scanner::new(line), Scanner::new(line).peek());
    let is_parameter = second.is(b':') && {
        let after = second.peek();
        matches!(after.keyword(), Some(Keyword::Size(_) | Keyword::Ptr))
            || matches!(after.keyword(), Some(Keyword::Near | Keyword::Far))
            || after.is_word("vararg")
            || after.is_word("req")
            || after.is_name() && after.mnemonic().is_none() && !after.is_directive()
    };
    let is_statement = first.is_directive() && second.keyword() != Some(Keyword::Ptr)
        || first.mnemonic().is_some() && !second.is(b',')
        || first.is_name() && (second.is_directive() || second.is(b':') || second.is(b'='));
    !first.is_at_end() && (is_parameter || first.register().is_some() || !is_statement)
}

impl Translator<'_, '_> {
    pub(crate) fn open_file(&mut self, id: FileId) -> Attempt {
        let bytes = self.asm.sources.bytes(id);
        self.push_feed(Feed::File(FileFeed { id, bytes, next: 0, bytes_read: 0 }))
    }

    pub(super) fn push_feed(&mut self, feed: Feed) -> Attempt {
        self.asm.check_nesting(self.feeds.len(), self.at)?;
        self.feeds.push(feed);
        Ok(())
    }

    /// The next line of the feeds above the lowest `floor` ones.
    pub(crate) fn next_line(&mut self, floor: usize) -> Attempt<Option<Passage>> {
        while self.feeds.len() > floor {
            if let Some(line) = self.next_line_of_feed()? {
                return Ok(Some(line));
            }
            if let Some(Feed::Block(block)) = self.feeds.pop() {
                self.close_conditionals(block.conditionals);
                self.begin_round(block)?;
            }
        }
        Ok(None)
    }

    /// The next line of the innermost file or block.
    pub(super) fn next_line_of_feed(&mut self) -> Attempt<Option<Passage>> {
        let line = match self.feeds.last_mut() {
            Some(Feed::File(file)) => {
                let line = file.next_statement();
                self.asm.spend(std::mem::take(&mut file.bytes_read))?;
                if let Some(line) = line.as_ref().filter(|line| line.len() > MAX_LINE_BYTES) {
                    let message = "this statement is longer than the limit of 1 MiB";
                    return Err(refusal(line.range(0..1), message, "divide it into several"));
                }
                line
            }
            Some(Feed::Block(block)) if block.next < block.lines.len() => {
                let mut line = block.lines[block.next].clone();
                block.next += 1;
                if let Some(expansion) = block.expansion {
                    line = line.within(expansion);
                }
                self.asm.spend(WORK_PER_BLOCK_LINE + line.len())?;
                Some(substitute(line, |name| block.replacements.get(name))?)
            }
            _ => None,
        };
        self.asm
            .spend(line.as_ref().map_or(WORK_PER_LINE, |line| WORK_PER_LINE + line.len() / 4))?;
        Ok(line)
    }

    pub(crate) fn include(&mut self, line: &mut Scanner) -> Attempt {
        let (name, range) = file_name(line)?;
        let file = match (self.asm.include(&name, range), emu8086::built_in_library(&name)) {
            (Ok(file), _) => file,
            (Err(_), Some((name, source))) => self.asm.include_built_in(name, source, range),
            (Err(mistake), None) => {
                self.lacks_include = true;
                return Err(mistake.into());
            }
        };
        self.open_file(file)
    }

    /// `COMMENT`: skips up to the line with the next of the character that follows the word.
    pub(crate) fn block_comment(&mut self, line: &mut Scanner) -> Attempt {
        let range = line.range();
        let unclosed = || {
            let fix = "put one character before and after the text: `comment * ... *`";
            refusal(range, "this comment is never closed", fix)
        };
        let (&delimiter, rest) = line.rest().split_first().ok_or_else(unclosed)?;
        line.resume_at(line.passage.len());
        let mut is_closed = rest.contains(&delimiter);
        while !is_closed {
            let next = match self.feeds.last_mut() {
                Some(Feed::File(file)) => file.next_line(),
                _ => self.next_line_of_feed()?,
            };
            let next = next.ok_or_else(unclosed)?;
            self.asm.spend(1)?;
            is_closed = next.bytes().contains(&delimiter);
        }
        Ok(())
    }
}

/// The rest of the line as a file's name: bare, in quotes or in angle brackets.
pub(crate) fn file_name(line: &mut Scanner) -> Attempt<(String, SourceRange)> {
    let (start, rest) = (line.token.start, line.rest());
    let written = rest.split(|&byte| byte == b';').next().unwrap_or(rest).trim_ascii_end();
    let range = line.passage.range(start..start + written.len());
    line.resume_at(line.passage.len());
    match written {
        [] => Err(refusal(range, "the file's name is missing", "name it: `include macros.inc`")),
        [b'\'', name @ .., b'\''] | [b'"', name @ .., b'"'] | [b'<', name @ .., b'>'] | name => {
            Ok((::text::decode(name), range))
        }
    }
}
