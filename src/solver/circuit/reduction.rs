//! The part of a circuit that bears on one signal, with equal signals merged.

use fixedbitset::FixedBitSet;

use super::netlist::Circuit;
use super::trace::Trace;
use crate::base::{Result, budget};
use crate::solver::aig::{Signal, TICKS_PER_AND};

/// For each node, the earlier signal that it is equal to, or else the node itself.
pub type Leaders = Vec<Signal>;

/// The leaders if nothing is merged.
pub fn unmerged(circuit: &Circuit) -> Leaders {
    (0..circuit.aig.size()).map(Signal::new).collect()
}

/// A smaller circuit with the same runs to its bad signal.
pub struct Reduction {
    pub circuit: Circuit,
    pub bad: Signal,
    /// Of the original's nodes.
    pub leaders: Leaders,
    /// For each node, the one of the original that it was made for.
    origins: Vec<Signal>,
}

impl Reduction {
    pub fn new(original: &Circuit, bad: Signal, leaders: Leaders) -> Result<Self> {
        budget::tick(2 * TICKS_PER_AND * original.aig.size())?;
        let mut cone = FixedBitSet::with_capacity(original.aig.size());
        let mut open = [&original.constraints[..], &[bad]].concat();
        while let Some(signal) = open.pop() {
            let leader = signal.under(&leaders);
            if !cone.put(leader.index()) {
                match original.aig.operands(leader.index()) {
                    Some(operands) => open.extend(operands),
                    None => open.extend(original.latch_at(leader).map(|latch| latch.next)),
                }
            }
        }
        let (mut circuit, mut origins) = (Circuit::default(), vec![Signal::TRUE]);
        let mut images = vec![Signal::TRUE; original.aig.size()];
        let image = |signal: Signal, images: &[Signal]| signal.under(&leaders).under(images);
        for node in cone.ones().filter(|&node| node != Signal::TRUE.index()) {
            images[node] = match original.aig.operands(node) {
                Some([a, b]) => circuit.aig.and(image(a, &images), image(b, &images)),
                None if let Some(latch) = original.latch_at(Signal::new(node)) => circuit.latch(latch.initial),
                None => circuit.input(),
            };
            origins.resize(circuit.aig.size(), Signal::new(node));
        }
        for latch in &mut circuit.latches {
            let origin = original.latch_at(latch.signal.under(&origins)).expect("a latch is made for a latch");
            latch.next = image(origin.next, &images);
        }
        circuit.constraints = original.constraints.iter().map(|&constraint| image(constraint, &images)).collect();
        circuit.constraints.retain(|&constraint| constraint != Signal::TRUE);
        Ok(Self { circuit, bad: image(bad, &images), leaders, origins })
    }

    /// The signal of the original that `signal` stands for.
    pub fn origin(&self, signal: Signal) -> Signal {
        signal.under(&self.origins)
    }

    /// The leaders of the original's nodes, given those of its own.
    pub fn lift_leaders(&self, own: &Leaders) -> Leaders {
        let mut leaders = self.leaders.clone();
        self.origins.iter().zip(own).for_each(|(origin, &leader)| leaders[origin.index()] = self.origin(leader));
        leaders
    }

    /// The run of `original` that `trace` stands for.
    pub fn lift(&self, original: &Circuit, trace: &Trace) -> Trace {
        let mut values = vec![false; original.aig.size()];
        for (latch, &value) in self.circuit.latches.iter().zip(&trace.initial) {
            values[self.origin(latch.signal).index()] = value;
        }
        let initial = original.latches.iter().map(|it| it.initial.unwrap_or(values[it.signal.index()])).collect();
        let frames = trace.inputs.iter().map(|frame| {
            for (&input, &value) in self.circuit.inputs.iter().zip(frame) {
                values[self.origin(input).index()] = value;
            }
            original.inputs.iter().map(|input| values[input.index()]).collect()
        });
        Trace { initial, inputs: frames.collect() }
    }
}
