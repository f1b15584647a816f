//! From an engine's trail to evidence: replayed, evaluated again, and explained.

use super::periodic::Periodic;
use super::points::{PointJudge, is_state_test, on_every_run};
use super::replay::{confirm, confirm_fair, replay, rows, unroll};
use super::reread::Question;
use super::tree::{self, Explained, Finding, Place};
use super::{Detail, Evidence};
use crate::base::budget::MILLISECOND;
use crate::base::{Error, Result, Run};
use crate::engine::{Answer, Decision, Labelling, Semantics, Setting, Trail, Workings};
use crate::logic::{Claim, Fairness, Formula};
use crate::model::Model;
use crate::search::Searchable;

/// The work that an explanation may take whatever the check took, and for each state of its run.
const FLOOR: u64 = 10 * MILLISECOND;
const PER_STATE: u64 = 500;
/// How many times as much it may take when more than the usual is asked for.
const ON_REQUEST: u64 = 100;

/// The work that explaining a run of `length` states may take by default, when finding it took `work`.
pub(super) fn usual_allowance(work: u64, length: usize) -> u64 {
    FLOOR + work / 2 + PER_STATE * length as u64
}

/// What turns the trails of one property into evidence.
pub(crate) struct Examiner<'a, S: Searchable> {
    pub model: &'a Model,
    /// What the property was decided in.
    pub setting: &'a Setting<'a, S>,
    pub fairness: &'a Fairness,
    /// Whether a run may stay in a dead end.
    pub may_stay: bool,
    pub detail: Detail,
    /// The work that deciding took. None puts no bound on explaining.
    pub work: Option<u64>,
}

