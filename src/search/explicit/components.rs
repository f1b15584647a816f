//! Strongly connected components (Tarjan 1972, without recursion), and the fair ones among them.

use fixedbitset::FixedBitSet;

use super::set::{Set, members};
use crate::base::{Graph, Result, StateId, budget};
use crate::search::FairSets;

/// A state on the path of the search.
struct Frame<'a> {
    state: StateId,
    /// Its place on the stack of states without a component.
    place: u32,
    /// The lowest place that it is known to reach.
    low: u32,
    untried: &'a [StateId],
}

/// Calls `visit` with each component of the graph inside `within`, after those that it reaches, and says whether it
/// has a cycle.
pub fn each(graph: &Graph, within: &FixedBitSet, mut visit: impl FnMut(&[StateId], bool)) -> Result<()> {
    let (mut open, mut unseen) = (within.clone(), within.clone());
    let (mut places, mut stack, mut path) = (vec![0u32; graph.states()], Vec::new(), Vec::<Frame>::new());
    for root in members(within) {
        let mut entering = unseen[root.index()].then_some(root);
        loop {
            if let Some(state) = entering.take() {
                let (place, untried) = (stack.len() as u32, graph.successors(state));
                budget::tick(3 + untried.len())?;
                graph.prefetch_successors(state, &[&places]);
                unseen.remove(state.index());
                places[state.index()] = place;
                stack.push(state);
                path.push(Frame { state, place, low: place, untried });
            }
            let Some(frame) = path.last_mut() else { break };
            while entering.is_none()
                && let Some(&target) = frame.untried.split_off_first()
            {
                if unseen[target.index()] {
                    entering = Some(target);
                } else if open[target.index()] {
                    frame.low = frame.low.min(places[target.index()]);
                }
            }
            if entering.is_some() {
                continue;
            }
            let Frame { state, place, low, .. } = *frame;
            path.pop();
            if low == place {
                let component = &stack[place as usize..];
                visit(component, component.len() > 1 || graph.successors(state).contains(&state));
                stack.drain(place as usize..).for_each(|member| open.remove(member.index()));
            } else if let Some(parent) = path.last_mut() {
                parent.low = parent.low.min(low);
            }
        }
    }
    Ok(())
}

/// The states inside `within` that lie on a fair cycle there.
pub fn fair_core(graph: &Graph, within: &FixedBitSet, fair: &FairSets<Set>) -> Result<FixedBitSet> {
    let (mut core, mut candidates) = (FixedBitSet::with_capacity(graph.states()), within.clone());
    while !candidates.is_clear() {
        let mut again = FixedBitSet::with_capacity(graph.states());
        each(graph, &candidates, |component, has_cycle| {
            let meets = |set: &Set| component.iter().any(|state| set[state.index()]);
            if !has_cycle || !fair.justice.iter().all(meets) {
                return;
            }
            // A request that the component never grants must be avoided, which may break the component up.
            let denied: Vec<_> =
                fair.compassion.iter().filter(|(request, grant)| !meets(grant) && meets(request)).collect();
            let kept =
                component.iter().map(|state| state.index()).filter(|&state| denied.iter().all(|pair| !pair.0[state]));
            if denied.is_empty() { core.extend(kept) } else { again.extend(kept) }
        })?;
        candidates = again;
    }
    Ok(core)
}
