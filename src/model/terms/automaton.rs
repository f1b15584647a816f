//! Automata that read terms from the leaves up.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::term::{Node, Signature};
use crate::base::{Interner, Result, budget};

/// `symbol(arguments) -> target`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// The symbol that it reads.
    pub symbol: usize,
    /// The state of each argument.
    pub arguments: Vec<usize>,
    /// The state of the whole.
    pub target: usize,
}

/// A tree automaton, which need not be deterministic.
#[derive(Clone, Debug, Default)]
pub struct TreeAutomaton {
    /// Its edges.
    pub edges: Vec<Edge>,
    /// Its final states. It has a bit for each state.
    pub accepting: FixedBitSet,
}

/// Each way to pick a number from each of `ranges`.
pub fn tuples(ranges: Vec<Range<usize>>) -> impl Iterator<Item = Vec<usize>> {
    let first = ranges.iter().map(|range| range.clone().next()).collect();
    std::iter::successors(first, move |tuple: &Vec<usize>| {
        let place = (0..tuple.len()).rfind(|&place| tuple[place] + 1 < ranges[place].end)?;
        let later = ranges[place + 1..].iter().map(|range| range.start);
        Some(tuple[..place].iter().copied().chain([tuple[place] + 1]).chain(later).collect())
    })
}

impl TreeAutomaton {
    /// The one that accepts every term, in its only state.
    pub fn of_all(signature: &Signature) -> Self {
        let edge = |(symbol, &arity): (usize, &usize)| Edge { symbol, arguments: vec![0; arity], target: 0 };
        Self { edges: signature.arities.iter().enumerate().map(edge).collect(), accepting: FixedBitSet::from_iter([0]) }
    }

    /// The one that accepts what `patterns` would match if no variable were repeated.
    pub(super) fn of_shapes(signature: &Signature, patterns: &[Vec<Node>]) -> Result<Self> {
        let mut shapes = Self::of_all(signature);
        shapes.accepting.clear();
        for pattern in patterns {
            let whole = signature.fold(pattern, |node, arguments| {
                let (Node::Symbol(symbol), target) = (node, shapes.states()) else { return Ok(0) };
                shapes.accepting.grow(target + 1);
                shapes.edges.push(Edge { symbol, arguments, target });
                Ok(target)
            })?;
            shapes.accepting.insert(whole);
        }
        Ok(shapes)
    }

    /// The trimmed automaton of the terms that both accept.
    pub(super) fn and(&self, other: &Self) -> Result<Self> {
        let (mut pairs, mut edges, mut has_grown) = (Interner::default(), Interner::default(), true);
        while std::mem::take(&mut has_grown) {
            for own in &self.edges {
                budget::tick(4 + other.edges.len())?;
                for theirs in other.edges.iter().filter(|edge| edge.symbol == own.symbol) {
                    let known = own.arguments.iter().zip(&theirs.arguments).map(|(&p, &q)| pairs.get(&(p, q)));
                    let (Some(arguments), fresh) = (known.collect(), pairs.values().len()) else { continue };
                    let target = pairs.intern((own.target, theirs.target));
                    edges.intern(Edge { symbol: own.symbol, arguments, target });
                    has_grown |= target == fresh;
                }
            }
        }
        let mut both =
            Self { edges: edges.values().to_vec(), accepting: FixedBitSet::with_capacity(pairs.values().len()) };
        for (state, &(own, theirs)) in pairs.values().iter().enumerate() {
            both.accepting.set(state, self.accepting[own] && other.accepting[theirs]);
        }
        both.trim().map(|()| both)
    }

    /// How many states it has.
    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    /// Adds a state for each subterm of a `term` with no variable, and gives that of the whole.
    /// `known` numbers the states that were added so, after the `first` ones.
    pub fn add_term(
        &mut self,
        signature: &Signature,
        term: &[Node],
        (first, known): (usize, &mut Interner<(Node, Vec<usize>)>),
    ) -> Result<usize> {
        signature.fold(term, |node, arguments| {
            let target = first + known.intern((node, arguments.clone()));
            if let (Node::Symbol(symbol), true) = (node, target == self.states()) {
                self.accepting.grow(target + 1);
                self.edges.push(Edge { symbol, arguments, target });
            }
            Ok(target)
        })
    }

    /// The states of a term with `symbol` at its root, whose arguments have those states.
    pub fn step(&self, symbol: usize, arguments: &[&FixedBitSet]) -> Result<FixedBitSet> {
        budget::tick(4 + self.edges.len() / 4)?;
        let fits = |edge: &&Edge| {
            edge.symbol == symbol && edge.arguments.iter().zip(arguments).all(|(&state, states)| states[state])
        };
        let mut targets = FixedBitSet::with_capacity(self.states());
        targets.extend(self.edges.iter().filter(fits).map(|edge| edge.target));
        Ok(targets)
    }

