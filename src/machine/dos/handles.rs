//! Open files. A handle indexes its program's job file table, in the PSP, whose bytes index the one
//! system file table. Duplicates and heirs so share a position.

use super::drive::{DirEntry, Stamp, attribute};
use super::error::{DosError, DosResult};
use super::paths::DosPath;
use super::psp::{self, Psp};
use super::{Dos, Streams, now};
use crate::bios::Call;
use crate::memory::Far;
use std::sync::Arc;

/// A job file table's mark for a closed handle, and so also the limit on open files.
pub const UNUSED: u8 = 0xFF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle(pub u16);

impl Handle {
    pub const INPUT: Self = Self(0);
    pub const OUTPUT: Self = Self(1);
    pub const AUXILIARY: Self = Self(3);
    pub const PRINTER: Self = Self(4);
}

/// How a file is opened, as AH=3Dh takes it in AL.
#[derive(Clone, Copy)]
pub struct Mode(pub u8);

impl Mode {
    pub const READ: Self = Self(0);
    pub const WRITE: Self = Self(1);
    pub const READ_WRITE: Self = Self(2);

    fn access(self) -> u8 {
        self.0 & 7
    }

    pub fn checked(self) -> DosResult<Self> {
        if self.access() <= Self::READ_WRITE.0 { Ok(self) } else { Err(DosError::InvalidAccess) }
    }

    pub fn reads(self) -> bool {
        self.access() != Self::WRITE.0
    }

    pub fn writes(self) -> bool {
        self.access() != Self::READ.0
    }

    fn is_inherited(self) -> bool {
        self.0 & 0x80 == 0
    }
}

#[derive(Clone)]
pub enum Target {
    /// CON. What is written to the first standard output is collected as well as shown.
    Console {
        collected: bool,
    },
    Nul,
    /// A port or the clock device: nothing is attached, so it acts as NUL does.
    Unattached,
    /// Standard input that the host redirected, or a pipe of the shell's.
    Bytes(Arc<[u8]>),
    /// Standard output that the host redirected.
    Collected,
    /// A pipe of the shell's, while it fills.
    Pipe(Vec<u8>),
    File(DosPath),
}

impl Target {
    pub fn is_device(&self) -> bool {
        matches!(self, Self::Console { .. } | Self::Nul | Self::Unattached)
    }

    /// A device goes by its name in any directory, and with any extension.
    pub fn at(path: &DosPath) -> Self {
        match path.name().filter(|name| name.is_device()).as_ref().map(|name| name.stem()) {
            Some(b"CON") => Self::Console { collected: false },
            Some(b"NUL") => Self::Nul,
            Some(_) => Self::Unattached,
            None => Self::File(path.clone()),
        }
    }
}

#[derive(Clone)]
pub struct OpenFile {
    pub target: Target,
    pub mode: Mode,
    pub position: u32,
    pub is_written: bool,
    /// A date that the program set, which later writes keep.
    pub set_stamp: Option<Stamp>,
    /// It was created read-only, which must not stop this handle's writes.
    locks_on_close: bool,
    handles: u32,
}

impl OpenFile {
    pub fn new(target: Target, mode: Mode) -> Self {
        Self {
            target,
            mode,
            position: 0,
            is_written: false,
            set_stamp: None,
            locks_on_close: false,
            handles: 0,
        }
    }
}

#[derive(Clone)]
pub struct FileTable {
    files: Vec<Option<OpenFile>>,
}

impl FileTable {
    /// Where handles 0 to 4 lead in a new table.
    const STANDARD: [u8; 5] = [3, 4, 1, 0, 2];

    pub fn new(streams: Streams) -> Self {
        let console = Target::Console { collected: false };
        let input = streams.stdin.map_or(console.clone(), |bytes| Target::Bytes(bytes.into()));
        let output = if streams.redirect_stdout {
            Target::Collected
        } else {
            Target::Console { collected: true }
        };
        let targets = [Target::Unattached, console, Target::Unattached, input, output];
        Self { files: targets.map(|target| Some(OpenFile::new(target, Mode::READ_WRITE))).into() }
    }

    fn get(&mut self, index: u8) -> Option<&mut OpenFile> {
        self.files.get_mut(usize::from(index))?.as_mut()
    }

    fn unused_index(&mut self) -> DosResult<u8> {
        (0..UNUSED).find(|&index| self.get(index).is_none()).ok_or(DosError::TooManyOpenFiles)
    }

    pub fn follow_rename(&mut self, from: &DosPath, to: &DosPath) {
        for file in self.files.iter_mut().flatten() {
            if let Target::File(path) = &mut file.target {
                path.follow_rename(from, to);
            }
        }
    }

    /// Points a job file table's `slot` at the open file `index`.
    fn attach(&mut self, call: &mut Call, slot: Far, index: u8) {
        if let Some(file) = self.get(index) {
            file.handles = file.handles.saturating_add(1);
            call.set_byte(slot, index);
        }
    }
}

impl Dos {
    /// The handle's place in the job file table, and the open file's index that it holds.
    fn look_up(&mut self, call: &Call, handle: Handle) -> DosResult<(Far, u8)> {
        let slot = self.psp.slot(call, handle).ok_or(DosError::InvalidHandle)?;
        let index = call.memory.peek(slot.linear());
        self.files.get(index).map(|_| (slot, index)).ok_or(DosError::InvalidHandle)
    }

    pub(super) fn file(&mut self, call: &Call, handle: Handle) -> DosResult<&mut OpenFile> {
        let (_, index) = self.look_up(call, handle)?;
        self.files.get(index).ok_or(DosError::InvalidHandle)
    }

