//! Moving forwards. A step goes an instruction at a time until it is somewhere that it may end, and
//! lets each routine that it skips run at full speed.

use super::Debugger;
use super::breakpoints::{self, Breakpoint, Hit, Trigger, Tripwire};
use super::motion::{Goal, Grain, Halt, Origin, repeated_instruction};
use super::place::is_service;
use super::probes::{Arrival, Departure, Sought};
use crate::session::Progress;
use machine::Both;
use machine::cpu::calls::Entrance;
use machine::memory::{Far, Linear, Touch};

/// [`Travel::advance`] returns after this much [`machine::Machine::effort`], or this many stretches.
pub const TURN: u64 = 5_000_000;
const STRETCHES_IN_TURN: usize = 1000;
/// How many steps after its instruction a finding or a fault may show.
pub const LAG: u64 = 16;
/// Services that follow one another on the way back to the program's own code, at most.
const CHAINED_SERVICES: usize = 8;

pub struct Travel {
    goal: Goal,
    origin: Origin,
    /// None unless this is a step.
    grain: Option<Grain>,
    /// The `rep` that the step began on.
    repeating: Option<Far>,
    /// The routine that is being left to run.
    departure: Option<Departure>,
    /// The step at which the last look was taken.
    looked_at: u64,
    tripwire: Tripwire,
    /// The version of the breakpoints in the tripwire.
    armed: Option<u64>,
}

impl Travel {
    pub fn new(debugger: &Debugger, goal: Goal) -> Self {
        let routine = debugger.own_routine().filter(|_| goal == Goal::Out);
        let grain = match goal {
            Goal::Into(stride) | Goal::Over(stride) => Some(Grain::of(stride, debugger)),
            Goal::Out => routine.map(|_| Grain::Round),
            Goal::Continue | Goal::Reach(_) => None,
        };
        let mut tripwire = Tripwire::default();
        (tripwire.from, tripwire.pauses) = (debugger.now() + 1, true);
        Self {
            origin: Origin::here(debugger, !matches!(goal, Goal::Into(_))),
            repeating: repeated_instruction(debugger.cpu()).filter(|_| grain != Some(Grain::Round)),
            departure: routine.map(|frame| Departure { slot: frame.slot(), has_left: false }),
            looked_at: debugger.now(),
            goal,
            grain,
            tripwire,
            armed: None,
        }
    }

    pub fn count_breakpoints_at_origin(&mut self) {
        self.tripwire.from = self.origin.step;
    }

    pub fn advance(&mut self, debugger: &mut Debugger, limit: u64) -> Option<Halt> {
        let version = Some(debugger.breakpoints.version);
        if std::mem::replace(&mut self.armed, version) != version {
            self.tripwire.breakpoints = debugger.breakpoints_for(&self.goal);
            breakpoints::arm(&self.tripwire.breakpoints, debugger.history.machine_mut());
        }
        let turn_end = debugger.machine().effort() + TURN;
        for _ in 0..STRETCHES_IN_TURN {
            if debugger.now() >= limit || debugger.machine().effort() >= turn_end {
                break;
            }
            if let Some(halt) = self.run_stretch(debugger, limit) {
                return Some(halt);
            }
            if debugger.is_waiting_for_key() {
                break;
            }
        }
        None
    }

