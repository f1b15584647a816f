//! Evaluating an HS formula on one run, under each semantics, at no more cost than finding the run had.

use super::intervals::IntervalJudge;
use super::modal::Looks;
use super::reading::{Reading, follow, holds_with_some_future};
use super::replay::index_at;
use super::tree::{self, Explained, Finding, Place};
use super::{Examiner, Interval, one_run, unless_stopped};
use crate::base::{Error, Result, Run, StateId, Stop, budget};
use crate::engine::plan::{self, Plan};
use crate::engine::{self, Semantics, Setting, Style, World};
use crate::logic::core::{Core, Hs};
use crate::logic::{Claim, Formula, Kind};
use crate::model::Model;
use crate::search::Searchable;

/// An HS formula on a stretch of a run.
pub(super) struct Question<'a, State> {
    pub claim: &'a Claim,
    pub formula: &'a Formula,
    pub states: &'a [State],
    pub run: &'a Run,
    pub interval: Interval,
    /// The name of the plan that found the run.
    pub plan: &'a str,
    /// Whether to explain the value as well.
    pub explain: bool,
}

/// The value of a formula, and if it came to that, its explanation with the stretch to blame.
type Verdict = (bool, Option<Explained>);

/// A run as a path of the space that it is read in.
struct Scene<'a, T: Searchable> {
    /// None if the space has just that run.
    model: Option<&'a Model>,
    space: &'a T,
    path: &'a [T::State],
    /// Whether the formula refines the space by what came before each state.
    has_histories: bool,
}

impl<S: Searchable> Examiner<'_, S> {
    /// Reads a run in the cheapest way that is exact: on its own if the formula needs no more, else in the model.
    pub(super) fn answer(&self, question: &Question<S::State>) -> Result<Verdict> {
        let (looks, semantics) = (Looks::of(question.formula), self.setting.method.semantics);
        let is_whole = semantics == Semantics::Trace && !matches!(question.claim, Claim::Bound { .. });
        if !is_whole && (looks.ahead || looks.back && semantics == Semantics::State) {
            return self.in_model(question, looks, true);
        }
        let (space, length) = (one_run::space(self.model, question.run, question.formula)?, question.states.len());
        let position = |position| StateId::new(index_at(length, question.run.loop_start, position));
        let path = Vec::from_iter((0..length.max(question.interval.1 + 1)).map(position));
        let scene = Scene { model: None, space: &space, path: &path, has_histories: looks.back };
        let read = |style| {
            let world = World::new(space.clone(), Core::new(self.setting.method.strict), Semantics::Tree, style);
            self.read(question, world, &scene)
        };
        let (holds, reading) = match budget::within(self.allowance(length), || read(Style::default())) {
            Err(Error::Stopped(Stop::GaveUp)) if is_whole => read(Style { minimise: true, ..Style::default() })?,
            Err(Error::Stopped(Stop::GaveUp)) => return self.in_model(question, looks, false),
            result => result?,
        };
        Ok((holds, self.explain(question, holds, reading, &scene)?))
    }

    /// Reads a run by the plan that found it, which is known to be affordable. `try_forwards` says whether an
    /// explanation is worth trying if that plan reads backwards.
    fn in_model(&self, question: &Question<S::State>, looks: Looks, try_forwards: bool) -> Result<Verdict> {
        let Setting { space, method, shared, .. } = *self.setting;
        let mut core = shared.core.clone();
        let sought = sought(&mut core, question.claim)?;
        let mut plans = plan::candidates(&core, sought, method, space.listed().is_some());
        if plans.iter().any(|plan| plan.name == question.plan) {
            plans.retain(|plan| plan.name == question.plan);
        }
        if method.semantics == Semantics::Trace {
            let holds = |plan: Plan| {
                let mut world = self.setting.world(core.clone(), plan.style)?;
                holds_with_some_future(&mut world, space, sought, question.states, question.interval.0)
            };
            return Ok((plan::race(space, plans, holds)?, None));
        }
        let has_histories = looks.back && method.semantics == Semantics::Tree;
        let scene = Scene { model: Some(self.model), space, path: question.states, has_histories };
        let (holds, reading) = plan::race(space, plans, |plan| {
            if !plan.backwards {
                let world = self.setting.world(core.clone(), plan.style)?;
                let (holds, reading) = self.read(question, world, &scene)?;
                return Ok((holds, Some(reading)));
            }
            let (core, mirrored) = core.mirrored(sought)?;
            let reversed = space.reversed().ok_or_else(|| Error::internal("this space cannot be reversed"))?;
            let path = Vec::from_iter(question.states[question.interval.0..].iter().rev().cloned());
            let place = Place { path: 0, interval: (0, path.len() - 1) };
            let mut reading =
                Reading { world: World::new(reversed, core, Semantics::State, plan.style), paths: vec![path] };
            Ok((reading.holds(mirrored, place)? != matches!(question.claim, Claim::Hs(_)), None))
        })?;
        let reading = match reading {
            Some(reading) => reading,
            None if !try_forwards => return Ok((holds, None)),
            None => {
                Reading { world: self.setting.world(core, Style::default())?, paths: vec![question.states.to_vec()] }
            }
        };
        Ok((holds, self.explain(question, holds, reading, &scene)?))
    }

    /// The value of the formula, read in `world`, which is over the space of the scene.
    fn read<T: Searchable>(
        &self,
        question: &Question<S::State>,
        mut world: World<T>,
        &Scene { space, path, has_histories, .. }: &Scene<T>,
    ) -> Result<(bool, Reading<T>)> {
        let sought = sought(&mut world.core, question.claim)?;
        world.term(sought)?;
        let path = if has_histories { follow(&world, space, path)? } else { path.to_vec() };
        let mut reading = Reading { world, paths: vec![path] };
        let found = reading.holds(sought, Place { path: 0, interval: question.interval })?;
        Ok((found != matches!(question.claim, Claim::Hs(_)), reading))
    }

    fn explain<T: Searchable>(
        &self,
        question: &Question<S::State>,
        holds: bool,
        reading: Reading<T>,
        &Scene { model, space, path, has_histories }: &Scene<T>,
    ) -> Result<Option<Explained>> {
        let mut judge = IntervalJudge {
            reading,
            model: model.map(|model| (model, space)),
            has_histories,
            shared: vec![0],
            detail: self.detail,
        };
        let explain = || {
            if has_histories {
                // No later question may refine the space under the paths, so all that could is compiled now.
                let world = &mut judge.reading.world;
                for part in question.formula.subformulas().into_iter().filter(|it| matches!(it.kind(), Kind::Modal(..)))
                {
                    world.core.lower(part).and_then(|part| world.term(part))?;
                }
                judge.reading.paths[0] = follow(world, space, path)?;
            }
            let mut place = Place { path: 0, interval: question.interval };
            if let (Claim::Possible(_), true) = (question.claim, holds) {
                let target = judge.lower_on_interval(question.formula, true)?;
                let found = judge.reading.last_start(target, 0, place.interval, place.interval.1)?;
                place = found.ok_or_else(|| Error::internal("a witness has no interval that satisfies its formula"))?;
            }
            tree::explain(&mut judge, &Finding::new(question.formula, holds, place), self.detail.all_reasons)
        };
        if question.explain { unless_stopped(budget::within(self.allowance(path.len()), explain)) } else { Ok(None) }
    }
}

fn sought(core: &mut Core, claim: &Claim) -> Result<Hs> {
    engine::sought(core, claim)?.ok_or_else(|| Error::internal("a claim is not about intervals"))
}
