//! The window's events and pixels through minifb alone: on Windows and macOS, where its keys are
//! named for their places.

use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use anyhow::Result;
use minifb::{InputCallback, Key, MouseButton, MouseMode};

use super::HostEvent;
use super::canvas::Canvas;
use engine::keyboard::HostKey;
use machine::devices::keyboard::ScanCode;
use machine::devices::mouse::button;

/// Runs of keys, each with the scan code of its first.
#[rustfmt::skip]
const KEYS: &[(u16, &[Key])] = {
    use Key::*;
    &[
        (0x01, &[Escape, Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9, Key0, Minus, Equal, Backspace]),
        (0x0F, &[Tab, Q, W, E, R, T, Y, U, I, O, P, LeftBracket, RightBracket, Enter]),
        (0x1D, &[LeftCtrl, A, S, D, F, G, H, J, K, L, Semicolon, Apostrophe, Backquote]),
        (0x2A, &[LeftShift, Backslash, Z, X, C, V, B, N, M, Comma, Period, Slash, RightShift]),
        (0x37, &[NumPadAsterisk, LeftAlt, Space, CapsLock, F1, F2, F3, F4, F5, F6, F7, F8, F9, F10]),
        (0x45, &[NumLock, ScrollLock, NumPad7, NumPad8, NumPad9, NumPadMinus, NumPad4, NumPad5, NumPad6]),
        (0x4E, &[NumPadPlus, NumPad1, NumPad2, NumPad3, NumPad0, NumPadDot]),
        (0x57, &[F11, F12]),
        (0xE01C, &[NumPadEnter, RightCtrl]),
        (0xE035, &[NumPadSlash]),
        (0xE038, &[RightAlt]),
        (0xE046, &[Pause, Home, Up, PageUp]),
        (0xE04B, &[Left]),
        (0xE04D, &[Right]),
        (0xE04F, &[End, Down, PageDown, Insert, Delete]),
        (0xE05B, &[LeftSuper, RightSuper, Menu]),
    ]
};

fn scan_code(key: Key) -> Option<ScanCode> {
    KEYS.iter().find_map(|(first, run)| {
        Some(ScanCode(first + run.iter().position(|&own| own == key)? as u16))
    })
}

/// Polling minifb's list of keys misses fast typing; its callback does not.
struct Listener(Sender<HostEvent>);

impl InputCallback for Listener {
    fn add_char(&mut self, character: u32) {
        if let Some(character) =
            char::from_u32(character).filter(|character| !character.is_control())
        {
            _ = self.0.send(HostEvent::Text(character));
        }
    }

    fn set_key_state(&mut self, key: Key, pressed: bool) {
        if let Some(code) = scan_code(key) {
            let key = HostKey { id: code.0.into(), code, pressed, character: None, label: None };
            _ = self.0.send(HostEvent::Key(key));
        }
    }
}

/// A key's character arrives just after it.
fn pair_characters(heard: impl Iterator<Item = HostEvent>) -> Vec<HostEvent> {
    let mut events = Vec::new();
    for event in heard {
        match (events.last_mut(), event) {
            (Some(HostEvent::Key(key)), HostEvent::Text(text))
                if key.pressed && key.character.is_none() =>
            {
                key.character = Some(text);
            }
            (_, event) => events.push(event),
        }
    }
    events
}

pub struct Surface {
    window: minifb::Window,
    heard: Receiver<HostEvent>,
    was_active: bool,
}

impl Surface {
    pub fn new(mut window: minifb::Window) -> Result<Self> {
        let (sender, heard) = channel();
        window.set_input_callback(Box::new(Listener(sender)));
        Ok(Self { window, heard, was_active: false })
    }

    pub fn size(&self) -> (usize, usize) {
        self.window.get_size()
    }

    pub fn set_title(&mut self, title: &str) {
        self.window.set_title(title);
    }

    pub fn present(&mut self, canvas: &Canvas, _rows: Range<usize>) {
        // It refuses only a buffer that is smaller than its stated size.
        _ = self.window.update_with_buffer(&canvas.pixels, canvas.width, canvas.height);
    }

    pub fn events(&mut self, timeout: Duration) -> Vec<HostEvent> {
        std::thread::sleep(timeout);
        self.window.update();
        let mut events = pair_characters(self.heard.try_iter());
        let (width, height) = self.size();
        events.push(HostEvent::Resized(width, height));
        if let Some((x, y)) = self.window.get_mouse_pos(MouseMode::Clamp) {
            let bit = |button, bit| if self.window.get_mouse_down(button) { bit } else { 0 };
            let buttons = bit(MouseButton::Left, button::LEFT)
                | bit(MouseButton::Right, button::RIGHT)
                | bit(MouseButton::Middle, button::MIDDLE);
            events.push(HostEvent::Pointer { x: x as i32, y: y as i32, buttons });
        }
        let is_active = self.window.is_active();
        if std::mem::replace(&mut self.was_active, is_active) != is_active {
            events.push(if is_active { HostEvent::Uncovered } else { HostEvent::FocusLost });
        }
        if !self.window.is_open() {
            events.push(HostEvent::Closed);
        }
        events
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_have_their_set_1_codes() {
        let codes = [Key::Enter, Key::RightShift, Key::F10, Key::NumPadDot, Key::Delete]
            .map(|key| scan_code(key).unwrap().0);
        assert_eq!(codes, [0x1C, 0x36, 0x44, 0x53, 0xE053]);
    }

    #[test]
    fn a_character_joins_the_key_before_it() {
        let (sender, heard) = channel();
        let mut listener = Listener(sender);
        listener.set_key_state(Key::Q, true);
        listener.add_char('a'.into());
        listener.add_char('é'.into());
        let events = pair_characters(heard.try_iter());
        assert!(matches!(
            events[..],
            [HostEvent::Key(HostKey { character: Some('a'), .. }), HostEvent::Text('é')]
        ));
    }
}
