//! The run loop: finds the op at CS:IP, and runs a chain from it or, where time is short or someone
//! is observing, that op alone.

use super::access::Careful;
use super::cache::{BLOCK_LENGTH, Cache};
use super::chain::{self, Env};
use super::op::UNLINKED;
use super::ops::control;
use super::{Bus, Cause, Cpu, Exit, Observer, vector};
use iced_x86::{Instruction, Mnemonic};

/// Handlers call each other in tail position. An optimised build makes those calls jumps; this
/// bound on a chain's steps keeps the stack small in any build that does not.
const CHAIN_STEPS: u64 = if cfg!(debug_assertions) { 256 } else { 2048 };
const _: () = assert!(CHAIN_STEPS + BLOCK_LENGTH < UNLINKED as u64);

impl Cpu {
    /// Runs until the clock reaches `deadline`, or something needs the caller.
    #[inline]
    pub fn run(
        &mut self,
        cache: &mut Cache,
        bus: &mut dyn Bus,
        mut observer: Option<&mut (dyn Observer + '_)>,
        deadline: u64,
    ) -> Exit {
        while self.clock < deadline {
            self.memory.keep_touches(observer.is_some());
            if self.memory.has_changed_code() {
                cache.refresh(self, observer.as_deref());
            }
            if self.traps.contains(&self.regs.cs_ip().linear()) {
                return Exit::Trap;
            }
            let start = cache.find(self, bus, observer.as_deref());
            let every_step = observer.as_ref().is_some_and(|o| o.wants_every_step());
            self.is_stepped = every_step;
            let trapping = self.regs.flags.trap;
            self.deadline = if every_step || trapping { self.clock + 1 } else { deadline };

            let mut env = Env::new(cache, bus, observer.as_deref_mut());
            if self.deadline - self.clock < BLOCK_LENGTH || !cache.is_kept(start) {
                chain::run_one(self, &mut env, start, every_step);
            } else {
                self.chain_limit = (deadline - BLOCK_LENGTH).min(self.clock + CHAIN_STEPS);
                chain::run_from(self, &mut env, start);
            }
            let (unlinked, stepped) = (env.unlinked, env.stepped);

            if trapping && stepped && self.traps_after(&cache.source(start).instruction) {
                self.interrupt(bus, observer.as_deref_mut(), vector::SINGLE_STEP, Cause::Exception);
            }
            if let Some(exit) = self.exit.take() {
                return exit;
            }
            if let Some(branch) = unlinked {
                cache.link(branch, self);
            }
            if self.interrupt_waiting && self.regs.flags.interrupt {
                break;
            }
        }
        Exit::Yield
    }

    /// Whether an instruction that began with the trap flag set ends in INT 1.
    fn traps_after(&self, instruction: &Instruction) -> bool {
        let may_clear_the_flag = matches!(
            instruction.mnemonic(),
            Mnemonic::Popf | Mnemonic::Popfd | Mnemonic::Iret | Mnemonic::Iretd
        );
        let entered_a_handler = !self.regs.flags.trap && !may_clear_the_flag;
        let loaded_ss = self.shadow == self.clock && instruction.mnemonic() != Mnemonic::Sti;
        !entered_a_handler && !loaded_ss
    }

    /// Enters the handler of `vector` between two instructions.
    pub fn interrupt(
        &mut self,
        bus: &mut dyn Bus,
        observer: Option<&mut (dyn Observer + '_)>,
        vector: u8,
        cause: Cause,
    ) {
        let return_ip = self.regs.ip;
        let instruction = &Instruction::default();
        let mut cpu = Careful { cpu: self, bus, instruction };
        control::enter_handler(&mut cpu, vector, return_ip).expect("the careful path never aborts");
        if let Some(observer) = observer {
            observer.interrupted(self, vector, cause);
        }
    }
}
