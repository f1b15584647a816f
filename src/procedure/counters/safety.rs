//! Whether a run of a counter program reaches its goal: the race of the methods, and the check of the winner's proof.

use super::acceleration::accelerate;
use super::analysis::{excludes_goal, lattices, polyhedra};
use super::cells::Cells;
use super::coverability::{self, Order};
use super::net::Net;
use super::verdict::Verdict;
use super::{forward, pdr, state_equation};
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Result, Stop, first_answer};
use crate::model::counters::{Move, Program};
use crate::solver::arithmetic::Formula;

/// A method, with what results call it. It gives up if it does not suit the program, or cannot decide it.
type Method<'a> = (&'static str, Box<dyn FnOnce() -> Result<Verdict> + Send + 'a>);

/// The verdict, and the name of the method that gave it. An invariant has been confirmed.
pub fn reach(whole: &Program) -> Result<(Verdict, &'static str)> {
    let useful = whole.useful();
    let trimmed = useful.contains(&false).then(|| trimmed(whole, &useful)).transpose()?;
    let program = trimmed.as_ref().unwrap_or(whole);
    let (mut verdict, name) = if program.starts().next().is_none() {
        (Verdict::Unreachable(vec![Formula::constant(false); useful.len()].into()), "locations")
    } else {
        let net = budget::within(Ticks::MAX, || Net::new(program))?;
        first_answer(methods(program, net.as_ref()), |(name, method)| Ok((method()?, name)))?
    };
    match &mut verdict {
        Verdict::Reached { path, .. } if trimmed.is_some() => {
            let steps = path.legs.iter_mut().flat_map(|leg| &mut leg.steps);
            steps.for_each(|step| step.edge = program.edges[step.edge].origin.unwrap_or(step.edge));
        }
        Verdict::Reached { .. } => {}
        Verdict::Unreachable(invariant) => {
            invariant.free = (0..useful.len()).filter(|&location| !useful[location]).collect();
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

/// The methods that suit `program`, each with the work that the others do before it joins.
fn methods<'a>(program: &'a Program, net: Option<&'a Net>) -> Vec<(Ticks, Method<'a>)> {
    let (soon, later) = (tuning().second_methods, tuning().last_methods);
    let mut methods = Vec::<(_, Method)>::new();
    if let Some(net) = net {
        methods.push((0, ("coverability", Box::new(|| coverability::backward(net, Order::Smallest)))));
    }
    match net.filter(|net| net.is_exact) {
        Some(net) => {
            methods.push((0, ("coverability", Box::new(|| coverability::backward(net, Order::Nearest)))));
            if net.starts.iter().flat_map(|start| &start.1).any(|range| range.1.is_none()) {
                methods.push((soon, ("forward", Box::new(|| coverability::from_plenty(net)))));
            } else {
                methods.push((soon, ("forward", Box::new(|| forward::search(program)))));
            }
        }
        None => {
            let (few, many) = if program.counters <= tuning().few_counters { (0, soon) } else { (later, 0) };
            methods.push((0, ("forward", Box::new(|| forward::search(program)))));
            methods.push((few, ("invariants", Box::new(|| by_invariants(program)))));
            methods.push((many, ("state-equation", Box::new(|| state_equation::refute(program)))));
        }
    }
    let delay = if program.counters <= tuning().few_counters { soon } else { later };
    methods.push((delay, ("acceleration", Box::new(|| accelerate(program)))));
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
        let cells = budget::within(Ticks::MAX, || Cells::by_guards(program))?;
        for delay in [1, 3].map(|factor| factor * tuning().widening_delay) {
            if let (formulas, true) = invariants(program, cells.as_ref(), delay)? {
                return Ok(Verdict::Unreachable(formulas.into()));
            }
        }
        Err(Stop::GaveUp.into())
    };
    first_answer(vec![(0, true), (0, false)], |is_pdr| if is_pdr { pdr::decide(program, &known) } else { finer() })
}
