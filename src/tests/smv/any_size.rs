//! Checks for all sizes at once, against the checks of each size.

use fastrand::Rng;
use proptest::prelude::*;

use crate::base::tuning::{MILLISECOND, Tuning};
use crate::base::{Error, Source, budget};
use crate::checker::{self, Answer, Deadlock, Options, Outcome, Report, SizedReport};
use crate::logic::{Claim, Extremum};
use crate::model::network::Topology;
use crate::model::smv::Setting;
use crate::model::{Model, Value};
use crate::tests::random::for_all;

/// The greatest size that is compared.
const LAST: i64 = 6;
/// Each kind of abstraction has its say first with one of these, before the search or another can hide a wrong answer.
static PROOFS_FIRST: [Tuning; 4] = [first(0), first(1), first(2), first(3)];

const fn first(ladder: usize) -> Tuning {
    let mut ladder_delays = [10 * MILLISECOND; 4];
    ladder_delays[ladder] = 0;
    Tuning { proof_lead: 15 * MILLISECOND, ladder_delays, ..Tuning::DEFAULT }
}

fn size(value: i64) -> [Setting; 1] {
    [Setting { name: "N".into(), value: Value::Integer(value) }]
}

fn for_all_sizes(model: &str, properties: &str, least: i64, options: &Options) -> Vec<SizedReport> {
    let [model, properties] = [("m.smv", model), ("p.itl", properties)].map(|(name, text)| Source::new(name, text));
    checker::check_any_size(&model, &size(least), "N", &properties, options).unwrap()
}

/// A random network, in one of several styles.
struct Network {
    rng: Rng,
    topology: Topology,
    has_owner: bool,
}

