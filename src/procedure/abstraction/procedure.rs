//! Which questions abstraction takes, and what must be so of the model for its answer to count.

use std::sync::{Arc, OnceLock};

use super::refinement::{Refinement, Setting, Underneath};
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{AtomId, Error, HashSet, Result, Run, Source, State, Stop};
use crate::engine::Trail;
use crate::logic::{Atom, Claim, Formula, Kind, Needs, Semantics};
use crate::model::system::{NodeId, System};
use crate::procedure::interface::{Attempt, Procedure, Progress, Stage};
use crate::procedure::known::Known;
use crate::procedure::problem::{Backend, Problem};
use crate::procedure::question::{Finding, Goal, Question, Solution};
use crate::procedure::sat::{Sat, system_of};
use crate::reduce::abstraction::{Parts, Replay};
use crate::search::Refuter;
use crate::solver::circuit::Method;

/// What results call it.
const PLAN: &str = "abstraction";

/// The procedure that decides the universal properties of a system on abstractions of it.
pub struct Abstraction<'p> {
    problem: &'p Problem<'p>,
    system: &'p Arc<System>,
    underneath: Underneath,
    setting: OnceLock<Setting<'p>>,
    /// For what no abstraction can show: that the model has a fair run and no dead end, and which fault is the nearest.
    sat: Sat<'p>,
}

impl<'p> Abstraction<'p> {
    pub fn new(problem: &'p Problem<'p>, system: &'p Arc<System>, underneath: Underneath) -> Self {
        Self { problem, system, underneath, setting: OnceLock::new(), sat: Sat::new(problem, Method::Bmc) }
    }

    /// Whether more runs can only make `claim` worse, or for `possible`, better.
    fn suits(&self, claim: &Claim) -> bool {
        let semantics = self.problem.method.semantics;
        let needs = Needs::of(claim, semantics);
        match claim {
            Claim::Invariant(_) | Claim::Ltl(_) => true,
            Claim::Hs(_) | Claim::Possible(_) => needs.stays_on_run() || semantics == Semantics::Trace,
            Claim::Bound { .. } => needs.stays_on_run() && (!needs.infinite_runs || self.system.is_total()),
            Claim::Ctl(formula) => formula.is_universal(),
            Claim::CtlStar(_) | Claim::Delay { .. } | Claim::Unsupported(_) => false,
        }
    }

    /// The attempt of the SAT procedure at `question`.
    fn ask_sat(&self, question: &Question) -> Result<Box<dyn Attempt + '_>> {
        self.sat.explore(Ticks::MAX)?;
        self.sat.start(question).ok_or_else(|| Error::internal("the SAT procedure declines a question about the model"))
    }
}

impl Procedure for Abstraction<'_> {
    fn backend(&self) -> Backend {
        Backend::Symbolic
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        let (Problem { method, fairness, .. }, claim) = (self.problem, question.query().map(|query| &query.claim));
        let atoms = match (question, claim) {
            (Question::Reach(Goal::Fault(atoms)), _) => atoms.clone(),
            (_, Some(claim)) if self.suits(claim) => {
                let fairness = fairness.tests().filter(|_| claim.is_about_fair_runs(method.semantics));
                Needs::of_formulas(claim.formulas().into_iter().chain(fairness), method.semantics).atoms()
            }
            _ => return None,
        };
        let rules = self.system.step.iter().filter(|_| claim.is_none()).map(|rule| (rule.test.fails, true));
        let faults = atoms.iter().map(|&atom| self.system.atom(atom)).map(|atom| (atom.test.fails, atom.on_step));
        let mut seen = HashSet::default();
        let faults = rules.chain(faults).filter(|&fault| seen.insert(fault)).collect();
        Some(Box::new(Cegar {
            abstraction: self,
            claim: claim.cloned(),
            atoms,
            faults,
            phase: Phase::Idle,
            known: Known::default(),
            visible: Vec::new(),
            credit: 0,
            step_work: tuning().refinement_work,
        }))
    }

    fn explore(&self, _: Ticks) -> Result<Stage> {
        if self.setting.get().is_none() {
            let Self { problem, system: whole, underneath, .. } = *self;
            let parts = Parts::new(&system_of(problem)?)?;
            _ = self.setting.set(Setting { problem, whole, underneath, replay: Replay::new(&parts)?, parts });
        }
        Ok(Stage::Ready)
    }
}

/// An attempt. It rules out each fault that bears on the question, each on an abstraction of its own, and then turns to
/// the claim.
struct Cegar<'a, 'p> {
    abstraction: &'a Abstraction<'p>,
    claim: Option<Claim>,
    atoms: Vec<AtomId>,
    /// The conditions that are yet to be shown never to hold, and whether each is about a step.
    faults: Vec<(NodeId, bool)>,
    phase: Phase<'a>,
    /// What the abstractions for the claim have shown, and the variables of the last.
    known: Known,
    visible: Vec<String>,
    /// The work that it has been given and has not used.
    credit: Ticks,
    /// The work after which a step is broken off, to be taken again with more.
    step_work: Ticks,
}

