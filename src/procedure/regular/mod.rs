//! Regular model checking: the procedures for lines, rings and queues, whose sets of states are automata over words.
//!
//! None of them has to end. Each invariant that one finds is checked again by `evidence`.

mod abstraction;
mod instances;
mod learning;
mod lengths;
mod product;
mod steps;

use self::abstraction::Refinement;
pub use self::abstraction::Way;
pub use self::instances::Instances;
use self::learning::Learner;
use self::product::{Product, Round, is_watched};
use super::interface::{Attempt, Procedure, Progress};
use super::known::{Known, Sighting};
use super::problem::{Backend, Problem};
use super::question::{Finding, Question, Solution};
use crate::base::budget::{self, Ticks};
use crate::base::{Error, Result};
use crate::model::Dynamics;
use crate::model::words::Words;
use crate::solver::automata::Dfa;

/// How an invariant or a run is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// By learning. The steps must keep the length.
    Learning,
    /// By steps on sets.
    Sets(Way),
}

/// Decides by one method whether a finite run leads to a goal, for formulas that stay inside their interval.
#[derive(Clone, Copy)]
pub struct Regular<'p>(pub &'p Problem<'p>, pub &'p Words, pub Method);

enum Searcher {
    Learner(Box<Learner>),
    Refinement(Box<Refinement>),
}

struct Search<'p> {
    procedure: Regular<'p>,
    question: Question,
    started: Option<(Product<'p>, Searcher)>,
    proof: Option<Dfa>,
    /// Whether it has told of a run, and leaves the choice of a better one to the learner.
    has_sighted: bool,
}

impl Procedure for Regular<'_> {
    fn backend(&self) -> Backend {
        Backend::Symbolic
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        let search =
            || Search { procedure: *self, question: question.clone(), started: None, proof: None, has_sighted: false };
        is_watched(self.0, question).then(|| Box::new(search()) as _)
    }
}

/// Whether a little work shows that no run to a bad word has fewer `states`.
fn is_shortest(product: &Product, states: usize) -> Result<bool> {
    let search = || {
        let mut exact = Refinement::new(product, Way::Exactly)?;
        while exact.clear_to() + 1 < states {
            if !matches!(exact.round(product)?, Round::Open) {
                return Ok(false);
            }
        }
        Ok::<_, Error>(true)
    };
    Ok(states == 1 || budget::within(budget::tuning().warning_work, search)? == Some(true))
}

impl Attempt for Search<'_> {
    fn advance(&mut self, work: Ticks) -> Result<Progress> {
        let (Regular(problem, model, method), start) = (self.procedure, budget::clock());
        let (product, searcher) = match &mut self.started {
            _ if self.has_sighted => return Ok(Progress::Retired),
            Some(started) => started,
            none => {
                let product = Product::new(problem, model, &self.question)?;
                let searcher = match method {
                    Method::Learning => Searcher::Learner(Box::new(Learner::new(&product))),
                    Method::Sets(way) => Searcher::Refinement(Box::new(Refinement::new(&product, way)?)),
                };
                none.insert((product, searcher))
            }
        };
        let plan = match method {
            Method::Learning => "learning",
            Method::Sets(Way::Exactly) => "word-sets",
            Method::Sets(_) => "word-abstraction",
        };
        let finding = loop {
            let (round, known) = match searcher {
                Searcher::Learner(learner) => (learner.round(product)?, Known::default()),
                Searcher::Refinement(refinement) => {
                    (refinement.round(product)?, Known::clear_to(refinement.clear_to()))
                }
            };
            match round {
                // With no end to its slice it pauses at once, since a limit keeps only what it has told.
                Round::Open if work == Ticks::MAX || budget::clock() - start > work => {
                    return Ok(Progress::Open(known));
                }
                Round::Open => {}
                Round::Invariant(set) => {
                    product.confirm(&set)?;
                    self.proof = Some(set);
                    break Finding::Proved;
                }
                Round::Run(words) => {
                    let mut trail = product.trail(words)?;
                    // Longer words may get there in fewer steps, but the least ones are easier to read.
                    trail.may_be_longer = method == Method::Learning && !is_shortest(product, trail.states.len())?;
                    let wants_least =
                        model.system.keeps_length() && model.has_endless_start()? && problem.depth.is_none();
                    if wants_least && method != Method::Learning && self.question.query().is_some_and(|it| it.wants_run)
                    {
                        self.has_sighted = true;
                        return Ok(Progress::Sighted(Sighting { value: None, trail, plan }));
                    }
                    break Finding::Found(Some(trail));
                }
            }
        };
        Ok(Progress::Solved(Solution { finding, plan, monitor_states: product.watcher.states() as usize }))
    }

    fn certificate(&self) -> Result<Option<String>> {
        Ok(self.started.as_ref().zip(self.proof.as_ref()).map(|((product, _), proof)| product.draw(proof)))
    }

    fn obstacle(&self) -> Option<String> {
        let (product, Searcher::Learner(learner)) = self.started.as_ref()? else { return None };
        let longest = learner.lengths.clear_below().checked_sub(1 + usize::from(product.watcher.has_memory()))?;
        Some(format!("no word of up to {longest} symbols starts such a run"))
    }
}
