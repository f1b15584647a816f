//! The check of a proof. It shares the solver with the engines, and nothing else.

use super::netlist::Circuit;
use super::prover::Prover;
use crate::base::budget::{self, Ticks};
use crate::base::{Error, Result};
use crate::solver::aig::{Signal, TICKS_PER_AND};

/// What is claimed of every reachable state, for any inputs.
pub struct Invariant {
    /// For each node, an earlier signal that it is equal to, or else the node itself.
    pub leaders: Vec<Signal>,
    /// Conjunctions of signals, none of which holds.
    pub excluded: Vec<Vec<Signal>>,
}

/// The invariant in one frame, over the signals of a prover.
struct Frame {
    images: Vec<Signal>,
    equal: Vec<(Signal, Signal)>,
    excluded: Vec<Vec<Signal>>,
}

impl Invariant {
    /// Fails with an internal error unless it holds at the start, is kept by every step, and rules out `bad`.
    pub fn check(&self, circuit: &Circuit, bad: Signal) -> Result<()> {
        let is_ordered =
            self.leaders.iter().enumerate().all(|(node, &it)| it.index() < node || it == Signal::new(node));
        Error::confirm(is_ordered, "an invariant merges a signal with a later one")?;

        let mut prover = Prover::default();
        let initial = circuit.latches.iter().map(|latch| latch.initial.map(Signal::constant));
        let first = self.frame(circuit, &mut prover, initial)?;
        Error::confirm(first.holds(&mut prover)?, "an invariant does not hold at the start")?;

        let mut prover = Prover::default();
        let before = self.frame(circuit, &mut prover, [])?;
        before.assume(&mut prover)?;
        circuit.constraints.iter().try_for_each(|constraint| prover.require(&[constraint.under(&before.images)]))?;
        let is_safe = prover.can_hold(&[bad.under(&before.images)], Ticks::MAX)? == Some(false);
        Error::confirm(is_safe, "an invariant does not imply the property")?;
        let next = circuit.latches.iter().map(|latch| Some(latch.next.under(&before.images)));
        let after = self.frame(circuit, &mut prover, next)?;
        Error::confirm(after.holds(&mut prover)?, "an invariant is not inductive")
    }

    /// A copy of the gates over `latches`, with all other variables free. Each gate reads the leaders of its operands.
    /// That changes nothing where all the equalities hold, nor for the first node at which one fails.
    fn frame(
        &self,
        circuit: &Circuit,
        prover: &mut Prover,
        latches: impl IntoIterator<Item = Option<Signal>>,
    ) -> Result<Frame> {
        budget::tick(TICKS_PER_AND * circuit.aig.size())?;
        let mut given = vec![None; circuit.aig.size()];
        circuit.latches.iter().zip(latches).for_each(|(latch, value)| given[latch.signal.index()] = value);
        let (mut images, mut equal) = (vec![Signal::TRUE], Vec::new());
        for (node, &leader) in self.leaders.iter().enumerate().skip(1) {
            images.push(match circuit.aig.operands(node) {
                Some([a, b]) => prover.aig.and(a.under(&images), b.under(&images)),
                None => given[node].unwrap_or_else(|| prover.aig.variable()),
            });
            equal.push((images[node], leader.under(&images)));
            images[node] = leader.under(&images);
        }
        let excluded = self.excluded.iter().map(|cube| cube.iter().map(|it| it.under(&images)).collect()).collect();
        Ok(Frame { images, equal, excluded })
    }
}

impl Frame {
    fn assume(&self, prover: &mut Prover) -> Result<()> {
        self.equal.iter().try_for_each(|&(a, b)| prover.require_equal(a, b))?;
        self.excluded.iter().try_for_each(|cube| prover.require(&Vec::from_iter(cube.iter().map(|&it| !it))))
    }

    fn holds(&self, prover: &mut Prover) -> Result<bool> {
        for &(a, b) in &self.equal {
            if prover.can_differ(a, b, Ticks::MAX)? != Some(false) {
                return Ok(false);
            }
        }
        for cube in &self.excluded {
            if prover.can_hold(cube, Ticks::MAX)? != Some(false) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
