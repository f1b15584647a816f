//! Which procedures work on a model whose states are words or terms, and the simplest of them.

use std::sync::Arc;

use super::breadth_first::BreadthFirst;
use super::exact::Exact;
use super::growth::Growth;
use super::interface::{Attempt, Procedure, Progress, Stage};
use super::problem::{Backend, Problem};
use super::question::{Finding, Goal, Question, Survey};
use super::regular::{Instances, Method, Regular, Way};
use super::shares::Role;
use super::terms::{Derivations, TreeInvariants};
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Result, State, Stop};
use crate::engine::Engine;
use crate::model::words::{Policy, Words};
use crate::model::{Dynamics, Form, Listed, terms};
use crate::search::Space;
use crate::search::explicit::Explicit;
use crate::search::pushdown::Pushdown;

type Members<'p> = Vec<(Role, Box<dyn Procedure + 'p>)>;

/// The steps of the longest random run that [`is_endless`] takes.
const GROWTH_STEPS: usize = 40;

/// The procedures for a pushdown system.
pub(super) fn for_stacks<'p>(problem: &'p Problem<'p>, model: &'p Words) -> Result<Members<'p>> {
    if problem.backend == Backend::Explicit {
        return state_by_state(problem, Arc::new(model.clone()), true);
    }
    // Saturation finds no ratio that only a loop approaches, which a listing does if the words are finitely many.
    let has_rival = problem.adds_up && lists_states(problem);
    let saturated = Saturated(model, if has_rival { Stage::Complete } else { Stage::Unrivalled });
    let mut members: Members = vec![(Role::Main, Box::new(Exact::new(problem, saturated)))];
    if has_rival {
        let listing = IfFinite(Some(model), Reachable::of(Arc::new(model.clone())));
        let role = Role::Aside { delay: tuning().listing_of_stacks_delay, weight: 1 };
        members.push((role, Box::new(Exact::new(problem, listing))));
    }
    Ok(members)
}

/// The procedures for lines, rings and queues.
pub(super) fn for_words<'p>(problem: &'p Problem<'p>, model: &'p Words) -> Result<Members<'p>> {
    // Then a run must have words of the least length, which a plain search does not give.
    let goes_by_length = model.system.keeps_length() && budget::timed(problem.timeout, || model.has_endless_start())?;
    let mut members = state_by_state(problem, Arc::new(model.clone()), !goes_by_length)?;
    if goes_by_length && lists_states(problem) {
        let role = Role::Aside { delay: tuning().sets_of_words_delay, weight: 4 };
        members.push((role, Box::new(Instances(problem, model))));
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
        let role = Role::Aside { delay: tuning().derivation_delay, weight: 1 };
        members.extend(system.is_ground().then(|| (role, Box::new(Derivations(system)) as _)));
    }
    Ok(members)
}

/// Whether `model` is seen to have infinitely many states. Where rules apply at any place, steps that lead from a state
/// to a larger one around it can be taken again and again, so a few random runs look for those.
pub fn is_endless(model: &dyn Dynamics) -> Result<bool> {
    let applies_anywhere = match model.form() {
        Some(Form::Words(words)) => matches!(words.system.rules(), Some((Policy::Factor, _))),
        form => matches!(form, Some(Form::Terms(_))),
    };
    if model.has_endless_start()? {
        return Ok(true);
    }
    let mut rng = fastrand::Rng::with_seed(0);
    for steps in (0..GROWTH_STEPS).filter(|_| applies_anywhere) {
        let states = model.random_run(steps, &mut rng)?.states;
        for (time, outer) in states.iter().map(State::numbers).enumerate() {
            budget::tick(time * outer.len())?;
            let is_inside = |inner: &[i64]| (0..=outer.len()).any(|at| outer[at..].starts_with(inner));
            if states[..time].iter().map(State::numbers).any(|inner| inner != outer && is_inside(inner)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn lists_states(problem: &Problem) -> bool {
    problem.backend != Backend::Symbolic && !problem.wants_certificate
}

/// The procedures that take one state at a time.
fn state_by_state<'p>(problem: &'p Problem<'p>, model: Arc<dyn Dynamics>, with_search: bool) -> Result<Members<'p>> {
    let mut members: Members = vec![(Role::First, Box::new(Faultless))];
    if lists_states(problem) && !budget::timed(problem.timeout, || model.has_endless_start())? {
        members.push((Role::Main, Box::new(Exact::new(problem, Reachable::of(model)))));
    }
    if with_search && problem.method.engine != Engine::Descriptor {
        members.push((Role::Main, Box::new(BreadthFirst(problem))));
    }
    Ok(members)
}

/// No rule and no test of these models can go wrong.
pub(super) struct Faultless;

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
pub(super) struct Reachable {
    model: Arc<dyn Dynamics>,
    listed: Option<Listed>,
}

impl Reachable {
    pub fn of(model: Arc<dyn Dynamics>) -> Self {
        Self { model, listed: None }
    }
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

/// The reachable words of a pushdown system, by saturation, and the stage that they bring the procedure to.
struct Saturated<'a>(&'a Words, Stage);

impl Growth for Saturated<'_> {
    type Space = Pushdown;
    const BACKEND: Backend = Backend::Symbolic;

    fn grow(&mut self, _: Ticks) -> Result<Option<(Pushdown, Stage)>> {
        Ok(Some((Pushdown::new(self.0)?, self.1)))
    }
}

/// The listing of a pushdown system, once that is known to have finitely many words.
struct IfFinite<'a>(Option<&'a Words>, Reachable);

impl Growth for IfFinite<'_> {
    type Space = Explicit;
    const BACKEND: Backend = Backend::Explicit;

    fn grow(&mut self, work: Ticks) -> Result<Option<(Explicit, Stage)>> {
        if let Some(space) = self.0.map(Pushdown::new).transpose()? {
            space.count(&space.all())?.ok_or(Stop::GaveUp)?;
            self.0 = None;
        }
        self.1.grow(work)
    }

    fn forget(&mut self) {
        self.1.forget();
    }
}
