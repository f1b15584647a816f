//! The questions that one search for a finite run settles.

use std::task::{Poll, ready};

use super::reachability::Reachability;
use super::task::{Task, solved};
use super::translation::{Steps, Translation};
use crate::base::budget::Ticks;
use crate::base::{AtomId, Result, State};
use crate::engine::Trail;
use crate::logic::core::Core;
use crate::logic::{Claim, Needs, Semantics};
use crate::procedure::interface::Progress;
use crate::procedure::known::Known;
use crate::procedure::question::{Finding, Query, Solution};
use crate::solver::circuit::Method;

/// The search for a fault of a step, or of some atoms.
pub struct Faults<'a> {
    pub translation: &'a Translation,
    pub atoms: Vec<AtomId>,
    pub search: Reachability,
}

impl Task for Faults<'_> {
    fn poll(&mut self, end: Ticks) -> Poll<Result<Solution>> {
        match ready!(self.search.poll(end)?) {
            Some(hit) => Poll::Ready(Err(self.translation.fault(&hit, &self.atoms)?)),
            None => solved(Finding::Proved, self.search.method),
        }
    }
}

/// The search for a run to a state, or for one that refutes or shows a claim.
pub struct Finite<'a> {
    translation: &'a Translation,
    atoms: Vec<AtomId>,
    steps: Steps,
    wants_run: bool,
    search: Reachability,
}

impl<'a> Finite<'a> {
    pub fn to_state(translation: &'a Translation, state: &State, method: Method) -> Self {
        let (mut circuit, steps) = (translation.circuit(Steps::Between), Steps::Between);
        let target = circuit.aig.conjunction(translation.signals.literals(state));
        let search = Reachability::new(circuit, target, &[method]);
        Self { translation, atoms: Vec::new(), steps, wants_run: false, search }
    }

    pub fn for_claim(translation: &'a Translation, query: &Query, strict: bool, method: Method) -> Result<Self> {
        let (claim, steps) = (&query.claim, steps_of(&query.claim));
        let mut wiring = translation.wiring(Core::new(strict), steps);
        let target = wiring.core.sought(claim).and_then(|sought| wiring.on_run(sought))?;
        let search = Reachability::new(wiring.circuit, target, &[method]);
        let atoms = Needs::of(claim, Semantics::State).atoms();
        Ok(Self { translation, atoms, steps, wants_run: query.wants_run, search })
    }
}

/// An invariant about steps fails on the step out of the last frame.
pub fn steps_of(claim: &Claim) -> Steps {
    if matches!(claim, Claim::Invariant(test) if test.is_on_step()) { Steps::Throughout } else { Steps::Between }
}

impl Task for Finite<'_> {
    fn poll(&mut self, end: Ticks) -> Poll<Result<Solution>> {
        let Some(hit) = ready!(self.search.poll(end)?) else { return solved(Finding::Proved, self.search.method) };
        let mut trail = self.translation.trail(&hit, &self.atoms, self.steps)?;
        if self.steps == Steps::Throughout {
            let (signals, last) = (&self.translation.signals, trail.states.len() - 1);
            trail.states.push(signals.state(&hit.values(&signals.next.concat())?[last]));
            trail = Trail { interval: Some((last, last)), ..trail };
        }
        solved(Finding::Found(self.wants_run.then_some(trail)), self.search.method)
    }

    fn news(&mut self) -> Result<Progress> {
        let none_up_to = Some(self.search.clear).filter(|&clear| clear > 0);
        Ok(Progress::Open(Known { none_up_to, ..Known::default() }))
    }
}
