//! A drive in memory, by itself or laid over another that it reads and never changes.
//!
//! Clones share directories and contents until one of them writes.

use super::{DirEntry, Drive, MAX_FILE_SIZE, Stamp, attribute};
use crate::dos::error::{DosError, DosResult};
use crate::dos::name::Name;
use crate::dos::paths::DosPath;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How much a guest may write, unless [`MemoryDrive::with_quota`] says otherwise.
const DEFAULT_QUOTA: u64 = 64 << 20;
/// What a new name costs, so that the quota also limits the number of files.
const ENTRY_COST: u64 = 512;

type Children = BTreeMap<Name, DriveNode>;

#[derive(Clone)]
pub struct MemoryDrive {
    root: DriveNode,
    below: Option<Box<dyn Drive>>,
    free: u64,
}

#[derive(Clone)]
struct DriveNode {
    entry: DirEntry,
    contents: Contents,
    /// How much of the quota comes back when it is removed.
    charged: u64,
}

#[derive(Clone)]
enum Contents {
    File(Arc<Vec<u8>>),
    Directory(Arc<Children>),
    /// Still as it is at this path of the drive below.
    Below(DosPath),
}

impl DriveNode {
    fn file(name: Name, bytes: Vec<u8>, stamp: Stamp) -> Self {
        let size = bytes.len() as u32;
        let entry = DirEntry { size, ..DirEntry::new(name, attribute::ARCHIVE, stamp) };
        Self { entry, contents: Contents::File(Arc::new(bytes)), charged: 0 }
    }

    fn directory(name: Name, stamp: Stamp) -> Self {
        let entry = DirEntry::new(name, attribute::DIRECTORY, stamp);
        Self { entry, contents: Contents::Directory(Arc::default()), charged: 0 }
    }

    fn children(&mut self, below: &mut Option<Box<dyn Drive>>) -> DosResult<&mut Children> {
        if let (Contents::Below(path), Some(below)) = (&self.contents, below) {
            let node = |entry: DirEntry| {
                let contents = Contents::Below(path.join(entry.name));
                (entry.name, Self { entry, contents, charged: 0 })
            };
            let children = below.list(path)?.into_iter().map(node).collect();
            self.contents = Contents::Directory(Arc::new(children));
        }
        match &mut self.contents {
            Contents::Directory(children) => Ok(Arc::make_mut(children)),
            _ => Err(DosError::PathNotFound),
        }
    }
}

impl Default for MemoryDrive {
    fn default() -> Self {
        Self {
            root: DriveNode::directory(Name::BLANK, Stamp::default()),
            below: None,
            free: DEFAULT_QUOTA,
        }
    }
}

impl MemoryDrive {
    /// An overlay: it shows what `below` holds, and keeps every change to itself.
    pub fn over(below: Box<dyn Drive>) -> Self {
        let mut drive = Self { below: Some(below), ..Self::default() };
        drive.root.contents = Contents::Below(DosPath::default());
        drive
    }

    pub fn with_quota(self, bytes: u64) -> Self {
        Self { free: bytes, ..self }
    }

    /// Adds or replaces files, free of the quota. Their paths are the host's kind, relative to the
    /// root; directories are made as needed, and long names get aliases.
    pub fn with_files<P: AsRef<str>>(
        mut self,
        files: impl IntoIterator<Item = (P, Vec<u8>)>,
    ) -> DosResult<Self> {
        for (path, bytes) in files {
            let mut parts =
                path.as_ref().split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
            let last = parts.next_back().ok_or(DosError::FileNotFound)?;
            let mut node = &mut self.root;
            for part in parts {
                node = host_named(node.children(&mut self.below)?, part)?;
            }
            let node = host_named(node.children(&mut self.below)?, last)?;
            let long_name = node.entry.long_name.take();
            *node = DriveNode::file(node.entry.name, bytes, Stamp::default());
            node.entry.long_name = long_name;
        }
        Ok(self)
    }

    fn children(&mut self, directory: &DosPath) -> DosResult<&mut Children> {
        let mut children = self.root.children(&mut self.below)?;
        for name in directory.names() {
            children =
                children.get_mut(name).ok_or(DosError::PathNotFound)?.children(&mut self.below)?;
        }
        Ok(children)
    }

    fn node(&mut self, path: &DosPath) -> DosResult<&mut DriveNode> {
        match path.name() {
            Some(name) => {
                self.children(&path.parent())?.get_mut(&name).ok_or(DosError::FileNotFound)
            }
            None => Ok(&mut self.root),
        }
    }

    /// The last name of `path`, if its directory exists and does not hold it yet.
    fn unused_name(&mut self, path: &DosPath) -> DosResult<Name> {
        let siblings = self.children(&path.parent())?;
        path.name().filter(|name| !siblings.contains_key(name)).ok_or(DosError::AccessDenied)
    }

    fn add(&mut self, path: &DosPath, node: impl FnOnce(Name) -> DriveNode) -> DosResult {
        let name = self.unused_name(path)?;
        self.free = self.free.checked_sub(ENTRY_COST).ok_or(DosError::DiskFull)?;
        self.children(&path.parent())?
            .insert(name, DriveNode { charged: ENTRY_COST, ..node(name) });
        Ok(())
    }

    fn take(&mut self, path: &DosPath) -> DosResult<DriveNode> {
        let name = path.name().ok_or(DosError::AccessDenied)?;
        self.children(&path.parent())?.remove(&name).ok_or(DosError::FileNotFound)
    }

