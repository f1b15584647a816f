//! A Kripke structure, and what can be asked of it.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use super::labels::Labels;
use super::names::{NameTable, Names};
use crate::base::{AtomId, Error, Graph, Result, Source, Span, Stamp, State, StateId};
use crate::logic::{Atom, Fairness, Formula, Kind};
use crate::model::Listing;

/// A Kripke structure: named states, each with its propositions and successors.
///
/// Its atoms are its propositions, in the order of their first mention, and then its fair sets.
#[derive(Clone, Debug)]
pub struct Kripke {
    names: Names,
    propositions: NameTable,
    labels: Labels,
    /// Each row is sorted.
    graph: Graph,
    initial: Vec<StateId>,
    fair_sets: Vec<FixedBitSet>,
    /// For each proposition, the states that it labels.
    labelled: OnceLock<Vec<Vec<StateId>>>,
    by_name: OnceLock<NameTable>,
    pub(super) stamp: Stamp,
}

impl Kripke {
    /// Each row of `graph` is sorted, and so is `initial`.
    pub(super) fn new(
        names: Names,
        propositions: NameTable,
        labels: Labels,
        graph: Graph,
        initial: Vec<StateId>,
        fair_sets: Vec<FixedBitSet>,
    ) -> Self {
        let (labelled, by_name) = (OnceLock::new(), OnceLock::new());
        Self { names, propositions, labels, graph, initial, fair_sets, labelled, by_name, stamp: Stamp::fresh() }
    }

    /// Its states, in the order of their declaration.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.names.len()).map(StateId::new)
    }

    /// The name of `state`.
    pub fn name(&self, state: StateId) -> &str {
        self.names.get(state.index())
    }

    /// The state called `name`. The error suggests another.
    pub fn state_named(&self, name: &str) -> Result<StateId> {
        let index = self.by_name.get_or_init(|| {
            let mut index = NameTable::default();
            self.names.iter().for_each(|name| _ = index.intern(name));
            index
        });
        index.find(name).map(StateId::new).ok_or_else(|| no_such_state(name, &self.names))
    }

    /// The names of its propositions, in the order of their ids.
    pub fn propositions(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.propositions.names.iter()
    }

    /// The proposition called `name`.
    pub(crate) fn proposition(&self, name: &str) -> Option<AtomId> {
        self.propositions.find(name).map(AtomId::new)
    }

    /// The name of `proposition`.
    pub(crate) fn proposition_name(&self, proposition: AtomId) -> &str {
        self.propositions.names.get(proposition.index())
    }

    /// The propositions of `state`, in the order of their ids.
    pub(crate) fn labels(&self, state: StateId) -> &[AtomId] {
        self.labels.of(state.index())
    }

    /// The names of the propositions of `state`.
    pub fn label_names(&self, state: StateId) -> impl Iterator<Item = &str> + Clone {
        self.labels(state).iter().map(|&label| self.proposition_name(label))
    }

    /// The states that `proposition` labels, in order.
    pub(crate) fn labelled_with(&self, proposition: AtomId) -> &[StateId] {
        let all = self.labelled.get_or_init(|| {
            let mut all = vec![Vec::new(); self.propositions.names.len()];
            for state in self.states() {
                self.labels(state).iter().for_each(|label| all[label.index()].push(state));
            }
            all
        });
        &all[proposition.index()]
    }

    /// Whether `atom` holds in `state`.
    pub(crate) fn holds(&self, atom: AtomId, state: StateId) -> bool {
        match self.fair_set(atom) {
            Some(set) => set.contains(state.index()),
            None => self.labels(state).binary_search(&atom).is_ok(),
        }
    }

    /// Whether there is an edge from `source` to `target`.
    pub fn has_edge(&self, source: StateId, target: StateId) -> bool {
        self.graph.successors(source).binary_search(&target).is_ok()
    }

    /// The sets of states that a fair run meets infinitely often.
    pub(crate) fn fair_sets(&self) -> &[FixedBitSet] {
        &self.fair_sets
    }

    /// The fair sets, as constraints.
    pub(crate) fn fairness(&self) -> Fairness {
        let constraint = |index| {
            let text = format!("fair set {index}");
            let atom = Atom::named(AtomId::new(self.propositions.names.len() + index), &text);
            Formula::new(
                Kind::Atom(Atom { stamp: self.stamp, ..atom }),
                Source::new("the model", text.as_str()).span(0..text.len()),
            )
        };
        Fairness { justice: (0..self.fair_sets.len()).map(constraint).collect(), compassion: Vec::new() }
    }

    pub(crate) fn atom(&self, name: &str, span: &Span) -> Result<Atom> {
        let unknown = || {
            let error = Error::at(span, format!("the model has no proposition `{name}`"));
            match self.names.iter().any(|state| state == name) {
                true => error.with_help(format!("`{name}` is a state; formulas speak of the labels of states")),
                false => error.suggesting(name, self.propositions()),
            }
        };
        self.proposition(name).map(|id| Atom { stamp: self.stamp, ..Atom::named(id, name) }).ok_or_else(unknown)
    }

    pub(crate) fn without_fairness(&self) -> Self {
        Self { fair_sets: Vec::new(), ..self.clone() }
    }

    /// Gives the states other names, unless two would share one.
    pub(crate) fn rename(&mut self, names: Names) {
        if names.repeated().is_none() {
            (self.names, self.by_name) = (names, OnceLock::new());
        }
    }

    fn fair_set(&self, atom: AtomId) -> Option<&FixedBitSet> {
        atom.index().checked_sub(self.propositions.names.len()).map(|index| &self.fair_sets[index])
    }
}

pub(crate) fn no_such_state(name: &str, known: &Names) -> Error {
    Error::input(format!("the model has no state `{name}`")).suggesting(name, known.iter())
}

impl PartialEq for Kripke {
    fn eq(&self, other: &Self) -> bool {
        (&self.names, &self.propositions.names, &self.labels)
            == (&other.names, &other.propositions.names, &other.labels)
            && (&self.graph, &self.initial, &self.fair_sets) == (&other.graph, &other.initial, &other.fair_sets)
    }
}

impl Listing for Kripke {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn initial(&self) -> &[StateId] {
        &self.initial
    }

    fn states_with(&self, atom: AtomId) -> Result<FixedBitSet> {
        if let Some(set) = self.fair_set(atom) {
            return Ok(set.clone());
        }
        let mut set = FixedBitSet::with_capacity(self.names.len());
        self.labelled_with(atom).iter().for_each(|state| set.insert(state.index()));
        Ok(set)
    }

    fn state(&self, state: StateId) -> State {
        State::listed(state)
    }

    fn find(&self, state: &State) -> Option<StateId> {
        Some(state.id())
    }
}