    fn run_stretch(&mut self, debugger: &mut Debugger, limit: u64) -> Option<Halt> {
        let known = debugger.history.session().findings().len();
        let had_keys = debugger.history.has_keys_to_come();
        let mut arrival = Arrival::from(self.looked_at + 1);
        let (history, tripwire) = (&mut debugger.history, &mut self.tripwire);
        let progress = match (&mut self.departure, self.grain) {
            (Some(departure), _) => history.run(limit, Some(&mut Both(tripwire, departure))),
            (None, Some(_)) => history.run(limit, Some(&mut Both(tripwire, &mut arrival))),
            (None, None) if tripwire.breakpoints.is_empty() => history.run(limit, None),
            (None, None) => history.run(limit, Some(tripwire)),
        };
        if had_keys {
            debugger.typed_at = debugger.now();
        }

        if let Some(halt) = debugger.take_in_findings(known, self.origin.step) {
            return Some(halt);
        }
        if let Progress::Ended(ending) = progress {
            return Some(debugger.stop_for_ending(&ending));
        }
        if let Some(hit) = self.tripwire.hit.take() {
            match hit.touch {
                Some(_) => debugger.settle_outside_services(),
                None => debugger.history.settle(),
            }
            return Some(debugger.describe_hit(&self.tripwire.breakpoints[hit.index], hit));
        }
        self.departure.take_if(|departure| departure.has_left);
        if arrival.has_arrived && self.may_end_here(debugger) {
            debugger.history.settle();
            return Some(Halt::Arrived);
        }
        None
    }

    fn may_end_here(&mut self, debugger: &mut Debugger) -> bool {
        self.looked_at = debugger.now();
        if let Some(frame) = self.origin.routine_to_skip(debugger) {
            self.departure = Some(Departure { slot: frame.slot(), has_left: false });
            // Its `ret` may have been decoded while nothing wanted to see it.
            debugger.history.machine_mut().forget_decoded_code();
            return false;
        }
        let cpu = debugger.cpu();
        self.repeating != Some(cpu.regs.cs_ip())
            && self.grain.is_some_and(|grain| grain.admits(cpu, &debugger.symbols))
    }
}

impl Debugger {
    /// The user's, and the goal's own.
    pub(super) fn breakpoints_for(&self, goal: &Goal) -> Vec<Breakpoint> {
        let mut list = self.breakpoints.list.clone();
        if let Goal::Reach(addresses) = goal {
            list.push(Breakpoint::new("", Trigger::Code(addresses.clone())));
        }
        list
    }

    pub(super) fn describe_hit(&self, breakpoint: &Breakpoint, hit: Hit) -> Halt {
        let Breakpoint { id, name, .. } = breakpoint;
        match hit.touch {
            None if *id == 0 => Halt::Arrived,
            None => Halt::Breakpoint { id: *id, text: format!("breakpoint {id}: {name}") },
            Some((touch, by)) => {
                let access = self.describe_access(touch, by);
                Halt::Watchpoint { id: *id, text: format!("watchpoint {id}, {name}: {access}") }
            }
        }
    }

    pub(super) fn describe_access(&self, touch: Touch, by: Option<Far>) -> String {
        let by = by.map_or("a service".into(), |at| self.describe_address(at));
        let address = touch.address();
        let byte = self.symbols.name(address).unwrap_or_else(|| format!("{address:05X}h"));
        match touch {
            Touch::Read { .. } => format!("{by} reads {byte}"),
            Touch::Write { new, .. } => format!("{by} writes {new:02X}h to {byte}"),
        }
    }

    /// Settles, and finishes a service that is in hand unless it waits.
    pub(super) fn settle_outside_services(&mut self) {
        let mut waits = self.machine().is_blocked_on_key();
        self.history.settle();
        for _ in 0..CHAINED_SERVICES {
            let is_interrupted = self
                .calls()
                .next()
                .is_some_and(|frame| matches!(frame.entrance, Entrance::Hardware(_)));
            if !is_service(self.cpu().regs.cs_ip().linear()) || (waits && !is_interrupted) {
                break;
            }
            let next = self.now() + 1;
            if let Progress::Ended(_) = self.history.run(next, None) {
                break;
            }
            waits |= self.machine().is_blocked_on_key();
            self.history.settle();
        }
    }

    /// Goes back to the instruction at `address` if it has only just run, or else settles here.
    pub(super) fn back_up_to(&mut self, address: Linear) {
        let now = self.now();
        let is_here = self.cpu().regs.cs_ip().linear() == address;
        let step = (!is_here).then(|| self.last_sighting(Sought::Instruction(address), LAG, now));
        self.history.go_to(step.flatten().unwrap_or(now));
    }
}
