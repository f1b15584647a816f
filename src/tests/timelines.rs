//! Timelines: their plans and properties against a plain enumeration that reads each rule by its endpoints, and the
//! reader of their format.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::counter_formats::{assert_refused, read};
use super::random::for_all;
use crate::base::{Error, HashMap, HashSet, Result, Run, Source, State, WarningKind};
use crate::checker::{self, Answer, Backend, Options, Outcome, Report};
use crate::model::{Format, Model};

/// Plans are listed up to this length, or while the ways to fill the timelines are so few.
const HORIZON: usize = 12;
const MOST_CANDIDATES: usize = 1500;

type Bounds = (i64, Option<i64>);
/// A timeline and one of its values.
type Activity = (usize, usize);
/// The ticks and the value of each stretch of a timeline.
type Row = Vec<(Range<usize>, usize)>;
type Plan = Vec<Row>;

#[derive(Clone, Debug)]
struct Timeline {
    /// The duration and the successors of each.
    values: Vec<(Bounds, Vec<usize>)>,
    first: Vec<usize>,
    last: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Alternative {
    relation: &'static str,
    target: Activity,
    gaps: Option<[Bounds; 3]>,
}

#[derive(Clone)]
struct Case {
    timelines: Vec<Timeline>,
    rules: Vec<(Activity, Vec<Alternative>)>,
}

/// Each relation as the order of the endpoints: `a` to `A` is the stretch that needs, and `b` to `B` the one needed.
/// A `<` is a gap, and a blank is the length of a stretch.
const RELATIONS: [(&str, &str); 13] = [
    ("before", "a A<b B"),
    ("after", "b B<a A"),
    ("meets", "a A=b B"),
    ("met_by", "b B=a A"),
    ("overlaps", "a<b<A<B"),
    ("overlapped_by", "b<a<B<A"),
    ("starts", "a=b A<B"),
    ("started_by", "a=b B<A"),
    ("during", "b<a A<B"),
    ("contains", "a<b B<A"),
    ("finishes", "b<a A=B"),
    ("finished_by", "a<b A=B"),
    ("equals", "a=b A=B"),
];

fn is_within(ticks: i64, (least, most): Bounds) -> bool {
    least <= ticks && most.is_none_or(|most| ticks <= most)
}

impl Alternative {
    fn order(&self) -> &'static str {
        RELATIONS.iter().find(|(name, _)| *name == self.relation).unwrap().1
    }

    fn relates(&self, a: &Range<usize>, b: &Range<usize>) -> bool {
        let time = |point: u8| [a.start, a.end, b.start, b.end]["aAbB".find(char::from(point)).unwrap()] as i64;
        let mut gaps = self.gaps.unwrap_or([(1, None); 3]).into_iter();
        self.order().as_bytes().windows(3).step_by(2).all(|pair| match pair[1] {
            b'<' => is_within(time(pair[2]) - time(pair[0]), gaps.next().unwrap()),
            b'=' => time(pair[0]) == time(pair[2]),
            _ => true,
        })
    }
}

fn stretches(plan: &Plan, (timeline, value): Activity) -> impl Iterator<Item = &Range<usize>> {
    plan[timeline].iter().filter(move |stretch| stretch.1 == value).map(|stretch| &stretch.0)
}

fn length(plan: &Plan) -> usize {
    plan[0].last().unwrap().0.end
}

fn has(plan: &Plan, activity: Activity, tick: usize) -> bool {
    stretches(plan, activity).any(|ticks| ticks.contains(&tick))
}

impl Timeline {
    fn allows(&self, row: &Row) -> bool {
        let is_among = |values: &[usize], value| values.is_empty() || values.contains(&value);
        is_among(&self.first, row[0].1)
            && is_among(&self.last, row[row.len() - 1].1)
            && row.iter().all(|(ticks, value)| is_within(ticks.len() as i64, self.values[*value].0))
            && row.windows(2).all(|pair| self.values[pair[0].1].1.contains(&pair[1].1))
    }

