//! The `.fst` files of FAST and ASPIC: an automaton with counters, and a strategy. That is a script, which is not run:
//! only the regions that it writes out are taken from it.

use super::fast_formulas::{Grammar, is_at};
use super::wording::shown;
use crate::base::{Error, Interner, Result, Source, Span};
use crate::model::Value;
use crate::model::counters::{Declaration, Machine, Rule, Sort};
use crate::model::smv::Model;
use crate::model::tokens::{Lexicon, Names, Tokens};
use crate::solver::arithmetic::{Formula, Variable};

/// The values that the counters of a `.fst` file take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counters {
    /// As in FAST: a step to a negative value is disabled.
    Natural,
    /// As in ASPIC.
    Integer,
}

/// What a `.fst` file does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FastOptions {
    /// By default they are natural if the strategy has `post*` or `pre*`.
    pub counters: Option<Counters>,
    /// The initial region, in place of `init` and each `init_X`.
    pub init: Option<String>,
    /// The bad regions, in place of `bad` and each `bad_X`.
    pub bad: Vec<String>,
}

/// The regions of a strategy, each with the number of its `{`, unless it is computed from others.
struct Regions<'a>(Vec<(&'a str, Option<usize>)>);

pub fn read(source: &Source, options: &FastOptions) -> Result<Model> {
    let tokens = &mut Tokens::new(source, Lexicon::Fast)?;
    let (grammar, rules) = automaton(tokens)?;
    let (strategy, (regions, computes)) = (source.span_of(tokens.peek()), strategies(tokens)?);
    let is_default = |name: &&str| *name == "bad" || name.starts_with("bad_");
    let names = regions.0.iter().map(|region| region.0);
    let bad = Interner::from_iter(
        names.filter(is_default).filter(|_| options.bad.is_empty()).chain(options.bad.iter().map(String::as_str)),
    );

    let start_of = |suffix: &str| match &options.init {
        Some(name) => name.clone(),
        None if regions.0.iter().any(|region| region.0.strip_prefix("init") == Some(suffix)) => format!("init{suffix}"),
        None => "init".into(),
    };
    let suffix = |name: &str| if is_default(&name) { name["bad".len()..].to_string() } else { format!("_{name}") };
    let mut starts = Interner::default();
    let questions = Vec::from_iter(bad.values().iter().map(|name| (*name, starts.intern(start_of(&suffix(name))))));
    if questions.is_empty() {
        starts.intern(start_of(""));
    }

    let is_natural = options.counters.map_or(computes, |counters| counters == Counters::Natural);
    let declare = |name: &str, sort| Declaration { name: name.into(), sort };
    let mut variables = vec![declare("state", enumeration(&grammar.locations.list))];
    variables.extend(
        grammar.counters.list.iter().map(|name| declare(name, if is_natural { Sort::Natural } else { Sort::Integer })),
    );
    // Where the questions start from different regions, a variable that no rule changes tells from which.
    let (chooser, is_chosen) = (Variable::new(variables.len()), starts.values().len() > 1);
    if is_chosen {
        let name = (0..)
            .map(|more| format!("region{}", "_".repeat(more)))
            .find(|it| !grammar.counters.has(it) && !grammar.locations.has(it));
        variables.push(declare(&name.unwrap_or_default(), enumeration(starts.values())));
    }
    let is_from = |start: usize| if is_chosen { Formula::equal(chooser, start) } else { Formula::constant(true) };
    let mut region = |name: &str, option: &str| regions.read(tokens, &grammar, name, (&strategy, option));
    let initial =
        starts.values().iter().enumerate().map(|(start, name)| Ok(region(name, "--init")?.0 & is_from(start)));
    let initial = Formula::any(initial.collect::<Result<Vec<_>>>()?);
    let (machine, mut invariants) = (Machine::of_rules(variables, initial, rules), Vec::new());
    for (name, start) in questions {
        let (bad, span) = region(name, "--bad")?;
        let good = !(bad & is_from(start));
        invariants.push((format!("safe{}", suffix(name)), span, shown(&machine, &good, &format!("!{name}")), good));
    }
    let mut model = Model::of_rules(machine, &strategy)?;
    invariants.into_iter().for_each(|(name, span, text, good)| model.add_invariant(&name, &span, good, &text));
    Ok(model)
}

fn enumeration(names: &[impl AsRef<str>]) -> Sort {
    Sort::Enumeration(names.iter().map(|name| Value::Text(name.as_ref().into())).collect())
}

