//! What a sequential circuit is made of.

use crate::solver::aig::{Aig, Signal};

/// One bit of state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latch {
    /// The variable that has its value.
    pub signal: Signal,
    /// Its value in the next frame.
    pub next: Signal,
    /// Its value in the first frame, unless that is free.
    pub initial: Option<bool>,
}

/// Gates over inputs and latches, as in AIGER 1.9. Each variable of the graph is one or the other.
#[derive(Clone, Debug, Default)]
pub struct Circuit {
    pub aig: Aig,
    pub inputs: Vec<Signal>,
    pub latches: Vec<Latch>,
    /// What is true in every frame of a run, the last one included.
    pub constraints: Vec<Signal>,
}

impl Circuit {
    /// Adds an input.
    pub fn input(&mut self) -> Signal {
        let signal = self.aig.variable();
        self.inputs.push(signal);
        signal
    }

    /// Adds a latch, which keeps its value until [`Self::connect`] says otherwise.
    pub fn latch(&mut self, initial: Option<bool>) -> Signal {
        let signal = self.aig.variable();
        self.latches.push(Latch { signal, next: signal, initial });
        signal
    }

    /// Gives `latch` its value in the next frame.
    pub fn connect(&mut self, latch: Signal, next: Signal) {
        let position = self.latch_position(latch).expect("only a latch is connected");
        self.latches[position].next = next;
    }

    /// The value that `signal` had in the frame before, and in the first frame false.
    pub fn delayed(&mut self, signal: Signal) -> Signal {
        let known = self.latches.iter().find(|latch| (latch.next, latch.initial) == (signal, Some(false)));
        known.map(|latch| latch.signal).unwrap_or_else(|| {
            let latch = self.latch(Some(false));
            self.connect(latch, signal);
            latch
        })
    }

    /// A signal that is true in the first frame alone.
    pub fn first_frame(&mut self) -> Signal {
        !self.delayed(Signal::TRUE)
    }

    /// Whether `signal` has been true, in this frame or an earlier one.
    pub fn by_now(&mut self, signal: Signal) -> Signal {
        let before = self.latch(Some(false));
        let by_now = self.aig.or(before, signal);
        self.connect(before, by_now);
        by_now
    }

    /// Where the node of `signal` is among the latches.
    pub fn latch_position(&self, signal: Signal) -> Option<usize> {
        self.latches.binary_search_by_key(&signal.positive(), |latch| latch.signal).ok()
    }

    /// The latch whose node `signal` is of, if any.
    pub fn latch_at(&self, signal: Signal) -> Option<&Latch> {
        Some(&self.latches[self.latch_position(signal)?])
    }

    /// Which of the 64 cases of `values` meet the constraints.
    pub fn allowed(&self, values: &[u64]) -> u64 {
        self.constraints.iter().fold(u64::MAX, |cases, constraint| cases & constraint.among(values))
    }

    /// Gives the latches their next values, in 64 cases.
    pub fn step(&self, values: &mut [u64]) {
        let next = Vec::from_iter(self.latches.iter().map(|latch| latch.next.among(values)));
        self.latches.iter().zip(next).for_each(|(latch, next)| values[latch.signal.index()] = next);
    }
}
