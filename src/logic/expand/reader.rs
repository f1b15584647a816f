//! Reads property files and single properties into a [`Spec`].

use super::binder::{Binder, Context};
use super::limits::MAX_ITERATIONS;
use super::macros::{Binding, Environment, Macros};
use crate::base::{Error, HashSet, Result, Source, Span, Warning, with_deep_stack};
use crate::logic::{Claim, Comparison, Doubts, Expect, Extremum, Formula, OpenVocabulary, Property, Spec, Vocabulary};
use crate::syntax::property::{self as syntax, Expectation, Form, Item, Logic, Loop, Statement, StatementKind};
use crate::syntax::property::{Ast, LoopValues};

/// Reads properties against the names of one model. The macros of a file stay defined for what is read later.
///
/// ```
/// use hscheck::{OpenVocabulary, Source, Spec};
///
/// let mut names = OpenVocabulary::default();
/// let mut reader = names.reader(Spec::default());
/// reader.read_file(&Source::new("macros.itl", "let served(p) = <E><~A>p;"))?;
/// reader.read_argument(&Source::new("-f", "[E](<E>^10 true -> served(p3))"))?;
/// assert_eq!(reader.finish().properties.len(), 1);
/// # Ok::<(), hscheck::Error>(())
/// ```
pub struct SpecReader<'v> {
    binder: Binder<'v>,
    spec: Spec,
    doubts: Doubts,
    names: HashSet<String>,
    unnamed: usize,
    iterations: u64,
}

impl OpenVocabulary {
    /// A reader of properties over these names, which adds to `spec`.
    pub fn reader(&mut self, spec: Spec) -> SpecReader<'_> {
        SpecReader::new(self, spec)
    }

    /// Reads one HS formula.
    pub fn formula(&mut self, source: &Source) -> Result<Formula> {
        self.reader(Spec::default()).read_formula(&source.span_of(source.text()))
    }
}

impl<'v> SpecReader<'v> {
    /// A reader that adds to `spec`, which is empty or holds the model's own properties.
    pub(crate) fn new(vocabulary: &'v mut dyn Vocabulary, spec: Spec) -> Self {
        let names = spec.properties.iter().map(|property| property.name.clone()).collect();
        let binder = Binder::new(vocabulary, Macros::default());
        Self { binder, spec, doubts: Doubts::default(), names, unnamed: 0, iterations: 0 }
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
    pub(crate) fn read_named(&mut self, source: &Source, name: &str) -> Result<()> {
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
    pub(crate) fn read_formula(&mut self, span: &Span) -> Result<Formula> {
        with_deep_stack(|| {
            let ast = syntax::formula(span, self.binder.dialect, Logic::Hs)?;
            self.binder.allow_for(span);
            self.binder.whole(&ast, &Environment::default(), Logic::Hs, Context::Interval)
        })
    }

    /// Takes out the warnings about what [`Self::read_formula`] has read.
    pub(crate) fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.binder.warnings)
    }

    /// Takes out the properties that were read so far. Their names stay taken.
    pub(crate) fn take_properties(&mut self) -> Vec<Property> {
        std::mem::take(&mut self.spec.properties)
    }

    /// All that was read.
    pub fn finish(mut self) -> Spec {
        self.spec.warnings.extend(self.doubts.into_warnings());
        self.spec
    }

    /// Notes the doubts about what was just read: `property`, or with none a fairness constraint.
    fn note_doubts(&mut self, property: Option<&str>) {
        let warnings = self.take_warnings();
        self.doubts.add(property, warnings, self.binder.vocabulary.take_comparisons());
    }

    fn add_text(&mut self, items: &[Item], span: &Span) -> Result<()> {
        // A text that was refused, or a formula by itself, may have left some behind.
        self.binder.warnings.clear();
        self.binder.vocabulary.take_comparisons();
        self.iterations = 0;
        self.binder.allow_for(span);
        self.add(items, &Environment::default())
    }

