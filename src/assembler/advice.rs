//! What to tell people about the mistakes that they make in every dialect.

use crate::mistake::Mistake;
use crate::source::{SourceRange, Sources};
use crate::x86::Mnemonic;

/// Comparing takes time that grows with the square of the length.
const MAX_COMPARED_BYTES: usize = 64;

/// What web pages and word processors put where a space, or nothing, was typed.
const BLANKS: [char; 13] = [
    '\u{A0}', '\u{2002}', '\u{2003}', '\u{2009}', '\u{200B}', '\u{200E}', '\u{202F}', '\u{3000}',
    '\u{FEFF}', '\u{200F}', '\u{202A}', '\u{202B}', '\u{202C}',
];
const CURLY_QUOTES: [char; 7] = ['‘', '’', '“', '”', '„', '´', '′'];
const DASHES: [char; 4] = ['–', '—', '−', '‐'];
const WIDE_PUNCTUATION: [(char, char); 4] = [('，', ','), ('；', ';'), ('：', ':'), ('،', ',')];

fn first_character(bytes: &[u8]) -> Option<char> {
    bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// The length of the unusual space that `bytes` start with, or 0.
pub(crate) fn blank_length(bytes: &[u8]) -> usize {
    first_character(bytes).filter(|first| BLANKS.contains(first)).map_or(0, char::len_utf8)
}

/// The length of the quote, dash or punctuation of a word processor that `bytes` start with, or 0.
pub(crate) fn typographic_length(bytes: &[u8]) -> usize {
    let is_typographic = |first: &char| {
        CURLY_QUOTES.contains(first)
            || DASHES.contains(first)
            || WIDE_PUNCTUATION.iter().any(|(wide, _)| wide == first)
    };
    first_character(bytes).filter(is_typographic).map_or(0, char::len_utf8)
}

/// For text that starts with a character which has no place there.
pub(crate) fn stray_text(bytes: &[u8], range: SourceRange) -> Mistake {
    if bytes.starts_with(b"```") || bytes.starts_with(b"~~~") {
        return Mistake::error(range, "this is a Markdown fence, not assembly")
            .with_fix("delete the line: it was copied along with the code")
            .mended_at(range.before(), "; ");
    }
    if bytes.starts_with(b"//") || bytes.starts_with(b"/*") || bytes.starts_with(b"#") {
        return Mistake::error(range, "this is not how a comment starts in assembly")
            .with_fix("start the comment with `;`")
            .mended_at(range.before(), "; ");
    }
    let decoded = || text::decode(&bytes[..bytes.len().min(1)]).chars().next();
    let first = first_character(bytes).or_else(decoded).unwrap_or(' ');
    let error = |what: &str| Mistake::error(range, format!("`{first}` {what}"));
    let own = SourceRange { end: range.start + first.len_utf8() as u32, ..range };
    if CURLY_QUOTES.contains(&first) {
        error("is a smart quote, from a word processor or a web page")
            .with_fix("replace the curly quotes with plain ones: ' or \"")
    } else if DASHES.contains(&first) {
        error("is a dash, not a minus sign").with_fix("type `-` instead").mended_at(own, "-")
    } else if let Some((_, plain)) = WIDE_PUNCTUATION.iter().find(|(wide, _)| *wide == first) {
        error(&format!("only looks like `{plain}`"))
            .with_fix(format!("type `{plain}` instead"))
            .mended_at(own, *plain)
    } else {
        error("has no meaning here").with_fix("delete it, or put `;` before a comment")
    }
}

/// Mends the curly quotes of a line all at once, since one alone would leave a string open.
pub(crate) fn with_plain_quotes(mistake: Mistake, sources: &Sources) -> Mistake {
    let (range, file) = (mistake.range, sources.file(mistake.range.file));
    let rest = file.slice(range.start..file.bytes_of_line(file.line_at(range.start)).end);
    let Some(rest) = str::from_utf8(rest).ok().filter(|rest| rest.starts_with(CURLY_QUOTES)) else {
        return mistake;
    };
    let Some((last, quote)) = rest.rmatch_indices(CURLY_QUOTES).next() else { return mistake };
    let quoted = &rest[..last + quote.len()];
    // An apostrophe within double quotes becomes a plain one too.
    let plain = quoted.replace(['“', '”', '„'], "\"").replace(CURLY_QUOTES, "'");
    mistake.mended_at(SourceRange { end: range.start + quoted.len() as u32, ..range }, plain)
}

/// For a word that starts with a digit and is not a number.
pub(crate) fn bad_number(word: &str, range: SourceRange) -> Mistake {
    let is_hex = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let with_zeros = word.replace(['o', 'O'], "0");
    let error = Mistake::error(range, format!("`{word}` is not a number"));
    if word.strip_suffix(['b', 'B']).is_some_and(|bits| bits.bytes().all(|b| b.is_ascii_digit())) {
        error
            .with_fix(format!("a binary number has only 0 and 1; for hex, write `{word}h`"))
            .mended_by(format!("{word}h"))
    } else if is_hex(word) {
        Mistake::error(range, format!("`{word}` needs an `h` to be a hex number"))
            .with_rewrite(format!("{word}h"))
    } else if with_zeros.strip_suffix(['h', 'H']).is_some_and(is_hex) && with_zeros != word {
        error
            .with_fix(format!("it has the letter O for a zero: write `{with_zeros}`"))
            .mended_by(with_zeros)
    } else {
        error.with_fix("hex digits are 0 to 9 and A to F, and a name cannot start with a digit")
    }
}

/// For an undefined name such as `FFh`.
pub(crate) fn hex_without_zero(name: &str, range: SourceRange) -> Option<Mistake> {
    let digits = name.strip_suffix(['h', 'H']).filter(|digits| !digits.is_empty())?;
    digits.bytes().all(|digit| digit.is_ascii_hexdigit()).then(|| {
        Mistake::error(range, format!("`0{name}` needs its 0: `{name}` is read as a name"))
            .with_fix(format!("write `0{name}`, since a number starts with a digit"))
            .mended_by(format!("0{name}"))
    })
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn closest<S: AsRef<str>>(
    word: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    if word.len() > MAX_COMPARED_BYTES {
        return None;
    }
    let (folded, limit) = (word.to_ascii_lowercase(), (word.len() / 3).max(1));
    let letters = |name: &str| name.bytes().fold(0u32, |set, byte| set | 1 << (byte & 31));
    let own_letters = letters(word);
    let rank = |candidate: &str| {
        if candidate == word || candidate.len().abs_diff(word.len()) > limit {
            return None;
        }
        // A quick test, which most fail: an edit takes away one letter and brings one.
        if (letters(candidate) ^ own_letters).count_ones() as usize > 2 * limit {
            return None;
        }
        let candidate = candidate.to_ascii_lowercase();
        let distance = strsim::osa_distance(&folded, &candidate);
        let shared = folded.bytes().zip(candidate.bytes()).take_while(|(a, b)| a == b).count();
        (distance <= limit && distance < word.len()).then_some((distance, usize::MAX - shared))
    };
    let ranked = candidates.into_iter().filter_map(|name| Some((rank(name.as_ref())?, name)));
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, name)| name)
}

