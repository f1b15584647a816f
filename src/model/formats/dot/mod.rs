//! What a DOT graph means as a model: its states, their propositions, and where runs start.

mod grammar;

use fixedbitset::FixedBitSet;

use self::grammar::{Drawing, Id, Node, Shape, unescaped};
use super::actions::Actions;
use super::split_names;
use crate::base::{AtomId, Error, Result, Source, budget};
use crate::model::Kripke;
use crate::model::kripke::{Draft, Names, no_such_state};

pub(super) fn read(source: &Source, start: &[String]) -> Result<Kripke> {
    let drawing = grammar::read(source)?;
    let (mut entered, mut left) =
        (FixedBitSet::with_capacity(drawing.nodes.len()), FixedBitSet::with_capacity(drawing.nodes.len()));
    for &(source, _, target) in &drawing.edges {
        left.insert(source as usize);
        entered.insert(target as usize);
    }
    let is_state = |index: usize| {
        let (node, name) = (&drawing.nodes[index], drawing.names.get(index));
        entered[index] || node.init || !(is_pseudo(node, name) || node.in_legend && !left[index])
    };
    let states: Vec<_> = (0..drawing.nodes.len()).filter(|&index| is_state(index)).collect();
    let mut numbers = vec![None; drawing.nodes.len()];
    states.iter().enumerate().for_each(|(number, &index)| numbers[index] = Some(number as u32));

    let (mut draft, mut names, mut labels, mut ends) = (Draft::default(), Names::default(), Vec::new(), vec![0]);
    if let Some(props) = &drawing.props {
        listed_propositions(source, props, &mut draft, &mut Vec::new())?;
    }
    for &index in &states {
        budget::tick(8)?;
        let (node, name) = (&drawing.nodes[index], drawing.names.get(index));
        names.push(name);
        match &node.props {
            Some(props) => listed_propositions(source, props, &mut draft, &mut labels)?,
            None => labels.extend(label_propositions(node, name).iter().map(|label| draft.proposition(label))),
        }
        ends.push(labels.len());
    }

    let (mut edges, mut initial) = (Vec::with_capacity(drawing.edges.len()), Vec::new());
    for &(source, label, target) in &drawing.edges {
        budget::tick(2)?;
        let target = numbers[target as usize].expect("a node that an edge enters is a state") as usize;
        let label = &drawing.edge_labels[label as usize];
        let action = (!label.trim().is_empty()).then(|| draft.proposition(&one_line(&label_text(label, ""))));
        match numbers[source as usize] {
            Some(source) => edges.push((source as usize, action, target)),
            None => initial.push(target),
        }
    }
    let those =
        |test: &dyn Fn(usize) -> bool| -> Vec<_> { (0..states.len()).filter(|&number| test(states[number])).collect() };
    initial.extend(those(&|index| drawing.nodes[index].init));
    if !start.is_empty() {
        let given =
            |name: &String| names.iter().position(|other| other == name).ok_or_else(|| no_such_state(name, &names));
        initial = start.iter().map(given).collect::<Result<_>>()?;
    } else if initial.is_empty() && is_from_tlc(&drawing) {
        initial = those(&|index| drawing.nodes[index].filled);
    }
    if initial.is_empty() {
        return Err(Error::input("the model has no initial state").with_help("give a node `init=true`, or use --init"));
    }
    let kept = those(&|index| !entered[index]);
    drop(drawing);
    Actions { draft, names, edges, initial, kept }.split(|node, own| own.extend(&labels[ends[node]..ends[node + 1]]))
}

/// Whether a node that no edge enters is there only to point at an initial state.
fn is_pseudo(node: &Node, name: &str) -> bool {
    let unlabelled = match &node.label {
        Some(label) => label.trim().is_empty(),
        None => node.shape == Shape::Bare || name.starts_with("__start"),
    };
    node.props.is_none() && (unlabelled || node.invisible || node.shape == Shape::Point)
}

fn is_from_tlc(drawing: &Drawing) -> bool {
    drawing.title == "DiskGraph"
        || drawing.nodes.iter().any(|node| node.label.as_ref().is_some_and(|it| it.starts_with("/\\")))
}

fn listed_propositions(source: &Source, props: &Id, draft: &mut Draft, labels: &mut Vec<AtomId>) -> Result<()> {
    let unclosed = || match (props, "a quote in `props` is not closed") {
        (Id::Borrowed(written), message) => Error::at(&source.span_of(written), message),
        (Id::Owned(_), message) => Error::input(message),
    };
    let props = unescaped(props, |_| None);
    labels.extend(split_names(&props).ok_or_else(unclosed)?.iter().map(|name| draft.proposition(name)));
    Ok(())
}

/// The propositions that a node's label gives. As in Graphviz, the default label is the node's name.
fn label_propositions(node: &Node, name: &str) -> Vec<String> {
    let label = node.label.as_ref().map_or(name.into(), |label| label_text(label, name));
    let mut found = match label.strip_prefix("/\\") {
        Some(conjuncts) => conjuncts.split("\n/\\").map(one_line).collect(),
        None => vec![one_line(&label)],
    };
    if node.shape == Shape::Record {
        found.extend(label.split(['{', '|', '}']).map(one_line));
    }
    found.retain(|proposition| !proposition.is_empty());
    found
}

fn label_text(label: &str, name: &str) -> String {
    let special = |escape| match escape {
        'n' | 'l' | 'r' => Some("\n"),
        'N' => Some(name),
        _ => None,
    };
    unescaped(label, special).into()
}

/// A formula can name only what fits on a line.
fn one_line(text: &str) -> String {
    text.trim().lines().map(str::trim).collect::<Vec<_>>().join(" ")
}
