//! The fine points of the language, and what is said of files that are wrong.

use crate::base::{Diagnostic, Error, Result, Source};
use crate::checker::{self, Answer, Options};
use crate::logic::{Claim, Spec};
use crate::model::Description;
use crate::model::smv::{MAX_MODULE_DEPTH, MAX_VARIABLES};
use crate::syntax::smv::MAX_NESTING;

use super::{answers, parse};

/// Counts 0, 1, 2, 3, 3, ...
const COUNTER: &str = "MODULE main VAR n : 0..3; ASSIGN init(n) := 0; next(n) := min(n + 1, 3);";

/// A letter for each spec: `t` if it holds, `f` if it fails, `?` if it is unknown, or the digit of its value.
fn verdicts(text: &str) -> Result<String> {
    let letter = |answer| match answer {
        Answer::Holds => "t".into(),
        Answer::Fails => "f".into(),
        Answer::Value(value) => value.to_string(),
        _ => "?".into(),
    };
    Ok(answers(&parse(text)?, &Options::default())?.into_iter().map(letter).collect())
}

fn complaint(text: &str) -> Diagnostic {
    match verdicts(text) {
        Err(Error::Input(diagnostic)) => *diagnostic,
        other => panic!("{other:?} for {text:.200}"),
    }
}

#[test]
fn expressions_have_their_values() {
    let identities = [
        "-9 / 4 = -2 & -9 mod 4 = -1 & 9 mod -4 = 1 & 2 + 3 * 4 - 1 = 13 & 8 - 3 - 2 = 3",
        "(FALSE -> TRUE -> FALSE) & !(TRUE | FALSE xor TRUE) & (FALSE ? 1 : TRUE ? 2 : 3) = 2",
        "{1, 2} in 0..2 & !(0..2 in {1, 2}) & 1 + 1 in {{0}, 2} union 5 & {n} = n",
        "abs(-n) = n & max(n, 9) = 9 & count(TRUE, n < 0, TRUE) = 2 & toint(TRUE) = 1 & bool(n) = (n > 0)",
        "0ud4_15 + 0ud4_2 = 0ub_0001 & -0sd4_8 < 0sd4_7 & 0uh_f_f = 0uo8_377 & !0ub2_01 = 0ub2_10",
        "0sb4_1000 >> 2 = 0sb4_1110 & 0ub4_1000 >> 0ud3_4 = 0ub4_0 & 0ub2_10 :: 0sb1_1 = 0ub3_101",
        "resize(0sb4_1001, 2) = 0sb2_11 & resize(0sb4_0110, 2) = 0sb2_00 & extend(0sb2_10, 1) = 0sb3_110",
        "0sb5_10110[3:1] = 0ub3_011 & toint(signed(0ub3_110)) = -2 & swconst(-3, 4) = -0sd4_3 & sizeof(0uh_ab) = 8",
        "0uh64_ffffffffffffffff > 0ud64_1 & 0uh64_ffffffffffffffff / 0ud64_2 = 0uh64_7fffffffffffffff",
        "toint(extend(word1(n > 0), 63)) = min(n, 1) & toint(-signed(extend(word1(n > 0), 63))) = -min(n, 1)",
        "table[1][n mod 2] = 3 + n mod 2 & table[0ud1_0][1] = 2 & table[0] != table[1]",
        "(n = 0 | 6 / n >= 2) & (6 / n >= 2 | n = 0) & (n != 0 -> 6 mod n = 0)",
    ];
    for identity in identities {
        let text = format!("{COUNTER} DEFINE table := [[1, 2], [3, 4]]; INVARSPEC {identity} INVARSPEC !({identity})");
        assert_eq!(verdicts(&text).unwrap(), "tf", "{identity}");
    }
}

