//! From text to a [`Spec`]: expands macros and loops, binds names, and refuses what a logic does not allow.

mod formula;
mod macros;
mod regex;
mod smv;
#[cfg(test)]
mod tests;

use self::formula::{Binder, Context};
use self::macros::{Binding, Macros, Scope};
use super::{Claim, Comparison, Expect, Extremum, Formula, Property, Spec, Vocabulary};
use crate::base::{Error, HashSet, Result, Source, Span, with_deep_stack};
use crate::syntax::property::{self as syntax, Expectation, Form, Item, Logic, Loop, Statement, StatementKind};
use crate::syntax::property::{Term, Values};

/// The greatest number that `len`, `count`, `expect` and a range may have.
pub const MAX_NUMBER: u32 = 1_000_000_000;
/// The greatest `n` of `<X>^n`, and of a regex's `{n}`.
pub const MAX_REPETITIONS: u32 = 100_000;
/// How many letters a regex may have once its repetitions are written out.
pub const MAX_REGEX_LETTERS: u64 = 1_000_000;
/// How many combinations of values the loops of one file may go through.
pub const MAX_ITERATIONS: u64 = 250_000;
/// How many operators and names the macros and loops of one file may add to those that are written in it.
pub const MAX_EXPANSION: usize = 4_000_000;

/// Reads properties against the names of one model. The macros of a file stay defined for what is read later.
///
/// ```
/// use hscheck::base::Source;
/// use hscheck::logic::{OpenVocabulary, Spec, SpecReader};
///
/// let mut names = OpenVocabulary::default();
/// let mut reader = SpecReader::new(&mut names, Spec::default());
/// reader.read_file(&Source::new("macros.itl", "let served(p) = <E><~A>p;"))?;
/// reader.read_argument(&Source::new("-f", "[E](<E>^10 true -> served(p3))"))?;
/// assert_eq!(reader.finish().properties.len(), 1);
/// # Ok::<(), hscheck::base::Error>(())
/// ```
pub struct SpecReader<'v> {
    binder: Binder<'v>,
    spec: Spec,
    names: HashSet<String>,
    unnamed: usize,
    iterations: u64,
}

impl<'v> SpecReader<'v> {
    /// A reader that adds to `spec`, which is empty or holds the model's own properties.
    pub fn new(vocabulary: &'v mut dyn Vocabulary, spec: Spec) -> Self {
        let names = spec.properties.iter().map(|property| property.name.clone()).collect();
        Self { binder: Binder::new(vocabulary, Macros::default()), spec, names, unnamed: 0, iterations: 0 }
    }

    /// Reads a property file.
    pub fn read_file(&mut self, source: &Source) -> Result<()> {
        with_deep_stack(|| {
            let span = source.span(0..source.text().len());
            let (mut definitions, mut items) = (Vec::new(), Vec::new());
            for item in syntax::file(&span, self.binder.dialect)? {
                match item {
                    Item::Macro(definition) => definitions.push(definition),
                    other => items.push(other),
                }
            }
            self.binder.macros.define(definitions, self.binder.vocabulary)?;
            self.add_text(&items, &span)
        })
    }

    /// Reads an HS formula, or any one property after its keyword and a colon.
    pub fn read_argument(&mut self, source: &Source) -> Result<()> {
        self.read_one(source, None)
    }

    /// As [`Self::read_argument`]. A property that has no name of its own gets `name`.
    pub fn read_named(&mut self, source: &Source, name: &str) -> Result<()> {
        self.read_one(source, Some(name))
    }

    fn read_one(&mut self, source: &Source, name: Option<&str>) -> Result<()> {
        with_deep_stack(|| {
            let span = source.span(0..source.text().len());
            let mut item = syntax::argument(&span, self.binder.dialect)?;
            if let Item::Statement(Statement { name: unnamed @ None, .. }) = &mut item {
                *unnamed = name.map(Into::into);
            }
            self.add_text(&[item], &span)
        })
    }

    /// Reads the HS formula that fills `span`, and adds nothing to the spec.
    pub fn read_formula(&mut self, span: &Span) -> Result<Formula> {
        with_deep_stack(|| {
            let term = syntax::formula(span, self.binder.dialect, Logic::Hs)?;
            self.binder.allow_for(span);
            self.binder.whole(&term, &Scope::default(), Logic::Hs, Context::Interval)
        })
    }

    /// Takes out the properties that were read so far. Their names stay taken.
    pub fn take_properties(&mut self) -> Vec<Property> {
        std::mem::take(&mut self.spec.properties)
    }

    /// All that was read.
    pub fn finish(self) -> Spec {
        self.spec
    }

    fn add_text(&mut self, items: &[Item], span: &Span) -> Result<()> {
        self.iterations = 0;
        self.binder.allow_for(span);
        self.add(items, &Scope::default())
    }

    fn add(&mut self, items: &[Item], scope: &Scope) -> Result<()> {
        for item in items {
            match item {
                Item::Macro(_) => return Err(Error::internal("a macro was not defined before its file was read")),
                Item::Fair(test) => {
                    let test = self.binder.whole(test, scope, Logic::Hs, Context::Step)?;
                    self.spec.fairness.justice.push(test);
                }
                Item::Statement(statement) => self.add_property(statement, scope)?,
                Item::Loop(repetition) => self.add_loop(repetition, scope)?,
            }
        }
        Ok(())
    }

