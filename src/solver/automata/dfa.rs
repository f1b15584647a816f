//! Minimal deterministic automata.

use std::collections::BTreeMap;
use std::hash::Hash;

use num_bigint::BigUint;

use super::{Symbol, equivalence_classes};
use crate::base::{Graph, Interner, Result, StateId, budget};

/// A regular language, as its minimal automaton, which starts in state 0. An edge that leads to no word is left out,
/// and the states are numbered breadth first. So automata are equal just if their languages are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dfa {
    accepting: Vec<bool>,
    /// Where the edges of each state start, and where the last end.
    starts: Vec<usize>,
    edges: Vec<(Symbol, u32)>,
}

impl Dfa {
    fn without_states() -> Self {
        Self { accepting: Vec::new(), starts: vec![0], edges: Vec::new() }
    }

    fn add_state(&mut self, accepts: bool, edges: impl IntoIterator<Item = (Symbol, u32)>) {
        self.accepting.push(accepts);
        self.edges.extend(edges);
        self.starts.push(self.edges.len());
    }

    /// No word.
    pub fn none() -> Self {
        Self { accepting: vec![false], starts: vec![0; 2], edges: Vec::new() }
    }

    /// Every word over so many `symbols`.
    pub fn all(symbols: usize) -> Self {
        let mut all = Self::without_states();
        all.add_state(true, (0..symbols as Symbol).map(|symbol| (symbol, 0)));
        all
    }

    /// One word.
    pub fn word(word: &[Symbol]) -> Self {
        let mut chain = Self::without_states();
        (1..).zip(word).for_each(|(next, &symbol)| chain.add_state(false, [(symbol, next)]));
        chain.add_state(true, []);
        chain
    }

    /// The language of the deterministic automaton that starts in `start`. `expand` adds the edges of a state to a
    /// list, at most one for each symbol, and says whether the state accepts.
    pub fn explore<K: Hash + Eq>(
        start: K,
        mut expand: impl FnMut(&K, &mut Vec<(Symbol, K)>) -> Result<bool>,
    ) -> Result<Self> {
        let (mut states, mut found, mut edges) = (Interner::from_iter([start]), Self::without_states(), Vec::new());
        while let Some(state) = states.values().get(found.states()) {
            let accepts = expand(state, &mut edges)?;
            budget::tick(10 + 2 * edges.len())?;
            edges.sort_by_key(|edge| edge.0);
            found.add_state(accepts, edges.drain(..).map(|(symbol, to)| (symbol, states.intern(to) as u32)));
        }
        found.minimised()
    }

    /// The length of the shortest word from each state, if it has any.
    fn distances(&self) -> Vec<Option<u32>> {
        let turned = (0..self.states()).flat_map(|from| {
            let targets = self.edges(from as u32).chunk_by(|a, b| a.1 == b.1);
            targets.map(move |edges| (StateId::new(edges[0].1 as usize), StateId::new(from)))
        });
        let backwards = Graph::from_edges(self.states(), turned);
        let mut distances = Vec::from_iter(self.accepting.iter().map(|accepts| accepts.then_some(0)));
        let (mut nearest, mut next) = (Vec::from_iter((0..self.states()).filter(|&state| self.accepting[state])), 0);
        while let Some(&state) = nearest.get(next) {
            for from in backwards.successors(StateId::new(state)) {
                if distances[from.index()].is_none() {
                    distances[from.index()] = distances[state].map(|distance| distance + 1);
                    nearest.push(from.index());
                }
            }
            next += 1;
        }
        distances
    }

    /// Its states must be numbered breadth first. Each class then has the place of its first member.
    fn minimised(self) -> Result<Self> {
        let distances = self.distances();
        if distances[0].is_none() {
            return Ok(Self::none());
        }
        let live = |state: usize| self.edges(state as u32).iter().filter(|edge| distances[edge.1 as usize].is_some());
        // The distances tell the states of a long chain apart at once.
        let mut kinds = Interner::default();
        let kind = |state| kinds.intern((distances[state], Vec::from_iter(live(state).map(|edge| edge.0)))) as u32;
        let first_classes = (0..self.states()).map(kind).collect();
        let (classes, mut members) = equivalence_classes(first_classes, |state| live(state).map(|edge| edge.1))?;
        let dead = members.iter().position(|&member| distances[member as usize].is_none());
        members.retain(|&member| distances[member as usize].is_some());
        let number = |class: u32| class - u32::from(dead.is_some_and(|dead| class as usize > dead));
        let mut minimal = Self::without_states();
        for member in members {
            let edges = live(member as usize).map(|&(symbol, to)| (symbol, number(classes[to as usize])));
            minimal.add_state(self.accepts(member), edges);
        }
        Ok(minimal)
    }

    /// How many states it has.
    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    /// Whether a word may end in `state`.
    pub fn accepts(&self, state: u32) -> bool {
        self.accepting[state as usize]
    }

    /// The edges from `state`, in the order of their symbols.
    pub fn edges(&self, state: u32) -> &[(Symbol, u32)] {
        &self.edges[self.starts[state as usize]..self.starts[state as usize + 1]]
    }

