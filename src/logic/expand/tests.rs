//! Texts, and what they are read as.

use crate::base::{AtomId, Error, Result, Source, Span};
use crate::logic::{Atom, Formula, Kind, OpenVocabulary, Spec, SpecReader, Vocabulary};

fn read_with(mut vocabulary: impl Vocabulary, file: &str, argument: &str) -> Result<Spec> {
    let mut reader = SpecReader::new(&mut vocabulary, Spec::default());
    reader.read_file(&Source::new("p.itl", file))?;
    if !argument.is_empty() {
        reader.read_argument(&Source::new("-f", argument))?;
    }
    Ok(reader.finish())
}

fn plain(argument: &str) -> String {
    read_with(OpenVocabulary::default(), "", argument).unwrap().properties[0].claim.to_string()
}

/// The operators in prefix order, with macros expanded and atoms in braces.
fn tree(formula: &Formula) -> String {
    let parts: Vec<_> = formula.parts().into_iter().map(tree).collect();
    let head = match formula.kind() {
        Kind::Macro(..) => return parts.concat(),
        Kind::Atom(atom) => return format!("{{{}}}", atom.text),
        Kind::Const(_) | Kind::Len(..) | Kind::Compare(..) => return formula.to_string(),
        Kind::Regex(regex) => format!("/{regex}/"),
        Kind::Modal(modality, _) => modality.to_string(),
        Kind::States(which, _) => which.text().into(),
        Kind::Count(_, comparison, limit) => format!("count{}{limit}", comparison.text()),
        Kind::Unary(operator, _) => operator.text().into(),
        Kind::Bounded(operator, steps, _) => format!("{}{steps:?}", operator.text()),
        Kind::Binary(operator, ..) => operator.text().into(),
        Kind::Quantified(quantifier, bound, _) => format!("{quantifier:?} {}", bound.name),
        Kind::Freeze(bound, ..) => format!("freeze {}", bound.name),
        Kind::Paths(quantifier, _) => quantifier.text().into(),
        Kind::Everywhere(_) => "everywhere".into(),
        Kind::Chop(_) => "chop".into(),
        Kind::Not(_) => "!".into(),
        Kind::And(_) => "&".into(),
        Kind::Or(_) => "|".into(),
        Kind::Implies(..) => "->".into(),
        Kind::Iff(..) => "<->".into(),
    };
    format!("{head}({})", parts.join(" "))
}

fn tree_of(vocabulary: OpenVocabulary, file: &str, argument: &str) -> String {
    let spec = read_with(vocabulary, file, argument).unwrap_or_else(|error| panic!("{argument}: {error}"));
    tree(spec.properties.last().unwrap().claim.formulas()[0])
}

fn refusal(vocabulary: impl Vocabulary, file: &str) -> String {
    match read_with(vocabulary, file, "") {
        Err(error @ Error::Input(_)) => error.to_string(),
        other => panic!("{file:.80} gave {:?}", other.map(|spec| spec.properties.len())),
    }
}

#[test]
fn operators_group_as_the_manual_says() {
    for (text, expected) in [
        ("a | b & !c -> d -> e", "->(|({a} &({b} !({c}))) ->({d} {e}))"),
        ("<B>a & [~E]^3 b", "&(<B>({a}) [~E]^3({b}))"),
        ("!len >= 3 <-> len<->b", "<->(<->(!(len >= 3) {len}) {b})"),
        ("all & first(A) & count", "&({all} first({\"A\"}) {count})"),
        ("ltl: G Grant U a & b", "&(U(G({Grant}) {a}) {b})"),
        ("ltl: A S Y E", "S({\"A\"} Y({\"E\"}))"),
        ("ctl: A[a & b U EF c | d]", "A(U(&({a} {b}) |(E(F({c})) {d})))"),
        ("ctlstar: E (G F a & b U c)", "E(&(G(F({a})) U({b} {c})))"),
        ("max | min", "|({max} {min})"),
    ] {
        assert_eq!(tree_of(OpenVocabulary::default(), "", text), expected);
    }
}

