//! The ways in which a search runs a monitor.

use std::hash::Hash;

use super::conjunction::Parts;
use super::step::{Letter, Monitor};
use super::term::{Node, Probe, Term, Terms};
use crate::base::budget::tuning;
use crate::base::{Interner, Result, Stop};

/// An automaton over a monitor's letters. Its states are small numbers.
pub trait Automaton {
    /// A label of its states, by which a search reports where it has been.
    type Mark: Copy + Eq + Hash;

    /// The state before the first letter.
    fn start(&self) -> u32;
    /// The probes that it may ask about, unsigned and sorted.
    fn support(&self, monitor: &Monitor) -> Vec<Probe>;
    /// The states after `state` and `letter`.
    fn moves(&mut self, monitor: &mut Monitor, state: u32, letter: &mut impl Letter) -> Result<&[u32]>;
    /// Whether `state` accepts a trace that ends at `letter`.
    fn accepts(&self, _monitor: &mut Monitor, _state: u32, _letter: &mut dyn Letter) -> Result<bool> {
        Ok(false)
    }
    /// Whether [`Self::accepts`] may ask what the model can do next.
    fn looks_ahead(&self, _monitor: &Monitor) -> bool {
        false
    }
    /// The labels of `state`.
    fn marks(&mut self, _monitor: &mut Monitor, _state: u32) -> Result<Vec<Self::Mark>> {
        Ok(Vec::new())
    }
    /// A number shared by states that are worth comparing with [`Self::covers`].
    fn family(&mut self, _monitor: &Monitor, _state: u32) -> Option<u32> {
        None
    }
    /// Whether `wider` is known to accept whatever `state` does.
    fn covers(&self, _monitor: &Monitor, _wider: u32, _state: u32) -> bool {
        false
    }
}

/// How far a disjunction is taken apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Split {
    /// As far as that adds states and does not multiply them.
    #[default]
    Top,
    /// Through every conjunction too: the product of NFAs.
    Full,
}

/// A term run as an NFA: each disjunct is a state of its own, so nothing at the top is determinised.
#[derive(Default)]
pub struct Branching {
    start: Term,
    split: Split,
    marked: bool,
    /// For each signed term, its stretch of `disjuncts` with 1 added to the start, or 0.
    stretches: Vec<(u32, u32)>,
    disjuncts: Vec<u32>,
    shapes: Interner<u32>,
    /// For each signed term, 1 more than the number of its shape, or 0.
    families: Vec<u32>,
    /// How many terms of each shape have been met.
    members: Vec<u32>,
}

impl Branching {
    /// The automaton of `start`.
    pub fn new(start: Term, split: Split) -> Self {
        Self { start, split, ..Self::default() }
    }

    /// The same, with each state marked by its term.
    pub fn marked(self) -> Self {
        Self { marked: true, ..self }
    }

    /// Terms whose union is `term`, as states.
    #[inline(always)]
    pub fn disjuncts(&mut self, terms: &mut Terms, term: Term) -> Result<&[u32]> {
        let (start, len) = match self.stretches.get(term.0 as usize) {
            Some(&stretch) if stretch.0 != 0 => stretch,
            _ => self.take_apart(terms, term)?,
        };
        Ok(&self.disjuncts[start as usize - 1..][..len as usize])
    }

    fn disjunct_terms(&mut self, terms: &mut Terms, term: Term) -> Result<Parts> {
        Ok(self.disjuncts(terms, term)?.iter().map(|&state| Term(state)).collect())
    }

    fn take_apart(&mut self, terms: &mut Terms, term: Term) -> Result<(u32, u32)> {
        let mut found = Parts::new();
        match (terms.node(term), term.is_negated()) {
            (Node::And { .. }, true) if !stays_whole(terms, !term) => {
                for part in Parts::from_slice(terms.parts(term)) {
                    found.extend(self.disjunct_terms(terms, !part)?);
                }
            }
            (Node::And { .. }, false) => found = self.distribute(terms, term)?,
            (Node::Prefix(part), false) => {
                found = self.disjunct_terms(terms, part)?.into_iter().map(|part| terms.prefix(part)).collect();
            }
            (Node::Chop(before, after), false) => {
                found = self.disjunct_terms(terms, before)?.into_iter().map(|it| terms.chop(it, after)).collect();
            }
            _ => found.push(term),
        }
        terms.charge(2 + found.len())?;
        found.retain(|part| *part != Term::FALSE);
        found.sort_unstable();
        found.dedup();
        let stretch = (u32::try_from(self.disjuncts.len() + 1).map_err(|_| Stop::Memory)?, found.len() as u32);
        self.disjuncts.extend(found.iter().map(|part| part.0));
        if self.stretches.len() <= term.0 as usize {
            self.stretches.resize(2 * terms.count(), (0, 0));
        }
        self.stretches[term.0 as usize] = stretch;
        Ok(stretch)
    }

