//! An [`Observer`] of the CPU that is also told of services and of programs coming and going.

use crate::bios::Outcome;
use crate::bios::rom::Entry;
use crate::cpu::{Cpu, Observer, Verdict};
use crate::dos::Event;
use crate::memory::Touch;

pub struct ServiceEnd<'a> {
    pub entry: Entry,
    /// After `Done` the service has also made its `iret`, so CS:IP is back in the caller.
    pub outcome: Outcome,
    /// Every byte that it wrote and every marked byte that it read, the BIOS's drawing aside.
    pub touches: &'a [Touch],
    /// Whether lab86 lacks the function that was asked for.
    pub unsupported: bool,
}

#[allow(unused_variables)]
pub trait Watcher: Observer {
    /// CS:IP is at the stub. A service that waits begins again after each interrupt, and so does
    /// one that was paused here.
    fn service_begins(&mut self, cpu: &mut Cpu, entry: Entry) -> Verdict {
        Verdict::Continue
    }

    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        Verdict::Continue
    }

    /// Comes after the end of the service that caused it; the first program's load, as the first
    /// watched run begins.
    fn process_event(&mut self, cpu: &mut Cpu, event: &Event) {}
}