    /// Each way to go on from `row` to so many `ticks`.
    fn rows(&self, row: Row, ticks: usize) -> Vec<Row> {
        let (start, next) = match row.last() {
            Some((last, _)) if last.end == ticks => return Vec::from_iter(self.allows(&row).then_some(row)),
            Some((last, value)) => (last.end, self.values[*value].1.clone()),
            None => (0, (0..self.values.len()).collect()),
        };
        let all = next.into_iter().flat_map(|value| (start + 1..=ticks).map(move |end| (start..end, value)));
        let fitting = all.filter(|(ticks, value)| is_within(ticks.len() as i64, self.values[*value].0));
        fitting.flat_map(|stretch| self.rows([&row[..], &[stretch]].concat(), ticks)).collect()
    }
}

impl Case {
    fn is_plan(&self, plan: &Plan) -> bool {
        let is_met = |a, it: &Alternative| stretches(plan, it.target).any(|b| it.relates(a, b));
        self.timelines.iter().zip(plan).all(|(timeline, row)| timeline.allows(row))
            && self
                .rules
                .iter()
                .all(|(trigger, any)| stretches(plan, *trigger).all(|a| any.iter().any(|it| is_met(a, it))))
    }

    /// A horizon, and each plan up to it, the shortest first.
    fn plans(&self) -> (usize, Vec<Plan>) {
        let mut plans = Vec::new();
        for ticks in 1..=HORIZON {
            let rows = Vec::from_iter(self.timelines.iter().map(|timeline| timeline.rows(Vec::new(), ticks)));
            if rows.iter().map(|rows| rows.len().max(1)).product::<usize>() > MOST_CANDIDATES {
                return (ticks - 1, plans);
            }
            let with_each = |plans: Vec<Plan>, rows: &Vec<Row>| {
                let longer = |plan: &Plan, row: &Row| plan.iter().chain([row]).cloned().collect();
                plans.iter().flat_map(|plan| rows.iter().map(|row| longer(plan, row))).collect()
            };
            plans.extend(rows.iter().fold(vec![Vec::new()], with_each).into_iter().filter(|plan| self.is_plan(plan)));
        }
        (HORIZON, plans)
    }

    fn with_only(&self, rules: impl IntoIterator<Item = usize>) -> Self {
        Self { rules: rules.into_iter().map(|rule| self.rules[rule].clone()).collect(), ..self.clone() }
    }
}

fn test((timeline, value): Activity) -> String {
    format!("t{timeline} = v{value}")
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds = |(least, most): Bounds| format!("{least}..{}", most.map(|it| it.to_string()).unwrap_or_default());
        let list = |head: &str, values: &[usize]| match values {
            [] => String::new(),
            _ => values.iter().fold(head.into(), |text, value| format!("{text} v{value}")),
        };
        for (index, Timeline { values, first, last }) in self.timelines.iter().enumerate() {
            writeln!(f, "timeline t{index}\n{}\n{}", list("first", first), list("last", last))?;
            for (value, (duration, next)) in values.iter().enumerate() {
                writeln!(f, "v{value} {} {}", bounds(*duration), list("->", next))?;
            }
        }
        let alternative = |it: &Alternative| {
            let gaps = Vec::from_iter(it.gaps.into_iter().flatten().take(it.order().matches('<').count()).map(bounds));
            format!(
                "{} {} {}{}",
                it.relation,
                test(it.target),
                if gaps.is_empty() { "" } else { "gaps " },
                gaps.join(", ")
            )
        };
        self.rules.iter().enumerate().try_for_each(|(index, (trigger, any))| {
            writeln!(
                f,
                "rule r{index}: {} {}",
                test(*trigger),
                Vec::from_iter(any.iter().map(alternative)).join(" or ")
            )
        })
    }
}

fn bounds(least: Range<i64>) -> impl Strategy<Value = Bounds> {
    (least, prop::option::weighted(0.7, 0..4i64)).prop_map(|(least, more)| (least, more.map(|more| least + more)))
}

