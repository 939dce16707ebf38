//! The colours. They are the terminal's own sixteen, so that they suit a light or a dark one.

use assembler::TokenClass;
use ratatui::style::{Color, Modifier, Style};

pub const PLAIN: Style = Style::new();
pub const FAINT: Style = Style::new().fg(Color::DarkGray);
pub const TITLE: Style = Style::new().fg(Color::Reset).add_modifier(Modifier::BOLD);
pub const FOCUS: Style = Style::new().fg(Color::Cyan).add_modifier(Modifier::BOLD);
pub const NAME: Style = Style::new().fg(Color::Cyan);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);
pub const CHANGED: Style = Style::new().fg(Color::Black).bg(Color::Yellow);
pub const CURRENT: Style = Style::new().fg(Color::White).bg(Color::Blue);
pub const ALARM: Style = Style::new().fg(Color::LightRed).add_modifier(Modifier::BOLD);
pub const LITERAL: Style = Style::new().fg(Color::Green);
const DIRECTIVE: Style = Style::new().fg(Color::Magenta);
pub const LABEL: Style = Style::new().fg(Color::Yellow);

pub fn changed_if(has_changed: bool) -> Style {
    if has_changed { CHANGED } else { PLAIN }
}

pub fn of_token(class: Option<TokenClass>) -> Style {
    match class {
        Some(TokenClass::Comment) => FAINT,
        Some(TokenClass::String | TokenClass::Number) => LITERAL,
        Some(TokenClass::Register) => NAME,
        Some(TokenClass::Label) => LABEL,
        Some(TokenClass::Directive) => DIRECTIVE,
        _ => PLAIN,
    }
}
