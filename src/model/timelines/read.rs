//! The `.timelines` format: a line for each value, and one for each rule.

use nom::bytes::complete::tag;
use nom::character::complete::char;

use super::domain::{Activity, Bounds, Domain, Lead, Relation, Rule, Timeline, Value};
use crate::base::{Error, HashMap, Result, Source, budget};
use crate::model::formats::cursor::{Cursor, is_blank, is_line_end, number, run_of, word_of};
use crate::model::formats::native::end_of_line;
use crate::syntax::names::is_word_char;

const MAX_TICKS: usize = 1_000_000;
const MAX_NAMES: usize = 1_000;

const LINE_HELP: &str = "a line reads `timeline radio`, `send 2..5 -> idle`, `first idle` or `rule NAME: ...`";
const RULE_HELP: &str = "a rule reads `rule warm: radio = send after heater = on gap 0..3`";

/// Each relation, with how many gaps it has and what it is once they are bounded.
type Meaning = (&'static str, usize, fn([Bounds; 3]) -> Relation);
const RELATIONS: [Meaning; 13] = {
    use Lead::{Target, Trigger};
    const ZERO: Bounds = Bounds::ZERO;
    const fn nested(start: Lead, end: Lead) -> Relation {
        Relation::Sharing { start, shared: Bounds::POSITIVE, end }
    }
    [
        ("before", 1, |[gap, ..]| Relation::Before(gap)),
        ("after", 1, |[gap, ..]| Relation::After(gap)),
        ("meets", 0, |_| Relation::Before(ZERO)),
        ("met_by", 0, |_| Relation::After(ZERO)),
        ("during", 2, |[start, end, _]| nested(Target(start), Trigger(end))),
        ("contains", 2, |[start, end, _]| nested(Trigger(start), Target(end))),
        ("starts", 1, |[end, ..]| nested(Target(ZERO), Trigger(end))),
        ("started_by", 1, |[end, ..]| nested(Target(ZERO), Target(end))),
        ("finishes", 1, |[start, ..]| nested(Target(start), Trigger(ZERO))),
        ("finished_by", 1, |[start, ..]| nested(Trigger(start), Trigger(ZERO))),
        ("equals", 0, |_| nested(Target(ZERO), Trigger(ZERO))),
        ("overlaps", 3, |[start, shared, end]| Relation::Sharing { start: Trigger(start), shared, end: Trigger(end) }),
        ("overlapped_by", 3, |[start, shared, end]| Relation::Sharing {
            start: Target(start),
            shared,
            end: Target(end),
        }),
    ]
};

/// What the lines say. Names are looked up once all are known.
#[derive(Default)]
struct File<'a> {
    timelines: Names<'a, TimelineLines<'a>>,
    rules: Names<'a, RuleLines<'a>>,
    /// Whether the last heading was that of a rule.
    is_in_rule: bool,
}

#[derive(Default)]
struct TimelineLines<'a> {
    /// Each with its duration and its successors.
    values: Names<'a, (Bounds, Vec<&'a str>)>,
    first: Vec<&'a str>,
    last: Vec<&'a str>,
}

