//! Counter systems: finite variables and unbounded counters, with Presburger formulas for guards and tests.
//! SMV with `integer`, nets and FAST's automata all lower to a [`Machine`].
//!
//! A machine is kept as it is written, so a net stays sparse and the locations of many processes are not multiplied
//! out. A procedure that wants the rules by location asks for a [`Control`].

mod bounded;
mod cases;
mod classes;
mod control;
mod dynamics;
mod listing;
mod machine;
mod program;
mod relations;
mod reversals;
mod states;
mod successors;
mod translation;
mod turns;

pub use cases::positive;
pub use classes::Class;
pub use control::{Control, Edge, Location};
pub use listing::{Listed, Lister};
pub use machine::{Declaration, Fault, Machine, Quantity, Rule, Sort, Test, Updates};
pub use program::{Leg, Move, Path, Program, Step};
pub use reversals::Reversals;
pub use states::{decode, encode};
pub use successors::Stepper;
pub use translation::{Reading, Translation};
pub use turns::Turns;
