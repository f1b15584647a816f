//! A transition system: typed variables, and rules for the initial states and the steps. Front ends lower to it.
//!
//! # Values
//! They are those of [`crate::solver::expr`]. A symbolic constant is [`FIRST_SYMBOL`] plus its index.
//!
//! # Faults
//! Every node has a value under every valuation. What can go wrong in an expression (a gap in a `case`, a division by
//! zero, a bad index, a value out of range) is a second, Boolean node: see [`Test`]. So all backends agree on it.
//!
//! # Meaning
//! A list of rules is *met* where each one holds. It is *faulty* where each one holds or fails, and some rule fails.
//! All variables and inputs range over their domains.
//! - The initial states are the valuations that meet [`System::initial`].
//! - There is a step from `s` to `t` if some inputs meet [`System::step`] with `s` as current and `t` as next.
//! - The model is in error if `initial` is faulty anywhere, or `step` is faulty with a reachable `s`.
//! - An atom is in error if it fails in a reachable state, or, if it speaks of steps, on a step from one.

mod builder;
mod circuit;
mod clash;
mod definition;
mod dynamics;
mod exact;
mod functions;
mod point;
mod steps;
mod values;

pub(crate) use builder::{Builder, Substitution};
pub(crate) use circuit::SystemCircuit;
pub use definition::{AtomDefinition, FIRST_SYMBOL, Fault, Rule, System};

pub use exact::MAX_INTEGER;

pub use crate::solver::expr::{Dag, Domain, Node, NodeId, Op, Test, Type, VarId, Variable, Word};
