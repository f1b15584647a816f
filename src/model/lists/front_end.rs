//! The names that formulas may use about a program, and its own properties.

use std::sync::Arc;

use super::dynamics::OWN_ATOMS;
use super::program::Program;
use crate::base::{AtomId, Error, Instant, Result, Span};
use crate::logic::{Atom, Property, Spec, Vocabulary};
use crate::model::{Dynamics, FrontEnd, Gauge, Value};
use crate::syntax::names::unquoted;

/// For each of [`OWN_ATOMS`], the invariant that it never holds.
const OWN_PROPERTIES: [&str; 2] = ["memory_safe", "assertions"];

impl Program {
    fn names(&self) -> impl Iterator<Item = &str> {
        OWN_ATOMS.into_iter().chain(self.labels.iter().map(String::as_str))
    }

    fn atom(&self, index: usize, name: &str) -> Atom {
        Atom { stamp: self.stamp, ..Atom::named(AtomId::new(index), name) }
    }
}

impl Vocabulary for Arc<Program> {
    fn proposition(&mut self, name: &str, span: &Span) -> Result<Atom> {
        self.names().position(|known| known == name).map(|index| self.atom(index, name)).ok_or_else(|| {
            Error::at(span, format!("the program has no label `{name}`"))
                .with_help(
                    "a property speaks of labels, `memory_error` and `assertion_failed`; `assert` can test a variable",
                )
                .suggesting(name, self.names())
        })
    }

    fn declares(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }
}

impl FrontEnd for Arc<Program> {
    fn dynamics(&self) -> &dyn Dynamics {
        self
    }

    fn copy(&self) -> Box<dyn FrontEnd> {
        Box::new(self.clone())
    }

    fn state_names(&self) -> (&'static str, Vec<&str>) {
        ("propositions", self.names().collect())
    }

    fn gauges(&self, span: &Span) -> Result<Vec<Gauge>> {
        let (program, atom) = (self.clone(), self.clone().proposition(&unquoted(span.text()), span)?);
        let read = move |at: Instant| program.holds(atom.id, at).ok().map(Value::Bool);
        Ok(vec![Gauge { label: atom.text.to_string(), read: Arc::new(read) }])
    }

    fn labels(&mut self) -> Vec<(String, AtomId)> {
        self.names().enumerate().map(|(index, name)| (name.into(), AtomId::new(index))).collect()
    }

    fn own_spec(&self) -> Spec {
        let property = |at: usize| Property::never(OWN_PROPERTIES[at], self.atom(at, OWN_ATOMS[at]), self.main.clone());
        Spec { properties: (0..OWN_ATOMS.len()).map(property).collect(), ..Spec::default() }
    }
}
