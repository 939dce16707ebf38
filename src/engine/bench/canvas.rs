//! One device's tile of the picture: a few shapes, at any size, and the places that take a click.

use machine::Input;
use machine::devices::bench::Control;
use machine::devices::vga::Frame;
use machine::devices::vga::font::FONT_8X16;

/// A tile's width and height, in the units that it is drawn in.
pub const WIDTH: i32 = 240;
pub const HEIGHT: i32 = 180;
pub const LETTER_WIDTH: i32 = 8;

pub type Point = (i32, i32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    pub const fn new(left: i32, top: i32, width: i32, height: i32) -> Self {
        Self { left, top, width, height }
    }

    pub fn around((x, y): Point, reach: i32) -> Self {
        Self::new(x - reach, y - reach, 2 * reach, 2 * reach)
    }

    pub fn contains(self, (x, y): Point) -> bool {
        (self.left..self.left + self.width).contains(&x)
            && (self.top..self.top + self.height).contains(&y)
    }
}

pub struct Tile<'a> {
    pub frame: &'a mut Frame,
    /// In the frame's pixels.
    pub corner: Point,
    /// Pixels to a unit.
    pub scale: i32,
    pub buttons: &'a mut Vec<(Area, Input)>,
}

impl Tile<'_> {
    fn in_pixels(&self, area: Area) -> Area {
        let Self { corner: (left, top), scale, .. } = *self;
        Area::new(
            left + area.left * scale,
            top + area.top * scale,
            area.width * scale,
            area.height * scale,
        )
    }

    /// Colours the pixels of `area` whose middles, in units, are `inside`.
    fn paint(&mut self, area: Area, colour: u32, inside: impl Fn(f32, f32) -> bool) {
        let (pixels, whole) =
            (self.in_pixels(area), self.in_pixels(Area::new(0, 0, WIDTH, HEIGHT)));
        let unit = |pixel: i32, origin: i32| ((pixel - origin) as f32 + 0.5) / self.scale as f32;
        for y in pixels.top..pixels.top + pixels.height {
            for x in pixels.left..pixels.left + pixels.width {
                if whole.contains((x, y)) && inside(unit(x, whole.left), unit(y, whole.top)) {
                    self.frame.pixels[y as usize * self.frame.width + x as usize] = colour;
                }
            }
        }
    }

    pub fn fill(&mut self, area: Area, colour: u32) {
        self.paint(area, colour, |_, _| true);
    }

    pub fn disc(&mut self, centre: Point, radius: i32, colour: u32) {
        self.stroke(centre, centre, radius, colour);
    }

    /// A line with round ends.
    pub fn stroke(&mut self, from: Point, to: Point, radius: i32, colour: u32) {
        let (across, down) = (to.0 - from.0, to.1 - from.1);
        let area = Area::new(
            from.0.min(to.0) - radius,
            from.1.min(to.1) - radius,
            across.abs() + 2 * radius,
            down.abs() + 2 * radius,
        );
        let (across, down) = (across as f32, down as f32);
        self.paint(area, colour, |x, y| {
            let (x, y) = (x - from.0 as f32, y - from.1 as f32);
            let along = ((x * across + y * down) / (across * across + down * down).max(1.0))
                .clamp(0.0, 1.0);
            let (x, y) = (x - along * across, y - along * down);
            x * x + y * y <= (radius * radius) as f32
        });
    }

    /// In code page 437.
    pub fn write(&mut self, (left, top): Point, text: impl AsRef<[u8]>, colour: u32) {
        for (left, &code) in (left..WIDTH).step_by(LETTER_WIDTH as usize).zip(text.as_ref()) {
            let glyph = &FONT_8X16[usize::from(code) * 16..][..16];
            let is_ink =
                |x: f32, y: f32| glyph[(y as i32 - top) as usize] << (x as i32 - left) & 0x80 != 0;
            self.paint(Area::new(left, top, LETTER_WIDTH, 16), colour, is_ink);
        }
    }

    pub fn button(&mut self, area: Area, control: Control, value: i32) {
        self.buttons.push((self.in_pixels(area), Input::Control(control, value)));
    }
}
