//! The monitor that makes a trace's records.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use iced_x86::{FlowControl, Instruction, Mnemonic};

use super::record::{RecordKind, TraceRecord, hex};
use super::services;
use crate::check::Symbols;
use machine::bios::rom::Entry;
use machine::bios::{Outcome, Wait};
use machine::cpu::describe::Disassembler;
use machine::cpu::{Cause, Cpu, Interest, Observer, Registers, Verdict};
use machine::memory::{Far, Linear, ROM_AREA, Touch};
use machine::{Monitor, ServiceEnd};

const INT_OPCODE: u8 = 0xCD;

/// Where records go.
pub trait Sink {
    fn take(&mut self, record: &TraceRecord);
}

/// What to keep. A record must pass all three.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub services_only: bool,
    /// From this label until it returns, with all that it calls.
    pub routine: Option<String>,
    pub steps: Option<RangeInclusive<u64>>,
}

pub struct Tracer<S> {
    pub sink: S,
    symbols: Symbols,
    services_only: bool,
    steps: RangeInclusive<u64>,
    routine: Option<Linear>,
    /// Where the routine's return address is, while it runs.
    routine_frame: Option<Far>,
    disassembler: Option<Disassembler>,
    /// The time that passed with nothing running, and when the present sleep began.
    slept: u64,
    asleep_since: Option<u64>,
    step: u64,
    /// What has begun and not ended, with the registers at its start.
    instruction: Option<(TraceRecord, Registers)>,
    service: Option<(TraceRecord, Registers)>,
    /// An exception is told after the instruction that raised it.
    exception: Option<TraceRecord>,
    /// A service that waits for a key is told when it has one, or when the trace ends.
    waiting: Option<TraceRecord>,
}

impl<S: Sink> Tracer<S> {
    /// For a machine that has not run yet.
    pub fn new(sink: S, symbols: &Symbols, filter: &Filter) -> Result<Self> {
        let find = |label: &String| {
            ensure!(symbols.has_source(), "a program without source has no label `{label}`");
            symbols.address_of(label).with_context(|| format!("the program has no label `{label}`"))
        };
        Ok(Self {
            sink,
            symbols: symbols.clone(),
            services_only: filter.services_only,
            steps: filter.steps.clone().unwrap_or(0..=u64::MAX),
            routine: filter.routine.as_ref().map(find).transpose()?,
            routine_frame: None,
            disassembler: None,
            slept: 0,
            asleep_since: None,
            step: 0,
            instruction: None,
            service: None,
            exception: None,
            waiting: None,
        })
    }

    /// Tells of the call in which the program is still waiting, if there is one.
    pub fn finish(mut self) -> S {
        if let Some(record) = self.waiting.take() {
            self.sink.take(&TraceRecord { result: Some("waiting".into()), ..record });
        }
        self.sink
    }

    /// Brings the count up to the step that begins now.
    fn count(&mut self, cpu: &Cpu) {
        if let Some(since) = self.asleep_since.take() {
            self.slept += cpu.clock - since;
        }
        self.step = cpu.clock - self.slept + 1;
    }

    fn is_wanted(&self, kind: RecordKind) -> bool {
        (kind == RecordKind::Service || !self.services_only)
            && self.routine.is_some() == self.routine_frame.is_some()
            && self.steps.contains(&self.step)
    }

    fn record(&self, kind: RecordKind, at: Far, text: String) -> TraceRecord {
        let span = self.symbols.span(at.linear());
        TraceRecord {
            step: self.step,
            kind,
            address: at.to_string(),
            text,
            label: span.and_then(|_| self.symbols.name(at.linear())),
            file: span.map(|span| self.symbols.map.file_of(span).name.clone()),
            line: span.map(|span| span.line),
            ..TraceRecord::default()
        }
    }
}

impl<S: Sink> Observer for Tracer<S> {
    /// Even a trace of services must know when the CPU sleeps, to keep its count.
    fn wants(&self, _: Far, instruction: &Instruction) -> Interest {
        if instruction.mnemonic() == Mnemonic::Hlt { Interest::Result } else { Interest::None }
    }

    /// Outside a traced routine too: by its first instruction it is too late to ask for the writes.
    fn wants_every_step(&self) -> bool {
        (self.routine.is_some() || !self.services_only) && self.step <= *self.steps.end()
    }