    /// The states of `term`, where its `variables` have those states.
    pub fn run(&self, signature: &Signature, term: &[Node], variables: &[&FixedBitSet]) -> Result<FixedBitSet> {
        signature.fold(term, |node, arguments: Vec<FixedBitSet>| match node {
            Node::Symbol(symbol) => self.step(symbol, &Vec::from_iter(&arguments)),
            Node::Variable(variable) => Ok(variables[variable].clone()),
        })
    }

    /// The least set from `start` on that has what `more` makes of each edge.
    fn closure(&self, mut set: FixedBitSet, more: impl Fn(&Edge, &mut FixedBitSet)) -> Result<FixedBitSet> {
        loop {
            budget::tick(2 * self.edges.len())?;
            let before = set.clone();
            self.edges.iter().chain(self.edges.iter().rev()).for_each(|edge| more(edge, &mut set));
            if set == before {
                return Ok(set);
            }
        }
    }

    /// Drops the edges that no accepted term takes.
    pub(super) fn trim(&mut self) -> Result<()> {
        let starts_in = |edge: &Edge, set: &FixedBitSet| edge.arguments.iter().all(|&state| set[state]);
        let none = FixedBitSet::with_capacity(self.states());
        let reached = self.closure(none, |edge, set| set.extend(starts_in(edge, set).then_some(edge.target)))?;
        self.edges.retain(|edge| starts_in(edge, &reached));
        let needed = self.closure(self.accepting.clone(), |edge, set| {
            if set[edge.target] {
                set.extend(edge.arguments.iter().copied());
            }
        })?;
        self.edges.retain(|edge| needed[edge.target]);
        Ok(())
    }

    /// Whether, once trimmed, it accepts infinitely many terms: whether it has a cycle.
    pub(super) fn is_infinite(&self) -> Result<bool> {
        let (mut waits_for, mut users) = (vec![0; self.states()], vec![Vec::new(); self.states()]);
        for edge in &self.edges {
            budget::tick(2)?;
            waits_for[edge.target] += edge.arguments.len();
            edge.arguments.iter().for_each(|&state| users[state].push(edge.target));
        }
        let mut finite = Vec::from_iter((0..self.states()).filter(|&state| waits_for[state] == 0));
        while let Some(state) = finite.pop() {
            for &user in &users[state] {
                waits_for[user] -= 1;
                finite.extend((waits_for[user] == 0).then_some(user));
            }
        }
        Ok(waits_for.iter().any(|&count| count > 0))
    }

    /// Up to `most` of the terms that it accepts, once trimmed. The low ones come first.
    pub(super) fn terms(&self, most: usize) -> Result<Vec<Vec<Node>>> {
        let mut terms = vec![Interner::<Vec<Node>>::default(); self.states()];
        let (mut accepted, mut old) = (Interner::default(), None::<Vec<usize>>);
        loop {
            budget::tick(self.states() + self.edges.len())?;
            let now = Vec::from_iter(terms.iter().map(|terms| terms.values().len()));
            if old.as_ref() == Some(&now) || accepted.values().len() >= most {
                return Ok(accepted.values().iter().take(most).cloned().collect());
            }
            let before = old.replace(now.clone()).unwrap_or_else(|| now.clone());
            for Edge { symbol, arguments, target } in &self.edges {
                // Each tuple is made once: by the first of its terms that the last round added.
                let ranges = |first: usize| {
                    Vec::from_iter(arguments.iter().enumerate().map(|(place, &state)| match place.cmp(&first) {
                        std::cmp::Ordering::Less => 0..before[state],
                        std::cmp::Ordering::Equal => before[state]..now[state],
                        std::cmp::Ordering::Greater => 0..now[state],
                    }))
                };
                for tuple in (0..arguments.len().max(1)).map(ranges).flat_map(tuples) {
                    if terms[*target].values().len() >= most {
                        break;
                    }
                    let mut term = vec![Node::Symbol(*symbol)];
                    for (&state, index) in arguments.iter().zip(tuple) {
                        budget::tick(5 + terms[state][index].len())?;
                        term.extend(&terms[state][index]);
                    }
                    if self.accepting[*target] {
                        accepted.intern(term.clone());
                    }
                    terms[*target].intern(term);
                }
            }
        }
    }

    /// The automaton as Timbuk writes it.
    pub fn text(&self, signature: &Signature, name: &str) -> String {
        let list = |states: &mut dyn Iterator<Item = usize>, separator| {
            Vec::from_iter(states.map(|state| format!("q{state}"))).join(separator)
        };
        let edge = |Edge { symbol, arguments, target }: &Edge| match list(&mut arguments.iter().copied(), ",") {
            none if none.is_empty() => format!("  {} -> q{target}\n", signature.names[*symbol]),
            arguments => format!("  {}({arguments}) -> q{target}\n", signature.names[*symbol]),
        };
        let (all, accepting) = (list(&mut (0..self.states()), " "), list(&mut self.accepting.ones(), " "));
        let edges = String::from_iter(self.edges.iter().map(edge));
        format!("Automaton {name}\nStates {all}\nFinal States {accepting}\nTransitions\n{edges}")
    }
}
