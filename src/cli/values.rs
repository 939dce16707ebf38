//! The values that options take: speeds, counts, times and dates.

use std::ops::RangeInclusive;
use std::time::Duration;

use assembler::Dialect;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use machine::calendar::DateTime;
use machine::keys::parse_duration;
use machine::{DEFAULT_SPEED, MAX_SPEED};

const DOS_YEARS: RangeInclusive<i16> = 1980..=2099;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speed {
    pub steps_per_ms: u32,
    pub is_paced: bool,
}

pub fn speed(text: &str) -> Result<Speed, String> {
    if text.eq_ignore_ascii_case("max") {
        return Ok(Speed { steps_per_ms: DEFAULT_SPEED, is_paced: false });
    }
    match count(text).map(u32::try_from) {
        Ok(Ok(steps_per_ms @ 1..=MAX_SPEED)) => Ok(Speed { steps_per_ms, is_paced: true }),
        _ => Err(format!("give `max` or a number from 1 to {MAX_SPEED}")),
    }
}

pub fn dialect() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::ALL.map(Dialect::name))
        .try_map(|name| name.parse::<Dialect>())
}

pub fn count(text: &str) -> Result<u64, String> {
    text.replace('_', "").parse().map_err(|_| "give a whole number, such as 1000000".into())
}

pub fn range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let end = |text: &str, open| if text.is_empty() { Some(open) } else { count(text).ok() };
    let range = text.split_once("..").and_then(|(a, b)| Some(end(a, 0)?..=end(b, u64::MAX)?));
    range.filter(|range| !range.is_empty()).ok_or_else(|| "give a range such as 100..200".into())
}

/// A bare number is in seconds.
pub fn time(text: &str) -> Result<Duration, String> {
    let unit = if text.ends_with(char::is_numeric) { "s" } else { "" };
    parse_duration(&format!("{text}{unit}")).map_err(|error| error.to_string())
}

pub fn date(text: &str) -> Result<DateTime, String> {
    let when = text
        .trim_end_matches('Z')
        .parse::<DateTime>()
        .ok()
        .filter(|when| DOS_YEARS.contains(&when.year()));
    when.ok_or_else(|| {
        "give a date from 1980 to 2099, such as 1995-08-24 or \"1995-08-24 09:30:00\"".into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_take_units_and_fractions() {
        for (text, ms) in [("10s", 10_000), ("250ms", 250), ("1.5m", 90_000), ("2", 2000), ("0", 0)]
        {
            assert_eq!(time(text), Ok(Duration::from_millis(ms)));
        }
        for text in ["", "-1s", "soon", "3 weeks", "1e99s", "NaN"] {
            assert!(time(text).is_err(), "{text}");
        }
    }

    #[test]
    fn dates_may_leave_out_the_time() {
        assert_eq!(date("1995-08-24"), Ok(DateTime::constant(1995, 8, 24, 0, 0, 0, 0)));
        assert_eq!(date("1995-08-24 09:30"), date("1995-08-24T09:30:00"));
        assert!(date("1979-12-31").is_err() && date("2001-02-29").is_err());
    }
}
