//! The ways in which the exact procedure comes by a model's space.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use num_bigint::BigUint;

use super::interface::Stage;
use super::problem::{Backend, Problem};
use super::question::{Goal, Question, Survey};
use super::shares::Census;
use crate::base::budget::{self, MILLISECOND, Ticks, tuning};
use crate::base::{Error, Result, Source, Stop, first_answer};
use crate::logic::Claim;
use crate::model::system::System;
use crate::model::{Dynamics, Form, Kripke, Listed, Listing};
use crate::reduce::Swaps;
use crate::search::Searchable;
use crate::search::explicit::{Explicit, Generator, Quotient};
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
    /// If only one state of each class is listed.
    quotient: Option<Arc<Quotient>>,
    census: Arc<Census>,
    generator: Option<Generator>,
    /// A slice ends when it has every initial trace of up to so many states.
    aim: usize,
}

impl<'a> Enumerated<'a> {
    pub fn new(system: &'a Arc<System>, census: &Arc<Census>) -> Self {
        Self { system, quotient: None, census: census.clone(), generator: None, aim: 0 }
    }

    pub fn classes(system: &'a Arc<System>, census: &Arc<Census>, quotient: Arc<Quotient>) -> Self {
        Self { quotient: Some(quotient), ..Self::new(system, census) }
    }
}

impl Growth for Enumerated<'_> {
    type Space = Explicit;
    const BACKEND: Backend = Backend::Explicit;

    fn grow(&mut self, work: Ticks) -> Result<Option<(Explicit, Stage)>> {
        let mut grow = || {
            let generator = match &mut self.generator {
                Some(generator) => generator,
                none => none
                    .insert(self.quotient.as_ref().map_or_else(|| Generator::new(self.system), Generator::of_classes)?),
            };
            let end = budget::clock().saturating_add(work);
            loop {
                let is_aiming = generator.depth() + 1 < self.aim;
                generator.grow(if is_aiming { 0 } else { work.min(MILLISECOND) })?;
                self.census.listed.fetch_max(generator.states() as u64, Relaxed);
                if generator.is_complete() || budget::clock() >= end || generator.depth() + 1 == self.aim {
                    return Ok::<_, Error>(());
                }
            }
        };
        if self.quotient.is_some() {
            grow()?
        } else {
            self.census.too_many.cancels(grow)?.ok_or(Stop::GaveUp)?
        }
        let listing = self.generator.take_if(|generator| generator.is_complete()).map(Generator::finish).transpose()?;
        listing.iter().for_each(|_| self.census.all_listed.set(budget::reading()));
        let stage = if self.census.all_encoded.is_past() { Stage::Complete } else { Stage::Unrivalled };
        Ok(listing.map(|listing| (Explicit::generated(listing), stage)))
    }

    fn part(&self) -> Option<(Explicit, usize)> {
        self.generator.as_ref().map(|generator| (Explicit::generated(generator.snapshot()), generator.depth() + 1))
    }

    fn aim_at(&mut self, states: usize) {
        self.aim = states;
    }

    fn forget(&mut self) {
        self.generator = None;
    }
}

/// The reachable states of a system, as BDDs.
pub struct Forwards<'a> {
    system: Arc<System>,
    problem: &'a Problem<'a>,
    census: Arc<Census>,
    /// Whether the states are being listed as well, and are not known to be too many for that.
    has_rival: bool,
    exploration: Option<Exploration>,
    /// The work so far, and that at which the states were last counted.
    work: Ticks,
    counted_at: Ticks,
}

impl<'a> Forwards<'a> {
    pub fn new(system: &Arc<System>, problem: &'a Problem<'a>, census: &Arc<Census>, has_rival: bool) -> Self {
        Self {
            system: system.clone(),
            problem,
            census: census.clone(),
            has_rival,
            exploration: None,
            work: 0,
            counted_at: 0,
        }
    }

