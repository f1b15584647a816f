//! Reads property files, and properties from the command line.

use std::sync::Arc;

use nom::branch::alt;
use nom::combinator::recognize;

use super::arithmetic::Level;
use super::cursor::{Cursor, comparison, hyphenated, skip_blanks};
use super::loops::refuse_repeats;
use super::{Ast, Dialect, Form, Logic, Variables};
use crate::base::{Error, Result, Span};
use crate::syntax::names::quoted;

/// The top level of a file, or the inside of a `for`.
#[derive(Debug)]
pub enum Item {
    /// `let name(a, b) = f;`.
    Macro(MacroDefinition),
    /// `include "name";`, and where the name is.
    Include(String, Span),
    /// `fair b;`.
    Fair(Ast),
    /// A property.
    Statement(Box<Statement>),
    /// `for a, b in ... { ... }`.
    Loop(Loop),
}

/// `let name(a, b) = f;`.
#[derive(Debug)]
pub struct MacroDefinition {
    /// Its name.
    pub name: Span,
    /// Its parameters.
    pub parameters: Vec<Span>,
    /// Its body, in the first logic that it can be read in. A use in another logic reads it again.
    pub body: (Logic, Ast),
}

/// A property.
#[derive(Debug)]
pub struct Statement {
    /// What it asks.
    pub kind: StatementKind,
    /// Its name, if it has one.
    pub name: Option<Arc<str>>,
    /// Where its name is, or else where it starts.
    pub head: Span,
    /// What follows `expect`.
    pub expect: Option<Expectation>,
    /// What a bound is of.
    pub objective: Option<Ast>,
    /// The formula; in a bound, the one after `when`, or else `true`.
    pub formula: Ast,
    /// All that follows the colon.
    pub span: Span,
}

/// The keyword of a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    /// `hs`, `ltl`, `ctl` or `ctlstar`.
    Holds(Logic),
    /// `possible`.
    Possible,
    /// `max`.
    Max,
    /// `min`.
    Min,
    /// `invariant`.
    Invariant,
}

impl StatementKind {
    const ALL: [Self; 8] = {
        use {Logic::*, StatementKind::*};
        [Holds(Hs), Possible, Max, Min, Invariant, Holds(Ltl), Holds(Ctl), Holds(CtlStar)]
    };

    /// How it is written.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Holds(logic) => logic.keyword(),
            Self::Possible => "possible",
            Self::Max => "max",
            Self::Min => "min",
            Self::Invariant => "invariant",
        }
    }

    /// The logic that its formula is read in.
    pub fn logic(self) -> Logic {
        if let Self::Holds(logic) = self { logic } else { Logic::Hs }
    }

    fn is_bound(self) -> bool {
        matches!(self, Self::Max | Self::Min)
    }
}

