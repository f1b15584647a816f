//! The search for a dead end. That every choice of a step is barred takes a quantifier, which is removed by refinement.
//!
//! A state is a suspect if each of the choices tried so far is barred there. Where a run leads to a suspect that has a
//! step after all, that step's choice is tried too. Where none leads to a suspect, there is no dead end.

use std::task::{Poll, ready};

use super::copy::copy;
use super::reachability::Reachability;
use super::translation::{Steps, Translation};
use crate::base::budget::Ticks;
use crate::base::{HashMap, Result, State};
use crate::engine::Trail;
use crate::solver::aig::{Aig, Signal};
use crate::solver::circuit::{Circuit, Method};
use crate::solver::sat::Sat;

pub struct DeadEnds {
    circuit: Circuit,
    is_suspect: Signal,
    methods: Vec<Method>,
    pub search: Reachability,
}

impl DeadEnds {
    pub fn new(translation: &Translation, methods: &[Method]) -> Self {
        let (circuit, is_suspect) =
            (translation.circuit(Steps::Between), Signal::constant(!translation.system.is_total()));
        let search = Reachability::new(circuit.clone(), is_suspect, methods);
        Self { circuit, is_suspect, methods: methods.into(), search }
    }

    /// A run to a dead end of the system that it was made for, if there is one.
    pub fn poll(&mut self, translation: &Translation, end: Ticks) -> Poll<Result<Option<Trail<State>>>> {
        while let Some(hit) = ready!(self.search.poll(end)?) {
            let trail = translation.trail(&hit, &[], Steps::Between)?;
            let Some(choice) = choice_in(translation, &trail.states[trail.states.len() - 1])? else {
                return Poll::Ready(Ok(Some(trail)));
            };
            let (source, passes) = (&translation.signals.circuit.aig, translation.signals.passes);
            let chosen = |_: &mut Aig, variable| choice.get(&variable).copied().unwrap_or(variable);
            let goes_on = copy(source, &[passes], &mut self.circuit.aig, chosen)?(&self.circuit.aig, passes);
            self.is_suspect = self.circuit.aig.and(self.is_suspect, !goes_on);
            self.search = Reachability::new(self.circuit.clone(), self.is_suspect, &self.methods);
        }
        Poll::Ready(Ok(None))
    }
}

/// What to put for the inputs so that the rules of a step pass in `state`, unless it is a dead end.
fn choice_in(translation: &Translation, state: &State) -> Result<Option<HashMap<Signal, Signal>>> {
    let (signals, mut sat) = (&translation.signals, Sat::default());
    let wanted = [signals.literals(state), vec![signals.passes]].concat();
    let roots = Vec::from_iter(wanted.iter().copied().chain(signals.choices().map(|(input, _)| input)));
    let image = copy(&signals.circuit.aig, &roots, &mut sat, |sat, _| sat.solver.variable())?;
    if !sat.solver.solve(&Vec::from_iter(wanted.iter().map(|&signal| image(&sat, signal))))? {
        return Ok(None);
    }
    // A step leaves most variables as they are, and saying so makes the choice good for many states.
    let value = |signal| sat.solver.is_true(image(&sat, signal));
    let choose = |(input, current): (Signal, Option<Signal>)| {
        (input, current.filter(|&current| value(current) == value(input)).unwrap_or(Signal::constant(value(input))))
    };
    Ok(Some(signals.choices().map(choose).collect()))
}
