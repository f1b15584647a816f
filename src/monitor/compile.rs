//! From core formulas to terms, innermost first. It needs no state space: what lies outside the trace is left to the
//! [`Surroundings`].

use super::step::Monitor;
use super::term::{Probe, Term, Terms};
use crate::base::{AtomId, HashMap, Result, budget};
use crate::logic::core::{Core, Hs, HsNode, Move, Sum, Test, TestNode};

/// What has been compiled.
#[derive(Default)]
pub struct Compiled {
    /// By unsigned test.
    pub probes: HashMap<Test, Probe>,
    terms: HashMap<Hs, Term>,
}

/// What a monitor runs in: it gives the probes their meaning, and answers the modalities that leave the trace.
pub trait Surroundings {
    /// The formulas.
    fn core(&self) -> &Core;
    /// The monitor that is being built.
    fn monitor(&mut self) -> &mut Monitor;
    /// What has been compiled into it.
    fn compiled(&mut self) -> &mut Compiled;

    /// The states where `atom` holds.
    fn atom(&mut self, atom: AtomId) -> Result<Probe>;
    /// The states that are entered from where `atom` holds.
    fn after(&mut self, atom: AtomId) -> Result<Probe>;
    /// The states in all of `parts`.
    fn all_of(&mut self, parts: &[Probe]) -> Result<Probe>;
    /// For `<A>`: the states where an interval starts that satisfies `formula`.
    fn starts(&mut self, formula: Hs) -> Result<Probe>;
    /// For `<~A>`: the states where an interval ends that satisfies `formula`.
    fn ends(&mut self, formula: Hs) -> Result<Probe>;
    /// For `<~B>`: the term for the words that can go on to one of `term`.
    fn extended(&mut self, term: Term) -> Result<Term>;
    /// For `<~E>`: what may be left of a copy of `term` that started earlier, each with the states where it may be.
    fn earlier_copies(&mut self, term: Term) -> Result<Vec<(Probe, Term)>>;

    /// A term with the words of `term` and fewer derivatives. A modality runs many copies, which merge only if it is minimal.
    fn reduced(&mut self, term: Term) -> Result<Term> {
        Ok(term)
    }

    /// The term for the words with a suffix in `term`, which is [`Self::reduced`].
    fn reduced_suffix(&mut self, term: Term) -> Result<Term> {
        Ok(self.terms().suffix(term))
    }

    /// Whether a state other than the first may add less than 0 to `sum`, and whether more.
    fn signs(&mut self, sum: &Sum) -> Result<[bool; 2]> {
        Ok([-1, 1].map(|sign| sum.summands().any(|(weight, _)| weight.signum() == sign)))
    }

    /// Says that a term would be settled early by knowing that every later state is in `probe`.
    fn would_settle(&mut self, _probe: Probe) -> Result<()> {
        Ok(())
    }

    /// The store of monitor states.
    fn terms(&mut self) -> &mut Terms {
        &mut self.monitor().terms
    }

    /// The probe for `test`.
    fn probe(&mut self, test: Test) -> Result<Probe> {
        if let Some(probe) = self.compiled().probes.get(&test.positive()) {
            return Ok(probe.negated_if(test.is_negated()));
        }
        let probe = match self.core().test_node(test).clone() {
            TestNode::True => Probe::TRUE,
            TestNode::Atom(atom) => self.atom(atom)?,
            TestNode::Before(atom) => self.after(atom)?,
            TestNode::And(parts) => {
                let parts = parts.iter().map(|&part| self.probe(part)).collect::<Result<Vec<_>>>()?;
                self.all_of(&parts)?
            }
            TestNode::Iff(a, b) => {
                let (a, b) = (self.probe(a)?, self.probe(b)?);
                let differences = [!self.all_of(&[a, !b])?, !self.all_of(&[!a, b])?];
                self.all_of(&differences)?
            }
            TestNode::Starts(formula) => self.starts(formula)?,
            TestNode::Ends(formula) => self.ends(formula)?,
        };
        self.compiled().probes.insert(test.positive(), probe);
        Ok(probe.negated_if(test.is_negated()))
    }

    /// The monitor for `formula`, before it has read a state.
    fn term(&mut self, formula: Hs) -> Result<Term> {
        if let Some(term) = self.compiled().terms.get(&formula.positive()) {
            return Ok(term.negated_if(formula.is_negated()));
        }
        budget::tick(10)?;
        let term = match self.core().node(formula).clone() {
            HsNode::True => Term::TRUE,
            HsNode::And(parts) => {
                let parts = parts.iter().map(|&part| self.term(part)).collect::<Result<Vec<_>>>()?;
                self.terms().and(&parts)
            }
            HsNode::Iff(a, b) => {
                let (a, b) = (self.term(a)?, self.term(b)?);
                self.terms().iff(a, b)
            }
            HsNode::AtLeast(test, count) => {
                let probe = self.probe(test)?;
                self.would_settle(!probe)?;
                self.terms().at_least(probe, count)
            }
            HsNode::Reaches(sum, least) => {
                let later = sum.summands().map(|&(weight, test)| Ok((weight, self.probe(test)?)));
                let (later, signs) = (later.collect::<Result<Vec<_>>>()?, self.signs(&sum)?);
                self.terms().reaching([later[..sum.states.len()].to_vec(), later], signs, least)
            }
            HsNode::Chop(before, after) => {
                let (before, after) = (self.term(before)?, self.term(after)?);
                let (before, after) = (self.reduced(before)?, self.reduced(after)?);
                self.terms().chop(before, after)
            }
            HsNode::First(test) => self.probe(test).map(|probe| self.terms().first(probe))?,
            HsNode::Last(test) => {
                let probe = self.probe(test)?;
                self.would_settle(probe)?;
                self.would_settle(!probe)?;
                self.terms().last(probe)
            }
            HsNode::Matches(pattern) => {
                let pattern = pattern.try_map(&mut |test| self.probe(test))?;
                self.monitor().regex(&pattern)?
            }
            HsNode::Diamond(to, part) => {
                let part = self.term(part).and_then(|part| self.reduced(part))?;
                diamond(self, to, part)?
            }
        };
        self.compiled().terms.insert(formula.positive(), term);
        Ok(term.negated_if(formula.is_negated()))
    }
}

fn diamond(around: &mut (impl Surroundings + ?Sized), to: Move, part: Term) -> Result<Term> {
    match to {
        Move::ToPrefix => Ok(around.terms().prefix(part)),
        Move::ToSuffix => around.reduced_suffix(part).map(|suffix| around.terms().skip(suffix)),
        Move::ExtendRight => around.extended(part),
        Move::ExtendLeft => {
            let (copies, terms) = (around.earlier_copies(part)?, around.terms());
            let guarded = |(states, copy)| {
                let guard = terms.first(states);
                terms.and(&[guard, copy])
            };
            let guarded = Vec::from_iter(copies.into_iter().map(guarded));
            Ok(terms.or(&guarded))
        }
    }
}
