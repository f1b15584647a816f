//! Answering questions on one space, with the work that they share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::known::Known;
use super::problem::Problem;
use super::question::{Finding, Goal, Info, Query, Question, Solution, Survey};
use super::tableau::ByTableau;
use crate::base::{Error, Result, budget};
use crate::engine::plan::LtlPlan;
use crate::engine::{Answer, Context, Decider, Decision, Engine, Runs, dead_ends, lifting, run_to};
use crate::logic::{Claim, Fairness, Formula, Needs};
use crate::search::Searchable;
use crate::search::explicit::Tally;

/// A space, and what has been worked out on it.
pub struct Session<'p, S: Searchable> {
    problem: &'p Problem<'p>,
    /// The space.
    pub space: S,
    /// If the space is only a part of the model: it has every initial trace of up to so many states.
    pub horizon: Option<usize>,
    context: Mutex<Context<S>>,
    runs: Mutex<Option<Result<Arc<Runs<S>>>>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'p, S: Searchable> Session<'p, S> {
    pub fn new(problem: &'p Problem<'p>, space: S, horizon: Option<usize>) -> Self {
        let context = Mutex::new(Context::new(space.clone(), problem.method));
        Self { problem, space, horizon, context, runs: Mutex::default() }
    }

    /// Whether one search of the space takes long enough to be worth a thread.
    pub fn is_large(&self) -> bool {
        lock(&self.context).is_large()
    }

    /// Does once what several of `questions` need. What goes wrong is left for those to report.
    pub fn prepare(&self, questions: &[&Question]) -> Result<()> {
        let (method, timeout) = (self.problem.method, self.problem.timeout);
        let claims = Vec::from_iter(questions.iter().filter_map(|question| Some(&question.query()?.claim)));
        if claims.iter().any(|claim| claim.is_about_fair_runs(method.semantics)) {
            // Each property would meet the same limit again.
            let runs = budget::timed(timeout, || self.common_runs());
            budget::poll()?;
            *lock(&self.runs) = Some(runs);
        }
        if method.engine != Engine::Descriptor
            && let Err(error @ Error::Internal(_)) = budget::timed(timeout, || lock(&self.context).share(&claims))
        {
            return Err(error);
        }
        Ok(budget::poll()?)
    }

    fn runs(&self, fairness: &Fairness, formula: Option<&Formula>) -> Result<Arc<Runs<S>>> {
        let atoms = Needs::of_formulas(fairness.tests().chain(formula), self.problem.method.semantics).step_atoms;
        Runs::new(&self.space, fairness, self.problem.deadlock, &atoms).map(Arc::new)
    }

    fn common_runs(&self) -> Result<Arc<Runs<S>>> {
        let mut known = lock(&self.runs);
        let runs = known.clone().unwrap_or_else(|| self.runs(self.problem.fairness, None));
        if !matches!(runs, Err(Error::Stopped(_))) {
            *known = Some(runs.clone());
        }
        runs
    }

    /// What decides `claim`, and claims like it.
    fn decider(&self, claim: &Claim) -> Result<Decider<S>> {
        let needs = Needs::of(claim, self.problem.method.semantics);
        let runs = match claim {
            _ if !needs.infinite_runs => None,
            Claim::Bound { .. } => {
                Some(Arc::new(Runs::all(&self.space, self.problem.deadlock, !needs.step_atoms.is_empty())?))
            }
            Claim::Hs(formula) | Claim::Possible(formula) | Claim::Ltl(formula) if !needs.step_atoms.is_empty() => {
                Some(self.runs(self.problem.fairness, Some(formula))?)
            }
            _ => Some(self.common_runs()?),
        };
        Decider::new(Context { runs, ..lock(&self.context).clone() }, claim)
    }

    /// The answer to `question` on this space, taken as the whole model. `decider` is kept from one call to the next.
    pub fn solve(&self, question: &Question, decider: &mut Option<Decider<S>>) -> Result<Solution> {
        let space = &self.space;
        let found = |path: Option<Vec<S::State>>| match path {
            Some(path) => {
                lifting::describe(space, &path.into(), None, &Fairness::default()).map(Some).map(Finding::Found)
            }
            None => Ok(Finding::Proved),
        };
        Ok(Solution::from(match question {
            Question::Reach(Goal::Trace(query)) | Question::FairCycle(query) | Question::Whole(query) => {
                return self.decide(query, decider);
            }
            // The faults of the model's own steps are met as its space is found.
            Question::Reach(Goal::Fault(atoms)) => {
                atoms.iter().try_for_each(|&atom| space.atom(atom).map(drop)).map(|()| Finding::Proved)?
            }
            Question::Reach(Goal::DeadEnd) => found(run_to(space, &dead_ends(space)?)?)?,
            Question::Reach(Goal::State(state)) => match space.find(state) {
                Some(state) if space.contains(&space.reachable()?, &state) => Finding::Found(None),
                _ => Finding::Proved,
            },
            Question::Survey(Survey::UnfairState) => found(self.common_runs()?.run_to_unfair_state()?)?,
            Question::Survey(Survey::Reachable | Survey::CutOff(_)) => {
                return Err(Error::internal("the question is about a counter system"));
            }
            Question::Survey(Survey::Size) if let Some((listing, quotient)) = space.classes().zip(space.quotient()) => {
                let Tally { states, transitions, initial, dead_ends } = listing.tally(quotient)?;
                let classes = space.count(&space.all())?;
                Finding::Counted(Box::new(Info { states, classes, transitions, initial, dead_ends, ..Info::default() }))
            }
            Question::Survey(Survey::Size) => Finding::Counted(Box::new(self.size()?)),
            Question::Survey(Survey::Surroundings(claim)) => {
                *decider = Some(self.decider(claim)?);
                Finding::Ready
            }
        }))
    }

    fn size(&self) -> Result<Info> {
        let space = &self.space;
        let Some(states) = space.count(&space.all())? else { return Ok(Info::uncounted(false)) };
        let count = |set| space.count(&set).map(Option::unwrap_or_default);
        Ok(Info {
            states,
            transitions: space.count_edges()?,
            initial: count(space.initial())?,
            dead_ends: count(dead_ends(space)?)?,
            unreachable: count(space.not(&space.reachable()?)?)?,
            ..Info::default()
        })
    }

    fn decide(&self, Query { claim, wants_run, .. }: &Query, decider: &mut Option<Decider<S>>) -> Result<Solution> {
        let decider = match decider {
            Some(decider) => decider,
            none => none.insert(self.decider(claim)?),
        };
        let ltl_plan = decider.ltl_plan;
        let mut search = || {
            let mut decision = decider.decide(claim, *wants_run)?;
            decision.trail.take_if(|_| !wants_run);
            decision.map(|trail| decider.describe(trail, None))
        };
        let (decision, ltl_plan) = match (ByTableau::new(self.problem, &self.space, claim)?, ltl_plan) {
            (Some(tableau), None) => tableau.race(*wants_run, &mut search)?,
            (Some(tableau), Some(plan)) if plan != LtlPlan::Automaton => (tableau.decide(plan, *wants_run)?, plan),
            _ => (search()?, LtlPlan::Automaton),
        };
        decider.ltl_plan.get_or_insert(ltl_plan);
        let Decision { answer, trail, plan, monitor_states, none_up_to } = decision;
        let finding = match answer {
            Answer::Fails => Finding::Found(trail),
            Answer::Holds => Finding::Proved,
            Answer::Unknown(reason) => Finding::Undecided(reason, Known { none_up_to, ..Known::default() }),
            value => Finding::Measured(value, trail),
        };
        Ok(Solution { finding, plan, monitor_states })
    }
}
