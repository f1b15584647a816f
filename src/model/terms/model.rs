//! A term rewriting system as a model.

use std::sync::Arc;

use super::rewriting::Rewriting;
use super::term::Node;
use crate::base::{AtomId, Error, Instant, Label, Result, Span, Stamp, State};
use crate::logic::{Atom, Spec, Vocabulary};
use crate::model::{Description, Dynamics, Form, FrontEnd, Gauge, Value, Wanted};

/// The one variable that a state is shown by.
const TERM: &str = "term";

/// A system with the invariants of its file.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) system: Arc<Rewriting>,
    pub(super) spec: Spec,
}

impl Dynamics for Arc<Rewriting> {
    fn has(&self, state: &State) -> bool {
        self.signature.is_term(state.numbers())
    }

    fn stamp(&self, atom: AtomId) -> Option<Stamp> {
        self.atoms.get(atom.index()).map(|_| self.stamp)
    }

    fn is_initial(&self, state: &State) -> Result<bool> {
        self.accepts(&self.initial, state)
    }

    fn step(&self, from: &State, to: &State, _: &Wanted, _: &Label) -> Result<Option<Label>> {
        Ok(self.rewrite(from, usize::MAX)?.contains(to).then(Label::default))
    }

    fn successors(&self, from: Option<&State>, most: usize) -> Result<Vec<State>> {
        match from {
            Some(from) => self.rewrite(from, most),
            None => Ok(self.initial.terms(most)?.iter().map(|term| Node::state(term)).collect()),
        }
    }

    fn has_endless_start(&self) -> Result<bool> {
        self.initial.is_infinite()
    }

    fn holds(&self, atom: AtomId, at: Instant) -> Result<bool> {
        self.contains(&self.atoms[atom.index()], at.state)
    }

    fn describe(&self, state: &State) -> Description<'_> {
        Description::Variables(vec![(TERM, Value::Text(self.signature.text(state)))])
    }

    fn parse_state(&self, description: &Description) -> Result<State> {
        let read = |_, text: &str| {
            let names = text.split(['(', ',', ')']).map(str::trim).filter(|name| !name.is_empty());
            let number = |name| self.signature.names.iter().position(|known| known == name).map(|it| it as i64);
            let state = State::new(names.map(number).collect::<Option<_>>()?);
            (self.has(&state) && self.signature.text(&state) == text.replace(' ', "")).then_some(state)
        };
        match description {
            Description::Name(text) => read(0, text).ok_or_else(|| Error::input(format!("`{text}` is not a term"))),
            _ => Ok(description.read(&[TERM], read)?.swap_remove(0)),
        }
    }

    fn form(&self) -> Option<Form<'_>> {
        Some(Form::Terms(self))
    }
}

fn no_proposition(name: &str, span: &Span) -> Error {
    Error::at(span, format!("there is no proposition `{name}`: a model in Timbuk's format has none"))
        .with_help("add a `Set` or an `Automaton` to the model, to ask whether one of its terms is reached")
}

impl Vocabulary for Model {
    fn proposition(&mut self, name: &str, span: &Span) -> Result<Atom> {
        Err(no_proposition(name, span))
    }

    fn declares(&self, _: &str) -> bool {
        false
    }
}

impl FrontEnd for Model {
    fn dynamics(&self) -> &dyn Dynamics {
        &self.system
    }

    fn copy(&self) -> Box<dyn FrontEnd> {
        Box::new(self.clone())
    }

    fn state_names(&self) -> (&'static str, Vec<&str>) {
        ("variables", vec![TERM])
    }

    fn gauges(&self, span: &Span) -> Result<Vec<Gauge>> {
        Err(no_proposition(span.text(), span))
    }

    fn own_spec(&self) -> Spec {
        self.spec.clone()
    }
}
