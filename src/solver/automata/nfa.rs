//! Nondeterministic automata, with edges that read nothing.

use super::{Dfa, Regex, Symbol};
use crate::base::{HashSet, Result, budget};

/// An automaton whose states are numbered from 0.
#[derive(Clone, Debug, Default)]
pub struct Nfa {
    /// Where a word may start.
    pub initial: Vec<u32>,
    /// Whether a word may end in each state.
    pub accepting: Vec<bool>,
    /// The edges from each state.
    pub edges: Vec<Vec<(Symbol, u32)>>,
    /// Those that read nothing.
    pub empty_edges: Vec<Vec<u32>>,
}

impl Nfa {
    /// The automaton of the words that `regex` matches.
    pub fn of(regex: &Regex) -> Result<Self> {
        let mut nfa = Self::default();
        let start = nfa.add_state(false);
        let end = nfa.add_regex(start, regex)?;
        (nfa.initial, nfa.accepting[end as usize]) = (vec![start], true);
        Ok(nfa)
    }

    /// Thompson's construction: adds paths from `from` that read `regex`, and gives their end. None returns to `from`.
    fn add_regex(&mut self, from: u32, regex: &Regex) -> Result<u32> {
        budget::tick(5)?;
        match regex {
            Regex::Letter(symbols) => {
                budget::tick(symbols.len() / 4)?;
                let end = self.add_state(false);
                self.edges[from as usize].extend(symbols.iter().map(|&symbol| (symbol, end)));
                Ok(end)
            }
            Regex::Sequence(parts) => parts.iter().try_fold(from, |at, part| self.add_regex(at, part)),
            Regex::Choice(parts) => {
                let end = self.add_state(false);
                for part in parts {
                    let at = self.add_regex(from, part)?;
                    self.add_empty_edge(at, end);
                }
                Ok(end)
            }
            &Regex::Repeat(ref part, least, most) => {
                let mut at = (0..least).try_fold(from, |at, _| self.add_regex(at, part))?;
                let end = self.add_state(false);
                self.add_empty_edge(at, end);
                for _ in least..most.unwrap_or(least + 1) {
                    at = self.add_regex(if most.is_some() { at } else { end }, part)?;
                    self.add_empty_edge(at, end);
                }
                Ok(end)
            }
        }
    }

    /// How many states it has.
    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    /// Adds a state without edges.
    pub fn add_state(&mut self, accepts: bool) -> u32 {
        self.accepting.push(accepts);
        self.edges.push(Vec::new());
        self.empty_edges.push(Vec::new());
        self.states() as u32 - 1
    }

    /// Adds an edge.
    pub fn add_edge(&mut self, from: u32, symbol: Symbol, to: u32) {
        self.edges[from as usize].push((symbol, to));
    }

    /// Adds an edge that reads nothing.
    pub fn add_empty_edge(&mut self, from: u32, to: u32) {
        self.empty_edges[from as usize].push(to);
    }

    /// Adds to `states` those that empty edges lead to, and sorts them.
    pub fn close(&self, states: &mut Vec<u32>) {
        if states.iter().any(|&state| !self.empty_edges[state as usize].is_empty()) {
            let (mut seen, mut next) = (HashSet::from_iter(states.iter().copied()), 0);
            while let Some(&state) = states.get(next) {
                states.extend(self.empty_edges[state as usize].iter().filter(|&&to| seen.insert(to)));
                next += 1;
            }
        }
        states.sort_unstable();
        states.dedup();
    }

    /// The states in which a word may start, with those that empty edges lead to.
    pub fn start(&self) -> Vec<u32> {
        let mut states = self.initial.clone();
        self.close(&mut states);
        states
    }

    /// Where `symbol` leads from `states`.
    pub fn next(&self, states: &[u32], symbol: Symbol) -> Vec<u32> {
        let edges = states.iter().flat_map(|&state| &self.edges[state as usize]);
        let mut next = Vec::from_iter(edges.filter(|edge| edge.0 == symbol).map(|edge| edge.1));
        self.close(&mut next);
        next
    }

    /// Whether a word may end in one of `states`.
    pub fn accepts(&self, states: &[u32]) -> bool {
        states.iter().any(|&state| self.accepting[state as usize])
    }

    /// Whether it accepts `word`.
    pub fn contains(&self, word: &[Symbol]) -> bool {
        self.accepts(&word.iter().fold(self.start(), |states, &symbol| self.next(&states, symbol)))
    }

    /// Whether it has no word.
    pub fn is_empty(&self) -> bool {
        let (mut pending, mut is_seen) = (self.initial.clone(), vec![false; self.states()]);
        while let Some(state) = pending.pop().map(|state| state as usize) {
            if !std::mem::replace(&mut is_seen[state], true) {
                pending.extend(self.edges[state].iter().map(|edge| &edge.1).chain(&self.empty_edges[state]));
            }
        }
        !is_seen.iter().zip(&self.accepting).any(|(is_seen, accepts)| *is_seen && *accepts)
    }

    /// The automaton of its words read backwards.
    pub fn reversed(&self) -> Self {
        let mut reversed = Self::default();
        for (state, &accepts) in (0..).zip(&self.accepting) {
            reversed.add_state(false);
            reversed.initial.extend(accepts.then_some(state));
        }
        self.initial.iter().for_each(|&state| reversed.accepting[state as usize] = true);
        for (from, (edges, empty_edges)) in (0..).zip(self.edges.iter().zip(&self.empty_edges)) {
            edges.iter().for_each(|&(symbol, to)| reversed.add_edge(to, symbol, from));
            empty_edges.iter().for_each(|&to| reversed.add_empty_edge(to, from));
        }
        reversed
    }

    /// The subset construction.
    pub fn determinised(&self) -> Result<Dfa> {
        let mut moves = Vec::new();
        Dfa::explore(self.start(), |states, edges| {
            moves.clear();
            states.iter().for_each(|&state| moves.extend_from_slice(&self.edges[state as usize]));
            moves.sort_unstable();
            moves.dedup();
            for group in moves.chunk_by(|a, b| a.0 == b.0) {
                let mut targets = Vec::from_iter(group.iter().map(|edge| edge.1));
                self.close(&mut targets);
                budget::tick(group.len() + 2 * targets.len())?;
                edges.push((group[0].0, targets));
            }
            budget::tick(states.len() + moves.len())?;
            Ok(self.accepts(states))
        })
    }
}

impl Dfa {
    /// The same automaton.
    pub fn to_nfa(&self) -> Nfa {
        let edges = (0..self.states() as u32).map(|state| self.edges(state).to_vec()).collect();
        let accepting = (0..self.states() as u32).map(|state| self.accepts(state)).collect();
        Nfa { initial: vec![0], accepting, edges, empty_edges: vec![Vec::new(); self.states()] }
    }

    /// Its words, read backwards.
    pub fn reversed(&self) -> Result<Self> {
        self.to_nfa().reversed().determinised()
    }
}
