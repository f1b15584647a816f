//! Decides the properties of a log in one pass over its rows.
//!
//! Each property is cut into *stretches*, in which none of its own atoms changes, and is folded over those. So it costs
//! nothing where other atoms change, and a stretch costs about the same however many ticks it has. A property gets the
//! first of these that takes it:
//!
//! | | takes | keeps |
//! |---|---|---|
//! | `signals` | LTL | what is still open |
//! | `windows` | counts and the two ends of an interval, with any measure | the stretches in a window |
//! | `sweep` | the monitor of nearly any formula | its copies; with `A` or `~B`, the stretches |
//! | `chain` | the rest, by the general engines | each tick |

mod cases;
mod chain;
mod counter;
mod lanes;
mod live;
mod plan;
mod procedure;
mod search;
mod signals;
mod sweep;
mod tally;
mod weights;
mod windows;

pub use live::LiveFold;
pub use procedure::Fold;
