//! Turns the tests of a case into straight-line code over columns, with a row for each state and each choice so far.
//!
//! An unknown that a test defines is one more column. One that has a choice forks the rows, which starts a new *stage*.
//! Each node is worked out in the first stage that can, where the rows are fewest.

use super::packing::{Field, Packing};
use crate::base::{HashMap, Result, budget};
use crate::model::system::{Builder, Domain, FIRST_SYMBOL, NodeId, Op, Substitution, Test, Type, VarId};

/// Integers lie below this, and symbolic constants from here on, so that a value takes 32 bits.
const FIRST_NARROW_SYMBOL: i64 = 1 << 30;
/// The most values of an unknown that are tried one by one.
const MOST_VALUES: u64 = 128;
/// The most rows that one may fork into before a test tells which are wanted.
const MOST_GUESSES: u64 = 256;

/// The number of a column. A Boolean is 0 or -1 there.
pub(super) type Column = usize;

pub(super) enum Instruction {
    Constant(i32),
    /// A variable of the current state.
    Load(Field),
    /// The operand, which is of an earlier stage.
    Fetch(usize),
    /// An operator, with the types of its first operand and of its result.
    Apply(Op, Type, Type),
    /// Gives up if the operand holds in some row, as something may go wrong there.
    Suspect,
    /// Starts the next stage. The operands are guards and values in turn, and a row goes on with each value whose
    /// guard holds.
    Fork,
    /// The operand is the next value of a variable.
    Store(Field),
}

pub(super) struct Step {
    pub instruction: Instruction,
    pub operands: Vec<Column>,
    pub result: Column,
}

pub(super) struct Program {
    pub steps: Vec<Step>,
    pub columns: usize,
}

/// What a column holds for `value`.
pub(super) fn narrow(value: i64) -> i32 {
    (if value >= FIRST_SYMBOL { value - FIRST_SYMBOL + FIRST_NARROW_SYMBOL } else { value }) as i32
}

/// The scalar that a column stands for.
pub(super) fn widen(value: i32) -> i64 {
    let value = i64::from(value);
    if value >= FIRST_NARROW_SYMBOL { value - FIRST_NARROW_SYMBOL + FIRST_SYMBOL } else { value }
}

/// Guards, each with the value that an unknown may have where it holds.
type Choices = Vec<(NodeId, NodeId)>;

struct Compiler<'a> {
    nodes: &'a mut Builder,
    packing: &'a Packing,
    /// The steps of each stage. The fork that starts one is its first.
    stages: Vec<Vec<Step>>,
    columns: usize,
    /// The first stage that has each node, and its column in the stages that have asked for it.
    first: HashMap<NodeId, usize>,
    placed: HashMap<(NodeId, usize), Column>,
    /// Whether all values so far fit in a column.
    fits: bool,
}

impl Program {
    /// One that leaves a row for each solution of `tests`, and stores the variables `written`. None if it would take
    /// too many guesses, or values that are too wide.
    pub fn new(nodes: &mut Builder, packing: &Packing, tests: &[Test], written: &[VarId]) -> Result<Option<Self>> {
        let (first, placed) = Default::default();
        let mut compiler = Compiler { nodes, packing, stages: vec![Vec::new()], columns: 0, first, placed, fits: true };
        if !compiler.solve(tests)? {
            return Ok(None);
        }
        let unknowns = Vec::from_iter(written.iter().map(|&it| compiler.nodes.variable(Op::Next(it))));
        for &unknown in &unknowns {
            if !compiler.first.contains_key(&unknown) && !compiler.try_each(unknown, NodeId::TRUE)? {
                return Ok(None);
            }
        }
        for (&variable, unknown) in written.iter().zip(unknowns) {
            let value = compiler.column(unknown, compiler.stages.len() - 1)?;
            compiler.emit(compiler.stages.len() - 1, Instruction::Store(packing.field(variable).clone()), vec![value]);
        }
        Ok(compiler.fits.then(|| Self::reusing_columns(compiler.stages.into_iter().flatten().collect())))
    }

    /// Renumbers the columns of `steps`, so that those in use stay in the cache.
    fn reusing_columns(mut steps: Vec<Step>) -> Self {
        let (mut numbers, mut free, mut columns) = (vec![None; steps.len()], Vec::new(), 0);
        for Step { operands, result, .. } in steps.iter_mut().rev() {
            for column in [&mut *result].into_iter().chain(operands) {
                *column = *numbers[*column].get_or_insert_with(|| {
                    free.pop().unwrap_or_else(|| {
                        columns += 1;
                        columns - 1
                    })
                });
            }
            free.push(*result);
        }
        Self { steps, columns }
    }
}

