//! The steps that are known, by term and letter.

use super::term::{Node, Term, Terms};
use crate::base::{HashMap, budget};

pub const UNKNOWN: Term = Term(u32::MAX);

/// What the cache knows of a letter.
#[derive(Clone, Copy)]
pub struct Key {
    pub letter: u32,
    pub unusual: u128,
}

/// The default step of a term: on every letter that agrees with the most common one on the probes that it names.
#[derive(Clone, Copy)]
struct Usual {
    /// The bits of the probes that the term names.
    asks: u128,
    next: Term,
    /// Whether `asks` has been worked out.
    known: bool,
}

#[derive(Default)]
pub struct StepCache {
    /// The width of a row; 0 if the steps are hashed.
    letters: usize,
    /// For each term, 1 more than the start of its row, or 0.
    rows: Vec<u32>,
    dense: Vec<Term>,
    usual: Vec<Usual>,
    sparse: HashMap<(Term, u32), Term>,
    /// The indices of the terms with a row or a usual step.
    touched: Vec<u32>,
}

impl StepCache {
    /// Forgets every step. If there is a number of `letters`, the keys from now on are below it.
    pub fn reset(&mut self, letters: Option<usize>) {
        for term in self.touched.drain(..).map(|term| term as usize) {
            if self.letters == 0 { self.usual[term].next = UNKNOWN } else { self.rows[term] = 0 }
        }
        self.letters = letters.filter(|&letters| letters <= budget::tuning().dense_letters).unwrap_or(0);
        if letters.is_some_and(|letters| letters > self.letters) {
            budget::mark("sparse steps");
        }
        self.dense.clear();
        self.sparse = HashMap::default();
    }

    #[inline]
    pub fn is_sparse(&self) -> bool {
        self.letters == 0
    }

    #[inline(always)]
    pub fn get(&self, term: Term, key: Key) -> Option<Term> {
        let next = if self.is_sparse() {
            let usual = self.usual.get(term.index())?;
            if usual.asks & key.unusual == 0 { usual.next } else { *self.sparse.get(&(term.positive(), key.letter))? }
        } else {
            self.dense[self.rows.get(term.index())?.checked_sub(1)? as usize + key.letter as usize]
        };
        (next != UNKNOWN).then(|| next.negated_if(term.is_negated()))
    }

    /// Records a step of the unsigned `term`.
    pub fn insert(&mut self, terms: &Terms, term: Term, key: Key, next: Term) {
        if !self.is_sparse() {
            return self.insert_dense(terms, term, key.letter, next);
        }
        self.usual.resize(terms.count(), Usual { asks: 0, next: UNKNOWN, known: false });
        if self.asks(terms, term) & key.unusual == 0 {
            self.usual[term.index()].next = next;
            self.touched.push(term.index() as u32);
        } else {
            self.sparse.insert((term, key.letter), next);
        }
    }

    fn insert_dense(&mut self, terms: &Terms, term: Term, letter: u32, next: Term) {
        if self.rows.len() <= term.index() {
            self.rows.resize(terms.count(), 0);
        }
        if self.rows[term.index()] == 0 {
            let Ok(row) = u32::try_from(self.dense.len() + 1) else { return };
            self.rows[term.index()] = row;
            self.touched.push(term.index() as u32);
            self.dense.resize(self.dense.len() + self.letters, UNKNOWN);
        }
        self.dense[self.rows[term.index()] as usize - 1 + letter as usize] = next;
    }

    fn asks(&mut self, terms: &Terms, term: Term) -> u128 {
        if !self.usual[term.index()].known {
            let asks = match terms.node(term) {
                // A skipped state is not looked at, and what follows is another term.
                Node::True | Node::Skip(_) => 0,
                Node::And { .. } => terms.parts(term).iter().fold(0, |asks, &part| asks | self.asks(terms, part)),
                Node::Reaches { scale, .. } => terms.weighed_probes(scale).fold(0, |asks, probe| asks | probe.bit()),
                Node::Iff(a, b) | Node::Chop(a, b) => self.asks(terms, a) | self.asks(terms, b),
                Node::AtLeast(probe, _) | Node::First(probe) | Node::Last(probe) => probe.bit(),
                Node::Suffix(part) | Node::Prefix(part) | Node::Extend(part) => self.asks(terms, part),
                Node::Nfa { .. } | Node::Dfa { .. } => u128::MAX,
            };
            self.usual[term.index()] = Usual { asks, next: UNKNOWN, known: true };
        }
        self.usual[term.index()].asks
    }
}
