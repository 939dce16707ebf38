//! A drive that remembers its answers, so that a run can be replayed without repeating its writes.
//!
//! Clones share the journal, and each has its own position in it. At the journal's end a request
//! goes to the real drive; before that, it gets the answer that it got the first time.

use super::{DirEntry, Drive, Stamp};
use crate::dos::error::DosResult;
use crate::dos::paths::DosPath;
use std::any::Any;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone)]
pub struct JournalDrive {
    journal: Arc<Mutex<Journal>>,
    position: usize,
}

struct Journal {
    drive: Box<dyn Drive>,
    /// A hash of each request, and its answer.
    records: Vec<(u64, Box<dyn Any + Send>)>,
    /// How many records came before these, and were forgotten.
    forgotten: usize,
    /// About what the records take.
    bytes: usize,
}

impl Journal {
    fn cut(&mut self, position: usize) {
        let kept = position.saturating_sub(self.forgotten).min(self.records.len());
        self.bytes -= self.records.drain(kept..).map(|(_, answer)| weight(&*answer)).sum::<usize>();
    }
}

fn weight(answer: &(dyn Any + Send)) -> usize {
    const RECORD_BYTES: usize = 128;
    let data = answer.downcast_ref::<DosResult<Vec<u8>>>().and_then(|read| read.as_ref().ok());
    let list =
        answer.downcast_ref::<DosResult<Vec<DirEntry>>>().and_then(|list| list.as_ref().ok());
    RECORD_BYTES + data.map_or(0, Vec::len) + list.map_or(0, |list| size_of_val(&list[..]))
}

impl JournalDrive {
    pub fn new(drive: Box<dyn Drive>) -> Self {
        let journal = Journal { drive, records: Vec::new(), forgotten: 0, bytes: 0 };
        Self { journal: Arc::new(Mutex::new(journal)), position: 0 }
    }

    /// About how much memory the journal takes.
    pub fn bytes(&self) -> usize {
        self.journal().bytes
    }

    /// Frees every record. Only clones that are at the journal's end may be used afterwards.
    pub fn forget(&self) {
        let mut journal = self.journal();
        journal.forgotten += std::mem::take(&mut journal.records).len();
        journal.bytes = 0;
    }

    /// A copy of the drive behind the journal, whose use leaves no record.
    pub fn real_drive(&self) -> Box<dyn Drive> {
        self.journal().drive.clone_box()
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A request that differs from the recorded one starts a new future, as a cut does.
    fn answer<T: Clone + Send + 'static>(
        &mut self,
        request: impl Hash,
        ask: impl FnOnce(&mut dyn Drive) -> T,
    ) -> T {
        let mut hasher = DefaultHasher::new();
        request.hash(&mut hasher);
        let request = hasher.finish();
        let mut journal = self.journal();
        let index = self.position.checked_sub(journal.forgotten);
        let record = index
            .and_then(|index| journal.records.get(index))
            .filter(|(asked, _)| *asked == request);
        let answer = record.and_then(|(_, answer)| answer.downcast_ref::<T>()).cloned();
        let answer = answer.unwrap_or_else(|| {
            let answer = ask(journal.drive.as_mut());
            journal.cut(self.position);
            journal.bytes += weight(&answer);
            journal.records.push((request, Box::new(answer.clone())));
            answer
        });
        let position = (journal.forgotten + journal.records.len()).min(self.position + 1);
        drop(journal);
        self.position = position;
        answer
    }
}

impl Drive for JournalDrive {
    fn entry(&mut self, path: &DosPath) -> DosResult<DirEntry> {
        self.answer(("entry", path), |drive| drive.entry(path))
    }

    fn list(&mut self, directory: &DosPath) -> DosResult<Vec<DirEntry>> {
        self.answer(("list", directory), |drive| drive.list(directory))
    }

    fn read(&mut self, path: &DosPath, offset: u32, length: usize) -> DosResult<Vec<u8>> {
        self.answer(("read", path, offset, length), |drive| drive.read(path, offset, length))
    }

    fn write(&mut self, path: &DosPath, offset: u32, bytes: &[u8], now: Stamp) -> DosResult<usize> {
        self.answer(("write", path, offset, bytes), |drive| drive.write(path, offset, bytes, now))
    }

    fn resize(&mut self, path: &DosPath, size: u32, now: Stamp) -> DosResult {
        self.answer(("resize", path, size), |drive| drive.resize(path, size, now))
    }

    fn create(&mut self, path: &DosPath, now: Stamp) -> DosResult {
        self.answer(("create", path), |drive| drive.create(path, now))
    }

    fn make_directory(&mut self, path: &DosPath, now: Stamp) -> DosResult {
        self.answer(("make_directory", path), |drive| drive.make_directory(path, now))
    }

    fn remove(&mut self, path: &DosPath) -> DosResult {
        self.answer(("remove", path), |drive| drive.remove(path))
    }

    fn rename(&mut self, from: &DosPath, to: &DosPath) -> DosResult {
        self.answer(("rename", from, to), |drive| drive.rename(from, to))
    }

    fn set_attributes(&mut self, path: &DosPath, attributes: u8) -> DosResult {
        self.answer(("set_attributes", path, attributes), |drive| {
            drive.set_attributes(path, attributes)
        })
    }

    fn set_stamp(&mut self, path: &DosPath, stamp: Stamp) -> DosResult {
        self.answer(("set_stamp", path, stamp), |drive| drive.set_stamp(path, stamp))
    }

    fn free_bytes(&mut self) -> u64 {
        self.answer("free_bytes", |drive| drive.free_bytes())
    }

    fn clone_box(&self) -> Box<dyn Drive> {
        Box::new(self.clone())
    }

    fn cut_journal(&mut self) {
        self.journal().cut(self.position);
    }
}
