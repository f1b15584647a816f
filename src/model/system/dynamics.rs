//! A system as a model: whether a step is real, and what holds on it. All of it is evaluated by the book, through
//! [`Point`], so that it shares nothing with the searches whose runs it confirms.

use std::sync::Arc;

use super::definition::System;
use super::point::Point;
use crate::base::{AtomId, Instant, Label, Result, Stamp, State, budget};
use crate::model::{Description, Dynamics, Form, Value, Wanted};
use crate::solver::expr::{Op, VarId};
use crate::solver::propagation::{Constraint, Solver};

impl Dynamics for Arc<System> {
    fn has(&self, state: &State) -> bool {
        let mut values = self.variables.iter().zip(state.numbers());
        state.numbers().len() == self.variables.len() && values.all(|(it, &value)| it.domain.code(value).is_some())
    }

    fn stamp(&self, atom: AtomId) -> Option<Stamp> {
        self.atoms.get(atom.index()).map(|atom| atom.stamp)
    }

    fn is_initial(&self, state: &State) -> Result<bool> {
        let mut point = Point::new(self, state.numbers(), &[], &[]);
        Ok(self.initial.iter().all(|rule| !point.is_true(rule.test.fails) && point.is_true(rule.test.holds)))
    }

    fn step(&self, from: &State, to: &State, wanted: &Wanted, offered: &Label) -> Result<Option<Label>> {
        let rules = self.step.iter().flat_map(|rule| [(rule.test.holds, true), (rule.test.fails, false)]);
        let conditions =
            Vec::from_iter(rules.chain(wanted.iter().map(|&(id, value)| (self.atom(id).test.holds, value))));
        let fits = |inputs: &[i64]| {
            let mut point = Point::new(self, from.numbers(), inputs, to.numbers()).with_room();
            conditions.iter().all(|&(id, value)| point.is_true(id) == value)
        };
        budget::tick(5 * conditions.len())?;
        if !self.has(to) {
            return Ok(None);
        } else if offered.0.len() == self.inputs.len() && fits(&offered.0) {
            return Ok(Some(offered.clone()));
        }
        let mut solver = Solver::new(self, true);
        solver.current().copy_from_slice(from.numbers());
        for (index, (variable, &value)) in self.variables.iter().zip(to.numbers()).enumerate() {
            solver.fix(self, Op::Next(VarId::new(index)), variable.domain.code(value).unwrap_or_default());
        }
        let goals = Vec::from_iter(conditions.iter().map(|&(id, value)| Constraint::Is(id, value)));
        Ok(self.solution(&mut solver, &goals)?.map(|[_, inputs, _]| Label(inputs)).filter(|label| fits(&label.0)))
    }

    fn successors(&self, from: Option<&State>, most: usize) -> Result<Vec<State>> {
        System::successors(self, from, most)
    }

    fn holds(&self, atom: AtomId, at: Instant) -> Result<bool> {
        let question = self.atom(atom);
        if question.on_step && at.step.is_none() {
            return Ok(false);
        }
        let mut point = Point::at(self, at);
        if point.is_true(question.test.fails) {
            return Err(point.complaint(question.test.fails));
        }
        let holds = point.is_true(question.test.holds);
        point.tick().map(|()| holds)
    }

    fn describe(&self, state: &State) -> Description<'_> {
        Description::Variables(self.named(&self.variables, state.numbers()))
    }

    fn parse_state(&self, description: &Description) -> Result<State> {
        let names = Vec::from_iter(self.variables.iter().map(|variable| &*variable.name));
        let values = description.read(&names, |index, text| self.read(&self.variables[index].domain, text))?;
        Ok(State::new(values.into()))
    }

    fn describe_label(&self, label: &Label) -> Vec<(&str, Value)> {
        self.named(&self.inputs, &label.0)
    }

    fn refuse_faults(&self, from: Option<&State>) -> Result<()> {
        self.find_fault(&[], from.map(State::numbers))?.map_or(Ok(()), Err)
    }

    fn is_dead_end(&self, state: &State) -> Result<bool> {
        let mut solver = Solver::new(self, true);
        solver.current().copy_from_slice(state.numbers());
        Ok(self
            .solution(&mut solver, &Vec::from_iter(self.step.iter().map(|rule| Constraint::Passes(rule.test))))?
            .is_none())
    }

    fn random_successor(&self, from: Option<&State>, rng: &mut fastrand::Rng) -> Result<Option<State>> {
        match System::random_successor(self, from, rng)? {
            None if from.is_none() => Err(self.no_initial_state()),
            next => Ok(next),
        }
    }

    fn form(&self) -> Option<Form<'_>> {
        Some(Form::System(self))
    }
}
