//! From typed expressions to Presburger formulas. A number becomes a linear term for each of its cases.

use std::rc::Rc;

use crate::base::{Error, HashMap, Result, budget, with_deep_stack};
use crate::model::Value;
use crate::model::system::{FIRST_SYMBOL, NodeId, Op, System, Type, Word};
use crate::solver::arithmetic::{Formula, Int, Linear, Variable};

/// The most values of a finite term that get a case each, as a factor or a divisor must.
const MAX_CASES: u64 = 1 << 12;

/// Up to so many values, a case for each is simpler than a quotient.
const FEW_CASES: u64 = 32;

/// What stands for a node in formulas.
pub enum Reading<'a> {
    /// Its value. A Boolean is true from 1 up.
    Term(Linear),
    /// The position of its value among these.
    Position(Linear, &'a [i64]),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Scalar {
    Number(Linear),
    Symbol(i64),
}

/// Values, each with where it is the one. Those sets are disjoint, and cover all.
type Cases = Vec<(Formula, Scalar)>;

/// Translates the expressions of one system. Each may be linear only: of two factors one is finite, as is a divisor.
pub struct Translation<'a> {
    system: &'a System,
    read: Box<dyn FnMut(NodeId) -> Option<Reading<'a>> + 'a>,
    formulas: HashMap<NodeId, Formula>,
    cases: HashMap<NodeId, Rc<Cases>>,
    /// Each is a term over a positive number, rounded down. They are variables until a comparison is made.
    quotients: Vec<(Linear, Int)>,
    first_quotient: usize,
}

impl<'a> Translation<'a> {
    /// `read` must answer for the variables, and may for any node. It gives no variable from `spare` on.
    pub fn new(system: &'a System, spare: Variable, read: impl FnMut(NodeId) -> Option<Reading<'a>> + 'a) -> Self {
        let (formulas, cases) = Default::default();
        Self { system, read: Box::new(read), formulas, cases, quotients: Vec::new(), first_quotient: spare.index() }
    }

    /// Where a Boolean node is true.
    pub fn formula(&mut self, id: NodeId) -> Result<Formula> {
        if let Some(known) = self.formulas.get(&id) {
            return Ok(known.clone());
        }
        budget::tick(30)?;
        let formula = with_deep_stack(|| self.connective(id))?;
        self.formulas.insert(id, formula.clone());
        Ok(formula)
    }

    /// That a number is `term`.
    pub fn equation(&mut self, id: NodeId, term: Linear) -> Result<Formula> {
        let cases = self.cases(id)?;
        self.compare(Op::Equal, &cases, &vec![(Formula::constant(true), Scalar::Number(term))])
    }

    /// A number as one linear term, if it is one.
    pub fn linear(&mut self, id: NodeId) -> Result<Option<Linear>> {
        let is_plain = |term: &Linear, first| term.variables().all(|variable| variable.index() < first);
        Ok(match &self.cases(id)?[..] {
            [(_, Scalar::Number(term))] if is_plain(term, self.first_quotient) => Some(term.clone()),
            _ => None,
        })
    }

    /// The value of any node, where each variable is read as a constant.
    pub fn value(&mut self, id: NodeId) -> Result<Value> {
        Ok(match (self.system.node(id).ty, id) {
            (Type::Bool, _) => Value::Bool(self.formula(id)?.as_constant() == Some(true)),
            (ty, _) => match (&self.cases(id)?[0].1, ty) {
                (Scalar::Number(term), Type::Word(word)) => Value::word(word, term.constant().to_i64().unwrap_or(0)),
                (Scalar::Number(term), _) => Value::integer(term.constant()),
                (Scalar::Symbol(symbol), _) => self.system.scalar(*symbol),
            },
        })
    }

    fn connective(&mut self, id: NodeId) -> Result<Formula> {
        if let Some(Reading::Term(term) | Reading::Position(term, _)) = (self.read)(id) {
            return Ok(Formula::at_least(term, 1));
        }
        let node = self.system.node(id);
        Ok(match (node.op, &*node.operands) {
            (Op::Const(value), _) => Formula::constant(value == 1),
            (Op::Fault(_), _) => Formula::constant(true),
            (Op::Not, &[operand]) => !self.formula(operand)?,
            (Op::And | Op::Or, parts) => {
                let parts = parts.iter().map(|&part| self.formula(part)).collect::<Result<Vec<_>>>()?;
                Formula::junction(node.op == Op::And, parts)
            }
            (Op::Ite, &[test, then, other]) => self.formula(test)?.ite(&self.formula(then)?, &self.formula(other)?),
            (Op::Equal, &[left, right]) if self.system.node(left).ty == Type::Bool => {
                self.formula(left)?.iff(&self.formula(right)?)
            }
            (Op::Equal | Op::Less, &[left, right]) => {
                let (left, right) = (self.cases(left)?, self.cases(right)?);
                self.compare(node.op, &left, &right)?
            }
            _ => return Err(Error::internal("a Boolean has no formula")),
        })
    }

