//! Command lines in Microsoft's and Borland's form: `/zi main+more, game, , extra;`

use std::path::PathBuf;

use assembler::Options;

use super::{or_extension, path};

pub struct DosArguments {
    /// Without their slashes or dashes.
    pub switches: Vec<String>,
    /// What commas part, each a list of names.
    fields: Vec<Vec<PathBuf>>,
}

impl DosArguments {
    pub fn parse(words: &[String]) -> Self {
        let (mut switches, mut names) = (Vec::new(), Vec::new());
        for word in words {
            if let Some(switch) = word.strip_prefix('-') {
                switches.push(switch.to_owned());
                continue;
            }
            // A switch needs no blank before it, and ends at a comma: `main/v,game`.
            let mut parts = word.split('/');
            let mut name = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                let (switch, rest) = part.split_at(part.find([',', ';']).unwrap_or(part.len()));
                switches.push(switch.to_owned());
                name += rest;
            }
            names.push(name);
        }
        let line = names.join("+");
        let fields = line.split(';').next().unwrap_or_default().split(',');
        let fields = fields
            .map(|field| field.split('+').filter(|name| !name.is_empty()).map(path).collect());
        Self { switches, fields: fields.collect() }
    }

    /// Whether the line has so many commas that it has this field, even if that is empty.
    pub fn reaches(&self, field: usize) -> bool {
        field < self.fields.len()
    }

    pub fn names(&self, field: usize, extension: &str) -> Vec<PathBuf> {
        self.fields
            .get(field)
            .into_iter()
            .flatten()
            .map(|name| or_extension(name, extension))
            .collect()
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.switches
            .iter()
            .any(|switch| names.iter().any(|name| switch.eq_ignore_ascii_case(name)))
    }

    /// What follows `start` in each switch that has something there.
    pub fn values(&self, start: &str) -> impl Iterator<Item = &str> {
        let parts = self.switches.iter().filter_map(|switch| switch.split_at_checked(start.len()));
        parts
            .filter(|(own, value)| own.eq_ignore_ascii_case(start) && !value.is_empty())
            .map(|(_, value)| value)
    }

    /// `/D` and `/I`. The other switches ask for debugging records, passes and the like, which
    /// change nothing in the program.
    pub fn apply_to(&self, options: &mut Options) {
        options.defines.extend(self.values("d").map(str::to_owned));
        options.include_dirs.extend(self.values("i").map(path));
    }
}
