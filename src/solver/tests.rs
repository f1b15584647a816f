//! The bit-blaster over each kind of gates, against plain arithmetic.

use fastrand::Rng;

use super::bdd::{Bdd, Bit, Manager, Var};
use super::blast::{Blaster, Codes};
use super::clauses::Clauses;
use super::expr::{Dag, Domain, Node, NodeId, Op, Type, VarId, Variable, Word, apply, cast};
use super::propagation::Constraint;
use crate::base::Result;

const READS: [Op; 3] = [Op::Current(VarId::new(0)), Op::Current(VarId::new(1)), Op::Current(VarId::new(2))];
const CLAMPED: Type = Type::Scalar(-2, 3);

/// The equation `c = a op b`.
struct Equation {
    dag: Dag,
    op: Op,
    holds: NodeId,
}

impl Equation {
    /// One for each operator that `domain` has.
    fn all(domain: &Domain) -> Vec<Self> {
        let mut ops = vec![Op::Add, Op::Subtract, Op::Multiply, Op::Divide, Op::Remainder, Op::Equal, Op::Less];
        match domain {
            Domain::Word(_) => ops.extend([Op::BitAnd, Op::BitOr, Op::BitXor, Op::ShiftLeft, Op::ShiftRight]),
            _ => ops.push(Op::Cast),
        }
        ops.into_iter().map(|op| Self::new(op, domain)).collect()
    }

    fn new(op: Op, domain: &Domain) -> Self {
        let result = match (op, domain) {
            (Op::Equal | Op::Less, _) => Domain::Bool,
            (_, Domain::Word(_)) => domain.clone(),
            _ => Domain::Range(-81, 81),
        };
        let mut equation = Self { dag: Dag::default(), op, holds: NodeId::FALSE };
        for (read, domain) in READS.into_iter().zip([domain, domain, &result]) {
            equation.add(read, &[], domain.node_type());
            equation.dag.variables.push(Variable { name: String::new(), domain: domain.clone() });
        }
        let [a, b, c] = [0, 1, 2].map(NodeId::new);
        let value = match op {
            Op::Cast => equation.add(op, &[a], CLAMPED),
            _ => equation.add(op, &[a, b], result.node_type()),
        };
        equation.holds = equation.add(Op::Equal, &[c, value], Type::Bool);
        equation
    }

    fn add(&mut self, op: Op, operands: &[NodeId], ty: Type) -> NodeId {
        self.dag.nodes.push(Node { op, operands: operands.into(), ty });
        NodeId::new(self.dag.nodes.len() - 1)
    }

    /// The code of `c` where `a` and `b` have these codes.
    fn solution(&self, codes: [u64; 2]) -> u64 {
        let domain = &self.dag.variables[0].domain;
        let [a, b] = codes.map(|code| domain.value(code));
        let value = if self.op == Op::Cast { cast(a, CLAMPED) } else { apply(self.op, domain.node_type(), a, b) };
        self.dag.variables[2].domain.code(value).unwrap()
    }
}

fn domains(width: u32) -> [Domain; 4] {
    let [unsigned, signed] = [false, true].map(|signed| Domain::Word(Word { width, signed }));
    [Domain::Range(-9, 9), Domain::Enum(vec![-7, 0, 2, 5, 8]), unsigned, signed]
}

/// Eight bits for each variable.
struct Bytes<'a>(&'a Dag);

impl Codes<Manager> for Bytes<'_> {
    fn digits(&mut self, manager: &mut Manager, op: Op) -> Result<Vec<Bdd>> {
        let first = 8 * READS.iter().position(|&read| read == op).unwrap();
        (0..self.0.domain(op).unwrap().bits() as usize).map(|at| manager.var(Bit::new(first + at).now())).collect()
    }
}

#[test]
fn diagrams_allow_just_the_right_result_of_each_operator() {
    for domain in domains(4) {
        for equation in Equation::all(&domain) {
            let manager = Manager::new(vec![(0..24).map(Bit::new).collect()]);
            let mut blaster = Blaster::new(&equation.dag, manager, Bytes(&equation.dag));
            let holds = blaster.truth(equation.holds).unwrap().and(&blaster.valid(READS[2]).unwrap()).unwrap();
            for (a, b) in (0..=domain.last_code()).flat_map(|a| (0..=domain.last_code()).map(move |b| (a, b))) {
                let is_allowed = |c: &u64| holds.holds(|var: Var| (a | b << 8 | c << 16) >> var.bit().index() & 1 == 1);
                let allowed = Vec::from_iter((0..1 << equation.dag.variables[2].domain.bits()).filter(is_allowed));
                assert_eq!(allowed, [equation.solution([a, b])], "{:?} of {a} and {b} in {domain:?}", equation.op);
            }
        }
    }
}

#[test]
fn clauses_find_the_right_result_of_each_operator() {
    let mut rng = Rng::with_seed(0);
    for domain in domains(5).into_iter().chain(domains(64)) {
        for _ in 0..5 {
            for mut equation in Equation::all(&domain) {
                let codes = [0, rng.u32(..64)].map(|cut| rng.u64(..=domain.last_code().min(u64::MAX >> cut)));
                // The operands are pinned by clauses, as narrow intervals would fold every gate away.
                let mut goals = vec![Constraint::Is(equation.holds, true)];
                for (operand, code) in codes.into_iter().enumerate() {
                    let value = equation.add(Op::Const(domain.value(code)), &[], domain.node_type());
                    goals.push(Constraint::Is(
                        equation.add(Op::Equal, &[NodeId::new(operand), value], Type::Bool),
                        true,
                    ));
                }
                let mut clauses = Clauses::new(&equation.dag, |op| (0, equation.dag.domain(op).unwrap().last_code()));
                assert!(clauses.solve(&goals).unwrap());
                let found = READS.map(|read| clauses.code(read));
                assert_eq!(found, [codes[0], codes[1], equation.solution(codes)], "{:?} in {domain:?}", equation.op);
            }
        }
    }
}
