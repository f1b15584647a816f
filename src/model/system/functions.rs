//! The codes of a system's variables as functions of latches and inputs.

use super::definition::System;
use crate::base::{Error, HashMap, Result, budget};
use crate::solver::aig::{Aig, Signal};
use crate::solver::bit_vector::BitVector;
use crate::solver::blast::{Blaster, Codes};
use crate::solver::expr::{Domain, NodeId, Op, VarId};

/// The binary digits of a code, from the lowest.
pub type Digits = Vec<Signal>;

/// The digits of each variable and input so far.
pub(super) struct Values {
    pub current: Vec<Digits>,
    pub next: Vec<Digits>,
    inputs: Vec<Digits>,
}

impl Values {
    fn of(&mut self, op: Op) -> &mut Digits {
        match op {
            Op::Current(id) => &mut self.current[id.index()],
            Op::Next(id) => &mut self.next[id.index()],
            Op::Input(id) => &mut self.inputs[id.index()],
            _ => unreachable!("{op:?} reads no variable"),
        }
    }
}

impl Codes<Aig> for Values {
    fn digits(&mut self, _: &mut Aig, op: Op) -> Result<Digits> {
        Ok(self.of(op).clone())
    }
}

/// The digits of the only variable that is read.
impl Codes<Aig> for &[Signal] {
    fn digits(&mut self, _: &mut Aig, _: Op) -> Result<Digits> {
        Ok(self.to_vec())
    }
}

/// Makes the gates and inputs for the expressions of one system. A variable is defined before anything reads it.
pub(super) struct Functions<'a> {
    system: &'a System,
    pub blaster: Blaster<'a, Aig, Values>,
    pub inputs: Vec<Signal>,
    /// For a latch or an input that stands for a variable: how that is read, and which digit it is.
    pub digit_of: HashMap<Signal, (Op, usize)>,
    /// For each node, the last variable in the order of the assignments whose next value it reads.
    last_read: Vec<Option<(usize, VarId)>>,
}

/// Where a set has a member, and there the code of the one that the inputs choose.
type Choice = (Signal, Digits);

impl<'a> Functions<'a> {
    pub fn new(system: &'a System) -> Result<Self> {
        let mut positions = vec![None; system.variables.len()];
        for (position, id) in system.step.iter().filter_map(|rule| rule.assigns).enumerate() {
            positions[id.index()] = Some((position, id));
        }
        budget::tick(system.nodes.len())?;
        let mut last_read = Vec::new();
        for node in &system.nodes {
            let below = node.operands.iter().map(|id| last_read[id.index()]).max().flatten();
            last_read.push(if let Op::Next(id) = node.op { positions[id.index()] } else { below });
        }
        let zeros = |variables: &[super::Variable]| Vec::from_iter(variables.iter().map(|it| constant(0, &it.domain)));
        let (current, inputs) = (zeros(&system.variables), zeros(&system.inputs));
        let values = Values { next: current.clone(), current, inputs };
        Ok(Self {
            system,
            blaster: Blaster::new(system, Aig::default(), values),
            inputs: Vec::new(),
            digit_of: HashMap::default(),
            last_read,
        })
    }

    pub fn aig(&mut self) -> &mut Aig {
        &mut self.blaster.gates
    }

    pub fn truth(&mut self, id: NodeId) -> Result<Signal> {
        self.blaster.truth(id)
    }

    pub fn valid(&mut self, op: Op) -> Result<Signal> {
        self.blaster.valid(op)
    }

    pub fn digits(&mut self, op: Op) -> Digits {
        self.blaster.codes.of(op).clone()
    }

    pub fn define(&mut self, op: Op, digits: Digits) {
        *self.blaster.codes.of(op) = digits;
    }

    /// Gives a variable current digits that are to be latches.
    pub fn remember(&mut self, id: VarId) {
        let digits =
            Vec::from_iter((0..self.system.variables[id.index()].domain.bits()).map(|_| self.aig().variable()));
        self.digit_of.extend(digits.iter().enumerate().map(|(at, &latch)| (latch, (Op::Current(id), at))));
        self.define(Op::Current(id), digits);
    }

