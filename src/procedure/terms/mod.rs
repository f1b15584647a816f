//! Whether a term of a set is reached. Short runs are left to the searches that serve any model.

mod algebra;
mod saturation;

use self::algebra::Algebra;
use self::saturation::Saturation;
use super::interface::{Attempt, Procedure, Progress};
use super::known::Known;
use super::problem::Backend;
use super::question::{Finding, Goal, Query, Question, Solution};
use crate::base::budget::Ticks;
use crate::base::{Error, Result};
use crate::engine::Trail;
use crate::evidence::excludes_terms;
use crate::logic::{Claim, Kind};
use crate::model::terms::{Rewriting, TermSet, TreeAutomaton};

/// Looks for a tree automaton that is an inductive invariant.
pub struct TreeInvariants<'a>(pub &'a Rewriting);

struct Search<'a> {
    system: &'a Rewriting,
    bad: &'a TermSet,
    algebra: Option<Algebra<'a>>,
    proof: Option<TreeAutomaton>,
}

/// The set that `question` wants no run to reach.
fn bad_set<'a>(system: &'a Rewriting, question: &Question) -> Option<&'a TermSet> {
    let Question::Reach(Goal::Trace(Query { claim: Claim::Invariant(test), .. })) = question else { return None };
    let Kind::Not(bad) = test.kind() else { return None };
    let Kind::Atom(bad) = bad.kind() else { return None };
    Some(&system.atoms[bad.id.index()])
}

impl Procedure for TreeInvariants<'_> {
    fn backend(&self) -> Backend {
        Backend::Symbolic
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        Some(Box::new(Search { system: self.0, bad: bad_set(self.0, question)?, algebra: None, proof: None }))
    }
}

impl Attempt for Search<'_> {
    fn advance(&mut self, work: Ticks) -> Result<Progress> {
        let (invariant, plan) = if self.system.is_ground() {
            (Saturation::new(self.system)?.reachable, "saturation")
        } else {
            let mut algebra = self.algebra.take().map_or_else(|| Algebra::new(self.system, self.bad, 2), Ok)?;
            match algebra.solve(work)? {
                Some(true) => (algebra.automaton(), "tree-automaton"),
                answer => {
                    let larger = answer.map(|_| Algebra::new(self.system, self.bad, algebra.size + 1)).transpose()?;
                    self.algebra = larger.or(Some(algebra));
                    return Ok(Progress::Open(Known::default()));
                }
            }
        };
        if !excludes_terms(self.system, &invariant, self.bad)? {
            // Saturation is exact, so there is a run. Breadth-first search may find a shorter one than it would.
            return Error::confirm(self.system.is_ground(), "an invariant has a bad term").map(|()| Progress::Retired);
        }
        self.proof = Some(invariant);
        Ok(Progress::Solved(Solution { finding: Finding::Proved, plan, monitor_states: 0 }))
    }

    fn certificate(&self) -> Result<Option<String>> {
        Ok(self.proof.as_ref().map(|proof| proof.text(&self.system.signature, "Invariant")))
    }
}

/// Reads a run of a system with no variables off its saturation. That run need not be a shortest.
pub struct Derivations<'a>(pub &'a Rewriting);

struct Derivation<'a>(&'a Rewriting, &'a TermSet);

impl Procedure for Derivations<'_> {
    fn backend(&self) -> Backend {
        Backend::Symbolic
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        Some(Box::new(Derivation(self.0, bad_set(self.0, question)?)))
    }
}

impl Attempt for Derivation<'_> {
    fn advance(&mut self, _: Ticks) -> Result<Progress> {
        let Self(system, bad) = *self;
        let saturation = Saturation::new(system)?;
        if excludes_terms(system, &saturation.reachable, bad)? {
            return Ok(Progress::Retired);
        }
        let run = saturation.run_into(bad)?;
        let finding = Finding::Found(Some(Trail { may_be_longer: run.len() > 1, ..run.into() }));
        Ok(Progress::Solved(Solution { finding, plan: "saturation", monitor_states: 0 }))
    }
}
