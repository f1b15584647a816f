//! The reading that a newcomer expects of `!p` and `p | q`.
//!
//! On an interval a proposition must hold throughout, so `!p` says that some state lacks p, and `p | q` that one of the
//! two holds in all states. Read state by state, they are `all(!p)` and `all(p | q)`.

use crate::base::{HashMap, HashSet, Result, budget};
use crate::engine::Answer;
use crate::evidence::quote_up_to;
use crate::logic::{Formula, Kind, Which};

/// How many of the tests a message names, and how many characters of each.
const MOST_NAMED: usize = 3;
const LONGEST_QUOTE: usize = 200;

/// An HS formula with each Boolean combination of atoms read state by state.
pub(super) struct StateByState {
    pub formula: Formula,
    /// Each `all(...)` that was put in.
    tests: Vec<Formula>,
}

/// What a subformula is made of.
#[derive(Clone)]
enum Makeup {
    /// Atoms and `&`, on which the two readings agree.
    Conjunction,
    /// Atoms and any connectives.
    Test,
    /// More than that. It comes with its reading, if that differs.
    Interval(Option<Formula>),
}

#[derive(Default)]
struct Rewriter {
    known: HashMap<usize, Makeup>,
    tests: Vec<Formula>,
}

impl StateByState {
    /// That reading of `formula`, unless it is plainly the same.
    pub fn of(formula: &Formula) -> Result<Option<Self>> {
        let mut rewriter = Rewriter::default();
        let reading = rewriter.makeup(formula).map(|makeup| rewriter.reading(formula, makeup))?;
        Ok(reading.map(|formula| Self { formula, tests: rewriter.tests }))
    }

    /// The warning that the answer is `written` as the formula stands, and `read` in this reading.
    pub fn message(&self, written: &Answer, read: &Answer, is_invariant: bool) -> String {
        let mut seen = HashSet::default();
        let quoted = self.tests.iter().map(|all| [all, all.parts()[0]].map(|it| quote_up_to(it, LONGEST_QUOTE)));
        let mut changes =
            quoted.filter(|pair| seen.insert(pair.clone())).map(|[all, test]| format!("{all} for {test}"));
        let named = Vec::from_iter(changes.by_ref().take(MOST_NAMED)).join(", ");
        let rest = if changes.next().is_some() { ", and so on" } else { "" };
        format!(
            "as written it {}, since a proposition must hold throughout an interval; read state by state it {}: write {named}{rest}{}",
            says(written),
            says(read),
            if is_invariant { ", or make it an `invariant`" } else { "" }
        )
    }
}

fn says(answer: &Answer) -> String {
    match answer {
        Answer::Holds => "holds".into(),
        Answer::Fails => "fails".into(),
        Answer::Value(value) => format!("is {value}"),
        Answer::Large(value) => format!("is {value}"),
        Answer::Unbounded => "is unbounded".into(),
        Answer::NoValue => "has no value".into(),
        Answer::Unknown(_) => "is unknown".into(),
    }
}

impl Rewriter {
    /// The reading of `formula` where it stands for an interval, if that differs.
    fn reading(&mut self, formula: &Formula, makeup: Makeup) -> Option<Formula> {
        match makeup {
            Makeup::Conjunction => None,
            Makeup::Interval(reading) => reading,
            Makeup::Test => {
                self.tests.push(Formula::new(Kind::States(Which::All, formula.clone()), formula.span().clone()));
                self.tests.last().cloned()
            }
        }
    }

    fn makeup(&mut self, formula: &Formula) -> Result<Makeup> {
        let is_shared = formula.is_shared();
        if is_shared && let Some(known) = self.known.get(&formula.id()) {
            return Ok(known.clone());
        }
        budget::tick(5)?;
        let has_intervals = formula.is_boolean()
            || matches!(formula.kind(), Kind::Modal(..) | Kind::Everywhere(_) | Kind::Chop(_) | Kind::Quantified(..));
        let parts = if has_intervals { formula.parts() } else { Default::default() };
        let makeups = parts.iter().map(|part| self.makeup(part)).collect::<Result<Vec<_>>>()?;
        let is_conjunction = matches!(formula.kind(), Kind::Const(_) | Kind::Atom(_) | Kind::And(_) | Kind::Macro(..));
        let makeup = if !formula.is_boolean() || makeups.iter().any(|it| matches!(it, Makeup::Interval(_))) {
            Makeup::Interval(self.rebuilt(formula, parts.into_iter().cloned().zip(makeups).collect()))
        } else if is_conjunction && makeups.iter().all(|it| matches!(it, Makeup::Conjunction)) {
            Makeup::Conjunction
        } else {
            Makeup::Test
        };
        self.known.extend(is_shared.then(|| (formula.id(), makeup.clone())));
        Ok(makeup)
    }

    /// `formula` over the readings of its `parts`, if any differs.
    fn rebuilt(&mut self, formula: &Formula, mut parts: Vec<(Formula, Makeup)>) -> Option<Formula> {
        let is_test = |(_, makeup): &mut (Formula, Makeup)| !matches!(makeup, Makeup::Interval(_));
        let is_disjunction = matches!(formula.kind(), Kind::Or(_));
        // In `p | q | len > 3`, the atoms make one test.
        if is_disjunction && parts.iter_mut().map(is_test).filter(|&it| it).count() > 1 {
            let tests = parts.extract_if(.., is_test).map(|(test, _)| test).collect();
            parts.insert(0, (Formula::new(Kind::Or(tests), formula.span().clone()), Makeup::Test));
        }
        let readings = Vec::from_iter(parts.iter().map(|(part, makeup)| self.reading(part, makeup.clone())));
        readings.iter().flatten().next()?;
        let mut readings = readings.into_iter().zip(parts).map(|(reading, (part, _))| reading.unwrap_or(part));
        Some(match is_disjunction {
            true => Formula::new(Kind::Or(readings.collect()), formula.span().clone()),
            false => formula.map_parts(|part| readings.next().unwrap_or_else(|| part.clone())),
        })
    }
}
