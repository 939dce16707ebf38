//! The machine's main loop: chores, devices, interrupts, and then the CPU up to whatever is due next.

use super::monitor::{Monitor, ServiceEnd};
use super::stop::{Fault, FaultKind, Stop};
use super::typist::{Situation, Typing};
use super::{Input, KeySource, Limit, Machine, Sleep};
use crate::bios::rom::Entry;
use crate::bios::{self, Call, Outcome, Wait};
use crate::cpu::{Cause, Exit, Observer, Verdict, vector};
use crate::devices::Power;
use crate::dos::{Dos, Event, Reply};

/// How often the limits on output and work, and the screen of a polling program, are looked at.
const CHORE_INTERVAL_MS: u64 = 10;
/// The services' work (see [`bios::Bios::work`]) after which `run` returns, so that a front end stays alive.
const WORK_PER_RUN: u64 = 20_000_000;

type Monitoring<'a, 'w> = Option<&'a mut (dyn Monitor + 'w)>;

impl Machine {
    /// Runs until the step `until` at the latest. [`Stop::Budget`] may come sooner.
    pub fn run(&mut self, until: u64, mut monitor: Monitoring) -> Stop {
        if let Some(end) = &self.end {
            return end.clone();
        }
        self.cpu.memory.keep_touches(monitor.is_some());
        if let (Some(monitor), Some(dos)) = (&mut monitor, &mut self.dos) {
            dos.take_events().iter().for_each(|event| monitor.process_event(&mut self.cpu, event));
        }
        let work_limit = self.bios.work + WORK_PER_RUN;
        loop {
            if self.now() >= until || self.bios.work > work_limit {
                return Stop::Budget;
            }
            if let Some(stop) = self.turn(until, monitor.as_deref_mut()) {
                if matches!(
                    *stop,
                    Stop::Exit(_) | Stop::Fault(_) | Stop::Limit(Limit::Disk(_) | Limit::Files(_))
                ) {
                    self.end = Some(Stop::clone(&stop));
                }
                return *stop;
            }
        }
    }

    /// Runs on for as long as it takes, so only for a machine that has limits or is known to stop.
    pub fn run_to_stop(&mut self, mut monitor: Monitoring) -> Stop {
        loop {
            match self.run(u64::MAX, monitor.as_deref_mut()) {
                Stop::Budget => {}
                stop => return stop,
            }
        }
    }

    /// Runs the next step alone.
    pub(super) fn step(&mut self, monitor: &mut dyn Monitor) -> Option<Box<Stop>> {
        self.turn(self.now() + 1, Some(monitor))
    }

    #[inline(always)]
    fn turn(&mut self, until: u64, mut monitor: Monitoring) -> Option<Box<Stop>> {
        let now = self.now();
        if now >= self.chores_due
            && let Some(stop) = self.do_chores()
        {
            return stop.into();
        }
        if now >= self.devices.next_event() {
            self.devices.advance(now);
            if let Some(stop) = self.heed_the_board() {
                return stop.into();
            }
        }
        if self.devices.pic.is_asking()
            && self.cpu.accepts_interrupts()
            && let Some(vector) = self.devices.pic.acknowledge()
        {
            self.sleep = None;
            let observer = monitor.as_deref_mut().map(|monitor| monitor as &mut dyn Observer);
            self.cpu.interrupt(&mut self.devices, observer, vector, Cause::Hardware);
        }

        self.cpu.interrupt_waiting = self.devices.pic.is_asking();
        let in_shadow = self.cpu.interrupt_waiting && self.cpu.regs.flags.interrupt;
        let deadline = if in_shadow {
            now + 1
        } else {
            until.min(self.devices.next_event()).min(self.chores_due)
        };
        if let Some(sleep) = self.sleep {
            self.sleep_until(sleep, deadline);
            return None;
        }
        if self.lookout.is_due(now, deadline) {
            return self.look_for_spinning(deadline, monitor);
        }
        let observer = monitor.as_deref_mut().map(|monitor| monitor as &mut dyn Observer);
        match self.cpu.run(&mut self.cache, &mut self.devices, observer, deadline) {
            Exit::Yield => None,
            Exit::Trap => self.serve(monitor),
            Exit::Paused => Stop::Paused.into(),
            Exit::Halt if self.final_halts.has(&self.cpu.regs) => {
                self.has_halted = true;
                Stop::Exit(0).into()
            }
            Exit::Halt if self.cpu.regs.flags.interrupt => {
                self.sleep = Some(Sleep::Halted);
                None
            }
            Exit::Halt => {
                let mut regs = self.cpu.regs;
                regs.ip = regs.ip.wrapping_sub(1);
                Stop::Fault(Fault::new(FaultKind::Halted, &self.cpu, regs)).into()
            }
            Exit::ProtectedMode => {
                Stop::Fault(Fault::new(FaultKind::ProtectedMode, &self.cpu, self.cpu.regs)).into()
            }
        }
    }

