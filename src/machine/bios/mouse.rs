//! The mouse driver: INT 33h, and its handler of IRQ 12.
//!
//! Positions are on the driver's virtual screen, which is 640 wide in every mode and has 8 units to
//! a text row. The host's pointer is absolute, so speeds and ratios are stored and have no effect.

use super::{Call, Outcome, resume};
use crate::cpu::Reg;
use crate::devices::mouse::MouseReport;
use crate::devices::pic::irq;
use crate::devices::vga::{MousePointer, Vga};
use crate::memory::Far;

const WIDTH: i32 = 640;
const MOVED: u16 = 1;

/// An arrow, as the pixels that it covers and the ones of those that are lit.
const ARROW: [[u16; 16]; 2] = [
    [
        0x8000, 0xC000, 0xE000, 0xF000, 0xF800, 0xFC00, 0xFE00, 0xFF00, 0xFF80, 0xFFC0, 0xFFC0,
        0xFE00, 0xEF00, 0xCF00, 0x0780, 0x0780,
    ],
    [
        0x0000, 0x0000, 0x4000, 0x6000, 0x7000, 0x7800, 0x7C00, 0x7E00, 0x7F00, 0x7F80, 0x7C00,
        0x6C00, 0x4600, 0x0600, 0x0300, 0x0000,
    ],
];

/// How often a button went down, or up, and where it last did.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: u16,
    place: [i16; 2],
}

#[derive(Clone)]
pub struct Driver {
    position: [i16; 2],
    /// The lowest and highest value of each coordinate.
    ranges: [[i16; 2]; 2],
    buttons: u8,
    /// Presses and releases, for each button.
    tallies: [[Tally; 2]; 3],
    /// Movement since it was last read, and in all.
    unread_motion: [i16; 2],
    motion: [i16; 2],
    /// Where the host's pointer last was, whatever the ranges.
    last_pointed: Option<[i32; 2]>,
    /// The cursor shows at zero.
    hidden: u16,
    text_masks: [u16; 2],
    graphics_masks: [[u16; 16]; 2],
    hot_spot: [i16; 2],
    callback: (u16, Far),
    sensitivity: [u16; 3],
}

impl Default for Driver {
    fn default() -> Self {
        Self {
            position: [0; 2],
            ranges: [[0; 2]; 2],
            buttons: 0,
            tallies: Default::default(),
            unread_motion: [0; 2],
            motion: [0; 2],
            last_pointed: None,
            hidden: 1,
            text_masks: [0x77FF, 0x7700],
            graphics_masks: [ARROW[0].map(|covered| !covered), ARROW[1]],
            hot_spot: [0; 2],
            callback: (0, Far::default()),
            sensitivity: [50; 3],
        }
    }
}

/// The sizes of the frame and of the virtual screen.
fn screen_sizes(vga: &Vga) -> ([i32; 2], [i32; 2]) {
    let geometry = vga.registers.geometry();
    let height = if vga.registers.is_text() { geometry.rows() * 8 } else { geometry.height };
    ([geometry.width as i32, geometry.height as i32], [WIDTH, height as i32])
}

impl Driver {
    fn move_to(&mut self, place: [i32; 2]) {
        self.position = [0, 1].map(|axis| {
            place[axis].clamp(self.ranges[axis][0].into(), self.ranges[axis][1].into()) as i16
        });
    }

    /// The position as programs get it: on a whole cell or pixel.
    fn reported(&self, vga: &Vga) -> [i16; 2] {
        let geometry = vga.registers.geometry();
        let grain = match () {
            _ if vga.registers.is_text() => [(WIDTH as usize / geometry.columns).max(1) as i16, 8],
            _ => [1 + i16::from(geometry.width == 320 && self.ranges[0][1] >= 320), 1],
        };
        [0, 1].map(|axis| {
            self.position[axis].saturating_sub(self.position[axis].rem_euclid(grain[axis]))
        })
    }

