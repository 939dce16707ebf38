//! `masm`, `tasm` and `ml`. None of them prompts for what the command line leaves out.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use assembler::{Assembled, Dialect, Format, LinkFormat};

use super::arguments::DosArguments;
use super::{Tool, or_extension, path};
use crate::storage::extension;

/// Those of ML's switches whose value may be the next word.
const TAKE_A_WORD: [&str; 4] = ["D", "I", "Fe", "Fo"];

/// As these tools do, in the current folder, wherever the source is.
fn named_after(source: &Path, extension: &str) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(extension)
}

impl Tool<'_> {
    /// `masm SOURCE[,OBJECT[,LISTING]]`. TASM's form is the same, and takes several sources.
    pub(super) fn masm(&mut self, words: &[String], dialect: Dialect) -> Result<()> {
        let arguments = DosArguments::parse(words);
        arguments.apply_to(&mut self.options);
        let sources: Vec<_> =
            arguments.names(0, "asm").iter().flat_map(|name| self.files.matching(name)).collect();
        ensure!(
            !sources.is_empty(),
            "{0}: name a source: {0} SOURCE[,OBJECT[,LISTING]]",
            self.name
        );
        let wants_listing = arguments.reaches(2) || arguments.has(&["l", "la"]);
        for source in &sources {
            let name = |field, extension| {
                let given = arguments.names(field, extension).pop().filter(|_| sources.len() == 1);
                given.unwrap_or_else(|| named_after(source, extension))
            };
            self.make_object(
                source,
                dialect,
                &name(1, "obj"),
                wants_listing.then(|| name(2, "lst")),
            )?;
        }
        Ok(())
    }

    /// `ml [/c] [/AT] [/Fe PROGRAM] [/Fo OBJECT] [/Fl] FILES [/link ...]`
    pub(super) fn ml(&mut self, words: &[String]) -> Result<()> {
        let mut joined: Vec<String> = Vec::new();
        for word in words {
            match joined.last_mut() {
                Some(last)
                    if last
                        .strip_prefix(['/', '-'])
                        .is_some_and(|it| TAKE_A_WORD.contains(&it)) =>
                {
                    *last += word
                }
                _ => joined.push(word.clone()),
            }
        }
        let arguments = DosArguments::parse(&joined);
        arguments.apply_to(&mut self.options);
        let given = |switch, extension| {
            arguments.values(switch).last().map(|name| or_extension(&path(name), extension))
        };
        let mut modules: Vec<_> =
            arguments.names(0, "asm").iter().flat_map(|name| self.files.matching(name)).collect();
        ensure!(!modules.is_empty(), "ml: name a source: ml [/c] SOURCE [MORE...]");
        for module in modules.iter_mut().filter(|name| !matches!(&*extension(name), "obj" | "lib"))
        {
            let object = given("Fo", "obj").unwrap_or_else(|| named_after(module, "obj"));
            let listing =
                given("Fl", "lst").or(arguments.has(&["Fl"]).then(|| named_after(module, "lst")));
            self.make_object(module, Dialect::Masm, &object, listing)?;
            *module = object;
        }
        if arguments.has(&["c"]) {
            return Ok(());
        }
        let is_tiny = arguments.has(&["AT", "tiny"]);
        let (format, ending) =
            if is_tiny { (LinkFormat::Com, "com") } else { (LinkFormat::Exe, "exe") };
        let program = given("Fe", ending).unwrap_or_else(|| named_after(&modules[0], ending));
        self.make_program(&modules, format, &program)
    }

    fn make_object(
        &mut self,
        source: &Path,
        dialect: Dialect,
        object: &Path,
        listing: Option<PathBuf>,
    ) -> Result<()> {
        let (Assembled::Object(module), model) = self.translate(source, Format::Object, dialect)?
        else {
            bail!("{} cannot be made into an object", source.display());
        };
        self.write(object, &module.bytes)?;
        listing.map_or(Ok(()), |path| self.write_listing(&path, &model))
    }
}
