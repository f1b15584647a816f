//! The loop for one claim: decide it on an abstraction, replay the run on the model, and refine.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::base::budget::{self, tuning};
use crate::base::{AtomId, Error, Instant, Result, State, Stop, index_at};
use crate::engine::{Answer, Deadlock, Trail};
use crate::evidence::{Detail, Examiner, examine};
use crate::logic::{Claim, Extremum, Needs};
use crate::model::Dynamics;
use crate::model::system::System;
use crate::procedure::effort::Reply;
use crate::procedure::known::Known;
use crate::procedure::portfolio::Portfolio;
use crate::procedure::problem::Problem;
use crate::procedure::question::{Finding, Question};
use crate::reduce::abstraction::{Letter, Parts, Replay, Replayed, Word};

/// Gives the procedures for an abstraction.
pub type Underneath = for<'a> fn(&'a Problem<'a>, &'a Arc<System>) -> Portfolio<'a>;

/// What the loops on one model share.
pub struct Setting<'p> {
    pub problem: &'p Problem<'p>,
    pub whole: &'p Arc<System>,
    pub underneath: Underneath,
    pub parts: Parts,
    pub replay: Replay,
}

/// The loop for one claim. A step that was stopped is taken again.
pub struct Refinement {
    claim: Claim,
    /// Of the claim, and of the fairness constraints if they bear on it.
    needs: Needs,
    kept: FixedBitSet,
    /// The last abstraction.
    pub system: Arc<System>,
    /// Its answer, if that has a run which is yet to be replayed.
    candidate: Option<(Answer, Trail<State>)>,
    /// What the abstractions so far have shown.
    pub known: Known,
}

impl Refinement {
    /// It starts with the assignments to the variables that the atoms `seeds` read.
    pub fn new(setting: &Setting, claim: Claim, seeds: &[AtomId]) -> Result<Self> {
        let (Problem { fairness, method, .. }, kept) = (setting.problem, setting.parts.assigning(seeds)?);
        let fairness = fairness.tests().filter(|_| claim.is_about_fair_runs(method.semantics));
        let needs = Needs::of_formulas(claim.formulas().into_iter().chain(fairness), method.semantics);
        Ok(Self { claim, needs, kept, system: Arc::default(), candidate: None, known: Known::default() })
    }

    /// Takes one step, and gives the finding if that was the last. The steps of its run may go wrong.
    /// It gives up where there is too little left to hide.
    pub fn step(&mut self, setting: &Setting) -> Result<Option<Finding>> {
        let Some((answer, trail)) = &self.candidate else { return self.decide(setting) };
        let mut blamed = match setting.replay.of(&self.word(trail)?, &self.kept)? {
            Replayed::Real { states, turn } if self.is_shown_by_one_run(setting, trail) => {
                let trail = Some(self.real(trail, states, turn));
                let is_bound = matches!(self.claim, Claim::Bound { .. });
                return Ok(Some(if is_bound {
                    Finding::Measured(answer.clone(), trail)
                } else {
                    Finding::Found(trail)
                }));
            }
            Replayed::Real { .. } => Vec::new(),
            Replayed::Spurious(blamed) => blamed,
        };
        budget::mark("a spurious run");
        if blamed.is_empty() {
            blamed = setting.parts.beside(&self.kept);
        }
        self.candidate = None;
        self.kept.extend(blamed.iter().copied());
        if blamed.is_empty() { Err(Stop::GaveUp.into()) } else { Ok(None) }
    }

    fn decide(&mut self, setting: &Setting) -> Result<Option<Finding>> {
        self.system = setting.parts.abstraction(&mut self.kept, &self.needs.atoms())?;
        let bits = |system: &System| system.variables.iter().map(|it| u64::from(it.domain.bits())).sum::<u64>();
        if 100 * bits(&self.system) > tuning().visible_percent * bits(setting.whole) {
            return Err(Stop::GaveUp.into());
        }
        // Its dead ends are not the model's, and each infinite run of the model lies over one of its own.
        let (system, deadlock) = (&self.system.clone(), Deadlock::Prune);
        let problem = Problem { model: system, deadlock, variable_order: None, timeout: None, ..*setting.problem };
        let portfolio = (setting.underneath)(&problem, system);
        let mut solved = match portfolio.ask(&Question::of(&self.claim, problem.method.semantics, true)) {
            Ok(Reply::Solved(solved)) => solved,
            Ok(Reply::Unsolved(unsolved)) => return Err(unsolved.stop.unwrap_or(Stop::GaveUp).into()),
            // It has no initial state or no fair run. Nor has the model then, which others will tell.
            Ok(Reply::Refused(_)) | Err(Error::Input(_)) => return Err(Stop::GaveUp.into()),
            Err(error) => return Err(error),
        };
        let (answer, mut trail) = match std::mem::replace(&mut solved.solution.finding, Finding::Ready) {
            Finding::Found(Some(trail)) => (Answer::Fails, trail),
            Finding::Measured(answer, Some(trail)) => (answer, trail),
            Finding::Undecided(..) => return Err(Stop::GaveUp.into()),
            finding => return Ok(Some(finding)),
        };
        if let Claim::Ctl(_) = self.claim {
            let Problem { method, fairness, .. } = problem;
            let (detail, work) = (Detail::default(), Some(solved.work));
            let examiner = Examiner { model: system, reduction: None, method, fairness, may_stay: false, detail, work };
            let evidence = examine(&examiner, &self.claim, &answer, &trail, solved.attempt.beyond())?;
            trail = Trail::of_run(system, evidence.run, &self.needs.step_atoms)?;
        }
        self.learn(&answer, &trail);
        self.candidate = Some((answer, trail));
        Ok(None)
    }