fn timeline() -> impl Strategy<Value = Timeline> {
    select(&[1, 2, 2, 2, 3, 3][..]).prop_flat_map(|count: usize| {
        let all = Vec::from_iter(0..count);
        let next =
            prop_oneof![1 => subsequence(all.clone(), 0..=count), 3 => subsequence(all.clone(), 1..=count.min(2))];
        let end = prop_oneof![Just(Vec::new()), subsequence(all, 1..=count)];
        let parts = (vec((bounds(1..4), next), count), end.clone(), end);
        parts.prop_map(|(values, first, last)| Timeline { values, first, last })
    })
}

fn activity(timelines: &[Timeline]) -> impl Strategy<Value = Activity> + Clone + use<> {
    let each =
        timelines.iter().enumerate().flat_map(|(index, it)| (0..it.values.len()).map(move |value| (index, value)));
    select(Vec::from_iter(each))
}

/// A case, and two activities for properties to speak of.
fn case() -> impl Strategy<Value = (Case, [Activity; 2])> {
    select(&[1, 2, 2, 2, 3][..]).prop_flat_map(|count: usize| vec(timeline(), count)).prop_flat_map(|timelines| {
        let gap = || prop_oneof![3 => bounds(0..2), 1 => bounds(2..5)];
        let gaps = prop::option::weighted(0.7, [gap(), gap(), gap()]);
        let alternative =
            (select(&RELATIONS[..]), activity(&timelines), gaps).prop_map(|((relation, _), target, mut gaps)| {
                for [_, shared, _] in gaps.iter_mut().filter(|_| relation.starts_with("overlap")) {
                    *shared = (shared.0.max(1), shared.1.map(|most| most.max(1)));
                }
                Alternative { relation, target, gaps }
            });
        let rules = vec((activity(&timelines), vec(alternative, 1..=3)), 1..=3);
        let asked = [activity(&timelines), activity(&timelines)];
        (rules.prop_map(move |rules| Case { timelines: timelines.clone(), rules }), asked)
    })
}

fn plan_of(model: &Model, run: &Run) -> Plan {
    let stretch = |(ticks, value): (Range<usize>, String)| (ticks, value[1..].parse().unwrap());
    let lanes = model.0.planning().unwrap().lanes(run);
    lanes.into_iter().map(|lane| lane.stretches.into_iter().map(stretch).collect()).collect()
}

fn check(text: &str, properties: &str, options: &Options) -> Result<(Model, Report)> {
    let mut model = read(text, Format::Timelines)?;
    let spec = checker::read_properties(&mut model, &Source::new("p", properties))?;
    checker::check(&model, &spec, options, |_| ()).map(|report| (model, report))
}

/// What the system of `model` takes for plans, up to so many ticks.
fn accepted(model: &Model, horizon: usize) -> HashSet<Plan> {
    let no_plan = model.0.planning().unwrap().no_plan();
    let is_plan = crate::logic::Needs::of(&no_plan, Default::default()).state_atoms[0];
    // Runs that draw the same bars go on together.
    let (mut runs, mut found) = (vec![(Vec::<State>::new(), Vec::from([None]))], HashSet::default());
    let mut successors = HashMap::<Option<State>, Vec<(Plan, State)>>::default();
    for _ in 0..horizon {
        for (shown, ends) in std::mem::take(&mut runs) {
            let mut longer = HashMap::<Plan, HashSet<State>>::default();
            for end in ends {
                let drawn =
                    |next: State| (plan_of(model, &Vec::from_iter(end.iter().chain([&next]).cloned()).into()), next);
                let find = || model.successors(end.as_ref(), usize::MAX).unwrap().into_iter().map(drawn).collect();
                for (step, next) in successors.entry(end.clone()).or_insert_with(find) {
                    longer.entry(step.clone()).or_default().insert(next.clone());
                }
            }
            for ends in longer.into_values() {
                let shown = Vec::from_iter(shown.iter().chain(ends.iter().next()).cloned());
                let is_last = |end: &State| model.dynamics().holds_in(is_plan, &vec![end.clone()].into(), 0).unwrap();
                found.extend(ends.iter().any(is_last).then(|| plan_of(model, &shown.clone().into())));
                runs.push((shown, ends.into_iter().map(Some).collect()));
            }
        }
    }
    found
}