/// For a word where an instruction belongs. `others` are the dialect's directives and the macros.
pub(crate) fn unknown_operation<'a>(
    word: &str,
    range: SourceRange,
    others: impl IntoIterator<Item = &'a str>,
) -> Mistake {
    let candidates = Mnemonic::names().map(|name| -> &'a str { name }).chain(others);
    let otherwise = "check its spelling; a label ends with `:`, and a comment starts with `;`";
    let mut mistake = Mistake::error(range, format!("`{word}` is not an instruction"))
        .with_guess(closest(word, candidates), otherwise);
    mistake.mends.iter_mut().for_each(|(_, meant)| *meant = in_case_of(word, meant));
    mistake
}

/// A reserved word in capitals, if those are what its neighbour is written in.
pub(crate) fn in_case_of(neighbour: &str, word: &str) -> String {
    let is_upper =
        neighbour.contains(char::is_uppercase) && !neighbour.contains(char::is_lowercase);
    if is_upper { word.to_ascii_uppercase() } else { word.to_owned() }
}

/// A DOS screen shows each byte of a UTF-8 character as a character of its own.
pub(crate) fn utf8_string(bytes: &[u8], range: SourceRange) -> Option<Mistake> {
    let string = str::from_utf8(bytes).ok().filter(|string| !string.is_ascii())?;
    // Box lines in code page 437 can happen to be valid UTF-8, for letters of scripts in this range.
    let character =
        string.chars().find(|c| !c.is_ascii() && !('\u{500}'..'\u{800}').contains(c))?;
    let fix = match text::cp437::from_char(character) {
        Some(byte) => format!(
            "write `{character}` as the byte 0{byte:02X}h outside the quotes, or save the file in code page 437"
        ),
        None => format!("code page 437 has no `{character}`: use a plain character"),
    };
    let message =
        format!("`{character}` is saved as Unicode and will show as rubbish on the DOS screen");
    Some(Mistake::warning(range, message).with_fix(fix))
}
