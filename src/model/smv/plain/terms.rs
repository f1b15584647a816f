//! The nodes of a system as SMV expressions. A large one that is used twice gets a definition.

use super::names::Names;
use crate::base::{HashMap, Result, Span, budget};
use crate::model::system::{FIRST_SYMBOL, NodeId, Op, System, Type, Word};
use crate::solver::expr::Node;
use crate::syntax::smv::{self as syntax, Expr, Function, Infix, WordConstant};

/// A deeper expression gets a definition, since NuSMV's parser has a limited stack.
const MAX_HEIGHT: usize = 50;

pub(super) struct Terms<'a> {
    pub system: &'a System,
    span: &'a Span,
    pub names: Names,
    pub variables: Vec<Expr>,
    pub inputs: Vec<Expr>,
    pub symbols: Vec<Expr>,
    /// Names with their bodies.
    pub definitions: Vec<(Expr, Expr)>,
    written: HashMap<NodeId, Expr>,
}

impl<'a> Terms<'a> {
    /// Writes the model's `own` definitions, and all else that `roots` need.
    pub fn new(system: &'a System, own: &[(String, NodeId)], roots: &[NodeId], span: &'a Span) -> Result<Self> {
        let declared = system.variables.iter().chain(&system.inputs).map(|variable| &variable.name);
        let all = declared.chain(&system.symbols).chain(own.iter().map(|(name, _)| name));
        let mut names = Names::beside(all.map(String::as_str), span);
        let [variables, inputs] =
            [&system.variables, &system.inputs].map(|all| Vec::from_iter(all.iter().map(|it| names.path(&it.name))));
        let symbols = system.symbols.iter().map(|symbol| names.identifier(symbol)).collect();
        let mut called = HashMap::<_, Vec<_>>::default();
        own.iter().for_each(|(name, id)| called.entry(*id).or_default().push(names.path(name)));
        let (definitions, written) = Default::default();
        let mut terms = Self { system, span, names, variables, inputs, symbols, definitions, written };

        let mut needed = system.below(roots.iter().chain(called.keys()).copied())?;
        needed.sort_unstable();
        let mut uses = HashMap::<_, usize>::default();
        for &id in needed.iter().flat_map(|&id| &system.node(id).operands).chain(roots) {
            *uses.entry(id).or_default() += 1;
        }
        for id in needed {
            budget::tick(100)?;
            let (mut expr, is_leaf) = (terms.expression(system.node(id)), system.node(id).operands.is_empty());
            for name in called.remove(&id).unwrap_or_default() {
                terms.definitions.push((name.clone(), expr.clone()));
                expr = if is_leaf { expr } else { name };
            }
            let is_shared = uses.get(&id).is_some_and(|&count| count > 1);
            let expr = if is_shared || expr.height() > MAX_HEIGHT { terms.brief(expr) } else { expr };
            terms.written.insert(id, expr);
        }
        Ok(terms)
    }

    pub fn of(&self, id: NodeId) -> Expr {
        self.written[&id].clone()
    }

    /// A new name for `body`.
    pub fn define(&mut self, body: Expr) -> Expr {
        let name = self.names.fresh(&format!("_{}", self.definitions.len()));
        self.definitions.push((name.clone(), body));
        name
    }

    /// `expr`, or a name for it unless it is as short as `x = 1`.
    fn brief(&mut self, expr: Expr) -> Expr {
        let is_short = is_atomic(&expr) || expr.operands().len() <= 2 && expr.operands().iter().all(is_atomic);
        if is_short { expr } else { self.define(expr) }
    }

    pub fn build(&self, op: syntax::Op, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr::new(op, operands.into(), self.span.clone())
    }

    pub fn infix(&self, op: Infix, operands: impl Into<Vec<Expr>>) -> Expr {
        self.build(syntax::Op::Infix(op), operands)
    }

    pub fn call(&self, function: Function, operands: impl Into<Vec<Expr>>) -> Expr {
        self.build(syntax::Op::Call(function), operands)
    }

    pub fn constant(&self, value: i64, ty: Type) -> Expr {
        let op = match ty {
            Type::Bool => syntax::Op::Bool(value == 1),
            Type::Scalar(..) if value >= FIRST_SYMBOL => return self.symbols[(value - FIRST_SYMBOL) as usize].clone(),
            Type::Scalar(..) | Type::Integer => syntax::Op::Int(value),
            Type::Word(word @ Word { width, signed }) => {
                syntax::Op::Word(WordConstant { width, signed, bits: value as u64 & word.mask() })
            }
        };
        self.build(op, [])
    }

    fn integer(&self, value: i64) -> Expr {
        self.build(syntax::Op::Int(value), [])
    }

