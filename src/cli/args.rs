//! The groups of arguments that several commands share.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::includes::{Includes, header, included_by};
use super::logs::{self, LogArgs, LogFile};
use super::progress::ProgressLine;
use super::status::Failure;
use super::{files, interrupt, sweep};
use crate::base::{Error, Limits, Result, Source, WarningKind};
use crate::checker::{Backend, Deadlock, Engine, Options, Symmetry};
use crate::logic::{Property, Spec, SpecReader, Vocabulary};
use crate::model::smv::Setting;
use crate::model::{Counters, FastOptions, Format, Log, LogFormat, LogOptions, Model, Scope};

/// A parser for an option whose values are listed, each with its word and its line of help.
pub(super) fn choice<T: Clone + Send + Sync>(choices: &'static [(&str, T, &str)]) -> impl TypedValueParser<Value = T> {
    let words = choices.iter().map(|&(word, _, help)| PossibleValue::new(word).help(help));
    PossibleValuesParser::new(words).map(|given| {
        let chosen = choices.iter().find(|(word, ..)| *word == given);
        chosen.expect("clap accepts only the listed words").1.clone()
    })
}

const FORMATS: &[(&str, AnyFormat, &str)] = &[
    ("kripke", AnyFormat::Model(Format::Kripke), "A line for each state"),
    ("smv", AnyFormat::Model(Format::Smv), "NuSMV's language"),
    ("hoa", AnyFormat::Model(Format::Hoa), "An automaton with labels on its states"),
    ("aut", AnyFormat::Model(Format::Aut), "The Aldebaran format of CADP and mCRL2"),
    ("dot", AnyFormat::Model(Format::Dot), "A Graphviz digraph"),
    ("json", AnyFormat::Model(Format::Json), "A Kripke structure as JSON"),
    ("aiger", AnyFormat::Model(Format::Aiger), "A circuit, as text or in binary"),
    ("spec", AnyFormat::Model(Format::Mist), "Rules over natural counters, as mist reads them"),
    ("fst", AnyFormat::Model(Format::Fast), "A counter automaton, as FAST and ASPIC read it"),
    ("pnml", AnyFormat::Model(Format::Pnml), "A place/transition net"),
    ("rules", AnyFormat::Model(Format::Rules), "Rules that rewrite a stack, a queue or a line"),
    ("pdaaal", AnyFormat::Model(Format::Pdaaal), "A pushdown system in PDAAAL's JSON"),
    ("transducer", AnyFormat::Model(Format::Transducer), "A line or a ring of processes, as safety-prover reads it"),
    ("timbuk", AnyFormat::Model(Format::Timbuk), "Rules that rewrite terms, as Timbuk reads them"),
    ("c", AnyFormat::Model(Format::C), "A C program on singly linked lists"),
    ("timelines", AnyFormat::Model(Format::Timelines), "Activities that last, and rules that synchronise them"),
    ("csv", AnyFormat::Log(LogFormat::Csv), "A log as a table, split at commas, semicolons or tabs"),
    ("tsv", AnyFormat::Log(LogFormat::Tsv), "A log as a table, split at tabs"),
    ("jsonl", AnyFormat::Log(LogFormat::JsonLines), "A log with a JSON object on each line"),
    ("ndjson", AnyFormat::Log(LogFormat::JsonLines), "The same"),
    ("ftrace", AnyFormat::Log(LogFormat::Ftrace), "A Linux scheduler trace, as text"),
];

const COUNTERS: &[(&str, Counters, &str)] = &[
    ("natural", Counters::Natural, "A step to a negative value is disabled, as in FAST"),
    ("integer", Counters::Integer, "They may be negative, as in ASPIC"),
];

#[derive(Clone, Copy)]
enum AnyFormat {
    Model(Format),
    Log(LogFormat),
}

/// A model's file, ready to be parsed.
pub(super) enum ModelFile {
    Text(Source, Format),
    /// With its name.
    Circuit(String, Vec<u8>),
    /// With its name.
    Log(String, LogFile, LogFormat, LogOptions),
}

