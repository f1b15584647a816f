//! Timbuk's format: symbols, rules, the initial terms, and sets of terms that must not be reached.

use std::sync::Arc;

use super::automaton::{Edge, TreeAutomaton};
use super::model::Model;
use super::rewriting::{Rewriting, Rule, TermSet};
use super::term::{Node, Signature};
use crate::base::{AtomId, Error, Interner, Result, Source, Stamp, Warning, WarningKind, budget};
use crate::logic::{Atom, Property, Spec};
use crate::model::tokens::{Lexicon, Names, Tokens, is_name};

/// The words that start a part of the file.
const PARTS: [&str; 10] =
    ["Vars", "TRS", "Set", "Automaton", "Patterns", "Const", "Equations", "Approximation", "Regexp", "RegExp"];
/// Those that may ask a question.
const QUESTIONS: [&str; 3] = ["Set", "Automaton", "Patterns"];
/// The automaton of the well-typed terms, which is no question.
const TYPES: &str = "TC";
/// The most arguments of a symbol, and states in a range.
const MOST: i64 = 100_000;

struct Reader<'a> {
    tokens: Tokens<'a>,
    symbols: Names<'a>,
    variables: Names<'a>,
    signature: Signature,
}

/// Which variables a term may have.
enum Scope<'s, 'a> {
    Ground,
    /// Any. They are added to these.
    Open(&'s mut Interner<&'a str>),
    Closed(&'s Interner<&'a str>),
}

pub fn read(source: &Source) -> Result<Model> {
    let (symbols, variables) = (Names::new("symbol", 0), Names::new("variable", 0));
    let tokens = Tokens::new(source, Lexicon::Timbuk)?;
    let mut reader = Reader { tokens, symbols, variables, signature: Signature::default() };
    reader.signature()?;
    let (mut rules, mut initial, mut atoms, mut spec) = (None, None, Vec::new(), Spec::default());
    let (stamp, mut questions) = (Stamp::fresh(), Interner::default());
    while !reader.tokens.peek().is_empty() {
        if !reader.is_at_part() {
            return Err(reader.tokens.expected("`TRS`, `Set`, `Automaton` or `Patterns`"));
        }
        let part = reader.tokens.advance();
        let name = if let "TRS" | "Set" | "Automaton" = part { reader.name("a name")? } else { part };
        let set = match part {
            "Set" => TermSet::Accepted(reader.set()?),
            "Automaton" => TermSet::Accepted(reader.automaton()?),
            "Patterns" => TermSet::Matched(reader.all(|it| it.term(Scope::Open(&mut Interner::default())))?),
            "TRS" => {
                rules.get_or_insert(reader.all(Reader::rule)?);
                continue;
            }
            "Vars" => {
                reader.all(Reader::variable)?;
                continue;
            }
            "Regexp" | "RegExp" => {
                let error = reader.tokens.error(part, "regular expressions over terms are not supported");
                return Err(error.with_help("write the set as an `Automaton`"));
            }
            // These only guide Timbuk's own search.
            _ => {
                reader.skip_part()?;
                continue;
            }
        };
        match set {
            _ if (part, name) == ("Automaton", TYPES) => {}
            TermSet::Accepted(automaton) if initial.is_none() => initial = Some((name, automaton)),
            _ if questions.intern(name) < atoms.len() => {
                return Err(reader.tokens.error(name, format!("there are two questions called `{name}`")));
            }
            mut set => {
                let is_empty = match &mut set {
                    TermSet::Accepted(automaton) => automaton.trim().map(|()| automaton.edges.is_empty())?,
                    TermSet::Matched(patterns) => patterns.is_empty(),
                };
                if is_empty {
                    let message = format!("`{name}` has no term, so it cannot be reached");
                    spec.warnings.push(Warning::at(WarningKind::NeverTrue, &source.span_of(name), message));
                }
                let atom = Atom { stamp, ..Atom::named(AtomId::new(atoms.len()), name) };
                spec.properties.push(Property::never(name, atom, source.span_of(name)));
                atoms.push(set);
            }
        }
    }
    let rules = rules.ok_or_else(|| reader.tokens.expected("a `TRS`"))?;
    let (name, mut initial) =
        initial.ok_or_else(|| reader.tokens.expected("a `Set` or an `Automaton` of initial terms"))?;
    initial.trim()?;
    if initial.edges.is_empty() {
        return Err(reader.tokens.error(name, format!("the model has no initial state: `{name}` has no term")));
    }
    let signature = reader.signature;
    Ok(Model { system: Arc::new(Rewriting { signature, rules, initial, atoms, stamp }), spec })
}