    /// Takes one step, and says whether every state has been found.
    fn step(&mut self) -> Result<bool> {
        let start = budget::clock();
        match &mut self.exploration {
            Some(exploration) => exploration.advance()?,
            none => {
                let exploration = none.insert(Exploration::new(&self.system, self.problem.variable_order)?);
                self.problem.depth.into_iter().for_each(|states| exploration.aim_at(states - 1));
            }
        }
        self.work += budget::clock() - start;
        // Counting costs about as much as a step, so it is done ever more seldom.
        if self.work > self.counted_at + self.counted_at / 2 {
            let states = self.states().try_into().unwrap_or(u64::MAX);
            self.counted_at = self.work;
            self.census.encoded.fetch_max(states, Relaxed);
            if self.has_rival && states > MAX_LISTED_STATES {
                self.census.too_many.set(budget::reading());
                self.has_rival = false;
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
        // A window may take far longer on either, so then both race to the end.
        let is_open = !is_soon_listed && self.problem.adds_up && self.states() <= MAX_LISTED_STATES.into();
        let is_rivalled = self.census.symmetric.is_past() || self.has_rival && (is_soon_listed || is_open);
        if is_open {
            self.census.all_encoded.set(budget::reading());
        }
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

/// How many classes the reachable `states` of a model fall into, unless it has no variables or they are too many.
pub fn classes(problem: &Problem, states: &BigUint) -> Result<Option<BigUint>> {
    let Some(Form::System(system)) = problem.model.form() else { return Ok(None) };
    let swaps = if problem.symmetry { Swaps::of(system, problem.fairness)? } else { None };
    let Some(swaps) = swaps else { return Ok(Some(states.clone())) };
    let quotient = Arc::new(Quotient::new(system, Arc::unwrap_or_clone(swaps.symmetry)));
    if states / quotient.order() * tuning().ticks_per_listed_state > tuning().class_count.into() {
        return Ok(None);
    }
    let listing = budget::within(tuning().class_count, || Generator::of_classes(&quotient)?.finish())?;
    Ok(listing.map(|listing| listing.graph().states().into()))
}

/// The states of a model, listed. BDDs count them meanwhile, so that a model with too many is refused soon.
pub fn list(problem: &Problem) -> Result<Arc<dyn Listing>> {
    let system = match problem.model.form() {
        _ if problem.chosen_backend()? == Backend::Symbolic => {
            return Err(Error::input("this needs the states listed, which the symbolic backend does not do"));
        }
        _ if problem.backend == Backend::Sat => {
            return Err(Error::input("this needs the states listed, which the SAT backend does not do"));
        }
        Some(Form::Graph(kripke)) => return Ok(kripke.clone()),
        Some(Form::System(system)) => system,
        Some(Form::Counters(_)) => {
            return Err(Error::input(
                "this is not done for a model with unbounded numbers, even if it reaches only a few",
            )
            .with_help("write it in SMV, with a range such as `0..100` for each counter"));
        }
        Some(Form::Words(words)) => return list_one_by_one(Arc::new(words.clone())),
        Some(Form::Terms(system)) => return list_one_by_one(Arc::new(system.clone())),
        Some(Form::Lists(program)) => return list_one_by_one(Arc::new(program.clone())),
        Some(Form::Log(_)) | None => return Err(Error::input("the states of this model cannot be listed")),
    };
    let count = || {
        let mut forwards = Forwards::new(system, problem, &Arc::default(), true);
        while !forwards.step()? && forwards.has_rival {}
        match forwards.states() {
            states if states > MAX_LISTED_STATES.into() => {
                let message = format!("this needs the states listed, and the model has too many: at least {states}");
                Err(Error::input(message).with_help(format!("at most {MAX_LISTED_STATES} are listed")))
            }
            _ => Err(Stop::GaveUp.into()),
        }
    };
    let attempt = |lists: bool| if lists { Ok(Generator::new(system)?.finish()? as _) } else { count() };
    first_answer(vec![(0, true), (tuning().symbolic_delay, false)], attempt)
}

fn list_one_by_one(model: Arc<dyn Dynamics>) -> Result<Arc<dyn Listing>> {
    match budget::stopped(Listed::new(model).and_then(|mut listed| listed.grow(Ticks::MAX).map(|_| listed)))? {
        Ok(listed) => Ok(Arc::new(listed)),
        Err(Stop::GaveUp) => Err(Error::input("this needs the states listed, and they are too many or have no end")),
        Err(stop) => Err(stop.into()),
    }
}
