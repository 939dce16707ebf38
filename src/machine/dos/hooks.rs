//! Calls that DOS makes through vectors which a program may have hooked: INT 10h, 16h, 28h and 29h.
//!
//! A service only queues what it prints. When it ends, the queue goes straight to the BIOS or, if
//! there is a hook, to guest code one call at a time, while a [`Detour`] keeps the place.

use super::console::{Video, keyboard};
use super::flow::{Next, resume};
use super::{Dos, Reply, tables};
use crate::bios::Call;
use crate::bios::rom::Entry;
use crate::memory::Far;
use std::collections::VecDeque;

const VIDEO: u8 = 0x10;
const IDLE: u8 = 0x28;
const FAST_OUTPUT: u8 = 0x29;
/// Hooks may call DOS in turn. Past this depth, the oldest are taken never to return.
const MAX_DETOURS: usize = 32;

#[derive(Clone)]
pub struct Detour {
    /// CS:IP as the service left them.
    back: Far,
    then: Next,
    bytes: VecDeque<u8>,
    /// The BIOS calls for the byte in hand.
    video: VecDeque<Video>,
    /// Whether the bytes have been through INT 29h already.
    past_fast_output: bool,
    /// The INT 16h function whose answer is due.
    asked: Option<u8>,
}

impl Detour {
    fn new(call: &Call, then: Next) -> Self {
        let (bytes, video) = Default::default();
        Self { back: call.regs.cs_ip(), then, bytes, video, past_fast_output: false, asked: None }
    }
}

impl Dos {
    /// Shows what the service at `entry` printed, and then ends it.
    pub(super) fn show_then(&mut self, call: &mut Call, entry: Entry, then: Next) -> Reply {
        if self.console.unshown.is_empty() {
            return self.conclude(call, then);
        }
        let bytes = std::mem::take(&mut self.console.unshown).into();
        let past_fast_output = entry == Entry::Vector(FAST_OUTPUT);
        self.show(call, Detour { bytes, past_fast_output, ..Detour::new(call, then) })
    }

    fn show(&mut self, call: &mut Call, mut detour: Detour) -> Reply {
        loop {
            if let Some(video) = detour.video.pop_front() {
                if call.is_hooked(VIDEO) {
                    return self.call_hook(call, detour, VIDEO, |call| video.load(&mut call.regs));
                }
                let mut regs = call.regs;
                video.load(&mut regs);
                call.call_bios(VIDEO, regs);
            } else if let Some(byte) = detour.bytes.pop_front() {
                if !detour.past_fast_output && call.is_hooked(FAST_OUTPUT) {
                    return self
                        .call_hook(call, detour, FAST_OUTPUT, |call| call.regs.set_al(byte));
                }
                self.console.ansi.put(byte, &call.memory, &mut detour.video);
            } else {
                return self.conclude(call, detour.then);
            }
        }
    }

    pub(super) fn ask_keyboard(&mut self, call: &mut Call, function: u8) -> Reply {
        let detour = Detour { asked: Some(function), ..Detour::new(call, Next::Jump) };
        self.call_hook(call, detour, keyboard::VECTOR, |call| call.regs.set_ah(function))
    }

    /// Gives resident programs their turn while DOS waits for a key.
    pub(super) fn idle(&mut self, call: &mut Call) -> Reply {
        if !call.is_hooked(IDLE) {
            return self.conclude(call, Next::Sleep);
        }
        self.call_hook(call, Detour::new(call, Next::Sleep), IDLE, |_| {})
    }

    fn call_hook(
        &mut self,
        call: &mut Call,
        detour: Detour,
        vector: u8,
        set_arguments: impl FnOnce(&mut Call),
    ) -> Reply {
        if self.detours.len() == MAX_DETOURS {
            self.detours.remove(0);
        }
        self.detours.push(detour);
        tables::set_in_dos(call, true);
        call.save_registers();
        set_arguments(call);
        Reply::Service(call.interrupt(vector, resume::AFTER_HOOK))
    }

    pub(super) fn end_detour(&mut self, call: &mut Call) -> Reply {
        let answer = call.regs;
        call.restore_registers();
        let Some(mut detour) = self.detours.pop() else { return self.conclude(call, Next::Return) };
        if let Some(function) = detour.asked.take() {
            self.console.keyboard.note_answer(function, &answer);
        }
        call.regs.set_cs_ip(detour.back);
        self.show(call, detour)
    }
}
