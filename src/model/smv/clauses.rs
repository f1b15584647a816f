//! Solves goals bit by bit with a SAT solver, for when wide variables or many inputs defeat propagation.

use super::solver::Goal;
use super::system::{Domain, NodeId, Op, System, Type, Word};
use crate::base::{HashMap, Result, budget};
use crate::solver::sat::{Lit, Sat};

/// The bits of a value as [`System`] keeps it, from the lowest.
type Bits = [Lit; 64];

/// The nodes of a system as a circuit.
pub(super) struct Circuit<'a, F> {
    system: &'a System,
    /// The first and last code that a variable may have.
    interval: F,
    sat: Sat,
    values: HashMap<NodeId, Box<Bits>>,
    codes: HashMap<Op, Box<Bits>>,
    gates: HashMap<[Lit; 3], Lit>,
}

impl<'a, F: Fn(Op) -> (u64, u64)> Circuit<'a, F> {
    pub fn new(system: &'a System, interval: F) -> Self {
        let (values, codes, gates) = Default::default();
        Self { system, interval, sat: Sat::new(), values, codes, gates }
    }

    /// Whether the goals can be met. If so, [`Self::code`] tells how.
    pub fn solve(&mut self, goals: &[Goal]) -> Result<bool> {
        for &goal in goals {
            let clause = match goal {
                Goal::Is(id, wanted) => [self.truth(id)? ^ !wanted; 2],
                Goal::Passes(test) => [self.truth(test.holds)?, self.truth(test.fails)?],
            };
            self.sat.require(clause);
        }
        Ok(self.sat.solve(&[])?)
    }

    /// The code of the variable that `op` reads, in the solution.
    pub fn code(&self, op: Op) -> u64 {
        let read = |bits: &Bits| bits.iter().rfold(0, |code, &bit| code << 1 | u64::from(self.sat.is_true(bit)));
        self.codes.get(&op).map_or((self.interval)(op).0, |bits| read(bits))
    }

    fn truth(&mut self, id: NodeId) -> Result<Lit> {
        // What is below comes first, so that the recursion keeps no bits on the stack.
        if !self.values.contains_key(&id) {
            let node = self.system.node(id);
            node.operands.iter().try_for_each(|&operand| self.truth(operand).map(drop))?;
            self.add(id)?;
        }
        Ok(self.values[&id][0])
    }

    #[inline(never)]
    fn add(&mut self, id: NodeId) -> Result<()> {
        let (node, gates) = (self.system.node(id), self.gates.len());
        let operands: Vec<Bits> = node.operands.iter().map(|operand| *self.values[operand]).collect();
        let operand_type = node.operands.first().map(|&operand| self.system.node(operand).ty);
        let is_signed = !matches!(operand_type, Some(Type::Word(Word { signed: false, .. })));
        let (zero, lowest) = (self.constant(0), operands.iter().map(|bits| bits[0]));
        let flag = |bit| std::array::from_fn(|at| if at == 0 { bit } else { zero[0] });
        let word = match node.ty {
            Type::Bool => Word { width: 1, signed: false },
            Type::Scalar(low, high) => Word { width: 65 - (!low).max(high).leading_zeros(), signed: true },
            Type::Word(word) => word,
        };
        let width = word.width as usize;
        let mut bits = match (node.op, &operands[..]) {
            (Op::Const(value), _) => self.constant(value),
            (Op::Fault(_), _) => self.constant(1),
            (Op::Not, [operand]) => flag(!operand[0]),
            (Op::And, _) => flag(!self.sat.or(lowest.map(|bit| !bit))),
            (Op::Or, _) => flag(self.sat.or(lowest)),
            (Op::Ite, [test, then, other]) => self.choose(test[0], then, other),
            (Op::Equal, [a, b]) => flag(self.equal(a, b)),
            (Op::Less, [a, b]) => flag(self.less(a, b, is_signed)),
            (Op::Add, [a, b]) => self.sum(a, b, false, width),
            (Op::Subtract, [a, b]) => self.sum(a, b, true, width),
            (Op::Multiply, [a, b]) => (0..width).fold(zero, |product, at| {
                let term = self.choose(b[at], &shifted(a, -(at as i32), zero[0]), &zero);
                self.sum(&product, &term, false, width)
            }),
            (Op::Divide | Op::Remainder, [a, b]) => self.divide(a, b, is_signed)[usize::from(node.op == Op::Remainder)],
            (Op::BitAnd, [a, b]) => std::array::from_fn(|at| self.ite(a[at], b[at], a[at])),
            (Op::BitOr, [a, b]) => std::array::from_fn(|at| self.ite(a[at], a[at], b[at])),
            (Op::BitXor, [a, b]) => std::array::from_fn(|at| self.ite(a[at], !b[at], b[at])),
            (Op::ShiftLeft | Op::ShiftRight, [a, b]) => {
                let fill = if node.op == Op::ShiftRight && is_signed { a[63] } else { zero[0] };
                (0..word.width as i32).fold([fill; 64], |rest, by| {
                    let is_by = self.equal(b, &self.constant(by.into()));
                    self.choose(is_by, &shifted(a, if node.op == Op::ShiftLeft { -by } else { by }, fill), &rest)
                })
            }
            (Op::Cast, [a]) if let Type::Scalar(low, high) = node.ty => {
                let [low, high] = [low, high].map(|bound| self.constant(bound));
                let (is_below, is_above) = (self.less(a, &low, true), self.less(&high, a, true));
                let raised = self.choose(is_below, &low, a);
                self.choose(is_above, &high, &raised)
            }
            (Op::Cast, [a]) => *a,
            (op, _) => self.variable(op),
        };
        let sign = if word.signed { bits[width - 1] } else { zero[0] };
        bits[width..].fill(sign);
        self.values.insert(id, Box::new(bits));
        Ok(budget::tick(30 + 30 * (self.gates.len() - gates))?)
    }

