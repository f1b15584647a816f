//! A model of any format, as the library's users hold it.

use std::io::{Read, Seek};
use std::sync::Arc;

use super::description::{Description, Value};
use super::dynamics::{Dynamics, Form};
use super::formats::{self, Format};
use super::front_end::FrontEnd;
use super::kripke::Kripke;
use super::log::{Log, LogFormat, LogOptions, Scope};
use super::nets::fast::FastOptions;
use super::watch::{Gauge, Watch, with_owners};
use super::{aiger, lists, nets, smv, terms, timelines, words};
use crate::base::{Error, HashSet, Label, Result, Source, State, budget};
use crate::logic::{Fairness, Formula, Kind, Spec, SpecReader, Vocabulary};

/// A model: a Kripke structure, an SMV system, a circuit or a log.
#[derive(Debug)]
pub struct Model(pub(crate) Box<dyn FrontEnd>, Watch);

impl Model {
    pub(crate) fn of(front_end: impl FrontEnd + 'static) -> Self {
        Self(Box::new(front_end), Watch::default())
    }

    /// Reads a model.
    pub fn parse(source: Source, format: Format) -> Result<Self> {
        Self::parse_starting_at(source, format, &[])
    }

    /// Reads a model. Any states named in `start` take the place of its own initial states.
    pub fn parse_starting_at(source: Source, format: Format, start: &[String]) -> Result<Self> {
        budget::poll()?;
        match format {
            Format::Smv if start.is_empty() => Ok(Self::of(smv::Model::parse(&source)?)),
            Format::Smv => Err(Error::input("the states of an SMV model have no names to start at")),
            Format::Aiger if start.is_empty() => Self::parse_aiger(source.name(), source.text().as_bytes()),
            Format::Aiger => Err(Error::input("the states of a circuit have no names to start at")),
            Format::Mist if start.is_empty() => nets::spec::read(&source).map(Self::of),
            Format::Pnml if start.is_empty() => nets::pnml::read(&source).map(Self::of),
            Format::Fast if start.is_empty() => Self::parse_fast_with(&source, &FastOptions::default()),
            Format::Mist | Format::Pnml | Format::Fast => {
                Err(Error::input("the states of a counter system have no names to start at"))
            }
            Format::Rules if start.is_empty() => words::rules_file::read(&source).map(Self::of),
            Format::Pdaaal if start.is_empty() => words::pdaaal::read(&source).map(Self::of),
            Format::Transducer if start.is_empty() => words::transducer_file::read(&source).map(Self::of),
            Format::Timbuk if start.is_empty() => terms::timbuk::read(&source).map(Self::of),
            Format::Rules | Format::Pdaaal | Format::Transducer | Format::Timbuk => {
                Err(Error::input("words and terms have no names to start at"))
            }
            Format::Timelines if start.is_empty() => timelines::read(&source).map(Self::of),
            Format::Timelines => Err(Error::input("a plan has no named states to start at")),
            #[cfg(feature = "c")]
            Format::C if start.is_empty() => lists::c::read(&source).map(Self::of),
            Format::C if cfg!(feature = "c") => Err(Error::input("a C program starts at `main`")),
            Format::C => Err(Error::input("this build has no reader of C").with_help("build it with the feature `c`")),
            _ => formats::read(&source, format, start).map(Self::from),
        }
    }

    /// Reads an SMV model in which each of `settings` replaces the body of a constant.
    pub fn parse_smv_with(source: &Source, settings: &[smv::Setting]) -> Result<Self> {
        budget::poll()?;
        Ok(Self::of(smv::Model::parse_with(source, settings)?))
    }

    /// Reads a `.fst` file, with what such a file does not say.
    pub fn parse_fast_with(source: &Source, options: &FastOptions) -> Result<Self> {
        budget::poll()?;
        nets::fast::read(source, options).map(Self::of)
    }

    /// Adds to `spec` the reachability properties of a net, from the XML of the Model Checking Contest.
    pub fn read_contest(&mut self, source: &Source, spec: &mut Spec) -> Result<()> {
        nets::contest::read(source, &mut *self.0, spec)
    }

    /// Reads a circuit in AIGER, whose binary form is no text. `name` appears in messages.
    pub fn parse_aiger(name: &str, bytes: &[u8]) -> Result<Self> {
        budget::poll()?;
        aiger::Model::parse(name, bytes).map(Self::of)
    }

    /// Opens a recorded run, and looks through it for its columns, its tasks and its tick. It is not kept in memory:
    /// each check reads it again from `reader`. `name` appears in messages.
    pub fn read_log(
        name: &str,
        reader: impl Read + Seek + Send + 'static,
        format: LogFormat,
        options: &LogOptions,
    ) -> Result<Self> {
        Log::open(name, reader, format, options, Scope::Whole).map(Self::of)
    }

    /// Whether it has unbounded numbers.
    pub(crate) fn has_counters(&self) -> bool {
        matches!(self.dynamics().form(), Some(Form::Counters(_)))
    }

    /// The C program that it is, if it is one.
    pub(crate) fn program(&self) -> Option<&lists::Program> {
        if let Some(Form::Lists(program)) = self.dynamics().form() { Some(program) } else { None }
    }

    /// The log that it is, if it is one.
    pub(crate) fn log(&self) -> Option<&Log> {
        if let Some(Form::Log(log)) = self.dynamics().form() { Some(log) } else { None }
    }

    /// The properties that the model's file states.
    pub fn own_spec(&self) -> Spec {
        self.0.own_spec()
    }

    /// The fairness constraints that the model's file states.
    pub fn fairness(&self) -> Fairness {
        self.0.fairness()
    }