#[test]
fn specs_have_their_verdicts() {
    for (specs, expected) in [
        ("SPEC AG n = 0 -> FALSE SPEC !EF n = 3 | TRUE LTLSPEC X n = 1 & n = 0 SPEC A [n < 2 | FALSE U n = 2]", "tttt"),
        ("LTLSPEC F[1,2] n = 2 LTLSPEC F[0,1] n = 2 LTLSPEC G[1,2] n > 0 LTLSPEC G[0,2] n > 0", "tftf"),
        ("LTLSPEC H[1,5] FALSE LTLSPEC O[1,5] TRUE LTLSPEC G (n = 2 -> O[2,2] n = 0 & H[0,1] n > 0)", "tft"),
        ("SPEC E [n > 0 BU 1..3 n = 3] SPEC A [n < 3 BU 2..3 n = 3] SPEC E [TRUE BU 2..3 n = 1]", "ftf"),
        ("LTLSPEC n < 3 U[1,3] n = 3 LTLSPEC n < 3 U[1,2] n = 3 LTLSPEC n > 0 U[1,3] n = 3", "tff"),
        ("LTLSPEC TRUE U[2,3] n = 1 LTLSPEC FALSE U [0, 0] n = 0 LTLSPEC TRUE S[1,4] TRUE", "ftf"),
        ("LTLSPEC X X (n > 0 S[1,2] n = 0) LTLSPEC X X (n = 1 S[1,2] n = 0) LTLSPEC X X (TRUE S[0,1] n = 0)", "tff"),
        ("\n# 7 \"a.smv\" 2\nSPEC n = 0 &\n# 9\nn < 1 HSSPEC first(n = 0) &\r# 12 \"b\"\rn < 3", "tf"),
        ("\n--@ spec of the door\n--@ LTLSPEC FALSE\n--@param x\nSPEC TRUE", "t"),
        ("INVARSPEC next(n) >= n INVARSPEC next(n) > n LTLSPEC F next(n) = n", "tft"),
        (
            "COMPUTE MIN [n = 1, n = 3] COMPUTE NAME slow := MAX [n < 2, n = 3]; PSLSPEC always {a; b[*]} SPEC TRUE",
            "23?t",
        ),
        ("HSSPEC everywhere(n < 3 -- a remark\n -> len <= 3); HSSPEC NAME short := len < 9", "tf"),
        ("\n--@ HSSPEC len < 9 |\n--@ last(n = 3)\n-- --@ HSSPEC false\n/-- --@ HSSPEC false --/ --@author", "t"),
    ] {
        assert_eq!(verdicts(&format!("{COUNTER} {specs}")).unwrap(), expected, "{specs}");
    }
}

