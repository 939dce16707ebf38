//! Drive C:, as DOS sees it.
//!
//! A drive has no open files: each request names its path and offset. That lets a machine be
//! cloned at any moment, and makes a journal of answers enough to replay a run.

mod journal;
mod memory;
mod meter;
#[cfg(test)]
mod tests;

pub use journal::JournalDrive;
pub use memory::MemoryDrive;
pub(super) use meter::Meter;
pub use meter::{Cap, Excess};

use super::error::{DosError, DosResult};
use super::name::Name;
use super::paths::DosPath;
use crate::calendar::DateTime;
use std::sync::Arc;

/// A write past this size finds the disk full.
pub const MAX_FILE_SIZE: u32 = i32::MAX as u32;

// What drive C: says of itself.
pub const SECTOR_SIZE: u16 = 512;
pub const SECTORS_PER_CLUSTER: u8 = 32;
pub const CLUSTERS: u16 = 0x7FFD;
pub const VOLUME_LABEL: &[u8; 11] = b"LAB86      ";

pub mod attribute {
    pub const READ_ONLY: u8 = 0x01;
    pub const HIDDEN: u8 = 0x02;
    pub const SYSTEM: u8 = 0x04;
    pub const VOLUME_LABEL: u8 = 0x08;
    pub const DIRECTORY: u8 = 0x10;
    pub const ARCHIVE: u8 = 0x20;
    pub const DEVICE: u8 = 0x40;
    /// Those that a program may change.
    pub const SETTABLE: u8 = READ_ONLY | HIDDEN | SYSTEM | ARCHIVE;
}

/// When a file was last written, packed as in a directory entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub date: u16,
    pub time: u16,
}

impl Stamp {
    const FIRST_YEAR: i16 = 1980;

    /// `None` if the fields make no real date.
    pub fn to_date_time(self) -> Option<DateTime> {
        let field = |word: u16, shift: u16, bits: u16| (word >> shift & ((1 << bits) - 1)) as i8;
        let (date, time) = (self.date, self.time);
        let year = Self::FIRST_YEAR + (date >> 9) as i16;
        let (hour, minute, second) = (field(time, 11, 5), field(time, 5, 6), field(time, 0, 5) * 2);
        DateTime::new(year, field(date, 5, 4), field(date, 0, 5), hour, minute, second, 0).ok()
    }
}

impl From<DateTime> for Stamp {
    fn from(when: DateTime) -> Self {
        let year = (when.year() - Self::FIRST_YEAR).clamp(0, 127) as u16;
        Self {
            date: year << 9 | (when.month() as u16) << 5 | when.day() as u16,
            time: (when.hour() as u16) << 11
                | (when.minute() as u16) << 5
                | (when.second() as u16 / 2),
        }
    }
}

impl Default for Stamp {
    fn default() -> Self {
        crate::calendar::DEFAULT_START.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirEntry {
    pub name: Name,
    /// What the host calls it, if `name` is an alias.
    pub long_name: Option<Arc<str>>,
    pub attributes: u8,
    pub size: u32,
    pub stamp: Stamp,
}

impl DirEntry {
    pub(super) fn new(name: Name, attributes: u8, stamp: Stamp) -> Self {
        Self { name, long_name: None, attributes, size: 0, stamp }
    }

    pub fn is_directory(&self) -> bool {
        self.attributes & attribute::DIRECTORY != 0
    }

    /// Whether it is a file that may be written or deleted.
    pub(super) fn is_writable(&self) -> bool {
        self.attributes & (attribute::DIRECTORY | attribute::READ_ONLY) == 0
    }
}

/// A missing last name is [`DosError::FileNotFound`], and a missing directory on the way to it is
/// [`DosError::PathNotFound`]. DOS, not the drive, enforces the read-only attribute.
pub trait Drive: Send {
    fn entry(&mut self, path: &DosPath) -> DosResult<DirEntry>;
    /// Sorted by name, without `.` and `..`.
    fn list(&mut self, directory: &DosPath) -> DosResult<Vec<DirEntry>>;
    /// Up to `length` bytes: fewer only at the end of the file.
    fn read(&mut self, path: &DosPath, offset: u32, length: usize) -> DosResult<Vec<u8>>;
    /// Returns how many bytes there was room for.
    fn write(&mut self, path: &DosPath, offset: u32, bytes: &[u8], now: Stamp) -> DosResult<usize>;
    fn resize(&mut self, path: &DosPath, size: u32, now: Stamp) -> DosResult;
    /// Makes an empty file, where nothing has that name.
    fn create(&mut self, path: &DosPath, now: Stamp) -> DosResult;
    fn make_directory(&mut self, path: &DosPath, now: Stamp) -> DosResult;
    /// Removes a file or an empty directory.
    fn remove(&mut self, path: &DosPath) -> DosResult;
    /// Moves a file or directory to where nothing has that name.
    fn rename(&mut self, from: &DosPath, to: &DosPath) -> DosResult;
    fn set_attributes(&mut self, path: &DosPath, attributes: u8) -> DosResult;
    fn set_stamp(&mut self, path: &DosPath, stamp: Stamp) -> DosResult;
    fn free_bytes(&mut self) -> u64;
    fn clone_box(&self) -> Box<dyn Drive>;

    /// Forgets the answers that were recorded after this point, if the drive keeps any.
    fn cut_journal(&mut self) {}

    /// Leaves an empty file at `path`, whether or not there was one.
    fn create_or_truncate(&mut self, path: &DosPath, now: Stamp) -> DosResult {
        match self.entry(path) {
            Ok(entry) if entry.is_writable() => self.resize(path, 0, now),
            Ok(_) => Err(DosError::AccessDenied),
            Err(DosError::FileNotFound) => self.create(path, now),
            Err(error) => Err(error),
        }
    }
}

impl Clone for Box<dyn Drive> {
    fn clone(&self) -> Self {
        self.clone_box()
    }
}
