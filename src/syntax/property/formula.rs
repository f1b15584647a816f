//! Reads formulas of every logic.

use nom::branch::alt;
use nom::bytes::complete::is_a;
use nom::character::complete::{char, digit1};

use super::cursor::{Cursor, comparison, continues_smv, modality, skip_blanks};
use super::{Ast, Dialect, Form, Logic};
use crate::base::{Error, Result, Span};
use crate::syntax::hints;
use crate::syntax::names::quoted;
use crate::syntax::smv::{self, Expr, Infix, Op};

const SUGAR: [&str; 6] = ["all", "some", "none", "first", "last", "everywhere"];
const AND: [&str; 3] = ["&&", "&", "∧"];
const OR: [&str; 3] = ["||", "|", "∨"];
const IMPLIES: [&str; 2] = ["->", "→"];
const IFF: [&str; 2] = ["<->", "↔"];
pub(super) const NOT: [&str; 2] = ["!", "¬"];

/// Reads the one formula that fills `span`. It recurses, so it needs a deep stack.
pub fn formula(span: &Span, dialect: Dialect, logic: Logic) -> Result<Ast> {
    let mut cursor = Cursor::new(span, dialect, logic);
    let ast = cursor.formula()?;
    if cursor.rest.is_empty() { Ok(ast) } else { Err(cursor.expected("an operator or the end of the formula")) }
}

/// Whether `word` is not read as a name. With `called`, an argument list follows it.
pub fn is_keyword(word: &str, called: bool) -> bool {
    matches!(word, "true" | "false") || called && (word == "count" || SUGAR.contains(&word))
}

impl<'a> Cursor<'a> {
    pub(super) fn formula(&mut self) -> Result<Ast> {
        self.arrows(self.logic != Logic::Ctl)
    }

    /// `with_until` is false where a `U` belongs to the `A[f U g]` around.
    fn arrows(&mut self, with_until: bool) -> Result<Ast> {
        let left = self.conditional(with_until)?;
        let (ast, other) = if self.eat_any(&IMPLIES) {
            (self.implication(left, with_until)?, IFF)
        } else {
            let link =
                |it: &mut Self| it.eat_any(&IFF).then(|| Ok((Form::Iff, it.conditional(with_until)?))).transpose();
            (self.left_chain(left, link)?, IMPLIES)
        };
        if other.iter().any(|sign| self.rest.starts_with(sign)) {
            return Err(Error::at(&self.here(), "`->` beside `<->` needs parentheses")
                .with_help("tools disagree on which binds tighter"));
        }
        Ok(ast)
    }

    fn implication(&mut self, left: Ast, with_until: bool) -> Result<Ast> {
        let right = self.nested(|it| {
            let next = it.conditional(with_until)?;
            if it.eat_any(&IMPLIES) { it.implication(next, with_until) } else { Ok(next) }
        })?;
        let start = left.span.bytes.start;
        self.ast(Form::Implies, vec![left, right], start)
    }

    fn conditional(&mut self, with_until: bool) -> Result<Ast> {
        let start = self.start();
        let condition = self.disjunction(with_until)?;
        if self.dialect == Dialect::Plain || !self.eat("?") {
            return Ok(condition);
        }
        let then = self.nested(Self::formula)?;
        self.expect(":")?;
        let otherwise = self.nested(|it| it.conditional(with_until))?;
        self.ast(Form::Conditional, vec![condition, then, otherwise], start)
    }

    fn disjunction(&mut self, with_until: bool) -> Result<Ast> {
        let first = self.conjunction(with_until)?;
        self.left_chain(first, |it| {
            let dialect = it.dialect;
            let form = match dialect {
                _ if it.eat_any(&OR) => Form::Or,
                Dialect::Smv if it.eat_word("xor") => Form::Xor,
                Dialect::Smv if it.eat_word("xnor") => Form::Iff,
                _ => return Ok(None),
            };
            Ok(Some((form, it.conjunction(with_until)?)))
        })
    }

    fn conjunction(&mut self, with_until: bool) -> Result<Ast> {
        let first = self.until(with_until)?;
        self.left_chain(first, |it| it.eat_any(&AND).then(|| Ok((Form::And, it.until(with_until)?))).transpose())
    }

    fn until(&mut self, with_until: bool) -> Result<Ast> {
        let start = self.start();
        let left = self.prefixed()?;
        let Some(letter) = self.binary_letter().filter(|_| with_until) else { return Ok(left) };
        self.seek(self.start() + 1);
        let right = self.prefixed()?;
        if self.binary_letter().is_some() {
            return Err(Error::at(&self.here(), "a chain of binary temporal operators needs parentheses")
                .with_help("tools disagree on how it groups"));
        }
        self.ast(Form::Temporal(letter), vec![left, right], start)
    }