    /// A reader of properties about this model, which adds to `spec`: an empty one, or [`Self::own_spec`].
    pub fn reader(&mut self, spec: Spec) -> SpecReader<'_> {
        SpecReader::new(self.vocabulary(), spec)
    }

    /// The model's states and edges, if it lists them.
    pub fn kripke(&self) -> Option<&Arc<Kripke>> {
        if let Some(Form::Graph(kripke)) = self.dynamics().form() { Some(kripke) } else { None }
    }

    /// The name or the variables of `state`.
    ///
    /// # Panics
    /// It may, if the state is another model's.
    pub fn describe(&self, state: &State) -> Description<'_> {
        self.dynamics().describe(state)
    }

    /// The inputs of a step, from [`Run::inputs`](crate::Run::inputs), with their values. A listed model has none.
    pub fn describe_inputs(&self, label: &Label) -> Vec<(&str, Value)> {
        self.dynamics().describe_label(label)
    }

    /// The propositions of a listed state. An SMV state has variables instead.
    pub fn labels(&self, state: &State) -> Vec<&str> {
        self.dynamics().propositions(state)
    }

    /// The state in which each variable has the value written next to its name.
    pub fn state_with(&self, values: &[(&str, String)]) -> Result<State> {
        let values = values.iter().map(|(name, value)| (*name, Value::Text(value.clone())));
        self.dynamics().parse_state(&Description::Variables(values.collect()))
    }

    /// The state called `name`.
    pub fn state_named(&self, name: &str) -> Result<State> {
        self.dynamics().parse_state(&Description::Name(name))
    }

    /// The state that is the word of these symbols.
    pub fn state_of_word(&self, symbols: &[&str]) -> Result<State> {
        self.dynamics().parse_state(&Description::Word(symbols.to_vec()))
    }

    /// At most `most` successors of `from`; of none, initial states.
    pub fn successors(&self, from: Option<&State>, most: usize) -> Result<Vec<State>> {
        self.dynamics().successors(from, most)
    }

    /// Fails unless `spec` was read against this model, or against the one that this is a copy of before it was copied.
    pub(crate) fn confirm_own(&self, spec: &Spec) -> Result<()> {
        let formulas =
            spec.properties.iter().flat_map(|property| property.claim.formulas()).chain(spec.fairness.tests());
        let is_foreign = |part: &&Formula| matches!(part.kind(), Kind::Atom(atom) if self.dynamics().stamp(atom.id) != Some(atom.stamp));
        formulas.flat_map(Formula::subformulas).find(is_foreign).map_or(Ok(()), |atom| {
            Err(Error::at(atom.span(), format!("`{atom}` was read against another model"))
                .with_help("read the properties once for each model that they are checked on"))
        })
    }

    pub(crate) fn dynamics(&self) -> &dyn Dynamics {
        self.0.dynamics()
    }

    pub(crate) fn vocabulary(&mut self) -> &mut dyn Vocabulary {
        &mut *self.0
    }
}

/// What reports display of its runs.
impl Model {
    /// Adds the expression in `source` to each timeline.
    pub(crate) fn show(&mut self, source: &Source) -> Result<()> {
        let gauges = self.0.gauges(&source.span_of(source.text().trim()))?;
        let known = HashSet::from_iter(self.1.gauges.iter().map(|gauge| gauge.label.clone()));
        self.1.gauges.extend(gauges.into_iter().filter(|gauge| !known.contains(&gauge.label)));
        Ok(())
    }

    /// Leaves out a variable, an input or a proposition, or the parts of an instance or an array.
    pub(crate) fn hide(&mut self, name: &str) -> Result<()> {
        let (kind, mut names) = self.0.state_names();
        names.extend(self.0.input_names());
        let hidden = Vec::from_iter(
            names.iter().filter(|known| with_owners(known).any(|owner| owner == name)).map(|known| known.to_string()),
        );
        if hidden.is_empty() {
            let error = Error::input(format!("`{name}` cannot be hidden, as it is none of the model's {kind}"));
            return Err(error.suggesting(name, names.into_iter().flat_map(with_owners)));
        }
        self.1.hidden.extend(hidden);
        Ok(())
    }

    pub(crate) fn gauges(&self) -> &[Gauge] {
        &self.1.gauges
    }

    /// Whether the variable, input or proposition `name` is left out.
    pub(crate) fn hides(&self, name: &str) -> bool {
        self.1.hidden.contains(name)
    }

    /// Whether anything is left out.
    pub(crate) fn hides_any(&self) -> bool {
        !self.1.hidden.is_empty()
    }

    /// As [`Self::describe`], less what is hidden.
    pub(crate) fn visible(&self, state: &State) -> Description<'_> {
        match self.describe(state) {
            Description::Variables(all) => Description::Variables(self.unhidden(all)),
            name => name,
        }
    }

    /// As [`Self::describe_inputs`], less what is hidden.
    pub(crate) fn visible_inputs(&self, label: &Label) -> Vec<(&str, Value)> {
        self.unhidden(self.describe_inputs(label))
    }

    /// As [`Self::labels`], less what is hidden.
    pub(crate) fn visible_labels(&self, state: &State) -> impl Iterator<Item = &str> + Clone {
        self.labels(state).into_iter().filter(|name| !self.hides(name))
    }

    fn unhidden<'a>(&self, mut values: Vec<(&'a str, Value)>) -> Vec<(&'a str, Value)> {
        values.retain(|(name, _)| !self.hides(name));
        values
    }
}

impl Clone for Model {
    fn clone(&self) -> Self {
        Self(self.0.copy(), self.1.clone())
    }
}

impl From<Kripke> for Model {
    fn from(kripke: Kripke) -> Self {
        Self::of(Arc::new(kripke))
    }
}
