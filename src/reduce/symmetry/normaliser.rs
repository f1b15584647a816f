//! Brings the expressions of a system into normal form. Each keeps its value under every valuation.

use std::sync::Arc;

use super::form::{FormId, Forms, Head};
use super::sorts::holder;
use crate::base::{HashMap, Result, budget};
use crate::model::system::{Builder, Domain, NodeId, Op, Substitution, Test, Type};
use crate::search::symmetry::{Leaf, Sort};

/// What the values of a node are.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Constants, which take the sort of what they meet.
    Constants,
    Sorted(Sort),
    Plain,
}

/// A node of a sort, compared with a constant.
#[derive(Clone, Copy)]
struct Comparison {
    subject: NodeId,
    sort: Sort,
    op: Op,
    constant: i64,
    is_reversed: bool,
    is_negated: bool,
}

impl Comparison {
    fn holds(self, value: i64) -> bool {
        let (left, right) = if self.is_reversed { (self.constant, value) } else { (value, self.constant) };
        (if self.op == Op::Less { left < right } else { left == right }) != self.is_negated
    }
}

pub(super) struct Normaliser {
    pub nodes: Builder,
    pub forms: Forms,
    pub sorts: HashMap<Leaf, Sort>,
    kinds: Vec<Kind>,
    /// The form of each node, as a value of a sort or of none.
    done: HashMap<(NodeId, Option<Sort>), FormId>,
    values: HashMap<NodeId, Arc<[i64]>>,
}

impl Normaliser {
    pub fn new(nodes: Builder, sorts: HashMap<Leaf, Sort>) -> Self {
        let (done, values) = Default::default();
        Self { nodes, forms: Forms::default(), sorts, kinds: Vec::new(), done, values }
    }

    /// Changes the sorts. The forms so far keep the old ones.
    pub fn resort(&mut self, sorts: HashMap<Leaf, Sort>) {
        (self.sorts, self.kinds, self.done) = (sorts, Vec::new(), HashMap::default());
    }

    /// Where all of `tests` hold or fail, and where some fails. With a `selector`, they are taken apart by its values,
    /// which undoes any order among the branches that test it.
    pub fn tests(&mut self, tests: &[Test], selector: Option<Op>) -> Result<FormId> {
        let passes = Vec::from_iter(tests.iter().map(|test| self.nodes.or([test.holds, test.fails])));
        let roots = [self.nodes.and(passes), self.nodes.or(tests.iter().map(|test| test.fails))];
        let Some(selector) = selector else {
            let roots = [self.form(roots[0], None)?, self.form(roots[1], None)?];
            return Ok(self.forms.make(Head::Tuple, roots));
        };
        let (subject, mut arms) = (self.nodes.variable(selector), [Vec::new(), Vec::new()]);
        for &value in &*self.values(subject) {
            let (constant, mut done) = (self.nodes.scalar(value), Substitution::default());
            for (arms, root) in arms.iter_mut().zip(roots) {
                let narrowed = self.nodes.substitute(root, &|_, op| (op == selector).then_some(constant), &mut done);
                arms.push((self.form(narrowed, None)?, value));
            }
            budget::tick(8 * done.len())?;
        }
        let sort = holder(selector).map_or(0, |holder| self.sorts[&holder]);
        let [passes, fails] = arms.map(|arms| self.switch(subject, sort, arms));
        Ok(self.forms.make(Head::Tuple, [passes?, fails?]))
    }

    fn kind(&mut self, id: NodeId) -> Kind {
        for node in self.nodes.system.nodes.iter().take(id.index() + 1).skip(self.kinds.len()) {
            self.kinds.push(match (node.op, node.ty) {
                (Op::Const(_), Type::Scalar(..)) => Kind::Constants,
                (Op::Ite, _) => match [1, 2].map(|branch| self.kinds[node.operands[branch].index()]) {
                    [Kind::Constants, kind] | [kind, Kind::Constants] => kind,
                    [then, other] if then == other => then,
                    _ => Kind::Plain,
                },
                (op, _) => holder(op).and_then(|it| self.sorts.get(&it)).map_or(Kind::Plain, |&it| Kind::Sorted(it)),
            });
        }
        self.kinds[id.index()]
    }

    /// The values that a node of a sort may have, ascending.
    fn values(&mut self, id: NodeId) -> Arc<[i64]> {
        if let Some(values) = self.values.get(&id) {
            return values.clone();
        }
        let listed = |domain: &Domain| (0..=domain.last_code()).map(|code| domain.value(code)).collect();
        let values: Arc<[i64]> = match self.nodes.node(id).clone() {
            node if node.op == Op::Ite => {
                let mut values = [1, 2].map(|branch| self.values(node.operands[branch])).concat();
                values.sort();
                values.dedup();
                values.into()
            }
            node => self.nodes.system.domain(node.op).map_or(self.nodes.value_of(id).into_iter().collect(), listed),
        };
        self.values.insert(id, values.clone());
        values
    }

