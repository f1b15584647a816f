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

/// The least cost of an item so far, and the edge that it starts with.
struct Known {
    item: Item,
    cost: Cost,
    edge: Option<u32>,
}

/// The items that have been offered a way, of which the cheapest comes out first.
struct Queue<'g> {
    graph: &'g Graph<'g>,
    /// Where the places of each node start: one for the goal, and one for each exit.
    firsts: Vec<usize>,
    /// For each place, 1 more than the index in `known`, or 0.
    places: Vec<u32>,
    known: Vec<Known>,
    waiting: BinaryHeap<Reverse<(Cost, u32)>>,
}

impl<'g> Queue<'g> {
    fn new(graph: &'g Graph<'g>) -> Result<Self> {
        let mut count = 0;
        let mut first = |places: usize| {
            count += places;
            count - places
        };
        let firsts = graph.nodes.iter().map(|node| first(1 + node.exits.count())).collect();
        budget::reserve(4 * count as u64)?;
        Ok(Self { graph, firsts, places: vec![0; count], known: Vec::new(), waiting: BinaryHeap::new() })
    }

    #[inline]
    fn offer(&mut self, item @ (node, end): Item, edge: Option<u32>, cost: Cost) {
        let rank = if end == GOAL { 0 } else { 1 + self.graph.nodes[node as usize].exits.rank(end) };
        let place = &mut self.places[self.firsts[node as usize] + rank];
        match place.checked_sub(1).map(|index| &mut self.known[index as usize]) {
            Some(known) if known.cost <= cost => return,
            Some(known) => *known = Known { item, cost: cost.clone(), edge },
            None => {
                self.known.push(Known { item, cost: cost.clone(), edge });
                *place = self.known.len() as u32;
            }
        }
        self.waiting.push(Reverse((cost, *place - 1)));
    }

    fn pop(&mut self) -> Option<(Item, Cost)> {
        loop {
            let Reverse((cost, index)) = self.waiting.pop()?;
            if self.known[index as usize].cost == cost {
                return Some((self.known[index as usize].item, cost));
            }
        }
    }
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
        let (mut queue, mut returns) = (Queue::new(graph)?, HashMap::<Item, Vec<u32>>::default());
        for (index, edge) in (0..).zip(&graph.edges) {
            if let Way::Return(exit) = edge.way {
                budget::tick(3)?;
                returns.entry((graph.nodes[edge.from as usize].callee, exit)).or_default().push(index);
            }
        }
        let ends = (0..).zip(&graph.nodes).filter(|(_, node)| node.key.top == 0).map(|(it, node)| (it, node.key.mode));
        for item in ends.chain(self.goals.ones().map(|node| (node as u32, GOAL))) {
            queue.offer(item, None, Cost::default());
        }
        // What is settled: the ends of each node, and the calls that the edges into it go past.
        let mut settled = vec![(Vec::<(u32, Cost)>::new(), Vec::<(u32, Cost)>::new()); graph.nodes.len()];
        let (mut best, mut plain) = (None::<(Cost, u32)>, vec![None::<Vec<u32>>; graph.nodes.len()]);
        while let Some((item @ (node, end), cost)) = queue.pop() {
            if best.as_ref().is_some_and(|best| best.0 <= Cost(&cost.0 + least, cost.1.clone())) {
                break;
            }
            let whole = starts.get(&node).filter(|_| end == GOAL).map(|first| Cost(&cost.0 + first, cost.1.clone()));
            best = best.into_iter().chain(whole.map(|whole| (whole, node))).min();
            let is_plain = |&index: &u32| !matches!(graph.edges[index as usize].way, Way::Return(_));
            let plain = plain[node as usize].get_or_insert_with(|| graph.entries(node).filter(is_plain).collect());
            let (own_ends, past_calls) = &mut settled[node as usize];
            budget::tick(20 + (plain.len() + past_calls.len()) * (2 + cost.1.cost()))?;
            own_ends.push((end, cost.clone()));
            for &index in plain.iter() {
                let edge = &graph.edges[index as usize];
                if edge.way != Way::Call || end == GOAL {
                    queue.offer((edge.from, end), Some(index), cost.plus(&self.cost(edge)));
                }
            }
            for (index, call) in past_calls {
                queue.offer((graph.edges[*index as usize].from, end), Some(*index), cost.plus(call));
            }
            for &index in returns.get(&item).into_iter().flatten() {
                let Edge { from, to, .. } = graph.edges[index as usize];
                let (onward, past_calls) = &mut settled[to as usize];
                budget::tick((2 + onward.len()) * (2 + cost.1.cost()))?;
                past_calls.push((index, cost.clone()));
                onward.iter().for_each(|(end, rest)| queue.offer((from, *end), Some(index), cost.plus(rest)));
            }
        }
        let edges = queue.known.iter().filter_map(|known| Some((known.item, known.edge?)));
        Ok(best.map(|(Cost(cost, _), start)| Best { start, cost, edges: edges.collect() }))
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
