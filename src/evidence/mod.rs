//! Why an answer is what it is: replayed runs, explanations, and warnings where a pass may mislead.

mod replay;
mod types;

pub use replay::replay;
pub use types::{Evidence, Explanation, Interval, Row, Warning, WarningKind};
