//! A terminal's keys as a PC keyboard's.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use machine::keys::Keystroke;

/// `None` if a PC has no such key.
pub fn keystroke(event: KeyEvent) -> Option<Keystroke> {
    let key = unmodified(event.code)?;
    let holds = |modifier| event.modifiers.contains(modifier);
    let is_character = matches!(event.code, KeyCode::Char(_));
    // Windows reports AltGr as Ctrl and Alt together.
    if is_character && holds(KeyModifiers::CONTROL | KeyModifiers::ALT) && cfg!(windows) {
        return Some(key);
    }
    Some(Keystroke {
        shift: key.shift || holds(KeyModifiers::SHIFT) && !is_character,
        ctrl: key.ctrl || holds(KeyModifiers::CONTROL),
        alt: holds(KeyModifiers::ALT),
        ..key
    })
}

fn unmodified(code: KeyCode) -> Option<Keystroke> {
    let name = match code {
        KeyCode::Char(character) => return Keystroke::from_char(character),
        KeyCode::F(number) => &format!("F{number}"),
        KeyCode::Enter => "Enter",
        KeyCode::Esc => "Esc",
        KeyCode::Backspace => "Backspace",
        KeyCode::Tab | KeyCode::BackTab => "Tab",
        KeyCode::Up => "Up",
        KeyCode::Down => "Down",
        KeyCode::Left => "Left",
        KeyCode::Right => "Right",
        KeyCode::Home => "Home",
        KeyCode::End => "End",
        KeyCode::PageUp => "PgUp",
        KeyCode::PageDown => "PgDn",
        KeyCode::Insert => "Ins",
        KeyCode::Delete => "Del",
        _ => return None,
    };
    Keystroke::named(name)
}
