//! The finite models that a system has, one for each length, where steps keep the length. No step leads into or out of
//! such a model, so what fails in one fails in the whole, in every logic.

use std::sync::Arc;

use crate::base::budget::Ticks;
use crate::base::{Error, Result, Stop};
use crate::engine::{Answer, Decider};
use crate::evidence::Beyond;
use crate::logic::Extremum;
use crate::model::Listed;
use crate::model::words::{Words, state_of};
use crate::procedure::interface::{Attempt, Procedure, Progress};
use crate::procedure::known::Known;
use crate::procedure::problem::{Backend, Problem};
use crate::procedure::question::{Finding, Question};
use crate::procedure::session::Session;
use crate::search::explicit::Explicit;
use crate::solver::automata::{Dfa, Symbol};

/// Lists the model of each length in turn, and lets the engines search it. It proves nothing.
pub struct Instances<'p>(pub &'p Problem<'p>, pub &'p Words);

struct Search<'p> {
    problem: &'p Problem<'p>,
    model: &'p Words,
    question: Question,
    /// The length that is being listed.
    length: usize,
    listed: Option<Listed>,
    decider: Option<Decider<Explicit>>,
}

impl Procedure for Instances<'_> {
    fn backend(&self) -> Backend {
        Backend::Explicit
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        let (&Self(problem, model), question) = (self, question.clone());
        let suits = question.query().is_some();
        suits.then(|| Box::new(Search { problem, model, question, length: 0, listed: None, decider: None }) as _)
    }
}

impl Search<'_> {
    fn start_listing(&self) -> Result<Option<Listed>> {
        let symbols = self.model.system.symbols.len() as Symbol;
        let of_length = Dfa::explore(0, |&read: &usize, edges: &mut Vec<_>| {
            edges.extend((0..symbols).filter(|_| read < self.length).map(|symbol| (symbol, read + 1)));
            Ok(read == self.length)
        })?;
        let initial = self.model.system.initial_words()?.and(&of_length)?;
        if initial.count() >= Some(Listed::MOST_INITIAL.into()) {
            return Err(Stop::GaveUp.into());
        }
        let initial = Vec::from_iter(initial.first_words(Listed::MOST_INITIAL)?.iter().map(|word| state_of(word)));
        (!initial.is_empty()).then(|| Listed::starting_at(Arc::new(self.model.clone()), initial)).transpose()
    }
}

impl Attempt for Search<'_> {
    fn advance(&mut self, work: Ticks) -> Result<Progress> {
        let mut known = Known::default();
        if self.listed.is_none() {
            self.listed = self.start_listing()?;
        }
        if self.listed.as_mut().map(|listed| listed.grow(work)).transpose()? == Some(false) {
            return Ok(Progress::Open(known));
        }
        (self.length, self.decider) = (self.length + 1, None);
        let Some(listed) = self.listed.take() else { return Ok(Progress::Open(known)) };
        let session = Session::new(self.problem, Explicit::new(Arc::new(listed)), None);
        let mut solution = match session.solve(&self.question, &mut self.decider) {
            // That this length has no fair run says nothing of the others.
            Err(Error::Input(complaint)) if complaint.run.is_none() => return Ok(Progress::Open(known)),
            solution => solution?,
        };
        match &mut solution.finding {
            Finding::Found(trail) => {
                trail.iter_mut().for_each(|it| it.may_be_longer |= it.loop_start.is_none() && it.states.len() > 1);
                return Ok(Progress::Solved(solution));
            }
            Finding::Measured(Answer::Unbounded, _) => return Ok(Progress::Solved(solution)),
            Finding::Measured(Answer::Value(bound), _) => match self.question.extremum() {
                Some(Extremum::Max) => known.at_least = Some(bound.value),
                Some(Extremum::Min) => known.at_most = Some(bound.value),
                None => {}
            },
            _ => {}
        }
        Ok(Progress::Open(known))
    }

    fn beyond(&mut self) -> Option<&mut dyn Beyond> {
        self.decider.as_mut().map(|decider| decider as _)
    }

    fn obstacle(&self) -> Option<String> {
        Some(format!("it was checked on each line of fewer than {} symbols", self.length))
    }
}
