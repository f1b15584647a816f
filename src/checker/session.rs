//! Deciding properties on one space: which engine takes which, and what they share.

use std::time::Instant;

use super::warnings::Review;
use super::{Answer, Backend, Deadlock, Engine, Options, Outcome, Semantics, jobs};
use crate::base::budget::{self, Budget, MILLISECOND};
use crate::base::{Error, HashMap, Limits, Result, Stop, Warning};
use crate::engine::{self, Decision, Labelling, Runs, Setting, Shared, Style, Workings};
use crate::evidence::{Examiner, on_every_run};
use crate::logic::core::{Core, Test};
use crate::logic::{Claim, Fairness, Formula, Kind, Property, Relation};
use crate::model::Model;
use crate::search::Searchable;

/// A space, with the work that its properties share.
pub(super) struct Session<'a, S: Searchable> {
    model: &'a Model,
    space: &'a S,
    backend: Backend,
    fairness: &'a Fairness,
    options: &'a Options,
    shared: Shared<S>,
    /// The fair runs, or why they are not known.
    runs: Result<Runs<S>, Stop>,
}

/// What decides one property. Its evidence and its warnings reuse what that has found.
pub(super) struct Tools<'a, S: Searchable> {
    pub setting: Setting<'a, S>,
    /// For HS, what the last decision left.
    pub workings: Option<Workings<S>>,
    /// For the point-based logics.
    labelling: Option<Labelling<'a, S>>,
}

impl<S: Searchable> Tools<'_, S> {
    /// Decides `claim`, which is of the kind that these are for.
    pub fn decide(&mut self, claim: &Claim) -> Result<Decision<S::State>> {
        match (claim, &mut self.labelling) {
            (Claim::Hs(_) | Claim::Possible(_) | Claim::Bound { .. }, _) => {
                let (decision, workings) = self.setting.decide(claim)?;
                self.workings = workings;
                Ok(decision)
            }
            (Claim::Invariant(test), _) => engine::invariant::check(self.setting.space, test),
            (Claim::Ltl(formula) | Claim::CtlStar(formula), Some(labelling)) => {
                engine::ltl::check(labelling, on_every_run(formula))
            }
            (Claim::Ctl(formula), Some(labelling)) => labelling.check(formula),
            (Claim::Delay { extremum, from, to }, Some(labelling)) => labelling.delay(*extremum, from, to),
            (Claim::Unsupported(reason), _) => {
                Ok(Decision { answer: Answer::Unknown(reason.clone()), trail: None, plan: "none", monitor_states: 0 })
            }
            (_, None) => Err(Error::internal("a property of runs has none")),
        }
    }
}

/// Whether a run that decides `claim` would do so whatever the rest of the model is like.
pub(super) fn has_near_witnesses(claim: &Claim, options: &Options) -> bool {
    let stays_behind = |part: &&Formula| match part.kind() {
        Kind::Modal(modality, _) => match (modality.relation, modality.inverse) {
            (Relation::B | Relation::E | Relation::D, false) => true,
            (Relation::A | Relation::E | Relation::L | Relation::O, true) => options.semantics == Semantics::Tree,
            _ => false,
        },
        _ => true,
    };
    match claim {
        Claim::Invariant(test) => engine::step_atoms([test]).is_empty(),
        Claim::Hs(formula) | Claim::Possible(formula) => {
            options.semantics != Semantics::Trace && formula.subformulas().iter().all(stays_behind)
        }
        _ => false,
    }
}

/// Whether unreachable states change nothing about `claim`, which a search backwards from the bad states decides.
pub(super) fn needs_no_reachability(claim: &Claim, options: &Options) -> bool {
    matches!(claim, Claim::Ctl(_) | Claim::Invariant(_)) && !options.full_vacuity
}

impl<'a, S: Searchable> Session<'a, S> {
    pub fn new(model: &'a Model, space: &'a S, backend: Backend, fairness: &'a Fairness, options: &'a Options) -> Self {
        Self { model, space, backend, fairness, options, shared: Shared::new(options.strict), runs: Err(Stop::GaveUp) }
    }

