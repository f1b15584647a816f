//! The expressions of an SMV system as diagrams.

use std::rc::Rc;

use super::layout::Layout;
use super::number::Number;
use crate::base::{Error, HashMap, Result};
use crate::model::smv::system::{Domain, NodeId, Op, System, Type};
use crate::solver::bdd::{Bdd, Bit, Manager, Var};

/// Translates nodes, each once. What a node gives where a variable's bits spell no value is arbitrary.
pub struct Circuit<'a> {
    system: &'a System,
    layout: &'a Layout,
    manager: &'a Manager,
    truths: HashMap<NodeId, Bdd>,
    numbers: HashMap<NodeId, Rc<Number>>,
    equalities: HashMap<(NodeId, NodeId), Bdd>,
}

impl<'a> Circuit<'a> {
    pub fn new(system: &'a System, layout: &'a Layout, manager: &'a Manager) -> Self {
        let (truths, numbers, equalities) = Default::default();
        Self { system, layout, manager, truths, numbers, equalities }
    }

    /// The domain and the digits of the variable that `op` reads, if it reads one.
    fn read(&self, op: Op) -> Option<(&'a Domain, Vec<Var>)> {
        let domain = match op {
            Op::Current(id) | Op::Next(id) => &self.system.variables[id.index()].domain,
            Op::Input(id) => &self.system.inputs[id.index()].domain,
            _ => return None,
        };
        let var = if matches!(op, Op::Next(_)) { Bit::next } else { Bit::now };
        Some((domain, self.layout.bits[self.layout.position(op)?].iter().copied().map(var).collect()))
    }

    fn code(&self, vars: &[Var]) -> Result<Number> {
        Ok(Number::unsigned(self.manager, vars.iter().map(|&var| self.manager.var(var)).collect::<Result<_>>()?))
    }

    fn constant(&self, value: impl Into<i128>) -> Number {
        Number::constant(self.manager, value.into())
    }

    /// Where the bits of the variable that `op` reads spell a value.
    pub fn valid(&self, op: Op) -> Result<Bdd> {
        match self.read(op) {
            Some((domain, vars)) if domain.last_code().count_ones() < domain.bits() => {
                Ok(self.constant(domain.last_code()).less(&self.code(&vars)?)?.not())
            }
            _ => Ok(self.manager.constant(true)),
        }
    }

    /// Where a Boolean node is true.
    pub fn truth(&mut self, id: NodeId) -> Result<Bdd> {
        if let Some(known) = self.truths.get(&id) {
            return Ok(known.clone());
        }
        let node = self.system.node(id);
        let truth = match (node.op, &node.operands[..]) {
            (Op::Const(value), _) => self.manager.constant(value != 0),
            (Op::Fault(_), _) => self.manager.constant(true),
            (Op::Not, &[operand]) => self.truth(operand)?.not(),
            (Op::And, operands) => self.manager.all_of(&self.truths(operands)?)?,
            (Op::Or, operands) => self.manager.any_of(&self.truths(operands)?)?,
            (Op::Ite, _) => self.cases(id, |this, id| this.truths.contains_key(&id), Self::truth)?,
            (Op::Equal, &[a, b]) if self.system.node(a).ty == Type::Bool => self.truth(a)?.iff(&self.truth(b)?)?,
            (Op::Equal, &[a, b]) => self.equal(a, b)?,
            (Op::Less, &[a, b]) => self.number(a)?.less(&*self.number(b)?)?,
            (op, _) => self.manager.var(self.read(op).ok_or_else(|| ill_typed(op))?.1[0])?,
        };
        self.truths.insert(id, truth.clone());
        Ok(truth)
    }

    fn truths(&mut self, ids: &[NodeId]) -> Result<Vec<Bdd>> {
        ids.iter().map(|&id| self.truth(id)).collect()
    }

    /// The chain of `Ite` nodes from `id`, up to one that `is_known`, with `branch` for the values.
    fn cases(
        &mut self,
        mut id: NodeId,
        is_known: impl Fn(&Self, NodeId) -> bool,
        branch: impl Fn(&mut Self, NodeId) -> Result<Bdd>,
    ) -> Result<Bdd> {
        let mut cases = Vec::new();
        while let (Op::Ite, &[condition, then, otherwise]) =
            (self.system.node(id).op, &self.system.node(id).operands[..])
            && !is_known(self, id)
        {
            cases.push((self.truth(condition)?, branch(self, then)?));
            id = otherwise;
        }
        first_of(&cases, branch(self, id)?)
    }

