//! Invariants by abstract interpretation: a convex polyhedron for each location (Cousot and Halbwachs 1978), with loops
//! that add constants accelerated (Gonnord and Halbwachs 2006), and a lattice for each.

use std::collections::BTreeSet;

use crate::base::budget::{self, tuning};
use crate::base::{Interner, Result};
use crate::model::counters::{Move, Program};
use crate::procedure::counters::cubes::cubes;
use crate::solver::arithmetic::{Formula, Generators, Int, Lattice, Linear, Polyhedron, Solver, Variable};

/// Whether `formulas`, one for each location, leave out the goal.
pub fn excludes_goal(program: &Program, formulas: &[Formula]) -> Result<bool> {
    for (site, formula) in program.locations.iter().zip(formulas) {
        if !(&site.goal & formula).is_empty()? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The locations that edges lead to from the initial ones, each before its successors but for the edges that close loops.
fn reverse_postorder(program: &Program) -> Vec<usize> {
    let (mut is_seen, mut order) = (vec![false; program.locations.len()], Vec::new());
    let mut open = Vec::from_iter(program.starts().map(|start| (start.0, false)));
    while let Some((location, is_done)) = open.pop() {
        if is_done {
            order.push(location);
        } else if !std::mem::replace(&mut is_seen[location], true) {
            open.push((location, true));
            open.extend(program.leaving(location).map(|(_, edge)| (edge.to, false)));
        }
    }
    order.reverse();
    order
}

/// The bounds that widening keeps while they hold: each test either way, and as a step that passes it leaves it.
fn thresholds(program: &Program) -> Result<Vec<Linear>> {
    let mut found = Interner::from_iter(program.variables().filter(|&it| program.is_natural(it)).map(Linear::from));
    let guards = program.edges.iter().map(|edge| (&edge.guard, Some(edge)));
    for (test, edge) in guards.chain(program.locations.iter().map(|site| (&site.goal, None))) {
        for term in test.atoms().filter_map(|atom| atom.node().term()) {
            budget::tick(60)?;
            if term.variables().all(|it| program.is_counter(it)) {
                let left =
                    edge.and_then(|edge| edge.change(term).as_constant().map(|change| term.clone().plus(-change)));
                let sides = [term.clone(), -term, term.clone().plus(-1), (-term).plus(-1)];
                sides.into_iter().chain(left).for_each(|side| _ = found.intern(side));
            }
        }
    }
    Ok(found.values().to_vec())
}

/// Convex sets that hold the initial states and are kept by each step. Each loop may grow them `delay` times before they
/// are widened.
pub fn polyhedra(program: &Program, delay: usize) -> Result<Vec<Formula>> {
    let (order, relevant, size) = (reverse_postorder(program), program.relevant(&[])?, program.counters);
    let mut rank = vec![0; program.locations.len()];
    order.iter().enumerate().for_each(|(at, &location)| rank[location] = at);
    // A counter that bears on nothing has any value, which costs the least.
    let idle = program.variables().filter(|it| !relevant[it.index()]);
    let forget = Vec::from_iter(idle.enumerate().map(|(at, it)| (it, Variable::new(size + at).into())));
    let kept = |edge: &Move| Vec::from_iter(edge.updates.iter().filter(|update| relevant[update.0.index()]).cloned());
    let edges = Vec::from_iter(program.edges.iter().map(|edge| Move { updates: kept(edge), ..edge.clone() }));
    budget::tick(size * size * program.locations.len())?;
    let (whole, mut first) = (Polyhedron::whole(size)?, vec![Polyhedron::empty(size); program.locations.len()]);
    for (location, site) in program.starts() {
        cubes(&site.initial)?
            .iter()
            .try_for_each(|cube| first[location].join(&whole.image(cube, &forget)?).map(drop))?;
    }

    let (mut sets, thresholds, mut growths) = (first.clone(), thresholds(program)?, vec![0; edges.len()]);
    let mut open = BTreeSet::from_iter(program.starts().map(|start| rank[start.0]));
    while let Some(location) = open.pop_first().map(|at| order[at]) {
        let (loops, exits): (Vec<_>, Vec<_>) =
            program.locations[location].edges.clone().partition(|&at| edges[at].to == location);
        for group in [loops, exits] {
            for at in group {
                let (edge, to) = (&edges[at], edges[at].to);
                let image = accelerated(&sets[location], edge, size)?;
                let old = (rank[to] <= rank[location] && growths[at] >= delay).then(|| sets[to].clone());
                if sets[to].join(&image)? {
                    if let Some(old) = old {
                        sets[to] = old.widened(sets[to].clone(), &thresholds)?;
                    }
                    growths[at] += 1;
                    open.insert(rank[to]);
                }
            }
            if open.contains(&rank[location]) {
                break;
            }
        }
    }

    // Steps from a set that they keep lead to a smaller one that they keep, which takes back some of the widening.
    let entering = program.entering();
    for &location in std::iter::repeat_n(&order, tuning().narrowings).flatten() {
        let mut smaller = first[location].clone();
        for edge in entering[location].iter().map(|&at| &edges[at]) {
            smaller.join(&sets[edge.from].image(&edge.guard, &edge.updates)?)?;
        }
        sets[location] = smaller;
    }
    Ok(sets.iter().map(|set| if set.is_empty() { Formula::constant(false) } else { set.formula() }).collect())
}

/// Where `edge` leads from `set`: in any number of turns, if it is a loop that adds constants.
fn accelerated(set: &Polyhedron, edge: &Move, size: usize) -> Result<Generators> {
    let Some(effect) = edge.effect().filter(|effect| edge.from == edge.to && !effect.terms().is_empty()) else {
        return set.image(&edge.guard, &edge.updates);
    };
    let mut swept = Polyhedron::empty(size);
    swept.join(&set.image(&edge.guard, &[])?.swept(&effect))?;
    swept.image(&edge.guard, &edge.updates)
}

/// Equalities and congruences that hold at the start and are kept by each step, whatever its guard.
pub fn lattices(program: &Program) -> Result<Vec<Formula>> {
    let mut sets: Vec<Option<Lattice>> = vec![None; program.locations.len()];
    for (location, site) in program.starts() {
        let mut solver = Solver::new();
        solver.require(&site.initial)?;
        while solver
            .solve(&[sets[location].as_ref().map_or(Ok(Formula::constant(true)), |it| it.formula().map(|it| !it))?])?
        {
            let mut point = solver.model().clone();
            point.0.resize(program.counters, Int::ZERO);
            sets[location].get_or_insert_with(|| Lattice::new(point.clone())).add_point(&point)?;
        }
    }
    let mut open = BTreeSet::from_iter(program.starts().map(|start| start.0));
    while let Some(location) = open.pop_first() {
        let Some(source) = sets[location].clone() else { continue };
        for (_, edge) in program.leaving(location) {
            let mut point = source.origin.clone();
            edge.take(&mut point, &[]);
            let mut has_grown = sets[edge.to].is_none();
            let target = sets[edge.to].get_or_insert_with(|| Lattice::new(point.clone()));
            has_grown |= target.add_point(&point)?;
            let chosen =
                edge.updates.iter().flat_map(|update| update.1.variables()).filter(|&it| !program.is_counter(it));
            for vector in source.basis().cloned().chain(chosen.map(Linear::from)) {
                budget::tick(10 * edge.updates.len())?;
                let entry = |it| vector.coefficient(it).cloned().unwrap_or_default();
                let kept = vector.terms().iter().filter(|it| program.is_counter(it.0) && edge.update(it.0).is_none());
                let moved = edge.updates.iter().map(|(counter, new)| (*counter, new.value_by(entry) - new.constant()));
                has_grown |= target.add_vector(Linear::new(kept.cloned().chain(moved), 0))?;
            }
            open.extend(has_grown.then_some(edge.to));
        }
    }
    sets.iter().map(|set| set.as_ref().map_or(Ok(Formula::constant(false)), Lattice::formula)).collect()
}
