//! The greatest value of a term at the goal of a counter program.
//!
//! Each run that is found is improved on by the runs like it, and then a better one is asked for. So the answer is as
//! certain as that of [`reach`]. On a net that only adds constants, the coverability graph always tells.

use std::sync::Mutex;

use super::race::reach;
use crate::base::budget::{self, tuning};
use crate::base::{Error, HashSet, Result, Stop, first_answer};
use crate::model::counters::{Path, Program};
use crate::procedure::counters::acceleration::{Exploration, Region};
use crate::procedure::counters::net::karp_miller::{Cover, Extent, OMEGA, meets};
use crate::procedure::counters::net::transitions::Net;
use crate::procedure::counters::schema::{self, Pump};
use crate::procedure::counters::verdict::Verdict;
use crate::procedure::session::lock;
use crate::solver::arithmetic::{Formula, Int, Linear, Optimum, Point, Solver, Variable};

/// A value, and a run to the goal that has it.
pub type Attained = (Int, Path);

pub enum Greatest {
    /// No run reaches the goal.
    None,
    Value(Attained),
    /// With a run that shows it, if one does.
    Unbounded(Option<Pump>),
}

/// `objective` has a term for each location. The best run so far is kept in `best`, and it goes on from there.
pub fn maximise(
    program: &Program,
    objective: &[Linear],
    best: &Mutex<Option<Attained>>,
) -> Result<(Greatest, &'static str)> {
    let methods =
        vec![(0, "climbing"), (tuning().second_methods, "acceleration"), (tuning().cover_delay, "karp-miller")];
    first_answer(methods, |name| match name {
        "acceleration" => by_regions(program, objective).map(|greatest| (greatest, name)),
        "karp-miller" => by_cover(program, objective).map(|greatest| (greatest, name)),
        _ => climb(program, objective, best),
    })
}

/// The best of the greatest values in the sets that acceleration finds.
fn by_regions(program: &Program, objective: &[Linear]) -> Result<Greatest> {
    let (mut search, mut solver) = (Exploration::new(program, program.useful())?, Solver::new());
    let mut best = None::<(Int, usize, Point)>;
    while let Some(number) = search.next_region()? {
        let Region { location, states, .. } = &search.regions[number];
        match solver.maximise(&objective[*location], &[states & &program.locations[*location].goal])? {
            Optimum::Unbounded => return Ok(Greatest::Unbounded(None)),
            Optimum::Finite(most) if best.as_ref().is_none_or(|(best, ..)| most > *best) => {
                best = Some((most, number, solver.model().clone()));
            }
            _ => {}
        }
    }
    best.map_or(Ok(Greatest::None), |(most, number, point)| Ok(Greatest::Value((most, search.path(number, &point)?))))
}

/// A run to the goal on which the objective is at least `least`, and the method that decided that.
fn run_to(program: &Program, objective: &[Linear], least: Option<Int>) -> Result<(Option<Attained>, &'static str)> {
    let mut higher = program.clone();
    budget::tick(10 * program.edges.len())?;
    for (site, term) in higher.locations.iter_mut().zip(objective) {
        let parts = site.goal.disjuncts().iter();
        site.goal =
            Formula::any(parts.map(|part| part & Formula::all(least.iter().map(|it| Formula::at_least(term, it)))));
    }
    let (verdict, method) = reach(&higher)?;
    let Verdict::Reached { path, .. } = verdict else { return Ok((None, method)) };
    let (location, end) = end(program, &path)?;
    Ok((Some((objective[location].value(&end), path)), method))
}

fn climb(program: &Program, objective: &[Linear], best: &Mutex<Option<Attained>>) -> Result<(Greatest, &'static str)> {
    loop {
        let least = lock(best).as_ref().map(|best| &best.0 + Int::ONE);
        let (value, path) = match run_to(program, objective, least)? {
            (Some(found), _) => found,
            (None, method) => return Ok((lock(best).clone().map_or(Greatest::None, Greatest::Value), method)),
        };
        *lock(best) = Some((value.clone(), path.clone()));
        if path.legs.iter().any(|leg| !leg.turns.is_one()) {
            continue;
        }
        let term = &objective[path.steps().last().map_or(path.location, |step| program.edges[step.edge].to)];
        if let Some(pump) = budget::within(tuning().schema_work, || pumped(program, &path, term))?.flatten() {
            return Ok((Greatest::Unbounded(Some(pump)), "pumping"));
        }
        match budget::within(tuning().schema_work, || schema::stretch(program, &path, term))? {
            Some(Optimum::Unbounded) => return Ok((Greatest::Unbounded(None), "pumping")),
            Some(Optimum::Finite(better)) if better.0 > value => *lock(best) = Some(better),
            _ => {}
        }
    }
}

