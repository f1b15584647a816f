//! The generated states, as the explicit backend sees them.

use std::sync::{Arc, Mutex, PoisonError};

use fixedbitset::FixedBitSet;

use super::expand::{Batch, Expander};
use super::memo::Memo;
use super::packing::{Packing, mix};
use super::plan::StepPlan;
use super::store::StateTable;
use crate::base::{AtomId, Error, Graph, Result, State, StateId, budget, with_deep_stack};
use crate::model::Listing;
use crate::model::system::{Op, System, Test};
use crate::solver::propagation::Solver;

/// How many values of an atom are remembered while it is evaluated, at most.
const REMEMBERED: usize = 1 << 12;

/// Packed states, numbered breadth first, with their edges.
pub(super) struct Generated {
    system: Arc<System>,
    packing: Packing,
    words: Vec<u64>,
    graph: Graph,
    initial: Vec<StateId>,
    /// How many states have their edges.
    expanded: usize,
    /// Solvers for evaluating atoms, kept for reuse: making one takes longer than evaluating a small atom.
    solvers: Mutex<Vec<Solver>>,
}

impl Generated {
    pub fn new(system: Arc<System>, packing: Packing, words: Vec<u64>, mut graph: Graph, initial: usize) -> Self {
        let (expanded, initial) = (graph.states(), (0..initial).map(StateId::new).collect());
        (expanded..words.len() / packing.width).for_each(|_| graph.push([]));
        Self { system, packing, words, graph, initial, expanded, solvers: Mutex::default() }
    }

    fn packed(&self, state: StateId) -> &[u64] {
        &self.words[state.index() * self.packing.width..][..self.packing.width]
    }

    fn fault(&self, atoms: &[AtomId], state: usize) -> Error {
        let path = path_to(StateId::new(state), &self.graph, self.initial.len());
        self.system.fault_among(atoms, path.into_iter().map(|state| self.packing.unpack(self.packed(state))).collect())
    }

    fn evaluate(&self, atom: AtomId, solver: &mut Solver) -> Result<FixedBitSet> {
        let (system, Test { holds, fails }) = (&*self.system, self.system.atom(atom).test);
        let mut reads = Vec::new();
        for op in system.support([holds, fails])? {
            let Op::Current(variable) = op else {
                return Err(Error::internal("an atom about steps was asked of a state"));
            };
            reads.push(variable);
        }
        reads.sort_unstable();
        let (key, count) = (self.packing.key(&reads), self.graph.states());
        let mut seen = vec![None; count.next_power_of_two().min(REMEMBERED)];
        let (mut set, low, bits) = (FixedBitSet::with_capacity(count), seen.len() - 1, usize::BITS as usize);
        let groups = self.words.chunks(bits * self.packing.width);
        for (index, (block, states)) in set.as_mut_slice().iter_mut().zip(groups).enumerate() {
            for (bit, state) in states.chunks_exact(self.packing.width).enumerate() {
                let key = key.as_ref().map(|key| key.of(state));
                let place = &mut seen[mix(key.unwrap_or(0)) as usize & low];
                let value = match *place {
                    Some((known, value)) if Some(known) == key => value,
                    _ => {
                        let current = solver.current();
                        reads.iter().for_each(|&it| current[it.index()] = self.packing.field(it).value(state));
                        if solver.is_true(system, fails) {
                            return Err(self.fault(&[atom], index * bits + bit));
                        }
                        let value = solver.is_true(system, holds);
                        *place = key.map(|key| (key, value));
                        solver.tick().map(|()| value)?
                    }
                };
                *block |= usize::from(value) << bit;
            }
            budget::tick(bits / 4)?;
        }
        Ok(set)
    }

    fn label(&self, atoms: &[AtomId], visit: &mut dyn FnMut(StateId, &FixedBitSet, StateId)) -> Result<()> {
        let (plan, width) = (StepPlan::step(&self.system, atoms)?, self.packing.width);
        let (mut expander, mut known, mut batch) = (Expander::new(&plan), Memo::default(), Batch::default());
        budget::reserve(8 * self.words.len() as u64)?;
        let mut store = StateTable::new(width, self.words.clone());
        let (mut label, mut targets, mut numbers) = (FixedBitSet::with_capacity(atoms.len()), Vec::new(), Vec::new());
        let chunk = (1 << 14) * self.graph.states() / self.graph.edge_count().max(self.graph.states());
        let mut source = 0;
        for sources in self.words[..self.expanded * width].chunks(chunk.max(1) * width) {
            expander.expand(&plan, &known, sources, width, &mut batch)?;
            known.learn(&mut batch.learnt);
            if batch.is_faulty {
                return Err(self.fault(atoms, source + batch.rows.len()));
            }
            let steps = || batch.successors.chunks_exact(plan.packing.width).map(|step| step.split_at(width));
            targets.clear();
            steps().for_each(|(target, _)| targets.extend_from_slice(target));
            numbers.clear();
            store.number(&targets, &mut numbers)?;
            let (mut steps, mut start) = (Vec::from_iter(numbers.iter().zip(steps().map(|(_, bits)| bits))), 0);
            for &(end, _) in &batch.rows {
                budget::tick(3 * (end - start))?;
                steps[start..end].sort_unstable();
                for (&target, bits) in steps[start..end].chunk_by(PartialEq::eq).map(|same| same[0]) {
                    (0..atoms.len()).for_each(|atom| label.set(atom, bits[atom / 64] >> (atom % 64) & 1 == 1));
                    visit(StateId::new(source), &label, target);
                }
                (source, start) = (source + 1, end);
            }
        }
        Ok(())
    }
}

impl Listing for Generated {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn initial(&self) -> &[StateId] {
        &self.initial
    }

    fn states_with(&self, atom: AtomId) -> Result<FixedBitSet> {
        let solvers = || self.solvers.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = solvers().pop();
        let mut solver = spare.unwrap_or_else(|| Solver::new(&self.system, true));
        let set = with_deep_stack(|| self.evaluate(atom, &mut solver))?;
        solvers().push(solver);
        Ok(set)
    }

    fn state(&self, state: StateId) -> State {
        State::new(self.packing.unpack(self.packed(state)))
    }

    fn labelled_steps(&self, atoms: &[AtomId], visit: &mut dyn FnMut(StateId, &FixedBitSet, StateId)) -> Result<()> {
        if !atoms.is_empty() {
            return with_deep_stack(|| self.label(atoms, visit));
        }
        self.graph.edges().for_each(|(source, target)| visit(source, &FixedBitSet::new(), target));
        Ok(())
    }
}

/// A shortest path to `state` in a graph that is numbered breadth first from its `initial` first states.
pub(super) fn path_to(state: StateId, graph: &Graph, initial: usize) -> Vec<StateId> {
    let mut parents = vec![None; state.index() + 1];
    for (source, target) in graph.edges().take_while(|(source, _)| *source < state) {
        if let Some(parent @ None) = parents.get_mut(target.index()).filter(|_| target.index() >= initial) {
            *parent = Some(source);
        }
    }
    let mut path: Vec<_> = std::iter::successors(Some(state), |state| parents[state.index()]).collect();
    path.reverse();
    path
}
