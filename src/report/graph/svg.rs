//! A scene as SVG.

use super::Scene;
use super::layout::{Point, layout};
use crate::base::Result;
use crate::report::markup::escaped;
use crate::report::style::width;

/// The size of a character of the monospace font.
const CHARACTER: Point = [7.3, 15.0];
const PADDING: Point = [18.0, 12.0];
const LOOP_REACH: f64 = 30.0;
const STYLE: &str = "\
.graph text{font:12px ui-monospace,'DejaVu Sans Mono',monospace;text-anchor:middle;fill:#1f2430}\
.graph text+text{fill:#566074}\
.graph .node rect{fill:#fff;stroke:#7a8496}\
.graph .node.on-run rect{fill:#dfeaff;stroke:#2458c6;stroke-width:1.6}\
.graph .node.partial rect{stroke-dasharray:4 3}\
.graph .edge{fill:none;stroke:#7a8496;marker-end:url(#arrow)}\
.graph .edge.on-run{stroke:#2458c6;stroke-width:2.2;marker-end:url(#run-arrow)}";

impl Scene {
    /// The `svg` element. Each node has its index in `data-node`.
    pub fn svg(&self) -> Result<String> {
        let size = |lines: &[String]| {
            let extent = [lines.iter().map(|line| width(line)).max().unwrap_or(0), lines.len()];
            [0, 1].map(|axis| extent[axis] as f64 * CHARACTER[axis] + PADDING[axis])
        };
        let sizes: Vec<_> = self.nodes.iter().map(|node| size(&node.lines)).collect();
        let roots: Vec<_> = (0..sizes.len()).filter(|&node| self.nodes[node].initial).collect();
        let layout = layout(&sizes, &self.edges, &roots)?;
        let [wide, high] = layout.size.map(f64::ceil);
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"graph\" role=\"img\" aria-label=\"state graph\" \
             width=\"{wide}\" height=\"{high}\" viewBox=\"0 0 {wide} {high}\">\n<style>{STYLE}</style>\n<defs>{}{}</defs>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
            arrowhead("arrow", "#7a8496"),
            arrowhead("run-arrow", "#2458c6"),
        );
        // The run's edges come last, to lie on top.
        for on_run in [false, true] {
            let edges =
                self.edges.iter().zip(&layout.routes).filter(|(edge, _)| self.run_edges.contains(*edge) == on_run);
            for (&(source, target), route) in edges {
                let path =
                    if source == target { self_loop(layout.centres[source], sizes[source]) } else { curve(route) };
                svg += &format!("<path class=\"edge{}\" d=\"{path}\"/>\n", if on_run { " on-run" } else { "" });
            }
        }
        for (index, node) in self.nodes.iter().enumerate() {
            let ([x, y], [wide, high]) = (layout.centres[index], sizes[index]);
            let (left, top) = (x - wide / 2.0, y - high / 2.0);
            if node.initial {
                let arrow = curve(&[[left - 16.0, top - 14.0], [left + 2.0, top + 2.0]]);
                svg += &format!("<path class=\"edge start\" d=\"{arrow}\"/>\n");
            }
            let (on_run, partial) =
                (if node.on_run { " on-run" } else { "" }, if node.partial { " partial" } else { "" });
            svg += &format!(
                "<g class=\"node{on_run}{partial}\" data-node=\"{index}\"><title>{}</title>\
                 <rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{wide:.1}\" height=\"{high:.1}\" rx=\"8\"/>",
                escaped(&node.details)
            );
            for (line, text) in node.lines.iter().enumerate() {
                let baseline = top + PADDING[1] / 2.0 + (line as f64 + 0.78) * CHARACTER[1];
                svg += &format!("<text x=\"{x:.1}\" y=\"{baseline:.1}\">{}</text>", escaped(text));
            }
            svg += "</g>\n";
        }
        Ok(svg + "</svg>\n")
    }
}

fn arrowhead(id: &str, colour: &str) -> String {
    format!(
        "<marker id=\"{id}\" viewBox=\"0 0 10 10\" refX=\"9\" refY=\"5\" markerWidth=\"10\" markerHeight=\"10\" \
         markerUnits=\"userSpaceOnUse\" orient=\"auto\"><path d=\"M0 1L10 5L0 9z\" fill=\"{colour}\"/></marker>"
    )
}

/// A smooth path through `points`.
fn curve(points: &[Point]) -> String {
    // A handle is a third as long as its segment, so that a short segment beside a long one does not overshoot.
    let handle = |at: usize, length: f64| {
        let ([x, y], [to_x, to_y]) = (points[at.saturating_sub(1)], points[(at + 1).min(points.len() - 1)]);
        let scale = length.clamp(-60.0, 60.0) / 3.0 / (to_x - x).hypot(to_y - y).max(1.0);
        [points[at][0] + (to_x - x) * scale, points[at][1] + (to_y - y) * scale]
    };
    let text = |[x, y]: Point| format!("{x:.1} {y:.1}");
    let segments = (1..points.len()).map(|end| {
        let length = (points[end][0] - points[end - 1][0]).hypot(points[end][1] - points[end - 1][1]);
        format!("C{} {} {}", text(handle(end - 1, length)), text(handle(end, -length)), text(points[end]))
    });
    format!("M{}{}", text(points[0]), segments.collect::<String>())
}

/// A loop round the top right corner of a box.
fn self_loop([x, y]: Point, [wide, high]: Point) -> String {
    let (right, top) = (x + wide / 2.0, y - high / 2.0);
    format!("M{:.1} {top:.1}c0 -{LOOP_REACH} {} 12 13 12", right - 12.0, LOOP_REACH + 14.0)
}
