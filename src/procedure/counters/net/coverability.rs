//! Whether a net can cover a marking: backward search over the least markings that lead to the goal (Abdulla and others
//! 1996), pruned by the state inequation (Blondin and others 2016). It always ends, by Dickson's lemma.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::enlargement::Enlargement;
use super::inequation::Inequation;
use super::transitions::{MOST_TOKENS, Net};
use crate::base::{Marking, Markings, Result, Stop, budget};
use crate::evidence::Invariant;
use crate::procedure::counters::forward;
use crate::procedure::counters::verdict::Verdict;
use crate::solver::arithmetic::{Int, Point};

/// Which marking is taken next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// A*, by the firings that the inequation needs. It finds a shortest run.
    Nearest,
    /// The one with the fewest tokens, which is likely to make others needless. It finds a small invariant.
    Smallest,
}

/// The states at or above a marking, all of which lead to the goal.
struct Cone {
    location: usize,
    marking: Marking,
    /// In so many steps.
    depth: usize,
    /// The edge to take, and the cone that it leads into.
    next: Option<(usize, usize)>,
    /// Whether the inequation has been solved for it.
    is_weighed: bool,
}

struct Search<'a> {
    net: &'a Net<'a>,
    order: Order,
    /// If it is known that the goal lies outside this.
    enlargement: Option<&'a Enlargement>,
    inequation: Inequation,
    cones: Vec<Cone>,
    /// By priority; then the deepest and the latest first.
    open: BinaryHeap<(Reverse<usize>, usize, usize)>,
    /// For each location, the cones that are or have been open.
    known: Vec<Markings>,
    expanded: Vec<usize>,
}

pub fn backward(net: &Net, order: Order) -> Result<Verdict> {
    search(net, order, None)
}

/// Looks for an enlargement that leaves out the goal. The search then takes only the least markings outside that,
/// which are few, and make an invariant that is quick to check.
pub fn by_enlargement(net: &Net) -> Result<Verdict> {
    for limit in (0..MOST_TOKENS.ilog2()).map(|power| 1 << power) {
        if let Some(enlargement) = Enlargement::new(net, limit)? {
            return search(net, Order::Smallest, Some(&enlargement));
        }
    }
    Err(Stop::GaveUp.into())
}

fn search(net: &Net, order: Order, enlargement: Option<&Enlargement>) -> Result<Verdict> {
    let (locations, inequation) = (net.program.locations.len(), Inequation::new(net)?);
    let (cones, open, expanded) = Default::default();
    let mut search = Search {
        net,
        order,
        enlargement,
        inequation,
        cones,
        open,
        known: vec![Markings::default(); locations],
        expanded,
    };
    // A loop is only of use to a marking that it adds to.
    let (mut entering, mut feeding) = (vec![Vec::new(); locations], vec![Vec::new(); net.program.counters]);
    for (at, transition) in net.transitions.iter().enumerate() {
        let fed = transition.updates.iter().filter(|update| transition.adds(update.0).is_none_or(|added| added > 0));
        match transition.from == transition.to {
            true => fed.for_each(|update| feeding[update.0 as usize].push(at)),
            false => entering[transition.to].push(at),
        }
    }
    for (location, goal) in &net.goals {
        goal.solve(&mut |marking| search.offer(*location, marking, None, 0))?;
    }
    while let Some((number, priority)) = search.take()? {
        let Cone { location, ref marking, .. } = search.cones[number];
        if let Some(start) = net.start_above(location, marking) {
            let steps = std::iter::successors(search.cones[number].next, |next| search.cones[next.1].next);
            let path = net.path(location, start, steps.map(|step| step.0)).ok_or(Stop::GaveUp)?;
            return Ok(Verdict::Reached { path, is_shortest: order == Order::Nearest });
        }
        let marking = marking.clone();
        let loops = marking.iter().flat_map(|entry| &feeding[entry.0 as usize]);
        let mut useful =
            Vec::from_iter(loops.filter(|&&at| net.transitions[at].to == location).chain(&entering[location]));
        budget::tick(3 * useful.len())?;
        useful.sort_unstable();
        useful.dedup();
        for transition in useful.into_iter().map(|&at| &net.transitions[at]) {
            budget::tick(10 + marking.len())?;
            let mut offer = |marking| search.offer(transition.from, marking, Some((transition.edge, number)), priority);
            transition.before(&marking)?.solve(&mut offer)?;
        }
        search.expanded.push(number);
    }
    search.invariant().map(Verdict::Unreachable)
}

