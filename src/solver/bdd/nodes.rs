//! The nodes that oxidd stores, reached by plain indices.
//!
//! oxidd's own operations cannot be stopped or counted, so ours recurse over its nodes. They do not count references
//! to what they have in hand. That is sound because nodes are freed only between operations, and the only
//! [`Edge`]s that outlive an operation are those of a [`super::Bdd`], which holds a reference, and those in the cache,
//! which is emptied whenever nodes may have been freed.

use oxidd::bcdd::BCDDFunction;
use oxidd::{BooleanFunction, Function, HasLevel, InnerNode, Manager, Node};
use oxidd_core::LevelView;
use oxidd_core::util::Ref;

use super::Var;
use crate::base::Stop;

/// oxidd's manager of diagrams with complemented edges.
pub(super) type Store<'id> = <BCDDFunction as Function>::Manager<'id>;
type StoredEdge<'id> = <Store<'id> as Manager>::Edge;

/// A function, as oxidd encodes it: a node's index, and in the top bit whether it is complemented.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge(u32);

impl Edge {
    const COMPLEMENT: u32 = 1 << 31;
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(Self::COMPLEMENT);

    #[inline]
    pub fn is_constant(self) -> bool {
        self.regular() == Self::TRUE
    }

    #[inline]
    pub fn is_complemented(self) -> bool {
        self.0 & Self::COMPLEMENT != 0
    }

    #[inline]
    pub fn regular(self) -> Self {
        Self(self.0 & !Self::COMPLEMENT)
    }

    /// This function, complemented if `other` is.
    #[inline]
    pub fn signed_as(self, other: Self) -> Self {
        Self(self.0 ^ (other.0 & Self::COMPLEMENT))
    }

    #[inline]
    pub fn node(self) -> usize {
        self.regular().0 as usize
    }

    #[inline]
    pub fn code(self) -> u32 {
        self.0
    }
}

impl std::ops::Not for Edge {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ Self::COMPLEMENT)
    }
}

/// The level of the constants, below every variable.
pub(super) const BOTTOM: u32 = u32::MAX;

/// A function split on its first variable.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub edge: Edge,
    pub level: u32,
    pub high: Edge,
    pub low: Edge,
}

impl Split {
    /// The function with the variable at `level`, which is not below its own, set and cleared.
    #[inline(always)]
    pub fn at(self, level: u32) -> (Edge, Edge) {
        if self.level == level { (self.high, self.low) } else { (self.edge, self.edge) }
    }
}

/// The store, for the length of one operation.
#[derive(Clone, Copy)]
pub(super) struct Nodes<'a, 'id: 'a>(pub &'a Store<'id>);

impl<'a, 'id> Nodes<'a, 'id> {
    #[inline(always)]
    fn stored(self, edge: Edge) -> Ref<'a, StoredEdge<'id>> {
        // SAFETY: oxidd's edge is a transparent `u32`, and this one came from the store. Its node is still there: see
        // the top of this file.
        unsafe { Ref::from_raw(std::mem::transmute::<u32, StoredEdge<'id>>(edge.0)) }
    }

    #[inline(always)]
    pub fn split(self, edge: Edge) -> Split {
        match self.0.get_node(self.stored(edge)) {
            Node::Inner(node) => {
                let child = |index| Edge(node.child(index).raw().raw()).signed_as(edge);
                Split { edge, level: node.level(), high: child(0), low: child(1) }
            }
            Node::Terminal(_) => Split { edge, level: BOTTOM, high: edge, low: edge },
        }
    }

    /// The function that is `high` where the variable at `level` is set and `low` elsewhere. Counts it in `stored`
    /// if its node is new.
    #[inline]
    pub fn join(self, level: u32, high: Edge, low: Edge, stored: &mut usize) -> Result<Edge, Stop> {
        if high == low {
            return Ok(high);
        }
        // To be canonical, a node's high edge is never complemented.
        let children =
            [self.0.clone_edge(self.stored(high.regular())), self.0.clone_edge(self.stored(low.signed_as(high)))];
        let mut table = self.0.level(level);
        let before = table.len();
        let node = table.get_or_insert(InnerNode::new(level, children)).map_err(|_| Stop::Memory)?;
        *stored += table.len() - before;
        let edge = Edge(node.raw().raw());
        self.0.drop_edge(node);
        Ok(edge.signed_as(high))
    }

    /// A reference that keeps the nodes of `edge`.
    pub fn keep(self, edge: Edge) -> BCDDFunction {
        BCDDFunction::from_edge(self.0, self.0.clone_edge(self.stored(edge)))
    }

    /// Whether oxidd encodes edges as [`Edge`] takes it to.
    pub fn is_encoded_as_expected(self) -> bool {
        let code = |constant: BCDDFunction| Edge(constant.as_edge(self.0).raw().raw());
        code(BCDDFunction::t(self.0)) == Edge::TRUE && code(BCDDFunction::f(self.0)) == Edge::FALSE
    }

    pub fn level_of(self, var: Var) -> u32 {
        self.0.var_to_level(var.0)
    }

    pub fn var_at(self, level: u32) -> Var {
        Var(self.0.level_to_var(level))
    }
}
