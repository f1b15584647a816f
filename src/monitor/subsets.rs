//! `<E>` of a minimal automaton, by the subset construction on bits.
//!
//! Each set is closed downwards under the inclusion of its states' languages. Sets that differ only in copies that
//! others cover are then one, so few more states are built than the minimal automaton has.

use smallvec::{SmallVec, smallvec};

use super::finite::{Finite, Table};
use super::step::Monitor;
use super::term::{Node, Term};
use crate::base::{Interner, Result, budget};

/// Past this many states, the table of inclusions costs more than it saves.
const MOST_STATES: usize = 1024;

type Bits = SmallVec<[u64; 4]>;

fn bits(states: usize, has: impl Fn(usize) -> bool) -> Bits {
    let mut bits: Bits = smallvec![0; states.div_ceil(64)];
    (0..states).for_each(|state| bits[state / 64] |= u64::from(has(state)) << (state % 64));
    bits
}

fn meet(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).any(|(a, b)| a & b != 0)
}

impl Monitor {
    /// [`Terms::suffix`](super::term::Terms::suffix) as a minimal automaton, if `term` is one and both are small.
    pub fn minimal_suffix(&mut self, term: Term) -> Result<Option<Term>> {
        let Node::Dfa { table, state: start } = self.terms.node(term) else { return Ok(None) };
        let Finite::Dfa(dfa) = &self.automata[table as usize] else { return Ok(None) };
        let (table, states) = (&dfa.table, dfa.table.accepts.len());
        if states > MOST_STATES {
            return Ok(None);
        }
        let accepts: Vec<bool> = table.accepts.iter().map(|&accepts| accepts != term.is_negated()).collect();
        let included = inclusions(table, &accepts)?;
        let below: Vec<_> = (0..states).map(|wide| bits(states, |narrow| included[narrow * states + wide])).collect();
        let above = |narrow: usize| bits(states, |wide| wide != narrow && included[narrow * states + wide]);
        let (above, accepting) = (Vec::from_iter((0..states).map(above)), bits(states, |state| accepts[state]));

        let (width, empty) = (table.alphabet.letters.len(), bits(states, |_| false));
        let (mut sets, mut next, mut widest) = (Interner::from_iter([empty.clone()]), Vec::new(), Vec::new());
        while let Some(set) = sets.values().get(next.len() / width) {
            if sets.values().len() > table.alphabet.most_states() {
                return Ok(None);
            }
            let is_widest = |&state: &usize| set[state / 64] >> (state % 64) & 1 == 1 && !meet(set, &above[state]);
            widest.clear();
            widest.extend((0..states).filter(is_widest).chain([start as usize]).map(|state| table.row(state)));
            budget::tick(states / 8 + width * (3 + widest.len() / 4))?;
            for letter in 0..width {
                let mut after = empty.clone();
                let words = &mut after[..];
                for row in &widest {
                    words.iter_mut().zip(&below[row[letter] as usize]).for_each(|(word, more)| *word |= more);
                }
                next.push(sets.intern(after) as u32);
            }
        }
        let accepts = sets.values().iter().map(|set| meet(set, &accepting)).collect();
        self.adopt(&Table { alphabet: table.alphabet.clone(), accepts, next }).map(Some)
    }
}

/// For each pair of states, row by row, whether the second accepts all that the first does.
fn inclusions(table: &Table, accepts: &[bool]) -> Result<Vec<bool>> {
    let states = accepts.len();
    let mut included: Vec<bool> = accepts.iter().flat_map(|&a| accepts.iter().map(move |&b| !a || b)).collect();
    let pairs = (0..states as u16).rev().flat_map(|a| (0..states as u16).rev().map(move |b| (a, b)));
    let mut open: Vec<_> =
        pairs.filter(|&(a, b)| a != b && included[usize::from(a) * states + usize::from(b)]).collect();
    loop {
        let before = open.len();
        budget::tick(before * table.alphabet.letters.len() / 10)?;
        open.retain(|&(a, b)| {
            let (a, b) = (usize::from(a), usize::from(b));
            let steps = table.row(a).iter().zip(table.row(b));
            let holds = steps.fold(true, |holds, (&a, &b)| holds & included[a as usize * states + b as usize]);
            included[a * states + b] = holds;
            holds
        });
        if open.len() == before {
            return Ok(included);
        }
    }
}