/// What follows `expect`.
#[derive(Debug)]
pub enum Expectation {
    /// `holds`.
    Holds,
    /// `fails`.
    Fails,
    /// `unbounded`.
    Unbounded,
    /// `none`.
    None,
    /// A comparison and a number.
    Value(&'static str, Ast),
    /// `m..n`.
    Range(Ast, Ast),
}

/// `for a, b in ... { ... }`.
#[derive(Debug)]
pub struct Loop {
    /// Its variables.
    pub variables: Variables,
    /// What they range over.
    pub values: Ast,
    /// All that comes before the `{`.
    pub head: Span,
    /// What is repeated.
    pub body: Vec<Item>,
}

/// Reads a property file. It recurses, so it needs a deep stack.
pub fn file(span: &Span, dialect: Dialect) -> Result<Vec<Item>> {
    let mut cursor = Cursor::new(span, dialect, Logic::Hs);
    let mut items = Vec::new();
    while !cursor.rest.is_empty() {
        items.push(if cursor.eat_word("let") {
            Item::Macro(cursor.definition()?)
        } else if cursor.eat_word("include") {
            cursor.include()?
        } else {
            cursor.item()?
        });
    }
    Ok(items)
}

/// Every name in quotes after the word `include`, even in a comment. Finding them takes no model.
pub fn includes(text: &str) -> impl Iterator<Item = String> {
    text.match_indices("include")
        .filter_map(|(at, word)| Some(quoted(skip_blanks(&text[at + word.len()..])).ok()?.1.into()))
}

/// Reads an HS formula, or one property, fairness constraint or loop after its keyword. It needs a deep stack.
pub fn argument(span: &Span, dialect: Dialect) -> Result<Item> {
    let mut cursor = Cursor::new(span, dialect, Logic::Hs);
    let item = if cursor.has_head() {
        cursor.statement()?
    } else if cursor.has_loop() {
        cursor.item()?
    } else {
        let formula = cursor.formula()?;
        let (kind, span) = (StatementKind::Holds(Logic::Hs), formula.span.clone());
        Item::Statement(Box::new(Statement {
            kind,
            name: None,
            head: span.clone(),
            expect: None,
            objective: None,
            formula,
            span,
        }))
    };
    cursor.eat(";");
    if cursor.rest.is_empty() { Ok(item) } else { Err(cursor.expected("an operator or the end of the formula")) }
}

impl Cursor<'_> {
    /// Whether a keyword comes next, and not a name that is spelt like one.
    fn has_head(&mut self) -> bool {
        let start = self.end;
        let keyword = self.take(hyphenated);
        let is_known = |word| StatementKind::ALL.iter().any(|kind| kind.keyword() == word);
        let is_operator = |word| matches!(word, "mod" | "in" | "union" | "xor" | "xnor");
        let name = self.take(alt((hyphenated, recognize(quoted))));
        let found = self.rest.starts_with(':')
            && !self.rest.starts_with("::")
            && keyword.is_some_and(|it| is_known(it) || !self.rest.starts_with(":="))
            || name.is_some_and(|name| !is_operator(name)) && keyword.is_some_and(|it| it == "fair" || is_known(it));
        self.seek(start);
        found
    }

    /// Whether a `for` comes next, and not a name that is spelt so.
    fn has_loop(&mut self) -> bool {
        let start = self.end;
        let found = self.eat_word("for") && self.patterns().is_ok();
        self.seek(start);
        found
    }

    fn include(&mut self) -> Result<Item> {
        let start = self.start();
        let name = self.take(quoted).ok_or_else(|| self.expected("the name of a file in double quotes"))?;
        let span = self.since(start);
        self.expect(";").map(|()| Item::Include(name.into(), span))
    }

    fn item(&mut self) -> Result<Item> {
        let start = self.start();
        if self.eat_word("for") {
            return self.nested(|it| it.repetition(start)).map(Item::Loop);
        }
        let item = self.statement()?;
        if !self.rest.starts_with('}') {
            self.semicolon()?;
        }
        Ok(item)
    }

    fn semicolon(&mut self) -> Result<()> {
        if self.eat(";") {
            return Ok(());
        }
        if self.source.text()[self.end..self.start()].contains('\n') && self.peek(hyphenated).is_some() {
            return Err(Error::at(&self.since(self.end), "expected an operator or `;`"));
        }
        Err(self.expected("an operator or `;`"))
    }

