//! Moving and widening data. Only `sahf` changes a flag.

use super::prelude::*;

#[inline(always)]
pub fn mov<W: Width, D: Form, S: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    let value = op.source::<W, S>(cpu)?;
    op.store::<W, D>(cpu, value)
}

pub fn mov_to_cs_or_ss(cpu: &mut Careful, op: &Op) -> Executed {
    let value = op.source::<u16, Any>(cpu)?;
    load_cs_or_ss(cpu, op.destination.reg, value)
}

/// No interrupt follows a load of SS, so that SP can be loaded next. Only the 8086 loads CS.
pub fn load_cs_or_ss(cpu: &mut Careful, segment: Reg, value: u16) -> Executed {
    cpu.regs.set_word(segment, value);
    cpu.shadow = cpu.clock + 1;
    Ok(Onward::Jump)
}

#[inline(always)]
pub fn xchg<W: Width, D: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    let mut held = W::get(&cpu.regs, op.source.reg);
    op.modify::<W, D>(cpu, |_, old| std::mem::replace(&mut held, old))?;
    held.put(&mut cpu.regs, op.source.reg);
    Ok(Onward::Next)
}

#[inline(always)]
pub fn movzx<W: Width, Narrow: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    W::cut(op.source::<Narrow, Any>(cpu)?.wide()).put(&mut cpu.regs, op.destination.reg);
    Ok(Onward::Next)
}

#[inline(always)]
pub fn movsx<W: Width, Narrow: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    W::cut(op.source::<Narrow, Any>(cpu)?.signed() as u32).put(&mut cpu.regs, op.destination.reg);
    Ok(Onward::Next)
}

#[inline(always)]
pub fn lea(cpu: &mut impl Access, op: &Op) -> Executed {
    let offset = op.memory(&cpu.regs).offset;
    cpu.regs.set_word(op.destination.reg, offset);
    Ok(Onward::Next)
}

/// `lea` into a 32-bit register: the one use of an address's upper half.
pub fn lea_32(cpu: &mut Careful, op: &Op) -> Executed {
    let instruction = cpu.instruction;
    let regs = &mut cpu.regs;
    let offset = if instruction.memory_base().is_gpr16() {
        op.memory(regs).offset.into()
    } else {
        let index = regs.dword(op.index).wrapping_mul(op.scale.into());
        regs.dword(op.base).wrapping_add(index).wrapping_add(instruction.memory_displacement32())
    };
    regs.set_dword(op.destination.reg, offset);
    Ok(Onward::Next)
}

/// `les`, `lss`, `lds`, `lfs`, `lgs`, by the segment register's number.
#[inline(always)]
pub fn load_pointer<W: Width, const SEGMENT: usize>(cpu: &mut impl Access, op: &Op) -> Executed {
    let (segment, offset) = read_pointer::<W>(cpu, op)?;
    offset.put(&mut cpu.regs, op.destination.reg);
    cpu.regs.set_word(Reg::SEGMENTS[SEGMENT], segment);
    Ok(Onward::Next)
}

/// The segment and the offset in the memory operand.
#[inline(always)]
pub fn read_pointer<W: Width>(cpu: &mut impl Access, op: &Op) -> Result<(u16, W), Abort> {
    let at = op.memory(&cpu.regs);
    let offset = cpu.read(at)?;
    Ok((cpu.read(at.plus(W::BYTES))?, offset))
}

/// `xlat`: replaces AL by entry AL of the table at BX.
#[inline(always)]
pub fn xlat(cpu: &mut impl Access, op: &Op) -> Executed {
    let entry = cpu.read(cpu.regs.far(op.segment, Reg::Bx).plus(cpu.regs.al().into()))?;
    cpu.regs.set_al(entry);
    Ok(Onward::Next)
}

/// `cbw`, `cwde`.
#[inline(always)]
pub fn extend_accumulator<W: Width, Narrow: Width>(cpu: &mut impl Access, _: &Op) -> Executed {
    W::cut(Narrow::get(&cpu.regs, Reg::Ax).signed() as u32).put(&mut cpu.regs, Reg::Ax);
    Ok(Onward::Next)
}

/// `cwd`, `cdq`.
#[inline(always)]
pub fn extend_into_dx<W: Width>(cpu: &mut impl Access, _: &Op) -> Executed {
    W::cut((W::get(&cpu.regs, Reg::Ax).signed() >> 31) as u32).put(&mut cpu.regs, Reg::Dx);
    Ok(Onward::Next)
}

/// `lahf`: the low byte of the flags to AH.
pub fn lahf(cpu: &mut impl Access, _: &Op) -> Executed {
    let low = cpu.flags_word() as u8;
    cpu.regs.set_ah(low);
    Ok(Onward::Next)
}

/// `sahf`: AH to S Z A P C.
pub fn sahf(cpu: &mut impl Access, _: &Op) -> Executed {
    cpu.regs.flags = Flags::from_word(cpu.flags_word() & 0xFF00 | u16::from(cpu.regs.ah()));
    Ok(Onward::Next)
}

/// The undocumented `salc`: fills AL with the carry.
pub fn salc(cpu: &mut impl Access, _: &Op) -> Executed {
    let al = if cpu.regs.flags.carry() { 0xFF } else { 0 };
    cpu.regs.set_al(al);
    Ok(Onward::Next)
}
