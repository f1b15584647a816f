//! The tests that span several layers and need to see inside them. `tests/` has those of the program.

mod cross_check;
mod examples;
mod explanations;
mod formats;
mod layers;
mod measure_syntax;
mod passes;
mod plain;
mod property_files;
mod random;
mod smv;
mod tables;
mod warnings;
