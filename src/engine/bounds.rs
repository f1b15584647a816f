//! `max` and `min`: the heaviest or lightest path to acceptance in the product, found directly.

use num_rational::Ratio;

use super::context::{Context, Worked};
use super::decision::{Answer, Bound, Decision, Trail};
use super::plan::{self, Plan};
use super::weighed::Intervals;
use super::world::World;
use crate::base::{Error, Result, Stop, budget};
use crate::logic::core::{ANY_LENGTH, Cases, Hs, Test, Window};
use crate::logic::{Claim, Extremum, Formula, Gain, Number, Objective, Rational};
use crate::monitor::Surroundings;
use crate::search::{FairSets, Heaviest, Searchable, Space, Weight, Weights, heaviest_states, path};
use crate::solver::arithmetic::Int;

/// An answer with its witness.
type Witnessed<S> = (Answer, Option<Trail<<S as Space>::State>>);

/// A lasso from `from` inside `within` whose loop visits `counted`, with its exit to `to`.
fn endless<S: Space>(space: &S, [from, to, counted, within]: [&S::Set; 4]) -> Result<Option<Trail<S::State>>> {
    let fair = FairSets { justice: vec![counted.clone()], compassion: Vec::new() };
    let Some(lasso) = fair.lasso(space, from, within)?.filter(|it| !space.has_leap(&it.states)) else {
        return Ok(None);
    };
    let mut exit = path(space, &space.singleton(&lasso.states[lasso.loop_start])?, to, within)?;
    let is_whole = !space.has_leap(&exit);
    Ok(is_whole.then(|| Trail { loop_start: Some(lasso.loop_start), exit: exit.split_off(1), ..lasso.states.into() }))
}