#[test]
fn the_plans_are_those_of_a_plain_enumeration() {
    let (mut is_telling, mut relations) = (0, BTreeSet::new());
    let tried = for_all(500, case(), |(case, _)| {
        // With no first and last values, the horizon bounds the runs as well as the plans.
        let open = |it: &Timeline| Timeline { first: Vec::new(), last: Vec::new(), ..it.clone() };
        let (horizon, _) = Case { timelines: case.timelines.iter().map(open).collect(), rules: Vec::new() }.plans();
        let short = |case: &Case| HashSet::from_iter(case.plans().1.into_iter().filter(|it| length(it) <= horizon));
        let (model, plans) = (read(&format!("{case:?}"), Format::Timelines).unwrap(), short(&case));
        assert_eq!(accepted(&model, horizon), plans);
        let mut is_met = false;
        for (trigger, any) in &case.rules {
            let meets = |it: &&Alternative| {
                plans
                    .iter()
                    .any(|plan| stretches(plan, *trigger).any(|a| stretches(plan, it.target).any(|b| it.relates(a, b))))
            };
            any.iter().filter(meets).for_each(|it| is_met |= (relations.insert(it.relation), true).1);
        }
        is_telling += usize::from(is_met && plans.len() < short(&case.with_only([])).len());
    });
    tried.assert_share(is_telling, 15);
    assert_eq!(relations.len(), RELATIONS.len());
}

/// The intervals of `plan`.
fn intervals(plan: &Plan) -> impl Iterator<Item = Range<usize>> + use<> {
    (1..=length(plan)).flat_map(|end| (0..end).map(move |start| start..end))
}

/// A number for each interval of a plan that a property seeks: of a verdict, any will do.
type Sought<'a> = &'a dyn Fn(&Plan, Range<usize>) -> Option<i64>;

/// Compares an `outcome` with the `plans` up to the horizon, and reads its own plan by the rules, however long.
fn assert_agrees(case: &Case, model: &Model, outcome: &Outcome, plans: &[Plan], sought: Sought) {
    let (name, keyword) = (&outcome.property.name, outcome.property.claim.keyword());
    let best = |plan: &Plan| {
        let values = intervals(plan).filter_map(|ticks| sought(plan, ticks));
        if keyword == "min" { values.min() } else { values.max() }
    };
    let Some(evidence) = &outcome.evidence else {
        let expected = match keyword {
            "possible" => Answer::Fails,
            "max" | "min" => Answer::NoValue,
            _ => Answer::Holds,
        };
        return assert_eq!((&outcome.answer, plans.iter().find_map(best)), (&expected, None), "{name}");
    };
    let plan = plan_of(model, &evidence.run);
    assert!(case.is_plan(&plan) && best(&plan).is_some(), "{name}: {plan:?}");
    let marked = evidence.interval.and_then(|(first, last)| sought(&plan, first..last + 1));
    match &outcome.answer {
        Answer::Value(bound) => {
            let value = bound.value.to_integer();
            assert_eq!(marked, Some(value), "{name}");
            assert!(
                plans.iter().filter_map(best).all(|it| if keyword == "min" { value <= it } else { it <= value }),
                "{name}"
            );
        }
        Answer::Unbounded => assert!(marked.is_some(), "{name}"),
        answer => {
            assert_eq!(*answer, if keyword == "possible" { Answer::Holds } else { Answer::Fails }, "{name}");
            assert!(keyword != "possible" || evidence.interval.is_none() || marked.is_some(), "{name}");
            let is_shorter = |other: &&Plan| length(other) < length(&plan) && best(other).is_some();
            assert!(evidence.may_be_longer || plans.iter().find(is_shorter).is_none(), "{name}");
        }
    }
}

