//! The operators and functions on Booleans, integers and words.

use super::value::{Sort, Term, Uses, Value};
use super::{Flattener, ScopeId};
use crate::base::{Error, Result, Span};
use crate::model::smv::system::{Op, Test, Type, Word};
use crate::syntax::smv::{self as syntax, Expr, Function, Infix};

/// The greatest integer. The least is its negation.
const MAX_INTEGER: i64 = i32::MAX as i64;

/// The type of words with `width` bits.
pub(super) fn word(width: i64, signed: bool, span: &Span) -> Result<Word> {
    match width {
        1..=64 => Ok(Word { width: width as u32, signed }),
        _ => Err(Error::at(span, format!("a word has from 1 to 64 bits, not {width}"))),
    }
}

impl Flattener {
    pub(super) fn operate(&mut self, expr: &Expr, scope: ScopeId) -> Result<Term> {
        use Infix::*;
        let span = expr.span();
        match (expr.op(), expr.operands()) {
            (syntax::Op::Not, [operand]) => {
                let term = self.bits(operand, scope).map_err(|error| match operand.as_name() {
                    Some(name) if self.declares(name, scope) => {
                        error.with_help(format!("`!` binds tightly, so write `!({name} = ...)` or `{name} != ...`"))
                    }
                    _ => error,
                })?;
                Ok(self.complement(term))
            }
            (syntax::Op::Negate, [operand]) => self.number(operand, scope).map(|term| self.negate(term)),
            (syntax::Op::Slice, [operand, high, low]) => {
                let (term, from) = self.word(operand, scope)?;
                let (high, low) = (self.constant(high, scope)?, self.constant(low, scope)?);
                if low < 0 || high < low || high >= from.width.into() {
                    return Err(Error::at(span, format!("{} has no bits [{high}:{low}]", term.sort)));
                }
                let lowered = term.holding(self.nodes.with_constant(Op::ShiftRight, term.value, low));
                Ok(self.as_word(lowered, word(high - low + 1, false, span)?))
            }
            (syntax::Op::Infix(op @ (And | Or | Xor | Xnor | Iff | Implies)), operands) => {
                let mut terms = vec![self.bits(&operands[0], scope)?];
                for operand in &operands[1..] {
                    terms.push(self.of_sort(terms[0].sort, operand, scope)?);
                }
                Ok(self.logical(*op, terms))
            }
            (syntax::Op::Infix(op @ (Equal | Unequal)), [left, right]) => {
                let values = (self.evaluate(left, scope)?, self.evaluate(right, scope)?);
                let equal = self.equal(values, (left.span(), right.span()))?;
                Ok(if *op == Equal { equal } else { self.complement(equal) })
            }
            (syntax::Op::Infix(Concat), [left, right]) => {
                let ((high, above), (low, below)) = (self.word(left, scope)?, self.word(right, scope)?);
                let joined = word((above.width + below.width).into(), false, span)?;
                let low = self.as_word(low, Word { signed: false, ..below });
                let [high, low] = [high, low].map(|term| self.as_word(term, joined));
                let high = high.holding(self.nodes.with_constant(Op::ShiftLeft, high.value, below.width.into()));
                Ok(self.binary(Op::BitOr, high, low))
            }
            (syntax::Op::Infix(op @ (ShiftLeft | ShiftRight)), [left, right]) => {
                let ((term, word), amount) = (self.word(left, scope)?, self.number(right, scope)?);
                let amount = self.integer(amount, right.span());
                let message = || format!("a word of {} bits is shifted by {{}}", word.width);
                let amount = self.within(amount, (0, word.width.into()), true, right.span(), message);
                Ok(self.binary(if *op == ShiftLeft { Op::ShiftLeft } else { Op::ShiftRight }, term, amount))
            }
            (syntax::Op::Infix(op), [left, right]) => {
                let left = self.number(left, scope)?;
                let right = self.of_sort(left.sort, right, scope)?;
                Ok(self.numeric(*op, left, right, span))
            }
            (syntax::Op::Call(function), operands) => self.call(*function, operands, span, scope),
            _ => Err(Error::internal(format!("`{expr}` has the wrong number of operands"))),
        }
    }

