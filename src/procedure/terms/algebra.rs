//! A search by SAT for a regular invariant with few states.
//!
//! It looks for a finite algebra: a table for each symbol, which gives each term one of a few values. With it come a
//! relation for "a term of this value may step to one of that", and a set of values that is closed under it, has those
//! of the initial terms, and has none of a bad term. Every regular invariant is such an algebra, whether or not a rule
//! repeats a variable.

use fixedbitset::FixedBitSet;

use crate::base::budget::{self, Ticks};
use crate::base::{HashMap, Result, Stop};
use crate::model::terms::{Edge, Node, Rewriting, TermSet, TreeAutomaton, tuples};
use crate::solver::sat::{Lit, Solver};

/// The most clauses. A solver that holds more is not likely to answer.
const MOST_CLAUSES: usize = 4_000_000;

/// The value of a term: each that it may have, with the literal that says so unless that is certain.
type Value = Vec<(usize, Option<Lit>)>;

/// The question whether there is an algebra of one size.
pub struct Algebra<'a> {
    system: &'a Rewriting,
    /// How many values it has.
    pub size: usize,
    solver: Solver,
    clauses: usize,
    /// The value of each symbol on each of its arguments' values. Those on certain values are its table.
    applied: HashMap<(usize, Vec<Value>), Value>,
    steps: Vec<Vec<Lit>>,
    inside: Vec<Lit>,
}

fn certain(value: usize) -> Value {
    vec![(value, None)]
}

impl<'a> Algebra<'a> {
    /// It gives up if the clauses are too many.
    pub fn new(system: &'a Rewriting, bad: &TermSet, size: usize) -> Result<Self> {
        let (solver, applied, steps, inside) = (Solver::default(), HashMap::default(), Vec::new(), Vec::new());
        let mut algebra = Self { system, size, solver, clauses: 0, applied, steps, inside };
        algebra.inside = algebra.literals();
        algebra.steps = (0..size).map(|_| algebra.literals()).collect();
        algebra.tables()?;
        algebra.close()?;
        algebra.place(&system.initial, true)?;
        match bad {
            TermSet::Accepted(automaton) => algebra.place(automaton, false)?,
            TermSet::Matched(patterns) => {
                for pattern in patterns {
                    for variables in algebra.choices(Node::variables(pattern)) {
                        for (value, is_so) in algebra.value(pattern, &variables)? {
                            algebra.imply(is_so, !algebra.inside[value])?;
                        }
                    }
                }
            }
        }
        Ok(algebra)
    }

    /// Does a slice of work, and says whether there is such an algebra if that is known.
    pub fn solve(&mut self, work: Ticks) -> Result<Option<bool>> {
        Ok(self.solver.solve_by(&[], budget::clock().saturating_add(work))?)
    }

    /// The algebra that was found, as an automaton in which a term has each value that may come to its own.
    pub fn automaton(&self) -> TreeAutomaton {
        let is_true = |literal| self.solver.is_true(literal);
        let comes_to = |from: usize, to: usize| from == to || is_true(self.steps[from][to]);
        let mut automaton = TreeAutomaton { edges: Vec::new(), accepting: FixedBitSet::with_capacity(self.size) };
        automaton.accepting.extend((0..self.size).filter(|&value| is_true(self.inside[value])));
        for (symbol, arguments) in self.entries() {
            let own = self.entry(symbol, &arguments).into_iter().position(is_true);
            let targets = (0..self.size).filter(|&value| own.is_some_and(|own| comes_to(value, own)));
            automaton.edges.extend(targets.map(|target| Edge { symbol, arguments: arguments.clone(), target }));
        }
        automaton
    }

    /// A new literal for each value.
    fn literals(&mut self) -> Vec<Lit> {
        (0..self.size).map(|_| self.solver.variable()).collect()
    }

    fn choices(&self, count: usize) -> impl Iterator<Item = Vec<usize>> + use<> {
        tuples(vec![0..self.size; count])
    }

