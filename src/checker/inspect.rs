//! Questions about a model, or about a property, that need no search for a verdict.

use std::sync::Arc;

use super::backend::{self, Job};
use super::{Backend, Engine, Info, Options};
use crate::base::{Result, with_deep_stack};
use crate::engine::{self, plan};
use crate::logic::Claim;
use crate::logic::core::Core;
use crate::model::{Listing, Model};
use crate::search::Searchable;

/// The size and shape of `model`.
pub fn info(model: &Model, options: &Options) -> Result<Info> {
    with_deep_stack(|| backend::run(model, options, &mut Measure(options)))
}

struct Measure<'a>(&'a Options);

impl Job for Measure<'_> {
    type Output = Info;

    fn finish<S: Searchable>(&mut self, space: &S, _: Backend) -> Result<Info> {
        self.0.limits.enforce(|| {
            Ok(Info {
                states: space.count(&space.all()),
                transitions: space.count_edges()?,
                initial: space.count(&space.initial()),
                dead_ends: space.count(&space.not(&space.pre(&space.all())?)?),
                unreachable: space.count(&space.not(&space.reachable()?)?),
            })
        })
    }
}

/// The states of `model`, listed one by one.
pub fn list(model: &Model, options: &Options) -> Result<Arc<dyn Listing>> {
    with_deep_stack(|| backend::listing(model, options))
}

/// The names of the plans that [`check`](super::check) would try for `claim`, the most promising first.
pub fn plans(claim: &Claim, options: &Options) -> Result<Vec<&'static str>> {
    let mut core = Core::new(options.strict);
    let Some(sought) = with_deep_stack(|| engine::sought(&mut core, claim))? else {
        return Ok(vec![match claim {
            Claim::Invariant(_) => engine::invariant::PLAN,
            Claim::Ltl(_) | Claim::CtlStar(_) => engine::ltl::PLAN,
            Claim::Ctl(_) | Claim::Delay { .. } => engine::CTL_PLAN,
            _ => "none",
        }]);
    };
    if options.engine == Engine::Descriptor {
        return Ok(vec!["descriptor"]);
    }
    let mut names = Vec::new();
    for plan in plan::candidates(&core, sought, options.method(), options.backend != Backend::Symbolic) {
        if !names.contains(&plan.name) && (plan.gives_whole_product() || !matches!(claim, Claim::Bound { .. })) {
            names.push(plan.name);
        }
    }
    Ok(names)
}
