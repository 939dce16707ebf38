//! Dates and times of day, as the CMOS clock, DOS and `--date` give them. No time zone applies.

pub use jiff::civil::{Date, DateTime, Time};

/// When a run starts unless it is told otherwise.
pub const DEFAULT_START: DateTime = DateTime::constant(2000, 1, 1, 12, 0, 0, 0);
