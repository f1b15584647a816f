//! Building a small term's automaton in full and minimising it, so that equivalent states do not pile up above it.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashTable;

use super::facts::{Facts, TableFacts, mix};
use super::step::{Letter, Monitor, Table};
use super::term::{Node, Probe, Term, Terms};
use crate::base::{Interner, Result, budget, hash_of};

/// A node of the tree that sorts model states into letters. The root is the last.
#[derive(Clone, Copy, Debug)]
pub enum Decision {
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
    pub tree: Vec<Decision>,
}

/// A minimal automaton.
pub(super) struct Dfa {
    alphabet: Arc<Alphabet>,
    next: Vec<Term>,
}

impl Dfa {
    pub fn step(&self, state: u32, letter: &mut dyn Letter) -> Result<Term> {
        let mut node = self.alphabet.tree.len() - 1;
        loop {
            match self.alphabet.tree[node] {
                Decision::Letter(column) => return Ok(self.next[state as usize * self.alphabet.letters.len() + column]),
                Decision::Ask(probe, yes, no) => node = if letter.passes(probe)? { yes } else { no },
            }
        }
    }
}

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

    /// The start of the minimal automaton of `term`, unless it passes `most` states before it is minimised.
    /// `alphabet` must be that of the term's support. Changes the monitor's alphabet to it.
    pub fn minimised(&mut self, term: Term, alphabet: Arc<Alphabet>, most: usize) -> Result<Option<Term>> {
        let width = alphabet.letters.len();
        self.change_alphabet(Some(width));
        let (mut states, mut next) = (Interner::from_iter([term]), Vec::new());
        while let Some(&state) = states.values().get(next.len() / width) {
            if states.values().len() > most {
                return Ok(None);
            }
            for (column, probes) in alphabet.letters.iter().enumerate() {
                next.push(states.intern(self.step(state, &mut Column(column as u32, probes))?) as u32);
            }
            budget::tick(width)?;
        }
        let accepts: Vec<bool> = states.values().iter().map(|&state| self.terms.accepts(state) == Some(true)).collect();
        let (classes, members) = equivalence_classes(&accepts, &next, width)?;

        let row = |&member: &u32| next[member as usize * width..][..width].iter().map(|&to| classes[to as usize]);
        let next: Vec<u32> = members.iter().flat_map(row).collect();
        let accepts: Vec<bool> = members.iter().map(|&member| accepts[member as usize]).collect();
        let inclusion = Inclusion::new(&accepts, &next, width)?;

        let (table, mut terms) = (self.tables.len() as u32, Vec::new());
        for (state, (row, &accepts)) in (0..).zip(next.chunks(width).zip(&accepts)) {
            let shape = mix(table + 16, if inclusion.is_some() { 0 } else { state });
            let facts = Facts { ordered: inclusion.is_some(), ..Facts::opaque(accepts, shape) };
            let settled = row.iter().all(|&to| to == state);
            terms.push(if settled {
                Term::constant(accepts)
            } else {
                self.terms.push(Node::Dfa { table, state }, facts)
            });
        }
        let asked = |decision: &Decision| if let Decision::Ask(probe, ..) = decision { Some(*probe) } else { None };
        self.terms.tables.push(TableFacts { probes: alphabet.tree.iter().filter_map(asked).collect(), inclusion });
        let next = next.into_iter().map(|to| terms[to as usize]).collect();
        self.tables.push(Table::Dfa(Dfa { alphabet, next }));
        Ok(Some(terms[classes[0] as usize]))
    }
}

/// Moore's partition refinement: the class of each state, and one member of each class.
fn equivalence_classes(accepts: &[bool], next: &[u32], width: usize) -> Result<(Vec<u32>, Vec<u32>)> {
    let mut classes: Vec<u32> = accepts.iter().map(|&accepts| u32::from(accepts)).collect();
    let (mut signatures, mut members, mut seen) =
        (Vec::new(), Vec::<u32>::new(), HashTable::with_capacity(accepts.len()));
    loop {
        budget::tick(accepts.len() + next.len() / 8)?;
        signatures.clear();
        for (&class, row) in classes.iter().zip(next.chunks(width)) {
            signatures.push(class);
            signatures.extend(row.iter().map(|&to| classes[to as usize]));
        }
        let before = members.len();
        members.clear();
        seen.clear();
        let signature = |state: u32| &signatures[state as usize * (width + 1)..][..=width];
        for (state, class) in (0..).zip(&mut classes) {
            let of_class = |&class: &u32| signature(members[class as usize]);
            let entry =
                seen.entry(hash_of(signature(state)), |c| of_class(c) == signature(state), |c| hash_of(of_class(c)));
            *class = *entry.or_insert(members.len() as u32).get();
            if *class as usize == members.len() {
                members.push(state);
            }
        }
        if members.len() == before {
            return Ok((classes, members));
        }
    }
}

/// Which states of a DFA accept all that which others do. A set of copies then needs only its widest members.
#[derive(Debug)]
pub(super) struct Inclusion {
    states: usize,
    /// The pairs, row by row, whose first accepts a word that the second does not.
    excluded: FixedBitSet,
}

impl Inclusion {
    /// Past this many states, the table of pairs costs more than it saves.
    const MOST_STATES: usize = 400;

    fn new(accepts: &[bool], next: &[u32], width: usize) -> Result<Option<Self>> {
        let states = accepts.len();
        if states > Self::MOST_STATES {
            return Ok(None);
        }
        let (mut excluded, mut open) = (FixedBitSet::with_capacity(states * states), Vec::new());
        for (a, b) in (0..states).rev().flat_map(|a| (0..states).rev().map(move |b| (a, b))) {
            if accepts[a] && !accepts[b] { excluded.insert(a * states + b) } else { open.push((a, b)) }
        }
        loop {
            let before = open.len();
            budget::tick(before * width / 8)?;
            open.retain(|&(a, b)| {
                let mut steps = next[a * width..][..width].iter().zip(&next[b * width..][..width]);
                let differs = steps.any(|(&a, &b)| excluded[a as usize * states + b as usize]);
                excluded.set(a * states + b, differs);
                !differs
            });
            if open.len() == before {
                return Ok(Some(Self { states, excluded }));
            }
        }
    }
}

impl Terms {
    /// Which of `terms`, given with their shapes, implies which, if all are states of one DFA with an [`Inclusion`], and have one sign.
    pub(super) fn inclusion_among(&self, terms: &[(u32, Term)]) -> Option<impl Fn(Term, Term) -> bool + use<'_>> {
        let table_of = |term: Term| if let Node::Dfa { table, .. } = self.node(term) { Some(table) } else { None };
        let mut terms = terms.iter().map(|&(_, term)| term);
        let first = terms.next()?;
        let table = table_of(first)?;
        let inclusion = self.tables[table as usize].inclusion.as_ref()?;
        let state = |term: Term| if let Node::Dfa { state, .. } = self.node(term) { state as usize } else { 0 };
        terms.all(|term| table_of(term) == Some(table) && term.is_negated() == first.is_negated()).then_some(
            move |a, b| {
                let (narrow, wide) = if first.is_negated() { (b, a) } else { (a, b) };
                !inclusion.excluded[state(narrow) * inclusion.states + state(wide)]
            },
        )
    }
}