    /// The largest size that the quota lets this file have.
    fn room(&mut self, path: &DosPath) -> DosResult<u32> {
        let free = self.free;
        Ok((free + self.node(path)?.bytes_held()).min(MAX_FILE_SIZE.into()) as u32)
    }

    /// The contents of a file, brought into memory and to `size`.
    fn contents(&mut self, path: &DosPath, size: u32, now: Stamp) -> DosResult<&mut Vec<u8>> {
        if size > self.room(path)? {
            return Err(DosError::DiskFull);
        }
        let node = self.node(path)?;
        if node.entry.is_directory() {
            return Err(DosError::AccessDenied);
        }
        let (held, charged) = (node.bytes_held(), node.charged);
        if let Contents::Below(_) = node.contents {
            let bytes = self.read(path, 0, size as usize)?;
            self.node(path)?.contents = Contents::File(Arc::new(bytes));
        }
        let charge = (charged + u64::from(size)).saturating_sub(held);
        self.free = self.free + charged - charge;
        let node = self.node(path)?;
        (node.charged, node.entry.size, node.entry.stamp) = (charge, size, now);
        let Contents::File(bytes) = &mut node.contents else { return Err(DosError::AccessDenied) };
        let bytes = Arc::make_mut(bytes);
        bytes.resize(size as usize, 0);
        if bytes.len() < bytes.capacity() / 4 {
            bytes.shrink_to_fit();
        }
        Ok(bytes)
    }
}

impl DriveNode {
    fn bytes_held(&self) -> u64 {
        if let Contents::File(bytes) = &self.contents { bytes.len() as u64 } else { 0 }
    }
}

/// The child that the host would call `host`, which starts as an empty directory if it is new.
fn host_named<'a>(children: &'a mut Children, host: &str) -> DosResult<&'a mut DriveNode> {
    let is_its = |node: &DriveNode| {
        node.entry.long_name.as_deref().is_some_and(|long| long.eq_ignore_ascii_case(host))
    };
    let own = Name::from_host(host);
    let name =
        own.or_else(|| Name::aliases(host).find(|name| children.get(name).is_none_or(is_its)));
    let name = name.filter(|_| host != "..").ok_or(DosError::PathNotFound)?;
    let node = children.entry(name).or_insert_with(|| DriveNode::directory(name, Stamp::default()));
    node.entry.long_name = own.is_none().then(|| host.into());
    Ok(node)
}

impl Drive for MemoryDrive {
    fn entry(&mut self, path: &DosPath) -> DosResult<DirEntry> {
        Ok(self.node(path)?.entry.clone())
    }

    fn list(&mut self, directory: &DosPath) -> DosResult<Vec<DirEntry>> {
        Ok(self.children(directory)?.values().map(|node| node.entry.clone()).collect())
    }

    fn read(&mut self, path: &DosPath, offset: u32, length: usize) -> DosResult<Vec<u8>> {
        match (self.node(path)?.contents.clone(), &mut self.below) {
            (Contents::File(bytes), _) => {
                let rest = bytes.get(offset as usize..).unwrap_or_default();
                Ok(rest[..length.min(rest.len())].to_vec())
            }
            (Contents::Below(path), Some(below)) => below.read(&path, offset, length),
            _ => Err(DosError::AccessDenied),
        }
    }

    fn write(&mut self, path: &DosPath, offset: u32, bytes: &[u8], now: Stamp) -> DosResult<usize> {
        let (room, size) = (self.room(path)?, self.node(path)?.entry.size);
        let count = bytes.len().min(room.saturating_sub(offset) as usize);
        if count == 0 || size > room {
            return Ok(0);
        }
        let contents = self.contents(path, size.max(offset + count as u32), now)?;
        contents[offset as usize..][..count].copy_from_slice(&bytes[..count]);
        Ok(count)
    }

    fn resize(&mut self, path: &DosPath, size: u32, now: Stamp) -> DosResult {
        self.contents(path, size, now).map(drop)
    }

    fn create(&mut self, path: &DosPath, now: Stamp) -> DosResult {
        self.add(path, |name| DriveNode::file(name, Vec::new(), now))
    }

    fn make_directory(&mut self, path: &DosPath, now: Stamp) -> DosResult {
        self.add(path, |name| DriveNode::directory(name, now))
    }

    fn remove(&mut self, path: &DosPath) -> DosResult {
        if self.node(path)?.entry.is_directory() && !self.children(path)?.is_empty() {
            return Err(DosError::AccessDenied);
        }
        self.free += self.take(path)?.charged;
        Ok(())
    }

    fn rename(&mut self, from: &DosPath, to: &DosPath) -> DosResult {
        self.node(from)?;
        let name = self.unused_name(to)?;
        if to.starts_with(from) {
            return Err(DosError::AccessDenied);
        }
        let mut node = self.take(from)?;
        (node.entry.name, node.entry.long_name) = (name, None);
        self.children(&to.parent())?.insert(name, node);
        Ok(())
    }

    fn set_attributes(&mut self, path: &DosPath, attributes: u8) -> DosResult {
        let entry = &mut self.node(path)?.entry;
        entry.attributes =
            entry.attributes & attribute::DIRECTORY | attributes & attribute::SETTABLE;
        Ok(())
    }

    fn set_stamp(&mut self, path: &DosPath, stamp: Stamp) -> DosResult {
        self.node(path)?.entry.stamp = stamp;
        Ok(())
    }

    fn free_bytes(&mut self) -> u64 {
        self.free
    }

    fn clone_box(&self) -> Box<dyn Drive> {
        Box::new(self.clone())
    }
}