    fn add_property(&mut self, statement: &Statement, scope: &Scope) -> Result<()> {
        let name = self.name(statement, scope)?;
        let mut bind = |term, context| self.binder.whole(term, scope, statement.kind.logic(), context);
        let counted = statement.counted.as_ref().map(|test| bind(test, Context::State)).transpose()?;
        let term = &statement.formula;
        let claim = match statement.kind {
            StatementKind::Holds(Logic::Hs) => Claim::Hs(bind(term, Context::Interval)?),
            StatementKind::Holds(Logic::Ltl) => Claim::Ltl(bind(term, Context::Run)?),
            StatementKind::Holds(Logic::Ctl) => Claim::Ctl(bind(term, Context::Tree)?),
            StatementKind::Holds(Logic::CtlStar) => Claim::CtlStar(bind(term, Context::Tree)?),
            StatementKind::Possible => Claim::Possible(bind(term, Context::Interval)?),
            StatementKind::Invariant => Claim::Invariant(bind(term, Context::Step)?),
            kind @ (StatementKind::Max | StatementKind::Min) => {
                let extremum = if kind == StatementKind::Max { Extremum::Max } else { Extremum::Min };
                Claim::Bound { extremum, counted, when: bind(term, Context::Interval)? }
            }
        };
        let expect = match &statement.expect {
            None => None,
            Some(Expectation::Holds) => Some(Expect::Holds),
            Some(Expectation::Fails) => Some(Expect::Fails),
            Some(Expectation::Unbounded) => Some(Expect::Unbounded),
            Some(Expectation::Value(sign, number)) => {
                Some(Expect::Value(comparison(sign), self.binder.natural(number, scope, MAX_NUMBER)?.into()))
            }
        };
        self.spec.properties.push(Property { name, span: statement.span.clone(), claim, expect });
        Ok(())
    }

    /// The property's own name with the values of the loops around it, or its keyword and a number.
    fn name(&mut self, statement: &Statement, scope: &Scope) -> Result<String> {
        let values: Vec<_> = scope.values();
        let values = if values.is_empty() { String::new() } else { format!("[{}]", values.join(",")) };
        self.binder.charge(values.len() / 8 + 8, &statement.head)?;
        loop {
            let name = match &statement.name {
                Some(name) => format!("{name}{values}"),
                None => {
                    self.unnamed += 1;
                    format!("{}-{}{values}", statement.kind.keyword(), self.unnamed)
                }
            };
            if self.names.insert(name.clone()) {
                return Ok(name);
            }
            if statement.name.is_some() {
                return Err(Error::at(&statement.head, format!("there is already a property named `{name}`")));
            }
        }
    }

    fn add_loop(&mut self, repetition: &Loop, scope: &Scope) -> Result<()> {
        let Loop { variables, head, .. } = repetition;
        let numbers;
        let (terms, combinations) = match &repetition.values {
            Values::Set(terms) => (terms, self.count_iterations(terms.len() as u64, repetition)?),
            Values::Range(first, last) => {
                let (first, last) = (self.binder.integer(first, scope)?, self.binder.integer(last, scope)?);
                let combinations = self.count_iterations((last - first + 1).max(0) as u64, repetition)?;
                let term =
                    |n: i64| Term { form: Form::Name(n.to_string().into()), parts: Vec::new(), span: head.clone() };
                numbers = (first..=last).map(term).collect();
                (&numbers, combinations)
            }
        };
        let values = terms.iter().map(|term| self.binder.argument(term, scope)).collect::<Result<Vec<_>>>()?;
        let mut is_used = false;
        for combination in 0..combinations {
            self.binder.charge(variables.len(), head)?;
            // The last variable changes fastest.
            let (mut digits, mut bindings) = (combination as usize, Vec::new());
            for variable in variables.iter().rev() {
                bindings.push(Binding { name: variable.text(), argument: &values[digits % values.len()] });
                digits /= values.len();
            }
            bindings.reverse();
            let mut seen = HashSet::default();
            if !repetition.distinct || bindings.iter().all(|binding| seen.insert(&binding.argument.shown)) {
                is_used = true;
                drop(seen);
                self.add(&repetition.body, &Scope { bindings, outer: Some(scope) })?;
            }
        }
        // An inner range, such as `j in i..2`, may well be empty for some `i`.
        if is_used || scope.outer.is_some() { Ok(()) } else { Err(Error::at(head, "this loop has no values to take")) }
    }

    fn count_iterations(&mut self, values: u64, repetition: &Loop) -> Result<u64> {
        let combinations = repetition.variables.iter().fold(1, |product: u64, _| product.saturating_mul(values));
        self.iterations = self.iterations.saturating_add(combinations);
        if self.iterations > MAX_ITERATIONS {
            return Err(Error::at(&repetition.head, format!("the loops take more than {MAX_ITERATIONS} turns in all")));
        }
        Ok(combinations)
    }
}

fn comparison(sign: &str) -> Comparison {
    Comparison::spelled(sign).expect("the parser reads no other comparison")
}
