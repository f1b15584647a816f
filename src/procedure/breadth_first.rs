//! Plain breadth-first search of a model's successors times an observer.
//!
//! It asks the least of a model, so it serves one that has no other form, finite or not. It shares no search code with
//! the other procedures, which makes it their oracle in the tests.

use super::interface::{Attempt, Procedure, Progress};
use super::known::Known;
use super::problem::{Backend, Problem};
use super::question::{Finding, Goal, Question, Solution};
use crate::base::budget::{self, Ticks};
use crate::base::{Error, HashSet, Instant, Result, State, hash_of};
use crate::engine::Trail;
use crate::logic::core::{Core, Hs};
use crate::logic::{Claim, Needs};
use crate::model::Form;
use crate::model::counters::{Machine, Stepper};
use crate::monitor::{Observer, Term};
use crate::solver::arithmetic::Point;

/// Decides whether a finite run leads to a goal, for formulas that stay inside their interval.
pub struct BreadthFirst<'a>(pub &'a Problem<'a>);

struct Search<'a> {
    problem: &'a Problem<'a>,
    goal: Goal,
    observer: Option<Observer>,
    /// The pairs in the order of their distance, each with the index of the one before it.
    pairs: Vec<(State, Term, Option<usize>)>,
    seen: HashSet<(State, Term)>,
    /// The pair to expand next; none before the initial states.
    next: Option<usize>,
    /// For a counter system, what lists its steps.
    stepper: Option<(&'a Machine, Stepper<'a>)>,
    /// How many values it tries where a rule leaves counters open, and how many initial words or terms.
    width: usize,
    /// If some successors were left out: it has every initial trace of up to so many states.
    whole_to: Option<usize>,
}

/// A counterexample or a witness of `claim` that is known to be a shortest, if a short search shows that; else `trail`.
pub fn shortened(problem: &Problem, claim: &Claim, trail: Trail<State>) -> Result<Trail<State>> {
    let (question, tuning) = (Question::of(claim, problem.method.semantics, true), budget::tuning());
    // This search would also take the steps that a limit on reversals cuts off.
    let is_open = trail.may_be_longer
        && problem.reversals.is_none()
        && matches!(problem.model.form(), Some(Form::Counters(_) | Form::Lists(_)));
    let Some(mut search) = is_open.then(|| Search::new(problem, &question)).flatten() else { return Ok(trail) };
    let mut states = HashSet::default();
    while search.whole_to.is_none() && states.len() < tuning.shortening_states {
        let known = search.pairs.len();
        match budget::stopped(search.advance(tuning.first_slice))? {
            Ok(Progress::Solved(Solution { finding: Finding::Found(Some(found)), .. }))
                if found.length() <= trail.length() =>
            {
                return Ok(found);
            }
            Ok(Progress::Open(Known { none_up_to: Some(clear), .. })) if trail.length() <= (clear + 1).into() => {
                return Ok(Trail { may_be_longer: false, ..trail });
            }
            Ok(Progress::Open(known)) if known.none_up_to < Some(tuning.shortening_depth) => {}
            _ => break,
        }
        states.extend(search.pairs.iter().skip(known).map(|pair| hash_of(&pair.0)));
    }
    Ok(trail)
}

