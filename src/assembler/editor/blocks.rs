//! The stretches that directives open and close. They come from the tokens, so a block that was
//! never assembled is here too.

use std::ops::Range;

use crate::{ClassifiedToken, Dialect, FileId, SourceFile, SourceModel, TokenClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Procedure,
    /// Also a repeat block, which has parameters and local names in the same way.
    Macro,
    Structure,
    Segment,
}

#[derive(Debug)]
pub struct Enclosure {
    pub kind: BlockKind,
    pub bytes: Range<u32>,
    /// Where the line that opens it ends.
    pub header_end: u32,
    pub parent: Option<usize>,
    /// A macro's parameters and local names, where each is first written.
    pub own_names: Vec<ClassifiedToken>,
}

/// Deeper blocks are left out, which bounds every walk to the outermost.
const MAX_DEPTH: usize = 32;
const MAX_OWN_NAMES: usize = 256;

pub fn lines<'a>(
    file: &'a SourceFile,
    tokens: &'a [ClassifiedToken],
) -> impl Iterator<Item = &'a [ClassifiedToken]> {
    tokens.chunk_by(|a, b| !file.slice(a.end..b.start).contains(&b'\n'))
}

pub fn is_name(token: &ClassifiedToken) -> bool {
    matches!(token.class, TokenClass::Name | TokenClass::Label)
}

pub fn is_any(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|own| word.eq_ignore_ascii_case(own.as_bytes()))
}

enum Boundary {
    Opens(BlockKind),
    Closes(&'static [BlockKind]),
    DeclaresLocals,
}

fn boundary(word: &[u8], is_nasm: bool) -> Option<Boundary> {
    use {BlockKind::*, Boundary::*};
    let word: smallvec::SmallVec<[u8; 16]> = word.iter().map(u8::to_ascii_lowercase).collect();
    Some(match &word[..] {
        b"%macro" | b"%imacro" | b"%rmacro" | b"%irmacro" => Opens(Macro),
        b"%endmacro" | b"%endm" | b"endm" => Closes(&[Macro]),
        b"struc" | b"struct" | b"union" => Opens(Structure),
        b"endstruc" => Closes(&[Structure]),
        _ if is_nasm => return None,
        b"macro" | b"rept" | b"repeat" | b"while" | b"irp" | b"irpc" | b"for" | b"forc" => {
            Opens(Macro)
        }
        b"proc" => Opens(Procedure),
        b"endp" => Closes(&[Procedure]),
        b"segment" => Opens(Segment),
        b"ends" => Closes(&[Structure, Segment]),
        b"local" => DeclaresLocals,
        _ => return None,
    })
}

/// In the order of their starts. One that is never closed runs to the end of what holds it.
pub fn of(model: &SourceModel, id: FileId) -> Vec<Enclosure> {
    let (file, is_nasm) = (&model.files()[id.index()], model.dialect() == Dialect::Nasm);
    let (mut blocks, mut open): (Vec<Enclosure>, Vec<usize>) = Default::default();
    for line in lines(file, model.tokens(id)) {
        let end = line[line.len() - 1].end;
        let mut directives =
            line.iter().enumerate().take(2).filter(|(_, it)| it.class == TokenClass::Directive);
        let found =
            directives.find_map(|(at, it)| Some((at, boundary(file.token_text(it), is_nasm)?)));
        let innermost = open.last().map(|&index| &mut blocks[index]);
        let in_macro = innermost.filter(|block| block.kind == BlockKind::Macro);
        match (found, in_macro) {
            // `jmp repeat` opens nothing.
            (Some((1, _)), _) if line[0].class == TokenClass::Instruction => {}
            (Some((at, Boundary::Opens(kind))), _) if open.len() < MAX_DEPTH => {
                let own_names = match kind {
                    BlockKind::Macro if !is_nasm => parameters(file, line, at),
                    _ => Vec::new(),
                };
                let (bytes, parent) =
                    (line[0].start..file.bytes.len() as u32, open.last().copied());
                open.push(blocks.len());
                blocks.push(Enclosure { kind, bytes, header_end: end, parent, own_names });
            }
            (Some((_, Boundary::Closes(kinds))), _) => {
                let depth = open.iter().rposition(|&index| kinds.contains(&blocks[index].kind));
                open.drain(depth.unwrap_or(open.len())..)
                    .for_each(|index| blocks[index].bytes.end = end);
            }
            (Some((at, Boundary::DeclaresLocals)), Some(block)) => {
                block.declare(file, listed(file, &line[at + 1..]))
            }
            (None, Some(block)) if is_nasm => {
                let is_own = |token: &ClassifiedToken| file.token_text(token).starts_with(b"%%");
                block.declare(file, line.iter().copied().filter(is_own).filter(is_name));
            }
            _ => {}
        }
    }
    blocks
}

impl Enclosure {
    fn declare(&mut self, file: &SourceFile, names: impl Iterator<Item = ClassifiedToken>) {
        for name in names {
            if self.own_names.len() < MAX_OWN_NAMES
                && self.own_name(file, file.token_text(&name)).is_none()
            {
                self.own_names.push(name);
            }
        }
    }

    pub fn own_name(&self, file: &SourceFile, word: &[u8]) -> Option<&ClassifiedToken> {
        self.own_names.iter().find(|name| file.token_text(name).eq_ignore_ascii_case(word))
    }
}

fn parameters(
    file: &SourceFile,
    line: &[ClassifiedToken],
    directive: usize,
) -> Vec<ClassifiedToken> {
    let (word, rest) = (file.token_text(&line[directive]), &line[directive + 1..]);
    match word {
        // In IDEAL mode the macro's name follows the directive.
        _ if is_any(word, &["macro"]) => {
            let rest = rest.get(usize::from(directive == 0)..).unwrap_or_default();
            listed(file, rest).take(MAX_OWN_NAMES).collect()
        }
        _ if is_any(word, &["irp", "irpc", "for", "forc"]) => listed(file, rest).take(1).collect(),
        _ => Vec::new(),
    }
}

/// The first word of each item of a list.
fn listed(file: &SourceFile, tokens: &[ClassifiedToken]) -> impl Iterator<Item = ClassifiedToken> {
    use TokenClass::*;
    let items = tokens.split(|token| file.token_text(token) == b",");
    let firsts = items.filter_map(|item| item.first().copied());
    firsts.filter(|token| !matches!(token.class, Comment | String | Number | Punctuation))
}