/// A loop in `path` that raises `term` for ever. Short and late loops are tried first.
fn pumped(program: &Program, path: &Path, term: &Linear) -> Result<Option<Pump>> {
    let (states, edges) = (schema::states(program, path), Vec::from_iter(path.steps().map(|step| step.edge)));
    let lengths = 1..=edges.len().min(tuning().longest_loop);
    let stretches = lengths.flat_map(|length| (length..states.len()).rev().map(move |end| (end - length, end)));
    // A loop that lowers a natural counter runs it out.
    let falls = |from: usize, to: usize, it: Variable| program.is_natural(it) && states[to].1[it] < states[from].1[it];
    let loops = stretches.filter(|&(from, to)| states[from].0 == states[to].0 && states[from].1 != states[to].1);
    let mut tried = HashSet::default();
    let loops = loops
        .filter(|&(from, to)| !program.variables().any(|it| falls(from, to, it)) && tried.insert(&edges[from..to]));
    for (from, to) in loops.take(tuning().pumps_tried) {
        if let Some(pump) =
            schema::pump(program, path.location, [&edges[..from], &edges[from..to]], Some((&edges[to..], term)))?
        {
            return Ok(Some(pump));
        }
    }
    Ok(None)
}

fn by_cover(program: &Program, objective: &[Linear]) -> Result<Greatest> {
    if !objective.iter().all(|term| program.is_monotone(term)) {
        return Err(Stop::GaveUp.into());
    }
    let (net, mut most) = (Net::new(program)?, None);
    for (location, tokens) in Cover::new(&net, Extent::Nodes)?.nodes.values() {
        budget::tick(4 + net.goals.len())?;
        if net.goals.iter().any(|(own, goal)| own == location && meets(tokens, goal)) {
            if objective[*location].variables().any(|place| tokens[place.index()] == OMEGA) {
                return Ok(Greatest::Unbounded(None));
            }
            most = most.max(Some(objective[*location].value_by(|place| tokens[place.index()].into())));
        }
    }
    let Some(most) = most else { return Ok(Greatest::None) };
    let attained = run_to(program, objective, Some(most))?.0;
    attained.map(Greatest::Value).ok_or_else(|| Error::internal("a net cannot cover what its coverability graph does"))
}

/// The least that a run to the goal takes from `stock`, a counter that starts anywhere, only falls and stays natural.
/// With a stock of a given size, a net is still a net.
pub fn least_used(
    program: &Program,
    stock: Variable,
    best: &Mutex<Option<Attained>>,
) -> Result<(Greatest, &'static str)> {
    let (mut low, mut sizes_tried) = (Int::ZERO, 0);
    loop {
        // The first run is often the best, so one less is tried before the range is halved.
        let smaller =
            |best: &Attained| if sizes_tried == 0 { &best.0 - Int::ONE } else { (&low + &best.0).div_floor(&2.into()) };
        let (size, mut limited) = (lock(best).as_ref().map(smaller), program.clone());
        for (site, size) in limited.locations.iter_mut().zip(size.iter().cycle()) {
            site.initial =
                if size.is_negative() { Formula::constant(false) } else { &site.initial & Formula::equal(stock, size) };
        }
        sizes_tried += usize::from(size.is_some());
        let (verdict, method) = reach(&limited)?;
        match (verdict, size) {
            (Verdict::Reached { path, .. }, _) => {
                *lock(best) = Some((&path.start[stock] - &end(program, &path)?.1[stock], path))
            }
            (_, Some(size)) => low = size + Int::ONE,
            (_, None) => return Ok((Greatest::None, method)),
        }
        if let Some(best) = lock(best).clone().filter(|best| best.0 <= low) {
            return Ok((Greatest::Value(best), method));
        }
    }
}

fn end(program: &Program, path: &Path) -> Result<(usize, Point)> {
    program.end(path).ok_or_else(|| Error::internal("a run takes an edge that is disabled"))
}
