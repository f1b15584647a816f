//! Liveness as safety (Biere, Artho and Schuppan, 2002): a circuit that guesses where a loop starts, and sees it close.

use super::netlist::Circuit;
use super::trace::Trace;
use crate::base::{Result, budget};
use crate::solver::aig::{Signal, TICKS_PER_AND};

/// A circuit in which `bad` can be reached just if the original has a fair infinite run. A shortest trace gives a
/// shortest lasso.
pub struct Lassos {
    /// The original, with one more input and further latches after its own.
    pub circuit: Circuit,
    pub bad: Signal,
    original_latches: usize,
}

impl Lassos {
    /// A run is fair if each of `justice` is true again and again.
    pub fn new(original: &Circuit, justice: &[Signal]) -> Result<Self> {
        budget::tick(original.aig.size() + 10 * TICKS_PER_AND * original.latches.len())?;
        let mut circuit = original.clone();
        let (starts, had_started) = (circuit.input(), circuit.latch(Some(false)));
        let is_in_loop = circuit.aig.or(had_started, starts);
        circuit.connect(had_started, is_in_loop);
        let mut conditions = vec![is_in_loop];
        for &wanted in justice {
            let was_seen = circuit.latch(Some(false));
            let is_seen_now = circuit.aig.and(is_in_loop, wanted);
            let is_seen = circuit.aig.or(was_seen, is_seen_now);
            circuit.connect(was_seen, is_seen);
            conditions.push(is_seen);
        }
        for latch in &original.latches {
            let copy = circuit.latch(Some(false));
            let at_start = circuit.aig.mux(had_started, copy, latch.signal);
            circuit.connect(copy, at_start);
            conditions.push(!circuit.aig.differ(latch.next, at_start));
        }
        let bad = circuit.aig.conjunction(conditions);
        Ok(Self { circuit, bad, original_latches: original.latches.len() })
    }

    /// For a trace to `bad`: the run of the original, and the frame that comes again after its last.
    pub fn read(&self, trace: &Trace) -> (Trace, usize) {
        let mut inputs = trace.inputs.clone();
        let starts = Vec::from_iter(inputs.iter_mut().map(Vec::pop));
        let start = starts.iter().position(|&starts| starts == Some(true)).expect("a loop that closes has started");
        (Trace { initial: trace.initial[..self.original_latches].to_vec(), inputs }, start)
    }
}
