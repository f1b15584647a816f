//! Claims about the fair infinite runs, of which one can refute them: LTL, the CTL that is as good as LTL, and HS that
//! stays inside its interval. A fair lasso is found, or ruled out, by the reduction of liveness to safety.

use std::sync::{Arc, Mutex};
use std::task::{Poll, ready};

use super::dead_ends::DeadEnds;
use super::reachability::{BOTH, Reachability};
use super::task::{Task, solved};
use super::translation::{Steps, Translation};
use crate::base::budget::Ticks;
use crate::base::{AtomId, Result, Run};
use crate::engine::{Deadlock, Trail, no_fair_run};
use crate::logic::core::{Core, Hs};
use crate::logic::{Claim, Fairness, Formula, Needs};
use crate::procedure::known::Known;
use crate::procedure::problem::Problem;
use crate::procedure::question::{Finding, Query, Solution};
use crate::procedure::session::lock;
use crate::reduce::Tableau;
use crate::solver::aig::Signal;
use crate::solver::circuit::{Circuit, Lassos, Method};

const STAYS: &str = "the model has a dead end, and the SAT backend does not let a run stay in one";

/// The search for a fair lasso that refutes a formula, or that starts with a certain trace.
struct FairLasso {
    tableau: Tableau,
    translation: Translation,
    circuit: Arc<Circuit>,
    /// Whether the run has started with the trace by now.
    has_begun: Signal,
    lassos: Lassos,
    search: Reachability,
}

/// What a lasso must do besides being fair.
#[derive(Clone, Copy)]
enum Demand<'a> {
    Nothing,
    Refute(&'a Formula),
    BeginWith(&'a Core, Hs),
}

impl FairLasso {
    fn new(model: &Translation, fairness: &Fairness, demand: Demand, methods: &[Method]) -> Result<Self> {
        let refuted = if let Demand::Refute(formula) = demand { Some(formula) } else { None };
        let tableau = Tableau::new(&model.system, refuted, fairness)?.with_justice_only()?;
        let translation = Translation::new(tableau.system.clone())?;
        let (circuit, has_begun) = if let Demand::BeginWith(core, trace) = demand {
            let mut wiring = translation.wiring(core.clone(), Steps::Throughout);
            let has_begun = wiring.on_run(trace).map(|ends| wiring.circuit.by_now(ends))?;
            (wiring.circuit, has_begun)
        } else {
            (translation.circuit(Steps::Throughout), Signal::TRUE)
        };
        let justice = tableau.fair.justice.iter().map(|atom| translation.signals.holds[atom.index()]);
        let lassos = Lassos::new(&circuit, &Vec::from_iter(justice.chain([has_begun])))?;
        let search = Reachability::new(lassos.circuit.clone(), lassos.bad, methods);
        Ok(Self { tableau, translation, circuit: Arc::new(circuit), has_begun, lassos, search })
    }

    /// The lasso, with the last position of the trace that it was to start with. Fails if it meets a fault of `model`.
    /// On its steps, `atoms` have the values that the search gave them.
    fn poll(&mut self, model: &Translation, atoms: &[AtomId], end: Ticks) -> Poll<Result<Option<(Run, usize)>>> {
        let Some(hit) = ready!(self.search.poll(end)?) else { return Poll::Ready(Ok(None)) };
        let (trace, loop_start) = self.lassos.read(&hit.trace);
        let hit = hit.retraced(&self.circuit, trace);
        if self.translation.meets_fault(&hit, &[], Steps::Throughout)? {
            return Poll::Ready(Err(model.nearest_fault(&[])?));
        }
        let Trail { states, steps, .. } = self.translation.trail(&hit, atoms, Steps::Throughout)?;
        let run = self.tableau.project(Run { loop_start: Some(loop_start), ..states.into() }, &steps)?;
        Poll::Ready(Ok(Some((run, hit.frames_with(self.has_begun)?.first().copied().unwrap_or_default()))))
    }
}

/// What every claim about the infinite runs of one model needs to know.
#[derive(Default)]
pub struct Premises {
    dead_ends: Option<DeadEnds>,
    fair_run: Option<FairLasso>,
}

/// The runs that refute a claim, or for `possible` show it.
enum Sought {
    /// Those on which a formula of LTL is false.
    Refuting(Formula),
    /// Those that begin with one of some traces. A search for these comes first, as it needs no loop.
    Beginning(Box<Core>, Hs, Reachability),
}

impl Sought {
    fn new(translation: &Translation, claim: &Claim, strict: bool, method: Method) -> Result<Self> {
        let mut core = Core::new(strict);
        let traces = match linear(claim) {
            None => core.sought(claim)?,
            Some(formula) => match core.refutations(&formula)? {
                Some(traces) => traces,
                None => return Ok(Self::Refuting(formula)),
            },
        };
        let mut wiring = translation.wiring(core, Steps::Between);
        let target = wiring.on_run(traces)?;
        Ok(Self::Beginning(Box::new(wiring.core), traces, Reachability::new(wiring.circuit, target, &[method])))
    }
}

/// The work on one claim.
pub struct Infinite<'a> {
    problem: &'a Problem<'a>,
    translation: &'a Translation,
    premises: &'a Mutex<Premises>,
    query: Query,
    /// Of the claim and the fairness constraints.
    needs: Needs,
    method: Method,
    sought: Sought,
    lasso: Option<FairLasso>,
}

