//! Puts a program into memory: its environment, its PSP, its image and its first registers.

use super::environment::{COMSPEC, Environment};
use super::error::{DosError, DosResult};
use super::executable::{Executable, LoadError};
use super::fcb::parse::default_fcbs;
use super::flow::{Event, resume};
use super::paths::{DosPath, check_drive};
use super::psp::Psp;
use super::state::Dos;
use super::{arena, psp};
use crate::bios::Call;
use crate::cpu::flags::{Flags, bit};
use crate::cpu::{Reg, Registers};
use crate::memory::{Far, ROM_AREA};

/// A shell's PSP and its stack, on which interrupt handlers run.
const SHELL_PARAGRAPHS: u16 = 0x50;
/// The room that a shell has for its variables, in bytes.
const SHELL_ENVIRONMENT: usize = 2560;

/// What a parent gives its child.
pub struct Bequest {
    pub environment: Environment,
    pub tail: Vec<u8>,
    /// The drive and the name of the first two arguments.
    pub fcbs: [[u8; 12]; 2],
    /// Where the parent goes on when the child ends.
    pub terminate_address: Far,
}

impl Bequest {
    pub fn new(environment: Environment, tail: Vec<u8>, terminate_address: Far) -> Self {
        Self { environment, fcbs: default_fcbs(&tail), tail, terminate_address }
    }
}

/// A program that is ready to run.
pub struct Loaded {
    pub psp: Psp,
    pub entry: Far,
    pub stack: Far,
    /// AL and AH are FFh if the first or second argument names a drive that does not exist.
    pub ax: u16,
}

impl Loaded {
    /// Sets the registers as DOS leaves them; programs have come to rely on them all.
    pub fn enter(&self, call: &mut Call) {
        let mut regs = Registers::default();
        regs.set_cs_ip(self.entry);
        regs.set_far(Reg::Ss, Reg::Sp, self.stack);
        regs.set_far(Reg::Ds, Reg::Si, self.psp.at(self.entry.offset));
        regs.set_far(Reg::Es, Reg::Di, self.psp.at(self.stack.offset));
        regs.set_ax(self.ax);
        regs.set_bx(self.ax);
        regs.set_cx(0x00FF);
        regs.set_dx(self.psp.0);
        regs.set_bp(0x091C);
        regs.flags = Flags::from_word(bit::INTERRUPT);
        call.regs = regs;
    }
}

/// Copies the image to `segment`, and adds `relocation` to every segment that it refers to.
pub fn place(call: &mut Call, executable: &Executable, segment: u16, relocation: u16) {
    for (paragraph, bytes) in executable.image.chunks(16).enumerate() {
        call.set_bytes(Far::new(segment.wrapping_add(paragraph as u16), 0), bytes);
    }
    for at in executable.header.iter().flat_map(|header| &header.relocations) {
        let at = Far::new(segment.wrapping_add(at.segment), at.offset);
        let value = call.word(at);
        call.set_word(at, value.wrapping_add(relocation));
    }
}

/// Copies an image that is no process to `at`, and starts there with the other registers zero.
pub fn place_bare(call: &mut Call, image: &[u8], at: Far) {
    for (address, &byte) in (at.linear()..ROM_AREA.start).zip(image) {
        call.memory.poke(address, byte);
    }
    call.regs = Registers::default();
    call.regs.set_cs_ip(at);
    call.regs.flags.interrupt = true;
}

impl Dos {
    /// The shell at the bottom of memory. It owns the master environment, and is its own parent.
    pub(super) fn load_first_shell(&mut self, call: &mut Call) -> Result<(), LoadError> {
        arena::install(call);
        // So that memory counts as taken before any program exists.
        self.psp = Psp(arena::FIRST_BLOCK + 1);
        let arguments =
            Bequest::new(Environment::initial(), Vec::new(), resume::END_OF_RUN.address());
        let needed = SHELL_ENVIRONMENT + usize::from(SHELL_PARAGRAPHS) * 16;
        let loaded =
            self.load_shell(call, &arguments).map_err(|_| LoadError::NotEnoughMemory { needed })?;
        loaded.psp.set_parent(call, loaded.psp);
        self.open_standard_handles(call);
        self.first_psp = loaded.psp;
        loaded.enter(call);
        Ok(())
    }

