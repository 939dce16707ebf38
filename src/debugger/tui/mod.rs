//! `lab86 debug`: the debugger in a terminal. This file is its state and its loop; [`keys`] says
//! what each key does, and [`layout`] where each pane goes.

mod code;
mod keys;
mod layout;
mod panes;
mod theme;

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use anyhow::Result;
use crossterm::event::{self, Event, KeyEvent, KeyEventKind, KeyModifiers, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::Debugger;
use super::motion::Halt;
use super::place::Block;
use super::viewer::{Pace, Request, Viewer};
use crate::display::raw_mode::RawMode;
use code::Listing;
use machine::cpu::Cpu;
use machine::memory::Far;

const FRAME: Duration = Duration::from_millis(20);
/// How often a debugger at rest looks for a signal.
const REST: Duration = Duration::from_millis(200);

pub struct Options {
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
    /// As it was when the last motion began, to show what has changed.
    before: Cpu,
    listing: Listing,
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
    pace: Pace,
    is_paced: bool,
    is_done: bool,
}

/// Runs until the user quits or `is_told_to_stop`.
pub fn run(debugger: Debugger, options: Options, is_told_to_stop: fn() -> bool) -> Result<()> {
    let mut viewer = options.has_window.then(|| Viewer::open(&debugger)).transpose()?;
    let _raw_mode = RawMode::enter()?;
    let mut terminal = Terminal::new(CrosstermBackend::new(io::stdout()))?;
    let mut app = App::new(debugger, options.is_paced);
    while !app.is_done && !is_told_to_stop() {
        let frame_end = Instant::now() + FRAME;
        app.work(frame_end);
        match viewer.as_mut().and_then(|viewer| viewer.serve(&mut app.debugger)) {
            Some(Request::Pause) => app.pause(),
            Some(Request::Close) => viewer = None,
            None => {}
        }
        terminal.draw(|frame| layout::draw(&mut app, frame))?;

        let is_busy = app.debugger.is_moving() || !app.typed_ahead.is_empty() || viewer.is_some();
        let mut patience =
            if is_busy { frame_end.saturating_duration_since(Instant::now()) } else { REST };
        // A key that begins a motion is acted on before the next is read, as it decides whose that is.
        let was_moving = app.debugger.is_moving();
        while app.debugger.is_moving() == was_moving && !app.is_done && event::poll(patience)? {
            app.take(event::read()?);
            patience = Duration::ZERO;
        }
    }
    Ok(())
}

impl App {
    fn new(debugger: Debugger, is_paced: bool) -> Self {
        let first_variable = debugger.variables().next().map(|(_, block)| block.at);
        let memory_top = first_variable.unwrap_or(debugger.position());
        Self {
            before: debugger.cpu().clone(),
            listing: Listing::new(&debugger),
            focus: Pane::Code,
            row: 0,
            memory_cursor: memory_top,
            memory_top,
            message: (debugger.notes.join("\n"), Tone::Alarm),
            prompt: None,
            shows_help: false,
            shows_whole_screen: false,
            is_running_free: false,
            typed_ahead: VecDeque::new(),
            pace: Pace::new(&debugger),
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
            let limit = if is_paced { self.pace.limit(&self.debugger) } else { u64::MAX };
            match self.debugger.advance(limit) {
                Some(halt) => self.stopped(&halt),
                None if self.debugger.is_moving_forward() && self.debugger.now() >= limit => break,
                None => {}
            }
        }
        // The screen shows it.
        self.debugger.history.take_output();
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.route(key),
            Event::Mouse(mouse) if mouse.modifiers == KeyModifiers::NONE => match mouse.kind {
                MouseEventKind::ScrollUp => self.move_cursor(-3),
                MouseEventKind::ScrollDown => self.move_cursor(3),
                _ => {}
            },
            _ => {}
        }
    }

    fn set_out(&mut self, is_running_free: bool) {
        self.before = self.debugger.cpu().clone();
        self.pace = Pace::new(&self.debugger);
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
            self.say(format!("paused {}", self.whereabouts()));
            self.follow();
        }
    }

    fn follow(&mut self) {
        self.listing.show(&self.debugger, self.debugger.position());
    }

    fn whereabouts(&self) -> String {
        let debugger = &self.debugger;
        let service = debugger.service().map(|name| format!(", in {name}")).unwrap_or_default();
        let tense = if debugger.history.is_in_the_past() { ", in the past" } else { "" };
        format!("at {}{service}{tense}", debugger.describe_address(debugger.position()))
    }

    fn say(&mut self, text: impl Into<String>) {
        self.message = (text.into(), Tone::Plain);
    }

    fn has_changed(&self, block: Block) -> bool {
        let range = block.range().start as usize..block.range().end as usize;
        !self.debugger.is_moving()
            && self.before.memory.bytes()[range.clone()]
                != self.debugger.cpu().memory.bytes()[range]
    }

    fn keys_go_to_program(&self) -> bool {
        self.debugger.is_moving_forward()
            && (self.is_running_free || self.debugger.machine().is_blocked_on_key())
    }
}
