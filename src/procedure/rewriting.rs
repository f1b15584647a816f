//! Which procedures work on a model whose states are words or terms, and the two that serve both.

use std::sync::Arc;

use super::breadth_first::BreadthFirst;
use super::exact::Exact;
use super::growth::Growth;
use super::interface::{Attempt, Procedure, Progress, Stage};
use super::problem::{Backend, Problem};
use super::question::{Finding, Goal, Question, Survey};
use super::regular::{Instances, Method, Regular, Way};
use super::shares::Role;
use super::terms::TreeInvariants;
use crate::base::Result;
use crate::base::budget::{self, Ticks, tuning};
use crate::engine::Engine;
use crate::model::words::Words;
use crate::model::{Dynamics, Listed, terms};
use crate::search::explicit::Explicit;

type Members<'p> = Vec<(Role, Box<dyn Procedure + 'p>)>;

/// The procedures for lines, rings and queues.
pub(super) fn for_words<'p>(problem: &'p Problem<'p>, model: &'p Words) -> Result<Members<'p>> {
    // Then a run must have words of the least length, which a plain search does not give.
    let goes_by_length = model.system.keeps_length() && budget::timed(problem.timeout, || model.has_endless_start())?;
    let mut members = state_by_state(problem, Arc::new(model.clone()), !goes_by_length)?;
    if goes_by_length && lists_states(problem) {
        members.push((Role::Main, Box::new(Instances(problem, model))));
    }
    if problem.backend != Backend::Explicit {
        let aside = |weight| Role::Aside { delay: tuning().sets_of_words_delay, weight };
        let methods = goes_by_length.then_some((Role::First, Method::Learning)).into_iter().chain([
            (Role::Main, Method::Sets(Way::Backwards)),
            (aside(2), Method::Sets(Way::Forwards)),
            (aside(1), Method::Sets(Way::Exactly)),
        ]);
        members.extend(methods.map(|(role, method)| (role, Box::new(Regular(problem, model, method)) as _)));
    }
    Ok(members)
}

/// The procedures for terms.
pub(super) fn for_terms<'p>(problem: &'p Problem<'p>, system: &'p Arc<terms::Rewriting>) -> Result<Members<'p>> {
    let mut members = state_by_state(problem, Arc::new(system.clone()), true)?;
    if problem.backend != Backend::Explicit {
        members.push((Role::Main, Box::new(TreeInvariants(system))));
    }
    Ok(members)
}

fn lists_states(problem: &Problem) -> bool {
    problem.backend != Backend::Symbolic && !problem.wants_certificate
}

/// The procedures that take one state at a time.
fn state_by_state<'p>(problem: &'p Problem<'p>, model: Arc<dyn Dynamics>, with_search: bool) -> Result<Members<'p>> {
    let mut members: Members = vec![(Role::First, Box::new(Faultless))];
    if lists_states(problem) && !budget::timed(problem.timeout, || model.has_endless_start())? {
        members.push((Role::Main, Box::new(Exact::new(problem, Reachable { model, listed: None }))));
    }
    if with_search && problem.method.engine != Engine::Descriptor {
        members.push((Role::Main, Box::new(BreadthFirst(problem))));
    }
    Ok(members)
}

/// No rule and no test of these models can go wrong.
struct Faultless;

impl Procedure for Faultless {
    fn backend(&self) -> Backend {
        Backend::Explicit
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        matches!(question, Question::Reach(Goal::Fault(_))).then(|| Box::new(Self) as _)
    }
}

impl Attempt for Faultless {
    fn advance(&mut self, _: Ticks) -> Result<Progress> {
        Ok(Progress::Solved(Finding::Proved.into()))
    }
}

/// The reachable states, listed.
struct Reachable {
    model: Arc<dyn Dynamics>,
    listed: Option<Listed>,
}

impl Growth for Reachable {
    type Space = Explicit;
    const BACKEND: Backend = Backend::Explicit;

    fn suits(question: &Question) -> bool {
        !matches!(question, Question::Survey(Survey::Reachable | Survey::CutOff(_)))
    }

    fn grow(&mut self, work: Ticks) -> Result<Option<(Explicit, Stage)>> {
        let listed = match &mut self.listed {
            Some(listed) => listed,
            none => none.insert(Listed::new(self.model.clone())?),
        };
        let is_whole = listed.grow(work)?;
        Ok(self.listed.take_if(|_| is_whole).map(|listed| (Explicit::new(Arc::new(listed)), Stage::Unrivalled)))
    }

    fn part(&self) -> Option<(Explicit, usize)> {
        self.listed.as_ref().map(Listed::snapshot).map(|(part, horizon)| (Explicit::new(Arc::new(part)), horizon))
    }

    fn forget(&mut self) {
        self.listed = None;
    }
}
