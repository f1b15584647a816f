//! From a trail to evidence: replayed, evaluated again, and explained.

use super::along_run::AlongRun;
use super::beyond::{Beyond, Labels, Rereading};
use super::bound;
use super::calls;
use super::examiner::Examiner;
use super::folded;
use super::periodic::Periodic;
use super::points::PointJudge;
use super::reread::reread;
use super::rows::rows;
use super::tree::{self, Explained, Fact, Place};
use super::types::Evidence;
use crate::base::{Error, Result, Run, State, budget};
use crate::engine::{Answer, Trail};
use crate::logic::core::Narrowing;
use crate::logic::{Claim, Formula, Needs, Semantics};
use crate::model::Form;

/// The evidence that `trail` gives `answer` to `claim`. Fails with an internal error if it does not.
pub fn examine(
    examiner: &Examiner,
    claim: &Claim,
    answer: &Answer,
    trail: &Trail<State>,
    beyond: Option<&mut dyn Beyond>,
) -> Result<Evidence> {
    let Trail { interval, may_be_longer, .. } = *trail;
    let mut evidence = Evidence { run: examiner.run(trail)?, interval, may_be_longer, ..Evidence::default() };
    let (run, last) = (&evidence.run, trail.states.len() - 1);
    let is_opaque = !run.folds.is_empty()
        || claim.numbers().iter().any(|number| number.is_unbounded)
        || Needs::of(claim, examiner.method.semantics).binds
        || interval.is_none() && *answer == Answer::Unbounded && matches!(claim, Claim::Bound { .. })
        || beyond.is_none() && matches!(claim, Claim::Ctl(_) | Claim::CtlStar(_));
    let explained = match claim {
        _ if is_opaque && let Some(Form::Counters(machine)) = examiner.model.form() => {
            folded::confirm(examiner, machine, (claim, answer), (trail, run))?;
            evidence.exit.clone_from(&trail.exit);
            None
        }
        _ if !(run.folds.is_empty() && run.calls.is_empty())
            && let Some(Form::Words(words)) = examiner.model.form() =>
        {
            calls::confirm(examiner, words, (claim, answer), (run, interval))?;
            evidence.exit.clone_from(&trail.exit);
            None
        }
        Claim::Hs(formula) | Claim::Possible(formula) => {
            if examiner.method.semantics == Semantics::Trace {
                examiner.confirm_fair(run)?;
            }
            let interval = trail.interval.unwrap_or((0, last));
            let (states, narrowing) = (&trail.states[..], trail.narrowing);
            let rereading = Rereading { claim, formula, states, run, interval, explain: true, narrowing };
            let (holds, explained) = reread(examiner, &rereading, beyond)?;
            Error::confirm(holds == matches!(claim, Claim::Possible(_)), "a run does not show what it was found for")?;
            evidence.interval = Some(interval).filter(|_| !holds);
            evidence.may_be_longer |= matches!(narrowing, Some(Narrowing::Horizon(_)))
                && last > 0
                && trail.loop_start.is_none()
                && !Needs::of(claim, examiner.method.semantics).stays_on_run();
            explained
        }
        Claim::Bound { .. } => {
            evidence.exit = examiner.exit(trail, run)?;
            bound::confirm(examiner, claim, answer, trail, run, beyond)?
        }
        Claim::Invariant(test) => {
            let position = trail.interval.map_or(last, |step| step.0);
            let values = Periodic::frozen(examiner.model, run, position);
            refute(PointJudge::new(examiner, None, trail, Some(values)), test, position)?
        }
        Claim::Ltl(formula) | Claim::CtlStar(formula) => {
            examiner.confirm_fair(run)?;
            let values = Periodic::new(examiner.model, run);
            refute(PointJudge::new(examiner, beyond.map(|it| it as _), trail, Some(values)), formula.on_every_run(), 0)?
        }
        Claim::Ctl(formula) => Some(unfold(examiner, formula, trail, &mut evidence.run, beyond)?),
        Claim::Delay { from, to, .. } => delay([from, to], answer, trail, beyond).map(|()| None)?,
        Claim::Unsupported(_) => None,
    };
    complete(examiner, claim, evidence, explained)
}

/// Whether an HS property or an invariant holds on the user's `run`, a path of the model with its labels, and why.
pub fn evaluate(
    examiner: &Examiner,
    claim: &Claim,
    run: &Run,
    beyond: Option<&mut dyn Beyond>,
) -> Result<(bool, Evidence)> {
    let (formula, states) = (claim.formulas()[0], &run.states[..]);
    let (holds, explained) = if let Claim::Invariant(_) = claim {
        let truth = Periodic::new(examiner.model, run).truth(formula)?;
        match (0..states.len()).find(|&position| !truth.at(position)) {
            Some(position) => {
                let (trail, values) = (states.to_vec().into(), Periodic::frozen(examiner.model, run, position));
                (false, refute(PointJudge::new(examiner, None, &trail, Some(values)), formula, position)?)
            }
            None => (true, None),
        }
    } else {
        let rereading =
            Rereading { claim, formula, states, run, interval: (0, states.len() - 1), explain: true, narrowing: None };
        reread(examiner, &rereading, beyond)?
    };
    Ok((holds, complete(examiner, claim, Evidence { run: run.clone(), ..Evidence::default() }, explained)?))
}

