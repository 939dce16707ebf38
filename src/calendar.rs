//! Dates and times of day, as the CMOS clock, DOS and `--date` give them. No time zone applies.

pub use jiff::civil::{Date, DateTime, Time};

use jiff::tz::TimeZone;
use std::sync::LazyLock;

/// When a run starts unless it is told otherwise.
pub const DEFAULT_START: DateTime = DateTime::constant(2000, 1, 1, 12, 0, 0, 0);

/// The host's time zone, for the dates of its files and the start of a live run.
pub fn host_zone() -> &'static TimeZone {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(|| {
        // Finding the zone by its name scans the whole database, which takes longer than most runs.
        let file = std::env::var_os("TZ").is_none().then(|| std::fs::read("/etc/localtime").ok());
        file.flatten()
            .and_then(|file| TimeZone::tzif("local", &file).ok())
            .unwrap_or_else(TimeZone::system)
    });
    &ZONE
}
