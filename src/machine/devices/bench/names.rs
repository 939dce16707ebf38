//! What people call the devices, and their switches and dials.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};

use super::ppi::{Port, Wiring};
use super::{robot, thermometer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attachment {
    TrafficLights,
    StepperMotor,
    LedDisplay,
    Thermometer,
    Robot,
    Printer,
    Simple,
    Ppi(Wiring),
}

const NAMES: [(&str, Attachment); 7] = [
    ("traffic-lights", Attachment::TrafficLights),
    ("stepper-motor", Attachment::StepperMotor),
    ("led-display", Attachment::LedDisplay),
    ("thermometer", Attachment::Thermometer),
    ("robot", Attachment::Robot),
    ("printer", Attachment::Printer),
    ("simple", Attachment::Simple),
];

/// Also as `#start=…#` has them: `Traffic_Lights.exe`.
impl FromStr for Attachment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        let name = name.trim_end_matches(".exe");
        if let Some(wiring) = name.strip_prefix("8255") {
            return parse_wiring(wiring).map(Self::Ppi).with_context(|| {
                format!("`{text}`: write 8255@PORT, as in 8255@80h, with ,even for every other port and ,anode for digits lit by a 0")
            });
        }
        match NAMES.iter().find(|(known, _)| *known == name) {
            Some(&(_, attachment)) => Ok(attachment),
            None => bail!(
                "there is no device `{text}`; there are {} and 8255@PORT",
                NAMES.map(|(name, _)| name).join(", ")
            ),
        }
    }
}

fn parse_wiring(text: &str) -> Option<Wiring> {
    let mut parts = text.strip_prefix('@')?.split(',').map(str::trim);
    let port = parts.next()?;
    let first = match port.strip_suffix('h').or(port.strip_prefix("0x")) {
        Some(digits) => u16::from_str_radix(digits, 16),
        None => port.parse(),
    };
    let mut wiring = Wiring { first: first.ok()?, is_even: false, has_common_anode: false };
    for part in parts {
        match part {
            "even" => wiring.is_even = true,
            "anode" => wiring.has_common_anode = true,
            _ => return None,
        }
    }
    Some(wiring)
}

impl fmt::Display for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self::Ppi(Wiring { first, is_even, has_common_anode }) = *self else {
            return NAMES
                .iter()
                .filter(|(_, it)| it == self)
                .try_for_each(|(name, _)| f.write_str(name));
        };
        let even = if is_even { ",even" } else { "" };
        write!(f, "8255@{first:02X}h{even}{}", if has_common_anode { ",anode" } else { "" })
    }
}

/// Something that the user sets, and the program reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Temperature,
    SimpleByte,
    SimpleWord,
    Switches(Port),
    /// Of the robot's floor, by column and row. Its value is a place in [`robot::SIGNS`].
    Square(u8, u8),
}

const CONTROLS: [(&str, Control); 6] = [
    ("temperature", Control::Temperature),
    ("simple_byte", Control::SimpleByte),
    ("simple_word", Control::SimpleWord),
    ("switches_a", Control::Switches(Port::A)),
    ("switches_b", Control::Switches(Port::B)),
    ("switches_c", Control::Switches(Port::C)),
];

impl Control {
    pub fn range(self) -> RangeInclusive<i32> {
        match self {
            Self::Temperature => thermometer::RANGE,
            Self::SimpleByte | Self::Switches(_) => i8::MIN.into()..=u8::MAX.into(),
            Self::SimpleWord => i16::MIN.into()..=u16::MAX.into(),
            Self::Square(..) => 0..=robot::SIGNS.len() as i32 - 1,
        }
    }

    pub fn belongs_to(self, attachment: Attachment) -> bool {
        match self {
            Self::Temperature => attachment == Attachment::Thermometer,
            Self::SimpleByte | Self::SimpleWord => attachment == Attachment::Simple,
            Self::Switches(_) => matches!(attachment, Attachment::Ppi(_)),
            Self::Square(..) => attachment == Attachment::Robot,
        }
    }
}

impl FromStr for Control {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let square = || {
            let (x, y) = name.strip_prefix("square_")?.split_once('_')?;
            let (x, y) = (x.parse().ok()?, y.parse().ok()?);
            (x < robot::COLUMNS && y < robot::ROWS).then_some(Self::Square(x, y))
        };
        let named = CONTROLS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        named.map(|&(_, control)| control).or_else(square).with_context(|| {
            format!(
                "`{name}` cannot be set; these can: {}, floor",
                CONTROLS.map(|(name, _)| name).join(", ")
            )
        })
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Square(x, y) => write!(f, "square_{x}_{y}"),
            _ => CONTROLS
                .iter()
                .filter(|(_, it)| it == self)
                .try_for_each(|(name, _)| f.write_str(name)),
        }
    }
}