#[test]
fn modules_have_their_meaning() {
    for (text, expected) in [
        ("MODULE m(p) DEFINE a := 1; y := p; MODULE main DEFINE a := 0; VAR i : m(a); SPEC i.y = 0 SPEC y = 0 IN i", "tt"),
        ("MODULE m(k) SPEC k > 1 HSSPEC k = 1 MODULE main SPEC FALSE VAR a : m(1); b : m(2);", "fttff"),
        ("MODULE main VAR top : 3..3; k : {2}; x : 0..top mod k; q : array 0..k of word[top]; SPEC x < 2 SPEC x < 1", "tf"),
        ("MODULE main VAR c : boolean; c[1] : boolean; c.d : boolean; INIT c & !c[1] & c.d SPEC c SPEC c[1] SPEC c.d", "tft"),
        ("MODULE m VAR c[0] : 0..1; c : 2..2; c[1] : 3..3; MODULE main VAR t : m; SPEC t.c[0] < t.c & t.c[1] = 3", "t"),
        ("MODULE main VAR a : array 0..1 of 1..1; a[2] : 2..2; i : 0..1; DEFINE d := 4; d[0] := 5; SPEC a[i] + a[2] + d + d[0] = 12", "t"),
        ("MODULE main VAR s : {\"a\", a}; INIT s = \"a\" SPEC s = a SPEC s = \"a\" HSSPEC first(s = \"a\") HSSPEC first(s = a)", "fttf"),
        ("MODULE m VAR x : 0..0; \"x\" : 1..1; MODULE main VAR t : m; SPEC t.x < t.\"x\" HSSPEC t.x < t.\"x\"", "tt"),
        ("MODULE main VAR s : {\"a\", b}; INIT s = a SPEC s = \"a\" & s != \"b\"", "t"),
        ("MODULE m(up) DEFINE up.gift := 7; MODULE main VAR a : m(self); SPEC gift = 7", "t"),
        ("MODULE main VAR x : 0..c.top - 1; c : sizes; SPEC x < 3 SPEC x < 2 MODULE sizes DEFINE top := 3;", "tf"),
        ("MODULE clock VAR t : 0..1; MODULE floor(n) MODULE main VAR c : clock; f : floor(1); SPEC 7mod 2 = 1", "t"),
("MODULE base VAR b : boolean; ASSIGN b := TRUE; MODULE main ISA base SPEC AG b", "t"),
        ("MODULE m VAR b : boolean; INIT b MODULE main VAR p[0] : m; p[1] : m; \"a b\" : boolean; SPEC p[1].b SPEC \"a b\"", "tf"),
        ("MODULE main VAR s : {a.b, c}; t : {c, 1}; INIT s = a.b & t = 1 SPEC s != t SPEC AX s != t", "tf"),
        ("MODULE main VAR a : array 1..2 of boolean; b : array 1..2 of boolean; ASSIGN a := b; INVARSPEC a[2] = b[2]", "t"),
        (
            "MODULE m(me, t) ASSIGN next(t) := me; MODULE main VAR t : {p, q}; p : process m(p, t); q : process m(q, t);
             LTLSPEC G (p.running -> X t = p) LTLSPEC G (_process_selector_ = main -> next(t) = t)",
            "tt",
        ),
        (
            "MODULE m(a, b) ASSIGN next(a) := next(b); MODULE main VAR x : boolean; y : boolean;
             p : process m(x, y); q : process m(y, x); SPEC EX x = y SPEC AX x = y",
            "tf",
        ),
    ] {
        assert_eq!(verdicts(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn complaints_point_at_the_cause() {
    for (rest, place, words) in [
        ("VAR b : boolean; ASSIGN init(b) := 1;", "1", "write `TRUE`"),
        ("VAR s : {idle, busy}; SPEC s = bussy", "bussy", "did you mean `busy`"),
        ("VAR b : bool;", "bool", "did you mean `boolean`"),
        ("VAR b : boolean SPEC b", "SPEC", "expected `;`"),
        ("VAR s : {A, B};", "A", "reserved word"),
        ("VAR s : {n};", "n", "both a variable and a symbolic constant"),
        ("VAR n : boolean;", "n", "declared twice"),
        ("VAR a : array 0..1 of boolean; a[1] : boolean;", "a[1]", "declared twice"),
        ("VAR a[1] : boolean; a : array 0..1 of boolean;", "a[1]", "declared twice"),
        ("VAR m : 0..n;", "n", "must be a constant"),
        ("LTLSPEC n = 0 V[1,2] n = 1", "[", "takes no bounds"),
        ("VAR i : real;", "real", "is not supported"),
        ("VAR a : array 0..1 of main;", "main", "contains itself"),
        ("VAR me : main;", "main", "contains itself"),
        ("VAR w : word[65];", "65", "from 1 to 64 bits"),
        ("VAR w : word[4]; INIT w = 3", "3", "`0ud4_1`"),
        ("VAR a : boolean; b : boolean; ASSIGN a := b; next(b) := next(a);", "a", "depends on itself"),
        ("FROZENVAR k : boolean; ASSIGN next(k) := k;", "k", "is frozen"),
        ("IVAR i : boolean; DEFINE d := i; INIT d", "d", "cannot use an input"),
        ("IVAR i : boolean; SPEC AG i", "i", "CTL cannot use an input"),
        ("ASSIGN n := 0;", "n", "assigned twice"),
        ("DEFINE d := e; e := d;", "d", "in terms of itself"),
        ("TRANS next(next(n)) = 0", "next(n)", "cannot use `next`"),
        ("SPEC n-1 = 0", "n-1", "put a blank"),
        ("DEFINE p := n = 0; SPEC p->AX !p", "p-", "put a blank"),
        ("SPEC !n = 1", "n", "binds tightly"),
        ("SPEC n == 1", "=", "equality is written"),
        ("SPEC n = {0, 1}", "{0, 1}", "found a set"),
        ("SPEC G n = 1", "G n = 1", "LTL operator in a CTL"),
        ("SPEC n = 1.5", "1.5", "real numbers"),
        ("SPEC n = 4294967296", "4294967296", "at most"),
        ("SPEC n ≤ 1", "≤", "U+2264"),
        ("SPEC case n = 0 : TRUE; SPEC", "SPEC", "expected `esac`"),
        ("\n# a remark", "#", "starts with `--`"),
        ("/-- unclosed", "/", "never closed"),
        ("// a remark", "/", "starts with `--`"),
    ] {
        let Diagnostic { message, span, help, .. } = complaint(&format!("{COUNTER} {rest}"));
        let said = format!("{message} {}", help.unwrap_or_default());
        assert!(said.contains(words) && span.as_ref().unwrap().text() == place, "{rest}: {said} at {span:?}");
    }
}

#[test]
fn a_reachable_fault_comes_with_a_shortest_path() {
    for (rest, words, length) in [
        ("VAR m : 0..2; ASSIGN next(m) := n;", "`m` is assigned 3, outside 0..2", 4),
        ("VAR m : {a, b}; c : {a, z}; ASSIGN c := n = 1 ? z : a; next(m) := c;", "`m` is assigned z", 2),
        ("VAR m : 0..2; ASSIGN init(m) := 1..3;", "`m` is assigned 3", 0),
        ("VAR m : 0..9; ASSIGN m := 6 / (2 - n);", "division by zero", 2),
        ("TRANS case n < 2 : TRUE; esac", "no branch of this `case`", 3),
        (
            "VAR a : array 0..1 of boolean; INVARSPEC a[n] | TRUE INVARSPEC a[n] = a[n]",
            "the index 2 is outside 0..1",
            3,
        ),
        ("INVARSPEC 6 / (2 - next(n)) != 0", "division by zero", 2),
        ("INVARSPEC n * 2000000000 >= 0", "passes the limit", 3),
        ("INVARSPEC 0ud2_1 << n != 0ud2_3", "shifted by 3", 4),
    ] {
        let Diagnostic { message, run, .. } = complaint(&format!("{COUNTER} {rest} INVARSPEC TRUE"));
        assert!(message.contains(words), "{rest}: {message}");
        assert_eq!(run.map_or(0, |run| run.states.len()), length, "{rest}");
    }
    let unreachable =
        "MODULE main VAR n : 0..3; ASSIGN init(n) := 0; next(n) := case n < 3 : n; n = 9 : 7; esac; SPEC AG n = 0";
    assert_eq!(verdicts(unreachable).unwrap(), "t");
}

#[test]
fn files_as_people_save_them_read_alike() {
    let clean = "-- é\nMODULE main\nVAR größe : 0..1;\n--@ HSSPEC größe < 2 &\n--@ größe < 1\nSPEC größe < 2 -- end\nSPEC FALSE\n";
    for text in [
        clean.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace(' ', "\t").trim_end().into(),
        clean.replace(' ', "\u{a0}") + "\u{1a}",
    ] {
        assert_eq!(verdicts(&text).unwrap(), "ftf", "{text:?}");
    }
}

#[test]
fn sizes_within_the_limits_pass_and_those_beyond_are_refused() {
    let nested = |depth: usize| format!("{COUNTER} INVARSPEC {}n < 4{}", "(".repeat(depth), ")".repeat(depth));
    let chain = |depth: usize| {
        let links: String = (0..depth).map(|it| format!("MODULE m{it} VAR inner : m{};\n", it + 1)).collect();
        format!("{links}MODULE m{depth} MODULE main VAR top : m0; SPEC TRUE")
    };
    let definitions: String = (0..20_000).map(|it| format!("d{it} := d{} xor n = {it};", it + 1)).collect();
    let branches: String = (0..20_000).map(|it| format!("n = {it} : TRUE;")).collect();
    for text in [
        nested(MAX_NESTING - 2),
        chain(MAX_MODULE_DEPTH - 1),
        format!("{COUNTER} DEFINE {definitions} d20000 := FALSE; INVARSPEC d0 INVARSPEC case {branches} esac"),
        format!("{COUNTER} INVARSPEC {} n < 4", "n < 0 |".repeat(100_000)),
    ] {
        assert!(verdicts(&text).unwrap().chars().all(|verdict| verdict == 't'));
    }
    for (text, words) in [
        (nested(MAX_NESTING + 1), "nests more than"),
        (format!("{COUNTER} INVARSPEC n{} = 0", " + 1".repeat(MAX_NESTING)), "nests more than"),
        (chain(MAX_MODULE_DEPTH + 1), "nest more than"),
        (format!("MODULE main VAR a : array 0..{MAX_VARIABLES} of boolean;"), "variables"),
        ("MODULE main VAR a : array 0..9999 of array 0..9999 of boolean;".into(), "variables"),
        (format!("{COUNTER} SPEC ABF 0..4000000000 n = 3"), "a bound is at most"),
    ] {
        assert!(complaint(&text).message.contains(words), "{words}");
    }
}

#[test]
fn a_shown_test_reads_back_with_its_meaning() {
    let mut compared = 0;
    let tried = crate::tests::random::for_all(200, super::random::model(false), |text| {
        let mut model = parse(&text).unwrap();
        let mut spec = model.own_spec();
        spec.properties.retain(|property| matches!(property.claim, Claim::Invariant(_)));
        let shown = Vec::from_iter(spec.properties.iter().map(|it| format!("invariant: {}", it.claim.formulas()[0])));
        let mut reader = model.reader(spec);
        for text in &shown {
            reader.read_argument(&Source::new("shown", text)).unwrap_or_else(|error| panic!("{error} in {text}"));
        }
        let spec = reader.finish();
        if let Ok(report) = checker::check(&model, &spec, &Options::default(), |_| {}) {
            let answers = Vec::from_iter(report.outcomes.into_iter().map(|outcome| outcome.answer));
            assert_eq!(answers[..2], answers[2..], "{shown:?}");
            compared += 1;
        }
    });
    tried.assert_share(compared, 80);
}

#[test]
fn atoms_and_states_read_back() {
    let text =
        "MODULE m(k) VAR x : -2..1; a#b : {on, \"on\", 5, \"5\"}; w : signed word[3]; SPEC x - k < -(k - 1) | a#b = on
        MODULE main VAR p : m(1); q : array 0..1 of boolean; SPEC (!q[0]) = q[1] SPEC !q[0]";
    let mut model = parse(text).unwrap();
    for property in model.own_spec().properties {
        let shown = Source::new("shown", format!("invariant: {}", property.claim.formulas()[0]));
        let mut reader = model.reader(Spec::default());
        reader.read_argument(&shown).unwrap_or_else(|error| panic!("{error} in {}", shown.text()));
    }
    let listing = checker::list(&model, &Options::default()).unwrap();
    for state in listing.initial().iter().map(|&state| listing.state(state)) {
        let Description::Variables(values) = model.describe(&state) else { unreachable!() };
        let shown = Vec::from_iter(values.into_iter().map(|(name, it)| (name, it.to_string())));
        assert_eq!(model.state_with(&shown).unwrap(), state);
    }
}

#[test]
fn an_interval_spec_ends_before_the_comments_after_it() {
    let cases = [
        ("HSSPEC n >= 1 -- 1", "f"),
        ("HSSPEC n <= 3\n-- the next one\nINVARSPEC n < 3", "tf"),
        ("\n--@ HSSPEC n < 4\n--@ HSSPEC n < 3", "tf"),
        ("HSSPEC n < 4 /-- why --/", "t"),
    ];
    for (specs, expected) in cases {
        assert_eq!(verdicts(&format!("{COUNTER} {specs}")).unwrap(), expected, "{specs}");
    }
}

#[test]
fn names_that_look_alike_stay_apart_in_properties() {
    let variables = r#"VAR x : boolean; x#1 : boolean; "a b" : boolean; "a  b" : boolean;"#;
    let values = r#"ASSIGN x := TRUE; x#1 := FALSE; "a b" := FALSE; "a  b" := TRUE;"#;
    let mut model = parse(&format!("MODULE cell {variables} {values} MODULE main VAR t : cell;")).unwrap();
    let properties = r#"let on(p) = all(p); hs a: t.x#1; hs b: on(t.x) & on(t.x#1); hs c: on(t."a  b") & on(t."a b");"#;
    let spec = crate::read_properties(&mut model, &Source::new("p", properties)).unwrap();
    let report = checker::check(&model, &spec, &Options::default(), |_| {}).unwrap();
    assert!(report.outcomes.iter().map(|outcome| &outcome.answer).eq([&Answer::Fails; 3]));
}

#[test]
fn an_added_loop_is_refused_where_inputs_would_need_a_value_on_it() {
    let model = "MODULE main IVAR i : boolean; VAR b : boolean; INIT b TRANS b & !next(b)";
    let options = Options { deadlock: crate::Deadlock::Loop, ..Options::default() };
    let answers = |specs: &str| answers(&parse(&format!("{model} {specs}")).unwrap(), &options);
    assert_eq!(answers("LTLSPEC F G !b").unwrap(), [Answer::Holds]);
    for specs in ["LTLSPEC G (i | !i)", "FAIRNESS i | !b SPEC AG b"] {
        assert!(answers(specs).unwrap_err().to_string().contains("no value"), "{specs}");
    }
}
