//! Hovers, completions, definitions and the reference.

use assembler::editor::{Position, Role};
use assembler::{Dialect, reference};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use super::{Analyst, name_of};
use crate::file::ProjectFile;
use crate::problem::{Extent, Line};
use crate::{Answer, send_all};

#[derive(Serialize, Tsify)]
pub struct HelpArticle {
    pub title: String,
    pub code: Vec<String>,
    pub paragraphs: Vec<String>,
    pub rows: Vec<(String, String)>,
}

impl From<reference::Article> for HelpArticle {
    fn from(reference::Article { title, code, paragraphs, rows }: reference::Article) -> Self {
        Self { title, code, paragraphs, rows }
    }
}

#[derive(Serialize, Tsify)]
pub struct HelpChapter {
    pub title: &'static str,
    pub articles: Vec<HelpArticle>,
}

#[derive(Serialize, Tsify)]
pub struct Explanation {
    pub extent: Extent,
    pub articles: Vec<HelpArticle>,
}

#[derive(Serialize, Tsify)]
pub struct Suggestions {
    pub extent: Extent,
    /// The likeliest first: a word, its role, and a line about it.
    #[tsify(type = "[string, string, string][]")]
    pub items: Vec<(String, Role, String)>,
}

fn send_if<T: Tsify + Serialize>(value: Option<T>) -> Answer<Option<Ts<T>>> {
    Ok(send_all(value)?.pop())
}

/// Each is about the file that was last analysed.
#[wasm_bindgen]
impl Analyst {
    pub fn explain(&self, line: u32, column: u32) -> Answer<Option<Ts<Explanation>>> {
        let hover =
            self.analysis.as_ref().and_then(|it| it.hover(&self.active, Position { line, column }));
        send_if(hover.map(|it| Explanation {
            extent: it.range.into(),
            articles: it.articles.into_iter().map(Into::into).collect(),
        }))
    }

    pub fn suggest(&self, line: u32, column: u32) -> Answer<Option<Ts<Suggestions>>> {
        let found = self
            .analysis
            .as_ref()
            .map(|it| it.completions(&self.active, Position { line, column }));
        send_if(found.map(|it| Suggestions {
            extent: it.range.into(),
            items: it.items.into_iter().map(|it| (it.label, it.role, it.detail)).collect(),
        }))
    }

    pub fn definition(&self, line: u32, column: u32) -> Answer<Option<Ts<Line>>> {
        let found = self
            .analysis
            .as_ref()
            .and_then(|it| it.definition(&self.active, Position { line, column }));
        send_if(found.as_ref().map(Line::from))
    }

    /// The files of lab86's own that the source includes.
    #[wasm_bindgen(js_name = builtInFiles)]
    pub fn built_in_files(&self) -> Answer<Vec<Ts<ProjectFile>>> {
        let files = self.analysis.iter().flat_map(|it| it.files()).filter(|file| file.is_built_in);
        send_all(files.map(|file| ProjectFile {
            name: name_of(&file.path),
            text: Some(file.text.to_string()),
            bytes: None,
        }))
    }
}

/// With no query, every chapter; and else one of the articles that fit.
#[wasm_bindgen(js_name = lookUp)]
pub fn look_up(query: &str, dialect: &str) -> Answer<Vec<Ts<HelpChapter>>> {
    let dialect = dialect.parse().unwrap_or(Dialect::Masm);
    let chapters = match query.trim() {
        "" => reference::chapters(dialect),
        query => {
            vec![reference::Chapter { title: "Found", articles: reference::search(query, dialect) }]
        }
    };
    send_all(chapters.into_iter().map(|it| HelpChapter {
        title: it.title,
        articles: it.articles.into_iter().map(Into::into).collect(),
    }))
}
