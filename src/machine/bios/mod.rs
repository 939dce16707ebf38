//! The ROM BIOS of an AT with a Super VGA and a mouse driver. Its state is where programs look for
//! it, in the [`data_area`].

mod call;
pub mod clock;
pub mod data_area;
pub mod disk;
mod extended;
pub mod keyboard;
mod mouse;
mod pointing;
mod power;
pub mod printer;
pub mod rom;
pub mod serial;
mod system;
pub mod video;
mod waiting;

pub use call::{Call, Outcome, Wait};

use crate::calendar::{Date, DateTime};
use crate::memory::Far;
use rom::Entry;

/// Where the BIOS's own services go on after guest code.
mod resume {
    use super::Entry;

    pub const TIMER_TICK: Entry = Entry::Resume(0);
    pub const KEY_INTERCEPT: Entry = Entry::Resume(1);
    pub const KEY_HOOK: Entry = Entry::Resume(2);
    pub const MOUSE_CALLBACK: Entry = Entry::Resume(3);
    pub const DELAY: Entry = Entry::Resume(4);
    pub const SERIAL_WAIT: Entry = Entry::Resume(5);
    pub const PRINT_SCREEN: Entry = Entry::Resume(6);
    pub const POINTING_HANDLER: Entry = Entry::Resume(7);
    pub const ALARM: Entry = Entry::Resume(8);
    pub const PAUSED: Entry = Entry::Resume(9);
    pub const VESA_WINDOW: Entry = Entry::Resume(10);
}

/// What the BIOS keeps outside guest memory.
#[derive(Clone, Default)]
pub struct Bios {
    /// The bytes that services have moved, each about a nanosecond of the host's time.
    pub work: u64,
    /// The part of that which [`video::type_text`] did.
    pub typing_work: u64,
    /// Whether the program has taken a key from the buffer.
    pub has_read_keys: bool,
    /// The day on which the tick count began.
    date: Date,
    mouse: mouse::Driver,
    pointing: pointing::PointingDevice,
    power: power::Management,
    disk: Option<disk::Disk>,
    is_extended_claimed: bool,
}

/// Sets the machine up as a PC is when it looks for something to boot.
pub fn power_on(call: &mut Call, start: DateTime) {
    rom::install(&mut call.cpu.memory, call.cpu.board);
    call.traps = rom::TRAPS;
    // 60h to 66h are for programs, which look for a free one by its being zero.
    for vector in (0..=0xFF).filter(|vector| !(0x60..=0x66).contains(vector)) {
        call.set_vector(vector, Entry::Vector(vector).address());
    }
    call.set_vector(0x1E, rom::DISKETTE_PARAMETERS);
    call.set_vector(0x41, Far::default());
    system::install(call);
    keyboard::install(call);
    clock::set(call, start);
    video::install(call);
    call.regs.flags.interrupt = true;
}

#[inline]
pub fn serve(entry: Entry, call: &mut Call) -> Outcome {
    match entry {
        Entry::Vector(0x05) if call.board.is_full() => return printer::print_screen(call),
        Entry::Vector(0x08) => return clock::tick(call),
        Entry::Vector(0x09) => return keyboard::interrupt(call),
        Entry::Vector(vector @ (0x0A..=0x0F | 0x71..=0x73 | 0x75..=0x77)) => {
            system::stray_interrupt(call, vector);
        }
        Entry::Vector(0x10) => video::serve(call),
        Entry::Vector(0x11) => system::equipment(call),
        Entry::Vector(0x12) => system::memory_size(call),
        Entry::Vector(0x13) => disk::serve(call),
        Entry::Vector(0x14) => return serial::serve(call),
        Entry::Vector(0x15) => return system::serve(call),
        Entry::Vector(0x16) => return keyboard::serve(call),
        Entry::Vector(0x17) => printer::serve(call),
        Entry::Vector(0x18 | 0x19) => return disk::boot(call),
        Entry::Vector(0x1A) => clock::serve(call),
        Entry::Vector(0x33) => mouse::serve(call),
        Entry::Vector(0x70) => return clock::interrupt(call),
        Entry::Vector(0x74) => return mouse::interrupt(call),
        // Hooks for programs, which do nothing until one takes them.
        Entry::Vector(0x01..=0x04 | 0x1B | 0x1C | 0x4A) => {}
        Entry::Vector(vector) => call.unsupported(vector),
        resume::TIMER_TICK => clock::after_user_tick(call),
        resume::KEY_INTERCEPT => return keyboard::after_intercept(call),
        resume::KEY_HOOK => call.restore_registers(),
        resume::PAUSED => return keyboard::stay_paused(call),
        resume::MOUSE_CALLBACK => mouse::after_callback(call),
        resume::DELAY => return waiting::go_on(call),
        resume::SERIAL_WAIT => return serial::go_on_waiting(call),
        resume::PRINT_SCREEN => return printer::after_hook(call),
        resume::POINTING_HANDLER => pointing::after_handler(call),
        resume::ALARM => call.restore_registers(),
        resume::VESA_WINDOW => return video::window_function(call),
        Entry::Resume(_) => {}
    }
    Outcome::Done
}
