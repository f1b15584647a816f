//! What the portfolio asks of a procedure.

use std::sync::Arc;

use super::known::{Known, Sighting};
use super::problem::Backend;
use super::question::{Question, Solution};
use crate::base::Result;
use crate::base::budget::Ticks;
use crate::evidence::Beyond;
use crate::model::Recording;

/// One way of answering questions about one model. It keeps the work that its attempts share.
///
/// Work comes in slices, so that one hard question does not hold up the others. A step that cannot pause may overrun
/// its slice: the procedure has a thread to itself, which waits at its next tick if it is ahead of the others.
/// After an error that is a `Stop`, it must be able to go on.
pub trait Procedure: Send + Sync {
    /// How it holds the model's states.
    fn backend(&self) -> Backend;

    /// An attempt at `question`, unless it is of a kind that this procedure does not decide. It does no work yet.
    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>>;

    /// Does a slice of the shared work, such as finding the model's states. A fault of the model is an error.
    /// With `Stop::GaveUp` of its own accord, it retires.
    fn explore(&self, _work: Ticks) -> Result<Stage> {
        Ok(Stage::Ready)
    }

    /// Once it is done exploring: does what several of `questions` need, so that they may be answered side by side.
    fn prepare(&self, _questions: &[&Question]) -> Result<()> {
        Ok(())
    }

    /// About the work of checking a simple property, which follows the size of the model.
    fn simple_work(&self) -> Ticks {
        0
    }

    /// Whether it pays to have so many attempts at work at once, and their ticks would not depend on each other.
    fn runs_in_parallel(&self, _attempts: usize) -> bool {
        false
    }

    /// What its pass over a log has found out.
    fn recording(&self) -> Option<Arc<Recording>> {
        None
    }

    /// Frees the memory of the shared work.
    fn release(&self) {}
}

/// How far a procedure has come with its shared work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// There is more of it.
    Exploring,
    /// There is none left.
    Ready,
    /// There is none left, and it decides every question.
    Complete,
    /// Nor is any other procedure likely to be quicker, so it takes over.
    Unrivalled,
}

/// One procedure at work on one question.
pub trait Attempt: Send {
    /// Does a slice of work. An error in the input that it meets bears on this question alone.
    /// A limit keeps only what it has told, so it ends the slice early when it has news.
    fn advance(&mut self, work: Ticks) -> Result<Progress>;

    /// Turns to the same claim about another formula, keeping what it has found out. Says whether it can.
    fn retarget(&mut self, _question: &Question) -> bool {
        false
    }

    /// What lies beyond the run that it found. Only a formula that leaves its run needs that.
    fn beyond(&mut self) -> Option<&mut dyn Beyond> {
        None
    }

    /// The invariant that its proof rests on, in SMT-LIB, if it has one.
    fn certificate(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// If its answer was found on an abstraction, the variables of that.
    fn visible(&self) -> Option<Vec<String>> {
        None
    }

    /// The sizes of the sets of instances that it has taken as interchangeable.
    fn swapped(&self) -> Vec<usize> {
        Vec::new()
    }

    /// After a limit has stopped it: what grew too large, if it can tell.
    fn obstacle(&self) -> Option<String> {
        None
    }
}

/// Where an attempt stands after a slice.
pub enum Progress {
    /// It has the answer.
    Solved(Solution),
    /// It has none yet.
    Open(Known),
    /// It has none yet, but a run that stands if a limit ends the search.
    Sighted(Sighting),
    /// It will have none.
    Retired,
}
