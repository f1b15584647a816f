//! Typed expressions over variables with finite domains: what the solvers solve.
//!
//! Every value is an `i64`: a Boolean is 0 or 1, and an integer or a word is the number it stands for. Only an unsigned
//! word of 64 bits does not fit, and keeps its bits. Every node has a value under every valuation.

mod dag;
mod domain;
mod node;

pub use dag::{Dag, Variable};
pub use domain::{Domain, Type, Word};
pub use node::{Node, NodeId, Op, Test, VarId};
pub(crate) use node::{apply, cast};
