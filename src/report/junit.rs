//! Results as JUnit XML, which CI servers display.

use super::markup::escaped;
use super::text::Text;
use super::view::{self, Grade};
use crate::checker::Report;

/// One suite, called `suite`, with a case for each result. An `unknown` is an error; with `deny_warnings`, the
/// warnings are one more case.
pub(crate) fn document(report: &Report, text: &Text, suite: &str, deny_warnings: bool) -> String {
    let plain = |coloured: String| escaped(anstream::adapter::strip_str(&coloured));
    let (suite, remarks) = (escaped(suite), plain(text.remarks(report)));
    let case = |name: &str, seconds: f64, body: String| {
        format!(
            "    <testcase name=\"{}\" classname=\"{suite}\" time=\"{seconds:.3}\">{body}</testcase>\n",
            escaped(name)
        )
    };
    let mut cases = Vec::new();
    for (outcome, name) in report.outcomes.iter().zip(view::distinct_names(&report.outcomes)) {
        let (message, details) =
            (escaped(view::verdict(outcome)), plain(text.verdict(outcome) + &text.evidence(outcome, true)));
        let body = match Grade::of(outcome) {
            Grade::Ok => format!("<system-out>{details}</system-out>"),
            Grade::NotOk => format!("<failure message=\"{message}\">{details}</failure>"),
            Grade::Unknown => format!("<error message=\"{message}\">{details}</error>"),
        };
        cases.push(case(&name, outcome.time.as_secs_f64(), body));
    }
    let count = |grade| report.outcomes.iter().filter(|outcome| Grade::of(outcome) == grade).count();
    let denied = deny_warnings && !report.warnings.is_empty();
    if deny_warnings {
        let failure = denied.then(|| format!("<failure message=\"there are warnings\">{remarks}</failure>"));
        cases.push(case("no warnings", 0.0, failure.unwrap_or_default()));
    }
    let seconds: f64 = report.outcomes.iter().map(|outcome| outcome.time.as_secs_f64()).sum();
    let (tests, failures, errors) = (cases.len(), count(Grade::NotOk) + usize::from(denied), count(Grade::Unknown));
    let totals = format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{seconds:.3}\"");
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"hscheck\" {totals}>\n  \
         <testsuite name=\"{suite}\" {totals}>\n{}    <system-err>{remarks}</system-err>\n  </testsuite>\n</testsuites>\n",
        cases.concat()
    )
}