impl Network {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].into()
    }

    fn maybe(&mut self, odds: u8, choices: &[&str]) -> String {
        if self.rng.u8(..odds) == 0 { self.pick(choices) } else { String::new() }
    }

    /// A test of the state of `cell`.
    fn is(&mut self, cell: &str) -> String {
        format!("{cell}pc {} {}", self.pick(&["=", "=", "!="]), self.pick(&["a", "b", "c"]))
    }

    /// A test that the cell `i` makes of the others.
    fn other(&mut self) -> String {
        let (number, any) = (self.rng.u8(..4), self.is("t[j]."));
        let (quantifier, sign) = (self.pick(&["forall", "exists"]), self.pick(&["=", "<", ">="]));
        match (self.rng.u8(..12), self.topology) {
            (0..5, Topology::Ring) => {
                let cell = self.pick(&["t[(i + 1) mod N].", "t[(i + N - 1) mod N].", "t[(i + 2) mod N]."]);
                self.is(&cell)
            }
            (0, Topology::Line) => {
                format!("{} & {}", self.pick(&["i > 0", "i > 0", "i != 0", "g"]), self.is("t[i - 1]."))
            }
            (1, Topology::Line) => format!("i = N - 1 | {}", self.is("t[i + 1].")),
            (2 | 3, Topology::Line) => {
                format!("{quantifier}(j in {} : {any})", self.pick(&["0..i - 1", "i + 1..N - 1", "i..N - 1"]))
            }
            (4, Topology::Line) => self.pick(&["i = 0", "i < 2", "i = N - 1", "i = 3", "t[N - 1].pc = a", "i + 2 < N"]),
            (5 | 6, _) if self.has_owner => match self.rng.bool() {
                true => self.pick(&["owner = i", "owner = -1", "owner != i"]),
                false => format!(
                    "{} & {}",
                    self.pick(&["owner != -1", "owner >= 0", "owner >= 0", "g"]),
                    self.is("t[owner].")
                ),
            },
            (0 | 7, _) => format!("{quantifier}(j in 0..N - 1 : {any})"),
            (1 | 8, _) => format!("count(j in 0..N - 1 : j != i & {any}) {sign} {number}"),
            (2, _) => format!("count(j in 0..N - 1 : {any}) {sign} N - {}", number / 2),
            (3 | 9, _) => format!("forall(j in 0..N - 1 : j = i | {any})"),
            _ => self.pick(&["g", "!g", "TRUE"]),
        }
    }

    fn test(&mut self) -> String {
        format!("{} & ({})", self.is("t[i]."), self.other())
    }

    /// The next state of the cell `i` if it moves. Mostly it goes round, past some guards.
    fn moved(&mut self) -> String {
        let mut branches = self.maybe(4, &["T : a; ", "T : {a, b}; ", "T : c; "]).replace('T', &self.test());
        for (from, to) in [("a", "b"), ("b", "c"), ("c", "a")] {
            let guard = if self.rng.u8(..3) == 0 { "TRUE".into() } else { self.other() };
            branches += &format!("t[i].pc = {from} & ({guard}) : {to}; ");
        }
        format!("case {branches}TRUE : t[i].pc; esac")
    }

    fn model(&mut self) -> String {
        let (moved, raised, claims) = (self.moved(), self.test(), self.test());
        let g = format!("case {raised} : TRUE; {} : FALSE; TRUE : g; esac", self.is("t[i]."));
        let passed = if self.topology == Topology::Ring { "(i + 1) mod N" } else { "i" };
        let owner =
            format!("case {claims} : {}; {} : -1; TRUE : owner; esac", self.pick(&["i", passed]), self.is("t[i]."));
        let owner = if self.has_owner { owner } else { "-1".into() };
        let pushed = match self.topology {
            _ if self.rng.bool() => "FALSE".into(),
            Topology::Unordered => format!("{} & {}", self.is("t[i]."), self.is("t[k].")),
            Topology::Line => format!("{} & k {}", self.is("t[i]."), self.pick(&["= i + 1", "< i"])),
            Topology::Ring => format!("{} & k = (i + 1) mod N", self.is("t[i].")),
        };
        let pushed = format!("{pushed} ? {} : t[k].pc", self.pick(&["a", "a", "b"]));
        let start = self.pick(&["a", "a", "a", "a", "{a, b}", "i = 0 ? b : a"]);
        let mut main =
            String::from("MODULE main DEFINE N := 2;\nVAR g : boolean; owner : -1..N - 1;\nASSIGN init(g) := FALSE;\n");
        main += &format!(
            "init(owner) := {};\n",
            if self.has_owner { self.pick(&["-1", "-1", "0", "0..N - 1"]) } else { "-1".into() }
        );
        main += &self.maybe(
            12,
            &[
                "TRANS !(g & next(g))\n",
                "INVAR count(j in 0..N - 1 : t[j].pc = c) <= 2\n",
                "INIT exists(j in 0..N - 1 : t[j].pc = a)\n",
                "INIT count(j in 0..N - 1 : t[j].pc = a) <= 4\n",
                "VAR n : 0..3; ASSIGN init(n) := 0; next(n) := count(j in 0..N - 1 : t[j].pc = c);\n",
            ],
        );
        let cell = format!("MODULE cell(i, t, g, owner)\nVAR pc : {{a, b, c}};\nASSIGN init(pc) := {start};\n");
        let cells = |process| format!("VAR t : array i in 0..N - 1 of {process} cell(i, t, g, owner);\n");
        let defined = format!("DEFINE new_g := {g};\nnew_owner := {owner};\n");
        let scheduled = "IVAR who : 0..N - 1;\nASSIGN next(g) := t[who].new_g; next(owner) := t[who].new_owner;\n";
        match self.rng.u8(..8) {
            0..3 => format!(
                "{cell}next(g) := {g};\nnext(owner) := {owner};\nFOR k in 0..N - 1 next(t[k].pc) := k = i ? {moved} : {pushed}; END\n\
                 FAIRNESS running\n{main}{}",
                cells("process")
            ),
            3..6 => format!(
                "{cell}{defined}moved := {moved};\n{main}{}{scheduled}\
                 FOR k in 0..N - 1 ASSIGN next(t[k].pc) := k = who ? t[k].moved : {}; END\n",
                cells(""),
                pushed.replace("[i]", "[who]").replace(" i", " who").replace("(i", "(who")
            ),
            6 => format!(
                "{cell}{defined}moved := {moved};\n{main}{}TRANS exists(i in 0..N - 1 : next(t[i].pc) in t[i].moved & next(g) = t[i].new_g\n\
                 & next(owner) = t[i].new_owner & forall(k in 0..N - 1 : k = i | next(t[k].pc) = ({pushed})))\n",
                cells("")
            ),
            _ => format!(
                "{cell}next(pc) := {}{moved};\n{defined}{main}{}{scheduled}",
                self.maybe(2, &["pc union "]),
                cells("")
            ),
        }
    }

    /// A state test that may name the `cells`.
    fn atom(&mut self, cells: &[&str]) -> String {
        let (any, cell) = (self.is("t[j]."), self.pick(cells));
        match self.rng.u8(..7) {
            0 => self.pick(&["g", "!g"]),
            1 => format!("count(j in 0..N - 1 : {any}) {} {}", self.pick(&["<=", ">"]), self.rng.u8(..4)),
            _ if cell.is_empty() => format!("{}(j in 0..N - 1 : {any})", self.pick(&["forall", "exists"])),
            _ => self.is(&cell),
        }
    }

    fn property(&mut self, name: &str) -> String {
        let (head, cells): (_, &[_]) = match self.rng.u8(..12) {
            0..4 => ("", &[""]),
            4 => ("", &["t[0].", "t[N - 1]."]),
            5 => ("for x, y in t distinct", &["x.", "y."]),
            6 => ("for m in 1..N - 1", &["t[m].", "t[m - 1]."]),
            _ => ("for x in t", &["x."]),
        };
        let mut text = self.pick(&[
            "invariant #: count(j in 0..N - 1 : t[j].pc = c) <= 1",
            "invariant #: count(j in 0..N - 1 : t[j].pc = c) <= 3",
            "invariant #: @ | @ | @",
            "invariant #: @ & @ -> next(@)",
            "hs #: everywhere(!/[@ & @] [@]* [@ & @]/)",
            "hs #: everywhere(first(@) & last(@) -> some(@) | len < 4)",
            "hs #: everywhere(all(@) -> count(rose(@)) <= 2)",
            "possible #: first(@) & last(@ & @) & <D>(@)",
            "max #: count(rose(@)) when all(@)",
            "max #: count(fell(g)) when none(@)",
            "max #: count(changed(@)) when none(changed(g))",
            "min #: len when first(@ & @) & last(@ & @)",
            "max #: value(count(j in 0..N - 1 : t[j].pc = c))",
            "ltl #: G (@ & @ -> F (@))",
        ]);
        while text.contains('@') {
            text = text.replacen('@', &format!("({})", self.atom(cells)), 1);
        }
        if head.is_empty() {
            text.replace('#', name) + ";\n"
        } else {
            format!("{head} {{ {}; }}\n", text.replace('#', name))
        }
    }
}

