//! What lab86 does to its host: it loses no file, and no program runs away with the disk or the time.

#[path = "../common/mod.rs"]
mod common;
mod outputs;
mod runaways;
#[cfg(unix)]
mod trouble;
