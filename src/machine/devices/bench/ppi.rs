//! The 8255 in mode 0, as trainer kits wire it: each port has eight LEDs and a seven-segment digit
//! on its outputs, and eight switches on its inputs.
//!
//! Modes 1 and 2 set the ports' directions, but make no handshake or interrupt.

const MODE_SET: u8 = 0x80;
/// After a reset every pin is an input.
const ALL_INPUTS: u8 = 0x9B;
const A_IS_INPUT: u8 = 0x10;
const UPPER_C_IS_INPUT: u8 = 0x08;
const B_IS_INPUT: u8 = 0x02;
const LOWER_C_IS_INPUT: u8 = 0x01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    A,
    B,
    C,
}

impl Port {
    pub const ALL: [Self; 3] = [Self::A, Self::B, Self::C];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wiring {
    /// Port A's. B, C and the control word follow.
    pub first: u16,
    /// On an 8086's low data lines, it answers at every other address.
    pub is_even: bool,
    /// A segment is then lit by a 0.
    pub has_common_anode: bool,
}

impl Wiring {
    pub(super) fn ports(self) -> [u16; 4] {
        [0, 1, 2, 3].map(|index| self.first.wrapping_add(index << u8::from(self.is_even)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ppi {
    pub wiring: Wiring,
    pub switches: [u8; 3],
    latches: [u8; 3],
    mode: u8,
}

impl Ppi {
    pub(super) fn new(wiring: Wiring) -> Self {
        Self { wiring, switches: [0; 3], latches: [0; 3], mode: ALL_INPUTS }
    }

    /// A bit for each pin that is an input.
    pub fn inputs(&self, port: Port) -> u8 {
        let pins = |bit: u8, pins: u8| if self.mode & bit == 0 { 0 } else { pins };
        match port {
            Port::A => pins(A_IS_INPUT, 0xFF),
            Port::B => pins(B_IS_INPUT, 0xFF),
            Port::C => pins(UPPER_C_IS_INPUT, 0xF0) | pins(LOWER_C_IS_INPUT, 0x0F),
        }
    }

    pub fn leds(&self, port: Port) -> u8 {
        self.latches[port as usize] & !self.inputs(port)
    }

    /// Those lit: segments a to g from bit 0 up, and then the point.
    pub fn segments(&self, port: Port) -> u8 {
        if self.wiring.has_common_anode {
            !self.leds(port) & !self.inputs(port)
        } else {
            self.leds(port)
        }
    }

    pub(super) fn read(&self, index: usize) -> u8 {
        match Port::ALL.get(index) {
            Some(&port) => self.leds(port) | self.switches[index] & self.inputs(port),
            None => self.mode,
        }
    }

    pub(super) fn write(&mut self, index: usize, value: u8) {
        match self.latches.get_mut(index) {
            Some(latch) => *latch = value,
            // Setting the mode clears every output.
            None if value & MODE_SET != 0 => (self.mode, self.latches) = (value, [0; 3]),
            None => {
                let (latch, pin) = (&mut self.latches[Port::C as usize], value >> 1 & 7);
                *latch = *latch & !(1 << pin) | (value & 1) << pin;
            }
        }
    }
}
