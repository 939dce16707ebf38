//! The whole PC as one deterministic value: it owns the CPU, the devices, the BIOS and DOS, runs
//! them in virtual time, and says why it stopped.
//!
//! It never looks at the host's clock, and how a run is cut into budgets changes nothing in it. So
//! the same inputs at the same steps give the same run, and a clone is a snapshot.

mod cables;
mod idle;
pub mod keys;
mod limits;
mod monitor;
mod printing;
mod run;
mod screen;
mod spinning;
mod stop;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod typist;
mod waiting;

pub use limits::{Limit, Limits};
pub use monitor::{Both, Monitor, ServiceEnd};
pub use screen::{Capture, Screen};
pub use stop::{Fault, FinalHalts, Stop};

use crate::bios::{self, Bios, Call, rom};
use crate::board::Board;
use crate::calendar::{DEFAULT_START, DateTime};
use crate::cpu::flags::Flags;
use crate::cpu::{Cache, Cpu, Model, Registers};
use crate::devices::bench::{Attachment, Bench, Control};
use crate::devices::keyboard::ScanCode;
use crate::devices::mouse::MouseReport;
use crate::devices::serial::Peer;
use crate::devices::speaker::Sound;
use crate::devices::vga::Vga;
use crate::devices::{Devices, Timebase};
use crate::dos::{Dos, Drive, MemoryDrive, Startup, Streams};
use crate::memory::{Layout, Linear, Memory};
use keys::Script;
use std::collections::VecDeque;
use std::time::Duration;

/// DOSBox's speed, which delay loops are tuned to.
pub const DEFAULT_SPEED: u32 = 3000;
pub const MAX_SPEED: u32 = 10_000_000;

#[derive(Clone, Debug)]
pub struct Config {
    pub model: Model,
    pub board: Board,
    /// Steps in an emulated millisecond.
    pub speed: u32,
    pub start: DateTime,
    pub limits: Limits,
    pub keys: KeySource,
    /// Needed for [`Capture::BeforeClear`].
    pub capture_before_clear: bool,
    /// Needed for [`Machine::take_sound`].
    pub record_sound: bool,
    /// What stands on the bench.
    pub devices: Vec<Attachment>,
    /// What the cables of COM1 and COM2 lead to.
    pub serial: [Peer; 2],
    /// Needed for [`Machine::take_printed`].
    pub keeps_printed: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            model: Model::default(),
            board: Board::default(),
            speed: DEFAULT_SPEED,
            start: DEFAULT_START,
            limits: Limits::default(),
            keys: KeySource::Script,
            capture_before_clear: false,
            record_sound: false,
            devices: Vec::new(),
            serial: Default::default(),
            keeps_printed: false,
        }
    }
}

/// What happens when the program wants a key and the script has none left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeySource {
    /// Someone is at the keyboard, so time goes on.
    Live,
    /// The run stops as [`Stop::Waiting`].
    Script,
    /// The run stops as [`Stop::WantsKeys`], until [`Machine::end_keys`].
    OnDemand,
}

pub enum Boot {
    Dos {
        drive: Box<dyn Drive>,
        streams: Streams,
        startup: Startup,
    },
    /// A disk image, or just its first sector. Writes to it stay in memory.
    Disk(Vec<u8>),
}

impl Boot {
    /// A .com or .exe with these arguments, and an empty drive.
    pub fn alone(image: Vec<u8>, tail: &[u8]) -> Self {
        let startup = Startup::Program { name: "test.com".into(), image, tail: tail.to_vec() };
        Self::Dos { drive: Box::new(MemoryDrive::default()), streams: Streams::default(), startup }
    }
}

/// Something that the user does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// `character` is what the user's layout gives the key; without it the US layout decides.
    Key {
        key: ScanCode,
        pressed: bool,
        character: Option<u8>,
    },
    Mouse(MouseReport),
    Control(Control, i32),
}

/// Why no instructions are running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sleep {
    Halted,
    Service(bios::Wait),
}

#[derive(Clone)]
pub struct Machine {
    cpu: Cpu,
    cache: Cache,
    devices: Devices,
    bios: Bios,
    dos: Option<Dos>,
    image_base: Linear,
    limits: Limits,
    /// What [`Bios::work`] may reach under the limits.
    work_allowed: u64,
    typist: typist::Typist,
    idle: idle::IdleDetector,
    lookout: spinning::Lookout,
    wait_meter: waiting::WaitMeter,
    /// Inputs still to come, in order of their steps.
    timeline: VecDeque<(u64, Input)>,
    sleep: Option<Sleep>,
    /// Steps that passed asleep, and the part of those spent waiting for a key.
    slept: u64,
    blocked: u64,
    /// It wants a key and none is left, but a serial cable may yet bring something.
    is_lingering: bool,
    /// When the script, the timeline and the limits next need a look.
    chores_due: u64,
    /// The exit or fault that ended the run for good.
    end: Option<Stop>,
    final_halts: FinalHalts,
    /// Whether one of those was the end.
    has_halted: bool,
    is_switched_off: bool,
}

