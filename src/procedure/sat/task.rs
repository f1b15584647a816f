//! Work on one question that can pause.

use std::task::Poll;

use super::reachability::name;
use crate::base::Result;
use crate::base::budget::Ticks;
use crate::procedure::interface::Progress;
use crate::procedure::known::Known;
use crate::procedure::question::{Finding, Solution};
use crate::solver::circuit::Method;

pub trait Task: Send {
    /// The solution, which is pending if the clock has passed `end` before it is found. It can be asked for again.
    fn poll(&mut self, end: Ticks) -> Poll<Result<Solution>>;

    /// What it has found out while it was pending.
    fn news(&mut self) -> Result<Progress> {
        Ok(Progress::Open(Known::default()))
    }
}

/// What a task gives when `method` has settled its question.
pub fn solved(finding: Finding, method: Method) -> Poll<Result<Solution>> {
    Poll::Ready(Ok(Solution { plan: name(method), ..finding.into() }))
}
