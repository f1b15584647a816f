//! `max` and `min` of a value, or of a measure whose weights have one sign. A `min` is a `max` of the negation.
//!
//! [`Climb`] asks for ever better intervals, each time with a counter that stops at the threshold, until it is proved
//! that none is left. Where that would go on for ever, [`Pump`] finds the loop.

use std::task::{Poll, ready};

use super::reachability::{BOTH, Hit, Reachability, name};
use super::task::{Task, solved};
use super::translation::{Steps, Translation};
use crate::base::budget::Ticks;
use crate::base::{AtomId, Error, Result, State, Stop};
use crate::engine::{Answer, Trail};
use crate::logic::core::{Core, Hs, Sum};
use crate::logic::{Claim, Extremum, Needs, Objective, Semantics};
use crate::monitor::{Start, Wiring};
use crate::procedure::interface::Progress;
use crate::procedure::known::{Known, Sighting};
use crate::procedure::question::{Finding, Solution};
use crate::solver::aig::Signal;
use crate::solver::circuit::Method;

/// The intervals of a bound, and the sum that is to be as great as can be.
pub struct Intervals<'a> {
    translation: &'a Translation,
    atoms: Vec<AtomId>,
    core: Core,
    when: Hs,
    sum: Sum,
    /// Whether only the last state counts.
    is_value: bool,
    extremum: Extremum,
    /// What the measure has besides the sum.
    constant: i64,
}

/// The monitor of an interval that starts anywhere.
struct Watch {
    start: Start,
    qualifies: Signal,
    summands: Vec<(i128, Signal)>,
}

/// Whether a measure with such weights has its bounds found here, and whether it may then have none.
pub fn may_be_unbounded(extremum: Extremum, objective: &Objective) -> Option<bool> {
    match objective {
        Objective::Value(_) => Some(false),
        Objective::Measure(measure) if !measure.is_mixed() => {
            Some(measure.gains().iter().any(|gain| gain.weight.signum() == sign(extremum)))
        }
        _ => None,
    }
}

fn sign(extremum: Extremum) -> i64 {
    if extremum == Extremum::Max { 1 } else { -1 }
}

impl<'a> Intervals<'a> {
    pub fn new(translation: &'a Translation, claim: &Claim, strict: bool) -> Result<Self> {
        let (extremum, gains, constant, is_value) = match *claim {
            Claim::Bound { extremum, objective: Objective::Value(ref number), .. } => {
                (extremum, number.gains(), 0, true)
            }
            Claim::Bound { extremum, objective: Objective::Measure(ref it), .. } => {
                (extremum, it.gains(), it.constant, false)
            }
            _ => return Err(Error::internal("no counter has the value of a claim")),
        };
        let mut core = Core::new(strict);
        let (when, sum) = (core.sought(claim)?, core.lower_sum(&gains)?);
        let sum = if extremum == Extremum::Max { sum } else { sum.negated() };
        let atoms = Needs::of(claim, Semantics::State).atoms();
        Ok(Self { translation, atoms, core, when, sum, is_value, extremum, constant })
    }

    fn watch(&self) -> Result<(Wiring<'a>, Watch)> {
        let mut wiring = self.translation.wiring(self.core.clone(), Steps::Between);
        let start = wiring.anywhere();
        let (qualifies, summands) = (wiring.on_interval(self.when, start)?, wiring.summands(&self.sum, start)?);
        Ok((wiring, Watch { start, qualifies, summands }))
    }

    /// The search for an interval whose sum is at least `least`, if there is one.
    fn search(&self, least: Option<i128>) -> Result<(Reachability, Watch)> {
        let (mut wiring, watch) = self.watch()?;
        let is_enough = match least {
            None => Signal::TRUE,
            Some(least) if self.is_value => wiring.adds_up_to(&watch.summands, least)?,
            Some(least) => {
                let reaches = wiring.core.reaches(self.sum.clone(), least);
                wiring.on_interval(reaches, watch.start)?
            }
        };
        let target = wiring.circuit.aig.and(watch.qualifies, is_enough);
        Ok((Reachability::new(wiring.circuit, target, BOTH), watch))
    }

    /// The run of `hit`, with the interval that ends it.
    fn trail(&self, hit: &Hit, watch: &Watch) -> Result<Trail<State>> {
        let trail = self.translation.trail(hit, &self.atoms, Steps::Between)?;
        let first = hit.frames_with(watch.start.now)?.pop().unwrap_or_default();
        Ok(Trail { interval: Some((first, trail.states.len() - 1)), may_be_longer: false, ..trail })
    }

    /// The same, after the sum of that interval.
    fn measured(&self, hit: &Hit, watch: &Watch) -> Result<(i128, Trail<State>)> {
        let ((weights, signals), trail): ((Vec<i128>, Vec<_>), _) =
            (watch.summands.iter().copied().unzip(), self.trail(hit, watch)?);
        let first = trail.interval.map_or(0, |(first, last)| if self.is_value { last } else { first });
        let frames = hit.values(&signals)?.into_iter().skip(first);
        let counted = frames.flat_map(|frame| frame.into_iter().zip(&weights)).filter(|(counts, _)| *counts);
        Ok((counted.map(|(_, weight)| weight).sum(), trail))
    }

