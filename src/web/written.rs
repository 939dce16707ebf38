//! The files that a program has made or changed.

use std::path::Path;

use machine::dos::{DosPath, Drive};

use crate::file::ProjectFile;
use crate::project::Folder;

/// Those of the drive that differ from `home`, the project's folder that it began as.
pub fn files(drive: &mut dyn Drive, project: &Folder, home: &Path) -> Vec<ProjectFile> {
    let (mut written, mut folders) = (Vec::new(), vec![(DosPath::default(), home.to_owned())]);
    while let Some((folder, place)) = folders.pop() {
        for entry in drive.list(&folder).unwrap_or_default() {
            let name =
                entry.long_name.as_deref().map_or_else(|| entry.name.to_string(), str::to_owned);
            let (path, place) = (folder.join(entry.name), place.join(name));
            // DOS has only capitals, so the project's spelling is the one to keep.
            let known =
                project.iter().find(|(known, _)| known.as_os_str().eq_ignore_ascii_case(&place));
            if entry.is_directory() {
                folders.push((path, place));
            } else if let Ok(bytes) = drive.read(&path, 0, entry.size as usize)
                && known.is_none_or(|(_, old)| *old != bytes)
            {
                let place = known.map_or(&place, |(known, _)| known);
                written.push(ProjectFile::new(place.to_string_lossy().into_owned(), bytes));
            }
        }
    }
    written
}
