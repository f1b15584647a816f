//! Regexes on the runs of a schema. Its sites times the letters of a regex are a counter program whose one changing
//! counter is the turn, and the states that this reaches say where the regex matches.

use super::super::acceleration::reachable;
use super::graph::{Graph, Spare};
use super::schema::{Position, Schema};
use crate::base::{Result, budget};
use crate::logic::{self, Regex};
use crate::model::counters::{Move, Program};
use crate::solver::arithmetic::Formula;

/// Glushkov's automaton: a state for each letter of a regex, with its repetitions written out.
#[derive(Default)]
struct Letters<'a> {
    tests: Vec<&'a logic::Formula>,
    /// The pairs that may follow each other.
    pairs: Vec<(usize, usize)>,
}

/// The letters that the words of a part start and end with, and whether it has the empty word.
#[derive(Default)]
struct Ends {
    first: Vec<usize>,
    last: Vec<usize>,
    may_be_empty: bool,
}

impl<'a> Letters<'a> {
    fn add(&mut self, regex: &'a Regex) -> Result<Ends> {
        let empty = Ends { may_be_empty: true, ..Ends::default() };
        match regex {
            Regex::Letter(test) => {
                self.tests.push(test);
                Ok(Ends { first: vec![self.tests.len() - 1], last: vec![self.tests.len() - 1], may_be_empty: false })
            }
            Regex::Sequence(parts) => parts.iter().try_fold(empty, |before, part| {
                let after = self.add(part)?;
                self.join(before, after)
            }),
            Regex::Choice(parts) => parts.iter().try_fold(Ends::default(), |mut all, part| {
                let one = self.add(part)?;
                all.first.extend(one.first);
                all.last.extend(one.last);
                Ok(Ends { may_be_empty: all.may_be_empty || one.may_be_empty, ..all })
            }),
            Regex::Repeat(part, least, most) => {
                let copies = most.unwrap_or((*least).max(1));
                (0..copies).try_fold(empty, |before, number| {
                    let copy = self.add(part)?;
                    if most.is_none() && number + 1 == copies {
                        self.link(&copy.last, &copy.first)?;
                    }
                    self.join(before, Ends { may_be_empty: copy.may_be_empty || number >= *least, ..copy })
                })
            }
        }
    }

    fn link(&mut self, from: &[usize], to: &[usize]) -> Result<()> {
        budget::tick(5 + from.len() * to.len())?;
        self.pairs.extend(from.iter().flat_map(|&from| to.iter().map(move |&to| (from, to))));
        Ok(())
    }

    fn join(&mut self, mut before: Ends, mut after: Ends) -> Result<Ends> {
        self.link(&before.last, &after.first)?;
        before.first.extend(after.first.into_iter().filter(|_| before.may_be_empty));
        after.last.extend(before.last.into_iter().filter(|_| after.may_be_empty));
        Ok(Ends { first: before.first, last: after.last, may_be_empty: before.may_be_empty && after.may_be_empty })
    }
}

/// For each site, when `regex` matches from `start` to the turn [`Spare::End`] there.
pub fn matches(graph: &Graph, schema: &Schema, regex: &Regex, start: &Position) -> Result<Vec<Formula>> {
    let (mut letters, end) = (Letters::default(), graph.spare(Spare::End));
    let Ends { first, last, .. } = letters.add(regex)?;
    let location = |site: usize, letter: usize| site * letters.tests.len() + letter;
    let passes = |letter: usize, at: &Position| {
        Ok::<_, crate::base::Error>(schema.at(&graph.test(letters.tests[letter], schema, at.site)?, at))
    };
    let never = (Formula::constant(false), Formula::constant(false));
    let (mut sites, mut edges) = (vec![never; location(schema.sites.len(), 0)], Vec::new());
    for letter in first {
        sites[location(start.site, letter)].0 =
            schema.has(start) & Formula::equal(end, &start.turn) & passes(letter, start)?;
    }
    for site in 0..schema.sites.len() {
        for (is_next, next) in schema.successors(site, end) {
            for &(before, after) in &letters.pairs {
                let (from, to, guard) =
                    (location(site, before), location(next.site, after), &is_next & passes(after, &next)?);
                edges.push(Move { from, to, guard, updates: vec![(end, next.turn.clone())], origin: None });
            }
        }
    }
    let formulas = edges.iter().map(|edge| &edge.guard).chain(sites.iter().map(|site| &site.0));
    let greatest = formulas.filter_map(|formula| formula.variables().pop_last()).fold(end, Ord::max);
    let reached = reachable(&Program::new(vec![false; greatest.index() + 1], sites, edges)?)?;
    let ends_at = |site| Formula::any(last.iter().map(|&letter| reached[location(site, letter)].clone()));
    Ok((0..schema.sites.len()).map(ends_at).collect())
}
