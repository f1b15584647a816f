//! Results as one page that needs no network.

mod timeline;

use self::timeline::Timeline;
use super::graph::Scene;
use super::markup::escaped;
use super::style::clip;
use super::text::shape;
use super::view::{self, Grade};
use crate::base::budget::{MILLISECOND, within};
use crate::base::{Run, Warning};
use crate::checker::{Outcome, Report};
use crate::evidence::Evidence;
use crate::model::Model;

/// The most characters of a formula that are shown.
const MAX_FORMULA: usize = 2_000;
/// How many states of a run its graph shows.
const MAX_DRAWN: usize = 40;
/// A graph that takes more work to find and lay out is left out.
const GRAPH_WORK: u64 = 500 * MILLISECOND;

/// The page for the results on the model called `name`.
pub(crate) fn page(report: &Report, model: Option<&Model>, name: &str) -> String {
    let names: Vec<_> = view::distinct_names(&report.outcomes).map(escaped).collect();
    let (mut verdicts, mut sections) = (String::new(), String::new());
    for (index, (outcome, name)) in report.outcomes.iter().zip(&names).enumerate() {
        let (grade, claim) = (Grade::of(outcome), &outcome.property.claim);
        let claim = escaped(clip(format_args!("{}: {claim}", claim.keyword()), MAX_FORMULA));
        let verdict = format!("<span class=\"{}\">{}</span>", class(grade), escaped(view::verdict(outcome)));
        let mut link = name.clone();
        if let Some((model, evidence)) = model.zip(outcome.evidence.as_ref()) {
            link = format!("<a href=\"#result-{index}\">{name}</a>");
            sections += &format!(
                "<section class=\"result\" id=\"result-{index}\">\n<h2>{name} {verdict}</h2>\n<p><code>{claim}</code></p>\n{}</section>\n",
                section(model, outcome, evidence)
            );
        }
        let sign = format!("<td class=\"{}\">{}</td>", class(grade), grade.sign());
        verdicts +=
            &format!("<tr>{sign}<th scope=\"row\">{link}</th><td>{verdict}</td><td><code>{claim}</code></td></tr>\n");
    }
    let warnings: String = report.warnings.iter().map(|warning| warning_block(warning, model)).collect();
    let notes: String =
        report.notes.iter().map(|note| format!("<p class=\"note\">Note: {}</p>\n", escaped(note))).collect();
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>{name}: hscheck</title>\n<style>\n{style}</style>\n</head>\n<body>\n<h1>{name} <small>{summary}</small></h1>\n\
         <table class=\"verdicts\">\n{verdicts}</table>\n{warnings}{notes}{sections}<script>\n{script}</script>\n</body>\n</html>\n",
        name = escaped(name),
        summary = view::summary(&report.outcomes),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
    )
}

fn section(model: &Model, outcome: &Outcome, evidence: &Evidence) -> String {
    let drawn = view::columns(&view::evidence_landmarks(evidence), MAX_DRAWN);
    let drawn = drawn.into_iter().filter(|(start, end)| start == end).map(|(position, _)| position);
    let graph =
        within(GRAPH_WORK, || Scene::around(model, &evidence.run, drawn).and_then(|scene| Ok((scene.svg()?, scene))));
    let title = if view::is_refuted(outcome) { "Counterexample" } else { "Witness" };
    let hint =
        if evidence.explanation.is_some() { " Click a subformula to see where it is true or false." } else { "" };
    let timeline = Timeline::new(model, evidence, graph.as_ref().ok().map(|(_, scene)| scene)).table(outcome);
    let mut html = format!("<p class=\"caption\">{title}: {}.{hint}</p>\n{timeline}", shape(&evidence.run));
    if !evidence.exit.is_empty() {
        let exit = timeline::chips(model, &Run { states: evidence.exit.clone(), ..Run::default() }, None);
        html += &format!("<p class=\"caption\">… {}</p>{exit}\n", view::exit_heading(&evidence.run));
    }
    html + &match graph {
        Ok((svg, scene)) => {
            let caption = match scene.is_partial() {
                true => "The states around the run, which is in blue. A dashed state has more successors.",
                false => "The state graph, with the run in blue.",
            };
            let folded =
                if evidence.run.states.len() > MAX_DRAWN { " Of so long a run, only parts are drawn." } else { "" };
            let brief =
                if scene.shows_changes() { " A state shows the variables that change on the way to it." } else { "" };
            format!("<p class=\"caption\">{caption}{folded}{brief}</p>\n<div class=\"picture\">{svg}</div>\n")
        }
        Err(error) => format!("<p class=\"caption\">The state graph is left out: {}.</p>\n", escaped(error)),
    }
}

fn warning_block(warning: &Warning, model: Option<&Model>) -> String {
    let about = warning.property.as_ref().map_or_else(String::new, |name| format!("<b>{}</b>: ", escaped(name)));
    let run =
        model.zip(warning.run.as_ref()).map_or_else(String::new, |(model, run)| timeline::chips(model, run, None));
    format!("<div class=\"warning\">Warning: {about}{}{run}</div>\n", escaped(&warning.message))
}

fn class(grade: Grade) -> &'static str {
    match grade {
        Grade::Ok => "ok",
        Grade::Unknown => "unknown",
        Grade::NotOk => "not-ok",
    }
}
