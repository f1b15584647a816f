//! Evaluates expressions where everything that they read is known.

use super::definition::System;
use crate::base::{Error, HashMap, HashSet, Instant, Result, budget};
use crate::model::Value;
use crate::solver::expr::{NodeId, Op, Type, apply, cast};

/// A value for everything that nodes may read. It evaluates them directly, and so can check what a solver found.
pub(crate) struct Point<'a> {
    system: &'a System,
    current: &'a [i64],
    inputs: &'a [i64],
    next: &'a [i64],
    values: HashMap<NodeId, i64>,
}

impl System {
    /// The value of a node at a place of a run, unless `fails` holds there. If they read a step, there must be one.
    pub(crate) fn value_at(&self, value: NodeId, fails: NodeId, at: Instant) -> Option<i64> {
        let mut point = Point::at(self, at);
        (!point.is_true(fails)).then(|| point.value(value))
    }

    /// The first fault that makes `fails` true, where each node has its `value`.
    pub(crate) fn complaint(&self, fails: NodeId, mut value: impl FnMut(NodeId) -> Value) -> Error {
        let (mut ahead, mut seen) = (vec![fails], HashSet::default());
        while let Some(id) = ahead.pop() {
            let (node, truth) = (self.node(id), Value::Bool(true));
            match (node.op, &*node.operands) {
                _ if !seen.insert(id) || value(id) != truth => {}
                (Op::Fault(fault), blamed) => {
                    let blamed = blamed.first().map(|&id| value(id).to_string()).unwrap_or_default();
                    return Error::at(&self.faults[fault].span, self.faults[fault].message.replace("{}", &blamed));
                }
                (Op::Ite, &[test, then, other]) => ahead.push(if value(test) == truth { then } else { other }),
                (Op::And | Op::Or, operands) => ahead.extend(operands.iter().rev()),
                _ => {}
            }
        }
        Error::internal("an expression fails for no reason")
    }
}

impl<'a> Point<'a> {
    pub fn at(system: &'a System, at: Instant<'a>) -> Self {
        let (inputs, next) = at.step.map(|(label, next)| (&*label.0, next.numbers())).unwrap_or_default();
        Self::new(system, at.state.numbers(), inputs, next)
    }

    pub fn new(system: &'a System, current: &'a [i64], inputs: &'a [i64], next: &'a [i64]) -> Self {
        Self { system, current, inputs, next, values: HashMap::default() }
    }

    /// The same, ready to evaluate a whole step.
    pub fn with_room(mut self) -> Self {
        self.values.reserve(self.system.nodes.len() / 4);
        self
    }

    fn value(&mut self, id: NodeId) -> i64 {
        let node = self.system.node(id);
        if let Some(value) = self.given(node.op) {
            return value;
        }
        // Most nodes compare a variable with a number, which is quicker than to remember it.
        if let (&[left, right], false) = (&*node.operands, matches!(node.op, Op::And | Op::Or))
            && let [left, right] = [left, right].map(|operand| self.system.node(operand))
            && let (Some(left_value), Some(right_value)) = (self.given(left.op), self.given(right.op))
        {
            return apply(node.op, left.ty, left_value, right_value);
        }
        if let Some(&value) = self.values.get(&id) {
            return value;
        }
        // Reports ask too, and they are not on a deep stack.
        stacker::maybe_grow(32 << 10, 1 << 20, || self.work_out(id))
    }

    /// The value of an operation that needs no operands.
    fn given(&self, op: Op) -> Option<i64> {
        match op {
            Op::Const(value) => Some(value),
            Op::Current(variable) => Some(self.current[variable.index()]),
            Op::Next(variable) => Some(self.next[variable.index()]),
            Op::Input(input) => Some(self.inputs[input.index()]),
            Op::Fault(_) => Some(1),
            _ => None,
        }
    }

    fn work_out(&mut self, id: NodeId) -> i64 {
        let node = self.system.node(id);
        let operands = &*node.operands;
        let value = match node.op {
            Op::Not => 1 - self.value(operands[0]),
            Op::And => operands.iter().all(|&operand| self.is_true(operand)).into(),
            Op::Or => operands.iter().any(|&operand| self.is_true(operand)).into(),
            Op::Ite if self.is_true(operands[0]) => self.value(operands[1]),
            Op::Ite => self.value(operands[2]),
            Op::Cast => cast(self.value(operands[0]), node.ty),
            op => apply(op, self.system.node(operands[0]).ty, self.value(operands[0]), self.value(operands[1])),
        };
        self.values.insert(id, value);
        value
    }

    pub fn is_true(&mut self, id: NodeId) -> bool {
        self.value(id) == 1
    }

    /// The variable or input that `op` reads, with its value.
    pub fn reading(&self, op: Op) -> String {
        let (variable, value, [before, after]) = match op {
            Op::Input(input) => (&self.system.inputs[input.index()], self.inputs[input.index()], ["", ""]),
            Op::Next(variable) => {
                (&self.system.variables[variable.index()], self.next[variable.index()], ["next(", ")"])
            }
            Op::Current(variable) => {
                (&self.system.variables[variable.index()], self.current[variable.index()], ["", ""])
            }
            _ => return String::new(),
        };
        format!("{before}{}{after} = {}", variable.name, self.system.show(&variable.domain, value))
    }

    /// Charges the evaluations so far to the budget.
    pub fn tick(self) -> Result<()> {
        Ok(budget::tick(1 + 2 * self.values.len())?)
    }

    /// The first fault that makes `fails` true.
    pub fn complaint(&mut self, fails: NodeId) -> Error {
        let system = self.system;
        system.complaint(fails, |id| match system.node(id).ty {
            Type::Bool => Value::Bool(self.is_true(id)),
            _ => system.scalar(self.value(id)),
        })
    }
}
