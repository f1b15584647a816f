//! Building a model's space on the backend that suits it.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Backend, Options};
use crate::base::Result;
use crate::model::{Listing, Model};
use crate::search::Searchable;
use crate::search::explicit::Explicit;

/// Work on a model's space, whichever backend holds it.
pub(super) trait Job {
    /// What it gives.
    type Output;

    /// Whether [`Self::preview`] has any use.
    fn wants_previews(&self) -> bool {
        false
    }

    /// Looks at a space that is still being built. It has every initial trace of up to `length` states.
    fn preview<S: Searchable>(&mut self, _space: &S, _backend: Backend, _length: usize) -> Result<ControlFlow<Self::Output>> {
        Ok(ControlFlow::Continue(()))
    }

    /// Works on the whole space. No limits are in force.
    fn finish<S: Searchable>(&mut self, space: &S, backend: Backend) -> Result<Self::Output>;
}

/// Builds the space of `model` within the limits of `options`, and gives it to `job`.
pub(super) fn run<J: Job>(model: &Model, options: &Options, job: &mut J) -> Result<J::Output> {
    job.finish(&Explicit::new(listing(model, options)?), Backend::Explicit)
}

/// The states of `model`, listed.
pub(super) fn listing(model: &Model, _options: &Options) -> Result<Arc<dyn Listing>> {
    match model {
        Model::Listed(kripke) => Ok(kripke.clone()),
    }
}
