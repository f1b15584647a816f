//! The operators and functions on Booleans, integers and words.

use super::flattener::Flattener;
use super::meaning::{Meaning, ScopeId, Sort, Typed, Uses};
use crate::base::{Error, Result, Span};
use crate::model::system::{MAX_INTEGER, NodeId, Op, Test, Type, Word};
use crate::syntax::hints;
use crate::syntax::smv::{self as syntax, Expr, Function, Infix};

/// The type of words with `width` bits.
pub(super) fn word(width: i64, signed: bool, span: &Span) -> Result<Word> {
    match width {
        1..=64 => Ok(Word { width: width as u32, signed }),
        _ => Err(Error::at(span, format!("a word has from 1 to 64 bits, not {width}"))),
    }
}

/// Fails if `expr` compares the result of a comparison, as `0 <= n <= 3` does.
fn refuse_chain(expr: &Expr) -> Result<()> {
    use Infix::*;
    let sign = |expr: &Expr| match *expr.op() {
        syntax::Op::Infix(op @ (Equal | Unequal | Less | AtMost | Greater | AtLeast)) => Some(op.text()),
        _ => None,
    };
    let (first, last) = (&expr.operands()[0], &expr.operands()[1]);
    let (Some(_), Some(second)) = (sign(first), sign(expr)) else { return Ok(()) };
    if first.span().bytes.start != expr.span().bytes.start {
        // It is in parentheses, so its truth was meant.
        return Ok(());
    }
    let middle = &first.operands()[1];
    let error =
        Error::at(expr.span(), format!("comparisons do not chain: this compares the truth of `{first}` with `{last}`"));
    Err(error.with_help(match middle.as_name() {
        Some("len") => hints::LIMITS.into(),
        _ => format!("write `{first} & {middle} {second} {last}`"),
    }))
}

impl Flattener {
    pub(super) fn operate(&mut self, expr: &Expr, scope: ScopeId) -> Result<Typed> {
        use Infix::*;
        let span = expr.span();
        match (expr.op(), expr.operands()) {
            (syntax::Op::Not, [operand]) => {
                self.refuse_numeral(Sort::Bool, operand, scope)?;
                let typed = self.bits(operand, scope).map_err(|error| match operand.as_name() {
                    Some(name) if self.declares(name, scope) => {
                        error.with_help(format!("`!` binds tightly, so write `!({name} = ...)` or `{name} != ...`"))
                    }
                    _ => error,
                })?;
                Ok(self.complement(typed))
            }
            (syntax::Op::Negate, [operand]) => self.number(operand, scope).map(|typed| self.negate(typed)),
            (syntax::Op::Slice, [operand, high, low]) => {
                let (typed, from) = self.word(operand, scope)?;
                let (high, low) = (self.constant(high, scope)?, self.constant(low, scope)?);
                if low < 0 || high < low || high >= from.width.into() {
                    return Err(Error::at(span, format!("{} has no bits [{high}:{low}]", typed.sort)));
                }
                let lowered = typed.holding(self.nodes.with_constant(Op::ShiftRight, typed.value, low));
                Ok(self.as_word(lowered, word(high - low + 1, false, span)?))
            }
            (syntax::Op::Infix(op @ (And | Or | Xor | Xnor | Iff | Implies)), operands) => {
                let mut parts = vec![self.bits(&operands[0], scope)?];
                let (first, mut is_settled) = (parts[0], false);
                for operand in &operands[1..] {
                    is_settled |= matches!(op, And | Or | Implies) && parts[parts.len() - 1].is(*op == Or);
                    let part = self.unless_dead(is_settled, |this| this.of_sort(first.sort, operand, scope))?;
                    parts.push(part.unwrap_or(Typed::plain(NodeId::FALSE, Sort::Bool)));
                }
                Ok(self.logical(*op, parts))
            }
            (syntax::Op::Infix(op @ (Equal | Unequal)), [left, right]) => {
                let values = (self.evaluate(left, scope)?, self.evaluate(right, scope)?);
                if let (Meaning::One(first), Meaning::One(second)) = &values {
                    self.refuse_numeral(first.sort, right, scope)?;
                    self.refuse_numeral(second.sort, left, scope)?;
                    if second.sort != Sort::Bool {
                        refuse_chain(expr)?;
                    }
                }
                let equal = self.equal(values.clone(), (left.span(), right.span()))?;
                let result = if *op == Equal { equal } else { self.complement(equal) };
                if let (Meaning::One(left), Meaning::One(right)) = values {
                    self.note_comparison(expr, &[left, right], result);
                }
                Ok(result)
            }
            (syntax::Op::Infix(Concat), [left, right]) => {
                let ((high, above), (low, below)) = (self.word(left, scope)?, self.word(right, scope)?);
                let joined = word((above.width + below.width).into(), false, span)?;
                let low = self.as_word(low, Word { signed: false, ..below });
                let [high, low] = [high, low].map(|typed| self.as_word(typed, joined));
                let high = high.holding(self.nodes.with_constant(Op::ShiftLeft, high.value, below.width.into()));
                Ok(self.binary(Op::BitOr, high, low))
            }
            (syntax::Op::Infix(op @ (ShiftLeft | ShiftRight)), [left, right]) => {
                let ((typed, word), amount) = (self.word(left, scope)?, self.number(right, scope)?);
                let amount = self.integer(amount, right.span());
                let message = || format!("a word of {} bits is shifted by {{}}", word.width);
                let amount = self.within(amount, (0, word.width.into()), true, right.span(), message);
                Ok(self.binary(if *op == ShiftLeft { Op::ShiftLeft } else { Op::ShiftRight }, typed, amount))
            }
            (syntax::Op::Infix(op), [left, right]) => {
                refuse_chain(expr)?;
                let left = self.number(left, scope)?;
                let right = self.of_sort(left.sort, right, scope)?;
                self.refuse_non_linear(*op, [left, right], span)?;
                let result = self.numeric(*op, left, right, span);
                if result.sort == Sort::Bool {
                    self.note_comparison(expr, &[left, right], result);
                }
                Ok(result)
            }
            (syntax::Op::Call(function), operands) => self.call(*function, operands, span, scope),
            _ => Err(Error::internal(format!("`{expr}` has the wrong number of operands"))),
        }
    }

