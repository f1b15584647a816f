//! A property of intervals as a search among all the intervals of a run.

use super::tally::Aim;
use super::weights::{Weight, Weights};
use crate::base::{AtomId, Error, HashMap, Result, Span};
use crate::logic::core::{Core, Hs, HsNode, Test, TestNode};
use crate::logic::{
    Atom, Claim, Comparison, Expect, Extremum, Formula, Kind, MAX_NUMBER, Measure, Modality, Objective, Quantifier,
    Rational, Relation, Which,
};
use crate::model::Log;

/// The atom of the first state of a run. The ids below it stand for what the core has no formula for.
pub const ORIGIN: AtomId = AtomId::new(u32::MAX as usize);

/// A comparison that the core cannot hold.
#[derive(Clone, Debug)]
pub enum Opaque {
    /// At least so many states pass the test.
    AtLeast(Test, i64),
    /// The measure is above the number.
    Above(Weights<Test>, i128),
}

/// What a bound is of, with the sign that makes it a `max`.
pub struct Goal {
    pub sign: i128,
    pub constant: i128,
    pub divisor: Option<Weights<Test>>,
    /// What `expect` allows at most, and whether it allows just that too.
    pub limit: Option<(Rational, bool)>,
}

/// The intervals that refute a claim, show it, or are measured.
pub struct Search {
    pub core: Core,
    pub sought: Hs,
    /// Which of the intervals that end at one position is to be taken: the one with the most of this.
    pub weights: Weights<Test>,
    pub goal: Option<Goal>,
    pub aim: Aim,
    opaque: Vec<Opaque>,
    span: Span,
    /// What each [`Formula::id`] became. The formula is kept so that its id is not used again.
    rewritten: HashMap<usize, (Formula, Formula)>,
}

impl Search {
    /// The search for `claim` on `log`. If it `lists`, it is for every violation, or each interval past what is expected.
    pub fn new(log: &Log, claim: &Claim, expect: Option<Expect>, strict: bool, lists: bool) -> Result<Self> {
        let formula = claim.formula().ok_or_else(|| Error::internal("a claim has no formula"))?;
        let lists = lists && !matches!(claim, Claim::Possible(_));
        let mut it = Self {
            core: Core::new(strict),
            sought: Hs::TRUE,
            weights: Weights(vec![Weight { test: Test::TRUE, each: if lists { 1 } else { -1 }, last: 0 }]),
            goal: None,
            aim: Aim { is_greatest: false, listed_above: lists.then_some(i128::MIN / 2) },
            opaque: Vec::new(),
            span: formula.span().clone(),
            rewritten: HashMap::default(),
        };
        let sought = match claim {
            Claim::Hs(_) => {
                let parts = formula.conjuncts().into_iter().map(|part| it.violation(part)).collect::<Result<_>>()?;
                it.make(Kind::Or(parts))
            }
            Claim::Invariant(_) => {
                let step = log.has_step().filter(|_| formula.is_on_step()).map(|atom| it.atom(atom));
                let broken = it.not(formula.clone());
                let broken = it.make(Kind::And(step.into_iter().chain([broken]).collect()));
                let last = Kind::States(Which::Last, it.rewrite(&broken)?);
                it.make(Kind::And(vec![it.make(last), it.make(Kind::Len(Comparison::Equal, 1))]))
            }
            Claim::Bound { extremum, objective, .. } => {
                let qualifies = it.aim_at(*extremum, objective, expect.filter(|_| lists))?;
                let when = it.rewrite(formula)?;
                it.make(Kind::And(vec![when, qualifies]))
            }
            _ => it.rewrite(formula)?,
        };
        it.sought = it.core.lower(&sought)?;
        // Without a `when`, a value is that of any state, be it an interval or not.
        let is_any_value = matches!(claim, Claim::Bound { objective: Objective::Value(_), when, .. } if matches!(when.kind(), Kind::Const(true)));
        if !is_any_value && !matches!(claim, Claim::Invariant(_)) {
            it.sought = it.core.interval(it.sought);
        }
        Ok(it)
    }

    /// What `formula` stands for, if it is a count that the core cannot hold, or one that it can.
    pub fn comparison(&self, formula: Hs) -> Option<Opaque> {
        let &HsNode::AtLeast(test, least) = self.core.node(formula) else { return None };
        let own = if let TestNode::Atom(atom) = self.core.test_node(test) { self.opaque_of(*atom) } else { None };
        Some(own.cloned().unwrap_or(Opaque::AtLeast(test, least.into())))
    }

