//! A transition system: typed variables, and rules for the initial states and the steps. Front ends lower to it.
//!
//! # Values
//! They are those of [`crate::solver::expr`]. A symbolic constant is [`FIRST_SYMBOL`] plus its index.
//!
//! # Faults
//! Every node has a value under every valuation. What can go wrong in an expression (a gap in a `case`, a division by
//! zero, a bad index, a value out of range) is a second, Boolean node: see [`Test`]. So all backends agree on it.
//!
//! # Meaning
//! A list of rules is *met* where each one holds. It is *faulty* where each one holds or fails, and some rule fails.
//! All variables and inputs range over their domains.
//! - The initial states are the valuations that meet [`System::initial`].
//! - There is a step from `s` to `t` if some inputs meet [`System::step`] with `s` as current and `t` as next.
//! - The model is in error if `initial` is faulty anywhere, or `step` is faulty with a reachable `s`.
//! - An atom is in error if it fails in a reachable state, or, if it speaks of steps, on a step from one.

use std::ops::{Deref, DerefMut};

use crate::base::{AtomId, Span};
pub use crate::solver::expr::{Dag, Domain, Node, NodeId, Op, Test, Type, VarId, Variable, Word};

/// The value of the first symbolic constant. No integer is that large.
pub const FIRST_SYMBOL: i64 = 1 << 32;

/// A transition system over variables with finite domains.
#[derive(Clone, Debug, Default)]
pub struct System {
    /// Its variables, inputs and expressions, which are also reached through the system itself. The variables are in
    /// the order of their declaration. In a model with processes, one input chooses the process that moves.
    pub dag: Dag,
    /// The names of the symbolic constants.
    pub symbols: Vec<String>,
    /// The rules of an initial state. They name only current variables.
    pub initial: Vec<Rule>,
    /// The rules of a step, with those of every state repeated over the next variables.
    pub step: Vec<Rule>,
    /// The questions asked so far, by [`AtomId`].
    pub atoms: Vec<Question>,
    /// What each [`Op::Fault`] stands for.
    pub faults: Vec<Fault>,
    /// Where the assignments and constraints were written, by [`Rule::origin`].
    pub origins: Vec<Span>,
}

impl System {
    /// The atom with that id.
    pub fn atom(&self, id: AtomId) -> &Question {
        &self.atoms[id.index()]
    }
}

impl Deref for System {
    type Target = Dag;

    #[inline]
    fn deref(&self) -> &Dag {
        &self.dag
    }
}

impl DerefMut for System {
    fn deref_mut(&mut self) -> &mut Dag {
        &mut self.dag
    }
}

/// An assignment or a constraint.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// What it asks. For an assignment, that the variable has one of the values on the right.
    pub test: Test,
    /// The variable that it assigns: the current one in [`System::initial`], the next one in [`System::step`].
    /// Each list assigns a variable at most once, and after those that its value depends on. Whatever the other
    /// variables are, an assignment fails or else holds for some value, so it never causes a dead end.
    pub assigns: Option<VarId>,
    /// For an assignment that leaves no choice, the value.
    pub value: Option<NodeId>,
    /// Whether it is about every state (`INVAR`, or `x := e`), and so stands in both lists.
    pub always: bool,
    /// Its position in [`System::origins`]. Of the assignments of several processes, it is the first.
    pub origin: usize,
}

/// What an atom asks.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    /// The expression.
    pub test: Test,
    /// Whether it was written with an input or `next`. If not, it names only current variables.
    pub on_step: bool,
}

/// Something that can go wrong in an expression.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Where it was written.
    pub span: Span,
    /// What went wrong. `{}` stands for the value that is to blame.
    pub message: String,
}
