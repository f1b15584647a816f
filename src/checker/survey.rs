//! What is asked of the model as a whole in each check: whether it has a fault, and where it may make a pass mislead.

use super::job::Job;
use super::outcome::{Outcome, Report, Unchecked};
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{AtomId, Error, Result, Warning, WarningKind};
use crate::engine::{Answer, Deadlock};
use crate::logic::{Claim, Needs, Past, Property, Spec};
use crate::model::Form;
use crate::procedure::{Finding, Goal, Question, Reply, Survey};

const UNVERIFIED: &str = "the model was not shown to be free of faults";

/// What was found out about the model.
#[derive(Default)]
pub(super) struct ModelSurvey {
    warnings: Vec<Warning>,
    /// See [`Report::error`] and [`Report::unverified`].
    error: Option<Error>,
    unverified: Option<String>,
    is_cut_short: bool,
    note: Option<&'static str>,
    /// For each property, why a fault may bear on it, though it has had an answer.
    doubts: Vec<Option<&'static str>>,
}

impl ModelSurvey {
    pub fn add_to(self, report: &mut Report) {
        report.warnings.extend(self.warnings);
        report.notes.extend(self.note.map(String::from));
        report.error = report.error.take().or(self.error);
        for (outcome, doubt) in report.outcomes.iter_mut().zip(self.doubts) {
            // A finite run was replayed, so it comes before the fault.
            let stands = !rests_on_proof(outcome) && outcome.evidence.as_ref().is_none_or(|it| !it.run.is_infinite());
            if let Some(doubt) = doubt.filter(|_| !stands) {
                (outcome.answer, outcome.evidence, outcome.certificate) = (Answer::Unknown(doubt.into()), None, None);
            }
        }
        let mut decided = report.outcomes.iter_mut().filter(|it| !matches!(it.answer, Answer::Unknown(_))).peekable();
        // With no answer, there is nothing for a fault to put in doubt.
        report.unverified = decided.peek().and(self.unverified);
        decided.filter(|_| self.is_cut_short).for_each(|outcome| outcome.unchecked.insert(0, Unchecked::DeadEnds));
    }
}

/// Whether `outcome` has an answer that speaks of all the model's runs, and that no one run shows.
pub(super) fn rests_on_proof(outcome: &Outcome) -> bool {
    let claim = &outcome.property.claim;
    let is_local = Needs::of(claim, outcome.semantics).stays_on_run()
        && !matches!(claim, Claim::Ctl(_) | Claim::CtlStar(_) | Claim::Delay { .. });
    match &outcome.answer {
        Answer::Unknown(_) => false,
        answer if *answer == Answer::Unbounded || *answer == Finding::verdict(claim, true) => {
            !is_local || outcome.evidence.is_none()
        }
        _ => true,
    }
}

