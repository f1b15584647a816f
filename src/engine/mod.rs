//! The decision procedures, and the planner that chooses among them.

pub mod descriptor;