/// The report at each size from `least` up, or none where the model has a fault.
fn each_size(model: &str, properties: &str, least: i64, options: &Options) -> Vec<Option<Report>> {
    let check = |value| {
        let mut model = Model::parse_smv_with(&Source::new("m.smv", model), &size(value))?;
        let spec = checker::read_properties(&mut model, &Source::new("p.itl", properties))?;
        checker::check(&model, &spec, options, |_| {})
    };
    let report = |value| match check(value) {
        Err(Error::Input(_)) => None,
        report => Some(report.unwrap()),
    };
    (least..=LAST).map(report).collect()
}

/// Fails unless `whole`, for all sizes, agrees with the `members` of its family at `size`.
fn assert_agrees(whole: &Outcome, size: i64, members: &[&Outcome]) {
    let at = whole.sizes.as_ref().unwrap().at;
    let length =
        |outcome: &Outcome| outcome.evidence.as_ref().filter(|it| !it.run.is_infinite()).map(|it| it.run.states.len());
    match &whole.property.claim {
        Claim::Bound { extremum, .. } => {
            let rank = |answer: &Answer| match answer {
                Answer::Value(bound) => (1, if *extremum == Extremum::Max { bound.value } else { -bound.value }),
                other => (2 * i32::from(*other == Answer::Unbounded), 0.into()),
            };
            let most = members.iter().map(|member| rank(&member.answer)).max().unwrap_or_default();
            assert!(most <= rank(&whole.answer));
            assert!(at.is_none_or(|at| size > at || (size == at) == (most == rank(&whole.answer))));
        }
        claim => {
            let shown = if matches!(claim, Claim::Possible(_)) { Answer::Holds } else { Answer::Fails };
            let shortest = members.iter().filter(|member| member.answer == shown).map(|member| length(member)).min();
            assert_eq!(at.is_some(), whole.answer == shown);
            if at.is_none_or(|at| size <= at) {
                assert_eq!(shortest, (at == Some(size)).then(|| length(whole)));
            }
        }
    }
}

