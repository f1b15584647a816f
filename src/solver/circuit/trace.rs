//! Finite runs of a circuit.

use super::netlist::Circuit;
use crate::base::{Result, budget};
use crate::solver::aig::Signal;

/// A run, by all that is free in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// The value of each latch in the first frame.
    pub initial: Vec<bool>,
    /// For each frame, the value of each input.
    pub inputs: Vec<Vec<bool>>,
}

impl Trace {
    /// For each frame, the values of `signals`.
    pub fn values(&self, circuit: &Circuit, signals: &[Signal]) -> Result<Vec<Vec<bool>>> {
        let mut values = vec![0; circuit.aig.size()];
        let mut state = self.initial.clone();
        let frames = self.inputs.iter().map(|inputs| {
            budget::tick(values.len() / 4 + signals.len())?;
            let latches = circuit.latches.iter().map(|latch| &latch.signal).zip(&state);
            for (variable, &value) in latches.chain(circuit.inputs.iter().zip(inputs)) {
                values[variable.index()] = value.into();
            }
            circuit.aig.simulate(&mut values);
            let is_true = |signal: Signal| signal.among(&values) & 1 == 1;
            state = circuit.latches.iter().map(|latch| is_true(latch.next)).collect();
            Ok(signals.iter().copied().map(is_true).collect())
        });
        frames.collect()
    }
}
