//! DOS 5, for one drive and one console.
//!
//! [`dispatch`] lists every service. What programs look for (PSPs, handle tables, memory blocks,
//! environments) lives in guest memory, and the rest in [`Dos`]. The screen and the keyboard are
//! reached only through the BIOS, and files only through a [`Drive`].
//!
//! Not emulated: sectors and FATs, file sharing and locks, critical errors (INT 24h is never raised),
//! installable device drivers, and upper memory.

mod arena;
mod characters;
mod console;
mod country;
mod directories;
mod dispatch;
pub mod drive;
mod environment;
mod error;
mod executable;
mod fcb;
mod files;
mod find;
mod flow;
mod handles;
mod hooks;
mod interrupts;
mod ioctl;
mod loader;
mod name;
mod paths;
mod process;
mod psp;
mod shell;
mod system;
mod tables;
#[cfg(test)]
mod tests;
mod transfer;

pub use drive::{Drive, JournalDrive, MemoryDrive};
pub use error::{DosError, DosResult};
pub use executable::LoadError;
pub use name::Name;
pub use paths::DosPath;
pub use shell::{Tool, ToolRequest};

use crate::bios::rom::Entry;
use crate::bios::{Call, Outcome};
use crate::memory::Far;
use drive::Stamp;
use psp::Psp;

/// The largest file that [`Dos::read_file`] takes in whole.
pub const MAX_WHOLE_FILE: u32 = 64 << 20;

/// Where the first program's standard input and output lead.
#[derive(Clone, Debug, Default)]
pub struct Streams {
    /// Acts as `<`.
    pub stdin: Option<Vec<u8>>,
    /// Acts as `>`: standard output is collected without being shown.
    pub redirect_stdout: bool,
}

#[derive(Clone, Debug)]
pub enum Launch {
    /// A .com or MZ image, which need not be on the drive. `name` is its host path below the root,
    /// and `tail` goes into the PSP as it is, so it usually starts with a blank.
    Program { name: String, image: Vec<u8>, tail: Vec<u8> },
    /// The shell: it runs `commands` and ends with the last errorlevel, or else prompts.
    Shell { commands: Option<Vec<String>> },
}

/// How an entry into DOS ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Service(Outcome),
    /// The first program, or the shell, has ended.
    Exit(u8),
    /// A read of a character found the end of redirected input, where DOS waits for ever.
    InputEnded,
    /// Serve this, call [`Dos::finish_tool`], and enter at CS:IP again.
    Tool(ToolRequest),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Offset 0 of the file's image is at `load_segment`:0000, so a .com's is its PSP plus 10h.
    Loaded {
        psp: u16,
        load_segment: u16,
        path: String,
        is_exe: bool,
    },
    Ended {
        psp: u16,
        resident: bool,
        code: u8,
    },
}

#[derive(Clone)]
pub struct Dos {
    drive: Box<dyn Drive>,
    directory: DosPath,
    files: handles::FileTable,
    fcb_paths: fcb::OpenPaths,
    searches: find::Searches,
    /// How many directory entries the running service has had listed.
    listed: usize,
    console: console::Console,
    detours: Vec<hooks::Detour>,
    shells: Vec<shell::Shell>,
    psp: Psp,
    /// The program whose end is the end of the run.
    first_psp: Psp,
    /// The disk transfer area.
    dta: Far,
    /// For AH=4Dh: the last child's code, and above it how the child ended.
    return_code: u16,
    last_error: Option<DosError>,
    settings: system::Settings,
    /// What the first standard output has got, and nobody has taken yet.
    output: Vec<u8>,
    output_length: u64,
    events: Vec<Event>,
    /// The date of what [`Self::write_file`] writes: that of the last tool request.
    tool_stamp: Stamp,
}

impl Dos {
    pub fn new(drive: Box<dyn Drive>, streams: Streams) -> Self {
        Self {
            drive,
            directory: DosPath::default(),
            files: handles::FileTable::new(streams),
            fcb_paths: fcb::OpenPaths::default(),
            searches: find::Searches::default(),
            listed: 0,
            console: console::Console::default(),
            detours: Vec::new(),
            shells: Vec::new(),
            psp: Psp::default(),
            first_psp: Psp::default(),
            dta: Far::default(),
            return_code: 0,
            last_error: None,
            settings: system::Settings::default(),
            output: Vec::new(),
            output_length: 0,
            events: Vec::new(),
            tool_stamp: Stamp::default(),
        }
    }

    /// Installs DOS in memory, loads what is to run, and sets the registers for it.
    pub fn start(&mut self, call: &mut Call, launch: Launch) -> Result<(), LoadError> {
        tables::install(call);
        self.load_first_shell(call)?;
        match launch {
            Launch::Program { name, image, tail } => {
                self.load_first_program(call, &name, &image, tail)
            }
            Launch::Shell { commands } => {
                self.shells.push(shell::Shell::first(self.psp, commands));
                Ok(())
            }
        }
    }

    /// `None` if the entry is not DOS's.
    pub fn serve(&mut self, entry: Entry, call: &mut Call) -> Option<Reply> {
        if entry == flow::resume::AFTER_HOOK {
            return Some(self.end_detour(call));
        }
        let next = dispatch::enter(self, entry, call)?.unwrap_or_else(|next| next);
        call.add_work(std::mem::take(&mut self.listed) * drive::REQUEST_WORK);
        Some(self.show_then(call, entry, next))
    }

    /// What has been written to the first standard output since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.output)
    }

    /// How much has been written to the first standard output in all.
    pub fn output_length(&self) -> u64 {
        self.output_length
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    pub fn drive_mut(&mut self) -> &mut dyn Drive {
        self.drive.as_mut()
    }

    pub fn replace_drive(&mut self, drive: Box<dyn Drive>) {
        self.drive = drive;
    }

    /// A whole file, by a path as [`Self::resolve`] takes it.
    pub fn read_file(&mut self, path: &str) -> Result<Vec<u8>, DosError> {
        let path = self.resolve(path)?;
        match self.drive.entry(&path)? {
            entry if entry.is_directory() => Err(DosError::AccessDenied),
            entry if entry.size > MAX_WHOLE_FILE => Err(DosError::InsufficientMemory),
            entry => self.drive.read(&path, 0, entry.size as usize),
        }
    }

    /// Makes or replaces a whole file, by a path as [`Self::resolve`] takes it.
    pub fn write_file(&mut self, path: &str, bytes: &[u8]) -> Result<(), DosError> {
        let path = self.resolve(path)?;
        if path.name().is_some_and(|name| name.is_device()) {
            return Ok(());
        }
        self.drive.create_or_truncate(&path, self.tool_stamp)?;
        let written = self.drive.write(&path, 0, bytes, self.tool_stamp)?;
        if written == bytes.len() { Ok(()) } else { Err(DosError::DiskFull) }
    }
}

fn now(call: &mut Call) -> Stamp {
    crate::bios::clock::now(call).into()
}
