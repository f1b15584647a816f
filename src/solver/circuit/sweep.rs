//! Finds the signals of a circuit that are equal in every reachable state (van Eijk's signal correspondence).
//!
//! Simulation suggests classes of equal signals. A round then proves them in one frame, node by node, and each
//! counterexample splits them. The first round is about the initial states, and each later one about the successors of
//! states in which the classes hold. One of those that splits nothing is a proof by induction.

use super::classes::Classes;
use super::netlist::Circuit;
use super::prover::Prover;
use super::reduction::Leaders;
use crate::base::Result;
use crate::base::budget::{self, Ticks, tuning};
use crate::solver::aig::{Signal, TICKS_PER_AND};

pub struct Sweep {
    classes: Classes,
    random: fastrand::Rng,
    /// For each node, its value in 64 cases.
    values: Vec<u64>,
    round: Round,
}

#[derive(Default)]
struct Round {
    prover: Prover,
    /// The copy of each node in the frame before, where the classes are assumed. The first round has none.
    before: Option<Vec<Signal>>,
    /// The copies of the nodes that have been dealt with.
    images: Vec<Signal>,
    /// The copy of the next node, which has yet to be compared with its leader.
    pending: Option<Signal>,
    has_split: bool,
}

impl Sweep {
    pub fn new(circuit: &Circuit) -> Result<Self> {
        let (mut random, mut values) = (fastrand::Rng::with_seed(0), vec![0; circuit.aig.size()]);
        for latch in &circuit.latches {
            values[latch.signal.index()] = latch.initial.map_or(random.u64(..), everywhere);
        }
        circuit.inputs.iter().for_each(|input| values[input.index()] = random.u64(..));
        circuit.aig.simulate(&mut values);
        let round = Round { images: vec![Signal::TRUE], ..Round::default() };
        let mut sweep = Self { classes: Classes::new(&values), random, values, round };
        sweep.run(circuit, u64::MAX, 32)?;
        Ok(sweep)
    }

    /// The most nodes that it may yet merge.
    pub fn prospect(&self) -> usize {
        self.classes.merged()
    }

    /// What `signal` may yet be merged with.
    pub fn leader(&self, signal: Signal) -> Signal {
        signal.under(&self.classes.leaders)
    }

    /// The equalities, if it has proved them before the clock reads `deadline`.
    pub fn advance(&mut self, circuit: &Circuit, deadline: Ticks) -> Result<Option<Leaders>> {
        while budget::clock() < deadline {
            if self.round.images.len() < circuit.aig.size() {
                self.compare_next(circuit)?;
            } else if self.round.before.is_some() && !self.round.has_split {
                return Ok(Some(self.classes.leaders.clone()));
            } else {
                self.round = self.next_round(circuit)?;
            }
        }
        Ok(None)
    }

    fn next_round(&self, circuit: &Circuit) -> Result<Round> {
        budget::tick(2 * TICKS_PER_AND * circuit.aig.size())?;
        let (mut prover, mut before) = (Prover::default(), vec![Signal::TRUE]);
        for (node, leader) in self.classes.leaders.iter().enumerate().skip(1) {
            before.push(match circuit.aig.operands(node) {
                Some([a, b]) => prover.aig.and(a.under(&before), b.under(&before)),
                None if leader.index() == node => prover.aig.variable(),
                None => leader.under(&before),
            });
            prover.require_equal(before[node], leader.under(&before))?;
            before[node] = leader.under(&before);
        }
        circuit.constraints.iter().try_for_each(|constraint| prover.require(&[constraint.under(&before)]))?;
        Ok(Round { prover, before: Some(before), images: vec![Signal::TRUE], ..Round::default() })
    }

    /// Proves the next node equal to its leader, or gives it another.
    fn compare_next(&mut self, circuit: &Circuit) -> Result<()> {
        budget::tick(TICKS_PER_AND)?;
        let Round { prover, before, images, pending, has_split } = &mut self.round;
        let node = images.len();
        let image = *pending.get_or_insert_with(|| match circuit.aig.operands(node) {
            Some([a, b]) => prover.aig.and(a.under(images), b.under(images)),
            None => {
                let given = circuit.latch_at(Signal::new(node)).and_then(|latch| match before {
                    Some(before) => Some(latch.next.under(before)),
                    None => latch.initial.map(Signal::constant),
                });
                given.unwrap_or_else(|| prover.aig.variable())
            }
        });
        let leader = self.classes.leaders[node];
        let wanted = if leader.index() == node { image } else { leader.under(images) };

        let answer = prover.can_differ(image, wanted, budget::clock() + tuning().equality_work)?;
        if answer == Some(false) {
            images.push(wanted);
            *pending = None;
            return Ok(());
        }
        *has_split = true;
        if answer == Some(true) {
            self.simulate_counterexample(circuit)?;
        }
        if self.classes.leaders[node] == leader {
            self.classes.release(node);
        }
        Ok(())
    }

    /// Splits the classes by the prover's case, by others near it, and by what follows them.
    fn simulate_counterexample(&mut self, circuit: &Circuit) -> Result<()> {
        let Round { prover, before, images, pending, .. } = &self.round;
        let found =
            |node: usize| prover.value(*images.get(node).or(pending.as_ref().filter(|_| node == images.len()))?);
        let mut cases = u64::MAX;
        if let Some(before) = before {
            for variable in circuit.latches.iter().map(|latch| &latch.signal).chain(&circuit.inputs) {
                // Equal latches must stay equal, also where the prover has left them open.
                let (node, leader) = (variable.index(), self.classes.leaders[variable.index()]);
                let mut random = fastrand::Rng::with_seed(self.random.get_seed() ^ before[node].index() as u64);
                let _ = leader;
                let open = if before[node].index() == 0 { u64::MAX } else { random.u64(..) };
                self.values[node] =
                    prover.value(before[node]).map_or(open ^ everywhere(before[node].is_negated()), everywhere);
            }
            self.random.u64(..);
            circuit.aig.simulate(&mut self.values);
            cases = circuit.allowed(&self.values);
            circuit.step(&mut self.values);
        } else {
            for latch in &circuit.latches {
                let value = latch.initial.or_else(|| found(latch.signal.index()));
                self.values[latch.signal.index()] = value.map_or(self.random.u64(..), everywhere);
            }
        }
        for input in &circuit.inputs {
            // The first case is the prover's.
            let random = self.random.u64(..);
            let flips = random & self.random.u64(..) & self.random.u64(..) & !1;
            self.values[input.index()] = found(input.index()).map_or(random, |value| everywhere(value) ^ flips);
        }
        circuit.aig.simulate(&mut self.values);
        self.run(circuit, cases, 2)
    }

    /// Splits the classes by the `cases` of the values, and by random runs from there, until `patience` frames in a row
    /// have split nothing.
    fn run(&mut self, circuit: &Circuit, mut cases: u64, patience: usize) -> Result<()> {
        let mut quiet = 0;
        loop {
            let moved = self.classes.split(&self.values, cases);
            budget::tick((circuit.aig.size() + self.classes.merged()) / 5 + 2 * moved)?;
            quiet = if moved == 0 { quiet + 1 } else { 0 };
            cases &= circuit.allowed(&self.values);
            if quiet >= patience || cases == 0 {
                return Ok(());
            }
            circuit.step(&mut self.values);
            circuit.inputs.iter().for_each(|input| self.values[input.index()] = self.random.u64(..));
            circuit.aig.simulate(&mut self.values);
        }
    }
}

fn everywhere(value: bool) -> u64 {
    u64::from(value).wrapping_neg()
}