    fn equal(&mut self, a: NodeId, b: NodeId) -> Result<Bdd> {
        // Leaves first, and among those variables.
        let rank = |id| (!self.system.node(id).operands.is_empty(), matches!(self.system.node(id).op, Op::Const(_)));
        let (a, b) = if rank(a) <= rank(b) { (a, b) } else { (b, a) };
        if let Some(known) = self.equalities.get(&(a, b)) {
            return Ok(known.clone());
        }
        let (left, right) = (self.system.node(a), self.system.node(b));
        let equal = match (self.read(left.op), right.op) {
            (Some((domain, vars)), Op::Const(value)) => match domain.code(value) {
                Some(code) => self.manager.cube_of(vars, code)?,
                None => self.manager.constant(false),
            },
            // One operation for each case, and not one for each digit of each.
            (_, Op::Ite) if left.operands.is_empty() => {
                self.cases(b, |this, b| this.equalities.contains_key(&(a, b)), |this, b| this.equal(a, b))?
            }
            _ => self.number(a)?.equal(&*self.number(b)?)?,
        };
        self.equalities.insert((a, b), equal.clone());
        Ok(equal)
    }

    /// The value of a node that is not Boolean.
    pub fn number(&mut self, id: NodeId) -> Result<Rc<Number>> {
        if let Some(known) = self.numbers.get(&id) {
            return Ok(known.clone());
        }
        let node = self.system.node(id);
        let number = match (node.op, &node.operands[..]) {
            _ if node.ty == Type::Bool => Number::unsigned(self.manager, vec![self.truth(id)?]),
            (Op::Const(value), _) => self.constant(value),
            (Op::Ite, &[condition, then, otherwise]) => {
                self.number(then)?.when(&self.truth(condition)?, &*self.number(otherwise)?)?
            }
            (Op::Cast, &[operand]) => match (self.number(operand)?, node.ty) {
                (number, Type::Scalar(low, high)) => {
                    let (low, high) = (self.constant(low), self.constant(high));
                    low.when(&number.less(&low)?, &high.when(&high.less(&number)?, &number)?)?
                }
                (number, _) => (*number).clone(),
            },
            (op, &[a, b]) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                self.arithmetic(op, &a, &b, node.ty)?
            }
            (op, _) => self.value(op)?,
        };
        let number = Rc::new(if let Type::Word(word) = node.ty { number.wrapped(word) } else { number });
        self.numbers.insert(id, number.clone());
        Ok(number)
    }

    fn value(&self, op: Op) -> Result<Number> {
        match self.read(op).ok_or_else(|| ill_typed(op))? {
            (Domain::Range(low, _), vars) if *low != 0 => {
                self.code(&vars)?.add(&self.constant(*low), false, usize::MAX)
            }
            (Domain::Enum(values), vars) => {
                let one = self.manager.constant(true);
                Number::from_fn(width(Type::Scalar(values[0], values[values.len() - 1])), |digit| {
                    let has_digit = |&code: &u64| values[code as usize] >> digit & 1 == 1;
                    match (0..values.len() as u64).filter(has_digit).collect::<Vec<_>>() {
                        codes if codes.is_empty() => Ok(one.not()),
                        codes if codes.len() == values.len() => Ok(one.clone()),
                        codes => self.manager.set_of(&vars, &codes),
                    }
                })
            }
            (_, vars) => self.code(&vars),
        }
    }

    fn arithmetic(&self, op: Op, a: &Number, b: &Number, ty: Type) -> Result<Number> {
        let width = width(ty);
        match op {
            Op::Add | Op::Subtract => a.add(b, op == Op::Subtract, width),
            Op::Multiply => a.multiply(b, width),
            Op::Divide => Ok(a.divide(b)?.0),
            Op::Remainder => Ok(a.divide(b)?.1),
            Op::BitAnd => a.digitwise(b, Bdd::and),
            Op::BitOr => a.digitwise(b, Bdd::or),
            Op::BitXor => a.digitwise(b, Bdd::xor),
            Op::ShiftLeft | Op::ShiftRight => {
                let shifted = |by| if op == Op::ShiftLeft { a.shifted_left(by) } else { a.shifted_right(by) };
                let case = |rest, by| shifted(by).when(&b.equal(&self.constant(by as u64))?, &rest);
                (0..width).try_fold(shifted(width), case)
            }
            _ => Err(ill_typed(op)),
        }
    }
}

/// The value of the first of `cases` whose condition holds, or else `default`.
fn first_of(cases: &[(Bdd, Bdd)], default: Bdd) -> Result<Bdd> {
    /// With more cases, halving saves going over the growing result once for each.
    const FEW: usize = 8;
    if cases.len() <= FEW {
        return cases.iter().try_rfold(default, |rest, (condition, value)| condition.ite(value, &rest));
    }
    let (early, late) = cases.split_at(cases.len() / 2);
    let conditions: Vec<_> = early.iter().map(|(condition, _)| condition.clone()).collect();
    let manager = default.manager().clone();
    manager.any_of(&conditions)?.ite(&first_of(early, manager.constant(false))?, &first_of(late, default)?)
}

/// How many digits tell the values of a type apart.
fn width(ty: Type) -> usize {
    let signed = |value: i64| 65 - (value ^ value >> 63).leading_zeros();
    (match ty {
        Type::Bool => 2,
        Type::Scalar(low, high) => signed(low).max(signed(high)),
        Type::Word(word) => word.width,
    }) as usize
}

fn ill_typed(op: Op) -> Error {
    Error::internal(format!("{op:?} does not fit its type"))
}
