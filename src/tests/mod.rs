//! The tests that span several layers and need to see inside them. `tests/` has those of the program.

mod aiger;
mod breadth_first;
mod case;
mod cross_check;
mod definitions;
mod examples;
mod explanations;
mod formats;
mod lassos;
mod layers;
mod logs;
mod measure_syntax;
mod measures;
mod one_counter;
mod partial;
mod passes;
mod plain;
mod portfolio;
mod property_files;
mod random;
mod refinement;
mod sat;
mod smv;
mod tables;
mod warnings;
mod work;