struct RuleLines<'a> {
    trigger: [&'a str; 2],
    alternatives: Vec<(Relation, [&'a str; 2])>,
}

/// Things with names, in the order of their declaration.
struct Names<'a, T> {
    list: Vec<(&'a str, T)>,
    indices: HashMap<&'a str, usize>,
}

impl<T> Default for Names<'_, T> {
    fn default() -> Self {
        Self { list: Vec::new(), indices: HashMap::default() }
    }
}

impl<'a, T> Names<'a, T> {
    fn declare(&mut self, cursor: &Cursor, kind: &str, name: &'a str, item: T) -> Result<()> {
        if self.indices.insert(name, self.list.len()).is_some() {
            return Err(cursor.error_at(name, format!("the {kind} `{name}` is declared twice")));
        } else if self.list.len() == MAX_NAMES {
            return Err(cursor.error_at(name, format!("there are more than {MAX_NAMES} {kind}s")));
        }
        self.list.push((name, item));
        Ok(())
    }

    /// The index of `name`. The complaint that there is none starts with `lacks`.
    fn index(&self, cursor: &Cursor, name: &str, lacks: impl FnOnce() -> String) -> Result<usize> {
        let known = self.list.iter().map(|(name, _)| *name);
        let unknown = || cursor.error_at(name, format!("{} `{name}`", lacks())).suggesting(name, known);
        self.indices.get(name).copied().ok_or_else(unknown)
    }
}

pub fn domain(source: &Source) -> Result<Domain> {
    let (mut cursor, mut file) = (Cursor::new(source), File::default());
    cursor.each_line(|cursor| file.line(cursor))?;
    file.finish(&cursor)
}

/// A name or a keyword, and the blanks after it.
fn word<'a>(cursor: &mut Cursor<'a>, what: &str) -> Result<&'a str> {
    if is_at_number(cursor) {
        return Err(cursor.expected(what));
    }
    cursor.expect((word_of(is_word_char), run_of(is_blank)), what).map(|(word, _)| word)
}

fn is_at_number(cursor: &Cursor) -> bool {
    cursor.peek().is_some_and(|next| next.is_ascii_digit())
}

/// Whether the rest of the line can only be that of a value.
fn has_range_or_arrow(cursor: &Cursor) -> bool {
    let line = cursor.rest.split(|c| is_line_end(c) || c == '#' || c == ':').next().unwrap_or_default();
    line.contains("..") || line.contains("->")
}

/// Moves past `keyword`, if it comes next.
fn eat(cursor: &mut Cursor, keyword: &str) -> bool {
    let mut ahead = *cursor;
    let is_next = ahead.take((word_of(is_word_char), run_of(is_blank))).is_some_and(|(word, _)| word == keyword);
    *cursor = if is_next { ahead } else { *cursor };
    is_next
}

/// One or more names of values, with blanks or commas between them.
fn values<'a>(cursor: &mut Cursor<'a>) -> Result<Vec<&'a str>> {
    let mut found = vec![word(cursor, "a value")?];
    while cursor.take((char(','), run_of(is_blank))).is_some() || cursor.rest.starts_with(is_word_char) {
        budget::tick(4)?;
        found.push(word(cursor, "a value")?);
    }
    Ok(found)
}

/// `3`, `3..5` or `3..`, with its text.
fn bounds<'a>(cursor: &mut Cursor<'a>, what: &str) -> Result<(&'a str, Bounds)> {
    let ticks = |cursor: &mut Cursor| match cursor.expect(number, &format!("{what}, such as `3`, `3..5` or `3..`"))? {
        (digits, ticks) if ticks > MAX_TICKS => {
            Err(cursor.error_at(digits, format!("this is more than {MAX_TICKS} ticks")))
        }
        (_, ticks) => Ok(ticks as u32),
    };
    let (start, least) = (cursor.rest, ticks(cursor)?);
    let most = match cursor.take((run_of(is_blank), tag(".."), run_of(is_blank))) {
        Some(_) => is_at_number(cursor).then(|| ticks(cursor)).transpose()?,
        None => Some(least),
    };
    let text = start[..start.len() - cursor.rest.len()].trim_end();
    cursor.take(run_of(is_blank));
    match most.filter(|&most| most < least) {
        Some(most) => Err(cursor.error_at(text, format!("no number of ticks is at least {least} and at most {most}"))),
        None => Ok((text, Bounds { least, most })),
    }
}

/// `timeline = value`.
fn activity<'a>(cursor: &mut Cursor<'a>) -> Result<[&'a str; 2]> {
    let timeline = word(cursor, "a timeline")?;
    cursor.expect((char('='), run_of(is_blank)), "`=`").map_err(|error| error.with_help(RULE_HELP))?;
    Ok([timeline, word(cursor, "a value")?])
}

