//! The steps from a configuration. A statement is run once for each way that its choices can go, so the code reads as
//! a plain interpreter. A test of an integer that is no constant is a choice, and becomes a guard.

use super::memory::{
    Cell, Configuration, End, Memory, Object, Place, Pointer, SEGMENT_LENGTH, SEGMENT_LINK, Scalar, Status,
};
use super::program::{Expr, Instruction, MAX_INTEGER_COST, Operator, Program, Sort};
use crate::base::{Error, Result, Stop, budget};
use crate::solver::arithmetic::{Formula, Int, Linear, Variable};

/// What an exact step tries for an operand of a product or of bits, where that is no constant.
const TRIED_OPERANDS: [i64; 5] = [0, 1, 2, 3, -1];

/// The greatest divisor whose remainders are told apart.
pub(super) const FEW_REMAINDERS: usize = 4;

/// What is done about that which linear terms do not express.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Each step is one of the program's, and some may be left out.
    Exact,
    /// None is left out, and there may be more. An index that is no constant is followed only into an array of integers
    /// of up to this length.
    Covering { array: usize },
}

/// One way for a statement to go.
#[derive(Clone)]
pub(super) struct Transition {
    pub guard: Formula,
    pub target: Configuration,
    /// The first variable after those that stand for the integers which it has chosen.
    pub fresh: usize,
    /// Whether it stands for only some of the steps that go its way.
    pub is_partial: bool,
    /// The slots of variables that it counts up or down.
    pub counted: Vec<Place>,
}

impl Program {
    /// The steps from `from`, or with none, to the first statement. The variables from `fresh` on are not in use.
    /// A guard may be one that nothing meets.
    pub(super) fn steps(&self, from: Option<&Configuration>, mode: Mode, fresh: usize) -> Result<Vec<Transition>> {
        let (mut found, mut choices, empty) = (Vec::new(), Vec::new(), Memory::default());
        if from.is_some_and(|from| from.status.end.is_some()) {
            return Ok(found);
        }
        let (at, memory) = from.map_or((self.entry, &empty), |from| (from.status.at + 1, &from.memory));
        loop {
            budget::tick(60 + 15 * memory.slots.len())?;
            let (memory, guard) = (memory.clone(), Vec::new());
            let mut run = Execution {
                program: self,
                mode,
                at,
                memory,
                guard,
                fresh,
                is_partial: false,
                counted: Vec::new(),
                choices,
                made: 0,
            };
            let end = match run.statement() {
                Ok(()) => None,
                Err(Halt::End(end)) => Some(end),
                Err(Halt::Error(error)) => return Err(error),
            };
            run.memory.leave_scopes(self, run.at);
            let has_leaked = run.memory.collect();
            let at = from.filter(|_| end.is_some()).map_or(run.at, |from| from.status.at);
            let target = Configuration { status: Status { at, has_leaked, end }, memory: run.memory };
            found.push(Transition {
                guard: Formula::all(run.guard),
                target,
                fresh: run.fresh,
                is_partial: run.is_partial,
                counted: run.counted,
            });
            choices = run.choices;
            while choices.pop_if(|(chosen, count)| *chosen + 1 == *count).is_some() {}
            let Some(last) = choices.last_mut() else { return Ok(found) };
            last.0 += 1;
        }
    }
}

/// Why a statement does not come to the next.
enum Halt {
    End(End),
    Error(Error),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Error(stop.into())
    }
}

/// What an expression comes to.
enum Value {
    Known(Scalar),
    /// A pointer that was never set or leads nowhere, with what following it would be.
    Wild(End),
}

/// The slots that an access may reach.
enum Access {
    Slot(Place),
    /// Some one of so many integers from there on.
    Among(Place, usize),
}

struct Execution<'a> {
    program: &'a Program,
    mode: Mode,
    at: usize,
    memory: Memory,
    guard: Vec<Formula>,
    fresh: usize,
    is_partial: bool,
    counted: Vec<Place>,
    /// Each choice of this run with the number of its options, and how many of them have been made.
    choices: Vec<(usize, usize)>,
    made: usize,
}

