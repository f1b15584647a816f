//! From a way through a graph to a run. One that is long keeps its calls folded.

use std::sync::Arc;

use num_bigint::BigUint;

use super::graph::{Graph, Way};
use super::paths::{Best, GOAL, Item};
use crate::base::{Call, Derivation, Error, HashMap, Part, Result, budget, with_deep_stack};
use crate::model::words::{Effect, Rules};
use crate::search::Leap;
use crate::solver::automata::Symbol;

/// A state of a pushdown space.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Configuration {
    pub(super) control: u32,
    pub(super) word: Arc<[Symbol]>,
    pub(super) leap: Option<Leap>,
}

impl Configuration {
    pub(super) fn new(control: u32, word: &[Symbol]) -> Self {
        Self { control, word: word.into(), leap: None }
    }
}

/// Steps and calls, each with the control after it.
type Parts = Vec<(Part, u32)>;

/// The steps of a way.
pub struct Steps<'a> {
    rules: &'a Rules,
    parts: Parts,
    /// The calls, each after those that it makes, with how many steps it has.
    calls: Vec<(Parts, BigUint)>,
    /// The last node of the way.
    pub end: u32,
}

/// The word that a way which starts at a source starts in.
pub fn first_word(graph: &Graph, best: &Best) -> Vec<Symbol> {
    let (mut word, mut node, mut rest) = (Vec::new(), best.start, None);
    while let (symbols, Some(source)) = graph.symbols(graph.nodes[node as usize].key.top) {
        word.extend(symbols);
        rest = Some(source);
        let Some(&edge) = best.edges.get(&(node, GOAL)) else { break };
        node = graph.edges[edge as usize].to;
    }
    while let Some(source) = rest.map(|it| &graph.sources[it as usize]).filter(|source| !source.is_first) {
        word.push(source.entries[0].0);
        rest = Some(source.entries[0].1);
    }
    word
}

impl<'a> Steps<'a> {
    pub fn new(graph: &Graph<'a>, best: &Best) -> Result<Self> {
        let mut steps = Self { rules: graph.system.shared.rules(), parts: Vec::new(), calls: Vec::new(), end: 0 };
        (steps.parts, steps.end) =
            with_deep_stack(|| steps.follow(graph, best, (best.start, GOAL), &mut HashMap::default()))?;
        steps.unfold()?;
        Ok(steps)
    }

    fn length(&self, parts: &[(Part, u32)]) -> BigUint {
        let add = |sum, (part, _): &(Part, u32)| match *part {
            Part::Rule(_) => sum + 1u8,
            Part::Call(call) => sum + &self.calls[call as usize].1,
        };
        parts.iter().fold(BigUint::ZERO, add)
    }

    /// `parts` as one, if there are any.
    fn joined(&mut self, parts: Parts) -> Option<(Part, u32)> {
        let &[_, .., (_, control)] = &parts[..] else { return parts.first().copied() };
        let length = self.length(&parts);
        self.calls.push((parts, length));
        Some((Part::Call(self.calls.len() as u32 - 1), control))
    }

    /// The parts of the best way of an item, and its last node.
    fn follow(
        &mut self,
        graph: &Graph,
        best: &Best,
        (mut node, end): Item,
        known: &mut HashMap<Item, Option<(Part, u32)>>,
    ) -> Result<(Parts, u32)> {
        let mut parts = Vec::new();
        while let Some(edge) = best.edges.get(&(node, end)).map(|&edge| graph.edges[edge as usize]) {
            budget::tick(10)?;
            match edge.way {
                Way::Step(rule) => parts.push((Part::Rule(rule), graph.nodes[edge.to as usize].key.mode)),
                Way::Return(exit) => {
                    let call = (graph.nodes[node as usize].callee, exit);
                    if !known.contains_key(&call) {
                        let inner = with_deep_stack(|| self.follow(graph, best, call, known))?.0;
                        known.insert(call, self.joined(inner));
                    }
                    parts.extend(known[&call]);
                }
                Way::Silent | Way::Call => {}
            }
            node = edge.to;
        }
        Ok((parts, node))
    }

    /// Writes out all calls if the run is short, and else the outer ones, as far as a page has room.
    fn unfold(&mut self) -> Result<()> {
        let tuning = budget::tuning();
        let is_short = self.length(&self.parts) <= tuning.longest_listed_run.into();
        while self.parts.iter().any(|part| matches!(part.0, Part::Call(_))) {
            let inner = |part: &(Part, u32)| match part.0 {
                Part::Rule(_) => vec![*part],
                Part::Call(call) => self.calls[call as usize].0.clone(),
            };
            let parts = Vec::from_iter(self.parts.iter().flat_map(inner));
            budget::tick(3 * parts.len())?;
            if !is_short && parts.len() > tuning.parts_of_folded_run {
                break;
            }
            self.parts = parts;
        }
        // The steps that stay in a dead end are none of the model's, so no call may have them.
        let stay = Part::Rule(self.rules.all().len() as u32);
        let (real, kept) =
            (self.parts.iter().take_while(|part| part.0 != stay).count(), tuning.parts_of_folded_run / 2);
        if real > tuning.longest_listed_run.max(2 * kept) {
            let middle = Vec::from_iter(self.parts.drain(kept..real - kept));
            let joined = self.joined(middle);
            self.parts.splice(kept..kept, joined);
        }
        Ok(())
    }

    /// Goes on from the last of `run`.
    pub fn append_to(&self, run: &mut Vec<Configuration>) -> Result<()> {
        let lost = || Error::internal("the steps of a run do not fit together");
        let is_folded = self.parts.iter().any(|part| matches!(part.0, Part::Call(_)));
        let calls = self.calls.iter().filter(|_| is_folded).map(|(parts, _)| parts.iter().map(|part| part.0).collect());
        let derivation = Arc::new(Derivation(calls.collect()));
        let effects = Effect::of_calls(self.rules, &derivation)?.ok_or_else(lost)?;
        for &(part, control) in &self.parts {
            let last = run.last_mut().ok_or_else(lost)?;
            budget::tick(10 + last.word.len() / 4)?;
            let word = match part {
                Part::Rule(rule) => {
                    self.rules.all().get(rule as usize).map(Effect::of).unwrap_or_default().on(&last.word)
                }
                Part::Call(index) => {
                    let (steps, derivation) = (self.calls[index as usize].1.clone(), derivation.clone());
                    last.leap = Some(Leap::Call(Arc::new(Call { after: 0, steps, derivation, index })));
                    effects[index as usize].on(&last.word)
                }
            };
            run.push(Configuration::new(control, &word.ok_or_else(lost)?));
        }
        Ok(())
    }
}

/// The run for a way that starts at a source, and the way's last node.
pub fn run_of(graph: &Graph, best: &Best) -> Result<(Vec<Configuration>, u32)> {
    let mut run = vec![Configuration::new(graph.nodes[best.start as usize].key.mode, &first_word(graph, best))];
    let steps = Steps::new(graph, best)?;
    steps.append_to(&mut run).map(|()| (run, steps.end))
}
