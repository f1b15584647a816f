//! What an AIGER file holds.

use std::collections::BTreeMap;

use crate::solver::aig::Signal;
use crate::solver::circuit::Circuit;

/// A circuit with its properties and its names.
#[derive(Clone, Debug, Default)]
pub struct Aiger {
    pub circuit: Circuit,
    pub outputs: Vec<Signal>,
    /// None of these is ever to be true.
    pub bad: Vec<Signal>,
    /// No fair run is to make all the signals of one of these true again and again.
    pub justice: Vec<Vec<Signal>>,
    /// A run is fair if each of these is true again and again.
    pub fairness: Vec<Signal>,
    /// The names of items, by their positions. None has a line end.
    pub symbols: BTreeMap<(Section, usize), String>,
}

/// The kinds of item that can have names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Section {
    Inputs,
    Latches,
    Outputs,
    Bad,
    Constraints,
    Justice,
    Fairness,
}

impl Section {
    /// In the order of the file.
    pub const ALL: [Self; 7] =
        [Self::Inputs, Self::Latches, Self::Outputs, Self::Bad, Self::Constraints, Self::Justice, Self::Fairness];

    /// What stands for it in the symbol table.
    pub fn letter(self) -> char {
        char::from(b"ilobcjf"[self as usize])
    }
}

impl Aiger {
    /// The signal of each item of `section`. A justice property is no one signal.
    pub(super) fn signals(&self, section: Section) -> Vec<Signal> {
        match section {
            Section::Inputs => self.circuit.inputs.clone(),
            Section::Latches => self.circuit.latches.iter().map(|latch| latch.signal).collect(),
            Section::Outputs => self.outputs.clone(),
            Section::Bad => self.bad.clone(),
            Section::Constraints => self.circuit.constraints.clone(),
            Section::Justice => Vec::new(),
            Section::Fairness => self.fairness.clone(),
        }
    }
}
