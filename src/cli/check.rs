//! `hscheck check`.

use super::args::{DecisionArgs, ModelArgs, PropertyArgs, choice, using};
use super::console::Console;
use super::output::Outputs;
use super::progress::ProgressLine;
use super::reports::{ReportArgs, Reports};
use super::status::{Failure, Status, catching_panics};
use crate::base::budget::{MILLISECOND, within};
use crate::base::{Error, Result, Source, Stop};
use crate::checker::{self, Answer, Options, Outcome, Report, Semantics};
use crate::logic::{Claim, OpenVocabulary, Property, Spec};
use crate::model::Model;
use crate::report::json::{self, Subject};
use crate::report::style::counted;
use crate::report::text::Text;
use crate::report::view;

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
    #[command(flatten)]
    reports: ReportArgs,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Status, Failure> {
        let console = &Console { aside: self.reports.takes_stdout(), ..*console };
        let inputs = [&*self.model.path].into_iter().chain(self.properties.paths()).chain(self.decision.order_file());
        let title = self.model.path.display().to_string();
        let mut reports = self.reports.claim(Outputs::beside(inputs, console.json), title, self.deny_warnings)?;
        catching_panics(|| self.read_and_check(&mut reports, console))
            .inspect_err(|failure| reports.fail(&failure.error, failure.model.as_deref()))
    }

    fn read_and_check(&self, reports: &mut Reports, console: &Console) -> Result<Status, Failure> {
        let semantics = self.semantics.unwrap_or_default();
        let (full_vacuity, list_intervals) = (self.vacuity || self.deny_warnings, self.reports.report.is_some());
        let options = Options { semantics, full_vacuity, list_intervals, ..self.decision.options()? };
        let model = match self.model.load(&options.limits) {
            Err(Error::Stopped(stop)) => return Ok(self.unread(stop, &options, reports, console)?),
            model => model?,
        };
        using(model, |model| {
            let spec = match self.properties.read_for(model, &options.limits) {
                Err(Error::Stopped(stop)) => return self.unread(stop, &options, reports, console),
                spec => spec?,
            };
            reports.claim_traces(spec.properties.len() * if self.semantics.is_some() { 1 } else { 3 })?;
            let text = console.text(Some(model), self.decision.verbose);
            let mut report = match self.semantics {
                Some(_) => keeping_results(|keep| {
                    check(model, &spec, &options, |outcome| {
                        self.show(outcome, &text, &options, console);
                        keep(outcome);
                    })
                })?,
                None => self.check_all(model, &spec, &options, console)?,
            };
            report.notes.extend(self.note_on_own_specs(model));
            self.finish(report, &text, reports, console)
        })
    }

    fn note_on_own_specs(&self, model: &Model) -> Option<String> {
        let count = model.own_spec().properties.len();
        (self.properties.leaves_out_own() && count > 0)
            .then(|| format!("-f leaves out the {} of the model's file", counted(count, "spec", "specs")))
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
        let report = keeping_results(|keep| {
            let _progress = ProgressLine::start("checking under each semantics");
            checker::check_each_semantics(model, spec, options, keep)
        })?;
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
    fn unread(&self, stop: Stop, options: &Options, reports: &mut Reports, console: &Console) -> Result<Status> {
        let (name, reason) = (self.model.path.display().to_string(), format!("{stop} while reading"));
        let listed =
            within(100 * MILLISECOND, || self.properties.read(&mut OpenVocabulary::default(), Spec::default()));
        let properties = listed.ok().flatten().map(|spec| spec.properties).unwrap_or_else(|| {
            let span = Source::new(&name, "").span(0..0);
            vec![Property { name, span, claim: Claim::Unsupported(reason.clone()), expect: None }]
        });
        let unknown = |property| Outcome::new(property, Answer::Unknown(reason.clone()), options, options.backend);
        let report = Report { outcomes: properties.iter().map(unknown).collect(), ..Report::default() };
        let text = console.text(None, false);
        report.outcomes.iter().for_each(|outcome| self.show(outcome, &text, options, console));
        self.finish(report, &text, reports, console)
    }

    /// Writes the files, and prints what follows the results.
    fn finish(&self, mut report: Report, text: &Text, reports: &mut Reports, console: &Console) -> Result<Status> {
        reports.write(&mut report, text.model)?;
        let denied = self.deny_warnings && !report.warnings.is_empty();
        if console.json {
            console.print_json(json::report(&report, text.model, Subject::Model, text.verbose));
        } else {
            console.print_remarks(&report, text);
            if report.outcomes.len() > 1 || denied {
                let denial = if denied { "; warnings are denied" } else { "" };
                console.print(format_args!("{}{denial}\n", view::summary(&report.outcomes)));
            }
        }
        Ok(Status::of(&report).max(if denied { Status::NotOk } else { Status::Ok }))
    }
}

/// Checks `spec` with a progress line, and shows each result as it comes.
fn check(model: &Model, spec: &Spec, options: &Options, mut show: impl FnMut(&Outcome)) -> Result<Report> {
    let total = spec.properties.len();
    let mut tasks =
        (1..).zip(&spec.properties).map(|(nth, property)| format!("checking {nth}/{total} {}", property.name));
    let progress = ProgressLine::start(tasks.next().unwrap_or_default());
    checker::check(model, spec, options, |outcome| {
        let next = tasks.next().unwrap_or_else(|| "looking for warnings".into());
        progress.step(Some(next), || show(outcome));
    })
}

/// Runs `check`. If an internal error ends it, the report has the results that it was told to keep, beside the error.
fn keeping_results(check: impl FnOnce(&mut dyn FnMut(&Outcome)) -> Result<Report>) -> Result<Report> {
    let mut outcomes = Vec::new();
    match catching_panics(|| check(&mut |outcome| outcomes.push(outcome.clone()))) {
        Err(error @ Error::Internal(_)) => Ok(Report { outcomes, error: Some(error), ..Report::default() }),
        result => result,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample::report_of;

    #[test]
    fn a_panic_keeps_the_results_so_far() {
        let report = keeping_results(|keep| {
            keep(&report_of(Answer::Fails).outcomes[0]);
            panic!("on purpose")
        });
        let report = report.unwrap();
        assert_eq!((report.outcomes.len(), Status::of(&report)), (1, Status::Internal));
    }
}