    /// `=` or `<`. A symbolic constant is greater than each number, as it is in a finite system.
    fn compare(&self, op: Op, left: &Cases, right: &Cases) -> Result<Formula> {
        let mut ways = Vec::new();
        for ((here, left), (there, right)) in left.iter().flat_map(|left| right.iter().map(move |right| (left, right)))
        {
            budget::tick(10)?;
            let comparison = match (left, right, op) {
                (Scalar::Number(left), Scalar::Number(right), Op::Equal) => Formula::equal(left, right),
                (Scalar::Number(left), Scalar::Number(right), _) => Formula::less(left, right),
                (_, _, Op::Equal) => Formula::constant(left == right),
                _ => Formula::constant(matches!(left, Scalar::Number(_))),
            };
            if comparison.as_constant() != Some(false) {
                ways.push(here & there & self.without_quotients(comparison)?);
            }
        }
        Ok(Formula::any(ways))
    }

    fn without_quotients(&self, mut formula: Formula) -> Result<Formula> {
        while let Some(&last) = formula.variables().last().filter(|last| last.index() >= self.first_quotient) {
            let (dividend, divisor) = &self.quotients[last.index() - self.first_quotient];
            let rest = dividend - Linear::from(last) * divisor;
            formula = (Formula::at_least(&rest, 0) & Formula::less(rest, divisor) & formula).project(&[last])?;
        }
        Ok(formula)
    }

    /// `dividend` over a positive number, rounded down.
    fn quotient(&mut self, dividend: &Linear, divisor: &Int) -> Linear {
        if dividend.terms().iter().all(|term| divisor.divides(&term.1)) {
            return dividend.clone().mapped(|number| number.div_floor(divisor));
        }
        let quotient = (dividend.clone(), divisor.clone());
        let index = self.quotients.iter().position(|known| *known == quotient).unwrap_or(self.quotients.len());
        self.quotients.extend((index == self.quotients.len()).then_some(quotient));
        Variable::new(self.first_quotient + index).into()
    }

    fn cases(&mut self, id: NodeId) -> Result<Rc<Cases>> {
        if let Some(known) = self.cases.get(&id) {
            return Ok(known.clone());
        }
        let (mut joined, mut places) = (Vec::<(Vec<Formula>, Scalar)>::new(), HashMap::default());
        for (condition, value) in with_deep_stack(|| self.operation(id))? {
            budget::tick(30 + 5 * condition.conjuncts().len())?;
            if condition.as_constant() != Some(false) {
                let place = *places.entry(value.clone()).or_insert(joined.len());
                joined.extend((place == joined.len()).then_some((Vec::new(), value)));
                joined[place].0.push(condition);
            }
        }
        let cases = Rc::new(Cases::from_iter(joined.into_iter().map(|(ways, value)| (Formula::any(ways), value))));
        self.cases.insert(id, cases.clone());
        Ok(cases)
    }

    fn operation(&mut self, id: NodeId) -> Result<Cases> {
        let (node, always) = (self.system.node(id), Formula::constant(true));
        let constant = |value: i64| match node.ty {
            Type::Scalar(..) if value >= FIRST_SYMBOL => Scalar::Symbol(value),
            _ => Scalar::Number(value.into()),
        };
        if node.ty == Type::Word(Word { width: 64, signed: false }) {
            return Err(Error::input("an unsigned word of 64 bits cannot stand beside unbounded integers"));
        }
        let numbers = match ((self.read)(id), node.op, &*node.operands) {
            (Some(Reading::Term(term)), ..) => return Ok(vec![(always, Scalar::Number(term))]),
            (Some(Reading::Position(term, values)), ..) => {
                return Ok(values
                    .iter()
                    .enumerate()
                    .map(|(at, &it)| (Formula::equal(&term, at), constant(it)))
                    .collect());
            }
            (_, Op::Const(value), _) => return Ok(vec![(always, constant(value))]),
            (_, Op::Ite, &[test, then, other]) => {
                let (test, mut cases) = (self.formula(test)?, Vec::new());
                for (test, branch) in [(test.clone(), then), (!test, other)] {
                    cases.extend(self.cases(branch)?.iter().map(|(when, value)| (&test & when, value.clone())));
                }
                return Ok(cases);
            }
            (_, Op::Cast, &[operand]) => self.cast(operand, node.ty)?,
            (_, op, &[left, right]) => self.arithmetic(op, left, right)?,
            _ => return Err(Error::internal("a number has no term")),
        };
        let wrap = |(when, term): (Formula, Linear)| {
            let Type::Word(word) = node.ty else { return (when, Scalar::Number(term)) };
            let size = Int::from(1i128 << word.width);
            let turns = self.quotient(&term.clone().plus(-word.bounds().0), &size);
            (when, Scalar::Number(term - turns * &size))
        };
        Ok(numbers.into_iter().map(wrap).collect())
    }

    fn terms(&mut self, id: NodeId) -> Result<Vec<(Formula, Linear)>> {
        let term = |value: &Scalar| match value {
            Scalar::Number(term) => term.clone(),
            Scalar::Symbol(symbol) => (*symbol).into(),
        };
        Ok(self.cases(id)?.iter().map(|(when, value)| (when.clone(), term(value))).collect())
    }