    fn variable(&mut self, op: Op) -> Bits {
        let (domain, (first, last)) = (self.system.domain(op).unwrap_or(&Domain::Bool), (self.interval)(op));
        if first == last {
            return self.constant(domain.value(first));
        }
        let mut code = self.constant(0);
        code[..domain.bits() as usize].fill_with(|| self.sat.variable());
        let [first, last] = [first, last].map(|end| self.constant(end as i64));
        for is_outside in [self.less(&code, &first, false), self.less(&last, &code, false)] {
            self.sat.require([!is_outside]);
        }
        self.codes.insert(op, Box::new(code));
        match domain {
            Domain::Bool | Domain::Word(_) => code,
            Domain::Range(low, _) => self.sum(&code, &self.constant(*low), false, 64),
            Domain::Enum(values) => (0..).zip(values).fold(self.constant(values[0]), |rest, (index, &value)| {
                let is_it = self.equal(&code, &self.constant(index));
                self.choose(is_it, &self.constant(value), &rest)
            }),
        }
    }

    fn constant(&self, value: i64) -> Bits {
        std::array::from_fn(|at| self.sat.truth ^ (value >> at & 1 == 0))
    }

    fn ite(&mut self, test: Lit, then: Lit, other: Lit) -> Lit {
        let truth = self.sat.truth;
        let given = |branch: Lit, test: Lit| if branch.var() == test.var() { truth ^ (branch != test) } else { branch };
        if test.var() == truth.var() || then == other {
            return if test == truth { then } else { other };
        }
        match (given(then, test), given(other, !test)) {
            (then, other) if then == other => then,
            (then, other) if then.var() == truth.var() && other == !then => test ^ (then != truth),
            (then, other) => *self.gates.entry([test, then, other]).or_insert_with(|| {
                let gate = self.sat.variable();
                for (excuse, branch) in [(!test, then), (test, other)] {
                    self.sat.require([excuse, !branch, gate]);
                    self.sat.require([excuse, branch, !gate]);
                }
                gate
            }),
        }
    }

    fn choose(&mut self, test: Lit, then: &Bits, other: &Bits) -> Bits {
        std::array::from_fn(|at| self.ite(test, then[at], other[at]))
    }

    fn equal(&mut self, a: &Bits, b: &Bits) -> Lit {
        let differences: Bits = std::array::from_fn(|at| self.ite(a[at], !b[at], b[at]));
        !self.sat.or(differences)
    }

    fn less(&mut self, a: &Bits, b: &Bits, is_signed: bool) -> Lit {
        (0..64).fold(!self.sat.truth, |less, at| {
            let differ = self.ite(a[at], !b[at], b[at]);
            self.ite(differ, if is_signed && at == 63 { a[at] } else { b[at] }, less)
        })
    }