/// Checks that the rules which `complaint` names have no plan, and that any fewer have one.
fn assert_least_clash(case: &Case, complaint: &str) {
    let named = Vec::from_iter((0..case.rules.len()).filter(|rule| complaint.contains(&format!("`r{rule}`"))));
    assert_eq!(case.with_only(named.clone()).plans().1.first(), None, "{complaint}");
    for rule in &named {
        let fewer = case.with_only(named.iter().copied().filter(|other| other != rule));
        let (model, report) = check(&format!("{fewer:?}"), "", &Options::default()).unwrap();
        assert!(fewer.is_plan(&plan_of(&model, &report.outcomes[0].evidence.as_ref().unwrap().run)), "{complaint}");
    }
}

#[test]
fn properties_range_over_the_plans_of_a_plain_enumeration() {
    let (mut with_plans, mut clashes) = (0, 0);
    let backend = select(&[Backend::Auto, Backend::Explicit, Backend::Symbolic][..]);
    let tried = for_all(100, (case(), backend), |((case, [p, q]), backend)| {
        let count = |plan: &Plan, activity, ticks: &Range<usize>| {
            ticks.clone().filter(|&it| has(plan, activity, it)).count() as i64
        };
        let starts =
            |plan: &Plan, ticks: &Range<usize>| plan[0].iter().filter(|it| ticks.contains(&it.0.start)).count() as i64;
        let when = |is_sought: bool| is_sought.then_some(0);
        let properties: [(&str, Sought); 10] = [
            ("", &|_, _| Some(0)),
            ("hs whole: some(P) -> last(Q);", &|plan, ticks| {
                when(ticks == (0..length(plan)) && count(plan, p, &ticks) > 0 && !has(plan, q, ticks.end - 1))
            }),
            ("hs parts: everywhere(all(P) -> len <= 2);", &|plan, ticks| {
                when(ticks.len() == 3 && count(plan, p, &ticks) == 3)
            }),
            ("invariant apart: !(P & Q);", &|plan, ticks| when(has(plan, p, ticks.start) && has(plan, q, ticks.start))),
            ("invariant steps: P -> next(P);", &|plan, ticks| {
                when(ticks.len() == 2 && has(plan, p, ticks.start) && !has(plan, p, ticks.start + 1))
            }),
            ("possible led: len = 3 & first(P) & last(Q);", &|plan, ticks| {
                when(ticks.len() == 3 && has(plan, p, ticks.start) && has(plan, q, ticks.end - 1))
            }),
            ("max longest: len when all(P);", &|plan, ticks| {
                Some(ticks.len() as i64).filter(|&it| it == count(plan, p, &ticks))
            }),
            ("min fewest: count(t0.starts) + 1 when count(Q) >= 3;", &|plan, ticks| {
                (count(plan, q, &ticks) >= 3).then(|| starts(plan, &ticks) + 1)
            }),
            ("max entries: count(rose(P)) - count(Q) when len <= 4;", &|plan, ticks| {
                let entries = ticks.clone().skip(1).filter(|&it| has(plan, p, it) && !has(plan, p, it - 1));
                (ticks.len() <= 4).then(|| entries.count() as i64 - count(plan, q, &ticks))
            }),
            ("min at_last: value(toint(P) + 2) when first(Q) & len = 2;", &|plan, ticks| {
                (has(plan, q, ticks.start) && ticks.len() == 2).then(|| i64::from(has(plan, p, ticks.end - 1)) + 2)
            }),
        ];
        let text = String::from_iter(properties.iter().map(|it| it.0)).replace('P', &format!("({})", test(p)));
        let text = text.replace('Q', &format!("({})", test(q)));
        match check(&format!("{case:?}"), &text, &Options { backend, ..Options::default() }) {
            Ok((model, report)) => {
                let (_, plans) = case.plans();
                assert!(report.outcomes[0].evidence.is_some() && report.outcomes.len() == properties.len());
                for (outcome, (_, sought)) in report.outcomes.iter().zip(properties) {
                    assert_agrees(&case, &model, outcome, &plans, sought);
                }
                with_plans += 1;
            }
            Err(error) => {
                let complaint = error.to_string();
                assert!(complaint.contains("there is no plan"), "{complaint}");
                assert_least_clash(&case, &complaint);
                clashes += usize::from(complaint.contains("rule"));
            }
        }
    });
    tried.assert_share(with_plans, 25);
    tried.assert_share(clashes, 10);
}