    pub(super) fn is_console(&mut self, call: &Call, handle: Handle) -> bool {
        self.file(call, handle).is_ok_and(|file| matches!(file.target, Target::Console { .. }))
    }

    fn unused_handle(&self, call: &Call) -> DosResult<(Handle, Far)> {
        let mut slots = self
            .psp
            .handles(call)
            .filter_map(|handle| Some((handle, self.psp.slot(call, handle)?)));
        slots
            .find(|(_, slot)| call.memory.peek(slot.linear()) == UNUSED)
            .ok_or(DosError::TooManyOpenFiles)
    }

    pub(super) fn open_standard_handles(&mut self, call: &mut Call) {
        for (handle, index) in (0..).map(Handle).zip(FileTable::STANDARD) {
            if let Some(slot) = self.psp.slot(call, handle) {
                self.files.attach(call, slot, index);
            }
        }
    }

    pub(super) fn open_target(
        &mut self,
        call: &mut Call,
        target: Target,
        mode: Mode,
    ) -> DosResult<Handle> {
        let ((handle, slot), index) = (self.unused_handle(call)?, self.files.unused_index()?);
        let files = &mut self.files.files;
        files.resize(files.len().max(usize::from(index) + 1), None);
        files[usize::from(index)] = Some(OpenFile::new(target, mode));
        self.files.attach(call, slot, index);
        Ok(handle)
    }

    /// What the drive has at `path`; a device is found in every directory that exists.
    pub(super) fn entry(&mut self, path: &DosPath) -> DosResult<DirEntry> {
        let Some(device) = path.name().filter(|name| name.is_device()) else {
            return self.drive.entry(path);
        };
        self.check_directory(&path.parent())?;
        Ok(DirEntry::new(device.with_extension(b""), attribute::DEVICE, Stamp::default()))
    }

    pub(super) fn open(
        &mut self,
        call: &mut Call,
        path: &DosPath,
        mode: Mode,
    ) -> DosResult<Handle> {
        let entry = self.entry(path)?;
        if entry.is_directory() || mode.writes() && !entry.is_writable() {
            return Err(DosError::AccessDenied);
        }
        self.open_target(call, Target::at(path), mode)
    }

    /// Leaves an empty file at `path`, unless that is a device.
    pub(super) fn make_empty(
        &mut self,
        call: &mut Call,
        path: &DosPath,
        attributes: u8,
    ) -> DosResult {
        if attributes & (attribute::VOLUME_LABEL | attribute::DIRECTORY) != 0 {
            return Err(DosError::AccessDenied);
        }
        if Target::at(path).is_device() {
            return self.entry(path).map(drop);
        }
        let denied =
            |error| if error == DosError::DiskFull { DosError::AccessDenied } else { error };
        self.drive.create_or_truncate(path, now(call)).map_err(denied)?;
        match attributes & (attribute::HIDDEN | attribute::SYSTEM) {
            0 => Ok(()),
            attributes => self.drive.set_attributes(path, attributes | attribute::ARCHIVE),
        }
    }

    pub(super) fn create(
        &mut self,
        call: &mut Call,
        path: &DosPath,
        attributes: u8,
    ) -> DosResult<Handle> {
        // The handle comes first, so that a lack of them destroys nothing.
        let handle = self.open_target(call, Target::at(path), Mode::READ_WRITE)?;
        if let Err(error) = self.make_empty(call, path, attributes) {
            self.close(call, handle)?;
            return Err(error);
        }
        self.file(call, handle)?.locks_on_close = attributes & attribute::READ_ONLY != 0;
        Ok(handle)
    }

    pub(super) fn close(&mut self, call: &mut Call, handle: Handle) -> DosResult {
        let (slot, index) = self.look_up(call, handle)?;
        let file = self.file(call, handle)?;
        file.handles = file.handles.saturating_sub(1);
        let is_last = file.handles == 0;
        call.set_byte(slot, UNUSED);
        // The standard files stay, so that a program that miscounts cannot take the console away.
        if is_last
            && usize::from(index) >= FileTable::STANDARD.len()
            && let Some(file) = self.files.files[usize::from(index)].take()
            && let (true, Target::File(path)) = (file.locks_on_close, file.target)
        {
            let attributes = self.drive.entry(&path)?.attributes;
            self.drive.set_attributes(&path, attributes | attribute::READ_ONLY)?;
        }
        Ok(())
    }

    pub(super) fn close_all_handles(&mut self, call: &mut Call) {
        for handle in self.psp.handles(call) {
            // Most are not open.
            self.close(call, handle).ok();
        }
    }

    pub(super) fn duplicate(&mut self, call: &mut Call, handle: Handle) -> DosResult<Handle> {
        let ((_, index), (copy, slot)) = (self.look_up(call, handle)?, self.unused_handle(call)?);
        self.files.attach(call, slot, index);
        Ok(copy)
    }

    /// Makes `copy` lead where `handle` does, closing it first.
    pub(super) fn redirect(&mut self, call: &mut Call, handle: Handle, copy: Handle) -> DosResult {
        let (_, index) = self.look_up(call, handle)?;
        let slot = self.psp.slot(call, copy).ok_or(DosError::InvalidHandle)?;
        if copy != handle {
            self.close(call, copy).ok();
            self.files.attach(call, slot, index);
        }
        Ok(())
    }

    pub(super) fn bequeath_handles(&mut self, call: &mut Call, child: Psp) {
        for handle in (0..psp::HANDLES).map(Handle) {
            if self.file(call, handle).is_ok_and(|file| file.mode.is_inherited())
                && let (Ok((_, index)), Some(slot)) =
                    (self.look_up(call, handle), child.slot(call, handle))
            {
                self.files.attach(call, slot, index);
            }
        }
    }
}