impl<'a> Reader<'a> {
    fn is_at_part(&self) -> bool {
        self.tokens.peek().is_empty() || PARTS.contains(&self.tokens.peek())
    }

    fn name(&mut self, what: &str) -> Result<&'a str> {
        if self.is_at_part() { Err(self.tokens.expected(what)) } else { self.tokens.name(what) }
    }

    /// The items up to the next part.
    fn all<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| (!self.is_at_part()).then(|| item(self))).collect()
    }

    /// Moves to the next part. One whose title is misspelt is refused, or its question would be lost.
    fn skip_part(&mut self) -> Result<()> {
        let skip = |it: &mut Self| {
            let word = it.tokens.advance();
            let is_like = |part: &&str| part.trim_end_matches('s').eq_ignore_ascii_case(word.trim_end_matches('s'));
            match QUESTIONS.into_iter().find(is_like).filter(|_| !it.symbols.has(word) && !it.variables.has(word)) {
                Some(part) => Err(it.tokens.error(word, format!("expected `{part}`, found `{word}`"))),
                None => Ok(()),
            }
        };
        // The first word is a name of the user's choice.
        if !self.is_at_part() {
            self.tokens.advance();
        }
        self.all(skip).map(drop)
    }

    fn number(&mut self) -> Result<usize> {
        let token = self.tokens.peek();
        let number = self.tokens.number()?.to_i64().filter(|&number| number <= MOST).map(|it| it as usize);
        number.ok_or_else(|| self.tokens.error(token, format!("this number is past the limit of {MOST}")))
    }

    fn signature(&mut self) -> Result<()> {
        self.tokens.expect(&["Ops"])?;
        let arities = self.all(|it| {
            it.symbols.declare(&mut it.tokens)?;
            it.tokens.expect(&[":"]).and_then(|()| it.number())
        })?;
        self.signature = Signature { names: self.symbols.list.iter().map(|&name| name.into()).collect(), arities };
        Ok(())
    }

    fn variable(&mut self) -> Result<()> {
        match self.tokens.peek() {
            name if self.symbols.has(name) => Err(self.tokens.error(name, format!("`{name}` is a symbol already"))),
            _ => self.variables.declare(&mut self.tokens),
        }
    }

    fn confirm_arity(&self, name: &str, symbol: usize, given: usize) -> Result<()> {
        match self.signature.arities[symbol] {
            arity if arity == given => Ok(()),
            1 => Err(self.tokens.error(name, format!("`{name}` takes 1 argument, and here it has {given}"))),
            arity => Err(self.tokens.error(name, format!("`{name}` takes {arity} arguments, and here it has {given}"))),
        }
    }

    fn term(&mut self, mut scope: Scope<'_, 'a>) -> Result<Vec<Node>> {
        // The symbols whose `)` is still to come, each with its arguments so far.
        let (mut term, mut open) = (Vec::new(), Vec::<(&str, usize, usize)>::new());
        loop {
            budget::tick(5)?;
            let name = self.tokens.peek();
            if self.variables.has(name) {
                let refused = |why| self.tokens.error(name, format!("the variable `{name}` {why}"));
                term.push(Node::Variable(match &mut scope {
                    Scope::Ground => return Err(refused("is in a `Set`; only `Patterns` may have variables")),
                    Scope::Open(known) => known.intern(name),
                    Scope::Closed(known) => {
                        known.get(&name).ok_or_else(|| refused("is not on the left of its rule"))?
                    }
                }));
                self.tokens.advance();
            } else {
                let symbol = self.symbols.number(&mut self.tokens)?;
                term.push(Node::Symbol(symbol));
                if self.tokens.eat("(") {
                    open.push((name, symbol, 1));
                    continue;
                }
                self.confirm_arity(name, symbol, 0)?;
            }
            while let Some((name, symbol, given)) = open.pop_if(|_| self.tokens.eat(")")) {
                self.confirm_arity(name, symbol, given)?;
            }
            match open.last_mut() {
                None => return Ok(term),
                Some((.., given)) if self.tokens.eat(",") => *given += 1,
                Some(_) => return Err(self.tokens.expected("`,` or `)`")),
            }
        }
    }

    fn rule(&mut self) -> Result<Rule> {
        let mut variables = Interner::default();
        let left = self.term(Scope::Open(&mut variables))?;
        self.tokens.expect(&["->"])?;
        Ok(Rule { left, right: self.term(Scope::Closed(&variables))? })
    }

    fn set(&mut self) -> Result<TreeAutomaton> {
        let (mut automaton, mut known) = (TreeAutomaton::default(), Interner::default());
        for term in self.all(|it| it.term(Scope::Ground))? {
            let state = automaton.add_term(&self.signature, &term, (0, &mut known))?;
            automaton.accepting.insert(state);
        }
        Ok(automaton)
    }

    fn states(&mut self) -> Result<Interner<String>> {
        let mut states = Interner::default();
        self.tokens.expect(&["States"])?;
        while !matches!(self.tokens.peek(), "Description" | "Final") {
            let name = self.name("a state, or `Final States`")?;
            if self.tokens.eat("[") {
                let first = self.number()?;
                let last = self.tokens.expect(&["-", "-"]).and_then(|()| self.number())?;
                self.tokens.expect(&["]"])?;
                budget::tick(10 * last.saturating_sub(first))?;
                (first..=last).for_each(|index| _ = states.intern(format!("{name}{index}")));
            } else if self.tokens.eat(":") && self.number()? > 0 {
                return Err(self.tokens.error(name, "states with arguments are not supported"));
            } else {
                states.intern(name.into());
            }
        }
        Ok(states)
    }

    fn automaton(&mut self) -> Result<TreeAutomaton> {
        let states = self.states()?;
        let state = |tokens: &mut Tokens| {
            let name = tokens.name("a state")?;
            states.get(name).ok_or_else(|| -> Error {
                let known = states.values().iter().map(String::as_str);
                tokens.error(name, format!("there is no state `{name}`")).suggesting(name, known)
            })
        };
        if self.tokens.eat("Description") {
            while is_name(self.tokens.peek()) && self.tokens.peek() != "Final" {
                state(&mut self.tokens).and_then(|_| self.tokens.expect(&[":"]))?;
                if !self.tokens.peek().starts_with('"') {
                    return Err(self.tokens.expected("a string"));
                }
                self.tokens.advance();
            }
        }
        let mut automaton = TreeAutomaton::default();
        automaton.accepting.grow(states.values().len());
        self.tokens.expect(&["Final", "States"])?;
        while !matches!(self.tokens.peek(), "Prior" | "Transitions") {
            automaton.accepting.insert(state(&mut self.tokens)?);
        }
        let edge = |it: &mut Self| {
            let (name, symbol, mut arguments) = (it.tokens.peek(), it.symbols.number(&mut it.tokens)?, Vec::new());
            if it.tokens.eat("(") {
                arguments = it.tokens.separated(",", state)?;
                it.tokens.expect(&[")"])?;
            }
            it.confirm_arity(name, symbol, arguments.len())?;
            it.tokens.expect(&["->"])?;
            Ok(Edge { symbol, arguments, target: state(&mut it.tokens)? })
        };
        self.tokens.eat("Prior");
        while !self.tokens.eat("Transitions") {
            automaton.edges.push(edge(self)?);
        }
        automaton.edges.extend(self.all(edge)?);
        Ok(automaton)
    }
}
