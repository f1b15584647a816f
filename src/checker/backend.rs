//! Building a model's space on the backend that suits it.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Backend, Options};
use crate::base::Result;
use crate::base::budget::{self, MILLISECOND};
use crate::model::{Listing, Model, smv};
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
    fn preview<S: Searchable>(
        &mut self,
        _space: &S,
        _backend: Backend,
        _length: usize,
    ) -> Result<ControlFlow<Self::Output>> {
        Ok(ControlFlow::Continue(()))
    }

    /// Works on the whole space. No limits are in force.
    fn finish<S: Searchable>(&mut self, space: &S, backend: Backend) -> Result<Self::Output>;
}

/// The work before the first preview. Each later one comes after `PREVIEW_SPACING` times the work so far.
const FIRST_PREVIEW: u64 = 10 * MILLISECOND;
const PREVIEW_SPACING: u64 = 15;

/// Builds the space of `model` within the limits of `options`, and gives it to `job`.
pub(super) fn run<J: Job>(model: &Model, options: &Options, job: &mut J) -> Result<J::Output> {
    let listing = match model {
        Model::Listed(kripke) => kripke.clone(),
        Model::Smv(smv) => match options.limits.enforce(|| generate(smv, job))? {
            ControlFlow::Break(output) => return Ok(output),
            ControlFlow::Continue(listing) => listing,
        },
    };
    job.finish(&Explicit::new(listing), Backend::Explicit)
}

fn generate<J: Job>(model: &smv::Model, job: &mut J) -> Result<ControlFlow<J::Output, Arc<dyn Listing>>> {
    let mut generator = smv::Generator::new(model.system())?;
    while job.wants_previews() {
        generator.grow(FIRST_PREVIEW.max(PREVIEW_SPACING * budget::clock().saturating_sub(FIRST_PREVIEW / 2)))?;
        if generator.is_complete() {
            break;
        }
        let space = Explicit::new(generator.snapshot());
        if let ControlFlow::Break(output) = job.preview(&space, Backend::Explicit, generator.depth() + 1)? {
            return Ok(ControlFlow::Break(output));
        }
    }
    generator.finish().map(ControlFlow::Continue)
}

/// The states of `model`, listed.
pub(super) fn listing(model: &Model, options: &Options) -> Result<Arc<dyn Listing>> {
    match model {
        Model::Listed(kripke) => Ok(kripke.clone()),
        Model::Smv(smv) => options.limits.enforce(|| smv::Generator::new(smv.system())?.finish()),
    }
}
