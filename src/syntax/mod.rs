//! nom parsers for formulas, property files and SMV. Knows no model.

pub mod smv;
