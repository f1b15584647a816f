//! Checking a spec: each property becomes a question, and each reply an outcome with its evidence and its warnings.

use std::time::Instant;

use super::job::Job;
use super::options::Options;
use super::outcome::{Outcome, Report, UNBOUNDED_SUM, Unchecked};
use super::planning::{self, relative, require_plan, retold};
use super::review::Review;
use super::survey::{ModelSurvey, rests_on_proof, survey};
use crate::base::budget::{self, threads, tuning};
use crate::base::{Error, Result, State, Stop, Warning};
use crate::engine::{Answer, Deadlock, Engine, Trail};
use crate::evidence::{Evidence, Examiner, examine};
use crate::logic::{Claim, Fairness, Needs, Property, Semantics, Spec};
use crate::model::{Form, Model};
use crate::procedure::{
    self, Backend, Finding, Goal, Inquiry, Notebook, Problem, Query, Question, Reply, Sighting, Solved,
};
use crate::reduce::reduce;

/// Checks each property of `spec` on `model`, under the fairness constraints of both. `on_outcome` gets each outcome
/// as soon as it and those before it are known, and the model is known to have no fault in its steps.
///
/// A property that a limit cuts short is [`Answer::Unknown`]. The errors are those of the input. One that bears on only
/// some properties, such as a dead end where they speak of infinite runs, is in [`Report::error`] instead.
pub fn check(model: &Model, spec: &Spec, options: &Options, mut on_outcome: impl FnMut(&Outcome)) -> Result<Report> {
    match check_all(model, spec, options, &mut on_outcome)? {
        (Report { error: Some(error), .. }, false) => Err(error),
        (report, _) => Ok(report),
    }
}

/// The report, and whether an error has left any property its result. If none, `on_outcome` is not called.
pub(super) fn check_all(
    model: &Model,
    spec: &Spec,
    options: &Options,
    on_outcome: &mut dyn FnMut(&Outcome),
) -> Result<(Report, bool)> {
    if spec.properties.is_empty() {
        return Err(
            Error::input("there is nothing to check").with_help("name a property file, or give a formula with -f")
        );
    }
    model.confirm_own(spec)?;
    planning::refuse_the_rest(model, spec, options)?;
    if options.certificates {
        refuse_uncertifiable(model, spec, options)?;
    }
    let spec = &match model.log() {
        Some(_) if options.depth.is_some() => {
            return Err(Error::input("a log is checked in one pass to its end, so it has no depth to search to"));
        }
        Some(_) => spec.clone(),
        None if options.all_violations => return Err(Error::input("only the violations in a log can be listed")),
        None => options.enforce_untimed(|| spec.unrolled())?,
    };
    let (own_timeout, mut options) = (options.limits.timeout, for_engine(spec, options)?.for_model(model));
    if model.0.is_circuit() && options.deadlock == Deadlock::Refuse {
        options.deadlock = Deadlock::Prune;
    }
    let (options, mut fairness) = (&options, model.fairness());
    fairness.justice.extend_from_slice(&spec.fairness.justice);
    fairness.compassion.extend_from_slice(&spec.fairness.compassion);
    if options.enforce_untimed(|| are_traces_paths(model, spec, &fairness, options))? {
        let relabelled = |outcome: &Outcome| Outcome { semantics: Semantics::Trace, ..outcome.clone() };
        let mut options = Options { semantics: Semantics::State, ..options.clone() };
        options.limits.timeout = own_timeout;
        let (report, has_result) = check_all(model, spec, &options, &mut |it| on_outcome(&relabelled(it)))?;
        return Ok((Report { outcomes: report.outcomes.iter().map(relabelled).collect(), ..report }, has_result));
    }
    options.enforce_untimed(|| {
        let claims = Vec::from_iter(spec.properties.iter().map(|property| relative(model, &property.claim)));
        let formulas = claims.iter().flat_map(Claim::formulas).chain(fairness.tests());
        let reduction = options.timed(|| reduce(model.dynamics(), &Needs::of_formulas(formulas, options.semantics)));
        let reduction = budget::stopped(reduction)?.unwrap_or_default();
        let problem = options.problem(reduction.as_ref().map_or(model.dynamics(), |it| it.model()), &fairness);
        let adds_up = |property: &Property| Needs::of(&property.claim, options.semantics).adds_up;
        let adds_up = model.kripke().is_none() && spec.properties.iter().any(adds_up);
        let problem = Problem { adds_up, ..problem };
        let portfolio = &procedure::portfolio(&problem)?;
        let job =
            Job { model, reduction: reduction.as_deref(), fairness: &fairness, options, tick: spec.tick, portfolio };
        let mut results = Results { report: Report::default(), has_result: false, told: 0, on_outcome };
        run(&job, spec, &mut results).map_err(|error| job.lifted(error))?;
        let is_late = |reason: &String| reason.starts_with(&Stop::Timeout.to_string());
        let unknown = results
            .report
            .outcomes
            .iter()
            .filter_map(|it| if let Answer::Unknown(why) = &it.answer { Some(why) } else { None });
        if own_timeout != options.limits.timeout && unknown.chain(&results.report.unverified).any(is_late) {
            results
                .report
                .notes
                .push("a search that may never end stops after a minute; --timeout gives it longer".into());
        }
        Ok((results.report, results.has_result))
    })
}

