//! What the arithmetic does not have yet.

use crate::base::{Result, Stop};
use crate::solver::arithmetic::{Formula, Point, Variable};

pub trait Pending {
    fn sample(&self) -> Result<Option<Point>> {
        Err(Stop::GaveUp.into())
    }
    fn is_empty(&self) -> Result<bool> {
        Err(Stop::GaveUp.into())
    }
    fn eliminated(&self) -> Result<Formula> {
        Err(Stop::GaveUp.into())
    }
    fn project(&self, _: &[Variable]) -> Result<Formula> {
        Err(Stop::GaveUp.into())
    }
}

impl Pending for Formula {}
