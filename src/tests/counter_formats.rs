//! The readers of `.spec`, `.fst`, PNML and the contest's XML.

use crate::base::{Error, Result, Source};
use crate::checker::{self, Answer, Options};
use crate::model::{Counters, FastOptions, Format, Model};

/// The name and the verdict of each property, with the length of its run.
pub fn results(model: Result<Model>, contest: Option<&str>) -> Result<String> {
    let mut model = model?;
    let mut spec = model.own_spec();
    contest.iter().try_for_each(|text| model.read_contest(&Source::new("xml", *text), &mut spec))?;
    let outcomes = checker::check(&model, &spec, &Options::default(), |_| ())?.outcomes;
    let shown = outcomes.iter().map(|outcome| {
        let length = outcome.evidence.as_ref().map(|it| format!(" {}", it.run.states.len())).unwrap_or_default();
        format!("{} {}{length}", outcome.property.name, if outcome.answer == Answer::Holds { "holds" } else { "fails" })
    });
    Ok(Vec::from_iter(shown).join(", "))
}

pub fn read(text: &str, format: Format) -> Result<Model> {
    Model::parse(Source::new("m", text), format)
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, expected: &str) {
    let Err(error @ Error::Input(_)) = result else { panic!("no error like `{expected}`") };
    assert!(error.to_string().starts_with(expected), "{error}");
}

#[test]
fn a_spec_file_has_its_written_meaning() {
    for (rules, init, target, expected) in [
        ("a >= 1 -> a' = a - 1, b' = b + 1;", "a = 2, b = 0, c = 0", "b >= 2", "safe fails 3"),
        ("a >= 1 -> a' = a - 1, b' = b + 1;", "a = 2, b = 0, c = 0", "b >= 2, a >= 1", "safe holds"),
        // A missing comma is "or", and a false hint changes nothing.
        ("a >= 1 -> a' = a - 1, b' = b + 1;", "a = 2, b = 0, c = 0", "c >= 1 b >= 1 invariants b = 1", "safe fails 2"),
        ("", "a = 0, b = 0", "c >= 9", "safe fails 1"),
        ("true -> a' = a - 2, c' = 1;", "a = 1, b = 0, c = 0", "c >= 1", "safe holds"),
        ("a >= 1 -> a' = b, b' = a; b >= 1 -> ;", "a = 3, b = 0, c = 0", "a >= 1, b >= 1", "safe holds"),
        ("c = 0 -> b' = b + a, c' = 1;", "a in [2, 3], b = 0, c = 0", "a = 3, b = 3", "safe fails 2"),
        ("a = 0 -> c' = c + 1;", "a >= 1, b = 0, c = 0", "c >= 1", "safe holds"),
        ("true -> a' = a + 1;", "a = 99999999999999999999, b = 0, c = 0", "a in [0, 7]", "safe holds"),
    ] {
        let text = format!("\u{feff}# caf\u{fffd}\r\nvars a b c\r\nrules {rules}\r\ninit {init}\r\ntarget {target}");
        assert_eq!(results(read(&text, Format::Mist), None).unwrap(), expected, "{text}");
    }
}

#[test]
fn a_wrong_spec_file_is_refused_at_its_place() {
    for (text, expected) in [
        ("", "m:1:1: expected `vars`, found the end of the file"),
        ("vars a a rules", "m:1:8: the counter `a` is declared twice"),
        ("vars a rules\nb >= 1 -> ;", "m:2:1: there is no counter `b`"),
        ("vars a rules a > 1 -> ;", "m:1:16: expected `>=`, `=` or `in`, found `>`"),
        ("vars a rules true -> a' = 1, a' = 2;", "m:1:30: `a` gets two values in one step"),
        ("vars a rules true -> a' = a * 2;", "m:1:29: expected `,` or `;`, found `*`"),
        ("vars a rules init a = 0 target", "m:1:31: expected a counter, found the end of the file"),
        ("vars a rules init a = 0 target a = 1 invariants a >= 1", "m:1:51: expected `=`, found `>=`"),
    ] {
        assert_refused(read(text, Format::Mist), expected);
    }
}

fn fast(guard: &str, action: &str, strategy: &str) -> String {
    let transition = format!("transition t := {{ from := p; to := q; guard := {guard}; action := {action}; }};");
    format!("model m {{ var x, y; states p, q; /* two */\n{transition} }} // one\nstrategy s {{\n{strategy} }}")
}