/// Whether the trace semantics is asked of a counter system, which no procedure has, and comes to the state-based one:
/// every finite run goes on to a fair one, and no formula leaves its interval.
fn are_traces_paths(model: &Model, spec: &Spec, fairness: &Fairness, options: &Options) -> Result<bool> {
    let stays_inside = |property: &Property| Needs::of(&property.claim, Semantics::Trace).stays_inside();
    let is_plain = fairness.tests().next().is_none() && options.reversals.is_none();
    if !(options.semantics == Semantics::Trace
        && model.has_counters()
        && is_plain
        && spec.properties.iter().all(stays_inside))
    {
        return Ok(false);
    }
    let problem = options.problem(model.dynamics(), fairness);
    let has_no_dead_end = || {
        let portfolio = procedure::portfolio(&problem)?;
        let reply = portfolio.ask(&Question::Reach(Goal::DeadEnd))?;
        Ok::<_, Error>(matches!(reply, Reply::Solved(solved) if matches!(solved.solution.finding, Finding::Proved)))
    };
    Ok(budget::stopped(budget::within(tuning().side_question, has_no_dead_end))? == Ok(Some(true)))
}

/// Fails unless an inductive invariant can prove each property.
fn refuse_uncertifiable(model: &Model, spec: &Spec, options: &Options) -> Result<()> {
    if !model.dynamics().form().is_some_and(Form::may_never_end)
        || options.depth.is_some()
        || options.reversals.is_some()
    {
        return Err(Error::input(
            "only a full check of a model with unbounded numbers, a line, a queue or terms gives a certificate",
        ));
    }
    if options.backend != Backend::Auto {
        return Err(
            Error::input("the backends for finite models give no certificate").with_help("leave out `--backend`")
        );
    }
    let is_certifiable = |claim: &Claim| {
        let needs = Needs::of(claim, options.semantics);
        let is_local = needs.stays_inside() && !needs.infinite_runs && !needs.binds;
        is_local && matches!(claim, Claim::Invariant(_) | Claim::Hs(_) | Claim::Possible(_))
    };
    spec.properties.iter().find(|property| !is_certifiable(&property.claim)).map_or(Ok(()), |property| {
        Err(Error::at(&property.span, format!("no inductive invariant proves `{}`", property.name))
            .with_help("invariants have certificates, and so has HS over `B`, `E`, `D` and regexes with no quantifier"))
    })
}

/// `options` with the backend that its engine needs. Refuses what that engine cannot do.
fn for_engine(spec: &Spec, options: &Options) -> Result<Options> {
    if options.engine != Engine::Descriptor {
        return Ok(options.clone());
    }
    let bound = spec.properties.iter().find(|property| matches!(property.claim, Claim::Bound { .. }));
    let refusal = match bound {
        _ if options.semantics != Semantics::State => Error::input("descriptors decide only the state-based semantics"),
        _ if options.backend == Backend::Symbolic => Error::input("descriptors need the states listed, not symbolic"),
        _ if options.backend == Backend::Sat => Error::input("descriptors need the states listed, not a circuit"),
        Some(bound) => Error::at(&bound.span, "descriptors do not keep lengths or counts, so they give no bounds"),
        None => return Ok(Options { backend: Backend::Explicit, ..options.clone() }),
    };
    Err(refusal.with_help("leave out `--engine descriptor`"))
}

