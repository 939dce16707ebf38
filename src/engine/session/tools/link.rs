//! `link`, `tlink` and `freelink`, which all take `OBJECTS[,PROGRAM[,MAP[,LIBRARIES]]]`; and `exe2bin`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use assembler::{Files, LinkFormat, Module};

use super::arguments::DosArguments;
use super::{Tool, path};
use crate::storage::extension;

const MAX_RESPONSE_BYTES: u64 = 64 << 10;
/// More than fits in memory.
const MAX_PROGRAM_BYTES: u64 = 2 << 20;

impl Tool<'_> {
    pub(super) fn link(&mut self, words: &[String]) -> Result<()> {
        let arguments = DosArguments::parse(&self.with_responses(words)?);
        let objects: Vec<_> =
            arguments.names(0, "obj").iter().flat_map(|name| self.files.matching(name)).collect();
        let first = objects
            .first()
            .with_context(|| format!("{0}: name an object file: {0} MAIN [MORE...]", self.name))?;
        let is_tiny = arguments.has(&["t", "tiny", "tdc"]);
        let ending = if is_tiny { "com" } else { "exe" };
        let program = arguments
            .names(1, ending)
            .into_iter()
            .next()
            .unwrap_or_else(|| first.with_extension(ending));
        let format =
            if is_tiny || extension(&program) == "com" { LinkFormat::Com } else { LinkFormat::Exe };
        self.make_program(&[objects, arguments.names(3, "lib")].concat(), format, &program)
    }

    /// Puts the words of FILE in place of `@FILE`. There a line is a field, unless it ends with `+`.
    fn with_responses(&self, words: &[String]) -> Result<Vec<String>> {
        let mut all = Vec::new();
        for word in words {
            let Some(name) = word.strip_prefix('@') else {
                all.push(word.clone());
                continue;
            };
            let file = self
                .files
                .read(&path(name), MAX_RESPONSE_BYTES)
                .with_context(|| format!("{}: cannot read {name}", self.name))?;
            for line in text::decode(&text::normalise(&file)).lines() {
                all.extend(line.split_whitespace().map(str::to_owned));
                all.extend((!line.trim_end().ends_with(['+', ','])).then(|| ",".to_owned()));
            }
        }
        Ok(all)
    }

    pub(super) fn make_program(
        &mut self,
        inputs: &[PathBuf],
        format: LinkFormat,
        program: &Path,
    ) -> Result<()> {
        let modules = inputs.iter().map(|input| Module::read(&self.files, input, &self.options));
        let mut modules = modules.collect::<Result<Vec<_>, _>>()?;
        assembler::add_libraries(&mut modules, &self.files, Path::new(""), &self.options)?;
        self.units_of_work += modules.iter().map(|module| module.bytes.len() as u64).sum::<u64>();
        let build = assembler::link(&modules, format)?;
        self.warnings.extend(build.warnings);
        self.write(program, &build.image)
    }

    /// `exe2bin PROGRAM [OUTPUT]`, with which MASM 5's users make a .com.
    pub(super) fn exe2bin(&mut self, words: &[String]) -> Result<()> {
        let program = words.first().context("exe2bin: name a program: exe2bin PROGRAM [OUTPUT]")?;
        let program = super::or_extension(&path(program), "exe");
        let output = words
            .get(1)
            .map_or(program.with_extension("bin"), |name| super::or_extension(&path(name), "bin"));
        let file = self
            .files
            .read(&program, MAX_PROGRAM_BYTES)
            .with_context(|| format!("exe2bin: cannot read {}", program.display()))?;
        let image = machine::dos::flat_image(&file)
            .context("exe2bin: the program must start at offset 0 or 100h, with no stack segment and no segment's address in it")?;
        self.write(&output, image)
    }
}
