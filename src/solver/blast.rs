//! Bit-blasting: the one translation of expressions into gates.

use std::rc::Rc;

use super::bit_vector::{BitVector, signed_width};
use super::expr::{Dag, Domain, NodeId, Op, Type};
use super::gates::Gates;
use crate::base::{Error, HashMap, Result};

/// The signals that stand for the variables. Each variable is given by its code in its [`Domain`].
pub trait Codes<G: Gates> {
    /// The binary digits, from the lowest, of the code of the variable that `op` reads. They are the same each time.
    fn digits(&mut self, gates: &mut G, op: Op) -> Result<Vec<G::Signal>>;

    /// Where that code is one of `codes`.
    fn is_among(&mut self, gates: &mut G, op: Op, codes: &[u64]) -> Result<G::Signal> {
        let digits = self.digits(gates, op)?;
        let code = BitVector::unsigned(gates, digits);
        let matches = codes.iter().map(|&one| code.equal(gates, &BitVector::constant(gates, one)));
        let matches = matches.collect::<Result<Vec<_>>>()?;
        gates.any(&matches)
    }
}

/// Translates nodes, each once. What a node gives where a variable's digits are no code of its domain is arbitrary.
pub struct Blaster<'a, G: Gates, C> {
    dag: &'a Dag,
    pub gates: G,
    pub codes: C,
    truths: HashMap<NodeId, G::Signal>,
    numbers: HashMap<NodeId, Rc<BitVector<G>>>,
    equalities: HashMap<(NodeId, NodeId), G::Signal>,
}

impl<'a, G: Gates, C: Codes<G>> Blaster<'a, G, C> {
    pub fn new(dag: &'a Dag, gates: G, codes: C) -> Self {
        Self {
            dag,
            gates,
            codes,
            truths: HashMap::default(),
            numbers: HashMap::default(),
            equalities: HashMap::default(),
        }
    }

    fn domain(&self, op: Op) -> Result<&'a Domain> {
        self.dag.domain(op).ok_or_else(|| ill_typed(op))
    }

    fn code(&mut self, op: Op) -> Result<BitVector<G>> {
        let digits = self.codes.digits(&mut self.gates, op)?;
        Ok(BitVector::unsigned(&self.gates, digits))
    }

    fn constant(&self, value: impl Into<i128>) -> BitVector<G> {
        BitVector::constant(&self.gates, value)
    }

    /// Where the digits of the variable that `op` reads are a code of its domain.
    pub fn valid(&mut self, op: Op) -> Result<G::Signal> {
        let domain = self.domain(op)?;
        if domain.last_code().count_ones() == domain.bits() {
            return Ok(self.gates.constant(true));
        }
        let (code, end) = (self.code(op)?, self.constant(domain.last_code() + 1));
        code.less(&mut self.gates, &end)
    }

    /// Where a Boolean node is true.
    pub fn truth(&mut self, id: NodeId) -> Result<G::Signal> {
        if let Some(known) = self.truths.get(&id) {
            return Ok(known.clone());
        }
        let node = self.dag.node(id);
        let truth = match (node.op, &node.operands[..]) {
            (Op::Const(value), _) => self.gates.constant(value != 0),
            (Op::Fault(_), _) => self.gates.constant(true),
            (Op::Ite, _) => self.cases(id, |this, id| this.truths.contains_key(&id), Self::truth)?,
            (Op::Equal, &[a, b]) if self.dag.node(a).ty != Type::Bool => self.equal(a, b)?,
            (Op::Less, &[a, b]) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                a.less(&mut self.gates, &b)?
            }
            (op, []) => self.code(op)?.digit(0).clone(),
            (op, operands) => {
                let operands = operands.iter().map(|&id| self.truth(id)).collect::<Result<Vec<_>>>()?;
                match (op, &operands[..]) {
                    (Op::Not, [operand]) => self.gates.not(operand),
                    (Op::And, _) => self.gates.all(&operands)?,
                    (Op::Or, _) => self.gates.any(&operands)?,
                    (Op::Equal, [a, b]) => self.gates.iff(a, b)?,
                    _ => return Err(ill_typed(op)),
                }
            }
        };
        self.truths.insert(id, truth.clone());
        Ok(truth)
    }

    /// The chain of `Ite` nodes from `id`, up to one that `is_known`, with `branch` for the values.
    fn cases(
        &mut self,
        mut id: NodeId,
        is_known: impl Fn(&Self, NodeId) -> bool,
        branch: impl Fn(&mut Self, NodeId) -> Result<G::Signal>,
    ) -> Result<G::Signal> {
        let mut cases = Vec::new();
        while let (Op::Ite, &[condition, then, otherwise]) = (self.dag.node(id).op, &self.dag.node(id).operands[..])
            && !is_known(self, id)
        {
            cases.push([self.truth(condition)?, branch(self, then)?]);
            id = otherwise;
        }
        let default = branch(self, id)?;
        first_of(&mut self.gates, &cases, default)
    }

    fn equal(&mut self, a: NodeId, b: NodeId) -> Result<G::Signal> {
        // Leaves first, and among those variables.
        let rank = |id| (!self.dag.node(id).operands.is_empty(), matches!(self.dag.node(id).op, Op::Const(_)));
        let (a, b) = if rank(a) <= rank(b) { (a, b) } else { (b, a) };
        if let Some(known) = self.equalities.get(&(a, b)) {
            return Ok(known.clone());
        }
        let (left, right) = (self.dag.node(a), self.dag.node(b));
        let equal = match (self.dag.domain(left.op), right.op) {
            (Some(domain), Op::Const(value)) => {
                self.codes.is_among(&mut self.gates, left.op, domain.code(value).as_slice())?
            }
            // One gate for each case, and not one for each digit of each.
            (_, Op::Ite) if left.operands.is_empty() => {
                self.cases(b, |this, b| this.equalities.contains_key(&(a, b)), |this, b| this.equal(a, b))?
            }
            _ => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                a.equal(&mut self.gates, &b)?
            }
        };
        self.equalities.insert((a, b), equal.clone());
        Ok(equal)
    }

    /// The value of a node.
    pub fn number(&mut self, id: NodeId) -> Result<Rc<BitVector<G>>> {
        if let Some(known) = self.numbers.get(&id) {
            return Ok(known.clone());
        }
        let node = self.dag.node(id);
        let number = match (node.op, &node.operands[..]) {
            _ if node.ty == Type::Bool => {
                let truth = self.truth(id)?;
                BitVector::unsigned(&self.gates, vec![truth])
            }
            (Op::Const(value), _) => self.constant(value),
            (Op::Ite, &[condition, then, otherwise]) => {
                let (then, condition, otherwise) =
                    (self.number(then)?, self.truth(condition)?, self.number(otherwise)?);
                BitVector::ite(&mut self.gates, &condition, &then, &otherwise)?
            }
            (Op::Cast, &[operand]) => match (self.number(operand)?, node.ty) {
                (number, Type::Scalar(low, high)) => clamped(&mut self.gates, &number, low, high)?,
                (number, _) => (*number).clone(),
            },
            (op, &[a, b]) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                arithmetic(&mut self.gates, op, &a, &b, width(node.ty))?
            }
            (op, _) => self.variable(op)?,
        };
        let number = Rc::new(if let Type::Word(word) = node.ty { number.wrapped(&self.gates, word) } else { number });
        self.numbers.insert(id, number.clone());
        Ok(number)
    }

    /// The value of the variable that `op` reads.
    fn variable(&mut self, op: Op) -> Result<BitVector<G>> {
        match self.domain(op)? {
            &Domain::Range(low, _) if low != 0 => {
                let (code, low) = (self.code(op)?, self.constant(low));
                code.add(&mut self.gates, &low, false, usize::MAX)
            }
            domain @ Domain::Enum(values) => BitVector::from_fn(width(domain.node_type()), |digit| {
                let has_digit = |&code: &u64| values[code as usize] >> digit & 1 == 1;
                match Vec::from_iter((0..values.len() as u64).filter(has_digit)) {
                    codes if codes.is_empty() => Ok(self.gates.constant(false)),
                    codes if codes.len() == values.len() => Ok(self.gates.constant(true)),
                    codes => self.codes.is_among(&mut self.gates, op, &codes),
                }
            }),
            _ => self.code(op),
        }
    }
}

