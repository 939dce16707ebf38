//! The debugger in the host's time: a run's pace, and the real window beside either face.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::Debugger;
use super::history::Change;
use crate::display::window::{Command, Event, Window};
use machine::Input;

/// How far a run may be ahead of the host's clock, so that short motions end at once.
const HEAD_START: Duration = Duration::from_millis(100);

/// Holds a run to the speed of a real machine.
pub struct Pace {
    last: Instant,
    /// The emulated time that the run may reach.
    due: Duration,
}

impl Pace {
    pub fn new(debugger: &Debugger) -> Self {
        Self { last: Instant::now(), due: debugger.machine().elapsed() + HEAD_START }
    }

    /// The step to run to by now. Time that a slow host owes is forgiven.
    pub fn limit(&mut self, debugger: &Debugger) -> u64 {
        let (machine, now) = (debugger.machine(), Instant::now());
        let passed = now - std::mem::replace(&mut self.last, now);
        self.due = (self.due.max(machine.elapsed()) + passed).min(machine.elapsed() + HEAD_START);
        machine.timebase().steps(self.due)
    }
}

pub struct Viewer(Window);

/// What the user did to the window itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Request {
    Pause,
    Close,
}

impl Viewer {
    pub fn open(debugger: &Debugger) -> Result<Self> {
        ensure!(Window::is_available(), "cannot open a window, as there is no display");
        let title = format!("{} - lab86 debug", debugger.name);
        Window::open(&title).map(Self).context("cannot open a window")
    }

    /// Shows the screen, and gives a running program the keys and the mouse.
    pub fn serve(&mut self, debugger: &mut Debugger) -> Option<Request> {
        // A search passes through steps that are not where the user is.
        if debugger.is_moving_forward() || !debugger.is_moving() {
            self.0.show(debugger.machine().vga().frame(debugger.machine().elapsed()));
        }
        let mut request = None;
        for event in self.0.events(Duration::ZERO) {
            match event {
                Event::Input(input) if is_wanted(input, debugger) => {
                    debugger.change(Change::Input(input));
                }
                Event::Command(Command::Pause) => request = Some(Request::Pause),
                Event::Closed => return Some(Request::Close),
                _ => {}
            }
        }
        request
    }
}

/// Input in the past forgets the future, which only a key or a click may do. A key whose press ran
/// into a breakpoint must still come up.
fn is_wanted(input: Input, debugger: &Debugger) -> bool {
    let (is_running, is_present) =
        (debugger.is_moving_forward(), !debugger.history.is_in_the_past());
    match input {
        Input::Key { pressed: true, .. } => is_running,
        Input::Key { pressed: false, .. } => is_present,
        Input::Mouse(report) => is_running && (is_present || report.buttons != 0),
    }
}