/// All that there is to say of one property.
struct Conclusion {
    outcome: Outcome,
    warnings: Vec<Warning>,
    notes: Vec<String>,
    /// The error that withholds its answer.
    error: Option<Error>,
}

/// The report so far.
struct Results<'a> {
    report: Report,
    /// Whether some property has an outcome that no error withholds.
    has_result: bool,
    /// How many outcomes `on_outcome` has had.
    told: usize,
    on_outcome: &'a mut dyn FnMut(&Outcome),
}

impl Results<'_> {
    fn add(&mut self, Conclusion { outcome, warnings, notes, error }: Conclusion) {
        self.has_result |= error.is_none();
        self.report.error = self.report.error.take().or(error);
        self.report.outcomes.push(outcome);
        self.report.warnings.extend(warnings);
        self.report.notes.extend(notes);
    }

    fn tell(&mut self) {
        if self.has_result {
            self.report.outcomes[self.told..].iter().for_each(&mut *self.on_outcome);
            self.told = self.report.outcomes.len();
        }
    }
}

/// A part of a check that can run beside the others.
enum Task<'a> {
    Conclude(&'a Property, Box<Option<(&'a Inquiry, Option<Reply<'a>>)>>),
    Survey,
}

enum Done {
    Concluded(Box<Conclusion>),
    Surveyed(ModelSurvey),
}

fn run(job: &Job, spec: &Spec, results: &mut Results) -> Result<()> {
    let (Job { options, portfolio, .. }, start) = (job, budget::clock());
    results.report.warnings.clone_from(&spec.warnings);
    let is_finite = |claim: &Claim| {
        job.model.log().is_some()
            || !claim.is_about_fair_runs(options.semantics) && !matches!(claim, Claim::Unsupported(_))
    };
    if job.fairness.tests().next().is_some() && spec.properties.iter().any(|property| is_finite(&property.claim)) {
        results.report.notes.push("fairness constraints do not bear on properties of finite traces".into());
    }
    let notebooks = Vec::from_iter(spec.properties.iter().map(|_| Notebook::default()));
    options.progress.notebooks().clone_from(&notebooks);
    let question = |(Property { claim, expect, .. }, notebook): (&Property, Notebook)| {
        let asked = || job.as_invariant(claim).unwrap_or_else(|| relative(job.model, claim));
        let query = || Query { claim: asked(), wants_run: true, listing: options.all_violations.then_some(*expect) };
        let (depth, unshown) = (options.depth, usize::from(job.ends_in_frame(claim)));
        let inquiry = || Inquiry { question: Question::new(query(), options.semantics), depth, unshown, notebook };
        unasked(claim, options).is_none().then(inquiry)
    };
    let questions = Vec::from_iter(spec.properties.iter().zip(notebooks).map(question));
    let replies = portfolio.race(&Vec::from_iter(questions.iter().flatten()))?;
    let work = budget::clock() - start;
    let doubt = require_plan(job, &replies, work)?;
    let mut replies = replies.into_iter();

    let (mut tasks, mut early) = (Vec::new(), Vec::new());
    for (property, question) in spec.properties.iter().zip(&questions) {
        let asked = question.as_ref().map(|question| (question, replies.next().flatten()));
        early.extend(matches!(asked, Some((_, Some(Reply::Solved(_))))).then_some(&property.claim));
        tasks.push(Task::Conclude(property, Box::new(asked)));
    }
    // With the whole space found, the model is quick to survey. Without, a fault may be far out, so no outcome is told
    // before the survey, which goes as far as the outcomes call for.
    let winner = portfolio.winner();
    tasks.extend(winner.map(|_| Task::Survey));
    let perform = |task| match task {
        Task::Conclude(property, asked) => conclude(job, property, *asked).map(|it| Done::Concluded(Box::new(it))),
        Task::Survey => survey(job, spec, &early, work, true).map(Done::Surveyed),
    };
    let mut surveyed = None;
    let in_parallel = winner.is_some_and(|winner| winner.runs_in_parallel(spec.properties.len()));
    threads::in_order(tasks, in_parallel, perform, |done| {
        match done? {
            Done::Concluded(conclusion) => results.add(*conclusion),
            Done::Surveyed(survey) => surveyed = Some(survey),
        }
        if winner.is_some() {
            results.tell();
        }
        Ok::<_, Error>(())
    })?;
    let Report { outcomes, error, .. } = &results.report;
    // To the procedures for counter systems, a step that goes wrong is no step, and so may look like a dead end.
    let must_verify = outcomes.iter().all(Outcome::is_ok)
        || job.model.has_counters() && (error.is_some() || outcomes.iter().any(rests_on_proof));
    surveyed.map_or_else(|| survey(job, spec, &early, work, must_verify), Ok)?.add_to(&mut results.report);
    let Report { outcomes, unverified, .. } = &mut results.report;
    *unverified = unverified.take().or(doubt.filter(|_| outcomes.iter().any(rests_on_proof)));
    results.tell();
    Ok(())
}