    fn learn(&mut self, answer: &Answer, trail: &Trail<State>) {
        self.known.learn(match (&self.claim, answer) {
            (Claim::Bound { extremum: Extremum::Max, .. }, Answer::Value(bound)) => {
                Known { at_most: Some(bound.value), ..Known::default() }
            }
            (Claim::Bound { .. }, Answer::Value(bound)) => Known { at_least: Some(bound.value), ..Known::default() },
            (Claim::Hs(_) | Claim::Possible(_) | Claim::Invariant(_), _)
                if trail.loop_start.is_none() && !trail.may_be_longer =>
            {
                Known::clear_to(trail.states.len() - 1)
            }
            _ => Known::default(),
        });
    }

    /// Whether a run of the model that is like `trail` gives the same answer. For CTL it may be one branch of many.
    fn is_shown_by_one_run(&self, setting: &Setting, trail: &Trail<State>) -> bool {
        let Claim::Ctl(formula) = &self.claim else { return true };
        formula.as_linear().is_some() && (trail.loop_start.is_some() || setting.do_all_runs_go_on())
    }

    /// The position from which the atoms of `trail` matter.
    fn start(&self, trail: &Trail<State>) -> usize {
        match self.claim {
            Claim::Invariant(_) => trail.interval.map_or(trail.states.len() - 1, |(start, _)| start),
            Claim::Bound { .. } if self.needs.stays_inside() => trail.interval.map_or(0, |(start, _)| start),
            _ => 0,
        }
    }

    fn word(&self, trail: &Trail<State>) -> Result<Word> {
        let way_out = trail.loop_start.filter(|_| !trail.exit.is_empty()).map(|start| &trail.states[start]);
        let (start, mut letters) = (self.start(trail), Vec::new());
        for (position, state) in trail.states.iter().chain(way_out).chain(&trail.exit).enumerate() {
            let mut letter = Letter::new();
            if position >= start {
                for &atom in &self.needs.state_atoms {
                    letter.push((atom, self.system.holds(atom, Instant { state, step: None })?));
                }
                letter.extend(trail.steps.get(position).into_iter().flatten());
            }
            letters.push(letter);
        }
        let may_come_later = matches!(self.claim, Claim::Bound { .. }) && self.needs.stays_inside();
        Ok(Word { exit: letters.split_off(trail.states.len()), letters, loop_start: trail.loop_start, may_come_later })
    }

    /// `trail` over the `states` of the model, which are the same at the two positions of `turn`.
    fn real(&self, trail: &Trail<State>, mut states: Vec<State>, turn: Option<(usize, usize)>) -> Trail<State> {
        let exit = turn.map(|(_, end)| states.split_off(end).split_off(1)).unwrap_or_default();
        let (length, start) = (trail.states.len(), self.start(trail));
        let delay = if turn.is_some() { 0 } else { states.len() - length };
        let indices = (0..states.len() - delay).map(|position| index_at(length, trail.loop_start, position));
        let step = |index: usize| Some(if index < start { Vec::new() } else { trail.steps.get(index)?.clone() });
        let steps = indices.chain(length..length + exit.len()).map_while(step);
        let steps = std::iter::repeat_n(Vec::new(), delay).chain(steps).collect();
        let interval = match self.claim {
            Claim::Bound { .. } => trail.interval.map(|(start, _)| (delay + start, states.len() - 1)),
            _ => trail.interval,
        };
        Trail { states, exit, steps, interval, loop_start: turn.map(|(start, _)| start), ..trail.clone() }
    }
}

impl Setting<'_> {
    /// Whether each finite run of the model is the start of a fair one, as its rules show.
    pub fn do_all_runs_go_on(&self) -> bool {
        self.whole.is_total() && self.problem.fairness.tests().next().is_none()
    }
}
