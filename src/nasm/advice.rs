//! What to tell people about the mistakes that are made most.

use super::lexer::{Class, Token, tokens, words};
use assembler::{Diagnostic, SourceFile};
use text::cp437;

/// A part of NASM's message, and the fix.
const USUAL_FIXES: &[(&str, &str)] = &[
    (
        "operation size not specified",
        "say how wide the memory operand is: `byte [x]` or `word [x]`",
    ),
    (
        "not defined",
        "check its spelling and letter case; hex starts with a digit (0FFh); a name from another module needs `extern`",
    ),
    ("mismatch in operand sizes", "give both operands the same width"),
    (
        "invalid combination of opcode and operands",
        "check that the operands have the same width, that at most one is in memory, and that no constant goes into a segment register",
    ),
    ("effective address", "a 16-bit address may add only BX or BP, SI or DI, and a constant"),
    ("out of range", "jump to a `jmp` nearby that goes the rest of the way"),
    ("redefined", "rename one of them, or start both with a dot to make them local"),
    ("instruction expected", "check the instruction's spelling; a comment starts with `;`"),
    ("label alone on a line", "add a colon if this is a label, or correct the instruction"),
    (
        "segment base references",
        "a program with segments needs `..start:` at its first instruction; in a .com, DS already equals CS",
    ),
    ("external references", "name the other modules on the command line too"),
    ("TIMES value", "the code before this line has outgrown the room that it pads to"),
];

pub fn usual_fix(message: &str, source: &str) -> Option<&'static str> {
    let has_curly_quotes = |word: Token| {
        word.class == Class::Word
            && String::from_utf8_lossy(word.text).contains(['‘', '’', '“', '”'])
    };
    if words(source.as_bytes()).any(has_curly_quotes) {
        return Some("replace the curly quotes with plain ones: ' or \"");
    }
    if words(source.as_bytes()).next().is_some_and(|word| word.is("org"))
        && message.contains("instruction expected")
    {
        return Some(
            "`org` is for a single source without `..start`; in a linked .com, write `resb 100h` instead",
        );
    }
    USUAL_FIXES.iter().find(|(part, _)| message.contains(part)).map(|&(_, fix)| fix)
}

/// A DOS screen shows each byte of a UTF-8 character as a character of its own.
pub fn utf8_string(token: &Token) -> Option<Diagnostic> {
    let text = str::from_utf8(token.unquoted()?).ok()?;
    // Box lines in code page 437 can happen to be valid UTF-8, for letters of scripts in this range.
    let character = text.chars().find(|c| !c.is_ascii() && !('\u{500}'..'\u{800}').contains(c))?;
    let fix = match cp437::from_char(character) {
        Some(byte) => format!(
            "write `{character}` as the byte 0{byte:02X}h outside the quotes, or save the file in code page 437"
        ),
        None => format!("code page 437 has no `{character}`: use a plain character"),
    };
    let message =
        format!("`{character}` is saved as Unicode and will show as rubbish on the DOS screen");
    Some(Diagnostic::warning(message).with_fix(fix))
}

/// Without `..start` a source is flat, and a segment's name is not a value there.
pub fn missing_start(message: &str, files: &[SourceFile]) -> Option<&'static str> {
    let (name, _) = message.strip_prefix("symbol `")?.split_once("' not defined")?;
    let declares_it = |line: &str| {
        let mut words = words(line.as_bytes());
        words.next().is_some_and(|word| word.is_any(&["segment", "section"]))
            && words.next().is_some_and(|word| word.text == name.as_bytes())
    };
    files[0]
        .text
        .lines()
        .any(declares_it)
        .then_some("a program with segments needs `..start:` at its first instruction")
}

/// NASM joins the next line even to a comment that ends in a backslash.
pub fn swallowed_line(line: &[u8], next: &[u8]) -> Option<Diagnostic> {
    let swallows = tokens(line).last()?.class == Class::Comment && words(next).next().is_some();
    swallows.then(|| {
        Diagnostic::warning("this comment ends in a backslash, so the next line is part of it")
            .with_fix("remove the backslash")
    })
}

/// Says so if a source that NASM refused was written for another assembler.
pub fn other_dialect(files: &[SourceFile], errors: &[Diagnostic]) -> Option<Diagnostic> {
    let is_foreign = |line: &str| is_foreign(&words(line.as_bytes()).take(8).collect::<Vec<_>>());
    // NASM can be taught such lines with macros, so at least one must be among those it refused.
    let refused = errors.iter().find(|error| error.text.as_deref().is_some_and(is_foreign))?;
    let main = &files[0];
    let lower = main.text.to_ascii_lowercase();
    let is_whole_program = main
        .text
        .lines()
        .any(|line| is_foreign_directive(&words(line.as_bytes()).take(3).collect::<Vec<_>>()));
    let stem = main.name.rsplit_once('.').map_or(&*main.name, |(stem, _)| stem);
    let dialect = if lower.contains("emu8086") || lower.contains("#make_") {
        "emu8086"
    } else {
        "MASM, TASM or emu8086"
    };
    let own_tools = format!(
        "run the .exe or .com that its own assembler builds, or put your TASM and TLINK in its folder D and run: \
         lab86 shell --dir D -c \"tasm {stem}\" -c \"tlink {stem}\" -c {stem}"
    );
    let fix = if is_whole_program {
        own_tools
    } else {
        format!("in NASM, drop `ptr` and `offset`; or {own_tools}")
    };
    let message = format!("this is written for {dialect}, and lab86 assembles with NASM");
    Some(Diagnostic { message, ..refused.clone() }.with_fix(fix))
}

fn is_foreign(words: &[Token]) -> bool {
    let is_foreign_operand = |pair: &[Token]| {
        pair[0].is_any(&["byte", "word", "dword"]) && pair[1].is("ptr")
            || pair[0].is("offset") && pair[1].class == Class::Word
            || pair[1].is("@data")
    };
    is_foreign_directive(words) || words.windows(2).any(is_foreign_operand)
}

fn is_foreign_directive(words: &[Token]) -> bool {
    match words {
        [first, ..] if first.text.starts_with(b"#make_") => true,
        [first, second, ..] if !second.is(":") => {
            first.is_any(&[".model", ".stack", "assume", "model", "include", "extrn", "end"])
                && second.class != Class::Symbol
                || second.is_any(&["proc", "endp", "segment", "ends", "macro"])
                    && !first.text.starts_with(b"%")
                    && !first.is_any(&["jmp", "call"])
        }
        _ => false,
    }
}