impl Machine {
    pub fn new(config: &Config, boot: Boot) -> anyhow::Result<Self> {
        let has_fpu = config.model != Model::I8086;
        let mut cpu = Cpu::new(config.model, Memory::new(Layout::Pc), has_fpu);
        cpu.board = config.board;
        let mut devices = Devices::new(config.board, Timebase::new(config.speed), config.start);
        let mut bios = Bios::default();
        let call = &mut Call::new(&mut cpu, &mut devices, &mut bios);
        bios::power_on(call, config.start);
        let is_in_a_process =
            matches!(&boot, Boot::Dos { startup, .. } if !matches!(startup, Startup::Bare { .. }));
        let dos = match boot {
            Boot::Dos { drive, streams, startup } => {
                let mut dos = Dos::new(drive, streams);
                dos.set_cap(config.limits.disk);
                dos.start(call, startup).map_err(|error| anyhow::anyhow!("{error}"))?;
                Some(dos)
            }
            Boot::Disk(image) => bios::disk::boot_from(call, image).map(|()| None)?,
        };
        config
            .devices
            .iter()
            .try_for_each(|&device| devices.bench.attach(device, devices.timebase))?;
        if config.capture_before_clear {
            devices.vga.start_capturing();
        }
        if config.record_sound {
            devices.speaker.listen();
        }
        if config.keeps_printed {
            devices.parallel.keep_paper();
        }
        devices.serial.iter_mut().zip(config.serial).for_each(|(port, peer)| port.connect(peer));
        // A program starts with DS at its PSP, and a bare image or a boot sector at its own first byte.
        let image_base = if is_in_a_process {
            Linear::from(cpu.regs.ds()) * 16 + 0x100
        } else {
            cpu.regs.cs_ip().linear()
        };
        Ok(Self {
            image_base,
            cpu,
            cache: Cache::default(),
            devices,
            bios,
            dos,
            limits: config.limits,
            work_allowed: config.limits.work(Timebase::new(config.speed)),
            typist: typist::Typist::new(config.keys),
            idle: idle::IdleDetector::default(),
            lookout: spinning::Lookout::default(),
            wait_meter: waiting::WaitMeter::default(),
            timeline: VecDeque::new(),
            sleep: None,
            slept: 0,
            blocked: 0,
            is_lingering: false,
            chores_due: 0,
            end: None,
            final_halts: FinalHalts::None,
            has_halted: false,
            is_switched_off: false,
        })
    }

    /// The time, in steps.
    pub fn now(&self) -> u64 {
        self.cpu.clock
    }

    pub fn timebase(&self) -> Timebase {
        self.devices.timebase
    }

    pub fn elapsed(&self) -> Duration {
        self.timebase().duration(self.now())
    }

    /// The steps that did something: instructions, rounds of a `rep`, and services.
    pub fn instructions(&self) -> u64 {
        self.now() - self.slept
    }

    /// About how many nanoseconds of a host's time the run has taken, without asking any host.
    pub fn effort(&self) -> u64 {
        const PER_INSTRUCTION: u64 = 5;
        /// For the chores and the timer's interrupts.
        const PER_MS: u64 = 100;
        self.instructions() * PER_INSTRUCTION
            + self.now() / self.timebase().ms(1) * PER_MS
            + self.bios.work
    }

    /// Whether the program is blocked on a read of the keyboard.
    pub fn is_blocked_on_key(&self) -> bool {
        self.sleep == Some(Sleep::Service(bios::Wait::Key))
    }

    /// Whether a key would reach the program without its asking again.
    pub fn is_listening(&self) -> bool {
        self.is_blocked_on_key() || self.cpu.regs.flags.interrupt && self.takes_the_keyboard()
    }

    /// Grows whenever the program shows something new, or asks after the keyboard or a cable.
    pub fn signs_of_life(&self) -> u64 {
        self.devices.changes() + self.devices.polls() + self.output_length()
    }

    pub fn cpu(&self) -> &Cpu {
        &self.cpu
    }

    /// The registers as the program has them: inside a service or after its exit, as it made that call.
    pub fn program_registers(&self) -> Registers {
        let has_exited =
            matches!(self.end, Some(Stop::Exit(_))) && !self.has_halted && !self.is_switched_off;
        let at_exit = self.dos.as_ref().and_then(Dos::registers_at_exit).filter(|_| has_exited);
        let mut regs = at_exit.unwrap_or(self.cpu.regs);
        let address = regs.cs_ip().linear();
        if rom::TRAPS.contains(&address) && matches!(rom::Entry::at(address), rom::Entry::Vector(_))
        {
            let frame = regs.ss_sp();
            regs.set_cs_ip(self.cpu.memory.peek_far(frame));
            regs.flags = Flags::from_word(self.cpu.memory.peek_word(frame.plus(4)));
            regs.set_sp(frame.plus(6).offset);
        }
        regs
    }

