//! PDAAAL's JSON: a pushdown system, with automata for its initial and its final configurations.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::model::{Test, Words};
use super::rewriting::{Policy, Rewriting, Steps};
use super::rules::{Rule, Rules, Side};
use crate::base::{Error, HashMap, Interner, Result, Source, budget};
use crate::model::formats::located;
use crate::solver::automata::{Nfa, Symbol};

/// The label that stands for every label.
const ANY: &str = "*";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `instance`")]
struct Document<'a> {
    #[serde(borrow)]
    instance: (Head<'a>, System<'a>, Automaton<'a>, Automaton<'a>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "an object with `state-names` and `weight-type`")]
struct Head<'a> {
    state_names: bool,
    #[serde(borrow)]
    weight_type: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `states`")]
struct System<'a> {
    #[serde(borrow)]
    states: States<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an automaton with `accepting` and `edges`")]
struct Automaton<'a> {
    #[serde(borrow)]
    accepting: Vec<&'a RawValue>,
    #[serde(borrow)]
    edges: Vec<(&'a RawValue, Name<'a>, &'a RawValue)>,
}

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a rule with `to`, and `pop`, `swap` or `push`")]
struct Written<'a> {
    #[serde(borrow)]
    to: &'a RawValue,
    #[serde(borrow)]
    pop: Option<Name<'a>>,
    #[serde(borrow)]
    swap: Option<Name<'a>>,
    #[serde(borrow)]
    push: Option<Name<'a>>,
    #[serde(borrow)]
    weight: Option<&'a RawValue>,
}

/// What a rule does with the top of the stack.
#[derive(Clone, Copy)]
enum Operation {
    Pop,
    Swap(u32),
    Push(u32),
}

/// A rule whose target is yet to be looked up.
struct Entry<'a> {
    from: u32,
    top: u32,
    operation: Operation,
    to: &'a RawValue,
    weight: Option<&'a RawValue>,
}

/// The control states with their rules. The first label is empty: in a rule it is [`ANY`], and on an edge nothing.
struct States<'a> {
    count: u32,
    names: Interner<Cow<'a, str>>,
    labels: Interner<Cow<'a, str>>,
    rules: Vec<Entry<'a>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for States<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let labels = Interner::from_iter(["".into()]);
        let mut states = States { count: 0, names: Interner::default(), labels, rules: Vec::new() };
        deserializer.deserialize_any(Reader(&mut states, Level::States)).map(|()| states)
    }
}

#[derive(Clone, Copy)]
enum Level {
    States,
    State,
    /// The rules under this label.
    Rules(u32),
}

/// Adds the rules as it reads, so that the document is never held as a tree.
struct Reader<'s, 'a>(&'s mut States<'a>, Level);

impl<'de: 'a, 'a> DeserializeSeed<'de> for Reader<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Reader<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.1 {
            Level::States => "the states, by name or as a list",
            Level::State => "a state: an object with the rules for each label",
            Level::Rules(_) => "a rule, or a list of rules",
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self(states, level) = self;
        if let Level::Rules(top) = level {
            return states.add(top, Written::deserialize(de::value::MapAccessDeserializer::new(map))?);
        }
        while let Some(Name(key)) = map.next_key()? {
            if let Level::State = level {
                let top = states.label(key)?;
                map.next_value_seed(Reader(states, Level::Rules(top)))?;
            } else if states.names.intern(key.clone()) == states.count as usize {
                map.next_value_seed(Reader(states, Level::State))?;
            } else {
                return Err(de::Error::custom(format!("the state `{key}` is declared twice")));
            }
        }
        states.count += u32::from(matches!(level, Level::State));
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        match self.1 {
            Level::States => while list.next_element_seed(Reader(self.0, Level::State))?.is_some() {},
            Level::State => return Err(de::Error::invalid_type(de::Unexpected::Seq, &self)),
            Level::Rules(top) => {
                while let Some(rule) = list.next_element()? {
                    self.0.add(top, rule)?;
                }
            }
        }
        Ok(())
    }
}

impl<'a> States<'a> {
    fn label<E: de::Error>(&mut self, name: Cow<'a, str>) -> Result<u32, E> {
        match &*name {
            "" => Err(E::custom("a label cannot be empty")),
            ANY => Ok(0),
            _ => Ok(self.labels.intern(name) as u32),
        }
    }

    fn add<E: de::Error>(&mut self, top: u32, Written { to, pop, swap, push, weight }: Written<'a>) -> Result<(), E> {
        budget::tick(20).map_err(E::custom)?;
        let operation = match (pop, swap, push) {
            (Some(Name(label)), None, None) if label.is_empty() => Operation::Pop,
            (None, Some(Name(label)), None) if label != ANY || top == 0 => Operation::Swap(self.label(label)?),
            (None, None, Some(Name(label))) if label != ANY => Operation::Push(self.label(label)?),
            (None, Some(_), None) | (None, None, Some(_)) => {
                return Err(E::custom("a rule may write `*` only by a `swap` under the label `*`"));
            }
            _ => return Err(E::custom("a rule has just one of `\"pop\": \"\"`, `swap` and `push`")),
        };
        self.rules.push(Entry { from: self.count, top, operation, to, weight });
        Ok(())
    }
}

/// What the parts of the file are read against.
struct Instance<'a> {
    source: &'a Source,
    has_names: bool,
    is_weighted: bool,
    states: States<'a>,
}

impl<'a> Instance<'a> {
    fn error(&self, value: &RawValue, message: impl Into<String>) -> Error {
        Error::at(&self.source.span_of(value.get()), message)
    }

    /// The control states come first among the symbols.
    fn symbol(&self, label: u32) -> Symbol {
        self.states.count + label - 1
    }

