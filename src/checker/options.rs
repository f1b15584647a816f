//! How to check.

use crate::base::Limits;

/// How to check. The default is right for most jobs.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What an interval is.
    pub semantics: Semantics,
    /// Whether an interval needs two states.
    pub strict: bool,
    /// The decision procedure for HS.
    pub engine: Engine,
    /// How the model's states are held.
    pub backend: Backend,
    /// What a dead end means for properties over infinite runs.
    pub deadlock: Deadlock,
    /// Time and memory.
    pub limits: Limits,
    /// How many properties to check at once; none for one on each core. Results do not depend on it.
    pub jobs: Option<usize>,
    /// Whether explanations give every reason, and not just one.
    pub explain_all: bool,
    /// Whether to look for vacuity in full, and not just within a share of the check's own work.
    pub full_vacuity: bool,
    /// The text of a NuSMV variable order file, for the symbolic backend.
    pub variable_order: Option<crate::base::Source>,
}

/// What an interval is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Semantics {
    /// A finite path of the model. Time branches both ways.
    #[default]
    State,
    /// A stretch of the unwinding from the initial states. Only the future branches.
    Tree,
    /// A stretch of one fair infinite run.
    Trace,
}

/// The decision procedure for HS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// The general engine, and the fast paths that the formula's fragment allows.
    #[default]
    Auto,
    /// The general engine alone.
    Automata,
    /// The descriptor graph of the papers: state-based, and without regexes.
    Descriptor,
}

/// How the model's states are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Whichever suits the model.
    #[default]
    Auto,
    /// Listed one by one.
    Explicit,
    /// As BDDs.
    Symbolic,
}

/// What a dead end means for properties over infinite runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Deadlock {
    /// It is an error, shown with a path to it.
    #[default]
    Refuse,
    /// The run stays there for ever.
    Loop,
    /// Runs into it do not count, as in NuSMV.
    Prune,
}
