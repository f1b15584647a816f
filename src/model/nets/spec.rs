//! mist's `.spec`: rules over natural counters, with initial states and a target.

use super::wording::shown;
use crate::base::{Result, Source};
use crate::model::counters::{Declaration, Machine, Rule, Sort};
use crate::model::smv::Model;
use crate::model::tokens::{Lexicon, Names, Tokens, is_name, is_number};
use crate::solver::arithmetic::{Formula, Int, Linear};

pub fn read(source: &Source) -> Result<Model> {
    let (tokens, mut counters, mut rules) =
        (&mut Tokens::new(source, Lexicon::Mist)?, Names::new("counter", 0), Vec::new());
    tokens.expect(&["vars"])?;
    while !tokens.eat("rules") {
        if !is_name(tokens.peek()) {
            return Err(tokens.expected("the name of a counter, or `rules`"));
        }
        counters.declare(tokens)?;
    }
    while !tokens.eat("init") {
        if tokens.peek().is_empty() {
            return Err(tokens.expected("a rule, or `init`"));
        }
        let guard = conjunction(tokens, &counters)?;
        tokens.expect(&["->"])?;
        rules.push(Rule {
            name: None,
            guard,
            updates: tokens.updates(&counters, |tokens| sum(tokens, &counters).map(Some))?,
        });
    }
    let (initial, first) = (conjunction(tokens, &counters)?, tokens.at);
    tokens.expect(&["target"])?;
    // A missing comma is "or".
    let mut targets = vec![conjunction(tokens, &counters)?];
    while !matches!(tokens.peek(), "" | "invariants") {
        targets.push(conjunction(tokens, &counters)?);
    }
    let span = tokens.span_from(first);
    // These are hints for mist's search, and have no bearing on the answer.
    tokens.eat("invariants");
    while !tokens.peek().is_empty() {
        tokens.separated(",", |tokens| {
            counters.number(tokens).and_then(|_| tokens.expect(&["="])).and_then(|()| tokens.number())
        })?;
    }
    let variables = counters.list.iter().map(|&name| Declaration { name: name.into(), sort: Sort::Natural });
    let (machine, good) = (Machine::of_rules(variables.collect(), initial, rules), !Formula::any(targets));
    let (text, mut model) = (shown(&machine, &good, "!target"), Model::of_rules(machine, &span)?);
    model.add_invariant("safe", &span, good, &text);
    Ok(model)
}

fn conjunction(tokens: &mut Tokens, counters: &Names) -> Result<Formula> {
    let test = |tokens: &mut Tokens| {
        if !counters.has("true") && tokens.eat("true") {
            return Ok(Formula::constant(true));
        }
        let counter = counters.variable(tokens)?;
        let offset = |tokens: &mut Tokens| tokens.number().map(|number| Linear::from(counter).plus(-number));
        if tokens.eat(">=") {
            offset(tokens).map(Formula::non_negative)
        } else if tokens.eat("=") {
            offset(tokens).map(Formula::zero)
        } else if tokens.eat("in") {
            let least = tokens.expect(&["["]).and_then(|()| offset(tokens))?;
            let most = tokens.expect(&[","]).and_then(|()| offset(tokens))?;
            tokens.expect(&["]"]).map(|()| Formula::non_negative(least) & Formula::non_negative(-most))
        } else {
            Err(tokens.expected("`>=`, `=` or `in`"))
        }
    };
    tokens.separated(",", test).map(Formula::all)
}

/// Counters and numbers that are added, and perhaps a number that is taken away.
fn sum(tokens: &mut Tokens, counters: &Names) -> Result<Linear> {
    let (mut terms, mut constant) = (Vec::new(), Int::ZERO);
    tokens.separated("+", |tokens| match is_number(tokens.peek()) {
        true => tokens.number().map(|number| constant += number),
        false => counters.variable(tokens).map(|counter| terms.push((counter, Int::ONE))),
    })?;
    if tokens.eat("-") {
        constant -= tokens.number()?;
    }
    Ok(Linear::new(terms, constant))
}
