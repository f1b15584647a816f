//! How large properties may be.

/// The greatest number in size that arithmetic may come to, at any stage.
pub const MAX_NUMBER: u32 = 1_000_000_000;
/// The greatest `n` of `<X>^n`, and of a regex's `{n}`.
pub const MAX_REPETITIONS: u32 = 100_000;
/// How many letters a regex may have once its repetitions are written out.
pub const MAX_REGEX_LETTERS: u64 = 1_000_000;
/// How many combinations of values the loops of one file, or one comprehension, may go through.
pub const MAX_ITERATIONS: u64 = 250_000;
/// How many operators and names the macros and loops of one file may add to those that are written in it.
pub const MAX_EXPANSION: usize = 4_000_000;