    pub(super) fn load_first_program(
        &mut self,
        call: &mut Call,
        name: &str,
        file: &[u8],
        tail: Vec<u8>,
    ) -> Result<(), LoadError> {
        let executable = Executable::parse_strictly(file)?;
        if tail.len() > psp::MAX_TAIL {
            return Err(LoadError::TailTooLong { length: tail.len() });
        }
        let path = self.program_path(name);
        let arguments = Bequest::new(Environment::initial(), tail, resume::END_OF_RUN.address());
        let needed = executable.memory_wanted().0 as usize * 16;
        let loaded = self.load_program(call, &path, &executable, &arguments);
        let loaded = loaded.map_err(|_| LoadError::NotEnoughMemory { needed })?;
        self.first_psp = loaded.psp;
        loaded.enter(call);
        Ok(())
    }

    /// Makes a process for a shell. Its code is the host's, so it needs only a stack.
    pub(super) fn load_shell(&mut self, call: &mut Call, arguments: &Bequest) -> DosResult<Loaded> {
        let path = DosPath::default().follow(COMSPEC)?;
        let above_psp = u32::from(SHELL_PARAGRAPHS - psp::PARAGRAPHS);
        let wanted = (above_psp, above_psp);
        let (psp, _) = self.new_process(call, &path, arguments, SHELL_ENVIRONMENT, wanted)?;
        Ok(Loaded {
            psp,
            entry: resume::SHELL.address(),
            stack: psp.at(SHELL_PARAGRAPHS * 16),
            ax: 0,
        })
    }

    pub(super) fn load_program(
        &mut self,
        call: &mut Call,
        path: &DosPath,
        executable: &Executable,
        arguments: &Bequest,
    ) -> DosResult<Loaded> {
        let (psp, size) = self.new_process(call, path, arguments, 0, executable.memory_wanted())?;
        let load_segment = match &executable.header {
            Some(header) if header.loads_high() => psp.0 + size - executable.paragraphs as u16,
            _ => psp.0 + psp::PARAGRAPHS,
        };
        place(call, executable, load_segment, load_segment);
        let relocated = |at: Far| Far::new(at.segment.wrapping_add(load_segment), at.offset);
        let (entry, stack) = match &executable.header {
            Some(header) => (relocated(header.entry), relocated(header.stack)),
            None => {
                // The zero on the stack sends a `ret` to the PSP's `int 20h`.
                let stack = psp.at(((u32::from(size) * 16).min(0x1_0000) - 2) as u16);
                call.set_word(stack, 0);
                (psp.at(0x100), stack)
            }
        };
        let is_exe = executable.header.is_some();
        self.events.push(Event::Loaded {
            psp: psp.0,
            load_segment,
            path: path.to_string(),
            is_exe,
        });
        let ax =
            u16::from_le_bytes(arguments.fcbs.map(|fcb| check_drive(fcb[0]).map_or(0xFF, |()| 0)));
        Ok(Loaded { psp, entry, stack, ax })
    }

    /// Takes memory for an environment of at least `room` bytes, and for a PSP with as much of
    /// `least` to `most` paragraphs above it as there is. Returns that PSP, now current, and the
    /// size of its block.
    fn new_process(
        &mut self,
        call: &mut Call,
        path: &DosPath,
        arguments: &Bequest,
        room: usize,
        (least, most): (u32, u32),
    ) -> DosResult<(Psp, u16)> {
        let strategy = self.settings.allocation_strategy;
        let strings = arguments.environment.to_bytes(&path.to_bytes());
        let paragraphs = strings.len().max(room).div_ceil(16) as u16;
        let environment = arena::take(call, paragraphs, self.psp, strategy)?;
        let largest = arena::largest_free(call)?;
        if u32::from(largest) < least + u32::from(psp::PARAGRAPHS) {
            arena::release(call, environment)?;
            return Err(DosError::InsufficientMemory);
        }
        let size = most.saturating_add(psp::PARAGRAPHS.into()).min(largest.into()) as u16;
        let psp = Psp(arena::take(call, size, self.psp, strategy)?);
        arena::set_owner(call, environment, psp);
        arena::set_owner(call, psp.0, psp);
        if let Some(name) = path.name() {
            arena::set_name(call, psp.0, name);
        }
        call.set_vector(0x22, arguments.terminate_address);
        psp.build(call, self.psp, psp.0 + size);
        self.bequeath_handles(call, psp);
        call.set_bytes(Far::new(environment, 0), &strings);
        call.set_word(psp.at(psp::ENVIRONMENT), environment);
        for (offset, fcb) in psp::FCBS.into_iter().zip(&arguments.fcbs) {
            call.set_bytes(psp.at(offset), fcb);
        }
        psp.set_tail(call, &arguments.tail);
        (self.psp, self.dta) = (psp, psp.at(psp::TAIL));
        Ok((psp, size))
    }
}