/// Why `claim` is put to no procedure, if it is not.
fn unasked<'a>(claim: &'a Claim, options: &Options) -> Option<&'a str> {
    match claim {
        Claim::Unsupported(reason) => Some(reason),
        Claim::Ctl(_) | Claim::CtlStar(_) | Claim::Delay { .. } if options.depth.is_some() => {
            Some("it is decided on all the states, and not by a search to a depth")
        }
        _ => claim.compares_unbounded_sum().then_some(UNBOUNDED_SUM),
    }
}

fn conclude<'a>(
    job: &Job<'a>,
    property: &Property,
    asked: Option<(&Inquiry, Option<Reply<'a>>)>,
) -> Result<Conclusion> {
    let unknown = |reason: String| {
        let outcome = job.outcome(property, Answer::Unknown(reason), job.options.backend);
        Conclusion { outcome, warnings: Vec::new(), notes: Vec::new(), error: None }
    };
    let refused = |error: Error| {
        let reason = if let Error::Input(diagnostic) = &error { diagnostic.message.clone() } else { error.to_string() };
        Conclusion { error: Some(job.lifted(error)), ..unknown(reason) }
    };
    let Some((inquiry, reply)) = asked else {
        return Ok(unknown(unasked(&property.claim, job.options).unwrap_or_default().into()));
    };
    let mut conclusion = match job.portfolio.finish(inquiry, reply)? {
        Reply::Solved(solved) => {
            let left = job.options.limits.timeout.map(|timeout| timeout.saturating_sub(solved.time));
            let time = solved.exploring + solved.time;
            match budget::timed(left, || conclude_solved(job, property, solved)) {
                Err(Error::Stopped(stop)) => {
                    let mut conclusion = unknown(stop.to_string());
                    conclusion.outcome.time = time;
                    conclusion
                }
                Err(error @ Error::Input(_)) => return Ok(refused(error)),
                conclusion => conclusion?,
            }
        }
        Reply::Unsolved(unsolved) => {
            let mut conclusion = unknown(match (unsolved.stop, inquiry.depth) {
                (Some(Stop::GaveUp), Some(depth)) => format!("no run of up to {depth} states was found"),
                (Some(Stop::GaveUp), None) if job.model.has_counters() => {
                    "each procedure that applies to it on this model gave up".into()
                }
                _ => unsolved.reason(),
            });
            conclusion.outcome.backend = job.portfolio.winner().map_or(job.options.backend, |winner| winner.backend());
            conclusion.outcome.time = unsolved.time;
            conclusion
        }
        Reply::Refused(error) => return Ok(refused(error)),
    };
    if let Answer::Unknown(_) = conclusion.outcome.answer {
        add_notes(job, &mut conclusion.outcome, &inquiry.notebook)?;
    }
    Ok(conclusion)
}

