//! The format of safety-prover: an automaton for the initial words, a transducer for the steps, and an automaton for
//! the bad words.

use std::sync::Arc;

use super::model::{Test, Words};
use super::rewriting::{Rewriting, Steps};
use crate::base::{Error, Interner, Result, Source, budget};
use crate::model::tokens::{Lexicon, Tokens, is_name, is_number};
use crate::solver::automata::{Nfa, Pair, Symbol, Transducer};

/// The options that only guide safety-prover's own search: those with a range, with a number, and with nothing.
const RANGES: [&str; 3] = ["transducerStateGuessing", "automatonStateGuessing", "initAutomatonStateGuessing"];
const NUMBERS: [&str; 3] = ["explicitChecksUntilLength", "logLevel", "parallel"];
const FLAGS: [&str; 3] = ["useRankingFunctions", "monolithicWitness", "noPrecomputedInvariant"];

struct Reader<'a> {
    tokens: Tokens<'a>,
    symbols: Interner<&'a str>,
}

pub fn read(source: &Source) -> Result<Words> {
    let mut reader = Reader { tokens: Tokens::new(source, Lexicon::Transducer)?, symbols: Interner::default() };
    if reader.tokens.peek() != "Initial" {
        let help = "a .txt model starts with `Initial`, or in Timbuk's format with `Ops`; --format names any other";
        return Err(reader.tokens.expected("`Initial`").with_help(help));
    }
    let initial = reader.block("Initial")?;
    if initial.is_empty() {
        return Err(Error::at(&reader.tokens.span_from(0), "the model has no initial word"));
    }
    if reader.tokens.eat("closedUnderTransitions") {
        reader.tokens.expect(&[";"])?;
    }
    let steps = Transducer(reader.block("Transition")?.determinised()?);
    let (span, bad) = (source.span_of(reader.tokens.peek()), reader.block("Bad")?);
    while !reader.tokens.peek().is_empty() {
        reader.option()?;
    }
    let symbols = reader.symbols.values().iter().map(|&name| name.into()).collect();
    let mut model = Words::new(Rewriting::new(symbols, initial, Steps::Transducer(steps)));
    model.add_proposition("bad", Test::Word(Arc::new(bad)));
    model.add_invariant("safe", "bad", &span);
    Ok(model)
}

fn is_word(token: &str) -> bool {
    is_name(token) || is_number(token)
}

fn word<'a>(tokens: &mut Tokens<'a>, what: &str) -> Result<&'a str> {
    if is_word(tokens.peek()) { Ok(tokens.advance()) } else { Err(tokens.expected(what)) }
}

/// Any number of words, with commas between them.
fn words<'a>(tokens: &mut Tokens<'a>, what: &str) -> Result<Vec<&'a str>> {
    if is_word(tokens.peek()) { tokens.separated(",", |tokens| word(tokens, what)) } else { Ok(Vec::new()) }
}

impl Reader<'_> {
    fn symbol(&mut self) -> Result<Symbol> {
        let name = word(&mut self.tokens, "a letter")?;
        match self.symbols.intern(name) as Symbol {
            symbol if symbol + 1 < Pair::SYMBOLS => Ok(symbol),
            symbol => Err(self.tokens.error(name, format!("a transducer may have at most {symbol} letters"))),
        }
    }

    /// Moves past `key:`, if that comes next.
    fn eat_key(&mut self, key: &str) -> bool {
        self.tokens.ahead(1) == ":" && self.tokens.eat(key) && self.tokens.eat(":")
    }

    /// An automaton. That of the steps reads pairs.
    fn block(&mut self, title: &str) -> Result<Nfa> {
        let (is_steps, mut nfa, mut names) = (title == "Transition", Nfa::default(), Interner::default());
        let mut state = |nfa: &mut Nfa, name| match names.intern(name) {
            known if known < nfa.states() => known as u32,
            _ => nfa.add_state(false),
        };
        self.tokens.expect(&[title, "{", "init", ":"])?;
        nfa.initial = vec![state(&mut nfa, word(&mut self.tokens, "a state")?)];
        self.tokens.expect(&[";"])?;
        while !self.eat_key("accepting") {
            budget::tick(10)?;
            if is_steps && self.eat_key("loop") {
                words(&mut self.tokens, "a state")?;
            } else {
                let from = state(&mut nfa, word(&mut self.tokens, "an edge, or `accepting:`")?);
                self.tokens.expect(&["->"])?;
                let to = state(&mut nfa, word(&mut self.tokens, "a state")?);
                if self.tokens.peek() == ";" || self.tokens.ahead(1) == ":" {
                    nfa.add_empty_edge(from, to);
                } else if is_steps {
                    let reads = self.symbol()?;
                    let writes = self.tokens.expect(&["/"]).and_then(|()| self.symbol())?;
                    nfa.add_edge(from, Pair(Some(reads), Some(writes)).code(), to);
                } else {
                    nfa.add_edge(from, self.symbol()?, to);
                }
            }
            // The last edge needs none.
            if self.tokens.ahead(1) != ":" {
                self.tokens.expect(&[";"])?;
            }
        }
        for name in words(&mut self.tokens, "a state")? {
            let accepting = state(&mut nfa, name);
            nfa.accepting[accepting as usize] = true;
        }
        self.tokens.expect(&[";"])?;
        if is_steps && self.eat_key("loop") {
            words(&mut self.tokens, "a state").and_then(|_| self.tokens.expect(&[";"]))?;
        }
        self.tokens.expect(&["}"]).map(|()| nfa)
    }

    fn option(&mut self) -> Result<()> {
        let tokens = &mut self.tokens;
        match tokens.name("an option, or the end of the file")? {
            name if RANGES.contains(&name) || NUMBERS.contains(&name) => {
                tokens.expect(&[":"]).and_then(|()| tokens.number())?;
                if RANGES.contains(&name) {
                    tokens.expect(&[".", "."]).and_then(|()| tokens.number())?;
                }
            }
            "symmetries" => {
                tokens.expect(&[":"])?;
                tokens.separated(",", |tokens| match tokens.eat("rotationStartingWith") {
                    true => tokens
                        .expect(&["{"])
                        .and_then(|()| words(tokens, "a letter"))
                        .and_then(|_| tokens.expect(&["}"])),
                    false => tokens.expect(&["rotation"]),
                })?;
            }
            name if FLAGS.contains(&name) => {}
            name => {
                let known = [RANGES, NUMBERS, FLAGS].into_iter().flatten().chain(["symmetries"]);
                return Err(tokens.error(name, format!("there is no option `{name}`")).suggesting(name, known));
            }
        }
        tokens.expect(&[";"])
    }
}
