//! `nasm main`, as a course's `nasm.bat` runs it, and NASM's own `-f`, `-o`, `-l`, `-I` and `-D`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Tool, or_extension, path};
use crate::session::output_path;
use crate::storage::extension;
use assembler::{Assembled, Dialect, Format, Options};

const USAGE: &str =
    "nasm SOURCE [-f bin|obj] [-o OUTPUT] [-l LISTING] [-I FOLDER] [-D NAME[=VALUE]]";

#[derive(Default)]
struct NasmArguments {
    source: Option<PathBuf>,
    format: Option<Format>,
    output: Option<PathBuf>,
    listing: Option<PathBuf>,
}

impl Tool<'_> {
    pub(super) fn nasm(&mut self, words: &[String]) -> Result<()> {
        let arguments = parse(words, &mut self.options)?;
        let named = arguments.source.with_context(|| format!("nasm: name a source: {USAGE}"))?;
        let source = or_extension(&named, "asm");
        let format = arguments.format.unwrap_or(match arguments.output.as_deref().map(extension) {
            Some(extension) if extension == "obj" => Format::Object,
            Some(_) => Format::Auto,
            None if self.is_module(&source) => Format::Object,
            None => Format::Auto,
        });
        let (assembled, model) = self.translate(&source, format, Dialect::Nasm)?;
        let (default_output, bytes) = match assembled {
            Assembled::Object(module) => (source.with_extension("obj"), module.bytes),
            // NASM itself drops the extension, and batch files that ask for `-f bin` count on that.
            Assembled::Flat(build) if format == Format::Flat => {
                (source.with_extension(""), build.image)
            }
            Assembled::Flat(build) => (output_path(&source, build.kind), build.image),
        };
        self.write(&arguments.output.unwrap_or(default_output), &bytes)?;
        arguments.listing.map_or(Ok(()), |path| self.write_listing(&path, &model))
    }

    /// Whether a source is written for a linker.
    fn is_module(&mut self, source: &Path) -> bool {
        let model = self.try_translate(source, Format::Object, Dialect::Nasm).model;
        ["segment", "global", "extern"].iter().any(|name| model.has_directive(name))
            && !model.has_directive("org")
    }
}

fn parse(words: &[String], options: &mut Options) -> Result<NasmArguments> {
    let mut arguments = NasmArguments::default();
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let Some((letter, attached)) =
            word.strip_prefix('-').and_then(|option| option.split_at_checked(1))
        else {
            ensure!(
                arguments.source.replace(path(word)).is_none(),
                "nasm: name one source at a time"
            );
            continue;
        };
        let mut value = || {
            let value = if attached.is_empty() { words.next() } else { Some(attached) };
            value.with_context(|| format!("nasm: -{letter} needs a value"))
        };
        match letter {
            "f" => {
                arguments.format = Some(match value()?.to_lowercase().as_str() {
                    "bin" => Format::Flat,
                    "obj" => Format::Object,
                    other => {
                        bail!("nasm: DOS cannot use the format `{other}`; give -f bin or -f obj")
                    }
                });
            }
            "o" => arguments.output = Some(path(value()?)),
            "l" => arguments.listing = Some(path(value()?)),
            "i" | "I" => options.include_dirs.push(path(value()?)),
            "d" | "D" => options.defines.push(value()?.to_owned()),
            // Debugging, optimising, warnings and where messages go: the program does the same without them.
            "g" | "O" | "w" | "W" | "s" => {}
            "F" | "X" => _ = value()?,
            _ => bail!("nasm: the built-in one has no option {word}; it takes {USAGE}"),
        }
    }
    Ok(arguments)
}