    /// An operand whose sort is a word's, or else `other`.
    fn word_or(&mut self, other: Sort, expr: &Expr, scope: ScopeId) -> Result<Term> {
        let term = self.single(expr, scope)?;
        let fits = term.sort == other || matches!(term.sort, Sort::Word(_));
        if fits { Ok(term) } else { Err(other.expected(term.sort, expr.span())) }
    }

    fn bits(&mut self, expr: &Expr, scope: ScopeId) -> Result<Term> {
        self.word_or(Sort::Bool, expr, scope)
    }

    fn number(&mut self, expr: &Expr, scope: ScopeId) -> Result<Term> {
        self.word_or(Sort::Int, expr, scope)
    }

    fn word(&mut self, expr: &Expr, scope: ScopeId) -> Result<(Term, Word)> {
        match self.single(expr, scope)? {
            term @ Term { sort: Sort::Word(word), .. } => Ok((term, word)),
            term => Err(Error::at(expr.span(), format!("expected a word, found {}", term.sort))),
        }
    }

    fn binary(&mut self, op: Op, left: Term, right: Term) -> Term {
        Term {
            value: self.nodes.binary(op, left.value, right.value),
            fails: self.nodes.or([left.fails, right.fails]),
            sort: if matches!(op, Op::Equal | Op::Less) { Sort::Bool } else { left.sort },
            uses: left.uses | right.uses,
        }
    }

    fn complement(&mut self, term: Term) -> Term {
        term.holding(match term.sort {
            Sort::Word(word) => self.nodes.with_constant(Op::BitXor, term.value, word.wrap(-1)),
            _ => self.nodes.not(term.value),
        })
    }

    fn negate(&mut self, term: Term) -> Term {
        let zero = self.nodes.constant(0, self.nodes.node(term.value).ty);
        term.holding(self.nodes.binary(Op::Subtract, zero, term.value))
    }

    fn as_word(&mut self, term: Term, word: Word) -> Term {
        Term { value: self.nodes.cast(term.value, Type::Word(word)), sort: Sort::Word(word), ..term }
    }

    /// `term`, which fails outside `low..=high`. The message shows the value if it is `to_blame`.
    fn within(
        &mut self,
        term: Term,
        (low, high): (i64, i64),
        to_blame: bool,
        span: &Span,
        message: impl FnOnce() -> String,
    ) -> Term {
        let inside = self.nodes.between(term.value, low, high);
        let outside = self.nodes.not(inside);
        let fault = self.fault(outside, to_blame.then_some(term.value), span, message);
        self.failing(term, fault)
    }

    /// A number as an integer, which fails if it is too large for one.
    pub(super) fn integer(&mut self, mut term: Term, span: &Span) -> Term {
        let (low, high) = match self.nodes.node(term.value).ty {
            Type::Bool => {
                let [zero, one] = [0, 1].map(|value| self.nodes.scalar(value));
                return Term { value: self.nodes.ite(term.value, one, zero), sort: Sort::Int, ..term };
            }
            Type::Scalar(low, high) => (low, high),
            Type::Word(word @ Word { signed: true, .. }) => {
                let greatest = (word.mask() >> 1) as i64;
                (-greatest - 1, greatest)
            }
            Type::Word(word) => (0, word.mask().min(i64::MAX as u64) as i64),
        };
        let fitting = (low.clamp(-MAX_INTEGER, MAX_INTEGER), high.clamp(-MAX_INTEGER, MAX_INTEGER));
        if fitting != (low, high) {
            term = self.within(term, fitting, false, span, || format!("an integer passes the limit of {MAX_INTEGER}"));
            if let Sort::Word(_) = term.sort {
                term = self.as_word(term, Word { width: 32, signed: true });
            }
        }
        Term { value: self.nodes.cast(term.value, Type::Scalar(fitting.0, fitting.1)), sort: Sort::Int, ..term }
    }