/// The extreme path from `from` to `to` inside `within`, by its visits to `counted`. Every state of `within` must lie
/// on such a path. For a maximum without bound, it is a lasso with its exit.
pub(super) fn extreme_path<S: Space>(
    space: &S,
    extremum: Extremum,
    [from, to, counted, within]: [&S::Set; 4],
) -> Result<Witnessed<S>> {
    let best = if extremum == Extremum::Min {
        space.lightest_path(from, to, counted)?
    } else if let Some(lasso) = endless(space, [from, to, counted, within])? {
        return Ok((Answer::Unbounded, Some(lasso)));
    } else {
        space.heaviest_path(from, to, counted, within)?
    };
    let weight = |path: &Vec<S::State>| path.iter().filter(|state| space.contains(counted, state)).count();
    Ok((best.as_ref().map(weight).map_or(Answer::NoValue, Answer::count), best.map(Trail::from)))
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

/// The greatest or least `objective` of the intervals that `claim` is about.
pub(super) fn bound<S: Searchable>(
    context: &Context<S>,
    claim: &Claim,
    extremum: Extremum,
    objective: &Objective,
) -> Result<Worked<S>> {
    let mut core = context.shared.core.clone();
    let (sought, two_way) = (core.sought(claim)?, context.two_way(&core)?);
    let mut cases = Cases::new(&mut core, &two_way);
    let (is_regular, (window, when)) = match objective {
        // The rounds for a window need not end in an infinite space.
        _ if matches!(objective, Objective::Value(_)) || !S::IS_FINITE => {
            (cases.is_regular(sought), (ANY_LENGTH, sought))
        }
        _ => (cases.is_regular(sought), cases.without_window(sought)),
    };
    let by = |plan| {
        let mut workings = context.workings(plan, &core, sought)?;
        let world = &mut workings.world;
        let (answer, trail) = match objective {
            Objective::Value(number) => value(world, extremum, number, when)?,
            _ => measure(world, extremum, objective, when, window.clone())?,
        };
        let trail = trail.map(|trail| from_initial(world.space(), trail)).transpose()?;
        let decision = Decision::new(answer, trail.map(|trail| world.trail(&trail)), plan.name);
        Ok((Decision { monitor_states: world.terms().count(), ..decision }, workings))
    };
    if is_regular {
        let plans = plan::for_bound(&core, sought, context.method, context.space.listed().is_some());
        return plan::race(&context.space, plans, by);
    }
    // The model may keep the sums within bounds, and then the product is finite all the same.
    let give_up = || Ok((Decision::irregular(Plan::LAZY.name), context.workings(Plan::LAZY, &core, sought)?));
    budget::within(context.patience(), || by(Plan::LAZY))?.map_or_else(give_up, Ok)
}

/// The factor that makes the extremum a maximum.
fn sign(extremum: Extremum) -> Weight {
    if extremum == Extremum::Max { 1 } else { -1 }
}

/// The weights of `gains` in the last space of `world`, times `factor`.
fn weights<S: Searchable>(world: &mut World<S>, factor: Weight, gains: &[Gain]) -> Result<Weights<S::Set>> {
    let sum = world.core.lower_sum(gains)?;
    Weights::sum(&[(factor, &world.weights(&sum)?)])
}

fn answer(value: Ratio<Weight>, attained: bool) -> Result<Answer> {
    let fit = |part: Weight| i64::try_from(part).map_err(|_| Error::input("a bound is too large for 64 bits"));
    Ok(Answer::Value(Bound { value: Rational::new_raw(fit(*value.numer())?, fit(*value.denom())?), attained }))
}

/// The extreme `number` in the last state of an interval that satisfies `when`.
fn value<S: Searchable>(world: &mut World<S>, extremum: Extremum, number: &Number, when: Hs) -> Result<Witnessed<S>> {
    let mut automaton = world.term(when).map(|term| world.branching(term))?;
    let space = world.space().clone();
    let (weights, reachable) = (weights(world, sign(extremum), &number.gains())?, space.reachable()?);
    let ends = S::reached(&mut world.product, &mut automaton, &reachable)?.accepting;
    let Some((most, ends)) = heaviest_states(&space, &space.and(&ends, &world.alive)?, &weights.first)? else {
        return Ok((Answer::NoValue, None));
    };
    let nearest = path(&space, &space.initial(), &ends, &space.all())?;
    let end = space.singleton(&nearest[nearest.len() - 1])?;
    let interval = S::shortest(&mut world.product, &mut automaton, &reachable, &end)?;
    Ok((answer((sign(extremum) * most).into(), true)?, interval.map(Trail::from)))
}

/// The extreme measure, or ratio of two, of an interval that satisfies `when` and fits `window`.
fn measure<S: Searchable>(
    world: &mut World<S>,
    extremum: Extremum,
    objective: &Objective,
    when: Hs,
    window: Window,
) -> Result<Witnessed<S>> {
    let intervals = Intervals::new(world, when, window, Space::reachable)?;
    let (Intervals { pairs, ends, window }, sign, measures) = (&intervals, sign(extremum), objective.measures());
    let mut weigh = |factor, index: usize| weights(world, factor, &measures[index].gains())?.lifted(pairs);
    let counted = objective.counted().filter(|_| *window == ANY_LENGTH);
    let by_count = |world: &mut World<S>, counted: Option<&Formula>| {
        let counted = counted.map_or(Ok(Test::TRUE), |test| world.core.lower_test(test))?;
        let useful = if extremum == Extremum::Max { pairs.reach_back(ends, &pairs.all())? } else { pairs.all() };
        Ok::<_, Error>([pairs.initial(), ends.clone(), pairs.lift(&world.states(counted)?)?, useful])
    };
    let (answer, trail) = if let Some(counted) = counted.filter(|_| S::IS_FINITE) {
        extreme_path(pairs, extremum, by_count(world, counted)?.each_ref())?
    } else {
        let (dividend, constant) = (weigh(sign, 0)?, sign * Weight::from(measures[0].constant));
        let found = match objective {
            Objective::Ratio(..) => greatest_ratio(&intervals, &dividend, constant, &weigh(1, 1)?)?,
            _ => intervals.heaviest(&dividend)?.map(|heaviest| match &heaviest {
                Heaviest::Path(path) => (Some((dividend.of_path(pairs, path) + constant).into()), heaviest),
                _ => (None, heaviest),
            }),
        };
        match found {
            None => (Answer::NoValue, None),
            Some((_, Heaviest::Folded(..) | Heaviest::Unbounded)) if matches!(objective, Objective::Ratio(..)) => {
                // Finitely many states can be listed, which gives the ratio.
                if world.space().count(&world.space().all())?.is_some() {
                    return Err(Stop::GaveUp.into());
                }
                (Answer::Unknown("on an unbounded stack, a ratio is found only where a short run has it".into()), None)
            }
            Some((_, Heaviest::Folded(path, weight))) => {
                let value = if extremum == Extremum::Max { weight } else { -weight } + Int::from(measures[0].constant);
                (Answer::integer(&value), Some(path.into()))
            }
            Some((_, Heaviest::Unbounded)) => {
                let sets = counted.map(|counted| by_count(world, counted)).transpose()?;
                (Answer::Unbounded, sets.map(|sets| endless(pairs, sets.each_ref())).transpose()?.flatten())
            }
            Some((most, heaviest)) => {
                let attained = matches!(heaviest, Heaviest::Path(_));
                (
                    most.map_or(Ok(Answer::Unbounded), |most| answer(most * sign, attained))?,
                    Some(intervals.trail(heaviest)?),
                )
            }
        }
    };
    Ok((answer, trail.map(|trail| trail.map(|pair| pairs.origin(pair)))))
}

/// A least upper bound, if there is one, with the path that attains it or the cycle that approaches it. A search that
/// gives neither ends the method.
type Supremum<S> = (Option<Ratio<Weight>>, Heaviest<<S as Space>::State>);

/// Dinkelbach's method. An interval beats the ratio p/q just if q times its dividend, less p times its divisor, is above
/// 0. So each search for a heaviest path by those weights gives a better ratio, or shows that there is none.
fn greatest_ratio<S: Searchable>(
    intervals: &Intervals<S>,
    dividend: &Weights<S::Set>,
    constant: Weight,
    divisor: &Weights<S::Set>,
) -> Result<Option<Supremum<S>>> {
    let (pairs, mut best) = (&intervals.pairs, None::<(Ratio<Weight>, Heaviest<S::State>)>);
    loop {
        let (p, q) = best.as_ref().map_or((0, 1), |(ratio, _)| ratio.into_raw());
        let Some(found) = intervals.heaviest(&Weights::sum(&[(q, dividend), (-p, divisor)])?)? else { return Ok(None) };
        let (above, below) = match &found {
            Heaviest::Path(path) => (dividend.of_path(pairs, path) + constant, divisor.of_path(pairs, path)),
            Heaviest::Cycle(cycle) => (dividend.of_cycle(pairs, cycle), divisor.of_cycle(pairs, cycle)),
            Heaviest::Folded(..) | Heaviest::Unbounded => return Ok(Some((None, found))),
        };
        if below == 0 {
            return Ok(Some((None, found)));
        }
        let ratio = Ratio::new(above, below);
        match best {
            Some((most, cycle)) if ratio < most => return Ok(Some((Some(most), cycle))),
            Some((most, _)) if ratio == most => return Ok(Some((Some(most), found))),
            _ => best = Some((ratio, found)),
        }
    }
}
