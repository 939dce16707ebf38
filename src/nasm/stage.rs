//! The copy of a source and its includes that NASM reads.
//!
//! A staged source has plain line ends and no comments, and names its includes by their staged
//! names. It opens with a `%line` that puts the file's index in the high bits of every line number,
//! because a listing names no files.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::lexer::{Class, Token, tokens, words};
use super::{advice, confine};
use assembler::files::{Files, Found, Reader, display_name, without_dots};
use assembler::{Diagnostic, Options, SourceFile};
use text::{decode, normalise};

const LINE_BITS: u32 = 20;
const MAX_LINES: u32 = (1 << LINE_BITS) - 1;
const MAX_FILES: usize = 1000;
const MAX_TOTAL_BYTES: usize = 64 << 20;
/// How many folders a name made by a macro may climb with `..`.
const MAX_CLIMB: usize = 8;

/// How a line uses a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Source,
    Binary,
}

struct Source {
    found: Found,
    staged_name: String,
    /// Taken once the file has been rewritten.
    pending: Vec<u8>,
    macro_bodies: Vec<RangeInclusive<u32>>,
}

pub struct Stage<'a> {
    reader: Reader<'a>,
    options: &'a Options,
    sources: Vec<Source>,
    rewritten: usize,
    contents: BTreeMap<String, Vec<u8>>,
    staged_names: HashMap<(PathBuf, Usage), String>,
    /// An include that cannot be had is an error only if NASM reaches it.
    failures: HashMap<String, Diagnostic>,
    total_bytes: usize,
    /// The main file first.
    pub files: Vec<SourceFile>,
    pub warnings: Vec<Diagnostic>,
    pub has_start: bool,
    /// The first line that might name a file in a way that staging cannot see.
    pub first_computed_line: Option<(usize, u32)>,
}

impl<'a> Stage<'a> {
    pub fn new(
        files: &'a dyn Files,
        main: &Path,
        options: &'a Options,
    ) -> Result<Self, Diagnostic> {
        let reader = Reader::new(files, options);
        let (found, bytes) = reader.input(main)?;
        let mut stage = Self {
            reader,
            options,
            sources: Vec::new(),
            rewritten: 0,
            contents: BTreeMap::new(),
            staged_names: HashMap::new(),
            failures: HashMap::new(),
            total_bytes: 0,
            files: Vec::new(),
            warnings: Vec::new(),
            has_start: false,
            first_computed_line: None,
        };
        stage
            .add(found, bytes, Usage::Source)
            .map_err(|why| Diagnostic::error(why).in_file(&main.to_string_lossy()))?;
        stage.rewrite_pending();
        Ok(stage)
    }

    pub fn main_name(&self) -> &str {
        &self.sources[0].staged_name
    }

    /// The file's index and the line behind one of NASM's line numbers.
    pub fn locate(&self, number: u32) -> Option<(usize, u32)> {
        let file = ((number >> LINE_BITS) as usize).checked_sub(1)?;
        (file < self.files.len()).then_some((file, number & MAX_LINES))
    }

    pub fn is_in_macro(&self, file: usize, line: u32) -> bool {
        let bodies = &self.sources[file].macro_bodies;
        bodies
            .get(bodies.partition_point(|body| *body.end() < line))
            .is_some_and(|body| body.contains(&line))
    }

    pub fn holds(&self, name: &[u8]) -> bool {
        self.contents.contains_key(&decode(name))
    }

    /// Why the file that NASM knows as `name` was not staged.
    pub fn failure(&self, name: &str) -> Option<&Diagnostic> {
        self.failures.get(name)
    }

