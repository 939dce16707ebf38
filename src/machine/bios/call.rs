//! One call of a service: the guest's registers and memory as a service sees them, and the ways in
//! which it can end.

use super::Bios;
use super::rom::Entry;
use crate::cpu::flags::Flags;
use crate::cpu::{Bus, Cpu, Reg, Registers};
use crate::devices::Devices;
use crate::memory::Far;
use std::ops::{Deref, DerefMut};

/// How a service ends. It costs one step whichever it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Return to the caller, as `iret` would.
    Done,
    /// Let interrupts run, and then enter at CS:IP again with the same registers.
    Wait(Wait),
    /// The service has set CS:IP and the stack itself.
    Jumped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Key,
    /// For the clock to reach this step.
    Until(u64),
}

/// What [`Call::save_registers`] keeps.
const SAVED: [Reg; 9] =
    [Reg::Ax, Reg::Bx, Reg::Cx, Reg::Dx, Reg::Si, Reg::Di, Reg::Bp, Reg::Ds, Reg::Es];

/// Dereferences to the CPU, so the registers are `call.regs`.
pub struct Call<'a> {
    pub cpu: &'a mut Cpu,
    pub(super) devices: &'a mut Devices,
    pub(super) bios: &'a mut Bios,
    /// Set by a service that changed nothing but registers and memory, and whose answer stays the
    /// same until a device has an event. A loop of such calls need not be run.
    pub only_asks: bool,
    carry: Option<bool>,
    zero: Option<bool>,
    enables_interrupts: bool,
}

impl<'a> Call<'a> {
    pub fn new(cpu: &'a mut Cpu, devices: &'a mut Devices, bios: &'a mut Bios) -> Self {
        Self {
            cpu,
            devices,
            bios,
            only_asks: false,
            carry: None,
            zero: None,
            enables_interrupts: false,
        }
    }

    #[inline]
    pub fn byte(&mut self, at: Far) -> u8 {
        match self.cpu.memory.plain(at) {
            Some([byte]) => byte,
            None => self.byte_with_care(at),
        }
    }

    #[inline(never)]
    fn byte_with_care(&mut self, at: Far) -> u8 {
        self.cpu.memory.load(at.on_bus(), self.devices)
    }

    #[inline(always)]
    pub fn word(&mut self, at: Far) -> u16 {
        match self.cpu.memory.plain(at) {
            Some(bytes) => u16::from_le_bytes(bytes),
            None => self.word_with_care(at),
        }
    }

    #[cold]
    fn word_with_care(&mut self, at: Far) -> u16 {
        u16::from_le_bytes([self.byte(at), self.byte(at.plus(1))])
    }

    pub fn dword(&mut self, at: Far) -> u32 {
        u32::from(self.word(at)) | u32::from(self.word(at.plus(2))) << 16
    }

    pub fn pointer(&mut self, at: Far) -> Far {
        Far::from_u32(self.dword(at))
    }

    /// `count` bytes, wrapping within the segment.
    pub fn bytes(&mut self, at: Far, count: usize) -> Vec<u8> {
        self.add_work(count);
        match self.memory.plain_span(at, count, false) {
            Some(span) if count > 0 => self.memory.bytes()[span].to_vec(),
            _ => (0..count).map(|i| self.byte(at.plus(i as u16))).collect(),
        }
    }

    #[inline]
    pub fn set_byte(&mut self, at: Far, value: u8) {
        self.cpu.memory.store(at.on_bus(), value, self.devices);
    }

    pub fn set_bits(&mut self, at: Far, bits: u8, set: bool) {
        let others = self.byte(at) & !bits;
        self.set_byte(at, if set { others | bits } else { others });
    }

    pub fn set_word(&mut self, at: Far, value: u16) {
        self.set_bytes(at, &value.to_le_bytes());
    }

    pub fn set_dword(&mut self, at: Far, value: u32) {
        self.set_bytes(at, &value.to_le_bytes());
    }

    pub fn set_pointer(&mut self, at: Far, value: Far) {
        self.set_dword(at, value.to_u32());
    }

    /// Writes the bytes, wrapping within the segment.
    pub fn set_bytes(&mut self, at: Far, bytes: &[u8]) {
        self.add_work(bytes.len());
        for (i, &byte) in bytes.iter().enumerate() {
            self.set_byte(at.plus(i as u16), byte);
        }
    }

    pub(super) fn read_port(&mut self, port: u16) -> u8 {
        self.devices.read_port(port, self.cpu.clock)
    }

    pub(super) fn write_port(&mut self, port: u16, value: u8) {
        self.devices.write_port(port, value, self.cpu.clock);
    }

