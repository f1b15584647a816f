//! Variables that a formula binds, and how they stand in for values at later states.

use std::sync::Arc;

use super::formula::{Bound, Formula, Kind, Quantifier, Unary};
use super::vocabulary::{Values, Vocabulary};
use crate::base::{BoundId, Error, Result, Span, budget};
use crate::syntax::smv::{Expr, Function, Infix, Op};

/// The refusal of a quantifier by a model that it cannot speak of.
pub(super) const NO_INTEGERS: &str =
    "only SMV models and counter systems have quantifiers over the integers and `freeze`";

/// How many cases the terms with few values beside a nested `next` may come to.
const MOST_CASES: usize = 10_000;

impl Bound {
    /// A use of it at `span`.
    pub(crate) fn as_expr(&self, span: &Span) -> Expr {
        Expr::new(Op::Variable(self.name.clone(), self.id), Vec::new(), span.clone())
    }
}

impl Formula {
    /// The quantifiers over the integers around the whole of it, outermost first, and what they stand around.
    pub(crate) fn prefix(&self) -> (Vec<(Quantifier, &Bound)>, &Self) {
        let (mut prefix, mut matrix, mut inner) = (Vec::new(), self, self);
        loop {
            match inner.kind() {
                Kind::Macro(_, body) => inner = body,
                Kind::Quantified(quantifier, bound, body) => {
                    prefix.push((*quantifier, bound));
                    (matrix, inner) = (body, body);
                }
                _ => return (prefix, matrix),
            }
        }
    }
}

/// `left = right`.
pub fn equation(left: Expr, right: Expr) -> Expr {
    let span = right.span().clone();
    Expr::new(Op::Infix(Infix::Equal), vec![left, right], span)
}

/// A conjunction of `cases` as a choice of one, so that the search for vacuity takes none for a requirement of its own.
pub(super) fn in_each_case(cases: Formula) -> Formula {
    let span = cases.span().clone();
    Formula::new(Kind::Or(vec![cases]), span)
}

/// What a frozen term with few values comes to. Each of `cases` is the test for a value, and what must hold with it.
pub fn by_cases(cases: Vec<(Formula, Formula)>, span: &Span) -> Formula {
    let make = |kind| Formula::new(kind, span.clone());
    in_each_case(make(Kind::And(cases.into_iter().map(|(test, body)| make(Kind::Implies(test, body))).collect())))
}

/// How deep `next` nests in `expr`.
pub fn steps_ahead(expr: &Expr) -> usize {
    let inner = expr.operands().iter().map(steps_ahead).max().unwrap_or(0);
    inner + usize::from(*expr.op() == Op::Call(Function::Next))
}

/// The test `expr` as a formula of runs whose atoms look one step ahead at most: `next(next(x)) > x` is
/// `freeze(a = x : X next(x) > a)`. The formula around it binds `outside` variables.
pub fn step_by_step(expr: &Expr, outside: usize, vocabulary: &mut dyn Vocabulary) -> Result<Kind> {
    let body = Stepper { vocabulary, bound: outside, cases: 0 }.formula(expr)?;
    Ok(Kind::Macro(format!("({expr})"), body))
}

struct Stepper<'a> {
    vocabulary: &'a mut dyn Vocabulary,
    bound: usize,
    cases: usize,
}

impl Stepper<'_> {
    fn formula(&mut self, expr: &Expr) -> Result<Formula> {
        let make = |kind| Formula::new(kind, expr.span().clone());
        if steps_ahead(expr) < 2 {
            return Ok(make(Kind::Atom(self.vocabulary.expression(expr)?)));
        }
        budget::tick(100)?;
        let Some((part, values)) = self.present_part(expr)? else {
            return Ok(make(Kind::Unary(Unary::Next, self.formula(&from_next_state(expr))?)));
        };
        let Values::Listed(values) = values else {
            let bound = Bound { id: BoundId::new(self.bound), name: Arc::from(format!("v_{}", self.bound)) };
            let variable = bound.as_expr(part.span());
            self.bound += 1;
            let body = self.formula(&with_present(expr, &part.to_string(), &variable))?;
            self.bound -= 1;
            return Ok(make(Kind::Freeze(bound, body, self.formula(&equation(variable, part))?)));
        };
        self.cases += values.len();
        if self.cases > MOST_CASES {
            return Err(Error::at(expr.span(), format!("this comes to more than {MOST_CASES} cases")));
        }
        let case = |value: Expr| {
            let body = self.formula(&with_present(expr, &part.to_string(), &value))?;
            Ok((self.formula(&equation(part.clone(), value))?, body))
        };
        Ok(by_cases(values.into_iter().map(case).collect::<Result<_>>()?, expr.span()))
    }

    /// The first largest part of `expr` that has a single value, which the present state gives.
    fn present_part(&mut self, expr: &Expr) -> Result<Option<(Expr, Values)>> {
        match expr.op() {
            Op::Call(Function::Next) => return Ok(None),
            Op::Set | Op::Infix(Infix::Range | Infix::Union) => {}
            _ if steps_ahead(expr) > 0 || has_bound_name(expr) => {}
            _ => {
                let values = self.vocabulary.values(expr)?;
                return Ok((!matches!(values, Values::Fixed)).then(|| (expr.clone(), values)));
            }
        }
        expr.operands().iter().find_map(|operand| self.present_part(operand).transpose()).transpose()
    }
}

fn has_bound_name(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Bound(_) | Op::Variable(..)) || expr.operands().iter().any(has_bound_name)
}

/// `expr` with `value` for each part outside `next` that reads as `text`.
fn with_present(expr: &Expr, text: &str, value: &Expr) -> Expr {
    match expr.op() {
        Op::Call(Function::Next) | Op::Bound(_) | Op::Variable(..) => expr.clone(),
        _ if expr.to_string() == text => value.clone(),
        Op::Field(_) => expr.clone(),
        _ => expr.map_operands(|operand| with_present(operand, text, value)),
    }
}

/// `expr`, which asks nothing of the present state, as the next state would say it.
fn from_next_state(expr: &Expr) -> Expr {
    match (expr.op(), expr.operands()) {
        (Op::Call(Function::Next), [operand]) => operand.clone(),
        _ => expr.map_operands(from_next_state),
    }
}
