//! The character functions, AH=01h to 0Ch. They use handles 0 and 1, and so follow redirection.

pub mod ansi;
mod columns;
pub mod ctrl_c;
pub mod input;
pub mod keyboard;
mod line;
pub mod state;

use super::characters::{CTRL_Z, read_until};
use super::error::DosResult;
use super::flow::{Next, ready};
use super::handles::Handle;
use super::hooks;
use super::state::Dos;
use crate::bios::Call;
use crate::bios::rom::Entry;
use crate::cpu::Reg;
use input::InputSource;

impl Dos {
    /// Whether [`Self::print_again`] would be all in DOS's hands, and change only the cursor's place in memory.
    pub fn prints_plainly(&self, call: &Call) -> bool {
        hooks::is_unhooked(call) && self.console.ansi.is_plain()
    }

    /// Does for `text` what further calls of AH=02h or 09h would, after one that wrote it to the output.
    pub fn print_again(&mut self, call: &mut Call, text: &[u8]) {
        self.type_out(call, text);
        self.show_then(call, Entry::Vector(0x21), Next::Jump);
    }

    /// Writes to standard output. Where that is redirected, tabs become blanks, as they do on the screen.
    fn type_out(&mut self, call: &mut Call, text: &[u8]) {
        if text.contains(&b'\t') && call.board.is_full() && !self.is_console(call, Handle::OUTPUT) {
            let expanded = self.console.column.expand_tabs(text);
            return self.print(call, Handle::OUTPUT, &expanded);
        }
        text.iter().for_each(|&byte| self.console.column.advance(byte));
        self.print(call, Handle::OUTPUT, text);
    }
}

/// AH=01h: AL is the next character, which is echoed.
pub fn read_with_echo(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    let source = dos.standard_input(call);
    let character = ready!(dos.read_character(call, source));
    call.regs.set_al(character);
    dos.type_out(call, &[character]);
    Ok(Next::Return)
}

/// AH=02h: writes DL, and leaves it in AL.
pub fn write_character(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    ready!(dos.check_ctrl_c(call));
    let character = call.regs.dl();
    dos.type_out(call, &[character]);
    call.regs.set_al(if character == b'\t' { b' ' } else { character });
    Ok(Next::Return)
}

/// AH=03h: AL is the next character of AUX, once there is one.
pub fn read_auxiliary(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    let character = ready!(dos.read_one(call, Handle::AUXILIARY));
    call.regs.set_al(character.unwrap_or(CTRL_Z));
    Ok(Next::Return)
}

/// AH=04h: writes DL to AUX.
pub fn write_auxiliary(dos: &mut Dos, call: &mut Call) {
    dos.print(call, Handle::AUXILIARY, &[call.regs.dl()]);
}

/// AH=05h: writes DL to PRN.
pub fn write_printer(dos: &mut Dos, call: &mut Call) {
    dos.print(call, Handle::PRINTER, &[call.regs.dl()]);
}

/// AH=06h: writes DL or, if that is FFh, reads into AL without waiting. ZF says there was nothing.
pub fn direct(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    let character = call.regs.dl();
    if character != 0xFF {
        dos.print(call, Handle::OUTPUT, &[character]);
        call.regs.set_al(character);
        return Ok(Next::Return);
    }
    let source = dos.standard_input(call);
    let is_ready = ready!(dos.has_input(call, source));
    let character = if is_ready { ready!(dos.read_raw(call, source)) } else { 0 };
    call.regs.set_al(character);
    call.only_asks = !is_ready;
    Ok(Next::ReturnZero(!is_ready))
}

/// AH=07h: AL is the next character, even if it is Ctrl+C.
pub fn read_direct(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    let source = dos.standard_input(call);
    let character = ready!(dos.read_raw(call, source));
    call.regs.set_al(character);
    Ok(Next::Return)
}

/// AH=08h: AL is the next character.
pub fn read_without_echo(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    let source = dos.standard_input(call);
    let character = ready!(dos.read_character(call, source));
    call.regs.set_al(character);
    Ok(Next::Return)
}

/// AH=09h: writes the text at DS:DX, up to a `$`.
pub fn write_string(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    ready!(dos.check_ctrl_c(call));
    let text = read_until(call, call.regs.far(Reg::Ds, Reg::Dx), b'$', 0x1_0000);
    dos.type_out(call, &text);
    call.regs.set_al(b'$');
    Ok(Next::Return)
}

/// AH=0Ah: reads an edited line into DS:DX, whose first byte is the room in it. The second gets
/// the length, and the text follows with a closing CR, which is also in AL.
pub fn read_line(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    let buffer = call.regs.far(Reg::Ds, Reg::Dx);
    let Some(longest) = call.byte(buffer).checked_sub(1) else { return Ok(Next::Return) };
    if dos.console.editor.is_none() {
        // What the buffer holds is the template, if it is a whole line. It is often uninitialised,
        // which is no fault of the program's, so observers do not see this look.
        let old = |offset: u8| call.memory.peek(buffer.plus(1 + u16::from(offset)).linear());
        let is_line = old(0) <= longest && old(old(0) + 1) == b'\r';
        let template = (1..=old(0)).map(old).filter(|_| is_line).collect();
        dos.start_line(call, longest.into(), template);
    }
    let source = dos.standard_input(call);
    let line = ready!(dos.edit_line(call, source, Dos::type_out));
    if call.board.is_full() {
        call.regs.set_al(b'\r');
    }
    call.set_bytes(buffer.plus(1), &[&[line.len() as u8], &line[..], b"\r"].concat());
    Ok(Next::Return)
}

/// AH=0Bh: AL is FFh if a character is ready, or else 0.
pub fn input_status(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    ready!(dos.check_ctrl_c(call));
    let source = dos.standard_input(call);
    let is_ready = ready!(dos.has_input(call, source));
    call.only_asks = true;
    call.regs.set_al(if is_ready { 0xFF } else { 0 });
    Ok(Next::Return)
}

/// AH=0Ch: forgets what was typed ahead, and does the input function in AL.
pub fn flush_and_read(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    if !dos.console.has_flushed && dos.standard_input(call) == InputSource::Keyboard {
        dos.console.keyboard.flush(call);
    }
    let next = match call.regs.al() {
        0x01 => read_with_echo(dos, call)?,
        0x06 => direct(dos, call)?,
        0x07 => read_direct(dos, call)?,
        0x08 => read_without_echo(dos, call)?,
        0x0A => read_line(dos, call)?,
        _ => {
            call.regs.set_al(0);
            Next::Return
        }
    };
    dos.console.has_flushed = !matches!(next, Next::Return | Next::ReturnZero(_));
    call.only_asks = false;
    Ok(next)
}

/// INT 29h: shows AL, whatever is redirected.
pub fn fast_output(dos: &mut Dos, call: &mut Call) {
    dos.console.unshown.push(call.regs.al());
}