    fn logical(&mut self, op: Infix, mut terms: Vec<Term>) -> Term {
        if op == Infix::Implies {
            terms[0] = self.complement(terms[0]);
        }
        let is_bool = terms[0].sort == Sort::Bool;
        match op {
            Infix::Xor | Infix::Xnor | Infix::Iff => {
                let result = self.binary(if is_bool { Op::Equal } else { Op::BitXor }, terms[0], terms[1]);
                if is_bool == (op == Infix::Xor) { self.complement(result) } else { result }
            }
            _ if is_bool => {
                let tests: Vec<_> = terms.iter().map(|term| term.test()).collect();
                let Test { holds, fails } =
                    self.nodes.connect_tests(if op == Infix::And { Op::And } else { Op::Or }, &tests);
                let uses = terms.iter().fold(Uses::default(), |uses, term| uses | term.uses);
                Term { value: holds, fails, sort: Sort::Bool, uses }
            }
            _ => {
                let op = if op == Infix::And { Op::BitAnd } else { Op::BitOr };
                terms[1..].iter().fold(terms[0], |left, right| self.binary(op, left, *right))
            }
        }
    }

    fn equal(&mut self, values: (Value, Value), spans: (&Span, &Span)) -> Result<Term> {
        match values {
            (Value::Array(low, left), Value::Array(start, right)) if (low, left.len()) == (start, right.len()) => {
                let pairs = left.iter().cloned().zip(right.iter().cloned());
                let terms = pairs.map(|pair| self.equal(pair, spans)).collect::<Result<_>>()?;
                Ok(self.logical(Infix::And, terms))
            }
            (left, right) => {
                let (left, right) = (self.one(left, spans.0)?, self.one(right, spans.1)?);
                left.sort.meet(right.sort, spans.1)?;
                Ok(self.binary(Op::Equal, left, right))
            }
        }
    }

    fn numeric(&mut self, op: Infix, left: Term, mut right: Term, span: &Span) -> Term {
        let op = match op {
            Infix::Less => return self.binary(Op::Less, left, right),
            Infix::Greater => return self.binary(Op::Less, right, left),
            Infix::AtLeast | Infix::AtMost => {
                let opposite = if op == Infix::AtLeast { Infix::Less } else { Infix::Greater };
                let opposite = self.numeric(opposite, left, right, span);
                return self.complement(opposite);
            }
            Infix::Plus => Op::Add,
            Infix::Minus => Op::Subtract,
            Infix::Times => Op::Multiply,
            _ => {
                let is_zero = self.nodes.with_constant(Op::Equal, right.value, 0);
                let fault = self.fault(is_zero, None, span, || "division by zero".into());
                right = self.failing(right, fault);
                if op == Infix::Divide { Op::Divide } else { Op::Remainder }
            }
        };
        let result = self.binary(op, left, right);
        if result.sort == Sort::Int { self.integer(result, span) } else { result }
    }

    /// `then` if `test`, else `other`, where `test` is made from those two.
    fn pick(&mut self, test: Term, then: Term, other: Term) -> Term {
        Term { value: self.nodes.ite(test.value, then.value, other.value), sort: then.sort, ..test }
    }

