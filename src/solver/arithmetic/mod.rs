//! Exact linear arithmetic over the integers and the rationals. Knows no model.
//!
//! Nothing here rounds or wraps, every answer is the same on every machine, and every search is on the budget's clock.

mod formula;
mod int;
mod linear;
mod ratio;

pub(crate) use formula::{Formula, Node};
pub(crate) use int::Int;
pub(crate) use linear::{Linear, Point, Variable};
pub(crate) use ratio::Ratio;
