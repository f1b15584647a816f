//! The plain words that explanations end in.

use std::fmt::{self, Write};

use super::reading::Reading;
use super::tree::Place;
use super::types::Interval;
use crate::base::{Error, HashMap, Interner, Result, budget};
use crate::logic::core::{Hs, HsNode, Test};
use crate::logic::{self, Formula, Kind, Modality, Relation};
use crate::monitor::{Monitor, Probe, Term, Values};
use crate::search::Searchable;

/// How many characters of a formula a sentence quotes.
const LONGEST_QUOTE: usize = 48;

/// `formula` as a part of a sentence: a name as it is, anything else in backquotes and cut to a readable length.
pub fn quote(formula: &Formula) -> String {
    quote_up_to(formula, LONGEST_QUOTE)
}

/// The same, cut after `characters`.
pub fn quote_up_to(formula: &Formula, characters: usize) -> String {
    /// Stops the writing when it is full, since a formula may be far longer than its quotation.
    struct Brief(String, usize);
    impl Write for Brief {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|next| {
                self.1 = self.1.checked_sub(1).ok_or(fmt::Error)?;
                self.0.write_char(next)
            })
        }
    }
    let mut brief = Brief(String::new(), characters);
    let rest = if write!(brief, "{formula}").is_ok() { "" } else { "…" };
    let is_name = matches!(formula.kind(), Kind::Atom(_)) && !brief.0.contains(' ');
    if is_name { brief.0 + rest } else { format!("`{}{rest}`", brief.0) }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What `test` is asked of, after its preposition.
fn subject(test: &Formula) -> (&'static str, &'static str) {
    if test.is_on_step() { ("on", "step") } else { ("in", "state") }
}

pub(super) fn length((start, end): Interval) -> String {
    format!("the interval has {}", counted(end - start + 1, "state"))
}

pub(super) fn at(test: &Formula, value: bool, position: usize) -> String {
    let place = match test.is_on_step() {
        true => format!("on the step from {position} to {}", position + 1),
        false => format!("at {position}"),
    };
    format!("{} {} {place}", quote(test), if value { "holds" } else { "does not hold" })
}

pub(super) fn throughout(test: &Formula, value: bool, (start, end): Interval) -> String {
    let ((on, noun), which) = (subject(test), if value { "every" } else { "no" });
    match end - start {
        0 if test.is_on_step() => "the interval has no step".into(),
        steps if steps == usize::from(test.is_on_step()) => at(test, value, start),
        _ => format!("{} holds {on} {which} {noun} from {start} to {end}", quote(test)),
    }
}

pub(super) fn count(test: &Formula, count: usize) -> String {
    let (on, noun) = subject(test);
    format!("{} holds {on} {}", quote(test), if count == 0 { format!("no {noun}") } else { counted(count, noun) })
}

pub(super) fn amount(term: &logic::Term, amount: i128) -> String {
    match term {
        logic::Term::Len => format!("the interval has {}", counted(amount as usize, "state")),
        logic::Term::Count(test) => count(test, amount as usize),
        logic::Term::Sum(number) => format!("`{}` sums to {amount}", number.text),
    }
}

/// That `part`, which has this `index` among the so many `parts` of a chop, holds on no stretch where it would have to.
pub(super) fn no_cut(part: &Formula, index: usize, parts: usize, (start, end): Interval) -> String {
    let from = match index {
        0 => start.to_string(),
        1 => "where the first part can end".into(),
        _ => format!("where the first {index} parts can end"),
    };
    let to = if index + 1 == parts { format!(" to {end}") } else { String::new() };
    format!("{} holds on no stretch from {from}{to}", quote(part))
}

