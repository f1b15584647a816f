//! The fold of LTL on a finite run. Each subformula is a signal: the stretches where it is true and false, as far as
//! they are certain. An operator turns the signals of its operands into its own, a batch at a time.

use std::collections::VecDeque;

use super::counter::Mark;
use super::tally::{Aim, Intervals, Tally};
use crate::base::{Error, HashMap, Result};
use crate::logic::{Binary, Formula, Kind, Unary};
use crate::monitor::{Follower, Probe, Surroundings};

/// How many stretches are gathered before the operators work on them.
const BATCH: usize = 256;
const FOREVER: i64 = i64::MAX;

/// The signal of a gate, perhaps negated.
#[derive(Clone, Copy)]
struct Wire(usize, bool);

impl std::ops::Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0, !self.1)
    }
}

#[derive(Clone, Copy)]
enum Join {
    And,
    Iff,
    Since,
    Until,
}

enum Gate {
    Test(Probe),
    Join(Join, Wire, Wire),
    /// True from so many to so many ticks after each state where the operand is. Both are negative for the future.
    Spread(Wire, i64, i64),
}

/// An LTL formula as gates, of which the operands come first.
pub struct Circuit {
    gates: Vec<Gate>,
    /// For each gate, how many ticks ahead it looks.
    horizons: Vec<i64>,
    output: Wire,
    /// Whether the output must be true everywhere, or else at the first state.
    is_global: bool,
}

/// Stretches, each as twice its end plus its value.
#[derive(Clone, Default)]
struct Signal {
    stretches: Vec<u64>,
    /// Where the last that it ever had ends.
    end: i64,
}

impl Signal {
    /// Gives it `value` from its end up to `end`, which is later.
    #[inline(always)]
    fn push(&mut self, end: i64, value: bool) {
        // Whether it goes on is often a coin toss, so this does not branch on it.
        let goes_on = self.stretches.last().is_some_and(|last| (last & 1 == 1) == value);
        let (stretch, index) = ((end as u64) << 1 | u64::from(value), self.stretches.len() - usize::from(goes_on));
        self.stretches.push(stretch);
        self.stretches[index] = stretch;
        self.stretches.truncate(index + 1);
        self.end = end;
    }

    /// The same, unless it reaches that far already.
    #[inline(always)]
    fn extend(&mut self, end: i64, value: bool) {
        if end > self.end {
            self.push(end, value);
        }
    }
}

#[inline(always)]
fn split(stretch: u64) -> (i64, bool) {
    ((stretch >> 1) as i64, stretch & 1 == 1)
}

/// A gate on one run.
#[derive(Clone, Default)]
struct State {
    output: Signal,
    /// What a join has of one operand and not yet of the other.
    inputs: [VecDeque<u64>; 2],
    /// The last value of `S`.
    carry: bool,
    /// How far a spread has its operand, and where it is true beyond what it has put out.
    read: i64,
    ahead: VecDeque<(i64, i64)>,
}

/// A [`Circuit`] on one run.
#[derive(Clone, Default)]
pub struct Signals {
    states: Vec<State>,
    waiting: usize,
    /// How far the tests and the output are known.
    length: i64,
    judged: i64,
}

impl Circuit {
    pub fn new(formula: &Formula, follower: &mut Follower) -> Result<Self> {
        let mut it = Self { gates: Vec::new(), horizons: Vec::new(), output: Wire(0, false), is_global: false };
        let body = |part: &Formula| {
            if let Kind::Unary(Unary::Globally, body) = part.kind() { Some(body.clone()) } else { None }
        };
        let bodies: Option<Vec<_>> = formula.conjuncts().into_iter().map(body).collect();
        it.is_global = bodies.is_some();
        let formula = bodies.map_or(formula.clone(), |bodies| Formula::new(Kind::And(bodies), formula.span().clone()));
        it.output = it.wire(&formula, follower, &mut HashMap::default())?;
        Ok(it)
    }

    /// How many ticks after a state its verdict may depend on.
    pub fn horizon(&self) -> i64 {
        self.horizons[self.output.0]
    }

    fn add(&mut self, gate: Gate) -> Wire {
        self.horizons.push(match gate {
            Gate::Test(_) => 0,
            Gate::Join(Join::Until, ..) => FOREVER,
            Gate::Join(_, a, b) => self.horizons[a.0].max(self.horizons[b.0]),
            Gate::Spread(a, first, _) => self.horizons[a.0].saturating_sub(first.min(0)),
        });
        self.gates.push(gate);
        Wire(self.gates.len() - 1, false)
    }