fn complete(
    examiner: &Examiner,
    claim: &Claim,
    mut evidence: Evidence,
    explained: Option<Explained>,
) -> Result<Evidence> {
    if let Some((explanation, blame)) = explained {
        let is_witness = matches!(claim, Claim::Possible(_) | Claim::Bound { .. });
        evidence.interval = Some(if is_witness { explanation.interval } else { blame });
        evidence.explanation = Some(explanation);
    }
    unroll(&mut evidence.run, evidence.interval.map_or(0, |interval| interval.1));
    // An explanation that used up the time does not take the answer with it.
    evidence.rows = budget::stopped(rows(examiner.model, claim, &evidence, examiner.detail))?.unwrap_or_default();
    Ok(evidence)
}

/// Turns the loop of `run` until `position` is among its states.
fn unroll(run: &mut Run, position: usize) {
    while let Some(start) = run.loop_start.filter(|_| position >= run.states.len()) {
        if run.inputs.len() == run.states.len() {
            run.inputs.push(run.inputs[start].clone());
        }
        run.states.push(run.states[start].clone());
        run.loop_start = Some(start + 1);
    }
}

/// Confirms that `formula` is false at `position` of the complete run of `judge`, and explains that.
fn refute(mut judge: PointJudge, formula: &Formula, position: usize) -> Result<Option<Explained>> {
    Error::confirm(!judge.truth(formula)?.at(position), "a formula holds on its counterexample")?;
    let (root, all_reasons) = (Fact::new(formula, false, Place::point(0, position)), judge.examiner.detail.all_reasons);
    Ok(budget::stopped(tree::explain(&mut judge, &root, all_reasons))?.ok())
}

/// Grows the first state of `trail`, where a CTL formula fails, into the `run` that shows it. With nothing `beyond`,
/// the rest of `trail` does that.
fn unfold(
    examiner: &Examiner,
    formula: &Formula,
    trail: &Trail<State>,
    run: &mut Run,
    beyond: Option<&mut dyn Beyond>,
) -> Result<Explained> {
    let mut along = AlongRun::new(examiner.reduction.map_or(examiner.model, |it| it.model()), trail);
    let labels = beyond.map_or(&mut along as &mut dyn Labels, |it| it);
    let mut judge = PointJudge::new(examiner, Some(labels), &trail.states[..1].to_vec().into(), None);
    let root = Fact::new(formula, false, Place::point(0, 0));
    let explained = tree::explain(&mut judge, &root, examiner.detail.all_reasons)?;
    *run = examiner.side_trace(&judge.paths[0].0)?;
    // What the labelling says of single states is put to the model itself.
    let mut pending = vec![&explained.0];
    while let Some(claim) = pending.pop() {
        if claim.because.is_empty() && claim.formula.is_state_test() {
            let truth = Periodic::frozen(examiner.model, run, claim.interval.0).truth(&claim.formula)?;
            Error::confirm(truth.at(0) == claim.holds, "a state is wrongly labelled")?;
        }
        pending.extend(claim.because.iter().filter(|reason| reason.side.is_none()));
    }
    Ok(explained)
}

/// Confirms the steps from a state where one formula holds to the next where the other does.
fn delay(
    [from, to]: [&Formula; 2],
    answer: &Answer,
    trail: &Trail<State>,
    beyond: Option<&mut dyn Beyond>,
) -> Result<()> {
    let beyond = beyond.ok_or_else(|| Error::internal("a delay has no labelling"))?;
    let (start, end) = trail.interval.unwrap_or((0, trail.states.len() - 1));
    let arrived = trail.states[start..].iter().map(|state| beyond.holds(to, state)).collect::<Result<Vec<_>>>()?;
    let arrival = arrived.iter().position(|&arrived| arrived);
    let measured = arrival.map_or(Answer::Unbounded, Answer::count);
    let is_whole = arrival.map_or(trail.loop_start.is_some(), |steps| start + steps == end);
    let fits = beyond.holds(from, &trail.states[start])? && is_whole && measured == *answer;
    Error::confirm(fits, "a run does not have the delay that it was found for")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Source, StateId};
    use crate::engine::{Context, Decider, Method};
    use crate::evidence::Detail;
    use crate::logic::Spec;
    use crate::model::{Format, Model};
    use crate::search::explicit::Explicit;

    /// What becomes of a search's word that the trail of `states` gives `answer` to `property`.
    fn examine(property: &str, answer: Answer, states: &[usize], loop_start: Option<usize>) -> Result<Evidence> {
        let text = "init a\na {} -> b\nb {p} -> b c\nc {q} -> a";
        let mut model = Model::parse(Source::new("model", text), Format::Kripke)?;
        let Spec { properties, fairness, .. } =
            crate::read_properties(&mut model, &Source::new("properties", property))?;
        let (claim, method, detail) = (&properties[0].claim, Method::default(), Detail::default());
        let mut decider = Decider::new(Context::new(Explicit::new(model.kripke().unwrap().clone()), method), claim)?;
        let interval = matches!(claim, Claim::Bound { .. }).then_some((1, states.len() - 1));
        let states = Vec::from_iter(states.iter().map(|&state| State::listed(StateId::new(state))));
        let (model, fairness) = (model.dynamics(), &fairness);
        let examiner = Examiner { model, reduction: None, method, fairness, may_stay: false, detail, work: Some(0) };
        super::examine(&examiner, claim, &answer, &Trail { loop_start, interval, ..states.into() }, Some(&mut decider))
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
            ("max x: len when p & len < 3;", Answer::count(2), &[0, 1, 1], &[0, 1], None),
            ("max x: len when p & len < 3;", Answer::count(2), &[0, 1, 1], &[0, 1, 2], None),
            ("ltl x: G (q -> Y Y p);", Answer::Fails, &[0, 1, 2], &[0, 1, 1, 2], Some(0)),
        ] {
            assert!(examine(property, answer.clone(), right, loop_start).is_ok(), "{property}");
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
