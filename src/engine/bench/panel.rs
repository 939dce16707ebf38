//! The screen and the devices in one picture, and what a click in it means.

use std::time::Duration;

use machine::devices::mouse::MouseReport;
use machine::devices::vga::{Frame, FrameStamp};
use machine::{Input, Machine};

use super::canvas::{Area, HEIGHT, Tile, WIDTH};
use super::readings::{Readout, readings};
use super::tiles;

/// The picture is this many tiles across, and as many down.
const GRID: i32 = 4;

/// Two pictures of one machine with equal stamps are equal.
type PictureStamp = (FrameStamp, u64, Vec<(&'static str, Readout)>);

/// Where things were in the last picture.
#[derive(Default)]
pub struct Panel {
    /// The screen's place and its own size, unless it had the whole picture.
    screen: Option<(Area, (i32, i32))>,
    buttons: Vec<(Area, Input)>,
    was_pressed: bool,
    shown: Option<PictureStamp>,
}

impl Panel {
    /// With the cursor and blinking text as they are at `time`.
    pub fn draw(&mut self, machine: &Machine, time: Duration) -> Frame {
        self.around(machine.vga().frame(time), machine.vga().is_blank(), machine)
    }

    /// None if it would be the picture that this last gave.
    pub fn draw_if_changed(&mut self, machine: &Machine, time: Duration) -> Option<Frame> {
        let stamp = (machine.vga().frame_stamp(time), machine.bench().changes, readings(machine));
        (self.shown.replace(stamp.clone()) != Some(stamp)).then(|| self.draw(machine, time))
    }

    /// For a machine that does not go on from the last one drawn.
    pub fn forget_picture(&mut self) {
        self.shown = None;
    }

    /// With no device, that is `screen` itself. A blank one leaves the devices all the room.
    pub fn around(&mut self, screen: Frame, is_blank: bool, machine: &Machine) -> Frame {
        let bench = machine.bench();
        (self.screen, self.buttons) = (None, Vec::new());
        if bench.is_empty() {
            return screen;
        }
        let (width, height) = ((GRID * WIDTH) as usize, (GRID * HEIGHT) as usize);
        let mut frame = Frame { width, height, pixels: vec![0; width * height] };
        // Both in tiles of the grid.
        let (screen_size, scale) = match (is_blank, bench.attached().len()) {
            (true, 1) => (0, GRID),
            (true, ..=4) => (0, 2),
            (_, ..=7) => (3, 1),
            _ => (2, 1),
        };
        let area = Area::new(0, 0, screen_size * WIDTH, screen_size * HEIGHT);
        self.screen = Some((area, (screen.width as i32, screen.height as i32)));
        for (x, y) in
            (0..area.height as usize).flat_map(|y| (0..area.width as usize).map(move |x| (x, y)))
        {
            let from = y * screen.height / area.height as usize * screen.width
                + x * screen.width / area.width as usize;
            frame.pixels[y * width + x] = screen.pixels[from];
        }
        let lines = || (0..GRID).step_by(scale as usize);
        let corners =
            lines().flat_map(|row| lines().map(move |column| (column * WIDTH, row * HEIGHT)));
        let devices = bench.attached().iter().zip(bench.apparatus());
        for (corner, (&attachment, apparatus)) in
            corners.filter(|&corner| !area.contains(corner)).zip(devices)
        {
            let mut tile = Tile { frame: &mut frame, corner, scale, buttons: &mut self.buttons };
            tiles::draw(&mut tile, attachment, apparatus, machine.now());
        }
        frame
    }

    /// What an input to the picture is to the machine.
    pub fn pass_on(&mut self, input: Input) -> Option<Input> {
        let (Input::Mouse(report), Some((area, (width, height)))) = (input, self.screen) else {
            return Some(input);
        };
        let (x, y, is_pressed) = (report.x.into(), report.y.into(), report.buttons != 0);
        let was_pressed = std::mem::replace(&mut self.was_pressed, is_pressed);
        // A button that went down over the screen must come up, wherever it is by then.
        if area.contains((x, y)) || was_pressed && !is_pressed && area.width > 0 {
            let scaled = |place: i32, from: i32, to: i32| (place.min(from - 1) * to / from) as u16;
            return Some(Input::Mouse(MouseReport {
                x: scaled(x, area.width, width),
                y: scaled(y, area.height, height),
                ..report
            }));
        }
        let button = self.buttons.iter().find(|(area, _)| area.contains((x, y)));
        button.map(|&(_, input)| input).filter(|_| is_pressed && !was_pressed)
    }
}
