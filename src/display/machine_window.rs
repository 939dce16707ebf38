//! A machine in a window: its screen and devices, drawn when they change.

use std::time::Duration;

use anyhow::Result;
use engine::bench::Panel;
use machine::Machine;

use super::window::{Event, Window};

pub struct MachineWindow {
    window: Window,
    panel: Panel,
}

impl MachineWindow {
    pub fn open(title: &str) -> Result<Self> {
        Ok(Self { window: Window::open(title)?, panel: Panel::default() })
    }

    pub fn set_title(&mut self, title: &str) {
        self.window.set_title(title);
    }

    pub fn show(&mut self, machine: &Machine) {
        if let Some(frame) = self.panel.draw_if_changed(machine, machine.elapsed()) {
            self.window.show(frame);
        }
    }

    pub fn show_notice(&mut self, text: &str) {
        self.window.show(super::notice::frame(text));
        self.panel.forget_picture();
    }

    /// For a machine that does not go on from the last one shown.
    pub fn forget_picture(&mut self) {
        self.panel.forget_picture();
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
