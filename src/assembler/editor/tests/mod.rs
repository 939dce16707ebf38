//! Sources have ` | ` between their lines, and `‸` where the caret is.

mod answers;
mod names;
mod problems;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Analysis, Position, TextEdit, TextRange};
use crate::Options;

const MAIN: &str = "main.asm";

/// A whole MASM program around some data and code.
fn masm(data: &str, code: &str) -> String {
    format!(
        ".model small | .stack | .data | {data} | .code | main proc | {code} | main endp | end main"
    )
}

struct Project {
    texts: BTreeMap<PathBuf, String>,
    caret: (PathBuf, Position),
    analysis: Analysis,
}

fn open(source: &str) -> Project {
    open_all(&[(MAIN, source)])
}

fn open_all(files: &[(&str, &str)]) -> Project {
    let (mut texts, mut caret) = (BTreeMap::new(), (MAIN.into(), Position::default()));
    for (name, source) in files {
        let text = source.replace(" | ", "\n");
        if let Some((before, _)) = text.split_once('‸') {
            let line = before.matches('\n').count() as u32;
            let column = before.rsplit('\n').next().unwrap().encode_utf16().count() as u32;
            caret = (name.into(), Position { line, column });
        }
        texts.insert(name.into(), text.replace('‸', ""));
    }
    Project { analysis: analyse(&texts), texts, caret }
}

fn analyse(texts: &BTreeMap<PathBuf, String>) -> Analysis {
    let files: BTreeMap<_, _> =
        texts.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes())).collect();
    Analysis::new(&files, MAIN.as_ref(), &Options::default())
}

fn index_of(text: &str, Position { line, column }: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(line as usize).map(str::len).sum();
    let units: Vec<_> = text[start..].encode_utf16().take(column as usize).collect();
    start + String::from_utf16(&units).unwrap().len()
}

impl Project {
    fn ask<'a, T>(&'a self, question: impl FnOnce(&'a Analysis, &Path, Position) -> T) -> T {
        question(&self.analysis, &self.caret.0, self.caret.1)
    }

    fn text(&self, path: &Path, range: TextRange) -> &str {
        let text = &self.texts[path];
        &text[index_of(text, range.start)..index_of(text, range.end)]
    }

    fn edited(&self, edits: &[TextEdit]) -> BTreeMap<PathBuf, String> {
        let mut texts = self.texts.clone();
        for TextEdit { path, range, text: new } in edits.iter().rev() {
            let text = texts.get_mut(path).unwrap();
            text.replace_range(index_of(text, range.start)..index_of(text, range.end), new);
        }
        texts
    }
}

#[test]
fn every_question_has_an_answer_for_every_half_typed_source() {
    let sources = [
        masm(
            "é db 'ñ😀$' | p struc | x dw ? | p ends | h p <>",
            "m macro a | local l | l: mov a, h.x | endm | m ax",
        ),
        "%macro m 1 | %%é: mov ax, %1 | %endmacro | a: m 'ü' | .b: jmp a.b ; 😀 | int 21h".into(),
        "include emu8086.inc | org 100h | print 'é' | ret".into(),
    ];
    for source in sources.map(|source| source.replace(" | ", "\n")) {
        for length in (0..=source.len()).step_by(3) {
            let files = crate::tests::in_memory(&[(MAIN, &source.as_bytes()[..length])]);
            crate::fuzz::ask_as_an_editor(&Analysis::new(
                &files,
                MAIN.as_ref(),
                &Options::default(),
            ));
        }
    }
}
