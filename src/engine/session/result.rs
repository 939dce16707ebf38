//! The registers and variables that a run ends with.

use std::time::Duration;

use super::{Ending, Session};
use crate::state::FinalState;

/// A run this short that leaves the screen blank has only cleared it.
const GLIMPSE: Duration = Duration::from_millis(50);

impl Session {
    /// For a program that went astray, it is of that moment.
    pub fn final_state(&self, ending: &Ending) -> FinalState<'_> {
        let (machine, astray) =
            (&self.machine, self.checker.as_ref().and_then(|checker| checker.astray()));
        let memory = &machine.cpu().memory;
        let line = |address| {
            self.symbols.location(address).map(|at| format!(" at {at}")).unwrap_or_default()
        };
        let (regs, how) = match (astray, ending) {
            (Some(astray), _) => (
                astray.regs,
                format!("went astray{}", line(self.findings()[astray.finding].address)),
            ),
            (_, Ending::Fault(fault)) => {
                (*fault.regs, format!("faulted{}", line(fault.regs.cs_ip().linear())))
            }
            _ => {
                let regs = machine.program_registers();
                let here = regs.cs_ip().linear();
                let how = match (ending, self.ends.ended_by(machine)) {
                    (Ending::Exit(_), "end-of-code") => "came to the end of its code".into(),
                    (Ending::Exit(_), "hlt") => format!("halted{}", line(here.wrapping_sub(1))),
                    (Ending::Exit(code), _) => format!("exited with code {code}"),
                    (Ending::Waiting, _) => {
                        format!("waited for a key{}", line(here.wrapping_sub(1)))
                    }
                    _ => format!("was stopped{}", line(here)),
                };
                (regs, how)
            }
        };
        FinalState {
            how,
            machine,
            symbols: &self.symbols,
            start: &self.start,
            regs,
            memory: astray.map_or(memory.bytes(), |astray| &astray.memory),
            first_writes: astray
                .and_then(|astray| memory.first_writes().get(..astray.first_writes))
                .unwrap_or(memory.first_writes()),
        }
    }

    /// Whether its registers and variables are all that a program built from source has to show.
    pub fn has_shown_nothing(&self) -> bool {
        let machine = &self.machine;
        self.symbols.has_source()
            && (machine.vga().changes() == self.start.screen_changes
                || machine.vga().is_blank() && machine.elapsed() < GLIMPSE)
            && machine.dos().is_none_or(|dos| dos.output_length() == 0)
    }
}