    fn distribute(&mut self, terms: &mut Terms, conjunction: Term) -> Result<Parts> {
        let (mut whole, mut choices) = (Parts::new(), Vec::new());
        for part in Parts::from_slice(terms.parts(conjunction)) {
            match self.disjunct_terms(terms, part)? {
                one if one.len() == 1 => whole.push(part),
                _ if self.split == Split::Top && !choices.is_empty() => return Ok(Parts::from_slice(&[conjunction])),
                several => choices.push(several),
            }
        }
        let mut products = Parts::from_slice(&[if choices.is_empty() { conjunction } else { terms.and(&whole) }]);
        for choice in choices {
            let mut longer = Parts::new();
            for product in products {
                longer.extend(choice.iter().map(|&chosen| terms.and(&[product, chosen])));
                terms.charge(0)?;
            }
            longer.sort_unstable();
            longer.dedup();
            products = longer;
        }
        Ok(products)
    }
}

/// Whether the parts of `conjunction` need its bounds on the length: to be simplified by them, or to be finite.
fn stays_whole(terms: &Terms, conjunction: Term) -> bool {
    let lengths = terms.lengths(conjunction);
    lengths.min == lengths.max || lengths.is_bounded() && terms.facts[conjunction.index()].is_two_way
}

impl Automaton for Branching {
    type Mark = Term;

    fn start(&self) -> u32 {
        self.start.0
    }

    fn support(&self, monitor: &Monitor) -> Vec<Probe> {
        monitor.support(&[self.start])
    }

    #[inline(always)]
    fn moves(&mut self, monitor: &mut Monitor, state: u32, letter: &mut impl Letter) -> Result<&[u32]> {
        let next = monitor.step(Term(state), letter)?;
        self.disjuncts(&mut monitor.terms, next)
    }

    #[inline]
    fn accepts(&self, monitor: &mut Monitor, state: u32, letter: &mut dyn Letter) -> Result<bool> {
        monitor.accepts(Term(state), letter)
    }

    fn looks_ahead(&self, monitor: &Monitor) -> bool {
        monitor.terms.facts[self.start.index()].looks_ahead
    }

    fn marks(&mut self, _: &mut Monitor, state: u32) -> Result<Vec<Term>> {
        Ok(Vec::from_iter(self.marked.then_some(Term(state))))
    }

    #[inline]
    fn family(&mut self, monitor: &Monitor, state: u32) -> Option<u32> {
        // Terms of one fixed length never cover each other.
        let (term, terms) = (Term(state), &monitor.terms);
        let comparable = terms.facts[term.index()].ordered && terms.lengths(term).min != terms.lengths(term).max;
        if !comparable {
            return None;
        }
        self.families.resize(2 * terms.count(), 0);
        let family = &mut self.families[state as usize];
        if *family == 0 {
            *family = self.shapes.intern(terms.shape(term)) as u32 + 1;
            self.members.resize(self.shapes.values().len(), 0);
            self.members[*family as usize - 1] += 1;
        }
        (self.members[*family as usize - 1] > tuning().few_terms).then_some(*family - 1)
    }

    fn covers(&self, monitor: &Monitor, wider: u32, state: u32) -> bool {
        monitor.terms.implies(Term(state), Term(wider))
    }
}

/// A term run as a DFA that never gets stuck, so that its product with a model has the model's runs.
pub struct Tracker {
    start: Term,
    next: [u32; 1],
}

impl Tracker {
    /// The automaton of `start`.
    pub fn new(start: Term) -> Self {
        Self { start, next: [0] }
    }
}

impl Automaton for Tracker {
    type Mark = ();

    fn start(&self) -> u32 {
        self.start.0
    }

    fn support(&self, monitor: &Monitor) -> Vec<Probe> {
        monitor.support(&[self.start])
    }

    #[inline]
    fn moves(&mut self, monitor: &mut Monitor, state: u32, letter: &mut impl Letter) -> Result<&[u32]> {
        self.next = [monitor.step(Term(state), letter)?.0];
        Ok(&self.next)
    }

    fn accepts(&self, monitor: &mut Monitor, state: u32, letter: &mut dyn Letter) -> Result<bool> {
        monitor.accepts(Term(state), letter)
    }
}

/// A DFA that starts a copy of a term at every state, and is marked with the copies started before the current one.
pub struct History {
    term: Term,
    /// The older copies, and the one just started.
    states: Interner<(Term, Term)>,
    copies: Branching,
    next: [u32; 1],
}

impl History {
    /// The automaton that follows the copies of `term`.
    pub fn new(term: Term) -> Self {
        let states = Interner::from_iter([(Term::FALSE, Term::FALSE)]);
        Self { term, states, copies: Branching::default(), next: [0] }
    }
}

impl Automaton for History {
    type Mark = Term;

    fn start(&self) -> u32 {
        0
    }

    fn support(&self, monitor: &Monitor) -> Vec<Probe> {
        monitor.support(&[self.term])
    }

    fn moves(&mut self, monitor: &mut Monitor, state: u32, letter: &mut impl Letter) -> Result<&[u32]> {
        let (older, newest) = self.states[state as usize];
        let older = [monitor.step(older, letter)?, monitor.step(newest, letter)?];
        let state = (monitor.terms.or(&older), monitor.step(self.term, letter)?);
        self.next = [self.states.intern(state) as u32];
        Ok(&self.next)
    }

    fn marks(&mut self, monitor: &mut Monitor, state: u32) -> Result<Vec<Term>> {
        Ok(self.copies.disjunct_terms(&mut monitor.terms, self.states[state as usize].0)?.to_vec())
    }
}
