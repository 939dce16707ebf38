//! The linker's inputs, and what is known of their source.

use std::collections::HashMap;
use std::path::Path;

use crate::files::{Files, Reader, display_name};
use crate::omf::{self, Object};
use crate::source_map::Section;
use crate::{
    Assembled, BuildError, Content, Diagnostic, Dialect, Format, Options, SourceFile, Span,
};

/// How many of the files that an object's line numbers name are looked for.
const MAX_SOURCES: usize = 200;

/// An object file or library.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub name: String,
    /// The file's content.
    pub bytes: Vec<u8>,
    /// From assembling it. Linking passes them on.
    pub warnings: Vec<Diagnostic>,
    pub(super) files: Vec<SourceFile>,
    pub(super) sections: Vec<Section>,
    /// What `bytes` say, if it was assembled here.
    pub(super) object: Option<Box<Object>>,
}

impl Module {
    /// A module without source.
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes, ..Self::default() }
    }

    pub(crate) fn from_source(
        object: Object,
        files: Vec<SourceFile>,
        sections: Vec<Section>,
        warnings: Vec<Diagnostic>,
    ) -> Self {
        let (name, bytes) = (files[0].name.clone(), omf::write(&object));
        Self { name, bytes, warnings, files, sections, object: Some(Box::new(object)) }
    }

    /// That of its source, if it was assembled here.
    pub(super) fn dialect(&self) -> Option<Dialect> {
        self.sections.iter().find_map(|section| Some(section.model.as_ref()?.dialect()))
    }

    /// Reads a file, and the sources beside it that its line numbers refer to.
    pub fn read(files: &dyn Files, path: &Path, options: &Options) -> Result<Self, BuildError> {
        let reader = Reader::new(files, options);
        let (found, bytes) = reader.input(path)?;
        let mut module = Self::new(display_name(path, found.dir()), bytes);
        if let Ok((objects, false)) = omf::read(&module.bytes) {
            module.attach_sources(&objects[0], &reader, found.dir());
            module.classify_lines(files, options);
        }
        Ok(module)
    }

    fn attach_sources(&mut self, object: &Object, reader: &Reader, dir: &Path) {
        if object.lines.is_empty() {
            return;
        }
        let mut load = |name: &String| {
            let found = reader
                .find(dir, name)
                .or_else(|| reader.find(dir, name.rsplit(['/', '\\', ':']).next()?))?;
            self.files.iter().position(|known| known.path == found.real).or_else(|| {
                let text = text::normalise(&reader.read(&found).ok()?);
                self.files.push(SourceFile::new(display_name(&found.path, dir), found.real, &text));
                Some(self.files.len() - 1)
            })
        };
        let indices: Vec<Option<usize>> =
            object.source_names.iter().take(MAX_SOURCES).map(&mut load).collect();
        self.sections = object
            .segments
            .iter()
            .map(|segment| Section { name: segment.name.clone(), ..Section::default() })
            .collect();
        for entry in &object.lines {
            let Some(&Some(file)) = indices.get(entry.source) else {
                continue;
            };
            let span = Span {
                start: entry.offset,
                length: 0,
                file,
                line: entry.line,
                content: Content::Instruction,
                element_size: 0,
                holds_address: false,
                statement: None,
            };
            self.sections[entry.segment].spans.push(span);
        }
        for section in &mut self.sections {
            section.spans.sort_by_key(|span| span.start);
        }
    }

    /// Line numbers do not say which lines are data, so the assembler is asked about the source.
    /// If it does not build, they all count as instructions, which is all that MASM and TASM number.
    fn classify_lines(&mut self, files: &dyn Files, options: &Options) {
        let Some(main) = self.files.first() else { return };
        let Ok(Assembled::Object(own)) =
            crate::translate(files, &main.path, Format::Object, options).result
        else {
            return;
        };
        let mut data = HashMap::new();
        for span in own.sections.iter().flat_map(|section| &section.spans) {
            data.entry((&own.files[span.file].path, span.line))
                .or_insert((span.content, span.element_size));
        }
        for span in self.sections.iter_mut().flat_map(|section| &mut section.spans) {
            if let Some(&known) = data.get(&(&self.files[span.file].path, span.line)) {
                (span.content, span.element_size) = known;
            }
        }
    }
}

/// One object module that is being linked.
pub(super) struct Unit<'a> {
    pub module: &'a Module,
    pub object: Object,
}

impl Unit<'_> {
    pub fn section(&self, segment: usize) -> Option<&Section> {
        self.module
            .sections
            .iter()
            .find(|section| section.name == self.object.segments[segment].name)
    }

    /// Points a diagnostic at the line that made the byte at `offset`.
    pub fn blame_offset(&self, diagnostic: Diagnostic, segment: usize, offset: u32) -> Diagnostic {
        if let Some(span) = self
            .section(segment)
            .and_then(|section| section.spans.iter().rfind(|span| span.start <= offset))
        {
            return diagnostic.at(&self.module.files[span.file], span.line);
        }
        let earlier = self
            .object
            .lines
            .iter()
            .filter(|entry| entry.segment == segment && entry.offset <= offset);
        match earlier.max_by_key(|entry| entry.offset) {
            Some(entry) => Diagnostic {
                line: Some(entry.line),
                ..diagnostic.in_file(&self.object.source_names[entry.source])
            },
            None => diagnostic.in_file(&self.module.name),
        }
    }

    /// Points a diagnostic at the line that defines a label.
    pub fn blame_label(&self, diagnostic: Diagnostic, name: &str) -> Diagnostic {
        let mut labels = self.module.sections.iter().flat_map(|section| &section.labels);
        match labels.find(|label| label.name == name).and_then(|label| label.defined_at) {
            Some((file, line)) => diagnostic.at(&self.module.files[file], line),
            None => diagnostic.in_file(&self.module.name),
        }
    }
}
