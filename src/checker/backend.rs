//! Building a model's space on the backend that suits it.
//!
//! No feature of an SMV model tells which that is, so the two race. The race is judged by counted work, which makes
//! the winner the same on every run.

use std::sync::Arc;

use num_bigint::BigUint;

use super::preview::Previews;
use super::{Backend, Options};
use crate::base::budget::{self, MILLISECOND};
use crate::base::{Error, Result, Stop};
use crate::model::system::System;
use crate::model::{Listing, Model};
use crate::search::Searchable;
use crate::search::explicit::Explicit;
use crate::search::explicit::Generator;
use crate::search::symbolic::{Exploration, Symbolic};

/// The most states of an SMV model that are listed for a job that needs them so.
const MAX_LISTED_STATES: u64 = 1 << 28;

/// The work that listing has to itself. Most small models need no more.
const HEAD_START: u64 = MILLISECOND;
/// What it takes to list a state of a simple model, and to look at it for a few properties.
const TICKS_PER_STATE: u64 = 100;

/// Work on a model's space, whichever backend holds it.
pub(super) trait Job {
    /// What it gives.
    type Output;

    /// Works on the whole space. No limits are in force.
    fn finish<S: Searchable>(&mut self, space: &S, backend: Backend) -> Result<Self::Output>;
}

/// The states of a model.
pub(super) enum Built {
    Explicit(Arc<dyn Listing>),
    Symbolic(Symbolic),
}

impl Built {
    /// Gives the space to `job`.
    pub fn give_to<J: Job>(self, job: &mut J) -> Result<J::Output> {
        match self {
            Self::Explicit(listing) => job.finish(&Explicit::new(listing), Backend::Explicit),
            Self::Symbolic(space) => job.finish(&space, Backend::Symbolic),
        }
    }
}

/// Builds the space of `model` within the limits of `options`, and gives it to `job`.
pub(super) fn run<J: Job>(model: &Model, options: &Options, job: &mut J) -> Result<J::Output> {
    let built = build(model, options, &mut Previews::default())?;
    built.ok_or_else(|| Error::internal("a space was left unfinished for no reason"))?.give_to(job)
}

/// Builds the space of `model` within the limits of `options`, unless `previews` settle everything first.
pub(super) fn build(model: &Model, options: &Options, previews: &mut Previews) -> Result<Option<Built>> {
    options.limits.enforce(|| match (model, chosen(model, options)?) {
        (Model::Listed(kripke), Backend::Symbolic) => Ok(Some(Built::Symbolic(Symbolic::listed(kripke.clone())?))),
        (Model::Listed(kripke), _) => Ok(Some(Built::Explicit(kripke.clone()))),
        (Model::Smv(smv), Backend::Explicit) => generate(smv.system(), previews),
        (Model::Smv(smv), Backend::Symbolic) => {
            explore(Exploration::new(smv.system(), options.variable_order.as_ref())?, previews)
        }
        (Model::Smv(smv), Backend::Auto) => match race(smv.system(), previews)? {
            Lap::Done(built) => Ok(built),
            Lap::Symbolic(exploration) => explore(*exploration, previews),
        },
    })
}

/// The backend that `options` ask for. An order of variables asks for the symbolic one.
fn chosen(model: &Model, options: &Options) -> Result<Backend> {
    match (&options.variable_order, model, options.backend) {
        (None, _, backend) => Ok(backend),
        (Some(_), Model::Listed(_), _) => Err(Error::input("only an SMV model has variables to put in order")),
        (Some(_), _, Backend::Explicit) => Err(Error::input("only the symbolic backend has an order of variables")),
        (Some(_), ..) => Ok(Backend::Symbolic),
    }
}

fn generate(system: &Arc<System>, previews: &mut Previews) -> Result<Option<Built>> {
    let mut generator = Generator::new(system)?;
    while let Some(work) = previews.due_in() {
        generator.grow(work)?;
        if generator.is_complete() {
            break;
        }
        if previews.settle_all(&Explicit::new(generator.snapshot()), Backend::Explicit, generator.depth() + 1)? {
            return Ok(None);
        }
    }
    Ok(Some(Built::Explicit(generator.finish()?)))
}

