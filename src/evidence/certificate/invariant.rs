//! A set of states of a counter program that is claimed to hold every reachable one, and none at the goal.

use crate::base::{Marking, Result, budget};
use crate::model::counters::Program;
use crate::solver::arithmetic::{Formula, Int, Linear, Variable};

/// Either a list of states, or those that meet its other parts and in which no natural counter is negative.
#[derive(Clone, Default)]
pub struct Invariant {
    /// What holds at each location.
    pub formulas: Vec<Formula>,
    /// No state at the location lies at or above the marking.
    pub excluded: Vec<(usize, Marking)>,
    /// If given, all the states: a location, and the values of the relevant counters as coefficients.
    pub listed: Option<Vec<(usize, Linear)>>,
    /// The locations where it says nothing, since no edges lead from them to a goal. They are sorted.
    pub free: Vec<usize>,
}

impl From<Vec<Formula>> for Invariant {
    fn from(formulas: Vec<Formula>) -> Self {
        Self { formulas, ..Self::default() }
    }
}

/// The states at or above `marking`.
pub(super) fn above(marking: &Marking) -> Formula {
    Formula::all(marking.iter().map(|&(place, tokens)| Formula::at_least(Variable::new(place as usize), tokens)))
}

/// The states in which the `relevant` counters have the `values`.
pub(super) fn exactly(relevant: &[bool], values: &Linear) -> Formula {
    let counters = (0..relevant.len()).filter(|&at| relevant[at]).map(Variable::new);
    Formula::all(counters.map(|it| Formula::equal(it, values.coefficient(it).unwrap_or(&Int::ZERO))))
}

impl Invariant {
    /// All of it, as a formula for each location.
    pub fn written_out(&self, program: &Program) -> Result<Vec<Formula>> {
        let domain = if self.listed.is_some() { Formula::constant(true) } else { program.domain() };
        let relevant = program.relevant(&self.free)?;
        let mut parts = Vec::from_iter(self.formulas.iter().map(|formula| vec![domain.clone(), formula.clone()]));
        self.excluded.iter().for_each(|(location, marking)| parts[*location].push(!above(marking)));
        if let Some(listed) = &self.listed {
            let mut states = vec![Vec::new(); parts.len()];
            for (location, values) in listed {
                budget::tick(20 * relevant.len())?;
                states[*location].push(exactly(&relevant, values));
            }
            parts.iter_mut().zip(states).for_each(|(parts, states)| parts.push(Formula::any(states)));
        }
        self.free.iter().for_each(|&location| parts[location].clear());
        Ok(parts.into_iter().map(Formula::all).collect())
    }
}