    /// Stages a file whose name a macro made, now that NASM has asked for it. Says if that is news.
    pub fn supply(&mut self, name: &str, usage: Usage, asked_by: usize) -> bool {
        if self.contents.contains_key(name) || self.failures.contains_key(name) {
            return false;
        }
        let path = Path::new(name);
        let climb = path.components().filter(|part| *part == Component::ParentDir).count();
        let is_relative = path
            .components()
            .all(|part| !matches!(part, Component::RootDir | Component::Prefix(_)));
        let staged = if is_relative && climb <= MAX_CLIMB {
            self.include(name, usage, asked_by)
        } else {
            Err(self.not_found(name))
        };
        self.rewrite_pending();
        match staged {
            Ok(staged) if self.total_bytes + self.contents[&staged].len() <= MAX_TOTAL_BYTES => {
                self.total_bytes += self.contents[&staged].len();
                self.contents.insert(name.to_owned(), self.contents[&staged].clone());
                true
            }
            other => {
                self.failures.insert(
                    name.to_owned(),
                    other.err().unwrap_or_else(|| Diagnostic::error(too_much())),
                );
                false
            }
        }
    }

    /// Writes the files below `root`, and gives the folder to run NASM in.
    pub fn write(&self, root: &Path) -> io::Result<PathBuf> {
        let mut dir = root.to_owned();
        if self.first_computed_line.is_some() {
            dir.extend(["_"; MAX_CLIMB]);
            fs::create_dir_all(&dir)?;
        }
        for (name, bytes) in &self.contents {
            if let Some(parent) = Path::new(name).parent().filter(|parent| *parent != Path::new(""))
            {
                fs::create_dir_all(dir.join(parent))?;
            }
            fs::write(dir.join(name), bytes)?;
        }
        Ok(dir)
    }

    pub fn not_found(&self, name: &str) -> Diagnostic {
        if self.options.confine_to.is_some() {
            Diagnostic::error(format!(
                "cannot find `{name}` in the submission, and files outside it cannot be read"
            ))
            .with_fix("hand the file in with the source, and name it by a relative path")
        } else {
            Diagnostic::error(format!("cannot find `{name}`"))
                .with_fix("put it beside the source, or name its folder with -I")
        }
    }

    /// Finds and stages the file that source `from` calls `name`.
    fn include(&mut self, name: &str, usage: Usage, from: usize) -> Result<String, Diagnostic> {
        let beside = [self.sources[from].found.dir(), self.sources[0].found.dir()];
        let include_dirs = self.options.include_dirs.iter().map(PathBuf::as_path);
        let found = beside
            .into_iter()
            .chain(include_dirs)
            .find_map(|dir| self.reader.find(dir, name))
            .ok_or_else(|| self.not_found(name))?;
        if let Some(staged) = self.staged_names.get(&(found.real.clone(), usage)) {
            return Ok(staged.clone());
        }
        let staged = if self.is_full() {
            Err(too_much())
        } else {
            self.reader.read(&found).and_then(|bytes| self.add(found, bytes, usage))
        };
        staged.map_err(|why| Diagnostic::error(format!("cannot include `{name}`: {why}")))
    }

    fn is_full(&self) -> bool {
        self.staged_names.len() >= MAX_FILES || self.total_bytes > MAX_TOTAL_BYTES
    }

    fn add(&mut self, found: Found, bytes: Vec<u8>, usage: Usage) -> Result<String, String> {
        let staged_name = format!("staged-{}", self.staged_names.len());
        let key = (found.real.clone(), usage);
        self.total_bytes += bytes.len();
        if usage == Usage::Binary {
            self.contents.insert(staged_name.clone(), bytes);
        } else {
            let pending = normalise(&bytes);
            if pending.contains(&0) {
                return Err("this is not a text file: save the source as plain text".into());
            }
            if pending.iter().filter(|&&byte| byte == b'\n').count() >= MAX_LINES as usize {
                return Err(format!("the file has more than the limit of {MAX_LINES} lines"));
            }
            let base = self.sources.first().map_or(&found, |main| &main.found).dir();
            let name = display_name(&without_dots(&found.path), &without_dots(base));
            self.files.push(SourceFile::new(name, found.real.clone(), &pending));
            self.sources.push(Source {
                found,
                staged_name: staged_name.clone(),
                pending,
                macro_bodies: Vec::new(),
            });
        }
        self.staged_names.insert(key, staged_name.clone());
        Ok(staged_name)
    }

    fn rewrite_pending(&mut self) {
        while self.rewritten < self.sources.len() {
            self.rewrite_file(self.rewritten);
            self.rewritten += 1;
        }
    }