    /// Lets new inputs choose what `op` reads.
    pub fn leave_free(&mut self, op: Op) -> Result<()> {
        let domain = self.system.domain(op).ok_or_else(|| Error::internal("only a variable is left free"))?;
        let (first, digits) = (self.inputs.len(), self.any_code(domain)?);
        self.digit_of.extend(self.inputs[first..].iter().enumerate().map(|(at, &input)| (input, (op, at))));
        self.define(op, digits);
        Ok(())
    }

    fn input(&mut self) -> Signal {
        let input = self.aig().variable();
        *self.inputs.push_mut(input)
    }

    /// The code of `domain` that new inputs choose.
    pub fn any_code(&mut self, domain: &Domain) -> Result<Digits> {
        let mut digits = Vec::from_iter((0..domain.bits()).map(|_| self.input()));
        if domain.last_code().count_ones() < domain.bits() {
            // Digits that are too much for a code are one without the highest.
            let aig = self.aig();
            let end = BitVector::constant(aig, domain.last_code() + 1);
            let is_valid = BitVector::unsigned(aig, digits.clone()).less(aig, &end)?;
            digits.last_mut().into_iter().for_each(|highest| *highest = aig.and(*highest, is_valid));
        }
        Ok(digits)
    }

    pub fn either(&mut self, condition: Signal, then: &[Signal], otherwise: &[Signal]) -> Digits {
        then.iter().zip(otherwise).map(|(&then, &otherwise)| self.aig().mux(condition, then, otherwise)).collect()
    }

    /// The code of the value of a node. It is arbitrary where `domain` lacks that.
    pub fn code(&mut self, id: NodeId, domain: &Domain) -> Result<Digits> {
        match domain {
            Domain::Bool => Ok(vec![self.truth(id)?]),
            _ => self.code_by_cases(id, domain, &mut HashMap::default()),
        }
    }

    /// Each case is coded on its own, so that a constant or a copy takes no arithmetic.
    fn code_by_cases(&mut self, id: NodeId, domain: &Domain, known: &mut HashMap<NodeId, Digits>) -> Result<Digits> {
        if let Some(digits) = known.get(&id) {
            return Ok(digits.clone());
        }
        budget::tick(10 * (1 + domain.bits() as usize))?;
        let node = self.system.node(id);
        let digits = match (node.op, domain) {
            (Op::Const(value), _) => constant(domain.code(value).unwrap_or_default(), domain),
            (op, _) if self.system.domain(op) == Some(domain) => self.digits(op),
            (Op::Ite, _) => {
                let condition = self.truth(node.operands[0])?;
                let then = self.code_by_cases(node.operands[1], domain, known)?;
                let otherwise = self.code_by_cases(node.operands[2], domain, known)?;
                self.either(condition, &then, &otherwise)
            }
            (_, Domain::Enum(values)) => {
                let (number, mut digits) = (self.blaster.number(id)?, constant(0, domain));
                for (code, &value) in values.iter().enumerate() {
                    let value = BitVector::constant(self.aig(), value);
                    let is_it = number.equal(self.aig(), &value)?;
                    digits = self.either(is_it, &constant(code as u64, domain), &digits);
                }
                digits
            }
            _ => {
                let (number, lowest) = (self.blaster.number(id)?, BitVector::constant(self.aig(), domain.value(0)));
                let code = number.add(self.aig(), &lowest, true, usize::MAX)?;
                (0..domain.bits() as usize).map(|at| *code.digit(at)).collect()
            }
        };
        known.insert(id, digits.clone());
        Ok(digits)
    }

    /// The code that new inputs choose among the next values of `target` for which `set` holds. There is none if that
    /// is not made of cases, unions, single values and sets of constants, as the right side of an assignment is.
    pub fn member(&mut self, set: NodeId, target: VarId) -> Result<Option<Digits>> {
        Ok(self.choice(set, target, &mut HashMap::default())?.map(|(_, digits)| digits))
    }

    fn reads(&self, id: NodeId, target: VarId) -> bool {
        self.last_read[id.index()].is_some_and(|(_, read)| read == target)
    }