    /// Follows the lines that lead to the CPU itself.
    fn heed_the_board(&mut self) -> Option<Stop> {
        self.cpu.memory.set_a20(self.devices.a20 == Some(true));
        match self.devices.power.take()? {
            Power::Reset => self.cpu.regs.set_cs_ip(Entry::Vector(0x19).address()),
            Power::Off => self.is_switched_off = true,
        }
        self.is_switched_off.then_some(Stop::Exit(0))
    }

    fn sleep_until(&mut self, sleep: Sleep, mut deadline: u64) {
        if let Sleep::Service(Wait::Until(step)) = sleep
            && step <= deadline
        {
            deadline = step;
            self.sleep = None;
        }
        let steps = deadline.saturating_sub(self.now());
        self.cpu.clock += steps;
        self.slept += steps;
        if sleep == Sleep::Service(Wait::Key)
            && self.typist.source != KeySource::Live
            && !self.is_lingering
        {
            self.blocked += steps;
        }
    }

    /// Runs the service whose stub CS:IP is at.
    #[inline(always)]
    fn serve(&mut self, monitor: Monitoring) -> Option<Box<Stop>> {
        let entry = Entry::at(self.cpu.regs.cs_ip().linear());
        if let Some(fault) = self.unhandled_exception(entry) {
            return self.fail(fault);
        }
        let Some(monitor) = monitor else { return self.run_service(entry, None) };
        if monitor.service_begins(&mut self.cpu, entry) == Verdict::Pause {
            return Stop::Paused.into();
        }
        self.cpu.memory.keep_touches(true);
        self.run_service(entry, Some(monitor))
    }

    #[inline(always)]
    fn run_service(&mut self, entry: Entry, monitor: Monitoring) -> Option<Box<Stop>> {
        let unsupported_before = self.devices.unsupported.count;
        let (polls_before, output_before) = (self.devices.keyboard.polls, self.output_length());
        let mut call = Call::new(&mut self.cpu, &mut self.devices, &mut self.bios);
        let mut events = Vec::new();
        let (outcome, stop) = match &mut self.dos {
            Some(_) if matches!(entry, Entry::Vector(0x18 | 0x19)) => {
                (Outcome::Jumped, Stop::Exit(0).into())
            }
            Some(dos) if entry.is_for_dos() => serve_dos(dos, entry, &mut call, &mut events),
            _ => (bios::serve(entry, &mut call), None),
        };
        let only_asked = call.only_asks;
        match outcome {
            Outcome::Done => call.iret(),
            Outcome::Jumped => {}
            Outcome::Wait(wait) => self.begin_waiting(wait),
        }
        self.cpu.clock += 1;
        if outcome == Outcome::Wait(Wait::Key) || self.devices.keyboard.polls != polls_before {
            self.note_fruitless_ask();
        }
        // One step can move megabytes, so the limits cannot wait for the next chores.
        if self.bios.work > self.work_allowed {
            self.chores_due = 0;
        }

        let Some(monitor) = monitor else { return stop };
        let touches = self.cpu.memory.has_touches().then(|| self.cpu.memory.take_touches());
        let unsupported = self.devices.unsupported.count != unsupported_before;
        let output = self.dos.as_ref().map_or(&[][..], |dos| dos.output_since(output_before));
        let for_dos = self.dos.as_ref().is_some_and(Dos::is_in_a_hook);
        let end = ServiceEnd {
            entry,
            outcome,
            touches: touches.as_deref().unwrap_or_default(),
            unsupported,
            only_asked,
            output,
            for_dos,
        };
        let verdict = monitor.service_ends(&mut self.cpu, &end);
        touches.into_iter().for_each(|touches| self.cpu.memory.recycle_touches(touches));
        events.iter().for_each(|event| monitor.process_event(&mut self.cpu, event));
        stop.or((verdict == Verdict::Pause).then(|| Stop::Paused.into()))
    }

    /// The fault, if `entry` is the ROM's handler of an exception that the CPU has raised.
    #[inline]
    fn unhandled_exception(&self, entry: Entry) -> Option<Fault> {
        let exception = self
            .cpu
            .last_exception
            .as_ref()
            .filter(|raised| entry == Entry::Vector(raised.vector))?;
        let kind = match exception.vector {
            vector::DIVIDE_ERROR => FaultKind::DivideError,
            vector::BOUND => FaultKind::BoundExceeded,
            _ => FaultKind::InvalidOpcode,
        };
        Some(Fault::new(kind, &self.cpu, exception.regs))
    }

    /// Ends the run, unless DOS would end only a child for this.
    #[cold]
    fn fail(&mut self, fault: Fault) -> Option<Box<Stop>> {
        let is_for_dos = fault.kind == FaultKind::DivideError && self.cpu.board.is_full();
        let dos = self.dos.as_ref().filter(|_| is_for_dos);
        let Some(entry) = dos.and_then(|dos| dos.divide_error_entry(&self.cpu.memory)) else {
            return Stop::Fault(fault).into();
        };
        self.cpu.last_exception = None;
        self.cpu.regs.set_cs_ip(entry.address());
        None
    }

