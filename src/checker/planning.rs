//! Checks over plans, which are only some of a model's runs: what is asked in place of a claim, how the run that comes
//! back is shown, and what is to blame if there is no plan.

use std::cell::Cell;

use super::job::Job;
use super::options::Options;
use crate::base::budget::{self, MILLISECOND, Ticks};
use crate::base::{Error, Label, Result, Run, Span};
use crate::engine::{Answer, Engine, Trail};
use crate::evidence::{Evidence, Examiner, evaluate, examine};
use crate::logic::{Claim, Fairness, Kind, Semantics, Spec};
use crate::model::{Model, Planning};
use crate::procedure::{self, Finding, Portfolio, Problem, Question, Reply};

/// The work for whether some of the rules clash, beyond a multiple of what it took to find the clash.
const NARROWING_WORK: Ticks = 5_000 * MILLISECOND;
const NARROWING_FACTOR: Ticks = 4;

/// Fails if `model` has plans, and something in `spec` or `options` has no meaning for them.
pub(super) fn refuse_the_rest(model: &Model, spec: &Spec, options: &Options) -> Result<()> {
    let Some(planning) = model.0.planning() else { return Ok(()) };
    let refused = [
        (options.semantics != Semantics::State, "--semantics"),
        (options.strict, "--strict"),
        (options.engine == Engine::Descriptor, "--engine descriptor"),
    ];
    match refused.into_iter().find(|(is_given, _)| *is_given) {
        Some((_, option)) => Err(Error::input(format!("timelines do not take `{option}`"))
            .with_help("an interval is one or more ticks in a row of one plan")),
        None => planning.refuse_the_rest(spec),
    }
}

/// What is asked of the runs of `model` for `claim`.
pub(super) fn relative(model: &Model, claim: &Claim) -> Claim {
    model.0.planning().map_or_else(|| claim.clone(), |planning| planning.relative(claim))
}

/// The `evidence` for what was asked in place of `claim`, as evidence for `claim` itself, with a note if it needs one.
pub(super) fn retold(
    job: &Job,
    claim: &Claim,
    answer: &Answer,
    evidence: Evidence,
) -> Result<(Evidence, Option<String>)> {
    let Some(planning) = job.model.0.planning() else { return Ok((evidence, None)) };
    let Evidence {
        run: Run { mut states, loop_start, inputs, .. }, interval, exit, explanation, may_be_longer, ..
    } = evidence;
    let repeated =
        loop_start.map(|start| format!("the ticks {start} to {} may repeat any number of times", states.len() - 1));
    states.extend(loop_start.map(|start| states[start].clone()).into_iter().chain(exit));
    let (examiner, mut run) =
        (Examiner { reduction: None, ..job.examiner(Some(claim), 0) }, Run { inputs, ..Run::from(states) });
    examiner.model.replay(&mut run, &[])?;
    let is_chop = planning.relative(claim).formula().is_some_and(|it| matches!(it.kind(), Kind::Chop(_)));
    let claim = &planning.on_one_plan(claim);
    let part = |interval: (usize, usize), is_measured: bool| {
        let trail = Trail { interval: is_measured.then_some(interval), ..run.states[..=interval.1].to_vec().into() };
        examine(&examiner, claim, answer, &trail, None)
    };
    let told = match claim {
        Claim::Possible(formula) if matches!(formula.kind(), Kind::Const(true)) => Evidence::default(),
        Claim::Possible(_) if is_chop => match explanation.as_ref().and_then(|it| it.because.first()) {
            Some(first_part) => part(first_part.interval, false)?,
            None => Evidence::default(),
        },
        Claim::Possible(_) | Claim::Bound { .. } => {
            let is_marked = |&tick: &usize| examiner.model.holds_in(planning.mark(), &run, tick).is_ok_and(|it| it);
            let interval = interval.map(|it| it.0).zip((0..run.states.len()).find(is_marked));
            let measured = interval.ok_or_else(|| Error::internal("a witness has no mark"))?;
            if repeated.is_some() {
                Evidence { interval, ..Evidence::default() }
            } else {
                part(measured, matches!(claim, Claim::Bound { .. }))?
            }
        }
        _ => {
            let (holds, told) = evaluate(&examiner, claim, &run, None)?;
            Error::confirm(!holds, "a property holds on the plan that was found against it").map(|()| told)?
        }
    };
    // The bars of a plan show all that inputs and rows would.
    run.inputs.fill(Label::default());
    Ok((Evidence { run, may_be_longer, rows: Vec::new(), ..told }, repeated))
}

