//! The words for the functions of INT 21h.

use super::{counted, quote, terminated};
use machine::cpu::{Cpu, Reg, Registers};
use machine::dos::DosError;

pub fn request(cpu: &Cpu) -> String {
    let regs = &cpu.regs;
    let (al, bx, cx, ds_dx) = (regs.al(), regs.bx(), regs.cx(), regs.far(Reg::Ds, Reg::Dx));
    let with_path = |verb: &str| format!("{verb} {}", terminated(cpu, ds_dx, 0));
    match regs.ah() {
        0x06 if regs.dl() == 0xFF => "read key if there is one".into(),
        0x02 | 0x06 => format!("print {}", quote([regs.dl()])),
        0x09 => format!("print {}", terminated(cpu, ds_dx, b'$')),
        0x0C => format!("flush keys and do function {al:02X}h"),
        0x25 => format!("set vector {al:02X}h"),
        0x31 => format!("exit with code {al} and stay resident"),
        0x35 => format!("get vector {al:02X}h"),
        0x39 => with_path("make directory"),
        0x3A => with_path("remove directory"),
        0x3B => with_path("change directory to"),
        0x3C | 0x5B => with_path("create"),
        0x3D => {
            let purpose = ["read", "write", "read and write"][usize::from(al & 3).min(2)];
            format!("{} to {purpose}", with_path("open"))
        }
        0x3E => format!("close handle {bx}"),
        0x3F => format!("read {cx} bytes from handle {bx}"),
        0x40 => format!("write {} to handle {bx}", counted(cpu, ds_dx, cx)),
        0x41 => with_path("delete"),
        0x42 => {
            let offset = (u32::from(cx) << 16 | u32::from(regs.dx())) as i32;
            let origin = ["the start", "here", "the end"][usize::from(al).min(2)];
            format!("seek handle {bx} to {offset} from {origin}")
        }
        0x43 => with_path(if al == 0 { "get attributes of" } else { "set attributes of" }),
        0x44 => format!("device control {al:02X}h"),
        0x45 => format!("duplicate handle {bx}"),
        0x46 => format!("redirect handle {cx} to {bx}"),
        0x48 => format!("allocate {bx} paragraphs"),
        0x4A => format!("resize block to {bx} paragraphs"),
        0x4B => with_path(if al == 0 { "run" } else { "load" }),
        0x4C => format!("exit with code {al}"),
        0x4E => with_path("find first"),
        0x56 => {
            let new = terminated(cpu, regs.far(Reg::Es, Reg::Di), 0);
            format!("{} to {new}", with_path("rename"))
        }
        0x5A => with_path("create temporary file in"),
        0x6C => format!("open or create {}", terminated(cpu, regs.far(Reg::Ds, Reg::Si), 0)),
        ah => name(ah).into(),
    }
}

/// For the functions whose arguments say little.
fn name(ah: u8) -> &'static str {
    match ah {
        0x00 => "exit",
        0x01 => "read key with echo",
        0x03 => "read from serial port",
        0x04 => "write to serial port",
        0x05 => "write to printer",
        0x07 | 0x08 => "read key",
        0x0A => "read line",
        0x0B => "check for key",
        0x0D => "flush disk buffers",
        0x0E => "select drive",
        0x0F => "open FCB",
        0x10 => "close FCB",
        0x11 => "find first by FCB",
        0x12 => "find next by FCB",
        0x13 => "delete by FCB",
        0x14 | 0x21 | 0x27 => "read by FCB",
        0x15 | 0x22 | 0x28 => "write by FCB",
        0x16 => "create by FCB",
        0x17 => "rename by FCB",
        0x19 => "get current drive",
        0x1A => "set transfer area",
        0x1B | 0x1C | 0x1F | 0x32 => "get drive parameters",
        0x23 => "get size by FCB",
        0x24 => "set FCB's record",
        0x26 | 0x55 => "create PSP",
        0x29 => "parse file name",
        0x2A => "get date",
        0x2B => "set date",
        0x2C => "get time",
        0x2D => "set time",
        0x2E | 0x54 => "verify flag",
        0x2F => "get transfer area",
        0x30 => "get DOS version",
        0x33 => "break checking",
        0x34 => "get InDOS flag",
        0x36 => "get free space",
        0x37 => "switch character",
        0x38 | 0x65 => "get country",
        0x47 => "get current directory",
        0x49 => "free block",
        0x4D => "get child's exit code",
        0x4F => "find next",
        0x50 => "set PSP",
        0x51 | 0x62 => "get PSP",
        0x52 => "get list of lists",
        0x57 => "file date",
        0x58 => "allocation strategy",
        0x59 => "get last error",
        0x5C => "lock file",
        0x60 => "get full path",
        0x66 => "code page",
        0x67 => "set handle count",
        0x68 | 0x6A => "commit file",
        _ => "",
    }
}

pub fn answer(asked: &Registers, cpu: &Cpu) -> Option<String> {
    let (regs, buffer) = (&cpu.regs, asked.far(Reg::Ds, Reg::Dx));
    let function = match (asked.ah(), asked.al()) {
        (0x0C, read @ (0x01 | 0x06 | 0x07 | 0x08 | 0x0A)) => read,
        (ah, _) => ah,
    };
    Some(match function {
        0x06 if asked.dl() != 0xFF => return None,
        0x06 if regs.flags.zero() => "none".into(),
        0x01 | 0x06 | 0x07 | 0x08 => quote([regs.al()]),
        0x0A => counted(cpu, buffer.plus(2), cpu.memory.peek(buffer.plus(1).linear()).into()),
        0x0B => if regs.al() == 0 { "none" } else { "ready" }.into(),
        0x2A => format!("{}-{:02}-{:02}", regs.cx(), regs.dh(), regs.dl()),
        0x2C => format!("{:02}:{:02}:{:02}", regs.ch(), regs.cl(), regs.dh()),
        0x38..=0x4B | 0x4E | 0x4F | 0x56..=0x58 | 0x5A..=0x5C | 0x6C if regs.flags.carry() => {
            error(regs.ax())
        }
        0x3C | 0x3D | 0x45 | 0x5A | 0x5B | 0x6C => format!("handle {}", regs.ax()),
        0x3F => counted(cpu, buffer, regs.ax()),
        0x40 if regs.ax() != asked.cx() => format!("only {} bytes", regs.ax()),
        0x42 => format!("position {}", u32::from(regs.dx()) << 16 | u32::from(regs.ax())),
        _ => return None,
    })
}

fn error(code: u16) -> String {
    use DosError::*;
    let common = [FileNotFound, PathNotFound, AccessDenied, InvalidHandle, InsufficientMemory];
    match common.into_iter().find(|&error| error as u16 == code) {
        Some(error) => format!("error {code} ({error})"),
        None => format!("error {code}"),
    }
}