    /// The sum or the difference, right in its lowest `width` bits.
    fn sum(&mut self, a: &Bits, b: &Bits, subtract: bool, width: usize) -> Bits {
        let (mut result, mut carry) = (*a, self.sat.truth ^ !subtract);
        for at in 0..width {
            let differ = self.ite(a[at], b[at] ^ !subtract, b[at] ^ subtract);
            (result[at], carry) = (self.ite(differ, !carry, carry), self.ite(differ, carry, a[at]));
        }
        result
    }

    fn negated_if(&mut self, test: Lit, value: &Bits) -> Bits {
        let negated = self.sum(&self.constant(0), value, true, 64);
        self.choose(test, &negated, value)
    }

    /// The quotient and the remainder.
    fn divide(&mut self, a: &Bits, b: &Bits, is_signed: bool) -> [Bits; 2] {
        let zero = self.constant(0);
        let [a_sign, b_sign] = [a, b].map(|bits| if is_signed { bits[63] } else { zero[0] });
        let (dividend, divisor) = (self.negated_if(a_sign, a), self.negated_if(b_sign, b));
        let (mut quotient, mut rest) = (zero, zero);
        for at in (0..64).rev() {
            rest = shifted(&rest, -1, dividend[at]);
            quotient[at] = !self.less(&rest, &divisor, false);
            let reduced = self.sum(&rest, &divisor, true, 64 - at);
            rest = self.choose(quotient[at], &reduced, &rest);
        }
        let (by_zero, signs_differ) = (self.equal(b, &zero), self.ite(a_sign, !b_sign, b_sign));
        [self.negated_if(signs_differ, &quotient), self.negated_if(a_sign, &rest)]
            .map(|it| self.choose(by_zero, &zero, &it))
    }
}

/// The bits moved towards the low end, or for a negative amount away from it.
fn shifted(bits: &Bits, by: i32, fill: Lit) -> Bits {
    std::array::from_fn(|at| {
        at.checked_add_signed(by as isize).and_then(|from| bits.get(from)).copied().unwrap_or(fill)
    })
}

#[cfg(test)]
mod tests {
    use super::super::Model;
    use super::super::point::Point;
    use super::*;
    use crate::base::Source;
    use crate::model::smv::system::VarId;

    /// With the operands pinned by clauses, the circuit must find the one result that plain evaluation accepts.
    #[test]
    fn each_operator_agrees_with_plain_evaluation() {
        let on_numbers = ["a + b", "a - b", "a * b", "a / b", "a mod b", "min(a, b)"];
        let on_words = ["a & b", "a | !b", "a xor b", "a << toint(b[1:0])", "a >> toint(b[1:0])"];
        let mut rng = fastrand::Rng::with_seed(0);
        for ty in ["-9..9", "{-7, 0, 2, 5}", "word[5]", "signed word[5]", "word[64]", "signed word[64]"] {
            let is_word = ty.contains("word");
            for expression in on_numbers.iter().chain(on_words.iter().filter(|_| is_word)) {
                let result = if is_word { ty } else { "-99..99" };
                let text = format!("MODULE main VAR a : {ty}; b : {ty}; c : {result}; INIT c = ({expression})");
                let model = Model::parse(&Source::new("m", text)).unwrap();
                let (system, holds) = (model.system(), model.system().initial[0].test.holds);
                for _ in 0..6 {
                    let mut circuit = Circuit::new(system, |op| (0, system.domain(op).unwrap().last_code()));
                    let goal = circuit.truth(holds).unwrap();
                    let mut assumed = vec![goal];
                    for op in [0, 1].map(|index| Op::Current(VarId::new(index))) {
                        let code = circuit.constant(rng.u64(..=system.domain(op).unwrap().last_code()) as i64);
                        assumed.extend(
                            circuit.codes[&op].iter().zip(code).map(|(&bit, is)| bit ^ (is != circuit.sat.truth)),
                        );
                    }
                    assert!(circuit.sat.solve(&assumed).unwrap(), "{expression} of {ty}");
                    let code = |index| circuit.code(Op::Current(VarId::new(index)));
                    let values = [0, 1, 2].map(|index| system.variables[index].domain.value(code(index)));
                    assert!(Point::new(system, &values, &[], &[]).is_true(holds), "{expression} of {ty}: {values:?}");
                }
            }
        }
    }
}