    fn expression(&mut self, Node { op, operands, ty }: &Node) -> Expr {
        let mut parts = Vec::from_iter(operands.iter().map(|&operand| self.of(operand)));
        let infix = match *op {
            Op::Const(value) => return self.constant(value, *ty),
            Op::Current(variable) => return self.variables[variable.index()].clone(),
            Op::Next(variable) => return self.call(Function::Next, [self.variables[variable.index()].clone()]),
            Op::Input(input) => return self.inputs[input.index()].clone(),
            Op::Bound(_) => unreachable!("a finite system has no quantifier left"),
            Op::Fault(_) => return self.constant(1, Type::Bool),
            Op::Not => {
                return match parts[0].op() {
                    syntax::Op::Infix(Infix::Equal) => self.infix(Infix::Unequal, parts[0].operands()),
                    syntax::Op::Infix(Infix::Less) => self.infix(Infix::AtLeast, parts[0].operands()),
                    _ => self.build(syntax::Op::Not, parts),
                };
            }
            Op::Ite => {
                let other = parts.remove(2);
                let is_case = *other.op() == syntax::Op::Case;
                parts.extend(if is_case {
                    other.operands().to_vec()
                } else {
                    vec![self.constant(1, Type::Bool), other]
                });
                return self.build(syntax::Op::Case, parts);
            }
            Op::Cast => return self.cast(parts.remove(0), self.system.node(operands[0]).ty, *ty),
            Op::And | Op::BitAnd => Infix::And,
            Op::Or | Op::BitOr => Infix::Or,
            Op::BitXor => Infix::Xor,
            Op::Equal => Infix::Equal,
            Op::Less => Infix::Less,
            Op::Add => Infix::Plus,
            Op::Subtract => Infix::Minus,
            Op::Multiply => Infix::Times,
            Op::Divide => Infix::Divide,
            Op::Remainder => Infix::Mod,
            Op::ShiftLeft => Infix::ShiftLeft,
            Op::ShiftRight => Infix::ShiftRight,
        };
        match infix {
            Infix::Equal if matches!(self.system.node(operands[0]).op, Op::Const(_)) => parts.reverse(),
            Infix::Divide | Infix::Mod | Infix::ShiftLeft | Infix::ShiftRight => {
                parts[1] = self.harmless(*op, operands[1], *ty);
            }
            _ => {}
        }
        self.infix(infix, parts)
    }

    /// A divisor that is never 0, or a shift that fits: NuSMV refuses others even in states that no run reaches.
    fn harmless(&mut self, op: Op, operand: NodeId, result: Type) -> Expr {
        let &Node { op: kind, ty, .. } = self.system.node(operand);
        let width = if let (Op::ShiftLeft | Op::ShiftRight, Type::Word(word)) = (op, result) {
            Some(word.width.into())
        } else {
            None
        };
        let is_harmless = match (width, ty) {
            (Some(width), Type::Scalar(low, high)) => 0 <= low && high <= width,
            (None, Type::Scalar(low, high)) => low > 0 || high < 0,
            _ => matches!(kind, Op::Const(value) if value != 0),
        };
        if is_harmless {
            return self.of(operand);
        }
        let operand = self.brief(self.of(operand));
        let test = match width {
            Some(width) => self
                .infix(Infix::In, [operand.clone(), self.infix(Infix::Range, [0, width].map(|end| self.integer(end)))]),
            None => self.infix(Infix::Unequal, [operand.clone(), self.constant(0, ty)]),
        };
        self.build(syntax::Op::Conditional, [test, operand, self.constant(1, ty)])
    }

    fn cast(&mut self, operand: Expr, from: Type, to: Type) -> Expr {
        let Type::Word(to) = to else {
            // Between integers, a cast changes only a value that is a fault.
            return if let Type::Word(_) = from { self.call(Function::ToInt, [operand]) } else { operand };
        };
        let (word, signed) = match from {
            Type::Word(from) if from.width == to.width => (operand, from.signed),
            Type::Word(from) if from.width < to.width => {
                (self.call(Function::Extend, [operand, self.integer((to.width - from.width).into())]), from.signed)
            }
            Type::Word(_) => {
                (self.build(syntax::Op::Slice, [operand, self.integer((to.width - 1).into()), self.integer(0)]), false)
            }
            // NuSMV makes words only of constants and of Booleans. No negative integer is cast.
            _ => {
                let operand = self.brief(operand);
                let bit = |position: u32| {
                    let lowered = self.infix(Infix::Divide, [operand.clone(), self.integer(1 << position)]);
                    self.call(
                        Function::Word1,
                        [self.call(Function::Bool, [self.infix(Infix::Mod, [lowered, self.integer(2)])])],
                    )
                };
                ((1..to.width).fold(bit(0), |low, position| self.infix(Infix::Concat, [bit(position), low])), false)
            }
        };
        match (signed, to.signed) {
            (false, true) => self.call(Function::Signed, [word]),
            (true, false) => self.call(Function::Unsigned, [word]),
            _ => word,
        }
    }
}

/// Whether it is a constant, a name, or the next value of one.
fn is_atomic(expr: &Expr) -> bool {
    matches!(expr.op(), syntax::Op::Field(_) | syntax::Op::Index | syntax::Op::Call(Function::Next))
        || expr.operands().is_empty()
}
