//! Evaluating an HS formula on one run, under each semantics, at no more cost than finding the run had.

use std::sync::Arc;

use super::beyond::{Beyond, Rereading, Verdict};
use super::examiner::Examiner;
use super::intervals::IntervalJudge;
use super::modal::Paths;
use super::one_run;
use super::reading::{Reading, follow, holds_with_some_future};
use super::tree::{self, Explained, Fact, Place};
use crate::base::{Error, Result, StateId, budget, index_at};
use crate::engine::{Arrivals, Context, Method, MonitorOptions, Workings, World};
use crate::logic::core::{Core, Hs, Narrowing};
use crate::logic::{Claim, Kind, Needs, Past, Semantics};
use crate::monitor::Surroundings;
use crate::search::Searchable;

/// A run as a path of the space that it is read in.
struct Embedded<'a, S: Searchable> {
    space: &'a S,
    path: &'a [S::State],
    /// Whether the space has just that run.
    is_one_run: bool,
    /// Whether the formula augments the space by what came before each state.
    has_histories: bool,
}

impl Rereading<'_> {
    /// The value of the formula, given whether the run is one of those that the engines look for.
    fn value(&self, is_sought: bool) -> bool {
        is_sought != matches!(self.claim, Claim::Hs(_))
    }

    /// `path`, which lies over the run, in the space of `arrivals`, if the claim has tests of steps.
    fn with_steps<S: Searchable>(
        &self,
        examiner: &Examiner,
        path: &[S::State],
        arrivals: Option<&Arc<Arrivals<S>>>,
    ) -> Result<Vec<S::State>> {
        let index = |position| index_at(self.run.states.len(), self.run.loop_start, position);
        let holds = |atom, position| examiner.model.holds_in(atom, self.run, index(position));
        arrivals.map_or_else(|| Ok(path.to_vec()), |arrivals| arrivals.follow(path, holds))
    }

    /// The value of the formula, read in `world`, which is over the space of `run`.
    fn read<S: Searchable>(&self, mut world: World<S>, sought: Hs, run: &Embedded<S>) -> Result<(bool, Reading<S>)> {
        world.term(sought)?;
        let path = if run.has_histories { follow(&world, run.space, run.path)? } else { run.path.to_vec() };
        let mut reading = Reading {
            start: if let Some(Narrowing::Suffix(start)) = self.narrowing { Some(start) } else { None },
            ..Reading::new(world, path)
        };
        let is_sought = reading.holds(sought, Place { path: 0, interval: self.interval })?;
        Ok((self.value(is_sought), reading))
    }
}

/// Reads a run in the cheapest way that is exact: on its own if the formula needs no more, else with what is `beyond`.
pub(super) fn reread(examiner: &Examiner, rereading: &Rereading, beyond: Option<&mut dyn Beyond>) -> Result<Verdict> {
    let (&Rereading { claim, run, interval, narrowing, .. }, method) = (rereading, examiner.method);
    let needs = Needs::of(claim, method.semantics);
    // Under the trace semantics a lasso is all that there is, but the witness of a bound stops short of one.
    let is_whole = method.semantics == Semantics::Trace && !matches!(claim, Claim::Bound { .. });
    if !is_whole && !needs.stays_on_run() {
        let beyond = beyond.ok_or_else(|| Error::internal("a formula leaves its run, and nothing lies beyond"))?;
        return beyond.reread(examiner, rereading, true);
    }
    let (space, length) = (one_run::space(examiner.model, run, &needs)?, run.states.len());
    let position = |position| StateId::new(index_at(length, run.loop_start, position));
    let path = Vec::from_iter((0..length.max(interval.1 + 1)).map(position));
    let arrivals = needs.remembered.is_some().then(|| Arrivals::new(&space, &needs, true).map(Arc::new)).transpose()?;
    let path = rereading.with_steps(examiner, &path, arrivals.as_ref())?;
    let first = arrivals.as_ref().map_or(&space, |arrivals| &arrivals.space);
    let alone = Embedded { space: first, path: &path, is_one_run: true, has_histories: needs.past != Past::Nothing };
    let read = |options| {
        let mut world = World::new(space.clone(), Core::new(method.strict), Semantics::Tree, options);
        arrivals.iter().try_for_each(|arrivals| world.read_steps(arrivals))?;
        let sought = world.core.sought(claim)?;
        let sought = narrowing.map_or(Ok(sought), |narrowing| world.core.narrowed(sought, narrowing))?;
        rereading.read(world, sought, &alone)
    };
    let (holds, reading) =
        match (budget::within(examiner.usual_allowance(length), || read(MonitorOptions::default()))?, beyond) {
            (Some(read), _) => read,
            (None, beyond) if is_whole => read(beyond.map(|it| it.monitor_options()).unwrap_or_default())?,
            (None, Some(beyond)) => return beyond.reread(examiner, rereading, examiner.work.is_none()),
            (None, None) => {
                let semantics = if alone.has_histories { Semantics::Tree } else { Semantics::State };
                let context = Context {
                    arrivals: arrivals.clone(),
                    ..Context::new(space.clone(), Method { semantics, ..method })
                };
                return by_plan(examiner, rereading, &context, &alone, None, true);
            }
        };
    Ok((holds, explain(examiner, rereading, holds, reading, &alone)?))
}

