//! Random runs, for easy counterexamples and for values that a bound must reach. They prove nothing.
//!
//! The runs are guided as a fuzzer's inputs are. A state is kept if it shows something new: a value of a variable, a
//! state of the observer, or more weight in one. Later walks start from kept states, mostly from the latest.

use std::cmp::Reverse;

use fastrand::Rng;

use super::interface::{Attempt, Procedure, Progress};
use super::known::{Known, Sighting};
use super::problem::{Backend, Problem};
use super::question::{Finding, Goal, Question, Solution};
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Error, HashMap, Instant, Result, State};
use crate::engine::Trail;
use crate::logic::core::Core;
use crate::logic::{Claim, Extremum, Needs, Objective};
use crate::monitor::{Observer, Probe, Term};

const PLAN: &str = "random-runs";
/// A walk ends after up to 2 to this power of steps with nothing new.
const LONGEST_WALK: u32 = 10;
/// No run has more states, since each is replayed and shown.
const LONGEST_RUN: usize = 100_000;
/// Past so many values of a variable, only a new extreme is news. Otherwise a wide free one would drown all the rest.
const MOST_VALUES: usize = 64;

/// Looks for runs to formulas that stay inside their interval.
pub struct Walks<'a>(pub &'a Problem<'a>);

impl Procedure for Walks<'_> {
    fn backend(&self) -> Backend {
        Backend::Explicit
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        let claim = &question.query()?.claim;
        let suits = matches!(question, Question::Reach(Goal::Trace(_)))
            || matches!(claim, Claim::Bound { objective: Objective::Measure(_) | Objective::Value(_), .. });
        let needs = suits.then(|| Needs::of(claim, self.0.method.semantics))?;
        (needs.stays_inside() && needs.is_about_states() && !needs.is_irregular && !needs.infinite_runs)
            .then(|| Box::new(Walking { problem: self.0, claim: claim.clone(), walker: None }) as _)
    }
}

struct Walking<'a> {
    problem: &'a Problem<'a>,
    claim: Claim,
    walker: Option<Walker<'a>>,
}

impl Attempt for Walking<'_> {
    fn advance(&mut self, work: Ticks) -> Result<Progress> {
        match &mut self.walker {
            Some(walker) => walker,
            none => none.insert(Walker::new(self.problem, &self.claim)?),
        }
        .advance(work.min(tuning().first_slice))
    }
}

/// What a bound is of. Weights are negated for a `min`, so that more is better.
struct Scale {
    extremum: Extremum,
    gains: Vec<(i128, Probe)>,
    constant: i128,
    /// Whether only the last state of an interval counts.
    is_of_last: bool,
}

/// The heaviest interval so far that has led the observer to `term`.
#[derive(Clone, Copy)]
struct Candidate {
    term: Term,
    weight: i128,
    start: usize,
}

/// The end of a run.
struct Step {
    state: State,
    before: Option<usize>,
    length: usize,
    candidates: Vec<Candidate>,
}

#[derive(PartialEq, Eq, Hash)]
enum Feature {
    Value(usize, i64),
    Term(Term),
}

/// A weight, and the length of the run that has it. The greater, the better.
type Merit = (i128, Reverse<usize>);

/// Why a state is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum News {
    /// It shows something known by a shorter run.
    Shortcut,
    /// It shows something new, or with more weight.
    Discovery,
}

struct Walker<'a> {
    problem: &'a Problem<'a>,
    observer: Observer,
    scale: Option<Scale>,
    rng: Rng,
    /// The runs to the kept states, as a tree, and then the present walk.
    steps: Vec<Step>,
    /// The kept states by their [`News`], so that the many shortcuts do not bury the few discoveries.
    kept: [Vec<usize>; 2],
    seen: HashMap<Feature, Merit>,
    /// For each variable, its least and its greatest value, and how many are among the features.
    spreads: Vec<(i64, i64, usize)>,
    /// The best interval that the observer accepts: its merit, its start, and its end among `steps`.
    best: Option<(Merit, usize, usize)>,
    work: Ticks,
    /// The reading of the race's clock at which a counterexample is given though it may not be a shortest.
    due: Option<Ticks>,
}

