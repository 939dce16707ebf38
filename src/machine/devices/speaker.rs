//! The PC speaker: a list of what it was told to do and when, for a front end to make sound from.

use super::pit::{Channel, CounterMode};

/// What the speaker does from a change onward. Lengths are in ticks of [`super::pit::HERTZ`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    /// The cone is held out (true) or at rest.
    Level(bool),
    /// A square wave of this period.
    Tone(u32),
    /// At rest for this long and then out: programs play samples with such pulses.
    Pulse(u32),
    /// The BIOS's short beep, heard beside whatever else goes on.
    Bell,
}

#[derive(Clone, Debug, Default)]
pub struct Speaker {
    last: Option<Sound>,
    /// Changes and their steps, kept only while someone listens.
    changes: Option<Vec<(u64, Sound)>>,
}

impl Speaker {
    pub fn listen(&mut self) {
        self.changes.get_or_insert_default();
    }

    pub fn take_changes(&mut self) -> Vec<(u64, Sound)> {
        self.changes.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Follows timer channel 2, which reaches the speaker while `connected`.
    pub fn follow(&mut self, channel: &Channel, connected: bool, was_reloaded: bool, now: u64) {
        let sound = match (channel.mode(), channel.latest_period()) {
            _ if !connected => Sound::Level(false),
            (CounterMode::SquareWave, Some(period)) => Sound::Tone(period as u32),
            (CounterMode::TerminalCount, Some(period)) if was_reloaded => {
                Sound::Pulse(period as u32)
            }
            _ => Sound::Level(true),
        };
        if self.last.replace(sound) != Some(sound) || matches!(sound, Sound::Pulse(_)) {
            self.record(now, sound);
        }
    }

    pub fn ring(&mut self, now: u64) {
        self.record(now, Sound::Bell);
    }

    fn record(&mut self, now: u64, sound: Sound) {
        if let Some(changes) = &mut self.changes {
            changes.push((now, sound));
        }
    }
}
