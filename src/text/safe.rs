//! Text from a file or a guest, without what could steer a terminal, reorder the text round it or
//! break an XML file.

fn safe(character: char) -> char {
    let is_unsafe = character.is_control()
        || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}');
    if is_unsafe { char::REPLACEMENT_CHARACTER } else { character }
}

/// Line feeds stay.
pub fn safe_lines(text: &str) -> String {
    text.chars().map(|character| if character == '\n' { '\n' } else { safe(character) }).collect()
}

pub fn safe_line(text: &str) -> String {
    text.chars().map(safe).collect()
}

/// For the text and the attributes of HTML and XML.
pub fn safe_markup(text: &str) -> String {
    let text = safe_lines(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\'', "&#39;")
}

/// A spreadsheet takes a cell that starts with one of `=+-@` for a formula. Where its list
/// separator is `;` it also starts a cell after each of those.
pub fn safe_cell(text: &str) -> String {
    let defuse = |part: &str| {
        let start = part.trim_start_matches([' ', '"']);
        if start.starts_with(['=', '+', '-', '@']) { format!("'{part}") } else { part.to_owned() }
    };
    safe_line(text).split_inclusive(';').map(defuse).collect()
}

/// One line, with spaces for its tabs, cut to `limit` characters.
pub fn printable(text: &str, limit: usize) -> String {
    let shown = |character| if character == '\t' { ' ' } else { safe(character) };
    let ellipsis = text.chars().nth(limit).map(|_| '…');
    text.chars().take(limit).map(shown).chain(ellipsis).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_marks_are_replaced_in_every_form() {
        let text = "a\x1B[2J\u{9B}\u{202E}\n\tb";
        assert_eq!(safe_lines(text), "a�[2J��\n�b");
        assert_eq!(safe_line(text), "a�[2J����b");
        assert_eq!(printable(text, 9), "a�[2J��� …");
    }
}
