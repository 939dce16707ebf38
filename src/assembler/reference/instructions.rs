//! The articles on instructions.

use std::sync::LazyLock;

use super::{Article, filled, paragraph, rows};
use crate::x86::{Mnemonic, Processor};

struct InstructionEntry {
    names: Vec<String>,
    summary: String,
    operands: &'static str,
    flags: String,
    text: String,
}

static ENTRIES: LazyLock<Vec<InstructionEntry>> = LazyLock::new(|| {
    let mut entries = Vec::new();
    for [names, summary, operands, flags, text] in rows(include_str!("instructions.txt")) {
        // A star stands for each condition.
        let Some(stem) = names.strip_suffix('*') else {
            let names = names.split(' ').map(str::to_owned).collect();
            entries.push(InstructionEntry {
                names,
                summary: summary.into(),
                operands,
                flags: flags.into(),
                text: text.into(),
            });
            continue;
        };
        entries.extend(rows(include_str!("conditions.txt")).map(
            |[endings, meaning, test, advice]| InstructionEntry {
                names: endings.split(' ').map(|ending| format!("{stem}{ending}")).collect(),
                summary: format!("{summary} {meaning}"),
                operands,
                flags: flags.into(),
                text: format!("{text} {test}. {advice}").trim_end().into(),
            },
        ));
    }
    entries
});

impl InstructionEntry {
    fn article(&self, title: &str, name: &str) -> Article {
        let since = match Mnemonic::named(name.as_bytes())
            .map(|it| (it.processor(), name.starts_with("jecx")))
        {
            None | Some((Processor::I8086, false)) => "",
            Some((Processor::I186, _)) => "186 and later",
            Some((Processor::I286, _)) => "286 and later",
            Some((Processor::I386, _) | (_, true)) => "386 and later",
            Some((Processor::I486, _)) => "486 and later",
            Some((Processor::Later, _)) => "after the 486",
        };
        let flags = if self.flags.is_empty() { "none change" } else { &self.flags };
        Article {
            title: format!("{title}: {}", self.summary),
            code: self
                .operands
                .split(';')
                .map(|form| format!("{name} {}", form.trim()).trim_end().into())
                .collect(),
            paragraphs: paragraph(&self.text),
            rows: filled(&[("flags", flags), ("processor", since)]),
        }
    }
}

/// By its name in lower case. Prefixes are here too.
pub fn instruction(name: &str) -> Option<Article> {
    let entry = ENTRIES.iter().find(|entry| entry.names.iter().any(|own| own == name))?;
    Some(entry.article(name, name))
}

/// Those that lab86's machine runs, each with its summary.
pub(crate) fn instruction_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let names = ENTRIES
        .iter()
        .flat_map(|entry| entry.names.iter().map(|name| (&name[..], &entry.summary[..])));
    names.filter(|(name, _)| {
        Mnemonic::named(name.as_bytes()).is_none_or(|it| it.processor() <= Processor::I386)
    })
}

pub fn all() -> Vec<Article> {
    ENTRIES.iter().map(|entry| entry.article(&entry.names.join(", "), &entry.names[0])).collect()
}