impl<'a> Walker<'a> {
    fn new(problem: &'a Problem<'a>, claim: &Claim) -> Result<Self> {
        let mut core = Core::new(problem.method.strict);
        let sought = core.sought(claim)?;
        let measured = match claim {
            Claim::Bound { extremum, objective: Objective::Value(number), .. } => {
                Some((*extremum, core.lower_sum(&number.gains())?, 0, true))
            }
            Claim::Bound { extremum, objective: Objective::Measure(measure), .. } => {
                Some((*extremum, core.lower_sum(&measure.gains())?, measure.constant, false))
            }
            _ => None,
        };
        let mut observer = Observer::new(core, sought)?;
        let scale = measured.map(|(extremum, sum, constant, is_of_last)| {
            let gains = sum.states.iter().map(|&(weight, test)| Ok((sign(extremum) * weight, observer.watch(test)?)));
            Ok::<_, Error>(Scale {
                extremum,
                gains: gains.collect::<Result<_>>()?,
                constant: constant.into(),
                is_of_last,
            })
        });
        let (scale, steps, kept, seen) = (scale.transpose()?, Vec::new(), Default::default(), HashMap::default());
        Ok(Self {
            problem,
            observer,
            scale,
            rng: Rng::with_seed(0),
            steps,
            kept,
            seen,
            spreads: Vec::new(),
            best: None,
            work: 0,
            due: None,
        })
    }

    fn advance(&mut self, work: Ticks) -> Result<Progress> {
        let (start, before) = (budget::clock(), self.best);
        while self.best == before && budget::clock() - start < work && self.work < tuning().walk_work {
            let start = budget::clock();
            self.walk()?;
            self.work += budget::clock() - start;
        }
        if let Some(sighting) = (self.best != before).then(|| self.sighting()).flatten() {
            let patience = tuning().shortest_patience.max(tuning().shortest_odds * self.work);
            self.due = self.due.or(self.scale.is_none().then(|| budget::reading() + patience));
            return Ok(Progress::Sighted(sighting));
        }
        match self.due {
            Some(due) if budget::reading() >= due => {
                budget::mark("a random run");
                let finding = Finding::Found(self.sighting().map(|sighting| sighting.trail));
                Ok(Progress::Solved(Solution { finding, plan: PLAN, monitor_states: self.observer.states() }))
            }
            None if self.work >= tuning().walk_work => Ok(Progress::Retired),
            // With no work left, the clock must still go on while the others look for a shortest run.
            _ => Ok(budget::tick(work.saturating_sub(budget::clock() - start) as usize)
                .map(|()| Progress::Open(Known::default()))?),
        }
    }

