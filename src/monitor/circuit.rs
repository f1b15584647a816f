//! Monitors as latches, for formulas that stay inside their interval.
//!
//! The circuit follows the formula, so a count of a million takes twenty latches. Where a suffix or a cut need only
//! exist, an input guesses it. Elsewhere those, like regexes, take a latch for each state of an [`Observer`].

use super::observer::Observer;
use crate::base::{Error, HashMap, Interner, Result, Stop, budget};
use crate::logic::core::{Core, Hs, HsNode, Move, Sum, Test, TestNode};
use crate::solver::aig::{Aig, Signal};
use crate::solver::bit_vector::BitVector;
use crate::solver::circuit::Circuit;

/// Where the interval starts that some latches follow. In each frame it ends there, and starts at the latest start.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Start {
    /// Whether it starts in this frame.
    pub now: Signal,
    /// Whether the latches must forget for that. In the first frame they need not.
    clears: Signal,
}

impl Start {
    fn at(now: Signal) -> Self {
        Self { now, clears: now }
    }
}

/// What a signal says of its formula.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mode {
    /// It is true just where the formula is.
    Exact,
    /// It implies the formula, and for any one interval some guesses make it true if the formula is. Those that are
    /// to be true in the same frame have the same number, and may share their guesses.
    Guessed(usize),
}

/// Adds monitors to a circuit.
pub struct Wiring<'a> {
    pub core: Core,
    pub circuit: Circuit,
    /// Where each atom holds.
    atoms: &'a [Signal],
    tests: HashMap<Test, Signal>,
    formulas: HashMap<(Hs, Start, Mode), Signal>,
    /// How many numbers [`Mode::Guessed`] has had.
    guessed: usize,
}

impl<'a> Wiring<'a> {
    pub fn new(core: Core, circuit: Circuit, atoms: &'a [Signal]) -> Self {
        Self { core, circuit, atoms, tests: HashMap::default(), formulas: HashMap::default(), guessed: 0 }
    }

    /// A signal that can be true in a frame just if `formula` holds on the run up to there.
    /// It gives up on a formula that takes too many latches.
    pub fn on_run(&mut self, formula: Hs) -> Result<Signal> {
        if let HsNode::Last(test) = *self.core.node(formula) {
            return self.test(test.negated_if(formula.is_negated()));
        }
        let start = self.origin();
        self.on_interval(formula, start)
    }

    /// The same for the interval from `start`.
    pub fn on_interval(&mut self, formula: Hs, start: Start) -> Result<Signal> {
        self.guessed += 1;
        self.formula(formula, start, Mode::Guessed(self.guessed))
    }

    /// A start that an input puts anywhere.
    pub fn anywhere(&mut self) -> Start {
        let origin = self.origin();
        self.at_or_after(origin)
    }

    fn origin(&mut self) -> Start {
        Start { now: self.circuit.first_frame(), clears: Signal::FALSE }
    }

    fn at_or_after(&mut self, start: Start) -> Start {
        let again = self.circuit.input();
        Start { now: self.circuit.aig.or(start.now, again), clears: self.circuit.aig.or(start.clears, again) }
    }

    /// Whether the frame passes `test`.
    pub fn test(&mut self, test: Test) -> Result<Signal> {
        if let Some(known) = self.tests.get(&test.positive()) {
            return Ok(known.negated_if(test.is_negated()));
        }
        budget::tick(10)?;
        let signal = match self.core.test_node(test).clone() {
            TestNode::True => Signal::TRUE,
            TestNode::Atom(atom) => self.atoms[atom.index()],
            TestNode::Before(atom) => self.circuit.delayed(self.atoms[atom.index()]),
            TestNode::And(parts) => {
                let parts = parts.iter().map(|&part| self.test(part)).collect::<Result<Vec<_>>>()?;
                self.circuit.aig.conjunction(parts)
            }
            TestNode::Iff(a, b) => {
                let (a, b) = (self.test(a)?, self.test(b)?);
                !self.circuit.aig.differ(a, b)
            }
            TestNode::Starts(_) | TestNode::Ends(_) => return Err(leaves_its_interval()),
        };
        self.tests.insert(test.positive(), signal);
        Ok(signal.negated_if(test.is_negated()))
    }

    /// What the frame adds to `sum`: weights, each with where it counts.
    pub fn summands(&mut self, sum: &Sum, start: Start) -> Result<Vec<(i128, Signal)>> {
        let states = sum.states.iter().map(|summand| (summand, Signal::TRUE));
        let all = states.chain(sum.steps.iter().map(|summand| (summand, !start.now)));
        all.map(|(&(weight, test), counts)| Ok((weight, self.test(test).map(|it| self.circuit.aig.and(it, counts))?)))
            .collect()
    }

    /// Whether the `summands` of this frame alone add up to `least`.
    pub fn adds_up_to(&mut self, summands: &[(i128, Signal)], least: i128) -> Result<Signal> {
        self.total(Vec::new(), summands, least).map(|(_, is_reached)| is_reached)
    }

