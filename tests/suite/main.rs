//! The integration tests, as one binary so that they link once.

mod command_line;
mod cross_check;
mod examples;
mod explanations;
mod formats;
mod manual;
mod mona;
mod plain;
mod program;
mod random;
mod smv;
mod theory;
mod warnings;
