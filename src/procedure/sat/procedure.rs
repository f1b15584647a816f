//! Which task takes which question.

use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Poll, ready};

use super::bounds::{Climb, Intervals, Pump, may_be_unbounded};
use super::dead_ends::DeadEnds;
use super::finite::{Faults, Finite};
use super::infinite::{Infinite, Premises, linear};
use super::reachability::BOTH;
use super::task::{Task, solved};
use super::translation::Translation;
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Error, Result, Stop};
use crate::logic::{Claim, Needs};
use crate::model::Form;
use crate::model::system::{NodeId, System};
use crate::procedure::interface::{Attempt, Procedure, Progress, Stage};
use crate::procedure::known::Known;
use crate::procedure::problem::{Backend, Problem};
use crate::procedure::question::{Finding, Goal, Query, Question, Solution, Survey};
use crate::procedure::shares::Role;
use crate::solver::aig::Signal;
use crate::solver::circuit::Method;

/// The procedure that puts questions about a system to one engine for circuits.
pub struct Sat<'p> {
    problem: &'p Problem<'p>,
    method: Method,
    translation: OnceLock<Translation>,
    premises: Mutex<Premises>,
}

/// The model of `problem` as a system with an initial state. Fails if the choice of that can go wrong.
pub fn system_of(problem: &Problem) -> Result<Arc<System>> {
    match problem.model.form() {
        Some(Form::System(system)) => {
            if system.initial.iter().any(|rule| rule.test.fails != NodeId::FALSE) {
                problem.model.refuse_faults(None)?;
            }
            // Assignments always have a value to give.
            if system.initial.iter().any(|rule| rule.assigns.is_none()) {
                problem.model.random_successor(None, &mut fastrand::Rng::with_seed(0))?;
            }
            Ok(system.clone())
        }
        Some(Form::Graph(kripke)) => kripke.to_system(),
        Some(Form::Counters(machine)) => machine.to_system(),
        _ => Err(Error::input("this model cannot be made a circuit")),
    }
}

/// What keeps `claim` from being decided on a circuit, if anything does.
pub fn obstacle(problem: &Problem, claim: &Claim) -> Option<&'static str> {
    let needs = Needs::of(claim, problem.method.semantics);
    let is_total = matches!(problem.model.form(), Some(Form::System(system)) if system.is_total());
    Some(match claim {
        _ if needs.binds => "quantifiers over the integers",
        _ if !needs.stays_inside() => "modalities other than B, E and D",
        _ if needs.is_irregular => "a comparison of measures that pulls both ways",
        Claim::Bound { extremum, objective, .. } if may_be_unbounded(*extremum, objective).is_none() => {
            "the bounds of a ratio, or of a measure that pulls both ways"
        }
        Claim::Bound { .. } if needs.infinite_runs && !is_total => {
            "bounds under the trace semantics, where the model may have a dead end"
        }
        Claim::Ctl(_) if linear(claim).is_none() => "CTL that no single run refutes",
        Claim::CtlStar(_) => "CTL*",
        Claim::Delay { .. } | Claim::Unsupported(_) => "`COMPUTE`",
        _ => return None,
    })
}

/// IC3 and bounded search, in those `roles`.
pub fn both_methods<'p>(problem: &'p Problem<'p>, roles: [Role; 2]) -> Vec<(Role, Box<dyn Procedure + 'p>)> {
    roles.into_iter().zip([Method::Ic3, Method::Bmc].map(|method| Box::new(Sat::new(problem, method)) as _)).collect()
}

impl<'p> Sat<'p> {
    pub fn new(problem: &'p Problem<'p>, method: Method) -> Self {
        Self { problem, method, translation: OnceLock::new(), premises: Mutex::default() }
    }

    /// Whether it is the only one to tell the user why a question is left open.
    fn explains(&self) -> bool {
        self.problem.backend == Backend::Sat && self.method == Method::Ic3
    }

