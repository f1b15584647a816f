//! Searches over a model and over its product with an automaton, explicit and symbolic. Knows no formula.

mod space;
pub mod symbolic;

pub use space::{FairSets, Guarded, SetwiseSpace, Space};