    /// The sum of the number with `digits` and `summands`, and whether that reaches `least`.
    fn total(
        &mut self,
        digits: Vec<Signal>,
        summands: &[(i128, Signal)],
        least: i128,
    ) -> Result<(BitVector<Aig>, Signal)> {
        let aig = &mut self.circuit.aig;
        let (mut added, zero) = (BitVector::constant(aig, 0), BitVector::constant(aig, 0));
        for (weight, counts) in summands {
            let summand = BitVector::ite(aig, counts, &BitVector::constant(aig, *weight), &zero)?;
            added = added.add(aig, &summand, false, usize::MAX)?;
        }
        let total = BitVector::unsigned(aig, digits).add(aig, &added, false, usize::MAX)?;
        let falls_short = total.less(aig, &BitVector::constant(aig, least))?;
        Ok((total, !falls_short))
    }

    /// Whether `summands`, of which none is negative, add up to `least` on the interval. The count stops there.
    fn reaches(&mut self, summands: &[(i128, Signal)], least: i128, start: Start) -> Result<Signal> {
        if summands.iter().all(|&(weight, _)| weight >= least) {
            let counts = self.circuit.aig.disjunction(summands.iter().map(|&(_, counts)| counts));
            return Ok(self.so_far(counts, start)[1]);
        }
        let (latches, before): (Vec<_>, Vec<_>) = (0..=least.ilog2()).map(|_| self.memory(start)).unzip();
        let (total, is_reached) = self.total(before, summands, least)?;
        for (at, latch) in latches.into_iter().enumerate() {
            let next = self.circuit.aig.mux(is_reached, Signal::constant(least >> at & 1 == 1), *total.digit(at));
            self.circuit.connect(latch, next);
        }
        Ok(is_reached)
    }

    /// A new latch, and its value as the interval from `start` has left it.
    fn memory(&mut self, start: Start) -> (Signal, Signal) {
        let latch = self.circuit.latch(Some(false));
        (latch, self.circuit.aig.and(latch, !start.clears))
    }

    /// Whether `signal` was true in the interval before this frame, and whether up to this frame.
    fn so_far(&mut self, signal: Signal, start: Start) -> [Signal; 2] {
        let (latch, before) = self.memory(start);
        let by_now = self.circuit.aig.or(before, signal);
        self.circuit.connect(latch, by_now);
        [before, by_now]
    }

    fn formula(&mut self, formula: Hs, start: Start, mode: Mode) -> Result<Signal> {
        use HsNode::{And, Chop, Diamond};
        let node = self.core.node(formula).clone();
        let may_guess = matches!((&node, formula.is_negated()), (And(_), _) | (Diamond(..) | Chop(..), false));
        let mode = if may_guess { mode } else { Mode::Exact };
        if mode == Mode::Exact && formula.is_negated() {
            return Ok(!self.formula(!formula, start, mode)?);
        } else if let Some(&known) = self.formulas.get(&(formula, start, mode)) {
            return Ok(known);
        } else if self.circuit.latches.len() > budget::tuning().most_latches {
            return Err(Stop::GaveUp.into());
        }
        budget::tick(20)?;
        let signal = match node {
            HsNode::True => Signal::TRUE,
            And(parts) if formula.is_negated() => {
                self.any_of(parts.iter().map(|&part| !part).collect(), start, mode)?
            }
            And(parts) => {
                let parts = parts.iter().map(|&part| self.formula(part, start, mode)).collect::<Result<Vec<_>>>()?;
                self.circuit.aig.conjunction(parts)
            }
            HsNode::Iff(a, b) => {
                let (a, b) = (self.formula(a, start, mode)?, self.formula(b, start, mode)?);
                !self.circuit.aig.differ(a, b)
            }
            HsNode::AtLeast(Test::TRUE, 2) => !start.now,
            HsNode::AtLeast(test, count) => {
                self.test(test).and_then(|it| self.reaches(&[(1, it)], count.into(), start))?
            }
            HsNode::Reaches(sum, _) if sum.is_mixed() => return Err(Error::internal("no latches can hold a sum")),
            HsNode::Reaches(sum, least) => self.summands(&sum, start).and_then(|it| self.reaches(&it, least, start))?,
            HsNode::First(test) => {
                let (passes, latch) = (self.test(test)?, self.circuit.latch(Some(false)));
                let passed = self.circuit.aig.mux(start.now, passes, latch);
                self.circuit.connect(latch, passed);
                passed
            }
            HsNode::Last(test) => self.test(test)?,
            Diamond(Move::ToPrefix, part) => self.earlier(part, start, mode).map(|it| self.so_far(it, start)[0])?,
            // The longest proper suffix will do.
            Diamond(Move::ToSuffix, part) if self.extends_left(part) => {
                let second = Start::at(self.circuit.delayed(start.now));
                self.formula(part, second, mode).map(|holds| self.circuit.aig.and(holds, !start.now))?
            }
            Diamond(Move::ToSuffix, part) if mode != Mode::Exact => self.onwards(!start.now, part, start, mode)?,
            Chop(before, after) if mode != Mode::Exact => {
                self.earlier(before, start, mode).and_then(|may_cut| self.onwards(may_cut, after, start, mode))?
            }
            Diamond(Move::ToSuffix, _) | Chop(..) | HsNode::Matches(_) => self.by_states(formula, start)?,
            Diamond(..) => return Err(leaves_its_interval()),
        };
        self.formulas.insert((formula, start, mode), signal);
        Ok(signal)
    }

