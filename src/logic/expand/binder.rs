//! What is kept while a text is expanded: the names in force, and how much more it may grow.

use std::sync::Arc;

use super::limits::MAX_EXPANSION;
use super::macros::{Argument, Binding, Environment, Macro, Macros};
use crate::base::{Error, HashMap, Result, Span, Warning, budget};
use crate::logic::{Atom, Comparison, Formula, Kind, Vocabulary};
use crate::syntax::property::{Ast, Dialect, Form, Logic, MAX_NESTING};
use crate::syntax::smv::Infix;

/// Text costs one unit of [`MAX_EXPANSION`] for so many bytes, which is about the size of an operator in memory.
const BYTES_PER_UNIT: usize = 64;

/// What a formula speaks of, which decides what it may contain.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Context {
    /// An interval.
    Interval,
    /// One state.
    State,
    /// One state, with the step that leaves it.
    Step,
    /// A run, with its steps.
    Run,
    /// The tree of runs from a state.
    Tree,
}

impl Context {
    /// `atom`, written at `span`, unless it speaks of a step where there is none.
    pub fn admit(self, atom: Atom, span: &Span) -> Result<Kind> {
        if atom.on_step && !matches!(self, Self::Step | Self::Run) {
            return Err(not_of_a_state(&atom.text, span));
        }
        Ok(Kind::Atom(atom))
    }
}

pub(super) struct Binder<'v> {
    pub vocabulary: &'v mut dyn Vocabulary,
    pub macros: Macros,
    pub dialect: Dialect,
    /// What was doubtful in the formulas that were read since this was last emptied.
    pub warnings: Vec<Warning>,
    pub logic: Logic,
    /// The nanoseconds that a state lasts, if that is known.
    pub tick: Option<u64>,
    /// What is left of [`MAX_EXPANSION`].
    allowance: usize,
    /// How many turns the `for` loops of this text have taken.
    pub turns: u64,
    /// Whether a constant or an array of the model was read since this was last cleared.
    pub read_a_size: bool,
    pub depth: usize,
    /// The greatest depth so far.
    pub deepest: usize,
    /// The body and its height for each call in this formula, so that equal calls share one.
    pub calls: HashMap<(String, Context), (Formula, usize)>,
    /// The names of the integers that are bound around what is being expanded.
    pub bound: Vec<Arc<str>>,
}

impl<'v> Binder<'v> {
    pub fn new(vocabulary: &'v mut dyn Vocabulary, macros: Macros) -> Self {
        let dialect = if vocabulary.is_smv() { Dialect::Smv } else { Dialect::Plain };
        let calls = HashMap::default();
        Self {
            tick: vocabulary.tick(),
            vocabulary,
            macros,
            dialect,
            warnings: Vec::new(),
            logic: Logic::Hs,
            allowance: 0,
            turns: 0,
            read_a_size: false,
            depth: 0,
            deepest: 0,
            calls,
            bound: Vec::new(),
        }
    }

    /// Starts on a new text of so many bytes.
    pub fn allow_for(&mut self, bytes: usize) {
        (self.allowance, self.turns) = (MAX_EXPANSION + 4 * bytes, 0);
    }

    pub fn charge(&mut self, units: usize, span: &Span) -> Result<()> {
        budget::tick(8 * units)?;
        let too_large = || Error::at(span, format!("macros and loops expand to more than {MAX_EXPANSION} operators"));
        self.allowance = self.allowance.checked_sub(units).ok_or_else(too_large)?;
        Ok(())
    }

    pub fn charge_text(&mut self, bytes: usize, span: &Span) -> Result<()> {
        self.charge(1 + bytes / BYTES_PER_UNIT, span)
    }

    /// Does `work` one level deeper.
    pub fn nested<T>(&mut self, span: &Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.charge(1, span)?;
        self.reach(1, span)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn reach(&mut self, height: usize, span: &Span) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + height);
        if self.deepest > MAX_NESTING {
            return Err(Error::at(span, format!("with its macros expanded, this nests more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    pub fn argument<'a>(&mut self, ast: &'a Ast, env: &'a Environment<'a>) -> Result<Argument<'a>> {
        Argument::new(ast, env, |bytes| self.charge_text(bytes, &ast.span))
    }

    /// Gives `work` the body of a macro, and the environment in which the arguments of `call` are its parameters.
    pub fn inside<T>(
        &mut self,
        definition: &Macro,
        call: &Ast,
        env: &Environment,
        work: impl FnOnce(&mut Self, &Ast, &Environment) -> Result<T>,
    ) -> Result<T> {
        let (name, wanted, given) = (definition.name.text(), definition.parameters.len(), call.parts.len());
        if wanted != given {
            let message =
                format!("`{name}` takes {wanted} argument{}, not {given}", if wanted == 1 { "" } else { "s" });
            let error = Error::at(&call.span, message);
            return Err(if given == 0 { error.with_help("in a regex, a call goes in brackets") } else { error });
        }
        let arguments = call.parts.iter().map(|part| self.argument(part, env)).collect::<Result<Vec<_>>>()?;
        let bindings = definition.parameters.iter().zip(&arguments);
        let bindings = bindings.map(|(name, argument)| Binding { name: name.text(), argument }).collect();
        work(self, definition.body(self.dialect, self.logic)?, &Environment { bindings, outer: None })
    }

    /// Gives `work` what `ast` stands for: no parameter, macro or parenthesis, and arithmetic in our own forms.
    pub fn resolved<T>(
        &mut self,
        ast: &Ast,
        env: &Environment,
        work: impl FnOnce(&mut Self, &Ast, &Environment) -> Result<T>,
    ) -> Result<T> {
        let ast = ast.ungrouped();
        self.nested(&ast.span, |it| match &ast.form {
            Form::Name(name) if let Some(argument) = env.get(name) => it.resolved(argument.ast, argument.env, work),
            Form::Name(name) | Form::Call(name) if let Some(definition) = it.macros.get(name) => {
                it.inside(&definition, ast, env, |it, body, inner| it.resolved(body, inner, work))
            }
            _ => work(it, ast.opened().as_ref().unwrap_or(ast), env),
        })
    }

    /// Does `work`, which only looks at what is expanded later, and so is paid for then.
    pub fn free_of_charge<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let allowance = self.allowance;
        let result = work(self);
        self.allowance = allowance;
        result
    }
}

pub(super) fn comparison(infix: Infix) -> Option<Comparison> {
    Comparison::spelled(infix.text())
}

pub(super) fn not_of_a_state(text: &str, span: &Span) -> Error {
    Error::at(span, format!("`{text}` speaks of a step, not of a state"))
        .with_help("steps stand in `all`, `some`, `none`, `count` and `sum`, and in `ltl`, `invariant` and `fair`")
}

pub(super) fn misplaced_count(span: &Span) -> Error {
    Error::at(span, "`count` counts states: it takes one state test, and is a part of a measure")
        .with_help("SMV's own `count` goes inside a state test, as in `all(count(a, b) < 2)`")
}