/// The formula of LTL that `claim` comes to, if any.
pub fn linear(claim: &Claim) -> Option<Formula> {
    match claim {
        Claim::Ltl(formula) => Some(formula.clone()),
        Claim::Ctl(formula) => formula.as_linear(),
        _ => None,
    }
}

impl<'a> Infinite<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        translation: &'a Translation,
        premises: &'a Mutex<Premises>,
        query: &Query,
        method: Method,
    ) -> Result<Self> {
        let sought = Sought::new(translation, &query.claim, problem.method.strict, method)?;
        let needs =
            Needs::of_formulas(problem.fairness.tests().chain(query.claim.formulas()), problem.method.semantics);
        Ok(Self { problem, translation, premises, query: query.clone(), needs, method, sought, lasso: None })
    }

    /// Whether a dead end has been found that runs are to stay in. Fails where it is an error.
    fn must_stay(&self, end: Ticks) -> Poll<Result<bool>> {
        let (deadlock, premises) = (self.problem.deadlock, &mut *lock(self.premises));
        if deadlock == Deadlock::Prune {
            return Poll::Ready(Ok(false));
        }
        let dead_ends = premises.dead_ends.get_or_insert_with(|| DeadEnds::new(self.translation, BOTH));
        let dead_end = ready!(dead_ends.poll(self.translation, end)?);
        Poll::Ready(match (dead_end, deadlock.refusal(!self.needs.step_atoms.is_empty())) {
            (Some(trail), Some(error)) => Err(error.with_run(trail.states.into())),
            (dead_end, _) => Ok(dead_end.is_some()),
        })
    }

    /// Whether every finite run goes on to a fair one, once no dead end has stopped the work.
    fn all_go_on(&self) -> bool {
        let is_total = self.translation.system.is_total() || self.problem.deadlock != Deadlock::Prune;
        is_total && self.problem.fairness.tests().next().is_none()
    }

    /// That no run is as sought, unless that is because there is no fair run at all, which is an error.
    fn none(&self, end: Ticks) -> Poll<Result<Solution>> {
        let search = |fairness: &Fairness| FairLasso::new(self.translation, fairness, Demand::Nothing, BOTH);
        if !self.all_go_on() {
            let fair_run = match &mut lock(self.premises).fair_run {
                Some(fair_run) => fair_run.search.poll(end),
                none => none.insert(search(self.problem.fairness)?).search.poll(end),
            };
            if ready!(fair_run?).is_none() {
                let has_run =
                    |fewer: &Fairness| Ok(matches!(search(fewer)?.search.poll(Ticks::MAX)?, Poll::Ready(Some(_))));
                return Poll::Ready(Err(no_fair_run(self.problem.fairness, has_run)?));
            }
        }
        solved(Finding::Proved, self.method)
    }
}

impl Task for Infinite<'_> {
    fn poll(&mut self, end: Ticks) -> Poll<Result<Solution>> {
        if ready!(self.must_stay(end)?) {
            return solved(Finding::Undecided(STAYS.into(), Known::default()), self.method);
        }
        let (all_go_on, wants_run) = (self.all_go_on(), self.query.wants_run);
        let demand = match &mut self.sought {
            Sought::Refuting(formula) => Demand::Refute(formula),
            Sought::Beginning(core, traces, search) => match ready!(search.poll(end)?) {
                None => return self.none(end),
                Some(hit) if all_go_on && (!wants_run || matches!(self.query.claim, Claim::Ctl(_))) => {
                    let trail = self.translation.trail(&hit, &self.needs.atoms(), Steps::Between)?;
                    return solved(Finding::Found(wants_run.then_some(trail)), self.method);
                }
                Some(_) => Demand::BeginWith(core, *traces),
            },
        };
        let lasso = match &mut self.lasso {
            Some(lasso) => lasso,
            none => none.insert(FairLasso::new(self.translation, self.problem.fairness, demand, &[self.method])?),
        };
        let Some((run, last)) = ready!(lasso.poll(self.translation, &self.needs.step_atoms, end)?) else {
            return self.none(end);
        };
        let trail = Trail::of_run(self.problem.model, run, &self.needs.step_atoms)?;
        let trail = Trail { interval: self.query.claim.is_about_intervals().then_some((0, last)), ..trail };
        solved(Finding::Found(wants_run.then_some(trail)), self.method)
    }
}