impl<S: Searchable> Examiner<'_, S> {
    /// The work that explaining a run of `length` states may take.
    pub(super) fn allowance(&self, length: usize) -> u64 {
        let scale = if self.detail.all_reasons || self.detail.intervals { ON_REQUEST } else { 1 };
        self.work.map_or(u64::MAX / 2, |work| scale * usual_allowance(work, length))
    }

    /// The evidence for `decision`. `workings` or `labelling` is what decided it.
    pub fn evidence(
        &self,
        claim: &Claim,
        decision: &Decision<S::State>,
        workings: &mut Option<Workings<S>>,
        labelling: Option<&mut Labelling<S>>,
    ) -> Result<Option<Evidence>> {
        let (Some(trail), space) = (&decision.trail, self.setting.space) else { return Ok(None) };
        confirm(space.contains(&space.initial(), &trail.states[0]), "a run does not start in an initial state")?;
        let run = replay(self.model, space, trail, self.may_stay)?;
        let last = trail.states.len() - 1;
        let mut evidence = Evidence { run, interval: trail.interval, ..Evidence::default() };
        let explained = match claim {
            Claim::Hs(formula) | Claim::Possible(formula) => {
                if self.setting.method.semantics == Semantics::Trace {
                    confirm_fair(self.model, &evidence.run, self.fairness)?;
                }
                let (states, run, interval) = (&trail.states[..], &evidence.run, trail.interval.unwrap_or((0, last)));
                let question = Question { claim, formula, states, run, interval, explain: true };
                let (holds, explained) = self.answer(&question, workings.take())?;
                confirm(holds == matches!(claim, Claim::Possible(_)), "a run does not show what it was found for")?;
                evidence.interval = Some(interval).filter(|_| !holds);
                explained
            }
            Claim::Bound { .. } => self.bound(claim, decision, workings.take(), trail, &mut evidence)?,
            Claim::Invariant(formula) => {
                self.refute(formula, trail, &evidence.run, trail.interval.map_or(last, |step| step.0), None)?
            }
            Claim::Ltl(formula) | Claim::CtlStar(formula) => {
                confirm_fair(self.model, &evidence.run, self.fairness)?;
                self.refute(on_every_run(formula), trail, &evidence.run, 0, labelling)?
            }
            Claim::Ctl(formula) => self.unfold(formula, trail, &mut evidence, labelling)?,
            Claim::Delay { from, to, .. } => {
                let labelling = labelling.ok_or_else(|| Error::internal("a delay has no labelling"))?;
                let (start, end) = trail.interval.unwrap_or((0, last));
                let (from, to) = (labelling.states(from)?, labelling.states(to)?);
                let arrival = trail.states[start..].iter().position(|state| space.contains(&to, state));
                let measured = arrival.map_or(Answer::Unbounded, |steps| Answer::Value(steps as u64));
                let is_whole = arrival.map_or(trail.loop_start.is_some(), |steps| start + steps == end);
                let fits = space.contains(&from, &trail.states[start]) && is_whole && measured == decision.answer;
                confirm(fits, "a run does not have the delay that it was found for")?;
                None
            }
            Claim::Unsupported(_) => None,
        };
        self.complete(claim, evidence, explained).map(Some)
    }

    /// Whether an HS property or an invariant holds on the user's `states`, a path of the model, and why.
    pub fn evaluate(&self, claim: &Claim, states: &[S::State]) -> Result<(bool, Evidence)> {
        let trail = Trail::from(states.to_vec());
        let (run, whole) = (replay(self.model, self.setting.space, &trail, false)?, (0, states.len() - 1));
        let formula = claim.formulas()[0];
        let (holds, explained) = if let Claim::Invariant(_) = claim {
            let truth = Periodic::new(self.model, &run).truth(formula)?;
            match (0..states.len()).find(|&position| !truth.at(position)) {
                Some(position) => (false, self.refute(formula, &trail, &run, position, None)?),
                None => (true, None),
            }
        } else {
            self.answer(&Question { claim, formula, states, run: &run, interval: whole, explain: true }, None)?
        };
        Ok((holds, self.complete(claim, Evidence { run, ..Evidence::default() }, explained)?))
    }

    fn complete(&self, claim: &Claim, mut evidence: Evidence, explained: Option<Explained>) -> Result<Evidence> {
        if let Some((explanation, blame)) = explained {
            let is_witness = matches!(claim, Claim::Possible(_) | Claim::Bound { .. });
            evidence.interval = Some(if is_witness { explanation.interval } else { blame });
            evidence.explanation = Some(explanation);
        }
        unroll(&mut evidence.run, evidence.interval.map_or(0, |interval| interval.1));
        // An explanation that used up the time does not take the answer with it.
        evidence.rows =
            unless_stopped(rows(self.model, &claim.formulas(), &evidence, self.detail))?.unwrap_or_default();
        Ok(evidence)
    }

    /// Confirms that `formula` is false at `position` of a complete run, and explains that.
    fn refute(
        &self,
        formula: &Formula,
        trail: &Trail<S::State>,
        run: &Run,
        position: usize,
        labelling: Option<&mut Labelling<S>>,
    ) -> Result<Option<Explained>> {
        let is_invariant = labelling.is_none();
        let values =
            if is_invariant { Periodic::frozen(self.model, run, position) } else { Periodic::new(self.model, run) };
        let mut judge = PointJudge::new(self, labelling, trail, Some(values));
        confirm(!judge.truth(formula)?.at(position), "a formula holds on its counterexample")?;
        let root = Finding::new(formula, false, Place { path: 0, interval: (position, position) });
        unless_stopped(tree::explain(&mut judge, &root, self.detail.all_reasons))
    }

    /// Grows the one state where a CTL formula fails into the run that shows it.
    fn unfold(
        &self,
        formula: &Formula,
        trail: &Trail<S::State>,
        evidence: &mut Evidence,
        labelling: Option<&mut Labelling<S>>,
    ) -> Result<Option<Explained>> {
        let mut judge = PointJudge::new(self, labelling, trail, None);
        let root = Finding::new(formula, false, Place { path: 0, interval: (0, 0) });
        let explained = tree::explain(&mut judge, &root, self.detail.all_reasons)?;
        let trail = &judge.paths[0].0;
        evidence.run = replay(self.model, self.setting.space, trail, self.may_stay)?;
        if trail.loop_start.is_some() {
            confirm_fair(self.model, &evidence.run, self.fairness)?;
        }
        // What the labelling says of single states is put to the model itself.
        let mut pending = vec![&explained.0];
        while let Some(claim) = pending.pop() {
            if claim.because.is_empty() && is_state_test(&claim.formula) {
                let truth = Periodic::frozen(self.model, &evidence.run, claim.interval.0).truth(&claim.formula)?;
                confirm(truth.at(0) == claim.holds, "a state is wrongly labelled")?;
            }
            pending.extend(claim.because.iter().filter(|reason| reason.side.is_none()));
        }
        Ok(Some(explained))
    }

    /// Confirms the interval of a bound and its measure. For an unbounded one, that is after one more turn.
    fn bound(
        &self,
        claim: &Claim,
        decision: &Decision<S::State>,
        workings: Option<Workings<S>>,
        trail: &Trail<S::State>,
        evidence: &mut Evidence,
    ) -> Result<Option<Explained>> {
        let (Claim::Bound { counted, when, .. }, Some((start, _))) = (claim, trail.interval) else {
            return Err(Error::internal("the witness of a bound has no interval"));
        };
        let mut states = trail.states.clone();
        if let Some(turn) = trail.loop_start {
            states.extend(trail.states[turn..].iter().chain([&trail.states[turn]]).chain(&trail.exit).cloned());
            evidence.exit = trail.exit.iter().map(|state| self.setting.space.describe(state)).collect();
        }
        let pumped = Trail::from(states);
        let run = match trail.loop_start {
            Some(_) => &replay(self.model, self.setting.space, &pumped, self.may_stay)?,
            None => &evidence.run,
        };
        let counted = counted.as_ref().map(|test| Periodic::new(self.model, run).truth(test)).transpose()?;
        let first = trail.loop_start.unwrap_or(start);
        let measure = (first..trail.states.len()).filter(|&at| counted.as_ref().is_none_or(|it| it.at(at))).count();
        let attained = match trail.loop_start {
            Some(turn) => decision.answer == Answer::Unbounded && measure > 0 && start <= turn,
            None => decision.answer == Answer::Value(measure as u64),
        };
        confirm(attained, "the witness of a bound does not attain it")?;
        let (states, explain) = (&pumped.states[..], trail.loop_start.is_none());
        let interval = (start, states.len() - 1);
        let (holds, explained) =
            self.answer(&Question { claim, formula: when, states, run, interval, explain }, workings)?;
        confirm(holds, "the witness of a bound does not satisfy its formula")?;
        Ok(explained)
    }
}

