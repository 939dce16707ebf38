//! Types a script as a patient person would: each key once the program has taken the last.

use super::keys::{Action, Script};
use super::{Input, KeySource};
use crate::devices::Timebase;
use crate::devices::mouse::{MouseReport, button};
use std::collections::VecDeque;

/// From make to break.
const HOLD_MS: u64 = 50;
/// Between keys for a program that does not block on a read.
const PAUSE_MS: u64 = 100;
/// Time enough for a key's bytes to arrive, if they ever will.
const ARRIVAL_MS: u64 = 20;

/// What the program is doing about the keyboard.
#[derive(Clone, Copy, Debug)]
pub struct Situation {
    pub is_blocked: bool,
    /// Whether everything sent has been read from the controller.
    pub has_arrived: bool,
    pub buffer_is_empty: bool,
    pub takes_the_keyboard: bool,
    pub polls: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    Busy,
    /// The program would take a key, and the source may have more.
    WantsMore,
    Finished,
}

#[derive(Clone, Debug)]
pub struct Typist {
    pub source: KeySource,
    /// The step at which to act next.
    pub due: u64,
    actions: VecDeque<Action>,
    pressed_at: u64,
    /// When the program took the last key.
    taken_at: Option<u64>,
    /// What lets go of the last key.
    release: Vec<Input>,
    /// The steps of the `<wait>`s since the last key.
    wait: u64,
    /// The program's count of polls when the last key was taken.
    polls: u64,
}

impl Typist {
    pub fn new(source: KeySource) -> Self {
        let (actions, release) = Default::default();
        Self {
            source,
            due: 0,
            actions,
            pressed_at: 0,
            taken_at: Some(0),
            release,
            wait: 0,
            polls: 0,
        }
    }

    pub fn extend(&mut self, script: Script, now: u64) {
        self.actions.extend(script.actions);
        self.due = now;
    }

    pub fn close(&mut self, now: u64) {
        if self.source == KeySource::OnDemand {
            self.source = KeySource::Script;
        }
        self.due = now;
    }

    pub fn keys_left(&self) -> usize {
        self.actions.iter().filter(|action| !matches!(action, Action::Wait(_))).count()
    }

    pub fn is_finished(&self, now: u64) -> bool {
        self.actions.is_empty()
            && self.release.is_empty()
            && now >= self.taken_at.unwrap_or(self.pressed_at).saturating_add(self.wait)
    }

    /// Adds what is to be done now to `inputs`, and sets when to act next.
    pub fn act(
        &mut self,
        now: u64,
        time: Timebase,
        situation: Situation,
        inputs: &mut Vec<Input>,
    ) -> Typing {
        self.due = now + time.ms(1);
        self.see_if_taken(now, time, situation);
        if !self.release.is_empty() {
            if now >= self.pressed_at + time.ms(HOLD_MS) {
                inputs.append(&mut self.release);
            }
            return Typing::Busy;
        }
        while let Some(&Action::Wait(duration)) = self.actions.front() {
            self.wait = self.wait.saturating_add(time.steps(duration));
            self.actions.pop_front();
        }
        // Letting go of a key puts nothing in the buffer, so it need not wait for room.
        let lets_go = matches!(self.actions.front(), Some(Action::Release(_)));
        let Some(taken_at) = self.taken_at.or(lets_go.then_some(self.pressed_at)) else {
            if self.actions.is_empty() {
                self.due = now + time.ms(ARRIVAL_MS);
            }
            return Typing::Busy;
        };
        let pause = if situation.is_blocked { 0 } else { time.ms(PAUSE_MS) };
        let ready_at = taken_at.saturating_add(self.wait.max(pause));
        if now < ready_at {
            self.due = ready_at;
            return Typing::Busy;
        }
        let Some(action) = self.actions.pop_front() else {
            return self.run_dry(now, time, situation);
        };
        self.begin(action, inputs);
        (self.pressed_at, self.taken_at, self.wait) = (now, None, 0);
        Typing::Busy
    }

    fn see_if_taken(&mut self, now: u64, time: Timebase, situation: Situation) {
        let has_arrived = situation.has_arrived || now >= self.pressed_at + time.ms(ARRIVAL_MS);
        if self.taken_at.is_some() || !has_arrived {
            return;
        }
        if situation.takes_the_keyboard {
            self.taken_at = Some(self.pressed_at);
        } else if situation.buffer_is_empty || situation.is_blocked {
            self.taken_at = Some(now);
        }
        self.polls = situation.polls;
    }

    fn run_dry(&mut self, now: u64, time: Timebase, situation: Situation) -> Typing {
        if self.source != KeySource::OnDemand {
            self.due = u64::MAX;
            return Typing::Finished;
        }
        if situation.is_blocked || situation.takes_the_keyboard || situation.polls != self.polls {
            self.due = now;
            return Typing::WantsMore;
        }
        self.due = now + time.ms(ARRIVAL_MS);
        Typing::Busy
    }

    fn begin(&mut self, action: Action, inputs: &mut Vec<Input>) {
        match action {
            Action::Press(keystroke) => {
                inputs.extend(keystroke.down());
                self.release.extend(keystroke.up());
            }
            Action::Hold(keystroke) => inputs.extend(keystroke.down()),
            Action::Release(keystroke) => inputs.extend(keystroke.up()),
            Action::Click { x, y, is_right } => {
                let report = |buttons| Input::Mouse(MouseReport { x, y, buttons });
                inputs.extend([
                    report(0),
                    report(if is_right { button::RIGHT } else { button::LEFT }),
                ]);
                self.release.push(report(0));
            }
            Action::Wait(_) => {}
        }
    }
}
