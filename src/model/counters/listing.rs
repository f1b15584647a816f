//! The reachable states of a machine, listed breadth first. If they come to an end, it is a finite model.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::machine::Machine;
use super::successors::Stepper;
use crate::base::budget::{self, Ticks};
use crate::base::{AtomId, Error, Graph, Instant, Interner, Result, Run, State, StateId, Stop};
use crate::model::{Dynamics, Listing};

/// Lists states, slice by slice.
pub struct Lister<'a> {
    stepper: Stepper<'a>,
    listed: Listed,
    /// Whether it has met infinitely many initial states, or successors of a state.
    pub branches_infinitely: bool,
}

/// The states so far, in the order of their distance.
#[derive(Clone)]
pub struct Listed {
    machine: Arc<Machine>,
    states: Interner<State>,
    /// For each, the one that it was first reached from.
    parents: Vec<Option<StateId>>,
    initial: Vec<StateId>,
    graph: Graph,
    /// How many have their edges.
    expanded: usize,
    /// The states of further atoms, which are numbered after the machine's.
    pub marks: Vec<FixedBitSet>,
}

impl<'a> Lister<'a> {
    pub fn new(machine: &'a Arc<Machine>) -> Self {
        let (states, parents, initial, graph, marks) = Default::default();
        let listed = Listed { machine: machine.clone(), states, parents, initial, graph, expanded: 0, marks };
        Self { stepper: Stepper::new(machine, &[], usize::MAX), listed, branches_infinitely: false }
    }

    pub fn listed(&self) -> &Listed {
        &self.listed
    }

    pub fn is_complete(&self) -> bool {
        !self.listed.initial.is_empty() && self.listed.expanded == self.listed.states().len()
    }

    /// Does a slice of work. It gives up when the states are too many, and a fault of the machine is an error.
    pub fn grow(&mut self, work: Ticks) -> Result<()> {
        let end = budget::clock().saturating_add(work);
        if self.listed.initial.is_empty() {
            self.listed.initial = self.successors(None)?;
            Error::confirm(!self.listed.initial.is_empty(), "a machine with no initial state was searched")?;
        }
        while !self.is_complete() && budget::clock() < end {
            let successors = self.successors(Some(StateId::new(self.listed.expanded)))?;
            self.listed.graph.push(successors);
            self.listed.expanded += 1;
        }
        Ok(())
    }

    fn successors(&mut self, source: Option<StateId>) -> Result<Vec<StateId>> {
        let (listed, mut targets) = (&mut self.listed, Vec::new());
        let from = source.map(|source| &listed.states()[source.index()]);
        listed.machine.refuse_faults(from).map_err(|error| error.with_run(listed.run_to(source)))?;
        let room = budget::tuning().listed_numbers / (listed.machine.variables.len() + 8);
        self.branches_infinitely |=
            !self.stepper.each(from.map(|it| listed.machine.point(it)).as_ref(), &mut |to, _| {
                budget::tick(15 + to.0.len())?;
                targets.push(StateId::new(listed.states.intern(listed.machine.state(&to))));
                listed.parents.resize(listed.states().len(), source);
                if listed.parents.len() > room { Err(Stop::GaveUp.into()) } else { Ok(()) }
            })?;
        targets.sort_unstable();
        targets.dedup();
        if self.branches_infinitely { Err(Stop::GaveUp.into()) } else { Ok(targets) }
    }

    /// The states so far. Those that have not been expanded have no edges.
    pub fn snapshot(&self) -> Listed {
        let mut listed = self.listed.clone();
        (listed.expanded..listed.parents.len()).for_each(|_| listed.graph.push([]));
        listed
    }
}

impl Listed {
    pub fn states(&self) -> &[State] {
        self.states.values()
    }

    /// The same states, of a copy of their machine that has more atoms.
    pub fn with_atoms_of(self, machine: Arc<Machine>) -> Self {
        Self { machine, ..self }
    }

    /// A shortest run to `state`.
    pub fn run_to(&self, state: Option<StateId>) -> Run {
        let path = Vec::from_iter(std::iter::successors(state, |state| self.parents[state.index()]));
        Vec::from_iter(path.into_iter().rev().map(|state| self.state(state))).into()
    }

    /// It has every initial trace of up to so many states.
    pub fn horizon(&self) -> usize {
        let next = (self.expanded < self.parents.len()).then(|| StateId::new(self.expanded));
        std::iter::successors(next, |state| self.parents[state.index()]).count()
    }

    /// The first state that is known to have no successor.
    pub fn dead_end(&self) -> Option<StateId> {
        (0..self.expanded).map(StateId::new).find(|&state| self.graph.successors(state).is_empty())
    }

    /// Whether some of the last steps to its farthest state can be taken for ever. Then the states are infinitely many.
    pub fn ends_in_pump(&self) -> Result<bool> {
        let path = self.run_to(self.parents.len().checked_sub(1).map(StateId::new)).states;
        let place = |state: &State| Vec::from_iter(self.machine.finite().map(|it| state.numbers()[it.index()]));
        let starts =
            (0..path.len().saturating_sub(1)).rev().filter(|&at| place(&path[at]) == place(&path[path.len() - 1]));
        for start in starts {
            if self.machine.repeats_for_ever(&path[start..])? {
                return Ok(true);
            }
        }
        Ok(false)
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
        if let Some(mark) = atom.index().checked_sub(self.machine.atoms.len()) {
            return Ok(self.marks[mark].clone());
        }
        let mut set = FixedBitSet::with_capacity(self.states().len());
        for (index, state) in self.states().iter().enumerate() {
            let sound = self.machine.refuse_faulty_atoms(&[atom], state);
            let holds = sound.and_then(|()| self.machine.holds(atom, Instant { state, step: None }));
            set.set(index, holds.map_err(|error| error.with_run(self.run_to(Some(StateId::new(index)))))?);
        }
        Ok(set)
    }

    fn state(&self, state: StateId) -> State {
        self.states()[state.index()].clone()
    }

    fn find(&self, state: &State) -> Option<StateId> {
        self.states.get(state).map(StateId::new)
    }

    fn labelled_steps(&self, atoms: &[AtomId], visit: &mut dyn FnMut(StateId, &FixedBitSet, StateId)) -> Result<()> {
        let (machine, mut label) = (&self.machine, FixedBitSet::with_capacity(atoms.len()));
        let mut stepper = Stepper::new(machine, atoms, usize::MAX);
        for (source, state) in (0..self.expanded).map(StateId::new).zip(self.states()) {
            machine.refuse_faulty_atoms(atoms, state).map_err(|error| error.with_run(self.run_to(Some(source))))?;
            let mut steps = Vec::new();
            stepper.each(Some(&machine.point(state)), &mut |to, values| {
                steps.extend(self.find(&machine.state(&to)).map(|target| (target, values.to_vec())));
                Ok(())
            })?;
            steps.sort_unstable();
            steps.dedup();
            for (target, values) in steps {
                values.into_iter().enumerate().for_each(|(index, value)| label.set(index, value));
                visit(source, &label, target);
            }
        }
        Ok(())
    }
}