    fn comparison(&mut self, id: NodeId) -> Option<Comparison> {
        let (op, left, right) = match (self.nodes.node(id).op, &*self.nodes.node(id).operands) {
            (Op::Not, &[operand]) => return self.comparison(operand).map(|it| Comparison { is_negated: true, ..it }),
            (op @ (Op::Equal | Op::Less), &[left, right]) => (op, left, right),
            _ => return None,
        };
        let is_reversed = self.nodes.value_of(left).is_some();
        let (subject, constant) = if is_reversed { (right, left) } else { (left, right) };
        let (Kind::Sorted(sort), Some(constant)) = (self.kind(subject), self.nodes.value_of(constant)) else {
            return None;
        };
        Some(Comparison { subject, sort, op, constant, is_reversed, is_negated: false })
    }

    fn ite(&self, id: NodeId) -> Option<[NodeId; 3]> {
        Some(self.nodes.node(id)).filter(|node| node.op == Op::Ite).and_then(|node| (*node.operands).try_into().ok())
    }

    /// The test of a node that chooses by the value of one subject, as an index does.
    fn indexing(&mut self, id: NodeId) -> Option<Comparison> {
        let [test, _, other] = self.ite(id)?;
        let first = self.comparison(test)?;
        let goes_on = match self.ite(other) {
            Some([test, ..]) if self.comparison(test).is_some_and(|second| second.subject == first.subject) => true,
            other => other.is_none() && self.values(first.subject).len() == 2,
        };
        (goes_on || first.op == Op::Less).then_some(first)
    }

    /// The head of a node whose operands can be regrouped, and those operands.
    fn associative(&self, id: NodeId) -> Option<(Head, Vec<NodeId>)> {
        let node = self.nodes.node(id);
        match (node.op, &*node.operands) {
            (Op::Ite, &[test, then, other]) => match (self.nodes.node(test).op, &*self.nodes.node(test).operands) {
                (Op::Less, sides) if sides == [other, then] => Some((Head::Greatest, sides.to_vec())),
                (Op::Less, sides) if sides == [then, other] => Some((Head::Least, sides.to_vec())),
                _ => None,
            },
            (Op::Equal, _) => None,
            (op, operands) => Head::Apply(op).is_commutative().then(|| (Head::Apply(op), operands.to_vec())),
        }
    }

    fn form(&mut self, id: NodeId, sort: Option<Sort>) -> Result<FormId> {
        if let Some(&form) = self.done.get(&(id, sort)) {
            return Ok(form);
        }
        budget::tick(15)?;
        let form = self.work_out(id, sort)?;
        self.done.insert((id, sort), form);
        Ok(form)
    }

    fn forms(&mut self, ids: &[NodeId], sort: Option<Sort>) -> Result<Vec<FormId>> {
        ids.iter().map(|&id| self.form(id, sort)).collect()
    }

    fn work_out(&mut self, id: NodeId, sort: Option<Sort>) -> Result<FormId> {
        let node = self.nodes.node(id).clone();
        if let Some((head, operands)) = self.associative(id).filter(|_| sort.is_none()) {
            return self.regrouped(head, operands);
        }
        Ok(match (node.op, &*node.operands, sort) {
            (Op::Const(value), _, Some(sort)) => self.forms.leaf(Leaf::Value(sort, value)),
            (Op::Const(value), ..) => self.forms.make(Head::Constant(value, node.ty), []),
            (Op::Fault(_), ..) => self.form(NodeId::TRUE, None)?,
            (_, [], None) if let Kind::Sorted(own) = self.kind(id) => self.by_value(id, own, Builder::scalar)?,
            (op, ..) if let Some(holder) = holder(op) => match self.forms.leaf(holder) {
                leaf if matches!(op, Op::Next(_)) => self.forms.make(Head::Next, [leaf]),
                leaf => leaf,
            },
            (Op::Ite, ..) => self.choice(id, sort)?,
            (Op::Less, ..) if let Some(test) = self.comparison(id) => {
                self.by_value(test.subject, test.sort, |_, value| NodeId::new(test.holds(value).into()))?
            }
            (Op::Equal, &[left, _], _) if self.nodes.node(left).ty == Type::Bool => self.parity(id)?,
            (Op::Equal, sides @ &[left, right], _) => {
                let sort = match [left, right].map(|side| self.kind(side)) {
                    [Kind::Sorted(sort), Kind::Sorted(other)] if sort != other => {
                        return self.by_value(left, sort, |nodes, value| nodes.with_constant(Op::Equal, right, value));
                    }
                    [Kind::Plain, _] | [_, Kind::Plain] | [Kind::Constants, Kind::Constants] => None,
                    [Kind::Sorted(sort), _] | [_, Kind::Sorted(sort)] => Some(sort),
                };
                let sides = self.forms(sides, sort)?;
                self.forms.make(Head::Apply(Op::Equal), sides)
            }
            (op, operands, _) => {
                let operands = self.forms(operands, None)?;
                self.forms.make(if op == Op::Cast { Head::Cast(node.ty) } else { Head::Apply(op) }, operands)
            }
        })
    }