/// That `operand` has `value` on every interval that `modality` leads to. `points` says whether those count.
pub(super) fn on_every(modality: Modality, operand: &Formula, value: bool, from: Interval, points: bool) -> String {
    let ((start, end), times) = (from, modality.times as usize);
    let (related, least) = match (modality.relation, modality.inverse) {
        (Relation::B, false) => ("proper prefix".into(), times),
        (Relation::E, false) => ("proper suffix".into(), times),
        (Relation::D, false) => ("interval strictly inside".into(), 2 * times),
        (Relation::B, true) => (format!("way to go on after {end}"), 0),
        (Relation::E, true) => (format!("way to start before {start}"), 0),
        (Relation::D, true) => ("interval strictly around it".into(), 0),
        (Relation::A, false) => (format!("interval that starts at {end}"), 0),
        (Relation::A, true) => (format!("interval that ends at {start}"), 0),
        (Relation::L, false) => (format!("interval that starts after {end}"), 0),
        (Relation::L, true) => (format!("interval that ends before {start}"), 0),
        (Relation::O, false) => ("interval that overlaps its end".into(), 2),
        (Relation::O, true) => ("interval that overlaps its start".into(), 2),
    };
    let related: String = if times == 1 { related } else { format!("interval that is {times} such steps away") };
    let too_short = least > 0 && end - start < least + usize::from(!points && modality.relation != Relation::O);
    if too_short {
        format!("there is no {related}")
    } else {
        format!("{} is {value} on every {related}", quote(operand))
    }
}

/// Where the states at `place` stop matching `regex`, and what would have gone on. `named` has its letters.
pub(super) fn mismatch<S: Searchable>(
    reading: &mut Reading<S>,
    regex: Hs,
    named: &[(Test, &Formula)],
    place: Place,
) -> Result<String> {
    const MOST_NAMED: usize = 3;
    let (world, (start, end)) = (&mut reading.world, place.interval);
    let HsNode::Matches(pattern) = world.core.node(regex) else { return Err(Error::internal("a regex is none")) };
    // Each letter gets a probe of its own, so that the regex can be asked what it would do with that one alone.
    let mut tests = Interner::from_iter([Test::TRUE]);
    let pattern = pattern.try_map(&mut |test| Ok::<_, Error>(Probe::new(tests.intern(test))))?;
    let sets = tests.values().iter().map(|&test| world.states(test)).collect::<Result<Vec<_>>>()?;
    let (mut monitor, mut letters) = (Monitor::default(), Interner::<Vec<bool>>::default());
    let (mut term, mut stuck) = (monitor.regex(&pattern)?, None);
    let mut step = |term: Term, fitting: Vec<bool>| {
        budget::tick(5 + fitting.len())?;
        let key = letters.intern(fitting);
        monitor.step(term, &mut Values(key as u32, &letters[key]))
    };
    for (position, state) in reading.paths[place.path].iter().enumerate().take(end + 1).skip(start) {
        match step(term, sets.iter().map(|set| world.space().contains(set, state)).collect())? {
            Term::FALSE => {
                stuck = Some(position);
                break;
            }
            next => term = next,
        }
    }
    let mut takes =
        |letter| Ok::<_, Error>(step(term, (0..sets.len()).map(|it| it == letter).collect())? != Term::FALSE);
    let names: HashMap<_, _> = named.iter().rev().copied().collect();
    let (mut wanted, takes_any) = (Vec::new(), takes(0)?);
    for (letter, test) in tests.values().iter().enumerate().skip(1) {
        if !takes_any && wanted.len() <= MOST_NAMED && takes(letter)? {
            wanted.push(if wanted.len() == MOST_NAMED { "…".into() } else { quote(names[test]) });
        }
    }
    Ok(match (stuck, wanted.join(" or ")) {
        (Some(position), wanted) if wanted.is_empty() && position > start => {
            format!("a match must end at {}, but the interval goes on", position - 1)
        }
        (Some(position), wanted) if wanted.is_empty() => format!("no match starts at {position}"),
        (Some(position), wanted) => format!("it stops matching at {position}, where it needs {wanted}"),
        (None, wanted) if wanted.is_empty() => format!("the interval ends at {end} before a match is complete"),
        (None, wanted) => format!("the interval ends at {end}, where a match goes on with {wanted}"),
    })
}
