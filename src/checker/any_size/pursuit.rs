//! Deciding one result for all sizes: the search of the sizes and the abstractions take turns, by their counted work.

use super::families::Family;
use super::proofs::{Ladder, Proof, Prover, Rung};
use super::sizes::{Checked, Models, Try, passes, settles};
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Error, Result, Stop, Warning, WarningKind};
use crate::checker::options::Options;
use crate::checker::outcome::{Outcome, Report};
use crate::logic::Claim;
use crate::procedure::Finding;
use crate::reduce::network::Query;

/// A warning of vacuity is dropped if one of so many sizes does not have it.
const WARNING_SIZES: i64 = 8;

/// What has been found out about the model itself.
#[derive(Default)]
pub(super) struct Health {
    /// A proof shows that the sizes from this one up have no fault, and each size up to that one has been searched.
    pub sound_from: Option<i64>,
    pub searched_to: Option<i64>,
    /// Each size from this one up has an initial state.
    pub starts_from: Option<i64>,
    pub has_no_dead_end: bool,
    /// The warnings about the model, each with the first size that has it.
    pub remarks: Vec<Checked>,
}

impl Health {
    /// Whether the search has come up to the sizes `from` which on something is proved.
    pub fn meets(&self, from: Option<i64>) -> bool {
        from.zip(self.searched_to).is_some_and(|(from, to)| from <= to + 1)
    }

    fn note(&mut self, checked: &mut Checked) {
        self.searched_to = self.searched_to.max(checked.report.error.is_none().then_some(checked.size));
        let is_known = |warning: &Warning| {
            let mut known = self.remarks.iter().flat_map(|remark| &remark.report.warnings);
            known.any(|known| known.kind == warning.kind && (known.run.is_some() || known.message == warning.message))
        };
        let mut report = Report::default();
        report
            .warnings
            .extend(checked.report.warnings.extract_if(.., |it| it.property.is_none()).filter(|it| !is_known(it)));
        self.remarks.extend((!report.warnings.is_empty()).then(|| Checked {
            size: checked.size,
            model: checked.model.clone(),
            report,
        }));
    }
}

/// One of the generic properties of a family, and the abstractions that are tried for it.
struct Goal<'a> {
    query: &'a Query,
    /// Each with the work that it has had, and that which the others get first.
    ladders: Vec<(Ticks, Ticks, Ladder)>,
    proofs: Vec<Proof>,
    /// Whether an abstraction has been finished.
    has_finished: bool,
}

impl Goal<'_> {
    /// The least that the work of a ladder counts as, and the number of that ladder.
    fn next_turn(&self) -> Option<(Ticks, usize)> {
        let open = self.ladders.iter().enumerate().filter(|(_, it)| !matches!(it.2, Ladder::Ended));
        open.map(|(number, (spent, delay, ladder))| (ladder.cost(*spent) + delay, number)).min()
    }
}

/// How a pursuit has ended.
pub(super) enum End {
    /// The best size has the answer, or an error.
    Found,
    /// No size is worse than the best, by this method.
    Proved(&'static str),
    /// The bound grows with the size.
    Unbounded,
    Unknown(String),
}

pub(super) struct Pursuit<'a, 'm> {
    pub models: &'a mut Models<'m>,
    pub prover: Option<&'a mut Prover>,
    pub health: &'a mut Health,
    pub options: &'a Options,
    /// With none, the model's own health is sought.
    pub family: Option<&'a Family>,
    /// The first size with the worst outcome so far.
    pub best: Option<Checked>,
    /// The next size to search.
    pub next: i64,
}

impl<'a> Pursuit<'a, '_> {
    /// Goes on until there is an answer or a limit. With no `queries`, the sizes are only searched.
    pub fn run(&mut self, queries: &'a [Query]) -> Result<End> {
        let goal = |query| {
            let ladders = self.prover.iter().flat_map(|prover| Ladder::all(&prover.network, query));
            Goal {
                query,
                ladders: ladders.map(|(delay, ladder)| (0, delay, ladder)).collect(),
                proofs: Vec::new(),
                has_finished: false,
            }
        };
        let (mut goals, mut searching, mut beyond) = (Vec::from_iter(queries.iter().map(goal)), 0, None);
        loop {
            let is_shown = |goal: &Goal| self.proof(goal).is_some();
            let open = goals.iter().position(|goal| !is_shown(goal));
            let is_brief = beyond.is_some() || searching > tuning().brief_search;
            let needed = goals.iter().filter_map(|goal| self.proof(goal)).map(|proof| self.size_of(proof.cells)).max();
            let is_proved = open.is_none() && needed.is_some_and(|needed| needed <= self.next);
            if let Some(proof) =
                goals.first().and_then(|goal| self.proof(goal)).filter(|_| is_proved && (is_brief || self.is_quiet()))
            {
                return Ok(End::Proved(proof.engine));
            }
            // The search waits for a first abstraction. Once that has proved nothing, a failure is the more likely.
            let is_doubted = self.family.is_some() && open.is_some_and(|open| goals[open].has_finished);
            let search_cost = if is_doubted { searching / 2 } else { tuning().proof_lead + 4 * searching };
            let goal = open.map(|open| &mut goals[open]).filter(|_| self.next > self.models.least || beyond.is_some());
            let turn = goal.and_then(|goal| Some((goal.next_turn()?, goal)));
            let start = budget::clock();
            let end = match (turn, &beyond) {
                (Some(((cost, ladder), goal)), _) if beyond.is_some() || cost <= search_cost => {
                    self.climb(goal, ladder)
                }
                (.., Some(reason)) => return Ok(End::Unknown(String::clone(reason))),
                (None, ..) if self.family.is_none() && is_brief && self.health.sound_from.is_none() => {
                    return Ok(End::Unknown("no proof was found".into()));
                }
                (ladder, ..) => {
                    let is_alone =
                        ladder.is_none() && !is_proved && self.family.is_some() || self.next == self.models.least;
                    let end =
                        self.search(if is_alone { Ticks::MAX } else { searching + tuning().brief_search }, &mut beyond);
                    searching += 1 + budget::clock() - start;
                    end
                }
            };
            match budget::stopped(end)? {
                Ok(None) => {}
                Ok(Some(end)) => return Ok(end),
                Err(Stop::Memory) if beyond.is_none() => beyond = Some(Stop::Memory.to_string()),
                Err(stop) => return Ok(End::Unknown(stop.to_string())),
            }
        }
    }

