//! The intervals that a property is about, as observers and counters.
//!
//! An observer has a state for each value of `len` or `count` that matters. So where a large one is a conjunct of what is
//! sought, it is taken out, and added up in a counter.

use crate::base::budget::tuning;
use crate::base::{Result, Stop};
use crate::logic::core::{Core, Hs, HsNode, Move, Sum};
use crate::logic::{Claim, Extremum, Gain, Measure, Number, Objective, Term};
use crate::model::counters::{Machine, Quantity};
use crate::solver::arithmetic::{Int, Linear};

/// A counter that adds up something over an interval.
#[derive(Clone, Default)]
pub struct Tally {
    pub sum: Sum,
    /// What else each state adds, over the variables of the machine.
    pub term: Linear,
    /// Its first value. With none, that is any natural number.
    pub start: Option<Int>,
    /// Whether an interval that takes it below zero does not count.
    pub is_stock: bool,
    /// The least and the most that it may end with.
    pub ends: [Option<Int>; 2],
}

/// One kind of interval. It has some of the tallies, and its observer accepts it.
pub struct Kind {
    whole: Hs,
    /// What is left for the observer.
    pub formula: Hs,
    pub tallies: Vec<usize>,
    /// Whether it may start with the run, and whether later.
    pub starts: [bool; 2],
}

/// What a `max` or a `min` is read off.
#[derive(Clone)]
pub enum Reading {
    /// A term in the last state.
    Term(Linear),
    /// The first tally, which is set to a quantity in the last state.
    Quantity(Quantity),
    /// The first tally, plus a constant.
    Total(Int),
    /// What is taken from the first tally, plus a constant.
    Used(Int),
}

pub struct Intervals {
    pub core: Core,
    pub kinds: Vec<Kind>,
    pub tallies: Vec<Tally>,
    pub reading: Option<Reading>,
}

fn quantity<'a>(machine: &'a Machine, number: &Number) -> Result<&'a Quantity> {
    Ok(&machine.numbers[number.exact.ok_or(Stop::GaveUp)?])
}

impl Intervals {
    /// Those that refute `claim`, show it or are measured for it.
    pub fn new(machine: &Machine, claim: &Claim, strict: bool) -> Result<Self> {
        let mut intervals = Self { core: Core::new(strict), kinds: Vec::new(), tallies: Vec::new(), reading: None };
        match claim {
            Claim::Invariant(test) => {
                // It is one about steps.
                let broken = !intervals.core.lower_step_test(test)?;
                let last = intervals.core.last(broken);
                let formula = intervals.core.long(last);
                intervals.add(formula, [true, false]);
            }
            Claim::Bound { extremum, objective, .. } => {
                intervals.reading = Some(match objective {
                    Objective::Measure(measure) => intervals.measure(machine, measure, *extremum)?,
                    Objective::Value(number) => intervals.value(quantity(machine, number)?),
                    Objective::Ratio(..) => return Err(Stop::GaveUp.into()),
                });
                let sought = intervals.core.sought(claim)?;
                intervals.add(sought, [true, true]);
            }
            _ => {
                let sought = intervals.core.sought(claim)?;
                intervals.take_apart(sought, [true, false]);
            }
        }
        Ok(intervals)
    }

    fn value(&mut self, quantity: &Quantity) -> Reading {
        self.tallies.extend(quantity.linear.is_none().then(|| Tally { start: Some(Int::ZERO), ..Tally::default() }));
        quantity.linear.clone().map_or_else(|| Reading::Quantity(quantity.clone()), Reading::Term)
    }

    fn measure(&mut self, machine: &Machine, measure: &Measure, extremum: Extremum) -> Result<Reading> {
        let (mut gains, mut term) = (Vec::<Gain>::new(), Linear::default());
        for (factor, part) in &measure.terms {
            match part {
                Term::Sum(number) if number.is_unbounded => {
                    let linear = quantity(machine, number)?.linear.as_ref().filter(|_| !number.is_on_step());
                    term += linear.ok_or(Stop::GaveUp)? * &Int::from(*factor);
                }
                _ => gains
                    .extend(part.gains().into_iter().map(|it| Gain { weight: factor.saturating_mul(it.weight), ..it })),
            }
        }
        let (sum, constant) = (self.core.lower_sum(&gains)?, measure.constant.into());
        if extremum == Extremum::Min && term == Linear::default() && sum.summands().all(|it| it.0 > 0) {
            self.tallies.push(Tally { sum: sum.negated(), is_stock: true, ..Tally::default() });
            return Ok(Reading::Used(constant));
        }
        self.tallies.push(Tally { sum, term, start: Some(Int::ZERO), ..Tally::default() });
        Ok(Reading::Total(constant))
    }

    /// The comparison that `formula` is, if it is better kept in a counter.
    fn tally(&self, formula: Hs) -> Option<Tally> {
        let (sum, least) = match self.core.node(formula) {
            &HsNode::AtLeast(test, count) => (Sum { states: vec![(1, test)], ..Sum::default() }, count.into()),
            HsNode::Reaches(sum, least) => (sum.clone(), *least),
            _ => return None,
        };
        let (start, most) = (Some(Int::ZERO), Some(Int::from(least - 1)));
        match (formula.is_negated(), sum.is_mixed()) {
            (_, false) if least <= tuning().unfolded_count as i128 => None,
            (false, _) => Some(Tally { sum, start, ends: [Some(least.into()), None], ..Tally::default() }),
            (true, true) => Some(Tally { sum, start, ends: [None, most], ..Tally::default() }),
            (true, false) => Some(Tally { sum: sum.negated(), start: most, is_stock: true, ..Tally::default() }),
        }
    }

    /// Adds a kind for each disjunct and suffix on the way to a tally.
    fn take_apart(&mut self, formula: Hs, starts: [bool; 2]) {
        let has_tally = self.core.on_same_trace(formula).0.into_iter().any(|part| self.tally(part).is_some());
        match self.core.node(formula).clone() {
            HsNode::And(parts) if has_tally && formula.is_negated() => {
                parts.iter().for_each(|&part| self.take_apart(!part, starts))
            }
            HsNode::Diamond(Move::ToSuffix, part) if has_tally && !formula.is_negated() && starts[0] => {
                self.take_apart(part, [false, true])
            }
            _ => match self.kinds.iter_mut().find(|kind| kind.whole == formula && kind.starts[0] != starts[0]) {
                Some(kind) => kind.starts = [true, true],
                None => self.add(formula, starts),
            },
        }
    }

    fn add(&mut self, whole: Hs, starts: [bool; 2]) {
        let conjuncts = match self.core.node(whole) {
            HsNode::And(parts) if !whole.is_negated() => parts.to_vec(),
            _ => vec![whole],
        };
        let (first, mut rest) = (if self.reading.is_some() { 0 } else { self.tallies.len() }, Vec::new());
        for part in conjuncts {
            match self.tally(part) {
                Some(tally) => self.tallies.push(tally),
                None => rest.push(part),
            }
        }
        let formula = self.core.and(rest);
        self.kinds.push(Kind { whole, formula, tallies: (first..self.tallies.len()).collect(), starts });
    }

    /// Whether an observer is left with a comparison that pulls both ways, and so has no end.
    pub fn is_irregular(&self) -> bool {
        let parts = self.kinds.iter().flat_map(|kind| self.core.on_same_trace(kind.formula).0);
        parts.into_iter().any(|part| matches!(self.core.node(part), HsNode::Reaches(sum, _) if sum.is_mixed()))
    }
}
