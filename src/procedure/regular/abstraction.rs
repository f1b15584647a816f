//! Abstract regular model checking (Bouajjani, Habermehl and Vojnar, 2004), for steps that may change the length.
//!
//! It takes steps on sets of words, and after each it merges the states of the set's automaton that no *predicate* tells
//! apart. So the sets are finitely many, and grow to an invariant or meet the goal. Then the steps are traced back. If
//! they break off, the words that merging wrongly added become a predicate, which keeps them out from then on.

use fixedbitset::FixedBitSet;

use super::product::{Product, Round, run_through};
use crate::base::{Interner, Result, budget};
use crate::solver::automata::{Dfa, Nfa, Symbol, Transducer};

/// How the sets are searched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// From the initial words.
    Forwards,
    /// From the bad words.
    Backwards,
    /// From the initial words, with no merging. That seldom ends in a proof, but finds a run if there is one.
    Exactly,
}

/// One search.
pub struct Refinement {
    way: Way,
    /// The steps in the direction of the search, and against it.
    forth: Transducer,
    back: Transducer,
    goal: Dfa,
    /// The automata of the predicates side by side, with their edges turned round.
    predicates: Reversed,
    /// For each number of steps but the last: all that it reaches and maybe more, and that set with its states merged.
    layers: Vec<(Dfa, Dfa)>,
    /// The same for the last.
    front: Dfa,
}

#[derive(Default)]
struct Reversed {
    accepting: Vec<usize>,
    /// For each state, the symbols and sources of the edges into it, in order.
    sources: Vec<Vec<(Symbol, usize)>>,
}

impl Reversed {
    fn add(&mut self, dfa: &Dfa) {
        let first = self.sources.len();
        self.sources.resize(first + dfa.states(), Vec::new());
        for (source, state) in (first..).zip(0..dfa.states() as u32) {
            self.accepting.extend(dfa.accepts(state).then_some(source));
            dfa.edges(state).iter().for_each(|&(symbol, to)| self.sources[first + to as usize].push((symbol, source)));
        }
        self.sources[first..].iter_mut().for_each(|sources| sources.sort_unstable());
    }

    /// For each of its states, those of `other` that accept some word that it accepts.
    fn meetings(&self, other: &Self) -> Result<Vec<FixedBitSet>> {
        budget::tick(self.sources.len() * (4 + other.sources.len() / 256))?;
        let mut met = vec![FixedBitSet::with_capacity(other.sources.len()); self.sources.len()];
        let ends = self.accepting.iter().flat_map(|&own| other.accepting.iter().map(move |&its| (own, its)));
        let mut pending = Vec::from_iter(ends.filter(|&(own, its)| !met[own].put(its)));
        while let Some((own, its)) = pending.pop() {
            let mut theirs = &other.sources[its][..];
            for &(symbol, source) in &self.sources[own] {
                theirs = &theirs[theirs.partition_point(|edge| edge.0 < symbol)..];
                let same = &theirs[..theirs.partition_point(|edge| edge.0 == symbol)];
                budget::tick(1 + same.len() / 4)?;
                pending.extend(same.iter().filter(|edge| !met[source].put(edge.1)).map(|edge| (source, edge.1)));
            }
        }
        Ok(met)
    }
}

impl Refinement {
    pub fn new(product: &Product, way: Way) -> Result<Self> {
        let (mut ends, mut steps) =
            ([&product.initial, &product.bad], [product.steps.clone(), product.steps.inverse()?]);
        if way == Way::Backwards {
            ends.reverse();
            steps.reverse();
        }
        let ([front, goal], [forth, back], mut predicates) = (ends.map(Dfa::clone), steps, Reversed::default());
        predicates.add(&goal);
        Ok(Self { way, forth, back, goal, predicates, layers: Vec::new(), front })
    }

    /// No run to a bad word has up to so many states.
    pub fn clear_to(&self) -> usize {
        self.layers.len()
    }

    /// Takes one more step, or starts again with one more predicate.
    pub fn round(&mut self, product: &Product) -> Result<Round> {
        let met = self.front.and(&self.goal)?;
        if !met.is_empty() {
            return self.trace_back(met);
        }
        let merged = if self.way == Way::Exactly { self.front.clone() } else { self.merged()? };
        let next = self.forth.image(&merged)?.or(&merged)?;
        if next == merged {
            return Ok(Round::Invariant(if self.way == Way::Backwards { product.complement(&next)? } else { next }));
        }
        self.layers.push((std::mem::replace(&mut self.front, next), merged));
        Ok(Round::Open)
    }

    /// The front, with states merged if they meet the same states of the predicates. It then meets no more predicates
    /// than before, and the goal is one.
    fn merged(&self) -> Result<Dfa> {
        let (mut own, mut kinds) = (Reversed::default(), Interner::default());
        own.add(&self.front);
        let kind = Vec::from_iter(own.meetings(&self.predicates)?.into_iter().map(|met| kinds.intern(met) as u32));
        let mut merged = Nfa { initial: vec![kind[0]], ..Nfa::default() };
        kinds.values().iter().for_each(|_| _ = merged.add_state(false));
        for (state, &source) in (0..).zip(&kind) {
            merged.accepting[source as usize] |= self.front.accepts(state);
            self.front.edges(state).iter().for_each(|&(symbol, to)| merged.add_edge(source, symbol, kind[to as usize]));
        }
        for edges in &mut merged.edges {
            edges.sort_unstable();
            edges.dedup();
        }
        merged.determinised()
    }

    /// Follows the words where the front has `met` the goal back to the start. No earlier layer met it, so a run that
    /// this finds has the fewest steps.
    fn trace_back(&mut self, met: Dfa) -> Result<Round> {
        let mut sets = vec![met];
        while let (Some((exact, merged)), Some(next)) = (self.layers.pop(), sets.last()) {
            let sources = self.back.image(next)?.and(&merged)?;
            let real = sources.and(&exact)?;
            if real.is_empty() {
                self.predicates.add(&sources);
                self.front = self.layers.drain(..).next().map_or(exact, |first| first.0);
                return Ok(Round::Open);
            }
            sets.push(real);
        }
        // Each word of a set has a step into the next, so the run is read from the start.
        let mut words = run_through(&sets, &self.forth)?;
        if self.way != Way::Backwards {
            words.reverse();
        }
        Ok(Round::Run(words))
    }
}
