//! From text to a spec: expands macros and loops, binds names, and refuses what a logic does not allow.

mod arithmetic;
mod binder;
mod collector;
mod events;
mod formula;
mod generic;
mod limits;
mod loops;
mod macros;
mod quantifiers;
mod reader;
mod regex;
mod smv;
mod temporal;
#[cfg(test)]
mod tests;

#[cfg(test)]
pub use limits::{MAX_EXPANSION, MAX_ITERATIONS};
pub use limits::{MAX_NUMBER, MAX_REGEX_LETTERS, MAX_REPETITIONS};
pub use reader::{Loader, SpecReader};