    fn refuse_non_linear(&self, op: Infix, [left, right]: [Typed; 2], span: &Span) -> Result<()> {
        let is_unbounded = |typed: Typed| self.nodes.is_unbounded(typed.value);
        let message = match op {
            Infix::Times if is_unbounded(left) && is_unbounded(right) => "a product of two unbounded terms",
            Infix::Divide | Infix::Mod if is_unbounded(right) => "an unbounded divisor",
            _ => return Ok(()),
        };
        Err(Error::at(span, format!("{message} is not supported: it is not linear"))
            .with_help("a factor or a divisor may be a constant, or a term with a range such as `1..8`"))
    }

    /// An operand whose sort is a word's, or else `other`.
    fn word_or(&mut self, other: Sort, expr: &Expr, scope: ScopeId) -> Result<Typed> {
        self.refuse_numeral(other, expr, scope)?;
        let typed = self.single(expr, scope)?;
        let fits = typed.sort == other || matches!(typed.sort, Sort::Word(_));
        if fits { Ok(typed) } else { Err(other.expected(typed.sort, expr.span())) }
    }

    fn bits(&mut self, expr: &Expr, scope: ScopeId) -> Result<Typed> {
        self.word_or(Sort::Bool, expr, scope)
    }

    pub(super) fn number(&mut self, expr: &Expr, scope: ScopeId) -> Result<Typed> {
        self.word_or(Sort::Int, expr, scope)
    }

    fn word(&mut self, expr: &Expr, scope: ScopeId) -> Result<(Typed, Word)> {
        match self.single(expr, scope)? {
            typed @ Typed { sort: Sort::Word(word), .. } => Ok((typed, word)),
            typed => Err(Error::at(expr.span(), format!("expected a word, found {}", typed.sort))),
        }
    }

    fn binary(&mut self, op: Op, left: Typed, right: Typed) -> Typed {
        Typed {
            value: self.nodes.binary(op, left.value, right.value),
            fails: self.nodes.or([left.fails, right.fails]),
            sort: if matches!(op, Op::Equal | Op::Less) { Sort::Bool } else { left.sort },
            uses: left.uses | right.uses,
        }
    }

    fn complement(&mut self, typed: Typed) -> Typed {
        typed.holding(match typed.sort {
            Sort::Word(word) => self.nodes.with_constant(Op::BitXor, typed.value, word.wrap(-1)),
            _ => self.nodes.not(typed.value),
        })
    }

    fn negate(&mut self, typed: Typed) -> Typed {
        let zero = self.nodes.constant(0, self.nodes.node(typed.value).ty);
        typed.holding(self.nodes.binary(Op::Subtract, zero, typed.value))
    }

    fn as_word(&mut self, typed: Typed, word: Word) -> Typed {
        Typed { value: self.nodes.cast(typed.value, Type::Word(word)), sort: Sort::Word(word), ..typed }
    }

