//! An invariant as an SMT-LIB script, with which another solver can check it.

use std::fmt::Write;

use super::finite_runs::Product;
use crate::base::{Result, budget};
use crate::evidence::Invariant;
use crate::model::counters::{Machine, Sort as Values};
use crate::solver::arithmetic::{Formula, Linear, Sort, Symbol, Variable};

/// A transition system with a set of bad states, and an invariant that leaves those out.
struct Claim {
    /// The state variables, then their next values, and then what is chosen in a step.
    symbols: Vec<Symbol>,
    size: usize,
    initial: Formula,
    step: Formula,
    bad: Formula,
    invariant: Formula,
}

/// Over the machine's own variables if the goal is a set of its states, and else over those of the product.
pub fn script(product: &Product, invariant: &Invariant) -> Result<String> {
    let formulas = invariant.written_out(&product.program)?;
    budget::tick(100 * product.program.edges.len() * (1 + product.program.counters))?;
    Ok(match &product.sought {
        Some(bad) => of_states(product.lowering.machine, bad, product.lowering.states(&formulas)),
        None => written(of_product(product, &formulas)),
    })
}

fn written(claim: Claim) -> String {
    let list = |symbols: &[Symbol], show: fn(&Symbol) -> String| Vec::from_iter(symbols.iter().map(show)).join(" ");
    let (now, next) = (&claim.symbols[..claim.size], &claim.symbols[claim.size..2 * claim.size]);
    let mut text = String::from("; The property holds if each of the three checks is unsat.\n(set-logic ALL)\n");
    let parts = [
        ("inv", now, &claim.invariant),
        ("init", now, &claim.initial),
        ("step", &claim.symbols, &claim.step),
        ("bad", now, &claim.bad),
    ];
    for (name, parameters, body) in parts {
        _ = writeln!(text, "{}", definition(name, &claim.symbols, parameters.len(), body));
    }
    for Symbol { name, sort } in &claim.symbols {
        _ = writeln!(text, "(declare-const {name} {})", if *sort == Sort::Boolean { "Bool" } else { "Int" });
    }
    let call = |name: &str, arguments: &[Symbol]| match arguments {
        [] => name.into(),
        _ => format!("({name} {})", list(arguments, |symbol| symbol.name.clone())),
    };
    let (holds, step) = (call("inv", now), call("step", &claim.symbols));
    for (purpose, breach) in [
        ("It holds at the start.", format!("{} (not {holds})", call("init", now))),
        ("Each step keeps it.", format!("{holds} {step} (not {})", call("inv", next))),
        ("It implies the property.", format!("{holds} {}", call("bad", now))),
    ] {
        _ = writeln!(text, "; {purpose}\n(push 1)\n(assert (and {breach}))\n(check-sat)\n(pop 1)");
    }
    text
}

/// Each name starts with a number, so none is one of SMT-LIB's own or that of another.
fn symbols<'a>(
    state: impl Iterator<Item = (&'a str, bool)>,
    chosen: impl Iterator<Item = (&'a str, bool)>,
) -> Vec<Symbol> {
    let state = Vec::from_iter(state.enumerate());
    let symbol = |(number, (name, is_boolean)): (usize, (&str, bool)), mark: &str| Symbol {
        name: format!("|{number}:{}{mark}|", name.replace(|it: char| it.is_control() || "|\\".contains(it), "_")),
        sort: if is_boolean { Sort::Boolean } else { Sort::Integer },
    };
    let marked = ["", "'"].into_iter().flat_map(|mark| state.iter().map(move |&it| symbol(it, mark)));
    marked.chain((state.len()..).zip(chosen).map(|it| symbol(it, ""))).collect()
}

fn symbols_of(machine: &Machine) -> Vec<Symbol> {
    let [state, inputs] =
        [&machine.variables, &machine.inputs].map(|it| it.iter().map(|it| (&it.name[..], it.sort == Values::Boolean)));
    symbols(state, inputs)
}

/// The function `name` of the first so many `parameters` among `symbols`.
fn definition(name: &str, symbols: &[Symbol], parameters: usize, body: &Formula) -> String {
    let parameters = Vec::from_iter(symbols[..parameters].iter().map(Symbol::declaration)).join(" ");
    format!("(define-fun {name} ({parameters}) Bool\n  {})", body.to_smtlib(&|it| symbols[it.index()].clone()))
}

/// The function `name` of the state variables of `machine` that is true in `states`.
pub fn smtlib_definition(name: &str, machine: &Machine, states: &Formula) -> String {
    definition(name, &symbols_of(machine), machine.variables.len(), states)
}

/// The script for an `invariant` of `machine` that leaves out its `bad` states.
pub fn of_states(machine: &Machine, bad: &Formula, invariant: Formula) -> String {
    written(Claim {
        symbols: symbols_of(machine),
        size: machine.variables.len(),
        initial: machine.initial_states(),
        step: machine.step_formula() & machine.domain(),
        bad: bad & machine.domain(),
        invariant,
    })
}

fn of_product(product: &Product, formulas: &[Formula]) -> Claim {
    let (program, lowering) = (&product.program, &product.lowering);
    // The location follows the counters.
    let (location, size) = (Variable::new(program.counters), program.counters + 1);
    let by_location = |own: &dyn Fn(usize) -> Formula| {
        Formula::any((0..formulas.len()).map(|at| Formula::equal(location, at) & own(at)))
    };
    let next = |variable: Variable| Variable::new(size + variable.index());
    let moved = |it: Variable| {
        if program.is_counter(it) { it } else { Variable::new(it.index() - program.counters + 2 * size) }
    };
    let steps = program.edges.iter().map(|edge| {
        let update = |it| Formula::equal(next(it), edge.update(it).map_or(Linear::from(it), |new| new.rename(moved)));
        let control =
            [Formula::equal(location, edge.from), Formula::equal(next(location), edge.to), edge.guard.rename(moved)];
        Formula::all(control.into_iter().chain(program.variables().map(update)))
    });
    let own = lowering.counters.iter().map(|it| &lowering.machine.variables[it.index()].name[..]);
    let names = own.chain(std::iter::repeat("tally")).take(program.counters).chain(["location"]);
    let choices = program.edges.iter().map(|edge| edge.choices(program.counters)).max().unwrap_or(0);
    Claim {
        symbols: symbols(names.map(|name| (name, false)), std::iter::repeat_n(("choice", false), choices)),
        size,
        initial: by_location(&|at| program.locations[at].initial.clone()),
        step: Formula::any(steps),
        bad: by_location(&|at| program.locations[at].goal.clone()),
        invariant: by_location(&|at| formulas[at].clone()),
    }
}
