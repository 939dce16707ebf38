pub mod clock;
mod drive;

pub use drive::{HostDrive, disk_cap};