    /// `formula`, to be true in an earlier frame than what it is part of.
    fn earlier(&mut self, formula: Hs, start: Start, mode: Mode) -> Result<Signal> {
        if mode == Mode::Exact { self.formula(formula, start, mode) } else { self.on_interval(formula, start) }
    }

    /// Whether `formula` holds from a guessed frame of the interval on, in which `may_begin` is true.
    fn onwards(&mut self, may_begin: Signal, formula: Hs, start: Start, mode: Mode) -> Result<Signal> {
        let guess = self.circuit.input();
        let begins = self.circuit.aig.and(guess, may_begin);
        let ([_, has_begun], holds) = (self.so_far(begins, start), self.formula(formula, Start::at(begins), mode)?);
        Ok(self.circuit.aig.and(has_begun, holds))
    }

    /// Whether one of `parts` holds. One monitor serves both `f` and `<E>f`, as `everywhere` and `possible` have them.
    fn any_of(&mut self, mut parts: Vec<Hs>, start: Start, mode: Mode) -> Result<Signal> {
        let mut signals = Vec::new();
        for part in parts.clone() {
            let (&HsNode::Diamond(Move::ToSuffix, suffix), false) = (self.core.node(part), part.is_negated()) else {
                continue;
            };
            let own = match self.core.node(suffix) {
                HsNode::And(denied) if suffix.is_negated() => denied.iter().map(|&it| !it).collect(),
                _ => vec![suffix],
            };
            if parts.contains(&part) && own.iter().all(|it| parts.contains(it)) {
                parts.retain(|it| *it != part && !own.contains(it));
                let start = if self.extends_left(suffix) { start } else { self.at_or_after(start) };
                signals.push(self.formula(suffix, start, mode)?);
            }
        }
        for part in parts {
            signals.push(self.formula(part, start, mode)?);
        }
        Ok(self.circuit.aig.disjunction(signals))
    }

    /// Whether `formula` plainly stays true as its interval grows to the left.
    fn extends_left(&self, formula: Hs) -> bool {
        let is_plain = |formula: Hs| match self.core.node(formula) {
            HsNode::AtLeast(..) | HsNode::Reaches(..) | HsNode::Diamond(Move::ToSuffix, _) => !formula.is_negated(),
            node => matches!(node, HsNode::Last(_) | HsNode::True),
        };
        match self.core.node(formula) {
            HsNode::And(parts) => parts.iter().all(|part| is_plain(part.negated_if(formula.is_negated()))),
            _ => is_plain(formula),
        }
    }

    /// `formula` by its observer, with a latch for each state that tells whether some run of the observer is in it.
    fn by_states(&mut self, formula: Hs, start: Start) -> Result<Signal> {
        let mut observer = Observer::new(self.core.clone(), formula)?;
        let (mut states, mut latches) = (Interner::from_iter([observer.start()]), Vec::new());
        let (mut entered, mut room) = (Vec::new(), budget::tuning().most_guarded_edges);
        while let Some(&state) = states.values().get(latches.len()) {
            let (latch, was_entered) = self.memory(start);
            let is_in = if latches.is_empty() { self.circuit.aig.or(was_entered, start.now) } else { was_entered };
            latches.push(latch);
            for (guard, targets) in observer.edges(state, &mut room)? {
                let guard = guard.into_iter().map(|test| self.test(test)).collect::<Result<Vec<_>>>()?;
                let is_taken = self.circuit.aig.conjunction(guard.into_iter().chain([is_in]));
                for target in targets.into_iter().map(|target| states.intern(target)) {
                    entered.resize(entered.len().max(target + 1), Signal::FALSE);
                    entered[target] = self.circuit.aig.or(entered[target], is_taken);
                }
            }
        }
        entered.resize(latches.len(), Signal::FALSE);
        latches.into_iter().zip(&entered).for_each(|(latch, &next)| self.circuit.connect(latch, next));
        let accepting = states.values().iter().zip(entered).filter(|(state, _)| observer.accepts(**state));
        Ok(self.circuit.aig.disjunction(accepting.map(|(_, is_entered)| is_entered)))
    }
}

fn leaves_its_interval() -> Error {
    Error::internal("a circuit was asked about what lies outside its interval")
}
