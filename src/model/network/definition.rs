//! What a network consists of.

use super::terms::{TermId, Terms};
use crate::solver::expr::Domain;

/// A model for all sizes at once.
pub struct Network {
    pub terms: Terms,
    pub variables: Vec<Variable>,
    /// The choice of a first state, as a step from a state that is never read.
    pub initial: Rules,
    pub step: Rules,
    /// The atoms that properties have named, by [`AtomId`](crate::base::AtomId).
    pub atoms: Vec<TermId>,
    /// What is asked of each [`Term::Named`](super::Term::Named): its range, and that it differs from others.
    pub names: Vec<TermId>,
    /// Whether the range of one of those leaves out a cell.
    pub has_partial_loop: bool,
}

/// A state variable or an input.
#[derive(Clone)]
pub struct Variable {
    pub sort: Sort,
    /// Whether each cell has one.
    pub is_local: bool,
    pub is_input: bool,
    /// For a state variable, its place among the shared ones, or in its cell.
    pub slot: usize,
}

/// The values of a variable.
#[derive(Clone)]
pub enum Sort {
    Finite(Domain),
    /// From `low` to the number of cells plus `high`. A value that is no cell's number stands for nobody.
    Index {
        low: i64,
        high: i64,
    },
}

/// The rules of a step. Those about one cell call it [`OWN`](super::OWN).
#[derive(Default)]
pub struct Rules {
    /// The value, or the set of values, that each variable takes. That of an input is its whole sort.
    pub values: Vec<TermId>,
    /// The shared inputs that are indices, each with where it matters.
    pub actors: Vec<(usize, TermId)>,
    /// Constraints on the step.
    pub whole: Vec<TermId>,
    /// Constraints on the step of each cell.
    pub each: Vec<TermId>,
    /// Constraints on the state that is entered, which they read as the current one.
    pub after: Vec<TermId>,
}

impl Rules {
    /// Whether they only assign, and so can always be met.
    pub fn is_total(&self) -> bool {
        self.whole.is_empty() && self.each.is_empty() && self.after.is_empty()
    }

    pub fn terms(&self) -> impl Iterator<Item = TermId> {
        self.values.iter().chain(&self.whole).chain(&self.each).chain(&self.after).copied()
    }
}

impl Network {
    /// The local state variables, or else the shared ones, with their numbers and in the order of their slots.
    pub fn state(&self, is_local: bool) -> impl Iterator<Item = (usize, &Variable)> {
        self.variables.iter().enumerate().filter(move |(_, it)| !it.is_input && it.is_local == is_local)
    }

    /// Whether each cell holds an index.
    pub fn has_links(&self) -> bool {
        self.variables.iter().any(|variable| variable.is_local && variable.is_index())
    }
}

impl Variable {
    pub fn is_index(&self) -> bool {
        matches!(self.sort, Sort::Index { .. })
    }
}
