//! From the names that a program or a person gives to what the drive has.

use super::characters::read_until;
use super::drive::Drive;
use super::drive::{DirEntry, Stamp, VOLUME_LABEL, attribute};
use super::error::{DosError, DosResult};
use super::name::Name;
use super::paths::{DosPath, MAX_PATH};
use super::state::Dos;
use crate::bios::Call;
use crate::memory::Far;
use text::cp437::{encode, glyphs};

impl Dos {
    /// What matches the last name of `pattern`. Hidden and system files and directories are left out
    /// unless `attributes` has their bits.
    pub(super) fn matches(
        &mut self,
        pattern: &DosPath,
        attributes: u8,
    ) -> DosResult<Vec<DirEntry>> {
        let (directory, Some(name)) = (pattern.parent(), pattern.name()) else {
            return Ok(Vec::new());
        };
        if attributes & !attribute::ARCHIVE == attribute::VOLUME_LABEL {
            return Ok(vec![DirEntry::new(
                Name(*VOLUME_LABEL),
                attribute::VOLUME_LABEL,
                Stamp::default(),
            )]);
        }
        let mut entries = Vec::new();
        if name.is_pattern() {
            if directory.name().is_some() {
                self.check_directory(&directory)?;
                let stamp = self.drive.entry(&directory)?.stamp;
                entries.extend(
                    [Name::DOT, Name::DOT_DOT]
                        .map(|name| DirEntry::new(name, attribute::DIRECTORY, stamp)),
                );
            }
            entries.extend(self.drive.list(&directory)?);
            entries.retain(|entry| entry.name.matches(&name));
        } else {
            match self.entry(pattern) {
                Err(DosError::FileNotFound) => {}
                entry => entries.push(entry?),
            }
        }
        let unwanted = (attribute::HIDDEN | attribute::SYSTEM | attribute::DIRECTORY) & !attributes;
        entries.retain(|entry| entry.attributes & unwanted == 0);
        Ok(entries)
    }

    /// What the drive has at `path`; a device is found in every directory that exists.
    pub(super) fn entry(&mut self, path: &DosPath) -> DosResult<DirEntry> {
        let Some(device) = path.name().filter(|name| name.is_device()) else {
            return self.drive.entry(path);
        };
        self.check_directory(&path.parent())?;
        Ok(DirEntry::new(device.with_extension(b""), attribute::DEVICE, Stamp::default()))
    }

    pub(super) fn check_directory(&mut self, path: &DosPath) -> DosResult {
        let is_directory = self.drive.entry(path).is_ok_and(|entry| entry.is_directory());
        if is_directory { Ok(()) } else { Err(DosError::PathNotFound) }
    }

    /// The path, perhaps with wildcards, that the guest's ASCIIZ string at `at` names.
    pub(super) fn pattern_at(&self, call: &mut Call, at: Far) -> DosResult<DosPath> {
        match read_until(call, at, 0, MAX_PATH) {
            text if text.is_empty() || text.len() == MAX_PATH => Err(DosError::PathNotFound),
            text => self.directory.follow(&text),
        }
    }

    pub(super) fn path_at(&self, call: &mut Call, at: Far) -> DosResult<DosPath> {
        let path = self.pattern_at(call, at)?;
        if path.is_pattern() { Err(DosError::FileNotFound) } else { Ok(path) }
    }

    /// A path as a person types it, who may use the host's long names as well as their aliases.
    pub(super) fn typed_path(&mut self, text: &[u8]) -> DosResult<DosPath> {
        let text: Vec<u8> = text.iter().copied().filter(|&byte| byte != b'"').collect();
        self.directory.follow_with(&text, |directory, part| {
            let typed = glyphs(part).to_lowercase();
            let by_long_name = || {
                let mut entries = self.drive.list(directory).ok()?.into_iter();
                let is_typed = |long: &str| long.to_lowercase() == typed;
                Some(entries.find(|entry| entry.long_name.as_deref().is_some_and(is_typed))?.name)
            };
            Name::from_host(&typed).or_else(by_long_name).or_else(|| Name::parse(part))
        })
    }

    /// Where `path` leads from the current directory. It may use the host's long names.
    pub fn resolve(&mut self, path: &str) -> DosResult<DosPath> {
        let path = self.typed_path(&encode(path))?;
        if path.is_pattern() { Err(DosError::FileNotFound) } else { Ok(path) }
    }

    /// What DOS calls the program that the host calls `host`, whether or not it is on the drive.
    pub(super) fn program_path(&mut self, host: &str) -> DosPath {
        if let Some(path) = self.resolve(host).ok().filter(|path| self.drive.entry(path).is_ok()) {
            return path;
        }
        let parts = host.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."));
        let short = |part| Name::from_host(part).or_else(|| Name::aliases(part).next());
        DosPath(parts.filter_map(short).collect())
    }
}
