//! post*: the states that a system comes to, as one automaton. It reads a word backwards, and then the control as a
//! symbol past the model's own.

use std::sync::{Arc, Mutex};

use fixedbitset::FixedBitSet;

use super::graph::{Graph, Top, Way};
use super::languages::{Language, Languages, lock};
use super::system::{Shared, System};
use crate::base::{HashMap, HashSet, Interner, Result, budget};
use crate::solver::automata::{Dfa, Nfa, Symbol};

/// The controls with which some of the states have a word inside a language, and those with which some have one outside.
pub struct Split {
    pub inside: FixedBitSet,
    pub outside: FixedBitSet,
}

/// The states that are reached.
pub struct Reached {
    shared: Arc<Shared>,
    twins: Vec<u32>,
    /// For each control that is its own twin, the heads that it has with its twins: a popped prefix and a symbol.
    heads: Vec<Vec<(u32, Symbol)>>,
    /// The automaton, and whether there has been an attempt to make it minimal, which may take exponential time.
    automaton: Mutex<(Arc<Nfa>, bool)>,
    splits: Mutex<HashMap<Language, Arc<Split>>>,
}

/// A state of the automaton beside one of a language's, with the index of the pair before it and the symbol between.
struct Pair {
    state: u32,
    beside: Option<u32>,
    entry: Option<(u32, Option<Symbol>)>,
}

/// The automaton has a state for each node, which the stacks below that node lead to.
fn automaton(graph: &Graph) -> Result<Nfa> {
    let (mut nfa, bottom, sources) = (Nfa::default(), graph.system.shared.symbols(), graph.nodes.len() as u32);
    let (controls, count) = (sources + graph.sources.len() as u32, graph.system.controls() as u32);
    (0..=controls + count).for_each(|state| _ = nfa.add_state(state == controls + count));
    (0..count).for_each(|control| nfa.add_edge(controls + control, bottom + control, controls + count));
    for (state, source) in (sources..).zip(&graph.sources) {
        nfa.initial.extend(source.is_first.then_some(state));
        source.entries.iter().for_each(|&(symbol, from)| nfa.add_edge(sources + from, symbol, state));
    }
    for node in 0..sources {
        let Some(symbol) = graph.symbol(node) else { continue };
        nfa.initial.extend((symbol == bottom).then_some(node));
        match graph.control(node) {
            Some(control) if symbol == bottom => nfa.add_empty_edge(node, controls + control as u32),
            Some(control) => nfa.add_edge(node, symbol, controls + control as u32),
            None => {}
        }
    }
    for edge in &graph.edges {
        budget::tick(3)?;
        let (symbols, source) = match graph.top(graph.nodes[edge.from as usize].key.top) {
            Top::On(_, rest) if edge.way == Way::Call => graph.symbols(rest),
            _ => Default::default(),
        };
        let mut at = source.map_or(edge.from, |source| sources + source);
        for &symbol in symbols.iter().skip(1).rev() {
            let next = nfa.add_state(false);
            nfa.add_edge(std::mem::replace(&mut at, next), symbol, next);
        }
        match symbols.first() {
            Some(&symbol) => nfa.add_edge(at, symbol, edge.to),
            None => nfa.add_empty_edge(at, edge.to),
        }
    }
    Ok(nfa)
}

/// The language of each of `controls`, from an automaton that reads the control last.
pub fn by_control(shared: &Shared, states: &Dfa, controls: std::ops::Range<usize>) -> Result<Vec<Language>> {
    let (symbols, mut accepting) = (shared.symbols(), vec![Vec::new(); controls.end]);
    let own = |state| states.edges(state).split_at(states.edges(state).partition_point(|edge| edge.0 < symbols));
    for state in 0..states.states() as u32 {
        for (letter, _) in own(state).1 {
            accepting.get_mut((letter - symbols) as usize).into_iter().for_each(|list| list.push(state));
        }
    }
    let mut known = HashMap::<&[u32], Language>::from_iter([(&[][..], shared.languages.empty.clone())]);
    for ends in &accepting[controls.clone()] {
        if !known.contains_key(&ends[..]) {
            let words = Dfa::explore(0, |&state, edges| {
                edges.extend_from_slice(own(state).0);
                Ok(ends.binary_search(&state).is_ok())
            })?;
            known.insert(ends, shared.languages.of(words));
        }
    }
    Ok(accepting[controls].iter().map(|ends| known[&ends[..]].clone()).collect())
}

/// The words with which `system` comes to each of `controls`, when it starts `from` some.
pub fn post_star(system: &System, from: &[(u32, Language)], controls: std::ops::Range<usize>) -> Result<Vec<Language>> {
    let mut graph = Graph::new(system, []);
    graph.start(from)?;
    by_control(&system.shared, &automaton(&graph)?.determinised()?, controls)
}

impl Reached {
    pub fn new(system: &System, from: &[(u32, Language)]) -> Result<Self> {
        let (mut graph, mut heads) = (Graph::new(system, []), vec![Vec::new(); system.controls()]);
        graph.start(from)?;
        for (number, node) in (0..).zip(&graph.nodes) {
            let (control, popped) = graph.mode(node.key.mode);
            heads[system.twins[control as usize] as usize].extend(graph.symbol(number).map(|symbol| (popped, symbol)));
        }
        for own in heads.iter_mut().filter(|_| graph.classifier.classes() > 1 || system.controls() > 1) {
            own.sort_unstable();
            own.dedup();
        }
        let automaton = Mutex::new((Arc::new(automaton(&graph)?), false));
        Ok(Self {
            shared: system.shared.clone(),
            twins: system.twins.clone(),
            heads,
            automaton,
            splits: Mutex::default(),
        })
    }

