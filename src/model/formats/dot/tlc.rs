//! The conventions of the state graphs that TLC dumps.

use std::collections::BTreeSet;

use super::digraph::{Digraph, Edge, Node};
use super::label::conjuncts;
use crate::base::{Error, Result, Source, budget};

/// Whether the filled nodes of `graph` are its initial states.
pub(super) fn fills_initial_states(graph: &Digraph) -> bool {
    graph.is_tlc_dump() || graph.nodes.iter().any(|node| node.label.and_then(conjuncts).is_some())
}

/// Whether `edge` is no step, but what `-dump dot,constrained` adds for one that is excluded. Its label has the
/// reason on a second line.
pub(super) fn is_excluded(graph: &Digraph, edge: Edge) -> bool {
    let has_reason = || graph.look(edge).label.is_some_and(|label| label.text().contains('\n'));
    graph.nodes[edge.head as usize].tinted && graph.is_tlc_dump() && has_reason()
}

/// The variables that the labels of a dump show.
#[derive(Default)]
pub(super) struct Variables(BTreeSet<String>);

impl Variables {
    pub fn of<'a>(states: impl Iterator<Item = &'a Node<'a>>) -> Result<Self> {
        let mut variables = Self::default();
        for conjunct in states.filter_map(|node| conjuncts(node.label?)).flatten() {
            budget::tick(10)?;
            variables.0.extend(variable(&conjunct).filter(|name| !variables.0.contains(*name)).map(String::from));
        }
        Ok(variables)
    }

    /// The conjuncts of a state, if its label lists any. Under `-difftrace` that has only the variables that changed,
    /// and the others come from its tooltip. Under an `ALIAS` the tooltip has further ones, which initial states lack.
    pub fn state(&self, node: &Node, source: &Source) -> Result<Option<Vec<String>>> {
        let Some((label, mut found)) = node.label.and_then(|label| Some((label, conjuncts(label)?))) else {
            return Ok(None);
        };
        if found.len() < self.0.len() {
            let mut missing: BTreeSet<_> = self.0.iter().map(String::as_str).collect();
            found.iter().filter_map(|conjunct| variable(conjunct)).for_each(|name| _ = missing.remove(name));
            let whole = node.tooltip.and_then(conjuncts).into_iter().flatten();
            found.extend(whole.filter(|conjunct| variable(conjunct).is_some_and(|name| missing.remove(name))));
            if let Some(name) = missing.first() {
                let error = Error::at(&source.span_of(label.0), format!("this state gives `{name}` no value"));
                return Err(error.with_help("dump the graph again, without -difftrace"));
            }
        }
        Ok(Some(found))
    }
}

fn variable(conjunct: &str) -> Option<&str> {
    conjunct.split_once(" =").map(|(name, _)| name)
}