fn cross_check(topology: Topology) {
    let (mut proved, mut found, mut open) = (0, 0, 0);
    let tried = for_all(40, any::<u64>().no_shrink(), |seed| {
        let mut rng = Rng::with_seed(seed);
        let (least, has_owner) = (rng.choice([1, 2, 2, 2, 3]).unwrap(), rng.u8(..3) == 0);
        let mut network = Network { rng, topology, has_owner };
        let (model, properties) =
            (network.model(), ["p", "q"].map(|name| network.property(name) + "invariant all: TRUE;"));
        let options = Options { deadlock: Deadlock::Prune, jobs: Some(1), ..Options::default() };
        let both = properties.concat().replacen("invariant all: TRUE;", "", 1);
        // It is shown only if the test fails.
        println!("{model}{both} -- from {least}");
        let sizes = budget::tuned(&Tuning::DEFAULT, || each_size(&model, &both, least, &options));
        for (name, property) in ["p", "q"].into_iter().zip(&properties) {
            let check = || Ok::<_, Error>(for_all_sizes(&model, property, least, &options));
            let parts = budget::tuned(&PROOFS_FIRST[seed as usize % 4], || budget::within(50 * MILLISECOND, check))
                .unwrap()
                .unwrap();
            let (whole, reports) = (&parts[0].report.outcomes[0], || parts.iter().map(|part| &part.report));
            let is_proved = whole.engine.ends_with("-abstraction") && whole.answer != Answer::Unbounded;
            let is_clean = reports()
                .all(|it| it.error.is_none() && it.unverified.is_none() && it.outcomes.iter().all(Outcome::is_ok));
            assert!(!is_clean || sizes.iter().all(Option::is_some), "a fault is hidden");
            let may_be_stuck = reports().any(|it| !it.warnings.is_empty()) || !whole.unchecked.is_empty();
            let mut warnings = sizes.iter().flatten().flat_map(|report| &report.warnings);
            assert!(!is_clean || may_be_stuck || warnings.all(|it| it.kind != crate::base::WarningKind::DeadEnd));
            if matches!(whole.answer, Answer::Unknown(_)) {
                open += usize::from(reports().all(|report| report.error.is_none()));
                continue;
            }
            *if is_proved { &mut proved } else { &mut found } += 1;
            for (size, report) in (least..).zip(&sizes).filter_map(|(size, report)| Some((size, report.as_ref()?))) {
                let members = Vec::from_iter(report.outcomes.iter().filter(|it| it.property.name.starts_with(name)));
                if members.iter().all(|member| !matches!(member.answer, Answer::Unknown(_))) {
                    assert_agrees(whole, size, &members);
                }
            }
        }
    });
    eprintln!("{topology}: {proved} proved, {found} found at some size, {open} unknown");
    tried.assert_share(proved, 25);
    tried.assert_share(found, 25);
}