    /// The heads of `control`, with a number that it shares only with controls that have the same.
    pub fn heads(&self, control: usize) -> (u32, &[(u32, Symbol)]) {
        (self.twins[control], &self.heads[self.twins[control] as usize])
    }

    fn automaton(&self) -> Arc<Nfa> {
        lock(&self.automaton).0.clone()
    }

    /// Makes the automaton minimal, if that is not much more work than a few walks over it.
    fn shrink(&self) -> Result<()> {
        let (nfa, is_tried) = lock(&self.automaton).clone();
        let tuning = budget::tuning();
        let work = tuning.shrinking_work + tuning.shrinking_per_state * nfa.states() as u64;
        if !is_tried {
            let minimal = budget::within(work, || nfa.determinised())?;
            *lock(&self.automaton) = (minimal.map_or(nfa, |minimal| Arc::new(minimal.to_nfa())), true);
        }
        Ok(())
    }

    /// Walks the automaton beside `words` breadth first, until `stops` likes a control with which a word ends, and whether
    /// that is one of `words`. Gives the pairs, and the index of the one at which it stopped.
    fn walk(
        &self,
        words: &Dfa,
        only_inside: bool,
        mut stops: impl FnMut(usize, bool) -> bool,
    ) -> (Vec<Pair>, Option<u32>) {
        let (nfa, symbols, mut pairs) = (self.automaton(), self.shared.symbols(), Vec::new());
        // Most states are met beside only one other, and need no hashing.
        let (mut first, mut others) = (vec![None; nfa.states()], HashSet::default());
        let mut add = |pairs: &mut Vec<Pair>, state: u32, beside: Option<u32>, entry| {
            let is_new = match &mut first[state as usize] {
                Some(known) => *known != beside && others.insert((state, beside)),
                none => none.replace(beside).is_none(),
            };
            pairs.extend(is_new.then_some(Pair { state, beside, entry }));
        };
        nfa.initial.iter().for_each(|&state| add(&mut pairs, state, Some(0), None));
        let mut next = 0;
        while let Some(&Pair { state, beside, .. }) = pairs.get(next as usize) {
            nfa.empty_edges[state as usize].iter().for_each(|&to| add(&mut pairs, to, beside, Some((next, None))));
            for &(symbol, to) in &nfa.edges[state as usize] {
                match symbol.checked_sub(symbols) {
                    Some(control) if stops(control as usize, beside.is_some_and(|it| words.accepts(it))) => {
                        return (pairs, Some(next));
                    }
                    Some(_) => {}
                    None => match beside.and_then(|it| words.next(it, symbol)) {
                        None if only_inside => {}
                        beside => add(&mut pairs, to, beside, Some((next, Some(symbol)))),
                    },
                }
            }
            next += 1;
        }
        (pairs, None)
    }

    pub fn split(&self, language: &Language) -> Result<Arc<Split>> {
        if let Some(known) = lock(&self.splits).get(language) {
            return Ok(known.clone());
        }
        if lock(&self.splits).len() >= budget::tuning().walks_before_shrinking {
            self.shrink()?;
        }
        let mut sides = [0, 1].map(|_| FixedBitSet::with_capacity(self.twins.len()));
        let (pairs, _) = self.walk(&language.dfa, false, |control, is_in| {
            sides[usize::from(is_in)].insert(control);
            false
        });
        budget::tick(10 + 5 * pairs.len())?;
        let [outside, inside] = sides;
        Ok(lock(&self.splits).entry(language.clone()).or_insert(Arc::new(Split { inside, outside })).clone())
    }

    /// A short one of `words` that is reached with `control`.
    pub fn pick(&self, control: usize, words: &Dfa) -> Option<Vec<Symbol>> {
        let (pairs, end) = self.walk(words, true, |own, is_in| own == control && is_in);
        let entries = std::iter::successors(pairs[end? as usize].entry, |&(before, _)| pairs[before as usize].entry);
        Some(entries.filter_map(|(_, symbol)| symbol).collect())
    }

    /// Just those of `words` that are reached with one of `controls`, which are sorted.
    pub fn exactly(&self, controls: &[u32], words: &Language) -> Result<Language> {
        self.shrink()?;
        let (nfa, symbols, mut product) = (self.automaton(), self.shared.symbols(), Nfa::default());
        let mut pairs = Interner::from_iter(nfa.initial.iter().map(|&state| (state, 0)));
        product.initial.extend(0..pairs.values().len() as u32);
        while let Some(&(state, beside)) = pairs.values().get(product.states()) {
            let (edges, empty_edges) = (&nfa.edges[state as usize], &nfa.empty_edges[state as usize]);
            budget::tick(10 + 3 * (edges.len() + empty_edges.len()))?;
            let ends =
                edges.iter().any(|edge| edge.0 >= symbols && controls.binary_search(&(edge.0 - symbols)).is_ok());
            let from = product.add_state(ends && words.dfa.accepts(beside));
            empty_edges.iter().for_each(|&to| product.add_empty_edge(from, pairs.intern((to, beside)) as u32));
            for &(symbol, to) in edges {
                if let Some(beside) = words.dfa.next(beside, symbol) {
                    product.add_edge(from, symbol, pairs.intern((to, beside)) as u32);
                }
            }
        }
        product.determinised().map(|dfa| self.languages().of(dfa))
    }

    fn languages(&self) -> &Languages {
        &self.shared.languages
    }
}