/// Fails if the model has plans to speak of, and none. Gives the reason if it is not known whether there is one.
/// The `replies` so far took `work`.
pub(super) fn require_plan(job: &Job, replies: &[Option<Reply>], work: Ticks) -> Result<Option<String>> {
    let (Some(planning), start) = (job.model.0.planning(), budget::clock()) else { return Ok(None) };
    let has_run =
        |reply: &Reply| matches!(reply, Reply::Solved(it) if matches!(it.solution.finding, Finding::Found(_)));
    let is_unknown = |reply: &Option<Reply>| match reply {
        Some(Reply::Solved(solved)) => matches!(solved.solution.finding, Finding::Undecided(..)),
        reply => reply.is_some(),
    };
    // With no answer to put in doubt, a second search would only run into the same limit.
    if replies.iter().flatten().any(has_run) || replies.iter().all(is_unknown) {
        return Ok(None);
    }
    match has_plan(planning, job.portfolio)? {
        Ok(true) => Ok(None),
        Ok(false) => {
            Err(clash(planning, job.options, NARROWING_WORK + NARROWING_FACTOR * (work + budget::clock() - start))?)
        }
        Err(reason) => Ok(Some(format!("it may have no plan ({reason})"))),
    }
}

/// Whether there is a plan, or why that is not known.
fn has_plan(planning: &dyn Planning, portfolio: &Portfolio) -> Result<Result<bool, String>> {
    Ok(match budget::stopped(portfolio.ask(&Question::of(&planning.no_plan(), Semantics::State, false)))? {
        Ok(Reply::Solved(solved)) => match solved.solution.finding {
            Finding::Found(_) => Ok(true),
            Finding::Proved => Ok(false),
            Finding::Undecided(reason, _) => Err(reason),
            _ => return Err(Error::internal("the search for a plan got the answer to another question")),
        },
        Ok(Reply::Unsolved(unsolved)) => Err(unsolved.reason()),
        Ok(Reply::Refused(error)) => return Err(error),
        Err(stop) => Err(stop.to_string()),
    })
}

/// The complaint that there is no plan, with the rules that clash, or else the timelines. Each question gets `work`.
fn clash(planning: &dyn Planning, options: &Options, work: Ticks) -> Result<Error> {
    let is_least = Cell::new(true);
    let lacks_plan = |rules: &[usize], timelines: &[usize]| {
        let ask = || {
            let (part, fairness) = (planning.with_only(rules, timelines)?, Fairness::default());
            let problem = Problem { variable_order: None, ..options.problem(part.dynamics(), &fairness) };
            has_plan(part.planning().unwrap_or(planning), &procedure::portfolio(&problem)?)
        };
        let answer = budget::stopped::<_, Error>(budget::within(work, ask))?.ok().flatten().and_then(Result::ok);
        is_least.set(is_least.get() && answer.is_some());
        Ok::<_, Error>(answer == Some(false))
    };
    let [rules, timelines] = planning.parts();
    let [all_rules, all_timelines] = [&rules, &timelines].map(|parts| Vec::from_iter(0..parts.len()));
    let named = |parts: &[&Span], indices: Vec<usize>| Vec::from_iter(indices.into_iter().map(|it| parts[it].clone()));
    let (culprits, message, help);
    if rules.is_empty() || lacks_plan(&[], &all_timelines)? {
        culprits = named(&timelines, needed(&[], &all_timelines, &|timelines| lacks_plan(&[], timelines))?);
        (message, help) = match &culprits[..] {
            [one] => (
                format!("the timeline `{}` cannot get from a first value to a last", one.text()),
                "`->` gives the values that may follow",
            ),
            all => {
                (format!("the timelines {} cannot end together", listed(all)), "their durations allow no common length")
            }
        };
    } else {
        // A clash is far quicker to prove without the timelines that no rule of it names.
        let clashes = |rules: &[usize]| Ok(lacks_plan(rules, &[])? || lacks_plan(rules, &all_timelines)?);
        culprits = named(&rules, needed(&[], &all_rules, &clashes)?);
        (message, help) = match &culprits[..] {
            [one] => (format!("the rule `{}` cannot be met", one.text()), "no other rule is needed for that"),
            all => {
                (format!("the rules {} clash", listed(all)), "each of them is needed for that, and no other rule is")
            }
        };
    }
    let help = if is_least.get() { help } else { "a limit was reached, so it may take less than that" };
    Ok(Error::at(&culprits[0], format!("there is no plan: {message}")).with_help(help))
}

/// A minimal set of `suspects` that clashes along with `given`, where all of them do and none of them does not. It is
/// found by halving, as in Junker's QuickXplain.
fn needed(given: &[usize], suspects: &[usize], clashes: &dyn Fn(&[usize]) -> Result<bool>) -> Result<Vec<usize>> {
    if suspects.len() < 2 {
        return Ok(suspects.to_vec());
    }
    let (early, late) = suspects.split_at(suspects.len() / 2);
    let with_early = [given, early].concat();
    if clashes(&with_early)? {
        return needed(given, early, clashes);
    }
    let of_late = needed(&with_early, late, clashes)?;
    let with_late = [given, &of_late].concat();
    Ok(if clashes(&with_late)? { of_late } else { [needed(&with_late, early, clashes)?, of_late].concat() })
}

/// Two or more names with their lines.
fn listed(names: &[Span]) -> String {
    let mut names =
        Vec::from_iter(names.iter().map(|name| format!("`{}` (line {})", name.text(), name.position().line)));
    let last = names.pop().unwrap_or_default();
    format!("{} and {last}", names.join(", "))
}