    fn begin_waiting(&mut self, wait: Wait) {
        self.cpu.regs.flags.interrupt = true;
        self.sleep = Some(Sleep::Service(wait));
        if wait == Wait::Key {
            self.typist.due = 0;
            self.chores_due = 0;
        }
    }

    /// Feeds in the inputs that are due, and sees whether the run is over.
    #[inline(never)]
    fn do_chores(&mut self) -> Option<Stop> {
        let (now, timebase) = (self.now(), self.timebase());
        while let Some(&(_, input)) = self.timeline.front().filter(|&&(step, _)| step <= now) {
            self.timeline.pop_front();
            self.deliver(input);
        }
        let mut is_waiting = false;
        if now >= self.idle.due {
            self.idle.due = now + timebase.ms(CHORE_INTERVAL_MS);
            let output = self.output_length();
            is_waiting =
                self.idle.look(now, &mut self.devices, output, self.typist.is_finished(now));
            // A program that reads the ports may never empty the BIOS's buffer.
            self.devices.keyboard.held_back &=
                bios::keyboard::is_full(&self.cpu.memory) && !self.takes_the_keyboard();
        }
        if now >= self.typist.due {
            let situation = self.situation();
            let mut inputs = Vec::new();
            let typing = self.typist.act(now, timebase, situation, &mut inputs);
            inputs.into_iter().for_each(|input| self.deliver(input));
            match typing {
                Typing::Busy => {}
                Typing::WantsMore => return Some(Stop::WantsKeys),
                Typing::Finished => is_waiting |= situation.is_blocked,
            }
        }
        // One that polls only a serial port has not asked, and is waiting once the source is closed.
        if is_waiting && self.typist.source == KeySource::OnDemand {
            return Some(Stop::WantsKeys);
        }
        if is_waiting && self.typist.source == KeySource::Script && self.timeline.is_empty() {
            if !self.may_hear_from_a_cable() {
                return Some(Stop::Waiting);
            }
            (self.is_lingering, self.typist.due) = (true, now + timebase.ms(1));
        }
        let limit_due = match self.steps_allowed() {
            Ok(steps) => now.saturating_add(steps),
            Err(limit) => return Some(Stop::Limit(limit)),
        };
        let input_due = self.timeline.front().map_or(u64::MAX, |&(step, _)| step);
        self.chores_due = self.idle.due.min(self.typist.due).min(input_due).min(limit_due);
        None
    }

    pub(super) fn deliver(&mut self, input: Input) {
        if self.has_unseen_asks() {
            self.note_fruitless_ask();
        }
        match input {
            Input::Key { key, pressed, character } => {
                self.devices.keyboard.send(key, pressed, character)
            }
            Input::Mouse(report) => self.devices.move_mouse(report),
            Input::Control(control, value) => {
                self.devices.bench.operate(control, value, self.cpu.clock)
            }
        }
    }

    /// Whether the program has INT 9 or the keyboard's ports for itself.
    pub(super) fn takes_the_keyboard(&self) -> bool {
        bios::keyboard::is_taken(&self.cpu.memory, &self.devices)
    }

    fn situation(&self) -> Situation {
        let (memory, keyboard) = (&self.cpu.memory, &self.devices.keyboard);
        Situation {
            is_blocked: self.is_blocked_on_key(),
            has_arrived: keyboard.is_drained(),
            buffer_is_empty: bios::keyboard::is_empty(memory),
            // A hook that chains to the BIOS still must not be sent more than the buffer holds.
            takes_the_keyboard: self.takes_the_keyboard()
                && !(bios::keyboard::is_full(memory) && self.bios.has_read_keys),
            polls: keyboard.polls,
        }
    }
}

#[inline(never)]
fn serve_dos(
    dos: &mut Dos,
    entry: Entry,
    call: &mut Call,
    events: &mut Vec<Event>,
) -> (Outcome, Option<Box<Stop>>) {
    let reply = dos.serve(entry, call);
    *events = dos.take_events();
    let stop = match reply {
        None => return (bios::serve(entry, call), None),
        Some(Reply::Service(outcome)) => return (outcome, None),
        Some(Reply::Exit(code)) => Stop::Exit(code),
        Some(Reply::InputEnded) => Stop::Waiting,
        Some(Reply::Tool(request)) => Stop::Tool(request),
        Some(Reply::OverCap(limit)) => Stop::Limit(limit.into()),
    };
    (Outcome::Jumped, stop.into())
}

/// A stop is rare and large, so the main loop passes it around boxed.
impl From<Stop> for Option<Box<Stop>> {
    #[cold]
    fn from(stop: Stop) -> Self {
        Some(Box::new(stop))
    }
}