/// A binary operator. Only the low `width` digits of the result need be right.
fn arithmetic<G: Gates>(
    gates: &mut G,
    op: Op,
    a: &BitVector<G>,
    b: &BitVector<G>,
    width: usize,
) -> Result<BitVector<G>> {
    match op {
        Op::Add | Op::Subtract => a.add(gates, b, op == Op::Subtract, width),
        Op::Multiply => a.multiply(gates, b, width),
        Op::Divide => a.divide(gates, b).map(|[quotient, _]| quotient),
        Op::Remainder => a.divide(gates, b).map(|[_, remainder]| remainder),
        Op::BitAnd => a.digitwise(b, |a, b| gates.ite(a, b, &gates.constant(false))),
        Op::BitOr => a.digitwise(b, |a, b| gates.ite(a, &gates.constant(true), b)),
        Op::BitXor => a.digitwise(b, |a, b| gates.xor(a, b)),
        Op::ShiftLeft | Op::ShiftRight => {
            let shifted = |gates: &G, by| {
                if op == Op::ShiftLeft { a.shifted_left(gates, by, width) } else { a.shifted_right(by) }
            };
            (0..width).try_fold(shifted(gates, width), |rest, by| {
                let is_by = b.equal(gates, &BitVector::constant(gates, by as u64))?;
                BitVector::ite(gates, &is_by, &shifted(gates, by), &rest)
            })
        }
        _ => Err(ill_typed(op)),
    }
}

fn clamped<G: Gates>(gates: &mut G, number: &BitVector<G>, low: i64, high: i64) -> Result<BitVector<G>> {
    let [low, high] = [low, high].map(|bound| BitVector::constant(gates, bound));
    let (is_below, is_above) = (number.less(gates, &low)?, high.less(gates, number)?);
    let lowered = BitVector::ite(gates, &is_above, &high, number)?;
    BitVector::ite(gates, &is_below, &low, &lowered)
}

/// The value of the first of `cases` whose condition holds, or else `default`.
fn first_of<G: Gates>(gates: &mut G, cases: &[[G::Signal; 2]], default: G::Signal) -> Result<G::Signal> {
    /// With more cases, halving saves going over a growing diagram once for each.
    const FEW: usize = 8;
    if cases.len() <= FEW {
        return cases.iter().try_rfold(default, |rest, [condition, value]| gates.ite(condition, value, &rest));
    }
    let (early, late) = cases.split_at(cases.len() / 2);
    let is_early = gates.any(&Vec::from_iter(early.iter().map(|[condition, _]| condition.clone())))?;
    let (early, late) = (first_of(gates, early, gates.constant(false))?, first_of(gates, late, default)?);
    gates.ite(&is_early, &early, &late)
}

/// How many digits tell the values of a type apart.
fn width(ty: Type) -> usize {
    match ty {
        Type::Bool => signed_width(1),
        Type::Scalar(low, high) => signed_width(low.into()).max(signed_width(high.into())),
        Type::Word(word) => word.width as usize,
        Type::Integer => unreachable!("an unbounded integer has no digits"),
    }
}

fn ill_typed(op: Op) -> Error {
    Error::internal(format!("{op:?} does not fit its type"))
}
