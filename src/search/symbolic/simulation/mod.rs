//! Whether one system simulates another, and if not, what tells them apart.
//!
//! Each diagram is a set of pairs of a concrete and an abstract state. A step of one system leaves the other as it is.

mod game;
mod inclusion;
mod pairs;

pub use game::{Distinction, Game};
pub use pairs::{Pairs, Unlike};
