//! A model and an HS formula as a WS1S program for MONA, a second opinion that shares no decision logic with ours.
//!
//! A trace is a stretch `x..y` of a *track*: sets of positions that hold the bits of the state at each position.
//! Each subformula is a predicate on a track and a stretch. `A`, `~A` and `~B` open a second track; `~E` would need
//! unbounded room before `x`, so it has no translation. The program's models are the counterexamples.

use std::collections::BTreeSet;

use crate::base::{AtomId, Error, Graph, HashMap, Result, StateId, budget};
use crate::logic::{Comparison, Formula, Kind, Modality, Quantifier, Regex, Relation, Which};
use crate::model::Listing;
use crate::model::formats::joined;

/// How subformulas see the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// A track also has a set for each proposition, so the automata of `B` and `E` do not depend on the model.
    Labels,
    /// Each subformula holds only on the model's traces, so its automaton has no states for other words.
    Paths,
}

/// The program that is unsatisfiable exactly if the model satisfies `formula` under the state-based semantics.
/// Without an `encoding`, it takes the one that is likely to be faster.
pub(crate) fn program(
    model: &dyn Listing,
    formula: &Formula,
    strict: bool,
    encoding: Option<Encoding>,
) -> Result<String> {
    let encoding = encoding.unwrap_or_else(|| better_encoding(model.graph()));
    let bits = model.graph().states().next_power_of_two().ilog2().max(1);
    let mut program = Program {
        model,
        strict,
        encoding,
        bits,
        text: String::new(),
        bodies: HashMap::default(),
        done: HashMap::default(),
        path: None,
    };
    let holds = program.formula(formula)?;
    let initial = program.define(Over::State, Atoms::new(), program.among(model.initial(), "x")?)?;
    let (trace, sets) = (program.trace(&holds.atoms)?, program.track("T", &holds.atoms).join(", "));
    let initial = program.call(&initial, "T", "x");
    let [trace, holds] = [trace, holds].map(|predicate| program.call(&predicate, "T", "x, last"));
    Ok(format!(
        "# Unsatisfiable exactly if the property holds. Otherwise a shortest counterexample has `last` + 1 states.\n\
         # Encoding: {encoding:?}\nws1s;\n{}var1 last;\nvar2 {sets};\nex1 x: x = 0 & {initial} & {trace} & ~{holds};\n",
        program.text
    ))
}

/// Cutting down to the model's traces often makes MONA faster by orders of magnitude. Only where the graph is dense
/// does it rule out too little to repay its cost.
fn better_encoding(graph: &Graph) -> Encoding {
    let is_dense = graph.states() >= 16 && graph.edge_count() * 5 >= graph.states().pow(2);
    if is_dense { Encoding::Labels } else { Encoding::Paths }
}

/// The propositions that a predicate reads on its own track.
type Atoms = BTreeSet<AtomId>;

#[derive(Clone)]
struct Predicate {
    number: usize,
    atoms: Atoms,
}

/// The positions that a predicate takes after its track.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Over {
    /// `x`.
    State,
    /// `x` to `y`.
    Interval,
    /// From `x` up to but without `y`, which may be empty.
    Word,
}

struct Program<'a> {
    model: &'a dyn Listing,
    strict: bool,
    encoding: Encoding,
    bits: u32,
    text: String,
    bodies: HashMap<(Over, Atoms, String), Predicate>,
    done: HashMap<(Over, usize), Predicate>,
    path: Option<Predicate>,
}

