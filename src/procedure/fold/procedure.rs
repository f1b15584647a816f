//! The folds as a member of the portfolio.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::lanes::{Lanes, conclude, value};
use super::plan::{Lane, Plan};
use crate::base::budget::{self, Ticks};
use crate::base::{Error, HashMap, Result, Stop};
use crate::evidence::{Evidence, Findings, excerpt};
use crate::logic::{Claim, Semantics};
use crate::model::{Log, Recording};
use crate::procedure::interface::{Attempt, Procedure, Progress, Stage};
use crate::procedure::problem::{Backend, Problem};
use crate::procedure::question::{Finding, Goal, Info, Query, Question, Solution, Survey};
use crate::procedure::session::lock;

/// Decides every question about a log.
pub struct Fold<'p> {
    problem: &'p Problem<'p>,
    log: &'p Log,
    /// Whether the portfolio has let it take over. Only then does it get all the questions at once.
    has_taken_over: AtomicBool,
    /// What the first pass came to.
    recording: OnceLock<Result<Arc<Recording>, Stop>>,
    /// The queries that it has folded, by their ids, until an attempt takes them.
    folded: Mutex<HashMap<usize, (Plan, Vec<Lane>)>>,
}

impl<'p> Fold<'p> {
    /// Refuses what has no meaning on a log.
    pub fn new(problem: &'p Problem<'p>, log: &'p Log) -> Result<Self> {
        if problem.method.semantics == Semantics::Trace {
            return Err(Error::input("a log is finite, so it has no infinite run for `--semantics trace`"));
        } else if problem.backend == Backend::Symbolic {
            return Err(Error::input("a log has no symbolic form"));
        }
        Ok(Self { problem, log, has_taken_over: false.into(), recording: OnceLock::new(), folded: Mutex::default() })
    }

    fn plan(&self, query: &Query) -> Result<Plan> {
        if let Claim::Ctl(formula) | Claim::CtlStar(formula) = &query.claim {
            let error = Error::at(formula.span(), "a log does not branch, so it takes no `ctl` or `ctlstar`");
            return Err(error.with_help("say it in `ltl`, or pick the other properties with --only"));
        }
        Plan::new(self.problem, self.log, &query.claim, query.listing.flatten(), query.listing.is_some())
    }

    /// Folds `lanes` over the whole log, and keeps what that came to, be it the limit that stopped it.
    fn pass(&self, lanes: &mut Lanes) -> Result<Arc<Recording>> {
        let recording = budget::stopped(self.log.pass(lanes))?.map(Arc::new);
        Ok(self.recording.get_or_init(|| recording).clone()?)
    }

    fn solve(&self, query: &Query) -> Result<Solution> {
        let folded = lock(&self.folded).remove(&id(query));
        let (is_new, (mut plan, mut lanes)) =
            (folded.is_none(), folded.map_or_else(|| self.plan(query).map(|plan| (plan, Vec::new())), Ok)?);
        let recording = self.recording.get().ok_or_else(|| Error::internal("a log was not read"))?.clone()?;
        if is_new {
            // It is a search for a warning. Most of those end with a violation near the start of the log.
            let mut alone = Lanes::default();
            alone.add(self.log, plan);
            let is_settled =
                |it: &Lanes| !query.wants_run && it.lanes[0].iter().any(|lane| it.plans[0].is_settled(lane));
            self.log.play_while(&mut alone, |it| !is_settled(it))?;
            if is_settled(&alone) {
                return Ok(Finding::Found(None).into());
            }
            (plan, lanes) = (alone.plans.remove(0), alone.lanes.remove(0));
        }
        let (answer, found) = conclude(self.problem, self.log, &recording, &mut plan, &mut lanes)?;
        let mut evidence = None::<Evidence>;
        if let Some(&(run, worst)) = found.first().filter(|_| query.wants_run) {
            let is_ranked = matches!(query.claim, Claim::Bound { .. }) && recording.runs.len() > 1;
            let ranked = found.iter().filter(|_| is_ranked).map(|(run, it)| Ok((*run, it.interval, value(it)?)));
            let listed =
                |lane: &Lane| lane.tally.listed.iter().map(|&(start, end)| (start as u64, end as u64)).collect();
            let findings = Findings {
                run,
                interval: worst.interval,
                length: worst.length,
                ranking: ranked.collect::<Result<_>>()?,
                violations: query.listing.map(|_| lanes.iter().map(listed).collect()),
            };
            evidence = Some(excerpt(self.log, recording, &query.claim, findings)?);
        }
        Ok(Solution {
            finding: Finding::Recorded(answer, evidence.map(Box::new)),
            plan: plan.name(),
            monitor_states: plan.states(),
        })
    }

    fn count(&self) -> Result<Info> {
        let recording = self.pass(&mut Lanes::default())?;
        let states = recording.runs.iter().map(|run| num_bigint::BigUint::from(run.2)).sum();
        let runs = num_bigint::BigUint::from(recording.runs.len());
        let (transitions, initial, dead_ends) = (&states - &runs, runs.clone(), runs);
        Ok(Info { states, transitions, initial, dead_ends, rows: Some(recording.rows), ..Info::default() })
    }
}

/// The same for the copies of a query, and for no other while it lives.
fn id(query: &Query) -> usize {
    query.claim.formula().map_or(0, crate::logic::Formula::id)
}

impl Procedure for Fold<'_> {
    fn backend(&self) -> Backend {
        Backend::Explicit
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        Some(Box::new(Folding(self, question.clone())))
    }

    fn explore(&self, _: Ticks) -> Result<Stage> {
        self.has_taken_over.store(true, Relaxed);
        Ok(Stage::Unrivalled)
    }

    fn prepare(&self, questions: &[&Question]) -> Result<()> {
        let (mut lanes, mut ids) = (Lanes::default(), Vec::new());
        budget::timed(self.problem.timeout, || {
            // The attempt at a query that has no plan will say why.
            for query in questions.iter().filter_map(|question| question.query()) {
                self.plan(query).into_iter().for_each(|plan| (lanes.add(self.log, plan), ids.push(id(query))).0);
            }
            if ids.is_empty() { Ok(()) } else { self.pass(&mut lanes).map(drop) }
        })?;
        lock(&self.folded).extend(ids.into_iter().zip(lanes.plans.into_iter().zip(lanes.lanes)));
        Ok(())
    }

    fn runs_in_parallel(&self, attempts: usize) -> bool {
        attempts > 1
    }

    fn recording(&self) -> Option<Arc<Recording>> {
        self.recording.get()?.clone().ok()
    }
}

struct Folding<'a, 'p>(&'a Fold<'p>, Question);

impl Attempt for Folding<'_, '_> {
    fn advance(&mut self, _: Ticks) -> Result<Progress> {
        Ok(match &self.1 {
            _ if !self.0.has_taken_over.load(Relaxed) => Progress::Open(Default::default()),
            question if let Some(query) = question.query() => Progress::Solved(self.0.solve(query)?),
            Question::Survey(Survey::Size) => Progress::Solved(Finding::Counted(Box::new(self.0.count()?)).into()),
            // A pass has met any bad row, and that a log ends is no news.
            Question::Reach(Goal::Fault(_) | Goal::DeadEnd) | Question::Survey(Survey::UnfairState) => {
                Progress::Solved(Finding::Proved.into())
            }
            _ => Progress::Retired,
        })
    }
}
