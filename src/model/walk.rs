//! Stepping through a model state by state, which needs no list of its states.

use super::kripke::listed;
use super::{Listing, Model};
use crate::base::{Result, Run, State, budget};

impl Model {
    /// At most `limit` successors of `from`; of none, initial states.
    pub fn successors(&self, from: Option<&State>, limit: usize) -> Result<Vec<State>> {
        match self {
            Self::Listed(kripke) => {
                let all = from.map_or(kripke.initial(), |from| kripke.graph().successors(listed(from)));
                Ok(all.iter().take(limit).copied().map(State::Listed).collect())
            }
            Self::Smv(model) => model.system().successors(from, limit),
        }
    }

    /// A random run from an initial state. It takes that many `steps`, unless it meets a dead end.
    pub fn random_run(&self, steps: usize, rng: &mut fastrand::Rng) -> Result<Run> {
        let mut run = Run::default();
        while run.states.len() <= steps {
            budget::tick(4)?;
            let next = match self {
                Self::Listed(kripke) => {
                    let all =
                        run.states.last().map_or(kripke.initial(), |from| kripke.graph().successors(listed(from)));
                    // Drawn as 64 bits, so that a seed gives the same run on every machine.
                    (!all.is_empty()).then(|| State::Listed(all[rng.u64(..all.len() as u64) as usize]))
                }
                Self::Smv(model) => model.system().random_successor(run.states.last(), rng)?,
            };
            let Some(next) = next else { break };
            run.states.push(next);
        }
        // A listed model with no initial state is refused when it is read.
        if let (Self::Smv(model), []) = (self, &run.states[..]) {
            return Err(model.system().no_initial_state());
        }
        self.replay(&mut run, &[])?;
        Ok(run)
    }
}