    /// Each symbol, with each choice of values for its arguments.
    fn entries(&self) -> impl Iterator<Item = (usize, Vec<usize>)> + use<'a> {
        let (size, arities) = (self.size, self.system.signature.arities.iter().enumerate());
        arities.flat_map(move |(symbol, &arity)| tuples(vec![0..size; arity]).map(move |values| (symbol, values)))
    }

    /// For each value, whether the table of `symbol` has it for `arguments`.
    fn entry(&self, symbol: usize, arguments: &[usize]) -> Vec<Lit> {
        let key = (symbol, arguments.iter().copied().map(certain).collect());
        self.applied[&key].iter().filter_map(|&(_, literal)| literal).collect()
    }

    fn imply(&mut self, premises: impl IntoIterator<Item = Lit>, conclusion: Lit) -> Result<()> {
        budget::tick(20)?;
        self.solver.require(premises.into_iter().map(|premise| !premise).chain([conclusion]));
        self.clauses += 1;
        if self.clauses > MOST_CLAUSES { Err(Stop::GaveUp.into()) } else { Ok(()) }
    }

    /// Each entry of a table is one value. Values are interchangeable, so the constants take the least.
    fn tables(&mut self) -> Result<()> {
        let mut constants = 0;
        for (symbol, arguments) in self.entries() {
            budget::tick(10 * arguments.len())?;
            let literals = self.literals();
            constants += usize::from(arguments.is_empty());
            let allowed = if arguments.is_empty() { constants } else { self.size };
            self.solver.require(literals.iter().copied().take(allowed));
            for pair in self.choices(2).filter(|pair| pair[0] < pair[1]) {
                self.imply([literals[pair[0]]], !literals[pair[1]])?;
            }
            let value = literals.into_iter().map(Some).enumerate().collect();
            self.applied.insert((symbol, arguments.into_iter().map(certain).collect()), value);
        }
        Ok(())
    }

    /// The value of `term`, where its variables have those.
    fn value(&mut self, term: &[Node], variables: &[usize]) -> Result<Value> {
        self.system.signature.fold(term, |node, arguments: Vec<Value>| {
            let key = match node {
                Node::Variable(variable) => return Ok(certain(variables[variable])),
                Node::Symbol(symbol) => (symbol, arguments),
            };
            budget::tick(20)?;
            if let Some(known) = self.applied.get(&key) {
                return Ok(known.clone());
            }
            let literals = self.literals();
            for choice in tuples(key.1.iter().map(|value| 0..value.len()).collect()) {
                let (values, premises): (Vec<_>, Vec<_>) = key.1.iter().zip(choice).map(|(it, at)| it[at]).unzip();
                for (entry, &literal) in self.entry(key.0, &values).into_iter().zip(&literals) {
                    self.imply(premises.iter().flatten().copied().chain([entry]), literal)?;
                }
            }
            Ok(self.applied.entry(key).or_insert(literals.into_iter().map(Some).enumerate().collect()).clone())
        })
    }

    /// The relation has each rule, at any place and any number of times, and no step leaves the set.
    fn close(&mut self) -> Result<()> {
        for rule in &self.system.rules {
            for variables in self.choices(Node::variables(&rule.left)) {
                let right = self.value(&rule.right, &variables)?;
                for (from, is_from) in self.value(&rule.left, &variables)? {
                    for &(to, is_to) in right.iter().filter(|(to, _)| *to != from) {
                        self.imply(is_from.into_iter().chain(is_to), self.steps[from][to])?;
                    }
                }
            }
        }
        let pairs = Vec::from_iter(self.choices(2).map(|pair| (pair[0], pair[1])).filter(|(from, to)| from != to));
        for (symbol, arguments) in self.entries() {
            let before = self.entry(symbol, &arguments);
            for (place, value) in tuples(vec![0..arguments.len(), 0..self.size]).map(|pair| (pair[0], pair[1])) {
                let after = self.entry(symbol, &[&arguments[..place], &[value], &arguments[place + 1..]].concat());
                for &(from, to) in pairs.iter().filter(|_| value != arguments[place]) {
                    self.imply([self.steps[arguments[place]][value], before[from], after[to]], self.steps[from][to])?;
                }
            }
        }
        for &(from, to) in &pairs {
            self.imply([self.inside[from], self.steps[from][to]], self.inside[to])?;
            for next in (0..self.size).filter(|&next| next != from && next != to) {
                self.imply([self.steps[from][to], self.steps[to][next]], self.steps[from][next])?;
            }
        }
        Ok(())
    }

    /// The terms of `automaton` are all inside the set, or all outside.
    fn place(&mut self, automaton: &TreeAutomaton, is_inside: bool) -> Result<()> {
        // Whether some term of each state has each value.
        let has = Vec::from_iter((0..automaton.states()).map(|_| self.literals()));
        for Edge { symbol, arguments, target } in &automaton.edges {
            for values in self.choices(arguments.len()) {
                let premises = arguments.iter().zip(&values).map(|(&state, &value)| has[state][value]);
                for (entry, &literal) in self.entry(*symbol, &values).into_iter().zip(&has[*target]) {
                    self.imply(premises.clone().chain([entry]), literal)?;
                }
            }
        }
        for state in automaton.accepting.ones() {
            for (&literal, inside) in has[state].iter().zip(self.inside.clone()) {
                self.imply([literal], inside.negated_if(!is_inside))?;
            }
        }
        Ok(())
    }
}
