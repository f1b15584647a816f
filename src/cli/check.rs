//! `hscheck check`.

use std::path::{Path, PathBuf};

use super::args::{DecisionArgs, ModelArgs, PropertyArgs, choice, using};
use super::progress::Progress;
use super::{Console, Failure, Status, files};
use crate::base::budget::{MILLISECOND, within};
use crate::base::{Error, HashSet, Result, Source, Stop, Warning};
use crate::checker::{self, Answer, Options, Outcome, Report, Semantics};
use crate::logic::{Claim, OpenVocabulary, Property, Spec};
use crate::model::Model;
use crate::report::json::{self, Subject};
use crate::report::text::Text;
use crate::report::{html, itf, junit, view};

const EXAMPLES: &str = "\
Examples:
  hscheck check scheduler.kripke scheduler.itl
  hscheck check scheduler.kripke -f 'everywhere(len >= 11 -> some(p3))'
  hscheck check scheduler.kripke -f 'ltl: G F p3' --report report.html
  hscheck check lock.smv --timeout 60 --deny-warnings --junit results.xml";

const SEMANTICS: &[(&str, Option<Semantics>, &str)] = &[
    ("state", Some(Semantics::State), "A finite path; time branches both ways"),
    ("tree", Some(Semantics::Tree), "A stretch of the unwinding; only the future branches"),
    ("trace", Some(Semantics::Trace), "A stretch of one fair infinite run"),
    ("all", None, "The three, side by side"),
];

/// Check properties on a model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    properties: PropertyArgs,
    /// What an interval is
    // The full path keeps clap from reading `Option` as "may be left out".
    #[arg(long, default_value = "state", value_parser = choice(SEMANTICS), help_heading = "Meaning")]
    semantics: std::option::Option<Semantics>,
    #[command(flatten)]
    decision: DecisionArgs,
    /// Look in full for subformulas that do not affect a verdict
    #[arg(long, help_heading = "Method")]
    vacuity: bool,
    /// Exit with status 1 if there is a warning
    #[arg(long, help_heading = "Output")]
    deny_warnings: bool,
    /// Show no counterexamples and no witnesses
    #[arg(short, long, help_heading = "Output")]
    quiet: bool,
    /// Write a self-contained page with timelines and the state graph
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    report: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    junit: Option<PathBuf>,
    /// Write the first counterexample in the Informal Trace Format, and further ones beside it, numbered
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    itf: Option<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Status, Failure> {
        let semantics = self.semantics.unwrap_or_default();
        let (full_vacuity, list_intervals) = (self.vacuity, self.report.is_some());
        let options = Options { semantics, full_vacuity, list_intervals, ..self.decision.options()? };
        for path in [&self.report, &self.junit, &self.itf].into_iter().flatten() {
            if files::is_standard(path) {
                return Err(Error::input("standard output has the results, so this needs the name of a file").into());
            }
            files::check_folder(path)?;
        }
        let model = match self.model.load(&options.limits) {
            Err(Error::Stopped(stop)) => return Ok(self.unread(stop, &options, console)?),
            model => model?,
        };
        using(model, |model| {
            let spec = match self.properties.read_for(model, &options.limits) {
                Err(Error::Stopped(stop)) => return self.unread(stop, &options, console),
                spec => spec?,
            };
            let text = console.text(Some(model), self.decision.verbose);
            let report = match self.semantics {
                Some(_) => check(model, &spec, &options, |outcome| self.show(outcome, &text, &options, console))?,
                None => self.check_all(model, &spec, &options, console)?,
            };
            self.finish(report, &text, console)
        })
    }

    fn show(&self, outcome: &Outcome, text: &Text, options: &Options, console: &Console) {
        if !console.json {
            let explained = options.explain_all || view::is_refuted(outcome);
            let evidence = if self.quiet { String::new() } else { text.evidence(outcome, explained) };
            console.print(text.verdict(outcome) + &evidence);
        }
    }

    /// Checks each property of intervals under the three semantics, and each other one once.
    fn check_all(&self, model: &Model, spec: &Spec, options: &Options, console: &Console) -> Result<Report> {
        let mut report = check(model, spec, options, |_| ())?;
        let mut of_intervals = spec.clone();
        of_intervals.properties.retain(|property| view::is_about_intervals(&property.claim));
        let mut columns = Vec::new();
        for semantics in [Semantics::Tree, Semantics::Trace].into_iter().filter(|_| !of_intervals.properties.is_empty())
        {
            let mut other = check(model, &of_intervals, &Options { semantics, ..options.clone() }, |_| ())?;
            columns.push(other.outcomes.into_iter());
            let said = |warning: &Warning| (warning.property.clone(), warning.message.clone());
            let known: HashSet<_> = report.warnings.iter().map(said).collect();
            report.warnings.extend(other.warnings.into_iter().filter(|warning| !known.contains(&said(warning))));
            other.notes.retain(|note| !report.notes.contains(note));
            report.notes.extend(other.notes);
        }
        for outcome in std::mem::take(&mut report.outcomes) {
            let differs = view::is_about_intervals(&outcome.property.claim);
            report.outcomes.push(outcome);
            report.outcomes.extend(columns.iter_mut().filter(|_| differs).filter_map(Iterator::next));
        }
        if !console.json {
            let text = console.text(Some(model), self.decision.verbose);
            for outcome in report.outcomes.iter().filter(|_| options.explain_all || text.verbose) {
                console.print(format!("--semantics {}:\n", format!("{:?}", outcome.semantics).to_lowercase()));
                self.show(outcome, &text, options, console);
            }
            console.print(text.side_by_side(&report.outcomes));
        }
        Ok(report)
    }

    /// Reports every property as unknown, since reading was cut short. If their names need the model, its own stands
    /// for them.
    fn unread(&self, stop: Stop, options: &Options, console: &Console) -> Result<Status> {
        let (name, reason) = (self.model.path.display().to_string(), format!("{stop} while reading"));
        let listed =
            within(100 * MILLISECOND, || self.properties.read(&mut OpenVocabulary::default(), Spec::default()));
        let properties = listed.map(|spec| spec.properties).unwrap_or_else(|_| {
            let span = Source::new(&name, "").span(0..0);
            vec![Property { name, span, claim: Claim::Unsupported(reason.clone()), expect: None }]
        });
        let unknown = |property| Outcome::new(property, Answer::Unknown(reason.clone()), options, options.backend);
        let report = Report { outcomes: properties.iter().map(unknown).collect(), ..Report::default() };
        let text = console.text(None, false);
        report.outcomes.iter().for_each(|outcome| self.show(outcome, &text, options, console));
        self.finish(report, &text, console)
    }

    /// Writes the files, and prints what follows the results.
    fn finish(&self, mut report: Report, text: &Text, console: &Console) -> Result<Status> {
        let name = self.model.path.display().to_string();
        if let Some(path) = &self.itf {
            let note = write_traces(path, &report, text.model, &name)?;
            report.notes.extend(note);
        }
        if let Some(path) = &self.junit {
            files::write(path, junit::document(&report, text, &name, self.deny_warnings))?;
        }
        if let Some(path) = &self.report {
            files::write(path, html::page(&report, text.model, &name))?;
        }
        let denied = self.deny_warnings && !report.warnings.is_empty();
        if console.json {
            console.print_json(json::report(&report, text.model, Subject::Model, text.verbose));
        } else {
            console.print(text.remarks(&report));
            if report.outcomes.len() > 1 || denied {
                let denial = if denied { "; warnings are denied" } else { "" };
                console.print(format_args!("{}{denial}\n", view::summary(&report.outcomes)));
            }
        }
        Ok(if denied { Status::NotOk } else { Status::of(&report) })
    }
}

