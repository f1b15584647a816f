//! Fair cycles among classes of states, where renamings turn the fairness constraints into each other.
//!
//! A component is fair if the thread of each constraint can come to a place where it holds. The threads of a component
//! fall into sets that lead to each other, so one pass over its steps decides that (Gyuris and Sistla 1999).

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::components;
use super::set::Set;
use crate::base::{Graph, HashSet, Interner, Result, StateId, UnionFind, budget};
use crate::search::FairSets;
use crate::search::symmetry::{Member, Renaming, identity};
use crate::search::threads::{Threaded, Walk};

/// The steps of a quotient, with how they rename the members.
pub(super) struct Renamings {
    /// The constraints that have owners: the position of each among all, its kind and its owner.
    pub constraints: Vec<(usize, usize, Member)>,
    /// How many of all the constraints are of justice.
    pub justice: usize,
    /// For each *departure*, a state with the label of a step: that state, and where its steps are.
    pub departures: Vec<(StateId, std::ops::Range<usize>)>,
    /// Targets, each with the number of a renaming, in order.
    pub steps: Vec<(StateId, u32)>,
    /// The first is the identity.
    pub renamings: Interner<Renaming>,
    /// For one state after the other, the first twin of each member.
    pub twins: Vec<Member>,
}

/// The renamings of a space.
#[derive(Clone)]
pub(super) struct Renamed {
    pub renamings: Arc<Renamings>,
    /// The departure that each of its states lies over.
    pub departures: Vec<StateId>,
}

/// A part of a space.
struct Part<'a> {
    renamed: &'a Renamed,
    graph: &'a Graph,
    within: &'a FixedBitSet,
}

impl Threaded for Part<'_> {
    fn steps(&self, node: usize) -> impl Iterator<Item = (usize, &[Member])> {
        let Renamed { renamings, departures } = self.renamed;
        let departure = |node: usize| &renamings.departures[departures[node].index()];
        let steps = &renamings.steps[departure(node).1.clone()];
        let targets = self.graph.successors(StateId::new(node)).iter().map(|target| target.index());
        targets.filter(|&target| self.within[target]).flat_map(move |target| {
            let state = departure(target).0;
            let found =
                steps[steps.partition_point(|step| step.0 < state)..].iter().take_while(move |it| it.0 == state);
            found.map(move |step| (target, &renamings.renamings[step.1 as usize][..]))
        })
    }

    fn twins(&self, node: usize) -> &[Member] {
        let Renamed { renamings, departures } = self.renamed;
        let members = renamings.renamings[0].len();
        &renamings.twins[renamings.departures[departures[node].index()].0.index() * members..][..members]
    }
}

/// A constraint that has an owner. One of justice is always requested.
struct Owned<'a> {
    kind: usize,
    owner: Member,
    request: Option<&'a Set>,
    grant: &'a Set,
}

impl Renamed {
    /// The same for an augmentation with these `origins`.
    pub fn over(&self, origins: &[StateId]) -> Self {
        let departures = origins.iter().map(|origin| self.departures[origin.index()]).collect();
        Self { renamings: self.renamings.clone(), departures }
    }

