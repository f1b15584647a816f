//! Copying formulas between stores, as they are or with time running backwards.

use super::{Core, Hs, HsNode, Move, Pattern, Test, TestNode};
use crate::base::{Error, HashMap, Result, budget};

impl Core {
    /// A store with the formula that holds on a trace of the reversed model just when `formula` holds on its reverse.
    pub fn mirrored(&self, formula: Hs) -> Result<(Core, Hs)> {
        let mut copier = Copier::new(self, true);
        let mirrored = copier.formula(formula)?;
        Ok((copier.to, mirrored))
    }

    /// A store with `tests` and nothing else, and their ids there.
    pub fn excerpt(&self, tests: &[Test]) -> Result<(Core, Vec<Test>)> {
        let mut copier = Copier::new(self, false);
        let copies = tests.iter().map(|&test| copier.test(test)).collect::<Result<_>>()?;
        Ok((copier.to, copies))
    }
}

struct Copier<'a> {
    from: &'a Core,
    to: Core,
    mirror: bool,
    formulas: HashMap<Hs, Hs>,
    tests: HashMap<Test, Test>,
}

impl<'a> Copier<'a> {
    fn new(from: &'a Core, mirror: bool) -> Self {
        Self { from, to: Core::new(from.strict), mirror, formulas: HashMap::default(), tests: HashMap::default() }
    }

    fn formula(&mut self, formula: Hs) -> Result<Hs> {
        if let Some(copy) = self.formulas.get(&formula.positive()) {
            return Ok(copy.negated_if(formula.is_negated()));
        }
        budget::tick(10)?;
        let (parts, tests) = self.from.parts(formula);
        let parts = parts.into_iter().map(|part| self.formula(part)).collect::<Result<Vec<_>>>()?;
        let tests = tests.into_iter().map(|test| self.test(test)).collect::<Result<Vec<_>>>()?;
        let copy = match (self.from.node(formula), self.mirror) {
            (HsNode::True, _) => Hs::TRUE,
            (HsNode::And(_), _) => self.to.and(parts),
            (HsNode::Iff(..), _) => self.to.iff(parts[0], parts[1]),
            (&HsNode::AtLeast(_, count), _) => self.to.at_least(tests[0], count),
            (HsNode::Reaches(sum, _), true) if !sum.steps.is_empty() => {
                return Err(Error::internal("a reversed model does not know its steps"));
            }
            (HsNode::Reaches(sum, least), _) => {
                let sum = sum.try_map(|weight, test| self.test(test).map(|test| (weight, test)))?;
                self.to.reaches(sum, *least)
            }
            (HsNode::Chop(..), false) => self.to.chop(parts[0], parts[1]),
            (HsNode::Chop(..), true) => self.to.chop(parts[1], parts[0]),
            (HsNode::First(_), false) | (HsNode::Last(_), true) => self.to.first(tests[0]),
            (HsNode::First(_), true) | (HsNode::Last(_), false) => self.to.last(tests[0]),
            (HsNode::Matches(pattern), mirror) => {
                let mut pattern = pattern.try_map(&mut |test| self.test(test))?;
                if mirror {
                    reverse(&mut pattern);
                }
                self.to.intern(HsNode::Matches(pattern))
            }
            (&HsNode::Diamond(to, _), mirror) => self.to.diamond(if mirror { opposite(to) } else { to }, parts[0]),
        };
        self.formulas.insert(formula.positive(), copy);
        Ok(copy.negated_if(formula.is_negated()))
    }

    fn test(&mut self, test: Test) -> Result<Test> {
        if let Some(copy) = self.tests.get(&test.positive()) {
            return Ok(copy.negated_if(test.is_negated()));
        }
        let copy = match (self.from.test_node(test), self.mirror) {
            (leaf @ (TestNode::True | TestNode::Atom(_) | TestNode::Before(_)), _) => {
                Test::new(self.to.tests.intern(leaf.clone()))
            }
            (TestNode::And(parts), _) => {
                let parts = parts.iter().map(|&part| self.test(part)).collect::<Result<Vec<_>>>()?;
                self.to.and_tests(parts)
            }
            (&TestNode::Iff(a, b), _) => {
                let (a, b) = (self.test(a)?, self.test(b)?);
                self.to.iff_tests(a, b)
            }
            (&TestNode::Starts(f), false) | (&TestNode::Ends(f), true) => self.formula(f).map(|f| self.to.starts(f))?,
            (&TestNode::Starts(f), true) | (&TestNode::Ends(f), false) => self.formula(f).map(|f| self.to.ends(f))?,
        };
        self.tests.insert(test.positive(), copy);
        Ok(copy.negated_if(test.is_negated()))
    }
}

fn opposite(to: Move) -> Move {
    match to {
        Move::ToPrefix => Move::ToSuffix,
        Move::ToSuffix => Move::ToPrefix,
        Move::ExtendRight => Move::ExtendLeft,
        Move::ExtendLeft => Move::ExtendRight,
    }
}

fn reverse(pattern: &mut Pattern) {
    match pattern {
        Pattern::Letter(_) => {}
        Pattern::Sequence(parts) | Pattern::Choice(parts) => {
            parts.reverse();
            parts.iter_mut().for_each(reverse);
        }
        Pattern::Repeat(part, ..) => reverse(part),
    }
}