/// Checks `spec` with a progress line, and shows each result as it comes.
fn check(model: &Model, spec: &Spec, options: &Options, mut show: impl FnMut(&Outcome)) -> Result<Report> {
    let total = spec.properties.len();
    let mut tasks =
        (1..).zip(&spec.properties).map(|(nth, property)| format!("checking {nth}/{total} {}", property.name));
    let progress = Progress::start(tasks.next().unwrap_or_default());
    checker::check(model, spec, options, |outcome| {
        let next = tasks.next().unwrap_or_else(|| "looking for warnings".into());
        progress.step(Some(next), || show(outcome));
    })
}

/// Writes each counterexample to a file of its own, since an ITF file holds one trace. Gives a note unless it was one.
fn write_traces(path: &Path, report: &Report, model: Option<&Model>, source: &str) -> Result<Option<String>> {
    let named = report.outcomes.iter().zip(view::distinct_names(&report.outcomes));
    let refuted = named.filter(|(outcome, _)| view::is_refuted(outcome));
    let traces: Vec<_> =
        refuted.filter_map(|(outcome, name)| Some((model?, &outcome.evidence.as_ref()?.run, name))).collect();
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extensions) = file.split_at(file.find('.').unwrap_or(file.len()));
    let nth_path = |nth| if nth == 1 { path.into() } else { path.with_file_name(format!("{stem}.{nth}{extensions}")) };
    for (nth, (model, run, name)) in (1..).zip(&traces) {
        let trace = itf::trace(model, run, source, &format!("a counterexample to {name}"));
        files::write(&nth_path(nth), serde_json::to_string(&trace).expect("a trace has only strings as keys") + "\n")?;
    }
    Ok(match traces.len() {
        0 => Some(format!("there is no counterexample, so `{}` was not written", path.display())),
        1 => None,
        last => Some(format!("the counterexamples are in `{}` to `{}`", path.display(), nth_path(last).display())),
    })
}
