//! Models: Kripke structures, SMV systems, and a reader for each format. Readers take text and do no I/O.

mod any;
mod export;
pub(crate) mod formats;
mod graph;
mod kripke;
mod listing;
pub mod smv;
pub mod system;
mod value;
mod walk;

pub use any::{Description, Model};
pub use formats::Format;
pub use graph::Graph;
pub use kripke::{Builder, Kripke};
pub use listing::Listing;
pub use value::Value;
