//! How each device looks.

use machine::devices::bench::ppi::{Port, Ppi};
use machine::devices::bench::printer::Printer;
use machine::devices::bench::robot::{self, Robot, Square};
use machine::devices::bench::stepper::{HALF_STEPS_IN_A_TURN, Stepper};
use machine::devices::bench::thermometer::{self, Thermometer};
use machine::devices::bench::{Apparatus, Attachment, Control};

use super::canvas::{Area, HEIGHT, LETTER_WIDTH, Point, Tile, WIDTH};
use super::readings::{DIGITS, MINUS};

const BOARD: u32 = 0x23272E;
const RECESS: u32 = 0x121417;
const UNLIT: u32 = 0x363B44;
const METAL: u32 = 0x8A93A3;
const INK: u32 = 0xDDE2EA;
const RED: u32 = 0xFF4136;
const YELLOW: u32 = 0xFFD21F;
const GREEN: u32 = 0x2ECC55;
const BLUE: u32 = 0x4DA3FF;

pub fn draw(tile: &mut Tile, attachment: Attachment, apparatus: &Apparatus, now: u64) {
    tile.fill(Area::new(1, 1, WIDTH - 2, HEIGHT - 2), BOARD);
    tile.write((8, 4), attachment.to_string(), METAL);
    match apparatus {
        Apparatus::TrafficLights(bytes) => traffic_lights(tile, u16::from_le_bytes(*bytes)),
        Apparatus::StepperMotor(it) => stepper(tile, it),
        Apparatus::LedDisplay(bytes) => led_display(tile, i16::from_le_bytes(*bytes)),
        Apparatus::Thermometer(it) => thermometer(tile, it, now),
        Apparatus::Robot(it) => robot(tile, it),
        Apparatus::Printer(it) => printer(tile, it),
        Apparatus::Simple { byte, word } => simple(tile, *byte, u16::from_le_bytes(*word)),
        Apparatus::Ppi(it) => ppi(tile, it),
    }
}

fn lit_if(is_lit: bool, colour: u32) -> u32 {
    if is_lit { colour } else { UNLIT }
}

fn traffic_lights(tile: &mut Tile, bits: u16) {
    for light in 0..4 {
        let x = 39 + 54 * light;
        tile.stroke((x, 52), (x, 124), 21, RECESS);
        for (lamp, colour) in (0..).zip([RED, YELLOW, GREEN]) {
            tile.disc((x, 52 + 36 * lamp), 15, lit_if(bits >> (3 * light + lamp) & 1 == 1, colour));
        }
        let label = format!("{}-{}", 3 * light, 3 * light + 2);
        tile.write((x - label.len() as i32 * LETTER_WIDTH / 2, 154), label, METAL);
    }
}

/// The point `radius` from `centre`, so many half steps clockwise from the top.
fn on_dial(centre: Point, radius: i32, half_steps: i64) -> Point {
    /// Of a quarter turn, in thousandths: a host's own sine may differ in its last bit.
    const SINES: [i32; 9] = [0, 195, 383, 556, 707, 831, 924, 981, 1000];
    let sine = |steps: i64| {
        let steps = steps.rem_euclid(HALF_STEPS_IN_A_TURN) as usize;
        SINES[(steps % 16).min(16 - steps % 16)] * if steps < 16 { radius } else { -radius } / 1000
    };
    (centre.0 + sine(half_steps), centre.1 - sine(half_steps + HALF_STEPS_IN_A_TURN / 4))
}

fn stepper(tile: &mut Tile, motor: &Stepper) {
    let centre = (120, 104);
    for (bit, place) in (0..).zip([-2, 0, 2]) {
        let colour = lit_if(motor.magnets >> bit & 1 == 1, RED);
        tile.stroke(on_dial(centre, 60, place), on_dial(centre, 72, place), 7, colour);
    }
    tile.disc(centre, 36, METAL);
    for tooth in (0..HALF_STEPS_IN_A_TURN).step_by(4) {
        tile.stroke(centre, on_dial(centre, 44, motor.half_steps + tooth - 2), 5, METAL);
    }
    tile.stroke(centre, on_dial(centre, 42, motor.half_steps - 2), 3, BLUE);
    tile.disc(centre, 7, RECESS);
    tile.write((8, 158), format!("{} half steps", motor.half_steps), INK);
}

/// Its segments are `size` long.
fn seven_segments(tile: &mut Tile, (left, top): Point, size: i32, lit: u8) {
    const ENDS: [(Point, Point); 7] = [
        ((0, 0), (1, 0)),
        ((1, 0), (1, 1)),
        ((1, 1), (1, 2)),
        ((0, 2), (1, 2)),
        ((0, 1), (0, 2)),
        ((0, 0), (0, 1)),
        ((0, 1), (1, 1)),
    ];
    let (radius, gap) = (size / 8, size / 5);
    let colour = |bit: i32| if lit >> bit & 1 == 1 { RED } else { BOARD };
    for (bit, (from, to)) in (0..).zip(ENDS) {
        let inward = ((to.0 - from.0) * gap, (to.1 - from.1) * gap);
        let start = (left + from.0 * size + inward.0, top + from.1 * size + inward.1);
        tile.stroke(
            start,
            (left + to.0 * size - inward.0, top + to.1 * size - inward.1),
            radius,
            colour(bit),
        );
    }
    tile.disc((left + size + 3 * radius, top + 2 * size), radius, colour(7));
}