    fn call(&mut self, function: Function, operands: &[Expr], span: &Span, scope: ScopeId) -> Result<Term> {
        use Function::*;
        Ok(match (function, operands) {
            (Init, _) => return Err(Error::at(span, "`init(...)` can only stand on the left of `:=`")),
            (Abs, [operand]) => {
                let term = self.number(operand, scope)?;
                let (opposite, is_negative) = (self.negate(term), self.nodes.with_constant(Op::Less, term.value, 0));
                self.pick(term.holding(is_negative), opposite, term)
            }
            (Min | Max, [left, right]) => {
                let left = self.number(left, scope)?;
                let right = self.of_sort(left.sort, right, scope)?;
                let is_less = self.binary(Op::Less, left, right);
                if function == Min { self.pick(is_less, left, right) } else { self.pick(is_less, right, left) }
            }
            (Count, _) => {
                let mut sum = Term::plain(self.nodes.scalar(0), Sort::Int);
                for operand in operands {
                    let term = self.boolean(operand, scope).map(|term| self.integer(term, span))?;
                    sum = self.binary(Op::Add, term, sum);
                }
                sum
            }
            (Bool, [operand]) => match self.single(operand, scope)? {
                term @ Term { sort: Sort::Bool | Sort::Int | Sort::Word(Word { width: 1, .. }), .. } => {
                    let is_zero = self.nodes.with_constant(Op::Equal, term.value, 0);
                    Term { value: self.nodes.not(is_zero), sort: Sort::Bool, ..term }
                }
                term => return Err(Sort::Word(word(1, false, span)?).expected(term.sort, operand.span())),
            },
            (ToInt | Floor, [operand]) => match self.single(operand, scope)? {
                Term { sort: sort @ (Sort::Symbol | Sort::Mixed), .. } => {
                    return Err(Sort::Int.expected(sort, operand.span()));
                }
                term => self.integer(term, span),
            },
            (Word1, [operand]) => {
                let term = self.boolean(operand, scope).map(|term| self.integer(term, span))?;
                self.as_word(term, word(1, false, span)?)
            }
            (Signed | Unsigned, [operand]) => {
                let (term, word) = self.word(operand, scope)?;
                self.as_word(term, Word { signed: function == Signed, ..word })
            }
            (SizeOf, [operand]) => {
                let (_, word) = self.word(operand, scope)?;
                Term::plain(self.nodes.scalar(word.width.into()), Sort::Int)
            }
            (Extend | Resize, [operand, size]) => {
                let ((term, from), bits) = (self.word(operand, scope)?, self.constant(size, scope)?);
                if function == Extend && bits < 0 {
                    return Err(Error::at(size.span(), "a word cannot be extended by less than 0 bits"));
                }
                let width = if function == Extend { bits + i64::from(from.width) } else { bits };
                self.resize(term, from, word(width, from.signed, size.span())?)
            }
            (SignedConstant | UnsignedConstant, [number, size]) => {
                let (value, width) = (self.constant(number, scope)?, self.constant(size, scope)?);
                let word = word(width, function == SignedConstant, size.span())?;
                if word.wrap(value) != value || value < 0 && !word.signed {
                    return Err(Error::at(number.span(), format!("{value} does not fit in {}", Sort::Word(word))));
                }
                Term::plain(self.nodes.constant(value, Type::Word(word)), Sort::Word(word))
            }
            _ => {
                let takes_two = matches!(function, Min | Max | Extend | Resize | SignedConstant | UnsignedConstant);
                let wanted = if takes_two { "two arguments" } else { "one argument" };
                return Err(Error::at(span, format!("`{}` takes {wanted}", function.text())));
            }
        })
    }

    /// A signed word keeps its sign bit when it is cut.
    fn resize(&mut self, term: Term, from: Word, to: Word) -> Term {
        let cut = self.as_word(term, to);
        if !from.signed || to.width >= from.width {
            return cut;
        }
        let sign = to.wrap(1 << (to.width - 1));
        let is_negative = self.nodes.with_constant(Op::Less, term.value, 0);
        let negative = self.nodes.with_constant(Op::BitOr, cut.value, sign);
        let positive = self.nodes.with_constant(Op::BitAnd, cut.value, !sign);
        cut.holding(self.nodes.ite(is_negative, negative, positive))
    }
}
