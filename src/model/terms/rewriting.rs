//! Rules that rewrite a term at any place.

use super::automaton::TreeAutomaton;
use super::term::{Node, Signature, matched};
use crate::base::{Error, Interner, Result, Stamp, State, budget};

/// `left -> right`. Each variable on the right is on the left too.
#[derive(Clone, Debug)]
pub struct Rule {
    /// What it matches.
    pub left: Vec<Node>,
    /// What it leaves.
    pub right: Vec<Node>,
}

/// A set of terms.
#[derive(Clone, Debug)]
pub enum TermSet {
    /// Those that an automaton accepts.
    Accepted(TreeAutomaton),
    /// Those that one of these matches whole.
    Matched(Vec<Vec<Node>>),
}

/// A term rewriting system, with the sets that its file asks about.
#[derive(Debug)]
pub struct Rewriting {
    /// Its symbols.
    pub signature: Signature,
    /// Its rules.
    pub rules: Vec<Rule>,
    /// Its initial terms. The automaton is trimmed.
    pub initial: TreeAutomaton,
    /// The terms where each atom holds.
    pub atoms: Vec<TermSet>,
    pub(super) stamp: Stamp,
}

impl Rewriting {
    /// Whether no rule has a variable.
    pub fn is_ground(&self) -> bool {
        self.rules.iter().all(|rule| Node::variables(&rule.left) == 0)
    }

    pub(super) fn accepts(&self, automaton: &TreeAutomaton, state: &State) -> Result<bool> {
        Ok(!automaton.run(&self.signature, &Node::term(state), &[])?.is_disjoint(&automaton.accepting))
    }

    pub(super) fn contains(&self, set: &TermSet, state: &State) -> Result<bool> {
        match set {
            TermSet::Accepted(automaton) => self.accepts(automaton, state),
            TermSet::Matched(patterns) => {
                let term = Node::term(state);
                let lengths = self.signature.lengths(&term);
                budget::tick(term.len() + patterns.len())?;
                Ok(patterns.iter().any(|pattern| matched(pattern, &term, &lengths).is_some()))
            }
        }
    }

    /// A low term of `set` that `automaton` accepts. There must be one.
    pub fn term_of(&self, set: &TermSet, automaton: &TreeAutomaton) -> Result<Vec<Node>> {
        let candidates = match set {
            TermSet::Accepted(set) => set.and(automaton)?,
            TermSet::Matched(patterns) => TreeAutomaton::of_shapes(&self.signature, patterns)?.and(automaton)?,
        };
        // Only a repeated variable makes the first candidate fail.
        let mut most = 1;
        loop {
            let terms = candidates.terms(most)?;
            for term in &terms {
                if self.contains(set, &Node::state(term))? {
                    return Ok(term.clone());
                }
            }
            Error::confirm(terms.len() == most, "a set that is reached has no reachable term")?;
            most *= 4;
        }
    }

    /// Up to `most` of the terms that one step makes of `state`.
    pub(super) fn rewrite(&self, state: &State, most: usize) -> Result<Vec<State>> {
        let (term, mut found) = (Node::term(state), Interner::default());
        let lengths = self.signature.lengths(&term);
        for at in 0..term.len() {
            budget::tick(1 + self.rules.len() / 2)?;
            for Rule { left, right } in &self.rules {
                let values = matched(left, &term[at..], &lengths[at..]).filter(|_| found.values().len() < most);
                let Some(values) = values else { continue };
                let mut next = term[..at].to_vec();
                for node in right {
                    let part = if let Node::Variable(it) = node { values[*it] } else { std::slice::from_ref(node) };
                    budget::tick(part.len())?;
                    next.extend(part);
                }
                next.extend(&term[at + lengths[at]..]);
                budget::tick(10 + term.len())?;
                found.intern(Node::state(&next));
            }
        }
        Ok(found.values().to_vec())
    }
}
