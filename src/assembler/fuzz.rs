//! What the front ends' targets in `fuzz/` do with their bytes. It is built only for fuzzing, and for
//! the test that replays `tests/fuzz-inputs`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::editor::{Analysis, Position};
use crate::{
    Assembled, Dialect, Format, Limits, LinkFormat, Module, Options, SourceFile, SourceModel,
    Translation, link,
};

/// Small, so that a runaway source is soon refused.
const LIMITS: Limits = Limits { work: 50_000, memory_bytes: 16 << 20, output_bytes: 128 << 10 };
/// What follows a form feed is a file for the source to include.
const INCLUDE_MARK: u8 = 0x0C;

pub fn nasm_source(bytes: &[u8]) {
    let options = Options { limits: LIMITS, ..Options::default() };
    for format in [Format::Flat, Format::Object] {
        exercise(crate::nasm::translate(&files(bytes), "main.asm".as_ref(), format, &options));
    }
}

/// MASM, TASM and emu8086, and telling the dialect. The source's length says which is asked for.
pub fn masm_source(bytes: &[u8]) {
    let dialects = [None, Some(Dialect::Masm), Some(Dialect::Tasm), Some(Dialect::Emu8086)];
    let options = Options {
        dialect: dialects[bytes.len() % dialects.len()],
        limits: LIMITS,
        ..Options::default()
    };
    exercise(crate::translate(&files(bytes), "main.asm".as_ref(), Format::Auto, &options));
    ask_as_an_editor(&Analysis::new(&files(bytes), "main.asm".as_ref(), &options));
}

/// Every question, at the start, middle and end of some of the words.
pub(crate) fn ask_as_an_editor(analysis: &Analysis) {
    const MAX_WORDS: usize = 12;
    analysis.problems().iter().for_each(|problem| assert_safe(&problem.message));
    for SourceFile { path, .. } in analysis.files() {
        _ = (analysis.outline(path), analysis.folds(path), analysis.line_bytes(path));
        let colours = analysis.colours(path);
        assert!(colours.is_sorted_by(|a, b| (a.line, a.column + a.length) <= (b.line, b.column)));
        for word in colours.iter().step_by(colours.len() / MAX_WORDS + 1) {
            for column in [0, word.length / 2, word.length].map(|part| word.column + part) {
                let at = Position { line: word.line, column };
                for article in analysis.hover(path, at).into_iter().flat_map(|it| it.articles) {
                    let values = article.rows.iter().map(|(_, value)| value);
                    let texts = article.code.iter().chain(&article.paragraphs).chain(values);
                    texts.chain([&article.title]).for_each(|text| assert_safe(text));
                }
                analysis.completions(path, at).items.iter().for_each(|it| assert_safe(&it.label));
                _ = (analysis.definition(path, at), analysis.references(path, at));
                _ = analysis.rename(path, at, "other");
            }
        }
    }
}

fn files(bytes: &[u8]) -> BTreeMap<PathBuf, Vec<u8>> {
    let parts = bytes.splitn(2, |&byte| byte == INCLUDE_MARK);
    ["main.asm", "a.inc"]
        .into_iter()
        .zip(parts)
        .map(|(name, part)| (name.into(), part.to_vec()))
        .collect()
}

/// Does all that a user could with the result.
fn exercise(translation: Translation) {
    question(&translation.model);
    let warnings = match translation.result {
        Err(error) => return assert_safe(&error.to_string()),
        Ok(Assembled::Flat(build)) => build.warnings,
        Ok(Assembled::Object(module)) => {
            let saved = Module::new("main.obj", module.bytes.clone());
            let [direct, reread] = [module.clone(), saved].map(|own| link(&[own], LinkFormat::Exe));
            if let (Ok(direct), Ok(reread)) = (direct, reread) {
                assert_eq!(
                    direct.map.size(),
                    reread.map.size(),
                    "the object file is another program"
                );
            }
            module.warnings
        }
    };
    warnings.iter().for_each(|warning| assert_safe(&warning.to_string()));
}

fn question(model: &SourceModel) {
    assert_safe(&model.listing());
    for operand in model.statements().flat_map(|statement| statement.operands()) {
        assert!(
            operand.range.end as usize <= model.files()[operand.range.file.index()].bytes.len()
        );
    }
    for file in model.files() {
        let id = model.find_file(&file.path).expect("a model finds its own files");
        let pieces: String =
            model.coloured_line(id, 1).into_iter().map(|(piece, _)| piece).collect();
        assert_eq!(pieces, file.line(1).unwrap_or_default());
    }
}

fn assert_safe(text: &str) {
    assert!(
        !text.contains(|character: char| character.is_control() && character != '\n'),
        "{text:?}"
    );
}
