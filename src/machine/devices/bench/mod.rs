//! The lab bench: emu8086's virtual devices, and a trainer kit's 8255.
//!
//! None is there until it is attached, and then it has its ports before any chip of the PC.

mod names;
pub mod ppi;
pub mod printer;
pub mod robot;
pub mod stepper;
#[cfg(test)]
mod tests;
pub mod thermometer;

pub use names::{Attachment, Control};

use anyhow::{Result, bail};

use super::Timebase;
use ppi::Ppi;
use printer::Printer;
use robot::Robot;
use stepper::Stepper;
use thermometer::Thermometer;

const TRAFFIC_LIGHTS: u16 = 4;
const SIMPLE_BYTE: u16 = 110;
const SIMPLE_WORD: u16 = 112;
const LED_DISPLAY: u16 = 199;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Apparatus {
    /// Red, yellow and green of four lights, from bit 0 up.
    TrafficLights([u8; 2]),
    StepperMotor(Stepper),
    /// A signed word.
    LedDisplay([u8; 2]),
    Thermometer(Thermometer),
    Robot(Robot),
    Printer(Printer),
    Simple {
        byte: u8,
        word: [u8; 2],
    },
    Ppi(Ppi),
}

impl Attachment {
    fn ports(self) -> Vec<u16> {
        match self {
            Self::TrafficLights => vec![TRAFFIC_LIGHTS, TRAFFIC_LIGHTS + 1],
            Self::StepperMotor => vec![stepper::PORT],
            Self::LedDisplay => vec![LED_DISPLAY, LED_DISPLAY + 1],
            Self::Thermometer => vec![thermometer::TEMPERATURE, thermometer::HEATER],
            Self::Robot => vec![robot::COMMAND, robot::DATA, robot::STATUS],
            Self::Printer => vec![printer::PORT],
            Self::Simple => vec![SIMPLE_BYTE, SIMPLE_WORD, SIMPLE_WORD + 1],
            Self::Ppi(wiring) => wiring.ports().to_vec(),
        }
    }
}

impl Apparatus {
    fn new(attachment: Attachment, timebase: Timebase) -> Self {
        match attachment {
            Attachment::TrafficLights => Self::TrafficLights([0; 2]),
            Attachment::StepperMotor => Self::StepperMotor(Stepper::new(timebase)),
            Attachment::LedDisplay => Self::LedDisplay([0; 2]),
            Attachment::Thermometer => Self::Thermometer(Thermometer::new(timebase)),
            Attachment::Robot => Self::Robot(Robot::new(timebase)),
            Attachment::Printer => Self::Printer(Printer::default()),
            Attachment::Simple => Self::Simple { byte: 0, word: [0; 2] },
            Attachment::Ppi(wiring) => Self::Ppi(Ppi::new(wiring)),
        }
    }

    /// `index` counts among its own ports.
    fn read(&self, index: usize, now: u64) -> u8 {
        match self {
            Self::TrafficLights(bytes) | Self::LedDisplay(bytes) => bytes[index],
            Self::StepperMotor(motor) => motor.read(now),
            Self::Thermometer(it) => [it.degrees(now) as u8, it.heater][index],
            Self::Robot(robot) => [robot.command, robot.data, robot.status(now)][index],
            // It takes each byte at once, and clears its port to say so.
            Self::Printer(_) => 0,
            Self::Simple { byte, word } => [*byte, word[0], word[1]][index],
            Self::Ppi(ppi) => ppi.read(index),
        }
    }

    fn write(&mut self, index: usize, value: u8, now: u64) {
        match (self, index) {
            (Self::TrafficLights(bytes) | Self::LedDisplay(bytes), _) => bytes[index] = value,
            (Self::StepperMotor(motor), _) => motor.energise(value, now),
            (Self::Thermometer(it), 1) => it.switch_heater(value, now),
            (Self::Robot(robot), 0) => robot.obey(value, now),
            (Self::Thermometer(_) | Self::Robot(_), _) => {}
            (Self::Printer(printer), _) => printer.print(value),
            (Self::Simple { byte, .. }, 0) => *byte = value,
            (Self::Simple { word, .. }, _) => word[index - 1] = value,
            (Self::Ppi(ppi), _) => ppi.write(index, value),
        }
    }

    fn operate(&mut self, control: Control, value: i32, now: u64) {
        match (self, control) {
            (Self::Thermometer(it), Control::Temperature) => it.set_degrees(value, now),
            (Self::Simple { byte, .. }, Control::SimpleByte) => *byte = value as u8,
            (Self::Simple { word, .. }, Control::SimpleWord) => {
                *word = (value as u16).to_le_bytes()
            }
            (Self::Ppi(ppi), Control::Switches(port)) => ppi.switches[port as usize] = value as u8,
            (Self::Robot(robot), Control::Square(x, y)) => robot.set_square(x, y, value),
            _ => {}
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Bench {
    attached: Vec<Attachment>,
    /// In the same order.
    apparatus: Vec<Apparatus>,
    /// Each port, with its apparatus and its place among that one's ports.
    wires: Vec<(u16, usize, usize)>,
    /// Counts the writes that were not the same as the one before.
    pub changes: u64,
    last_writes: Vec<u8>,
}

impl Bench {
    /// Attaching one again changes nothing.
    pub fn attach(&mut self, new: Attachment, timebase: Timebase) -> Result<()> {
        let ports = new.ports();
        for &old in &self.attached {
            match (old, new) {
                _ if old == new => return Ok(()),
                (Attachment::Ppi(_), Attachment::Ppi(_)) => {
                    bail!("the bench has room for one 8255; drop {old} or {new}")
                }
                _ => {}
            }
            if let Some(port) = old.ports().iter().find(|port| ports.contains(port)) {
                bail!("{old} and {new} both need port {port:02X}h; give the 8255 another");
            }
        }
        let number = self.attached.len();
        self.wires.extend(ports.into_iter().enumerate().map(|(index, port)| (port, number, index)));
        self.last_writes.resize(self.wires.len(), 0);
        self.attached.push(new);
        self.apparatus.push(Apparatus::new(new, timebase));
        Ok(())
    }

    pub fn apparatus(&self) -> &[Apparatus] {
        &self.apparatus
    }

    pub fn attached(&self) -> &[Attachment] {
        &self.attached
    }

    pub fn is_empty(&self) -> bool {
        self.wires.is_empty()
    }

    /// None if nothing here has that port.
    #[inline]
    pub fn read_port(&self, port: u16, now: u64) -> Option<u8> {
        let &(_, number, index) = self.wires.iter().find(|wire| wire.0 == port)?;
        Some(self.apparatus[number].read(index, now))
    }

    /// Says whether anything here has that port.
    #[inline]
    pub fn write_port(&mut self, port: u16, value: u8, now: u64) -> bool {
        let Some(wire) = self.wires.iter().position(|wire| wire.0 == port) else { return false };
        let (_, number, index) = self.wires[wire];
        self.changes += u64::from(std::mem::replace(&mut self.last_writes[wire], value) != value);
        self.apparatus[number].write(index, value, now);
        true
    }

    /// The user's hand on a switch or a dial.
    pub fn operate(&mut self, control: Control, value: i32, now: u64) {
        self.apparatus.iter_mut().for_each(|apparatus| apparatus.operate(control, value, now));
    }
}
