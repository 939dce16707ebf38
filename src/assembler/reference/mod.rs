//! The one table of reference: instructions, services, registers and directives, for hovers and help.
//!
//! Each table is a text file with a row to a line and ` | ` between its cells.

mod instructions;
mod services;
#[cfg(test)]
mod tests;
mod words;

use serde::Serialize;

pub use instructions::instruction;
pub(crate) use instructions::instruction_names;
pub(crate) use services::{Selector, interrupts, selector, services};
pub use services::{Service, interrupt, service};
pub use words::{directive, register};
pub(crate) use words::{directive_names, register_names};

/// Plain text, to be shown in the order of its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Article {
    pub title: String,
    /// Lines of assembly.
    pub code: Vec<String>,
    pub paragraphs: Vec<String>,
    /// A name and a value each.
    pub rows: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Chapter {
    pub title: &'static str,
    pub articles: Vec<Article>,
}

/// All of it, with the directives of one dialect.
pub fn chapters(dialect: crate::Dialect) -> Vec<Chapter> {
    vec![
        Chapter { title: "Instructions", articles: instructions::all() },
        Chapter { title: "Services", articles: services::all() },
        Chapter { title: "Registers", articles: words::all_registers() },
        Chapter { title: "Directives", articles: words::all_directives(dialect) },
    ]
}

/// The articles that have every word of the query, in any letter case. Titles count most.
pub fn search(query: &str, dialect: crate::Dialect) -> Vec<Article> {
    let query = query.to_lowercase();
    let has_all = |text: &str| query.split_whitespace().all(|word| starts_a_word(word, text));
    let rank = |article: &Article| {
        let title = article.title.to_lowercase();
        let names = title.split(':').next().unwrap_or_default();
        let rows = article.rows.iter().map(|(_, value)| value);
        let body = article.code.iter().chain(&article.paragraphs).chain(rows);
        let whole = body.fold(title.clone(), |text, part| text + " " + &part.to_lowercase());
        [names.split(", ").any(|name| name == query.trim()), has_all(&title), has_all(&whole)]
            .iter()
            .position(|&is_met| is_met)
    };
    let articles = chapters(dialect).into_iter().flat_map(|chapter| chapter.articles);
    let mut found: Vec<_> =
        articles.filter_map(|article| Some((rank(&article)?, article))).collect();
    found.sort_by_key(|&(rank, _)| rank);
    found.into_iter().map(|(_, article)| article).collect()
}

/// So "mul" is in "multiply", and not in "accumulator". A number may have a zero before it.
fn starts_a_word(part: &str, text: &str) -> bool {
    text.match_indices(part).any(|(at, _)| !text[..at].ends_with(char::is_alphabetic))
}

/// The rows of a table, without its comments. Cells that a row leaves off are empty.
fn rows<const CELLS: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; CELLS]> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")).map(|line| {
        let mut cells = line.split(" |").map(str::trim);
        std::array::from_fn(|_| cells.next().unwrap_or_default())
    })
}

/// The rows of an article, without those that have no value.
fn filled(rows: &[(&str, &str)]) -> Vec<(String, String)> {
    let rows = rows.iter().filter(|(_, value)| !value.is_empty());
    rows.map(|&(name, value)| (name.into(), value.into())).collect()
}

fn paragraph(text: &str) -> Vec<String> {
    Vec::from_iter((!text.is_empty()).then(|| text.into()))
}
