//! The reachable states of a model: a Presburger formula over its variables, or the words of a pushdown system.

use std::sync::Arc;

use super::options::Options;
use crate::base::budget::tuning;
use crate::base::{Error, Limits, Result, Source, with_deep_stack};
use crate::logic::{EMPTY_WORD, Fairness};
use crate::model::counters::{Declaration, Machine, Sort};
use crate::model::formats::Quoted;
use crate::model::{Dynamics, Form, Model, Value};
use crate::procedure::{self, Finding, Goal, Question, Survey};
use crate::search::pushdown::Pushdown;
use crate::solver::arithmetic::{self, Formula, Node, Optimum, Solver, Symbol};
use crate::solver::automata::Dfa;
use crate::syntax::names::quote;
use crate::syntax::property::is_keyword;
use crate::syntax::smv::{Expr, Op};

/// The states that the runs of a model come to. What it says of values outside a variable's type means nothing.
#[derive(Clone, Debug)]
pub struct Reachable {
    states: Formula,
    machine: Arc<Machine>,
    /// How a state test names each variable.
    symbols: Vec<Symbol>,
}

impl Reachable {
    /// As a state test, with a line for each of its cases.
    pub fn to_test(&self) -> String {
        let symbol = |variable: arithmetic::Variable| self.symbols[variable.index()].clone();
        match self.states.disjuncts() {
            [] | [_] => self.states.to_test(&symbol),
            cases => format!("  {}", Vec::from_iter(cases.iter().map(|case| case.to_test(&symbol))).join("\n| ")),
        }
    }

    /// As SMT-LIB's definition of `reach`, whose arguments are the state variables. An enumeration is a position from 0.
    pub fn to_smtlib(&self) -> String {
        procedure::smtlib_definition("reach", &self.machine, &self.states)
    }
}

/// The reachable states of a `model` that has variables. A fault of the model is an error.
pub fn reachable(model: &Model, options: &Options) -> Result<Reachable> {
    let ask = |model: &dyn Dynamics, question| {
        let fairness = Fairness::default();
        let problem = options.problem(model, &fairness);
        Ok::<_, Error>(procedure::portfolio(&problem)?.ask(&question)?.solved()?.solution.finding)
    };
    options.enforce_untimed(|| {
        let machine = options.timed(|| model.0.machine())?;
        ask(model.dynamics(), Question::Reach(Goal::Fault(Vec::new())))?;
        let Finding::States(states) =
            ask(&Arc::new(with_ranges_as_counters(&machine)), Question::Survey(Survey::Reachable))?
        else {
            return Err(Error::internal("the reachable states were not given"));
        };
        let states = options.timed(|| tightened(&states.simplified_within(&machine.domain())?))?;
        let symbols = machine.variables.iter().map(|variable| symbol(model, variable)).collect();
        Ok(Reachable { states, machine, symbols })
    })
}

/// The words that the runs of a pushdown system come to.
#[derive(Clone, Debug)]
pub struct ReachableWords {
    words: Dfa,
    /// How a regex names each symbol.
    names: Vec<String>,
}

impl ReachableWords {
    /// As a regex between slashes, which may be exponentially long.
    pub fn to_regex(&self, limits: &Limits) -> Result<String> {
        limits.enforce(|| with_deep_stack(|| Ok(format!("/{}/", self.words.to_regex()?.show(&self.names)))))
    }

    /// As their minimal automaton, in Graphviz's language.
    pub fn to_dot(&self) -> String {
        self.words.to_dot(&self.names)
    }
}

/// The reachable words of a `model` whose rules rewrite prefixes.
pub fn reachable_words(model: &Model, options: &Options) -> Result<ReachableWords> {
    let model = match model.dynamics().form() {
        _ if options.reversals.is_some() => {
            return Err(Error::input("--reversals is for models with unbounded counters"));
        }
        Some(Form::Words(model)) if model.is_prefix() => model,
        _ => return Err(Error::input("only the reachable words of a pushdown system are known as a regular set")),
    };
    let name = |name: &String| {
        if is_keyword(name, false) || name == EMPTY_WORD { quote(name) } else { Quoted(name).to_string() }
    };
    let words = options.enforce_untimed(|| options.timed(|| Pushdown::new(model)?.words()))?;
    Ok(ReachableWords { words, names: model.system.symbols.iter().map(name).collect() })
}

/// `cases` with each bound moved to a value that its case attains, which a congruence may keep it from.
fn tightened(cases: &Formula) -> Result<Formula> {
    let (mut solver, mut tight) = (Solver::new(), Vec::new());
    for case in cases.disjuncts() {
        let attained = |literal: &Formula| {
            let Node::NonNegative(term) = literal.node() else { return Ok(literal.clone()) };
            let Optimum::Finite(least) = solver.minimise(term, std::slice::from_ref(case))? else {
                return Ok(literal.clone());
            };
            Ok(Formula::at_least(term, least))
        };
        tight.push(Formula::all(case.conjuncts().iter().map(attained).collect::<Result<Vec<_>>>()?));
    }
    Ok(Formula::any(tight))
}

/// `machine` with a counter for each variable that has many numbers as values, so that its loops can be accelerated.
fn with_ranges_as_counters(machine: &Machine) -> Machine {
    let mut widened = machine.clone();
    for variable in machine.finite() {
        let sort = machine.sort(variable);
        if let (Some(low), Some(high)) = sort.bounds()
            && high.abs_diff(low) >= tuning().range_as_locations
            && !matches!(sort, Sort::Boolean | Sort::Enumeration(_))
        {
            widened.variables[variable.index()].sort = Sort::Integer;
            widened.initial = &widened.initial & sort.holds(variable.into());
            for rule in &mut widened.rules {
                let updates = rule.updates.iter().filter(|update| update.0 == variable);
                let fits = updates.map(|(_, new)| sort.holds(new.clone().unwrap_or(machine.next(variable).into())));
                rule.guard = &rule.guard & Formula::all(fits);
            }
        }
    }
    widened
}

fn symbol(model: &Model, Declaration { name, sort }: &Declaration) -> Symbol {
    let identifier =
        |name: &str| Expr::new(Op::Name(name.into()), Vec::new(), Source::new("", "").span(0..0)).to_string();
    // Any other name is a path, such as `t[0].pc`.
    let name = if model.0.declares(name) { identifier(name) } else { name.clone() };
    let value = |value: &Value| if let Value::Text(symbol) = value { identifier(symbol) } else { value.to_string() };
    match sort {
        Sort::Boolean => Symbol { name, sort: arithmetic::Sort::Boolean },
        Sort::Enumeration(values) => {
            Symbol { name, sort: arithmetic::Sort::Enumeration(values.iter().map(value).collect()) }
        }
        Sort::Word(_) => Symbol { name: format!("toint({name})"), sort: arithmetic::Sort::Integer },
        _ => Symbol { name, sort: arithmetic::Sort::Integer },
    }
}
