use super::{Drive, MemoryDrive, Stamp};
use crate::dos::{DosError, DosPath};

const NOW: Stamp = Stamp { date: 0x1821, time: 0x6000 };

fn path(text: &str) -> DosPath {
    DosPath::default().follow(text.as_bytes()).unwrap()
}

fn text(drive: &mut dyn Drive, name: &str) -> String {
    String::from_utf8(drive.read(&path(name), 0, 999).unwrap()).unwrap()
}

#[test]
fn the_quota_comes_back_when_a_file_goes() {
    let mut drive = MemoryDrive::default().with_quota(1000);
    drive.create(&path("a"), NOW).unwrap();
    assert_eq!(drive.write(&path("a"), 0, &[1; 600], NOW), Ok(488));
    assert_eq!(drive.create(&path("b"), NOW), Err(DosError::DiskFull));
    assert_eq!(drive.resize(&path("a"), u32::MAX, NOW), Err(DosError::DiskFull));
    drive.remove(&path("a")).unwrap();
    assert_eq!(drive.free_bytes(), 1000);
}

#[test]
fn a_clone_in_memory_keeps_its_own_contents() {
    let mut drive = MemoryDrive::default().with_files([("a", b"old".to_vec())]).unwrap();
    let mut snapshot = drive.clone();
    drive.write(&path("a"), 0, b"new", NOW).unwrap();
    assert_eq!((text(&mut drive, "a"), text(&mut snapshot, "a")), ("new".into(), "old".into()));
}
