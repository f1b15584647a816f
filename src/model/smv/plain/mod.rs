//! A model as plain SMV: one module, no arrays, and an input that says which process moves, as NuSMV flattens it.
//!
//! NuSMV refuses an assignment that can go wrong in any state, reachable or not, so such a one is written as a
//! constraint. The text means what the model does if no run of the model reaches a fault.

mod formulas;
mod names;
mod terms;

use self::names::Names;
use self::terms::Terms;
use crate::base::{Result, Source};
use crate::logic::{Fairness, Formula, Kind, Spec};
use crate::model::system::{Domain, NodeId, Rule, System, Type, Variable};
use crate::syntax::smv::{Expr, Function};

/// The text of `system` with its own `definitions`, its specs and its fairness constraints.
pub(super) fn write(
    system: &System,
    definitions: &[(String, NodeId)],
    spec: &Spec,
    fairness: &Fairness,
) -> Result<String> {
    let initial = system.initial.iter().map(|rule| (rule, if rule.always { "INVAR" } else { "INIT" }));
    let rules =
        Vec::from_iter(initial.chain(system.step.iter().filter(|rule| !rule.always).map(|rule| (rule, "TRANS"))));
    let formulas = spec.properties.iter().flat_map(|property| property.claim.formulas()).chain(fairness.tests());
    let atoms = formulas.flat_map(Formula::subformulas).filter_map(|part| match part.kind() {
        Kind::Atom(atom) => Some(system.atom(atom.id).test.holds),
        _ => None,
    });
    let bodies = rules.iter().map(|(rule, _)| assigned(system, rule).unwrap_or(rule.test.holds));
    let span = &Source::new("", "").span(0..0);
    let mut terms = Terms::new(system, definitions, &Vec::from_iter(bodies.chain(atoms)), span)?;

    let (mut assignments, mut rest) = (Vec::new(), Vec::new());
    for (rule, keyword) in rules {
        let Some((variable, value)) = rule.assigns.zip(assigned(system, rule)) else {
            rest.push(format!("{keyword} {}", terms.of(rule.test.holds)));
            continue;
        };
        let variable = terms.variables[variable.index()].clone();
        let target = match keyword {
            "INIT" => terms.call(Function::Init, [variable]),
            "TRANS" => terms.call(Function::Next, [variable]),
            _ => variable,
        };
        assignments.push(format!("{target} := {}", terms.of(value)));
    }
    for often in &fairness.justice {
        rest.push(format!("FAIRNESS {}", terms.formula(often)?));
    }
    for (often, then) in &fairness.compassion {
        rest.push(format!("COMPASSION ({}, {})", terms.formula(often)?, terms.formula(then)?));
    }
    let mut names = Names::beside(spec.properties.iter().map(|property| &*property.name), span);
    for property in &spec.properties {
        rest.push(terms.spec(&names.path(&property.name), property)?);
    }

    let declared = |names: &[Expr], variables: &[Variable]| {
        Vec::from_iter(
            names.iter().zip(variables).map(|(name, it)| format!("{name} : {}", type_of(&it.domain, &terms))),
        )
    };
    let symbols = Vec::from_iter(terms.symbols.iter().map(Expr::to_string));
    let sections = [
        ("CONSTANTS", Vec::from_iter((!symbols.is_empty()).then(|| symbols.join(", ")))),
        ("IVAR", declared(&terms.inputs, &system.inputs)),
        ("VAR", declared(&terms.variables, &system.variables)),
        ("DEFINE", terms.definitions.iter().map(|(name, body)| format!("{name} := {body}")).collect()),
        ("ASSIGN", assignments),
    ];
    let mut text = String::from("MODULE main\n");
    for (keyword, statements) in sections.iter().filter(|(_, statements)| !statements.is_empty()) {
        text.extend([keyword, "\n"]);
        text.extend(statements.iter().flat_map(|statement| ["  ", statement, ";\n"]));
    }
    text.extend(rest.iter().flat_map(|line| [line, "\n"]));
    Ok(text)
}

/// The value of `rule`, if NuSMV takes it as an assignment. It takes a variable with one value for a constant.
fn assigned(system: &System, rule: &Rule) -> Option<NodeId> {
    let domain = &system.variables[rule.assigns?.index()].domain;
    rule.value.filter(|_| rule.test.fails == NodeId::FALSE && domain.last_code() > 0)
}

fn type_of(domain: &Domain, terms: &Terms) -> String {
    match domain {
        Domain::Bool => "boolean".into(),
        Domain::Integer => "integer".into(),
        Domain::Range(low, high) => format!("{low}..{high}"),
        Domain::Enum(values) => {
            let values = values.iter().map(|&value| terms.constant(value, Type::Scalar(value, value)).to_string());
            format!("{{{}}}", Vec::from_iter(values).join(", "))
        }
        Domain::Word(word) => format!("{}signed word[{}]", if word.signed { "" } else { "un" }, word.width),
    }
}