/// Reads a run that is `path` in the model's space: in the `workings` that found it, or else by the best plan.
pub(super) fn in_space<S: Searchable>(
    examiner: &Examiner,
    rereading: &Rereading,
    context: &Context<S>,
    path: &[S::State],
    workings: Option<Workings<S>>,
    try_forwards: bool,
) -> Result<Verdict> {
    let has_histories = Needs::of_formulas([rereading.formula], context.method.semantics).past == Past::OwnHistory;
    let path = &rereading.with_steps(examiner, path, context.arrivals.as_ref())?;
    let space = context.arrivals.as_ref().map_or(&context.space, |arrivals| &arrivals.space);
    let run = Embedded { space, path, is_one_run: false, has_histories };
    by_plan(examiner, rereading, context, &run, workings, try_forwards)
}

fn by_plan<S: Searchable>(
    examiner: &Examiner,
    rereading: &Rereading,
    context: &Context<S>,
    run: &Embedded<S>,
    workings: Option<Workings<S>>,
    try_forwards: bool,
) -> Result<Verdict> {
    let (is_on_lasso, start, path) = (context.method.semantics == Semantics::Trace, rereading.interval.0, run.path);
    let read = |Workings { plan, mut world, sought }: Workings<S>| {
        if is_on_lasso {
            Ok((holds_with_some_future(&mut world, run.space, sought, path, start)?, None))
        } else if plan.backwards {
            let mut reading = Reading::new(world, path[start..].iter().rev().cloned().collect());
            let found = reading.holds(sought, Place { path: 0, interval: (0, path.len() - start - 1) })?;
            Ok((rereading.value(found), None))
        } else {
            rereading.read(world, sought, run).map(|(holds, reading)| (holds, Some(reading)))
        }
    };
    let (holds, reading) = workings.map_or_else(|| context.race(rereading.claim, read), read)?;
    let reading = match reading {
        Some(reading) => reading,
        None if !try_forwards || is_on_lasso => return Ok((holds, None)),
        None => Reading::new(context.world(context.shared.core.clone(), MonitorOptions::default())?, path.to_vec()),
    };
    Ok((holds, explain(examiner, rereading, holds, reading, run)?))
}

fn explain<S: Searchable>(
    examiner: &Examiner,
    rereading: &Rereading,
    holds: bool,
    reading: Reading<S>,
    &Embedded { space, path, is_one_run, has_histories }: &Embedded<S>,
) -> Result<Option<Explained>> {
    if !rereading.explain {
        return Ok(None);
    }
    let paths = Paths { reading, is_one_run, has_histories, shared: vec![0], joints: Vec::new() };
    let mut judge = IntervalJudge { paths, space, examiner, states: rereading.states };
    let explain = || {
        let reading = &mut judge.paths.reading;
        if has_histories {
            // No later question may augment the space under the paths, so all that could is compiled now.
            for part in rereading.formula.subformulas().into_iter().filter(|it| matches!(it.kind(), Kind::Modal(..))) {
                reading.world.core.lower(part).and_then(|part| reading.world.term(part))?;
            }
            reading.paths[0] = follow(&reading.world, space, path)?;
        }
        let mut place = Place { path: 0, interval: rereading.interval };
        if let (Claim::Possible(_), true) = (rereading.claim, holds) {
            let target = judge.lower_on_interval(rereading.formula, true)?;
            let found = judge.paths.reading.last_start(target, 0, place.interval, place.interval.1)?;
            place = found.ok_or_else(|| Error::internal("a witness has no interval that satisfies its formula"))?;
        }
        tree::explain(&mut judge, &Fact::new(rereading.formula, holds, place), examiner.detail.all_reasons)
    };
    Ok(budget::stopped(budget::within(examiner.allowance(path.len()), explain))?.ok().flatten())
}
