//! The words for the BIOS's and the mouse driver's services.

use super::{bytes_from, quote};
use machine::cpu::{Cpu, Reg, Registers};

pub fn video(cpu: &Cpu) -> String {
    let regs = &cpu.regs;
    let (al, bl, cx, dx) = (regs.al(), regs.bl(), regs.cx(), regs.dx());
    let (row, column) = (regs.dh(), regs.dl());
    match regs.ah() {
        0x00 => format!("set video mode {al:02X}h"),
        0x01 => format!("set cursor shape {cx:04X}h"),
        0x02 => format!("move cursor to row {row} column {column}"),
        0x03 => "get cursor".into(),
        0x05 => format!("show page {al}"),
        ah @ (0x06 | 0x07) => {
            let action = match (al, ah) {
                (0, _) => "clear".into(),
                (_, 0x06) => format!("scroll up by {al}"),
                _ => format!("scroll down by {al}"),
            };
            let (top, left, attribute) = (regs.ch(), regs.cl(), regs.bh());
            format!("{action} rows {top}-{row} columns {left}-{column} attribute {attribute:02X}h")
        }
        0x08 => "read character at cursor".into(),
        0x09 => format!("write {} x{cx} attribute {bl:02X}h", quote([al])),
        0x0A => format!("write {} x{cx}", quote([al])),
        0x0B => "set background or palette".into(),
        0x0C => format!("set pixel {cx},{dx} to colour {al}"),
        0x0D => format!("get pixel {cx},{dx}"),
        0x0E => format!("print {}", quote([al])),
        0x0F => "get video mode".into(),
        0x10 => format!("palette function {al:02X}h"),
        0x11 => format!("font function {al:02X}h"),
        0x12 => format!("video option {bl:02X}h"),
        0x13 => {
            let has_attributes = al & 2 != 0;
            let bytes = bytes_from(cpu, regs.far(Reg::Es, Reg::Bp));
            let text = quote(bytes.step_by(1 + usize::from(has_attributes)).take(cx.into()));
            let colour =
                if has_attributes { String::new() } else { format!(" attribute {bl:02X}h") };
            format!("write {text} at row {row} column {column}{colour}")
        }
        0x1A => "get display type".into(),
        0x1B => "get video state".into(),
        _ => String::new(),
    }
}

pub fn disk(regs: &Registers) -> String {
    let cylinder = u16::from(regs.ch()) | u16::from(regs.cl() & 0xC0) << 2;
    let (count, head, sector) = (regs.al(), regs.dh(), regs.cl() & 0x3F);
    let sectors = format!("{count} sectors at cylinder {cylinder} head {head} sector {sector}");
    match regs.ah() {
        0x00 => "reset disk".into(),
        0x01 => "get disk status".into(),
        0x02 => format!("read {sectors}"),
        0x03 => format!("write {sectors}"),
        0x08 => "get disk geometry".into(),
        _ => "disk".into(),
    }
}

pub fn system(regs: &Registers) -> String {
    match regs.ah() {
        0x86 => format!("wait {} microseconds", u32::from(regs.cx()) << 16 | u32::from(regs.dx())),
        0x88 => "get extended memory size".into(),
        0xC0 => "get configuration".into(),
        _ => "system".into(),
    }
}

pub fn keyboard(regs: &Registers) -> &'static str {
    match regs.ah() {
        0x00 | 0x10 => "read key",
        0x01 | 0x11 => "check for key",
        0x02 | 0x12 => "get shift keys",
        0x03 => "set repeat rate",
        0x05 => "store key",
        _ => "keyboard",
    }
}

pub fn clock(regs: &Registers) -> &'static str {
    match regs.ah() {
        0x00 => "get tick count",
        0x01 => "set tick count",
        0x02 => "get time",
        0x03 => "set time",
        0x04 => "get date",
        0x05 => "set date",
        _ => "clock",
    }
}

pub fn mouse(regs: &Registers) -> &'static str {
    match regs.ax() {
        0x00 | 0x21 => "reset mouse",
        0x01 => "show pointer",
        0x02 => "hide pointer",
        0x03 => "get mouse position",
        0x04 => "move pointer",
        0x05 => "get button presses",
        0x06 => "get button releases",
        0x07 => "set horizontal range",
        0x08 => "set vertical range",
        0x0B => "get mouse motion",
        0x0C | 0x14 => "set mouse handler",
        _ => "mouse",
    }
}

pub fn answer(vector: u8, asked: &Registers, regs: &Registers) -> Option<String> {
    Some(match (vector, asked.ah()) {
        (0x10, 0x03) => format!("row {} column {}", regs.dh(), regs.dl()),
        (0x10, 0x08) => quote([regs.al()]),
        (0x10, 0x0D) => format!("colour {}", regs.al()),
        (0x10, 0x0F) => format!("{:02X}h", regs.al()),
        (0x13, _) if regs.flags.carry() => format!("error {:02X}h", regs.ah()),
        (0x16, 0x01 | 0x11) if regs.flags.zero() => "none".into(),
        (0x16, 0x00 | 0x01 | 0x10 | 0x11) => match regs.al() {
            0x00 | 0xE0 => format!("scan code {:02X}h", regs.ah()),
            character => quote([character]),
        },
        (0x33, 0x00) if asked.al() == 0x03 => {
            format!("{},{} buttons {}", regs.cx(), regs.dx(), regs.bx())
        }
        _ => return None,
    })
}