    fn wire(&mut self, formula: &Formula, follower: &mut Follower, done: &mut HashMap<usize, Wire>) -> Result<Wire> {
        if let Some(&wire) = done.get(&formula.id()) {
            return Ok(wire);
        }
        let is_test = formula.is_state_test();
        let parts = formula.parts().into_iter().filter(|_| !is_test).map(|part| self.wire(part, follower, done));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let mut join = |join, a, b| self.add(Gate::Join(join, a, b));
        let wire = match (formula.kind(), &parts[..]) {
            _ if is_test => {
                let test = follower.core.lower_test(formula)?;
                self.add(Gate::Test(follower.probe(test)?))
            }
            (Kind::Macro(..), &[a]) => a,
            (Kind::Not(_), &[a]) => !a,
            (Kind::And(_), &[first, ref rest @ ..]) => rest.iter().fold(first, |a, &b| join(Join::And, a, b)),
            (Kind::Or(_), &[first, ref rest @ ..]) => rest.iter().fold(first, |a, &b| !join(Join::And, !a, !b)),
            (Kind::Implies(..), &[a, b]) => !join(Join::And, a, !b),
            (Kind::Iff(..), &[a, b]) => join(Join::Iff, a, b),
            (Kind::Binary(Binary::Until, ..), &[a, b]) => join(Join::Until, a, b),
            (Kind::Binary(Binary::Release, ..), &[a, b]) => !join(Join::Until, !a, !b),
            (Kind::Binary(Binary::Since, ..), &[a, b]) => join(Join::Since, a, b),
            (Kind::Binary(Binary::Trigger, ..), &[a, b]) => !join(Join::Since, !a, !b),
            (&Kind::Unary(op @ (Unary::Next | Unary::Yesterday | Unary::WeakYesterday), _), &[a]) => {
                self.spread(op, 1, 1, a)
            }
            (&Kind::Unary(op, _), &[a]) => self.spread(op, 0, FOREVER, a),
            (&Kind::Bounded(op, (first, last), _), &[a]) => self.spread(op, first as i64, last as i64, a),
            _ => return Err(Error::internal("an operator is not one of LTL")),
        };
        done.insert(formula.id(), wire);
        Ok(wire)
    }

    fn spread(&mut self, operator: Unary, first: i64, last: i64, operand: Wire) -> Wire {
        match operator {
            Unary::Next | Unary::Finally => self.add(Gate::Spread(operand, -last, -first)),
            Unary::Yesterday | Unary::Once => self.add(Gate::Spread(operand, first, last)),
            Unary::Globally => !self.spread(Unary::Finally, first, last, !operand),
            Unary::WeakYesterday | Unary::Historically => !self.spread(Unary::Once, first, last, !operand),
        }
    }

    pub fn signals(&self) -> Signals {
        Signals { states: vec![State::default(); self.gates.len()], ..Signals::default() }
    }

    /// Folds the stretch up to just before `end`, whose probes have `values`.
    #[inline(always)]
    pub fn fold(&self, it: &mut Signals, end: i64, values: &[bool], aim: &Aim, tally: &mut Tally) {
        for (gate, state) in self.gates.iter().zip(&mut it.states) {
            if let Gate::Test(probe) = gate {
                state.output.push(end, probe.holds(values));
            }
        }
        (it.length, it.waiting) = (end, it.waiting + 1);
        if it.waiting >= BATCH {
            self.flush(it, false, aim, tally);
        }
    }

    /// Works out all that is certain. If `is_end`, the run has no more states.
    pub fn flush(&self, it: &mut Signals, is_end: bool, aim: &Aim, tally: &mut Tally) {
        let last = is_end.then_some(it.length);
        for (index, gate) in self.gates.iter().enumerate() {
            let (earlier, [state, ..]) = it.states.split_at_mut(index) else { return };
            let input =
                |wire: Wire| earlier[wire.0].output.stretches.iter().map(move |stretch| stretch ^ u64::from(wire.1));
            match *gate {
                Gate::Test(_) => {}
                Gate::Join(join, a, b) => {
                    state.inputs[0].extend(input(a));
                    state.inputs[1].extend(input(b));
                    state.join(join, last);
                }
                Gate::Spread(a, first, after) => state.spread(input(a), first, after, last),
            }
        }
        for &stretch in &it.states[self.output.0].output.stretches {
            let (end, value) = split(stretch);
            let start = std::mem::replace(&mut it.judged, end);
            if value == self.output.1 && (self.is_global || start == 0) {
                let count = if self.is_global { end - start } else { 1 };
                tally.offer(
                    aim,
                    Intervals { start: Mark { at: start, moves: true }, end: start, count, value: 0, slope: 0 },
                );
            }
        }
        it.states.iter_mut().for_each(|state| state.output.stretches.clear());
        it.waiting = 0;
    }
}

impl State {
    fn join(&mut self, join: Join, length: Option<i64>) {
        let (mut used_a, mut used_b, [a, b]) = (0, 0, &mut self.inputs);
        while let (Some(&left), Some(&right)) = (a.get(used_a), b.get(used_b)) {
            let ((end_a, left), (end_b, right)) = (split(left), split(right));
            (used_a, used_b) = (used_a + usize::from(end_a <= end_b), used_b + usize::from(end_b <= end_a));
            self.carry = match join {
                Join::And => left & right,
                Join::Iff => left == right,
                Join::Since => right | left & self.carry,
                // Whatever settles it later settles these states too.
                Join::Until if left && !right => continue,
                Join::Until => right,
            };
            self.output.push(end_a.min(end_b), self.carry);
        }
        a.drain(..used_a);
        b.drain(..used_b);
        length.inspect(|&length| self.output.extend(length, false));
    }

    fn spread(&mut self, input: impl Iterator<Item = u64>, first: i64, last: i64, length: Option<i64>) {
        for (end, value) in input.map(split) {
            let (from, to) = (std::mem::replace(&mut self.read, end).saturating_add(first), end.saturating_add(last));
            match self.ahead.back_mut() {
                _ if !value => {}
                Some(latest) if from <= latest.1 => latest.1 = to,
                _ => self.ahead.push_back((from, to)),
            }
        }
        let latest = self.ahead.back().map_or(0, |latest| latest.1);
        let certain = length.unwrap_or(if first < 0 { latest.max(self.read + first) } else { self.read });
        while let Some(&(from, to)) = self.ahead.front().filter(|next| next.0 < certain) {
            self.output.extend(from, false);
            self.output.extend(to.min(certain), true);
            if to > certain {
                break;
            }
            self.ahead.pop_front();
        }
        self.output.extend(certain, false);
    }
}
