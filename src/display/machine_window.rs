//! A machine in a window: its screen and devices, drawn when they change.

use std::time::Duration;

use anyhow::Result;
use engine::bench::{self, Panel, Readout};
use machine::Machine;
use machine::devices::vga::FrameStamp;

use super::window::{Event, Window};

/// Two pictures of one machine with equal stamps are equal.
type PictureStamp = (FrameStamp, u64, Vec<(&'static str, Readout)>);

pub struct MachineWindow {
    window: Window,
    panel: Panel,
    shown: Option<PictureStamp>,
}

impl MachineWindow {
    pub fn open(title: &str) -> Result<Self> {
        Ok(Self { window: Window::open(title)?, panel: Panel::default(), shown: None })
    }

    pub fn set_title(&mut self, title: &str) {
        self.window.set_title(title);
    }

    pub fn show(&mut self, machine: &Machine) {
        let stamp = Some((
            machine.vga().frame_stamp(machine.elapsed()),
            machine.bench().changes,
            bench::readings(machine),
        ));
        if self.shown != stamp {
            self.shown = stamp;
            self.window.show(self.panel.draw(machine, machine.elapsed()));
        }
    }

    pub fn show_notice(&mut self, text: &str) {
        self.window.show(super::notice::frame(text));
        self.shown = None;
    }

    /// For a machine that does not go on from the last one shown.
    pub fn forget_picture(&mut self) {
        self.shown = None;
    }

    /// What has happened, waiting up to `timeout` if nothing has.
    pub fn events(&mut self, timeout: Duration) -> Vec<Event> {
        let for_machine = |event| match event {
            Event::Input(input) => self.panel.pass_on(input).map(Event::Input),
            other => Some(other),
        };
        self.window.events(timeout).into_iter().filter_map(for_machine).collect()
    }
}