    /// Takes in a report, and gives the callback's bits for what happened.
    fn follow(&mut self, report: MouseReport, vga: &Vga) -> u16 {
        let (frame, screen) = screen_sizes(vga);
        let pointed = [0, 1].map(|axis| {
            // A program with a finer range than the screen's, or with one unit to a pixel, means it to span the screen.
            let range = i32::from(self.ranges[axis][1]) + 1;
            let span = if range > screen[axis] || (range == frame[axis] && self.hidden > 0) {
                range
            } else {
                screen[axis]
            };
            i32::from([report.x, report.y][axis]).min(frame[axis] - 1) * span / frame[axis]
        });
        let last = self.last_pointed.replace(pointed);
        let mut events = 0;
        if last != Some(pointed) {
            events |= MOVED;
            for (axis, last) in last.unwrap_or(pointed).into_iter().enumerate() {
                let step = (pointed[axis] - last) as i16;
                self.unread_motion[axis] = self.unread_motion[axis].wrapping_add(step);
                self.motion[axis] = self.motion[axis].wrapping_add(step);
            }
        }
        self.move_to(pointed);
        let (changed, place) = (self.buttons ^ report.buttons, self.reported(vga));
        for button in (0..3).filter(|button| changed & 1 << button != 0) {
            let released = usize::from(report.buttons & 1 << button == 0);
            let tally = &mut self.tallies[button][released];
            *tally = Tally { count: tally.count.wrapping_add(1), place };
            events |= 2 << (2 * button + released);
        }
        self.buttons = report.buttons;
        events
    }

    fn pointer(&self, vga: &Vga) -> Option<MousePointer> {
        let (frame, screen) = screen_sizes(vga);
        let [x, y] =
            [0, 1].map(|axis| i32::from(self.position[axis].max(0)) * frame[axis] / screen[axis]);
        let geometry = vga.registers.geometry();
        (self.hidden == 0).then(|| {
            if vga.registers.is_text() {
                let [and, xor] = self.text_masks;
                let (column, row) = (
                    x as usize * geometry.columns / geometry.width,
                    y as usize / geometry.row_height,
                );
                return MousePointer::Text { column, row, and, xor };
            }
            let [and, xor] = self.graphics_masks;
            MousePointer::Graphics {
                left: x - i32::from(self.hot_spot[0]),
                top: y - i32::from(self.hot_spot[1]),
                and,
                xor,
            }
        })
    }
}

/// After a mode set the cursor is hidden, in the middle of the new screen.
pub fn follow_mode(call: &mut Call) {
    let (_, screen) = screen_sizes(&call.devices.vga);
    let driver = &mut call.bios.mouse;
    driver.ranges = screen.map(|size| [0, (size - 1) as i16]);
    driver.move_to(screen.map(|size| size / 2));
    driver.hidden = 1;
    call.devices.vga.pointer = None;
}

fn redraw(call: &mut Call) {
    call.devices.vga.pointer = call.bios.mouse.pointer(&call.devices.vga);
}

/// INT 74h: takes a report, and calls the program's handler if it asked for such events.
pub fn interrupt(call: &mut Call) -> Outcome {
    let report = call.devices.mouse.take();
    let events = report.map_or(0, |report| call.bios.mouse.follow(report, &call.devices.vga));
    redraw(call);
    let (wanted, handler) = call.bios.mouse.callback;
    if events & wanted == 0 {
        end_interrupt(call);
        return Outcome::Done;
    }
    call.save_registers();
    position(call);
    let [across, down] = call.bios.mouse.motion;
    call.regs.set_ax(events);
    call.regs.set_si(across as u16);
    call.regs.set_di(down as u16);
    call.regs.flags.interrupt = true;
    call.far_call(handler, resume::MOUSE_CALLBACK)
}

pub fn after_callback(call: &mut Call) {
    call.restore_registers();
    end_interrupt(call);
}

fn end_interrupt(call: &mut Call) {
    call.devices.pic.end_of_interrupt(irq::MOUSE);
    if call.devices.mouse.has_more() {
        call.devices.pic.raise(irq::MOUSE);
    }
}

