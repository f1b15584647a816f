//! A rewriting system with its propositions.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::rewriting::Rewriting;
use crate::base::{AtomId, HashMap, Span, Stamp, Warning, WarningKind};
use crate::logic::{Atom, Property, Spec};
use crate::solver::automata::Nfa;

/// What an atom asks.
#[derive(Clone, Debug)]
pub enum Test {
    /// Whether the word is one of these.
    Word(Arc<Nfa>),
    /// Whether the step is by one of the rules with these indices.
    Rule(Arc<FixedBitSet>),
}

/// A model whose states are words.
#[derive(Clone, Debug)]
pub struct Words {
    /// Its words and steps.
    pub system: Arc<Rewriting>,
    /// Each atom that is known, with its name.
    pub(super) atoms: Vec<(String, Atom, Test)>,
    pub(super) by_name: HashMap<String, usize>,
    /// How many of those its file declares.
    pub(super) declared: usize,
    pub(super) spec: Spec,
}

impl Words {
    /// One with no propositions yet, but the names of its rules.
    pub fn new(system: Rewriting) -> Self {
        let (atoms, by_name, spec) = Default::default();
        Self { system: Arc::new(system), atoms, by_name, declared: 0, spec }
    }

    /// Declares a proposition.
    pub fn add_proposition(&mut self, name: &str, test: Test) {
        self.add_atom(name, test);
        self.declared = self.atoms.len();
    }

    /// Gives the file an invariant of its own: that the proposition `bad` never holds.
    pub fn add_invariant(&mut self, name: &str, bad: &str, span: &Span) {
        let (_, atom, test) = &self.atoms[self.by_name[bad]];
        if matches!(test, Test::Word(words) if words.is_empty()) {
            let message = format!("`{bad}` is true of no word, as its automaton has no path to an accepting state");
            self.spec.warnings.push(Warning::at(WarningKind::NeverTrue, span, message));
        }
        self.spec.properties.push(Property::never(name, atom.clone(), span.clone()));
    }

    pub(super) fn add_atom(&mut self, name: &str, test: Test) -> &mut Atom {
        let (index, on_step) = (self.atoms.len(), matches!(test, Test::Rule(_)));
        let atom = Atom { stamp: Stamp::fresh(), on_step, ..Atom::named(AtomId::new(index), name) };
        self.by_name.insert(name.into(), index);
        &mut self.atoms.push_mut((name.into(), atom, test)).1
    }

    /// What `atom` asks.
    pub fn test(&self, atom: AtomId) -> &Test {
        &self.atoms[atom.index()].2
    }

    /// Whether `atom` holds of the steps by the rule with that `index`.
    pub fn holds_of_rule(&self, atom: AtomId, index: usize) -> bool {
        matches!(self.test(atom), Test::Rule(rules) if rules.contains(index))
    }

    /// Whether it is a pushdown system.
    pub fn is_prefix(&self) -> bool {
        self.system.prefix_rules().is_some()
    }
}