    /// The least and the greatest value of a node, by its type.
    fn range(&self, id: NodeId) -> Option<(i128, i128)> {
        match self.system.node(id).ty {
            Type::Scalar(low, high) => Some((low.into(), high.into())),
            Type::Word(word) => Some(word.bounds()),
            Type::Bool | Type::Integer => None,
        }
    }

    /// A case for each value of a number, unless there are more than `most`.
    fn values(&mut self, id: NodeId, most: u64) -> Result<Option<Vec<(Formula, Int)>>> {
        let (node, terms, mut values) = (self.system.node(id), self.terms(id)?, Vec::new());
        for (when, term) in terms {
            match (term.as_constant(), self.range(id), node.op) {
                (Some(value), ..) => values.push((when, value.clone())),
                (_, Some((low, high)), _) if high - low < most.into() => {
                    for value in low..=high {
                        values.push((&when & self.without_quotients(Formula::equal(&term, value))?, value.into()));
                    }
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(values))
    }

    fn cast(&mut self, operand: NodeId, ty: Type) -> Result<Vec<(Formula, Linear)>> {
        let (terms, Type::Scalar(low, high)) = (self.terms(operand)?, ty) else { return self.terms(operand) };
        let mut clamped = Vec::new();
        for (when, term) in terms {
            let below = self.without_quotients(Formula::less(&term, low))?;
            let above = self.without_quotients(Formula::greater(&term, high))?;
            clamped.extend([
                (&when & !&below & !&above, term),
                (&when & below, low.into()),
                (when & above, high.into()),
            ]);
        }
        Ok(clamped)
    }

    /// The result of a binary operator, before a word is wrapped.
    fn arithmetic(&mut self, op: Op, left: NodeId, right: NodeId) -> Result<Vec<(Formula, Linear)>> {
        let mut results = Vec::new();
        if let Op::Add | Op::Subtract = op {
            let (left, right) = (self.terms(left)?, self.terms(right)?);
            for ((here, a), (there, b)) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                budget::tick(30)?;
                results.push((here & there, if op == Op::Add { a + b } else { a - b }));
            }
            return Ok(results);
        }
        let commutes = matches!(op, Op::Multiply | Op::BitAnd | Op::BitOr | Op::BitXor);
        let mut ways = [1, MAX_CASES].into_iter().flat_map(|most| [(left, right, most), (right, left, most)]);
        let (operand, values) = loop {
            let Some((operand, finite, most)) = ways.next() else {
                return Err(Error::input(format!(
                    "beside unbounded integers, a factor, a divisor or a mask may have at most {MAX_CASES} values"
                )));
            };
            if let Some(values) = if commutes || finite == right { self.values(finite, most)? } else { None } {
                break (operand, values);
            }
        };
        let terms = match self.values(operand, if op == Op::Multiply { 0 } else { FEW_CASES })? {
            Some(few) => few.into_iter().map(|(when, value)| (when, value.into())).collect(),
            None => self.terms(operand)?,
        };
        let is_natural = self.range(operand).is_some_and(|(low, _)| low >= 0);
        for ((here, term), (there, value)) in terms.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            budget::tick(30)?;
            let when = here & there;
            if !matches!(op, Op::Divide | Op::Remainder) {
                results.push((when, self.with_constant(op, term, value)));
            } else if value.is_zero() {
                results.push((when, Linear::default()));
            } else {
                // Division rounds towards zero.
                let is_negative = !Formula::constant(is_natural) & self.without_quotients(Formula::less(term, 0))?;
                for (side, sign) in [(!&is_negative, Int::ONE), (is_negative, -Int::ONE)] {
                    let times = self.quotient(&(term * &sign), &value.abs()) * &sign;
                    let quotient = if value.is_negative() { -times } else { times };
                    results.push((&when & side, if op == Op::Divide { quotient } else { term - quotient * value }));
                }
            }
        }
        Ok(results)
    }

    fn with_constant(&mut self, op: Op, term: &Linear, value: &Int) -> Linear {
        let power = || Int::from(1i128 << value.to_usize().unwrap_or(64).min(64));
        match op {
            Op::ShiftLeft => term * &power(),
            Op::ShiftRight => self.quotient(term, &power()),
            Op::BitAnd => self.masked(term, value.to_i64().unwrap_or(0)),
            Op::BitOr => (term - self.with_constant(Op::BitAnd, term, value)).plus(value),
            Op::BitXor => (term - self.with_constant(Op::BitAnd, term, value) * &2.into()).plus(value),
            _ => term * value,
        }
    }

    /// `term & mask`. Where the mask changes from one bit to the next, the bits from there up are added or taken away.
    fn masked(&mut self, term: &Linear, mask: i64) -> Linear {
        let changes = (0..i64::BITS).filter(|bit| (mask ^ mask << 1) >> bit & 1 == 1);
        let upwards = |bit: u32| {
            let weight = Int::from(1i128 << bit);
            self.quotient(term, &weight) * &if mask >> bit & 1 == 1 { weight } else { -weight }
        };
        changes.map(upwards).sum()
    }
}
