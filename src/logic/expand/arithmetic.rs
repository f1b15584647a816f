//! Works out numbers and measures.

use num_rational::Ratio;

use super::binder::{Binder, Context, comparison, misplaced_count};
use super::limits::MAX_NUMBER;
use super::macros::Environment;
use crate::base::{Error, Result, Span, duration};
use crate::logic::vocabulary::NEEDS_MODEL;
use crate::logic::{Comparison, Formula, Kind, Measure, Number, Objective, Rational, Term};
use crate::syntax::property::{Ast, Dialect, Form};
use crate::syntax::smv::{Aggregate, Infix};

/// What arithmetic is to give.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    /// A whole number, so `/` rounds towards zero.
    Integer,
    /// An exact fraction.
    Rational,
    /// A measure, whose numbers are whole.
    Measure,
}

type Exact = Ratio<i128>;

/// A number plus multiples of terms. No numerator or denominator has more than 63 bits, so one operation on them
/// cannot overflow.
#[derive(Default)]
struct Quantity {
    number: Exact,
    /// The part of that which was written without a unit.
    bare: Exact,
    terms: Vec<(i64, Term)>,
    /// Whether a division in it had a remainder.
    is_rounded: bool,
}

impl Quantity {
    fn of(number: Exact) -> Self {
        Self { number, bare: number, ..Self::default() }
    }

    fn whole(number: i64) -> Self {
        Self::of(i128::from(number).into())
    }

    fn integer(&self) -> i64 {
        self.number.to_integer() as i64
    }

    fn term(term: Term) -> Self {
        Self { terms: vec![(1, term)], ..Self::default() }
    }

    fn times(mut self, factor: Exact) -> Self {
        (self.number, self.bare) = (self.number * factor, self.bare * factor);
        self.terms.iter_mut().for_each(|(own, _)| *own = own.saturating_mul(factor.to_integer() as i64));
        self
    }

    fn plus(mut self, mut other: Self) -> Self {
        (self.number, self.bare) = (self.number + other.number, self.bare + other.bare);
        self.is_rounded |= other.is_rounded;
        self.terms.append(&mut other.terms);
        self
    }

    fn minus(self, other: Self) -> Self {
        self.plus(other.times((-1).into()))
    }

    /// The term that it is, if that is all.
    fn as_term(&self) -> Option<&Term> {
        if let ([(1, term)], 0) = (&self.terms[..], self.number.numer()) { Some(term) } else { None }
    }

    fn combine(self, infix: Infix, right: Self, wanted: Wanted, span: &Span) -> Result<Self> {
        let mut is_rounded = self.is_rounded || right.is_rounded;
        let result = match infix {
            Infix::Plus => self.plus(right),
            Infix::Minus => self.minus(right),
            Infix::Times => {
                let (factor, other) = if self.terms.is_empty() { (self, right) } else { (right, self) };
                if !factor.terms.is_empty() || factor.is_rounded && !other.terms.is_empty() {
                    return Err(not_linear(span));
                }
                Self { bare: other.bare * factor.bare, ..other.times(factor.number) }
            }
            _ if !self.terms.is_empty() || !right.terms.is_empty() => return Err(not_linear(span)),
            _ if *right.number.numer() == 0 => return Err(Error::at(span, "division by zero")),
            Infix::Mod => Self { bare: self.bare % right.number, ..Self::of(self.number % right.number) },
            _ => {
                let quotient = self.number / right.number;
                is_rounded |= !quotient.is_integer();
                let quotient = Self::of(if wanted == Wanted::Rational { quotient } else { quotient.trunc() });
                // Two lengths of time have a ratio with no unit.
                if self.bare != self.number && right.bare == right.number {
                    Self { bare: Exact::ZERO, ..quotient }
                } else {
                    quotient
                }
            }
        };
        Ok(Self { is_rounded, ..result })
    }

