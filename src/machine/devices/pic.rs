//! The two 8259 interrupt controllers, the second wired to line 2 of the first.
//!
//! Left out: rotating priorities, the special mask and polled modes, and level triggering.

/// The interrupt lines in use.
pub mod irq {
    pub const TIMER: u8 = 0;
    pub const KEYBOARD: u8 = 1;
    pub const CASCADE: u8 = 2;
    pub const CLOCK: u8 = 8;
    pub const MOUSE: u8 = 12;
}

pub const END_OF_INTERRUPT: u8 = 0x20;

#[derive(Clone, Debug, Default)]
pub struct Chip {
    requested: u8,
    pub in_service: u8,
    pub mask: u8,
    first_vector: u8,
    ends_by_itself: bool,
    reads_in_service: bool,
    /// Bits 2 to 4: the initialisation words still to come.
    words_due: u8,
}

impl Chip {
    /// The line to serve, given further requests `also`. A line in service holds back those after it.
    fn next(&self, also: u8) -> Option<u8> {
        let line = ((self.requested | also) & !self.mask).trailing_zeros();
        (line < self.in_service.trailing_zeros()).then_some(line as u8)
    }

    fn acknowledge(&mut self, line: u8) -> u8 {
        self.requested &= !(1 << line);
        if !self.ends_by_itself {
            self.in_service |= 1 << line;
        }
        self.first_vector | line
    }

    pub fn read_status(&self) -> u8 {
        if self.reads_in_service { self.in_service } else { self.requested }
    }

    pub fn write_command(&mut self, value: u8) {
        if value & 0x10 != 0 {
            let (cascaded, wants_fourth) = (value & 2 == 0, value & 1 != 0);
            let words_due = 1 << 2 | u8::from(cascaded) << 3 | u8::from(wants_fourth) << 4;
            *self = Self { words_due, first_vector: self.first_vector, ..Self::default() };
        } else if value & 0x08 != 0 {
            if value & 2 != 0 {
                self.reads_in_service = value & 1 != 0;
            }
        } else if value & END_OF_INTERRUPT != 0 {
            let is_specific = value & 0x40 != 0;
            self.in_service &=
                if is_specific { !(1 << (value & 7)) } else { self.in_service.wrapping_sub(1) };
        }
    }

    pub fn write_data(&mut self, value: u8) {
        match self.words_due.trailing_zeros() {
            2 => self.first_vector = value & 0xF8,
            3 => {} // the wiring is fixed
            4 => self.ends_by_itself = value & 2 != 0,
            _ => self.mask = value,
        }
        self.words_due &= self.words_due.wrapping_sub(1);
    }
}

#[derive(Clone, Debug)]
pub struct Pic {
    pub first: Chip,
    pub second: Chip,
}

impl Default for Pic {
    /// As the BIOS leaves them.
    fn default() -> Self {
        Self {
            first: Chip { first_vector: 0x08, mask: 0xF8, ..Chip::default() },
            second: Chip { first_vector: 0x70, mask: 0xEE, ..Chip::default() },
        }
    }
}

impl Pic {
    pub fn raise(&mut self, line: u8) {
        let chip = if line < 8 { &mut self.first } else { &mut self.second };
        chip.requested |= 1 << (line % 8);
    }

    fn next(&self) -> Option<u8> {
        self.first.next(u8::from(self.second.next(0).is_some()) << irq::CASCADE)
    }

    #[inline]
    pub fn is_asking(&self) -> bool {
        self.first.requested | self.second.requested != 0 && self.next().is_some()
    }

    /// Takes the most urgent request, and gives its vector.
    pub fn acknowledge(&mut self) -> Option<u8> {
        let line = self.next()?;
        let vector = self.first.acknowledge(line);
        match self.second.next(0) {
            Some(second_line) if line == irq::CASCADE => Some(self.second.acknowledge(second_line)),
            _ => Some(vector),
        }
    }

    /// What a handler of `line` sends as it ends.
    pub fn end_of_interrupt(&mut self, line: u8) {
        if line >= 8 {
            self.second.write_command(END_OF_INTERRUPT);
        }
        self.first.write_command(END_OF_INTERRUPT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_in_service_holds_back_only_less_urgent_ones() {
        let mut pic = Pic::default();
        pic.raise(irq::KEYBOARD);
        assert_eq!(pic.acknowledge(), Some(0x09));
        pic.raise(irq::MOUSE);
        assert_eq!(pic.acknowledge(), None);
        pic.raise(irq::TIMER);
        assert_eq!(pic.acknowledge(), Some(0x08));
        pic.end_of_interrupt(irq::TIMER);
        pic.end_of_interrupt(irq::KEYBOARD);
        assert_eq!(pic.acknowledge(), Some(0x74));
    }

    #[test]
    fn initialising_moves_the_vectors() {
        let mut pic = Pic::default();
        pic.first.write_command(0x11);
        [0x20, 0x04, 0x01, 0xFD].into_iter().for_each(|word| pic.first.write_data(word));
        pic.raise(irq::TIMER);
        pic.raise(irq::KEYBOARD);
        assert_eq!(pic.acknowledge(), Some(0x21));
    }
}
