//! The syntax of SMV.
