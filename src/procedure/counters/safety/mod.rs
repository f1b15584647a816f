//! Whether a counter program reaches its goal, and with which values.

pub mod analysis;
pub mod cells;
pub mod optimum;
pub mod pdr;
pub mod race;
pub mod state_equation;
#[cfg(test)]
mod tests;