    /// What `atom` stands for, if it is none of the log's.
    pub fn opaque_of(&self, atom: AtomId) -> Option<&Opaque> {
        self.opaque.get((ORIGIN.index() - atom.index()).checked_sub(1)?)
    }

    /// A test that nothing else is, for `comparison`.
    pub fn stand_in(&mut self, comparison: Opaque) -> Formula {
        self.opaque.push(comparison);
        self.atom(AtomId::new(ORIGIN.index() - self.opaque.len()))
    }

    /// The intervals that are to blame if `formula`, which is no conjunction, fails on an initial one.
    fn violation(&mut self, formula: &Formula) -> Result<Formula> {
        const SUFFIXES: Modality =
            Modality { quantifier: Quantifier::Forall, relation: Relation::E, inverse: false, times: 1 };
        let initial = self.make(Kind::States(Which::First, self.atom(ORIGIN)));
        let (place, broken) = match formula.kind() {
            Kind::Everywhere(body) => (self.make(Kind::Const(true)), body),
            Kind::Modal(SUFFIXES, body) => (self.not(initial), body),
            _ => (initial, formula),
        };
        let broken = self.rewrite(broken)?;
        Ok(self.make(Kind::And(vec![place, self.not(broken)])))
    }

    /// Makes it the search for a bound, and gives what an interval needs to have a value.
    fn aim_at(&mut self, extremum: Extremum, objective: &Objective, expect: Option<Expect>) -> Result<Formula> {
        let (mut constant, mut divisor, mut qualifies) = (0, None, self.make(Kind::Const(true)));
        match objective {
            Objective::Measure(measure) => (self.weights, constant) = (self.weights_of(measure)?.0, measure.constant),
            Objective::Ratio(above, below) => {
                (self.weights, constant) = (self.weights_of(above)?.0, above.constant);
                (divisor, qualifies) = (Some(self.weights_of(below)?.0), self.measure_above(below, 0)?);
            }
            Objective::Value(number) => {
                let bit = |(weight, bit): &(i64, _)| {
                    Ok(Weight { test: self.core.lower_test(bit)?, each: 0, last: (*weight).into() })
                };
                self.weights = Weights(number.bits.iter().map(bit).collect::<Result<_>>()?);
                qualifies = self.make(Kind::States(Which::Last, Log::has_value(number)));
            }
        }
        let sign = if extremum == Extremum::Max { 1 } else { -1 };
        if extremum == Extremum::Min {
            self.weights = self.weights.negated();
        }
        let limit = match (expect, extremum) {
            (Some(Expect::Value(Comparison::Less, limit)), Extremum::Max) => Some((limit, false)),
            (Some(Expect::Value(Comparison::Greater, limit)), Extremum::Min) => Some((-limit, false)),
            (
                Some(Expect::Value(Comparison::AtMost | Comparison::Equal, limit) | Expect::Range(_, limit)),
                Extremum::Max,
            ) => Some((limit, true)),
            (
                Some(Expect::Value(Comparison::AtLeast | Comparison::Equal, limit) | Expect::Range(limit, _)),
                Extremum::Min,
            ) => Some((-limit, true)),
            _ => None,
        };
        let constant = sign * i128::from(constant);
        let most = |(limit, is_allowed): (Rational, bool)| {
            if is_allowed { limit.floor().to_integer() } else { limit.ceil().to_integer() - 1 }
        };
        let listed_above = limit.filter(|_| divisor.is_none()).map(|limit| i128::from(most(limit)) - constant);
        (self.aim, self.goal) =
            (Aim { is_greatest: true, listed_above }, Some(Goal { sign, constant, divisor, limit }));
        Ok(qualifies)
    }

    /// The weights of `measure`, one for each test, with those tests.
    fn weights_of(&mut self, measure: &Measure) -> Result<(Weights<Test>, Vec<Formula>)> {
        let mut found = Vec::<(Weight<Test>, Formula)>::new();
        for gain in measure.gains() {
            let formula = gain.test.cloned().unwrap_or_else(|| self.make(Kind::Const(true)));
            let test = self.rewrite(&formula).and_then(|test| self.core.lower_test(&test))?;
            // No step leaves the last state of an interval.
            let (each, last) = (gain.weight.into(), if gain.on_step { -i128::from(gain.weight) } else { 0 });
            match found.iter_mut().find(|(weight, _)| weight.test == test) {
                Some((weight, _)) => (weight.each, weight.last) = (weight.each + each, weight.last + last),
                None => found.push((Weight { test, each, last }, formula)),
            }
        }
        let (weights, tests) = found.into_iter().filter(|(it, _)| it.each != 0 || it.last != 0).unzip();
        Ok((Weights(weights), tests))
    }

