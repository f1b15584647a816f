//! Which engine takes which claim, and what it leaves for the evidence and for claims like it.

use std::sync::Arc;

use super::context::{Context, Worked, Workings};
use super::ctl::Labelling;
use super::decision::{Decision, Trail};
use super::lifting::describe;
use super::method::Engine;
use super::plan::{LtlPlan, Plan};
use super::{bounds, comparisons, invariant, ltl};
use crate::base::{AtomId, Error, HashMap, Result, State};
use crate::logic::{Claim, Fairness, Needs, Semantics};
use crate::search::Searchable;

/// Decides one claim on a space, and then any that differ from it only in their formula.
pub struct Decider<S: Searchable> {
    /// What it works on.
    pub context: Context<S>,
    /// For HS, what the last decision left.
    workings: Option<Workings<S>>,
    /// The plan that suited the first claim.
    pub plan: Option<Plan>,
    /// The same for LTL.
    pub ltl_plan: Option<LtlPlan>,
    /// For the point-based logics.
    labelling: Option<Labelling<S>>,
    /// The states that it has described, since finding one again by its description may take a search.
    described: Vec<S::State>,
    by_description: HashMap<State, S::State>,
}

impl<S: Searchable> Decider<S> {
    /// One for claims of the kind of `claim`.
    pub fn new(context: Context<S>, claim: &Claim) -> Result<Self> {
        let labelling = match (claim, context.runs.as_ref().map(Arc::clone)) {
            (Claim::Ltl(_) | Claim::CtlStar(_), Some(runs)) => Some(Labelling::new(runs, Some(ltl::starts))?),
            (Claim::Ctl(_) | Claim::Delay { .. }, Some(runs)) => Some(Labelling::new(runs, None)?),
            _ => None,
        };
        Ok(Self {
            context: context.reading_steps(claim)?,
            workings: None,
            plan: None,
            ltl_plan: None,
            labelling,
            described: Vec::new(),
            by_description: HashMap::default(),
        })
    }

    /// Whether its space knows all that `claim` asks of the steps of intervals.
    pub fn knows_steps_of(&self, claim: &Claim) -> bool {
        let is_known = |&atom: &AtomId| self.context.arrivals.as_ref().is_some_and(|it| it.after(atom).is_some());
        Needs::of(claim, self.context.method.semantics).remembered.iter().flatten().all(is_known)
    }

    /// The labelling of a claim of a point-based logic.
    pub fn labelling(&mut self) -> Result<&mut Labelling<S>> {
        self.labelling.as_mut().ok_or_else(|| Error::internal("a path quantifier stands outside its logic"))
    }

    /// Searches the whole space for a counterexample to `claim`, for a witness if it is `possible`, or for its bound.
    /// Unless it `wants_run`, the decision may have none.
    pub fn decide(&mut self, claim: &Claim, wants_run: bool) -> Result<Decision<S::State>> {
        let context = &self.context;
        let (decision, workings) = match (claim, self.plan) {
            (Claim::Invariant(test), _) => return invariant::check(&context.space, test, wants_run),
            (Claim::Ltl(formula) | Claim::CtlStar(formula), _) => {
                return ltl::check(self.labelling()?, formula.on_every_run(), wants_run);
            }
            (Claim::Ctl(formula), _) => return self.labelling()?.check(formula, wants_run),
            (Claim::Delay { extremum, from, to }, _) => return self.labelling()?.delay(*extremum, from, to),
            (Claim::Bound { extremum, objective, .. }, _) => bounds::bound(context, claim, *extremum, objective)?,
            (_, None) if context.method.engine == Engine::Descriptor => {
                self.plan = Some(Plan::LAZY);
                return context.check_descriptors(claim);
            }
            _ => self.search(claim, wants_run)?,
        };
        // A run that needs nothing beyond it is read with monitors of its own, which should not have to fit beside these.
        let is_done = decision.trail.is_some() && Needs::of(claim, self.context.method.semantics).stays_on_run();
        (self.plan, self.workings) = (Some(workings.plan), (!is_done).then_some(workings));
        Ok(decision)
    }

    /// Decides an HS property or a `possible`.
    fn search(&mut self, claim: &Claim, wants_run: bool) -> Result<Worked<S>> {
        let (context, mut core) = (&self.context, self.context.shared.core.clone());
        let sought = core.sought(claim)?;
        if let Some(worked) = comparisons::decide(context, claim, &mut core, sought, wants_run)? {
            return Ok(worked);
        }
        // Only the first claim has a race, which would spend more on its threads than a small check takes.
        let Some(plan) = self.plan else { return context.race_for(&core, sought, |it| context.search(it)) };
        // Other workings are of a mirrored store, or would be augmented anew by each formula.
        let is_reusable = !plan.backwards && context.method.semantics == Semantics::State;
        context.search(match self.workings.take().filter(|_| is_reusable) {
            Some(mut workings) => Workings { sought: workings.world.core.sought(claim)?, ..workings },
            None => context.workings(plan, &core, sought)?,
        })
    }

    /// The workings that decided `claim`, or new ones by the same plan. None if it has not been decided.
    pub fn take_workings(&mut self, claim: &Claim) -> Result<Option<Workings<S>>> {
        self.workings.take().map(Ok).or_else(|| Some(self.context.workings_for(self.plan?, claim))).transpose()
    }

    /// `trail` in the model's own states, from `first` if that is given.
    pub fn describe(&mut self, trail: Trail<S::State>, first: Option<&State>) -> Result<Trail<State>> {
        let (Context { space, runs, .. }, none) = (&self.context, Fairness::default());
        let described = describe(space, &trail, first, runs.as_ref().map_or(&none, |runs| &runs.fairness));
        self.described.extend(trail.states.into_iter().chain(trail.exit).filter(|state| space.leap(state).is_none()));
        described
    }

    /// The state of the space that is described as `state`, or that stands for it.
    pub fn find(&mut self, state: &State) -> Result<S::State> {
        let space = &self.context.space;
        let representative = space.quotient().map(|quotient| quotient.representative(state)).transpose()?;
        let state = representative.as_ref().map_or(state, |(representative, _)| representative);
        self.by_description.extend(self.described.drain(..).map(|state| (space.describe(&state), state)));
        let found = self.by_description.get(state).cloned().or_else(|| space.find(state));
        found.ok_or_else(|| Error::internal("a run has a state that its space lacks"))
    }

    /// The same for each state of a path.
    pub fn find_path(&mut self, states: &[State]) -> Result<Vec<S::State>> {
        let mut path = Vec::<S::State>::new();
        for state in states {
            let is_new = self.described.is_empty() && !self.by_description.contains_key(state);
            let near = path.last().filter(|_| is_new).and_then(|before| self.context.space.find_after(before, state));
            path.push(near.map_or_else(|| self.find(state), Ok)?);
        }
        Ok(path)
    }
}