impl Compiler<'_> {
    /// The unknowns below `roots` that have no column yet.
    fn open(&self, roots: impl IntoIterator<Item = NodeId>) -> Result<Vec<NodeId>> {
        let is_unknown = |id: &NodeId| matches!(self.nodes.node(*id).op, Op::Next(_) | Op::Input(_));
        let mut below = self.nodes.system.below(roots)?;
        below.retain(|id| is_unknown(id) && !self.first.contains_key(id));
        Ok(below)
    }

    fn domain(&self, unknown: NodeId) -> Domain {
        self.nodes.system.domain(self.nodes.node(unknown).op).cloned().unwrap_or(Domain::Bool)
    }

    fn solve(&mut self, tests: &[Test]) -> Result<bool> {
        let pending = tests.iter().map(|test| Ok((*test, self.open([test.holds, test.fails])?)));
        let (mut pending, mut guesses) = (pending.collect::<Result<Vec<_>>>()?, 1_u64);
        while let Some(index) = (0..pending.len()).min_by_key(|&index| pending[index].1.len()) {
            budget::tick(pending.len())?;
            let (Test { holds, fails }, open) = &pending[index];
            let is_solved = match open[..] {
                [] => self.suspect(*fails).and_then(|()| self.fork(None, &[(*holds, NodeId::FALSE)])).map(|()| true)?,
                [unknown] if self.open([*fails])?.is_empty() => {
                    self.suspect(*fails)?;
                    match self.choices(*holds, unknown, &mut HashMap::default())? {
                        Some(choices) => {
                            let choices = self.in_domain(choices, unknown, *fails != NodeId::FALSE)?;
                            self.fork(Some(unknown), &choices).map(|()| true)?
                        }
                        None => self.try_each(unknown, *holds)?,
                    }
                }
                _ => {
                    let is_input = |id: &&NodeId| matches!(self.nodes.node(**id).op, Op::Input(_));
                    let unknown = *open.iter().find(is_input).unwrap_or(&open[0]);
                    guesses = guesses.saturating_mul(self.domain(unknown).last_code().saturating_add(1));
                    if guesses > MOST_GUESSES || !self.try_each(unknown, NodeId::TRUE)? {
                        return Ok(false);
                    }
                    pending.push(pending[index].clone());
                    true
                }
            };
            if !is_solved {
                return Ok(false);
            }
            pending.remove(index);
            pending.iter_mut().for_each(|(_, open)| open.retain(|unknown| !self.first.contains_key(unknown)));
        }
        Ok(true)
    }

    /// The values of `unknown` that meet `test`, if it names them, as an assignment does.
    fn choices(
        &mut self,
        test: NodeId,
        unknown: NodeId,
        done: &mut HashMap<NodeId, Choices>,
    ) -> Result<Option<Choices>> {
        if let Some(choices) = done.get(&test) {
            return Ok(Some(choices.clone()));
        }
        let node = self.nodes.node(test).clone();
        let (mut open, mut known) = (Vec::new(), Vec::new());
        for &operand in &node.operands {
            if self.open([operand])?.is_empty() { known.push(operand) } else { open.push(operand) }
        }
        let mut inner = |this: &mut Self, parts: &[NodeId]| {
            parts.iter().map(|&part| this.choices(part, unknown, done)).collect::<Result<Option<Vec<_>>>>()
        };
        let choices = match (node.op, &open[..], &known[..]) {
            (Op::Const(0), ..) => Some(Vec::new()),
            _ if test == unknown => Some(vec![(NodeId::TRUE, NodeId::TRUE)]),
            (Op::Not, &[only], _) if only == unknown => Some(vec![(NodeId::TRUE, NodeId::FALSE)]),
            (Op::Equal, &[side], &[value]) if side == unknown => Some(vec![(NodeId::TRUE, value)]),
            (Op::Or, _, []) => inner(self, &open)?.map(|parts| parts.concat()),
            (Op::And, [_], _) => inner(self, &open)?.map(|parts| {
                let guarded = |&(guard, value)| (self.nodes.and(known.iter().copied().chain([guard])), value);
                parts[0].iter().map(guarded).collect()
            }),
            (Op::Ite, _, &[condition, ..]) if condition == node.operands[0] => {
                inner(self, &node.operands[1..])?.map(|parts| {
                    let pair = |index: usize| {
                        let [then, other] = [0, 1].map(|branch| parts[branch].get(index).copied());
                        let value = then.or(other).map_or(NodeId::FALSE, |(_, value)| value);
                        let [then, other] = [then, other].map(|choice| choice.unwrap_or((NodeId::FALSE, value)));
                        (self.nodes.ite(condition, then.0, other.0), self.nodes.ite(condition, then.1, other.1))
                    };
                    (0..parts[0].len().max(parts[1].len())).map(pair).collect()
                })
            }
            _ => None,
        };
        let choices =
            choices.filter(|choices| choices.len() as u64 <= self.domain(unknown).last_code().min(MOST_VALUES) + 1);
        done.extend(choices.clone().map(|choices| (test, choices)));
        Ok(choices)
    }

    /// `choices`, but for values that `unknown` cannot have. In a test that `may_fail`, such a value is likely to be why,
    /// so it is left to the solver, and the rows need no fork.
    fn in_domain(&mut self, mut choices: Choices, unknown: NodeId, may_fail: bool) -> Result<Choices> {
        let (domain, mut done) = (self.domain(unknown), Substitution::default());
        for (guard, value) in &mut choices {
            let inside = self.nodes.lies_in(*value, &domain, &mut done);
            if may_fail {
                let outside = self.nodes.not(inside);
                let strays = self.nodes.and([*guard, outside]);
                self.suspect(strays)?;
            } else {
                *guard = self.nodes.and([*guard, inside]);
            }
        }
        Ok(choices)
    }

    /// Forks by each value of `unknown` that meets `test`, unless it has too many.
    fn try_each(&mut self, unknown: NodeId, test: NodeId) -> Result<bool> {
        let (domain, op, mut choices) = (self.domain(unknown), self.nodes.node(unknown).op, Vec::new());
        if domain.last_code() >= MOST_VALUES {
            return Ok(false);
        }
        for code in 0..=domain.last_code() {
            let (value, mut done) =
                (self.nodes.constant(domain.value(code), domain.node_type()), Substitution::default());
            choices.push((self.nodes.substitute(test, &|_, leaf| (leaf == op).then_some(value), &mut done), value));
            budget::tick(5 + 8 * done.len())?;
        }
        self.fork(Some(unknown), &choices).map(|()| true)
    }

    fn suspect(&mut self, fails: NodeId) -> Result<()> {
        if fails != NodeId::FALSE {
            let operand = self.column(fails, self.stages.len() - 1)?;
            self.emit(self.stages.len() - 1, Instruction::Suspect, vec![operand]);
        }
        Ok(())
    }

    /// Goes on with each of `choices`, which is then the value of any `unknown`.
    fn fork(&mut self, unknown: Option<NodeId>, choices: &[(NodeId, NodeId)]) -> Result<()> {
        let (mut stage, mut operands) = (self.stages.len() - 1, Vec::new());
        let column = if let [(NodeId::TRUE, value)] = *choices {
            stage = self.stage(value)?;
            self.column(value, stage)?
        } else {
            for (index, &(guard, value)) in choices.iter().enumerate().filter(|(_, it)| it.0 != NodeId::FALSE) {
                let mut terms = vec![guard];
                for &(earlier, its_value) in &choices[..index] {
                    let is_same = self.nodes.binary(Op::Equal, value, its_value);
                    let is_repeat = self.nodes.and([earlier, is_same]);
                    terms.push(self.nodes.not(is_repeat));
                }
                budget::tick(10 * terms.len())?;
                let guard = self.nodes.and(terms);
                operands.extend([self.column(guard, stage)?, self.column(value, stage)?]);
            }
            self.stages.push(Vec::new());
            stage += 1;
            self.emit(stage, Instruction::Fork, operands)
        };
        if let Some(unknown) = unknown {
            self.first.insert(unknown, stage);
            self.placed.insert((unknown, stage), column);
        }
        Ok(())
    }

    fn emit(&mut self, stage: usize, instruction: Instruction, operands: Vec<Column>) -> Column {
        self.stages[stage].push(Step { instruction, operands, result: self.columns });
        self.columns += 1;
        self.columns - 1
    }

    /// The first stage that has all the unknowns of a node.
    fn stage(&mut self, id: NodeId) -> Result<usize> {
        if let Some(&stage) = self.first.get(&id) {
            return Ok(stage);
        }
        budget::tick(5)?;
        let operands = self.nodes.node(id).operands.clone();
        let stage = operands.iter().try_fold(0, |latest, &operand| self.stage(operand).map(|it| it.max(latest)))?;
        self.first.insert(id, stage);
        Ok(stage)
    }

    fn column(&mut self, id: NodeId, stage: usize) -> Result<Column> {
        if let Some(&column) = self.placed.get(&(id, stage)) {
            return Ok(column);
        }
        budget::tick(15)?;
        let (node, first) = (self.nodes.node(id).clone(), self.stage(id)?);
        let fits = |value: i64| value.abs() < FIRST_NARROW_SYMBOL || value >= FIRST_SYMBOL;
        self.fits &= match (node.ty, self.nodes.system.domain(node.op)) {
            (_, Some(Domain::Enum(values))) => values.iter().all(|&value| fits(value)),
            (Type::Scalar(low, high), _) if matches!(node.op, Op::Const(_) | Op::Ite) => fits(low) && fits(high),
            (Type::Scalar(low, high), _) => low > -FIRST_NARROW_SYMBOL && high < FIRST_NARROW_SYMBOL,
            (Type::Word(word), _) => word.width < 30,
            (ty, _) => ty == Type::Bool,
        };
        let (instruction, operands) = match node.op {
            Op::Const(value) => {
                (Instruction::Constant(if node.ty == Type::Bool { -value as i32 } else { narrow(value) }), vec![])
            }
            Op::Fault(_) => (Instruction::Constant(-1), vec![]),
            _ if first < stage => (Instruction::Fetch(first), vec![self.column(id, first)?]),
            Op::Current(variable) => (Instruction::Load(self.packing.field(variable).clone()), vec![]),
            op => {
                let operands =
                    node.operands.iter().map(|&operand| self.column(operand, stage)).collect::<Result<_>>()?;
                (Instruction::Apply(op, self.nodes.node(node.operands[0]).ty, node.ty), operands)
            }
        };
        let column = self.emit(stage, instruction, operands);
        self.placed.insert((id, stage), column);
        Ok(column)
    }
}