    fn run_to(&self, end: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(end), |&index| self.steps[index].before)
    }

    fn sighting(&self) -> Option<Sighting> {
        let ((weight, _), start, end) = self.best?;
        let mut states = Vec::from_iter(self.run_to(end).map(|index| self.steps[index].state.clone()));
        states.reverse();
        let Some(Scale { extremum, constant, .. }) = self.scale else {
            let trail = Trail { may_be_longer: states.len() > 1, ..states.into() };
            return Some(Sighting { value: None, trail, plan: PLAN });
        };
        let value = i64::try_from(sign(extremum) * weight + constant).ok()?;
        let trail = Trail { interval: Some((start, states.len() - 1)), ..states.into() };
        Some(Sighting { value: Some((extremum, value.into())), trail, plan: PLAN })
    }

    /// A number below `end`, of which each count of digits is as likely. It is the same on every machine.
    fn draw(&mut self, end: usize) -> usize {
        let digits = self.rng.u32(0..=end.ilog2() + 1);
        self.rng.u64(..(end as u64).min(1 << digits)) as usize
    }

    /// Goes on from a state on the way to a kept one, or from the start, for as long as that brings something new.
    fn walk(&mut self) -> Result<()> {
        let mut at = None;
        let kind = usize::from(self.rng.bool());
        if let count @ 1.. = self.kept[kind].len()
            && self.rng.u8(..8) > 0
        {
            let age = self.draw(count);
            let end = self.kept[kind][count - 1 - age];
            let back = self.draw(self.steps[end].length);
            budget::tick(back)?;
            at = self.run_to(end).nth(back);
        }
        let longest = self.best.filter(|_| self.scale.is_none()).map_or(LONGEST_RUN, |((_, length), ..)| length.0 - 1);
        let longest = longest.min(self.problem.depth.unwrap_or(longest));
        // A walk of twice the patience is half as likely, so each kind gets the same work.
        let (patience, mut wanted) = (1 << (1 + self.rng.u32(..).trailing_zeros()).min(LONGEST_WALK), self.steps.len());
        while self.steps.len() - wanted < patience && at.map_or(0, |at| self.steps[at].length) < longest {
            // A fault is for the procedures that can give a shortest run to it.
            let step = match self.step_from(at) {
                Ok(Some(step)) => step,
                Ok(None) | Err(Error::Input(_)) => break,
                Err(error) => return Err(error),
            };
            at = Some(self.steps.len());
            self.steps.push(step);
            if let Some(news) = self.news(self.steps.len() - 1) {
                self.kept[news as usize].extend(at);
                wanted = self.steps.len();
            }
        }
        self.steps.truncate(wanted);
        Ok(budget::tick(10)?)
    }

    fn step_from(&mut self, before: Option<usize>) -> Result<Option<Step>> {
        let (model, from) = (self.problem.model, before.map(|index| &self.steps[index]));
        let Some(state) = model.random_successor(from.map(|it| &it.state), &mut self.rng)? else { return Ok(None) };
        let (position, earlier) = from.map_or((0, &[][..]), |from| (from.length, &from.candidates));
        let fresh = Candidate { term: self.observer.start(), weight: 0, start: position };
        let letter = self.observer.letter(|atom| model.holds(atom, Instant { state: &state, step: None }))?;
        let passed = self.scale.iter().flat_map(|scale| &scale.gains).filter(|it| self.observer.passes(letter, it.1));
        let (gain, is_of_last) =
            (passed.map(|it| it.0).sum::<i128>(), self.scale.as_ref().is_some_and(|it| it.is_of_last));
        let mut candidates = Vec::new();
        for candidate in earlier.iter().chain((position == 0 || self.scale.is_some()).then_some(&fresh)) {
            let weight = gain + if is_of_last { 0 } else { candidate.weight };
            let terms = self.observer.moves(candidate.term, letter)?;
            candidates.extend(terms.into_iter().map(|term| Candidate { term, weight, ..*candidate }));
        }
        candidates.sort_by_key(|candidate| (candidate.term, Reverse(candidate.weight)));
        candidates.dedup_by_key(|candidate| candidate.term);
        budget::tick(30 + 8 * candidates.len() + 2 * state.numbers().len())?;
        Ok(Some(Step { state, before, length: position + 1, candidates }))
    }

    /// Notes what the step at `index` shows, and says how that is better than what any run has shown before.
    fn news(&mut self, index: usize) -> Option<News> {
        let Step { state, length, candidates, .. } = &self.steps[index];
        let (shortness, mut news) = (Reverse(*length), None);
        let mut values = Vec::new();
        self.spreads.resize(state.numbers().len().max(self.spreads.len()), (i64::MAX, i64::MIN, 0));
        for (at, (&value, (least, most, count))) in state.numbers().iter().zip(&mut self.spreads).enumerate() {
            let (feature, is_extreme) = (Feature::Value(at, value), !(*least..=*most).contains(&value));
            let is_seen = self.seen.contains_key(&feature);
            if is_seen || is_extreme || *count < MOST_VALUES {
                (*least, *most, *count) = (value.min(*least), value.max(*most), *count + usize::from(!is_seen));
                values.push((feature, 0));
            }
        }
        for (feature, weight) in
            values.into_iter().chain(candidates.iter().map(|it| (Feature::Term(it.term), it.weight)))
        {
            let merit = self.seen.entry(feature).or_insert((i128::MIN, shortness));
            let kind = if merit.0 < weight { News::Discovery } else { News::Shortcut };
            news = news.max((*merit < (weight, shortness)).then_some(kind));
            *merit = (weight, shortness).max(*merit);
        }
        for candidate in candidates.iter().filter(|candidate| self.observer.accepts(candidate.term)) {
            if self.best.is_none_or(|(merit, ..)| merit < (candidate.weight, shortness)) {
                (self.best, news) =
                    (Some(((candidate.weight, shortness), candidate.start, index)), Some(News::Discovery));
            }
        }
        news
    }
}

fn sign(extremum: Extremum) -> i128 {
    if extremum == Extremum::Max { 1 } else { -1 }
}
