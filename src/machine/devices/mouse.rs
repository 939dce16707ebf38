//! A mouse that reports where on the screen it points, on IRQ 12. The driver is in the BIOS.

use std::collections::VecDeque;

/// Reports waiting past this many are dropped.
const QUEUE_LIMIT: usize = 256;

/// The bits of [`MouseReport::buttons`].
pub mod button {
    pub const LEFT: u8 = 1;
    pub const RIGHT: u8 = 2;
    pub const MIDDLE: u8 = 4;
}

/// A position in the frame's pixels, and the buttons that are down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MouseReport {
    pub x: u16,
    pub y: u16,
    pub buttons: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Mouse {
    reports: VecDeque<MouseReport>,
}

impl Mouse {
    pub fn send(&mut self, report: MouseReport) {
        // Of a run of moves only the last matters, but the place where a button changed is kept.
        let same_buttons =
            self.reports.iter().rev().take_while(|old| old.buttons == report.buttons);
        if same_buttons.take(2).count() == 2 || self.reports.len() == QUEUE_LIMIT {
            self.reports.pop_back();
        }
        self.reports.push_back(report);
    }

    pub fn take(&mut self) -> Option<MouseReport> {
        self.reports.pop_front()
    }

    pub fn has_more(&self) -> bool {
        !self.reports.is_empty()
    }
}
