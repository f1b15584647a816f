//! Whether a run of a counter program reaches its goal: the race of the methods, and the check of the winner's proof.

use super::analysis::{excludes_goal, lattices, polyhedra};
use super::cells::Cells;
use super::pdr;
use super::state_equation;
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Result, Stop, first_answer};
use crate::model::counters::{Move, Program};
use crate::procedure::counters::acceleration::accelerate;
use crate::procedure::counters::forward;
use crate::procedure::counters::net::coverability::{self, Order};
use crate::procedure::counters::net::transitions::Net;
use crate::procedure::counters::verdict::Verdict;
use crate::solver::arithmetic::Formula;

/// A way to decide a program. It gives up if it does not suit that, or cannot decide it.
struct Method<'a> {
    /// What results call it.
    name: &'static str,
    /// The work that it gets on its own before any race, which most programs are too easy for.
    trial: Ticks,
    /// The work that the others do in the race before it joins.
    delay: Ticks,
    run: Box<dyn Fn() -> Result<Verdict> + Send + Sync + 'a>,
}

/// The verdict, and the name of the method that gave it. An invariant has been confirmed.
pub fn reach(whole: &Program) -> Result<(Verdict, &'static str)> {
    let useful = whole.useful();
    let trimmed = useful.contains(&false).then(|| trimmed(whole, &useful)).transpose()?;
    let program = trimmed.as_ref().unwrap_or(whole);
    let (mut verdict, name) = if program.starts().next().is_none() {
        (Verdict::Unreachable(vec![Formula::constant(false); useful.len()].into()), "locations")
    } else {
        let net = budget::within(Ticks::MAX, || Net::new(program))?;
        decide(methods(program, net.as_ref()))?
    };
    match &mut verdict {
        Verdict::Reached { path, .. } if trimmed.is_some() => {
            let steps = path.legs.iter_mut().flat_map(|leg| &mut leg.steps);
            steps.for_each(|step| step.edge = program.edges[step.edge].origin.unwrap_or(step.edge));
        }
        Verdict::Reached { .. } => {}
        Verdict::Unreachable(invariant) => {
            invariant.free = (0..useful.len()).filter(|&location| !useful[location]).collect();
            // With fewer edges, more counters may have been taken to be natural.
            if program.natural != whole.natural && invariant.listed.is_none() {
                let domain = program.domain();
                invariant.formulas.iter_mut().for_each(|formula| *formula = &*formula & &domain);
            }
            invariant.confirm(whole)?;
        }
    }
    Ok((verdict, name))
}

/// `program` without the runs that leave the `useful` locations.
fn trimmed(program: &Program, useful: &[bool]) -> Result<Program> {
    budget::tick(10 * program.edges.len())?;
    let sites = program.locations.iter().zip(useful);
    let sites =
        sites.map(|(site, &is_useful)| (if is_useful { &site.initial } else { &site.goal }.clone(), site.goal.clone()));
    let edges = program.edges.iter().enumerate().filter(|(_, edge)| useful[edge.to]);
    let edges = edges.map(|(at, edge)| Move { origin: Some(at), ..edge.clone() });
    Program::new(program.natural.clone(), sites.collect(), edges.collect())
}

fn decide(methods: Vec<Method>) -> Result<(Verdict, &'static str)> {
    let mut entrants = Vec::new();
    for method in methods {
        let start = budget::clock();
        match (method.trial > 0).then(|| budget::within(method.trial, &method.run)).transpose()? {
            Some(Some(verdict)) => return Ok((verdict, method.name)),
            Some(None) if budget::clock() - start < method.trial => {}
            _ => entrants.push((method.delay, method)),
        }
    }
    first_answer(entrants, |method| Ok(((method.run)()?, method.name)))
}

/// The methods that suit `program`, in the order of their trials.
fn methods<'a>(program: &'a Program, net: Option<&'a Net>) -> Vec<Method<'a>> {
    let (trial, soon, later) = (tuning().method_trial, tuning().second_methods, tuning().last_methods);
    let (is_exact, is_small) = (net.is_some_and(|net| net.is_exact), program.counters <= tuning().few_counters);
    let mut methods = Vec::new();
    let mut add = |name, trial, delay, run| methods.push(Method { name, trial, delay, run });
    if let Some(net) = net {
        add(
            "coverability",
            if is_exact { 4 * trial } else { trial },
            0,
            Box::new(|| coverability::backward(net, Order::Nearest)),
        );
        add("coverability", 0, 0, Box::new(|| coverability::backward(net, Order::Smallest)));
        add("coverability", 0, later, Box::new(|| coverability::by_enlargement(net)));
    }
    match net.filter(|net| is_exact && net.starts.iter().flat_map(|start| &start.1).any(|range| range.1.is_none())) {
        Some(net) => add("forward", 0, 0, Box::new(|| coverability::from_plenty(net))),
        None => add("forward", trial / 4, 0, Box::new(|| forward::search(program))),
    }
    if !is_exact {
        let (polyhedra, equation) = if is_small { ((4 * trial, 0), (0, soon)) } else { ((0, later), (4 * trial, 0)) };
        add("invariants", polyhedra.0, polyhedra.1, Box::new(|| by_invariants(program)));
        add("state-equation", equation.0, equation.1, Box::new(|| state_equation::refute(program)));
    }
    // On a large net it is only of use where a run is very long.
    let delay = if is_small {
        soon
    } else if is_exact {
        50 * later
    } else {
        later
    };
    add("acceleration", 0, delay, Box::new(|| accelerate(program)));
    methods
}

/// What polyhedra, and where those do not leave out the goal also lattices, say of each location. Says whether they do.
fn invariants(program: &Program, cells: Option<&Cells>, delay: usize) -> Result<(Vec<Formula>, bool)> {
    let split = cells.map_or(program, |cells| &cells.program);
    let mut formulas = polyhedra(split, delay)?;
    let mut is_enough = excludes_goal(split, &formulas)?;
    if !is_enough {
        formulas = formulas.into_iter().zip(lattices(split)?).map(|(convex, lattice)| convex & lattice).collect();
        is_enough = excludes_goal(split, &formulas)?;
    }
    Ok((cells.map_or(formulas.clone(), |cells| cells.joined(&formulas, program.locations.len())), is_enough))
}

/// A cheap analysis first. Then finer ones, beside PDR, which starts from what the first has found.
fn by_invariants(program: &Program) -> Result<Verdict> {
    let cheap = || invariants(program, Cells::by_flags(program)?.as_ref(), tuning().widening_delay);
    let known = match budget::within(tuning().first_analysis, cheap)? {
        Some((formulas, true)) => return Ok(Verdict::Unreachable(formulas.into())),
        Some((formulas, false)) => formulas,
        None => vec![Formula::constant(true); program.locations.len()],
    };
    let finer = || {
        for (split, factor) in
            [(Cells::by_milestones as fn(&Program) -> _, 1), (Cells::by_guards, 1), (Cells::by_guards, 3)]
        {
            let (cells, delay) = (budget::within(Ticks::MAX, || split(program))?, factor * tuning().widening_delay);
            if cells.is_none() && factor == 1 {
                continue;
            }
            if let (formulas, true) = invariants(program, cells.as_ref(), delay)? {
                return Ok(Verdict::Unreachable(formulas.into()));
            }
        }
        Err(Stop::GaveUp.into())
    };
    first_answer(vec![(0, true), (0, false)], |is_pdr| if is_pdr { pdr::decide(program, &known) } else { finer() })
}