    pub fn push(&mut self, value: u16) {
        let top = self.regs.ss_sp().plus(2u16.wrapping_neg());
        self.regs.set_sp(top.offset);
        self.set_word(top, value);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> u16 {
        let top = self.regs.ss_sp();
        self.regs.set_sp(top.plus(2).offset);
        self.word(top)
    }

    pub fn drop_words(&mut self, count: u16) {
        self.cpu.regs.set_sp(self.cpu.regs.sp().wrapping_add(2 * count));
    }

    /// The carry flag that the caller gets back when this entry is [`Outcome::Done`].
    pub fn set_carry(&mut self, carry: bool) {
        self.carry = Some(carry);
    }

    /// The zero flag that the caller gets back when this entry is [`Outcome::Done`].
    pub fn set_zero(&mut self, zero: bool) {
        self.zero = Some(zero);
    }

    /// Has the caller go on with interrupts enabled, whatever they were.
    pub fn enable_interrupts(&mut self) {
        self.enables_interrupts = true;
    }

    /// Returns to the caller, with the flags that the service set.
    #[inline(always)]
    pub fn iret(&mut self) {
        let (offset, segment, flags) = (self.pop(), self.pop(), self.pop());
        self.regs.set_cs_ip(Far::new(segment, offset));
        self.regs.flags = Flags::from_word(flags);
        self.regs.flags.interrupt |= self.enables_interrupts;
        self.hand_over_flags();
    }

    /// Returns from an entry that is reached by a far call.
    pub fn retf(&mut self) -> Outcome {
        let (offset, segment) = (self.pop(), self.pop());
        self.regs.set_cs_ip(Far::new(segment, offset));
        Outcome::Jumped
    }

    #[inline(always)]
    fn hand_over_flags(&mut self) {
        if let Some(carry) = self.carry.take() {
            self.regs.flags.set_carry(carry);
        }
        if let Some(zero) = self.zero.take() {
            self.regs.flags.set_zero(zero);
        }
    }

    pub fn vector(&self, vector: u8) -> Far {
        self.memory.peek_far(Far::new(0, u16::from(vector) * 4))
    }

    pub fn set_vector(&mut self, vector: u8, handler: Far) {
        self.set_pointer(Far::new(0, u16::from(vector) * 4), handler);
    }

    /// Whether the vector leads anywhere but to the ROM's own service.
    pub fn is_hooked(&self, vector: u8) -> bool {
        self.vector(vector) != Entry::Vector(vector).address()
    }

    /// Runs the ROM's own BIOS service on `regs`, and returns them as it leaves them. The caller's
    /// registers are kept. A service that would wait does nothing.
    pub fn call_bios(&mut self, vector: u8, regs: Registers) -> Registers {
        let callers = std::mem::replace(&mut self.cpu.regs, regs);
        let mut inner = Call::new(self.cpu, self.devices, self.bios);
        super::serve(Entry::Vector(vector), &mut inner);
        inner.hand_over_flags();
        std::mem::replace(&mut self.cpu.regs, callers)
    }

    /// Enters the guest's handler of `vector`, which returns to the entry `then`.
    pub fn interrupt(&mut self, vector: u8, then: Entry) -> Outcome {
        self.push(self.flags_word());
        self.regs.flags.interrupt = false;
        self.far_call(self.vector(vector), then)
    }

    /// Calls guest code, whose `retf` leads to the entry `then`.
    pub fn far_call(&mut self, target: Far, then: Entry) -> Outcome {
        self.push(then.address().segment);
        self.push(then.address().offset);
        self.regs.set_cs_ip(target);
        Outcome::Jumped
    }

    /// Keeps the general and data segment registers on the guest's stack, across a call of guest code.
    pub fn save_registers(&mut self) {
        for reg in SAVED {
            self.push(self.regs.word(reg));
        }
    }

    pub fn restore_registers(&mut self) {
        for reg in SAVED.into_iter().rev() {
            let value = self.pop();
            self.regs.set_word(reg, value);
        }
    }

    /// Counts bytes moved towards [`Bios::work`].
    #[inline]
    pub fn add_work(&mut self, bytes: usize) {
        self.bios.work += bytes as u64;
    }

    /// Notes that lab86 lacks the function in AH of `vector`.
    pub fn unsupported(&mut self, vector: u8) {
        self.note_unsupported(format!("int {vector:02X}h ah={:02X}h", self.regs.ah()));
    }

    /// Notes that lab86 lacks the function in AX of `vector`.
    pub fn unsupported_ax(&mut self, vector: u8) {
        self.note_unsupported(format!("int {vector:02X}h ax={:04X}h", self.regs.ax()));
    }

    pub fn note_unsupported(&mut self, what: String) {
        self.devices.unsupported.note(what);
    }

    /// Notes a look for input that found none, as INT 16h AH=01h does by itself.
    pub fn note_poll(&mut self) {
        self.devices.keyboard.polls += 1;
    }
}

impl Deref for Call<'_> {
    type Target = Cpu;

    #[inline(always)]
    fn deref(&self) -> &Cpu {
        self.cpu
    }
}

impl DerefMut for Call<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Cpu {
        self.cpu
    }
}
