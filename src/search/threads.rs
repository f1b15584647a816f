//! Following members through a graph of classes, whose steps rename them (Emerson and Sistla 1997).
//!
//! A loop of classes that meets the fairness constraint of some member need not meet that of each. So a *thread* pairs a
//! node with a member, and a constraint is met if the thread of its owner comes to a place where it holds.

use super::symmetry::{Member, Renaming, composed, identity};
use crate::base::{HashMap, Result, budget};

/// A graph of classes.
pub trait Threaded {
    /// The steps from `node`: the target of each, and what the members are called there.
    fn steps(&self, node: usize) -> impl Iterator<Item = (usize, &[Member])>;

    /// For each member, the first of its twins at `node`. A step may swap those as it arrives.
    fn twins(&self, node: usize) -> &[Member];
}

/// A path through a graph of classes.
pub struct Walk<'a, G> {
    graph: &'a G,
    /// Each node, with the renaming of the step that entered it.
    pub hops: Vec<(usize, Renaming)>,
    /// For each node, what the members of the first are called there.
    pub names: Vec<Renaming>,
}

impl<'a, G: Threaded> Walk<'a, G> {
    /// The path that has only `start`.
    pub fn new(graph: &'a G, start: usize) -> Self {
        let names = identity(graph.twins(start).len());
        Self { graph, hops: vec![(start, names.clone())], names: vec![names] }
    }

    /// Goes on until the thread of `member` has been at a goal, if it can get to one.
    pub fn visit(&mut self, member: Member, is_goal: impl Fn(usize, Member) -> bool) -> Result<()> {
        budget::tick(self.hops.len())?;
        let mut places =
            self.hops.iter().zip(&self.names).map(|((node, _), names)| (*node, names[usize::from(member)]));
        if places.any(|(node, member)| is_goal(node, member)) { Ok(()) } else { self.go(member, is_goal) }
    }

    /// Goes back to its start, so that it is a loop. It takes a step even from there, as a goal may be about that step.
    pub fn close(&mut self) -> Result<()> {
        let start = self.hops[0].0;
        self.go(0, |node, _| node == start)
    }

    /// Takes the fewest steps, one at least, that bring the thread of `member` to a goal, if any do.
    fn go(&mut self, member: Member, is_goal: impl Fn(usize, Member) -> bool) -> Result<()> {
        let (graph, last) = (self.graph, self.hops.len() - 1);
        let mut queue = vec![(self.hops[last].0, self.names[last][usize::from(member)], 0, &[][..])];
        let (mut seen, mut next) = (HashMap::default(), 0);
        while let Some(&(node, member, ..)) = queue.get(next) {
            for (target, renaming) in graph.steps(node) {
                budget::tick(3)?;
                let (twins, start) = (graph.twins(target), queue.len());
                let first = twins[usize::from(renaming[usize::from(member)])];
                if seen.insert((target, first), ()).is_none() {
                    let alike = (first..twins.len() as Member).take_while(|&twin| twins[usize::from(twin)] == first);
                    queue.extend(alike.map(|twin| (target, twin, next, renaming)));
                }
                if let Some(end) = (start..queue.len()).find(|&at| is_goal(queue[at].0, queue[at].1)) {
                    let way =
                        Vec::from_iter(std::iter::successors(Some(end), |&at| Some(queue[at].2).filter(|&it| it > 0)));
                    for (node, member, before, renaming) in way.into_iter().rev().map(|at| queue[at]) {
                        self.push(node, sending(renaming, queue[before].1, member));
                    }
                    return Ok(());
                }
            }
            next += 1;
        }
        Ok(())
    }

    fn push(&mut self, node: usize, renaming: Renaming) {
        self.names.push(composed(&self.names[self.hops.len() - 1], &renaming));
        self.hops.push((node, renaming));
    }

    /// Swaps twins in the last step of a loop, so that few turns bring each member back to where it was.
    pub fn settle(&mut self) {
        let Some(((start, mut renaming), names)) = self.hops.pop().zip(self.names.pop()) else { return };
        let (twins, mut open) = (self.graph.twins(start), identity(names.len()));
        let class = |member: Member| twins[usize::from(member)];
        let arrival = |member: Member| class(names[usize::from(member)]);
        let mut places = names.clone();
        while let Some(first) = open.pop() {
            let mut member = first;
            while arrival(member) != class(first) {
                let free = (0..open.len()).filter(|&at| class(open[at]) == arrival(member));
                let next = free.max_by_key(|&at| arrival(open[at]) == class(first)).expect("as many arrive as leave");
                let next = open.remove(next);
                (places[usize::from(names[usize::from(member)])], member) = (next, next);
            }
            places[usize::from(names[usize::from(member)])] = first;
        }
        renaming = composed(&renaming, &places);
        self.push(start, renaming);
    }
}

/// `renaming`, followed by the swap that makes it turn `member` into `image`.
fn sending(renaming: &[Member], member: Member, image: Member) -> Renaming {
    let mut renaming = renaming.to_vec();
    let other = renaming.iter().position(|&it| it == image).unwrap_or(member.into());
    renaming.swap(member.into(), other);
    renaming
}
