//! The address and bytes of each line, for a gutter.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::Analysis;
use crate::{Build, Content, FileId, Kind};

const MAX_BYTES: usize = 16;
const PARAGRAPH: usize = 16;
/// Where an .exe says how many paragraphs its header has.
const HEADER_SIZE_AT: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LineBytes {
    pub line: u32,
    /// The offset in its segment.
    pub address: u32,
    /// The first 16 at most, and none for reserved space. A macro's call has those of its body.
    pub bytes: Vec<u8>,
    /// How many there are in all.
    pub length: u32,
}

/// One statement's line (from 1), address, length and stored bytes.
type Part<'a> = (u32, u32, u32, &'a [u8]);

impl Analysis {
    /// In the order of the lines. Unless the source builds by itself, they are as yet unlinked.
    pub fn line_bytes(&self, path: &Path) -> Vec<LineBytes> {
        let Some(id) = self.file_id(path) else { return Vec::new() };
        let parts = match &self.build {
            Some(build) => linked(build, &self.file(id).path),
            None => self.unlinked(id),
        };
        let mut lines = BTreeMap::new();
        for (line, address, length, bytes) in parts {
            let entry = lines.entry(line).or_insert(LineBytes {
                line: line - 1,
                address,
                bytes: Vec::new(),
                length: 0,
            });
            entry.bytes.extend(bytes.iter().take(MAX_BYTES - entry.bytes.len()));
            entry.length = entry.length.saturating_add(length);
        }
        lines.into_values().collect()
    }

    fn unlinked(&self, id: FileId) -> Vec<Part<'_>> {
        let statements =
            self.model.statements().filter(|it| it.length() > 0 && it.written_at().file == id);
        statements
            .map(|it| {
                (
                    self.file(id).line_at(it.written_at().start),
                    it.address() as u32,
                    it.length(),
                    it.bytes(),
                )
            })
            .collect()
    }
}

fn linked<'a>(Build { image, kind, map, .. }: &'a Build, path: &Path) -> Vec<Part<'a>> {
    let header = match (kind, image.get(HEADER_SIZE_AT..)) {
        (Kind::Exe, Some(&[low, high, ..])) => {
            PARAGRAPH * usize::from(u16::from_le_bytes([low, high]))
        }
        _ => 0,
    };
    let file = map.files().iter().position(|file| file.path == path);
    let spans = map.spans().iter().filter(|span| Some(span.file) == file && span.line > 0);
    let part = |span: &crate::Span| {
        let address = match map.segment_at(span.start).filter(|_| *kind == Kind::Exe) {
            Some(segment) => {
                span.start.wrapping_sub(u32::from(segment.group_frame) * PARAGRAPH as u32)
            }
            None => span.start.wrapping_add(map.origin().unwrap_or(0)),
        };
        let stored = image.get(header + span.start as usize..header + span.end() as usize);
        (
            span.line,
            address,
            span.length,
            stored.filter(|_| span.content != Content::Reserved).unwrap_or_default(),
        )
    };
    spans.map(part).collect()
}