/// Gives an undecided `outcome` what is known, with the best run that was seen. A counterexample decides it after all.
fn add_notes(job: &Job, outcome: &mut Outcome, notebook: &Notebook) -> Result<()> {
    let claim = &outcome.property.claim;
    outcome.known = notebook.known();
    let Some(Sighting { value, trail, plan }) = notebook.take_sighting() else { return Ok(()) };
    let answer = value.map_or(Finding::verdict(claim, true), |(_, value)| Answer::Value(value.into()));
    let evidence = job.options.timed(|| {
        let evidence = examine(&job.examiner(Some(claim), 0), &relative(job.model, claim), &answer, &trail, None)?;
        retold(job, claim, &answer, evidence)
    });
    outcome.evidence = budget::stopped(evidence)?.ok().map(|(evidence, _)| job.framed(claim, evidence));
    if outcome.evidence.is_some() && value.is_none() {
        (outcome.answer, outcome.engine, outcome.known) = (answer, plan.into(), Default::default());
        outcome.unchecked.extend([Unchecked::Vacuity, Unchecked::Homogeneity]);
    }
    Ok(())
}

fn conclude_solved(job: &Job, property: &Property, mut solved: Solved) -> Result<Conclusion> {
    let (claim, started, mut notes) = (&property.claim, Instant::now(), Vec::new());
    let mut finding = std::mem::replace(&mut solved.solution.finding, Finding::Ready);
    let recorded = if let Finding::Recorded(_, evidence) = &mut finding { evidence.take() } else { None };
    let is_shown_by_run = matches!(finding, Finding::Found(_) | Finding::Measured(Answer::Unbounded, _));
    let needed = solved.attempt.visible().filter(|_| !is_shown_by_run && job.model.0.planning().is_none());
    let (answer, trail) = finding.answer(claim)?;
    let problem = job.options.problem(job.model.dynamics(), job.fairness);
    let asked = &relative(job.model, claim);
    let trail = trail.map(|trail| procedure::shortened(&problem, asked, trail)).transpose()?;
    let evidence = match trail.map(|trail| evidence(job, asked, &answer, &trail, &mut solved)).transpose()? {
        Some(Err(stop)) => {
            let why = match stop {
                Stop::GaveUp => "variables that do not bear on it take too long to repeat".into(),
                stop => stop.to_string(),
            };
            notes.push(format!("the run for `{}` is not shown: {why}", property.name));
            None
        }
        Some(Ok(evidence)) => {
            let (evidence, note) = retold(job, claim, &answer, evidence)?;
            notes.extend(note.map(|note| format!("in the plan for `{}`, {note}", property.name)));
            Some(evidence)
        }
        None => recorded.map(|it| *it),
    };
    let mut outcome = Outcome {
        evidence,
        needed,
        certificate: if job.options.certificates { solved.attempt.certificate()? } else { None },
        engine: solved.solution.plan.into(),
        symmetry: solved.attempt.swapped(),
        monitor_states: solved.solution.monitor_states,
        time: solved.exploring + solved.time + started.elapsed(),
        ..job.outcome(property, answer, solved.procedure.backend())
    };
    if let Some(evidence) = outcome.evidence.as_ref().filter(|_| outcome.answer == Answer::Fails && !outcome.is_ok()) {
        let hints = job.model.0.hints(&evidence.run, &Needs::of(claim, job.options.semantics).atoms());
        let hints = budget::stopped(hints)?.unwrap_or_default();
        notes.extend(hints.into_iter().map(|hint| format!("the counterexample to {} {hint}", property.name)));
    }
    let warnings = Review::of(job, &mut outcome, &mut solved)?;
    Ok(Conclusion { outcome, warnings, notes, error: None })
}

/// The evidence in `trail`, or the limit that kept it from being lifted to the model itself. Even then it has been
/// confirmed on the reduction, so the answer stands.
fn evidence(
    job: &Job,
    claim: &Claim,
    answer: &Answer,
    trail: &Trail<State>,
    solved: &mut Solved,
) -> Result<Result<Evidence, Stop>> {
    let examiner = job.examiner(Some(claim), solved.work);
    // An attempt at an invariant has not labelled the states.
    let knows_more = job.as_invariant(claim).is_none();
    let mut examine =
        |examiner: &Examiner| examine(examiner, claim, answer, trail, solved.attempt.beyond().filter(|_| knows_more));
    match (budget::stopped(examine(&examiner))?, job.reduction) {
        (Err(stop), Some(reduction)) => {
            let examiner = Examiner { model: reduction.model(), reduction: None, ..examiner };
            examine(&examiner).map(|_| Err(stop))
        }
        (evidence, _) => Ok(Ok(job.framed(claim, evidence?))),
    }
}
