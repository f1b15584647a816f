//! What a system consists of.

use std::ops::{Deref, DerefMut};

use crate::base::{AtomId, HashMap, Source, Span, Stamp};
use crate::solver::expr::{Dag, Domain, NodeId, Op, Test, VarId};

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
    /// The atoms that properties have named so far, by [`AtomId`].
    pub atoms: Vec<AtomDefinition>,
    /// What each [`Op::Fault`] stands for.
    pub faults: Vec<Fault>,
    /// Where the assignments and constraints were written, by [`Rule::origin`].
    pub origins: Vec<Span>,
    /// If its front end knows an order for BDDs, that as the text of a variable order file.
    pub order: Option<Source>,
}

impl System {
    /// Whether every valuation has a successor, since the rules of a step only assign.
    pub fn is_total(&self) -> bool {
        self.step.iter().all(|rule| rule.assigns.is_some())
    }

    /// Whether its variables are Booleans whose next values follow from the state and the inputs, as latches' do.
    pub fn is_circuit(&self) -> bool {
        self.variables.iter().chain(&self.inputs).all(|variable| variable.domain == Domain::Bool)
            && self.step.iter().filter(|rule| rule.value.is_some()).count() == self.variables.len()
    }

    /// Adds an atom that no formula of the user has, and that cannot go wrong.
    pub(crate) fn add_atom(&mut self, holds: NodeId, on_step: bool) -> AtomId {
        self.atoms.push(AtomDefinition {
            test: Test { holds, fails: NodeId::FALSE },
            on_step,
            stamp: Stamp::default(),
        });
        AtomId::new(self.atoms.len() - 1)
    }

    /// The nodes whose conjunction is what `rule` asks. An assignment is one.
    pub(crate) fn conjuncts(&self, rule: &Rule) -> Vec<NodeId> {
        let (mut parts, mut pending) = (Vec::new(), vec![rule.test.holds]);
        while let Some(id) = pending.pop() {
            match self.node(id) {
                node if node.op == Op::And && rule.assigns.is_none() => pending.extend(node.operands.iter().rev()),
                _ => parts.push(id),
            }
        }
        parts
    }

    /// The atom with that id.
    pub fn atom(&self, id: AtomId) -> &AtomDefinition {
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

impl Rule {
    /// A constraint that no user wrote, and that cannot go wrong.
    pub(crate) fn constraint(holds: NodeId) -> Self {
        Self { test: Test { holds, fails: NodeId::FALSE }, assigns: None, value: None, always: false, origin: 0 }
    }

    /// The same rule in a system that has `copies` of its nodes, and other numbers for its variables.
    pub(crate) fn copied(&self, copies: &HashMap<NodeId, NodeId>, renumbered: impl Fn(VarId) -> VarId) -> Self {
        let test = Test { holds: copies[&self.test.holds], fails: copies[&self.test.fails] };
        Self { test, assigns: self.assigns.map(renumbered), value: self.value.map(|value| copies[&value]), ..*self }
    }
}

/// What an atom asks.
#[derive(Clone, Copy, Debug)]
pub struct AtomDefinition {
    /// The expression.
    pub test: Test,
    /// Whether it was written with an input or `next`. If not, it names only current variables.
    pub on_step: bool,
    /// What the formulas that have it carry.
    pub stamp: Stamp,
}

/// Something that can go wrong in an expression.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Where it was written.
    pub span: Span,
    /// What went wrong. `{}` stands for the value that is to blame.
    pub message: String,
}