/// INT 33h.
pub fn serve(call: &mut Call) {
    let regs = call.regs;
    let driver = &mut call.bios.mouse;
    match regs.ax() {
        0x00 | 0x21 => reset(call),
        0x01 => driver.hidden = driver.hidden.saturating_sub(1),
        0x02 => driver.hidden = driver.hidden.saturating_add(1),
        0x03 => return position(call),
        0x04 => driver.move_to([regs.cx(), regs.dx()].map(|value| (value as i16).into())),
        0x05 => return tally(call, 0),
        0x06 => return tally(call, 1),
        0x07 => set_range(call, 0),
        0x08 => set_range(call, 1),
        0x09 => set_graphics_cursor(call),
        0x0A if regs.bx() == 0 => driver.text_masks = [regs.cx(), regs.dx()],
        0x0B => motion(call),
        0x0C => driver.callback = (regs.cx(), regs.far(Reg::Es, Reg::Dx)),
        0x14 => swap_callback(call),
        0x1A => driver.sensitivity = [regs.bx(), regs.cx(), regs.dx()],
        0x1B => sensitivity(call),
        0x1E => call.regs.set_bx(0), // the display page
        0x24 => version(call),
        0x0A | 0x0D..=0x10 | 0x13 | 0x1C | 0x1D | 0x20 => {} // speeds, the light pen, and areas to hide in
        _ => call.unsupported_ax(0x33),
    }
    redraw(call);
}

/// AX=0000h: AX is FFFFh, as a mouse is there, and BX its buttons.
fn reset(call: &mut Call) {
    call.bios.mouse = Driver { buttons: call.bios.mouse.buttons, ..Driver::default() };
    follow_mode(call);
    call.regs.set_ax(0xFFFF);
    call.regs.set_bx(3);
}

/// AX=0003h: the buttons in BX and the position in CX and DX.
fn position(call: &mut Call) {
    call.only_asks = true;
    let driver = &call.bios.mouse;
    call.cpu.regs.set_bx(driver.buttons.into());
    return_pair(call, driver.reported(&call.devices.vga));
}

/// AX=0005h, 0006h: the presses or releases of button BX since the last call, and where the last was.
fn tally(call: &mut Call, released: usize) {
    let button = usize::from(call.regs.bx().min(2));
    let tally = &mut call.bios.mouse.tallies[button][released];
    let (count, place) = (std::mem::take(&mut tally.count), tally.place);
    call.cpu.regs.set_ax(call.bios.mouse.buttons.into());
    call.regs.set_bx(count);
    return_pair(call, place);
}

/// AX=0007h, 0008h: keeps a coordinate between CX and DX.
fn set_range(call: &mut Call, axis: usize) {
    let (a, b) = (call.regs.cx() as i16, call.regs.dx() as i16);
    let driver = &mut call.bios.mouse;
    driver.ranges[axis] = [a.min(b), a.max(b)];
    driver.move_to(driver.position.map(i32::from));
}

/// AX=0009h: the hot spot in BX and CX, and the two masks at ES:DX.
fn set_graphics_cursor(call: &mut Call) {
    let masks = call.regs.far(Reg::Es, Reg::Dx);
    call.bios.mouse.graphics_masks = [0, 32]
        .map(|start| std::array::from_fn(|row| call.word(masks.plus(start + 2 * row as u16))));
    call.bios.mouse.hot_spot = [call.regs.bx() as i16, call.regs.cx() as i16];
}

/// AX=000Bh: the movement since the last call, in CX and DX.
fn motion(call: &mut Call) {
    let motion = std::mem::take(&mut call.bios.mouse.unread_motion);
    return_pair(call, motion);
}

/// AX=0014h: as 000Ch, and gives the old events and handler back.
fn swap_callback(call: &mut Call) {
    let new = (call.regs.cx(), call.regs.far(Reg::Es, Reg::Dx));
    let (events, handler) = std::mem::replace(&mut call.bios.mouse.callback, new);
    call.regs.set_cx(events);
    call.regs.set_far(Reg::Es, Reg::Dx, handler);
}

/// AX=001Bh.
fn sensitivity(call: &mut Call) {
    let [across, down, threshold] = call.bios.mouse.sensitivity;
    call.regs.set_bx(across);
    return_pair(call, [down as i16, threshold as i16]);
}

/// AX=0024h: version 6.26, on a PS/2 port.
fn version(call: &mut Call) {
    call.regs.set_bx(0x0626);
    call.regs.set_cx(0x0400);
}

fn return_pair(call: &mut Call, [cx, dx]: [i16; 2]) {
    call.regs.set_cx(cx as u16);
    call.regs.set_dx(dx as u16);
}