    /// Where `symbol` leads from `state`, if some word goes on so.
    #[inline]
    pub fn next(&self, state: u32, symbol: Symbol) -> Option<u32> {
        let edges = self.edges(state);
        match edges.get(symbol as usize) {
            Some(&(own, to)) if own == symbol => Some(to),
            _ => edges.binary_search_by_key(&symbol, |edge| edge.0).ok().map(|index| edges[index].1),
        }
    }

    /// Whether it has `word`.
    pub fn contains(&self, word: &[Symbol]) -> bool {
        word.iter().try_fold(0, |state, &symbol| self.next(state, symbol)).is_some_and(|state| self.accepts(state))
    }

    /// Whether it has no word.
    pub fn is_empty(&self) -> bool {
        self.edges.is_empty() && !self.accepting[0]
    }

    /// The words for which `keeps` says so, given whether each language has them. It keeps none that both lack.
    fn combine(&self, other: &Self, keeps: fn(bool, bool) -> bool) -> Result<Dfa> {
        Self::explore((Some(0), Some(0)), |&(left, right), edges| {
            for &(symbol, to) in left.map_or(&[][..], |state| self.edges(state)) {
                let beside = right.and_then(|state| other.next(state, symbol));
                edges.extend((beside.is_some() || keeps(true, false)).then_some((symbol, (Some(to), beside))));
            }
            for &(symbol, to) in right.filter(|_| keeps(false, true)).map_or(&[][..], |state| other.edges(state)) {
                edges.extend(left.and_then(|it| self.next(it, symbol)).is_none().then_some((symbol, (None, Some(to)))));
            }
            Ok(keeps(left.is_some_and(|it| self.accepts(it)), right.is_some_and(|it| other.accepts(it))))
        })
    }

    /// The words of both.
    pub fn and(&self, other: &Self) -> Result<Self> {
        self.combine(other, |own, others| own && others)
    }

    /// The words of either.
    pub fn or(&self, other: &Self) -> Result<Self> {
        self.combine(other, |own, others| own || others)
    }

    /// Its words that `other` lacks.
    pub fn minus(&self, other: &Self) -> Result<Self> {
        self.combine(other, |own, others| own && !others)
    }

    /// A shortest of its words that `other` lacks. There is none just if `other` includes it.
    pub fn word_outside(&self, other: &Self) -> Result<Option<Vec<Symbol>>> {
        self.minus(other).map(|outside| outside.shortest())
    }

    /// The first of its shortest words.
    pub fn shortest(&self) -> Option<Vec<Symbol>> {
        let (distances, mut word, mut state) = (self.distances(), Vec::new(), 0);
        for left in (0..distances[0]?).rev() {
            let &(symbol, to) = self.edges(state).iter().find(|edge| distances[edge.1 as usize] == Some(left))?;
            word.push(symbol);
            state = to;
        }
        Some(word)
    }

    /// Up to `most` of its words, the shortest first.
    pub fn first_words(&self, most: usize) -> Result<Vec<Vec<Symbol>>> {
        let (distances, mut words) = (self.distances(), Vec::new());
        // Each prefix is kept as its last symbol and the prefix before. They wait by the shortest word that they start.
        let (mut prefixes, mut waiting) = (Vec::<(Symbol, Option<usize>)>::new(), BTreeMap::new());
        waiting.extend(distances[0].map(|length| (length, vec![(0, 0, None)])));
        while let Some(mut entry) = waiting.first_entry().filter(|_| words.len() < most) {
            let Some((state, length, prefix)) = entry.get_mut().pop() else {
                entry.remove();
                continue;
            };
            budget::tick(5 + 3 * self.edges(state).len())?;
            if self.accepts(state) {
                let backwards = std::iter::successors(prefix, |&at: &usize| prefixes[at].1).map(|at| prefixes[at].0);
                words.push(Vec::from_iter(Vec::from_iter(backwards).into_iter().rev()));
                budget::tick(length as usize)?;
            }
            for &(symbol, to) in self.edges(state).iter().rev() {
                let least = length + 1 + distances[to as usize].unwrap_or_default();
                waiting.entry(least).or_default().push((to, length + 1, Some(prefixes.len())));
                prefixes.push((symbol, prefix));
            }
        }
        Ok(words)
    }

    /// How many words it has, if they are finitely many.
    pub fn count(&self) -> Option<BigUint> {
        self.counts().map(|mut counts| counts.swap_remove(0))
    }

    /// The same from each state.
    pub fn counts(&self) -> Option<Vec<BigUint>> {
        let mut entering = vec![0usize; self.states()];
        self.edges.iter().for_each(|edge| entering[edge.1 as usize] += 1);
        let (mut order, mut next) = (Vec::from_iter((entering[0] == 0).then_some(0)), 0);
        while let Some(&state) = order.get(next) {
            for &(_, to) in self.edges(state) {
                entering[to as usize] -= 1;
                order.extend((entering[to as usize] == 0).then_some(to));
            }
            next += 1;
        }
        let mut counts = vec![BigUint::ZERO; self.states()];
        for &state in order.iter().rev() {
            let onward: BigUint = self.edges(state).iter().map(|edge| &counts[edge.1 as usize]).sum();
            counts[state as usize] = onward + u8::from(self.accepts(state));
        }
        (order.len() == self.states()).then_some(counts)
    }
}
