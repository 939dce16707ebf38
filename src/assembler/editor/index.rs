//! What each written name stands for.
//!
//! The assembler has recorded most. The rest are in text that it did not evaluate, such as a macro
//! that nothing calls, a branch not taken or a faulty line, and are looked up by their spelling.

use smallvec::SmallVec;

use super::blocks::{self, BlockKind, Enclosure, is_any, is_name};
use crate::atoms::FastMap;
use crate::{
    ClassifiedToken, Dialect, ExpansionId, FileId, SourceFile, SourceModel, SourceRange, Symbol,
    SymbolId, SymbolKind, TokenClass,
};

/// After these, a line has a file's name or free text.
const TEXT_DIRECTIVES: [&str; 7] =
    ["include", "includelib", "title", "subttl", "subtitle", "echo", "name"];
/// Many symbols have one name only in a source that is made to.
const MAX_NAMESAKES: usize = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Named {
    /// None for a macro's parameter or local name.
    pub symbol: Option<SymbolId>,
    pub definition: SourceRange,
    /// Whether the name is written at its definition, and not put together there.
    pub is_spelt_out: bool,
}

impl Named {
    /// A label in a macro's body is one name to an editor, however many symbols its calls make.
    pub fn is_same(&self, other: &Self) -> bool {
        let are_spelt_out = self.is_spelt_out && other.is_spelt_out;
        self.definition == other.definition && (are_spelt_out || self.symbol == other.symbol)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub range: SourceRange,
    pub named: Named,
}

impl Occurrence {
    pub fn is_definition(&self) -> bool {
        self.range == self.named.definition
    }
}

#[derive(Default)]
pub struct FileNames {
    pub blocks: Vec<Enclosure>,
    /// In order, and none overlaps another.
    pub occurrences: Vec<Occurrence>,
    /// Where each label is defined that NASM's local labels belong to.
    scopes: Vec<(u32, SymbolId)>,
}

pub struct NameIndex {
    pub files: Vec<FileNames>,
    /// By the name in lower case.
    by_name: FastMap<Vec<u8>, SmallVec<[SymbolId; 1]>>,
}

pub fn text_of(model: &SourceModel, range: SourceRange) -> &[u8] {
    model.files()[range.file.index()].slice(range.start..range.end)
}

pub fn has_free_text(file: &SourceFile, line: &[ClassifiedToken]) -> bool {
    line[0].class == TokenClass::Directive && is_any(file.token_text(&line[0]), &TEXT_DIRECTIVES)
}

/// Whether a text is a way to write the symbol's name.
fn spells(written: &[u8], symbol: &Symbol) -> bool {
    let name = symbol.name.as_bytes();
    match written {
        [b'%', b'$', rest @ ..] => name.ends_with(rest),
        [b'@', b'@' | b'f' | b'F' | b'b' | b'B'] => true,
        [b'.', ..] if name.ends_with(written) => true,
        [b'$', rest @ ..] if rest == name => true,
        _ => {
            written.eq_ignore_ascii_case(name)
                || !name.is_ascii() && text::decode(written) == symbol.name
        }
    }
}

pub fn named(model: &SourceModel, id: SymbolId, symbol: &Symbol) -> Named {
    let definition = symbol.definition.within(ExpansionId::NONE);
    Named { symbol: Some(id), definition, is_spelt_out: spells(text_of(model, definition), symbol) }
}

impl FileNames {
    /// The blocks that hold a byte, innermost first.
    pub fn blocks_at(&self, offset: u32) -> impl Iterator<Item = &Enclosure> {
        let started = self.blocks.partition_point(|block| block.bytes.start <= offset);
        std::iter::successors(started.checked_sub(1), |&index| self.blocks[index].parent)
            .map(|index| &self.blocks[index])
            .filter(move |block| offset <= block.bytes.end)
    }

    pub fn scope_at(&self, offset: u32) -> Option<SymbolId> {
        let before = self.scopes.partition_point(|&(start, _)| start <= offset);
        self.scopes[..before].last().map(|&(_, id)| id)
    }

