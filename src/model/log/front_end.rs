//! A log as a model. Its states are too many to name, so only the procedure that folds over its rows can work on it.

use super::definition::Log;
use crate::base::{AtomId, Error, Instant, Label, Result, Span, Stamp, State};
use crate::model::{Description, Dynamics, Form, FrontEnd, Gauge, Wanted};

fn no_states<T>() -> Result<T> {
    Err(Error::input("the states of a log are not kept, so it can only be checked, monitored and counted"))
}

impl Dynamics for Log {
    fn has(&self, _: &State) -> bool {
        false
    }

    fn stamp(&self, atom: AtomId) -> Option<Stamp> {
        self.atoms.entries.get(atom.index()).map(|entry| entry.stamp)
    }

    fn is_initial(&self, _: &State) -> Result<bool> {
        no_states()
    }

    fn step(&self, _: &State, _: &State, _: &Wanted, _: &Label) -> Result<Option<Label>> {
        no_states()
    }

    fn successors(&self, _: Option<&State>, _: usize) -> Result<Vec<State>> {
        no_states()
    }

    fn holds(&self, _: AtomId, _: Instant) -> Result<bool> {
        no_states()
    }

    fn describe(&self, _: &State) -> Description<'_> {
        Description::Variables(Vec::new())
    }

    fn parse_state(&self, _: &Description) -> Result<State> {
        no_states()
    }

    fn form(&self) -> Option<Form<'_>> {
        Some(Form::Log(self))
    }
}

impl FrontEnd for Log {
    fn dynamics(&self) -> &dyn Dynamics {
        self
    }

    fn copy(&self) -> Box<dyn FrontEnd> {
        Box::new(self.clone())
    }

    fn gauges(&self, _: &Span) -> Result<Vec<Gauge>> {
        no_states()
    }

    fn state_names(&self) -> (&'static str, Vec<&str>) {
        ("columns", self.names().iter().map(String::as_str).filter(|name| !name.is_empty()).collect())
    }
}
