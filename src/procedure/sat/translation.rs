//! A system's circuit, with what is added to it to ask a question, and how its runs are read back.

use std::sync::Arc;
use std::task::Poll;

use super::reachability::{Hit, Reachability};
use crate::base::budget::Ticks;
use crate::base::{AtomId, Error, Result, State};
use crate::engine::Trail;
use crate::logic::core::Core;
use crate::model::system::{System, SystemCircuit};
use crate::monitor::Wiring;
use crate::solver::aig::Signal;
use crate::solver::circuit::{Circuit, Method};

/// Which frames of a run have a step of the system.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Steps {
    /// All but the last, which may be a dead end.
    Between,
    /// All of them.
    Throughout,
}

/// A system and its circuit.
pub struct Translation {
    pub system: Arc<System>,
    pub signals: SystemCircuit,
}

impl Translation {
    pub fn new(system: Arc<System>) -> Result<Self> {
        Ok(Self { signals: SystemCircuit::new(&system)?, system })
    }

    /// The circuit whose runs are those of the system, and perhaps some that go on after a faulty step.
    pub fn circuit(&self, steps: Steps) -> Circuit {
        let (mut circuit, is_step) = (self.signals.circuit.clone(), self.signals.is_step);
        if is_step != Signal::TRUE {
            let constraint = if steps == Steps::Throughout { is_step } else { !circuit.delayed(!is_step) };
            circuit.constraints.push(constraint);
        }
        circuit
    }

    /// The same, ready for monitors of the formulas in `core`.
    pub fn wiring(&self, core: Core, steps: Steps) -> Wiring<'_> {
        Wiring::new(core, self.circuit(steps), &self.signals.holds)
    }

    /// Where one of `atoms` goes wrong, in the state and on the step.
    fn failures(&self, circuit: &mut Circuit, atoms: &[AtomId]) -> [Signal; 2] {
        [false, true].map(|on_step| {
            let atoms = atoms.iter().filter(|&&atom| self.system.atom(atom).on_step == on_step);
            let fails = circuit.aig.disjunction(atoms.map(|atom| self.signals.fails[atom.index()]));
            circuit.aig.and(fails, if on_step { self.signals.passes } else { Signal::TRUE })
        })
    }

    /// The search for a state where one of `atoms` goes wrong, or a step does if `of_steps`.
    pub fn faults(&self, atoms: &[AtomId], of_steps: bool, methods: &[Method]) -> Reachability {
        let mut circuit = self.circuit(Steps::Between);
        let failures = self.failures(&mut circuit, atoms);
        let target = circuit.aig.disjunction(failures.into_iter().chain(of_steps.then_some(self.signals.faulty)));
        Reachability::new(circuit, target, methods)
    }

    /// The error at the end of `hit`, a first one among the steps and `atoms`.
    pub fn fault(&self, hit: &Hit, atoms: &[AtomId]) -> Result<Error> {
        let path = self.states(hit)?.into_iter().map(|state| state.numbers().into());
        Ok(self.system.fault_among(atoms, path.collect()))
    }

    pub fn states(&self, hit: &Hit) -> Result<Vec<State>> {
        Ok(hit.values(&self.signals.current.concat())?.iter().map(|digits| self.signals.state(digits)).collect())
    }

    /// Whether a step or one of `atoms` goes wrong on the way of `hit`.
    pub fn meets_fault(&self, hit: &Hit, atoms: &[AtomId], steps: Steps) -> Result<bool> {
        let (on_step, in_state): (Vec<AtomId>, _) = atoms.iter().partition(|&&atom| self.system.atom(atom).on_step);
        let fails = |atoms: Vec<AtomId>| atoms.into_iter().map(|atom| self.signals.fails[atom.index()]);
        let mut failures = hit.values(&Vec::from_iter(fails(on_step).chain([self.signals.faulty])))?;
        failures.pop_if(|_| steps == Steps::Between);
        failures.extend(hit.values(&Vec::from_iter(fails(in_state)))?);
        Ok(failures.iter().any(|frame| frame.contains(&true)))
    }

    /// The error of the nearest fault among the steps and `atoms`, once one has been met.
    pub fn nearest_fault(&self, atoms: &[AtomId]) -> Result<Error> {
        match self.faults(atoms, true, &[Method::Bmc]).poll(Ticks::MAX)? {
            Poll::Ready(Some(nearest)) => self.fault(&nearest, atoms),
            _ => Err(Error::internal("a fault on a run cannot be found again")),
        }
    }

    /// `hit` as a run of the system, with the values that those of `atoms` that speak of steps have on it.
    /// Fails if it meets a fault.
    pub fn trail(&self, hit: &Hit, atoms: &[AtomId], steps: Steps) -> Result<Trail<State>> {
        if self.meets_fault(hit, atoms, steps)? {
            return Err(self.nearest_fault(atoms)?);
        }
        let mut trail = Trail { may_be_longer: !hit.is_shortest, ..self.states(hit)?.into() };
        let on_step = Vec::from_iter(atoms.iter().copied().filter(|&atom| self.system.atom(atom).on_step));
        if !on_step.is_empty() {
            let values = hit.values(&Vec::from_iter(on_step.iter().map(|atom| self.signals.holds[atom.index()])))?;
            trail.steps = values.into_iter().map(|values| on_step.iter().copied().zip(values).collect()).collect();
            trail.steps.pop_if(|_| steps == Steps::Between);
        }
        Ok(trail)
    }
}
