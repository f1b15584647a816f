//! Whether a counter program has a fair infinite run.
//!
//! On a net that only adds constants, it has one just if the coverability graph has a fair cycle that takes no tokens
//! away in all (Habermehl 1997). Elsewhere the same test on a coarser graph can only show that there is none, and random
//! runs look for a loop that can be taken for ever. Finding no such loop proves nothing. With one counter or
//! bounded reversals, a search of all its lassos decides it.

use super::circulation::{Arc, fair_circulation, tour};
use super::lassos::Lassos;
use crate::base::budget::{self, tuning};
use crate::base::{Error, HashSet, Interner, Result, Stop, first_answer};
use crate::model::counters::{Leg, Program, Step};
use crate::procedure::counters::forward::Stepper;
use crate::procedure::counters::net::karp_miller::{Cover, Extent};
use crate::procedure::counters::net::transitions::Net;
use crate::procedure::counters::product::fair_runs::Marks;
use crate::procedure::counters::safety::analysis::{lattices, polyhedra};
use crate::procedure::counters::safety::cells::Cells;
use crate::procedure::counters::safety::race::reach;
use crate::procedure::counters::schema::{self, Pump};
use crate::procedure::counters::verdict::Verdict;
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Optimum, Point, Ranges, Solver};

pub enum Recurrence {
    None,
    /// With a run, unless that is too long to show.
    Fair(Option<Pump>),
}

type Method = fn(&Program, &[Marks]) -> Result<Recurrence>;

/// `marks` are those of the edges. It also gives the name of the method.
pub fn fair_run(program: &Program, marks: &[Marks]) -> Result<(Recurrence, &'static str)> {
    let methods: [(_, (_, Method)); _] = [
        (0, ("pumping", by_walks)),
        (0, ("invariants", by_invariants)),
        (tuning().cover_delay, ("lassos", by_lassos)),
        // Its runs are long, so the walks have a head start.
        (tuning().cover_delay, ("karp-miller", by_cover)),
    ];
    first_answer(methods.into(), |(name, method)| Ok((method(program, marks)?, name)))
}

fn by_lassos(program: &Program, marks: &[Marks]) -> Result<Recurrence> {
    let lassos = Lassos::new(program, marks)?;
    match reach(&lassos.program)?.0 {
        Verdict::Reached { path, .. } => Ok(Recurrence::Fair(lassos.pump(&path))),
        Verdict::Unreachable(_) if lassos.is_complete => Ok(Recurrence::None),
        Verdict::Unreachable(_) => Err(Stop::GaveUp.into()),
    }
}

fn by_cover(program: &Program, marks: &[Marks]) -> Result<Recurrence> {
    let cover = Cover::new(&Net::new(program)?, Extent::Arcs)?;
    let added = |arc: &Arc, place| program.edges[arc.1].update(place).map_or(Int::ZERO, |new| new.constant().clone());
    let mut effects = |arcs: &[Arc]| {
        Ok(program.variables().map(|place| arcs.iter().map(|arc| added(arc, place)).collect()).collect())
    };
    let Some(flows) = fair_circulation(&cover.arcs, marks, &mut effects)? else { return Ok(Recurrence::None) };
    let Some(cycle) = tour(&flows, tuning().longest_tour) else { return Ok(Recurrence::Fair(None)) };
    // A marking that can take the cycle once can take it for ever.
    let (mut covering, mut enough) = (program.clone(), Formula::constant(true));
    for edge in cycle.iter().rev().map(|&at| &program.edges[at]) {
        budget::tick(50 * enough.size())?;
        let ranges = Ranges::of(&(edge.before(&enough) & &edge.guard));
        enough = Formula::all(
            ranges.lowers.into_iter().map(|(place, least)| Formula::at_least(place, least)).chain(ranges.others),
        );
    }
    covering.locations[program.edges[cycle[0]].from].goal = enough;
    let (Verdict::Reached { mut path, .. }, _) = reach(&covering)? else {
        return Err(Error::internal("a net cannot cover what its coverability graph does"));
    };
    let turn =
        Leg { steps: cycle.into_iter().map(|edge| Step { edge, chosen: Vec::new() }).collect(), turns: Int::ONE };
    path.legs.extend([turn.clone(), turn]);
    Ok(Recurrence::Fair(Some(Pump { path, exit: Vec::new() })))
}