const INIT: &str = "Region init := { state = p && x = 1 && y = 2 };";

#[test]
fn a_fst_file_has_its_written_meaning() {
    for (guard, action, bad, expected) in [
        ("TRUE", "x' = y, y' = x", "x = 2 && y == 1", "safe fails 2"),
        ("(x + 1) * 2 = 2y && !(x <> 1)", "", "state = q", "safe fails 2"),
        ("x = 0 && y = 0 || y = 2", "", "state != p", "safe fails 2"),
        ("x = 0 && (y = 0 || y = 2)", "", "state = q", "safe holds"),
        ("((x) < -(-y))", "x' = ?", "x < -7 && y = 2", "safe fails 2"),
        ("true", "x' = 3(x - y)", "state = q && x != -3", "safe holds"),
    ] {
        let text = fast(guard, action, &format!("{INIT} Region bad := {{ {bad} }};"));
        assert_eq!(results(read(&text, Format::Fast), None).unwrap(), expected, "{text}");
    }
}

#[test]
fn the_strategy_or_the_user_gives_the_domain_and_the_questions() {
    let check = |strategy: &str, options: FastOptions| {
        let text = fast("true", "x' = x - 2", &format!("{INIT} {strategy}"));
        results(Model::parse_fast_with(&Source::new("m", text), &options), None).unwrap()
    };
    let (bad, script) = ("Region bad := { state = q };", "Region all := post*(init, t); print(\"} Region\");");
    let with = |counters| FastOptions { counters: Some(counters), ..FastOptions::default() };
    assert_eq!(check(bad, FastOptions::default()), "safe fails 2");
    assert_eq!(check(bad, with(Counters::Natural)), "safe holds");
    assert_eq!(check(&format!("{bad} {script}"), FastOptions::default()), "safe holds");
    assert_eq!(check(&format!("{bad} {script}"), with(Counters::Integer)), "safe fails 2");
    let two = "Region init_far := { x = 9 }; Region bad_far := { x > 8 }; Region bad_near := { x > 8 }; Region stuck := { x = 7 };";
    assert_eq!(check(two, FastOptions::default()), "safe_far fails 1, safe_near holds");
    let named = FastOptions { bad: vec!["stuck".into()], ..FastOptions::default() };
    assert_eq!(check(two, named.clone()), "safe_stuck holds");
    assert_eq!(check(two, FastOptions { init: Some("init_far".into()), ..named }), "safe_stuck fails 2");
}

#[test]
fn a_wrong_fst_file_is_refused_at_its_place() {
    let deep = format!("{}x{} = 0", "(".repeat(100_000), ")".repeat(100_000));
    for (text, expected) in [
        (fast("x * (y + 1) > 0", "", INIT), "m:2:48: a product of two counters is not linear"),
        (fast("x", "", INIT), "m:2:49: expected a comparison"),
        (fast("(x > 0) + 1 = 2", "", INIT), "m:2:48: this is a formula, where a number is needed"),
        (fast("state = r", "", INIT), "m:2:56: there is no state `r`"),
        (fast(&deep, "", INIT), "m:2:5048: a formula may nest 5000 deep"),
        (fast("true /*", "", INIT), "m:2:53: this comment has no end"),
        (fast("true", "", "Region start := { true };"), "m:3:1: the strategy has no region `init`"),
        (fast("true", "", "Region init := { true } && other;"), "m:4:8: the region `init` is computed from others"),
        (
            fast("true", "", &format!("{INIT}\nRegion bad := init; Region bad_1 := {{ true }};")),
            "m:5:8: the region `bad` is computed",
        ),
        (fast("true", "", &format!("{INIT}\n{INIT}")), "m:5:8: the region `init` is defined twice"),
    ] {
        assert_refused(read(&text, Format::Fast), expected);
    }
}

fn net(nodes: &str) -> String {
    let kind = "http://www.pnml.org/version-2009/grammar/ptnet";
    format!(
        "<pnml xmlns='http://www.pnml.org/version-2009/grammar/pnml'><net id='n' type='{kind}'><page>\n{nodes}</page></net></pnml>"
    )
}