    fn before(&mut self, cpu: &mut Cpu, instruction: &Instruction, _: Interest) -> Verdict {
        let at = cpu.regs.cs_ip();
        self.count(cpu);
        if self.routine == Some(at.linear()) {
            self.routine_frame.get_or_insert(cpu.regs.ss_sp());
        }
        if self.is_wanted(RecordKind::Instruction) {
            let text = self
                .disassembler
                .get_or_insert_with(|| Disassembler::new(self.symbols.notation()))
                .text(instruction);
            let offsets = 0..instruction.len() as u16;
            let bytes = hex(offsets.map(|offset| cpu.memory.peek(at.plus(offset).linear())));
            let record = TraceRecord { bytes, ..self.record(RecordKind::Instruction, at, text) };
            self.instruction = Some((record, cpu.regs));
        }
        Verdict::Continue
    }

    fn after(
        &mut self,
        cpu: &mut Cpu,
        _: Far,
        instruction: &Instruction,
        touches: &[Touch],
    ) -> Verdict {
        if let Some((mut record, regs)) = self.instruction.take() {
            record.note_registers(&regs, &cpu.regs, cpu.model);
            record.note_memory(touches, &self.symbols);
            self.sink.take(&record);
        }
        if let Some(record) = self.exception.take() {
            self.sink.take(&record);
        }
        if instruction.mnemonic() == Mnemonic::Hlt {
            self.asleep_since = Some(cpu.clock);
        }
        // The difference is signed, because popping a .com's first word takes SP round to zero.
        let stack = cpu.regs.ss_sp();
        self.routine_frame.take_if(|frame| {
            instruction.flow_control() == FlowControl::Return
                && stack.segment == frame.segment
                && stack.offset.wrapping_sub(frame.offset) as i16 > 0
        });
        Verdict::Continue
    }

    fn interrupted(&mut self, cpu: &mut Cpu, vector: u8, cause: Cause) {
        self.count(cpu);
        // It costs no step of its own.
        self.step -= 1;
        if !self.is_wanted(RecordKind::Interrupt) {
            return;
        }
        let from = cpu.memory.peek_far(cpu.regs.ss_sp());
        let record = self.record(RecordKind::Interrupt, from, services::interrupt(vector, cause));
        match self.instruction {
            Some(_) => self.exception = Some(record),
            None => self.sink.take(&record),
        }
    }
}

impl<S: Sink> Monitor for Tracer<S> {
    fn service_begins(&mut self, cpu: &mut Cpu, entry: Entry) -> Verdict {
        self.count(cpu);
        let back = cpu.memory.peek_far(cpu.regs.ss_sp());
        // What the hardware and the ROM call is not the program's doing.
        if let Entry::Vector(vector) = entry
            && !services::is_hardware(vector)
            && !ROM_AREA.contains(&back.linear())
            && self.is_wanted(RecordKind::Service)
        {
            let int = Far::new(back.segment, back.offset.wrapping_sub(2));
            let caller = if cpu.memory.peek(int.linear()) == INT_OPCODE { int } else { back };
            let record = self.record(RecordKind::Service, caller, services::request(vector, cpu));
            self.service = Some((record, cpu.regs));
        }
        Verdict::Continue
    }

    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        if let Outcome::Wait(_) = end.outcome {
            self.asleep_since = Some(cpu.clock);
        }
        let (Some((mut record, asked)), Entry::Vector(vector)) = (self.service.take(), end.entry)
        else {
            return Verdict::Continue;
        };
        if end.outcome == Outcome::Wait(Wait::Key) {
            self.waiting = Some(record);
            return Verdict::Continue;
        }
        self.waiting.take_if(|waiting| waiting.address == record.address);
        if end.unsupported {
            record.result = Some("not supported".into());
        } else if end.outcome == Outcome::Done {
            record.result = services::answer(vector, &asked, cpu);
            record.is_poll = services::is_poll(vector, &asked, cpu);
        }
        record.note_registers(&asked, &cpu.regs, cpu.model);
        record.note_memory(end.touches, &self.symbols);
        self.sink.take(&record);
        Verdict::Continue
    }
}
