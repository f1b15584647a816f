//! The fair strongly connected components.

use fixedbitset::FixedBitSet;

use super::set::Set;
use crate::base::{Graph, Result};
use crate::search::FairSets;

/// The states inside `within` that lie on a fair cycle there.
pub fn fair_core(graph: &Graph, within: &FixedBitSet, fair: &FairSets<Set>) -> Result<FixedBitSet> {
    let (mut core, mut candidates) = (FixedBitSet::with_capacity(graph.states()), within.clone());
    while !candidates.is_clear() {
        let mut again = FixedBitSet::with_capacity(graph.states());
        graph.each_component(&candidates, |component, has_cycle| {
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