    fn statement(&mut self) -> Result<Item> {
        self.logic = Logic::Hs;
        if self.eat_word("fair") {
            self.eat(":");
            return self.formula().map(Item::Fair);
        }
        let mut head = self.here();
        let Some(kind) = StatementKind::ALL.into_iter().find(|kind| self.eat_word(kind.keyword())) else {
            let keywords = StatementKind::ALL.map(StatementKind::keyword);
            return Err(self
                .expected("a property, such as `hs name: formula;`")
                .with_help(format!("the kinds of property are {}", keywords.join(", ")))
                .suggesting(head.text(), keywords.into_iter().chain(["let", "for", "fair", "include"])));
        };
        let mut name = None;
        if self.peek(hyphenated) != Some("expect") {
            let start = self.start();
            name = self.take(hyphenated).map(Arc::from).or_else(|| self.take(quoted).map(Arc::from));
            head = if name.is_some() { self.since(start) } else { head };
        }
        let expect = if self.eat_word("expect") { Some(self.expectation(kind)?) } else { None };
        self.expect(":")?;
        self.logic = kind.logic();
        let start = self.start();
        let objective = kind.is_bound().then(|| self.objective()).transpose()?;
        let formula = if objective.is_none() || self.eat_word("when") {
            self.formula()?
        } else if self.rest.is_empty() || self.rest.starts_with([';', '}']) {
            self.ast(Form::Const(true), Vec::new(), start)?
        } else {
            return Err(self.expected("`when` or `;`"));
        };
        Ok(Item::Statement(Box::new(Statement {
            kind,
            name,
            head,
            expect,
            objective,
            formula,
            span: self.since(start),
        })))
    }

    fn expectation(&mut self, kind: StatementKind) -> Result<Expectation> {
        match kind.is_bound() {
            false if self.eat_word("holds") => Ok(Expectation::Holds),
            false if self.eat_word("fails") => Ok(Expectation::Fails),
            false => Err(self.expected("`holds` or `fails`").suggesting(self.here().text(), ["holds", "fails"])),
            true if self.eat_word("unbounded") => Ok(Expectation::Unbounded),
            true if self.eat_word("none") => Ok(Expectation::None),
            true if let Some(sign) = self.take(comparison) => {
                Ok(Expectation::Value(sign, self.arithmetic(Level::Sum)?))
            }
            true => {
                let wanted = "`unbounded`, `none`, a comparison such as `<= 2`, or a range such as `3..17`";
                let refusal = self.expected(wanted);
                match self.arithmetic(Level::Sum) {
                    Ok(least) if self.eat("..") => Ok(Expectation::Range(least, self.arithmetic(Level::Sum)?)),
                    Ok(_) | Err(Error::Input(_)) => Err(refusal),
                    Err(error) => Err(error),
                }
            }
        }
    }

    fn definition(&mut self) -> Result<MacroDefinition> {
        let name = self.new_name()?;
        let parameters = if self.eat("(") && !self.eat(")") { self.list(")", Self::new_name)? } else { Vec::new() };
        refuse_repeats(&parameters)?;
        self.expect("=")?;
        let (start, mut furthest) = (self.end, None);
        for logic in Logic::ALL {
            self.seek(start);
            self.logic = logic;
            match self.nested(|it| it.formula().and_then(|body| it.semicolon().map(|()| body))) {
                Ok(body) => return Ok(MacroDefinition { name, parameters, body: (logic, body) }),
                Err(error @ Error::Input(_)) => {
                    furthest = furthest.filter(|(end, _)| *end >= self.end).or(Some((self.end, error)));
                }
                Err(error) => return Err(error),
            }
        }
        Err(furthest.expect("a logic was tried").1)
    }

    fn repetition(&mut self, start: usize) -> Result<Loop> {
        self.logic = Logic::Hs;
        let (variables, values) = self.variables_and_values()?;
        let head = self.since(start);
        self.expect("{")?;
        let mut body = Vec::new();
        while !self.eat("}") {
            if self.rest.is_empty() {
                return Err(self.expected("`}`"));
            }
            if self.peek(hyphenated) == Some("let") {
                return Err(Error::at(&self.here(), "a macro cannot be defined inside `for`")
                    .with_help("define it outside, with the loop's variable as a parameter"));
            }
            if self.peek(hyphenated) == Some("include") {
                return Err(Error::at(&self.here(), "`include` cannot stand inside `for`"));
            }
            body.push(self.item()?);
        }
        Ok(Loop { variables, values, head, body })
    }
}