    /// For a debugger's edits.
    pub fn cpu_mut(&mut self) -> &mut Cpu {
        &mut self.cpu
    }

    pub fn vga(&self) -> &Vga {
        &self.devices.vga
    }

    /// For a debugger's edits.
    pub fn vga_mut(&mut self) -> &mut Vga {
        &mut self.devices.vga
    }

    pub fn bench(&self) -> &Bench {
        &self.devices.bench
    }

    pub fn dos(&self) -> Option<&Dos> {
        self.dos.as_ref()
    }

    pub fn dos_mut(&mut self) -> Option<&mut Dos> {
        self.dos.as_mut()
    }

    /// What the program has written to standard output since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        self.dos.as_mut().map(Dos::take_output).unwrap_or_default()
    }

    fn output_length(&self) -> u64 {
        self.dos.as_ref().map_or(0, Dos::output_length)
    }

    /// What the speaker has been told since the last call, with the steps.
    pub fn take_sound(&mut self) -> Vec<(u64, Sound)> {
        self.devices.speaker.take_changes()
    }

    /// The services and ports asked for and lacking, in the order first met.
    pub fn unsupported(&self) -> &[String] {
        &self.devices.unsupported.names
    }

    pub fn note_unsupported(&mut self, name: String) {
        self.devices.unsupported.note(name);
    }

    /// Adds to the keys that are typed as the program is ready for them. This ends a wait.
    pub fn type_keys(&mut self, script: Script) {
        self.typist.extend(script, self.cpu.clock);
        self.idle.restart();
        self.is_lingering = false;
        self.chores_due = 0;
    }

    /// Says that [`KeySource::OnDemand`] has no more keys.
    pub fn end_keys(&mut self) {
        self.typist.close(self.cpu.clock);
        self.chores_due = 0;
    }

    /// The keys and clicks of the script that were never typed.
    pub fn keys_left(&self) -> usize {
        self.typist.keys_left()
    }

    /// Does something now.
    pub fn input(&mut self, input: Input) {
        match input {
            // A switch moves even while the program stands still.
            Input::Control(..) => self.deliver(input),
            _ => self.schedule(self.now(), input),
        }
    }

    /// Does something at a step, as a recording gives it. A run is not waiting while any is to come.
    pub fn schedule(&mut self, step: u64, input: Input) {
        let place = self.timeline.partition_point(|&(earlier, _)| earlier <= step);
        self.timeline.insert(place, (step, input));
        self.chores_due = 0;
    }

    pub fn set_final_halts(&mut self, halts: FinalHalts) {
        self.final_halts = halts;
    }

    /// Where the `hlt` is that ended the run, if one did.
    pub fn final_halt(&self) -> Option<Linear> {
        self.has_halted.then(|| self.cpu.regs.cs_ip().plus(u16::MAX).linear())
    }

    /// Whether the program ended the run by turning the power off.
    pub fn is_switched_off(&self) -> bool {
        self.is_switched_off
    }

    /// What extended, expanded and Super VGA memory take of the host's. A copy shares most of it.
    pub fn extra_bytes(&self) -> usize {
        self.cpu.memory.bytes_beyond() + self.devices.vga.bytes_aside()
    }

    pub fn set_limits(&mut self, limits: Limits) {
        (self.limits, self.work_allowed) = (limits, limits.work(self.timebase()));
        self.dos.iter_mut().for_each(|dos| dos.set_cap(limits.disk));
        self.chores_due = 0;
    }

    /// Ends a [`Stop::Tool`], with what the tool has to say and the work that it did.
    pub fn finish_tool(&mut self, output: &str, errorlevel: u8, work: u64) {
        self.bios.work = self.bios.work.saturating_add(work);
        self.dos.iter_mut().for_each(|dos| dos.finish_tool(output, errorlevel));
    }

    /// A copy that can be run on to see what would happen, as its drive is empty and in memory.
    pub fn rehearsal(&self) -> Self {
        let mut copy = self.clone();
        if let Some(dos) = &mut copy.dos {
            dos.replace_drive(Box::new(MemoryDrive::default()));
        }
        copy
    }

    /// Where the first byte of the program's image, or of the boot sector, was loaded.
    pub fn image_base(&self) -> Linear {
        self.image_base
    }

    /// Forgets all decoded code. Needed when a monitor joins, or changes its mind about what it wants.
    pub fn forget_decoded_code(&mut self) {
        self.cache.clear(&mut self.cpu);
    }
}