    fn control(&self, value: &RawValue) -> Result<Symbol> {
        let (text, names) = (value.get(), &self.states.names);
        if !self.has_names {
            let index = text.parse().ok().filter(|&index| index < self.states.count);
            return index.ok_or_else(|| self.error(value, format!("expected the index of a state, found `{text}`")));
        }
        let name = match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(plain) if !plain.contains('\\') => Cow::Borrowed(plain),
            _ => Cow::Owned(serde_json::from_str(text).map_err(|_| self.error(value, "expected the name of a state"))?),
        };
        names.get(&*name).map(|index| index as Symbol).ok_or_else(|| {
            let error = self.error(value, format!("the model has no control state `{name}`"));
            error.suggesting(&name, names.values().iter().map(|name| &**name))
        })
    }

    fn weight(&self, value: &RawValue) -> Result<u32> {
        match value.get().parse() {
            _ if !self.is_weighted => Err(self.error(value, "a rule has a weight, but `weight-type` is `none`")),
            Ok(weight) => Ok(weight),
            _ if value.get().starts_with('-') => Err(self.error(value, "negative weights are not supported")),
            _ if value.get().starts_with('[') => Err(self.error(value, "vector weights are not supported")),
            _ => Err(self.error(value, format!("a weight is a whole number up to {}", u32::MAX))),
        }
    }

    fn rules(&self) -> Result<Rules> {
        let mut rules = Vec::with_capacity(self.states.rules.len());
        for entry in &self.states.rules {
            let (to, weight) = (self.control(entry.to)?, entry.weight.map_or(Ok(0), |value| self.weight(value))?);
            for label in
                if entry.top == 0 { 1..self.states.labels.values().len() as u32 } else { entry.top..entry.top + 1 }
            {
                budget::tick(5)?;
                let top = self.symbol(label);
                let right = match entry.operation {
                    Operation::Pop => Side::from_slice(&[to]),
                    Operation::Swap(new) => Side::from_slice(&[to, if new == 0 { top } else { self.symbol(new) }]),
                    Operation::Push(new) => Side::from_slice(&[to, self.symbol(new), top]),
                };
                rules.push(Rule { left: Side::from_slice(&[entry.from, top]), right, name: None, weight });
            }
        }
        Rules::new(rules)
    }

    /// The automaton of the words that are a control state and then a stack that is accepted from its node.
    fn words(&self, automaton: &Automaton) -> Result<Nfa> {
        let (mut nfa, mut nodes) = (Nfa::default(), HashMap::<(bool, u64), u32>::default());
        nfa.initial = vec![nfa.add_state(false)];
        let mut node = |nfa: &mut Nfa, value: &RawValue| {
            let other = value.get().parse().ok().filter(|&it: &u64| self.has_names || it >= self.states.count.into());
            let control = other.is_none().then(|| self.control(value)).transpose()?;
            Ok::<_, Error>(
                *nodes.entry((other.is_some(), other.or(control.map(u64::from)).unwrap_or(0))).or_insert_with(|| {
                    let state = nfa.add_state(false);
                    nfa.edges[0].extend(control.map(|control| (control, state)));
                    state
                }),
            )
        };
        for value in &automaton.accepting {
            let state = node(&mut nfa, value)?;
            nfa.accepting[state as usize] = true;
        }
        for (from, Name(label), to) in &automaton.edges {
            budget::tick(10)?;
            let (from, to) = (node(&mut nfa, from)?, node(&mut nfa, to)?);
            match self.states.labels.get(&**label) {
                None | Some(0) => nfa.add_empty_edge(from, to),
                Some(label) => nfa.add_edge(from, self.symbol(label as u32), to),
            }
        }
        Ok(nfa)
    }
}

pub fn read(source: &Source) -> Result<Words> {
    let document = serde_json::from_str(source.text());
    budget::poll()?;
    let Document { instance: (head, System { mut states }, initial, last) } =
        document.map_err(|error| located(source, &error))?;
    for (_, Name(label), _) in initial.edges.iter().chain(&last.edges) {
        states.labels.intern(label.clone());
    }
    let (kind, span) = (head.weight_type.get(), source.span_of(head.weight_type.get()));
    let is_weighted = match kind {
        "\"none\"" => false,
        "\"uint\"" | "\"int\"" => true,
        _ if kind.starts_with('[') => return Err(Error::at(&span, "vector weights are not supported")),
        _ => return Err(Error::at(&span, "expected the weight type `none` or `uint`")),
    };
    if states.count == 0 || head.state_names == states.names.values().is_empty() {
        let wanted = if head.state_names { "an object" } else { "a list" };
        return Err(Error::at(&span, format!("by `state-names`, `states` must be {wanted} with at least one state")));
    }
    let controls = (0..states.count as usize)
        .map(|index| states.names.values().get(index).map_or_else(|| index.to_string(), |name| name.to_string()));
    let symbols = controls.chain(states.labels.values()[1..].iter().map(|label| label.to_string())).collect();
    let instance = Instance { source, has_names: head.state_names, is_weighted, states };
    let mut system =
        Rewriting::new(symbols, instance.words(&initial)?, Steps::Rules(Policy::Prefix, instance.rules()?));
    (system.controls, system.is_weighted) = (instance.states.count as usize, is_weighted);
    let place = |automaton: &Automaton| automaton.accepting.first().map_or(span.clone(), |it| source.span_of(it.get()));
    if system.initial.is_empty() {
        return Err(Error::at(&place(&initial), "the model has no initial configuration"));
    }
    let mut model = Words::new(system);
    model.add_proposition("initial", Test::Word(Arc::new(model.system.initial.clone())));
    model.add_proposition("final", Test::Word(Arc::new(instance.words(&last)?)));
    model.add_invariant("safe", "final", &place(&last));
    Ok(model)
}
