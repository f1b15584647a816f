//! The tops of stacks that a system comes to, and how each can be popped.
//!
//! A node is a *mode*, some symbols on top of the stack, and the class of what lies below. A mode is a control, and the
//! part of a left side that has been popped so far: the node is a state of the system just if that part is empty. A node
//! with one symbol is a *head*. One with more *calls* the head of its first, and goes on with the rest in each mode that
//! the head can *exit* in.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::exits::Exits;
use super::languages::{Classifier, Language};
use super::system::System;
use crate::base::{HashMap, Interner, Result, budget};
use crate::solver::automata::Symbol;

/// Some symbols on top of a stack.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Top {
    /// None.
    Empty,
    /// This one, on the top with that number.
    On(Symbol, u32),
    /// Any whole stack that leads to this [`Source`].
    Source(u32),
}

/// A state of the automaton of the words that a search starts from.
pub struct Source {
    class: u32,
    /// Whether the empty word leads here.
    pub is_first: bool,
    /// The edges into it, with their sources. The first is on a shortest way here.
    pub entries: Vec<(Symbol, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub mode: u32,
    pub top: u32,
    /// The class of the stack below the top.
    pub below: u32,
}

pub struct Node {
    pub key: Key,
    /// The class of the stack with its top.
    pub class: u32,
    /// The head that it calls, if it does.
    pub callee: u32,
    /// The modes in which its top can be gone.
    pub exits: Exits,
    /// Further exits, of which the nodes before it are yet to hear.
    fresh: Exits,
    last_entry: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// A step by the rule with this index. The one past the last stays.
    Step(u32),
    /// No step: a symbol of a left side is popped, or one of a first word is chosen.
    Silent,
    /// To the head that is called.
    Call,
    /// Past the call, which exits in this mode.
    Return(u32),
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub way: Way,
    /// The edge before it into the same node.
    earlier: u32,
}

const NONE: u32 = u32::MAX;

pub struct Graph<'a> {
    pub system: &'a System,
    pub classifier: Classifier,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub sources: Vec<Source>,
    /// For each language that is started from, its accepting sources.
    ends: HashMap<Language, Vec<u32>>,
    numbers: HashMap<Key, u32>,
    /// Each is a control and the number of a prefix of a left side.
    modes: Interner<(u32, u32)>,
    /// The tops other than the empty one, which is 0, and the single symbols, which come next.
    tops: Interner<Top>,
    bottom: Symbol,
    expanded: usize,
    /// The nodes that have fresh exits.
    pending: VecDeque<u32>,
}

