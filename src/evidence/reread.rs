//! Evaluating an HS formula on one run, under each semantics, at no more cost than finding the run had.

use super::examine::{unless_stopped, usual_allowance};
use super::intervals::IntervalJudge;
use super::modal::Looks;
use super::reading::{Reading, follow, holds_with_some_future};
use super::replay::index_at;
use super::tree::{self, Explained, Finding, Place};
use super::{Examiner, Interval, one_run};
use crate::base::{Error, Result, Run, StateId, Stop, budget};
use crate::engine::{self, Method, Semantics, Setting, Style, Workings, World};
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

impl<State> Question<'_, State> {
    /// The value of the formula, given whether the run is one of those that the engines look for.
    fn value(&self, is_sought: bool) -> bool {
        is_sought != matches!(self.claim, Claim::Hs(_))
    }

    /// The value of the formula, read in `world`, which is over the space of `scene`.
    fn read<T: Searchable>(&self, mut world: World<T>, sought: Hs, scene: &Scene<T>) -> Result<(bool, Reading<T>)> {
        world.term(sought)?;
        let path = if scene.has_histories { follow(&world, scene.space, scene.path)? } else { scene.path.to_vec() };
        let mut reading = Reading { world, paths: vec![path] };
        let is_sought = reading.holds(sought, Place { path: 0, interval: self.interval })?;
        Ok((self.value(is_sought), reading))
    }
}

impl<S: Searchable> Examiner<'_, S> {
    /// Reads a run in the cheapest way that is exact: on its own if the formula needs no more, else in the model.
    /// `workings` are those that found the run. Their way of reading is known to be affordable.
    pub(super) fn answer(&self, question: &Question<S::State>, workings: Option<Workings<S>>) -> Result<Verdict> {
        let (looks, Method { semantics, strict, .. }) = (Looks::of(question.formula), self.setting.method);
        let is_whole = semantics == Semantics::Trace && !matches!(question.claim, Claim::Bound { .. });
        if !is_whole && (looks.ahead || looks.back && semantics == Semantics::State) {
            return self.in_model(question, workings, looks, true);
        }
        let (space, length) = (one_run::space(self.model, question.run, question.formula)?, question.states.len());
        let position = |position| StateId::new(index_at(length, question.run.loop_start, position));
        let path = Vec::from_iter((0..length.max(question.interval.1 + 1)).map(position));
        let scene = Scene { model: None, space: &space, path: &path, has_histories: looks.back };
        let read = |style| {
            let mut world = World::new(space.clone(), Core::new(strict), Semantics::Tree, style);
            let sought = engine::sought(&mut world.core, question.claim)?;
            question.read(world, sought.ok_or_else(|| Error::internal("a claim is not about intervals"))?, &scene)
        };
        let work = usual_allowance(self.work.unwrap_or(0), length);
        let (holds, reading) = match budget::within(work, || read(Style::default())) {
            Err(Error::Stopped(Stop::GaveUp)) if is_whole => {
                read(workings.map(|it| it.plan.style).unwrap_or_default())?
            }
            Err(Error::Stopped(Stop::GaveUp)) => return self.in_model(question, workings, looks, self.work.is_none()),
            result => result?,
        };
        Ok((holds, self.explain(question, holds, reading, &scene)?))
    }

    /// Reads a run in the model. `try_forwards` says whether to try to explain it even if it was read backwards.
    fn in_model(
        &self,
        question: &Question<S::State>,
        workings: Option<Workings<S>>,
        looks: Looks,
        try_forwards: bool,
    ) -> Result<Verdict> {
        let (&Setting { space, method, shared, .. }, path) = (self.setting, question.states);
        let has_histories = looks.back && method.semantics == Semantics::Tree;
        let scene = Scene { model: Some(self.model), space, path, has_histories };
        let read = |Workings { plan, mut world, sought }: Workings<S>| {
            let start = question.interval.0;
            if method.semantics == Semantics::Trace {
                Ok((holds_with_some_future(&mut world, space, sought, path, start)?, None))
            } else if plan.backwards {
                let mut reading = Reading { world, paths: vec![path[start..].iter().rev().cloned().collect()] };
                let found = reading.holds(sought, Place { path: 0, interval: (0, path.len() - start - 1) })?;
                Ok((question.value(found), None))
            } else {
                question.read(world, sought, &scene).map(|(holds, reading)| (holds, Some(reading)))
            }
        };
        let (holds, reading) = workings.map_or_else(|| self.setting.race(question.claim, read), read)?;
        let reading = match reading {
            Some(reading) => reading,
            None if !try_forwards || method.semantics == Semantics::Trace => return Ok((holds, None)),
            None => Reading {
                world: self.setting.world(shared.core.clone(), Style::default())?,
                paths: vec![path.to_vec()],
            },
        };
        Ok((holds, self.explain(question, holds, reading, &scene)?))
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