/// A model's file, and how to read it.
#[derive(clap::Args)]
pub(super) struct ModelArgs {
    /// A .kripke, .smv, .hoa, .aut, .dot, .gv, .json, .aig, .aag, .spec, .fst, .pnml, .rules, .timbuk, .txt, .c, .i or .timelines file, a log, or - for standard input
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    #[command(flatten)]
    pub reading: ReadingArgs,
}

impl ModelArgs {
    pub fn load(&self, limits: &Limits) -> Result<Model> {
        self.reading.load(&self.path, limits)
    }
}

/// How to read a model.
#[derive(clap::Args)]
pub(super) struct ReadingArgs {
    /// The model's format, whatever its extension
    #[arg(long, value_parser = choice(FORMATS), help_heading = "Model")]
    format: Option<AnyFormat>,
    /// Start in this state instead of the model's initial states; may be repeated. In a .fst file, a region
    #[arg(long, value_name = "STATE", allow_negative_numbers = true, help_heading = "Model")]
    init: Vec<String>,
    /// Take this region of a .fst file as a bad one, instead of `bad` and each `bad_X`; may be repeated
    #[arg(long, value_name = "REGION", help_heading = "Model")]
    bad: Vec<String>,
    /// The values of the counters of a .fst file; by default natural if its strategy has post* or pre*
    #[arg(long, value_parser = choice(COUNTERS), help_heading = "Model")]
    counters: Option<Counters>,
    /// Give a constant of an SMV model another value; `check` also takes N=2..8, Q=1,2,4 and N=2.. for all; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = sweep::Range::parse, help_heading = "Model")]
    pub set: Vec<sweep::Range>,
    /// How long a state lasts, such as 10us; a length in a property then has a unit
    #[arg(long, value_name = "DURATION", value_parser = logs::tick, help_heading = "Model")]
    pub tick: Option<Duration>,
}

impl ReadingArgs {
    /// The model at `path`, for a command that takes no log.
    pub fn load(&self, path: &Path, limits: &Limits) -> Result<Model> {
        self.refuse_log(path)?;
        self.load_any(path, &LogArgs::default(), limits)
    }

    fn refuse_log(&self, path: &Path) -> Result<()> {
        self.log_format(path)?.map_or(Ok(()), |_| Err(Error::input("only `check`, `monitor` and `info` take a log")))
    }

    pub fn load_any(&self, path: &Path, log: &LogArgs, limits: &Limits) -> Result<Model> {
        let set = sweep::only_size(&self.set)?;
        let file = self.read(path, log, limits)?;
        let _progress = ProgressLine::start(format!("reading {}", files::name(path)));
        self.parse(&file, &set, Scope::Whole, limits)
    }

    fn format(&self, path: &Path) -> Result<AnyFormat> {
        // A `.txt` file may be anything, so that its first word has to confirm this.
        let model = Format::of_path(path).or(files::has_extension(path, "txt").then_some(Format::Transducer));
        let by_name = || model.map(AnyFormat::Model).or(LogFormat::of_path(path).map(AnyFormat::Log));
        self.format.or_else(by_name).ok_or_else(|| {
            Error::input(format!("cannot tell the format of `{}` from its name", path.display())).with_help(
                "the model comes first, and ends in .kripke, .smv, .hoa, .aut, .dot, .gv, .json, .aig, .aag, .spec, \
                 .fst, .pnml, .rules, .timbuk, .txt, .c, .i or .timelines, or as a log in .csv, .tsv, .jsonl or .ftrace; or use --format",
            )
        })
    }

    /// The format of the file at `path`, if that is a log.
    pub fn log_format(&self, path: &Path) -> Result<Option<LogFormat>> {
        match self.format(path)? {
            AnyFormat::Model(_) => Ok(None),
            AnyFormat::Log(format) if self.init.is_empty() && self.set.is_empty() => Ok(Some(format)),
            AnyFormat::Log(_) => Err(Error::input("a log has no states for --init, and no constants for --set")),
        }
    }

