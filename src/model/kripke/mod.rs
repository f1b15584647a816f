//! Kripke structures whose states are listed.

mod builder;
mod draft;
mod labels;
mod model;
mod names;
mod structure;
mod system;

pub use builder::Builder;
pub(crate) use draft::Draft;
pub(crate) use labels::Labels;
pub(crate) use names::{Directory, Key, Names};
pub use structure::Kripke;
pub(crate) use structure::no_such_state;
