//! The two plans for LTL on a system: the Büchi automaton on its space, and the symbolic tableau in a space of its own.
//!
//! The automaton has a state for each set of obligations, so a large formula is better left to the tableau, which has a
//! bit for each. But that must find the states of the model again.

use std::sync::Arc;

use super::problem::{Backend, Problem};
use crate::base::budget::{self, Moment, Ticks, tuning};
use crate::base::{AtomId, Error, Result, Run, State, Stop};
use crate::engine::{Deadlock, Decision, Engine, Trail, dead_ends, plan};
use crate::logic::{Claim, Formula, Kind, Needs};
use crate::model::Form;
use crate::model::system::System;
use crate::reduce::Tableau;
use crate::search::symbolic::Exploration;
use crate::search::{FairSets, Searchable, Space};

/// An LTL property that the tableau may decide sooner.
pub struct ByTableau<'a> {
    problem: &'a Problem<'a>,
    system: &'a Arc<System>,
    formula: &'a Formula,
    /// The work that the automaton has to itself.
    head_start: Ticks,
}

impl<'a> ByTableau<'a> {
    /// For `claim`, if the tableau is worth a try beside a search of `space`, which has all the states of the model.
    /// Fails if an atom does, which the tableau would not notice.
    pub fn new<S: Searchable>(problem: &'a Problem, space: &S, claim: &'a Claim) -> Result<Option<Self>> {
        let (Claim::Ltl(formula), Some(Form::System(system))) = (claim, problem.model.form()) else { return Ok(None) };
        let is_temporal = |part: &&Formula| matches!(part.kind(), Kind::Unary(..) | Kind::Binary(..));
        if problem.method.engine != Engine::Auto
            || problem.backend == Backend::Explicit
            || formula.subformulas().into_iter().filter(is_temporal).count() < tuning().many_operators
            || problem.deadlock == Deadlock::Loop && !space.is_empty(&dead_ends(space)?)
        {
            return Ok(None);
        }
        Needs::of(claim, problem.method.semantics)
            .state_atoms
            .into_iter()
            .try_for_each(|it| space.atom(it).map(drop))?;
        let pass = space.listed().map_or(0, |listed| listed.graph.states() + listed.graph.edge_count()) as Ticks;
        Ok(Some(Self { problem, system, formula, head_start: tuning().tableau_delay + pass }))
    }

    /// Its own decision or that of `automaton`, whichever takes less work.
    pub fn race(
        &self,
        wants_run: bool,
        automaton: impl FnOnce() -> Result<Decision<State>> + Send,
    ) -> Result<Decision<State>> {
        // The loser stops at the end of a round, so that what it leaves in the diagrams is the same on every run.
        let over = Moment::default();
        let attempt = |automaton: Option<_>| {
            let decision = budget::stopped(automaton.map_or_else(|| self.decide(wants_run), call));
            let reading = if matches!(decision, Ok(Err(_))) { Ticks::MAX } else { budget::clock() };
            over.set(reading);
            (reading, decision)
        };
        let finish = budget::race(vec![(0, Some(automaton)), (self.head_start, None)], &over, attempt, |_| false);
        let rank = |(reading, decision): &(Ticks, _)| {
            (!matches!(decision, Err(Error::Internal(_))), *reading, matches!(decision, Ok(Err(Stop::GaveUp))))
        };
        Ok(finish.results.into_iter().flatten().min_by_key(rank).ok_or(Stop::GaveUp)?.1??)
    }

    /// Searches the tableau for a fair run.
    pub fn decide(&self, wants_run: bool) -> Result<Decision<State>> {
        budget::mark("the tableau");
        let Problem { model, fairness, variable_order, method, .. } = *self.problem;
        let tableau = Tableau::new(self.system, Some(self.formula), fairness)?;
        let space = Exploration::new(&tableau.system, variable_order)?.finish()?;
        let pair = |&(request, grant): &(AtomId, AtomId)| Ok((space.atom(request)?, space.atom(grant)?));
        let fair = FairSets {
            justice: tableau.fair.justice.iter().map(|&atom| space.atom(atom)).collect::<Result<_>>()?,
            compassion: tableau.fair.compassion.iter().map(pair).collect::<Result<_>>()?,
        };
        if !wants_run {
            return Ok(Decision::without_run(!space.is_empty(&space.fair_core(&space.all(), &fair)?), plan::TABLEAU));
        }
        let trail = fair.lasso(&space, &space.initial(), &space.all())?.map(|lasso| {
            let states = lasso.states.iter().map(|state| space.describe(state)).collect();
            let run = tableau.project(Run { states, loop_start: Some(lasso.loop_start), ..Run::default() })?;
            let needs = Needs::of_formulas(fairness.tests().chain([self.formula]), method.semantics);
            Trail::of_run(model, run, &needs.step_atoms)
        });
        Ok(Decision::of_search(trail.transpose()?, plan::TABLEAU, 0))
    }
}

fn call<T>(job: impl FnOnce() -> T) -> T {
    job()
}
