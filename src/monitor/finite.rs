//! Automata that are built in full, as tables.

use std::sync::Arc;

use super::conjunction::Parts;
use super::term::{Probe, Term};
use crate::base::Result;

/// An automaton whose states are terms.
pub(super) enum Finite {
    Nfa(Nfa),
    Dfa(Dfa),
}

/// For each state, where each letter leads.
pub(super) struct Nfa(pub Vec<Vec<(Probe, Term)>>);

impl Nfa {
    pub fn step(&self, state: u32, mut passes: impl FnMut(Probe) -> Result<bool>) -> Result<Parts> {
        let mut next = Parts::new();
        for &(probe, target) in &self.0[state as usize] {
            if passes(probe)? {
                next.push(target);
            }
        }
        Ok(next)
    }
}

/// A node of the tree that sorts model states into letters. The root is the last.
#[derive(Clone, Copy, Debug)]
pub enum Branch {
    /// The state has this letter.
    Letter(usize),
    /// Go on at the first node if the state is in the probe, else at the second.
    Ask(Probe, usize, usize),
}

/// The combinations of some probes that the model has.
#[derive(Debug, Default)]
pub struct Alphabet {
    /// For each letter, the probes that it is in, sorted.
    pub letters: Vec<Vec<Probe>>,
    /// How to tell the letter of a state.
    pub tree: Vec<Branch>,
}

impl Alphabet {
    /// How many states an automaton over it may have before it is minimised.
    pub(super) fn most_states(&self) -> usize {
        const MOST_STEPS: usize = 400_000;
        MOST_STEPS / self.letters.len().max(8)
    }
}

/// A complete automaton over an [`Alphabet`].
pub(super) struct Table {
    pub alphabet: Arc<Alphabet>,
    pub accepts: Vec<bool>,
    /// For each state, where each letter leads.
    pub next: Vec<u32>,
}

impl Table {
    pub fn row(&self, state: usize) -> &[u32] {
        let width = self.alphabet.letters.len();
        &self.next[state * width..][..width]
    }
}

/// A minimal automaton, with the term for each state.
pub(super) struct Dfa {
    pub table: Table,
    pub terms: Vec<Term>,
}

impl Dfa {
    pub fn step(&self, state: u32, mut passes: impl FnMut(Probe) -> Result<bool>) -> Result<Term> {
        let tree = &self.table.alphabet.tree;
        let mut node = tree.len() - 1;
        loop {
            match tree[node] {
                Branch::Letter(column) => return Ok(self.terms[self.table.row(state as usize)[column] as usize]),
                Branch::Ask(probe, yes, no) => node = if passes(probe)? { yes } else { no },
            }
        }
    }
}
