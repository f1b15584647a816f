//! Whether a graph has a fair cycle that runs none of some quantities down (Kosaraju and Sullivan 1988).
//!
//! The arcs that a run takes infinitely often lie in one component, and make up a circulation whose effect on whatever is
//! bounded below is not negative. So arcs that no such circulation has are dropped, and the rest is split again.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use crate::base::{Graph, HashMap, Interner, Result, StateId, budget};
use crate::procedure::counters::product::fair_runs::Marks;
use crate::solver::arithmetic::{Int, Linear, Simplex};

/// From a node, by an edge of a program, to a node.
pub type Arc = (usize, usize, usize);

/// For some strongly connected arcs, the most that each adds to each quantity that is bounded below on them.
pub type Effects<'a> = dyn FnMut(&[Arc]) -> Result<Vec<Vec<Int>>> + 'a;

/// The arcs of each strongly connected component.
pub fn components(arcs: &[Arc]) -> Result<Vec<Vec<Arc>>> {
    budget::tick(10 * arcs.len())?;
    let mut nodes = Interner::default();
    let pairs =
        Vec::from_iter(arcs.iter().map(|arc| (StateId::new(nodes.intern(arc.0)), StateId::new(nodes.intern(arc.2)))));
    let (size, mut found) = (nodes.values().len(), Vec::new());
    let mut component = vec![0; size];
    Graph::from_edges(size, pairs.iter().copied()).each_component(&FixedBitSet::from_iter(0..size), |members, _| {
        members.iter().for_each(|member| component[member.index()] = found.len());
        found.push(Vec::new());
    })?;
    for (arc, (from, to)) in arcs.iter().zip(pairs) {
        found[component[from.index()]].extend((component[from.index()] == component[to.index()]).then_some(*arc));
    }
    found.retain(|arcs| !arcs.is_empty());
    Ok(found)
}

/// Such a cycle, as how often it takes each of its arcs. `marks` are those of the program's edges.
pub fn fair_circulation(arcs: &[Arc], marks: &[Marks], effects: &mut Effects) -> Result<Option<Vec<(Arc, Int)>>> {
    let mut open = components(arcs)?;
    while let Some(arcs) = open.pop() {
        let mut all = Marks::default();
        arcs.iter().for_each(|arc| all.add(&marks[arc.1]));
        let kept = if all.is_fair() {
            let flows = Vec::from_iter(arcs.iter().copied().zip(widest(&arcs, &effects(&arcs)?)?));
            if flows.iter().all(|flow| flow.1.is_positive()) {
                return Ok(Some(flows));
            }
            Vec::from_iter(flows.into_iter().filter(|flow| flow.1.is_positive()).map(|flow| flow.0))
        } else {
            arcs.into_iter().filter(|arc| marks[arc.1].requests.is_subset(&all.grants)).collect()
        };
        open.append(&mut components(&kept)?);
    }
    Ok(None)
}

/// A small circulation that has every arc that any has.
fn widest(arcs: &[Arc], effects: &[Vec<Int>]) -> Result<Vec<Int>> {
    let (mut simplex, mut balances) = (Simplex::new(), BTreeMap::<_, Vec<_>>::new());
    let flows = Vec::from_iter(arcs.iter().map(|_| simplex.variable()));
    for (&flow, arc) in flows.iter().zip(arcs) {
        simplex.set_lower(flow, Some(Int::ZERO));
        balances.entry(arc.0).or_default().push((flow, -Int::ONE));
        balances.entry(arc.2).or_default().push((flow, Int::ONE));
    }
    // Where no node loses, none gains.
    for sum in
        balances.into_values().chain(effects.iter().map(|effect| flows.iter().copied().zip(effect.clone()).collect()))
    {
        let total = simplex.define(&Linear::new(sum, 0))?;
        simplex.set_lower(total, Some(Int::ZERO));
    }
    // Circulations add up, so each arc that can have a flow keeps one.
    for &flow in &flows {
        simplex.set_lower(flow, Some(Int::ONE));
        if !simplex.check()? {
            simplex.set_lower(flow, Some(Int::ZERO));
        }
    }
    let total = simplex.define(&flows.iter().map(|&flow| Linear::from(flow)).sum())?;
    simplex.minimise(total)?;
    let values = Vec::from_iter(flows.iter().map(|&flow| simplex.value(flow)));
    let scale = values.iter().fold(Int::ONE, |scale, value| scale.lcm(value.denominator()));
    Ok(values.iter().map(|value| value.numerator() * scale.div_floor(value.denominator())).collect())
}

/// The edges of a closed walk that takes each arc as often as `flows` says, by Hierholzer's method, if it has at most
/// `most`.
pub fn tour(flows: &[(Arc, Int)], most: usize) -> Option<Vec<usize>> {
    flows.iter().map(|flow| flow.1.clone()).sum::<Int>().to_usize().filter(|&length| length <= most)?;
    let mut unused = HashMap::<usize, Vec<Arc>>::default();
    for (arc, count) in flows {
        unused.entry(arc.0).or_default().extend(std::iter::repeat_n(*arc, count.to_usize()?));
    }
    let (mut node, mut trail, mut edges) = (flows.first()?.0.0, Vec::new(), Vec::new());
    loop {
        if let Some(arc) = unused.get_mut(&node)?.pop() {
            trail.push(arc);
            node = arc.2;
        } else if let Some(arc) = trail.pop() {
            edges.push(arc.1);
            node = arc.0;
        } else {
            edges.reverse();
            return Some(edges);
        }
    }
}