    fn value(&self, sum: i128) -> Result<i64> {
        let value = i128::from(sign(self.extremum)) * sum + i128::from(self.constant);
        i64::try_from(value).map_err(|_| Error::input("a bound is too large for 64 bits"))
    }
}

/// The search for the greatest sum: with strides that double, and then by halves.
pub struct Climb<'a> {
    intervals: Intervals<'a>,
    best: Option<(i128, Trail<State>)>,
    /// Whether that has not been told yet.
    is_better: bool,
    /// No interval has a greater sum.
    ceiling: Option<i128>,
    stride: i128,
    /// The sum that is asked for, and the search for it.
    least: Option<i128>,
    search: (Reachability, Watch),
}

impl<'a> Climb<'a> {
    pub fn new(intervals: Intervals<'a>) -> Result<Self> {
        let most = intervals.sum.summands().map(|&(weight, _)| weight.max(0)).sum();
        let (ceiling, search) = (Some(most).filter(|&most| intervals.is_value || most == 0), intervals.search(None)?);
        Ok(Self { intervals, best: None, is_better: false, ceiling, stride: 1, least: None, search })
    }
}

impl Task for Climb<'_> {
    fn poll(&mut self, end: Ticks) -> Poll<Result<Solution>> {
        loop {
            let (search, watch) = &mut self.search;
            match ready!(search.poll(end)?) {
                Some(hit) => (self.best, self.is_better) = (Some(self.intervals.measured(&hit, watch)?), true),
                None => self.ceiling = self.least.map(|least| least - 1),
            }
            let Some((best, trail)) = &self.best else {
                return solved(Finding::Measured(Answer::NoValue, None), search.method);
            };
            if self.ceiling == Some(*best) {
                let value = Answer::Value(self.intervals.value(*best)?.into());
                return solved(Finding::Measured(value, Some(trail.clone())), search.method);
            }
            let half = self.ceiling.map_or(i128::MAX, |ceiling| (ceiling - best + 1) / 2);
            let least = Some(best + self.stride.min(half));
            self.search = self.intervals.search(least)?;
            (self.least, self.stride) = (least, self.stride.saturating_mul(2));
            if self.is_better {
                return Poll::Pending;
            }
        }
    }

    fn news(&mut self) -> Result<Progress> {
        let Intervals { extremum, .. } = self.intervals;
        if let Some((best, trail)) = self.best.as_ref().filter(|_| std::mem::take(&mut self.is_better)) {
            let value = Some((extremum, self.intervals.value(*best)?.into()));
            return Ok(Progress::Sighted(Sighting { value, trail: trail.clone(), plan: name(Method::Bmc) }));
        }
        let limit = self.ceiling.and_then(|ceiling| self.intervals.value(ceiling).ok()).map(Into::into);
        let (at_least, at_most) = if extremum == Extremum::Max { (None, limit) } else { (limit, None) };
        Ok(Progress::Open(Known { at_least, at_most, ..Known::default() }))
    }
}

/// The search for an interval with a loop that adds to its sum, and leaves the model and the monitor as they were.
pub struct Pump<'a> {
    intervals: Intervals<'a>,
    watch: Watch,
    /// Whether the loop has been entered, and whether it has been closed.
    stages: [Signal; 2],
    search: Reachability,
}

impl<'a> Pump<'a> {
    pub fn new(intervals: Intervals<'a>, method: Method) -> Result<Self> {
        let (Wiring { mut circuit, .. }, watch) = intervals.watch()?;
        let mut state = Vec::from_iter(circuit.latches.iter().map(|latch| latch.signal));
        state.extend(intervals.translation.signals.current.iter().flatten());
        state.sort_unstable();
        state.dedup();
        let enters = circuit.input();
        let has_entered = circuit.by_now(enters);
        let was_entered = circuit.delayed(has_entered);
        let gains = circuit.aig.disjunction(watch.summands.iter().map(|&(_, counts)| counts));
        let gains = circuit.aig.and(gains, has_entered);
        let has_gained = circuit.by_now(gains);
        let mut closes = circuit.delayed(has_gained);
        for signal in state {
            let copy = circuit.latch(Some(false));
            let (kept, differs) = (circuit.aig.mux(was_entered, copy, signal), circuit.aig.differ(copy, signal));
            circuit.connect(copy, kept);
            closes = circuit.aig.and(closes, !differs);
        }
        let has_closed = circuit.by_now(closes);
        let restarts = circuit.aig.and(has_entered, watch.start.now);
        circuit.constraints.push(!restarts);
        let target = circuit.aig.and(has_closed, watch.qualifies);
        let search = Reachability::new(circuit, target, &[method]);
        Ok(Self { intervals, watch, stages: [has_entered, has_closed], search })
    }
}

impl Task for Pump<'_> {
    fn poll(&mut self, end: Ticks) -> Poll<Result<Solution>> {
        // That there is a bound does not tell which.
        let hit = ready!(self.search.poll(end)?).ok_or(Stop::GaveUp)?;
        let mut trail = self.intervals.trail(&hit, &self.watch)?;
        let [turn, back] = [hit.frames_with(self.stages[0])?[0], hit.frames_with(self.stages[1])?[0]];
        trail.exit = trail.states.split_off(back).split_off(1);
        (trail.loop_start, trail.interval) = (Some(turn), trail.interval.map(|(first, _)| (first, back - 1)));
        solved(Finding::Measured(Answer::Unbounded, Some(trail)), self.search.method)
    }
}
