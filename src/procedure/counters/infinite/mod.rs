//! The infinite runs of a counter program: fair runs, and CTL.

pub mod circulation;
pub mod labelling;
pub mod lassos;
pub mod liveness;
pub mod one_run;