    /// `most` is the limit on its number.
    fn within_limits(self, most: u64, span: &Span) -> Result<Self> {
        let parts = [self.number, self.bare].into_iter().flat_map(|number| [*number.numer(), *number.denom()]);
        match self.terms.iter().any(|(factor, _)| factor.unsigned_abs() > MAX_NUMBER.into()) {
            true => Err(too_large(MAX_NUMBER.into(), span)),
            false if parts.map(i128::unsigned_abs).max() > Some(most.into()) => Err(too_large(most, span)),
            false => Ok(self),
        }
    }
}

impl Binder<'_> {
    /// A number from 0 to `most`.
    pub fn natural(&mut self, ast: &Ast, env: &Environment, most: u32) -> Result<u32> {
        let number = u32::try_from(self.integer(ast, env)?).ok().filter(|&number| number <= most);
        number.ok_or_else(|| Error::at(&ast.span, format!("this number must be from 0 to {most}")))
    }

    pub fn integer(&mut self, ast: &Ast, env: &Environment) -> Result<i64> {
        Ok(self.quantity(ast, env, Wanted::Integer)?.within_limits(MAX_NUMBER.into(), &ast.span)?.integer())
    }

    /// A fraction, which if `is_time` is a number of states.
    pub fn rational(&mut self, ast: &Ast, env: &Environment, is_time: bool) -> Result<Rational> {
        let quantity = self.quantity(ast, env, Wanted::Rational)?;
        if is_time {
            self.require_unit(&quantity, &ast.span)?;
        }
        Ok(Rational::new(*quantity.number.numer() as i64, *quantity.number.denom() as i64))
    }

    /// A number of steps.
    pub fn ticks(&mut self, ast: &Ast, env: &Environment) -> Result<u64> {
        let quantity = self.quantity(ast, env, Wanted::Integer)?;
        self.require_unit(&quantity, &ast.span)?;
        quantity
            .integer()
            .try_into()
            .map_err(|_| Error::at(&ast.span, format!("this number must be from 0 to {}", self.most())))
    }

    /// The greatest number that a formula may have.
    fn most(&self) -> u64 {
        if self.vocabulary.counts_far() { i64::MAX as u64 } else { MAX_NUMBER.into() }
    }

    /// Where a state lasts some time, a bare number of them would mean another time with each tick.
    fn require_unit(&self, quantity: &Quantity, span: &Span) -> Result<()> {
        match self.tick.map(|tick| duration::show(tick.into())) {
            Some(tick) if quantity.bare > Exact::ONE || quantity.bare < -Exact::ONE => {
                let error = Error::at(span, format!("a state lasts {tick}, so this length needs a unit"));
                Err(error.with_help(duration::UNITS_HELP))
            }
            Some(tick) if quantity.is_rounded && quantity.bare != quantity.number => Err(not_whole(&tick, span)),
            _ => Ok(()),
        }
    }

    /// The states in so many `nanoseconds`, which are a numerator and a denominator.
    fn duration(&self, (above, below): (u128, u128), span: &Span) -> Result<Quantity> {
        let Some(tick) = self.tick else {
            let help = "say how long a state lasts with --tick, or give the times of a log a unit, as in `--time t:ms`";
            return Err(Error::at(span, "this has a unit, and a state has none").with_help(help));
        };
        let length = below.checked_mul(tick.into()).filter(|&length| above.is_multiple_of(length));
        let ticks = above / length.ok_or_else(|| not_whole(&duration::show(tick.into()), span))?;
        Ok(Quantity { number: i128::try_from(ticks).unwrap_or(i128::MAX).into(), ..Quantity::default() })
    }

    /// `kind`, shown as `ast` is written if it may have units there.
    pub fn as_written(&mut self, kind: Kind, ast: &Ast, env: &Environment) -> Result<Kind> {
        if self.tick.is_none() {
            return Ok(kind);
        }
        Ok(Kind::Macro(self.argument(ast, env)?.shown, Formula::new(kind, ast.span.clone())))
    }

    fn quantity(&mut self, ast: &Ast, env: &Environment, wanted: Wanted) -> Result<Quantity> {
        let quantity = self.resolved(ast, env, |it, ast, env| match (&ast.form, &ast.parts[..]) {
            (Form::Name(word), _) if is_number(word) => {
                word.parse().map(Quantity::whole).map_err(|_| too_large(it.most(), &ast.span))
            }
            (Form::Name(_) | Form::Literal, _) if let Some(length) = duration::parse(ast.span.text()) => {
                it.duration(length, &ast.span)
            }
            (Form::Literal, _) if ast.span.text().bytes().any(|byte| !byte.is_ascii_digit() && byte != b'.') => {
                Err(Error::at(&ast.span, format!("expected a number, found `{}`", ast.span.text()))
                    .with_help(duration::UNITS_HELP))
            }
            (Form::Literal, _) if wanted == Wanted::Rational => decimal(&ast.span).map(Quantity::of),
            (Form::Literal, _) => Err(Error::at(&ast.span, "only `expect` takes a number that is not whole")),
            (Form::Negate, [operand]) => Ok(it.quantity(operand, env, wanted)?.times((-1).into())),
            (&Form::Infix(infix), [left, right]) if is_arithmetic(infix) => {
                it.quantity(left, env, wanted)?.combine(infix, it.quantity(right, env, wanted)?, wanted, &ast.span)
            }
            (Form::Each(Aggregate::Sum, _), _) => {
                let parts = it.bodies(ast, env, |it, body, env| it.quantity(body, env, wanted))?;
                parts.into_iter().try_fold(Quantity::default(), |mut sum, part| {
                    // The factors of the parts are within the limit, and many, so only the numbers are looked at again.
                    sum = sum.plus(part);
                    Quantity { bare: sum.bare, ..Quantity::of(sum.number) }
                        .within_limits(it.most(), &ast.span)
                        .map(|_| sum)
                })
            }
            _ if wanted == Wanted::Measure && is_term(ast) => it.term(ast, env).map(Quantity::term),
            _ => it.model_constant(ast, env, wanted).map(Quantity::whole),
        })?;
        // What is expected of a bound is only compared with it.
        quantity.within_limits(if wanted == Wanted::Rational { i64::MAX as u64 } else { self.most() }, &ast.span)
    }

    fn model_constant(&mut self, ast: &Ast, env: &Environment, wanted: Wanted) -> Result<i64> {
        let may_be = matches!(
            ast.form,
            Form::Name(_) | Form::Quoted(_) | Form::Smv(_) | Form::Call(_) | Form::Conditional | Form::Each(..)
        );
        let is_unknown = matches!(&ast.form, Form::Name(name) if !self.vocabulary.declares(name));
        if self.dialect == Dialect::Smv && may_be && !is_unknown && !is_term(ast) && !is_call(ast, "value") {
            let expr = self.expr(ast, env)?;
            if let Some(value) = self.vocabulary.constant(&expr)? {
                self.read_a_size = true;
                return Ok(value);
            }
        }
        let (text, what) = (ast.span.text(), if wanted == Wanted::Measure { " or a measure" } else { "" });
        let help = match self.dialect {
            _ if is_call(ast, "value") => Some("`value(e)` stands by itself after `max` or `min`"),
            _ if matches!(&ast.form, Form::Smv(expr) if expr.free_level() > 0) => {
                Some("a bound variable stands in state tests, and not in measures")
            }
            _ if is_unknown && text.contains('-') => {
                Some("a name may have `-` in it, so a difference needs spaces: `N - 1`")
            }
            _ if self.vocabulary.is_open() && matches!(ast.form, Form::Name(_) | Form::Smv(_)) => Some(NEEDS_MODEL),
            _ if wanted != Wanted::Measure => None,
            Dialect::Plain => Some("only SMV models have expressions; put any other name with signs in double quotes"),
            Dialect::Smv => Some("`sum(e)` adds a value up over an interval, and `max: value(e)` finds its greatest"),
        };
        let error = Error::at(&ast.span, format!("expected a number{what}, found `{text}`")).with_any_help(help);
        Err(error.suggesting(text, self.macros.names()))
    }

    fn term(&mut self, ast: &Ast, env: &Environment) -> Result<Term> {
        match &ast.parts[..] {
            [test] if is_call(ast, "count") => self.test(test, env).map(Term::Count),
            _ if is_call(ast, "count") => Err(misplaced_count(&ast.span)),
            _ if is_call(ast, "sum") => self.number(ast, env).map(Term::Sum),
            _ => Ok(Term::Len),
        }
    }

    /// The argument of `sum(e)` or `value(e)`.
    fn number(&mut self, call: &Ast, env: &Environment) -> Result<Number> {
        let [argument] = &call.parts[..] else {
            return Err(Error::at(&call.span, "this takes one integer expression"));
        };
        let expr = self.expr(argument, env)?;
        self.vocabulary.number(&expr)
    }

    /// Whether there is a `len`, a `count` or a `sum` among the operands of the arithmetic or comparison `ast`.
    pub fn has_terms(&mut self, ast: &Ast, env: &Environment) -> Result<bool> {
        fn search(it: &mut Binder, ast: &Ast, env: &Environment, is_top: bool) -> Result<bool> {
            it.resolved(ast, env, |it, ast, env| match ast.form {
                Form::Infix(infix) if !is_top && !is_arithmetic(infix) => Ok(false),
                Form::Infix(_) | Form::Negate => {
                    ast.parts.iter().try_fold(false, |found, part| Ok(found || search(it, part, env, false)?))
                }
                Form::Each(Aggregate::Sum, _) => {
                    Ok(it.bodies(ast, env, |it, body, env| search(it, body, env, false))?.contains(&true))
                }
                Form::Name(ref name) if it.vocabulary.declares(name) => Ok(false),
                _ => Ok(is_term(ast)),
            })
        }
        self.free_of_charge(|it| search(it, ast, env, true))
    }

    /// A comparison of two numbers, or on an interval of two measures.
    pub fn compared(&mut self, ast: &Ast, env: &Environment, context: Context) -> Result<Kind> {
        let opened = ast.opened();
        let (comparison, left, right) = match opened.as_ref().unwrap_or(ast) {
            Ast { form: Form::Infix(infix), parts, .. } if let Some(it) = comparison(*infix) => {
                (it, &parts[0], &parts[1])
            }
            _ => {
                let error = Error::at(&ast.span, format!("expected a formula, found `{}`", ast.span.text()));
                return Err(error.with_help(match self.has_terms(ast, env)? {
                    true => "a measure is compared with another, as in `count(p) <= 2`",
                    false => "only SMV models have expressions; put any other name with signs in double quotes",
                }));
            }
        };
        if context != Context::Interval && self.has_terms(ast, env)? {
            return Err(self.misplaced(left.ungrouped(), context));
        }
        let sides = (self.quantity(left, env, Wanted::Measure)?, self.quantity(right, env, Wanted::Measure)?);
        if sides.0.terms.is_empty() && sides.1.terms.is_empty() {
            return Ok(Kind::Const(comparison.holds(sides.0.number, sides.1.number)));
        }
        if sides.0.terms.iter().chain(&sides.1.terms).all(|(_, term)| term.is_time()) {
            self.require_unit(&sides.0, &left.span).and(self.require_unit(&sides.1, &right.span))?;
        }
        for (side, comparison, other) in [(&sides.0, comparison, &sides.1), (&sides.1, comparison.converse(), &sides.0)]
        {
            match (side.as_term(), u32::try_from(other.integer()).ok().filter(|&it| it <= MAX_NUMBER), &other.terms[..])
            {
                (Some(Term::Len), Some(limit), []) => return self.as_written(Kind::Len(comparison, limit), ast, env),
                (Some(Term::Count(test)), Some(limit), []) => {
                    return self.as_written(Kind::Count(test.clone(), comparison, limit), ast, env);
                }
                _ => {}
            }
        }
        let subtracted = Some(self.argument(right, env)?.shown.into());
        let measure = self.measure(sides.0.minus(sides.1).within_limits(i64::MAX as u64, &ast.span)?, left, env)?;
        Ok(Kind::Compare(Measure { subtracted, ..measure }, comparison))
    }

    /// What a `max` or a `min` is of.
    pub fn objective(&mut self, whole: &Ast, outer: &Environment) -> Result<Objective> {
        let mut objective = self.resolved(whole, outer, |it, ast, env| match (&ast.form, &ast.parts[..]) {
            _ if is_call(ast, "value") => match it.number(ast, env)? {
                number if number.is_on_step() => Err(Error::at(&ast.span, "`value` speaks of a state, not of a step")),
                number => Ok(Objective::Value(number)),
            },
            (Form::Infix(Infix::Divide), [above, below]) => {
                let divisor = it.quantity(below, env, Wanted::Measure)?;
                if !matches!(divisor.as_term(), Some(Term::Len | Term::Count(_))) {
                    return Err(Error::at(&below.span, "a measure can be divided only by `len` or by a `count`"));
                }
                let dividend = it.quantity(above, env, Wanted::Measure)?;
                Ok(Objective::Ratio(it.measure(dividend, above, env)?, it.measure(divisor, below, env)?))
            }
            _ => {
                let quantity = it.quantity(ast, env, Wanted::Measure)?;
                it.measure(quantity, ast, env).map(Objective::Measure)
            }
        })?;
        self.calls.clear();
        for test in objective.tests_mut() {
            *test = self.vocabulary.guarded(test.clone(), false)?;
        }
        Ok(objective)
    }

    /// The measure that `ast` came to.
    fn measure(&mut self, quantity: Quantity, ast: &Ast, env: &Environment) -> Result<Measure> {
        let text = match quantity.as_term() {
            Some(Term::Len) => "len".into(),
            Some(Term::Count(test)) => format!("count({test})"),
            _ => self.argument(ast.ungrouped(), env)?.shown,
        };
        let (constant, terms) = (quantity.integer(), quantity.terms);
        let measure = Measure { constant, terms, text: text.into(), subtracted: None };
        let total = measure.gains().iter().try_fold(0, |total, gain| gain.weight.checked_abs()?.checked_add(total));
        total.map(|_| measure).ok_or_else(|| Error::at(&ast.span, "one state could add more than 2^63 to this measure"))
    }
}

