//! What one source may cost. The budgets count work and bytes, so every host gives the same answer.

/// Macros within macros, and includes within includes.
pub(crate) const MAX_NESTING: usize = 1000;
/// Brackets and prefix operators within each other. It keeps a recursive parser on a small stack.
pub(crate) const MAX_EXPRESSION_DEPTH: usize = 100;
pub(crate) const MAX_PASSES: u32 = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Over all passes. A unit is about one token, read or made by a macro.
    pub work: u64,
    pub memory_bytes: u64,
    pub output_bytes: u64,
}

impl Limits {
    /// For a source of someone else's.
    pub const SUBMISSION: Self =
        Self { work: 20_000_000, memory_bytes: 128 << 20, output_bytes: 2 << 20 };
}

impl Default for Limits {
    fn default() -> Self {
        Self { work: 100_000_000, memory_bytes: 512 << 20, output_bytes: 16 << 20 }
    }
}

/// A budget has run out. The refusal is already recorded, and the pass has only to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Overrun;