impl Program<'_> {
    fn track(&self, prefix: &str, atoms: &Atoms) -> Vec<String> {
        let bits = (0..self.bits).map(|bit| format!("{prefix}S{bit}"));
        bits.chain(atoms.iter().map(|atom| format!("{prefix}P{}", atom.index()))).collect()
    }

    fn call(&self, predicate: &Predicate, prefix: &str, positions: &str) -> String {
        format!("p{}({}, {positions})", predicate.number, self.track(prefix, &predicate.atoms).join(", "))
    }

    /// A call on the predicate's own track.
    fn at(&self, predicate: &Predicate, positions: &str) -> String {
        self.call(predicate, "", positions)
    }

    fn define(&mut self, over: Over, atoms: Atoms, body: String) -> Result<Predicate> {
        budget::tick(body.len())?;
        let (number, sets) = (self.bodies.len(), self.track("", &atoms).join(", "));
        let predicate = self.bodies.entry((over, atoms, body)).or_insert_with_key(|(_, atoms, body)| {
            let positions = over.positions();
            self.text += &format!("pred p{number}(var2 {sets}, var1 {positions}) = {body};\n");
            Predicate { number, atoms: atoms.clone() }
        });
        Ok(predicate.clone())
    }

    /// Defines a predicate whose body calls `parts`.
    fn compose(&mut self, over: Over, parts: &[&Predicate], mut body: String) -> Result<Predicate> {
        if over == Over::Interval && self.encoding == Encoding::Paths {
            let path = self.path()?;
            body = format!("{} & ({body})", self.at(&path, "x, y"));
        }
        self.define(over, parts.iter().flat_map(|part| &part.atoms).copied().collect(), body)
    }

    /// A decision tree on the bits at `position`, with the formula that `leaf` gives for each of the sorted `states`.
    fn decide(
        &self,
        states: &[StateId],
        position: &str,
        bits: u32,
        leaf: &dyn Fn(StateId) -> Result<String>,
    ) -> Result<String> {
        budget::tick(10)?;
        let (Some(bit), [_, ..]) = (bits.checked_sub(1), states) else {
            return states.first().map_or(Ok("false".into()), |&state| leaf(state));
        };
        let (low, high) = states.split_at(states.partition_point(|state| state.index() >> bit & 1 == 0));
        let (low, high) = (self.decide(low, position, bit, leaf)?, self.decide(high, position, bit, leaf)?);
        let side = |sign: &str, rest: &str| match rest {
            "false" => None,
            "true" => Some(format!("{position} {sign} S{bit}")),
            _ => Some(format!("{position} {sign} S{bit} & {rest}")),
        };
        let sides: Vec<_> = side("notin", &low).into_iter().chain(side("in", &high)).collect();
        Ok(if low == high { low } else { format!("({})", sides.join(" | ")) })
    }

    fn among(&self, states: &[StateId], position: &str) -> Result<String> {
        let mut states = states.to_vec();
        states.sort_unstable();
        self.decide(&states, position, self.bits, &|_| Ok("true".into()))
    }

    fn labelled(&self, atom: AtomId, position: &str) -> Result<String> {
        self.among(&self.model.states_with(atom)?.ones().map(StateId::new).collect::<Vec<_>>(), position)
    }

    /// The stretch is a path of the model.
    fn path(&mut self) -> Result<Predicate> {
        if let Some(path) = &self.path {
            return Ok(path.clone());
        }
        let (graph, order) = (self.model.graph(), if self.strict { "<" } else { "<=" });
        let states: Vec<_> = (0..graph.states()).map(StateId::new).collect();
        let step = self.decide(&states, "i", self.bits, &|state| self.among(graph.successors(state), "j"))?;
        let is_state = self.among(&states, "x")?;
        let body = format!("x {order} y & {is_state} & (all1 i: x <= i & i < y => ex1 j: j = i + 1 & {step})");
        let path = self.define(Over::Interval, Atoms::new(), body)?;
        Ok(self.path.insert(path).clone())
    }

    /// The stretch is a path of the model, and the sets of `atoms` are right on it.
    fn trace(&mut self, atoms: &Atoms) -> Result<Predicate> {
        let path = self.path()?;
        if atoms.is_empty() {
            return Ok(path);
        }
        let right = atoms.iter().map(|&atom| Ok(format!("(i in P{} <=> {})", atom.index(), self.labelled(atom, "i")?)));
        let right = balanced("&", &right.collect::<Result<Vec<_>>>()?);
        self.define(
            Over::Interval,
            atoms.clone(),
            format!("{} & (all1 i: x <= i & i <= y => {right})", self.at(&path, "x, y")),
        )
    }

    fn formula(&mut self, formula: &Formula) -> Result<Predicate> {
        self.translate(formula, Over::Interval)
    }

    fn test(&mut self, test: &Formula) -> Result<Predicate> {
        self.translate(test, Over::State)
    }

    fn translate(&mut self, formula: &Formula, over: Over) -> Result<Predicate> {
        if let Some(predicate) = self.done.get(&(over, formula.id())) {
            return Ok(predicate.clone());
        }
        let predicate = match formula.kind() {
            _ if let Some(what) = formula.extension() => {
                Err(Error::at(formula.span(), format!("{what} cannot be written for MONA")))
            }
            Kind::Const(value) => self.compose(over, &[], value.to_string()),
            Kind::Atom(_) if over == Over::Interval => self.states(Which::All, formula),
            Kind::Atom(atom) => match self.encoding {
                Encoding::Labels => self.define(over, [atom.id].into(), format!("x in P{}", atom.id.index())),
                Encoding::Paths => self.define(over, Atoms::new(), self.labelled(atom.id, "x")?),
            },
            Kind::Not(part) => self.translate(part, over).and_then(|part| self.not(over, &part)),
            Kind::And(_) => self.connect(over, "&", formula),
            Kind::Or(_) => self.connect(over, "|", formula),
            Kind::Implies(..) => self.connect(over, "=>", formula),
            Kind::Iff(..) => self.connect(over, "<=>", formula),
            Kind::Macro(_, body) => self.translate(body, over),
            Kind::Modal(modality, part) => self.formula(part).and_then(|part| self.modal(*modality, part, formula)),
            Kind::Everywhere(part) => {
                let part = self.formula(part)?;
                let every_suffix =
                    Modality { quantifier: Quantifier::Forall, relation: Relation::E, inverse: false, times: 1 };
                let suffixes = self.modal(every_suffix, part.clone(), formula)?;
                self.join(over, "&", &[part, suffixes])
            }
            Kind::States(which, test) => self.states(*which, test),
            Kind::Len(comparison, length) => {
                self.compose(over, &[], format!("y + 1 {} x + {length}", sign(*comparison)))
            }
            Kind::Count(test, comparison, count) => self.count(test, *comparison, *count),
            Kind::Regex(regex) => self.regex(regex).and_then(|word| self.spelling(&word)),
            Kind::Compare(..)
            | Kind::Chop(_)
            | Kind::Unary(..)
            | Kind::Bounded(..)
            | Kind::Binary(..)
            | Kind::Quantified(..)
            | Kind::Freeze(..)
            | Kind::Paths(..) => Err(Error::at(formula.span(), "this is not HS")),
        }?;
        self.done.insert((over, formula.id()), predicate.clone());
        Ok(predicate)
    }

    fn connect(&mut self, over: Over, sign: &str, formula: &Formula) -> Result<Predicate> {
        let parts = formula.parts().into_iter().map(|part| self.translate(part, over)).collect::<Result<Vec<_>>>()?;
        self.join(over, sign, &parts)
    }

    fn join(&mut self, over: Over, sign: &str, parts: &[Predicate]) -> Result<Predicate> {
        let calls: Vec<_> = parts.iter().map(|part| self.at(part, over.positions())).collect();
        self.compose(over, &parts.iter().collect::<Vec<_>>(), balanced(sign, &calls))
    }

    fn not(&mut self, over: Over, part: &Predicate) -> Result<Predicate> {
        self.compose(over, &[part], format!("~{}", self.at(part, over.positions())))
    }

    fn states(&mut self, which: Which, test: &Formula) -> Result<Predicate> {
        let test = self.test(test)?;
        let body = match which {
            Which::All => format!("all1 i: x <= i & i <= y => {}", self.at(&test, "i")),
            Which::Some => format!("ex1 i: x <= i & i <= y & {}", self.at(&test, "i")),
            Which::None => format!("all1 i: x <= i & i <= y => ~{}", self.at(&test, "i")),
            Which::First => self.at(&test, "x"),
            Which::Last => self.at(&test, "y"),
        };
        self.compose(Over::Interval, &[&test], body)
    }

    fn modal(&mut self, modality: Modality, part: Predicate, written: &Formula) -> Result<Predicate> {
        use Relation::{A, B, D, E, L, O};
        let Modality { quantifier, relation, inverse, times } = modality;
        // Innermost first, each with whether what it leads to must be longer than a point.
        let steps: &[_] = match (relation, inverse) {
            (A, _) => &[(A, inverse, false)],
            (B, _) => &[(B, inverse, false)],
            (E, false) => &[(E, false, false)],
            (D, false) => &[(E, false, false), (B, false, false)],
            (L, _) => &[(A, inverse, false), (A, inverse, true)],
            (O, false) => &[(B, true, false), (E, false, true)],
            (E | D | O, true) => {
                return Err(Error::at(written.span(), "MONA cannot express `~E`, nor `~D` and `~O`, which use it"));
            }
        };
        let dual = |program: &mut Self, part| match quantifier {
            Quantifier::Exists => Ok(part),
            Quantifier::Forall => program.not(Over::Interval, &part),
        };
        let mut part = dual(self, part)?;
        for &(relation, inverse, long) in (0..times).flat_map(|_| steps) {
            part = self.diamond(relation, inverse, long || self.strict, &part)?;
        }
        dual(self, part)
    }

    fn diamond(&mut self, relation: Relation, inverse: bool, long: bool, part: &Predicate) -> Result<Predicate> {
        let order = if long { "<" } else { "<=" };
        let (own, other) = (self.track("", &part.atoms), self.track("U", &part.atoms));
        let body = match (relation, inverse) {
            (Relation::B, false) => format!("ex1 z: x {order} z & z < y & {}", self.at(part, "x, z")),
            (Relation::E, _) => format!("ex1 z: x < z & z {order} y & {}", self.at(part, "z, y")),
            (Relation::B, true) => {
                let copied: Vec<_> =
                    own.iter().zip(&other).map(|(own, other)| format!("(i in {own} <=> i in {other})")).collect();
                let onward = self.trace(&part.atoms)?;
                let (copied, onward, part) =
                    (balanced("&", &copied), self.call(&onward, "U", "y, z"), self.call(part, "U", "x, z"));
                format!(
                    "ex2 {}: ex1 z: y < z & (all1 i: x <= i & i <= y => {copied}) & {onward} & {part}",
                    other.join(", ")
                )
            }
            _ => {
                // The tracks share only a state, as Boolean variables, so the new one need not line up with the old.
                let (here, there) = if inverse { ("x", "v") } else { ("y", "u") };
                let trace = self.trace(&part.atoms)?;
                let bits = 0..self.bits;
                let state = |at: &str, track: &str| {
                    joined(bits.clone().map(|bit| format!("(b{bit} <=> {at} in {track}S{bit})")), " & ").to_string()
                };
                let (here, there, shared) =
                    (state(here, ""), state(there, "U"), joined(bits.clone().map(|bit| format!("b{bit}")), ", "));
                let (sets, trace, part) =
                    (other.join(", "), self.call(&trace, "U", "u, v"), self.call(part, "U", "u, v"));
                let body =
                    format!("ex0 {shared}: {here} & (ex2 {sets}: ex1 u, v: u {order} v & {there} & {trace} & {part})");
                return self.compose(Over::Interval, &[], body);
            }
        };
        self.compose(Over::Interval, &[part], body)
    }

    fn count(&mut self, test: &Formula, comparison: Comparison, count: u32) -> Result<Predicate> {
        let test = self.test(test)?;
        let one = self.compose(Over::Word, &[&test], format!("ex1 i: x <= i & i < y & {}", self.at(&test, "i")))?;
        let mut at_least = |count: u64| match count {
            0 => self.compose(Over::Interval, &[], "true".into()),
            _ => self.power(&one, count).and_then(|word| self.spelling(&word)),
        };
        let (enough, more) = (at_least(count.into())?, at_least(u64::from(count) + 1)?);
        let (is_enough, is_more) = (self.at(&enough, "x, y"), self.at(&more, "x, y"));
        let body = match comparison {
            Comparison::Less => format!("~{is_enough}"),
            Comparison::AtMost => format!("~{is_more}"),
            Comparison::Equal => format!("{is_enough} & ~{is_more}"),
            Comparison::Unequal => format!("~{is_enough} | {is_more}"),
            Comparison::AtLeast => is_enough,
            Comparison::Greater => is_more,
        };
        self.compose(Over::Interval, &[&more], body)
    }

    /// The interval's states spell `word`.
    fn spelling(&mut self, word: &Predicate) -> Result<Predicate> {
        self.compose(Over::Interval, &[word], format!("ex1 z: z = y + 1 & {}", self.at(word, "x, z")))
    }

    fn regex(&mut self, regex: &Regex) -> Result<Predicate> {
        match regex {
            Regex::Letter(test) => {
                let test = self.test(test)?;
                self.compose(Over::Word, &[&test], format!("y = x + 1 & {}", self.at(&test, "x")))
            }
            Regex::Sequence(parts) => {
                let mut word = self.empty_word()?;
                for (index, part) in parts.iter().enumerate() {
                    let part = self.regex(part)?;
                    word = if index == 0 { part } else { self.then(&word, &part)? };
                }
                Ok(word)
            }
            Regex::Choice(parts) => {
                let parts = parts.iter().map(|part| self.regex(part)).collect::<Result<Vec<_>>>()?;
                self.join(Over::Word, "|", &parts)
            }
            Regex::Repeat(part, least, most) => {
                let word = self.regex(part)?;
                let rest = match most {
                    None => self.star(part, &word)?,
                    Some(most) => {
                        let choices = [self.empty_word()?, word.clone()];
                        let optional = self.join(Over::Word, "|", &choices)?;
                        self.power(&optional, u64::from(most - least))?
                    }
                };
                if *least == 0 {
                    Ok(rest)
                } else {
                    self.power(&word, u64::from(*least)).and_then(|first| self.then(&first, &rest))
                }
            }
        }
    }

    fn empty_word(&mut self) -> Result<Predicate> {
        self.compose(Over::Word, &[], "x = y".into())
    }

    fn then(&mut self, first: &Predicate, second: &Predicate) -> Result<Predicate> {
        self.compose(
            Over::Word,
            &[first, second],
            format!("ex1 z: {} & {}", self.at(first, "x, z"), self.at(second, "z, y")),
        )
    }

    fn power(&mut self, word: &Predicate, times: u64) -> Result<Predicate> {
        match times {
            0 => self.empty_word(),
            1 => Ok(word.clone()),
            _ => {
                let half = self.power(word, times / 2)?;
                let even = self.then(&half, &half)?;
                if times.is_multiple_of(2) { Ok(even) } else { self.then(&even, word) }
            }
        }
    }

    /// Any number of `word`, which is `regex` translated: a set of cuts, with a word between each cut and the next.
    fn star(&mut self, regex: &Regex, word: &Predicate) -> Result<Predicate> {
        let body = match regex {
            Regex::Letter(test) => {
                let test = self.test(test)?;
                format!("x <= y & (all1 i: x <= i & i < y => {})", self.at(&test, "i"))
            }
            _ => format!(
                "x <= y & (ex2 C: x in C & y in C & (all1 u, v: x <= u & u < v & v <= y & u in C & v in C \
                 & (all1 i: u < i & i < v => i notin C) => {}))",
                self.at(word, "u, v")
            ),
        };
        self.compose(Over::Word, &[word], body)
    }
}

impl Over {
    fn positions(self) -> &'static str {
        if self == Self::State { "x" } else { "x, y" }
    }
}

fn sign(comparison: Comparison) -> &'static str {
    if comparison == Comparison::Unequal { "~=" } else { comparison.text() }
}

/// `parts` joined by `sign` as a balanced tree, since MONA builds an automaton for each inner node.
fn balanced(sign: &str, parts: &[String]) -> String {
    match parts {
        [] => (sign == "&").to_string(),
        [only] => only.clone(),
        _ => {
            let (left, right) = parts.split_at(parts.len() / 2);
            format!("({} {sign} {})", balanced(sign, left), balanced(sign, right))
        }
    }
}
