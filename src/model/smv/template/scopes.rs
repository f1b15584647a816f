//! The instances of a template, and what their names stand for.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::base::{Error, HashMap, Result};
use crate::model::network::{BinderId, Network, Term, TermId, Terms};
use crate::syntax::smv::{Expr, Item};

/// An SMV file in which one constant is a symbol. One instance stands for all those of an array that grows with it.
pub(super) struct Template {
    pub network: Network,
    /// The index of the first cell.
    pub first: i64,
    /// The first is `main`.
    pub instances: Vec<Instance>,
    pub symbols: HashMap<Arc<str>, i64>,
    /// The instance of each process. The first is `main`.
    pub processes: Vec<usize>,
    /// The inputs that tell which of those moves, and in which cell.
    pub selector: Option<[TermId; 2]>,
    /// The definitions that have been worked out, by their address and their cell, with their `is_on_step`.
    pub known: HashMap<(usize, Option<TermId>), (Meaning, bool)>,
    /// Those that are being worked out.
    pub open: Vec<usize>,
    /// Whether an input or `next` has been met, though folding may have dropped it.
    pub is_on_step: bool,
    /// Why the model has no meaning for all sizes, if it has none.
    pub refusal: Option<Error>,
}

#[derive(Default)]
pub(super) struct Instance {
    pub members: HashMap<Arc<str>, Member>,
    /// Its name in the names of specs.
    pub path: Option<String>,
    /// The process that makes its assignments.
    pub process: usize,
    /// The loop over its cells, if it has one in each.
    pub cells: Option<Loop>,
}

/// A variable that ranges over the cells from one to another.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub binder: BinderId,
    pub ends: [TermId; 2],
}

/// Where an expression is read.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub instance: usize,
    pub cell: Option<TermId>,
    /// The indices of the `FOR`s and arrays around it.
    pub indices: Vec<(Arc<str>, TermId)>,
    /// Those of the comprehensions.
    pub bound: Vec<(Arc<str>, TermId)>,
}

/// An item of one instance, with the loops over cells around it.
pub(super) struct Placed<'a> {
    pub item: &'a Item,
    pub scope: Scope,
    pub loops: Vec<Loop>,
}

/// What a module declares.
#[derive(Clone)]
pub(super) enum Member {
    Value(TermId),
    Variable(usize),
    Instance(usize),
    /// A definition or an argument, with the binder that its scope has for the cell.
    Written(Rc<(Expr, Scope, Option<BinderId>)>),
    /// An array of a fixed size.
    Listed(Rc<BTreeMap<i64, Member>>),
    /// An array with an element in each cell from one to another.
    Growing([TermId; 2], Rc<Member>),
}

#[derive(Clone)]
pub(super) enum Meaning {
    /// A member that is no definition, in a cell if it is local.
    Member(Member, Option<TermId>),
    /// The first whose test holds. It fails if none does.
    Cases(Vec<(TermId, Meaning)>),
}

impl From<TermId> for Meaning {
    fn from(value: TermId) -> Self {
        Self::Member(Member::Value(value), None)
    }
}

impl Template {
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.network.terms
    }

    /// The cell of a loop, and whether that is in its range.
    pub fn cell_of(&mut self, Loop { binder, ends }: Loop) -> (TermId, TermId) {
        let cell = self.terms().intern(Term::Bound(binder));
        (cell, self.terms().within(cell, ends))
    }

    /// The index of the arrays at `cell`.
    pub fn index_of(&mut self, cell: TermId) -> TermId {
        self.network.terms.offset(cell, self.first)
    }

    /// Whether `process` moves, in `cell` if it has one in each.
    pub fn running(&mut self, process: usize, cell: Option<TermId>) -> TermId {
        let Some([mover, actor]) = self.selector else { return TermId::TRUE };
        let (cell, terms) = (cell.filter(|_| self.instances[self.processes[process]].cells.is_some()), self.terms());
        let number = terms.constant(process as i64);
        let tests = [terms.equal(mover, number), cell.map_or(TermId::TRUE, |cell| terms.equal(actor, cell))];
        terms.and(tests)
    }

    /// The value of a result, where an error in the input says why it has none.
    pub fn or_refused(&mut self, result: Result<TermId>) -> Result<TermId> {
        match result {
            Err(error @ Error::Input(_)) => Ok(self.terms().refused(error)),
            result => result,
        }
    }
}