fn explore(mut exploration: Exploration, previews: &mut Previews) -> Result<Option<Built>> {
    while !exploration.is_complete() {
        if advance(&mut exploration, previews)? {
            return Ok(None);
        }
    }
    Ok(Some(Built::Symbolic(exploration.finish()?)))
}

/// Finds more states, and says whether a preview of them has settled everything.
fn advance(exploration: &mut Exploration, previews: &mut Previews) -> Result<bool> {
    exploration.advance()?;
    let is_due = previews.due_in() == Some(0) && !exploration.is_complete();
    if is_due && previews.settle_all(&exploration.snapshot(), Backend::Symbolic, exploration.depth() + 1)? {
        return Ok(true);
    }
    previews.settle_backwards(exploration)
}

/// How a race ends.
enum Lap {
    Done(Option<Built>),
    /// The symbolic search has all the states, or too many to list, and goes on alone.
    Symbolic(Box<Exploration>),
}

fn race(system: &Arc<System>, previews: &mut Previews) -> Result<Lap> {
    let mut rival = previews.clone();
    let attempt = |(backend, previews)| match backend {
        Backend::Symbolic => race_symbolically(system, previews),
        _ => generate(system, previews).map(Lap::Done),
    };
    let entrants = vec![(0, (Backend::Explicit, &mut *previews)), (HEAD_START, (Backend::Symbolic, &mut rival))];
    let is_answer = |result: &Result<Lap>| !matches!(result, Err(Error::Stopped(_)));
    let (winner, result) = budget::race(entrants, attempt, is_answer);
    // How far the loser got depends on the machine, so what it found counts only where there is no winner.
    if !is_answer(&result) {
        previews.absorb(rival);
    } else if winner == 1 {
        *previews = rival;
    }
    match result {
        // The list may have taken the memory that the diagrams needed.
        Err(Error::Stopped(Stop::Memory)) => Ok(Lap::Symbolic(Box::new(Exploration::new(system, None)?))),
        result => result,
    }
}

fn race_symbolically(system: &Arc<System>, previews: &mut Previews) -> Result<Lap> {
    let (mut exploration, mut count_at) = (Exploration::new(system, None)?, 0);
    while !exploration.is_complete() {
        if budget::clock() >= count_at {
            count_at = budget::clock() + budget::clock() / 2;
            if exploration.states() > BigUint::from(MAX_LISTED_STATES) {
                return Ok(Lap::Symbolic(Box::new(exploration)));
            }
        }
        if advance(&mut exploration, previews)? {
            return Ok(Lap::Done(None));
        }
    }
    // Each property costs less on a list, so that may take longer to make, unless it is too long to stand a chance.
    let patience = budget::clock() / 4 * previews.outcomes.len().min(8) as u64;
    // Nor does it stand one where it must solve constraints at each state.
    let only_assigns = system.step.iter().all(|rule| rule.assigns.is_some());
    if only_assigns && exploration.states() * TICKS_PER_STATE < BigUint::from(budget::clock() + patience) {
        budget::tick(patience as usize)?;
    }
    Ok(Lap::Symbolic(Box::new(exploration)))
}

/// The states of `model`, listed. Refuses a model with too many.
pub(super) fn listing(model: &Model, options: &Options) -> Result<Arc<dyn Listing>> {
    if chosen(model, options)? == Backend::Symbolic {
        return Err(Error::input("this needs the states listed, which the symbolic backend does not do"));
    }
    let system = match model {
        Model::Listed(kripke) => return Ok(kripke.clone()),
        Model::Smv(smv) => smv.system(),
    };
    options.limits.enforce(|| {
        let states = match race(system, &mut Previews::default())? {
            Lap::Done(Some(Built::Explicit(listing))) => return Ok(listing),
            Lap::Symbolic(exploration) => exploration.states(),
            Lap::Done(_) => BigUint::ZERO,
        };
        if states > BigUint::from(MAX_LISTED_STATES) {
            let message = format!("this needs the states listed, and the model has too many: at least {states}");
            return Err(Error::input(message).with_help(format!("at most {MAX_LISTED_STATES} are listed")));
        }
        Generator::new(system)?.finish()
    })
}
