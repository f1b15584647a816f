//! A model checker for Halpern and Shoham's interval temporal logic (HS).

pub mod base;
pub mod checker;
pub mod cli;
pub mod engine;
pub mod evidence;
pub mod logic;
pub mod model;
pub mod monitor;
pub mod report;
pub mod search;
pub mod syntax;
