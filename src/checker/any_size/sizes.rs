//! The search of one size after another, by ordinary checks.

use std::sync::Arc;

use super::families::Family;
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Error, HashMap, Result, Source, Stop, Warning, WarningKind};
use crate::checker::check::check_all;
use crate::checker::options::Options;
use crate::checker::outcome::{Outcome, Report};
use crate::engine::Answer;
use crate::logic::{Claim, Extremum, Formula, Kind, Property, Spec};
use crate::model::smv::Setting;
use crate::model::{Model, Value};
use crate::procedure::Finding;

/// So many of the least sizes are kept for the next property. An error in reading a later one is taken for a limit.
const KEPT_SIZES: i64 = 16;
/// How many sizes are searched.
const MAX_SIZES: i64 = 256;

/// Reads the model and its properties with some constants set.
pub(super) type Reader<'a> = &'a dyn Fn(&[Setting]) -> Result<(Model, Spec)>;

/// The models of the sizes.
pub(super) struct Models<'a> {
    read: Reader<'a>,
    settings: &'a [Setting],
    /// The constant that is the size, and its least value.
    pub name: &'a str,
    pub least: i64,
    kept: HashMap<i64, (Arc<Model>, Spec)>,
}

/// The check of one family at one size.
pub(super) struct Checked {
    pub size: i64,
    pub model: Arc<Model>,
    /// It has the worst outcome alone, if the family has a member at this size.
    pub report: Report,
}

/// How a try at a size ends.
pub(super) enum Try {
    Done(Box<Checked>),
    /// It needs more work.
    Cut,
    /// Neither it nor a later size can be checked, for this reason.
    Beyond(String),
}

impl<'a> Models<'a> {
    pub fn new(read: Reader<'a>, settings: &'a [Setting], name: &'a str, least: i64) -> Self {
        Self { read, settings, name, least, kept: HashMap::default() }
    }

    /// The settings of one size, or with none of all.
    pub fn settings(&self, size: Option<i64>) -> Vec<Setting> {
        let value = size.map_or_else(|| Value::Text(format!("{}..", self.least)), Value::Integer);
        let set = |it: &Setting| Setting {
            value: if it.name == self.name { &value } else { &it.value }.clone(),
            ..it.clone()
        };
        self.settings.iter().map(set).collect()
    }

    pub fn at(&mut self, size: i64) -> Result<(Arc<Model>, Spec)> {
        if let Some(known) = self.kept.get(&size) {
            return Ok(known.clone());
        }
        let read = (self.read)(&self.settings(Some(size))).map(|(model, spec)| (Arc::new(model), spec))?;
        self.kept.extend((size < self.least + KEPT_SIZES).then(|| (size, read.clone())));
        Ok(read)
    }

