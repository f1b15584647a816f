//! `max` and `min`: the heaviest or lightest path to acceptance in the product, found directly.

use super::context::{Context, Worked, Workings};
use super::decision::{Answer, Decision, Trail};
use super::plan::{self, Plan};
use crate::base::Result;
use crate::logic::core::{Core, Hs, Test};
use crate::logic::{Extremum, Formula};
use crate::monitor::Surroundings;
use crate::search::{FairSets, Searchable, Space, path};

/// The extreme path from `from` to `to` inside `within`, by its visits to `counted`. Every state of `within` must lie
/// on such a path. For a maximum without bound, it is a lasso with its exit.
pub(super) fn extreme_path<S: Space>(
    space: &S,
    extremum: Extremum,
    [from, to, counted, within]: [&S::Set; 4],
) -> Result<(Answer, Option<Trail<S::State>>)> {
    let best = if extremum == Extremum::Min {
        space.lightest_path(from, to, counted)?
    } else if let Some(lasso) =
        (FairSets { justice: vec![counted.clone()], compassion: Vec::new() }).lasso(space, from, within)?
    {
        let exit = path(space, &space.singleton(&lasso.states[lasso.loop_start])?, to, within)?.split_off(1);
        return Ok((
            Answer::Unbounded,
            Some(Trail { loop_start: Some(lasso.loop_start), exit, ..lasso.states.into() }),
        ));
    } else {
        space.heaviest_path(from, to, counted, within)?
    };
    let weight = |path: &Vec<S::State>| path.iter().filter(|state| space.contains(counted, state)).count() as u64;
    Ok((best.as_ref().map(weight).map_or(Answer::NoValue, Answer::Value), best.map(Trail::from)))
}

/// `trail`, which is an interval, after a shortest run from an initial state to its start.
pub(super) fn from_initial<S: Space>(space: &S, mut trail: Trail<S::State>) -> Result<Trail<S::State>> {
    let mut states = path(space, &space.initial(), &space.singleton(&trail.states[0])?, &space.all())?;
    states.pop();
    let start = states.len();
    states.append(&mut trail.states);
    let (interval, loop_start) = (Some((start, states.len() - 1)), trail.loop_start.map(|index| start + index));
    Ok(Trail { states, interval, loop_start, ..trail })
}

/// The most or fewest states that pass `counted`, or any states, in an interval of a run that satisfies `when`.
pub(super) fn bound<S: Searchable>(
    context: &Context<S>,
    extremum: Extremum,
    counted: Option<&Formula>,
    when: &Formula,
) -> Result<Worked<S>> {
    let mut core = context.shared.core.clone();
    let counted = counted.map_or(Ok(Test::TRUE), |test| core.lower_test(test))?;
    let when = core.lower(when).map(|when| core.interval(when))?;
    let plans = plan::for_bound(&core, when, context.method, context.space.listed().is_some());
    plan::race(&context.space, plans, |plan| bound_by(context, plan, core.clone(), extremum, counted, when))
}

fn bound_by<S: Searchable>(
    context: &Context<S>,
    plan: Plan,
    core: Core,
    extremum: Extremum,
    counted: Test,
    when: Hs,
) -> Result<Worked<S>> {
    let mut world = context.world(core, plan.options)?;
    let mut automaton = world.term(when).map(|term| world.branching(term))?;
    let (counted, reachable) = (world.states(counted)?, world.space().reachable()?);
    let (pairs, marks) = S::unfold(&mut world.product, &mut automaton, &reachable, &world.alive)?;
    let useful =
        if extremum == Extremum::Max { pairs.reach_back(&marks.accepting, &pairs.all())? } else { pairs.all() };
    let (answer, trail) =
        extreme_path(&pairs, extremum, [&pairs.initial(), &marks.accepting, &pairs.lift(&counted)?, &useful])?;
    let trail = trail.map(|trail| from_initial(world.space(), trail.map(|pair| pairs.origin(pair)))).transpose()?;
    let trail = trail.map(|trail| trail.map(|state| world.origin(state)));
    let decision = Decision { answer, trail, plan: plan.name, monitor_states: world.terms().count() };
    Ok((decision, Workings { plan, world, sought: when }))
}