    /// `typed`, which fails outside `low..=high`. The message shows the value if it is `to_blame`.
    pub(super) fn within(
        &mut self,
        typed: Typed,
        (low, high): (i64, i64),
        to_blame: bool,
        span: &Span,
        message: impl FnOnce() -> String,
    ) -> Typed {
        let inside = self.nodes.between(typed.value, low, high);
        let outside = self.nodes.not(inside);
        let fault = self.fault(outside, to_blame.then_some(typed.value), span, message);
        self.failing(typed, fault)
    }

    /// A number as an integer, which fails if it is too large for one.
    pub(super) fn integer(&mut self, mut typed: Typed, span: &Span) -> Typed {
        let (low, high) = match self.nodes.node(typed.value).ty {
            Type::Bool => {
                let [zero, one] = [0, 1].map(|value| self.nodes.scalar(value));
                return Typed { value: self.nodes.ite(typed.value, one, zero), sort: Sort::Int, ..typed };
            }
            Type::Integer => return typed,
            Type::Scalar(low, high) => (low, high),
            Type::Word(word @ Word { signed: true, .. }) => {
                let greatest = (word.mask() >> 1) as i64;
                (-greatest - 1, greatest)
            }
            Type::Word(word) => (0, word.mask().min(i64::MAX as u64) as i64),
        };
        let fitting = (low.clamp(-MAX_INTEGER, MAX_INTEGER), high.clamp(-MAX_INTEGER, MAX_INTEGER));
        if fitting != (low, high) && self.is_exact {
            return Typed { value: self.nodes.cast(typed.value, Type::Integer), sort: Sort::Int, ..typed };
        } else if fitting != (low, high) {
            typed =
                self.within(typed, fitting, false, span, || format!("an integer passes the limit of {MAX_INTEGER}"));
            if let Sort::Word(_) = typed.sort {
                typed = self.as_word(typed, Word { width: 32, signed: true });
            }
        }
        Typed { value: self.nodes.cast(typed.value, Type::Scalar(fitting.0, fitting.1)), sort: Sort::Int, ..typed }
    }

    pub(super) fn logical(&mut self, op: Infix, mut parts: Vec<Typed>) -> Typed {
        if op == Infix::Implies {
            parts[0] = self.complement(parts[0]);
        }
        let is_bool = parts[0].sort == Sort::Bool;
        match op {
            Infix::Xor | Infix::Xnor | Infix::Iff => {
                let result = self.binary(if is_bool { Op::Equal } else { Op::BitXor }, parts[0], parts[1]);
                if is_bool == (op == Infix::Xor) { self.complement(result) } else { result }
            }
            _ if is_bool => {
                let tests: Vec<_> = parts.iter().map(|typed| typed.test()).collect();
                let Test { holds, fails } =
                    self.nodes.connect_tests(if op == Infix::And { Op::And } else { Op::Or }, &tests);
                let uses = parts.iter().fold(Uses::default(), |uses, typed| uses | typed.uses);
                Typed { value: holds, fails, sort: Sort::Bool, uses }
            }
            _ => {
                let op = if op == Infix::And { Op::BitAnd } else { Op::BitOr };
                parts[1..].iter().fold(parts[0], |left, right| self.binary(op, left, *right))
            }
        }
    }

    fn equal(&mut self, values: (Meaning, Meaning), spans: (&Span, &Span)) -> Result<Typed> {
        match values {
            (Meaning::Array(low, left), Meaning::Array(start, right)) if (low, left.len()) == (start, right.len()) => {
                let pairs = left.iter().cloned().zip(right.iter().cloned());
                let parts = pairs.map(|pair| self.equal(pair, spans)).collect::<Result<_>>()?;
                Ok(self.logical(Infix::And, parts))
            }
            (left, right) => {
                let (left, right) = (self.one(left, spans.0)?, self.one(right, spans.1)?);
                left.sort.meet(right.sort, spans.1)?;
                Ok(self.binary(Op::Equal, left, right))
            }
        }
    }

    pub(super) fn numeric(&mut self, op: Infix, left: Typed, mut right: Typed, span: &Span) -> Typed {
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
        match result.sort {
            Sort::Int if self.is_exact => result.holding(self.nodes.exactly(op, left.value, right.value)),
            Sort::Int => self.integer(result, span),
            _ => result,
        }
    }

    /// `then` if `test`, else `other`, where `test` is made from those two.
    fn pick(&mut self, test: Typed, then: Typed, other: Typed) -> Typed {
        Typed { value: self.nodes.ite(test.value, then.value, other.value), sort: then.sort, ..test }
    }

