//! Building a small term's automaton in full and minimising it, so that equivalent states do not pile up above it.

use std::sync::Arc;

use super::facts::{Facts, mix};
use super::finite::{Alphabet, Branch, Dfa, Finite, Table};
use super::step::{Letter, Monitor};
use super::term::{Node, Probe, Term};
use crate::base::{Interner, Result, budget};
use crate::solver::automata::equivalence_classes;

/// A letter of an [`Alphabet`], by its number and its probes.
struct Column<'a>(u32, &'a [Probe]);

impl Letter for Column<'_> {
    fn key(&self) -> u32 {
        self.0
    }

    fn place(&self) -> u32 {
        self.0
    }

    fn is_in(&mut self, probe: Probe) -> Result<bool> {
        Ok(self.1.binary_search(&probe).is_ok())
    }

    fn ahead(&mut self, _: &mut Monitor, _: Term) -> Result<bool> {
        unreachable!("a term that looks ahead is not minimised")
    }
}

impl Monitor {
    /// Whether `term` is one that [`Self::minimised`] can improve.
    pub fn is_worth_minimising(&self, term: Term) -> bool {
        let minimal = matches!(
            self.terms.node(term),
            Node::True | Node::AtLeast(..) | Node::First(_) | Node::Last(_) | Node::Dfa { .. }
        );
        !minimal && !self.terms.facts[term.index()].looks_ahead
    }

    /// The start of the minimal automaton of `term`, unless it is too large before it is minimised.
    /// `alphabet` must be that of the term's support. Changes the monitor's alphabet to it.
    pub fn minimised(&mut self, term: Term, alphabet: Arc<Alphabet>) -> Result<Option<Term>> {
        let width = alphabet.letters.len();
        self.change_alphabet(Some(width));
        let (mut states, mut next) = (Interner::from_iter([term]), Vec::new());
        while let Some(&state) = states.values().get(next.len() / width) {
            if states.values().len() > alphabet.most_states() {
                return Ok(None);
            }
            for (column, probes) in alphabet.letters.iter().enumerate() {
                next.push(states.intern(self.step(state, &mut Column(column as u32, probes))?) as u32);
            }
            budget::tick(width)?;
        }
        let accepts = states.values().iter().map(|&state| self.terms.accepts(state) == Some(true)).collect();
        self.adopt(&Table { alphabet, accepts, next }).map(Some)
    }

    /// Minimises `table`, makes terms of its states, and gives that of state 0.
    pub(super) fn adopt(&mut self, table: &Table) -> Result<Term> {
        let by_acceptance = table.accepts.iter().map(|&accepts| accepts.into()).collect();
        let (classes, members) = equivalence_classes(by_acceptance, |state| table.row(state).iter().copied())?;
        let row = |&member: &u32| table.row(member as usize).iter().map(|&to| classes[to as usize]);
        let minimal = Table {
            alphabet: table.alphabet.clone(),
            accepts: members.iter().map(|&member| table.accepts[member as usize]).collect(),
            next: members.iter().flat_map(row).collect(),
        };
        let (number, mut terms) = (self.automata.len() as u32, Vec::new());
        for (state, &accepts) in (0..).zip(&minimal.accepts) {
            terms.push(if minimal.row(state as usize).iter().all(|&to| to == state) {
                Term::constant(accepts)
            } else {
                self.terms.push(Node::Dfa { table: number, state }, Facts::opaque(accepts, mix(number + 16, state)))
            });
        }
        let asked = |decision: &Branch| if let Branch::Ask(probe, ..) = decision { Some(*probe) } else { None };
        self.terms.table_probes.push(table.alphabet.tree.iter().filter_map(asked).collect());
        let start = terms[classes[0] as usize];
        self.automata.push(Finite::Dfa(Dfa { table: minimal, terms }));
        Ok(start)
    }
}
