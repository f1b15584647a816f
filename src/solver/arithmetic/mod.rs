//! Exact linear arithmetic over the integers and the rationals. Knows no model.
//!
//! Nothing here rounds or wraps, every answer is the same on every machine, and every search is on the budget's clock.
//! [`Simplex`] works over the rationals. [`Solver`] decides formulas over the integers with it. A [`Formula`] is also a
//! set, which `sets` compares, projects and simplifies with that.

mod formula;
mod int;
mod integer;
mod lattice;
mod linear;
mod polyhedron;
mod print;
mod projection;
mod ranges;
mod ratio;
mod sets;
mod simplex;
mod solver;
mod tableau;
#[cfg(test)]
mod tests;
mod theory;

pub(crate) use formula::{Formula, Node};
pub(crate) use int::Int;
pub(crate) use lattice::Lattice;
pub(crate) use linear::{Linear, Point, Variable};
pub(crate) use polyhedron::{Generators, Polyhedron};
pub(crate) use print::{Sort, Symbol};
pub(crate) use ranges::Ranges;
pub(crate) use simplex::{Optimum, Simplex};
pub(crate) use solver::Solver;