    pub fn read(&self, path: &Path, log: &LogArgs, limits: &Limits) -> Result<ModelFile> {
        self.log_format(path)?;
        let is_fast = matches!(self.format(path)?, AnyFormat::Model(Format::Fast));
        if !is_fast && (self.counters.is_some() || !self.bad.is_empty()) {
            return Err(Error::input("only a .fst file takes --counters and --bad"));
        }
        limits.enforce(|| match self.format(path)? {
            AnyFormat::Log(format) => {
                Ok(ModelFile::Log(files::name(path), LogFile::open(path)?, format, log.options(self.tick)))
            }
            _ if log.is_given() => Err(Error::input("only a log takes --time, --by and --hold")),
            AnyFormat::Model(format @ (Format::Smv | Format::Mist | Format::Fast | Format::Pnml | Format::C)) => {
                Ok(ModelFile::Text(format.preprocess(&files::read_leniently(path)?, header)?, format))
            }
            AnyFormat::Model(Format::Aiger) => Ok(ModelFile::Circuit(files::name(path), files::bytes(path)?)),
            AnyFormat::Model(format) => {
                let source = files::read(path)?;
                let format = if self.format.is_some() { format } else { format.of_text(source.text()) };
                Ok(ModelFile::Text(source, format))
            }
        })
    }

    /// The text of `file`, for a check of all its sizes.
    pub fn smv<'a>(&self, file: &'a ModelFile) -> Result<&'a Source> {
        match file {
            ModelFile::Text(source, Format::Smv) if self.init.is_empty() => Ok(source),
            _ => Err(Error::input("only an SMV model has constants to set, and it has no states for --init")),
        }
    }

    /// The model in `file`. Of a log, only `scope` is looked at.
    pub fn parse(&self, file: &ModelFile, set: &[Setting], scope: Scope, limits: &Limits) -> Result<Model> {
        limits.enforce(|| match file {
            ModelFile::Log(name, file, format, options) => {
                Log::open(name, file.clone(), *format, options, scope).map(Model::of)
            }
            ModelFile::Circuit(name, bytes) if self.init.is_empty() && set.is_empty() => {
                Model::parse_aiger(name, bytes)
            }
            ModelFile::Circuit(..) => {
                Err(Error::input("a circuit has no states for --init, and no constants for --set"))
            }
            ModelFile::Text(source, Format::Smv) if self.init.is_empty() => Model::parse_smv_with(source, set),
            ModelFile::Text(_, Format::Fast) if self.init.len() > 1 => {
                Err(Error::input("a .fst file has one region for --init"))
            }
            ModelFile::Text(source, Format::Fast) if set.is_empty() => {
                let (init, bad) = (self.init.first().cloned(), self.bad.clone());
                Model::parse_fast_with(source, &FastOptions { counters: self.counters, init, bad })
            }
            ModelFile::Text(source, format) if set.is_empty() || *format == Format::Smv => {
                Model::parse_starting_at(source.clone(), *format, &self.init)
            }
            ModelFile::Text(_, format) => Err(Error::input(format!("a model in {format} has no constants to set"))),
        })
    }
}

/// How to read two models.
#[derive(clap::Args)]
pub(super) struct PairArgs {
    /// The format of both models, whatever their extensions
    #[arg(long, value_parser = choice(FORMATS), help_heading = "Model")]
    format: Option<AnyFormat>,
    /// Give a constant another value, in each SMV model that has it; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = sweep::Range::parse, help_heading = "Model")]
    set: Vec<sweep::Range>,
}

impl PairArgs {
    pub fn load(&self, paths: [&Path; 2], limits: &Limits) -> Result<[Model; 2]> {
        if paths.into_iter().all(files::is_standard) {
            return Err(Error::input("only one of the models can be read from standard input"));
        }
        let reading = ReadingArgs {
            bad: Vec::new(),
            counters: None,
            format: self.format,
            init: Vec::new(),
            set: Vec::new(),
            tick: None,
        };
        let (set, mut files) = (sweep::only_size(&self.set)?, Vec::new());
        for path in paths {
            reading.refuse_log(path)?;
            let file = reading.read(path, &LogArgs::default(), limits)?;
            let own = match &file {
                ModelFile::Text(source, Format::Smv) => limits.enforce(|| Setting::defined_in(&set, source))?,
                _ => Vec::new(),
            };
            files.push((file, own));
        }
        if let Some(stray) = set.iter().find(|setting| !files.iter().any(|(_, own)| own.contains(setting))) {
            return Err(Error::input(format!("neither model has a constant `{}`", stray.name)));
        }
        let parse = |(file, own): &(_, Vec<_>)| reading.parse(file, own, Scope::Whole, limits);
        Ok([parse(&files[0])?, parse(&files[1])?])
    }
}

