//! The shapes of a program as a `.fst` file.

use std::fmt::Write;

use super::drawing::Drawing;
use super::dynamics::OWN_ATOMS;
use super::folding::Precision;
use super::program::Program;
use super::shapes::Shapes;
use crate::base::{Result, budget};
use crate::solver::arithmetic::{Formula, Linear, Node, Sort, Symbol, Variable};

fn symbol(counter: Variable) -> Symbol {
    Symbol { name: format!("c{}", counter.index()), sort: Sort::Integer }
}

/// `formula` in FAST's syntax, which has no remainders. What needs one is left out, so that it holds more often.
fn guard(formula: &Formula) -> String {
    let joined = |sign: &str| format!("({})", Vec::from_iter(formula.node().parts().iter().map(guard)).join(sign));
    match formula.node() {
        Node::Constant(value) => value.to_string(),
        Node::NonNegative(_) | Node::Zero(_) => formula.to_test(&symbol),
        Node::Not(part) if matches!(part.node(), Node::Zero(_)) => formula.to_test(&symbol),
        Node::And(_) => joined(" && "),
        Node::Or(_) => joined(" || "),
        _ => "true".into(),
    }
}

impl Program {
    /// A counter machine with a location for each statement and shape, and a bad region for each of its own properties.
    pub fn to_fast(&self) -> Result<String> {
        let Shapes { shapes, start, edges, .. } = Shapes::of(self, Precision::ORDER)?;
        let counters = edges.iter().map(|edge| edge.values.len()).fold(start.len().max(1), usize::max);
        let list = |letter: char, count: usize| Vec::from_iter((0..count).map(|at| format!("{letter}{at}"))).join(", ");
        let mut text = String::from(
            "// Each state is a statement of the program with a shape of its heap. The counters are integers.\n",
        );
        for (number, shape) in shapes.values().iter().enumerate() {
            budget::tick(500)?;
            let line = self.statement(shape.status.at).map_or(0, |it| it.0.position().line);
            let end = shape.status.violation().or(shape.status.end.map(|_| "the end")).map(|it| format!(" ({it})"));
            _ = writeln!(
                text,
                "// s{number}: line {line}{}: {}",
                end.unwrap_or_default(),
                Drawing::of(self, &shape.memory)
            );
        }
        _ = writeln!(
            text,
            "model program {{\n  var {};\n  states {};",
            list('c', counters),
            list('s', shapes.values().len())
        );
        for (number, edge) in edges.iter().enumerate() {
            budget::tick(200)?;
            let update = |(at, value): (usize, &Linear)| match edge.chooses(value) {
                true => Some(format!("c{at}' = ?")),
                false => (*value != Variable::new(at).into()).then(|| format!("c{at}' = {}", value.to_test(&symbol))),
            };
            let action = Vec::from_iter(edge.values.iter().enumerate().filter_map(update)).join(", ");
            let (from, to, guard) = (
                edge.from,
                edge.to(),
                guard(&edge.guard.project(&Vec::from_iter(edge.chosen.clone().map(Variable::new)))?),
            );
            _ = writeln!(
                text,
                "  transition t{number} := {{ from := s{from}; to := s{to}; guard := {guard}; action := {action}; }};"
            );
        }
        let values = (0..counters).map(|at| format!(" && c{at} = {}", start.get(at).unwrap_or(&0.into()).constant()));
        _ = writeln!(text, "}}\nstrategy check {{\n  Region init := {{ state = s0{} }};", String::from_iter(values));
        for (atom, name) in OWN_ATOMS.iter().enumerate() {
            let bad = shapes.values().iter().enumerate().filter(|it| self.truths(it.1.status)[atom]);
            let region = bad.map(|it| format!("state = s{}", it.0)).reduce(|all, one| all + " || " + &one);
            _ = writeln!(text, "  Region bad_{name} := {{ {} }};", region.unwrap_or("false".into()));
        }
        Ok(text + "}\n")
    }
}