/// Surveys the model after a check that took `work`. The `early` claims were decided on a part of it.
/// If `must_verify`, the search for a fault goes on until a limit is reached.
pub(super) fn survey(job: &Job, spec: &Spec, early: &[&Claim], work: Ticks, must_verify: bool) -> Result<ModelSurvey> {
    let (Job { options, portfolio, .. }, semantics, mut survey) = (job, job.options.semantics, ModelSurvey::default());
    let ask = |question: Question, must_finish: bool| {
        let work = if must_finish || portfolio.winner().is_some() { Ticks::MAX } else { job.warning_work(work, 0) };
        Ok::<_, Error>(budget::stopped(budget::within(work, || portfolio.ask(&question)))?.ok().flatten())
    };
    // The procedures for a counter system leave the faults of atoms to this question, those about steps too.
    let machine = if let Some(Form::Counters(machine)) = job.model.dynamics().form() { Some(machine) } else { None };
    let fairness =
        job.fairness.tests().filter(|_| machine.is_some() && early.iter().any(|it| it.is_about_fair_runs(semantics)));
    let needs = Needs::of_formulas(early.iter().flat_map(|claim| claim.formulas()).chain(fairness), semantics);
    let atoms = if machine.is_some() { needs.atoms() } else { needs.state_atoms };
    match ask(Question::Reach(Goal::Fault(atoms)), must_verify)? {
        Some(Reply::Solved(_)) => {}
        // A fault of a step bears on every property, and that of an atom on those that have it.
        Some(Reply::Refused(error)) => match ask(Question::Reach(Goal::Fault(Vec::new())), machine.is_some())? {
            Some(Reply::Refused(error)) => return Err(error),
            reply => {
                let are_steps_in_doubt = machine.is_some() && !matches!(reply, Some(Reply::Solved(_)));
                survey.error = Some(job.lifted(error));
                let may_fail = |&atom: &AtomId| machine.is_some_and(|machine| machine.atom(atom).fault.is_some());
                let in_doubt = |property: &Property| {
                    let fairness = job.fairness.tests().filter(|_| property.claim.is_about_fair_runs(semantics));
                    let formulas = property.claim.formulas().into_iter().chain(fairness);
                    let has_faulty_test = Needs::of_formulas(formulas, semantics).atoms().iter().any(may_fail);
                    has_faulty_test.then_some("a test of it may go wrong").or(are_steps_in_doubt.then_some(UNVERIFIED))
                };
                survey.doubts = spec.properties.iter().map(in_doubt).collect();
            }
        },
        // A limit stopped the question, but nothing can go wrong in a model that lists its states.
        _ if job.model.kripke().is_some() => {}
        Some(Reply::Unsolved(unsolved)) if must_verify => survey.unverified = Some(unsolved.reason()),
        _ => survey.unverified = Some("the search ended with the properties".into()),
    }

    // Where faults may not be decidable, a verdict would mostly be one of a model that is cut short at them.
    if machine.is_some() && must_verify && survey.unverified.is_some() {
        survey.doubts = vec![Some(UNVERIFIED); spec.properties.len()];
    }

    let claims = || spec.properties.iter().map(|property| &property.claim);
    // Infinite runs refuse a dead end, unless the user said what it means for them and so knows of it.
    let mut is_about_runs = claims().map(|claim| claim.is_about_runs(semantics));
    let is_news =
        if options.deadlock == Deadlock::Refuse { !is_about_runs.any(|it| it) } else { !is_about_runs.all(|it| it) };
    let has_fairness =
        job.fairness.tests().next().is_some() && claims().any(|claim| claim.is_about_fair_runs(semantics));
    let is_program = job.model.program().is_some();
    survey.note = is_program.then_some("the program's integers are taken to be unbounded, so none overflows or wraps");
    // The runs of a program or a plan are meant to end, and those of a circuit are assumed not to.
    let may_end = is_program || job.model.0.planning().is_some() || job.model.0.is_circuit();
    let searches = [
        (is_news && !may_end, Question::Reach(Goal::DeadEnd), WarningKind::DeadEnd),
        (has_fairness, Question::Survey(Survey::UnfairState), WarningKind::Unfair),
    ];
    let least = machine
        .filter(|_| portfolio.winner().is_none())
        .map_or(0, |it| it.rules.len() as Ticks * tuning().dead_end_work);
    let is_affordable = least <= job.warning_work(work, 0);
    for (_, question, kind) in searches.into_iter().filter(|search| search.0) {
        match is_affordable.then(|| ask(question, false)).transpose()?.flatten() {
            Some(Reply::Solved(solved)) => {
                if let Finding::Found(Some(trail)) = solved.solution.finding {
                    let run = options.timed(|| job.shown(None, &trail))?;
                    survey.warnings.push(Warning { run, ..Warning::new(kind, message(kind, trail.states.len())) });
                }
            }
            // The properties of infinite runs have that error too.
            Some(Reply::Refused(_)) => {}
            _ => survey.is_cut_short = true,
        }
    }

    survey
        .warnings
        .extend(portfolio.winner().and_then(|winner| winner.recording()).iter().flat_map(|it| it.warnings.clone()));
    let looks_back = spec.properties.iter().find(|it| Needs::of(&it.claim, semantics).past == Past::AnyHistory);
    let own = options.timed(|| job.model.0.warnings(looks_back.map(|property| &*property.name)));
    match budget::stopped(own)? {
        Ok(warnings) => survey.warnings.extend(warnings),
        Err(_) => survey.is_cut_short = true,
    }
    if survey.is_cut_short && options.full_vacuity {
        survey.warnings.push(Warning::new(Unchecked::DeadEnds.warning(), Unchecked::DeadEnds.cut_short()));
    }
    Ok(survey)
}

/// What is wrong with the last state of a run of `length` states.
fn message(kind: WarningKind, length: usize) -> &'static str {
    match (kind, length) {
        (WarningKind::DeadEnd, _) => {
            "a run can come to a dead end, and a task that is stuck passes every bound on waiting"
        }
        (_, 1) => "no fair run starts in this initial state, so properties of infinite runs are not checked there",
        _ => {
            "a run can come to a state where no fair run goes on, and properties of infinite runs do not see that state"
        }
    }
}
