//! Reads the sections of a module.

use super::expr::Level;
use super::module::{Item, Module, Moment, Over, Role, SpecKind, Specification, TypeExpr};
use super::operators::starts_section;
use super::tokens::{TokenKind, Tokens};
use super::{Expr, Function, Infix, Op};
use crate::base::{Error, Result, Span};

/// How many dimensions an array may have, and how deep `FOR` may nest.
const MAX_DIMENSIONS: usize = 64;

impl<'a> Tokens<'a> {
    pub(super) fn module(&mut self) -> Result<Module> {
        self.expect("MODULE")?;
        let name = self.name()?;
        let parameters = self.parenthesised(Self::name)?;
        Ok(Module { name, parameters, items: self.items(&mut None)? })
    }

    /// Up to the end of the module or of the `FOR`. `section` is the keyword of the one whose statements may come next.
    fn items(&mut self, section: &mut Option<&'a str>) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while self.kind != TokenKind::End && !self.is_at_end() {
            match *section {
                _ if self.is_at_for() => items.push(self.repetition(section)?),
                Some(keyword) if self.is_inside_section() => {
                    items.push(self.statement(keyword)?);
                    self.expect(";")?;
                }
                _ if self.text == "MODULE" => break,
                _ => *section = self.section(&mut items)?,
            }
        }
        Ok(items)
    }

    /// `FOR ... END`. The `section` goes on after it, unless another has begun inside.
    fn repetition(&mut self, section: &mut Option<&'a str>) -> Result<Item> {
        let (start, keyword, mut inner) = (self.start, self.here(), *section);
        if self.loops == MAX_DIMENSIONS {
            return Err(Error::at(&keyword, format!("`FOR` nests more than {MAX_DIMENSIONS} deep")));
        }
        let over = self.advance().and_then(|_| self.over())?;
        self.loops += 1;
        let items = self.items(&mut inner)?;
        self.loops -= 1;
        if !self.eat("END")? {
            return Err(Error::at(&keyword, "this `FOR` is never closed with `END`"));
        }
        *section = section.filter(|_| inner == *section);
        Ok(Item::For(over, items, self.since(start)))
    }

    fn name(&mut self) -> Result<Expr> {
        let span = self.here();
        Ok(Expr::new(Op::Name(self.identifier()?.into()), Vec::new(), span))
    }

    /// A name, with any fields and indices.
    fn reference(&mut self) -> Result<Expr> {
        let is_keyword = self.text != "self" && self.is_reserved();
        if is_keyword || !matches!(self.kind, TokenKind::Name | TokenKind::Quoted) {
            self.name()
        } else {
            self.postfixed()
        }
    }

    fn parenthesised(&mut self, item: impl FnMut(&mut Self) -> Result<Expr>) -> Result<Vec<Expr>> {
        if self.eat("(")? && !self.eat(")")? { self.list(")", item) } else { Ok(Vec::new()) }
    }

    fn is_inside_section(&self) -> bool {
        // A keyword that is being declared gets its own complaint.
        !starts_section(self.text) || matches!(self.second(), ":" | ":=")
    }

    /// Reads a section, or only the keyword of one that has statements, which it returns.
    fn section(&mut self, items: &mut Vec<Item>) -> Result<Option<&'a str>> {
        if !starts_section(self.text) {
            let known = ["VAR", "DEFINE", "ASSIGN", "INIT", "TRANS", "SPEC", "CTLSPEC", "LTLSPEC", "INVARSPEC"];
            let error = self.expected("a section, such as `VAR` or `ASSIGN`");
            let is_explained = matches!(&error, Error::Input(diagnostic) if diagnostic.help.is_some());
            return Err(if is_explained { error } else { error.suggesting(self.text, known) });
        }
        let start = self.start;
        let keyword = self.advance()?;
        let item = match keyword {
            "INIT" => Item::Constraint(Moment::Initially, self.expression()?, self.since(start)),
            "TRANS" => Item::Constraint(Moment::Next, self.expression()?, self.since(start)),
            "INVAR" => Item::Constraint(Moment::Always, self.expression()?, self.since(start)),
            "FAIRNESS" | "JUSTICE" => Item::Justice(self.expression()?),
            "COMPASSION" => self.pair("(", ")").map(|(often, then)| Item::Compassion(often, then))?,
            "ISA" => Item::Isa(self.name()?),
            "CONSTANTS" => {
                if !self.eat(";")? {
                    items.extend(self.list(";", Self::reference)?.into_iter().map(Item::Constant));
                }
                return Ok(None);
            }
            "VAR" | "IVAR" | "FROZENVAR" | "DEFINE" | "MDEFINE" | "ASSIGN" => return Ok(Some(keyword)),
            _ => Item::Specification(self.specification(keyword)?),
        };
        items.push(item);
        self.eat(";").map(|_| None)
    }

    fn pair(&mut self, open: &str, close: &str) -> Result<(Expr, Expr)> {
        self.expect(open)?;
        let first = self.expression()?;
        self.expect(",")?;
        let second = self.expression()?;
        self.expect(close).map(|()| (first, second))
    }

    fn statement(&mut self, section: &str) -> Result<Item> {
        if self.text == "FUN" && self.second() != ":" {
            return Err(Error::at(&self.here(), "uninterpreted functions are not supported"));
        }
        let start = self.start;
        let name = self.reference()?;
        let role = match section {
            "VAR" => Role::State,
            "IVAR" => Role::Input,
            "FROZENVAR" => Role::Frozen,
            _ => {
                self.expect(":=")?;
                let value = self.expression()?;
                let span = self.since(start);
                return Ok(match (name.op(), name.operands()) {
                    _ if section != "ASSIGN" => Item::Define(name, value),
                    (Op::Call(Function::Init), [target]) => {
                        Item::Assign(Moment::Initially, target.clone(), value, span)
                    }
                    (Op::Call(Function::Next), [target]) => Item::Assign(Moment::Next, target.clone(), value, span),
                    _ => Item::Assign(Moment::Always, name, value, span),
                });
            }
        };
        self.expect(":")?;
        let dimensions = self.dimensions()?;
        let is_process = self.eat("process")?;
        if role == Role::State && (is_process || self.is_at_module()) {
            let (module, arguments) = (self.name()?, self.parenthesised(Self::expression)?);
            return Ok(Item::Instance { name, dimensions, module, arguments, is_process });
        }
        if is_process {
            return Err(Error::at(name.span(), "a process must be declared under `VAR`"));
        }
        if let Some(Over { index, range }) = dimensions.iter().find(|over| !over.index.is_empty()) {
            return Err(Error::at(range.span(), "only an array of modules names its index")
                .with_help(format!("leave out `{index} in`, or declare each element inside a `FOR`")));
        }
        let array = |element, over: Over| TypeExpr::Array(over.range, Box::new(element));
        Ok(Item::Variable(role, name, dimensions.into_iter().rev().fold(self.element_type()?, array)))
    }

    /// Each `array m..n of` or `array i in m..n of` that comes next.
    fn dimensions(&mut self) -> Result<Vec<Over>> {
        let mut dimensions = Vec::new();
        while self.text == "array" {
            if dimensions.len() == MAX_DIMENSIONS {
                return Err(Error::at(&self.here(), format!("an array has at most {MAX_DIMENSIONS} dimensions")));
            }
            if matches!(self.second(), "word" | "of" | "integer") {
                return Err(Error::at(&self.here(), "only arrays over a range of integers are supported"));
            }
            let is_named = self.has_index_ahead();
            self.advance()?;
            dimensions.push(if is_named { self.over()? } else { Over { index: "".into(), range: self.range()? } });
            self.expect("of")?;
        }
        Ok(dimensions)
    }

    /// Whether a type is a module's name, and not the start of a range.
    fn is_at_module(&self) -> bool {
        let is_type = self.text == "boolean" || matches!(self.text, "integer" | "real") && self.second() == ";";
        match self.second() {
            _ if is_type || !matches!(self.kind, TokenKind::Name | TokenKind::Quoted) => false,
            "(" => !self.has_range_ahead(),
            _ => !matches!(self.text, "signed" | "unsigned" | "word" | "Word") && !self.has_range_ahead(),
        }
    }

    fn has_range_ahead(&self) -> bool {
        let operand =
            Tokens::new(self.source, self.start..self.source.text().len(), self.grammar).expression_at(Level::Range);
        operand.is_ok_and(|operand| *operand.op() == Op::Infix(Infix::Range))
    }

    fn element_type(&mut self) -> Result<TypeExpr> {
        match self.text {
            "boolean" => self.advance().map(|_| TypeExpr::Boolean),
            "{" => self.advance().and_then(|_| self.list("}", Self::enum_value)).map(TypeExpr::Enum),
            "signed" | "unsigned" | "word" | "Word" => {
                let signed = self.eat("signed")?;
                self.eat("unsigned")?;
                if !self.eat("Word")? {
                    self.expect("word")?;
                }
                self.expect("[")?;
                let width = self.expression()?;
                self.expect("]").map(|()| TypeExpr::Word { width, signed })
            }
            "integer" if self.second() == ";" => self.advance().map(|_| TypeExpr::Integer),
            "real" if self.second() == ";" => Err(Error::at(&self.here(), "the type `real` is not supported")
                .with_help("count in a unit that is small enough, with `integer` or a range such as `0..100`")),
            _ => self.range().map(TypeExpr::Range),
        }
    }

    fn enum_value(&mut self) -> Result<Expr> {
        if self.kind == TokenKind::Name && !matches!(self.text, "TRUE" | "FALSE") {
            self.reference()
        } else {
            self.expression_at(Level::Prefix)
        }
    }

    fn range(&mut self) -> Result<Expr> {
        let range = self.expression_at(Level::Range)?;
        if *range.op() == Op::Infix(Infix::Range) {
            return Ok(range);
        }
        Err(Error::at(range.span(), "expected a type, such as `boolean`, `0..3` or `{idle, busy}`"))
    }

    pub(super) fn specification(&mut self, keyword: &str) -> Result<Specification> {
        let name = if self.eat("NAME")? { Some(self.reference()?) } else { None };
        if name.is_some() {
            self.expect(":=")?;
        }
        let start = self.start;
        let kind = match keyword {
            "LTLSPEC" => SpecKind::Ltl(self.expression()?),
            "INVARSPEC" => SpecKind::Invariant(self.expression()?),
            "COMPUTE" => {
                let is_max = self.eat("MAX")?;
                if !is_max && !self.eat("MIN")? {
                    return Err(self.expected("`MIN` or `MAX`"));
                }
                self.pair("[", "]").map(|(from, to)| SpecKind::Compute { is_max, from, to })?
            }
            "HSSPEC" => return Ok(Specification { name, kind: SpecKind::Hs, context: None, span: self.unread()? }),
            "PSLSPEC" => {
                return Ok(Specification { name, kind: SpecKind::Psl, context: None, span: self.unread()? });
            }
            _ => SpecKind::Ctl(self.expression()?),
        };
        let span = self.since(start);
        let context = if self.eat("IN")? { Some(self.reference()?) } else { None };
        Ok(Specification { name, kind, context, span })
    }

    /// Passes a formula in another grammar, which lasts until the next section. If it has SMV's comments inside, the
    /// place that is returned lies in a copy of the text that has them blanked.
    fn unread(&mut self) -> Result<Span> {
        let (start, mut end, mut comments) = (self.start, self.start, Vec::new());
        while self.kind != TokenKind::End && !starts_section(self.text) && !self.is_at_for() && !self.is_at_end() {
            if self.start > start && !self.source.text()[self.end..self.start].trim().is_empty() {
                comments.push(self.end..self.start);
            }
            if self.advance()? != ";" {
                end = self.end;
            }
        }
        if end == start {
            return Err(self.expected("a formula"));
        }
        if comments.is_empty() {
            return Ok(self.source.span(start..end));
        }
        let mut text = self.source.text().as_bytes().to_vec();
        comments.into_iter().flatten().for_each(|at| text[at] = if text[at] == b'\n' { b'\n' } else { b' ' });
        Ok(self.source.with_text(String::from_utf8_lossy(&text).into()).span(start..end))
    }
}
