//! The end of a run. The debugger stands just before it, where the program can still be seen and
//! changed, and keeps the end itself for the report.

use super::Debugger;
use super::forward::LAG;
use super::motion::{Grain, Halt};
use super::probes::Sought;
use crate::session::{Ending, Session};

pub struct Conclusion {
    /// Where the debugger stands for it.
    step: u64,
    session: Session,
    ending: Ending,
}

impl Debugger {
    pub(super) fn stop_for_ending(&mut self, ending: &Ending) -> Halt {
        let (session, now) = (self.history.session().clone(), self.now());
        let halt = if let Ending::Exit(code) = ending {
            let last = [
                Sought::Within(self.symbols.base, self.symbols.end()),
                Sought::Boundary(Grain::Round),
            ]
            .into_iter()
            .find_map(|sought| self.last_sighting(sought, LAG, now));
            self.history.go_to(last.unwrap_or(now));
            Halt::Exit(*code)
        } else {
            if let Ending::Fault(fault) = ending {
                self.back_up_to(fault.regs.cs_ip().linear());
            }
            let text = session.describe(ending).unwrap_or_else(|| ending.name().into());
            Halt::Failure { text, exit_code: ending.exit_code() }
        };
        self.conclusion =
            Some(Box::new(Conclusion { step: self.now(), session, ending: ending.clone() }));
        halt
    }

    /// For a run that the user gives up. If it hangs, this says where, and a finding may say why.
    pub fn leave(&mut self) -> Option<String> {
        self.pause();
        let mut session = self.history.session().clone();
        let hang = session.leave();
        self.note(session.findings().to_vec());
        hang
    }

    /// The run's end if the debugger stands at it, and else the run as if it were closed here.
    pub fn outcome(&self) -> (&Session, &Ending) {
        match self.conclusion.as_deref().filter(|end| end.step == self.now()) {
            Some(Conclusion { session, ending, .. }) => (session, ending),
            None => (self.history.session(), &Ending::Closed),
        }
    }
}