fn automaton<'a>(tokens: &mut Tokens<'a>) -> Result<(Grammar<'a>, Vec<Rule>)> {
    let (mut counters, mut locations, mut rules) = (Names::new("counter", 1), Names::new("state", 0), Vec::new());
    tokens.expect(&["model"])?;
    tokens.name("the name of the model")?;
    tokens.expect(&["{", "var"])?;
    tokens.separated(",", |tokens| match tokens.peek() {
        word @ ("state" | "true" | "false" | "TRUE" | "FALSE") => {
            Err(tokens.error(word, format!("no counter can be called `{word}`")))
        }
        _ => counters.declare(tokens),
    })?;
    tokens.expect(&[";", "states"])?;
    tokens.separated(",", |tokens| locations.declare(tokens))?;
    tokens.expect(&[";"])?;
    let grammar = Grammar { counters, locations };
    while tokens.eat("transition") {
        let name = Some(tokens.name("the name of a transition")?.into());
        let from = tokens.expect(&[":=", "{", "from", ":="]).and_then(|()| grammar.locations.number(tokens))?;
        let to = tokens.expect(&[";", "to", ":="]).and_then(|()| grammar.locations.number(tokens))?;
        let guard = is_at(from) & tokens.expect(&[";", "guard", ":="]).and_then(|()| grammar.formula(tokens))?;
        tokens.expect(&[";", "action", ":="])?;
        let mut updates =
            tokens.updates(&grammar.counters, |it| if it.eat("?") { Ok(None) } else { grammar.term(it).map(Some) })?;
        tokens.expect(&["}", ";"])?;
        updates.insert(0, (Variable::new(0), Some(to.into())));
        rules.push(Rule { name, guard, updates });
    }
    if tokens.eat("}") { Ok((grammar, rules)) } else { Err(tokens.expected("`transition` or `}`")) }
}

/// The regions of the rest of the file, and whether it computes `post*` or `pre*`.
fn strategies<'a>(tokens: &mut Tokens<'a>) -> Result<(Regions<'a>, bool)> {
    let (mut regions, mut computes) = (Vec::new(), false);
    loop {
        tokens.expect(&["strategy"])?;
        tokens.name("the name of the strategy")?;
        tokens.expect(&["{"])?;
        let mut depth = 1;
        while depth > 0 {
            match tokens.advance() {
                "" => return Err(tokens.expected("`}`")),
                "{" => depth += 1,
                "}" => depth -= 1,
                "post" | "pre" => computes |= tokens.peek() == "*",
                "Region" => {
                    let name = tokens.name("the name of a region")?;
                    tokens.expect(&[":="])?;
                    regions.push((name, (tokens.peek() == "{").then_some(tokens.at)));
                }
                _ => {}
            }
        }
        if tokens.peek().is_empty() {
            return Ok((Regions(regions), computes));
        }
    }
}

impl Regions<'_> {
    /// The region `name`, and where it is written. If there is none, the error is at `place` and names an `option`.
    fn read(
        &self,
        tokens: &mut Tokens,
        grammar: &Grammar,
        name: &str,
        (place, option): (&Span, &str),
    ) -> Result<(Formula, Span)> {
        let computed = |tokens: &Tokens, name: &str| {
            tokens
                .error(name, format!("the region `{name}` is computed from others, and the strategy is not run"))
                .with_help(format!("write it out, as in `Region {name} := {{ x = 0 }};`"))
        };
        match Vec::from_iter(self.0.iter().filter(|region| region.0 == name))[..] {
            [] => Err(Error::at(place, format!("the strategy has no region `{name}`"))
                .with_help(format!("`{option} NAME` takes one of another name"))
                .suggesting(name, self.0.iter().map(|region| region.0))),
            [&(name, None)] => Err(computed(tokens, name)),
            [&(name, Some(opening))] => {
                tokens.at = opening + 1;
                let (formula, span) = (grammar.formula(tokens)?, tokens.span_from(opening + 1));
                tokens.expect(&["}"])?;
                if tokens.eat(";") {
                    Ok((formula, span))
                } else if matches!(tokens.peek(), "&&" | "||") {
                    Err(computed(tokens, name))
                } else {
                    Err(tokens.expected("`;`"))
                }
            }
            [_, &(again, _), ..] => Err(tokens.error(again, format!("the region `{name}` is defined twice"))),
        }
    }
}
