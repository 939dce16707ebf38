//! The shell's variables, which live in its environment in guest memory, and the prompt.

use super::interpreter::{Done, Interpreter, MAX_LINE, fail};
use super::words::{skip_separators, to_upper};
use crate::bios::clock;
use crate::dos::arena;
use crate::dos::characters::ESCAPE;
use crate::dos::environment::{COMSPEC, Environment};
use crate::memory::Far;
use text::cp437::encode;

pub const VERSION: &str = "lab86 DOS version 5.00";

/// Fills in `%NAME%` and, given a batch file's `arguments`, `%0` to `%9` and `%%`. Outside a batch
/// file, a `%` that names nothing stays.
pub fn expand(
    line: &[u8],
    environment: &Environment,
    arguments: Option<&[Vec<u8>]>,
) -> Done<Vec<u8>> {
    let (mut expanded, mut rest) = (Vec::new(), line);
    while !rest.is_empty() {
        let name = rest
            .strip_prefix(b"%")
            .and_then(|after| Some(&after[..after.iter().position(|&byte| byte == b'%')?]));
        let variable = name.map(|name| (environment.get(&to_upper(name)), name.len() + 2));
        let (text, used): (&[u8], usize) = match (rest, arguments, variable) {
            ([b'%', b'%', ..], Some(_), _) => (b"%", 2),
            ([b'%', digit @ b'0'..=b'9', ..], Some(arguments), _) => {
                (arguments.get(usize::from(digit - b'0')).map_or(&[], Vec::as_slice), 2)
            }
            (_, _, Some((Some(value), used))) => (value, used),
            (_, Some(_), Some((None, used))) => (&[], used),
            ([b'%', ..], Some(_), None) => (&[], 1),
            _ => (&rest[..1], 1),
        };
        expanded.extend(text);
        rest = &rest[used..];
        if expanded.len() > MAX_LINE {
            return fail(format!("Line too long: the limit is {MAX_LINE} characters"));
        }
    }
    Ok(expanded)
}

impl Interpreter<'_, '_> {
    pub(super) fn environment(&mut self) -> Done<Environment> {
        Ok(Environment::read(self.call, self.shell.psp.environment(self.call))?)
    }

    fn set_variable(&mut self, name: &[u8], value: &[u8]) -> Done {
        let (segment, mut environment) =
            (self.shell.psp.environment(self.call), self.environment()?);
        environment.set(name, value);
        let (bytes, room) =
            (environment.to_bytes(COMSPEC), usize::from(arena::size_of(self.call, segment)?) * 16);
        if bytes.len() > room {
            return fail(format!("Out of environment space: there are {room} bytes"));
        }
        self.call.set_bytes(Far::new(segment, 0), &bytes);
        Ok(())
    }

    pub(super) fn set(&mut self, text: &[u8]) -> Done {
        let text = text.trim_ascii_start();
        match text.iter().position(|&byte| byte == b'=') {
            Some(at @ 1..) => return self.set_variable(&to_upper(&text[..at]), &text[at + 1..]),
            None if text.is_empty() => {}
            _ => return fail("Syntax error: use SET NAME=VALUE"),
        }
        self.environment()?.strings.iter().for_each(|string| self.print_line(string));
        Ok(())
    }

    pub(super) fn path(&mut self, text: &[u8]) -> Done {
        if !text.trim_ascii().is_empty() {
            return self.set_variable(b"PATH", &to_upper(skip_separators(text).trim_ascii()));
        }
        let line = self.environment()?.get(b"PATH").map(|path| [b"PATH=", path].concat());
        self.print_line(line.as_deref().unwrap_or(b"No Path"));
        Ok(())
    }

    pub(super) fn prompt(&mut self, text: &[u8]) -> Done {
        self.set_variable(b"PROMPT", skip_separators(text))
    }

    pub(super) fn today(&mut self) -> String {
        clock::now(self.call).strftime("%a %m-%d-%Y").to_string()
    }

    pub(super) fn time_of_day(&mut self) -> String {
        clock::now(self.call).strftime("%k:%M:%S%.2f").to_string()
    }

    pub(super) fn show_prompt(&mut self) {
        let environment = self.environment().unwrap_or_else(|_| Environment::initial());
        let mut format = environment.get(b"PROMPT").unwrap_or(b"$P$G").iter().copied();
        let mut prompt = Vec::new();
        while let Some(byte) = format.next() {
            if byte != b'$' {
                prompt.push(byte);
                continue;
            }
            prompt.extend(match format.next().unwrap_or(0).to_ascii_uppercase() {
                b'P' => self.dos.directory.to_bytes(),
                b'D' => encode(&self.today()),
                b'T' => encode(&self.time_of_day()),
                b'V' => encode(VERSION),
                b'N' => vec![b'C'],
                b'G' => vec![b'>'],
                b'L' => vec![b'<'],
                b'B' => vec![b'|'],
                b'Q' => vec![b'='],
                b'$' => vec![b'$'],
                b'E' => vec![ESCAPE],
                b'H' => b"\x08 \x08".to_vec(),
                b'_' => b"\r\n".to_vec(),
                _ => Vec::new(),
            });
        }
        self.print(&prompt);
    }
}