    fn choice(&mut self, set: NodeId, target: VarId, known: &mut HashMap<NodeId, Choice>) -> Result<Option<Choice>> {
        if let Some(choice) = known.get(&set) {
            return Ok(Some(choice.clone()));
        }
        let (system, node) = (self.system, self.system.node(set));
        let (domain, is_target) =
            (&system.variables[target.index()].domain, |id: NodeId| system.node(id).op == Op::Next(target));
        budget::tick(10 * (node.operands.len() + domain.bits() as usize))?;
        let (sets, conditions): (Vec<_>, Vec<_>) = node.operands.iter().partition(|&&id| self.reads(id, target));
        let mut each = |this: &mut Self, sets: &[NodeId]| {
            sets.iter().map(|&set| this.choice(set, target, known)).collect::<Result<Option<Vec<_>>>>()
        };
        let choice = match (node.op, &sets[..], &conditions[..]) {
            _ if !self.reads(set, target) => Some((self.truth(set)?, self.any_code(domain)?)),
            // A member that the domain lacks is a fault, so its code does not matter.
            (Op::Equal, &[next], &[value]) if is_target(next) => Some((Signal::TRUE, self.code(value, domain)?)),
            (Op::Or, ..) => each(self, &node.operands)?.and_then(|all| all.into_iter().reduce(|a, b| self.union(a, b))),
            (Op::Ite, ..) if !self.reads(node.operands[0], target) => {
                let condition = self.truth(node.operands[0])?;
                each(self, &node.operands[1..])?.map(|both| {
                    (self.aig().mux(condition, both[0].0, both[1].0), self.either(condition, &both[0].1, &both[1].1))
                })
            }
            (Op::And, [_], _) => {
                let conditions = conditions.iter().map(|&id| self.truth(id)).collect::<Result<Vec<_>>>()?;
                let only = each(self, &sets)?.and_then(|mut only| only.pop());
                only.map(|(exists, digits)| (self.aig().conjunction(conditions.into_iter().chain([exists])), digits))
            }
            _ => self.among_constants(set, target)?.map(|digits| (Signal::TRUE, digits)),
        };
        known.extend(choice.clone().map(|choice| (set, choice)));
        Ok(choice)
    }

    fn union(&mut self, (has_one, one): Choice, (has_other, other): Choice) -> Choice {
        let wants_one = self.input();
        let may_take_one = self.aig().or(wants_one, !has_other);
        let takes_one = self.aig().and(has_one, may_take_one);
        (self.aig().or(has_one, has_other), self.either(takes_one, &one, &other))
    }

    /// A choice from a `set` that only compares `target` with constants.
    fn among_constants(&mut self, set: NodeId, target: VarId) -> Result<Option<Digits>> {
        let (system, domain) = (self.system, &self.system.variables[target.index()].domain);
        if system.support([set])? != [Op::Next(target)] {
            return Ok(None);
        }
        let has = |aig: &mut Aig, digits: &[Signal]| {
            let mut blaster = Blaster::new(system, std::mem::take(aig), digits);
            let truth = blaster.truth(set);
            *aig = blaster.gates;
            truth
        };
        let code = |id| if let Op::Const(value) = system.node(id).op { domain.code(value) } else { None };
        // The least member is the first value, or one of the constants, or follows one.
        let bounds = system.below([set])?.into_iter().filter_map(code).chain([0]);
        let candidates = bounds.flat_map(|code| [code, code.saturating_add(1).min(domain.last_code())]);
        for member in candidates.map(|code| constant(code, domain)) {
            if has(self.aig(), &member)? != Signal::TRUE {
                continue;
            } else if *domain == Domain::Bool && has(self.aig(), &[!member[0]])? == Signal::FALSE {
                return Ok(Some(member));
            }
            let guess = self.any_code(domain)?;
            let is_member = has(self.aig(), &guess)?;
            return Ok(Some(self.either(is_member, &guess, &member)));
        }
        Ok(None)
    }
}

fn constant(code: u64, domain: &Domain) -> Digits {
    (0..domain.bits()).map(|at| Signal::constant(code >> at & 1 == 1)).collect()
}
