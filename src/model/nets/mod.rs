//! Counter systems that are given as rules: mist's `.spec`, FAST's `.fst`, and Petri nets in PNML with the property
//! files of the Model Checking Contest. Each reader gives a [`Machine`](super::counters::Machine).

pub mod contest;
pub mod fast;
mod fast_formulas;
pub mod pnml;
pub mod spec;
mod wording;
mod xml;
