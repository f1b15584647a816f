//! What the user chooses about how a property is read and decided.

use crate::logic::Semantics;

/// How HS formulas are read and decided.
#[derive(Clone, Copy, Debug, Default)]
pub struct Method {
    /// What an interval is.
    pub semantics: Semantics,
    /// Whether an interval needs two states.
    pub strict: bool,
    /// The decision procedure.
    pub engine: Engine,
}

/// The decision procedure for HS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The general engine, and the fast paths that the formula's fragment allows.
    #[default]
    Auto,
    /// The general engine alone.
    Automata,
    /// The descriptor graph of the papers: state-based, and without regexes.
    Descriptor,
}

/// What a dead end means for properties over infinite runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Deadlock {
    /// It is an error, shown with a path to it.
    #[default]
    Refuse,
    /// The run stays there for ever.
    Loop,
    /// Runs into it do not count, as in NuSMV.
    Prune,
}
