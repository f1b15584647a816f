//! Slips that beginners make, and the cure that each error gives.

use crate::base::{Diagnostic, Error, Result, Source};
use crate::checker::{self, Backend, Options};
use crate::logic::Spec;
use crate::model::{Format, Model};

use super::parse;

const MODEL: &str = "MODULE main VAR n : 0..3; p : boolean; q : boolean;\n";

fn diagnostic<T>(result: Result<T>, text: &str) -> Diagnostic {
    match result.map(drop) {
        Err(Error::Input(diagnostic)) => *diagnostic,
        other => panic!("{other:?} for {text}"),
    }
}

/// Fails with every case whose help lacks its cure.
fn assert_cures(cases: &[(&str, &str)], mut read: impl FnMut(&str) -> Result<()>) {
    let said = cases.iter().map(|&(text, cure)| (text, cure, diagnostic(read(text), text)));
    let wrong = said.filter(|(_, cure, it)| !it.help.as_ref().is_some_and(|help| help.contains(cure)));
    let wrong = Vec::from_iter(wrong.map(|(text, _, it)| format!("{text}: {}: {:?}", it.message, it.help)));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn slips_in_a_model_get_their_cure() {
    let cases = [
        ("LTLSPEC GF p", "`G F`"),
        ("LTLSPEC FG(p)", "`F G`"),
        ("LTLSPEC G (p -> XF !q)", "`X F`"),
        ("LTLSPEC GFp", "`G F p`"),
        ("SPEC AGEF n = 0", "`AG EF`"),
        ("LTLSPEC p R q", "`V`"),
        ("LTLSPEC G (p W (q))", "`(p U q) | G p`"),
        ("SPEC A [p W q]", "no weak until"),
        ("LTLSPEC [] <> p", "is written `G`"),
        ("LTLSPEC G [] p", "is written `G`"),
        ("LTLSPEC p -> <>q", "is `F`"),
        ("LTLSPEC □ p", "is written `G`"),
        ("LTLSPEC always p", "always is `G`"),
        ("INVARSPEC n <> 1", "`!=`"),
        ("INVARSPEC p => q", "`->`"),
        ("INVARSPEC p and q", "`&`"),
        ("INVARSPEC (p OR q)", "`|`"),
        ("INVARSPEC not p", "`!`"),
        ("INVARSPEC not (p)", "`!`"),
        ("INVARSPEC ~p", "`!`"),
        ("ASSIGN next(n) := if p then 1 else 0;", "`case"),
        ("ASSIGN if (p) next(n) := 1;", "`case"),
        ("ASSIGN next(n) := case p : 1; default : 0; esac;", "`TRUE : value;`"),
        ("ASSIGN init(n) = 0;", "written with `:=`"),
        ("DEFINE d = p;", "written with `:=`"),
        ("DEFINE d : p;", "written with `:=`"),
        ("INIT n := 0", "comparison is written with `=`"),
        ("VAR b := boolean;", "`x : boolean;`"),
        ("VAR b : boolean := TRUE;", "`init(x) := TRUE;`"),
        ("TRANS n' = n", "`next(n)`"),
        ("ASSIGN next(n) := case p : 1; TRUE : 0;\n next(p) := q;", "`case` on line 2 must end with `esac`"),
        ("DEFINE d := case p : 1; TRUE : 0;\nSPEC p", "`case` on line 2 must end with `esac`"),
        ("DEFINE d := case p : 1; TRUE : 0 esac;", "ends with `;`"),
        ("DEFINE d := case p : 1; TRUE : 0; endcase;", "ends with `esac`"),
        ("INVARSPEC 0 <= n <= 3", "`0 <= n & n <= 3`"),
        ("INVARSPEC 3 > n + 1 > 0", "`3 > n + 1 & n + 1 > 0`"),
        ("INVARSPEC 1 = n = 1", "`1 = n & n = 1`"),
        ("INVARSPEC (n < 2) = 1", "write `TRUE`"),
        ("ASSIGN n := n + 1;", "`next(n) := e`"),
        ("ASSIGN init(n) := 0; n := n + 1;", "`next(n) := e`"),
        ("ASSIGN next(n) := next(n) + 1;", "plain `n`"),
        ("ASSIGN next(n) := 0; next(n) := 1;", "`case`"),
        ("DEFINE d := d + 1;", "`next(d)`"),
        ("DEFINE n := n + 1;", "under `ASSIGN`"),
        ("VAR in : boolean;", "`in_`"),
        ("VAR s : {INIT, RUN};", "`INIT_`"),
        ("VAR T : 0..3;", "temporal operators"),
        ("VAR i : int;", "`0..100`"),
        ("VAR c : clock;", "nuXmv"),
        ("URGENT p", "nuXmv"),
        ("LTLSPEC X~ p", "nuXmv"),
        ("ASSIGN forloop(i, 0, 1, next(p) := q;)", "m4"),
        ("SPEC p\nassert G p;", "Cadence"),
    ];
    assert_cures(&cases, |text| parse(&format!("{MODEL}{text}")).map(drop));
}

#[test]
fn other_languages_are_named() {
    let cases = [
        ("module main(req, ack)\n{\n  input req : boolean;\n}", "Cadence"),
        ("MODULE main() {\n x : boolean;\n}", "Cadence"),
        ("typedef BYTE 0..255;", "Cadence"),
        ("module main\nVAR x : boolean;", "capitals"),
        ("define(`N', 3)dnl\nMODULE main", "m4"),
        ("dnl a lock\nMODULE main", "m4"),
        ("@TIME_DOMAIN continuous\nMODULE main", "nuXmv"),
    ];
    assert_cures(&cases, |text| parse(text).map(drop));
}

#[test]
fn a_numeral_for_a_boolean_argument_is_blamed_where_it_is_passed() {
    for usage in ["ASSIGN init(b) := k;", "INIT k", "INIT !k", "INIT k & b", "INIT b | k", "INIT k = b", "SPEC AG k"] {
        let text =
            format!("MODULE main VAR o : outer(1); MODULE outer(j) VAR i : m(j); MODULE m(k) VAR b : boolean; {usage}");
        let Diagnostic { span, help, .. } = diagnostic(parse(&text), &text);
        assert!(span.unwrap().text() == "1" && help.unwrap().contains("write `TRUE`"), "{usage}");
    }
}

#[test]
fn slips_in_a_property_get_their_cure() {
    let anywhere = [
        ("ctlstar: GF p", "`G F`"),
        ("ctlstar: FG(p)", "`F G`"),
        ("ltl: G Fp", "`F p`"),
        ("ctl: AGEF p", "`AG EF`"),
        ("ctlstar: p V q", "`R`"),
        ("ctlstar: p W q", "`(p U q) | G p`"),
        ("ltl: [] <> p", "is written `G`"),
        ("ltl: ◇p", "is `F`"),
        ("p and q", "`&`"),
        ("not p", "`!`"),
        ("not(p)", "`!`"),
        ("if p then q", "`(c -> f)"),
        ("p := q", "`x = 1`"),
        ("hs a := p", "`hs name: f;`"),
        ("2 <= len <= 3", "`len >= 2 & len <= 3`"),
        ("/p²/", "`r{2}`"),
        ("/p* + q/", "`r | s`"),
        ("ltl: p U[1,2] q", "`X (p | X p)`"),
        ("/p ∪ q/", "`r | s`"),
    ];
    let read = |model: &mut Model, text: &str| model.reader(Spec::default()).read_argument(&Source::new("-f", text));
    let mut listed = Model::parse(Source::new("m", "init a\na {p q} -> a"), Format::Kripke).unwrap();
    assert_cures(&anywhere, |text| read(&mut listed, text));
    let with_expressions = [&anywhere[..], &[("invariant: 0 <= n <= 3", "`0 <= n & n <= 3`")]].concat();
    assert_cures(&with_expressions, |text| read(&mut parse(MODEL)?, text));
}

#[test]
fn a_model_with_no_initial_state_names_the_lines_that_clash() {
    let many: String = (0..300).map(|it| format!("VAR v{it} : 0..9; INIT v{it} > 2 ")).collect();
    for (rest, expected) in [
        ("INIT p\nINVAR n > 5\nINIT q", "no state meets `INVAR n > 5` (line 3)"),
        (
            "ASSIGN init(n) := 0; init(q) := TRUE;\n p := n > 0;\nINIT n < 2\nINVAR p &\n q | p",
            "no state meets all of `init(n) := 0` (line 2), `p := n > 0` (line 3), `INVAR p & …` (line 5)",
        ),
        (&format!("{many}\nINVAR v77 < 3"), "no state meets all of `INIT v77 > 2` (line 2), `INVAR v77 < 3` (line 3)"),
    ] {
        let model = parse(&format!("{MODEL}{rest} INVARSPEC n < 3")).unwrap();
        for backend in [Backend::Explicit, Backend::Symbolic] {
            let report = checker::check(&model, &model.own_spec(), &Options { backend, ..Options::default() }, |_| {});
            assert_eq!(diagnostic(report, rest).help.unwrap(), expected);
        }
    }
}
