//! The readers and writers of the formats that list their states.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::random::for_all;
use crate::base::{Error, Source};
use crate::model::{Format, Kripke, Listing, Model};

fn try_read(text: &str, format: Format, start: &[String]) -> Result<Arc<Kripke>, Error> {
    Ok(Model::parse_starting_at(Source::new("m", text), format, start)?
        .kripke()
        .expect("only listed formats are read here")
        .clone())
}

fn read(text: &str, format: Format) -> Arc<Kripke> {
    try_read(text, format, &[]).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The lines of the `.kripke` form, joined by semicolons.
fn summary(kripke: &Kripke) -> String {
    kripke.written(Format::Kripke).unwrap().to_string().trim_end().replace('\n', "; ")
}

fn hoa(header: &str, body: &str) -> String {
    format!("HOA: v1 Start: 0 AP: 2 \"a\" \"b\" {header}\n--BODY--\n{body}\n--END--\n")
}

/// A dump in which the initial state `1` has `x = 0` and `y = 0`.
fn tlc(rest: &str) -> String {
    let initial = r#"1 [label="/\\ x = 0\n/\\ y = 0",style = filled]"#;
    format!("strict digraph DiskGraph {{ node [shape=box,style=rounded] {initial}\n{rest} }}")
}

/// `text` as Graphviz writes it back.
fn through_graphviz(text: &str) -> String {
    let dot = Command::new("dot").arg("-Tcanon").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut dot = dot.expect("`dot` is on the path");
    dot.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    String::from_utf8(dot.wait_with_output().unwrap().stdout).unwrap()
}

/// All that `kripke` says, in an order that does not depend on its file's.
fn facts(kripke: &Kripke) -> BTreeSet<String> {
    let name = |state| kripke.name(state);
    let states = kripke.states().map(|it| format!("{:?} {:?}", name(it), BTreeSet::from_iter(kripke.label_names(it))));
    let edges = kripke.graph().edges().map(|(from, to)| format!("{:?} -> {:?}", name(from), name(to)));
    let initial = kripke.initial().iter().map(|&state| format!("init {:?}", name(state)));
    states.chain(edges).chain(initial).chain(kripke.propositions().map(|it| format!("props {it:?}"))).collect()
}

/// Structures with awkward names; if `fair`, with fairness constraints.
fn random_kripke(fair: bool) -> impl Strategy<Value = Kripke> {
    const PIECES: &[&str] =
        &["s", "0", "17", "init", "props", " ", "\"", "\\", "é", "状", "#", "->", "{", ",", "\\n", "node", "&amp;"];
    let name = || vec(select(PIECES), 0..4).prop_map(|pieces| pieces.concat());
    let some = |counts| vec(any::<Index>(), counts);
    let states = btree_map(name(), (some(0..4), some(0..4)), 1..=8);
    let parts = (states, vec(name(), 1..=4), some(1..3), vec(some(0..6), if fair { 1..3 } else { 0..1 }));
    parts.prop_map(|(states, propositions, initial, fair_sets)| {
        let (names, mut builder) = (Vec::from_iter(states.keys().map(String::as_str)), Kripke::builder());
        initial.iter().for_each(|state| _ = builder.initial(names[state.index(names.len())]));
        for (state, (labels, successors)) in &states {
            builder.state(state, labels.iter().map(|label| label.get(&propositions).as_str())).unwrap();
            successors.iter().for_each(|target| _ = builder.edge(state, names[target.index(names.len())]));
        }
        builder.proposition("never");
        fair_sets.iter().for_each(|set| _ = builder.fair_set(set.iter().map(|state| *state.get(&names))));
        builder.build().unwrap()
    })
}

#[test]
fn written_models_read_back_the_same_or_are_refused() {
    for_all(400, prop_oneof![random_kripke(false), random_kripke(true)], |kripke| {
        let fair = !kripke.fair_sets().is_empty();
        for format in [Format::Kripke, Format::Json, Format::Hoa, Format::Dot] {
            let Ok(text) = kripke.written(format).map(|text| text.to_string()) else {
                assert!(fair && matches!(format, Format::Kripke | Format::Dot));
                continue;
            };
            assert_eq!(*read(&text, format), kripke, "{text}");
            let as_saved = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
            assert_eq!(*read(&as_saved, format), kripke, "{text}");
        }
    });
}

#[test]
fn damaged_files_get_an_error_and_never_a_panic() {
    let aut = "des (0, 2, 2)\n(0, \"é(1,2)\", 1)\n(1, i, 0)\n";
    let format = select(&[Format::Kripke, Format::Json, Format::Hoa, Format::Dot, Format::Aut]);
    let damage = (vec(any::<[Index; 2]>(), 1..4), any::<Option<Index>>());
    for_all(2000, (random_kripke(false), format, damage), |(kripke, format, (copies, end))| {
        let mut chars = Vec::from_iter(kripke.written(format).map_or(aut.into(), |text| text.to_string()).chars());
        for [at, from] in copies {
            *at.get_mut(&mut chars) = *from.get(&chars);
        }
        chars.truncate(end.map_or(chars.len(), |end| end.index(chars.len())));
        if let Err(error) = try_read(&String::from_iter(chars), format, &[]) {
            assert!(matches!(error, Error::Input(_)) && !error.to_string().is_empty());
        }
    });
}

#[test]
fn each_format_means_what_its_page_says() {
    let cases = [
        (
            Format::Kripke,
            "b -> a b # note\na{p,p}->b,b\rinit b\ninit {}\nb {}",
            "props p; init b; a {p} -> b; init {}; b {} -> a b",
        ),
        (Format::Kripke, "init s01\ns1 {} -> s01\ns01 {}", "init s01; s1 {} -> s01; s01 {}"),
        (
            Format::Aut,
            "des (1, 3, 2)\n(1, \"a(1,2)\", 0)\n(0, b, 0)\n(0, b, 1)",
            r#"props "a(1,2)" b; init 1; "0:a(1,2)" {"a(1,2)"} -> "0:b" "1:b"; "0:b" {b} -> "0:b" "1:b"; 1 {} -> "0:a(1,2)"; "1:b" {b} -> "0:a(1,2)""#,
        ),
        (
            Format::Hoa,
            &hoa(
                "Alias: @x !(0 | 1) tool: \"t\" /* a /* b */ */ Acceptance: 0 t",
                "State: [@x] 1 \"x\" 0 State: [f | 1&t&0] 0 1 1",
            ),
            "props a b; init 0; x {} -> 0; 0 {a b} -> x",
        ),
        (
            Format::Dot,
            "strict DiGraph { a [init=true props=\"p, q\"]; node [props=r] a:n -> {b c} -> d // note\n /* e */ }",
            "props p q r; init a; a {p q} -> b c; b {r} -> d; c {r} -> d; d {r}",
        ),
        (
            Format::Dot,
            "digraph { i [shape=point]; i -> a; a -> a [label=\"g\" + \"o\"]; subgraph s { edge [label=x] } a -> b; b [label=<<b>B</b>>] }",
            r#"props a B go; init a; a {a} -> "a:go" b; "a:go" {a go} -> "a:go" b; b {B}"#,
        ),
        (
            Format::Dot,
            r#"digraph DiskGraph { -1 [label="/\\ x = 0\n/\\ q = <<1,\n  2>>", style=filled] -1 -> -1 subgraph cluster_legend { A [style=filled] } }"#,
            r#"props "x = 0" "q = <<1, 2>>"; init "-1"; "-1" {"x = 0" "q = <<1, 2>>"} -> "-1""#,
        ),
        (
            Format::Json,
            r#"{"states": [{"name": "a", "successors": ["a"]}], "initial": ["a"], "format": 1}"#,
            "init a; a {} -> a",
        ),
    ];
    for (format, text, expected) in cases {
        assert_eq!(summary(&read(text, format)), expected);
    }
}

/// Statements after `a [init=true]`, with the model that Graphviz draws for them.
const DRAWINGS: [(&str, &str); 13] = [
    ("node [shape=plaintext]; z -> a", "props a z; init a; a {a}; z {z} -> a"),
    (r#""" [shape=none]; "" -> b; __start -> c"#, "props a b c; init a b c; a {a}; b {b}; c {c}"),
    ("b -> a [dir=both]; edge [dir=back]; c -> a", "props a b c; init a; a {a} -> b c; b {b} -> a; c {c}"),
    ("b -> a [dir=both, arrowhead=none]; a -> a [dir=none]", "props a b; init a; a {a} -> a b; b {b}"),
    ("a -> b [key=k, label=x]; a -> b [key=k, label=y]", r#"props a b y; init a; a {a} -> "b:y"; "b:y" {b y}"#),
    (
        "subgraph s { node [label=p]; b } node [label=q]; subgraph s { c } d",
        "props a p q; init a; a {a}; b {p}; c {p}; d {q}",
    ),
    (
        "subgraph s { edge [label=x] } subgraph s { a -> a }",
        r#"props a x; init a; a {a} -> "a:x"; "a:x" {a x} -> "a:x""#,
    ),
    (
        "subgraph s { b } subgraph t { subgraph s { c } } a -> subgraph s {}",
        "props a b c; init a; a {a} -> b; b {b}; c {c}",
    ),
    ("a [label=<<i>x</i> &lt; <!-- <td> -->1<br/>y>]", r#"props "x < 1 y"; init a; a {"x < 1 y"}"#),
    ("a [label=<<table><tr><td port='l'>p</td> <td>q</td></tr></table>>]", r#"props "p q" p q; init a; a {"p q" p q}"#),
    (
        r#"a [shape=record, label="<l> p|{<r> x\|y|\N}"]"#,
        r#"props "p|{ x|y|a}" p "x|y" a; init a; a {"p|{ x|y|a}" p "x|y" a}"#,
    ),
    (
        r#"a [label="p &amp; q"]; a -> b [label="\T to \H"]"#,
        r#"props "p & q" b "a to b"; init a; a {"p & q"} -> "b:a to b"; "b:a to b" {b "a to b"}"#,
    ),
    (r#"props=p; b [label="b {}"]"#, "props p a; init a; a {a}; b {}"),
];
const STRICT: &str = "strict digraph { a [init=true]; a -> b [label=x]; a -> b [label=y]; edge [label=z]; a -> b }";

#[test]
fn dot_means_what_graphviz_draws() {
    for (statements, expected) in DRAWINGS {
        assert_eq!(summary(&read(&format!("digraph {{ a [init=true]; {statements} }}"), Format::Dot)), expected);
    }
    assert_eq!(summary(&read(STRICT, Format::Dot)), r#"props a b y; init a; a {a} -> "b:y"; "b:y" {b y}"#);
}

#[test]
#[ignore = "needs Graphviz"]
fn dot_means_the_same_after_graphviz_has_rewritten_it() {
    let confirm = |text: String| {
        let rewritten = through_graphviz(&text);
        assert_eq!(facts(&read(&rewritten, Format::Dot)), facts(&read(&text, Format::Dot)), "{text}\n{rewritten}");
    };
    for_all(60, random_kripke(false), |kripke| confirm(kripke.written(Format::Dot).unwrap().to_string()));
    DRAWINGS.iter().for_each(|(statements, _)| confirm(format!("digraph {{ a [init=true]; {statements} }}")));
    confirm(STRICT.into());
}

#[test]
fn the_options_of_a_tlc_dump_do_not_change_its_model() {
    let second = r#"1 -> 2 2 [label="/\\ x = 1\n/\\ y = 0"]"#;
    let excluded = |state: u8, label: &str| {
        let edge = format!("2 -> {state} [label=\"Next\nline 9, col 1 to line 9, col 5 of module M\"]");
        format!(r#"{second} {edge} {state} [label="{label}",style = filled, fillcolor=lightyellow]"#)
    };
    for rest in [
        r#"1 -> 2 2 [label="/\\ x = 1",tooltip="/\\ x = 1\n/\\ y = 0"]"#.into(),
        r#"1 -> 2 2 [label="/\\ x = 1\n/\\ y = 0",tooltip="/\\ x = 1\n/\\ y = 0\n/\\ hidden = 5"]"#.into(),
        excluded(3, r"/\\ x = 2\n/\\ y = 0"),
        excluded(2, r"/\\ x = 1\n/\\ y = 0"),
        excluded(1, r"/\\ x = 0\n/\\ y = 0"),
    ] {
        assert_eq!(read(&tlc(&rest), Format::Dot), read(&tlc(second), Format::Dot), "{rest}");
    }
    let two_actions = read(&tlc("1 -> 1 [label=A] 1 -> 1 [label=B]"), Format::Dot);
    assert!(two_actions.state_named("1:A").is_ok() && two_actions.state_named("1:B").is_ok());
}

#[test]
fn a_label_that_all_edges_of_a_state_share_is_the_states() {
    let buchi = "Acceptance: 1 Inf(0)";
    let on_edges = hoa(buchi, "State: 0 \"x\" [0&!1] 0 {0} [!1&0] 1 {0} State: 1 [!0&1] 0");
    let on_states = hoa(buchi, "State: [0&!1] 0 \"x\" {0} 0 1 State: [!0&1] 1 0");
    assert_eq!(read(&on_edges, Format::Hoa), read(&on_states, Format::Hoa));
    let Err(Error::Input(refusal)) = try_read(&hoa(buchi, "State: 0 [0&1] 0 [!0&1] 0"), Format::Hoa, &[]) else {
        panic!("edges with different labels are refused")
    };
    assert!(refusal.help.unwrap().contains("autfilt -Hk"));
}

#[test]
fn a_ring_is_a_ring_however_its_states_are_named() {
    let schemes: [fn(usize) -> String; 3] = [|n| format!("s{n}"), |n| format!("s{n}x"), |n| format!("r{}_{n}", n % 7)];
    for name in schemes {
        let lines: String = (0..1000).map(|n| format!("{} {{}} -> {}\n", name(n), name((n + 1) % 1000))).collect();
        let ring = read(&format!("{lines}init {}", name(0)), Format::Kripke);
        assert!(
            ring.graph()
                .edges()
                .map(|(from, to)| (from.index(), to.index()))
                .eq((0..1000).map(|n| (n, (n + 1) % 1000)))
        );
    }
}

#[test]
fn buchi_sets_become_fair_sets() {
    let text = hoa("Acceptance: 3 (Inf(0) & t) & Inf(!2)", "State: [0&1] 0 {0 1} 1 State: [0&1] 1 0 {2} 1 {2}");
    let sets: Vec<Vec<_>> = read(&text, Format::Hoa).fair_sets().iter().map(|set| set.ones().collect()).collect();
    assert_eq!(sets, [[0], [0]]);
}

#[test]
fn given_start_states_replace_the_initial_ones() {
    let start = ["1".to_owned()];
    for (format, text) in [
        (Format::Kripke, "0 {} -> 1\n1 {}"),
        (Format::Aut, "des (0, 1, 2)\n(0, a, 1)"),
        (Format::Dot, "digraph { 0 [init=true]; 0 -> 1 }"),
        (Format::Hoa, &hoa("Acceptance: 0 t", "State: [0&1] 0 1 State: [0&1] 1")),
    ] {
        let kripke = try_read(text, format, &start).unwrap();
        assert_eq!(kripke.initial(), [kripke.state_named("1").unwrap()]);
        assert!(try_read(text, format, &["7".into()]).unwrap_err().to_string().contains("no state `7`"));
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_at_its_place() {
    let all = "Acceptance: 0 t";
    let doubling: String = (1..60).map(|n| format!("Alias: @{n} @{0}&@{0} ", n - 1)).collect();
    let cases = [
        (Format::Kripke, "init a\na {} -> b", "m:2:9: the state `b` is used but never declared"),
        (Format::Kripke, "init a\né {}\n é {}", "m:3:2: the state `é` is declared twice"),
        (Format::Kripke, "init a\na {}# note", "m:2:5: a comment needs a blank"),
        (Format::Kripke, "init a\na {\"p}", "m:2:4: this quote is not closed"),
        (Format::Kripke, "a {}", "no initial state"),
        (Format::Aut, "des (0, 2, 2)\n(0, a, 1)", "m:1:9: the header announces 2 edges"),
        (Format::Aut, "des (0, 1, 2)\n(0, a, 2)", "m:2:8: the header allows only"),
        (Format::Aut, "des (0 1/2 1, 0, 2)", "m:1:8: this is a probability"),
        (Format::Hoa, &hoa(all, "State: [0] 0"), "m:3:8: this label leaves `b` open"),
        (Format::Hoa, &hoa(all, "State: [0&1 | !0&1] 0"), "m:3:8: this label leaves a choice"),
        (Format::Hoa, &hoa(all, "State: [0&1&!0] 0"), "m:3:8: this label is false"),
        (Format::Hoa, &hoa(all, "State: 0"), "m:3:8: this state has no label"),
        (Format::Hoa, &hoa(all, "State: 0 0 0 0 0"), "m:3:10: neither this edge nor its state"),
        (Format::Hoa, &hoa(all, "State: 0 [0] 0"), "m:3:10: this label leaves `b` open"),
        (Format::Hoa, &hoa(all, "State: 0 [0&1] 0 [0&!1] 0"), "m:3:18: the edges of this state differ in their labels"),
        (Format::Hoa, &hoa(all, "State: [0&1] 0 [0&1] 0"), "m:3:16: this edge has a label, and so"),
        (Format::Hoa, &hoa(all, "State: [0&1] 0 1"), "m:3:16: the state `1` is used but never declared"),
        (Format::Hoa, &hoa(all, "State: [0&1] 0 0&0"), "m:3:17: alternating"),
        (Format::Hoa, &hoa(all, "State: [0&1] 0").repeat(2), "m:5:1: the file has several automata"),
        (Format::Hoa, &hoa("Acceptance: 1 Fin(0)", ""), "only Büchi acceptance"),
        (Format::Hoa, &hoa("Acceptance: 1 Inf(0)", "State: [0&1] 0 0 {0} 0"), "m:3:22: the edges of this state differ"),
        (Format::Hoa, &hoa("Weights: 1", ""), "`Weights:` is not supported"),
        (Format::Hoa, &hoa(all, &format!("State: [{}", "(".repeat(100_000))), "may nest"),
        (Format::Hoa, &hoa(&format!("Alias: @0 t {doubling}"), ""), "with its aliases written out"),
        (Format::Dot, "graph { a -- b }", "m:1:1: this graph is undirected"),
        (Format::Dot, "digraph { a -> b }", "no initial state"),
        (Format::Dot, "digraph { s [shape=plaintext]; s -> b }", "no initial state"),
        (Format::Dot, "digraph { node [label=\"\"]; a -> b [label=go] }", "no initial state"),
        (Format::Dot, "digraph { a → b }", "m:1:13: this arrow or dash"),
        (Format::Dot, "digraph { a⟶b }", "m:1:11: this arrow or dash"),
        (Format::Dot, "digraph { a <- b; c -> d }", "m:1:13: an edge of a `digraph` is written `->`"),
        (Format::Dot, "digraph { a [props=“p”] }", "m:1:20: this name has a curly quote"),
        (Format::Dot, "digraph { a -> Node }", "m:1:16: this is a keyword"),
        (Format::Dot, "digraph { a -> 1.2.3 }", "m:1:16: expected a node"),
        (Format::Dot, "digraph { a -> b [dir=none] }", "m:1:23: this edge is drawn with no arrow"),
        (Format::Dot, "digraph { a -> b [dir=up] }", "m:1:23: this is no direction"),
        (Format::Dot, "digraph { a -> b [style=invis] }", "m:1:25: an invisible edge"),
        (Format::Dot, r#"digraph { "a\b" -> "a\\b" }"#, "two nodes are called"),
        (Format::Dot, &tlc(r#"1 -> 2 2 [label="/\\ x = 1"]"#), "m:2:17: this state gives `y` no value"),
        (Format::Dot, "digraph { a [init=maybe] }", "m:1:19: `init` is"),
        (Format::Dot, &format!("digraph {}", "{".repeat(100_000)), "may nest"),
        (Format::Json, r#"{"format": 2}"#, "only `\"format\": 1`"),
        (Format::Json, "{\"format\": 1,\n\"edges\": []}", "m:2:7: unknown field `edges`"),
    ];
    for (format, text, expected) in cases {
        let message = try_read(text, format, &[]).expect_err(expected).to_string();
        assert!(message.contains(expected), "{message}, not {expected}");
    }
}
