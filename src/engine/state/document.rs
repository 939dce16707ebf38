//! Tables with marked values, as text, Markdown or HTML.

use std::path::Path;

use text::{safe_line, safe_markup};

use crate::storage::extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Text,
    Markdown,
    Html,
}

impl Markup {
    pub fn of(path: &Path) -> Self {
        match extension(path).as_str() {
            "md" | "markdown" => Self::Markdown,
            "html" | "htm" => Self::Html,
            _ => Self::Text,
        }
    }
}

/// Values, each with whether it has changed.
#[derive(Clone, Default)]
pub struct Figures(pub Vec<(String, bool)>);

impl<T: ToString> From<T> for Figures {
    fn from(text: T) -> Self {
        Self(vec![(text.to_string(), false)])
    }
}

pub struct Sheet {
    pub title: &'static str,
    pub headings: Vec<&'static str>,
    pub rows: Vec<Vec<Figures>>,
}

pub fn write(markup: Markup, opening: &str, sheets: &[Sheet]) -> String {
    let sheets = sheets.iter().filter(|sheet| !sheet.rows.is_empty());
    match markup {
        Markup::Text => format!(
            "{} A * marks a change.\n{}",
            safe_line(opening),
            String::from_iter(sheets.map(as_text))
        ),
        Markup::Markdown => format!(
            "{} Changes are in bold.\n{}",
            escape_markdown(opening),
            String::from_iter(sheets.map(as_markdown))
        ),
        Markup::Html => format!(
            "{HTML_HEAD}<p>{} Changes are highlighted.</p>\n{}",
            safe_markup(opening),
            String::from_iter(sheets.map(as_html))
        ),
    }
}

/// The headings come first.
fn cells(sheet: &Sheet, value: impl Fn(&str, bool) -> String) -> Vec<Vec<String>> {
    let cell = |entry: &Figures| {
        entry
            .0
            .iter()
            .map(|(text, has_changed)| value(text, *has_changed))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let headings = sheet.headings.iter().map(ToString::to_string).collect();
    [headings]
        .into_iter()
        .chain(sheet.rows.iter().map(|row| row.iter().map(cell).collect()))
        .collect()
}

fn as_text(sheet: &Sheet) -> String {
    let rows =
        cells(sheet, |text, has_changed| safe_line(text) + if has_changed { "*" } else { "" });
    // The last cell of a row may run on.
    let width = |column: usize| {
        rows.iter()
            .filter(|row| column + 1 < row.len())
            .map(|row| row[column].chars().count())
            .max()
    };
    let widths: Vec<usize> =
        (0..sheet.headings.len()).map(|column| width(column).unwrap_or(0)).collect();
    let line = |row: &Vec<String>| {
        let padded = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:<width$}  "));
        String::from_iter(padded).trim_end().to_owned() + "\n"
    };
    format!("\n{}", String::from_iter(rows.iter().map(line)))
}

fn escape_markdown(text: &str) -> String {
    let escaped = |it: char| ["\\`*_[]<>|&~$".contains(it).then_some('\\'), Some(it)];
    safe_line(text).chars().flat_map(escaped).flatten().collect()
}

fn as_markdown(sheet: &Sheet) -> String {
    let mut rows = cells(sheet, |text, has_changed| {
        format!("{0}{1}{0}", if has_changed { "**" } else { "" }, escape_markdown(text))
    });
    rows.insert(1, vec!["---".into(); sheet.headings.len()]);
    format!(
        "\n### {}\n\n{}",
        sheet.title,
        String::from_iter(rows.iter().map(|row| format!("| {} |\n", row.join(" | "))))
    )
}

const HTML_HEAD: &str = "<!doctype html>
<html lang=\"en\">
<meta charset=\"utf-8\">
<title>Registers and variables</title>
<style>
body { font: 15px system-ui, sans-serif; margin: 2rem; }
table { border-collapse: collapse; }
th, td { border: 1px solid #999; padding: .2rem .6rem; text-align: left; }
td { font-family: ui-monospace, monospace; white-space: pre-wrap; }
</style>
";

fn as_html(sheet: &Sheet) -> String {
    let rows = cells(sheet, |text, has_changed| {
        if has_changed { format!("<mark>{}</mark>", safe_markup(text)) } else { safe_markup(text) }
    });
    let line = |(index, row): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            String::from_iter(row.iter().map(|cell| format!("<{tag}>{cell}</{tag}>")))
        )
    };
    format!(
        "<h3>{}</h3>\n<table>\n{}</table>\n",
        sheet.title,
        String::from_iter(rows.iter().enumerate().map(line))
    )
}