    fn regrouped(&mut self, head: Head, mut pending: Vec<NodeId>) -> Result<FormId> {
        let (mut terms, mut constant) = (Vec::new(), None);
        while let Some(id) = pending.pop() {
            budget::tick(3)?;
            match (self.associative(id), head) {
                (Some((inner, more)), _) if inner == head => pending.extend(more),
                // In a sum over the others, each instance has a constant in its own place.
                (_, Head::Apply(op)) if self.nodes.value_of(id).is_some() => {
                    constant = Some(constant.map_or(id, |earlier| self.nodes.binary(op, earlier, id)));
                }
                _ => terms.push(id),
            }
        }
        terms.extend(constant.filter(|&id| head != Head::Apply(Op::Add) || self.nodes.value_of(id) != Some(0)));
        let operands = self.forms(&terms, None)?;
        Ok(if let [only] = operands[..] { only } else { self.forms.make(head, operands) })
    }

    /// A chain of `<->` and `xor`.
    fn parity(&mut self, id: NodeId) -> Result<FormId> {
        let (mut pending, mut operands, mut is_negated) = (vec![id], Vec::new(), false);
        while let Some(id) = pending.pop() {
            budget::tick(3)?;
            match self.nodes.node(id) {
                node if matches!(node.op, Op::Not | Op::Equal)
                    && self.nodes.node(node.operands[0]).ty == Type::Bool =>
                {
                    pending.extend(&node.operands);
                    is_negated ^= true;
                }
                _ => operands.push(self.form(id, None)?),
            }
        }
        operands.push(self.form(NodeId::new(is_negated.into()), None)?);
        Ok(self.forms.make(Head::Odd, operands))
    }

    fn choice(&mut self, mut id: NodeId, sort: Option<Sort>) -> Result<FormId> {
        if let Some(first) = self.indexing(id) {
            let (mut pending, mut arms) = (vec![(id, self.values(first.subject).to_vec())], Vec::new());
            while let Some((id, values)) = pending.pop() {
                budget::tick(5 + values.len() / 4)?;
                if values.is_empty() {
                } else if let Some([test, then, other]) = self.ite(id)
                    && let Some(test) = self.comparison(test).filter(|test| test.subject == first.subject)
                {
                    let (passing, failing) = values.into_iter().partition(|&value| test.holds(value));
                    pending.extend([(then, passing), (other, failing)]);
                } else {
                    let result = self.form(id, sort)?;
                    arms.extend(values.into_iter().map(|value| (result, value)));
                }
            }
            return self.switch(first.subject, first.sort, arms);
        }
        let mut operands = Vec::new();
        while let Some([test, then, other]) = self.ite(id)
            && (operands.is_empty() || self.indexing(id).is_none() && self.associative(id).is_none())
        {
            let arm = [self.form(test, None)?, self.form(then, sort)?];
            operands.push(self.forms.make(Head::Arm, arm));
            id = other;
        }
        operands.push(self.form(id, sort)?);
        Ok(self.forms.make(Head::Cases, operands))
    }

    /// What gives the `result` for each value of `subject`.
    fn by_value(
        &mut self,
        subject: NodeId,
        sort: Sort,
        result: impl Fn(&mut Builder, i64) -> NodeId,
    ) -> Result<FormId> {
        let mut arms = Vec::new();
        for &value in &*self.values(subject) {
            let result = result(&mut self.nodes, value);
            arms.push((self.form(result, None)?, value));
        }
        self.switch(subject, sort, arms)
    }

    /// `arms` has a result for each value of `subject`. One that most of the values have needs no arms.
    fn switch(&mut self, subject: NodeId, sort: Sort, mut arms: Vec<(FormId, i64)>) -> Result<FormId> {
        budget::tick(12 * arms.len())?;
        arms.sort_unstable();
        let (values, alike) = (self.values(subject), Vec::from_iter(arms.chunk_by(|a, b| a.0 == b.0)));
        // Elements of an array look alike, and those at its ends stand in for the ones that it lacks.
        let is_array = 2 * alike.len() > arms.len()
            && arms.iter().all(|&(result, _)| self.forms.shape(result) == self.forms.shape(arms[0].0));
        let mut set = Vec::new();
        for alike in alike {
            if !is_array && 2 * alike.len() > arms.len() {
                set.push(alike[0].0);
                continue;
            }
            let borders = |&&(result, value): &&(FormId, i64)| {
                let at = values.partition_point(|&other| other < value);
                let near = &values[at.saturating_sub(1)..values.len().min(at + 2)];
                near.iter().any(|&other| alike.binary_search(&(result, other)).is_err())
            };
            let meant = alike.iter().rfind(borders).filter(|_| is_array);
            for arm @ &(result, value) in alike {
                let head = if meant.is_none_or(|meant| meant == arm) { Head::Arm } else { Head::Spare };
                let value = self.forms.leaf(Leaf::Value(sort, value));
                set.push(self.forms.make(head, [value, result]));
            }
        }
        let operands = [self.form(subject, Some(sort))?, self.forms.make(Head::Set, set)];
        Ok(self.forms.make(Head::Switch, operands))
    }
}
