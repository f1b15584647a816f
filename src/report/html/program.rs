//! A run of a C program: its statements, each beside the heap that it starts with.

use maud::{Markup, html};

use super::timeline::Timeline;
use crate::checker::Outcome;
use crate::evidence::Evidence;
use crate::model::Model;
use crate::model::lists::{Drawing, Node, Program};
use crate::report::style::clip;
use crate::report::view;

/// Longer runs are folded.
const MAX_ROWS: usize = 200;
const MAX_CODE: usize = 200;

pub(super) fn section(model: &Model, program: &Program, outcome: &Outcome, evidence: &Evidence) -> Markup {
    html! {
        p.caption {
            (view::caption(outcome))
            (view::run_summary(&evidence.run)) "."
        }
        @if view::fault(Some(model), outcome).is_none() { (Timeline::new(model, evidence, None).table(outcome)) }
        (listing(program, evidence))
    }
}

fn listing(program: &Program, evidence: &Evidence) -> Markup {
    let (run, is_marked) =
        (&evidence.run, |at| evidence.interval.is_some_and(|(start, end)| (start..=end).contains(&at)));
    let landmarks = view::landmarks(run, evidence.interval.filter(|it| it.1 < run.states.len()));
    html! {
        div.scroll {
            table.listing {
                tr { th { "time" } th { "line" } th { "next statement" } th { "heap" } }
                @for (start, end) in view::columns(&landmarks, MAX_ROWS) {
                    @if start < end {
                        tr { td { (start) "…" (end) } td colspan="3" { (end + 1 - start) " states" } }
                    } @else {
                        @let moment = program.moment(&run.states[start]);
                        tr.marked[is_marked(start)] {
                            td { (start) }
                            td title=(moment.statement.file()) { (moment.statement.position().line) }
                            td {
                                @if let Some(event) = &moment.event { strong.not-ok[moment.is_fault] { (event) } }
                                @if !moment.has_ended { code { (clip(moment.code(), MAX_CODE)) } }
                            }
                            td { (heap(&moment.heap)) }
                        }
                    }
                }
            }
        }
    }
}

fn heap(Drawing { chains, integers }: &Drawing) -> Markup {
    html! {
        @for (name, nodes) in chains {
            div.chain {
                (name)
                @for node in nodes {
                    " → "
                    @match node {
                        Node::Cell(tag, values) => span.cell { b { (tag) } " " (values) },
                        _ => span.end { (node) },
                    }
                }
            }
        }
        @if !integers.is_empty() { div.chain { (integers.join(", ")) } }
    }
}
