//! The rules of a step as small problems, so that most states need no solving at all.
//!
//! A step is a choice among *cases*: the values of a variable that says who moves, or the branches of a `TRANS`. In a
//! case most variables keep their bits. The rest fall into *parts* that share no unknown, so the successors are the
//! product of the parts' solutions. A part reads few bits of the state, so its solutions are remembered under those.

use std::ops::Range;
use std::sync::Arc;

use super::layout::Layout;
use super::packing::{Key, Packing};
use crate::model::system::{NodeId, System, Test, VarId};
use crate::search::symmetry::{Member, Symmetry};
use crate::solver::propagation::Constraint;

/// How to find the successors of a packed state.
pub(super) struct StepPlan {
    pub system: Arc<System>,
    /// How a successor is packed.
    pub packing: Packing,
    pub cases: Vec<Case>,
    pub moves: Vec<Move>,
    /// The variable whose code in the current state is the index of the one move that applies. With none, all do.
    pub chosen_by: Option<VarId>,
    pub parts: Vec<Part>,
    /// Where the members lie, if the states are representatives.
    pub layout: Option<Arc<Layout>>,
    /// Whether a successor may be given as any state of its class. It is then given as the representative.
    pub has_stand_ins: bool,
}

/// The members that may move.
#[derive(Clone, Copy)]
pub(super) struct Movers<'a> {
    pub symmetry: &'a Symmetry,
    pub layout: &'a Arc<Layout>,
    /// Whether the first of each set makes the moves of all, so that 150 members take no more cases than one.
    pub has_stand_ins: bool,
}

pub(super) struct Move {
    pub cases: Range<usize>,
    /// The member that moves, and the one whose cases these are. The move of a twin is left out.
    pub members: Option<[Member; 2]>,
}

pub(super) struct Case {
    /// The bits that do not change.
    pub kept: Vec<u64>,
    pub parts: Range<usize>,
}

pub(super) struct Part {
    pub goals: Vec<Constraint>,
    /// Whether a solution is a fault. The goals decide it.
    pub fails: NodeId,
    /// What it reads, unless that is too much to be worth remembering.
    pub key: Option<Key>,
    pub writes: Vec<VarId>,
    /// The words that it writes in.
    pub words: Range<usize>,
    /// Whether solutions may differ in their inputs alone.
    pub has_inputs: bool,
}

impl Part {
    pub fn tests(&self) -> impl Iterator<Item = Test> {
        self.goals.iter().filter_map(|goal| if let Constraint::Passes(test) = goal { Some(*test) } else { None })
    }
}