    /// Checks the members of `family` at `size` within `work`. With none, it looks only for faults and dead ends.
    pub fn check(&mut self, size: i64, family: Option<&Family>, work: Ticks, options: &Options) -> Result<Try> {
        let (model, mut spec) = match self.at(size) {
            _ if size == self.least + MAX_SIZES => {
                return Ok(Try::Beyond(format!("only {MAX_SIZES} sizes are searched")));
            }
            Err(Error::Input(diagnostic)) if size >= self.least + KEPT_SIZES => {
                return Ok(Try::Beyond(diagnostic.message));
            }
            Err(error @ Error::Input(_)) => {
                let report = Report { error: Some(error), ..Report::default() };
                return Ok(Try::Done(Box::new(Checked { size, model: self.at(self.least)?.0, report })));
            }
            read => read?,
        };
        // A comparison that the range of an index or a count settles at one size may well matter at the next.
        let is_constant = |warning: &Warning| warning.kind == WarningKind::ConstantComparison;
        if spec.warnings.iter().any(is_constant) {
            let other = self.at(self.least + i64::from(size == self.least)).map(|it| it.1.warnings).unwrap_or_default();
            spec.warnings.retain(|own| !is_constant(own) || other.iter().any(|other| other.message == own.message));
        }
        spec.retain(|property| family.is_some_and(|family| family.has(property)));
        let has_members = !spec.properties.is_empty();
        spec.properties.extend((!has_members).then(|| {
            let span = Source::new(self.name, "").span(0..0);
            let claim = Claim::Invariant(Formula::new(Kind::Const(true), span.clone()));
            Property { name: "true".into(), span, claim, expect: None, bindings: Vec::new() }
        }));
        // The members are concluded side by side, off this clock.
        budget::tick(spec.properties.len() * tuning().member_work * (1 + size - self.least) as usize)?;
        let start = budget::clock();
        let mut report = match budget::within(work, || check_all(&model, &spec, options, &mut |_| {})) {
            Ok(Some((report, _))) if budget::clock() - start <= work => report,
            Ok(_) => return Ok(Try::Cut),
            Err(error @ Error::Input(_)) => Report { error: Some(error), ..Report::default() },
            Err(error) => return Err(error),
        };
        let worst =
            std::mem::take(&mut report.outcomes).into_iter().reduce(|a, b| if is_worse(&b, &a) { b } else { a });
        let doubt = match worst.as_ref().map(|worst| (&worst.answer, worst)) {
            _ if report.error.is_some() => None,
            Some((Answer::Unknown(reason), _)) => Some(reason),
            Some((_, worst)) if settles(worst) && !worst.is_ok() => None,
            _ => report.unverified.as_ref(),
        };
        if let Some(reason) = doubt {
            budget::poll()?;
            let is_cut = work < Ticks::MAX && reason.starts_with(&Stop::GaveUp.to_string());
            return Ok(if is_cut { Try::Cut } else { Try::Beyond(reason.clone()) });
        }
        report.warnings.retain(|warning| has_members || warning.property.is_none());
        report.outcomes.extend(worst.filter(|_| has_members));
        Ok(Try::Done(Box::new(Checked { size, model, report })))
    }
}

/// Whether `outcome`, at one size, is that of all sizes together.
pub(super) fn settles(outcome: &Outcome) -> bool {
    match &outcome.property.claim {
        Claim::Delay { extremum: Extremum::Min, .. } => false,
        claim => outcome.answer == Answer::Unbounded || outcome.answer == Finding::verdict(claim, true),
    }
}

/// Whether the bound `answer` to `claim` is more extreme than `other`.
pub(super) fn passes(claim: &Claim, answer: &Answer, other: &Answer) -> bool {
    let (Claim::Bound { extremum, .. } | Claim::Delay { extremum, .. }) = claim else { return false };
    // The least number of steps to a state has no bound where that is never reached.
    let is_never = matches!(claim, Claim::Delay { extremum: Extremum::Min, .. });
    let rank = |answer: &Answer| match answer {
        Answer::Value(bound) => {
            (2, if *extremum == Extremum::Max { bound.value } else { -bound.value }, bound.attained)
        }
        Answer::Unbounded => (if is_never { 1 } else { 3 }, 0.into(), true),
        _ => (0, 0.into(), true),
    };
    rank(answer) > rank(other)
}

/// Whether `outcome` stands for its family rather than `other`.
fn is_worse(outcome: &Outcome, other: &Outcome) -> bool {
    let length = |it: &Outcome| it.evidence.as_ref().map_or(usize::MAX, |evidence| evidence.run.states.len());
    let rank =
        |it: &Outcome| (settles(it), matches!(it.answer, Answer::Unknown(_)) || matches!(it.answer, Answer::Large(_)));
    let claim = &outcome.property.claim;
    match rank(outcome).cmp(&rank(other)) {
        std::cmp::Ordering::Equal if outcome.answer == other.answer => length(outcome) < length(other),
        std::cmp::Ordering::Equal => passes(claim, &outcome.answer, &other.answer),
        order => order.is_gt(),
    }
}