#[test]
fn the_notation_of_the_papers_is_read() {
    assert_eq!(
        plain("[E](⟨E⟩^10 ⊤ → ⟨E⟩⟨Ā⟩p ∨ ¬⟨B\u{305}⟩⊥ ∧ [A\u{304}]q)"),
        "[E](<E>^10 true -> <E><~A>p | !<~B>false & [~A]q)"
    );
    assert_eq!(plain("⟨B⟩²p ∧ [E]¹⁰q ∧ ⟨B⟩^{3}p₁"), "<B>^2 p & [E]^10 q & <B>^3 p₁");
    assert_eq!(
        plain("TRUE & True & tt & 1 | FALSE & False & ff & 0"),
        "true & true & true & true | false & false & false & false"
    );
    assert_eq!(plain(r#""FALSE" & "m²" & /ε | "ε" p+ (q+) p+/"#), r#""FALSE" & "m²" & /() | "ε" p+ q+ p+/"#);
    assert_eq!(plain("/.+p+./"), "/.+ p+ ./");
    assert_eq!(plain("a && b || (c ↔ len ≤ 2)"), "a & b | (c <-> len <= 2)");
    assert_eq!(plain("/req(!ack){0,3}[a|b]()|.+/"), "/req (!ack){0,3} [a | b] () | .+/");
}

#[test]
fn smv_expressions_stand_where_names_do() {
    for (text, expected) in [
        ("p1.pc = waiting->q[B] + 1 < B", "->({p1.pc = waiting} {q[B] + 1 < B})"),
        ("(a | b) & (x + 1) * 2 = y & (a | b) = c", "&(|({a} {b}) {(x + 1) * 2 = y} {(a | b) = c})"),
        ("<B>e-3.out & [B]x / 2 > 0", "&(<B>({e-3.out}) [B]({x / 2 > 0}))"),
        ("count(a) < 2 & all(count(a, b) < 2)", "&(count<2({a}) all({count(a, b) < 2}))"),
        ("some(count(a, b) + 1 < x.n)", "some({count(a, b) + 1 < x.n})"),
        ("/a.b q[0] [x = 1] c.*/", "/a.b q[0] [x = 1] c .*/({a.b} {q[0]} {x = 1} {c} true)"),
        ("all(a & b xor c)", "all(!(<->(&({a} {b}) {c})))"),
        ("ltl: G x = 1 U next(y) in {1, 2}", "U(G({x = 1}) {next(y) in {1, 2}})"),
        ("at(t[1], 2) & total < N", "&({t[1].pc = 2} {(x + y) * 2 < 3})"),
    ] {
        let macros = "let at(t, n) = t.pc = n; let total = sum * 2; let sum = x + y; let N = 3;";
        assert_eq!(tree_of(OpenVocabulary::smv(), macros, text), expected);
    }
}

#[test]
fn macros_take_formulas_and_numbers_and_show_as_calls() {
    let file = "let window(n, p) = [E](<E>^n true -> seen(p & p) & /p{n}/); let seen(f) = <E> # why\n f; let N = 2;";
    let spec = read_with(OpenVocabulary::default(), file, "window(N,\n a # one\n | b)").unwrap();
    let formula = spec.properties[0].claim.formulas()[0];
    assert_eq!(formula.to_string(), "window(N, a | b)");
    assert_eq!(formula.parts()[0].to_string(), "[E](<E>^2 true -> seen((a | b) & (a | b)) & /[a | b]{2}/)");
    let file = "let answered(p, q) = G(p -> F q); let both = F & G;";
    assert_eq!(tree_of(OpenVocabulary::default(), file, "ltl: answered(q, X p)"), "G(->({q} F(X({p}))))");
    assert_eq!(tree_of(OpenVocabulary::default(), file, "both"), "&({\"F\"} {\"G\"})");
}

#[test]
fn loops_name_their_properties() {
    let file = "for a, b in {p, q} distinct { for i in 1..2 { max over expect <= i: count(a) when b; } fair a; }";
    let spec = read_with(OpenVocabulary::default(), file, "ltl: G p").unwrap();
    let names: Vec<_> = spec.properties.iter().map(|property| property.name.as_str()).collect();
    assert_eq!(names, ["over[p,q,1]", "over[p,q,2]", "over[q,p,1]", "over[q,p,2]", "ltl-1"]);
    assert_eq!(spec.properties[3].claim.to_string(), "count(q) when p");
    assert_eq!(spec.properties[3].expect.unwrap().to_string(), "<= 2");
    assert_eq!(spec.fairness.justice.len(), 2);
}

#[test]
fn faults_are_refused_at_their_place() {
    for (file, expected) in [
        ("hs a: p -> q <-> r;", "1:14: `->` beside `<->`"),
        ("ltl a: p U q U r;", "1:14: a chain"),
        ("hs a: <Q>p;", "1:7: this is not a modality"),
        ("hs a: some(<B>p);", "1:12: a modality cannot stand in a state test"),
        ("invariant a: len > 1;", "1:14: `len` cannot stand"),
        ("ltl a: G all(p);", "1:10: `all` cannot stand in `ltl`"),
        ("ctl a: AG Y p;", "1:13: expected an operator"),
        ("ctl a: p U q;", "1:10: expected an operator"),
        ("ctlstar a: A H(p);", "1:14: there is no macro `H`"),
        ("hs a expect <= 2: p;", "1:13: expected `holds` or `fails`"),
        ("max a expect fails: len when p;", "1:14: expected `unbounded`"),
        ("hs a: /p | /;", "1:12: a regex, or an alternative"),
        ("hs a: /p + q/;", "1:8: `+` repeats"),
        ("hs a: /(a+b)*/;", "1:9: `+` repeats"),
        ("hs a: /p +(q)/;", "1:8: `+` repeats"),
        ("hs a: p²;", "1:8: expected an operator"),
        ("hs a: ⟨B⟩ᵏp;", "1:10: expected a formula"),
        ("max a expect 3..2: len when p;", "1:14: no value is in 3..2"),
        ("hs a: /p{3,2}/;", "1:8: no number of times"),
        ("hs a: p\nhs b: q;", "1:8: expected an operator or `;`"),
        ("hs a: p;\r\nhs a: q;", "2:4: there is already"),
        ("let f = g; let g = <B>f;", "1:23: the macro `f` is recursive"),
        ("let f(x) = x; hs a: f;", "1:21: `f` takes 1 argument, not 0"),
        ("let f(n) = len > n; hs a: f(p);", "1:29: expected a number"),
        ("for i in 3..0 { hs a: p; }", "1:1: this loop has no values"),
    ] {
        let found = refusal(OpenVocabulary::default(), file);
        assert!(found.starts_with(&format!("p.itl:{expected}")), "{file} gave {found}");
    }
    for file in [
        "hs a: !x = 1;",
        "hs a: count(a, b) < 2;",
        "hs a: count(a) + x < 2;",
        "hs a: !abs(rose(a)) = 1;",
        "hs a: p <B> q;",
    ] {
        refusal(OpenVocabulary::smv(), file);
    }
}

struct WithInput;

impl Vocabulary for WithInput {
    fn proposition(&mut self, name: &str, _: &Span) -> Result<Atom> {
        Ok(Atom { on_step: true, ..Atom::named(AtomId::new(0), name) })
    }

    fn declares(&self, name: &str) -> bool {
        name == "running"
    }
}

#[test]
fn steps_stand_only_where_there_is_one() {
    assert!(read_with(WithInput, "ltl a: G running; invariant b: running; fair running;", "").is_ok());
    assert!(read_with(WithInput, "hs a: all(running); max b: count(running);", "").is_ok());
    for file in
        ["hs a: running;", "hs a: last(running);", "hs a: /running/;", "ctl a: AG running;", "ctlstar a: running;"]
    {
        assert!(refusal(WithInput, file).contains("speaks of a step"));
    }
    assert!(refusal(WithInput, "let running = true;").contains("cannot hide"));
}

#[test]
fn formulas_nest_five_thousand_deep() {
    for vocabulary in [OpenVocabulary::default, OpenVocabulary::smv] {
        let text = format!("{}q{}", "!<B>(p & ".repeat(5000), ")".repeat(5000));
        let spec = read_with(vocabulary(), "", &text).unwrap();
        assert!(spec.properties[0].claim.to_string() == text);
        crate::base::with_deep_stack(|| drop(spec));
    }
}

#[test]
fn each_limit_gives_a_refusal() {
    let tower = |body: &str| -> String {
        let levels = (1..60).map(|n| format!("let f{n}(x) = {};", body.replace('@', &format!("f{}", n - 1))));
        format!("let f0(x) = !x; {} hs a: f59(p);", levels.collect::<String>())
    };
    for (file, expected) in [
        (format!("hs a: {}p;", "(".repeat(30_000)), "nests more than"),
        (format!("hs a: {}p;", "p <-> ".repeat(30_000)), "nests more than"),
        (format!("hs a: /{}p/;", "(".repeat(30_000)), "nests more than"),
        ("for i in 0..0 {".repeat(30_000), "nests more than"),
        (tower("@(@(x))"), "more than"),
        (tower("@(x & x)"), "expand to more than"),
        ("hs a: <E>^99999999999999999999 p;".into(), "at most"),
        ("hs a: <E>^100001 p;".into(), "from 0 to"),
        ("hs a: /((.{200}){200}){200}/;".into(), "letters"),
        ("for i, j in 0..1000 { hs a: p; }".into(), "turns"),
    ] {
        let found = refusal(OpenVocabulary::default(), &file);
        assert!(found.contains(expected), "{file:.80} gave {found}");
    }
    let shared = read_with(OpenVocabulary::default(), &tower("@(x) & <B>@(x)"), "").unwrap();
    assert!(shared.properties[0].claim.formulas()[0].subformulas().len() < 300);
}

/// A random text of the grammar `rules`, where `@`, `$` and `%` are a formula, a state test and a regex.
fn random_text(rng: &mut fastrand::Rng, symbol: char, rules: &[&str], atoms: &[&str], depth: u32) -> String {
    let options = match symbol {
        '%' if depth == 0 => &["p", "!q", ".", "()", "\"a b\""],
        _ if depth == 0 => atoms,
        '%' => &["[$]", "% %", "% | %", "(%)", "(%)*", "(%)+", "(%)?", "(%){2}", "(%){2,}", "(%){0,3}"],
        '$' => &["!($)", "$ & $", "$ | $", "($ -> $)", "($ <-> $)"],
        _ => rules,
    };
    let rule = options[rng.usize(..options.len())];
    let expand = |c: char| match c {
        '@' | '$' | '%' => {
            let depth = rng.u32(..depth);
            random_text(rng, c, rules, atoms, depth)
        }
        _ => c.to_string(),
    };
    rule.chars().map(expand).collect()
}

#[test]
fn printed_formulas_read_back() {
    let boolean = ["!(@)", "@ & @", "@ | @", "(@)", "(@ -> @)", "(@ <-> @)", "m(@)", "forall(i in 0..1 : @)"];
    let logics: [(&str, &[&str]); 4] = [
        (
            "hs",
            &[
                "<B>@",
                "[~A]@",
                "<O>^2 @",
                "all($)",
                "last($)",
                "count($) != 2",
                "len < 3",
                "/%/",
                "everywhere(@)",
                "chop(@, @)",
                "(m(@) ⌢ p)",
                "2 * (count($) - 1) > len",
                "3 >= len",
                "some(rose($))",
            ],
        ),
        (
            "ltl",
            &[
                "X @",
                "G @",
                "Y @",
                "H @",
                "F[1,2] @",
                "GF (@)",
                "((@) W (@))",
                "((@) V (@))",
                "((@) U (@))",
                "((@) T (@))",
            ],
        ),
        ("ctl", &["AX @", "EG @", "A[@ U @]", "E[@ R @]"]),
        ("ctlstar", &["A (@)", "E (@)", "F @", "EG @", "((@) U (@))"]),
    ];
    let names = ["p", "true", "false", "\"G\"", "\"a \\\"b\\\"\"", "len", "7", "\"true\"", "\"tt\"", "\"ε\""];
    let expressions = [
        "p",
        "TRUE",
        "a.b[1]",
        "x - 1 < y",
        "(a | b) = c",
        "e-1 in {1, 2}",
        "\"len\" = 2",
        "-x = 1",
        "\"tt\"",
        "\"m²\"",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for case in 0..4000 {
        let (keyword, own) = logics[case % 4];
        let is_smv = case % 8 >= 4;
        let vocabulary = if is_smv { OpenVocabulary::smv } else { OpenVocabulary::default };
        let text = random_text(&mut rng, '@', &[&boolean, own].concat(), if is_smv { &expressions } else { &names }, 7);
        let read = |text: &str| {
            let spec = read_with(vocabulary(), "let m(f) = !f | q;", &format!("{keyword}: {text}"));
            spec.unwrap_or_else(|error| panic!("{text}: {error}")).properties[0].claim.formulas()[0].clone()
        };
        let formula = read(&text);
        let again = read(&formula.to_string());
        assert_eq!((tree(&again), again.to_string()), (tree(&formula), formula.to_string()), "{text}");
    }
}
