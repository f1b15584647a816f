//! Strongly connected components (Tarjan 1972, without recursion).

use fixedbitset::FixedBitSet;

use super::budget;
use super::error::Result;
use super::graph::Graph;
use super::ids::StateId;

/// A state on the path of the search.
struct Frame<'a> {
    state: StateId,
    /// Its place on the stack of states without a component.
    place: u32,
    /// The lowest place that it is known to reach.
    low: u32,
    untried: &'a [StateId],
}

impl Graph {
    /// Calls `visit` with each component of the graph inside `within`, after those that it reaches, and says whether it
    /// has a cycle.
    pub fn each_component(&self, within: &FixedBitSet, mut visit: impl FnMut(&[StateId], bool)) -> Result<()> {
        let (mut open, mut unseen) = (within.clone(), within.clone());
        let (mut places, mut stack, mut path) = (vec![0u32; self.states()], Vec::new(), Vec::<Frame>::new());
        for root in within.ones().map(StateId::new) {
            let mut entering = unseen[root.index()].then_some(root);
            loop {
                if let Some(state) = entering.take() {
                    let (place, untried) = (stack.len() as u32, self.successors(state));
                    budget::tick(3 + untried.len())?;
                    self.prefetch_successors(state, &[&places]);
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
                    visit(component, component.len() > 1 || self.successors(state).contains(&state));
                    stack.drain(place as usize..).for_each(|member| open.remove(member.index()));
                } else if let Some(parent) = path.last_mut() {
                    parent.low = parent.low.min(low);
                }
            }
        }
        Ok(())
    }
}
