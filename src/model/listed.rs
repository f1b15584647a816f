//! The reachable states of any model, listed breadth first from its [`Dynamics`]. If they come to an end, it is a
//! finite model.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::dynamics::Dynamics;
use super::listing::Listing;
use crate::base::budget::{self, Ticks};
use crate::base::{AtomId, Graph, Instant, Interner, Label, Result, State, StateId, Stop};

/// The states so far, in the order of their distance.
#[derive(Clone)]
pub struct Listed {
    model: Arc<dyn Dynamics>,
    states: Interner<State>,
    initial: Vec<StateId>,
    /// The edges of the first states.
    graph: Graph,
    /// How many states have their edges.
    expanded: usize,
    /// How many distances have been reached, and the first state that will lie past them.
    layers: (usize, usize),
    /// How many more numbers the states may hold.
    room: usize,
}

impl Listed {
    /// The most initial states that are listed.
    pub const MOST_INITIAL: usize = 1 << 20;

    /// The initial states of `model`. It gives up if they are too many.
    pub fn new(model: Arc<dyn Dynamics>) -> Result<Self> {
        let initial = (!model.has_endless_start()?).then(|| model.successors(None, Self::MOST_INITIAL)).transpose()?;
        Self::starting_at(model, initial.filter(|it| it.len() < Self::MOST_INITIAL).ok_or(Stop::GaveUp)?)
    }

    /// The part of `model` that has only those `initial` states.
    pub fn starting_at(model: Arc<dyn Dynamics>, initial: Vec<State>) -> Result<Self> {
        let (states, graph, room) = (Interner::default(), Graph::default(), budget::tuning().listed_numbers);
        let mut listed = Self { model, states, initial: Vec::new(), graph, expanded: 0, layers: (1, 0), room };
        listed.initial = listed.number(initial)?;
        listed.layers.1 = listed.initial.len();
        Ok(listed)
    }

    fn number(&mut self, states: Vec<State>) -> Result<Vec<StateId>> {
        let mut ids = Vec::new();
        for state in states {
            let (size, fresh) = (8 + state.numbers().len(), self.states.values().len());
            budget::tick(size)?;
            let id = self.states.intern(state);
            self.room = self.room.checked_sub(if id == fresh { size } else { 1 }).ok_or(Stop::GaveUp)?;
            ids.push(StateId::new(id));
        }
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }

    /// Does a slice of work, and says whether that is all of it. It gives up when the states are too many.
    pub fn grow(&mut self, work: Ticks) -> Result<bool> {
        let end = budget::clock().saturating_add(work);
        while self.expanded < self.states.values().len() {
            if budget::clock() > end {
                return Ok(false);
            }
            let successors = self.model.successors(Some(&self.states[self.expanded]), usize::MAX)?;
            let successors = self.number(successors)?;
            self.graph.push(successors);
            self.expanded += 1;
            if self.expanded == self.layers.1 {
                self.layers = (self.layers.0 + 1, self.states.values().len());
            }
        }
        Ok(true)
    }

    /// The states so far, of which the last have no edges. It has every initial trace of up to so many states.
    pub fn snapshot(&self) -> (Self, usize) {
        let mut part = self.clone();
        (self.expanded..self.states.values().len()).for_each(|_| part.graph.push([]));
        (part, self.layers.0)
    }
}

impl Listing for Listed {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn initial(&self) -> &[StateId] {
        &self.initial
    }

    fn states_with(&self, atom: AtomId) -> Result<FixedBitSet> {
        let mut set = FixedBitSet::with_capacity(self.states.values().len());
        for (index, state) in self.states.values().iter().enumerate() {
            budget::tick(1 + state.numbers().len() / 4)?;
            set.set(index, self.model.holds(atom, Instant { state, step: None })?);
        }
        Ok(set)
    }

    fn state(&self, state: StateId) -> State {
        self.states[state.index()].clone()
    }

    fn find(&self, state: &State) -> Option<StateId> {
        self.states.get(state).map(StateId::new)
    }

    fn labelled_steps(&self, atoms: &[AtomId], visit: &mut dyn FnMut(StateId, &FixedBitSet, StateId)) -> Result<()> {
        let mut label = FixedBitSet::with_capacity(atoms.len());
        for (source, target) in self.graph.edges() {
            let (from, to) = (&self.states[source.index()], &self.states[target.index()]);
            // The values that some step between the two has, one atom after another.
            let mut pending = vec![Vec::<(AtomId, bool)>::new()];
            while let Some(wanted) = pending.pop() {
                let Some(&atom) = atoms.get(wanted.len()) else {
                    wanted.iter().enumerate().for_each(|(index, &(_, value))| label.set(index, value));
                    visit(source, &label, target);
                    continue;
                };
                for more in [true, false].map(|value| [&wanted[..], &[(atom, value)]].concat()) {
                    budget::tick(10)?;
                    pending.extend(self.model.step(from, to, &more, &Label::default())?.map(|_| more));
                }
            }
        }
        Ok(())
    }
}
