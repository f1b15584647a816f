//! `hscheck convert`.

use std::path::{Path, PathBuf};

use super::args::{LimitArgs, ModelArgs, PropertyArgs, choice, using};
use super::console::Console;
use super::files;
use super::limited::{Bytes, Content};
use super::output::Outputs;
use super::progress::ProgressLine;
use super::status::{Failure, Status};
use crate::base::budget::{MILLISECOND, Ticks};
use crate::base::{Error, Result};
use crate::checker::{self, Options};
use crate::logic::{Claim, Spec};
use crate::model::{Format, Model};
use crate::report::graph::{Scene, picture};
use crate::report::mona::{self, Encoding};

const EXAMPLES: &str = "\
Examples:
  hscheck convert protocol.aut -o protocol.kripke
  hscheck convert lock.smv --set N=8 -o lock8.smv
  hscheck convert lock.smv lock.itl --only mutex -o lock.aig
  hscheck convert scheduler.kripke -o scheduler.svg
  hscheck convert scheduler.kripke --to mona -f '[E](<E>^10 true -> some(p3))' -o check.mona";

/// The search for a fault is short, as a model may be written for another checker because it is too large for this one.
const FAULT_SEARCH: Ticks = 2_000 * MILLISECOND;
const UNVERIFIED: &str = "unknown: the model was not shown to be free of faults, such as a value out of range, and the file would hide one\n";

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Model(Format),
    Circuit { is_binary: bool },
    Picture,
    Mona,
}

const TARGETS: &[(&str, Target, &str)] = &[
    ("kripke", Target::Model(Format::Kripke), "A line for each state"),
    ("json", Target::Model(Format::Json), "A Kripke structure as JSON"),
    ("hoa", Target::Model(Format::Hoa), "An automaton with labels on its states"),
    ("dot", Target::Model(Format::Dot), "A Graphviz digraph"),
    ("smv", Target::Model(Format::Smv), "An SMV model of one size, flat, for NuSMV"),
    ("fst", Target::Model(Format::Fast), "A C program as a counter machine"),
    ("aig", Target::Circuit { is_binary: true }, "The model and its properties as a circuit, in binary AIGER"),
    ("aag", Target::Circuit { is_binary: false }, "The same as text"),
    ("svg", Target::Picture, "A picture"),
    ("mona", Target::Mona, "The model and one HS formula, as a program for MONA"),
];

const ENCODINGS: &[(&str, Encoding, &str)] = &[
    ("labels", Encoding::Labels, "Subformulas read propositions, whatever the model"),
    ("paths", Encoding::Paths, "Subformulas are cut down to the model's traces"),
];

