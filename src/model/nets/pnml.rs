//! Place/transition nets in PNML, with inhibitor arcs.

use std::collections::BTreeMap;

use super::xml::{self, Element};
use crate::base::{HashMap, Result, Source, budget};
use crate::model::counters::{Declaration, Machine, Rule, Sort};
use crate::model::smv::Model;
use crate::solver::arithmetic::{Formula, Int, Linear, Variable};

/// What an id stands for.
#[derive(Clone, Copy)]
enum Node<'a> {
    Place(Variable),
    Transition(usize),
    Reference(Element<'a>),
}

#[derive(Default)]
struct Transition<'a> {
    name: &'a str,
    /// For each place, the tokens that it takes and those that it gives.
    arcs: BTreeMap<Variable, [Int; 2]>,
    inhibitors: Vec<Formula>,
}

/// Refuses all in `element` but `attributes`, `children`, and what has no bearing on a net's behaviour.
fn allow(element: Element, attributes: &[&str], children: &[&str]) -> Result<()> {
    element.allow(attributes, |name| matches!(name, "name" | "graphics" | "toolspecific") || children.contains(&name))
}

/// The number of tokens in the child of `element` called `label`, if it has one.
fn tokens(element: Element, label: &str) -> Result<Option<Int>> {
    let Some(label) = element.child(label)? else { return Ok(None) };
    let text = allow(label, &[], &["text"]).and_then(|()| label.needed_child("text"))?;
    let number = text.number()?;
    if number.is_negative() { Err(text.error("a number of tokens cannot be negative")) } else { Ok(Some(number)) }
}

pub fn read(source: &Source) -> Result<Model> {
    let document = xml::parse(source)?;
    let root = Element::root(source, &document, "pnml")?;
    let net = allow(root, &[], &["net"]).and_then(|()| root.needed_child("net"))?;
    match net.needed_attribute("type")?.rsplit('/').next().unwrap_or_default() {
        "ptnet" => {}
        kind @ ("symmetricnet" | "highlevelnet" | "pt-hlpng") => {
            let error =
                net.error(format!("this is a coloured net (`{kind}`), and only place/transition nets are read"));
            return Err(error.with_help("unfold it to a net of the type `ptnet`"));
        }
        kind => return Err(net.error(format!("this net is of the type `{kind}`, and only `ptnet` is read"))),
    }
    let (mut places, mut marking, mut transitions, mut arcs) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut nodes, mut references, mut open) = (HashMap::default(), Vec::new(), vec![net]);
    while let Some(element) = open.pop() {
        let node = match element.name() {
            "net" | "page" => {
                let parts = ["page", "place", "transition", "arc", "referencePlace", "referenceTransition"];
                allow(element, &["id", "type"], &parts)?;
                open.extend(
                    Vec::from_iter(element.children().filter(|it| parts.contains(&it.name()))).into_iter().rev(),
                );
                continue;
            }
            "arc" => {
                arcs.push(element);
                continue;
            }
            "place" => {
                allow(element, &["id"], &["initialMarking"])?;
                let place = Variable::new(places.len());
                places.push(Declaration { name: element.needed_attribute("id")?.into(), sort: Sort::Natural });
                marking.push(Formula::equal(place, tokens(element, "initialMarking")?.unwrap_or_default()));
                Node::Place(place)
            }
            "transition" => {
                allow(element, &["id"], &[])?;
                transitions.push(Transition { name: element.needed_attribute("id")?, ..Transition::default() });
                Node::Transition(transitions.len() - 1)
            }
            _ => {
                allow(element, &["id", "ref"], &[])?;
                references.push(element);
                Node::Reference(element)
            }
        };
        let id = element.needed_attribute("id")?;
        if nodes.insert(id, node).is_some() {
            return Err(element.error(format!("two nodes have the id `{id}`")));
        }
    }
    for reference in references {
        let node = resolve(&nodes, reference, "ref")?;
        if matches!(node, Node::Place(_)) != (reference.name() == "referencePlace") {
            return Err(reference.error(format!("<{}> refers to a node of the other kind", reference.name())));
        }
        nodes.insert(reference.needed_attribute("id")?, node);
    }
    arcs.into_iter().try_for_each(|arc| connect(&nodes, arc, &mut transitions))?;
    let rules = transitions.into_iter().map(Transition::rule).collect();
    Model::of_rules(Machine::of_rules(places, Formula::all(marking), rules), &net.span())
}

/// The place or the transition that an `attribute` of `element` names, perhaps through references.
fn resolve<'a>(nodes: &HashMap<&str, Node<'a>>, mut element: Element<'a>, mut attribute: &str) -> Result<Node<'a>> {
    for _ in 0..=nodes.len() {
        budget::tick(5)?;
        let id = element.needed_attribute(attribute)?;
        match nodes.get(id) {
            None => {
                return Err(element.error(format!("no node has the id `{id}`")).suggesting(id, nodes.keys().copied()));
            }
            Some(Node::Reference(next)) => (element, attribute) = (*next, "ref"),
            Some(node) => return Ok(*node),
        }
    }
    Err(element.error("references go round in a circle"))
}

fn connect<'a>(nodes: &HashMap<&str, Node<'a>>, arc: Element<'a>, transitions: &mut [Transition]) -> Result<()> {
    allow(arc, &["id", "source", "target", "type"], &["inscription", "type"])?;
    let kind = match (arc.attribute("type"), arc.child("type")?.map(|it| it.needed_attribute("value")).transpose()?) {
        (Some(one), Some(other)) if one != other => {
            return Err(arc.error(format!("this arc is both `{one}` and `{other}`")));
        }
        (one, other) => one.or(other).unwrap_or("normal"),
    };
    let weight = tokens(arc, "inscription")?.unwrap_or(Int::ONE);
    let (place, transition, is_output) = match (resolve(nodes, arc, "source")?, resolve(nodes, arc, "target")?) {
        (Node::Place(place), Node::Transition(transition)) => (place, &mut transitions[transition], false),
        (Node::Transition(transition), Node::Place(place)) => (place, &mut transitions[transition], true),
        _ => return Err(arc.error("an arc joins a place and a transition")),
    };
    match kind {
        "normal" => transition.arcs.entry(place).or_default()[usize::from(is_output)] += weight,
        "inhibitor" if is_output => return Err(arc.error("an inhibitor arc leads from a place to a transition")),
        "inhibitor" => transition.inhibitors.push(Formula::less(place, weight)),
        _ => return Err(arc.error(format!("an arc is `normal` or an `inhibitor`, and not `{kind}`"))),
    }
    Ok(())
}

impl Transition<'_> {
    fn rule(self) -> Rule {
        let needs = self.arcs.iter().filter(|(_, [taken, _])| taken.is_positive());
        let guard =
            Formula::all(needs.map(|(&place, [taken, _])| Formula::at_least(place, taken)).chain(self.inhibitors));
        let changes = self.arcs.into_iter().filter(|(_, [taken, given])| taken != given);
        let updates = changes.map(|(place, [taken, given])| (place, Some(Linear::from(place).plus(given - taken))));
        Rule { name: Some(self.name.into()), guard, updates: updates.collect() }
    }
}
