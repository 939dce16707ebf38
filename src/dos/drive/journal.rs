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
}

impl JournalDrive {
    pub fn new(drive: Box<dyn Drive>) -> Self {
        Self { journal: Arc::new(Mutex::new(Journal { drive, records: Vec::new() })), position: 0 }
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
        let record = journal.records.get(self.position).filter(|(asked, _)| *asked == request);
        let answer = record.and_then(|(_, answer)| answer.downcast_ref::<T>()).cloned();
        let answer = answer.unwrap_or_else(|| {
            let answer = ask(journal.drive.as_mut());
            journal.records.truncate(self.position);
            journal.records.push((request, Box::new(answer.clone())));
            answer
        });
        let position = journal.records.len().min(self.position + 1);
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
        self.journal().records.truncate(self.position);
    }
}
