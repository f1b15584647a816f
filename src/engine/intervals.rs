//! HS properties: a shortest counterexample, or a shortest run with an interval that satisfies a formula.

use super::plan::{self, Plan};
use super::{Answer, Decision, Engine, Method, Runs, Semantics, Style, Trail, World, descriptor};
use crate::base::{Error, Result};
use crate::logic::core::{Core, Hs, Test};
use crate::logic::{Claim, Formula, Kind, Relation};
use crate::search::Searchable;

/// What the HS engines work on.
pub struct Setting<'a, S: Searchable> {
    /// The model.
    pub space: &'a S,
    /// How formulas are read and decided.
    pub method: Method,
    /// Under the trace semantics, the runs.
    pub runs: Option<&'a Runs<S>>,
    /// The store that formulas are lowered into, and the answers that are known for its tests.
    pub shared: &'a Shared<S>,
}

/// Answers to subformulas that several properties have.
pub struct Shared<S: Searchable> {
    /// The subformulas.
    pub core: Core,
    /// Where each holds.
    pub answers: Vec<(Test, S::Set)>,
}

impl<S: Searchable> Shared<S> {
    /// No answers.
    pub fn new(strict: bool) -> Self {
        Self { core: Core::new(strict), answers: Vec::new() }
    }
}

/// The formula whose traces decide `claim`: the counterexamples, the witnesses, or the intervals that are measured.
pub fn sought(core: &mut Core, claim: &Claim) -> Result<Option<Hs>> {
    let formula = match claim {
        Claim::Hs(formula) => !core.lower(formula)?,
        Claim::Bound { when, .. } => core.lower(when)?,
        Claim::Possible(formula) => {
            let here = core.lower(formula)?;
            let later = core.modal(Relation::E, false, here);
            core.or([here, later])
        }
        _ => return Ok(None),
    };
    Ok(Some(core.interval(formula)))
}

impl<S: Searchable> Setting<'_, S> {
    /// A world in which to compile the formulas of `core`, which extends the shared store.
    pub fn world(&self, core: Core, style: Style) -> Result<World<S>> {
        let mut world = match self.runs {
            Some(runs) if self.method.semantics == Semantics::Trace => runs.world(core, style),
            _ => World::new(self.space.clone(), core, self.method.semantics, style),
        };
        self.shared.answers.iter().try_for_each(|(test, set)| world.assume(*test, set.clone()))?;
        Ok(world)
    }

    /// Decides whether `formula` holds on every initial trace.
    pub fn check(&self, formula: &Formula) -> Result<Decision<S::State>> {
        if self.method.engine == Engine::Descriptor {
            return self.check_descriptors(formula);
        }
        self.search(&Claim::Hs(formula.clone()))
    }

    /// Decides whether some interval of some run satisfies `formula`. The witness ends where that interval does.
    pub fn possible(&self, formula: &Formula) -> Result<Decision<S::State>> {
        let around = |kind: fn(Formula) -> Kind, part: Formula| Formula::new(kind(part), formula.span().clone());
        let found = match self.method.engine {
            Engine::Descriptor => {
                self.check_descriptors(&around(Kind::Everywhere, around(Kind::Not, formula.clone())))?
            }
            _ => self.search(&Claim::Possible(formula.clone()))?,
        };
        Ok(Decision { answer: if found.trail.is_some() { Answer::Holds } else { Answer::Fails }, ..found })
    }

    fn check_descriptors(&self, formula: &Formula) -> Result<Decision<S::State>> {
        let listed = self.space.listed().ok_or_else(|| Error::internal("descriptors need the states listed"))?;
        let path = descriptor::counterexample(listed.listing, formula, self.method.strict)?;
        Ok(Decision::refuted_by(
            path.map(|path| Vec::from_iter(path.into_iter().map(listed.state)).into()),
            "descriptor",
            0,
        ))
    }

    fn search(&self, claim: &Claim) -> Result<Decision<S::State>> {
        let mut core = self.shared.core.clone();
        let sought = sought(&mut core, claim)?.expect("the claim is about intervals");
        let plans = plan::candidates(&core, sought, self.method, self.space.listed().is_some());
        plan::race(self.space, plans, |plan| self.search_by(plan, &core, sought))
    }

    /// Looks for a shortest initial trace that satisfies `sought`, in one way. If there is one, the answer is `Fails`.
    pub fn search_by(&self, plan: Plan, core: &Core, sought: Hs) -> Result<Decision<S::State>> {
        let (trail, mut world);
        if plan.backwards {
            let (core, mirrored) = core.mirrored(sought)?;
            let reversed = self.space.reversed().ok_or_else(|| Error::internal("this space cannot be reversed"))?;
            world = World::new(reversed, core, Semantics::State, plan.style);
            let path = world.shortest(mirrored, self.space.all(), self.space.initial())?;
            trail = path.map(|path| Vec::from_iter(path.into_iter().rev()).into());
        } else {
            world = self.world(core.clone(), plan.style)?;
            let path = world.shortest(sought, world.space().initial(), world.space().all())?;
            trail = path.map(|path| self.trail(&world, path)).transpose()?;
        }
        Ok(Decision::refuted_by(trail, plan.name, world.terms().count()))
    }

    /// The run of the model for an initial `path` of the finest space of `world`.
    fn trail(&self, world: &World<S>, path: Vec<S::State>) -> Result<Trail<S::State>> {
        let Some(runs) = self.runs.filter(|_| self.method.semantics == Semantics::Trace) else {
            return Ok(Vec::from_iter(path.iter().map(|state| world.origin(state))).into());
        };
        let end = path.len() - 1;
        let onward = world.fair.lasso(world.space(), &world.space().singleton(&path[end])?, &world.alive)?;
        let lasso = onward.ok_or_else(|| Error::internal("a fair run does not go on"))?.after(path);
        Ok(Trail { interval: Some((0, end)), ..runs.trail(&lasso.map(|state| world.origin(state))) })
    }
}