impl<'a> Graph<'a> {
    /// One with no nodes, which will be asked about the languages `tested`.
    pub fn new<'l>(system: &'a System, tested: impl IntoIterator<Item = &'l Language>) -> Self {
        let tested = Vec::from_iter(tested);
        let classifier = Classifier::new(system.guards().chain(tested.iter().copied()));
        // The mode in which nothing has been popped has the number of its control.
        let modes = (0..system.controls() as u32).map(|control| (control, 0)).collect();
        let (nodes, edges, sources, ends, numbers, tops, pending) = Default::default();
        let bottom = system.shared.symbols();
        Self { system, classifier, nodes, edges, sources, ends, numbers, modes, tops, bottom, expanded: 0, pending }
    }

    pub fn top(&self, number: u32) -> Top {
        match number.checked_sub(self.bottom + 2) {
            _ if number == 0 => Top::Empty,
            None => Top::On(number - 1, 0),
            Some(index) => self.tops[index as usize],
        }
    }

    fn number(&mut self, top: Top) -> u32 {
        if let Top::On(symbol, 0) = top { symbol + 1 } else { self.bottom + 2 + self.tops.intern(top) as u32 }
    }

    fn push(&mut self, class: u32, symbol: Symbol) -> u32 {
        if symbol == self.bottom { class } else { self.classifier.push(class, symbol) }
    }

    /// The symbols of a top, and the source that they lie on, if any.
    pub fn symbols(&self, mut top: u32) -> (smallvec::SmallVec<[Symbol; 4]>, Option<u32>) {
        let mut symbols = smallvec::SmallVec::new();
        loop {
            match self.top(top) {
                Top::Empty => return (symbols, None),
                Top::Source(source) => return (symbols, Some(source)),
                Top::On(symbol, rest) => {
                    symbols.extend((symbol != self.bottom).then_some(symbol));
                    top = rest;
                }
            }
        }
    }

    fn class(&mut self, top: u32, below: u32) -> u32 {
        let (symbols, source) = self.symbols(top);
        self.classifier.push_all(source.map_or(below, |source| self.sources[source as usize].class), &symbols)
    }

    /// The control of a mode, and the number of the prefix that has been popped.
    pub fn mode(&self, mode: u32) -> (u32, u32) {
        self.modes[mode as usize]
    }

    /// The control of `node`, if that stands for states of the system.
    pub fn control(&self, node: u32) -> Option<usize> {
        Some(self.nodes[node as usize].key.mode as usize).filter(|&mode| mode < self.system.controls())
    }

    /// The symbol of `node`, if it is a head.
    pub fn symbol(&self, node: u32) -> Option<Symbol> {
        if let Top::On(symbol, 0) = self.top(self.nodes[node as usize].key.top) { Some(symbol) } else { None }
    }

    /// Whether `node` stands for states that are in `set`, which has a language for each control.
    pub fn is_in(&self, node: u32, set: &[Language]) -> bool {
        let language = self.control(node).and_then(|control| set.get(control));
        language.is_some_and(|language| self.classifier.is_in(self.nodes[node as usize].class, language))
    }

    /// The heads that stand for states in `set`.
    pub fn heads_in(&self, set: &[Language]) -> FixedBitSet {
        let mut heads = FixedBitSet::with_capacity(self.nodes.len());
        heads
            .extend((0..self.nodes.len()).filter(|&it| self.symbol(it as u32).is_some() && self.is_in(it as u32, set)));
        heads
    }

    /// The edges into `node`, by their indices.
    pub fn entries(&self, node: u32) -> impl Iterator<Item = u32> {
        let known = |edge: u32| (edge != NONE).then_some(edge);
        std::iter::successors(known(self.nodes[node as usize].last_entry), move |&it| {
            known(self.edges[it as usize].earlier)
        })
    }

    /// The nodes from which one of `goals` can be reached with no exit.
    pub fn leading_to(&self, mut goals: FixedBitSet) -> Result<FixedBitSet> {
        let mut pending = Vec::from_iter(goals.ones());
        while let Some(node) = pending.pop() {
            for edge in self.entries(node as u32) {
                budget::tick(1)?;
                let from = self.edges[edge as usize].from as usize;
                pending.extend((!goals.put(from)).then_some(from));
            }
        }
        Ok(goals)
    }

    /// The node with this key, which is added if it is new.
    pub fn node(&mut self, key: Key) -> u32 {
        let new = self.nodes.len() as u32;
        let number = *self.numbers.entry(key).or_insert(new);
        if number == new {
            let (class, (exits, fresh)) = (self.class(key.top, key.below), Default::default());
            self.nodes.push(Node { key, class, callee: NONE, exits, fresh, last_entry: NONE });
        }
        number
    }

    /// The mode of `control` when `prefix` has been popped. Controls with the same moves share it.
    pub fn mode_after(&mut self, control: u32, prefix: u32) -> u32 {
        if prefix == 0 { control } else { self.modes.intern((self.system.twins[control as usize], prefix)) as u32 }
    }

    pub fn head(&mut self, mode: u32, symbol: Symbol, below: u32) -> u32 {
        self.node(Key { mode, top: symbol + 1, below })
    }

    /// Adds the nodes for the states `from`, with all that they lead to, and gives the former.
    pub fn start(&mut self, from: &[(u32, Language)]) -> Result<Vec<u32>> {
        let mut starts = Vec::new();
        for (control, words) in from {
            for source in self.accepting_sources(words)? {
                let top = self.number(Top::Source(source));
                starts.push(self.node(Key { mode: *control, top, below: 0 }));
            }
        }
        self.saturate().map(|()| starts)
    }

    fn accepting_sources(&mut self, words: &Language) -> Result<Vec<u32>> {
        if let Some(known) = self.ends.get(words) {
            return Ok(known.clone());
        }
        let (first, mut pairs, mut ends) = (self.sources.len(), Interner::from_iter([(0, 0)]), Vec::new());
        self.sources.push(Source { class: 0, is_first: true, entries: Vec::new() });
        let mut next = first;
        while let Some(&(state, class)) = pairs.values().get(next - first) {
            ends.extend(words.dfa.accepts(state).then_some(next as u32));
            for &(symbol, to) in words.dfa.edges(state) {
                budget::tick(5 * self.classifier.cost())?;
                let class = self.classifier.push(class, symbol);
                let target = first + pairs.intern((to, class));
                if target == self.sources.len() {
                    self.sources.push(Source { class, is_first: false, entries: Vec::new() });
                }
                self.sources[target].entries.push((symbol, next as u32));
            }
            next += 1;
        }
        self.ends.insert(words.clone(), ends.clone());
        Ok(ends)
    }

    /// Adds all that its nodes lead to.
    pub fn saturate(&mut self) -> Result<()> {
        loop {
            while self.expanded < self.nodes.len() {
                self.expanded += 1;
                self.expand(self.expanded as u32 - 1)?;
            }
            let Some(node) = self.pending.pop_front() else { return Ok(()) };
            let Node { exits, fresh, last_entry, .. } = &mut self.nodes[node as usize];
            let (new, mut entry) = (std::mem::take(fresh), *last_entry);
            exits.add(&new, &Exits::default());
            // An edge that is added meanwhile gets all the exits as it is made.
            while let Some(&Edge { from, way, earlier, .. }) = self.edges.get(entry as usize) {
                budget::tick(new.cost())?;
                if way == Way::Call {
                    self.go_on(from, &new)?
                } else {
                    self.add_exits(from, &new)
                }
                entry = earlier;
            }
        }
    }

    fn add_exits(&mut self, node: u32, more: &Exits) {
        let Node { exits, fresh, .. } = &mut self.nodes[node as usize];
        let was_settled = fresh.is_empty();
        fresh.add(more, exits);
        self.pending.extend((was_settled && !fresh.is_empty()).then_some(node));
    }

    fn add_edge(&mut self, from: u32, way: Way, to: u32) -> Result<()> {
        let target = &mut self.nodes[to as usize];
        let (earlier, exits) =
            (std::mem::replace(&mut target.last_entry, self.edges.len() as u32), target.exits.clone());
        self.edges.push(Edge { from, to, way, earlier });
        budget::tick(4 + exits.cost())?;
        if way == Way::Call {
            return self.go_on(from, &exits);
        }
        self.add_exits(from, &exits);
        Ok(())
    }

    /// Takes `caller` past its call, in each of the modes `exits`.
    fn go_on(&mut self, caller: u32, exits: &Exits) -> Result<()> {
        let Key { top, below, .. } = self.nodes[caller as usize].key;
        let Top::On(_, top) = self.top(top) else { return Ok(()) };
        for mode in exits.members() {
            let onward = self.node(Key { mode, top, below });
            self.add_edge(caller, Way::Return(mode), onward)?;
        }
        Ok(())
    }

    fn expand(&mut self, node: u32) -> Result<()> {
        let Key { mode, top, below } = self.nodes[node as usize].key;
        budget::tick(5 * self.classifier.cost())?;
        match self.top(top) {
            Top::Empty => self.add_exits(node, &Exits::of(mode)),
            Top::On(symbol, 0) => self.rewrite(node, symbol)?,
            Top::On(symbol, rest) => {
                let below = self.class(rest, below);
                let callee = self.head(mode, symbol, below);
                self.nodes[node as usize].callee = callee;
                self.add_edge(node, Way::Call, callee)?;
            }
            Top::Source(source) => {
                for index in 0..self.sources[source as usize].entries.len() {
                    let (symbol, before) = self.sources[source as usize].entries[index];
                    let rest = self.number(Top::Source(before));
                    let top = self.number(Top::On(symbol, rest));
                    let chosen = self.node(Key { mode, top, below });
                    self.add_edge(node, Way::Silent, chosen)?;
                }
                if self.sources[source as usize].is_first {
                    let empty = self.head(mode, self.bottom, 0);
                    self.add_edge(node, Way::Silent, empty)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the edges from a `head`.
    fn rewrite(&mut self, head: u32, symbol: Symbol) -> Result<()> {
        let Key { mode, top, below } = self.nodes[head as usize].key;
        let ((control, popped), system) = (self.mode(mode), self.system);
        let (rules, moves) = (system.shared.rules(), &system.moves[control as usize]);
        let longer = rules.longer(popped, symbol).filter(|_| !moves.is_empty());
        let class = self.push(below, symbol);
        let before = self.classifier.push_all(class, &rules.prefix(popped).word);
        let with_empty_left = rules.prefix(0).rules.iter().copied().chain([rules.all().len() as u32]);
        let keeping = with_empty_left.filter(|_| popped == 0).map(|index| (index, top, class));
        let replacing = longer.iter().flat_map(|&it| &rules.prefix(it).rules).map(|&index| (index, 0, below));
        for (index, rest, rest_class) in keeping.chain(replacing) {
            budget::tick(3 * self.classifier.cost() + moves.len() / 4)?;
            let right = rules.all().get(index as usize).map_or(&[][..], |rule| &rule.right);
            let after = self.classifier.push_all(rest_class, right);
            for it in moves.iter().filter(|it| system.allows(it.by, index)) {
                if self.classifier.is_in(before, &it.before) && self.classifier.is_in(after, &it.after) {
                    let top = right.iter().rev().fold(rest, |rest, &symbol| self.number(Top::On(symbol, rest)));
                    let target = self.node(Key { mode: it.to, top, below });
                    self.add_edge(head, Way::Step(index), target)?;
                }
            }
        }
        if let Some(longer) = longer.filter(|&it| rules.prefix(it).goes_on) {
            let mode = self.mode_after(control, longer);
            let popped = self.node(Key { mode, top: 0, below });
            self.add_edge(head, Way::Silent, popped)?;
        }
        Ok(())
    }
}
