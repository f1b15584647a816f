//! Formulas and regexes as they were written.

use std::sync::Arc;

use crate::base::{HashMap, Source, Span};
use crate::syntax::smv::{Aggregate, Binding, Expr, Function, Infix, Op};

/// An operator with its operands.
#[derive(Debug)]
pub struct Ast {
    /// The operator.
    pub form: Form,
    /// The operands, in the order of the text.
    pub parts: Vec<Ast>,
    /// Where it was written.
    pub span: Span,
}

/// The operators. A word or sign is kept in its ASCII spelling.
#[derive(Debug)]
pub enum Form {
    /// `true` or `false`.
    Const(bool),
    /// A bare word: a proposition, a number, a macro or a parameter.
    Name(Arc<str>),
    /// A name in quotes, which is always the model's.
    Quoted(Arc<str>),
    /// An SMV comparison, or anything that binds tighter.
    Smv(Expr),
    /// `name(a, b, ...)`.
    Call(Arc<str>),
    /// `(f)`, or `[b]` in a regex.
    Group,
    /// `!f`.
    Not,
    /// `f & g & ...`.
    And,
    /// `f | g | ...`.
    Or,
    /// SMV's `f xor g`.
    Xor,
    /// `f -> g`.
    Implies,
    /// `f <-> g`, or SMV's `f xnor g`.
    Iff,
    /// SMV's `c ? a : b`.
    Conditional,
    /// A modality. The operands are the `n` of `^n`, if there is one, and the formula.
    Modal {
        /// Whether it is `[X]`, and not `<X>`.
        is_box: bool,
        /// The letter.
        letter: char,
        /// Whether it has a `~`.
        inverse: bool,
    },
    /// `all(b)`, `everywhere(f)` and the like.
    Sugar(&'static str),
    /// `(f ⌢ g ⌢ ...)`.
    Chop,
    /// `len` where no name can be meant: before a comparison or `when`.
    Len,
    /// A number with a point or a unit, such as `0.25` or `5ms`, or a text in single quotes.
    Literal,
    /// `-a`.
    Negate,
    /// Arithmetic, a comparison or `m..n`, where SMV did not read it.
    Infix(Infix),
    /// `{a, b, ...}`.
    Set,
    /// The inside of `(a, b, ...)`.
    Tuple,
    /// `forall(t in tasks : f)` and the like. The operands are the values and the body.
    Each(Aggregate, Arc<Variables>),
    /// `exists(z : f)`, `forall(z : f)` or `freeze(y = e : f)`, with its one variable. The last operand is the body.
    Bind(Binding, Arc<Variables>),
    /// A temporal operator or a path quantifier, by its letter.
    Temporal(char),
    /// `F[m,n] f` and the like, by its letter. The operands are `m`, `n` and `f`.
    Bounded(char),
    /// `/r/`.
    Regex,
    /// The regex `.`.
    Any,
    /// Regexes in a row.
    Sequence,
    /// Regexes with `|` between them.
    Choice,
    /// A regex with `*`, `+` or `?`: at least and at most so many times.
    Repeat(u32, Option<u32>),
    /// The `r +` of `r + s` or `r+s`. It repeats `r`, but is spaced like the union of the papers.
    InfixPlus,
    /// `r{n}` or `r{n,m}`.
    Times,
    /// `r{n,}`.
    TimesOrMore,
}

/// The variables of a `for` or a comprehension.
#[derive(Debug)]
pub struct Variables {
    /// Each takes each value. One with several names takes a tuple apart.
    pub patterns: Vec<Vec<Span>>,
    /// Whether no two have the same value.
    pub distinct: bool,
}

impl Variables {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().flatten().map(Span::text)
    }
}

impl Form {
    /// The form of what SMV has read.
    pub fn of_expr(expr: Expr) -> Self {
        match expr.op() {
            Op::Bool(value) => Self::Const(*value),
            Op::Int(number) => Self::Name(number.to_string().into()),
            Op::Literal(text) if text.bytes().all(|byte| byte.is_ascii_digit()) => Self::Name(text.clone()),
            Op::Literal(_) => Self::Literal,
            Op::Name(name) if expr.span().text().starts_with('"') => Self::Quoted(name.clone()),
            Op::Name(name) => Self::Name(name.clone()),
            _ => Self::Smv(expr),
        }
    }
}

/// A place where a name stands.
pub struct Leaf<'a> {
    /// The name, unless it is in quotes.
    pub bare: Option<&'a str>,
    /// Where.
    pub span: &'a Span,
    /// Whether it is a letter of a regex, with no brackets around it.
    pub is_letter: bool,
}

impl<'a> Leaf<'a> {
    /// The name that `expr` is, if it is one.
    pub fn of_expr(expr: &'a Expr) -> Option<Self> {
        let (name, span) = (expr.as_name()?, expr.span());
        Some(Self { bare: (!span.text().starts_with('"')).then_some(name), span, is_letter: false })
    }
}

impl Ast {
    /// What is inside its parentheses, or else itself.
    pub fn ungrouped(&self) -> &Self {
        let mut ast = self;
        while let Form::Group = ast.form {
            ast = &ast.parts[0];
        }
        ast
    }

