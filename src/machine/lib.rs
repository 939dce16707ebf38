//! A real-mode PC with DOS, as one deterministic value. It knows nothing of source code or of a host.

mod bare;
pub mod bios;
mod board;
pub mod calendar;
pub mod cpu;
pub mod devices;
pub mod dos;
pub mod memory;
mod pc;

pub use bare::BareCpu;
pub use board::Board;
pub use pc::*;

/// Has the compiler put this path out of the way, and keep it a branch: by itself it would merge
/// a short one into the usual path, or do its work there in advance.
#[inline(always)]
fn rarely() {
    #[cold]
    fn cold() {}
    cold();
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}