    /// `formula` with no atom that is marked as one of steps, and with no comparison but `count(b) >= n`.
    fn rewrite(&mut self, formula: &Formula) -> Result<Formula> {
        if let Some((_, known)) = self.rewritten.get(&formula.id()) {
            return Ok(known.clone());
        }
        let rewritten = match formula.kind() {
            Kind::Atom(atom) => self.atom(atom.id),
            Kind::States(which @ (Which::All | Which::Some | Which::None), test) if test.is_on_step() => {
                let some =
                    self.at_least(&if *which == Which::All { self.not(test.clone()) } else { test.clone() }, 1)?;
                if *which == Which::Some { some } else { self.not(some) }
            }
            Kind::Count(test, comparison, bound) if test.is_on_step() => {
                self.compare(*comparison, |it, floor| it.at_least(test, i128::from(*bound) + floor + 1))?
            }
            Kind::Compare(measure, comparison) => {
                self.compare(*comparison, |it, floor| it.measure_above(measure, floor))?
            }
            _ => {
                let mut parts =
                    formula.parts().into_iter().map(|part| self.rewrite(part)).collect::<Result<Vec<_>>>()?.into_iter();
                formula.map_parts(|part| parts.next().unwrap_or_else(|| part.clone()))
            }
        };
        self.rewritten.insert(formula.id(), (formula.clone(), rewritten.clone()));
        Ok(rewritten)
    }

    /// A comparison with 0 of a number, given the formula for its being `above` another.
    fn compare(
        &mut self,
        comparison: Comparison,
        above: impl Fn(&mut Self, i128) -> Result<Formula>,
    ) -> Result<Formula> {
        let (reached, passed) = (above(self, -1)?, above(self, 0)?);
        Ok(match comparison {
            Comparison::Less => self.not(reached),
            Comparison::AtMost => self.not(passed),
            Comparison::AtLeast => reached,
            Comparison::Greater => passed,
            Comparison::Equal => self.make(Kind::And(vec![reached, self.not(passed)])),
            Comparison::Unequal => self.make(Kind::Implies(reached, passed)),
        })
    }

    fn measure_above(&mut self, measure: &Measure, floor: i128) -> Result<Formula> {
        let ((weights, tests), floor) = (self.weights_of(measure)?, floor - i128::from(measure.constant));
        let is_count = |it: &Weight<Test>| it.each != 0 && it.last == if tests[0].is_on_step() { -it.each } else { 0 };
        match weights.0[..] {
            [] => Ok(self.make(Kind::Const(floor < 0))),
            [only] if is_count(&only) && only.each > 0 => self.at_least(&tests[0], floor.div_euclid(only.each) + 1),
            [only] if is_count(&only) => {
                self.at_least(&tests[0], (-floor - 1).div_euclid(-only.each) + 1).map(|it| self.not(it))
            }
            _ => Ok(self.opaque(Opaque::Above(weights, floor))),
        }
    }

    /// At least so many states pass `test`, or if it speaks of steps, so many but for the last.
    fn at_least(&mut self, test: &Formula, least: i128) -> Result<Formula> {
        let plain = self.rewrite(test)?;
        let lowered = self.core.lower_test(&plain)?;
        let mut count = |least: i128| match least {
            ..=0 => self.make(Kind::Const(true)),
            _ if least <= MAX_NUMBER.into() => self.make(Kind::Count(plain.clone(), Comparison::AtLeast, least as u32)),
            _ => self.opaque(Opaque::AtLeast(lowered, least.try_into().unwrap_or(i64::MAX))),
        };
        if !test.is_on_step() {
            return Ok(count(least));
        }
        let (reached, passed) = (count(least), count(least + 1));
        let last = self.make(Kind::States(Which::Last, plain));
        let without = self.make(Kind::And(vec![self.not(last.clone()), reached]));
        Ok(self.make(Kind::Or(vec![self.make(Kind::And(vec![last, passed])), without])))
    }

    /// A formula that stands for `comparison`, and that the core leaves as it is.
    fn opaque(&mut self, comparison: Opaque) -> Formula {
        let test = self.stand_in(comparison);
        self.make(Kind::Count(test, Comparison::AtLeast, 2))
    }

    fn atom(&self, id: AtomId) -> Formula {
        self.make(Kind::Atom(Atom::named(id, "")))
    }

    fn not(&self, formula: Formula) -> Formula {
        self.make(Kind::Not(formula))
    }

    fn make(&self, kind: Kind) -> Formula {
        Formula::new(kind, self.span.clone())
    }
}
