//! How large a model may be.

/// How many variables a model may have, each element of an array counted, and how many instances.
pub const MAX_VARIABLES: usize = 1 << 20;
/// How many declarations, assignments, constraints and specs it may have, those of each instance and round counted.
pub(super) const MAX_ITEMS: usize = 8 * MAX_VARIABLES;
/// How deep instances may lie inside each other.
pub const MAX_MODULE_DEPTH: usize = 1_000;
/// How deep an expression may nest once its definitions are expanded. Each branch of a `case` is a level.
pub const MAX_EXPANDED_NESTING: usize = 200_000;
/// How many values a variable may have and still label a converted model.
pub const MAX_LABELLED_VALUES: u64 = 256;
/// How many times `FOR`, arrays of modules and comprehensions may repeat in all: in a model, and in each state test.
pub const MAX_ROUNDS: u64 = 1 << 22;
/// Up to so many values, a term that is frozen gives a case for each, and needs no quantifier.
pub(super) const MAX_FROZEN_CASES: i64 = 16;
/// With more values, a term that is compared with a bound variable gives cases only for those of the reachable states.
pub(super) const MAX_UNLISTED_CASES: i64 = 64;
/// How many states are listed to find those.
pub(super) const MAX_LISTED_FOR_CASES: usize = 200_000;
