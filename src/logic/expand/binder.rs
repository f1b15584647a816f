//! What is kept while a text is expanded: the names in force, and how much more it may grow.

use super::limits::{MAX_EXPANSION, MAX_NUMBER};
use super::macros::{Argument, Binding, Environment, Macro, Macros};
use crate::base::{Error, HashMap, Result, Span, Warning, budget};
use crate::logic::{Comparison, Formula, Vocabulary};
use crate::syntax::property::{Ast, Dialect, Form, Logic, MAX_NESTING};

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

pub(super) struct Binder<'v> {
    pub vocabulary: &'v mut dyn Vocabulary,
    pub macros: Macros,
    pub dialect: Dialect,
    /// What was doubtful in the formulas that were read since this was last emptied.
    pub warnings: Vec<Warning>,
    pub logic: Logic,
    /// What is left of [`MAX_EXPANSION`].
    allowance: usize,
    pub depth: usize,
    /// The greatest depth so far.
    pub deepest: usize,
    /// The body and its height for each call in this formula, so that equal calls share one.
    pub calls: HashMap<(String, Context), (Formula, usize)>,
}

impl<'v> Binder<'v> {
    pub fn new(vocabulary: &'v mut dyn Vocabulary, macros: Macros) -> Self {
        let dialect = if vocabulary.is_smv() { Dialect::Smv } else { Dialect::Plain };
        let calls = HashMap::default();
        Self {
            vocabulary,
            macros,
            dialect,
            warnings: Vec::new(),
            logic: Logic::Hs,
            allowance: 0,
            depth: 0,
            deepest: 0,
            calls,
        }
    }

    /// Starts on a new text.
    pub fn allow_for(&mut self, text: &Span) {
        self.allowance = MAX_EXPANSION + 4 * text.bytes.len();
    }

    pub fn charge(&mut self, units: usize, span: &Span) -> Result<()> {
        budget::tick(8 * units)?;
        let too_large = || Error::at(span, format!("macros and loops expand to more than {MAX_EXPANSION} operators"));
        self.allowance = self.allowance.checked_sub(units).ok_or_else(too_large)?;
        Ok(())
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
        Argument::new(ast, env, |bytes| self.charge(1 + bytes / BYTES_PER_UNIT, &ast.span))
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

    /// A number from 0 to `most`.
    pub fn natural(&mut self, ast: &Ast, env: &Environment, most: u32) -> Result<u32> {
        let number = u32::try_from(self.integer(ast, env)?).ok().filter(|&number| number <= most);
        number.ok_or_else(|| Error::at(&ast.span, format!("this number must be from 0 to {most}")))
    }

    pub fn integer(&mut self, ast: &Ast, env: &Environment) -> Result<i64> {
        let ast = ast.ungrouped();
        let is_number = |word: &str| word.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        self.nested(&ast.span, |it| match &ast.form {
            Form::Name(name) if let Some(argument) = env.get(name) => it.integer(argument.ast, argument.env),
            Form::Name(name) | Form::Call(name) if let Some(definition) = it.macros.get(name) => {
                it.inside(&definition, ast, env, Self::integer)
            }
            Form::Name(word) if is_number(word) => {
                let number = word.parse().ok().filter(|number: &i64| number.unsigned_abs() <= MAX_NUMBER.into());
                number.ok_or_else(|| Error::at(&ast.span, format!("a number is at most {MAX_NUMBER}")))
            }
            _ => Err(Error::at(&ast.span, format!("expected a number, found `{}`", ast.span.text()))
                .suggesting(ast.span.text(), it.macros.names())),
        })
    }
}

pub(super) fn comparison(sign: &str) -> Comparison {
    Comparison::spelled(sign).expect("the parser reads no other comparison")
}

pub(super) fn misplaced_count(span: &Span) -> Error {
    Error::at(span, "`count` counts states: it takes one state test and is compared with a number")
        .with_help("SMV's own `count` goes inside a state test, as in `all(count(a, b) < 2)`")
}
