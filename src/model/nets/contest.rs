//! The reachability properties of the Model Checking Contest, in XML.

use super::wording::shown;
use super::xml::{self, Element};
use crate::base::{Error, HashMap, HashSet, Result, Source, Span, budget, with_deep_stack};
use crate::logic::{self, Claim, Kind, Property, Spec, Which};
use crate::model::counters::Machine;
use crate::model::dynamics::Form;
use crate::model::front_end::FrontEnd;
use crate::solver::arithmetic::{Formula, Linear, Node, Variable};

/// That a condition holds in every reachable marking, or in some.
struct Reachability {
    name: String,
    span: Span,
    is_invariant: bool,
    condition: Formula,
    text: String,
}

/// How deep a condition may nest.
const MAX_DEPTH: usize = 1000;

struct Reader<'a> {
    machine: &'a Machine,
    places: HashMap<&'a str, Variable>,
    transitions: HashMap<&'a str, Vec<usize>>,
}

/// Adds the properties in `source` to `spec`. They are about the counters and the named rules of `model`.
pub fn read(source: &Source, model: &mut dyn FrontEnd, spec: &mut Spec) -> Result<()> {
    let no_net = || Error::at(&source.span(0..0), "properties in XML are about a net, and this model is none");
    let found = match model.dynamics().form() {
        Some(Form::Counters(machine)) if machine.names_rules => with_deep_stack(|| properties(source, machine))?,
        _ => return Err(no_net()),
    };
    let mut names = HashSet::from_iter(spec.properties.iter().map(|property| property.name.clone()));
    for Reachability { name, span, is_invariant, condition, text } in found {
        if !names.insert(name.clone()) {
            return Err(Error::at(&span, format!("two properties are called `{name}`")));
        }
        let node = |kind| logic::Formula::new(kind, span.clone());
        let test = node(Kind::Atom(model.counter_test(condition, &text).ok_or_else(no_net)?));
        let claim =
            if is_invariant { Claim::Invariant(test) } else { Claim::Possible(node(Kind::States(Which::Last, test))) };
        spec.properties.push(Property { name, span, claim, expect: None, bindings: Vec::new() });
    }
    Ok(())
}

fn properties(source: &Source, machine: &Machine) -> Result<Vec<Reachability>> {
    let places = machine.counters().map(|place| (machine.variables[place.index()].name.as_str(), place));
    let mut reader = Reader { machine, places: places.collect(), transitions: HashMap::default() };
    for (number, rule) in machine.rules.iter().enumerate() {
        rule.name.iter().for_each(|name| reader.transitions.entry(name).or_default().push(number));
    }
    let document = xml::parse(source)?;
    let root = Element::root(source, &document, "property-set")?;
    root.allow(&[], |name| name == "property")?;
    root.children().map(|property| reader.property(property)).collect()
}

/// The children of `element`, which must have just so many.
fn operands<'a, const COUNT: usize>(element: Element<'a>) -> Result<[Element<'a>; COUNT]> {
    element.allow(&[], |_| true)?;
    let wrong =
        |found: Vec<_>| element.error(format!("<{}> takes {COUNT}, not {} elements", element.name(), found.len()));
    Vec::from_iter(element.children()).try_into().map_err(wrong)
}

impl Reader<'_> {
    fn property(&self, property: Element) -> Result<Reachability> {
        property.allow(&[], |name| matches!(name, "id" | "description" | "formula"))?;
        let (id, [paths]) = (property.needed_child("id")?, operands(property.needed_child("formula")?)?);
        let refusal = || {
            let error = paths.error("only <exists-path><finally> and <all-paths><globally> are read");
            error.with_help("a property file takes `ltl`, `ctl` and `max: value(p + q)`")
        };
        let is_invariant = match (paths.name(), paths.children().next().map(Element::name)) {
            ("all-paths", Some("globally")) => true,
            ("exists-path", Some("finally")) => false,
            _ => return Err(refusal()),
        };
        let [condition] = operands(operands::<1>(paths)?[0])?;
        let name = Some(id.text()?).filter(|name| !name.is_empty()).ok_or_else(|| id.error("this id is empty"))?;
        let (span, condition) = (condition.span(), self.condition(condition, 0)?);
        Ok(Reachability { name, span, is_invariant, text: shown(self.machine, &condition, "condition"), condition })
    }

    fn condition(&self, element: Element, depth: usize) -> Result<Formula> {
        let compare: fn(Linear, Linear) -> Formula = match element.name() {
            _ if depth == MAX_DEPTH => return Err(element.error(format!("a condition may nest {MAX_DEPTH} deep"))),
            "integer-le" => Formula::at_most,
            "integer-lt" => Formula::less,
            "integer-ge" => Formula::at_least,
            "integer-gt" => Formula::greater,
            "integer-eq" => Formula::equal,
            "integer-ne" => |left, right| !Formula::equal(left, right),
            name @ ("true" | "false") => return operands::<0>(element).map(|_| Formula::constant(name == "true")),
            "negation" => return Ok(!self.condition(operands::<1>(element)?[0], depth + 1)?),
            name @ ("conjunction" | "disjunction") => {
                let parts =
                    element.children().map(|part| self.condition(part, depth + 1)).collect::<Result<Vec<_>>>()?;
                return element.allow(&[], |_| true).map(|()| Formula::junction(name == "conjunction", parts));
            }
            "is-fireable" => return self.enabling(listed(element, "transition", &self.transitions)?.concat()),
            "deadlock" => return operands::<0>(element).and_then(|_| self.machine.dead_ends()),
            name => return Err(element.error(format!("<{name}> is no condition on a marking that is read"))),
        };
        let [left, right] = operands(element)?;
        Ok(compare(self.term(left)?, self.term(right)?))
    }

    /// That one of `rules` is enabled.
    fn enabling(&self, rules: impl IntoIterator<Item = usize>) -> Result<Formula> {
        let enabled = |rule| budget::tick(100).map_err(Into::into).and_then(|()| self.machine.enabled(rule));
        let enabling = Formula::any(rules.into_iter().map(enabled).collect::<Result<Vec<_>>>()?);
        // That no place is negative afterwards goes without saying for those that only gain.
        let is_plain =
            |term: &Linear| !term.constant().is_negative() && term.terms().iter().all(|it| it.1.is_positive());
        let plain = |part: &Formula| matches!(part.node(), Node::NonNegative(term) if is_plain(term));
        Ok(enabling.rewrite(|part| plain(part).then(|| Formula::constant(true))))
    }

    fn term(&self, element: Element) -> Result<Linear> {
        match element.name() {
            "integer-constant" => Ok(element.number()?.into()),
            "tokens-count" => Ok(listed(element, "place", &self.places)?.into_iter().map(Linear::from).sum()),
            name => Err(element.error(format!("expected <integer-constant> or <tokens-count>, found <{name}>"))),
        }
    }
}

/// What the children of `element` name. Each is a `kind` of node.
fn listed<T: Clone>(element: Element, kind: &str, known: &HashMap<&str, T>) -> Result<Vec<T>> {
    element.allow(&[], |name| name == kind)?;
    let find = |child: Element| {
        let id = child.text()?;
        let missing = || child.error(format!("the net has no {kind} `{id}`")).suggesting(&id, known.keys().copied());
        known.get(id.as_str()).cloned().ok_or_else(missing)
    };
    element.children().map(find).collect()
}
