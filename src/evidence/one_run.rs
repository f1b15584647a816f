//! One run as a model of its own, so that reading it costs nothing that depends on the model's size or backend.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::rows::along;
use crate::base::{AtomId, Error, Graph, HashMap, Result, Run, State, StateId};
use crate::logic::Needs;
use crate::model::{Dynamics, Listing};
use crate::search::explicit::Explicit;

/// A state for each position of a run.
struct OneRun {
    graph: Graph,
    start: [StateId; 1],
    atoms: HashMap<AtomId, FixedBitSet>,
}

/// The space of `run`, labelled with the atoms that are needed, as `model` itself evaluates them.
pub(super) fn space(model: &dyn Dynamics, run: &Run, needs: &Needs) -> Result<Explicit> {
    let mut atoms = HashMap::default();
    for atom in needs.atoms() {
        let values = along(model, atom, run, 0..run.states.len())?;
        let mut set = FixedBitSet::with_capacity(values.len());
        set.extend((0..values.len()).filter(|&position| values[position]));
        atoms.insert(atom, set);
    }
    let mut graph = Graph::default();
    (1..run.states.len()).for_each(|next| graph.push([StateId::new(next)]));
    graph.push(run.loop_start.map(StateId::new));
    Ok(Explicit::new(Arc::new(OneRun { graph, start: [StateId::new(0)], atoms })))
}

impl Listing for OneRun {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn initial(&self) -> &[StateId] {
        &self.start
    }

    fn states_with(&self, atom: AtomId) -> Result<FixedBitSet> {
        self.atoms.get(&atom).cloned().ok_or_else(|| Error::internal("a run was asked about a foreign atom"))
    }

    fn state(&self, state: StateId) -> State {
        State::listed(state)
    }
}