    fn add(&mut self, items: &[Item], env: &Environment) -> Result<()> {
        for item in items {
            match item {
                Item::Macro(_) => return Err(Error::internal("a macro was not defined before its file was read")),
                Item::Fair(test) => {
                    let test = self.binder.constraint(test, env)?;
                    self.note_doubts(None);
                    self.spec.fairness.justice.push(test);
                }
                Item::Statement(statement) => self.add_property(statement, env)?,
                Item::Loop(repetition) => self.add_loop(repetition, env)?,
            }
        }
        Ok(())
    }

    fn add_property(&mut self, statement: &Statement, env: &Environment) -> Result<()> {
        let name = self.name(statement, env)?;
        let objective = statement.objective.as_ref().map(|ast| self.binder.objective(ast, env)).transpose()?;
        let mut bind = |ast, context| self.binder.whole(ast, env, statement.kind.logic(), context);
        let ast = &statement.formula;
        let claim = match statement.kind {
            StatementKind::Holds(Logic::Hs) => Claim::Hs(bind(ast, Context::Interval)?),
            StatementKind::Holds(Logic::Ltl) => Claim::Ltl(bind(ast, Context::Run)?),
            StatementKind::Holds(Logic::Ctl) => Claim::Ctl(bind(ast, Context::Tree)?),
            StatementKind::Holds(Logic::CtlStar) => Claim::CtlStar(bind(ast, Context::Tree)?),
            StatementKind::Possible => Claim::Possible(bind(ast, Context::Interval)?),
            StatementKind::Invariant => Claim::Invariant(self.binder.constraint(ast, env)?),
            kind @ (StatementKind::Max | StatementKind::Min) => {
                let extremum = if kind == StatementKind::Max { Extremum::Max } else { Extremum::Min };
                let objective = objective.expect("a bound has an objective");
                Claim::Bound { extremum, objective, when: bind(ast, Context::Interval)? }
            }
        };
        let expect = statement.expect.as_ref().map(|it| self.expect(it, env)).transpose()?;
        self.note_doubts(Some(&name));
        self.spec.properties.push(Property { name, span: statement.span.clone(), claim, expect });
        Ok(())
    }

    fn expect(&mut self, expectation: &Expectation, env: &Environment) -> Result<Expect> {
        let mut number = |ast| self.binder.rational(ast, env);
        Ok(match expectation {
            Expectation::Holds => Expect::Holds,
            Expectation::Fails => Expect::Fails,
            Expectation::Unbounded => Expect::Unbounded,
            Expectation::None => Expect::None,
            Expectation::Value(sign, limit) => {
                Expect::Value(Comparison::spelled(sign).expect("the parser reads no other comparison"), number(limit)?)
            }
            Expectation::Range(first, last) => match (number(first)?, number(last)?) {
                (least, most) if least <= most => Expect::Range(least, most),
                (least, most) => return Err(Error::at(&first.span, format!("no value is in {least}..{most}"))),
            },
        })
    }

    /// The property's own name with the values of the loops around it, or its keyword and a number.
    fn name(&mut self, statement: &Statement, env: &Environment) -> Result<String> {
        let values: Vec<_> = env.values();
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

    fn add_loop(&mut self, repetition: &Loop, env: &Environment) -> Result<()> {
        let Loop { variables, head, .. } = repetition;
        let numbers;
        let (asts, combinations) = match &repetition.values {
            LoopValues::Set(asts) => (asts, self.count_iterations(asts.len() as u64, repetition)?),
            LoopValues::Range(first, last) => {
                let (first, last) = (self.binder.integer(first, env)?, self.binder.integer(last, env)?);
                let combinations = self.count_iterations((last - first + 1).max(0) as u64, repetition)?;
                let ast =
                    |n: i64| Ast { form: Form::Name(n.to_string().into()), parts: Vec::new(), span: head.clone() };
                numbers = (first..=last).map(ast).collect();
                (&numbers, combinations)
            }
        };
        let values = asts.iter().map(|ast| self.binder.argument(ast, env)).collect::<Result<Vec<_>>>()?;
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
                self.add(&repetition.body, &Environment { bindings, outer: Some(env) })?;
            }
        }
        // An inner range, such as `j in i..2`, may well be empty for some `i`.
        if is_used || env.outer.is_some() { Ok(()) } else { Err(Error::at(head, "this loop has no values to take")) }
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
