//! Finds the signals of a circuit that are equal in every reachable state (van Eijk's signal correspondence).
//!
//! Simulation suggests classes of equal signals. A round then proves them in one frame, node by node, and each
//! counterexample splits them. The first round is about the initial states, and each later one about the successors of
//! states in which the classes hold. One of those that splits nothing is a proof by induction.

use fastrand::Rng;

use super::classes::Classes;
use super::netlist::Circuit;
use super::prover::Prover;
use super::reduction::Leaders;
use crate::base::Result;
use crate::base::budget::{self, Ticks, tuning};
use crate::solver::aig::{Signal, TICKS_PER_AND};

pub struct Sweep {
    classes: Classes,
    random: Rng,
    round: Round,
}

/// One frame of the circuit in a prover.
struct Round {
    prover: Prover,
    /// Whether the frame follows one in which the classes are assumed. If not, it is the first.
    is_inductive: bool,
    /// The copy of each variable, and of each gate before `next`.
    images: Vec<Signal>,
    /// The first node that has not been proved equal to its leader.
    next: usize,
    has_split: bool,
}

impl Sweep {
    pub fn new(circuit: &Circuit) -> Result<Self> {
        let (mut random, round) = (Rng::with_seed(0), Round::first(circuit));
        let values = round.sample(circuit, &mut random)?;
        let mut sweep = Self { classes: Classes::new(&values), random, round };
        sweep.run(circuit, values, tuning().quiet_frames[0])?;
        Ok(sweep)
    }

    /// The equalities that have not been refuted.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// Those that are left, if it has proved them before the clock reads `deadline`.
    pub fn advance(&mut self, circuit: &Circuit, deadline: Ticks) -> Result<Option<&Leaders>> {
        while budget::clock() < deadline {
            if self.round.next < circuit.aig.size() {
                self.compare_next(circuit)?;
            } else if self.round.is_inductive && !self.round.has_split {
                return Ok(Some(&self.classes.leaders));
            } else {
                self.round = Round::assuming(circuit, &self.classes.leaders)?;
            }
        }
        Ok(None)
    }

    /// Proves the next node equal to its leader, or gives it another.
    fn compare_next(&mut self, circuit: &Circuit) -> Result<()> {
        budget::tick(TICKS_PER_AND)?;
        let Round { prover, images, next: node, .. } = &mut self.round;
        if let Some([a, b]) = circuit.aig.operands(*node) {
            images[*node] = prover.aig.and(a.under(images), b.under(images));
        }
        let leader = self.classes.leaders[*node];
        let answer =
            prover.can_differ(images[*node], leader.under(images), budget::clock() + tuning().equality_work)?;
        if answer == Some(false) {
            images[*node] = leader.under(images);
            *node += 1;
            return Ok(());
        }
        self.round.has_split = true;
        if answer == Some(true) {
            let values = self.round.sample(circuit, &mut self.random)?;
            self.run(circuit, values, tuning().quiet_frames[1])?;
        }
        if self.classes.leaders[self.round.next] == leader {
            self.classes.release(self.round.next);
        }
        Ok(())
    }

    /// Splits the classes by the 64 cases of `values`, and by random runs from there, until `patience` frames in a row
    /// have split nothing.
    fn run(&mut self, circuit: &Circuit, mut values: Vec<u64>, patience: usize) -> Result<()> {
        let (mut cases, mut quiet) = (u64::MAX, 0);
        loop {
            let moved = self.classes.split(&values, cases);
            budget::tick((circuit.aig.size() + self.classes.merged()) / 4 + 2 * moved)?;
            quiet = if moved == 0 { quiet + 1 } else { 0 };
            cases &= circuit.allowed(&values);
            if quiet >= patience || cases == 0 {
                return Ok(());
            }
            circuit.step(&mut values);
            circuit.inputs.iter().for_each(|input| values[input.index()] = self.random.u64(..));
            circuit.aig.simulate(&mut values);
        }
    }
}

impl Round {
    fn first(circuit: &Circuit) -> Self {
        let mut prover = Prover::default();
        let initial = |value: Option<bool>| value.map_or_else(|| prover.aig.variable(), Signal::constant);
        let latches = Vec::from_iter(circuit.latches.iter().map(|latch| latch.initial).map(initial));
        Self::with_latches(circuit, prover, latches, false)
    }

    fn assuming(circuit: &Circuit, leaders: &Leaders) -> Result<Self> {
        budget::tick(2 * TICKS_PER_AND * circuit.aig.size())?;
        let (mut prover, mut before) = (Prover::default(), vec![Signal::TRUE]);
        for (node, leader) in leaders.iter().enumerate().skip(1) {
            before.push(match circuit.aig.operands(node) {
                Some([a, b]) => prover.aig.and(a.under(&before), b.under(&before)),
                None if leader.index() == node => prover.aig.variable(),
                None => leader.under(&before),
            });
            prover.require_equal(before[node], leader.under(&before))?;
            before[node] = leader.under(&before);
        }
        circuit.constraints.iter().try_for_each(|constraint| prover.require(&[constraint.under(&before)]))?;
        let latches = circuit.latches.iter().map(|latch| latch.next.under(&before)).collect();
        Ok(Self::with_latches(circuit, prover, latches, true))
    }

    fn with_latches(circuit: &Circuit, mut prover: Prover, latches: Vec<Signal>, is_inductive: bool) -> Self {
        let mut images = vec![Signal::TRUE; circuit.aig.size()];
        circuit.latches.iter().zip(latches).for_each(|(latch, image)| images[latch.signal.index()] = image);
        circuit.inputs.iter().for_each(|input| images[input.index()] = prover.aig.variable());
        Self { prover, is_inductive, images, next: 1, has_split: false }
    }

    /// The circuit's nodes in 64 cases. The first is the prover's, and in the others some inputs differ from it.
    fn sample(&self, circuit: &Circuit, random: &mut Rng) -> Result<Vec<u64>> {
        let (found, mut values) = (self.prover.cases(random)?, vec![0; circuit.aig.size()]);
        for node in circuit.latches.iter().map(|latch| latch.signal.index()) {
            values[node] = self.images[node].among(&found);
        }
        for node in circuit.inputs.iter().map(|input| input.index()) {
            let flips = random.u64(..) & random.u64(..) & random.u64(..) & !1;
            values[node] = self.images[node].among(&found) ^ flips;
        }
        circuit.aig.simulate(&mut values);
        Ok(values)
    }
}
