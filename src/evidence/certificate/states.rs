//! The check of an invariant that is one formula about the states of a machine.

use crate::base::{Error, Result};
use crate::model::counters::Machine;
use crate::solver::arithmetic::Formula;

/// Fails with an internal error unless `invariant` holds at the start, is kept by each step, and has no `bad` state.
pub fn confirm_inductive(machine: &Machine, invariant: &Formula, bad: &Formula) -> Result<()> {
    let (inside, after) = (invariant & machine.domain(), invariant.rename(|variable| machine.next(variable)));
    Error::confirm(machine.initial_states().is_subset(invariant)?, "an invariant does not hold at the start")?;
    Error::confirm((&inside & machine.step_formula()).is_subset(&after)?, "a step does not keep an invariant")?;
    Error::confirm((inside & bad).is_empty()?, "an invariant does not imply its property")
}