/// A relation with its target and its gaps.
fn alternative<'a>(cursor: &mut Cursor<'a>) -> Result<(Relation, [&'a str; 2])> {
    let name = word(cursor, "a relation").map_err(|error| error.with_help(RULE_HELP))?;
    let Some(&(_, count, relation)) = RELATIONS.iter().find(|meaning| meaning.0 == name) else {
        let known = RELATIONS.map(|meaning| meaning.0);
        let error = cursor.error_at(name, format!("there is no relation `{name}`"));
        return Err(error.with_help(format!("the relations are {}", known.join(", "))).suggesting(name, known));
    };
    let (target, start, mut gaps) = (activity(cursor)?, cursor.rest, [Bounds::POSITIVE; 3]);
    if eat(cursor, "gap") || eat(cursor, "gaps") {
        let mut given = vec![bounds(cursor, "a gap")?];
        while given.len() <= count && cursor.take((char(','), run_of(is_blank))).is_some() {
            given.push(bounds(cursor, "a gap")?);
        }
        if given.len() != count {
            let has =
                ["no gap", "one gap", "two gaps, as in `gaps 1.., 0..5`", "three gaps, as in `gaps 1.., 2..5, 0..`"];
            let text = start[..start.len() - cursor.rest.len()].trim_end();
            return Err(cursor.error_at(text, format!("`{name}` has {}", has[count])));
        } else if let [_, (shared, Bounds { least: 0, .. }), _] = given[..] {
            let error = cursor.error_at(shared, "stretches that overlap share at least one tick");
            return Err(error.with_help("for those that only touch, add an alternative with `meets` or `met_by`"));
        }
        gaps.iter_mut().zip(given).for_each(|(gap, (_, given))| *gap = given);
    }
    Ok((relation(gaps), target))
}

impl<'a> File<'a> {
    fn line(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let head = word(cursor, "a value or a keyword").map_err(|error| error.with_help(LINE_HELP))?;
        // Only a value has a number after it, so no word is reserved.
        match head {
            "timeline" | "rule" | "first" | "last" if is_at_number(cursor) && !has_range_or_arrow(cursor) => {
                return Err(cursor.error("a name cannot start with a digit"));
            }
            "gap" | "gaps" if self.is_in_rule => {
                return Err(cursor.error_at(head, "gaps belong on the line of their relation"));
            }
            _ if is_at_number(cursor) => return self.value(head, cursor),
            "timeline" => {
                let name = word(cursor, "the name of a timeline")?;
                self.timelines.declare(cursor, "timeline", name, TimelineLines::default())?;
                self.is_in_rule = false;
            }
            "first" => self.timeline(head, cursor)?.first.extend(values(cursor)?),
            "last" => self.timeline(head, cursor)?.last.extend(values(cursor)?),
            "rule" => {
                let name = word(cursor, "the name of a rule")?;
                cursor.expect((char(':'), run_of(is_blank)), "`:`").map_err(|error| error.with_help(RULE_HELP))?;
                let rule = RuleLines { trigger: activity(cursor)?, alternatives: Vec::new() };
                self.rules.declare(cursor, "rule", name, rule)?;
                self.is_in_rule = true;
                return self.alternatives(head, cursor);
            }
            "or" => return self.alternatives(head, cursor),
            _ => return Err(cursor.expected(&format!("the duration of `{head}`")).with_help(LINE_HELP)),
        }
        end_of_line(cursor, "the end of the line", LINE_HELP)
    }

    /// The timeline that the line with this `head` belongs to.
    fn timeline(&mut self, head: &str, cursor: &Cursor) -> Result<&mut TimelineLines<'a>> {
        let timeline = self.timelines.list.last_mut().filter(|_| !self.is_in_rule).map(|(_, timeline)| timeline);
        timeline.ok_or_else(|| cursor.error_at(head, "this line belongs under one such as `timeline radio`"))
    }

    fn value(&mut self, name: &'a str, cursor: &mut Cursor<'a>) -> Result<()> {
        let (text, duration) = bounds(cursor, "a duration")?;
        if duration.least == 0 {
            return Err(cursor.error_at(text, "a stretch lasts at least one tick"));
        }
        let successors = cursor.take((tag("->"), run_of(is_blank))).map(|_| values(cursor)).transpose()?;
        let expected =
            if successors.is_some() { "a value or the end of the line" } else { "`->` or the end of the line" };
        end_of_line(cursor, expected, LINE_HELP)?;
        self.timeline(name, cursor)?.values.declare(cursor, "value", name, (duration, successors.unwrap_or_default()))
    }

    fn alternatives(&mut self, head: &str, cursor: &mut Cursor<'a>) -> Result<()> {
        let Some((_, rule)) = self.rules.list.last_mut().filter(|_| self.is_in_rule) else {
            return Err(cursor.error_at(head, "a line that starts with `or` belongs under a rule"));
        };
        rule.alternatives.push(alternative(cursor)?);
        while eat(cursor, "or") {
            budget::tick(10)?;
            rule.alternatives.push(alternative(cursor)?);
        }
        end_of_line(cursor, "`gap`, `or` or the end of the line", RULE_HELP)
    }

    fn finish(&self, end: &Cursor) -> Result<Domain> {
        if self.timelines.list.is_empty() {
            return Err(end.error_at(&end.source.text()[..0], "the file has no line such as `timeline radio`"));
        }
        let activity = |[timeline, value]: [&str; 2]| {
            let index = self.timelines.index(end, timeline, || "there is no timeline".into())?;
            Ok::<_, Error>(Activity { timeline: index, value: self.value_index(end, index, value)? })
        };
        let rule = |(name, lines): &(&str, RuleLines)| {
            let trigger = activity(lines.trigger)?;
            let alternatives = lines.alternatives.iter().map(|&(relation, target)| Ok((relation, activity(target)?)));
            Ok(Rule { name: end.source.span_of(name), trigger, alternatives: alternatives.collect::<Result<_>>()? })
        };
        Ok(Domain {
            timelines: (0..self.timelines.list.len()).map(|index| self.resolved(end, index)).collect::<Result<_>>()?,
            rules: self.rules.list.iter().map(rule).collect::<Result<_>>()?,
        })
    }

    fn value_index(&self, end: &Cursor, timeline: usize, value: &str) -> Result<usize> {
        budget::tick(4)?;
        let (name, lines) = &self.timelines.list[timeline];
        lines.values.index(end, value, || format!("the timeline `{name}` has no value"))
    }

    fn resolved(&self, end: &Cursor, index: usize) -> Result<Timeline> {
        let (name, lines) = &self.timelines.list[index];
        let values = &lines.values.list;
        if values.is_empty() {
            return Err(end.error_at(name, format!("the timeline `{name}` has no value")).with_help(LINE_HELP));
        } else if let Some((both, _)) = values.iter().find(|(value, _)| self.timelines.indices.contains_key(value)) {
            return Err(end.error_at(both, format!("`{both}` is the name of a timeline too")));
        } else if let Some(name) = values.iter().map(|(value, _)| value).chain([name]).find(|name| **name == "self") {
            return Err(end.error_at(name, "in a property `self` is a keyword, so it cannot be a name"));
        }
        let indices = |names: &[&str]| {
            let mut indices =
                names.iter().map(|name| self.value_index(end, index, name)).collect::<Result<Vec<_>>>()?;
            indices.sort_unstable();
            indices.dedup();
            Ok::<_, Error>(indices)
        };
        let or_any = |names: &[&str]| if names.is_empty() { Ok((0..values.len()).collect()) } else { indices(names) };
        let value = |(name, (duration, successors)): &(&str, (Bounds, Vec<&str>))| {
            Ok(Value { name: end.source.span_of(name), duration: *duration, successors: indices(successors)? })
        };
        Ok(Timeline {
            name: end.source.span_of(name),
            values: values.iter().map(value).collect::<Result<_>>()?,
            first: or_any(&lines.first)?,
            last: or_any(&lines.last)?,
        })
    }
}
