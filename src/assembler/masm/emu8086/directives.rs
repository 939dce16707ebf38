//! The `#...#` lines: devices, and a BIN's load address, registers and memory.

use super::OutputKind;
use crate::advice;
use crate::masm::expression::is_8086_register;
use crate::masm::text::Scanner;
use crate::masm::translator::{Attempt, Translator, refusal};
use crate::x86::{RegisterClass, RegisterName};

#[derive(Default)]
pub(super) struct Presets {
    pub load_segment: Option<u16>,
    pub load_offset: Option<u16>,
    pub registers: Vec<(&'static str, u16)>,
    pub memory: Vec<(u32, Vec<u8>)>,
    pub devices: Vec<String>,
}

impl Presets {
    /// `None` if the name or the value is wrong.
    fn apply(&mut self, name: &str, value: &str) -> Option<()> {
        match name {
            "start" => self.devices.push(value.to_owned()),
            "load_segment" => self.load_segment = Some(hex_word(value)?),
            "load_offset" => self.load_offset = Some(hex_word(value)?),
            "ip" => self.registers.push(("ip", hex_word(value)?)),
            "mem" => {
                for entry in value.split('-') {
                    self.memory.push(memory_entry(entry)?);
                }
            }
            _ => {
                let register =
                    RegisterName::named(name.as_bytes()).filter(|&own| is_8086_register(own))?;
                let fits = |&value: &u16| register.class != RegisterClass::Byte || value <= 0xFF;
                self.registers.push((register.name(), hex_word(value).filter(fits)?));
            }
        }
        Some(())
    }
}

fn hex_number(text: &str) -> Option<u32> {
    let text = text.trim();
    let digits = text.strip_suffix('h').or_else(|| text.strip_prefix("0x")).unwrap_or(text);
    u32::from_str_radix(digits, 16).ok()
}

fn hex_word(text: &str) -> Option<u16> {
    hex_number(text)?.try_into().ok()
}

/// `address,bytes`, where the address is linear or `segment:offset`.
fn memory_entry(entry: &str) -> Option<(u32, Vec<u8>)> {
    let (address, bytes) = entry.split_once(',')?;
    let address = match address.split_once(':') {
        Some((segment, offset)) => {
            u32::from(hex_word(segment)?) * 16 + u32::from(hex_word(offset)?)
        }
        None => hex_number(address).filter(|&address| address < 1 << 20)?,
    };
    let digits: Option<Vec<u32>> =
        bytes.chars().filter(|&own| own != ' ').map(|own| own.to_digit(16)).collect();
    let digits = digits.filter(|digits| digits.len() % 2 == 0)?;
    Some((address, digits.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect()))
}

impl Translator<'_, '_> {
    pub(crate) fn emu8086_directive(&mut self, line: Scanner) -> Attempt {
        let inside = &line.rest()[1..];
        let Some(length) =
            inside.iter().position(|&byte| byte == b'#').filter(|&length| length > 0)
        else {
            return Err(advice::stray_text(line.rest(), line.range_of_rest()).into());
        };
        let range = line.passage.range(line.token.start..line.token.start + length + 2);
        if !self.is_emu8086() {
            return Err(refusal(
                range,
                "this directive is emu8086's",
                "build with `--dialect emu8086`",
            ));
        }
        self.asm.hold(length)?;
        let directive = ::text::decode(&inside[..length]).to_ascii_lowercase();
        let (name, value) = directive.split_once('=').unwrap_or((&directive, ""));
        if name.trim() == "fasm" {
            let message = "this source is for FASM, which lab86 lacks";
            return Err(refusal(range, message, "remove this line; NASM's syntax is the nearest"));
        }
        if OutputKind::named(name.trim().as_bytes()).is_none()
            && self.plan.presets.apply(name.trim(), value.trim()).is_none()
        {
            let fix = "they look like `#make_com#`, `#start=robot.exe#` and `#AX=1F00#`";
            self.warn(range, "this is none of emu8086's directives, and has no effect", fix);
        }
        Ok(())
    }
}
