//! Where each pane goes. A wide terminal shows them all; a small one shows the one in focus.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Max};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph};

use super::keys::{self, Hint};
use super::{App, Pane, Tone, theme};
use text::printable;

const SIDE_WIDTH: u16 = 38;
/// From this width on, the program's 80 columns fit beside the side panes.
const WIDE: u16 = 80 + 1 + SIDE_WIDTH;
/// The rows with which every side pane gets a few.
const TALL: u16 = 20;
/// A title and a text mode's rows.
const SCREEN_ROWS: u16 = 26;

pub fn draw(app: &mut App, frame: &mut Frame) {
    let area = frame.area();
    let status = status(app, area.width.into());
    let status_rows = (status.len() as u16).clamp(1, (area.height / 3).max(1));
    let [body, status_area, hint_area] =
        Layout::vertical([Fill(1), Length(status_rows), Length(2)]).areas(area);

    if app.shows_help {
        let inner = titled(frame, body, "Keys and commands", true);
        let lines = keys::HELP.lines().chain([""]).chain(engine::debugger::HELP.lines());
        frame.render_widget(Paragraph::new(Vec::from_iter(lines.map(Line::from))), inner);
    } else if app.shows_whole_screen {
        screen(app, frame, body);
    } else {
        panes(app, frame, body);
    }
    frame.render_widget(Paragraph::new(status), status_area);
    let hints = hints(app).map(|hints| hint_line(hints, area.width.into()));
    frame.render_widget(Paragraph::new(hints.to_vec()), hint_area);
}

fn panes(app: &mut App, frame: &mut Frame, body: Rect) {
    // Someone who is playing needs the screen more than the source.
    let share = if app.keys_go_to_program() { body.height * 3 / 4 } else { body.height * 2 / 5 };
    let rows = Layout::vertical([Fill(1), Length(share.min(SCREEN_ROWS))]);
    let columns = Layout::horizontal([Fill(1), Length(SIDE_WIDTH)]).spacing(1);
    let (code, screen_area, side) = if body.width >= WIDE {
        let [main, side] = columns.areas(body);
        let [code, screen] = rows.areas(main);
        (code, screen, side)
    } else {
        let share = if app.keys_go_to_program() { share } else { body.height / 3 };
        let [top, screen] = Layout::vertical([Fill(1), Length(share.min(SCREEN_ROWS))]).areas(body);
        let [code, side] = columns.areas(top);
        (code, screen, side)
    };
    pane(app, frame, code, Pane::Code);
    screen(app, frame, screen_area);

    let registers = app.registers();
    let [top, rest] = Layout::vertical([Length(registers.len() as u16 + 1), Fill(1)]).areas(side);
    let inner = titled(frame, top, "Registers", false);
    frame.render_widget(Paragraph::new(registers), inner);
    let has_variables = app.debugger.variables().next().is_some();
    let shown = match app.focus {
        _ if rest.height >= TALL => vec![
            (Pane::Calls, Max(5)),
            (Pane::Variables, if has_variables { Fill(4) } else { Length(1) }),
            (Pane::Stack, Fill(3)),
            (Pane::Memory, Fill(3)),
            (Pane::Breakpoints, Max(4)),
        ],
        Pane::Code if has_variables => vec![(Pane::Calls, Fill(2)), (Pane::Variables, Fill(3))],
        Pane::Code => vec![(Pane::Calls, Fill(2)), (Pane::Stack, Fill(3))],
        focus => vec![(focus, Fill(1))],
    };
    let areas = Layout::vertical(shown.iter().map(|&(_, size)| size)).split(rest);
    shown.iter().zip(&*areas).for_each(|(&(which, _), &area)| pane(app, frame, area, which));
}

fn pane(app: &mut App, frame: &mut Frame, area: Rect, pane: Pane) {
    let title = match pane {
        Pane::Code => app.listing.title(&app.debugger),
        Pane::Calls => "Call stack".into(),
        Pane::Variables => "Variables".into(),
        Pane::Stack => "Stack".into(),
        Pane::Memory => format!("Memory {}", app.memory_cursor),
        Pane::Breakpoints => "Breakpoints".into(),
    };
    let inner = titled(frame, area, &title, pane == app.focus);
    let lines = app.rows(pane, inner.width.into(), inner.height.into());
    frame.render_widget(Paragraph::new(lines), inner);
}

fn screen(app: &App, frame: &mut Frame, area: Rect) {
    let inner = titled(frame, area, "Screen", app.keys_go_to_program());
    app.paint_screen(inner, frame.buffer_mut());
}

/// Draws a rule with a title, and gives the room below it.
fn titled(frame: &mut Frame, area: Rect, title: &str, has_focus: bool) -> Rect {
    let style = if has_focus { theme::FOCUS } else { theme::TITLE };
    let title = Line::from(vec!["─".into(), Span::styled(format!(" {title} "), style)]);
    let block = Block::new().borders(Borders::TOP).border_style(theme::FAINT).title(title);
    let inner = block.inner(area);
    frame.render_widget(block, area);
    inner
}

fn status(app: &App, width: usize) -> Vec<Line<'static>> {
    let debugger = &app.debugger;
    if let Some(prompt) = &app.prompt {
        let hidden = (prompt.chars().count() + 3).saturating_sub(width);
        let text =
            format!(": {}", printable(&String::from_iter(prompt.chars().skip(hidden)), width));
        return vec![Line::from(vec![text.into(), Span::styled(" ", theme::SELECTED)])];
    }
    let (text, tone) = match &app.message {
        _ if debugger.is_moving() => (activity(app).to_owned(), Tone::Plain),
        (text, _) if text.is_empty() => (app.debugger.whereabouts(), Tone::Plain),
        message => message.clone(),
    };
    let first_style = if tone == Tone::Alarm { theme::ALARM } else { theme::TITLE };
    let lines = text.lines().enumerate().flat_map(|(index, line)| {
        let style = if index == 0 { first_style } else { theme::PLAIN };
        wrap(&printable(line, 1000), width).into_iter().map(move |part| Line::styled(part, style))
    });
    lines.collect()
}

fn activity(app: &App) -> &'static str {
    match &app.debugger {
        debugger if !debugger.is_moving_forward() => "searching backwards",
        debugger if debugger.is_waiting_for_key() => "the program is waiting for a key",
        _ => "running",
    }
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_inclusive(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.trim_end().chars().count() <= width => {
                *line += word
            }
            _ => lines.push(format!("    {word}")),
        }
    }
    lines
}

fn hints(app: &App) -> [&'static [Hint]; 2] {
    match () {
        _ if app.prompt.is_some() => {
            [&[("Enter", "do it"), ("Esc", "cancel"), ("help", "lists the commands")], &[]]
        }
        _ if app.keys_go_to_program() => {
            [&[("Ctrl+C", "pause"), ("Other keys", "go to the program")], &[]]
        }
        _ if app.debugger.is_moving() => [&[("Ctrl+C", "pause")], &[]],
        _ if app.shows_help => [&[("Any key", "back")], &[]],
        _ => [keys::MOTIONS, keys::ACTIONS],
    }
}

/// As many as fit.
fn hint_line(hints: &[Hint], width: usize) -> Line<'static> {
    let mut line = Line::default();
    for &(key, action) in hints {
        if line.width() + key.len() + action.len() < width {
            line.extend([Span::styled(key, theme::FOCUS), Span::raw(format!(" {action}  "))]);
        }
    }
    line
}
