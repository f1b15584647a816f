//! The lightest and the heaviest ways through a graph.
//!
//! An *item* is a node with one of its exits, or with the goal. The ways to it make a grammar: a way starts with an edge,
//! and one past a call takes a way of the callee as well.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::graph::{Edge, Graph, Way};
use crate::base::{self, HashMap, Interner, Result, StateId, budget};
use crate::solver::arithmetic::Int;

/// What stands for the goal in an item.
pub const GOAL: u32 = u32::MAX;

/// A node, and an exit or the goal.
pub type Item = (u32, u32);

/// What a way costs, and then how many steps it has.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost(Int, Int);

impl Cost {
    fn plus(&self, other: &Self) -> Self {
        Self(&self.0 + &other.0, &self.1 + &other.1)
    }
}

/// A best way from a start to a goal.
pub struct Best {
    pub start: u32,
    pub cost: Int,
    /// The index of the edge that the best way of each item starts with, unless it is at its end.
    pub edges: HashMap<Item, u32>,
}

/// The ways from `starts`, each with a cost, to `goals`, where a step costs what `arrival` says of its target.
pub struct Ways<'g, F> {
    pub graph: &'g Graph<'g>,
    pub starts: Vec<(u32, Int)>,
    pub goals: FixedBitSet,
    pub arrival: F,
}

/// One way to derive an item: by an edge, or with none because it is at its end, from up to two other items.
struct Production {
    edge: Option<u32>,
    cost: Cost,
    parts: [Option<u32>; 2],
}

