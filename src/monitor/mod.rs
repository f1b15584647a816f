//! Monitors: automata that read a trace state by state, built only as far as a search takes them.
//!
//! A state of a monitor is a [`Term`] for what is still to be seen, and a step is its derivative. A monitor knows
//! nothing of the model but what a [`Letter`] tells it.

mod automaton;
mod buchi;
mod cache;
mod circuit;
mod compile;
mod conjunction;
mod facts;
mod finite;
mod follower;
mod inference;
mod ltl;
mod minimise;
mod observer;
mod regex;
mod step;
mod subsets;
mod term;
mod watcher;
mod weighing;

pub use automaton::{Automaton, Branching, History, Split, Tracker};
pub use buchi::{Buchi, BuchiMark, Obligation, ObligationId};
pub use circuit::{Start, Wiring};
pub use compile::{Compiled, Surroundings};
pub use finite::{Alphabet, Branch};
pub use follower::{Copies, Follower, Future};
pub use ltl::{Draft, is_future};
pub use observer::{Observer, Values};
pub use step::{Letter, Monitor};
pub use term::{Probe, Term};
pub use watcher::Watcher;
