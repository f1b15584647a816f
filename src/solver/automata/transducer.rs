//! Relations on words, as automata over pairs of symbols.

use super::Symbol;
use super::dfa::Dfa;
use super::nfa::Nfa;
use crate::base::{Interner, Result, budget};

/// What one edge of a transducer reads, and what it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair(pub Option<Symbol>, pub Option<Symbol>);

impl Pair {
    /// Its two symbols must be below this.
    pub const SYMBOLS: Symbol = 0xffff;

    /// The symbol that stands for it. Those that read the same are next to each other.
    pub fn code(self) -> Symbol {
        self.0.unwrap_or(Self::SYMBOLS) << 16 | self.1.unwrap_or(Self::SYMBOLS)
    }

    /// The pair that `code` stands for.
    pub fn of(code: Symbol) -> Self {
        let [reads, writes] = [code >> 16, code & 0xffff].map(|it| Some(it).filter(|&it| it < Self::SYMBOLS));
        Self(reads, writes)
    }
}

/// A relation on words. Its automaton reads the codes of [`Pair`]s.
#[derive(Clone, Debug)]
pub struct Transducer(pub Dfa);

impl Transducer {
    /// The edges from `state` that read `symbol`, or nothing: what each writes, and its target.
    pub fn reading(&self, state: u32, symbol: Option<Symbol>) -> impl Iterator<Item = (Option<Symbol>, u32)> {
        let (edges, read) = (self.0.edges(state), symbol.unwrap_or(Pair::SYMBOLS));
        let from = edges[edges.partition_point(|&(code, _)| code >> 16 < read)..].iter();
        from.take_while(move |&&(code, _)| code >> 16 == read).map(|&(code, target)| (Pair::of(code).1, target))
    }

    /// The relation the other way round.
    pub fn inverse(&self) -> Result<Self> {
        let swapped = |&state: &u32, edges: &mut Vec<_>| {
            edges.extend(self.0.edges(state).iter().map(|&(code, target)| (code.rotate_left(16), target)));
            Ok(self.0.accepts(state))
        };
        Ok(Self(Dfa::explore(0, swapped)?))
    }

    /// The words that it makes of those in `set`.
    pub fn image(&self, set: &Dfa) -> Result<Dfa> {
        let (mut image, mut pairs) = (Nfa { initial: vec![0], ..Nfa::default() }, Interner::from_iter([(0, 0)]));
        while let Some(&(state, own)) = pairs.values().get(image.states()) {
            let source = image.add_state(set.accepts(state) && self.0.accepts(own));
            let moves = set.edges(state).iter().map(|&(symbol, next)| (Some(symbol), next)).chain([(None, state)]);
            for (reads, next) in moves {
                budget::tick(4)?;
                for (writes, target) in self.reading(own, reads) {
                    match (writes, pairs.intern((next, target)) as u32) {
                        (Some(symbol), target) => image.add_edge(source, symbol, target),
                        (None, target) => image.add_empty_edge(source, target),
                    }
                }
            }
        }
        image.determinised()
    }

    /// A shortest word in `set` and one outside that it makes of that. Each of its edges must read and write.
    pub fn way_out(&self, set: &Dfa) -> Result<Option<[Vec<Symbol>; 2]>> {
        let (mut triples, mut arrivals, mut at) = (Interner::from_iter([(0, 0, Some(0))]), vec![(0, [0, 0])], 0);
        while let Some(&(before, own, after)) = triples.values().get(at) {
            if set.accepts(before) && self.0.accepts(own) && !after.is_some_and(|after| set.accepts(after)) {
                let back = std::iter::successors(Some(at), |&at| Some(arrivals[at].0)).take_while(|&at| at > 0);
                let path = Vec::from_iter(back.map(|at| arrivals[at].1));
                return Ok(Some([0, 1].map(|side| path.iter().rev().map(|pair| pair[side]).collect())));
            }
            for &(reads, next) in set.edges(before) {
                budget::tick(6)?;
                for (writes, target) in self.reading(own, Some(reads)).filter_map(|it| Some((it.0?, it.1))) {
                    if triples.intern((next, target, after.and_then(|it| set.next(it, writes)))) == arrivals.len() {
                        arrivals.push((at, [reads, writes]));
                    }
                }
            }
            at += 1;
        }
        Ok(None)
    }
}