    /// The constraints of `fair` that no renaming changes, and the others.
    fn split<'a>(&self, fair: &'a FairSets<Set>) -> (FairSets<Set>, Vec<Owned<'a>>) {
        let (Renamings { constraints, justice, .. }, mut fixed, mut owned) =
            (&*self.renamings, fair.clone(), Vec::new());
        for &(index, kind, owner) in constraints.iter().rev() {
            let (request, grant) = if let Some(index) = index.checked_sub(*justice) {
                fixed.compassion.remove(index);
                (Some(&fair.compassion[index].0), &fair.compassion[index].1)
            } else {
                fixed.justice.remove(index);
                (None, &fair.justice[index])
            };
            owned.push(Owned { kind, owner, request, grant });
        }
        (fixed, owned)
    }

    /// The states inside `within` that lie on a fair cycle there. `fair` starts with the constraints of the quotient.
    pub fn fair_core(&self, graph: &Graph, within: &FixedBitSet, fair: &FairSets<Set>) -> Result<FixedBitSet> {
        budget::mark("fairness by threads");
        let ((fixed, owned), empty) = (self.split(fair), FixedBitSet::with_capacity(graph.states()));
        let (mut core, mut candidates, mut inside) = (empty.clone(), within.clone(), empty.clone());
        let mut places = vec![u32::MAX; graph.states()];
        while !candidates.is_clear() {
            let mut found = Vec::new();
            let open = components::fair_core(graph, &std::mem::replace(&mut candidates, empty.clone()), &fixed)?;
            graph.each_component(&open, |component, _| {
                found.push(Vec::from_iter(component.iter().map(|it| it.index())))
            })?;
            for component in found {
                inside.extend(component.iter().copied());
                let threads = Part { renamed: self, graph, within: &inside }.threads(component[0], &mut places)?;
                let kept = fair_part(&threads, &owned)?;
                if kept.len() == component.len() {
                    core.extend(kept)
                } else {
                    candidates.extend(kept)
                }
                for node in component {
                    inside.remove(node);
                    places[node] = u32::MAX;
                }
            }
        }
        Ok(core)
    }

    /// A loop from `home` through a fair `component`, on which each thread can come to all that it must.
    pub fn fair_loop(
        &self,
        graph: &Graph,
        home: StateId,
        component: &FixedBitSet,
        fair: &FairSets<Set>,
    ) -> Result<Vec<StateId>> {
        let (part, (fixed, owned)) = (Part { renamed: self, graph, within: component }, self.split(fair));
        let mut walk = Walk::new(&part, home.index());
        for goal in fixed.justice.iter().chain(fixed.compassion.iter().map(|(_, grant)| grant)) {
            walk.visit(0, |node, _| goal[node])?;
        }
        for kind in Interner::from_iter(owned.iter().map(|it| it.kind)).values() {
            let mut grants = vec![None; part.twins(home.index()).len()];
            owned.iter().filter(|it| it.kind == *kind).for_each(|it| grants[usize::from(it.owner)] = Some(it.grant));
            // At each turn, any twin can take the place of the first.
            for &first in part.twins(home.index()).chunk_by(PartialEq::eq).map(|twins| &twins[0]) {
                if grants[usize::from(first)].is_some() {
                    walk.visit(first, |node, member| grants[usize::from(member)].is_some_and(|grant| grant[node]))?;
                }
            }
        }
        walk.close()?;
        Ok(walk.hops[1..].iter().map(|(node, _)| StateId::new(*node)).collect())
    }
}

/// The nodes of a component, and for one after the other, the set of threads that each member is in.
struct Threads {
    nodes: Vec<usize>,
    sets: Vec<Member>,
}

impl Part<'_> {
    /// The threads of the part, which is one component and has `home`. It notes the position of each node in `places`.
    fn threads(&self, home: usize, places: &mut [u32]) -> Result<Threads> {
        let members = self.twins(home).len();
        // Each thread is known by a member at home that it leads to.
        let (mut nodes, mut homes, mut joined, mut next) = (vec![home], identity(members), UnionFind::new(members), 0);
        places[home] = 0;
        while let Some(&node) = nodes.get(next) {
            let mut join = |a: Member, b: Member| {
                if a != b {
                    joined.union(a.into(), b.into());
                }
            };
            let own = next * members;
            self.twins(node)
                .iter()
                .zip(own..)
                .for_each(|(&first, at)| join(homes[at], homes[own + usize::from(first)]));
            for (target, renaming) in self.steps(node) {
                budget::tick(2 + members / 2)?;
                if places[target] == u32::MAX {
                    places[target] = nodes.len() as u32;
                    nodes.push(target);
                    homes.resize(homes.len() + members, 0);
                    let start = homes.len() - members;
                    renaming.iter().zip(own..).for_each(|(&image, at)| homes[start + usize::from(image)] = homes[at]);
                } else {
                    let start = places[target] as usize * members;
                    renaming
                        .iter()
                        .zip(own..)
                        .for_each(|(&image, at)| join(homes[at], homes[start + usize::from(image)]));
                }
            }
            next += 1;
        }
        let sets = Vec::from_iter((0..members).map(|member| joined.find(member) as Member));
        homes.iter_mut().for_each(|home| *home = sets[usize::from(*home)]);
        Ok(Threads { nodes, sets: homes })
    }
}

/// The nodes of a component at which nothing is requested that the thread is never granted.
fn fair_part(Threads { nodes, sets }: &Threads, owned: &[Owned]) -> Result<Vec<usize>> {
    budget::tick(nodes.len() * owned.len() / 2)?;
    let places = || nodes.iter().copied().zip(sets.chunks_exact(sets.len() / nodes.len()));
    let mut granted = HashSet::default();
    for Owned { kind, owner, grant, .. } in owned {
        let mut met =
            Vec::from_iter(places().filter(|&(node, _)| grant[node]).map(|(_, sets)| sets[usize::from(*owner)]));
        met.dedup();
        granted.extend(met.into_iter().map(|set| (*kind, set)));
    }
    let is_fair = |&(node, sets): &(usize, &[Member])| {
        let requests = owned.iter().filter(|it| it.request.is_none_or(|request| request[node]));
        requests.map(|it| (it.kind, sets[usize::from(it.owner)])).all(|request| granted.contains(&request))
    };
    Ok(places().filter(is_fair).map(|(node, _)| node).collect())
}
