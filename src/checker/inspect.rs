//! Questions about a model, or about a property, that need no search for a verdict.

use std::sync::Arc;

use super::options::Options;
use crate::base::{Error, Result, with_deep_stack};
use crate::engine::plan;
use crate::logic::{Claim, Fairness};
use crate::model::{Listing, Model};
use crate::procedure::{self, Backend, Finding, Info, Question, Survey};

/// The size and shape of `model`.
pub fn info(model: &Model, options: &Options) -> Result<Info> {
    let fairness = Fairness::default();
    let problem = options.problem(model.dynamics(), &fairness);
    options.enforce_untimed(|| {
        match procedure::portfolio(&problem)?.ask(&Question::Survey(Survey::Size))?.solved()?.solution.finding {
            Finding::Counted(info) => Ok(*info),
            _ => Err(Error::internal("a model was not counted")),
        }
    })
}

/// The states of `model`, listed one by one.
pub fn list(model: &Model, options: &Options) -> Result<Arc<dyn Listing>> {
    options
        .enforce_untimed(|| options.timed(|| procedure::list(&options.problem(model.dynamics(), &Fairness::default()))))
}

/// The names of the plans that a check would try for `claim`, the most promising first.
pub fn plans(claim: &Claim, options: &Options) -> Result<Vec<&'static str>> {
    with_deep_stack(|| {
        plan::names(claim, options.method(), matches!(options.backend, Backend::Auto | Backend::Explicit))
    })
}