pub(super) fn is_number(word: &str) -> bool {
    word.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit())
}

fn is_arithmetic(infix: Infix) -> bool {
    matches!(infix, Infix::Plus | Infix::Minus | Infix::Times | Infix::Divide | Infix::Mod)
}

fn is_call(ast: &Ast, name: &str) -> bool {
    matches!(&ast.form, Form::Call(called) if **called == *name)
}

fn is_term(ast: &Ast) -> bool {
    let is_length = matches!(&ast.form, Form::Name(name) if **name == *"len") || matches!(ast.form, Form::Len);
    is_length || is_call(ast, "count") || is_call(ast, "sum")
}

fn decimal(span: &Span) -> Result<Exact> {
    let (whole, fraction) = span.text().split_once('.').expect("a decimal has a point");
    let fraction = fraction.trim_end_matches('0');
    let scale = u32::try_from(fraction.len()).ok().and_then(|places| 10_i128.checked_pow(places));
    let digits = format!("{whole}{fraction}").parse().ok();
    digits.zip(scale).map(|(digits, scale)| Exact::new(digits, scale)).ok_or_else(|| too_large(MAX_NUMBER.into(), span))
}

fn not_whole(tick: &str, span: &Span) -> Error {
    Error::at(span, format!("this is no whole number of ticks, which last {tick}"))
}

fn too_large(most: u64, span: &Span) -> Error {
    Error::at(span, format!("a number, or a part of a fraction, is at most {most} in size"))
}

fn not_linear(span: &Span) -> Error {
    Error::at(span, "a measure can only be multiplied by a whole number, and added to another")
        .with_help("write `count(p) / len >= 1/3` as `3 * count(p) >= len`; only `max` and `min` take a ratio")
}

impl Comparison {
    /// The comparison with its sides swapped.
    fn converse(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            Self::Equal | Self::Unequal => self,
        }
    }
}
