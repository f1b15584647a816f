//! What the explicit backend needs of a model.

use fixedbitset::FixedBitSet;

use crate::base::{AtomId, Graph, Result, State, StateId};

/// A model with its states listed: a Kripke structure, or the generated states of an SMV model.
pub trait Listing: Send + Sync {
    /// The edges, none of them twice.
    fn graph(&self) -> &Graph;

    /// The initial states.
    fn initial(&self) -> &[StateId];

    /// The states where `atom` holds. Fails where evaluating it does, as on a division by zero.
    fn states_with(&self, atom: AtomId) -> Result<FixedBitSet>;

    /// The state as runs show it.
    fn state(&self, state: StateId) -> State;

    /// The state that [`Self::state`] shows so, if it is listed.
    fn find(&self, state: &State) -> Option<StateId> {
        (0..self.graph().states()).map(StateId::new).find(|&other| self.state(other) == *state)
    }

    /// Calls `visit` with each step from each state, in the order of the sources: its source, which of `atoms` hold
    /// on it, and its target. The atoms speak of steps, so a model without inputs has none to give.
    fn labelled_steps(&self, atoms: &[AtomId], visit: &mut dyn FnMut(StateId, &FixedBitSet, StateId)) -> Result<()> {
        let none = FixedBitSet::with_capacity(atoms.len());
        self.graph().edges().for_each(|(source, target)| visit(source, &none, target));
        Ok(())
    }
}
