//! Learning the reachable set of a system whose steps keep the length, as Chen, Hong, Lin and Rümmer do (2017).
//!
//! The learner is Angluin's, with Rivest and Schapire's use of a counterexample. Whether a word is reachable is a
//! finite question. A guess is good enough once it is an inductive invariant with no bad word, which may be long before
//! it is right. So this ends if the reachable set is regular, or has a bad word, and often where neither is so.

use super::lengths::Lengths;
use super::product::{Product, Round};
use crate::base::{Error, HashMap, Result, budget};
use crate::solver::automata::{Dfa, Symbol};

/// A table of which prefixes, followed by which suffixes, are reachable.
pub struct Learner {
    pub lengths: Lengths,
    /// They tell the states of the guess apart. The first is the empty word.
    suffixes: Vec<Vec<Symbol>>,
    states: Vec<Guessed>,
}

/// A state of the guess.
struct Guessed {
    /// A word that leads to it.
    prefix: Vec<Symbol>,
    /// For each suffix, whether the prefix with that is reachable.
    row: Vec<bool>,
    /// By symbol: the row of the longer prefix, and the state that has that row.
    edges: Vec<(Vec<bool>, usize)>,
}

impl Learner {
    pub fn new(product: &Product) -> Self {
        let start = Guessed { prefix: Vec::new(), row: Vec::new(), edges: Vec::new() };
        Self { lengths: Lengths::new(product), suffixes: vec![Vec::new()], states: vec![start] }
    }

    /// Makes a guess, and learns from what is wrong with it.
    pub fn round(&mut self, product: &Product) -> Result<Round> {
        self.fill(product)?;
        if self.lengths.run.is_none() {
            let guess = Dfa::explore(0, |&state: &usize, edges: &mut Vec<_>| {
                edges.extend((0..).zip(self.states[state].edges.iter().map(|edge| edge.1)));
                Ok(self.states[state].row[0])
            })?;
            match self.mistake(product, &guess)? {
                Some(word) => self.learn(product, &word)?,
                None => return Ok(Round::Invariant(guess)),
            }
        }
        Ok(self.lengths.run.take().map_or(Round::Open, Round::Run))
    }

    /// Completes the rows, and adds a state for each that no state has.
    fn fill(&mut self, product: &Product) -> Result<()> {
        let Self { lengths, suffixes, states } = self;
        let mut complete = |row: &mut Vec<bool>, prefix: &[Symbol], more: &[Symbol]| {
            budget::tick(3 + row.len() / 16)?;
            for suffix in &suffixes[row.len()..] {
                budget::tick(2 + prefix.len() + suffix.len())?;
                row.push(lengths.has(product, &[prefix, more, suffix])?);
            }
            Ok::<_, Error>(())
        };
        let mut by_row = HashMap::default();
        for (index, Guessed { prefix, row, .. }) in states.iter_mut().enumerate() {
            complete(row, prefix, &[])?;
            by_row.insert(row.clone(), index);
        }
        let mut at = 0;
        while let Some(state) = states.get_mut(at) {
            let (prefix, mut edges) = (state.prefix.clone(), std::mem::take(&mut state.edges));
            edges.resize(product.symbols as usize, (Vec::new(), 0));
            for (symbol, (row, target)) in (0..).zip(&mut edges) {
                complete(row, &prefix, &[symbol])?;
                *target = *by_row.entry_ref(&*row).or_insert_with(|| {
                    let prefix = [&prefix[..], &[symbol]].concat();
                    states.push(Guessed { prefix, row: row.clone(), edges: Vec::new() });
                    states.len() - 1
                });
            }
            states[at].edges = edges;
            at += 1;
        }
        Ok(())
    }

    /// A word that `guess` is wrong about, unless it is a proof. Long words cost most, so this is a short one.
    fn mistake(&mut self, product: &Product, guess: &Dfa) -> Result<Option<Vec<Symbol>>> {
        let (missing, bad) = (product.initial.word_outside(guess)?, guess.and(&product.bad)?.shortest());
        let plain = missing.into_iter().chain(bad).min_by_key(Vec::len);
        let is_shorter = |[from, _]: &[Vec<_>; 2]| plain.as_ref().is_none_or(|word| from.len() < word.len());
        Ok(match product.steps.way_out(guess)?.filter(is_shorter) {
            Some([from, to]) => Some(if self.lengths.has(product, &[&from])? { to } else { from }),
            None => plain,
        })
    }

    /// Adds a suffix of `word` that splits a state. The guess is right about the prefix of the state that all of `word`
    /// leads to, so somewhere it changes the answer to put a state's prefix in place of the word's own.
    fn learn(&mut self, product: &Product, word: &[Symbol]) -> Result<()> {
        let (truth, mut state) = (self.lengths.has(product, &[word])?, 0);
        for (at, &symbol) in word.iter().enumerate() {
            state = self.states[state].edges[symbol as usize].1;
            if self.lengths.has(product, &[&self.states[state].prefix, &word[at + 1..]])? != truth {
                self.suffixes.push(word[at + 1..].to_vec());
                return Ok(());
            }
        }
        Error::confirm(self.lengths.run.is_some(), "a guess is right about the word that was to correct it")
    }
}
