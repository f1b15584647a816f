//! Any model as a Kripke structure, for the formats that list their states.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::kripke::Draft;
use super::{Kripke, Listing, Model};
use crate::base::{Error, Result, StateId, budget};
use crate::logic::{Formula, Kind};

impl Model {
    /// The model as a Kripke structure, with its fairness constraints if `fair`. For an SMV model, `list` gives the
    /// states, which are named `s0`, `s1` and so on, and a constraint that is no set of states is refused.
    pub fn to_kripke(
        &mut self,
        fair: bool,
        list: impl FnOnce(&Self) -> Result<Arc<dyn Listing>>,
    ) -> Result<Arc<Kripke>> {
        let labels = match self {
            Self::Listed(kripke) if fair || kripke.fair_sets().is_empty() => return Ok(kripke.clone()),
            Self::Listed(kripke) => return Ok(Arc::new(kripke.without_fairness())),
            Self::Smv(model) => model.labels(),
        };
        let fairness = if fair { self.fairness() } else { Default::default() };
        let on_step =
            |test: &&Formula| test.subformulas().iter().any(|it| matches!(it.kind(), Kind::Atom(atom) if atom.on_step));
        if let Some(test) = fairness.compassion.first().map(|(test, _)| test).or(fairness.justice.iter().find(on_step))
        {
            let message = "a Kripke structure holds only fairness constraints that are sets of states";
            return Err(Error::at(test.span(), message).with_help("--drop-fairness leaves the constraints out"));
        }

        let (listing, mut draft) = (list(self)?, Draft::default());
        let sets = labels.iter().map(|(name, atom)| Ok((draft.proposition(name), listing.states_with(*atom)?)));
        let (sets, mut own) = (sets.collect::<Result<Vec<_>>>()?, Vec::new());
        for state in 0..listing.graph().states() {
            budget::tick(4 + sets.len() / 4)?;
            own.extend(sets.iter().filter(|(_, set)| set.contains(state)).map(|&(label, _)| label));
            draft.state(&format!("s{state}"), &mut own);
        }
        draft.edges.extend(listing.graph().edges());
        draft.initial.extend(listing.initial());
        for test in &fairness.justice {
            draft.fair_sets.push(passing(&*listing, test)?.ones().map(StateId::new).collect());
        }
        draft.finish().map(Arc::new)
    }
}

/// The states that pass a state test.
fn passing(listing: &dyn Listing, test: &Formula) -> Result<FixedBitSet> {
    let states = listing.graph().states();
    let parts = test.parts().into_iter().map(|part| passing(listing, part)).collect::<Result<Vec<_>>>()?;
    budget::tick(1 + states / 8)?;
    let those = |passes: &dyn Fn(usize) -> bool| {
        let mut set = FixedBitSet::with_capacity(states);
        set.extend((0..states).filter(|&state| passes(state)));
        Ok(set)
    };
    match test.kind() {
        Kind::Atom(atom) => listing.states_with(atom.id),
        Kind::Const(value) => those(&|_| *value),
        Kind::Not(_) => those(&|state| !parts[0][state]),
        Kind::And(_) | Kind::Macro(..) => those(&|state| parts.iter().all(|part| part[state])),
        Kind::Or(_) => those(&|state| parts.iter().any(|part| part[state])),
        Kind::Implies(..) => those(&|state| !parts[0][state] || parts[1][state]),
        Kind::Iff(..) => those(&|state| parts[0][state] == parts[1][state]),
        _ => Err(Error::internal("a fairness constraint is not a state test")),
    }
}