impl Execution<'_> {
    fn choose(&mut self, options: usize) -> usize {
        if self.made == self.choices.len() {
            self.choices.push((0, options));
        }
        self.made += 1;
        self.choices[self.made - 1].0
    }

    fn decide(&mut self, test: Formula) -> bool {
        let known = test.as_constant().or_else(|| self.guard.contains(&test).then_some(true));
        known.or_else(|| self.guard.contains(&!&test).then_some(false)).unwrap_or_else(|| {
            let holds = self.choose(2) == 1;
            self.guard.push(if holds { test } else { !test });
            holds
        })
    }

    fn any(&mut self, sort: Sort) -> Linear {
        if sort == Sort::Boolean {
            return self.choose(2).into();
        }
        let term = Linear::from(Variable::new(self.fresh));
        self.fresh += 1;
        self.guard.extend((sort == Sort::Natural).then(|| Formula::at_least(&term, 0)));
        term
    }

    /// Any value for a slot that has none. An unsigned one that was forgotten may have gone below 0.
    fn unknown(&mut self, sort: Sort) -> Linear {
        self.any(if sort == Sort::Natural && self.mode != Mode::Exact { Sort::Integer } else { sort })
    }

    /// Runs up to the start of the next statement.
    fn statement(&mut self) -> Result<(), Halt> {
        loop {
            budget::tick(10)?;
            let mut next = self.at + 1;
            match &self.program.code[self.at] {
                Instruction::Statement(..) => return Ok(()),
                Instruction::Store(address, value) => {
                    let counts = matches!(value, Expr::Apply(Operator::Add | Operator::Subtract, it) if matches!(it[0], Expr::Load(..)));
                    let value = if let Value::Known(value) = self.value(value)? { Some(value) } else { None };
                    match self.access(address, matches!(value, Some(Scalar::Integer(_))))? {
                        Access::Slot(place) => {
                            self.counted.extend((counts && matches!(place.0, Object::Variable(_))).then_some(place));
                            self.memory.set(place, value);
                        }
                        Access::Among((object, first), count) => {
                            self.memory.slots.retain(|it, _| it.0 != object || !(first..first + count).contains(&it.1));
                        }
                    }
                }
                Instruction::Forget(variable) => self.memory.empty(Object::Variable(*variable)),
                Instruction::Leave => self.memory.leave_scopes(self.program, self.at),
                Instruction::Clear(address) => self.clear(address)?,
                &Instruction::Allocate { variable, layout, length } => {
                    let pointer = Pointer { length, ..Pointer::to(self.memory.add(Cell::Live(layout))) };
                    self.memory.set((Object::Variable(variable), 0), Some(Scalar::Pointer(pointer)));
                }
                Instruction::Free(address) => self.free(address)?,
                Instruction::Evaluate(expr) => _ = self.value(expr)?,
                Instruction::Branch(test, targets) => {
                    let is_zero = Formula::zero(self.integer(test)?);
                    next = targets[usize::from(self.decide(is_zero))];
                }
                Instruction::Jump(target) => next = *target,
                Instruction::Fail => return Err(Halt::End(End::Assertion)),
                Instruction::Exit => return Err(Halt::End(End::Exit)),
            }
            self.at = next;
        }
    }

    fn clear(&mut self, address: &Expr) -> Result<(), Halt> {
        let address = self.value(address)?;
        let (object, _) = self.follow(address)?;
        let layout = match object {
            Object::Variable(variable) => self.program.variables[variable].layout,
            Object::Cell(cell) if let Cell::Live(layout) = self.memory.cells[cell] => layout,
            Object::Cell(_) => return Err(Halt::Error(Error::internal("a cell that is not new is cleared"))),
        };
        for (index, slot) in self.program.layouts[layout].0.iter().enumerate() {
            budget::tick(10)?;
            let zero = |sort| if sort == Sort::Pointer { Scalar::Null } else { Scalar::Integer(0.into()) };
            self.memory.set((object, index), slot.sort.map(zero));
        }
        Ok(())
    }

    fn free(&mut self, address: &Expr) -> Result<(), Halt> {
        match self.value(address)? {
            Value::Known(Scalar::Null) => Ok(()),
            Value::Known(Scalar::Pointer(Pointer { place: (object @ Object::Cell(cell), 0), .. })) => {
                if std::mem::replace(&mut self.memory.cells[cell], Cell::Freed) == Cell::Freed {
                    return Err(Halt::End(End::DoubleFree));
                }
                self.memory.empty(object);
                Ok(())
            }
            _ => Err(Halt::End(End::InvalidFree)),
        }
    }

    /// The place that `address` leads to.
    fn follow(&self, address: Value) -> Result<Place, Halt> {
        Err(Halt::End(match address {
            Value::Known(Scalar::Pointer(Pointer { place, index, length })) => match place.0 {
                Object::Cell(cell) if self.memory.cells[cell] == Cell::Freed => End::FreedCell,
                _ if index == length => End::OutOfBounds,
                _ => return Ok(place),
            },
            Value::Known(_) => End::NullPointer,
            Value::Wild(end) => end,
        }))
    }

    /// What a load or a store at `address` reaches.
    fn access(&mut self, address: &Expr, is_integer: bool) -> Result<Access, Halt> {
        let (Expr::Element { start, index, stride: 1 }, Mode::Covering { array }, true) =
            (address, self.mode, is_integer)
        else {
            let address = self.value(address)?;
            return self.follow(address).map(Access::Slot);
        };
        let (start, index) = (self.value(start)?, self.integer(index)?);
        match start {
            Value::Known(Scalar::Pointer(pointer)) if pointer.length > array && index.as_constant().is_none() => {
                if !self.is_below(&index.plus(pointer.index), pointer.length) {
                    return Err(Halt::End(End::OutOfBounds));
                }
                let first = Pointer { place: (pointer.place.0, pointer.place.1 - pointer.index), index: 0, ..pointer };
                Ok(Access::Among(self.follow(Value::Known(Scalar::Pointer(first)))?, pointer.length))
            }
            _ => {
                let element = self.element(start, index, 1);
                self.follow(element).map(Access::Slot)
            }
        }
    }

    /// Whether `index` is one of the first `count` natural numbers.
    fn is_below(&mut self, index: &Linear, count: usize) -> bool {
        self.decide(Formula::at_least(index, 0)) && self.decide(Formula::less(index, count))
    }

    fn element(&mut self, start: Value, distance: Linear, stride: usize) -> Value {
        let pointer = match start {
            Value::Known(Scalar::Pointer(pointer)) => pointer,
            Value::Known(_) => return Value::Wild(End::NullPointer),
            wild => return wild,
        };
        let wanted = distance.plus(pointer.index);
        if !self.is_below(&wanted, pointer.length + 1) {
            return Value::Wild(End::OutOfBounds);
        }
        let index = wanted.as_constant().and_then(Int::to_usize).unwrap_or_else(|| self.choose(pointer.length + 1));
        self.guard.push(Formula::equal(wanted, index));
        let place = (pointer.place.0, pointer.place.1 + index * stride - pointer.index * stride);
        Value::Known(Scalar::Pointer(Pointer { place, index, ..pointer }))
    }

    fn integer(&mut self, expr: &Expr) -> Result<Linear, Halt> {
        match self.value(expr)? {
            Value::Known(Scalar::Integer(term)) => Ok(term),
            _ => Err(Halt::Error(Error::internal("a pointer is taken for an integer"))),
        }
    }

    fn value(&mut self, expr: &Expr) -> Result<Value, Halt> {
        Ok(Value::Known(match expr {
            Expr::Constant(value) => Scalar::Integer(value.into()),
            Expr::Null => Scalar::Null,
            Expr::Any(sort) => Scalar::Integer(self.any(*sort)),
            Expr::Address(variable) => Scalar::Pointer(Pointer::to(Object::Variable(*variable))),
            Expr::Load(address, sort) => return self.load(address, *sort),
            &Expr::Part { ref whole, offset, length } => match self.value(whole)? {
                Value::Known(Scalar::Pointer(it)) if it.index < it.length => {
                    Scalar::Pointer(Pointer { place: (it.place.0, it.place.1 + offset), index: 0, length })
                }
                // Taking the address follows nothing yet.
                Value::Known(Scalar::Pointer(_)) => return Ok(Value::Wild(End::OutOfBounds)),
                Value::Known(_) => return Ok(Value::Wild(End::NullPointer)),
                wild => return Ok(wild),
            },
            Expr::Element { start, index, stride } => {
                let (start, index) = (self.value(start)?, self.integer(index)?);
                return Ok(self.element(start, index, *stride));
            }
            Expr::Apply(operator, operands) => {
                Scalar::Integer(match (self.value(&operands[0])?, self.value(&operands[1])?) {
                    (Value::Known(Scalar::Integer(left)), Value::Known(Scalar::Integer(right))) => {
                        if left.cost().max(right.cost()) > MAX_INTEGER_COST {
                            return Err(Stop::GaveUp.into());
                        }
                        budget::tick(left.cost() + right.cost())?;
                        self.arithmetic(*operator, left, right)
                    }
                    (Value::Known(Scalar::Pointer(left)), Value::Known(Scalar::Pointer(right)))
                        if *operator == Operator::Less && left.place.0 == right.place.0 =>
                    {
                        (left.place.1 < right.place.1).into()
                    }
                    (Value::Known(left), Value::Known(right)) if *operator == Operator::Equal => {
                        (left.pointer().map(|it| it.place) == right.pointer().map(|it| it.place)).into()
                    }
                    _ => self.any(Sort::Boolean),
                })
            }
        }))
    }

    fn load(&mut self, address: &Expr, sort: Sort) -> Result<Value, Halt> {
        let Access::Slot(place) = self.access(address, sort != Sort::Pointer)? else {
            return Ok(Value::Known(Scalar::Integer(self.unknown(sort))));
        };
        let value = match self.memory.slots.get(&place).cloned() {
            Some(value) => value,
            None if sort == Sort::Pointer => return Ok(Value::Wild(End::UnsetPointer)),
            // It has any value, but the same each time.
            None => {
                // Only cells and arrays are ever forgotten while they may be read.
                let is_plain = matches!(place.0, Object::Variable(it) if self.program.layouts[self.program.variables[it].layout].0.len() == 1);
                let value = Scalar::Integer(if is_plain { self.any(sort) } else { self.unknown(sort) });
                self.memory.set(place, Some(value.clone()));
                value
            }
        };
        value.cell().into_iter().for_each(|cell| self.unfold(cell));
        Ok(Value::Known(value))
    }

    /// If `cell` is a segment, makes it the first cell of that.
    fn unfold(&mut self, cell: usize) {
        let Cell::Segment(pattern) = &self.memory.cells[cell] else { return };
        let (pattern, object) = (pattern.clone(), Object::Cell(cell));
        let mut link = self.memory.slots.remove(&(object, SEGMENT_LINK));
        let Some(Scalar::Integer(length)) = self.memory.slots.remove(&(object, SEGMENT_LENGTH)) else { return };
        let alone = pattern.first.intersection(&pattern.last).map(|letter| (letter, None));
        let followed = pattern.first.iter().filter_map(|letter| Some((letter, Some(pattern.after(letter)?))));
        let mut ways = Vec::from_iter(alone.chain(followed));
        let (letter, rest) = ways.swap_remove(self.choose(ways.len()));
        self.guard.push(if rest.is_some() { Formula::at_least(&length, 2) } else { Formula::equal(&length, 1) });
        if let Some(rest) = rest {
            let rest = self.memory.add(Cell::Segment(rest));
            self.memory.set((rest, SEGMENT_LINK), link.replace(Scalar::Pointer(Pointer::to(rest))));
            self.memory.set((rest, SEGMENT_LENGTH), Some(Scalar::Integer(length.plus(-1))));
        }
        self.memory.cells[cell] = Cell::Live(letter.layout);
        self.memory.set((object, self.program.layouts[letter.layout].link().unwrap_or(0)), link);
        for (slot, value) in &letter.values {
            self.memory.set((object, *slot), Some(Scalar::Integer(value.into())));
        }
    }

    fn arithmetic(&mut self, operator: Operator, left: Linear, right: Linear) -> Linear {
        match (operator, left.as_constant(), right.as_constant()) {
            (_, Some(left), Some(right)) => operator.apply(left, right).into(),
            (Operator::Add, ..) => left + right,
            (Operator::Subtract, ..) => left - right,
            (Operator::Less, ..) => self.decide(Formula::less(left, right)).into(),
            (Operator::Equal, ..) => self.decide(Formula::equal(left, right)).into(),
            (Operator::Multiply, Some(factor), _) => &right * factor,
            (Operator::Multiply, _, Some(factor)) => &left * factor,
            (Operator::Divide | Operator::Remainder | Operator::FloorDivide | Operator::Modulo, _, Some(divisor)) => {
                if divisor.is_one() && operator == Operator::FloorDivide {
                    return left;
                }
                let quotient = self.any(Sort::Integer);
                let rest = &left - &(&quotient * divisor);
                let is_truncated = matches!(operator, Operator::Divide | Operator::Remainder);
                let sign = Int::from(if is_truncated && self.decide(Formula::less(&left, 0)) { -1 } else { 1 });
                let (size, is_quotient) = (&rest * &sign, matches!(operator, Operator::Divide | Operator::FloorDivide));
                // A remainder with few values is one constant in each case, so that shapes can keep it.
                if let Some(count) = divisor.to_usize().filter(|&it| it <= FEW_REMAINDERS && !is_quotient) {
                    let value = Int::from(self.choose(count));
                    self.guard.push(Formula::equal(size, &value));
                    return (value * sign).into();
                }
                self.guard.extend([Formula::at_least(&size, 0), Formula::less(size, divisor)]);
                if is_quotient { quotient } else { rest }
            }
            _ if self.mode == Mode::Exact => operator.apply(&self.tried(left), &self.tried(right)).into(),
            _ => self.any(Sort::Integer),
        }
    }

    fn tried(&mut self, operand: Linear) -> Int {
        operand.as_constant().cloned().unwrap_or_else(|| {
            let value = Int::from(TRIED_OPERANDS[self.choose(TRIED_OPERANDS.len())]);
            self.guard.push(Formula::equal(&operand, &value));
            self.is_partial = true;
            value
        })
    }
}
