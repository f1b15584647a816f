//! Several properties on the runs of one log.

use super::plan::{Found, Lane, Plan};
use crate::base::{AtomId, Error, Result};
use crate::engine::{Answer, Bound};
use crate::logic::{Claim, Extremum, Rational};
use crate::model::{Listener, Log, Recording};
use crate::procedure::problem::Problem;

/// Folds each property where one of its atoms changes.
#[derive(Default)]
pub struct Lanes {
    pub plans: Vec<Plan>,
    /// For each atom, the plans that ask about it.
    watchers: Vec<Vec<usize>>,
    /// For each plan, its lane on each run.
    pub lanes: Vec<Vec<Lane>>,
}

impl Lanes {
    pub fn add(&mut self, log: &Log, plan: Plan) {
        self.watchers.resize(log.atom_count(), Vec::new());
        plan.atoms().for_each(|atom| self.watchers[atom.index()].push(self.plans.len()));
        self.plans.push(plan);
        self.lanes.push(Vec::new());
    }
}

#[inline(always)]
fn lane<'a>(plan: &Plan, lanes: &'a mut Vec<Lane>, run: usize) -> &'a mut Lane {
    if lanes.len() <= run {
        lanes.resize_with(run + 1, || plan.lane());
    }
    &mut lanes[run]
}

impl Listener for Lanes {
    #[inline]
    fn change(&mut self, run: usize, position: u64, letter: &[u64], atom: AtomId) -> Result<()> {
        for &index in self.watchers.get(atom.index()).into_iter().flatten() {
            let plan = &mut self.plans[index];
            plan.fold(lane(plan, &mut self.lanes[index], run), position, letter)?;
        }
        Ok(())
    }

    fn reach(&mut self, run: usize, position: u64, letter: &[u64], is_end: bool) -> Result<()> {
        for (plan, lanes) in self.plans.iter_mut().zip(&mut self.lanes) {
            let lane = lane(plan, lanes, run);
            plan.fold(lane, position, letter)?;
            plan.flush(lane, is_end);
        }
        Ok(())
    }
}

/// The answer to the claim of `plan` once its `lanes` have ended, and what was found on each run, the worst first.
pub fn conclude(
    problem: &Problem,
    log: &Log,
    recording: &Recording,
    plan: &mut Plan,
    lanes: &mut [Lane],
) -> Result<(Answer, Vec<(usize, Found)>)> {
    let mut found = Vec::new();
    for (run, (lane, &(.., length))) in lanes.iter_mut().zip(&recording.runs).enumerate() {
        found.extend(plan.conclude(problem, log, lane, length)?.map(|found| (run, found)));
    }
    match plan.claim {
        Claim::Bound { extremum: Extremum::Max, .. } => found.sort_by_key(|(_, it)| std::cmp::Reverse(it.value)),
        Claim::Bound { .. } => found.sort_by_key(|(_, it)| it.value),
        _ => found.sort_by_key(|(_, it)| it.length),
    }
    let answer = match (&plan.claim, found.first()) {
        _ if let Some(reason) = &plan.obstacle => return Ok((Answer::Unknown(reason.clone()), Vec::new())),
        (Claim::Bound { .. }, Some((_, worst))) => value(worst)?,
        (Claim::Bound { .. }, None) => Answer::NoValue,
        (claim, worst) if worst.is_some() == matches!(claim, Claim::Possible(_)) => Answer::Holds,
        _ => Answer::Fails,
    };
    Ok((answer, found))
}

/// The value of a bound on one run.
pub fn value(found: &Found) -> Result<Answer> {
    let [above, below] = [found.value.numer(), found.value.denom()].map(|&part| i64::try_from(part).ok());
    let value = above
        .zip(below)
        .map(|(above, below)| Answer::Value(Bound { value: Rational::new(above, below), attained: true }));
    value.ok_or_else(|| Error::input("the value of a bound has more than 63 bits"))
}