#[test]
fn unordered_networks_agree_with_each_size() {
    cross_check(Topology::Unordered);
}

#[test]
fn lines_agree_with_each_size() {
    cross_check(Topology::Line);
}

#[test]
fn rings_agree_with_each_size() {
    cross_check(Topology::Ring);
}

/// The first result from 2 up, in words, with the exit status's other causes.
fn result(model: &str, property: &str) -> String {
    let check = || Ok::<_, Error>(for_all_sizes(model, property, 2, &Options::default()));
    let parts = budget::within(2_000 * MILLISECOND, check).unwrap().unwrap();
    let outcome = &parts[0].report.outcomes[0];
    let mut words = vec![format!("{} {}", outcome.property.name, crate::report::view::verdict(outcome))];
    for Report { error, unverified, warnings, .. } in parts.iter().map(|part| &part.report) {
        words.extend(
            error
                .iter()
                .map(Error::to_string)
                .chain(unverified.clone())
                .chain(warnings.iter().map(|it| it.message.clone())),
        );
    }
    words.join("; ")
}

/// Cells with a bit each, of which an input picks one to flip if `may` holds. `rest` is more of `main`.
fn bits(may: &str, rest: &str) -> String {
    format!(
        "MODULE main DEFINE N := 2; on := count(i in 0..N - 1 : b[i]);
IVAR who : 0..N - 1; VAR b : array 0..N - 1 of boolean;
FOR i in 0..N - 1 ASSIGN init(b[i]) := FALSE; next(b[i]) := who = i & ({may}) ? !b[i] : b[i]; END
{rest}"
    )
}

#[track_caller]
fn assert_has(text: String, part: &str) {
    assert!(text.contains(part), "{text}");
}

#[test]
fn what_goes_wrong_only_at_a_large_size_is_found() {
    assert_eq!(result(&bits("TRUE", ""), "invariant few: on < 11;"), "few fails with N = 11");
    assert_eq!(result(&bits("b[i] | on = 0 | i = 9", ""), "invariant one: on <= 1;"), "one fails with N = 10");
    assert_eq!(result(&bits("b[i] | on = 0 | N = 13", ""), "invariant one: on <= 1;"), "one fails with N = 13");
    let with = |rest| result(&bits("TRUE", rest), "invariant any: on >= 0;");
    assert_has(with("VAR n : 0..7; ASSIGN n := on;"), "with N = 8: `n` is assigned 8");
    assert_has(with("TRANS on < 5"), "dead end, and a task that is stuck passes every bound on waiting (with N = 5)");
    assert_has(with("INIT N != 6"), "with N = 6: the model has no initial state");
    assert_has(
        with("VAR x : array 0..N - 1 of boolean; ASSIGN next(x[N - 1]) := TRUE; next(x[N > 5 ? 5 : 0]) := TRUE;"),
        "with N = 6",
    );
    assert_has(with("FOR i in 4..N - 1 INVAR b[i] = 3 END"), "with N = 5: expected a Boolean");
    assert_has(result(&bits("TRUE", ""), "for i in 6..N - 1 { invariant late: !b[i]; }"), "late fails with N = 7");
}

#[test]
fn agreement_at_all_the_sizes_that_are_searched_proves_nothing() {
    assert_has(result(&bits("b[i] | on = 0 | N = 100000", ""), "invariant one: on <= 1;"), "one is unknown");
    assert_has(result(&bits("b[i] | on = 0 | i = 100000", ""), "invariant one: on <= 1;"), "one is unknown");
    assert_has(
        result(&bits("b[i] | on < 100000", ""), "max most: count(rose(on > 0)) + sum(on) when len = 1;"),
        "most is unknown",
    );
    // No pass counts where a fault may lie beyond the search.
    let far = bits("TRUE", "VAR x : 0..1; ASSIGN x := N = 100000 ? 2 : 0;");
    assert_has(result(&far, "possible lit: some(on = 1);"), "it has none with N up to");
}

