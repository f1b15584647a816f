//! Reads property files and single properties into a [`Spec`].

use std::time::Duration;

use super::binder::{Binder, Context};
use super::collector::Collector;
use super::macros::{Environment, Macros};
use crate::base::{Error, Result, Source, Span, Warning, with_deep_stack};
use crate::logic::{Formula, OpenVocabulary, Property, Spec, Vocabulary};
use crate::syntax::property::{self as syntax, Item, Logic};
use crate::syntax::smv::Expr;

/// Finds the file that an `include` names, given that name and where it stands. Gives none for a file that has been
/// read already, which is what ends a circle of them.
pub type Loader<'a> = dyn FnMut(&str, &Span) -> Result<Option<Source>> + 'a;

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
    collector: Collector,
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
        Self { binder: Binder::new(vocabulary, Macros::default()), collector: Collector::new(spec) }
    }

    /// Reads a property file that includes no other.
    pub fn read_file(&mut self, source: &Source) -> Result<()> {
        self.read_file_with(source, &mut |_, span| Err(Error::at(span, "no file can be included here")))
    }

    /// Reads a property file, with what `load` gives in the place of each `include`.
    pub fn read_file_with(&mut self, source: &Source, load: &mut Loader) -> Result<()> {
        with_deep_stack(|| {
            let (mut definitions, mut items, mut bytes) = (Vec::new(), Vec::new(), 0);
            let mut parse = |source: &Source| {
                bytes += source.text().len();
                syntax::file(&source.span_of(source.text()), self.binder.dialect).map(|items| items.into_iter().rev())
            };
            let mut pending = Vec::from_iter(parse(source)?);
            while let Some(item) = pending.pop() {
                match item {
                    Item::Macro(definition) => definitions.push(definition),
                    Item::Include(name, span) => {
                        if let Some(included) = load(&name, &span)? {
                            pending.extend(parse(&included)?);
                        }
                    }
                    other => items.push(other),
                }
            }
            self.binder.macros.define(definitions, self.binder.vocabulary)?;
            self.collector.add_text(&mut self.binder, &items, bytes)
        })
    }

    /// Reads an HS formula, any one property after its keyword and a colon, or a `for`.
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
            if let Item::Statement(statement) = &mut item
                && statement.name.is_none()
            {
                statement.name = name.map(Into::into);
            }
            self.collector.add_text(&mut self.binder, &[item], span.bytes.len())
        })
    }

    /// Reads the HS formula that fills `span`, and adds nothing to the spec.
    pub(crate) fn read_formula(&mut self, span: &Span) -> Result<Formula> {
        with_deep_stack(|| {
            let ast = syntax::formula(span, self.binder.dialect, Logic::Hs)?;
            self.binder.allow_for(span.bytes.len());
            self.binder.whole(&ast, &Environment::default(), Logic::Hs, Context::Interval)
        })
    }

    /// Reads the SMV expression that fills `span`, of any type.
    pub(crate) fn read_expression(&mut self, span: &Span) -> Result<Expr> {
        with_deep_stack(|| {
            let ast = syntax::formula(span, self.binder.dialect, Logic::Hs)?;
            self.binder.allow_for(span.bytes.len());
            self.binder.expr(&ast, &Environment::default())
        })
    }

    /// Takes out the warnings about what [`Self::read_formula`] has read.
    pub(crate) fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.binder.warnings)
    }

    /// Takes out the properties that were read so far. Their names stay taken.
    pub(crate) fn take_properties(&mut self) -> Vec<Property> {
        std::mem::take(&mut self.collector.spec.properties)
    }

    /// All that was read.
    pub fn finish(self) -> Spec {
        Spec { tick: self.binder.tick, ..self.collector.finish() }
    }

    /// Says how long a state lasts, so that a length can have a unit, as in `len <= 5ms`. A log has its own tick.
    pub fn with_tick(mut self, tick: Duration) -> Self {
        self.binder.tick = self.binder.tick.or(tick.as_nanos().try_into().ok().filter(|&tick| tick > 0));
        self
    }
}
