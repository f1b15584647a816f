//! Models: Kripke structures, SMV systems, and a reader for each format. Readers take text and do no I/O.

mod graph;
mod listing;
pub mod smv;

pub use graph::Graph;
pub use listing::Listing;
