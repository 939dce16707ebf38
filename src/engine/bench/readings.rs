//! What each device shows, by name for scenarios and reports, and as lines for a terminal.

use std::fmt;

use machine::Machine;
use machine::devices::bench::ppi::{Port, Ppi};
use machine::devices::bench::robot::{self, Robot};
use machine::devices::bench::stepper::HALF_STEPS_IN_A_TURN;
use machine::devices::bench::{Apparatus, printer::Printer};
use serde::Serialize;
use text::cp437;

/// The segments of 0 to F, from a in bit 0 to g.
pub(super) const DIGITS: [u8; 16] = [
    0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F, 0x77, 0x7C, 0x39, 0x5E, 0x79, 0x71,
];
pub(super) const MINUS: u8 = 0x40;
const SHOWN_PRINTED_LINES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Readout {
    Number(i64),
    Text(String),
}

impl fmt::Display for Readout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number @ 10..) => write!(f, "{number} ({number:X}h)"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "{text:?}"),
        }
    }
}

impl Readout {
    pub const NAMES: [&str; 19] = [
        "lights",
        "magnets",
        "half_steps",
        "display",
        "temperature",
        "heater",
        "floor",
        "lamps_lit",
        "printed",
        "simple_byte",
        "simple_word",
        "leds_a",
        "leds_b",
        "leds_c",
        "switches_a",
        "switches_b",
        "switches_c",
        "digits",
        "facing",
    ];
}

pub fn readings(machine: &Machine) -> Vec<(&'static str, Readout)> {
    machine
        .bench()
        .apparatus()
        .iter()
        .flat_map(|apparatus| readings_of(apparatus, machine.now()))
        .collect()
}

fn readings_of(apparatus: &Apparatus, now: u64) -> Vec<(&'static str, Readout)> {
    fn number(name: &'static str, value: impl Into<i64>) -> (&'static str, Readout) {
        (name, Readout::Number(value.into()))
    }
    match apparatus {
        Apparatus::TrafficLights(bytes) => {
            vec![number("lights", u16::from_le_bytes(*bytes) & 0xFFF)]
        }
        Apparatus::StepperMotor(it) => {
            vec![number("magnets", it.magnets), number("half_steps", it.half_steps)]
        }
        Apparatus::LedDisplay(bytes) => vec![number("display", i16::from_le_bytes(*bytes))],
        Apparatus::Thermometer(it) => {
            vec![number("temperature", it.degrees(now)), number("heater", it.heater != 0)]
        }
        Apparatus::Robot(robot) => {
            let floor = floor(robot).join("\n") + "\n";
            let facing = ["up", "right", "down", "left"][usize::from(robot.facing)];
            let lit = number("lamps_lit", floor.matches('*').count() as i64);
            vec![("floor", Readout::Text(floor)), ("facing", Readout::Text(facing.into())), lit]
        }
        Apparatus::Printer(printer) => {
            vec![("printed", Readout::Text(paper(printer).collect::<Vec<_>>().join("\n")))]
        }
        Apparatus::Simple { byte, word } => {
            vec![number("simple_byte", *byte), number("simple_word", u16::from_le_bytes(*word))]
        }
        Apparatus::Ppi(ppi) => {
            let leds = ["leds_a", "leds_b", "leds_c"]
                .into_iter()
                .zip(Port::ALL.map(|port| ppi.leds(port)));
            let switches = ["switches_a", "switches_b", "switches_c"].into_iter().zip(ppi.switches);
            let digits =
                ("digits", Readout::Text(Port::ALL.map(|port| digit(ppi, port)).iter().collect()));
            leds.chain(switches).map(|(name, value)| number(name, value)).chain([digits]).collect()
        }
    }
}

fn floor(robot: &Robot) -> Vec<String> {
    let row = |y| (0..robot::COLUMNS).map(|x| robot::SIGNS[robot.sign(x, y)]).collect();
    (0..robot::ROWS).map(row).collect()
}

fn paper(printer: &Printer) -> impl DoubleEndedIterator<Item = String> + ExactSizeIterator {
    printer.lines().iter().map(|line| {
        if line == b"\x0C" {
            "\x0C".into()
        } else {
            line.iter().copied().map(cp437::to_char).collect()
        }
    })
}

/// What the port's digit reads as, its point aside.
fn digit(ppi: &Ppi, port: Port) -> char {
    match ppi.segments(port) & 0x7F {
        0 => ' ',
        MINUS => '-',
        // A 7 or a 9 may have a segment more or less.
        0x27 => '7',
        0x67 => '9',
        lit => DIGITS
            .iter()
            .position(|&it| it == lit)
            .map_or('?', |value| b"0123456789ABCDEF"[value].into()),
    }
}

pub fn lines(machine: &Machine) -> Vec<String> {
    machine
        .bench()
        .apparatus()
        .iter()
        .flat_map(|apparatus| lines_of(apparatus, machine.now()))
        .collect()
}

fn lines_of(apparatus: &Apparatus, now: u64) -> Vec<String> {
    let titled = |title: &str, lines: Vec<String>| {
        let titles = [title].into_iter().chain(std::iter::repeat(""));
        titles
            .zip(lines)
            .map(|(title, line)| format!("{title:<12}{line}").trim_end().to_owned())
            .collect()
    };
    match apparatus {
        Apparatus::TrafficLights(bytes) => {
            let lamp = |bit: usize| {
                if u16::from_le_bytes(*bytes) >> bit & 1 == 1 {
                    ['R', 'Y', 'G'][bit % 3]
                } else {
                    '·'
                }
            };
            let light = |index: usize| {
                format!("[{}]", (3 * index..3 * index + 3).map(lamp).collect::<String>())
            };
            titled("lights", vec![[0, 1, 2, 3].map(light).join(" ")])
        }
        Apparatus::StepperMotor(motor) => {
            let angle = motor.half_steps.rem_euclid(HALF_STEPS_IN_A_TURN) as f64 * 360.0
                / HALF_STEPS_IN_A_TURN as f64;
            titled(
                "motor",
                vec![format!(
                    "magnets {:03b}, {} half steps, at {angle}°",
                    motor.magnets, motor.half_steps
                )],
            )
        }
        Apparatus::LedDisplay(bytes) => {
            titled("display", vec![i16::from_le_bytes(*bytes).to_string()])
        }
        Apparatus::Thermometer(it) => titled(
            "thermometer",
            vec![format!(
                "{}°, heater {}",
                it.degrees(now),
                if it.heater == 0 { "off" } else { "on" }
            )],
        ),
        Apparatus::Robot(robot) => titled("robot", floor(robot)),
        Apparatus::Printer(printer) => {
            let last =
                paper(printer).skip(printer.lines().len().saturating_sub(SHOWN_PRINTED_LINES));
            let lines = last.map(|line| format!("| {}", line.replace('\x0C', "(new page)")));
            titled("printer", lines.chain(printer.lines().is_empty().then(|| "|".into())).collect())
        }
        Apparatus::Simple { byte, word } => titled(
            "simple",
            vec![format!("port 110 = {byte:02X}h, port 112 = {:04X}h", u16::from_le_bytes(*word))],
        ),
        Apparatus::Ppi(ppi) => {
            let line = |port: Port| {
                let leds: String = (0..8)
                    .rev()
                    .map(|bit| if ppi.leds(port) >> bit & 1 == 1 { '●' } else { '·' })
                    .collect();
                format!(
                    "{port:?}  LEDs {leds}  digit [{}]  switches {:08b}",
                    digit(ppi, port),
                    ppi.switches[port as usize]
                )
            };
            titled("8255", Port::ALL.map(line).to_vec())
        }
    }
}
