//! Sets of listed states.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::base::StateId;

pub type Set = Arc<FixedBitSet>;

pub fn members(set: &FixedBitSet) -> impl Iterator<Item = StateId> {
    set.ones().map(StateId::new)
}

pub fn bits(states: usize, members: impl IntoIterator<Item = StateId>) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(states);
    set.extend(members.into_iter().map(StateId::index));
    set
}
