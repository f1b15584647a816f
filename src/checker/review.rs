//! Where the result for one property may mislead. Each warning is exact, and none bears on an answer.

use super::homogeneity::StateByState;
use super::job::Job;
use super::outcome::{Outcome, Unchecked};
use super::planning::relative;
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Result, State, Stop, Warning, WarningKind};
use crate::engine::{Answer, Trail};
use crate::evidence::quote;
use crate::evidence::vacuity::Vacuity;
use crate::logic::{Claim, Formula, Kind, Modality, Quantifier, Relation};
use crate::procedure::{Finding, Question, Reply, Solved, Survey};

/// What setting up one more check costs.
const OVERHEAD: usize = 500;

/// The search for the warnings about one property.
pub(super) struct Review<'a, 'b> {
    job: &'a Job<'a>,
    outcome: &'a mut Outcome,
    solved: &'a mut Solved<'b>,
    found: Vec<Warning>,
}

impl<'a, 'b> Review<'a, 'b> {
    /// The warnings about `outcome`, in which it notes what it could not look at in full.
    pub fn of(job: &'a Job<'a>, outcome: &'a mut Outcome, solved: &'a mut Solved<'b>) -> Result<Vec<Warning>> {
        let (claim, answer, work) = (outcome.property.claim.clone(), outcome.answer.clone(), solved.work);
        // These two matter most, so on a large model they get what a check of it takes.
        let second_check = |floor: Ticks| job.warning_work(work, floor + solved.procedure.simple_work());
        let (homogeneity_work, start_work) = (second_check(0), second_check(tuning().missed_start_work));
        let mut review = Self { job, outcome, solved, found: Vec::new() };
        review.restriction(job.warning_work(work, tuning().side_question))?;
        // Some tasks never wait, so that a property of each task says nothing of one is no news.
        let is_of_task = review.outcome.command.is_some();
        if answer == Answer::NoValue && !is_of_task {
            review.warn(WarningKind::Vacuous, "no interval qualifies, so the bound says nothing".into(), None)?;
        }
        let Some(formula) = claim.formula().filter(|_| !matches!(answer, Answer::Unknown(_))) else {
            return Ok(review.found);
        };
        if claim.is_about_intervals() {
            review.search(Unchecked::Homogeneity, homogeneity_work, |review| review.homogeneity(formula))?;
        }
        if answer != Answer::Holds || is_of_task || matches!(claim, Claim::Possible(_)) {
            return Ok(review.found);
        }
        if let Claim::Hs(_) = claim {
            review.search(Unchecked::Vacuity, start_work, |review| review.missed_start(formula))?;
        }
        review.search(Unchecked::Vacuity, Ticks::MAX, |review| review.vacuity(formula, job.warning_work(work, 0)))?;
        Ok(review.found)
    }

    /// Runs one search within `work`, and notes it if that is cut short.
    fn search(&mut self, what: Unchecked, work: Ticks, search: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let is_complete = budget::stopped(budget::within(work, || search(self)))? == Ok(Some(()));
        if !is_complete && !self.outcome.unchecked.contains(&what) {
            self.outcome.unchecked.push(what);
            if self.job.options.full_vacuity {
                self.warn(what.warning(), what.cut_short(), None)?;
            }
        }
        Ok(())
    }

    fn warn(&mut self, kind: WarningKind, message: String, trail: Option<Trail<State>>) -> Result<()> {
        let property = &self.outcome.property;
        // What has been found is shown, whatever work is left for finding more.
        let run =
            trail.map(|trail| budget::off_the_clock(|| self.job.shown(Some(&property.claim), &trail))).transpose()?;
        self.found.push(Warning {
            property: Some(property.name.clone()),
            run: run.flatten(),
            ..Warning::new(kind, message)
        });
        Ok(())
    }

