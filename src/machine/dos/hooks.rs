//! Calls that DOS makes through vectors which a program may have hooked: INT 10h, 16h, 28h and 29h.
//!
//! A service only queues what it prints. When it ends, the queue goes straight to the BIOS or, if
//! there is a hook, to guest code one call at a time, while a [`Detour`] keeps the place.

use super::console::keyboard;
use super::flow::{Next, Reply, resume};
use super::state::{Detour, Dos};
use super::tables;
use crate::bios::rom::Entry;
use crate::bios::{Call, Outcome, Wait};

const VIDEO: u8 = 0x10;
const IDLE: u8 = 0x28;
const FAST_OUTPUT: u8 = 0x29;
/// Hooks may call DOS in turn. Past this depth, the oldest are taken never to return.
const MAX_DETOURS: usize = 32;

/// Whether what DOS shows goes straight to the BIOS.
pub(super) fn is_unhooked(call: &Call) -> bool {
    !call.is_hooked(VIDEO) && !call.is_hooked(FAST_OUTPUT)
}

impl Detour {
    fn new(call: &Call, then: Next) -> Self {
        let (bytes, video) = Default::default();
        Self { back: call.regs.cs_ip(), then, bytes, video, past_fast_output: false, asked: None }
    }
}

impl Dos {
    pub(super) fn conclude(&mut self, call: &mut Call, next: Next) -> Reply {
        tables::set_in_dos(call, false);
        let outcome = match next {
            Next::Return => Outcome::Done,
            Next::Succeed => {
                call.set_carry(false);
                Outcome::Done
            }
            Next::Fail(error) => {
                self.last_error = Some(error);
                call.regs.set_ax(error.as_returned());
                call.set_carry(true);
                Outcome::Done
            }
            Next::ReturnZero(zero) => {
                call.set_zero(zero);
                Outcome::Done
            }
            Next::Jump => Outcome::Jumped,
            Next::WaitForKey => return self.idle(call),
            Next::Sleep => {
                tables::set_in_dos(call, true);
                Outcome::Wait(Wait::Key)
            }
            Next::AskKeyboard(function) => return self.ask_keyboard(call, function),
            Next::Errand(errand) => {
                let next = self.run_errand(call, *errand);
                return self.conclude(call, next);
            }
            Next::Detoured => {
                tables::set_in_dos(call, true);
                Outcome::Jumped
            }
            Next::CtrlC => return self.raise_ctrl_c(call),
            Next::InputEnded => return Reply::InputEnded,
            Next::Tool(request) => return Reply::Tool(*request),
            Next::Exit(code) => return Reply::Exit(code),
        };
        Reply::Service(outcome)
    }

    /// Shows what the service at `entry` printed, and then ends it.
    pub(super) fn show_then(&mut self, call: &mut Call, entry: Entry, then: Next) -> Reply {
        if !self.console.unshown.is_empty() && is_unhooked(call) {
            let count = self.console.ansi.type_plain(call, &self.console.unshown);
            self.console.unshown.drain(..count);
        }
        if self.console.unshown.is_empty() {
            return self.conclude(call, then);
        }
        let bytes = std::mem::take(&mut self.console.unshown).into();
        let video = std::mem::take(&mut self.console.spare_calls);
        let past_fast_output = entry == Entry::Vector(FAST_OUTPUT);
        self.show(call, Detour { bytes, video, past_fast_output, ..Detour::new(call, then) })
    }

    fn show(&mut self, call: &mut Call, mut detour: Detour) -> Reply {
        let is_unhooked = is_unhooked(call);
        loop {
            if is_unhooked && detour.video.is_empty() {
                let count = self.console.ansi.type_plain(call, detour.bytes.as_slices().0);
                detour.bytes.drain(..count);
            }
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
                // Programs print a character a call, so the empty queues are used again.
                if self.console.unshown.is_empty() {
                    self.console.unshown = detour.bytes.into();
                }
                self.console.spare_calls = detour.video;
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