impl<F: Fn(u32) -> Int> Ways<'_, F> {
    fn cost(&self, edge: &Edge) -> Cost {
        if let Way::Step(_) = edge.way { Cost((self.arrival)(edge.to), Int::ONE) } else { Cost::default() }
    }

    /// A cheapest, if no step costs less than nothing, by Knuth's generalisation of Dijkstra's search.
    pub fn cheapest(&self) -> Result<Option<Best>> {
        let (graph, leading) = (self.graph, self.graph.leading_to(self.goals.clone())?);
        let starts = HashMap::from_iter(self.starts.iter().filter(|it| leading[it.0 as usize]).cloned());
        let Some(least) = starts.values().min() else { return Ok(None) };
        let mut returns = HashMap::<Item, Vec<u32>>::default();
        for (index, edge) in (0..).zip(&graph.edges) {
            if let Way::Return(exit) = edge.way {
                budget::tick(3)?;
                returns.entry((graph.nodes[edge.from as usize].callee, exit)).or_default().push(index);
            }
        }
        let ends = (0..).zip(&graph.nodes).filter(|(_, node)| node.key.top == 0).map(|(it, node)| (it, node.key.mode));
        let ends = ends.chain(self.goals.ones().map(|node| (node as u32, GOAL)));
        let mut queue = BinaryHeap::from_iter(ends.map(|item| Reverse((Cost::default(), item))));
        // Each item has its least cost so far, and whether that is final.
        let mut costs = HashMap::from_iter(queue.iter().map(|Reverse((cost, item))| (*item, (cost.clone(), false))));
        let (mut edges, mut settled) = (HashMap::default(), vec![Vec::<(u32, Cost)>::new(); graph.nodes.len()]);
        let (mut best, mut offers) = (None::<(Cost, u32)>, Vec::new());
        while let Some(Reverse((cost, item @ (node, end)))) = queue.pop() {
            if best.as_ref().is_some_and(|best| best.0 <= Cost(&cost.0 + least, cost.1.clone())) {
                break;
            } else if costs.get_mut(&item).is_none_or(|known| std::mem::replace(&mut known.1, true)) {
                continue;
            }
            settled[node as usize].push((end, cost.clone()));
            let whole = starts.get(&node).filter(|_| end == GOAL).map(|first| Cost(&cost.0 + first, cost.1.clone()));
            best = best.into_iter().chain(whole.map(|whole| (whole, node))).min();
            for index in graph.entries(node) {
                let edge = &graph.edges[index as usize];
                match edge.way {
                    Way::Call if end != GOAL => {}
                    Way::Return(exit) => {
                        let call = costs.get(&(graph.nodes[edge.from as usize].callee, exit)).filter(|it| it.1);
                        offers.extend(call.map(|(call, _)| (index, end, cost.plus(call))));
                    }
                    _ => offers.push((index, end, cost.plus(&self.cost(edge)))),
                }
            }
            for &index in returns.get(&item).into_iter().flatten() {
                let onward = &settled[graph.edges[index as usize].to as usize];
                offers.extend(onward.iter().map(|(end, rest)| (index, *end, cost.plus(rest))));
            }
            budget::tick(20 + offers.len() * (4 + cost.1.cost()))?;
            for (index, end, cost) in offers.drain(..) {
                let item = (graph.edges[index as usize].from, end);
                if costs.get(&item).is_none_or(|known| cost < known.0) {
                    costs.insert(item, (cost.clone(), false));
                    edges.insert(item, index);
                    queue.push(Reverse((cost, item)));
                }
            }
        }
        Ok(best.map(|(Cost(cost, _), start)| Best { start, cost, edges }))
    }

    /// The items that lie on some way, the first being those of `starts`, and the productions of each.
    fn grammar(&self, leading: &FixedBitSet, starts: &[u32]) -> Result<(Interner<Item>, Vec<Vec<Production>>)> {
        let (graph, mut productions) = (self.graph, Vec::new());
        let mut leaving = vec![Vec::new(); graph.nodes.len()];
        (0..).zip(&graph.edges).for_each(|(index, edge)| leaving[edge.from as usize].push(index));
        let mut items = Interner::from_iter(starts.iter().map(|&start| (start, GOAL)));
        while let Some(&(node, end)) = items.values().get(productions.len()) {
            let (here, mut own) = (&graph.nodes[node as usize], Vec::new());
            if if end == GOAL { self.goals[node as usize] } else { here.key.top == 0 } {
                own.push(Production { edge: None, cost: Cost::default(), parts: [None; 2] });
            }
            for &index in &leaving[node as usize] {
                budget::tick(8)?;
                let edge: &Edge = &graph.edges[index as usize];
                let goes_on = match end {
                    GOAL => leading[edge.to as usize],
                    _ => edge.way != Way::Call && graph.nodes[edge.to as usize].exits.contains(end),
                };
                if goes_on {
                    let call = if let Way::Return(exit) = edge.way { Some((here.callee, exit)) } else { None };
                    let parts = [call, Some((edge.to, end))].map(|part| part.map(|item| items.intern(item) as u32));
                    own.push(Production { edge: Some(index), cost: self.cost(edge), parts });
                }
            }
            productions.push(own);
        }
        Ok((items, productions))
    }

    /// A cheapest, whatever the signs of the costs: Bellman and Ford's search within each component of the grammar.
    /// The inner option is none if ways can be ever cheaper.
    pub fn cheapest_of_any_sign(&self) -> Result<Option<Option<Best>>> {
        let leading = self.graph.leading_to(self.goals.clone())?;
        let starts = Vec::from_iter(self.starts.iter().filter(|start| leading[start.0 as usize]));
        let (items, productions) = self.grammar(&leading, &Vec::from_iter(starts.iter().map(|start| start.0)))?;
        let mut uses = base::Graph::default();
        productions.iter().for_each(|own| uses.push(own.iter().flat_map(Production::parts)));
        let (mut components, mut all) = (Vec::new(), FixedBitSet::with_capacity(productions.len()));
        all.insert_range(..);
        uses.each_component(&all, |members, has_cycle| components.push((members.to_vec(), has_cycle)))?;
        let mut best = vec![None::<(Cost, &Production)>; productions.len()];
        for (members, has_cycle) in components {
            let mut is_open = true;
            while std::mem::take(&mut is_open) {
                for item in members.iter().rev().map(|member| member.index()) {
                    for production in &productions[item] {
                        budget::tick(6)?;
                        let add = |sum: Cost, part: StateId| Some(sum.plus(&best[part.index()].as_ref()?.0));
                        let cost = production.parts().try_fold(production.cost.clone(), add);
                        if let Some(cost) = cost.filter(|cost| best[item].as_ref().is_none_or(|known| *cost < known.0))
                        {
                            (best[item], is_open) = (Some((cost, production)), has_cycle);
                        }
                    }
                }
                if is_open && is_circular(&members, |item| best[item.index()].as_ref().map(|it| it.1))? {
                    return Ok(Some(None));
                }
            }
        }
        let whole = |(start, first): &(u32, Int)| {
            let Cost(cost, steps) = &best[items.get(&(*start, GOAL))?].as_ref()?.0;
            Some((Cost(cost + first, steps.clone()), *start))
        };
        let Some((Cost(cost, _), start)) = starts.into_iter().filter_map(whole).min() else { return Ok(None) };
        let edges = items.values().iter().zip(&best).filter_map(|(&item, best)| Some((item, best.as_ref()?.1.edge?)));
        Ok(Some(Some(Best { start, cost, edges: edges.collect() })))
    }
}

impl Production {
    fn parts(&self) -> impl Iterator<Item = StateId> {
        self.parts.into_iter().flatten().map(|part| StateId::new(part as usize))
    }
}

/// Whether one of `members` takes part in its own `best` production. That happens only by a cycle that pays.
fn is_circular<'p>(members: &[StateId], best: impl Fn(StateId) -> Option<&'p Production>) -> Result<bool> {
    let (numbers, mut uses) = (Interner::from_iter(members.iter().copied()), base::Graph::default());
    for &member in members {
        let parts = best(member).into_iter().flat_map(Production::parts);
        uses.push(parts.filter_map(|part| numbers.get(&part)).map(StateId::new));
    }
    let (mut all, mut is_circular) = (FixedBitSet::with_capacity(members.len()), false);
    all.insert_range(..);
    uses.each_component(&all, |_, has_cycle| is_circular |= has_cycle).map(|()| is_circular)
}