    pub(super) fn extreme(&mut self, is_max: bool, left: Typed, right: Typed) -> Typed {
        let is_less = self.binary(Op::Less, left, right);
        if is_max { self.pick(is_less, right, left) } else { self.pick(is_less, left, right) }
    }

    /// How many of the Booleans are true.
    pub(super) fn count(&mut self, parts: &[Typed], span: &Span) -> Typed {
        parts.iter().fold(self.number_of(0), |sum, &part| {
            let part = self.integer(part, span);
            self.binary(Op::Add, part, sum)
        })
    }

    fn call(&mut self, function: Function, operands: &[Expr], span: &Span, scope: ScopeId) -> Result<Typed> {
        use Function::*;
        Ok(match (function, operands) {
            (Init, _) => return Err(Error::at(span, "`init(...)` can only stand on the left of `:=`")),
            (Abs, [operand]) => {
                let typed = self.number(operand, scope)?;
                let (opposite, is_negative) = (self.negate(typed), self.nodes.with_constant(Op::Less, typed.value, 0));
                self.pick(typed.holding(is_negative), opposite, typed)
            }
            (Min | Max, [left, right]) => {
                let left = self.number(left, scope)?;
                let right = self.of_sort(left.sort, right, scope)?;
                self.extreme(function == Max, left, right)
            }
            (Count, _) => {
                let parts = operands.iter().map(|operand| self.boolean(operand, scope)).collect::<Result<Vec<_>>>()?;
                self.count(&parts, span)
            }
            (Bool, [operand]) => match self.single(operand, scope)? {
                typed @ Typed { sort: Sort::Bool | Sort::Int | Sort::Word(Word { width: 1, .. }), .. } => {
                    let is_zero = self.nodes.with_constant(Op::Equal, typed.value, 0);
                    Typed { value: self.nodes.not(is_zero), sort: Sort::Bool, ..typed }
                }
                typed => return Err(Sort::Word(word(1, false, span)?).expected(typed.sort, operand.span())),
            },
            (ToInt | Floor, [operand]) => match self.single(operand, scope)? {
                Typed { sort: sort @ (Sort::Symbol | Sort::Mixed), .. } => {
                    return Err(Sort::Int.expected(sort, operand.span()));
                }
                typed => self.integer(typed, span),
            },
            (Word1, [operand]) => {
                let typed = self.boolean(operand, scope).map(|typed| self.integer(typed, span))?;
                self.as_word(typed, word(1, false, span)?)
            }
            (Signed | Unsigned, [operand]) => {
                let (typed, word) = self.word(operand, scope)?;
                self.as_word(typed, Word { signed: function == Signed, ..word })
            }
            (SizeOf, [operand]) => {
                let (_, word) = self.word(operand, scope)?;
                Typed::plain(self.nodes.scalar(word.width.into()), Sort::Int)
            }
            (Extend | Resize, [operand, size]) => {
                let ((typed, from), bits) = (self.word(operand, scope)?, self.constant(size, scope)?);
                if function == Extend && bits < 0 {
                    return Err(Error::at(size.span(), "a word cannot be extended by less than 0 bits"));
                }
                let width = if function == Extend { bits + i64::from(from.width) } else { bits };
                self.resize(typed, from, word(width, from.signed, size.span())?)
            }
            (SignedConstant | UnsignedConstant, [number, size]) => {
                let (value, width) = (self.constant(number, scope)?, self.constant(size, scope)?);
                let word = word(width, function == SignedConstant, size.span())?;
                if word.wrap(value) != value || value < 0 && !word.signed {
                    return Err(Error::at(number.span(), format!("{value} does not fit in {}", Sort::Word(word))));
                }
                Typed::plain(self.nodes.constant(value, Type::Word(word)), Sort::Word(word))
            }
            _ => {
                let takes_two = matches!(function, Min | Max | Extend | Resize | SignedConstant | UnsignedConstant);
                let wanted = if takes_two { "two arguments" } else { "one argument" };
                return Err(Error::at(span, format!("`{}` takes {wanted}", function.text())));
            }
        })
    }

    /// A signed word keeps its sign bit when it is cut.
    fn resize(&mut self, typed: Typed, from: Word, to: Word) -> Typed {
        let cut = self.as_word(typed, to);
        if !from.signed || to.width >= from.width {
            return cut;
        }
        let sign = to.wrap(1 << (to.width - 1));
        let is_negative = self.nodes.with_constant(Op::Less, typed.value, 0);
        let negative = self.nodes.with_constant(Op::BitOr, cut.value, sign);
        let positive = self.nodes.with_constant(Op::BitAnd, cut.value, !sign);
        cut.holding(self.nodes.ite(is_negative, negative, positive))
    }
}
