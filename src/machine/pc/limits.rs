//! Limits on a run.

use super::Machine;
use std::fmt;
use std::time::Duration;

/// A service costs one step however much it does, so a loop of mode sets would take hours to reach
/// a limit in steps. Its work ([`crate::bios::Bios::work`]) may be this much for each step allowed,
/// and [`BASE_WORK`] besides.
const WORK_PER_STEP: u64 = 30;
const BASE_WORK: u64 = 3_000_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub instructions: Option<u64>,
    /// Emulated, and not counting time blocked on a scripted key.
    pub time: Option<Duration>,
    /// Bytes of standard output.
    pub output: Option<u64>,
}

/// The limit that was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Instructions(u64),
    Time(Duration),
    Output(u64),
    Work,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Instructions(count) => write!(f, "stopped after {count} instructions; --max-instructions raises the limit"),
            Self::Time(time) => write!(f, "stopped after {time:?} of emulated time; --max-time raises the limit"),
            Self::Output(bytes) => write!(f, "stopped after {bytes} bytes of output; --max-output raises the limit"),
            Self::Work => f.write_str(
                "stopped: the program cleared, scrolled or copied more than a PC could in the time allowed; \
                 --max-time and --max-instructions raise the limit",
            ),
        }
    }
}

impl Machine {
    /// How many steps can pass before a limit may be reached.
    pub(super) fn steps_allowed(&self) -> Result<u64, Limit> {
        let Limits { instructions, time, output } = self.limits;
        if let Some(bytes) = output.filter(|&bytes| self.output_length() > bytes) {
            return Err(Limit::Output(bytes));
        }
        let counted = [
            instructions.map(|count| (count, self.instructions(), Limit::Instructions(count))),
            time.map(|time| {
                (self.timebase().steps(time), self.now() - self.blocked, Limit::Time(time))
            }),
        ];
        counted.into_iter().flatten().try_fold(u64::MAX, |fewest, (allowed, used, limit)| {
            match () {
                _ if used >= allowed => Err(limit),
                _ if self.bios.work
                    > allowed.saturating_mul(WORK_PER_STEP).saturating_add(BASE_WORK) =>
                {
                    Err(Limit::Work)
                }
                _ => Ok(fewest.min(allowed - used)),
            }
        })
    }
}
