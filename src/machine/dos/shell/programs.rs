//! Commands that are not built in: programs and batch files, and failing those, the host's tools.

use super::commands;
use super::interpreter::{Done, Interpreter, fail};
use super::state::{Task, Work};
use super::words::{skip_separators, split_before, to_upper};
use crate::dos::drive::Drive;
use crate::dos::environment::is_comspec;
use crate::dos::error::DosError;
use crate::dos::flow::{Next, TOOLS, ToolRequest, resume};
use crate::dos::loader::Bequest;
use crate::dos::paths::DosPath;
use crate::dos::process;
use crate::dos::psp::MAX_TAIL;
use crate::dos::state::{Dos, now};
use text::cp437::{encode, glyphs};

/// In the order in which they are tried.
const EXTENSIONS: [&[u8]; 3] = [b".COM", b".EXE", b".BAT"];

impl Dos {
    /// Ends the [`ToolRequest`] in hand, with what it has to say.
    pub(crate) fn finish_tool(&mut self, output: &str, errorlevel: u8) {
        if let Some(shell) = self.shells.last_mut()
            && let Some(task @ Task::Tool(_)) = shell.tasks.front_mut()
        {
            *task = Task::Print(
                output.lines().flat_map(|line| encode(&format!("{line}\r\n"))).collect(),
            );
            shell.errorlevel = errorlevel;
        }
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn run_external(&mut self, command: &[u8], is_call: bool) -> Done {
        let (name, tail) =
            split_before(skip_separators(command), |byte| b" \t,;=/".contains(&byte));
        self.shell.could_not_run = true;
        match self.find_program(name)? {
            Some(path) if path.name().is_some_and(|name| name.extension() == b"BAT") => {
                return self.start_batch(&path, name, tail, is_call);
            }
            Some(_) if tail.len() > MAX_TAIL => {
                return fail(format!(
                    "Line too long: a program's arguments may take {MAX_TAIL} characters"
                ));
            }
            Some(path) => self.shell.work.push(Work::Run(path, tail.to_vec())),
            None => self.run_stand_in(name, tail)?,
        }
        self.shell.could_not_run = false;
        Ok(())
    }

    /// What a PC would have as programs.
    fn run_stand_in(&mut self, name: &[u8], tail: &[u8]) -> Done {
        let upper = to_upper(name);
        let stem = upper.strip_suffix(b".EXE").or(upper.strip_suffix(b".COM")).unwrap_or(&upper);
        // A course's batch file names the folder in which its author had the tool.
        let last_name = stem.rsplit(|byte| b"\\:".contains(byte)).next().unwrap_or_default();
        if let Some((tool, _)) = TOOLS.iter().find(|(tool, _)| tool.as_bytes() == last_name) {
            return self.request_tool(tool, tail);
        }
        match stem {
            b"CHOICE" => self.choice(tail),
            b"HELP" => self.say(&commands::help()),
            _ => match self
                .dos
                .typed_path(&[name, b".COM"].concat())
                .or_else(|_| self.dos.typed_path(name))
            {
                Ok(path) if is_comspec(&path) => {
                    self.shell.work.push(Work::Run(path, tail.to_vec()));
                    Ok(())
                }
                _ => fail(format!("Bad command or file name - {}", glyphs(name))),
            },
        }
    }

    fn request_tool(&mut self, tool: &'static str, mut tail: &[u8]) -> Done {
        let mut arguments = Vec::new();
        while let (word @ [_, ..], rest) =
            split_before(tail.trim_ascii_start(), |byte| byte.is_ascii_whitespace())
        {
            arguments.push(glyphs(word).replace('"', ""));
            tail = rest;
        }
        self.dos.tool_stamp = now(self.call);
        let directory = self.dos.directory.clone();
        self.shell.tasks.push_back(Task::Tool(Box::new(ToolRequest {
            tool,
            arguments,
            directory,
        })));
        Ok(())
    }

    /// Looks in the current directory and then, for a bare name, along PATH.
    fn find_program(&mut self, name: &[u8]) -> Done<Option<DosPath>> {
        let name: Vec<u8> = name.iter().copied().filter(|&byte| byte != b'"').collect();
        let has_extension = EXTENSIONS.iter().any(|extension| to_upper(&name).ends_with(extension));
        let extensions = if has_extension { &[&b""[..]][..] } else { &EXTENSIONS };
        let environment = self.environment()?;
        let path =
            environment.get(b"PATH").filter(|_| !name.iter().any(|byte| b"\\:".contains(byte)));
        let directories =
            path.unwrap_or_default().split(|&byte| byte == b';').filter(|part| !part.is_empty());
        for directory in std::iter::once(Vec::new())
            .chain(directories.map(|directory| [directory, b"\\"].concat()))
        {
            for extension in extensions {
                if let Ok(path) = self.dos.typed_path(&[&directory[..], &name, extension].concat())
                    && self.dos.drive.entry(&path).is_ok_and(|entry| !entry.is_directory())
                {
                    return Ok(Some(path));
                }
            }
        }
        Ok(None)
    }

    pub(super) fn run_program(&mut self, path: &DosPath, tail: Vec<u8>) -> Done<Next> {
        let back = resume::SHELL_AFTER_CHILD.address();
        let arguments = Bequest::new(self.environment()?, tail, back);
        let loaded = self.dos.load_child(self.call, path, &arguments);
        self.shell.could_not_run = loaded.is_err();
        let loaded = match loaded {
            Ok(loaded) => loaded,
            Err(DosError::InsufficientMemory) => {
                return fail(format!("Program too big to fit in memory - {path}"));
            }
            Err(error) => return fail(format!("{error} - {path}")),
        };
        // The frame that a program's `int 21h` would have left.
        for word in [self.call.flags_word(), back.segment, back.offset] {
            self.call.push(word);
        }
        Ok(process::run(self.call, &loaded))
    }
}
