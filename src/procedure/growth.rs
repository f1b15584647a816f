//! The ways in which the exact procedure comes by a model's space.

use std::sync::Arc;

use num_bigint::BigUint;

use super::interface::Stage;
use super::problem::{Backend, Problem};
use super::question::{Goal, Question, Survey};
use crate::base::budget::{self, Moment, Ticks, tuning};
use crate::base::{Error, Result, Source, Stop, first_answer};
use crate::logic::Claim;
use crate::model::system::System;
use crate::model::{Form, Kripke, Listing};
use crate::search::Searchable;
use crate::search::explicit::{Explicit, Generator};
use crate::search::symbolic::{Exploration, Symbolic};

/// The most states of a system that are listed where BDDs can hold them.
const MAX_LISTED_STATES: u64 = 1 << 28;

/// A space that is found slice by slice.
pub trait Growth: Send {
    /// The space.
    type Space: Searchable;
    /// How it holds its states.
    const BACKEND: Backend;

    /// Whether the space can answer `question`.
    fn suits(_question: &Question) -> bool {
        true
    }

    /// Does a slice of work, and gives the space if that is all of it.
    fn grow(&mut self, work: Ticks) -> Result<Option<(Self::Space, Stage)>>;

    /// What has been found: a space with every initial trace of up to so many states.
    fn part(&self) -> Option<(Self::Space, usize)> {
        None
    }

    /// Learns that the traces of up to so many `states` settle a question.
    fn aim_at(&mut self, _states: usize) {}

    /// Forgets what has been found.
    fn forget(&mut self) {}
}

/// A model that lists its states, as it is.
pub struct Given(pub Arc<Kripke>);

impl Growth for Given {
    type Space = Explicit;
    const BACKEND: Backend = Backend::Explicit;

    fn grow(&mut self, _: Ticks) -> Result<Option<(Explicit, Stage)>> {
        Ok(Some((Explicit::new(self.0.clone()), Stage::Unrivalled)))
    }
}

/// A model that lists its states, as BDDs.
pub struct GivenAsBdds(pub Arc<Kripke>);

impl Growth for GivenAsBdds {
    type Space = Symbolic;
    const BACKEND: Backend = Backend::Symbolic;

    fn grow(&mut self, _: Ticks) -> Result<Option<(Symbolic, Stage)>> {
        Ok(Some((Symbolic::listed(self.0.clone())?, Stage::Unrivalled)))
    }
}

/// The reachable states of a system, listed breadth first.
pub struct Enumerated<'a> {
    system: &'a Arc<System>,
    /// When they turned out to be too many.
    too_many: Moment,
    generator: Option<Generator>,
}

impl<'a> Enumerated<'a> {
    pub fn new(system: &'a Arc<System>, too_many: &Moment) -> Self {
        Self { system, too_many: too_many.clone(), generator: None }
    }
}

impl Growth for Enumerated<'_> {
    type Space = Explicit;
    const BACKEND: Backend = Backend::Explicit;

    fn grow(&mut self, work: Ticks) -> Result<Option<(Explicit, Stage)>> {
        let grow = || {
            let generator = match &mut self.generator {
                Some(generator) => generator,
                none => none.insert(Generator::new(self.system)?),
            };
            generator.grow(work)
        };
        self.too_many.cancels(grow)?.ok_or(Stop::GaveUp)?;
        let listing = self.generator.take_if(|generator| generator.is_complete()).map(Generator::finish).transpose()?;
        Ok(listing.map(|listing| (Explicit::new(listing), Stage::Unrivalled)))
    }

    fn part(&self) -> Option<(Explicit, usize)> {
        self.generator.as_ref().map(|generator| (Explicit::new(generator.snapshot()), generator.depth() + 1))
    }

    fn forget(&mut self) {
        self.generator = None;
    }
}

/// The reachable states of a system, as BDDs.
pub struct Forwards<'a> {
    system: &'a Arc<System>,
    problem: &'a Problem<'a>,
    /// If the states are being listed as well, where to tell that they are too many for that.
    too_many: Option<Moment>,
    exploration: Option<Exploration>,
    /// The work so far, and that at which the states were last counted.
    work: Ticks,
    counted_at: Ticks,
}

impl<'a> Forwards<'a> {
    pub fn new(system: &'a Arc<System>, problem: &'a Problem<'a>, too_many: Option<Moment>) -> Self {
        Self { system, problem, too_many, exploration: None, work: 0, counted_at: 0 }
    }

