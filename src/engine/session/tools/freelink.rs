//! `freelink main [more]`, which makes `main.exe`. LINK's `main+more,output;` works too.

use anyhow::{Context, Result};

use super::{Made, or_extension, path};
use assembler::{Files, LinkFormat, Module, Options};

pub fn run(files: &dyn Files, words: &[String], options: &Options) -> Result<Made> {
    // Switches ask for maps and the like, which change nothing in the program.
    let names: Vec<_> =
        words.iter().map(String::as_str).filter(|word| !word.starts_with('/')).collect();
    let line = names.join("+");
    let mut fields = line
        .trim_end_matches(';')
        .split(',')
        .map(|field| field.split('+').filter(|name| !name.is_empty()).map(path));
    let mut field = |extension| {
        fields
            .next()
            .into_iter()
            .flatten()
            .map(|name| or_extension(&name, extension))
            .collect::<Vec<_>>()
    };
    let (objects, output, _map, libraries) =
        (field("obj"), field("exe"), field("map"), field("lib"));
    let first =
        objects.first().context("freelink: name an object file: freelink MAIN [MORE...]")?;
    let output = output.into_iter().next().unwrap_or_else(|| first.with_extension("exe"));
    let format =
        if crate::storage::extension(&output) == "com" { LinkFormat::Com } else { LinkFormat::Exe };
    let modules = objects.iter().chain(&libraries).map(|input| Module::read(files, input, options));
    let build = assembler::link(&modules.collect::<Result<Vec<_>, _>>()?, format)?;
    Ok(Made { files: vec![(output, build.image)], warnings: build.warnings })
}