    /// The answer to the property with `formula` in place of its own.
    fn answer(&mut self, formula: Formula, wants_run: bool) -> Result<(Answer, Option<Trail<State>>)> {
        budget::tick(OVERHEAD)?;
        let claim = self.outcome.property.claim.with_formula(formula);
        let claim = self.job.as_invariant(&claim).unwrap_or_else(|| relative(self.job.model, &claim));
        let question = Question::of(&claim, self.job.options.semantics, wants_run);
        let found = self.job.portfolio.follow_up(self.solved, &question)?.ok_or(Stop::GaveUp)?.answer(&claim)?;
        if let Answer::Unknown(_) = found.0 { Err(Stop::GaveUp.into()) } else { Ok(found) }
    }

    /// Finds out within `work` whether a limit on reversals makes any difference.
    fn restriction(&mut self, work: Ticks) -> Result<()> {
        let Some(restriction) = &mut self.outcome.restriction else { return Ok(()) };
        let question = Question::Survey(Survey::CutOff(self.outcome.property.claim.clone()));
        if let Ok(Some(Reply::Solved(solved))) =
            budget::stopped(budget::within(work, || self.job.portfolio.ask(&question)))?
        {
            restriction.cuts_off = Some(!matches!(solved.solution.finding, Finding::Proved));
        }
        Ok(())
    }

    fn homogeneity(&mut self, formula: &Formula) -> Result<()> {
        let Some(reading) = StateByState::of(formula)? else { return Ok(()) };
        let (answer, trail) = self.answer(reading.formula.clone(), true)?;
        if answer == self.outcome.answer {
            return Ok(());
        }
        let is_invariant = matches!(self.outcome.property.claim, Claim::Hs(_)) && formula.is_state_test();
        let message = reading.message(&self.outcome.answer, &answer, is_invariant);
        self.warn(WarningKind::Homogeneity, message, trail.filter(|_| answer == Answer::Fails))
    }

    fn missed_start(&mut self, formula: &Formula) -> Result<()> {
        for operand in formula.conjuncts().into_iter().filter_map(on_every_suffix) {
            let (skipped, on_those) = match self.job.model.0.planning() {
                Some(_) => {
                    (" or end before the plan", Formula::new(Kind::Everywhere(operand.clone()), operand.span().clone()))
                }
                None => ("", operand.clone()),
            };
            if let (Answer::Fails, trail) = self.answer(on_those, true)? {
                let message = format!(
                    "`[E]` skips the intervals that start at time 0{skipped}, and {} fails on one; `everywhere` tests them too",
                    quote(operand)
                );
                return self.warn(WarningKind::MissesStart, message, trail);
            }
        }
        Ok(())
    }

    /// Tests every premise, and the other parts within `work`.
    fn vacuity(&mut self, formula: &Formula, work: Ticks) -> Result<()> {
        let (mut vacuity, mut idle, is_full) = (Vacuity::new(formula)?, Vec::new(), self.job.options.full_vacuity);
        // The other warnings say more exactly what is wrong with the same parts.
        let is_explained = !self.found.is_empty();
        let mut holds = |variant| Ok(self.answer(variant, false)?.0 == Answer::Holds);
        let mut searched = vacuity.premises(&mut holds, |premise| {
            idle.push(format!("the premise {} never holds where it is tested", quote(premise)));
        });
        if searched.is_ok() && (is_full || idle.is_empty() && !is_explained) {
            let report = |part: &Formula, constant: bool| {
                let at = part.span().position();
                let place = format!("{} (line {}, column {})", quote(part), at.line, at.column);
                idle.push(format!("{place} does not affect the verdict: it holds with `{constant}` there too"));
                is_full
            };
            searched = budget::within(work, || vacuity.parts(holds, report)).and_then(|it| Ok(it.ok_or(Stop::GaveUp)?));
        }
        idle.into_iter().try_for_each(|message| self.warn(WarningKind::Vacuous, message, None)).and(searched)
    }
}

/// The operand of `formula`, if it is `[E]`.
fn on_every_suffix(formula: &Formula) -> Option<&Formula> {
    const BOX: Modality = Modality { quantifier: Quantifier::Forall, relation: Relation::E, inverse: false, times: 1 };
    if let Kind::Modal(BOX, operand) = formula.kind() { Some(operand) } else { None }
}
