//! Where a chain is among the ops. This is the interpreter's only `unsafe` code: as slices, every
//! handler tested a length and every branch an index, which docs/speed.md puts a figure on.
#![allow(unsafe_code)]

use super::op::Op;
use std::marker::PhantomData;
use std::ops::Deref;

/// The link that leads from the op at one index to that at another.
pub fn link(from: usize, to: usize) -> i32 {
    (to as i32 - from as i32) * size_of::<Op>() as i32
}

/// An op, and through it the others of the same slice.
///
/// Two things hold of every slice that ops are run from:
/// - an instruction's op is never the last: `Cache::decode_block` and `run_one` end each block in one
///   that stands for none;
/// - a link is zero, or `Cache::link` made it for that slice, which only grows or is emptied.
#[derive(Clone, Copy)]
pub struct OpPointer<'a> {
    op: *const Op,
    /// So that the tests check every move.
    #[cfg(debug_assertions)]
    end: *const Op,
    lent: PhantomData<&'a [Op]>,
}

impl<'a> OpPointer<'a> {
    #[inline(always)]
    pub fn new(all: &'a [Op], index: usize) -> Option<Self> {
        (index < all.len()).then(|| Self {
            op: all.as_ptr().wrapping_add(index),
            #[cfg(debug_assertions)]
            end: all.as_ptr_range().end,
            lent: PhantomData,
        })
    }

    /// Only from an instruction's op.
    #[inline(always)]
    pub fn next(self) -> Self {
        self.moved(size_of::<Op>() as isize)
    }

    #[inline(always)]
    pub fn linked(self) -> Self {
        self.moved(self.link as isize)
    }

    pub fn index_in(self, all: &[Op]) -> usize {
        (self.op.addr() - all.as_ptr().addr()) / size_of::<Op>()
    }

    #[inline(always)]
    fn moved(mut self, bytes: isize) -> Self {
        self.op = self.op.wrapping_byte_offset(bytes);
        #[cfg(debug_assertions)]
        assert!(self.op < self.end, "a chain has passed the last op");
        self
    }
}

impl Deref for OpPointer<'_> {
    type Target = Op;

    #[inline(always)]
    fn deref(&self) -> &Op {
        // SAFETY: it began within a slice that is still lent, and by the two rules above has stayed there.
        unsafe { &*self.op }
    }
}
