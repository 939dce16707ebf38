//! Stands between DOS and its drive, so that no service or command can do work that is not counted,
//! or grow the drive past its cap.

use super::{DirEntry, Drive, MAX_FILE_SIZE, Stamp};
use crate::dos::error::{DosError, DosResult};
use crate::dos::paths::DosPath;

/// What a request, or an entry of a listing, may cost the host, in the units of
/// [`crate::bios::Call::add_work`].
const REQUEST_WORK: u64 = 1000;
/// As many files as a program is likely to write by turns.
const KNOWN_SIZES: usize = 8;

/// What a run may add to the drive. What it deletes comes back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cap {
    pub bytes: Option<u64>,
    /// Directories count too.
    pub files: Option<u64>,
}

/// The part of the [`Cap`] that a request would have passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    Bytes(u64),
    Files(u64),
}

#[derive(Clone)]
pub struct Meter {
    drive: Box<dyn Drive>,
    pub cap: Cap,
    /// These two are taken after each service.
    pub work: u64,
    pub excess: Option<Excess>,
    added_bytes: i64,
    added_files: i64,
    /// Of the files last written, the latest first, which spares each write a look at its file.
    sizes: Vec<(DosPath, u32)>,
}

impl Meter {
    pub fn new(drive: Box<dyn Drive>) -> Self {
        Self {
            drive,
            cap: Cap::default(),
            work: 0,
            excess: None,
            added_bytes: 0,
            added_files: 0,
            sizes: Vec::new(),
        }
    }

    pub fn replace_drive(&mut self, drive: Box<dyn Drive>) {
        self.drive = drive;
        self.sizes.clear();
    }

    fn request(&mut self) -> &mut dyn Drive {
        self.work += REQUEST_WORK;
        self.drive.as_mut()
    }

    fn size(&mut self, path: &DosPath) -> DosResult<u32> {
        match self.sizes.iter().position(|(own, _)| own == path) {
            Some(index) => Ok(self.sizes.remove(index).1),
            None => Ok(self.drive.entry(path)?.size),
        }
    }

    fn admit(&mut self, bytes: u32, files: u32) -> DosResult {
        let passed = |cap: Option<u64>, added: i64, more: u32| {
            cap.filter(|&cap| {
                more > 0 && u64::try_from(added + i64::from(more)).is_ok_and(|total| total > cap)
            })
        };
        let excess = (passed(self.cap.bytes, self.added_bytes, bytes).map(Excess::Bytes))
            .or(passed(self.cap.files, self.added_files, files).map(Excess::Files));
        self.excess = self.excess.or(excess);
        if excess.is_some() { Err(DosError::DiskFull) } else { Ok(()) }
    }

    /// A file that grows is filled with zeroes, however few bytes were written.
    fn note_size(&mut self, path: &DosPath, old: u32, new: u32) {
        self.work += u64::from(new.saturating_sub(old));
        self.added_bytes += i64::from(new) - i64::from(old);
        self.sizes.truncate(KNOWN_SIZES - 1);
        self.sizes.insert(0, (path.clone(), new));
    }

    fn add(&mut self, make: impl FnOnce(&mut dyn Drive) -> DosResult) -> DosResult {
        self.admit(0, 1)?;
        make(self.request())?;
        self.added_files += 1;
        Ok(())
    }
}

impl Drive for Meter {
    fn entry(&mut self, path: &DosPath) -> DosResult<DirEntry> {
        // Every open starts here, and the host may have changed the file since.
        self.sizes.retain(|(own, _)| own != path);
        self.request().entry(path)
    }

    fn list(&mut self, directory: &DosPath) -> DosResult<Vec<DirEntry>> {
        let entries = self.request().list(directory)?;
        self.work += entries.len() as u64 * REQUEST_WORK;
        Ok(entries)
    }

    fn read(&mut self, path: &DosPath, offset: u32, length: usize) -> DosResult<Vec<u8>> {
        let bytes = self.request().read(path, offset, length)?;
        self.work += bytes.len() as u64;
        Ok(bytes)
    }

    fn write(&mut self, path: &DosPath, offset: u32, bytes: &[u8], now: Stamp) -> DosResult<usize> {
        let old = self.size(path)?;
        let size_after =
            |count: usize| match count.min(MAX_FILE_SIZE.saturating_sub(offset) as usize) {
                0 => old,
                count => old.max(offset + count as u32),
            };
        self.admit(size_after(bytes.len()) - old, 0)?;
        let written = self.request().write(path, offset, bytes, now)?;
        self.work += written as u64;
        self.note_size(path, old, size_after(written));
        Ok(written)
    }

    fn resize(&mut self, path: &DosPath, size: u32, now: Stamp) -> DosResult {
        let old = self.size(path)?;
        // A size that no file can have is the drive's to refuse.
        self.admit(if size > MAX_FILE_SIZE { 0 } else { size.saturating_sub(old) }, 0)?;
        self.request().resize(path, size, now)?;
        self.note_size(path, old, size);
        Ok(())
    }

    fn create(&mut self, path: &DosPath, now: Stamp) -> DosResult {
        self.add(|drive| drive.create(path, now))
    }

    fn make_directory(&mut self, path: &DosPath, now: Stamp) -> DosResult {
        self.add(|drive| drive.make_directory(path, now))
    }

    fn remove(&mut self, path: &DosPath) -> DosResult {
        let size = self.size(path)?;
        self.request().remove(path)?;
        self.added_bytes -= i64::from(size);
        self.added_files -= 1;
        Ok(())
    }

    fn rename(&mut self, from: &DosPath, to: &DosPath) -> DosResult {
        self.sizes.clear();
        self.request().rename(from, to)
    }

    fn set_attributes(&mut self, path: &DosPath, attributes: u8) -> DosResult {
        self.request().set_attributes(path, attributes)
    }

    fn set_stamp(&mut self, path: &DosPath, stamp: Stamp) -> DosResult {
        self.request().set_stamp(path, stamp)
    }

    fn free_bytes(&mut self) -> u64 {
        self.drive.free_bytes()
    }

    /// The drive alone, for another machine to meter.
    fn clone_box(&self) -> Box<dyn Drive> {
        self.drive.clone()
    }

    fn cut_journal(&mut self) {
        self.drive.cut_journal();
    }
}