const LAMP: &str = "timeline lamp\noff 1..3 -> on\non 2..4 -> off\nfirst off\nlast off\n";

#[test]
fn ratios_range_over_plans() {
    let properties = "max a: count(lamp = on) / len when len >= 6; min b: count(lamp = on) / len when len >= 4; \
                      max c: count(lamp = on) / len when first(lamp = off) & last(lamp = off);";
    let (model, report) = check(LAMP, properties, &Options::default()).unwrap();
    let shown = |outcome: &Outcome| {
        let (Answer::Value(bound), Some(evidence)) = (&outcome.answer, &outcome.evidence) else {
            panic!("{outcome:?}")
        };
        let lanes = model.0.planning().unwrap().lanes(&evidence.run);
        assert_eq!(lanes[0].stretches.last().unwrap().1, "off");
        (bound.value.to_string(), bound.attained)
    };
    let expected = [("8/9".into(), true), ("1/4".into(), true), ("4/5".into(), false)];
    assert_eq!(Vec::from_iter(report.outcomes[1..].iter().map(shown)), expected);
}

#[test]
fn warnings_speak_of_plans_and_of_the_formula_as_written() {
    let options = Options { full_vacuity: true, ..Options::default() };
    let warnings = |properties| {
        let warnings = check(&format!("{LAMP}timeline fuse\nwhole 1..9\n"), properties, &options).unwrap().1.warnings;
        Vec::from_iter(warnings.into_iter().map(|warning| (warning.kind, warning.message)))
    };
    assert_eq!(warnings("hs a: last(lamp = off); hs b: everywhere(all(lamp = on) -> len <= 4);"), []);
    let idle = "the premise `last(lamp = on)` never holds where it is tested";
    assert_eq!(warnings("hs a: last(lamp = on) -> len < 2;"), [(WarningKind::Vacuous, idle.into())]);
    assert_eq!(warnings("hs a: [E]some(lamp = off);")[0].0, WarningKind::MissesStart);
}

#[test]
fn a_file_with_no_plan_names_what_clashes() {
    let two = "timeline a\nx 2 -> x\ntimeline b\ny 1.. -> y\n";
    for (text, expected) in [
        (format!("{two}rule r: a = x before b = y"), "m:5:6: there is no plan: the rule `r` cannot be met"),
        (
            format!(
                "{two}rule idle: a = x equals a = x\nrule r: a = x equals b = y\nrule s: b = y starts a = x or finishes a = x"
            ),
            "m:6:6: there is no plan: the rules `r` (line 6) and `s` (line 7) clash",
        ),
        (
            format!("{two}timeline c\nz 3"),
            "m:1:10: there is no plan: the timelines `a` (line 1) and `c` (line 5) cannot end",
        ),
        (
            format!("{two}timeline c\nu 1\nv 1\nfirst u\nlast v"),
            "m:5:10: there is no plan: the timeline `c` cannot get from",
        ),
    ] {
        for backend in [Backend::Auto, Backend::Explicit, Backend::Symbolic, Backend::Sat] {
            assert_refused(check(&text, "hs a: false;", &Options { backend, ..Options::default() }), expected);
        }
    }
}

#[test]
fn what_has_no_meaning_over_plans_is_refused() {
    for (properties, expected) in [
        ("ltl a: G F lamp = on;", "p:1:8: `ltl` is about infinite runs"),
        ("ctl a: EF lamp = on;", "p:1:8: `ctl` is about infinite runs"),
        ("possible a: age$0 = 1;", "p:1:13: no timeline and no value has a `$`"),
        ("fair lamp = on;", "p:1:6: fairness is about infinite runs"),
        ("hs a: [B]<A>lamp = on;", "p:1:10: the modality `A` leaves its interval"),
        ("max a: len when [~D]lamp = on;", "p:1:17: the modality `~D` leaves its interval"),
    ] {
        assert_refused(check(LAMP, properties, &Options::default()), expected);
    }
}