/// Write a model in another format, as a picture, as a circuit, or as a program for MONA
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The file to write [default: -, which is standard output]
    #[arg(short, long, value_name = "FILE", required_unless_present = "to")]
    output: Option<PathBuf>,
    /// What to write [default: by the file's extension]
    #[arg(long, value_name = "FORMAT", value_parser = choice(TARGETS))]
    to: Option<Target>,
    /// Leave out the model's fairness constraints, where the format could not hold them
    #[arg(long)]
    drop_fairness: bool,
    #[command(flatten)]
    properties: PropertyArgs,
    /// No point intervals
    #[arg(long)]
    strict: bool,
    /// How subformulas see the model [default: the one likely to be faster]
    #[arg(long, value_parser = choice(ENCODINGS), help_heading = "For MONA")]
    encoding: Option<Encoding>,
    #[command(flatten)]
    limits: LimitArgs,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Status, Failure> {
        let target = self.target()?;
        let format = match target {
            Target::Model(format) => Some(format),
            Target::Circuit { .. } => Some(Format::Aiger),
            Target::Picture | Target::Mona => None,
        };
        let mut outputs = Outputs::beside([&*self.model.path].into_iter().chain(self.properties.paths()), false);
        let output = outputs.claim("-o", self.output.as_deref().unwrap_or(Path::new("-")), format)?;
        if console.json && output.is_standard() && target == (Target::Circuit { is_binary: true }) {
            return Err(Error::input("JSON cannot hold a binary file")
                .with_help("use `--to aag`, or name a file")
                .into());
        }
        let options = Options { limits: self.limits.limits(), strict: self.strict, ..Options::default() };
        using(self.model.load(&options.limits)?, |model| {
            let progress = ProgressLine::start("converting");
            let deliver = |content: &dyn Content| {
                if output.is_standard() {
                    return progress.step(None, || console.print_file(content));
                }
                output.write(content)?;
                if console.json {
                    let files = serde_json::json!({"files": [output.path.display().to_string()]});
                    progress.step(None, || console.print_json(files));
                }
                Ok(())
            };
            let kripke = |model: &mut Model, fair: bool| checker::to_kripke(model, fair, &options);
            let mut is_sound = true;
            options.limits.enforce(|| match target {
                Target::Model(Format::Smv) => {
                    let text;
                    (text, is_sound) = checker::to_smv(model, !self.drop_fairness, FAULT_SEARCH, &options)?;
                    deliver(&text)
                }
                Target::Model(Format::Fast) => {
                    let program =
                        model.program().ok_or_else(|| Error::input("only a C program can be written as .fst"));
                    deliver(&program?.to_fast()?)
                }
                Target::Model(format) => deliver(&kripke(model, !self.drop_fairness)?.written(format)?),
                Target::Circuit { is_binary } => {
                    let aiger;
                    let spec = self.spec(model, &options)?;
                    (aiger, is_sound) = checker::to_aiger(model, &spec, !self.drop_fairness, FAULT_SEARCH, &options)?;
                    deliver(&Bytes(aiger.write(is_binary)))
                }
                Target::Picture => deliver(&(picture(&Scene::whole(&*kripke(model, false)?)?)?.into_string() + "\n")),
                Target::Mona => deliver(&self.program(model, &options)?),
            })?;
            if !is_sound {
                progress.step(None, || Console { aside: true, ..*console }.print(UNVERIFIED));
            }
            Ok(if is_sound { Status::Ok } else { Status::Unknown })
        })
    }

    fn target(&self) -> Result<Target> {
        let by_extension = |path: &Path| {
            let known = TARGETS.iter().find(|(word, ..)| files::has_extension(path, word));
            known.map(|&(_, target, _)| target).or_else(|| Format::of_path(path).map(Target::Model))
        };
        let target = self.to.or_else(|| by_extension(self.output.as_deref()?)).ok_or_else(|| {
            Error::input("cannot tell what to write from the file's name")
                .with_help("end it in .kripke, .json, .hoa, .dot, .smv, .fst, .aig, .aag, .svg or .mona, or use --to")
        })?;
        match target {
            Target::Mona => Ok(target),
            _ if self.encoding.is_some() => Err(Error::input("--encoding is only for --to mona")),
            Target::Circuit { .. } => Ok(target),
            _ if self.names_properties() || self.strict => {
                Err(Error::input("properties and --strict are only for --to mona, aig and aag"))
            }
            _ => Ok(target),
        }
    }

    fn names_properties(&self) -> bool {
        let PropertyArgs { files, formulas, only, .. } = &self.properties;
        !(files.is_empty() && formulas.is_empty() && only.is_empty())
    }

    /// The properties that a circuit is to have, which may be none.
    fn spec(&self, model: &mut Model, options: &Options) -> Result<Spec> {
        if !self.names_properties() {
            return Ok(model.own_spec());
        }
        self.properties.read_for(model, self.model.reading.tick, &options.limits)
    }

    fn program(&self, model: &mut Model, options: &Options) -> Result<String> {
        let spec = self.properties.read_for(model, self.model.reading.tick, &options.limits)?;
        let [property] = &spec.properties[..] else {
            return Err(Error::input("a MONA program checks one property").with_help("choose it with --only NAME"));
        };
        let Claim::Hs(formula) = &property.claim else {
            return Err(Error::at(&property.span, "only an HS formula can be written for MONA"));
        };
        mona::program(&*checker::list(model, options)?, formula, self.strict, self.encoding)
    }
}
