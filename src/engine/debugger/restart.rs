//! Starting again from a fresh build, with the breakpoints kept.

use anyhow::{Context, Result};
use assembler::SourceFile;

use super::Debugger;
use super::breakpoints::{Breakpoint, Trigger};
use super::commands::split_condition;
use crate::storage::Storage;

impl Debugger {
    /// If the build fails, nothing changes.
    pub fn restart(&mut self, storage: &dyn Storage) -> Result<()> {
        let mut fresh = Self::launch(storage, &self.launch)?;
        (fresh.breakpoints, fresh.radix) = (self.breakpoints.clone(), self.radix);
        for old in std::mem::take(&mut fresh.breakpoints.list) {
            match fresh.carry_over(&old, self) {
                Ok(new) => fresh.breakpoints.list.push(Breakpoint { id: old.id, ..new }),
                Err(error) => fresh
                    .notes
                    .push(format!("breakpoint {}, {}, is gone: {error}", old.id, old.name)),
            }
        }
        *self = fresh;
        Ok(())
    }

    fn carry_over(&self, old: &Breakpoint, before: &Self) -> Result<Breakpoint> {
        let (place, condition) = split_condition(&old.name);
        let on_line = place.rsplit_once(':').and_then(|(name, line)| {
            Some((before.files().iter().find(|it| it.name == name)?, line.parse().ok()?))
        });
        let moved = match (&old.trigger, on_line) {
            (Trigger::Memory(_, access), _) => return self.watchpoint(&old.name, *access),
            (_, Some((file, line))) => {
                let index = self
                    .files()
                    .iter()
                    .position(|it| it.path == file.path)
                    .context("its file is no longer in the program")?;
                let (line, addresses) =
                    self.code_from_line(index, follow_line(file, &self.files()[index], line))?;
                Breakpoint::new(format!("{}:{line}", file.name), Trigger::Code(addresses))
            }
            // An editor names an instruction by its physical address.
            (Trigger::Code(_), None) if place.starts_with("0x") && !place.contains(':') => {
                Breakpoint::new(place, old.trigger.clone())
            }
            _ => self.breakpoint(place)?,
        };
        self.with_condition(moved, condition)
    }
}

/// Where a line is after an edit: among the lines that have its text, the one whose neighbours agree best.
fn follow_line(old: &SourceFile, new: &SourceFile, line: u32) -> u32 {
    const NEIGHBOURS: i32 = 4;
    let is_alike = |other: u32, distance: i32| {
        let [before, after] = [(old, line), (new, other)]
            .map(|(file, line)| file.line(line.wrapping_add_signed(distance)).map(str::trim));
        before == after
    };
    let candidates = (1..=new.text.lines().count() as u32).filter(|&other| is_alike(other, 0));
    let likeness = |&other: &u32| {
        (
            (-NEIGHBOURS..=NEIGHBOURS).filter(|&distance| is_alike(other, distance)).count(),
            std::cmp::Reverse(other.abs_diff(line)),
        )
    };
    candidates.max_by_key(likeness).unwrap_or(line)
}