#[test]
fn any_name_and_any_line_end_will_do() {
    let text = "\u{feff}rule or: case = first meets état = TRUE\r\n\ttimeline case # a comment\r\n\
                first 1 -> timeline, rule\r\ntimeline\t2 .. 3\r\nrule 9..\r\nfirst first\rtimeline état\nrunning 1->TRUE\nTRUE 2";
    let (model, report) = check(text, "invariant a: \"case\" != rule;", &Options::default()).unwrap();
    let lanes = model.0.planning().unwrap().lanes(&report.outcomes[0].evidence.as_ref().unwrap().run);
    assert_eq!(lanes[0].stretches, [(0..1, "first".into()), (1..3, "timeline".into())]);
    assert_eq!(lanes[1].stretches, [(0..1, "running".into()), (1..3, "TRUE".into())]);
    assert!(report.outcomes[1].is_ok());
}

#[test]
fn a_wrong_file_is_refused_with_its_place() {
    for (lines, expected) in [
        ("x 1", "m:1:1: this line belongs under one such as `timeline radio`"),
        ("# nothing", "m:1:1: the file has no line such as `timeline radio`"),
        ("timeline a", "m:1:10: the timeline `a` has no value"),
        ("timeline a|x", "m:2:2: expected the duration of `x`, found the end of the file"),
        ("timeline a|x 0..2", "m:2:3: a stretch lasts at least one tick"),
        ("timeline a|x 3..2", "m:2:3: no number of ticks is at least 3 and at most 2"),
        ("timeline a|x 1..99999999999999999999", "m:2:6: this is more than 1000000 ticks"),
        ("timeline a|x 1.5", "m:2:4: expected `->` or the end of the line, found `.`"),
        ("timeline a|x 1 ->", "m:2:7: expected a value, found the end of the file"),
        ("timeline a|x 1 -> y", "m:2:8: the timeline `a` has no value `y`"),
        ("timeline a|x 1|last y", "m:3:6: the timeline `a` has no value `y`"),
        ("timeline a|x 1|x 2", "m:3:1: the value `x` is declared twice"),
        ("timeline a|x 1|timeline a", "m:3:10: the timeline `a` is declared twice"),
        ("timeline a|a 1", "m:2:1: `a` is the name of a timeline too"),
        ("timeline self|x 1", "m:1:10: in a property `self` is a keyword"),
        ("timeline a|x 1|or meets a = x", "m:3:1: a line that starts with `or` belongs under a rule"),
        ("timeline a|x 1|rule a = x meets a = x", "m:3:8: expected `:`, found `=`"),
        ("timeline a|x 1|rule r: a = x meet a = x", "m:3:15: there is no relation `meet`"),
        ("timeline a|x 1|rule r: a = x meets b = x", "m:3:21: there is no timeline `b`"),
        ("timeline a|x 1|rule r: a = x meets a = x gap 1", "m:3:27: `meets` has no gap"),
        ("timeline a|x 1|rule r: a = x during a = x gap 1", "m:3:28: `during` has two gaps"),
        ("timeline a|x 1|rule r: a = x overlaps a = x gaps 1, 0.., 1", "m:3:38: stretches that overlap share at least"),
        ("timeline a|x 1|rule r: a = x meets a = x|y 1", "m:4:1: this line belongs under one such as"),
        (
            "timeline a|x 1 -> x|rule r: a = x after a = x gap 5000..6000",
            "m:3:6: with `r`, the rules need more than 2000",
        ),
    ] {
        assert_refused(read(&lines.replace('|', "\n"), Format::Timelines), expected);
    }
    let values = String::from_iter((0..=1000).map(|value| format!("v{value} 1\n")));
    let Err(Error::Input(error)) = read(&format!("timeline a\n{values}"), Format::Timelines) else { panic!() };
    assert_eq!((&*error.message, error.span.unwrap().text()), ("there are more than 1000 values", "v1000"));
}