/// What an optional job gave, unless a limit cut it short.
pub(super) fn unless_stopped<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Stopped(_)) => Ok(None),
        result => result.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Source, StateId};
    use crate::engine::{Deadlock, Method, Runs, Shared};
    use crate::logic::{Spec, SpecReader};
    use crate::model::Format;
    use crate::search::explicit::Explicit;

    /// What the examiner makes of an engine's word that the trail of `states` gives `answer` to `property`.
    fn examine(
        property: &str,
        answer: Answer,
        states: &[usize],
        loop_start: Option<usize>,
    ) -> Result<Option<Evidence>> {
        let text = "init a\na {} -> b\nb {p} -> b c\nc {q} -> a";
        let mut model = Model::parse(Source::new("model", text), Format::Kripke)?;
        let mut reader = SpecReader::new(&mut model, Spec::default());
        reader.read_file(&Source::new("properties", property))?;
        let Spec { properties, fairness, .. } = reader.finish();
        let Model::Listed(kripke) = &model else { unreachable!() };
        let (space, claim) = (Explicit::new(kripke.clone()), &properties[0].claim);
        let runs = Runs::new(&space, &fairness, Deadlock::Refuse, &[])?;
        let setting = &Setting { space: &space, method: Method::default(), runs: None, shared: &Shared::new(false) };
        let interval = matches!(claim, Claim::Bound { .. }).then_some((1, states.len() - 1));
        let trail = Trail { loop_start, interval, ..Vec::from_iter(states.iter().copied().map(StateId::new)).into() };
        let decision = Decision { answer, trail: Some(trail), plan: "none", monitor_states: 0 };
        let (fairness, detail) = (&fairness, Detail::default());
        let mut labelling = matches!(claim, Claim::Ltl(_)).then(|| Labelling::ctl_star(&runs)).transpose()?;
        let examiner = Examiner { model: &model, setting, fairness, may_stay: false, detail, work: Some(0) };
        examiner.evidence(claim, &decision, &mut None, labelling.as_mut())
    }

    #[test]
    fn a_wrong_run_is_an_internal_error_and_a_right_one_is_not() {
        for (property, answer, right, wrong, loop_start) in [
            ("hs x: none(q);", Answer::Fails, &[0, 1, 2][..], &[0, 2][..], None),
            ("hs x: none(q);", Answer::Fails, &[0, 1, 2], &[1, 2], None),
            ("hs x: none(q);", Answer::Fails, &[0, 1, 2], &[0, 1], None),
            ("hs x: [A](len = 2 -> none(q));", Answer::Fails, &[0, 1], &[0], None),
            ("possible x: p & len = 2;", Answer::Holds, &[0, 1, 1], &[0, 1, 2], None),
            ("invariant x: !q;", Answer::Fails, &[0, 1, 2], &[0, 1], None),
            ("max x: len when p & len < 3;", Answer::Value(2), &[0, 1, 1], &[0, 1], None),
            ("max x: len when p & len < 3;", Answer::Value(2), &[0, 1, 1], &[0, 1, 2], None),
            ("ltl x: G (q -> Y Y p);", Answer::Fails, &[0, 1, 2], &[0, 1, 1, 2], Some(0)),
        ] {
            assert!(matches!(examine(property, answer.clone(), right, loop_start), Ok(Some(_))), "{property}");
            assert!(matches!(examine(property, answer, wrong, loop_start), Err(Error::Internal(_))), "{property}");
        }
    }

    #[test]
    fn an_unfair_loop_and_a_loop_that_cannot_be_pumped_are_internal_errors() {
        let is_refused =
            |property, answer| matches!(examine(property, answer, &[0, 1], Some(1)), Err(Error::Internal(_)));
        assert!(
            is_refused("fair q; ltl x: false;", Answer::Fails) && !is_refused("fair p; ltl x: false;", Answer::Fails)
        );
        assert!(is_refused("max x: len when len < 3;", Answer::Unbounded));
        assert!(is_refused("max x: count(q) when p;", Answer::Unbounded));
        assert!(!is_refused("max x: len when p;", Answer::Unbounded));
    }
}
