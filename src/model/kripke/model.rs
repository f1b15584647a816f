//! A Kripke structure as a model.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::structure::Kripke;
use crate::base::{AtomId, Error, Instant, Label, Result, Span, Stamp, State, StateId, Warning, WarningKind, budget};
use crate::logic::{Atom, Fairness, Vocabulary};
use crate::model::{Description, Dynamics, Form, FrontEnd, Gauge, Listing, Value, Wanted};
use crate::syntax::names::unquoted;
use crate::syntax::smv::Expr;

/// How many names a warning lists.
const MOST_NAMES: usize = 5;

impl Dynamics for Arc<Kripke> {
    fn has(&self, state: &State) -> bool {
        matches!(*state.numbers(), [id] if (0..self.states().len() as i64).contains(&id))
    }

    fn stamp(&self, _: AtomId) -> Option<Stamp> {
        Some(self.stamp)
    }

    fn is_initial(&self, state: &State) -> Result<bool> {
        Ok(self.initial().contains(&state.id()))
    }

    fn step(&self, from: &State, to: &State, _: &Wanted, _: &Label) -> Result<Option<Label>> {
        Ok(self.has_edge(from.id(), to.id()).then(Label::default))
    }

    fn successors(&self, from: Option<&State>, most: usize) -> Result<Vec<State>> {
        let all = from.map_or(self.initial(), |from| self.graph().successors(from.id()));
        Ok(all.iter().take(most).copied().map(State::listed).collect())
    }

    fn holds(&self, atom: AtomId, at: Instant) -> Result<bool> {
        Ok(Kripke::holds(self, atom, at.state.id()))
    }

    fn describe(&self, state: &State) -> Description<'_> {
        Description::Name(self.name(state.id()))
    }

    fn parse_state(&self, description: &Description) -> Result<State> {
        match description {
            Description::Name(name) => self.state_named(name).map(State::listed),
            _ => Err(Error::input("the states of this model have names, not variables")),
        }
    }

    fn propositions(&self, state: &State) -> Vec<&str> {
        self.label_names(state.id()).collect()
    }

    fn form(&self) -> Option<Form<'_>> {
        Some(Form::Graph(self))
    }
}

impl Vocabulary for Arc<Kripke> {
    fn proposition(&mut self, name: &str, span: &Span) -> Result<Atom> {
        self.atom(name, span)
    }

    fn declares(&self, name: &str) -> bool {
        Kripke::proposition(self, name).is_some()
    }

    fn expression(&mut self, expr: &Expr) -> Result<Atom> {
        self.atom(&expr.as_operand().to_string(), expr.span())
    }
}

impl FrontEnd for Arc<Kripke> {
    fn dynamics(&self) -> &dyn Dynamics {
        self
    }

    fn copy(&self) -> Box<dyn FrontEnd> {
        Box::new(self.clone())
    }

    fn state_names(&self) -> (&'static str, Vec<&str>) {
        ("propositions", Kripke::propositions(self).collect())
    }

    fn gauges(&self, span: &Span) -> Result<Vec<Gauge>> {
        let (atom, kripke) = (self.atom(&unquoted(span.text()), span)?, self.clone());
        let read = move |at: Instant| Some(Value::Bool(Kripke::holds(&kripke, atom.id, at.state.id())));
        Ok(vec![Gauge { label: atom.text.to_string(), read: Arc::new(read) }])
    }

    fn fairness(&self) -> Fairness {
        Kripke::fairness(self)
    }

    fn warnings(&self, looks_back: Option<&str>) -> Result<Vec<Warning>> {
        let unreachable = looks_back.map(|property| unreachable(self, property)).transpose()?;
        Ok(unreachable.flatten().into_iter().chain(never_true(self)?).collect())
    }
}

fn unreachable(kripke: &Kripke, property: &str) -> Result<Option<Warning>> {
    let (mut start, mut lost) = (FixedBitSet::with_capacity(kripke.states().len()), FixedBitSet::new());
    start.extend(kripke.initial().iter().map(|state| state.index()));
    lost.grow(start.len());
    lost.insert_range(..);
    lost.difference_with(&kripke.graph().reach(&start, &lost)?);
    Ok(lost.minimum().map(|state| {
        let states = match (lost.count_ones(..), kripke.name(StateId::new(state))) {
            (1, name) => format!("the state {name}"),
            (count, name) => format!("{count} states, such as {name},"),
        };
        let message = format!("{property} looks backwards, and so takes in {states} that no run reaches");
        Warning::new(WarningKind::Unreachable, message)
    }))
}

fn never_true(kripke: &Kripke) -> Result<Option<Warning>> {
    let mut is_used = vec![false; kripke.propositions().len()];
    let (mut unused, mut states) = (is_used.len(), kripke.states());
    while let Some(state) = states.next().filter(|_| unused > 0) {
        budget::tick(1)?;
        for label in kripke.labels(state) {
            unused -= usize::from(!std::mem::replace(&mut is_used[label.index()], true));
        }
    }
    let names = (0..is_used.len()).filter(|&index| !is_used[index]).take(MOST_NAMES);
    let names =
        Vec::from_iter(names.map(|index| format!("`{}`", kripke.proposition_name(AtomId::new(index))))).join(", ");
    let message = match unused {
        0 => None,
        1 => Some(format!("the proposition {names} is declared, but true in no state")),
        2..=MOST_NAMES => Some(format!("the propositions {names} are declared, but true in no state")),
        _ => Some(format!(
            "the propositions {names} and {} more are declared, but true in no state",
            unused - MOST_NAMES
        )),
    };
    Ok(message.map(|message| Warning::new(WarningKind::NeverTrue, message)))
}
