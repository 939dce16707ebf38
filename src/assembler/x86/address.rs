//! A memory operand as ModR/M, SIB and a displacement.

use super::matching::extends_from_byte;
use super::{MemoryOperand, RegisterClass, RegisterName as R};
use crate::quantity::Quantity;

/// The `r/m` of a 16-bit address that has no registers, and of `[bp]` with a displacement.
const DIRECT_16: u8 = 6;
/// The same for 32 bits and `[ebp]`, in `r/m` or in SIB's base.
const DIRECT_32: u8 = 5;
/// In `r/m`, says that SIB follows; in SIB's index, that there is none.
const ESCAPE: u8 = 4;

pub struct EffectiveAddress {
    /// With 0 in `reg`.
    pub modrm: u8,
    pub sib: Option<u8>,
    pub displacement: Quantity,
    pub displacement_size: u8,
    pub address_size: u8,
}

/// `None` if no address adds these registers. `usual_size` applies when it has none.
pub fn resolve(memory: &MemoryOperand, usual_size: u8) -> Option<EffectiveAddress> {
    let mut registers = memory.address.registers();
    let (first, second) = (registers.next(), registers.next());
    let class = first.map(|(register, _)| register.class);
    if registers.next().is_some() || second.is_some_and(|(other, _)| Some(other.class) != class) {
        return None;
    }
    match (first, class) {
        (Some(first), Some(RegisterClass::Word)) => narrow(memory, first, second),
        (Some(first), Some(RegisterClass::Dword)) => wide(memory, first, second),
        (Some(_), _) => None,
        (None, _) => {
            let size = memory.displacement_size.filter(|&size| size > 1).unwrap_or(usual_size);
            let modrm = if size == 2 { DIRECT_16 } else { DIRECT_32 };
            Some(with_full_displacement(memory, modrm, None, size))
        }
    }
}

fn narrow(
    memory: &MemoryOperand,
    first: (R, i16),
    second: Option<(R, i16)>,
) -> Option<EffectiveAddress> {
    let rm = match (first, second) {
        ((one, 1), Some((other, 1))) => {
            match if one.number < other.number { (one, other) } else { (other, one) } {
                (R::BX, R::SI) => 0,
                (R::BX, R::DI) => 1,
                (R::BP, R::SI) => 2,
                (R::BP, R::DI) => 3,
                _ => return None,
            }
        }
        ((R::SI, 1), None) => 4,
        ((R::DI, 1), None) => 5,
        ((R::BP, 1), None) => DIRECT_16,
        ((R::BX, 1), None) => 7,
        _ => return None,
    };
    with_shortest_displacement(memory, rm, None, rm == DIRECT_16, 2)
}

fn wide(
    memory: &MemoryOperand,
    first: (R, i16),
    second: Option<(R, i16)>,
) -> Option<EffectiveAddress> {
    let (base, index) = match (first, second) {
        ((only, 1 | 2), None) if memory.keeps_index && only != R::ESP => (None, Some(first)),
        ((only, 1), None) => (Some(only), None),
        ((only, scale @ (2 | 3 | 5 | 9)), None) => (Some(only), Some((only, scale - 1))),
        (_, None) => (None, Some(first)),
        ((one, 1), Some((other, 1)))
            if one != R::ESP && (other == R::ESP || memory.base == Some(other)) =>
        {
            (Some(other), Some(first))
        }
        ((base, 1), Some(index)) | (index, Some((base, 1))) => (Some(base), Some(index)),
        _ => return None,
    };
    let scaled_index = match index {
        None => ESCAPE << 3,
        Some((register, scale @ (1 | 2 | 4 | 8))) if register != R::ESP => {
            (scale.ilog2() as u8) << 6 | register.number << 3
        }
        Some(_) => return None,
    };
    let Some(base) = base else {
        return Some(with_full_displacement(memory, ESCAPE, Some(scaled_index | DIRECT_32), 4));
    };
    let sib = (index.is_some() || base == R::ESP).then_some(scaled_index | base.number);
    let rm = if sib.is_some() { ESCAPE } else { base.number };
    with_shortest_displacement(memory, rm, sib, base == R::EBP, 4)
}

fn with_full_displacement(
    memory: &MemoryOperand,
    modrm: u8,
    sib: Option<u8>,
    address_size: u8,
) -> EffectiveAddress {
    let displacement = memory.address.without_registers();
    EffectiveAddress { modrm, sib, displacement, displacement_size: address_size, address_size }
}

fn with_shortest_displacement(
    memory: &MemoryOperand,
    rm: u8,
    sib: Option<u8>,
    needs_one: bool,
    address_size: u8,
) -> Option<EffectiveAddress> {
    let full = with_full_displacement(memory, rm, sib, address_size);
    let number = full.displacement.as_number().filter(|_| !full.displacement.is_unknown);
    let (mode, displacement_size) = match (memory.displacement_size, number) {
        (Some(1), _) => (1, 1),
        (Some(size), _) if size != address_size => return None,
        (None, Some(number)) if extends_from_byte(number, address_size) => {
            if number as u8 == 0 && !needs_one { (0, 0) } else { (1, 1) }
        }
        _ => (2, address_size),
    };
    Some(EffectiveAddress { modrm: mode << 6 | rm, displacement_size, ..full })
}