/// Runs `job` on `model`, and keeps the model with an error so that its run can be shown.
pub(super) fn using<T>(mut model: Model, job: impl FnOnce(&mut Model) -> Result<T>) -> Result<T, Failure> {
    job(&mut model).map_err(|error| Failure { error, model: Some(Box::new(model)) })
}

/// Whether a file of properties is one of the Model Checking Contest.
fn is_xml(path: &Path) -> bool {
    files::has_extension(path, "xml")
}

/// The properties to work on.
#[derive(clap::Args, Default)]
pub(super) struct PropertyArgs {
    /// Files of properties, or for a net the Model Checking Contest's .xml
    #[arg(value_name = "PROPERTIES.itl")]
    pub files: Vec<PathBuf>,
    /// An HS formula, any property after its keyword and a colon, as in 'ltl: G F p', or a `for`; may be repeated
    #[arg(short = 'f', long = "formula", value_name = "FORMULA", help_heading = "Properties")]
    pub formulas: Vec<String>,
    /// Keep only the property, or the `for` family, of this name; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Properties")]
    pub only: Vec<String>,
    #[arg(skip)]
    /// The files that those given include, once they have been looked for.
    pub included: OnceLock<Vec<PathBuf>>,
}

impl PropertyArgs {
    /// The model's own properties, and then those given.
    pub fn read_for(&self, model: &mut Model, tick: Option<Duration>, limits: &Limits) -> Result<Spec> {
        self.parse_for(model, &limits.enforce(|| self.texts())?, tick, limits)
    }

    /// The texts of the files. A pipe gives its own only once.
    pub fn texts(&self) -> Result<Vec<Source>> {
        self.files
            .iter()
            .map(|path| if is_xml(path) { files::read_leniently(path) } else { files::read(path) })
            .collect()
    }

    /// As [`Self::read_for`], from the [`Self::texts`].
    pub fn parse_for(
        &self,
        model: &mut Model,
        texts: &[Source],
        tick: Option<Duration>,
        limits: &Limits,
    ) -> Result<Spec> {
        let mut own = self.kept_of(model.own_spec());
        limits.enforce(|| {
            let mut contests = self.files.iter().zip(texts).filter(|(path, _)| is_xml(path));
            contests.try_for_each(|(_, text)| model.read_contest(text, &mut own))?;
            self.parse_others(texts, model.vocabulary(), tick, own)
        })
    }

    /// What is kept of the specs in the model's file.
    pub fn kept_of(&self, mut own: Spec) -> Spec {
        if self.leaves_out_own() {
            own.clear_properties();
        }
        own
    }

    /// Whether the specs in the model's file are left out, since `-f` is the only source of properties.
    pub fn leaves_out_own(&self) -> bool {
        self.files.is_empty() && !self.formulas.is_empty()
    }

