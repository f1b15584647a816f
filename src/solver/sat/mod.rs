//! A SAT solver that works on the budget's clock.
//!
//! It learns clauses from conflicts, as MiniSat and Glucose do, and is made for many small calls: a call can have a
//! clause of its own, and can be kept to the variables that bear on it (Su et al., "Deeply optimizing the SAT solver for
//! the IC3 algorithm", 2025). After a `Stop` it can be called again, and has kept what it learnt.

mod analysis;
mod assignment;
mod database;
mod order;
mod search;
#[cfg(test)]
mod tests;
mod theory;
mod tseitin;

pub use assignment::Lit;
pub use search::Solver;
pub use theory::Theory;
pub use tseitin::Sat;
