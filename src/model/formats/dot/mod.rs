//! What a DOT graph means as a model: its states, their propositions, and where runs start.

mod digraph;
mod grammar;
mod label;
mod tlc;
mod tokens;

use fixedbitset::FixedBitSet;

use self::digraph::{Digraph, Edge, Outline};
use self::tlc::Variables;
use self::tokens::Id;
use super::actions::Actions;
use super::native::split_names;
use crate::base::{AtomId, Error, Result, Source, budget};
use crate::model::kripke::{Draft, Kripke, Labels, Names, no_such_state};

pub(super) fn read(source: &Source, start: &[String]) -> Result<Kripke> {
    let mut graph = grammar::read(source)?;
    graph.edges = arrows(&graph, source)?;
    let marked = graph.nodes.iter().map(|node| node.init.map_or(Ok(false), |init| truth(init, source)));
    let marked = marked.collect::<Result<Vec<_>>>()?;
    let (states, entered) = states(&graph, &marked)?;
    let mut numbers = vec![None; graph.nodes.len()];
    states.iter().enumerate().for_each(|(number, &index)| numbers[index] = Some(number));

    let mut names = Names::default();
    states.iter().for_each(|&index| names.push(graph.names.get(index)));
    if names.iter().any(|name| name.contains('\\'))
        && let Some(name) = names.repeated()
    {
        return Err(Error::input(format!("two nodes are called `{name}`, once with a doubled backslash")));
    }
    let mut draft = Draft::default();
    let labels = propositions(&graph, &states, source, &mut draft)?;

    let (mut edges, mut initial) = (Vec::with_capacity(graph.edges.len()), Vec::new());
    for &edge in &graph.edges {
        budget::tick(4)?;
        let target = numbers[edge.head as usize].expect("a node that an edge enters is a state");
        let Some(tail) = numbers[edge.tail as usize] else {
            initial.push(target);
            continue;
        };
        if let Some(style) = graph.look(edge).invisible {
            let error =
                Error::at(&source.span_of(style.0), "an invisible edge may be a step, or only shape the picture");
            return Err(error.with_help("make it visible, or take it out"));
        }
        let action = Some(label::of_edge(&graph, edge)).filter(|action| !action.is_empty());
        edges.push((tail, action.map(|action| draft.proposition(&action)), target));
    }
    let those =
        |test: &dyn Fn(usize) -> bool| -> Vec<_> { (0..states.len()).filter(|&number| test(states[number])).collect() };
    initial.extend(those(&|index| marked[index]));
    if !start.is_empty() {
        let given =
            |name: &String| names.iter().position(|other| other == name).ok_or_else(|| no_such_state(name, &names));
        initial = start.iter().map(given).collect::<Result<_>>()?;
    } else if initial.is_empty() && tlc::fills_initial_states(&graph) {
        initial = those(&|index| graph.nodes[index].is_plainly_filled());
    }
    if initial.is_empty() {
        let help = "give a node `init=true` or an edge from a node with `shape=point`, or use --init";
        return Err(Error::input("the model has no initial state").with_help(help));
    }
    let kept = those(&|index| !entered[index]);
    drop(graph);
    Actions { draft, names, edges, initial, kept }.split(|node, own| own.extend(labels.of(node)))
}

/// The edges, each in the direction in which it is drawn.
fn arrows(graph: &Digraph, source: &Source) -> Result<Vec<Edge>> {
    let mut arrows = Vec::with_capacity(graph.edges.len());
    for &edge in graph.edges.iter().filter(|&&edge| !tlc::is_excluded(graph, edge)) {
        budget::tick(1)?;
        let (look, reversed) = (graph.look(edge), Edge { tail: edge.head, head: edge.tail, ..edge });
        let Some(dir) = look.dir else {
            arrows.push(edge);
            continue;
        };
        let refuse = |message| {
            let help = "`dir` is `forward`, `back` or `both`";
            Err(Error::at(&source.span_of(dir.0), message).with_help(help))
        };
        match (&*dir.text(), look.no_arrowhead, look.no_arrowtail) {
            ("forward" | "", ..) | ("both", false, true) => arrows.push(edge),
            ("back", ..) | ("both", true, false) => arrows.push(reversed),
            ("both", false, false) => arrows.extend([edge, reversed]),
            ("both" | "none", ..) if edge.tail == edge.head => arrows.push(edge),
            ("both" | "none", ..) => return refuse("this edge is drawn with no arrow, so it has no direction"),
            _ => return refuse("this is no direction"),
        }
    }
    Ok(arrows)
}