enum Phase<'a> {
    Idle,
    /// At the last of the faults.
    Fault(Refinement),
    /// It has met a fault, and looks for the nearest.
    Faulty(Box<dyn Attempt + 'a>),
    Claim(Refinement),
    /// The finding counts once the attempt has found a fair run.
    Premises(Box<dyn Attempt + 'a>, Option<Finding>),
}

impl Cegar<'_, '_> {
    /// Takes one step, and gives the finding if that was the last.
    fn step(&mut self, setting: &Setting) -> Result<Option<Finding>> {
        let abstraction = self.abstraction;
        match (&mut self.phase, self.faults.last(), &self.claim) {
            (Phase::Idle, Some(&(fails, _)), _) if Refuter::new(setting.whole).is_never_true(fails)? => {
                _ = self.faults.pop()
            }
            (Phase::Idle, Some(&(fails, on_step)), _) => {
                let claim = never(setting.parts.suspect(fails, on_step), on_step);
                self.phase = Phase::Fault(Refinement::new(setting, claim, &[])?);
            }
            (Phase::Idle, None, Some(claim)) => {
                let seeds = Needs::of(claim, setting.problem.method.semantics).atoms();
                self.phase = Phase::Claim(Refinement::new(setting, claim.clone(), &seeds)?);
            }
            (Phase::Idle, None, None) => return Ok(Some(Finding::Proved)),
            (Phase::Fault(refinement), ..) => match refinement.step(setting)? {
                Some(Finding::Proved) => (self.phase, _) = (Phase::Idle, self.faults.pop()),
                Some(Finding::Found(_)) => self.meet_fault()?,
                other => return Ok(other),
            },
            (Phase::Claim(refinement), _, claim) => {
                let finding = refinement.step(setting)?;
                let needs_premises = !setting.do_all_runs_go_on()
                    && claim.as_ref().is_some_and(|claim| claim.is_about_fair_runs(setting.problem.method.semantics));
                self.known = refinement.known;
                self.visible = refinement.system.variables.iter().map(|variable| variable.name.clone()).collect();
                match finding {
                    Some(Finding::Found(Some(trail)) | Finding::Measured(_, Some(trail)))
                        if goes_wrong(setting, &trail)? =>
                    {
                        self.meet_fault()?;
                    }
                    Some(Finding::Proved | Finding::Found(_)) if needs_premises => {
                        let any_run = Question::of(&Claim::Ltl(formula(Kind::Const(false))), Semantics::State, false);
                        self.phase = Phase::Premises(abstraction.ask_sat(&any_run)?, finding);
                    }
                    finding => return Ok(finding),
                }
            }
            (Phase::Faulty(attempt), ..) => {
                let is_open = matches!(attempt.advance(tuning().refinement_work)?, Progress::Open(_));
                Error::confirm(is_open, "a fault on a run cannot be found again")?;
            }
            (Phase::Premises(attempt, finding), ..) => match attempt.advance(tuning().refinement_work)? {
                Progress::Open(_) => {}
                Progress::Solved(Solution { finding: Finding::Found(_), .. }) => return Ok(finding.take()),
                _ => return Err(Stop::GaveUp.into()),
            },
        }
        Ok(None)
    }

    fn meet_fault(&mut self) -> Result<()> {
        let question = Question::Reach(Goal::Fault(self.atoms.clone()));
        self.abstraction.ask_sat(&question).map(|attempt| self.phase = Phase::Faulty(attempt))
    }
}

impl Attempt for Cegar<'_, '_> {
    /// A step cannot pause, so it waits until it has saved up the work for one. A hard question then does not hold up
    /// the others.
    fn advance(&mut self, _: Ticks) -> Result<Progress> {
        let Some(setting) = self.abstraction.setting.get() else { return Ok(Progress::Open(self.known)) };
        self.credit += tuning().refinement_work;
        let known = self.known;
        while self.credit >= self.step_work && self.known == known {
            let start = budget::clock();
            let can_pause = matches!(self.phase, Phase::Faulty(_) | Phase::Premises(..));
            let step = if can_pause {
                self.step(setting).map(Some)
            } else {
                budget::within(self.step_work, || self.step(setting))
            };
            let work = budget::clock() - start;
            self.credit = self.credit.saturating_sub(work);
            match step? {
                None if work < self.step_work => return Ok(Progress::Retired),
                None => self.step_work = self.step_work.saturating_mul(4),
                Some(None) => {}
                Some(Some(finding)) => return Ok(Progress::Solved(Solution { plan: PLAN, ..finding.into() })),
            }
        }
        Ok(Progress::Open(self.known))
    }

    fn visible(&self) -> Option<Vec<String>> {
        Some(self.visible.clone())
    }
}

/// Whether a step of `trail`, which the parts of the model allow, is a faulty one.
fn goes_wrong(setting: &Setting, trail: &Trail<State>) -> Result<bool> {
    let way_out = trail.loop_start.map(|start| &trail.states[start]).into_iter().chain(&trail.exit);
    let mut path = Run::from(Vec::from_iter(trail.states.iter().chain(way_out).cloned()));
    Ok(setting.problem.model.label_steps(&mut path, &trail.steps)?.is_some())
}

/// The invariant that `atom` is false.
fn never(atom: AtomId, on_step: bool) -> Claim {
    Claim::Invariant(formula(Kind::Not(formula(Kind::Atom(Atom { on_step, ..Atom::named(atom, "fault") })))))
}

/// A formula that no user wrote.
fn formula(kind: Kind) -> Formula {
    Formula::new(kind, Source::new("the model", "").span(0..0))
}
