//! Infinite runs. Each comes back to some node for ever, with the same stack below it or a higher one.

use fixedbitset::FixedBitSet;

use super::exits::Exits;
use super::graph::{Graph, Key, Way};
use super::languages::Language;
use super::paths::Ways;
use super::runs::{Configuration, Steps, run_of};
use super::system::{Move, System};
use crate::base::{self, Error, Result, StateId, budget};
use crate::search::Leap;
use crate::solver::arithmetic::Int;

/// The edges that can visit `set`: those from a node in it, and those past a call that can.
fn visiting(graph: &Graph, set: &[Language]) -> Result<FixedBitSet> {
    let inside = graph.heads_in(set);
    // For each node, the exits that a way through the set leads to.
    let mut exits = vec![Exits::default(); graph.nodes.len()];
    let mut pending = Vec::from_iter(inside.ones().map(|node| (node as u32, graph.nodes[node].exits.clone())));
    let mut onward = vec![Vec::new(); graph.nodes.len()];
    for edge in &graph.edges {
        if let Way::Return(exit) = edge.way {
            onward[graph.nodes[edge.from as usize].callee as usize].push((exit, edge));
        }
    }
    while let Some((node, offered)) = pending.pop() {
        let mut new = Exits::default();
        new.add(&offered, &exits[node as usize]);
        budget::tick(2 * offered.cost())?;
        if !new.is_empty() {
            exits[node as usize].add(&new, &Exits::default());
            let before =
                graph.entries(node).map(|edge| graph.edges[edge as usize]).filter(|edge| edge.way != Way::Call);
            pending.extend(before.map(|edge| (edge.from, new.clone())));
            let past = onward[node as usize].iter().filter(|(exit, _)| new.contains(*exit));
            pending.extend(past.map(|(_, edge)| (edge.from, graph.nodes[edge.to as usize].exits.clone())));
        }
    }
    let mut edges = FixedBitSet::with_capacity(graph.edges.len());
    for (index, edge) in graph.edges.iter().enumerate() {
        let callee = graph.nodes[edge.from as usize].callee as usize;
        edges.set(
            index,
            inside[edge.from as usize] || matches!(edge.way, Way::Return(it) if exits[callee].contains(it)),
        );
    }
    Ok(edges)
}

/// The nodes that stand for states, and lie on a cycle which visits each set of `justice`.
pub fn on_fair_cycles(graph: &Graph, justice: &[&[Language]]) -> Result<FixedBitSet> {
    let id = |node: u32| StateId::new(node as usize);
    let plain = base::Graph::from_edges(graph.nodes.len(), graph.edges.iter().map(|edge| (id(edge.from), id(edge.to))));
    // A cycle through the first words pops ever more of one, and so cannot go on for ever.
    let mut inner = FixedBitSet::with_capacity(graph.nodes.len());
    inner.extend((0..inner.len()).filter(|&node| graph.symbols(graph.nodes[node].key.top).1.is_none()));
    let (mut components, mut count) = (vec![None; graph.nodes.len()], 0);
    plain.each_component(&inner, |members, has_cycle| {
        members.iter().for_each(|member| components[member.index()] = has_cycle.then_some(count));
        count += usize::from(has_cycle);
    })?;
    let mut met = vec![0; count];
    for (index, set) in justice.iter().enumerate() {
        for edge in visiting(graph, set)?.ones().map(|edge| graph.edges[edge]) {
            let component = components[edge.from as usize].filter(|&it| components[edge.to as usize] == Some(it));
            component.into_iter().for_each(|it| met[it] += usize::from(met[it] == index));
        }
    }
    let is_fair = |node: usize| components[node].is_some_and(|it| met[it] == justice.len());
    let mut fair = FixedBitSet::with_capacity(graph.nodes.len());
    fair.extend((0..fair.len()).filter(|&node| is_fair(node) && graph.control(node as u32).is_some()));
    Ok(fair)
}

/// `system`, and then a copy of its controls for each number of the sets of `justice` that have been visited in order.
fn counting(system: &System, justice: &[&[Language]]) -> Result<System> {
    let (controls, mut all) = (system.controls() as u32, system.moves.clone());
    for visited in 0..=justice.len() {
        for moves in &system.moves {
            let mut own = Vec::new();
            for it in moves {
                let mut after = it.after.clone();
                for reached in visited..=justice.len() {
                    own.push(Move { to: it.to + controls * (1 + reached as u32), after: after.clone(), ..it.clone() });
                    if let Some(set) = justice.get(reached) {
                        after = system.shared.languages.and(&after, &set[it.to as usize])?;
                    }
                }
            }
            all.push(own);
        }
    }
    system.with(all)
}

/// A short run of `system` `from` some states that visits each set of `justice`, of which there is at least one, again
/// and again. With it comes the index at which its loop starts.
pub fn lasso(
    system: &System,
    from: &[(u32, Language)],
    justice: &[&[Language]],
) -> Result<Option<(Vec<Configuration>, usize)>> {
    let (counting, controls) = (counting(system, justice)?, system.controls() as u32);
    let mut graph = Graph::new(&counting, justice.iter().copied().flatten());
    let shortest = |graph: &Graph, starts: Vec<u32>, goals| {
        let starts = starts.into_iter().map(|start| (start, Int::ZERO)).collect();
        Ways { graph, starts, goals, arrival: |_| Int::ZERO }.cheapest()
    };
    let starts = graph.start(from)?;
    let Some(approach) = shortest(&graph, starts, on_fair_cycles(&graph, justice)?)? else { return Ok(None) };
    let (mut run, home) = run_of(&graph, &approach)?;
    let home = graph.nodes[home as usize].key;
    let [first, last] =
        [0, justice.len() as u32].map(|it| graph.node(Key { mode: home.mode + controls * (1 + it), ..home }));
    graph.saturate()?;
    let mut goals = FixedBitSet::with_capacity(graph.nodes.len());
    goals.insert(last as usize);
    let turn = shortest(&graph, vec![first], goals)?.ok_or_else(|| Error::internal("a fair cycle does not close"))?;
    let (turn, start) = (Steps::new(&graph, &turn)?, run.len() - 1);
    turn.append_to(&mut run)?;
    let length = run.len() - 1 - start;
    if run[start].word == run[start + length].word {
        run.pop();
    } else {
        turn.append_to(&mut run)?;
        run[start + 2 * length].leap = Some(Leap::Turns(length));
    }
    run.iter_mut().for_each(|state| state.control %= controls);
    Ok(Some((run, start)))
}
