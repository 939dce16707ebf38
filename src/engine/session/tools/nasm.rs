//! `nasm main`, as a course's `nasm.bat` runs it, and NASM's own `-f`, `-o`, `-l`, `-I` and `-D`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Made, or_extension, path};
use crate::session::output_path;
use assembler::{Assembled, Files, Format, Options};

const USAGE: &str =
    "nasm SOURCE [-f bin|obj] [-o OUTPUT] [-l LISTING] [-I FOLDER] [-D NAME[=VALUE]]";

#[derive(Default)]
struct Arguments {
    source: Option<PathBuf>,
    format: Option<Format>,
    output: Option<PathBuf>,
    listing: Option<PathBuf>,
}

pub fn run(files: &dyn Files, words: &[String], mut options: Options) -> Result<Made> {
    let arguments = parse(words, &mut options)?;
    let named = arguments.source.with_context(|| format!("nasm: name a source: {USAGE}"))?;
    let source = or_extension(&named, "asm");
    let format = arguments.format.unwrap_or_else(|| {
        match arguments.output.as_deref().map(crate::storage::extension) {
            Some(extension) if extension == "obj" => Format::Object,
            None if is_module(files, &source) => Format::Object,
            _ => Format::Auto,
        }
    });
    let (assembled, listing) = assembler::assemble_with_listing(files, &source, format, &options)?;
    let (default_output, bytes, warnings) = match assembled {
        Assembled::Object(module) => (source.with_extension("obj"), module.bytes, module.warnings),
        // NASM itself drops the extension, and batch files that ask for `-f bin` count on that.
        Assembled::Flat(build) if format == Format::Flat => {
            (source.with_extension(""), build.image, build.warnings)
        }
        Assembled::Flat(build) => (output_path(&source, build.kind), build.image, build.warnings),
    };
    let mut made = vec![(arguments.output.unwrap_or(default_output), bytes)];
    made.extend(arguments.listing.map(|path| (path, listing)));
    let overwrites = made.iter().any(|(path, _)| files.real_path(path) == files.real_path(&source));
    ensure!(
        !overwrites,
        "nasm: that would overwrite {}; name another file to write",
        source.display()
    );
    Ok(Made { files: made, warnings })
}

fn parse(words: &[String], options: &mut Options) -> Result<Arguments> {
    let mut arguments = Arguments::default();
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

/// A source with segments or shared names and no `org` is for the linker, even without `..start`.
fn is_module(files: &dyn Files, source: &Path) -> bool {
    let text = files.read(source, u64::MAX).unwrap_or_default().to_ascii_lowercase();
    let text = String::from_utf8_lossy(&text);
    let first_words = || {
        text.lines()
            .filter_map(|line| line.trim_start().trim_start_matches('[').split_whitespace().next())
    };
    first_words().any(|word| matches!(word, "segment" | "global" | "extern"))
        && !first_words().any(|word| word == "org")
}