    /// Does once what several of `properties` need.
    pub fn prepare(&mut self, properties: &[Property]) -> Result<()> {
        let Options { limits, semantics, deadlock, .. } = self.options;
        if properties.iter().any(|property| self.options.is_over_runs(&property.claim)) {
            self.runs = stopped(limits.enforce(|| self.fair_runs(self.fairness, *deadlock, None)))?;
        }
        if *semantics == Semantics::State && (properties.len() > 1 || self.is_large()) {
            self.shared = stopped(limits.enforce(|| self.share(properties)))?
                .unwrap_or_else(|_| Shared::new(self.options.strict));
        }
        Ok(())
    }

    fn fair_runs(&self, fairness: &Fairness, deadlock: Deadlock, formula: Option<&Formula>) -> Result<Runs<S>> {
        Runs::new(self.space, fairness, deadlock, &engine::step_atoms(fairness.tests().chain(formula)))
    }

    /// Whether one search of the space takes long enough to be worth a thread.
    pub fn is_large(&self) -> bool {
        self.options.engine != Engine::Descriptor
            && self.space.listed().is_some_and(|listed| listed.graph.edge_count() > 100_000)
    }

    /// Answers the `<A>` and `<~A>` subformulas that more than one of `properties` has, where that is quick.
    /// On a large model it answers them all, since here they can be searched side by side.
    fn share(&self, properties: &[Property]) -> Result<Shared<S>> {
        const PASSES: u64 = 200;
        let (mut core, mut users) = (Core::new(self.options.strict), HashMap::<Test, usize>::default());
        for property in properties {
            if let Some(sought) = engine::sought(&mut core, &property.claim)? {
                core.side_formulas(core.on_same_trace(sought).1)
                    .iter()
                    .for_each(|(test, _)| *users.entry(*test).or_default() += 1);
            }
        }
        let mut common: Vec<_> =
            users.into_iter().filter(|&(_, users)| users > 1 || self.is_large()).map(|(test, _)| test).collect();
        common.sort_unstable();
        let (core, common) = core.excerpt(&common)?;
        let work = self.space.listed().map_or(1000 * MILLISECOND, |listed| PASSES * listed.graph.edge_count() as u64);
        let (parent, mut answers) = (Budget::current(), Vec::new());
        let answer = |index: usize| {
            let mut world = self.setting(None).world(core.clone(), Style::default())?;
            parent.clone().enter(|| budget::within(work, || world.states(common[index])))
        };
        let threads = if self.is_large() { self.options.jobs } else { Some(1) };
        jobs::in_order(common.len(), threads, answer, |index, states| {
            // What is not answered here is left to the property that needs it, with any error.
            answers.extend(states.ok().map(|states| (common[index], states)));
            Ok(())
        })?;
        Ok(Shared { core, answers })
    }

    fn setting<'b>(&'b self, runs: Option<&'b Runs<S>>) -> Setting<'b, S> {
        Setting { space: self.space, method: self.options.method(), runs, shared: &self.shared }
    }

    fn runs(&self) -> Result<&Runs<S>> {
        self.runs.as_ref().map_err(|&stop| stop.into())
    }

    /// The outcome of `property`, if a run of up to `length` states decides it and is quick to find.
    pub fn preview(&self, property: &Property, length: usize) -> Result<Option<Outcome>> {
        if !has_near_witnesses(&property.claim, self.options) {
            return Ok(None);
        }
        let started = Instant::now();
        let mut tools = self.tools(&property.claim, None)?;
        let decision =
            stopped(budget::within(budget::clock().max(10 * MILLISECOND), || tools.decide(&property.claim)))?;
        let near =
            decision.ok().filter(|decision| decision.trail.as_ref().is_some_and(|trail| trail.states.len() <= length));
        near.map(|decision| self.conclude(property, &decision, &mut tools, started)).transpose()
    }

    /// The outcome of `property`, with nothing prepared, on the caller's budget.
    pub fn alone(&self, property: &Property) -> Result<Outcome> {
        let (started, Self { fairness, options, .. }) = (Instant::now(), self);
        let runs = options.is_over_runs(&property.claim).then(|| self.fair_runs(fairness, options.deadlock, None));
        let runs = runs.transpose()?;
        let mut tools = self.tools(&property.claim, runs.as_ref())?;
        let decision = tools.decide(&property.claim)?;
        self.conclude(property, &decision, &mut tools, started)
    }