    /// A caret just after a name is on it too.
    pub fn occurrence_at(&self, offset: u32) -> Option<&Occurrence> {
        let before = self.occurrences.partition_point(|it| it.range.start <= offset);
        self.occurrences[..before].last().filter(|it| offset <= it.range.end)
    }
}

impl NameIndex {
    pub fn new(model: &SourceModel) -> Self {
        let in_file = |id| FileNames { blocks: blocks::of(model, id), ..FileNames::default() };
        let mut index =
            Self { files: model.file_ids().map(in_file).collect(), by_name: FastMap::default() };
        for (id, symbol) in model.symbols() {
            let namesakes =
                index.by_name.entry(symbol.name.to_ascii_lowercase().into_bytes()).or_default();
            namesakes.extend((namesakes.len() < MAX_NAMESAKES).then_some(id));
            let is_place =
                matches!(symbol.kind, SymbolKind::Label | SymbolKind::Variable | SymbolKind::Type);
            if is_place && !matches!(text_of(model, symbol.definition), [b'.' | b'%', ..]) {
                index.files[symbol.definition.file.index()]
                    .scopes
                    .push((symbol.definition.start, id));
            }
        }
        let definitions = model.symbols().map(|(id, symbol)| (id, symbol.definition));
        for (id, range) in definitions.chain(model.all_uses()) {
            if let Some(symbol) =
                model.symbol(id).filter(|symbol| spells(text_of(model, range), symbol))
            {
                let occurrence = Occurrence {
                    range: range.within(ExpansionId::NONE),
                    named: named(model, id, symbol),
                };
                index.files[range.file.index()].occurrences.push(occurrence);
            }
        }
        for id in model.file_ids() {
            let names = &mut index.files[id.index()];
            names.scopes.sort_by_key(|&(start, _)| start);
            let mut recorded = std::mem::take(&mut names.occurrences);
            recorded.sort_by_key(|it| it.range.start);
            recorded.dedup_by(|later, earlier| later.range.start < earlier.range.end);
            index.files[id.index()].occurrences = index.with_unrecorded(model, id, &recorded);
        }
        index
    }

    fn with_unrecorded(
        &self,
        model: &SourceModel,
        id: FileId,
        recorded: &[Occurrence],
    ) -> Vec<Occurrence> {
        let file = &model.files()[id.index()];
        let (mut all, mut recorded) = (Vec::new(), recorded.iter().copied().peekable());
        for line in blocks::lines(file, model.tokens(id)) {
            let is_free_text = has_free_text(file, line);
            let blocks = self.files[id.index()].blocks_at(line[0].start);
            let macros: SmallVec<[_; 2]> =
                blocks.filter(|block| !block.own_names.is_empty()).collect();
            for token in line {
                let (range, word) = (range_of(id, token), file.token_text(token));
                let known = all.len();
                all.extend(std::iter::from_fn(|| {
                    recorded.next_if(|it| it.range.start < token.end)
                }));
                if let Some(own) = macros.iter().find_map(|block| block.own_name(file, word)) {
                    let named =
                        Named { symbol: None, definition: range_of(id, own), is_spelt_out: true };
                    all.truncate(known);
                    all.push(Occurrence { range, named });
                } else if is_name(token)
                    && !is_free_text
                    && all.last().is_none_or(|it| it.range.end <= token.start)
                {
                    // Outside NASM a dot before a name picks a field.
                    let dot = u32::from(model.dialect() != Dialect::Nasm && word.starts_with(b"."));
                    let range = SourceRange { start: range.start + dot, ..range };
                    all.extend(
                        self.look_up(model, range, &word[dot as usize..])
                            .map(|named| Occurrence { range, named }),
                    );
                }
            }
        }
        all
    }

    /// What a word would mean if it were written there.
    pub fn look_up(&self, model: &SourceModel, at: SourceRange, word: &[u8]) -> Option<Named> {
        let (names, is_nasm) = (&self.files[at.file.index()], model.dialect() == Dialect::Nasm);
        let mut name = text::decode(word);
        if is_nasm && word.starts_with(b".") && !word.starts_with(b"..") {
            name.insert_str(0, &model.symbol(names.scope_at(at.start)?)?.name);
        }
        let namesakes = self.by_name.get(name.to_ascii_lowercase().as_bytes())?.iter();
        let symbols = namesakes.filter_map(|&id| Some((id, model.symbol(id)?)));
        let procedure = names.blocks_at(at.start).find(|block| block.kind == BlockKind::Procedure);
        let is_own = |symbol: &Symbol| {
            symbol.definition.file == at.file
                && procedure.is_some_and(|block| block.bytes.contains(&symbol.definition.start))
        };
        let visible = symbols.filter(|(_, symbol)| match symbol.kind {
            SymbolKind::Local => is_own(symbol),
            _ => !is_nasm || symbol.name == name,
        });
        let (id, symbol) = visible.min_by_key(|(_, symbol)| {
            (
                !is_own(symbol),
                symbol.kind == SymbolKind::Field,
                symbol.definition.start.abs_diff(at.start),
            )
        })?;
        Some(named(model, id, symbol))
    }

    pub fn occurrences(&self) -> impl Iterator<Item = &Occurrence> {
        self.files.iter().flat_map(|file| &file.occurrences)
    }
}

pub fn range_of(file: FileId, token: &ClassifiedToken) -> SourceRange {
    SourceRange::new(file, token.start as usize, token.end as usize)
}
