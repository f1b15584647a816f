//! Checks over plans, which are only some of a model's runs: what is asked in place of a claim, how the run that comes
//! back is shown, and what is to blame if there is no plan.

use super::job::Job;
use super::options::Options;
use crate::base::budget::{self, MILLISECOND, Ticks};
use crate::base::{Error, Result, Run, Span};
use crate::engine::{Answer, Engine, Trail};
use crate::evidence::{Evidence, Examiner, evaluate, examine};
use crate::logic::{Claim, Fairness, Kind, Semantics, Spec};
use crate::model::{Model, Planning};
use crate::procedure::{self, Finding, Portfolio, Question, Reply};

/// The work for whether one rule is needed for a clash, beyond a multiple of what it took to find the clash.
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
    let claim = &planning.on_one_plan(claim);
    let part = |interval: (usize, usize), is_measured: bool| {
        let trail = Trail { interval: is_measured.then_some(interval), ..run.states[..=interval.1].to_vec().into() };
        examine(&examiner, claim, answer, &trail, None)
    };
    let told = match claim {
        Claim::Possible(formula) if matches!(formula.kind(), Kind::Const(true)) => Evidence::default(),
        Claim::Possible(_) => match explanation.as_ref().and_then(|it| it.because.first()) {
            Some(first_part) => part(first_part.interval, false)?,
            None => Evidence::default(),
        },
        Claim::Bound { .. } => {
            let is_marked = |&tick: &usize| examiner.model.holds_in(planning.mark(), &run, tick).is_ok_and(|it| it);
            let interval = interval.map(|it| it.0).zip((0..run.states.len()).find(is_marked));
            let measured = interval.ok_or_else(|| Error::internal("the witness of a bound has no mark"))?;
            if repeated.is_some() { Evidence { interval, ..Evidence::default() } } else { part(measured, true)? }
        }
        _ => {
            let (holds, told) = evaluate(&examiner, claim, &run, None)?;
            Error::confirm(!holds, "a property holds on the plan that was found against it").map(|()| told)?
        }
    };
    // The bars of a plan show all that rows would.
    Ok((Evidence { run, may_be_longer, rows: Vec::new(), ..told }, repeated))
}

/// Fails if the model has plans to speak of, and none. Gives the reason if it is not known whether there is one.
pub(super) fn require_plan(job: &Job, work: Ticks) -> Result<Option<String>> {
    let (Some(planning), start) = (job.model.0.planning(), budget::clock()) else { return Ok(None) };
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

/// The complaint that there is no plan. Each rule in turn is left out for good if the rest still clash, within `work`.
/// If no rule is left, the same is done with the timelines.
fn clash(planning: &dyn Planning, options: &Options, work: Ticks) -> Result<Error> {
    let has_plan = |rules: &[usize], timelines: &[usize]| {
        let ask = || {
            let (part, fairness) = (planning.with_only(rules, timelines)?, Fairness::default());
            let problem = procedure::Problem { variable_order: None, ..options.problem(part.dynamics(), &fairness) };
            has_plan(part.planning().unwrap_or(planning), &procedure::portfolio(&problem)?)
        };
        Ok(budget::stopped::<_, Error>(budget::within(work, ask))?.ok().flatten().and_then(Result::ok))
    };
    let [rules, timelines] = planning.parts();
    let every_timeline = Vec::from_iter(0..timelines.len());
    let (mut kind, mut names, mut found) =
        ("rule", &rules, least(rules.len(), |kept| has_plan(kept, &every_timeline))?);
    if found.0.is_empty() {
        let has_plan = |kept: &[usize]| if kept.is_empty() { Ok(Some(true)) } else { has_plan(&[], kept) };
        (kind, names, found) = ("timeline", &timelines, least(timelines.len(), has_plan)?);
    }
    let (kept, is_least) = (Vec::from_iter(found.0.iter().map(|&index| names[index])), found.1);
    let (message, help) = match (kind, &kept[..]) {
        ("rule", [rule]) => (format!("the rule `{}` cannot be met", rule.text()), "without any rule, there is a plan"),
        ("rule", _) => (format!("the rules {} clash", listed(&kept)), "any fewer of these have a plan"),
        (_, [timeline]) => (
            format!("the timeline `{}` cannot get from a first value to a last", timeline.text()),
            "`->` gives the values that may follow",
        ),
        _ => (format!("the timelines {} cannot end together", listed(&kept)), "their durations allow no common length"),
    };
    let help = if is_least { help } else { "a limit was reached, so fewer may clash too" };
    Ok(Error::at(kept[0], format!("there is no plan: {message}")).with_help(help))
}

/// Some of so many parts that have no plan, as all have none, and whether each is known to be needed for that.
fn least(count: usize, has_plan: impl Fn(&[usize]) -> Result<Option<bool>>) -> Result<(Vec<usize>, bool)> {
    let (mut kept, mut is_least) = (Vec::from_iter(0..count), true);
    for part in (0..count).rev() {
        let rest = Vec::from_iter(kept.iter().copied().filter(|&other| other != part));
        match has_plan(&rest)? {
            Some(false) => kept = rest,
            answer => is_least &= answer.is_some(),
        }
    }
    Ok((kept, is_least))
}

/// Two or more names with their lines.
fn listed(names: &[&Span]) -> String {
    let mut names =
        Vec::from_iter(names.iter().map(|name| format!("`{}` (line {})", name.text(), name.position().line)));
    let last = names.pop().unwrap_or_default();
    format!("{} and {last}", names.join(", "))
}
