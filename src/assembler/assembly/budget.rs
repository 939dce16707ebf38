//! Counts what a source costs, and refuses it when a limit is passed.

use super::Assembly;
use crate::Dialect;
use crate::limits::{Limits, MAX_NESTING, Overrun};
use crate::mistake::Mistake;
use crate::source::SourceRange;

pub const WORK_PER_STATEMENT: u64 = 2;
pub const WORK_PER_MISTAKE: u64 = 100;
pub const WORK_PER_FILE: u64 = 50;
/// Bytes are copied in bulk.
pub const BYTES_PER_WORK: u64 = 16;

pub struct Budget {
    pub limits: Limits,
    pub work: u64,
    /// In this pass.
    pub held_bytes: u64,
    pub output_bytes: u64,
    /// The latest statement or macro call, which a refusal points at.
    pub place: SourceRange,
    pub refusal: Option<Mistake>,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        let place = SourceRange::default();
        Self { limits, work: 0, held_bytes: 0, output_bytes: 0, place, refusal: None }
    }

    pub fn begin_pass(&mut self) {
        (self.held_bytes, self.output_bytes) = (0, 0);
    }
}

impl Assembly<'_> {
    /// Also fails if any other budget has run out since the last call.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Overrun> {
        let budget = &mut self.budget;
        budget.work = budget.work.saturating_add(work as u64);
        let memory = budget.held_bytes.saturating_add(self.atoms.held_bytes());
        if budget.work <= budget.limits.work
            && memory <= budget.limits.memory_bytes
            && budget.refusal.is_none()
        {
            return Ok(());
        }
        Err(self.refuse_excess())
    }

    pub fn work(&self) -> u64 {
        self.budget.work
    }

    /// Says which line a refusal should point at.
    pub fn work_on(&mut self, place: SourceRange) {
        self.budget.place = place;
    }

    /// Accounts for memory that is kept until the pass ends.
    pub fn hold(&mut self, bytes: usize) -> Result<(), Overrun> {
        self.budget.held_bytes = self.budget.held_bytes.saturating_add(bytes as u64);
        self.spend(0)
    }

    pub fn check_nesting(&mut self, depth: usize, at: SourceRange) -> Result<(), Overrun> {
        if depth <= MAX_NESTING {
            return Ok(());
        }
        let message = format!("macros and includes are nested beyond the limit of {MAX_NESTING}");
        let fix = "look for a file that includes itself, or a macro that calls itself without end";
        Err(self.refuse(Mistake::error(at, message).with_fix(fix)))
    }

    /// Ends the assembly with this as its only error.
    pub fn refuse(&mut self, mistake: Mistake) -> Overrun {
        self.budget.refusal.get_or_insert(mistake);
        Overrun
    }

    #[cold]
    fn refuse_excess(&mut self) -> Overrun {
        let limits = self.budget.limits;
        self.refuse_runaway(&if self.budget.work > limits.work {
            format!("takes more than the limit of {} units of work", limits.work)
        } else {
            format!("needs more than the limit of {} MiB of memory", limits.memory_bytes >> 20)
        })
    }

    pub(super) fn refuse_output(&mut self) -> Overrun {
        let limit = self.budget.limits.output_bytes >> 10;
        self.refuse_runaway(&format!("makes more than the limit of {limit} KiB of output"))
    }

    fn refuse_runaway(&mut self, what: &str) -> Overrun {
        let repeats = match self.syntax.dialect {
            Dialect::Nasm => "`times`, `resb` or `%rep`",
            _ => "`dup`, `org` or `rept`",
        };
        let fix = format!("look for a huge count in {repeats}, or a macro that never ends");
        self.refuse(Mistake::error(self.budget.place, format!("this source {what}")).with_fix(fix))
    }
}
