//! Results as JUnit XML, which CI servers display.

use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::checked::{self, Checked};
use super::markup::without_controls;
use super::text::{DEFAULT_WIDTH, Text};
use super::view::{self, Grade};
use crate::base::Span;

/// Every document has this near its start.
pub(crate) const SIGNATURE: &str = r#"<testsuites name="hscheck""#;

struct Case<'a> {
    name: String,
    grade: Grade,
    message: String,
    details: String,
    span: Option<&'a Span>,
    time: Duration,
}

/// One suite, called `suite`, with a case for each result. An `unknown` is an error. Whatever else keeps the exit
/// status from 0 is a case too, so that the document is green only if the status is.
pub(crate) fn document(sizes: &[Checked], suite: &str, deny_warnings: bool) -> String {
    let text = |model| Text { model, width: DEFAULT_WIDTH, verbose: false };
    let remarks = String::from_iter(sizes.iter().map(|size| text(size.model).remarks(&size.report)));
    let results = checked::named(sizes).map(|(outcome, model, name)| Case {
        name,
        grade: Grade::of(outcome),
        message: view::verdict(outcome),
        details: text(model).verdict(outcome) + &text(model).evidence(outcome, true) + &text(model).violations(outcome),
        span: Some(&outcome.property.span).filter(|span| !span.source.is_argument()),
        time: outcome.time,
    });
    let mut cases: Vec<_> = results.collect();
    let mut add = |name: &str, grade, message, details| {
        cases.push(Case { name: name.into(), grade, message, details, span: None, time: Duration::ZERO });
    };
    for size in sizes {
        let name = |name| checked::labelled(name, size, sizes);
        if let Some(error) = &size.report.error {
            add(&name("no errors"), Grade::Unknown, error.to_string(), text(size.model).error(error));
        }
        if let Some(doubt) = view::unverified(&size.report) {
            add(&name("no faults in the model"), Grade::Unknown, doubt.clone(), doubt);
        }
    }
    if deny_warnings {
        let grade = if sizes.iter().all(|size| size.report.warnings.is_empty()) { Grade::Ok } else { Grade::NotOk };
        add("no warnings", grade, "there are warnings".into(), remarks.clone());
    }
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_suite(&mut xml, suite, &cases, &remarks).expect("writing to memory does not fail");
    without_controls(&String::from_utf8_lossy(xml.get_ref())) + "\n"
}

fn write_suite(xml: &mut Writer<Vec<u8>>, suite: &str, cases: &[Case], remarks: &str) -> io::Result<()> {
    let count = |grade| cases.iter().filter(|case| case.grade == grade).count().to_string();
    let (tests, failures, errors) = (cases.len().to_string(), count(Grade::NotOk), count(Grade::Unknown));
    let time = seconds(cases.iter().map(|case| case.time).sum());
    let totals =
        |name| [("name", name), ("tests", &*tests), ("failures", &failures), ("errors", &errors), ("time", &time)];
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals("hscheck")).write_inner_content(|xml| {
        xml.create_element("testsuite").with_attributes(totals(suite)).write_inner_content(|xml| {
            cases.iter().try_for_each(|case| write_case(xml, suite, case))?;
            xml.create_element("system-err").write_text_content(plain(remarks)).map(drop)
        })?;
        Ok(())
    })?;
    Ok(())
}

fn write_case(xml: &mut Writer<Vec<u8>>, suite: &str, case: &Case) -> io::Result<()> {
    let attributes = [("name", &*case.name), ("classname", suite), ("time", &seconds(case.time))];
    let mut element = xml.create_element("testcase").with_attributes(attributes);
    if let Some(span) = case.span {
        element = element.with_attributes([("file", span.file()), ("line", &span.position().line.to_string())]);
    }
    element.write_inner_content(|xml| {
        let body = match case.grade {
            Grade::Ok => xml.create_element("system-out"),
            Grade::NotOk => xml.create_element("failure").with_attribute(("message", &*case.message)),
            Grade::Unknown => xml.create_element("error").with_attribute(("message", &*case.message)),
        };
        body.write_text_content(plain(&case.details)).map(drop)
    })?;
    Ok(())
}

fn plain(coloured: &str) -> BytesText<'static> {
    BytesText::new(&anstream::adapter::strip_str(coloured).to_string()).into_owned()
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