    /// The outcome of `property` and the warnings about it, within the limits.
    pub fn outcome(&self, property: &Property) -> Result<(Outcome, Vec<Warning>)> {
        let (started, Self { model, options, .. }) = (Instant::now(), self);
        let work = || {
            budget::poll()?;
            let own_runs = self.own_runs(&property.claim)?;
            let tools = &mut self.tools(&property.claim, own_runs.as_ref())?;
            let decision = tools.decide(&property.claim)?;
            let outcome = self.conclude(property, &decision, tools, started)?;
            let review = Review::new(model, options, property, tools);
            Ok((outcome, review.after(&decision, budget::clock())?))
        };
        Ok(stopped(options.limits.enforce(work))?.unwrap_or_else(|stop| {
            let answer = Answer::Unknown(self.reason(stop, &property.claim));
            (Outcome { time: started.elapsed(), ..Outcome::new(property, answer, options, self.backend) }, Vec::new())
        }))
    }

    /// The runs that `claim` speaks of, where they are not the common ones.
    fn own_runs(&self, claim: &Claim) -> Result<Option<Runs<S>>> {
        match claim {
            Claim::Bound { .. } if self.options.is_over_runs(claim) => {
                self.fair_runs(&Fairness::default(), self.options.deadlock, None).map(Some)
            }
            Claim::Ltl(formula) if !engine::step_atoms([formula]).is_empty() => {
                self.fair_runs(self.fairness, self.options.deadlock, Some(formula)).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn tools<'b>(&'b self, claim: &Claim, own_runs: Option<&'b Runs<S>>) -> Result<Tools<'b, S>> {
        let runs = self.options.is_over_runs(claim).then(|| own_runs.map_or_else(|| self.runs(), Ok)).transpose()?;
        let labelling = match claim {
            Claim::Ltl(_) | Claim::CtlStar(_) => runs.map(Labelling::ctl_star),
            Claim::Ctl(_) | Claim::Delay { .. } => runs.map(Labelling::ctl),
            _ => None,
        };
        Ok(Tools { setting: self.setting(runs), workings: None, labelling: labelling.transpose()? })
    }

    fn conclude(
        &self,
        property: &Property,
        decision: &Decision<S::State>,
        Tools { setting, workings, labelling }: &mut Tools<S>,
        started: Instant,
    ) -> Result<Outcome> {
        let Self { model, fairness, options, .. } = self;
        let may_stay = options.deadlock == Deadlock::Loop && options.is_over_runs(&property.claim);
        let examiner =
            Examiner { model, setting, fairness, may_stay, detail: options.detail(), work: Some(budget::clock()) };
        Ok(Outcome {
            evidence: examiner.evidence(&property.claim, decision, workings, labelling.as_mut())?,
            engine: decision.plan.into(),
            monitor_states: decision.monitor_states,
            time: started.elapsed(),
            ..Outcome::new(property, decision.answer.clone(), options, self.backend)
        })
    }

    /// Why `claim` is undecided, with the subformula that grew, if one did.
    fn reason(&self, stop: Stop, claim: &Claim) -> String {
        const LONGEST_QUOTE: usize = 100;
        let (Claim::Hs(formula) | Claim::Possible(formula) | Claim::Bound { when: formula, .. }) = claim else {
            return stop.to_string();
        };
        if stop == Stop::Interrupted || self.options.engine == Engine::Descriptor {
            return stop.to_string();
        }
        // The search has given its memory back, and this one is cut off by its own small budget.
        let limits = Limits { timeout: None, max_memory: Some(u64::MAX), ..self.options.limits.clone() };
        limits.enforce(|| match engine::growth::culprit(self.space, formula, self.options.method()) {
            Some(part) => {
                let (mut text, at) = (part.to_string(), part.span().position());
                if let Some((cut, _)) = text.char_indices().nth(LONGEST_QUOTE) {
                    text.replace_range(cut.., "...");
                }
                format!("{stop}; the monitor that grew is that of `{text}` (line {}, column {})", at.line, at.column)
            }
            None => stop.to_string(),
        })
    }
}

/// Sets a limit apart from the other errors.
fn stopped<T>(result: Result<T>) -> Result<Result<T, Stop>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Error::Stopped(stop)) => Ok(Err(stop)),
        Err(error) => Err(error),
    }
}
