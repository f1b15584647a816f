//! The integration tests, as one binary so that they link once.

mod cross_check;
mod plain;
mod random;