    fn rewrite_file(&mut self, file: usize) {
        let text = std::mem::take(&mut self.sources[file].pending);
        let plain_name = self.files[file]
            .name
            .replace(|c: char| !c.is_ascii_alphanumeric() && !"./-".contains(c), "_");
        let mut staged =
            format!("%line {}+1 \"{plain_name}\"\n", (file + 1) << LINE_BITS).into_bytes();
        let mut open_macros = Vec::new();
        let mut lines = text.split(|&byte| byte == b'\n').zip(1..);
        while let Some((first, number)) = lines.next() {
            // Joined here as NASM would join them, so that no word hides across two lines.
            let (mut line, mut last_number) = (first.to_vec(), number);
            while line.pop_if(|last| *last == b'\\').is_some() {
                let Some((next, next_number)) = lines.next() else {
                    continue;
                };
                if last_number == number {
                    self.warn(advice::swallowed_line(first, next), file, number);
                }
                line.extend_from_slice(next);
                last_number = next_number;
            }
            let first_word = words(&line).next();
            match first_word {
                Some(word) if word.is_any(&["%macro", "%imacro", "%rmacro", "%irmacro"]) => {
                    open_macros.push(number)
                }
                Some(word) if word.is_any(&["%endmacro", "%endm"]) => {
                    let outermost = open_macros.pop().filter(|_| open_macros.is_empty());
                    self.sources[file].macro_bodies.extend(outermost.map(|start| start..=number));
                }
                // The source's own numbering would displace ours.
                Some(word) if word.is_any(&["%line", "#"]) => line.clear(),
                // `[list -]` would leave a hole in the map.
                Some(word)
                    if word.is("[") && words(&line).nth(1).is_some_and(|next| next.is("list")) =>
                {
                    line.clear()
                }
                _ => {}
            }
            self.rewrite_line(&line, file, number, &mut staged);
            // The space keeps a backslash that ended up last from joining the next line.
            staged.push(b' ');
            staged.extend((number..=last_number).map(|_| b'\n'));
        }
        self.contents.insert(self.sources[file].staged_name.clone(), staged);
    }

    fn rewrite_line(&mut self, line: &[u8], file: usize, number: u32, staged: &mut Vec<u8>) {
        if self.first_computed_line.is_none() && confine::may_compute_a_name(line) {
            self.first_computed_line = Some((file, number));
        }
        let mut usage = None;
        for token in tokens(line) {
            match (token.class, usage.zip(token.unquoted())) {
                (Class::Comment, _) => {}
                (Class::Space, _) => staged.push(b' '),
                (_, Some((usage, name))) => {
                    staged.extend(format!("\"{}\"", self.staged_name(name, usage, file)).bytes())
                }
                _ if token.is_any(&["__LINE__", "__?LINE?__"]) => {
                    staged.extend(format!("(__?LINE?__&{MAX_LINES})").bytes())
                }
                _ => {
                    self.has_start |= token.text == b"..start";
                    staged.extend_from_slice(token.text);
                }
            }
            if token.class != Class::Space {
                usage = usage_of(&token);
            }
        }
    }

    fn staged_name(&mut self, written: &[u8], usage: Usage, from: usize) -> String {
        let missing = format!("missing-{}", self.failures.len());
        let staged = if self.failures.len() < MAX_FILES {
            self.include(&decode(written), usage, from)
        } else {
            Err(Diagnostic::error(too_much()))
        };
        staged.unwrap_or_else(|failure| {
            self.failures.insert(missing.clone(), failure);
            missing
        })
    }

    fn warn(&mut self, warning: Option<Diagnostic>, file: usize, line: u32) {
        if self.warnings.len() < super::MAX_DIAGNOSTICS {
            self.warnings.extend(warning.map(|warning| warning.at(&self.files[file], line)));
        }
    }
}

/// How the name after this word is used, if it is a file's.
pub fn usage_of(word: &Token) -> Option<Usage> {
    if word.is("%include") {
        Some(Usage::Source)
    } else {
        word.is("incbin").then_some(Usage::Binary)
    }
}

fn too_much() -> String {
    format!("a source may include at most {MAX_FILES} files and {} MiB", MAX_TOTAL_BYTES >> 20)
}
