//! Finite runs of a circuit.

use super::netlist::Circuit;
use crate::base::{Error, Result, budget};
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
        for (latch, &value) in circuit.latches.iter().zip(&self.initial) {
            values[latch.signal.index()] = value.into();
        }
        let frames = self.inputs.iter().map(|inputs| {
            budget::tick(values.len() / 4 + signals.len())?;
            circuit.inputs.iter().zip(inputs).for_each(|(input, &value)| values[input.index()] = value.into());
            circuit.aig.simulate(&mut values);
            let frame = signals.iter().map(|signal| signal.among(&values) & 1 == 1).collect();
            circuit.step(&mut values);
            Ok(frame)
        });
        frames.collect()
    }

    /// Fails with an internal error unless it is a run of `circuit` that ends in `bad`.
    pub(super) fn check(&self, circuit: &Circuit, bad: Signal) -> Result<()> {
        let starts = circuit.latches.iter().zip(&self.initial).all(|(latch, &value)| latch.initial != Some(!value));
        let frames = self.values(circuit, &[&[bad], &circuit.constraints[..]].concat())?;
        let is_allowed = frames.iter().all(|frame| !frame[1..].contains(&false));
        let ends = frames.last().is_some_and(|frame| frame[0]);
        Error::confirm(starts && is_allowed && ends, "a trace of a circuit does not replay")
    }
}
