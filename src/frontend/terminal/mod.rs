//! The terminal as a console. The last screen stays behind in it, followed by lab86's messages.

mod input;
mod paint;

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, event, queue};

use super::interactive::Console;
use super::messages;
use crate::display::cells::{Cell, Grid};
use crate::display::raw_mode::{self, RawMode};
use crate::display::window::Event;
use crate::host;
use input::Inputs;
use machine::Machine;
use machine::devices::vga::FrameStamp;
use paint::Depth;

/// For a terminal that does not know its own.
const USUAL_SIZE: (u16, u16) = (80, 25);

pub struct Terminal {
    raw_mode: Option<RawMode>,
    depth: Depth,
    /// Columns and rows.
    size: (u16, u16),
    grid: Grid,
    shown: Option<FrameStamp>,
    /// What the devices show, which goes under the screen.
    bench: Vec<String>,
    inputs: Inputs,
    title: String,
    /// Held back until the terminal is given back; meanwhile they show under the screen.
    messages: Vec<String>,
    /// How many of them belong to earlier starts of the program.
    old_messages: usize,
    /// Why there is no program to run.
    failure: Option<String>,
    needs_clearing: bool,
}

impl Terminal {
    pub fn open() -> Result<Self> {
        Ok(Self {
            raw_mode: Some(RawMode::enter()?),
            depth: Depth::of_terminal(),
            size: size(),
            grid: Grid::default(),
            shown: None,
            bench: Vec::new(),
            inputs: Inputs::default(),
            title: String::new(),
            messages: Vec::new(),
            old_messages: 0,
            failure: None,
            needs_clearing: true,
        })
    }

    fn draw(&mut self, grid: Grid) -> io::Result<()> {
        let mut out = Vec::new();
        queue!(out, cursor::Hide)?;
        if std::mem::take(&mut self.needs_clearing)
            || (grid.columns, grid.rows) != (self.grid.columns, self.grid.rows)
        {
            self.grid = Grid::default();
            queue!(out, Clear(ClearType::All))?;
        }
        paint::changes(&mut out, &self.grid, &grid, self.depth)?;
        self.draw_lines(&mut out, grid.rows as u16, &self.bench.join("\n"))?;
        self.draw_footer(&mut out, (grid.rows + self.bench.len()) as u16)?;
        if let Some((column, row)) = grid.cursor {
            queue!(out, cursor::MoveTo(column as u16, row as u16), cursor::Show)?;
        }
        self.grid = grid;
        host::write_stdout(&out)
    }

    /// The title goes under the screen if there is room. The latest message goes over it if there is none.
    fn draw_footer(&self, out: &mut Vec<u8>, screen_rows: u16) -> io::Result<()> {
        let rows = self.size.1;
        let mut text = self
            .failure
            .as_ref()
            .or(self.messages[self.old_messages..].last())
            .cloned()
            .unwrap_or_default();
        if screen_rows < rows {
            text = format!("Ctrl+] leaves | {}\n{text}", self.title);
        }
        self.draw_lines(
            out,
            screen_rows.min(rows.saturating_sub(text.lines().count() as u16)),
            &text,
        )
    }

    fn draw_lines(&self, out: &mut Vec<u8>, first_row: u16, text: &str) -> io::Result<()> {
        let (columns, rows) = self.size;
        for (row, line) in (first_row..rows).zip(text::safe_lines(text).lines()) {
            let line: String = line.chars().take(columns.into()).collect();
            queue!(out, cursor::MoveTo(0, row), Clear(ClearType::CurrentLine), Print(line))?;
        }
        Ok(())
    }

    fn read_events(&mut self, timeout: Duration, events: &mut Vec<Event>) -> io::Result<()> {
        std::thread::sleep(timeout);
        while let Some(event) = raw_mode::next_event(Duration::ZERO)? {
            match event {
                event::Event::Key(key) => self.inputs.key(key, events),
                event::Event::Mouse(mouse) => events.push(self.inputs.mouse(mouse, &self.grid)),
                event::Event::Resize(..) => (self.size, self.needs_clearing) = (size(), true),
                _ => {}
            }
        }
        Ok(())
    }

    fn leave_last_screen(&self) -> io::Result<()> {
        let is_empty =
            |cell: &Cell| cell.background == 0 && (cell.character == ' ' || cell.foreground == 0);
        let trim = |cells: &[Cell]| {
            cells.iter().rposition(|cell| !is_empty(cell)).map_or(0, |last| last + 1)
        };
        let lines: Vec<_> = self.grid.lines().map(|cells| &cells[..trim(cells)]).collect();
        let used = lines.iter().rposition(|cells| !cells.is_empty()).map_or(0, |last| last + 1);
        let mut out = Vec::new();
        for cells in &lines[..used] {
            paint::line(&mut out, cells, self.depth)?;
            writeln!(out)?;
        }
        self.bench.iter().try_for_each(|line| writeln!(out, "{}", text::safe_line(line)))?;
        host::write_stdout(&out)
    }
}

fn size() -> (u16, u16) {
    terminal::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 0).unwrap_or(USUAL_SIZE)
}

impl Console for Terminal {
    fn show(&mut self, machine: &Machine) {
        // The terminal does its own blinking.
        let stamp = Some(machine.vga().frame_stamp(Duration::ZERO));
        let bench = engine::bench::lines(machine);
        if std::mem::replace(&mut self.shown, stamp) != stamp
            || self.needs_clearing
            || bench != self.bench
        {
            // With devices, the footer keeps a row too.
            let rows = usize::from(self.size.1).saturating_sub(bench.len() + bench.len().min(1));
            self.bench = bench;
            // A terminal that has gone is noticed when its keys are read.
            _ = self.draw(Grid::new(machine.vga(), self.size.0.into(), rows));
        }
    }

    fn show_failure(&mut self, text: &str) {
        (self.failure, self.needs_clearing) = (Some(text.into()), true);
    }

    fn reset(&mut self) {
        (self.old_messages, self.failure, self.needs_clearing) = (self.messages.len(), None, true);
    }

    fn events(&mut self, timeout: Duration) -> Vec<Event> {
        let mut events = Vec::new();
        if self.needs_clearing {
            _ = self.draw(self.grid.clone());
            self.shown = None;
        }
        self.inputs.release_due(&mut events);
        if self.read_events(timeout, &mut events).is_err() {
            events.push(Event::Closed);
        }
        events
    }

    fn set_title(&mut self, title: &str) {
        if title != self.title {
            (self.title, self.needs_clearing) = (title.to_owned(), true);
        }
    }

    /// The terminal may be far from the host's loudspeaker.
    fn play(&mut self, _samples: Vec<i16>) {}

    fn tell(&mut self, message: String) {
        self.messages.push(message);
        self.needs_clearing = true;
    }

    fn takes_screen_away(&self) -> bool {
        false
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.raw_mode = None;
        _ = self.leave_last_screen();
        self.messages.iter().for_each(|message| messages::print(message));
    }
}