/// The graph is that of the cells, less the edges that their invariants rule out.
fn by_invariants(whole: &Program, marks: &[Marks]) -> Result<Recurrence> {
    let program = &Cells::by_guards(whole)?.program;
    let marks = Vec::from_iter(program.edges.iter().filter_map(|edge| Some(marks[edge.origin?].clone())));
    let known = polyhedra(program, tuning().widening_delay)?.into_iter().zip(lattices(program)?);
    let known = Vec::from_iter(known.map(|(convex, lattice)| convex & lattice));
    let (mut solver, mut arcs) = (Solver::new(), Vec::new());
    let taken = |at: usize| &known[program.edges[at].from] & &program.edges[at].guard;
    for (at, edge) in program.edges.iter().enumerate() {
        arcs.extend(solver.solve(&[taken(at)])?.then_some((edge.from, at, edge.to)));
    }
    let mut effects = |arcs: &[Arc]| {
        let literals = arcs.iter().flat_map(|arc| taken(arc.1).conjuncts().to_vec());
        let sums = literals.filter_map(|it| {
            if let Node::NonNegative(term) = it.node() { Some(term.clone().with_constant(0)) } else { None }
        });
        let (sums, mut effects) =
            (Interner::from_iter(sums.filter(|sum| sum.variables().all(|it| program.is_counter(it)))), Vec::new());
        for sum in sums.values() {
            let mut most = |term: &Linear, edge: usize| {
                Ok::<_, Error>(match term.as_constant() {
                    Some(constant) => Some(constant.clone()),
                    None if let Optimum::Finite(most) = solver.maximise(term, &[taken(edge)])? => Some(most),
                    None => None,
                })
            };
            let effect =
                arcs.iter().map(|arc| Ok(most(&-sum, arc.1)?.and(most(&program.edges[arc.1].change(sum), arc.1)?)));
            effects.extend(effect.collect::<Result<Option<Vec<_>>>>()?);
        }
        Ok(effects)
    };
    fair_circulation(&arcs, &marks, &mut effects)?.map_or(Ok(Recurrence::None), |_| Err(Stop::GaveUp.into()))
}

/// Takes random runs, ever longer, and asks of each fair loop in them whether some run like it can repeat that.
fn by_walks(program: &Program, marks: &[Marks]) -> Result<Recurrence> {
    let (stepper, mut rng, mut tried) = (Stepper::new(program)?, fastrand::Rng::with_seed(0), HashSet::default());
    for round in 1usize.. {
        let (spread, mut starts) = (1 + round.ilog2() as usize, Vec::new());
        for (location, site) in program.starts() {
            stepper.starts(&site.initial, spread, &mut |point| {
                starts.push((location, point.clone()));
                Ok(())
            })?;
        }
        for _ in 0..tuning().walks_per_round {
            let start = starts.get(rng.u32(..starts.len().max(1) as u32) as usize).ok_or(Stop::GaveUp)?;
            let (mut states, mut edges) = (vec![start.clone()], Vec::new());
            while edges.len() <= round
                && let Some(step) = random_step(&stepper, &states[edges.len()], spread, &mut rng)?
            {
                let (edge, mut point) = (&program.edges[step.0], states[edges.len()].1.clone());
                edge.take(&mut point, &step.1.0[program.counters..]);
                edges.push(step.0);
                let mut seen = Marks::default();
                for (from, (location, earlier)) in states.iter().enumerate().rev().take(2 * tuning().longest_loop) {
                    budget::tick(4)?;
                    seen.add(&marks[edges[from]]);
                    let falls = || program.variables().any(|it| program.is_natural(it) && point[it] < earlier[it]);
                    // A loop is tried after one prefix in each round.
                    if *location == edge.to
                        && seen.is_fair()
                        && !falls()
                        && tried.insert((spread, edges[from..].to_vec()))
                    {
                        let pump = || schema::pump(program, start.0, [&edges[..from], &edges[from..]], None);
                        if let Some(pump) = budget::within(tuning().schema_work, pump)?.flatten() {
                            return Ok(Recurrence::Fair(Some(pump)));
                        }
                    }
                }
                states.push((edge.to, point));
            }
        }
    }
    Err(Stop::GaveUp.into())
}

/// An edge from `state`, with the counters and what is chosen.
fn random_step(
    stepper: &Stepper,
    state: &(usize, Point),
    spread: usize,
    rng: &mut fastrand::Rng,
) -> Result<Option<(usize, Point)>> {
    let (mut picked, mut count) = (None, 0u32);
    stepper.steps((state.0, &stepper.values(&state.1)), &mut state.1.clone(), spread, &mut |edge, point| {
        count += 1;
        picked = (rng.u32(..count) == 0).then(|| (edge, point.clone())).or(picked.take());
        Ok(budget::tick(5)?)
    })?;
    Ok(picked)
}