impl Procedure for BreadthFirst<'_> {
    fn backend(&self) -> Backend {
        Backend::Explicit
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        Search::new(self.0, question).map(|search| Box::new(search) as _)
    }
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem<'a>, question: &Question) -> Option<Self> {
        let Question::Reach(goal) = question else { return None };
        let needs = question.query().map(|it| Needs::of(&it.claim, problem.method.semantics)).unwrap_or_default();
        let is_observable = needs.stays_inside() && needs.is_about_states() && !needs.is_irregular && !needs.binds;
        is_observable.then(|| Self::with_width(problem, goal.clone(), budget::tuning().first_width))
    }

    fn with_width(problem: &'a Problem<'a>, goal: Goal, width: usize) -> Self {
        let stepper = match problem.model.form() {
            Some(Form::Counters(machine)) => Some((&**machine, Stepper::new(machine, &[], width))),
            _ => None,
        };
        let (pairs, seen) = Default::default();
        Self { problem, goal, observer: None, pairs, seen, next: None, stepper, width, whole_to: None }
    }

    /// The successors of the state of the next pair, or some of them.
    fn successors(&mut self, source: Option<&State>) -> Result<Vec<State>> {
        let model = self.problem.model;
        if source.is_none() && model.form().is_some_and(Form::is_rewritten) {
            let most = self.width.max(if model.has_endless_start()? { 0 } else { budget::tuning().shortening_states });
            let states = model.successors(None, most)?;
            self.whole_to = (states.len() == most).then_some(0);
            return Ok(states);
        }
        if let Some(Form::Lists(program)) = model.form() {
            let (states, is_all) = program.some_successors(source, self.width)?;
            self.whole_to = self.whole_to.or_else(|| (!is_all).then(|| self.path(self.next).len()));
            return Ok(states);
        }
        let Some((machine, stepper)) = &mut self.stepper else {
            return self.problem.model.successors(source, usize::MAX);
        };
        let mut found = Vec::new();
        let mut add = |to: Point, _: &[bool]| {
            found.push(machine.state(&to));
            Ok(budget::tick(2 * to.0.len())?)
        };
        if !stepper.each(source.map(|state| machine.point(state)).as_ref(), &mut add)? && self.whole_to.is_none() {
            self.whole_to = Some(self.path(self.next).len());
        }
        Ok(found)
    }

    /// If it has left successors out, and has gone far or as far as it can: the search that leaves out fewer.
    fn widened(&self) -> Option<Self> {
        let width = self.whole_to.map(|_| self.width)?;
        let is_due = self.next == Some(self.pairs.len()) || self.pairs.len() / width > budget::tuning().pairs_per_width;
        is_due.then(|| Self::with_width(self.problem, self.goal.clone(), 4 * width))
    }

    fn path(&self, last: Option<usize>) -> Vec<State> {
        let indices = Vec::from_iter(std::iter::successors(last, |&index| self.pairs[index].2));
        indices.into_iter().rev().map(|index| self.pairs[index].0.clone()).collect()
    }

    /// Adds the successors of the next pair, up to the first that is at the goal. Says whether one is.
    fn expand(&mut self, observer: &mut Observer) -> Result<bool> {
        let (model, from) = (self.problem.model, self.next.map(|index| self.pairs[index].clone()));
        let (source, term) = from.as_ref().map_or((None, observer.start()), |(state, term, _)| (Some(state), *term));
        model.refuse_faults(source).map_err(|error| error.with_run(self.path(self.next).into()))?;
        let successors = self.successors(source)?;
        if source.is_none() && successors.is_empty() {
            return Err(Error::input("the model has no initial state"));
        }
        for state in successors {
            budget::tick(20)?;
            let holds = |atom| model.holds(atom, Instant { state: &state, step: None });
            let with_path = |error: Error| error.with_run([self.path(self.next), vec![state.clone()]].concat().into());
            let is_there = match &self.goal {
                Goal::Trace(_) => false,
                Goal::Fault(atoms) if let Some((machine, ..)) = self.stepper => {
                    machine.refuse_faulty_atoms(atoms, &state).map(|()| false).map_err(with_path)?
                }
                Goal::Fault(atoms) => {
                    atoms.iter().try_for_each(|&atom| holds(atom).map(drop)).map(|()| false).map_err(with_path)?
                }
                Goal::DeadEnd => model.is_dead_end(&state)?,
                Goal::State(wanted) => state == *wanted,
            };
            for term in observer.read(term, holds).map_err(with_path)? {
                if self.seen.insert((state.clone(), term)) {
                    self.pairs.push((state.clone(), term, self.next));
                    if is_there || matches!(self.goal, Goal::Trace(_)) && observer.accepts(term) {
                        return Ok(true);
                    }
                }
            }
        }
        self.next = Some(self.next.map_or(0, |index| index + 1));
        Ok(false)
    }

    fn search(&mut self, observer: &mut Observer, work: Ticks) -> Result<Progress> {
        // It pauses often, since a limit keeps only what it has told of its progress.
        let end = budget::clock() + work.min(budget::tuning().first_slice);
        let finding = loop {
            if let Some(wider) = self.widened() {
                *self = wider;
            } else if self.next == Some(self.pairs.len()) {
                if self.problem.wants_certificate && matches!(self.goal, Goal::Trace(_)) {
                    return Ok(Progress::Retired);
                }
                break Finding::Proved;
            } else if budget::clock() > end {
                return Ok(Progress::Open(Known::clear_to(
                    self.whole_to.unwrap_or_else(|| self.path(self.next).len()),
                )));
            } else if self.expand(observer)? {
                let path = self.path(Some(self.pairs.len() - 1));
                let may_be_longer = self.whole_to.is_some_and(|whole| path.len() > whole + 1);
                break Finding::Found(Some(Trail { may_be_longer, ..path.into() }));
            }
        };
        Ok(Progress::Solved(Solution { finding, plan: "breadth-first", monitor_states: observer.states() }))
    }
}

impl Attempt for Search<'_> {
    fn advance(&mut self, work: Ticks) -> Result<Progress> {
        let mut core = Core::new(self.problem.method.strict);
        let mut observer = match (self.observer.take(), &self.goal) {
            (Some(observer), _) => observer,
            (None, Goal::Trace(query)) => core.sought(&query.claim).and_then(|sought| Observer::new(core, sought))?,
            (None, _) => Observer::new(core, Hs::TRUE)?,
        };
        let progress = self.search(&mut observer, work);
        self.observer = Some(observer);
        progress
    }
}