    /// The files that are given, and those that they include.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().chain(self.included.get_or_init(|| included_by(&self.files))).map(PathBuf::as_path)
    }

    /// The properties given, after those of `own`. Having none is an error.
    pub fn read(&self, vocabulary: &mut dyn Vocabulary, own: Spec) -> Result<Spec> {
        self.parse(&self.texts()?, vocabulary, None, own)
    }

    pub fn parse(
        &self,
        texts: &[Source],
        vocabulary: &mut dyn Vocabulary,
        tick: Option<Duration>,
        own: Spec,
    ) -> Result<Spec> {
        match self.files.iter().find(|path| is_xml(path)) {
            Some(path) => {
                Err(Error::input(format!("the properties in `{}` can only be read with their net", files::name(path))))
            }
            None => self.parse_others(texts, vocabulary, tick, own),
        }
    }

    /// Those of one size, in a check for all. It may have none, or none that `--only` names.
    pub fn parse_some(&self, model: &mut Model, texts: &[Source], tick: Option<Duration>) -> Result<Spec> {
        let own = self.kept_of(model.own_spec());
        let mut spec = self.parse_all(texts, model.vocabulary(), tick, own)?;
        self.keep_chosen(&mut spec);
        Ok(spec)
    }

    /// All but those in XML, which are in `own`.
    fn parse_others(
        &self,
        texts: &[Source],
        vocabulary: &mut dyn Vocabulary,
        tick: Option<Duration>,
        own: Spec,
    ) -> Result<Spec> {
        let is_smv = vocabulary.is_smv() && !vocabulary.counts_far();
        let mut spec = self.parse_all(texts, vocabulary, tick, own)?;
        if spec.properties.is_empty() {
            return Err(self.nothing_to_check(&spec, is_smv));
        }
        self.select(&mut spec)?;
        Ok(spec)
    }

    /// The same, whatever `--only` says.
    fn parse_all(
        &self,
        texts: &[Source],
        vocabulary: &mut dyn Vocabulary,
        tick: Option<Duration>,
        own: Spec,
    ) -> Result<Spec> {
        let mut reader = tick.into_iter().fold(SpecReader::new(vocabulary, own), SpecReader::with_tick);
        let mut includes = Includes::default();
        for (path, text) in self.files.iter().zip(texts).filter(|(path, _)| !is_xml(path)) {
            includes.read(&mut reader, path, text)?;
        }
        for formula in &self.formulas {
            reader.read_argument(&Source::argument(formula))?;
        }
        Ok(reader.finish())
    }

    fn nothing_to_check(&self, spec: &Spec, is_smv: bool) -> Error {
        let (cause, cure) = match self.files.first() {
            Some(file) => (
                format!("`{}` has no property", files::name(file)),
                "a property has a keyword, a colon and a semicolon, as in `invariant safe: !error;`",
            ),
            None if !self.formulas.is_empty() => {
                ("each loop that -f gives is empty".into(), "its range or its array has no element at this size")
            }
            None if is_smv => (
                "the model has no spec, and no property is given".into(),
                "add a line such as `INVARSPEC x < 3` or `LTLSPEC G F done`, name an .itl file, or give -f FORMULA",
            ),
            None => (
                "a model in this format has no specs, and no property is given".into(),
                "name an .itl file after the model, or give -f FORMULA; `hscheck info` lists the propositions",
            ),
        };
        let unread = spec.warnings.iter().find(|warning| warning.kind == WarningKind::UnreadSpec);
        let message = format!("there is nothing to check: {}", unread.map_or(&cause, |warning| &warning.message));
        match unread.and_then(|warning| warning.span.as_ref()) {
            Some(span) => Error::at(span, message),
            None => Error::input(message),
        }
        .with_help(cure)
    }

    fn select(&self, spec: &mut Spec) -> Result<()> {
        let properties = &spec.properties;
        if let Some(name) = self.only.iter().find(|name| !properties.iter().any(|property| is_called(property, name))) {
            let known = properties.iter().map(|property| &*property.name);
            return Err(Error::input(format!("there is no property `{name}`")).suggesting(name, known));
        }
        self.keep_chosen(spec);
        Ok(())
    }

    fn keep_chosen(&self, spec: &mut Spec) {
        spec.retain(|property| self.only.is_empty() || self.only.iter().any(|name| is_called(property, name)));
    }
}

/// Whether `name` is that of `property`, or of its family.
fn is_called(property: &Property, name: &str) -> bool {
    property.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
}

/// The time and the memory that a job may take.
#[derive(clap::Args)]
pub(super) struct LimitArgs {
    /// Give up on a property, or on reading a file, after this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    timeout: Option<Duration>,
    /// Give up past this much memory, such as 500M or 2G [default: 3/4 of what is free]
    #[arg(long, value_name = "SIZE", value_parser = bytes, help_heading = "Limits")]
    max_memory: Option<u64>,
}

impl LimitArgs {
    /// The limits, with Ctrl-C and SIGTERM.
    pub fn limits(&self) -> Limits {
        Limits { timeout: self.timeout, max_memory: self.max_memory, interrupt: interrupt::flag() }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 30 or 0.5")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == unit);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => Ok((number * 1024f64.powi(power as i32)) as u64),
        _ => Err("expected a size, such as 500M or 2G"),
    }
}

const BACKENDS: &[(&str, Backend, &str)] = &[
    ("auto", Backend::Auto, "Whichever suits the model"),
    ("explicit", Backend::Explicit, "Listed one by one"),
    ("symbolic", Backend::Symbolic, "As BDDs"),
    ("sat", Backend::Sat, "As a circuit, for bounded search and IC3"),
];

