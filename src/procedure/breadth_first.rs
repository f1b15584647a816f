//! Plain breadth-first search of a model's successors times an observer.
//!
//! It asks the least of a model, so it serves one that has no other form, finite or not. It shares no search code with
//! the other procedures, which makes it their oracle in the tests.

use super::interface::{Attempt, Procedure, Progress};
use super::known::Known;
use super::problem::{Backend, Problem};
use super::question::{Finding, Goal, Question, Solution};
use crate::base::budget::{self, Ticks};
use crate::base::{Error, HashSet, Instant, Result, State};
use crate::logic::Needs;
use crate::logic::core::{Core, Hs};
use crate::monitor::{Observer, Term};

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
}

impl Procedure for BreadthFirst<'_> {
    fn backend(&self) -> Backend {
        Backend::Explicit
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        let Question::Reach(goal) = question else { return None };
        let search = Search {
            problem: self.0,
            goal: goal.clone(),
            observer: None,
            pairs: Vec::new(),
            seen: HashSet::default(),
            next: None,
        };
        let needs = question.query().map(|it| Needs::of(&it.claim, self.0.method.semantics)).unwrap_or_default();
        let is_observable = needs.stays_inside() && needs.is_about_states() && !needs.is_irregular && !needs.binds;
        is_observable.then(|| Box::new(search) as _)
    }
}

impl Search<'_> {
    fn path(&self, last: Option<usize>) -> Vec<State> {
        let indices = Vec::from_iter(std::iter::successors(last, |&index| self.pairs[index].2));
        indices.into_iter().rev().map(|index| self.pairs[index].0.clone()).collect()
    }

    /// Adds the successors of the next pair, up to the first that is at the goal. Says whether one is.
    fn expand(&mut self, observer: &mut Observer) -> Result<bool> {
        let (model, from) = (self.problem.model, self.next.map(|index| self.pairs[index].clone()));
        let (source, term) = from.as_ref().map_or((None, observer.start()), |(state, term, _)| (Some(state), *term));
        model.refuse_faults(source).map_err(|error| error.with_run(self.path(self.next).into()))?;
        let successors = model.successors(source, usize::MAX)?;
        if source.is_none() && successors.is_empty() {
            return Err(Error::input("the model has no initial state"));
        }
        for state in successors {
            budget::tick(20)?;
            let holds = |atom| model.holds(atom, Instant { state: &state, step: None });
            let with_path = |error: Error| error.with_run([self.path(self.next), vec![state.clone()]].concat().into());
            let is_there = match &self.goal {
                Goal::Trace(_) => false,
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
            if self.next == Some(self.pairs.len()) {
                break Finding::Proved;
            } else if budget::clock() > end {
                return Ok(Progress::Open(Known::clear_to(self.path(self.next).len())));
            } else if self.expand(observer)? {
                break Finding::Found(Some(self.path(Some(self.pairs.len() - 1)).into()));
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
