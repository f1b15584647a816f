//! HS properties on which a monitor would be infinite, or would count through a long window.
//!
//! Where the formula falls into [`Cases`], a search for heavy paths decides each. Otherwise counterexamples are sought
//! among ever longer intervals, and finding none proves nothing.

use std::ops::ControlFlow;

use super::context::{Context, Worked, Workings};
use super::decision::{Decision, Trail};
use super::plan::{self, Plan};
use super::weighed::Intervals;
use super::world::World;
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Error, Result, Stop};
use crate::logic::core::{ANY_LENGTH, Case, Cases, Core, Hs, Move, Narrowing, Sum, Test};
use crate::logic::{Claim, Needs};
use crate::search::{Heaviest, Searchable, Weights, path};

/// The decision on `claim`, an HS property or a `possible` that is lowered to `sought`, unless monitors alone suit it.
pub(super) fn decide<S: Searchable>(
    context: &Context<S>,
    claim: &Claim,
    core: &mut Core,
    sought: Hs,
    wants_run: bool,
) -> Result<Option<Worked<S>>> {
    let two_way = context.two_way(core)?;
    let Some(cases) = Cases::new(core, &two_way).of(sought)? else {
        return deepen(context, claim, core, sought).map(Some);
    };
    let shortest = cases.iter().filter_map(|case| Some(*case.weighing.as_ref()?.window.start())).max();
    let Some(shortest) = shortest else { return Ok(None) };
    let counts_only_states = cases.iter().flat_map(|case| &case.weighing).all(|it| it.sum == Sum::default());
    if counts_only_states && context.passes(shortest as u64) < tuning().small_product {
        return Ok(None);
    }
    // A monitor meets an early counterexample without building a product, and does well on a model with few choices.
    let head_start =
        tuning().monitor_work + context.passes(tuning().monitor_passes) + tuning().term_work * shortest as Ticks;
    let by_monitor = || context.search(context.workings(Plan::LAZY, core, sought)?);
    if let Some(worked) = budget::within(head_start, by_monitor)? {
        return Ok(Some(worked));
    }
    let plans = plan::for_bound(core, sought, context.method, context.space.listed().is_some());
    plan::race(&context.space, plans, |plan| {
        by_cases(context, context.workings(plan, core, sought)?, &cases, wants_run)
    })
    .map(Some)
}

fn by_cases<S: Searchable>(
    context: &Context<S>,
    mut workings: Workings<S>,
    cases: &[Case],
    wants_run: bool,
) -> Result<Worked<S>> {
    let (Workings { plan, world, sought }, mut regular, mut found) = (&mut workings, Vec::new(), Vec::new());
    for case in cases {
        let on_suffix = case.suffix.map(|formula| world.core.diamond(Move::ToSuffix, formula));
        let formula = world.core.or(case.whole.into_iter().chain(on_suffix));
        let Some(weighing) = &case.weighing else {
            regular.push(formula);
            continue;
        };
        let intervals = Intervals::new(world, weighing.when, weighing.window.clone(), |space| match case {
            Case { suffix: None, .. } => Ok(space.initial()),
            Case { whole: None, .. } => space.post(&space.reachable()?),
            _ => space.reachable(),
        })?;
        let weights = world.weights(&weighing.sum)?.lifted(&intervals.pairs)?;
        let has_window = weighing.window != ANY_LENGTH;
        if !(wants_run && has_window || is_reached(&intervals, &weights, weighing.least)?) {
            continue;
        } else if !wants_run {
            return Ok((Decision::without_run(true, plan.name), workings));
        }
        let by_rounds = || by_rounds(world, case, &intervals, &weights, weighing.least);
        match if has_window {
            Some(by_rounds()?)
        } else {
            budget::within(context.passes(tuning().round_passes), by_rounds)?
        } {
            Some(Some((path, start))) => {
                let narrowing = Some(Narrowing::Suffix(start));
                found.push((path.len(), Trail { narrowing, ..context.trail(world, path)? }));
            }
            Some(None) => {}
            // There is such a trace, so a search with the infinite monitor ends.
            None => regular.push(formula),
        }
    }
    let regular = world.core.or(regular);
    let most = found.iter().map(|found| found.0).min();
    let shorter = most.map_or(Hs::TRUE, |most| !world.core.at_least(Test::TRUE, most as u32));
    let regular = world.core.and([regular, shorter]);
    if let Some(path) = world.shortest_initial(regular)? {
        found.push((path.len(), context.trail(world, path)?));
    }
    let trail = found.into_iter().min_by_key(|found| found.0).map(|found| found.1);
    if let Some(narrowing) = trail.as_ref().and_then(|trail| trail.narrowing) {
        *sought = world.core.narrowed(*sought, narrowing)?;
    }
    Ok((Decision::of_search(trail, plan.name, world.product.monitor.terms.count()), workings))
}

