//! `<`, `>`, `>>` and `|`. As in DOS, the stages of a pipeline run one after the other.

use super::interpreter::{Done, Interpreter, fail};
use super::state::{Displaced, Stage, Work};
use super::words::{first_word, is_separator, split_before};
use crate::dos::error::DosError;
use crate::dos::handles::{FileTarget, Handle, OpenMode, UNUSED};

impl Interpreter<'_, '_> {
    pub(super) fn run_line(&mut self, line: &[u8]) -> Done {
        let line = line.trim_ascii_start();
        let mut rest = line.strip_prefix(b"@").unwrap_or(line);
        // An arrow in a remark must not empty a file.
        if first_word(rest).0.eq_ignore_ascii_case(b"rem") || rest.starts_with(b":") {
            return Ok(());
        }
        let mut stages = Vec::new();
        loop {
            let (text, after) = split_before(rest, |byte| byte == b'|');
            let (reads_pipe, fills_pipe) = (!stages.is_empty(), !after.is_empty());
            stages.push(Work::Stage(Stage { text: text.to_vec(), reads_pipe, fills_pipe }));
            let Some(after) = after.get(1..) else { break };
            rest = after;
        }
        self.shell.work.extend(stages.into_iter().rev());
        Ok(())
    }

    pub(super) fn run_stage(&mut self, stage: Stage) -> Done {
        let piped = std::mem::take(&mut self.shell.piped);
        if stage.reads_pipe {
            let pipe =
                self.dos.open_target(self.call, FileTarget::Bytes(piped.into()), OpenMode::READ)?;
            self.displace(Handle::INPUT, pipe)?;
        }
        if stage.fills_pipe {
            let pipe =
                self.dos.open_target(self.call, FileTarget::Pipe(Vec::new()), OpenMode::WRITE)?;
            self.displace(Handle::OUTPUT, pipe)?;
        }
        let (mut command, mut rest) = (Vec::new(), &stage.text[..]);
        loop {
            let (text, after) = split_before(rest, |byte| matches!(byte, b'<' | b'>'));
            command.extend(text);
            if after.is_empty() {
                break;
            }
            let (arrow, after) = after.split_at(if after.starts_with(b">>") { 2 } else { 1 });
            let name;
            (name, rest) = split_before(after.trim_ascii_start(), |byte| {
                is_separator(byte) || b"<>".contains(&byte)
            });
            self.redirect(arrow, name).inspect_err(|_| self.shell.could_not_run = true)?;
        }
        self.shell.work.push(Work::Command(command));
        Ok(())
    }

    fn redirect(&mut self, arrow: &[u8], name: &[u8]) -> Done {
        // Devices are often written as `NUL:`.
        let path = self.dos.typed_path(name.strip_suffix(b":").unwrap_or(name))?;
        if name.is_empty() || path.is_pattern() {
            return fail("Syntax error: one file's name must follow < or >");
        }
        let (dos, call) = (&mut *self.dos, &mut *self.call);
        let (standard, file) = match arrow {
            b"<" => (Handle::INPUT, dos.open(call, &path, OpenMode::READ)?),
            b">>" if dos.entry(&path).is_ok() => (Handle::OUTPUT, dos.open_at_end(call, &path)?),
            _ => (Handle::OUTPUT, dos.create(call, &path, 0)?),
        };
        self.displace(standard, file)
    }

    /// Moves `file` to `handle` until the command is over. What was there is kept out of the job
    /// file table, so that a child does not inherit it.
    fn displace(&mut self, handle: Handle, file: Handle) -> Done {
        let slot = |handle| self.dos.psp.slot(self.call, handle).ok_or(DosError::InvalidHandle);
        let (to, from) = (slot(handle)?, slot(file)?);
        let (index, moved) = (self.call.byte(to), self.call.byte(from));
        self.call.set_byte(from, UNUSED);
        self.call.set_byte(to, moved);
        self.shell.work.push(Work::Restore(Displaced { handle, index }));
        Ok(())
    }

    pub(super) fn restore(&mut self, Displaced { handle, index }: Displaced) -> Done {
        if let Ok(FileTarget::Pipe(bytes)) =
            self.dos.file(self.call, handle).map(|file| &mut file.target)
        {
            self.shell.piped = std::mem::take(bytes);
        }
        let closed = self.dos.close(self.call, handle);
        let slot = self.dos.psp.slot(self.call, handle).ok_or(DosError::InvalidHandle)?;
        self.call.set_byte(slot, index);
        Ok(closed?)
    }
}