    fn size_of(&self, cells: i64) -> i64 {
        self.prover.as_ref().map_or(i64::MAX, |prover| cells - prover.network.terms.least + self.models.least)
    }

    fn outcome(&self) -> Option<&Outcome> {
        self.best.as_ref()?.report.outcomes.first()
    }

    /// A proof that no size which it speaks of is worse than the best so far.
    fn proof<'g>(&self, goal: &'g Goal) -> Option<&'g Proof> {
        let suffices = |proof: &&Proof| match (&proof.answer, self.outcome(), &goal.query.claim) {
            _ if self.family.is_none() => true,
            (Some(limit), Some(best), Some(claim @ Claim::Bound { .. })) => !passes(claim, limit, &best.answer),
            (Some(answer), Some(_), Some(claim)) => *answer == Finding::verdict(claim, false),
            _ => false,
        };
        goal.proofs.iter().filter(suffices).min_by_key(|proof| proof.cells)
    }

    /// Whether more sizes would tell nothing about the warnings.
    fn is_quiet(&self) -> bool {
        let mut warnings = self.best.iter().flat_map(|best| &best.report.warnings);
        let has_warnings = warnings.any(|warning| warning.kind == WarningKind::Vacuous);
        match self.family {
            Some(_) => !has_warnings || self.next >= self.models.least + WARNING_SIZES,
            None => self.health.has_no_dead_end && self.health.starts_from.is_some_and(|from| from <= self.next),
        }
    }

    /// Gives a turn to the ladder of `goal` with that number.
    fn climb(&mut self, goal: &mut Goal, ladder: usize) -> Result<Option<End>> {
        let (Some(prover), (spent, _, ladder)) = (&mut self.prover, &mut goal.ladders[ladder]) else { return Ok(None) };
        let (start, work) = (budget::clock(), tuning().proof_lead.max(*spent / 2));
        let rung = budget::within(work, || ladder.climb(prover, goal.query, self.options));
        *spent += 1 + budget::clock() - start;
        goal.has_finished |= matches!(rung, Ok(Some(_)));
        match rung {
            Ok(Some(Rung::Proved(proof))) => {
                let from = self.size_of(proof.cells);
                if goal.query.has_each_size {
                    self.health.sound_from = self.health.sound_from.into_iter().chain([from]).min();
                    self.health.has_no_dead_end |= proof.has_no_dead_end;
                }
                goal.proofs.push(proof);
            }
            Ok(Some(Rung::Unbounded)) => return Ok(Some(End::Unbounded)),
            Ok(_) => {}
            Err(Error::Stopped(Stop::Memory)) => *ladder = Ladder::Ended,
            Err(error) => return Err(error),
        }
        Ok(None)
    }

    fn search(&mut self, work: Ticks, beyond: &mut Option<String>) -> Result<Option<End>> {
        let mut checked = match self.models.check(self.next, self.family, work, self.options)? {
            Try::Done(checked) => *checked,
            Try::Cut => return Ok(None),
            Try::Beyond(reason) => return Ok(beyond.replace(reason).and(None)),
        };
        self.health.note(&mut checked);
        let outcome = checked.report.outcomes.first();
        if checked.report.error.is_some() || outcome.is_some_and(settles) {
            self.best = Some(checked);
            return Ok(Some(End::Found));
        }
        self.next += 1;
        match (outcome, &mut self.best) {
            (None, _) => {}
            (Some(new), Some(best)) if !passes(&new.property.claim, &new.answer, &best.report.outcomes[0].answer) => {
                let has_too = |warning: &Warning| checked.report.warnings.iter().any(|it| it.kind == warning.kind);
                best.report.warnings.retain(has_too);
            }
            _ => self.best = Some(checked),
        }
        Ok(None)
    }
}
