//! Flat machines, by path schemas.
//!
//! A flat machine has finitely many paths up to the numbers of turns of their loops, and each state of a run is linear
//! in those. So every property of intervals or of runs is a Presburger sentence, with quantifiers or without. The price
//! is a schema for each path, which may be exponentially many, and the elimination of a quantifier for each operator.

mod counting;
mod decide;
mod graph;
mod intervals;
mod regex;
mod schema;
mod temporal;
mod witness;

use std::sync::{Arc, OnceLock};

use self::decide::Decider;
use self::graph::Graph;
pub use self::graph::connect;
use crate::base::budget::{self, Ticks};
use crate::base::{Result, Stop};
use crate::logic::Needs;
use crate::model::counters::{Class, Control, Machine};
use crate::procedure::counters::infinite::one_run::only_run;
use crate::procedure::interface::{Attempt, Procedure, Progress, Stage};
use crate::procedure::known::Known;
use crate::procedure::problem::{Backend, Problem};
use crate::procedure::question::{Goal, Question, Solution, Survey};

/// Decides questions about a machine, if it is flat or has just one run.
pub struct Flat<'a> {
    problem: &'a Problem<'a>,
    machine: &'a Arc<Machine>,
    /// Whether it takes the questions that others answer with an inductive invariant, or else all the rest.
    is_reserve: bool,
    control: OnceLock<Control>,
}

impl<'a> Flat<'a> {
    pub fn new(problem: &'a Problem<'a>, machine: &'a Arc<Machine>, is_reserve: bool) -> Self {
        Self { problem, machine, is_reserve, control: OnceLock::new() }
    }
}

impl Procedure for Flat<'_> {
    fn backend(&self) -> Backend {
        Backend::Symbolic
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        let has_invariant = match question {
            Question::Reach(Goal::Trace(query)) => !Needs::of(&query.claim, self.problem.method.semantics).binds,
            Question::Reach(Goal::Fault(_) | Goal::DeadEnd) | Question::Survey(Survey::UnfairState) => false,
            _ => question.query().map(|_| false)?,
        };
        (has_invariant == self.is_reserve).then(|| Box::new(Sentence(self, question.clone())) as _)
    }

    fn explore(&self, _: Ticks) -> Result<Stage> {
        if self.control.get().is_none() {
            let control = Control::new(self.machine, &[])?;
            let flat = match control.is(self.machine, Class::Additive)? {
                true if control.is(self.machine, Class::Flat)? => Some(control.joined()),
                true => only_run(self.machine, &control.joined())?,
                false => None,
            };
            _ = self.control.set(flat.ok_or(Stop::GaveUp)?);
        }
        Ok(Stage::Ready)
    }
}

/// One question. It cannot pause, so it starts over with each slice.
struct Sentence<'f, 'a>(&'f Flat<'a>, Question);

impl Attempt for Sentence<'_, '_> {
    fn advance(&mut self, work: Ticks) -> Result<Progress> {
        let Self(Flat { problem, machine, control, .. }, question) = self;
        let Some(control) = control.get() else { return Ok(Progress::Open(Known::default())) };
        let (decider, start) = (Decider { problem, machine, graph: Graph::new(machine, control)? }, budget::clock());
        Ok(match budget::within(work, || decider.answer(question))? {
            Some(finding) => Progress::Solved(Solution { finding, plan: "path-schemas", monitor_states: 0 }),
            None if budget::clock() - start < work => Progress::Retired,
            None => Progress::Open(Known::default()),
        })
    }
}

/// What path schemas alone find, on a machine that must be flat.
#[cfg(test)]
pub fn by_schemas(
    problem: &Problem,
    machine: &Arc<Machine>,
    question: &Question,
) -> Result<super::super::question::Finding> {
    let control = Control::new(machine, &[])?;
    assert!(control.is(machine, Class::Flat)?);
    Decider { problem, machine, graph: Graph::new(machine, &control.joined())? }.answer(question)
}
