//! How to check.

use crate::base::Limits;
use crate::engine::{Deadlock, Engine, Method, Semantics};
use crate::evidence::Detail;
use crate::logic::Claim;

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
    /// Whether each claim of an explanation lists the intervals where its subformula holds.
    pub list_intervals: bool,
    /// Whether to look for vacuity in full, and not just within a share of the check's own work.
    pub full_vacuity: bool,
    /// The text of a NuSMV variable order file, for the symbolic backend.
    pub variable_order: Option<crate::base::Source>,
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

impl Options {
    /// Whether `claim` speaks of infinite runs.
    pub(super) fn is_over_runs(&self, claim: &Claim) -> bool {
        match claim {
            Claim::Hs(_) | Claim::Possible(_) | Claim::Bound { .. } => self.semantics == Semantics::Trace,
            Claim::Ltl(_) | Claim::Ctl(_) | Claim::CtlStar(_) | Claim::Delay { .. } => true,
            Claim::Invariant(_) | Claim::Unsupported(_) => false,
        }
    }

    pub(super) fn detail(&self) -> Detail {
        Detail { all_reasons: self.explain_all, intervals: self.list_intervals }
    }

    pub(super) fn method(&self) -> Method {
        Method { semantics: self.semantics, strict: self.strict, engine: self.engine }
    }
}