    fn task<'a>(&'a self, translation: &'a Translation, question: &Question) -> Result<Box<dyn Task + 'a>> {
        let (problem, method) = (self.problem, self.method);
        let query = match question {
            Question::Reach(Goal::Fault(atoms)) => {
                let search = translation.faults(atoms, true, &[method]);
                return Ok(Box::new(Faults { translation, atoms: atoms.clone(), search }));
            }
            Question::Reach(Goal::DeadEnd) => {
                return Ok(Box::new((translation, DeadEnds::new(translation, &[method]))));
            }
            Question::Reach(Goal::State(state)) => return Ok(Box::new(Finite::to_state(translation, state, method))),
            _ => question.query().ok_or_else(|| Error::internal("a circuit was surveyed"))?,
        };
        let (Query { claim, .. }, semantics, strict) = (query, problem.method.semantics, problem.method.strict);
        let is_fair = claim.is_about_fair_runs(semantics);
        let task: Box<dyn Task> = match (claim, method) {
            (Claim::Bound { .. }, Method::Bmc) => {
                Box::new(Pump::new(Intervals::new(translation, claim, strict)?, method)?)
            }
            (Claim::Bound { .. }, _) => Box::new(Climb::new(Intervals::new(translation, claim, strict)?)?),
            _ if is_fair => Box::new(Infinite::new(problem, translation, &self.premises, query, method)?),
            _ => Box::new(Finite::for_claim(translation, query, strict, method)?),
        };
        let fairness = problem.fairness.tests().filter(|_| is_fair);
        let needs = Needs::of_formulas(claim.formulas().into_iter().chain(fairness), semantics);
        let mut atoms = needs.atoms();
        atoms.retain(|atom| translation.signals.fails[atom.index()] != Signal::FALSE);
        if atoms.is_empty() {
            return Ok(task);
        }
        let faults = Faults { translation, search: translation.faults(&atoms, false, BOTH), atoms };
        Ok(Box::new(Verified { task, faults, is_surveyed: !is_fair && needs.step_atoms.is_empty() }))
    }
}

impl Procedure for Sat<'_> {
    fn backend(&self) -> Backend {
        Backend::Sat
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        let claim = question.query().map(|query| &query.claim);
        if let Some(obstacle) = claim.and_then(|claim| obstacle(self.problem, claim)) {
            return self.explains().then(|| Box::new(Declined::Claim(obstacle)) as _);
        } else if let Question::Survey(Survey::Size | Survey::Surroundings(_)) = question {
            return self.explains().then(|| Box::new(Declined::Survey) as _);
        }
        let is_taken = match (claim, self.method) {
            (Some(Claim::Bound { extremum, objective, .. }), Method::Bmc) => {
                may_be_unbounded(*extremum, objective) == Some(true)
            }
            _ => !matches!(question, Question::Survey(_)),
        };
        is_taken.then(|| Box::new(SatAttempt { sat: self, question: question.clone(), task: None }) as _)
    }

    fn explore(&self, _: Ticks) -> Result<Stage> {
        if self.translation.get().is_none() {
            _ = self.translation.set(Translation::new(system_of(self.problem)?)?);
        }
        Ok(Stage::Ready)
    }
}

/// The attempt at what the SAT backend does not decide, when no other may.
enum Declined {
    /// With what stands in the way.
    Claim(&'static str),
    Survey,
}

impl Attempt for Declined {
    fn advance(&mut self, _: Ticks) -> Result<Progress> {
        let Self::Claim(obstacle) = self else {
            return Err(Error::input("this needs the model's states, which the SAT backend does not find"));
        };
        let reason = format!("the SAT backend does not decide {obstacle}");
        Ok(Progress::Solved(Finding::Undecided(reason, Known::default()).into()))
    }
}

struct SatAttempt<'a, 'p> {
    sat: &'a Sat<'p>,
    question: Question,
    task: Option<Box<dyn Task + 'a>>,
}

impl Attempt for SatAttempt<'_, '_> {
    fn advance(&mut self, work: Ticks) -> Result<Progress> {
        let Some(translation) = self.sat.translation.get() else { return Ok(Progress::Open(Known::default())) };
        let task = match &mut self.task {
            Some(task) => task,
            none => none.insert(self.sat.task(translation, &self.question)?),
        };
        Ok(match task.poll(budget::clock() + work.min(tuning().longest_turn))? {
            Poll::Pending => task.news()?,
            Poll::Ready(Solution { finding: Finding::Undecided(..), .. })
                if self.sat.problem.backend != Backend::Sat =>
            {
                return Err(Stop::GaveUp.into());
            }
            Poll::Ready(solution) => Progress::Solved(solution),
        })
    }
}

impl Task for (&Translation, DeadEnds) {
    fn poll(&mut self, end: Ticks) -> Poll<Result<Solution>> {
        let trail = ready!(self.1.poll(self.0, end)?);
        solved(trail.map_or(Finding::Proved, |trail| Finding::Found(Some(trail))), self.1.search.method)
    }
}

/// A task whose solution counts only when none of its atoms can go wrong.
struct Verified<'a> {
    task: Box<dyn Task + 'a>,
    faults: Faults<'a>,
    /// Whether the survey of the model asks about these atoms, so that a run that is found need not wait for that.
    is_surveyed: bool,
}

impl Task for Verified<'_> {
    fn poll(&mut self, end: Ticks) -> Poll<Result<Solution>> {
        if !self.is_surveyed {
            ready!(self.faults.poll(end)?);
        }
        let solution = ready!(self.task.poll(end)?);
        if !matches!(solution.finding, Finding::Found(_)) {
            ready!(self.faults.poll(end)?);
        }
        Poll::Ready(Ok(solution))
    }

    fn news(&mut self) -> Result<Progress> {
        self.task.news()
    }
}
