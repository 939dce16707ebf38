//! Text that remembers where each of its parts was written.

use std::ops::Range;

use crate::source::{ExpansionId, SourceRange};

/// A line, a macro's argument or a part of either.
#[derive(Clone, Debug)]
pub(crate) struct Passage {
    bytes: Vec<u8>,
    /// In order, and never empty. Each runs up to the next.
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug)]
struct Piece {
    at: usize,
    origin: SourceRange,
    /// Whether its bytes are those of `origin`, one for one. If not, each stands for all of it.
    is_copy: bool,
}

impl Piece {
    fn new(at: usize, bytes: &[u8], origin: SourceRange) -> Self {
        Self { at, origin, is_copy: origin.end.wrapping_sub(origin.start) as usize == bytes.len() }
    }
}

impl Passage {
    pub fn new(bytes: &[u8], origin: SourceRange) -> Self {
        Self { bytes: bytes.to_vec(), pieces: vec![Piece::new(0, bytes, origin)] }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    /// The memory that keeping it takes.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + self.bytes.len() + self.pieces.len() * size_of::<Piece>()
    }

    pub fn push(&mut self, bytes: &[u8], origin: SourceRange) {
        if self.bytes.is_empty() {
            self.pieces.clear();
        } else if bytes.is_empty() {
            return;
        }
        self.pieces.push(Piece::new(self.bytes.len(), bytes, origin));
        self.bytes.extend_from_slice(bytes);
    }

    /// Adds text that is written nowhere, for which all of `origin` stands.
    pub fn push_made(&mut self, bytes: &[u8], origin: SourceRange) {
        self.push(bytes, origin);
        if let Some(last) = self.pieces.last_mut().filter(|_| !bytes.is_empty()) {
            last.is_copy = false;
        }
    }

    pub fn append(&mut self, other: &Self, span: Range<usize>) {
        for (part, origin) in other.parts(span) {
            self.push(&other.bytes[part], origin);
        }
    }

    pub fn append_all(&mut self, other: &Self) {
        self.append(other, 0..other.len());
    }

    pub fn truncate(&mut self, length: usize) {
        let last = self.pieces.partition_point(|piece| piece.at < length).max(1) - 1;
        self.pieces[last].origin = self.range(self.pieces[last].at..length);
        self.pieces.truncate(last + 1);
        self.bytes.truncate(length);
    }

    pub fn slice(&self, span: Range<usize>) -> Self {
        let mut slice = Self::new(b"", self.range(span.clone()));
        slice.append(self, span);
        slice
    }

    /// Marks it as a part of one call's copy of a macro's body.
    pub fn within(mut self, expansion: ExpansionId) -> Self {
        self.pieces.iter_mut().for_each(|piece| piece.origin = piece.origin.within(expansion));
        self
    }

    /// Where a span was written. One that is made of several places is where it starts.
    pub fn range(&self, span: Range<usize>) -> SourceRange {
        let mut origins = self.parts(span).map(|(_, origin)| origin);
        let first = origins.next().unwrap_or(self.pieces[0].origin);
        origins.fold(first, |range, next| {
            let follows = (next.file, next.expansion) == (range.file, range.expansion)
                && next.start >= range.end;
            if follows { range.to(next) } else { range }
        })
    }

    pub fn whole_range(&self) -> SourceRange {
        self.range(0..self.len())
    }

    /// The span cut at the pieces' borders: at least one part, even if it is empty.
    fn parts(&self, span: Range<usize>) -> impl Iterator<Item = (Range<usize>, SourceRange)> {
        let first = self.pieces.partition_point(|piece| piece.at <= span.start) - 1;
        let last = self.pieces.partition_point(|piece| piece.at < span.end).max(first + 1);
        (first..last).map(move |index| {
            let Piece { at, mut origin, is_copy } = self.pieces[index];
            let end = self.pieces.get(index + 1).map_or(self.len(), |next| next.at);
            let part = span.start.max(at)..span.end.min(end);
            if is_copy {
                origin.end = origin.start + (part.end - at) as u32;
                origin.start += (part.start - at) as u32;
            }
            (part, origin)
        })
    }
}