    /// Takes one step, and says whether every state has been found.
    fn step(&mut self) -> Result<bool> {
        let start = budget::clock();
        match &mut self.exploration {
            Some(exploration) => exploration.advance()?,
            none => *none = Some(Exploration::new(self.system, self.problem.variable_order)?),
        }
        self.work += budget::clock() - start;
        // Counting costs about as much as a step, so it is done ever more seldom.
        if let Some(too_many) = self.too_many.as_ref().filter(|_| self.work > self.counted_at + self.counted_at / 2) {
            self.counted_at = self.work;
            if self.states() > MAX_LISTED_STATES.into() {
                too_many.set(budget::clock());
                self.too_many = None;
            }
        }
        Ok(self.exploration.as_ref().is_some_and(Exploration::is_complete))
    }

    fn states(&self) -> BigUint {
        self.exploration.as_ref().map(Exploration::states).unwrap_or_default()
    }
}

impl Growth for Forwards<'_> {
    type Space = Symbolic;
    const BACKEND: Backend = Backend::Symbolic;

    fn grow(&mut self, work: Ticks) -> Result<Option<(Symbolic, Stage)>> {
        let end = budget::clock().saturating_add(work);
        while !self.step()? {
            if budget::clock() >= end || self.exploration.as_ref().is_some_and(Exploration::has_arrived) {
                return Ok(None);
            }
        }
        // A system with constraints must solve them at each state that is listed, which costs far more than usual.
        let is_soon_listed = self.system.is_total()
            && self.states() * tuning().ticks_per_listed_state < (tuning().listing_odds * self.work).into();
        let is_rivalled = self.too_many.is_some()
            && (is_soon_listed || self.problem.adds_up && self.states() <= MAX_LISTED_STATES.into());
        let space = self.exploration.take().map(Exploration::finish).transpose()?;
        Ok(space.map(|space| (space, if is_rivalled { Stage::Complete } else { Stage::Unrivalled })))
    }

    fn part(&self) -> Option<(Symbolic, usize)> {
        self.exploration.as_ref().map(|exploration| (exploration.snapshot(), exploration.depth() + 1))
    }

    fn aim_at(&mut self, states: usize) {
        self.exploration.iter_mut().for_each(|exploration| exploration.aim_at(states - 1));
    }

    fn forget(&mut self) {
        self.exploration = None;
    }
}

/// All valuations of a system, reachable or not, as BDDs in which paths are sought from their ends. That needs no set of
/// the reachable states, and suits the questions that unreachable states do not bear on.
pub struct Backwards<'a>(pub &'a Arc<System>, pub Option<&'a Source>);

impl Growth for Backwards<'_> {
    type Space = Symbolic;
    const BACKEND: Backend = Backend::Symbolic;

    fn suits(question: &Question) -> bool {
        let claim = question.query().map(|query| &query.claim);
        matches!(claim, Some(Claim::Ctl(_) | Claim::Invariant(_)))
            || matches!(question, Question::Reach(Goal::Fault(_)) | Question::Survey(Survey::UnfairState))
    }

    fn grow(&mut self, _: Ticks) -> Result<Option<(Symbolic, Stage)>> {
        Ok(Some((Exploration::new(self.0, self.1)?.unexplored()?.ok_or(Stop::GaveUp)?, Stage::Ready)))
    }
}

/// The states of a model, listed. BDDs count them meanwhile, so that a model with too many is refused soon.
pub fn list(problem: &Problem) -> Result<Arc<dyn Listing>> {
    let system = match problem.model.form() {
        _ if problem.chosen_backend()? == Backend::Symbolic => {
            return Err(Error::input("this needs the states listed, which the symbolic backend does not do"));
        }
        Some(Form::Graph(kripke)) => return Ok(kripke.clone()),
        Some(Form::System(system)) => system,
        Some(Form::Log(_)) | None => return Err(Error::input("the states of this model cannot be listed")),
    };
    let count = || {
        let mut forwards = Forwards::new(system, problem, Some(Moment::default()));
        while !forwards.step()? && forwards.too_many.is_some() {}
        match forwards.states() {
            states if states > MAX_LISTED_STATES.into() => {
                let message = format!("this needs the states listed, and the model has too many: at least {states}");
                Err(Error::input(message).with_help(format!("at most {MAX_LISTED_STATES} are listed")))
            }
            _ => Err(Stop::GaveUp.into()),
        }
    };
    let attempt = |lists: bool| if lists { Generator::new(system)?.finish() } else { count() };
    first_answer(vec![(0, true), (tuning().symbolic_delay, false)], attempt)
}
