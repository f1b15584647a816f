//! Programs on singly linked lists. `c` reads one into a [`Program`], whose states are concrete heaps.
//!
//! For a proof, each heap is folded into one of finitely many shapes, with a counter for the length of each segment
//! (Bardin, Finkel, Lozes and Sangnier 2006; Bouajjani and others 2006). That is a counter machine with every run of the
//! program. One interpreter takes the steps of heaps and of shapes, as its integers are linear terms.

#[cfg(feature = "c")]
pub mod c;
mod drawing;
mod dynamics;
mod execution;
mod fast;
mod folding;
mod front_end;
mod liveness;
mod machine;
mod memory;
mod pattern;
mod program;
mod replay;
mod shapes;

pub use drawing::{Drawing, Node};
pub use dynamics::Moment;
pub use folding::Precision;
pub use machine::Abstraction;
pub use program::Program;
pub use shapes::Shapes;