const NODES: &str = "<arc source='far' target='t'><inscription><text> 2 </text></inscription></arc>
    <place id='p-1'><name><text>q</text></name><initialMarking><text>7</text></initialMarking></place>
    <page><place id='q.2'/><transition id='t'/><referencePlace id='far' ref='near'/></page>
    <referencePlace id='near' ref='p-1'/><toolspecific tool='x'><place id='t'/></toolspecific>
    <arc source='p-1' target='t'/><arc source='t' target='p-1'/><arc source='t' target='q.2'/>";

fn contest(properties: &[(&str, &str)]) -> String {
    let property = |(number, (paths, condition)): (usize, &(&str, &str))| {
        let operator = if *paths == "all-paths" { "globally" } else { "finally" };
        format!(
            "<property><id>P-{number}</id><formula><{paths}><{operator}>{condition}</{operator}></{paths}></formula></property>"
        )
    };
    format!(
        "<property-set xmlns='http://mcc.lip6.fr/'>\n{}</property-set>",
        String::from_iter(properties.iter().enumerate().map(property))
    )
}

#[test]
fn a_net_in_pnml_is_checked_against_the_properties_of_the_contest() {
    let at_most = |most| {
        format!(
            "<integer-le><tokens-count><place>q.2</place></tokens-count><integer-constant>{most}</integer-constant></integer-le>"
        )
    };
    let stuck = "<negation><is-fireable><transition>t</transition></is-fireable></negation>";
    let properties = contest(&[
        ("all-paths", &at_most(3)),
        ("all-paths", &at_most(2)),
        ("exists-path", stuck),
        ("exists-path", "<deadlock/>"),
    ]);
    let check = |more: &str| results(read(&net(&format!("{NODES}{more}")), Format::Pnml), Some(&properties)).unwrap();
    assert_eq!(check(""), "P-0 holds, P-1 fails 4, P-2 holds 4, P-3 holds 4");
    for inhibitor in [
        "<arc source='q.2' target='t' type='inhibitor'/>",
        "<arc source='q.2' target='t'><type value='inhibitor'/></arc>",
    ] {
        assert_eq!(check(inhibitor), "P-0 holds, P-1 holds, P-2 holds 2, P-3 holds 2");
    }
}

#[test]
fn what_is_not_read_of_a_net_or_its_properties_is_refused_at_its_place() {
    for (text, expected) in [
        (net("").replace("ptnet", "symmetricnet"), "m:1:61: this is a coloured net"),
        (net("<place id='p'><capacity/></place>"), "m:2:15: <capacity> in <place> is not read"),
        (net("<place id='p' initialMarking='3'/>"), "m:2:15: the attribute `initialMarking` of <place> is not read"),
        (
            net("<place id='p'><initialMarking><text>-1</text></initialMarking></place>"),
            "m:2:31: a number of tokens cannot",
        ),
        (net("<place id='p'/><transition id='p'/>"), "m:2:16: two nodes have the id `p`"),
        (net("<place id='p'/><arc source='p' target='p'/>"), "m:2:16: an arc joins a place and a transition"),
        (
            net("<place id='p'/><transition id='t'/><arc source='p' target='t' type='reset'/>"),
            "m:2:36: an arc is `normal`",
        ),
        (net("<referencePlace id='r' ref='r'/>"), "m:2:1: references go round in a circle"),
        (net("<place id='é'></page>"), "m:2:15: this is not XML"),
    ] {
        assert_refused(read(&text, Format::Pnml), expected);
    }
    for (properties, expected) in [
        (contest(&[("all-paths", "<next/>")]), "xml:2:53: <next> is no condition"),
        (contest(&[("place-bound", "<true/>")]), "xml:2:32: only <exists-path><finally> and"),
        (
            contest(&[("all-paths", "<is-fireable><transition>u</transition></is-fireable>")]),
            "xml:2:66: the net has no transition `u`",
        ),
        (
            contest(&[("all-paths", &("<negation>".repeat(50_000) + "<true/>" + &"</negation>".repeat(50_000)))]),
            "xml:2:10053: a condition may nest",
        ),
        (contest(&[("all-paths", "<negation/>")]), "xml:2:53: <negation> takes 1, not 0"),
    ] {
        assert_refused(results(read(&net(NODES), Format::Pnml), Some(&properties)), expected);
    }
}