fn led_display(tile: &mut Tile, value: i16) {
    tile.fill(Area::new(6, 54, WIDTH - 12, 76), RECESS);
    let digits = format!("{:05}", value.unsigned_abs())
        .into_bytes()
        .into_iter()
        .map(|digit| DIGITS[usize::from(digit - b'0')]);
    for (place, lit) in (0..).zip([if value < 0 { MINUS } else { 0 }].into_iter().chain(digits)) {
        seven_segments(tile, (16 + 36 * place, 70), 22, lit);
    }
}

fn thermometer(tile: &mut Tile, it: &Thermometer, now: u64) {
    let degrees = it.degrees(now);
    let height = |degrees: i32| 128 - (degrees - thermometer::RANGE.start()) * 5 / 8;
    tile.stroke((70, 28), (70, 136), 7, RECESS);
    tile.stroke((70, height(degrees)), (70, 136), 4, RED);
    tile.disc((70, 140), 11, RED);
    for mark in thermometer::RANGE.step_by(40) {
        tile.write((20, height(mark) - 8), format!("{mark:>4}"), METAL);
    }
    tile.stroke((50, 164), (90, 164), 5, lit_if(it.heater != 0, YELLOW));
    tile.write((120, 52), [degrees.to_string().as_bytes(), b"\xF8"].concat(), INK);
    tile.write((120, 156), if it.heater == 0 { "heater off" } else { "heater on" }, INK);
    for (left, label, change) in [(120, "-10", -10), (168, "+10", 10)] {
        tile.fill(Area::new(left, 84, 40, 24), UNLIT);
        tile.write((left + 8, 88), label, INK);
        tile.button(
            Area::new(left, 84, 40, 24),
            Control::Temperature,
            (degrees + change).clamp(*thermometer::RANGE.start(), *thermometer::RANGE.end()),
        );
    }
}

fn robot(tile: &mut Tile, it: &Robot) {
    for (x, y) in (0..robot::ROWS).flat_map(|y| (0..robot::COLUMNS).map(move |x| (x, y))) {
        let centre = (20 + 25 * i32::from(x), 36 + 25 * i32::from(y));
        let area = Area::around(centre, 12);
        tile.fill(
            area,
            if it.square(x, y) == Square::Wall && it.at != (x, y) { METAL } else { RECESS },
        );
        if it.at == (x, y) {
            tile.disc(centre, 10, BLUE);
            tile.stroke(centre, on_dial(centre, 9, 8 * i64::from(it.facing)), 2, INK);
        } else if let Square::Lamp { is_lit } = it.square(x, y) {
            tile.disc(centre, 8, YELLOW);
            tile.disc(centre, 6, lit_if(is_lit, YELLOW));
        }
        // A click gives the square the next thing, or turns the robot.
        let sign = it.sign(x, y) as i32;
        tile.button(area, Control::Square(x, y), sign / 4 * 4 + (sign + 1) % 4);
    }
}

fn printer(tile: &mut Tile, it: &Printer) {
    const COLUMNS: usize = 27;
    const ROWS: usize = 9;
    tile.fill(Area::new(8, 24, WIDTH - 16, 148), INK);
    let page = it
        .lines()
        .rsplit(|line| line == b"\x0C")
        .find(|page| page.iter().any(|line| !line.is_empty()));
    let rows: Vec<_> = page
        .into_iter()
        .flatten()
        .flat_map(|line| line.chunks(COLUMNS).chain(line.is_empty().then_some(&[][..])))
        .collect();
    for (row, text) in (0..).zip(&rows[rows.len().saturating_sub(ROWS)..]) {
        tile.write((12, 26 + 16 * row), text, RECESS);
    }
}

/// A switch for each bit, the highest first. Those outside `read` are dimmed.
fn switches(
    tile: &mut Tile,
    (left, top): Point,
    control: Control,
    value: u16,
    bits: i32,
    read: u16,
) {
    for (place, bit) in (0..).zip((0..bits).rev()) {
        let (area, is_on) = (Area::new(left + 14 * place, top, 11, 20), value >> bit & 1 == 1);
        tile.fill(area, RECESS);
        let colour = lit_if(read >> bit & 1 == 1, if is_on { GREEN } else { METAL });
        tile.fill(Area::new(area.left + 1, top + if is_on { 1 } else { 11 }, 9, 8), colour);
        tile.button(area, control, (value ^ 1 << bit).into());
    }
}

fn simple(tile: &mut Tile, byte: u8, word: u16) {
    tile.write((8, 40), format!("port 110: {byte:02X}h, {byte}"), INK);
    switches(tile, (9, 60), Control::SimpleByte, byte.into(), 8, u16::MAX);
    tile.write((8, 106), format!("port 112: {word:04X}h, {word}"), INK);
    switches(tile, (9, 126), Control::SimpleWord, word, 16, u16::MAX);
}

fn ppi(tile: &mut Tile, it: &Ppi) {
    for (top, port) in (26..).step_by(51).zip(Port::ALL) {
        tile.write((12, top + 12), format!("{port:?}"), INK);
        for (place, bit) in (0..).zip((0..8).rev()) {
            tile.disc((41 + 14 * place, top + 9), 5, lit_if(it.leds(port) >> bit & 1 == 1, RED));
        }
        switches(
            tile,
            (36, top + 20),
            Control::Switches(port),
            it.switches[port as usize].into(),
            8,
            it.inputs(port).into(),
        );
        tile.fill(Area::new(172, top - 1, 40, 46), RECESS);
        seven_segments(tile, (182, top + 6), 16, it.segments(port));
    }
}
