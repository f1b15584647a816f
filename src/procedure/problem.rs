//! What all the questions of one check have in common.

use std::time::Duration;

use crate::base::{Error, Result, Source};
use crate::engine::{Deadlock, Method};
use crate::logic::{Claim, Fairness};
use crate::model::counters::Reversals;
use crate::model::{Dynamics, Form};

/// How the model's states are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Whichever suits the model.
    #[default]
    Auto,
    /// Listed one by one.
    Explicit,
    /// As BDDs.
    Symbolic,
    /// As a circuit, for a SAT solver.
    Sat,
}

/// A model, with how its properties are read and what the user has chosen about deciding them.
pub struct Problem<'a> {
    /// The model, or the reduction that stands for it.
    pub model: &'a dyn Dynamics,
    /// Which infinite runs count.
    pub fairness: &'a Fairness,
    /// How HS formulas are read and decided.
    pub method: Method,
    /// What a dead end means for infinite runs.
    pub deadlock: Deadlock,
    /// Which runs of a counter system are kept, if not all.
    pub reversals: Option<Reversals>,
    /// The backend that was asked for.
    pub backend: Backend,
    /// Whether a listing may keep one state of each class.
    pub symmetry: bool,
    /// The text of a variable order file.
    pub variable_order: Option<&'a Source>,
    /// The most states of a run that is looked for, if there is such a limit.
    pub depth: Option<usize>,
    /// The time for each question, and for finding the model's states.
    pub timeout: Option<Duration>,
    /// Whether some property adds up counts or sums. Sets of states that differ by those make large BDDs.
    pub adds_up: bool,
    /// Whether a proof must come with an invariant that can be written out.
    pub wants_certificate: bool,
}

impl Problem<'_> {
    /// The invariant that says the same as `claim`, if that is of CTL and there is one. More procedures decide those.
    pub fn as_invariant(&self, claim: &Claim) -> Option<Claim> {
        let (Claim::Ctl(formula), Some(Form::System(system))) = (claim, self.model.form()) else {
            return None;
        };
        let is_every_state_fair = system.is_total() && self.fairness.tests().next().is_none();
        formula.as_invariant().filter(|_| is_every_state_fair).map(Claim::Invariant)
    }

    /// The backend to use. An order of variables asks for the symbolic one.
    pub(super) fn chosen_backend(&self) -> Result<Backend> {
        match (self.variable_order, self.model.form(), self.backend) {
            (None, _, backend) => Ok(backend),
            (Some(_), _, Backend::Explicit | Backend::Sat) => {
                Err(Error::input("only the symbolic backend has an order of variables"))
            }
            (Some(_), Some(Form::System(_)), _) => Ok(Backend::Symbolic),
            (Some(_), ..) => Err(Error::input("only an SMV model has variables to put in order")),
        }
    }
}