    /// The temporal operator that comes next.
    fn temporal_word(&self) -> Option<&'a str> {
        if self.logic == Logic::Hs { None } else { self.peek(self.word()).filter(|word| self.logic.has(word)) }
    }

    fn binary_letter(&self) -> Option<char> {
        self.temporal_word()?.chars().next().filter(|&letter| "URST".contains(letter))
    }

    fn prefixed(&mut self) -> Result<Ast> {
        let start = self.start();
        if self.eat_any(&NOT) {
            let operand = self.nested(Self::prefixed)?;
            if matches!(&operand.form, Form::Smv(expr) if matches!(expr.op(), Op::Infix(_))) {
                let text = operand.span.text();
                return Err(Error::at(&self.since(start), "`!` before a comparison needs parentheses")
                    .with_help(format!("tools disagree on what it negates; write `!({text})`")));
            }
            return self.ast(Form::Not, vec![operand], start);
        }
        if let Some(form) = self.take(modality) {
            let mut parts = Vec::from_iter(self.power()?);
            parts.push(self.nested(Self::prefixed)?);
            return self.ast(form, parts, start);
        }
        match self.temporal_word() {
            Some(word) if self.binary_letter().is_none() => self.temporal(word),
            Some(word) => Err(self.expected("a formula").with_help(format!("as a name, write \"{word}\" in quotes"))),
            None => self.primary(),
        }
    }

    /// The `n` of `^n`, `^{n}` or a superscript, if one comes next.
    fn power(&mut self) -> Result<Option<Ast>> {
        const DIGITS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
        let start = self.start();
        if let Some(raised) = self.take(is_a(DIGITS)) {
            let digits = raised.chars().filter_map(|c| DIGITS.chars().position(|digit| digit == c));
            let number: String = digits.map(|digit| digit.to_string()).collect();
            return self.ast(Form::Name(number.into()), Vec::new(), start).map(Some);
        }
        if !self.eat("^") {
            return Ok(None);
        }
        let is_braced = self.eat("{");
        let number = self.number()?;
        if is_braced {
            self.expect("}")?;
        }
        Ok(Some(number))
    }

    /// A unary temporal operator or a path quantifier, or one of each, with the operand.
    fn temporal(&mut self, word: &str) -> Result<Ast> {
        let start = self.start();
        self.seek(start + word.len());
        let mut ast = if matches!(word, "A" | "E") && (self.logic == Logic::Ctl || self.rest.starts_with('[')) {
            self.nested(Self::bracketed_until)?
        } else {
            self.nested(Self::prefixed)?
        };
        for (offset, letter) in word.char_indices().rev() {
            ast = self.ast(Form::Temporal(letter), vec![ast], start + offset)?;
        }
        Ok(ast)
    }

    /// The `[f U g]` of `A[f U g]`. Both sides are whole formulas.
    fn bracketed_until(&mut self) -> Result<Ast> {
        let start = self.start();
        let Some((_, close)) = [("[", "]"), ("(", ")")].into_iter().find(|(open, _)| self.eat(open)) else {
            return Err(self.expected("`[`").with_help("write `AG f` as one word, and until as `A[f U g]`"));
        };
        let left = self.arrows(false)?;
        let Some(letter) = self.binary_letter() else { return Err(self.expected("`U` or `R`")) };
        self.seek(self.start() + 1);
        let right = self.arrows(false)?;
        self.expect(close)?;
        self.ast(Form::Temporal(letter), vec![left, right], start)
    }

    fn primary(&mut self) -> Result<Ast> {
        let is_smv = self.dialect == Dialect::Smv;
        if self.rest.starts_with('(') && !(is_smv && self.smv_operand_end(self.rest).is_some()) {
            return self.group("(", ")");
        }
        if self.rest.starts_with('/') {
            return self.regex();
        }
        if self.logic != Logic::Hs && self.peek((char('['), digit1, char(','))).is_some() {
            return Err(Error::at(&self.here(), "only the specs of an SMV file have bounds on temporal operators")
                .with_help("write `F[1,2] p` as `X (p | X p)`, or bound an interval with `len` in an `hs` property"));
        }
        if self.rest.starts_with(['<', '[', '⟨']) && !self.rest.starts_with("<->") {
            return Err(Error::at(&self.here(), "this is not a modality")
                .with_help("a modality is `<X>` or `[X]`, where X is one of A B E D L O, or `~` and one of them")
                .with_any_help(hints::on_bare_modality(self.rest)));
        }
        if let Some(ast) = self.keyword_or_call()? {
            return Ok(ast);
        }
        let starts_expression = self.rest.starts_with(['(', '{', '-', '"']) || self.peek(self.word()).is_some();
        if is_smv && starts_expression { self.expression() } else { self.name("a formula") }
    }

    /// A formula between two brackets.
    pub(super) fn group(&mut self, open: &str, close: &str) -> Result<Ast> {
        let start = self.start();
        self.expect(open)?;
        let inner = self.nested(Self::formula)?;
        if self.binary_letter().is_some() {
            return Err(self.expected(&format!("`{close}`")).with_help("until is written `A[f U g]` or `E[f U g]`"));
        }
        self.expect(close)?;
        self.ast(Form::Group, vec![inner], start)
    }

    /// Sugar or a macro call, if one comes next.
    fn keyword_or_call(&mut self) -> Result<Option<Ast>> {
        let start = self.start();
        let Some(word) = self.peek(self.word()) else { return Ok(None) };
        let after = skip_blanks(&self.rest[word.len()..]);
        if word == "len" && comparison(after).is_ok() {
            self.seek(start + word.len());
            let (sign, limit) = self.limit()?;
            return self.ast(Form::Len(sign), vec![limit], start).map(Some);
        }
        if !after.starts_with('(') || self.dialect == Dialect::Smv && word == "case" {
            return Ok(None);
        }
        let sugar = SUGAR.into_iter().find(|&sugar| sugar == word);
        if self.dialect == Dialect::Smv && sugar.is_none() && self.is_smv_call(word, after) {
            return Ok(None);
        }
        self.seek(start + word.len());
        if let Some(sugar) = sugar {
            let operand = self.group("(", ")")?.parts.pop();
            return self.ast(Form::Sugar(sugar), operand.into_iter().collect(), start).map(Some);
        }
        self.expect("(")?;
        let mut parts = if self.eat(")") { Vec::new() } else { self.nested(|it| it.list(")", Self::formula))? };
        if word != "count" {
            return self.ast(Form::Call(word.into()), parts, start).map(Some);
        }
        let (sign, limit) = self.limit()?;
        parts.push(limit);
        self.ast(Form::Count(sign), parts, start).map(Some)
    }

    /// Whether the call of `word`, whose argument list starts `arguments`, is part of an SMV expression. A `count`
    /// that is just compared with a number is not: only its context tells whose it is.
    fn is_smv_call(&mut self, word: &str, arguments: &'a str) -> bool {
        let Some(end) = self.smv_operand_end(arguments) else { return word == "count" };
        let before = self.end;
        self.seek(end);
        let is_sugar = word == "count" && self.limit().is_ok() && {
            let after = &self.source.text()[self.end..self.start() + self.rest.len()];
            !continues_smv(after) && !after.starts_with(['.', '('])
        };
        self.seek(before);
        !is_sugar
    }

    /// A comparison and its number.
    pub(super) fn limit(&mut self) -> Result<(&'static str, Ast)> {
        let Some(sign) = self.take(comparison) else { return Err(self.expected("a comparison, such as `<= 2`")) };
        Ok((sign, self.number()?))
    }

    /// A number, or a name that stands for one.
    pub(super) fn number(&mut self) -> Result<Ast> {
        let start = self.start();
        let Some(word) = self.take(alt((digit1, self.word()))) else {
            return Err(self.expected("a number"));
        };
        self.ast(Form::Name(word.into()), Vec::new(), start)
    }

    /// A name or a constant.
    pub(super) fn name(&mut self, wanted: &str) -> Result<Ast> {
        let start = self.start();
        let form = if let Some(word) = self.take(self.word()) {
            match (word, self.dialect) {
                ("true", _) | ("TRUE", Dialect::Smv) => Form::Const(true),
                ("false", _) | ("FALSE", Dialect::Smv) => Form::Const(false),
                _ => Form::Name(word.into()),
            }
        } else if let Some(name) = self.take(quoted) {
            Form::Quoted(name.into())
        } else if self.eat("⊤") {
            Form::Const(true)
        } else if self.eat("⊥") {
            Form::Const(false)
        } else {
            return Err(self.expected(wanted));
        };
        self.ast(form, Vec::new(), start)
    }

    /// An SMV comparison, or anything that binds tighter.
    pub(super) fn expression(&mut self) -> Result<Ast> {
        let start = self.start();
        let (expr, end) = smv::comparison(self.source, self.unread())?;
        self.seek(end);
        let is = |expr: &Expr, op| *expr.op() == Op::Infix(op);
        let form = match expr.op() {
            Op::Bool(value) => Form::Const(*value),
            Op::Int(number) => Form::Name(number.to_string().into()),
            Op::Name(name) if expr.span().text().starts_with('"') => Form::Quoted(name.clone()),
            Op::Name(name) => Form::Name(name.clone()),
            // `p <B> q` is no comparison that SMV could type.
            _ if is(&expr, Infix::Greater) && is(&expr.operands()[0], Infix::Less) => {
                return Err(Error::at(&self.since(start), "an operator is missing before this modality"));
            }
            _ => Form::Smv(expr),
        };
        self.ast(form, Vec::new(), start)
    }
}