const SYMMETRIES: &[(&str, Symmetry, &str)] = &[
    ("auto", Symmetry::Auto, "Find the instances that can be swapped, and list one state of each class"),
    ("off", Symmetry::Off, "Swap nothing"),
];

/// How a model's states are held, and within what limits.
#[derive(clap::Args)]
pub(super) struct BackendArgs {
    /// How the model's states are held
    #[arg(long, default_value = "auto", value_parser = choice(BACKENDS), help_heading = "Method")]
    backend: Backend,
    /// Whether to take instances that can be swapped as interchangeable
    #[arg(long, default_value = "auto", value_parser = choice(SYMMETRIES), help_heading = "Method")]
    symmetry: Symmetry,
    /// A NuSMV variable order file, for the symbolic backend
    #[arg(long, value_name = "FILE", help_heading = "Method")]
    order: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
}

impl BackendArgs {
    pub fn options(&self) -> Result<Options> {
        let limits = self.limits.limits();
        let variable_order = limits.enforce(|| self.order.as_deref().map(files::read).transpose())?;
        Ok(Options { backend: self.backend, symmetry: self.symmetry, variable_order, limits, ..Options::default() })
    }
}

const ENGINES: &[(&str, Engine, &str)] = &[
    ("auto", Engine::Auto, "The general engine, or a fast path for the formula's fragment"),
    ("automata", Engine::Automata, "The general engine alone"),
    ("descriptor", Engine::Descriptor, "The descriptor graph of the papers: state-based, no regexes"),
];

const DEADLOCKS: &[(&str, Deadlock, &str)] = &[
    ("refuse", Deadlock::Refuse, "It is an error, shown with a path to it"),
    ("loop", Deadlock::Loop, "The run stays there for ever"),
    ("prune", Deadlock::Prune, "Runs into it do not count, as in NuSMV"),
];

/// How properties are decided, but for the semantics.
#[derive(clap::Args)]
pub(super) struct DecisionArgs {
    /// No point intervals: an interval has at least two states
    #[arg(long, help_heading = "Meaning")]
    strict: bool,
    /// What a dead end means for properties over infinite runs
    #[arg(long, default_value = "refuse", value_parser = choice(DEADLOCKS), help_heading = "Meaning")]
    deadlock: Deadlock,
    /// The decision procedure for HS
    #[arg(long, default_value = "auto", value_parser = choice(ENGINES), help_heading = "Method")]
    engine: Engine,
    /// How many threads may work at once [default: one for each core]
    #[arg(short, long, value_name = "N", help_heading = "Method")]
    jobs: Option<std::num::NonZeroUsize>,
    #[command(flatten)]
    backend: BackendArgs,
    /// Give every reason in an explanation, and explain witnesses too
    #[arg(long, help_heading = "Output")]
    explain: bool,
    /// Show long runs whole, and each result's plan and time
    #[arg(short, long, help_heading = "Output")]
    pub verbose: bool,
}

impl DecisionArgs {
    pub fn order_file(&self) -> Option<&Path> {
        self.backend.order.as_deref()
    }

    pub fn options(&self) -> Result<Options> {
        let Self { strict, deadlock, engine, jobs, explain, .. } = *self;
        Ok(Options {
            strict,
            deadlock,
            engine,
            jobs: jobs.map(usize::from),
            explain_all: explain,
            ..self.backend.options()?
        })
    }
}

/// Which runs of a counter system count.
#[derive(clap::Args)]
pub(super) struct RestrictionArgs {
    /// Keep the runs where each counter and compared sum turns at most R times outside -B..B
    #[arg(long, value_name = "R[:B]", help_heading = "Meaning")]
    pub reversals: Option<crate::model::counters::Reversals>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_the_usual_units() {
        for (text, size) in [("4096", 4096), ("2k", 2048), ("500MB", 500 << 20), ("1.5 GiB", 3 << 29)] {
            assert_eq!(bytes(text), Ok(size));
        }
        assert!(["", "0", "-1G", "2X", "G"].iter().all(|text| bytes(text).is_err()));
    }
}