fn truth(init: Id, source: &Source) -> Result<bool> {
    match &*init.text().to_ascii_lowercase() {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" | "" => Ok(false),
        _ => Err(Error::at(&source.span_of(init.0), "`init` is `true` or `false`")),
    }
}

/// The nodes that are states, and the set of those that an edge enters. The `marked` ones are initial.
fn states(graph: &Digraph, marked: &[bool]) -> Result<(Vec<usize>, FixedBitSet)> {
    let [mut entered, mut left, mut acts] = [(); 3].map(|()| FixedBitSet::with_capacity(graph.nodes.len()));
    for edge in &graph.edges {
        left.insert(edge.tail as usize);
        entered.insert(edge.head as usize);
    }
    // Where all states are blank and only actions are written, a first one is no pseudo-node.
    for &edge in graph.edges.iter().filter(|edge| !entered[edge.tail as usize]) {
        budget::tick(10)?;
        let [tail, head] = [edge.tail, edge.head].map(|index| &graph.nodes[index as usize]);
        let is_alike = (tail.shape, tail.invisible) == (head.shape, head.invisible);
        if is_alike && is_blank(graph, edge.head as usize) && !label::of_edge(graph, edge).is_empty() {
            acts.insert(edge.tail as usize);
        }
    }
    let is_state = |&index: &usize| {
        let node = &graph.nodes[index];
        let is_excluded = graph.is_tlc_dump() && node.tinted && !node.is_plainly_filled();
        let is_aside = !left[index] && (node.in_legend || is_excluded);
        entered[index] || marked[index] || acts[index] || !(is_aside || is_blank(graph, index))
    };
    Ok(((0..graph.nodes.len()).filter(is_state).collect(), entered))
}

/// Whether a node shows nothing, like one that is there only to point at an initial state.
fn is_blank(graph: &Digraph, index: usize) -> bool {
    let (node, name) = (&graph.nodes[index], graph.names.get(index));
    let says_nothing = || {
        let shown = label::of_node(graph, index).swap_remove(0);
        shown.is_empty() || shown == name && name.starts_with("__start")
    };
    node.props.is_none() && (node.invisible || node.shape == Outline::Point || says_nothing())
}

/// The propositions of each of `states`.
fn propositions(graph: &Digraph, states: &[usize], source: &Source, draft: &mut Draft) -> Result<Labels> {
    let listed = |props: Id, draft: &mut Draft| -> Result<Vec<AtomId>> {
        let unclosed = || Error::at(&source.span_of(props.0), "a quote in `props` is not closed");
        Ok(split_names(&props.name()).ok_or_else(unclosed)?.iter().map(|name| draft.proposition(name)).collect())
    };
    graph.props.map(|props| listed(props, draft)).transpose()?;
    let dumped = states.iter().filter(|_| graph.is_tlc_dump()).map(|&index| &graph.nodes[index]);
    let (variables, mut labels) = (Variables::of(dumped)?, Labels::default());
    for &index in states {
        budget::tick(20)?;
        let node = &graph.nodes[index];
        if let Some(props) = node.props {
            labels.push(&mut listed(props, draft)?);
            continue;
        }
        let shown = variables.state(node, source)?.unwrap_or_else(|| label::of_node(graph, index));
        // `convert` labels a state without propositions so, and Graphviz drops its empty `props`.
        let is_empty = shown[0].strip_suffix("{}").is_some_and(|name| name.trim() == graph.names.get(index).trim());
        let names = shown.iter().filter(|name| !is_empty && !name.is_empty());
        labels.push(&mut names.map(|name| draft.proposition(name)).collect());
    }
    Ok(labels)
}