impl Search<'_> {
    /// Whether a cone other than number `own` holds this one, and if that matters is no farther from the goal.
    fn is_needless(&self, cone: &Cone, own: usize, order: Order) -> Result<bool> {
        let suits = |other: usize| other != own && (order == Order::Smallest || self.cones[other].depth <= cone.depth);
        let mut work = 2;
        let is_held = self.known[cone.location].below(&cone.marking, &suits, &mut work).is_some();
        budget::tick(work)?;
        Ok(is_held || self.inequation.is_too_heavy(cone.location, &cone.marking)?)
    }

    /// Opens a cone, unless it is needless. No run through it is shorter than `shortest`.
    fn offer(
        &mut self,
        location: usize,
        marking: Marking,
        next: Option<(usize, usize)>,
        shortest: usize,
    ) -> Result<()> {
        let depth = next.map_or(0, |next| self.cones[next.1].depth + 1);
        let (mut cone, number) = (Cone { location, marking, depth, next, is_weighed: false }, self.cones.len());
        if cone.marking.iter().all(|entry| self.net.is_markable[entry.0 as usize])
            && !self.is_needless(&cone, number, self.order)?
        {
            self.enlargement.map_or(Ok(()), |enlargement| enlargement.shrink(location, &mut cone.marking))?;
            budget::tick(20 + 5 * cone.marking.len())?;
            self.open.push(match self.order {
                Order::Nearest => (Reverse(shortest.max(depth)), depth, number),
                Order::Smallest => {
                    (Reverse(cone.marking.iter().map(|entry| entry.1 as usize).sum()), usize::MAX - depth, number)
                }
            });
            self.known[location].insert(&cone.marking, number);
            self.cones.push(cone);
        }
        Ok(())
    }

    /// The next cone to expand, with its priority. The inequation is solved only for those that come to the front.
    fn take(&mut self) -> Result<Option<(usize, usize)>> {
        while let Some((Reverse(priority), _, number)) = self.open.pop() {
            let cone = &self.cones[number];
            if self.is_needless(cone, number, self.order)? {
                continue;
            }
            let is_nearest = self.order == Order::Nearest;
            let distance = if cone.is_weighed {
                Some(0)
            } else {
                self.inequation.distance(cone.location, &cone.marking, is_nearest)?
            };
            match distance.map(|distance| cone.depth + distance) {
                Some(length) if is_nearest && length > priority => {
                    self.open.push((Reverse(length), cone.depth, number))
                }
                Some(_) => return Ok(Some((number, priority))),
                None => {}
            }
            self.cones[number].is_weighed = true;
        }
        Ok(None)
    }

    fn invariant(&self) -> Result<Invariant> {
        let (emptiness, mut excluded) = (self.net.emptiness(), Vec::new());
        for &number in &self.expanded {
            let cone = &self.cones[number];
            if !self.is_needless(cone, number, Order::Smallest)? {
                excluded.push((cone.location, cone.marking.clone()));
            }
        }
        let formulas = Vec::from_iter(self.inequation.formulas().into_iter().map(|weights| weights & &emptiness));
        Ok(Invariant { excluded, ..formulas.into() })
    }
}

/// Breadth-first search from plenty of tokens wherever a net may start with any number. It proves nothing.
pub fn from_plenty(net: &Net) -> Result<Verdict> {
    let plenty =
        |ranges: &[(u32, Option<u32>)]| Point(ranges.iter().map(|range| range.1.unwrap_or(u32::MAX).into()).collect());
    let starts = Vec::from_iter(net.starts.iter().map(|(location, ranges)| (*location, plenty(ranges))));
    let mut path = forward::search_from(net.program, &starts)?.ok_or(Stop::GaveUp)?;
    let edges = Vec::from_iter(path.steps().map(|step| step.edge));
    let ranges = &net.starts.iter().find(|start| start.0 == path.location).ok_or(Stop::GaveUp)?.1;
    // Fewer tokens read better, so each such place in turn gets the fewest that will do.
    for (place, &(least, _)) in ranges.iter().enumerate().filter(|(_, range)| range.1.is_none()) {
        let (mut low, mut high) = (least, u32::MAX);
        while low < high {
            budget::tick(30 * edges.len() + ranges.len())?;
            let (middle, mut start) = (low + ((high - low) / 2).min(low), path.start.clone());
            start.0[place] = Int::from(middle);
            match net.path(path.location, start, edges.iter().copied()) {
                Some(smaller) => (path, high) = (smaller, middle),
                None => low = middle + 1,
            }
        }
    }
    // No run this short needs more than plenty.
    Ok(Verdict::Reached { path, is_shortest: edges.len() < (u32::MAX / MOST_TOKENS) as usize })
}
