//! The host's clock and time zone.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use machine::calendar::DateTime;

/// What the host's clock shows.
pub fn now() -> DateTime {
    zone().to_datetime(jiff::Timestamp::now())
}

/// Since the first call.
pub fn uptime() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// The host's time zone, for the dates of its files and the start of a live run.
pub fn zone() -> &'static TimeZone {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(|| {
        // Finding the zone by its name scans the whole database, which takes longer than most runs.
        let file = std::env::var_os("TZ").is_none().then(|| std::fs::read("/etc/localtime").ok());
        file.flatten()
            .and_then(|file| TimeZone::tzif("local", &file).ok())
            .unwrap_or_else(TimeZone::system)
    });
    &ZONE
}