#[test]
fn a_bound_is_the_same_at_all_sizes_or_grows() {
    let at_most_five = bits("b[i] | on < 5", "");
    assert_eq!(result(&at_most_five, "max most: value(on);"), "most = 5 over all N >= 2, first with N = 5");
    let for_good = bits("!b[i]", "VAR rises : boolean; ASSIGN init(rises) := FALSE; next(rises) := !b[who];");
    assert_eq!(result(&for_good, "max all: count(rises);"), "all is unbounded as N grows");
}

#[test]
fn counters_that_keep_in_step_need_the_counter_machine() {
    let pairs =
        "MODULE main DEFINE N := 2; IVAR x : 0..N - 1; y : 0..N - 1; VAR s : array 0..N - 1 of {free, left, right};
        DEFINE joins := x != y & s[x] = free & s[y] = free; parts := s[x] = left & s[y] = right;
        FOR i in 0..N - 1 ASSIGN init(s[i]) := free;
          next(s[i]) := case joins & x = i : left; joins & y = i : right; parts & i in {x, y} : free; TRUE : s[i]; esac;
        END";
    let paired = "invariant paired: exists(i in 0..N - 1 : s[i] = left) -> exists(i in 0..N - 1 : s[i] = right);";
    assert_eq!(result(pairs, paired), "paired holds for all N >= 2");
}

#[test]
fn loops_that_do_not_depend_on_the_size_keep_their_results_apart() {
    let property = "for i in 0..N - 1 { for k in 1..2 { invariant few: b[i] -> on <= k; } }";
    let parts = for_all_sizes(&bits("b[i] | on < 2", ""), property, 2, &Options::default());
    let results = parts.iter().flat_map(|part| &part.report.outcomes).map(|it| (&*it.property.name, it.is_ok()));
    assert_eq!(Vec::from_iter(results), [("few[1]", false), ("few[2]", true)]);
}

#[test]
fn the_class_is_named_or_the_line_that_leaves_it() {
    let class = |may, rest| match checker::topology(&Source::new("m.smv", bits(may, rest)), &size(2), "N").unwrap() {
        Ok(class) => class.to_string(),
        Err(reason) => reason.to_string(),
    };
    assert_eq!(class("on < 3 | FALSE & on mod 2 = 0", ""), "unordered");
    assert_eq!(class("i > 0 & b[i - 1]", ""), "line");
    assert_eq!(class("b[(i + 1) mod N]", ""), "ring");
    assert_has(
        class("TRUE", "INVAR on mod 2 = 0"),
        "m.smv:4:7: an index, a count or the size is multiplied or divided",
    );
    assert_has(
        class("TRUE", "VAR m : array 0..N - 1 of array 0..N - 1 of boolean;"),
        "m.smv:4:5: there is one of these",
    );
    assert_has(class("TRUE", "VAR n : 0..N; ASSIGN next(n) := n < N ? n + 1 : 0;"), "m.smv:4:41: a variable counts");
}

#[test]
fn the_gallery_is_proved_for_all_sizes() {
    let read =
        |path: String| std::fs::read_to_string(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    for name in ["batch_lock_fixed", "batch_lock_broken", "lock_broken", "timeshare"] {
        let (model, properties) = (read(format!("kripke/{name}.smv")), read(format!("specs/{name}.itl")));
        for SizedReport { report, .. } in for_all_sizes(&model, &properties, 2, &Options::default()) {
            let is_clean = report.warnings.is_empty() && report.error.is_none() && report.unverified.is_none();
            assert!(
                is_clean && report.outcomes.iter().all(|it| it.is_ok() && it.unchecked.is_empty()),
                "{name}: {report:?}"
            );
        }
    }
}
