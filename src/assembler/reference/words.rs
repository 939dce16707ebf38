//! The articles on registers, directives and operators.

use super::{Article, paragraph, rows};
use crate::Dialect;

const REGISTERS: &str = include_str!("registers.txt");
const DIRECTIVES: &str = include_str!("directives.txt");

fn article(title: &str, summary: &str, code: &str, text: &str) -> Article {
    let code = code.split(" // ").filter(|line| !line.is_empty()).map(str::to_owned).collect();
    Article {
        title: format!("{title}: {summary}"),
        code,
        paragraphs: paragraph(text),
        rows: Vec::new(),
    }
}

fn has(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

/// By its name in lower case.
pub fn register(name: &str) -> Option<Article> {
    let [_, summary, text] = rows(REGISTERS).find(|[names, _, _]| has(names, name))?;
    Some(article(name, summary, "", text))
}

pub(crate) fn register_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let general = rows(REGISTERS).filter(|[names, _]| !has(names, "st"));
    general.flat_map(|[names, summary]| names.split(' ').map(move |name| (name, summary)))
}

pub fn all_registers() -> Vec<Article> {
    rows(REGISTERS)
        .map(|[names, summary, text]| article(&names.replace(' ', ", "), summary, "", text))
        .collect()
}

fn directives(dialect: Dialect) -> impl Iterator<Item = [&'static str; 5]> {
    rows::<5>(DIRECTIVES).filter(move |[marks, ..]| marks.contains(&dialect.name()[..1]))
}

/// Also an operator or a size, by its name in lower case.
pub fn directive(name: &str, dialect: Dialect) -> Option<Article> {
    let [_, _, summary, code, text] =
        directives(dialect).find(|[_, names, ..]| has(names, name))?;
    Some(article(name, summary, code, text))
}

/// Those that stand within an operand, or else those that make a statement.
pub(crate) fn directive_names(
    dialect: Dialect,
    in_operand: bool,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    let wanted = directives(dialect).filter(move |[marks, ..]| marks.contains('+') == in_operand);
    wanted.flat_map(|[_, names, summary, ..]| names.split(' ').map(move |name| (name, summary)))
}

pub fn all_directives(dialect: Dialect) -> Vec<Article> {
    directives(dialect)
        .map(|[_, names, summary, code, text]| {
            article(&names.replace(' ', ", "), summary, code, text)
        })
        .collect()
}