/// Whether one of `intervals` weighs at least `least`.
fn is_reached<S: Searchable>(intervals: &Intervals<S>, weights: &Weights<S::Set>, least: i128) -> Result<bool> {
    if intervals.window == ANY_LENGTH {
        return Ok(match intervals.heaviest(weights)? {
            Some(Heaviest::Path(path)) => weights.of_path(&intervals.pairs, &path) >= least,
            Some(Heaviest::Folded(_, weight)) => *weight.to_big() >= least.into(),
            found => found.is_some(),
        });
    }
    let mut is_reached = false;
    intervals.windowed(weights)?.each_length(|_, rounds| {
        is_reached = rounds.heaviest_start()?.is_some_and(|(weight, _)| weight >= least);
        Ok(if is_reached { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    Ok(is_reached)
}

/// A shortest initial path of the last space that ends with one of `intervals` that is heavy enough, and where that starts.
fn by_rounds<S: Searchable>(
    world: &World<S>,
    case: &Case,
    intervals: &Intervals<S>,
    weights: &Weights<S::Set>,
    least: i128,
) -> Result<Option<(Vec<S::State>, usize)>> {
    let (space, pairs, mut windowed) = (world.space(), &intervals.pairs, intervals.windowed(weights)?);
    let (all, initial) = (space.all(), space.initial());
    // The states before the interval, its first pair, and its length.
    let mut best = None::<(Vec<S::State>, S::State, usize)>;
    windowed.each_length(|length, rounds| {
        let most = best.as_ref().map_or(usize::MAX, |(before, _, length)| before.len() + length);
        if length >= most {
            return Ok(ControlFlow::Break(()));
        } else if rounds.heaviest_start()?.is_some_and(|(weight, _)| weight >= least) {
            let heavy = rounds.starts_reaching(least)?;
            let starts = pairs.project(&heavy)?;
            let (before, firsts) = match space.and(&starts, &initial)? {
                firsts if case.whole.is_some() && !space.is_empty(&firsts) => (Vec::new(), firsts),
                _ => {
                    let before = path(space, &initial, &space.pre(&starts)?, &all)?;
                    if space.has_leap(&before) {
                        return Err(Stop::GaveUp.into());
                    }
                    let firsts = space.post(&space.singleton(&before[before.len() - 1])?)?;
                    (before, firsts)
                }
            };
            let first = pairs.pick(&pairs.and(&heavy, &pairs.lift(&firsts)?)?);
            let first = first.ok_or_else(|| Error::internal("a heavy interval has no start"))?;
            if before.len() + length < most {
                best = Some((before, first, length));
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;
    let Some((mut states, first, length)) = best else { return Ok(None) };
    let start = states.len();
    states.extend(windowed.path(first, length)?.iter().map(|pair| pairs.origin(pair)));
    Ok(Some((states, start)))
}

/// Looks for a trace that satisfies `sought` on the strength of ever longer intervals, for a fixed amount of work.
fn deepen<S: Searchable>(context: &Context<S>, claim: &Claim, core: &mut Core, sought: Hs) -> Result<Worked<S>> {
    // Then no interval that bears on a trace is longer than the trace, so the short traces are searched in full.
    let is_exact = Needs::of(claim, context.method.semantics).stays_on_run();
    let end = budget::clock().saturating_add(context.patience());
    // Otherwise a longer horizon may show a shorter trace than the one found.
    let (mut none_up_to, mut found, mut too_long) = (None, None, Hs::FALSE);
    for horizon in (1..u32::BITS - 1).map(|power| 1 << power) {
        let narrowing = Narrowing::Horizon(horizon);
        too_long = if is_exact { core.at_least(Test::TRUE, horizon + 1) } else { too_long };
        let narrowed = core.narrowed(sought, narrowing).map(|narrowed| core.and([narrowed, !too_long]))?;
        let search = || context.search(context.workings(Plan::LAZY, core, narrowed)?);
        let Some((mut decision, workings)) = budget::within(end.saturating_sub(budget::clock()), search)? else {
            break;
        };
        let Some(trail) = &mut decision.trail else {
            none_up_to = is_exact.then_some(horizon as usize);
            continue;
        };
        trail.narrowing = Some(narrowing);
        too_long = core.at_least(Test::TRUE, trail.states.len() as u32);
        let is_final = is_exact || too_long == Hs::TRUE || trail.loop_start.is_some();
        found = Some((decision, workings));
        if is_final {
            break;
        }
    }
    let unknown = Decision { none_up_to, ..Decision::irregular(Plan::LAZY.name) };
    found.map_or_else(|| Ok((unknown, context.workings(Plan::LAZY, core, sought)?)), Ok)
}
