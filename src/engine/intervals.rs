//! HS properties: a shortest counterexample, or a shortest run with an interval that satisfies a formula.

use super::plan::{self, Plan};
use super::{Answer, Decision, Engine, Method, Runs, Semantics, Style, Trail, World, descriptor};
use crate::base::{Error, Result};
use crate::logic::core::{Core, Hs, Test};
use crate::logic::{Claim, Formula, Kind, Relation};
use crate::search::{Searchable, Space};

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

/// A plan with what it has compiled and found out, which further questions about the same formula can reuse.
pub struct Workings<S: Searchable> {
    /// The plan.
    pub plan: Plan,
    /// Its world; over the reversed model if the plan goes backwards.
    pub world: World<S>,
    /// What is looked for, as a formula of that world.
    pub sought: Hs,
}

/// A decision, with the workings that gave it if monitors did.
pub type Worked<S> = (Decision<<S as Space>::State>, Option<Workings<S>>);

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

    /// Decides an HS property or a bound. The witness of `possible` ends where the satisfying interval does.
    pub fn decide(&self, claim: &Claim) -> Result<Worked<S>> {
        let around = |kind: fn(Formula) -> Kind, part: &Formula| Formula::new(kind(part.clone()), part.span().clone());
        let (mut decision, workings) = match (claim, self.method.engine) {
            (Claim::Bound { extremum, counted, when }, _) => return self.bound(*extremum, counted.as_ref(), when),
            (Claim::Hs(formula), Engine::Descriptor) => (self.check_descriptors(formula)?, None),
            (Claim::Possible(formula), Engine::Descriptor) => {
                (self.check_descriptors(&around(Kind::Everywhere, &around(Kind::Not, formula)))?, None)
            }
            _ => self.race(claim, |mut workings| Ok((self.search(&mut workings)?, Some(workings))))?,
        };
        if let Claim::Possible(_) = claim {
            decision.answer = if decision.trail.is_some() { Answer::Holds } else { Answer::Fails };
        }
        Ok((decision, workings))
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

    /// What `job` gives in the workings of the plan for `claim` that needs the least work for it.
    pub fn race<T: Send>(&self, claim: &Claim, job: impl Fn(Workings<S>) -> Result<T> + Sync) -> Result<T> {
        let mut core = self.shared.core.clone();
        let sought = sought(&mut core, claim)?.ok_or_else(|| Error::internal("a claim is not about intervals"))?;
        let plans = plan::candidates(&core, sought, self.method, self.space.listed().is_some());
        plan::race(self.space, plans, |plan| job(self.workings(plan, &core, sought)?))
    }

    /// The start of a search for `sought` by `plan`.
    pub fn workings(&self, plan: Plan, core: &Core, sought: Hs) -> Result<Workings<S>> {
        if !plan.backwards {
            return Ok(Workings { plan, world: self.world(core.clone(), plan.style)?, sought });
        }
        let (core, sought) = core.mirrored(sought)?;
        let reversed = self.space.reversed().ok_or_else(|| Error::internal("this space cannot be reversed"))?;
        Ok(Workings { plan, world: World::new(reversed, core, Semantics::State, plan.style), sought })
    }

    /// Looks for a shortest initial trace that satisfies `sought`, in one way. If there is one, the answer is `Fails`.
    pub fn search_by(&self, plan: Plan, core: &Core, sought: Hs) -> Result<Decision<S::State>> {
        self.search(&mut self.workings(plan, core, sought)?)
    }

    /// The same, in workings that may have been used before.
    pub fn search(&self, Workings { plan, world, sought }: &mut Workings<S>) -> Result<Decision<S::State>> {
        let trail = if plan.backwards {
            let path = world.shortest(*sought, self.space.all(), self.space.initial())?;
            path.map(|path| Vec::from_iter(path.into_iter().rev()).into())
        } else {
            let first = self.runs.map_or(self.space, |runs| &runs.space);
            let path = world.shortest(*sought, first.initial(), first.all())?;
            path.map(|path| self.trail(world, path)).transpose()?
        };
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
