//! `lab86 debug`: the debugger in a terminal. This file is its state and its loop; [`keys`] says
//! what each key does, and [`layout`] where each pane goes.

mod code;
mod keys;
mod layout;
mod mouse;
mod panes;
mod theme;

use std::collections::VecDeque;
use std::io;
use std::mem::ManuallyDrop;
use std::time::{Duration, Instant};

use anyhow::Result;
use crossterm::event::{Event, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::viewer::{self, Gesture, Viewer};
use crate::display::raw_mode::{self, RawMode};
use crate::host::saves::SaveDetector;
use crate::host::{Host, signals};
use code::Listing;
use engine::Pacer;
use engine::debugger::Debugger;
use engine::debugger::Halt;
use machine::memory::Far;
use ratatui::layout::Rect;

const FRAME: Duration = Duration::from_millis(20);
/// How often a debugger at rest looks for a signal.
const REST: Duration = Duration::from_millis(200);

pub struct Preferences {
    /// To show at the start.
    pub note: Option<String>,
    pub has_window: bool,
    pub is_paced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pane {
    Code,
    Calls,
    Variables,
    Stack,
    Memory,
    Breakpoints,
}

impl Pane {
    const ALL: [Self; 6] =
        [Self::Code, Self::Calls, Self::Variables, Self::Stack, Self::Memory, Self::Breakpoints];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tone {
    Plain,
    Alarm,
}

struct App {
    debugger: Debugger,
    host: Host,
    saves: SaveDetector,
    listing: Listing,
    /// Where the last drawing put what takes a click.
    spots: Vec<(Rect, mouse::Spot)>,
    focus: Pane,
    /// The selected row of the pane in focus, if that is a list.
    row: usize,
    /// The byte that is selected in the memory pane, and that pane's first.
    memory_cursor: Far,
    memory_top: Far,
    message: (String, Tone),
    /// The command being typed.
    prompt: Option<String>,
    shows_help: bool,
    shows_whole_screen: bool,
    /// Whether the motion in hand is a run, in which keys are the program's.
    is_running_free: bool,
    /// Keys that were pressed during a step.
    typed_ahead: VecDeque<KeyEvent>,
    pace: Pacer,
    is_paced: bool,
    is_done: bool,
}

/// Runs until the user quits, the terminal closes or a signal is caught.
/// `host` is the one that it was built through.
pub fn run(debugger: Debugger, host: Host, options: Preferences) -> Result<()> {
    let mut viewer = options.has_window.then(|| Viewer::open(&debugger)).transpose()?;
    let _raw_mode = RawMode::enter()?;
    // Dropped, it would panic at a terminal that has closed; `_raw_mode` restores all that it would.
    let mut terminal = ManuallyDrop::new(Terminal::new(CrosstermBackend::new(io::stdout()))?);
    let mut app = App::new(debugger, host, options);
    while !app.is_done && !signals::was_caught() {
        let frame_end = Instant::now() + FRAME;
        if app.saves.was_saved() {
            app.restart("rebuilt after a save");
        }
        app.work(frame_end);
        match viewer.as_mut().and_then(|viewer| viewer.serve(&mut app.debugger)) {
            Some(Gesture::Pause) => app.pause(),
            Some(Gesture::Close) => viewer = None,
            None => {}
        }
        terminal.draw(|frame| layout::draw(&mut app, frame))?;

        let is_busy = app.debugger.is_moving() || !app.typed_ahead.is_empty() || viewer.is_some();
        let mut patience =
            if is_busy { frame_end.saturating_duration_since(Instant::now()) } else { REST };
        // A key that begins a motion is acted on before the next is read, as it decides whose that is.
        let was_moving = app.debugger.is_moving();
        while app.debugger.is_moving() == was_moving
            && !app.is_done
            && let Some(event) = raw_mode::next_event(patience)?
        {
            app.take(event);
            patience = Duration::ZERO;
        }
    }
    Ok(())
}

impl App {
    fn new(
        debugger: Debugger,
        host: Host,
        Preferences { note, is_paced, .. }: Preferences,
    ) -> Self {
        let notes: Vec<_> = note.into_iter().chain(debugger.notes().to_vec()).collect();
        let first_variable = debugger.variables().first().map(|variable| variable.block.at);
        let mut saves = SaveDetector::new();
        saves.add(host.take_sought());
        let memory_top = first_variable.unwrap_or(debugger.position());
        Self {
            listing: Listing::new(&debugger),
            host,
            saves,
            spots: Vec::new(),
            focus: Pane::Code,
            row: 0,
            memory_cursor: memory_top,
            memory_top,
            message: (notes.join("\n"), Tone::Alarm),
            prompt: None,
            shows_help: false,
            shows_whole_screen: false,
            is_running_free: false,
            typed_ahead: VecDeque::new(),
            pace: viewer::pacer_for(&debugger),
            is_paced,
            is_done: false,
            debugger,
        }
    }

    /// Moves the program until `deadline`, or until it is ahead of the host's clock.
    fn work(&mut self, deadline: Instant) {
        while Instant::now() < deadline {
            if !self.debugger.is_moving() {
                let Some(key) = self.typed_ahead.pop_front() else { break };
                self.press(key);
                continue;
            }
            let is_paced = self.is_paced || self.debugger.is_waiting_for_key();
            let limit =
                if is_paced { viewer::limit(&mut self.pace, &self.debugger) } else { u64::MAX };
            match self.debugger.advance(limit) {
                Some(halt) => self.stopped(&halt),
                None if self.debugger.is_moving_forward() && self.debugger.now() >= limit => break,
                None => {}
            }
        }
        // The screen shows it.
        self.debugger.take_output();
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.route(key),
            Event::Mouse(mouse) if mouse.modifiers == KeyModifiers::NONE => self
                .point(mouse)
                .unwrap_or_else(|error| self.message = (format!("{error:#}"), Tone::Alarm)),
            _ => {}
        }
    }

    /// Builds again, and stands at the start. A failed build leaves the old program as it was.
    fn restart(&mut self, done: &str) {
        self.pause();
        let restarted = self.debugger.restart(&self.host);
        self.saves.add(self.host.take_sought());
        self.message = match (restarted, self.debugger.notes()) {
            (Err(error), _) => (format!("not rebuilt: {error:#}"), Tone::Alarm),
            (Ok(()), []) => (done.into(), Tone::Plain),
            (Ok(()), notes) => (notes.join("\n"), Tone::Alarm),
        };
        self.follow();
    }

    fn set_out(&mut self, is_running_free: bool) {
        self.pace = viewer::pacer_for(&self.debugger);
        self.is_running_free = is_running_free;
        self.say("");
    }

    fn stopped(&mut self, halt: &Halt) {
        let is_bug = matches!(halt, Halt::Finding(_) | Halt::Failure { .. });
        let tone = if is_bug { Tone::Alarm } else { Tone::Plain };
        self.message = (halt.message().unwrap_or_default(), tone);
        self.follow();
    }

    fn pause(&mut self) {
        self.typed_ahead.clear();
        if self.debugger.is_moving() {
            self.debugger.pause();
            self.say(format!("paused {}", self.debugger.whereabouts()));
            self.follow();
        }
    }

    fn follow(&mut self) {
        self.listing.show(&self.debugger, self.debugger.position());
    }

    fn say(&mut self, text: impl Into<String>) {
        self.message = (text.into(), Tone::Plain);
    }

    fn keys_go_to_program(&self) -> bool {
        self.debugger.is_moving_forward()
            && (self.is_running_free || self.debugger.machine().is_blocked_on_key())
    }
}
