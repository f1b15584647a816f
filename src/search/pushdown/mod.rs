//! The states of a pushdown system, as regular sets of words. All answers are exact, though the states may be infinitely
//! many.
//!
//! Every automaton here reads a word backwards, from the bottom of the stack up. What it makes of the part that a call
//! leaves alone then stays the same throughout the call, so any regular test can guard a step.
//!
//! Each search saturates a `graph` of the tops of stacks, with the ways in which each can be popped (Reps, Horwitz and
//! Sagiv 1995). `reached` reads post* off that graph and `backwards` pre* (Bouajjani, Esparza and Maler 1997), `paths`
//! the lightest and heaviest runs, and `lassos` the infinite ones.

mod backwards;
mod exits;
mod graph;
mod languages;
mod lassos;
mod nearby;
mod paths;
mod reached;
mod runs;
mod searches;
mod sets;
mod space;
mod system;

pub use sets::Pushdown;
