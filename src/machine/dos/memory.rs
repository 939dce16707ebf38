//! The INT 21h functions for memory blocks.

use super::arena::{self, LAST_FIT};
use super::error::{DosError, DosResult};
use super::state::Dos;
use crate::bios::Call;

/// AH=48h: AX is the segment of BX new paragraphs. Failing that, BX is the most there is.
pub fn allocate(dos: &mut Dos, call: &mut Call) -> DosResult {
    let taken = arena::take(call, call.regs.bx(), dos.psp, dos.settings.allocation_strategy);
    if taken == Err(DosError::InsufficientMemory) {
        let largest = arena::largest_free(call)?;
        call.regs.set_bx(largest);
    }
    call.regs.set_ax(taken?);
    Ok(())
}

/// AH=49h: frees the memory at ES.
pub fn free(_: &mut Dos, call: &mut Call) -> DosResult {
    arena::release(call, call.regs.es())
}

/// AH=4Ah: makes the memory at ES BX paragraphs long. Failing that, it is as long as it can be,
/// which BX gives.
pub fn resize(dos: &mut Dos, call: &mut Call) -> DosResult {
    let (segment, wanted) = (call.regs.es(), call.regs.bx());
    let reached = arena::set_size(call, segment, wanted, dos.psp)?;
    call.regs.set_bx(reached);
    // Undocumented, but some compilers' start-up code relies on it.
    call.regs.set_ax(segment);
    if reached == wanted { Ok(()) } else { Err(DosError::InsufficientMemory) }
}

/// AH=58h: gets or sets the allocation strategy, and the link to upper memory.
pub fn strategy(dos: &mut Dos, call: &mut Call) -> DosResult {
    match (call.regs.al(), call.regs.bl()) {
        (0, _) => call.regs.set_ax(dos.settings.allocation_strategy.into()),
        (1, strategy) if strategy & 0x3F <= LAST_FIT => dos.settings.allocation_strategy = strategy,
        (2, _) => call.regs.set_al(0),
        _ => return Err(DosError::InvalidFunction),
    }
    Ok(())
}