    /// If it is SMV's arithmetic, comparison, call or `sum`, the same with that outermost operator as one of ours.
    pub fn opened(&self) -> Option<Self> {
        use Infix::*;
        let Form::Smv(expr) = &self.form else { return None };
        let mut operands = expr.operands().to_vec();
        let form = match *expr.op() {
            Op::Each(Aggregate::Sum, ref index) => {
                operands[1] = operands[1].with_index_as(index, &Op::Name(index.clone()));
                let name = Source::new(self.span.source.name(), &**index).span(0..index.len());
                Form::Each(Aggregate::Sum, Variables { patterns: vec![vec![name]], distinct: false }.into())
            }
            Op::Infix(infix @ (Plus | Minus | Times | Divide | Mod | Range)) => Form::Infix(infix),
            Op::Infix(infix @ (Equal | Unequal | Less | AtMost | Greater | AtLeast)) => Form::Infix(infix),
            Op::Negate => Form::Negate,
            Op::Call(function) => Form::Call(function.text().into()),
            _ => return None,
        };
        Some(self.with(form, &operands))
    }

    /// The same for SMV's connectives and `next`.
    pub fn opened_as_logic(&self) -> Option<Self> {
        let Form::Smv(expr) = &self.form else { return None };
        let form = match (expr.op(), expr.operands()) {
            (Op::Not, _) => Form::Not,
            (Op::Infix(Infix::And), _) => Form::And,
            (Op::Infix(Infix::Or), _) => Form::Or,
            (Op::Infix(Infix::Implies), [_, _]) => Form::Implies,
            (Op::Infix(Infix::Iff), [_, _]) => Form::Iff,
            (Op::Infix(Infix::Xor), [_, _]) => Form::Xor,
            (Op::Call(next @ Function::Next), _) => Form::Call(next.text().into()),
            _ => return None,
        };
        Some(self.with(form, expr.operands()))
    }

    fn with(&self, form: Form, operands: &[Expr]) -> Self {
        let part =
            |expr: &Expr| Self { form: Form::of_expr(expr.clone()), parts: Vec::new(), span: expr.span().clone() };
        Self { form, parts: operands.iter().map(part).collect(), span: self.span.clone() }
    }

    /// Itself and all that it contains, in the order of the text, each with whether it is a bare part of a regex.
    fn walk(&self) -> impl Iterator<Item = (&Self, bool)> {
        let mut pending = vec![(self, false)];
        std::iter::from_fn(move || {
            let (ast, in_regex) = pending.pop()?;
            let is_bare = |index: usize| match ast.form {
                Form::Regex | Form::Sequence | Form::Choice | Form::Repeat(..) | Form::InfixPlus => true,
                Form::Times | Form::TimesOrMore => index == 0,
                Form::Not => in_regex,
                _ => false,
            };
            pending.extend(ast.parts.iter().enumerate().rev().map(|(index, part)| (part, is_bare(index))));
            Some((ast, in_regex))
        })
    }

    /// Its names, in the order of the text. Those before an argument list and after a dot are left out, and so are
    /// the variables of its comprehensions.
    pub fn leaves(&self) -> Vec<Leaf<'_>> {
        let (mut leaves, mut scopes) = (Vec::new(), Vec::<(&Self, &Variables)>::new());
        let mut bound = HashMap::<&str, usize>::default();
        for (ast, is_letter) in self.walk() {
            while let Some((_, ended)) = scopes.pop_if(|(body, _)| body.span.bytes.end <= ast.span.bytes.start) {
                ended.names().for_each(|name| *bound.entry(name).or_default() -= 1);
            }
            if let Some((_, begun)) = scopes.last().filter(|(body, _)| std::ptr::eq(*body, ast)) {
                begun.names().for_each(|name| *bound.entry(name).or_default() += 1);
            }
            let known = leaves.len();
            match &ast.form {
                Form::Each(_, variables) | Form::Bind(_, variables) => {
                    scopes.extend(ast.parts.last().map(|body| (body, &**variables)));
                }
                Form::Name(name) => leaves.push(Leaf { bare: Some(name), span: &ast.span, is_letter }),
                Form::Quoted(_) => leaves.push(Leaf { bare: None, span: &ast.span, is_letter }),
                Form::Smv(expr) => {
                    let mut pending = vec![expr];
                    while let Some(expr) = pending.pop() {
                        leaves.extend(Leaf::of_expr(expr));
                        pending.extend(expr.operands().iter().rev());
                    }
                }
                _ => {}
            }
            let is_bound = |leaf: &mut Leaf| leaf.bare.and_then(|name| bound.get(name)).is_some_and(|&times| times > 0);
            leaves.extract_if(known.., is_bound).for_each(drop);
        }
        leaves
    }

    /// Whether there is a comprehension in it that SMV did not read.
    pub fn has_comprehension(&self) -> bool {
        self.walk().any(|(ast, _)| matches!(ast.form, Form::Each(..)))
    }

    /// The names that it calls with arguments, and where.
    pub fn calls(&self) -> impl Iterator<Item = (&str, &Span)> {
        self.walk().filter_map(|(ast, _)| match &ast.form {
            Form::Call(name) => Some((&**name, &ast.span)),
            _ => None,
        })
    }
}

impl Drop for Ast {
    /// Uses no stack, as a macro outlives the deep stack that it was read on.
    fn drop(&mut self) {
        while let Some(mut part) = self.parts.pop() {
            self.parts.append(&mut part.parts);
        }
    }
}
