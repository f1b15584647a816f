//! The reachable terms of a system whose rules have no variables. They are a regular set (Brainerd, 1969).

use crate::base::{Error, Interner, Result, State, budget};
use crate::model::terms::{Edge, Node, Rewriting, TermSet, TreeAutomaton};

/// The automaton of the initial terms, in which each state that reads the left of a rule reads its right too.
pub struct Saturation<'a> {
    system: &'a Rewriting,
    pub reachable: TreeAutomaton,
    /// For each edge, the index of the rule that added it. It is the root of that rule's right.
    causes: Vec<Option<usize>>,
}

impl<'a> Saturation<'a> {
    pub fn new(system: &'a Rewriting) -> Result<Self> {
        let (mut reachable, mut known, mut roots) = (system.initial.clone(), Interner::default(), Vec::new());
        for rule in &system.rules {
            let state = reachable.add_term(&system.signature, &rule.right, (system.initial.states(), &mut known))?;
            budget::tick(reachable.edges.len() / 4)?;
            roots.extend(reachable.edges.iter().rfind(|edge| edge.target == state).cloned());
        }
        let (mut edges, mut has_grown) = (Interner::from_iter(reachable.edges.clone()), true);
        reachable.edges = edges.values().to_vec();
        let mut causes = vec![None; reachable.edges.len()];
        while std::mem::take(&mut has_grown) {
            for (index, (rule, root)) in system.rules.iter().zip(&roots).enumerate() {
                for target in reachable.run(&system.signature, &rule.left, &[])?.ones() {
                    budget::tick(10)?;
                    let edge = Edge { target, ..root.clone() };
                    if edges.intern(edge.clone()) == reachable.edges.len() {
                        reachable.edges.push(edge);
                        causes.push(Some(index));
                        has_grown = true;
                    }
                }
            }
        }
        Ok(Self { system, reachable, causes })
    }

    /// A run to a term of `bad`, which has a reachable one. Each step back trades an added edge for older ones.
    pub fn run_into(&self, bad: &TermSet) -> Result<Vec<State>> {
        let (last, edges) = (self.system.term_of(bad, &self.reachable)?, &self.reachable.edges);
        let mut reading = self.reading(&last, |state| self.reachable.accepting[state], edges.len())?;
        let mut run = vec![Node::state(&last)];
        // The last added edge has none below it, so it reads just the right of its rule.
        while let Some((at, rule)) = (0..reading.len()).rev().find_map(|at| Some((at, self.causes[reading[at]]?))) {
            let (rule, edge) = (&self.system.rules[rule], reading[at]);
            let left = self.reading(&rule.left, |state| state == edges[edge].target, edge)?;
            reading.splice(at..at + rule.right.len(), left);
            budget::tick(10 + 2 * reading.len())?;
            run.push(Node::state(&Vec::from_iter(reading.iter().map(|&edge| Node::Symbol(edges[edge].symbol)))));
        }
        run.reverse();
        Ok(run)
    }

    /// For each place in `term` the index of an edge before `end`, such that they lead to a state that `is_goal`.
    fn reading(&self, term: &[Node], is_goal: impl Fn(usize) -> bool, end: usize) -> Result<Vec<usize>> {
        let edges = &self.reachable.edges[..end];
        // For each place, the edges that can read the subterm there. The first place comes last.
        let mut options = Vec::<Vec<usize>>::new();
        self.system.signature.fold(term, |node, arguments: Vec<usize>| {
            budget::tick(edges.len())?;
            let reads = |(&state, &place): (&usize, &usize)| options[place].iter().any(|&it| edges[it].target == state);
            let fits =
                |edge: &Edge| Node::Symbol(edge.symbol) == node && edge.arguments.iter().zip(&arguments).all(reads);
            options.push((0..end).filter(|&index| fits(&edges[index])).collect());
            Ok(options.len() - 1)
        })?;
        let mut wanted = Vec::new();
        let oldest = |options: &Vec<usize>| {
            let state = wanted.pop();
            let leads_there =
                |&index: &usize| state.map_or(is_goal(edges[index].target), |it| it == edges[index].target);
            let index = options.iter().copied().find(leads_there)?;
            wanted.extend(edges[index].arguments.iter().rev().copied());
            Some(index)
        };
        let reading: Option<_> = options.iter().rev().map(oldest).collect();
        reading.ok_or_else(|| Error::internal("saturation added an edge for no reason"))
    }
}
