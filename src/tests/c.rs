//! The reader of C, and the preprocessor.

use super::counter_formats::{assert_refused, read, results};
use crate::base::{Error, Source};
use crate::checker::{self, Answer, Options};
use crate::model::{Format, Model};

const HEAD: &str = "#include <stdlib.h>
#define MAYBE __VERIFIER_nondet_int()
typedef struct c { int key; struct c *next; } C; C *cons(int key, C *next) { C *c = malloc(sizeof *c); c->key = key; c->next = next; return c; }
";

fn program(text: &str) -> crate::Result<Model> {
    let text = if text.contains("main(") { text.into() } else { format!("int main() {{ {text} }}") };
    read(&format!("{HEAD}{text}"), Format::C)
}

/// The first violation, `assertion`, both, or `safe`.
fn verdict(text: &str) -> String {
    let model = program(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let outcomes = checker::check(&model, &model.own_spec(), &Options::default(), |_| ()).unwrap().outcomes;
    assert!(outcomes.iter().all(|it| !matches!(it.answer, Answer::Unknown(_))), "{text}");
    let last = |at: usize| {
        outcomes[at].evidence.as_ref().map(|it| model.program().unwrap().moment(it.run.states.last().unwrap()))
    };
    let found = last(0).and_then(|it| it.violation).into_iter().chain(last(1).map(|_| "assertion"));
    found.map(String::from).reduce(|a, b| a + " " + &b).unwrap_or("safe".into())
}

#[test]
fn each_construct_has_its_meaning_in_c() {
    for (text, expected) in [
        ("int i = 0, a[3] = {5, 6}; a[i++] += 2; assert(i == 1 && a[0] == 7 && a[2] == 0 && i-- == 1 && !i);", "safe"),
        (
            "assert(-7 / 2 == -3 && -7 % 2 == -1 && 7 / -2 == -3 && -7 >> 1 == -4 && (6 & 3) == 2 && '\\n' == 10);",
            "safe",
        ),
        ("int x = MAYBE; assert(x / 3 * 3 + x % 3 == x && (x >= 0 || x % 3 <= 0) && (x & 1) >= 0);", "safe"),
        ("int x = MAYBE; assert(x != 123456789);", "assertion"),
        ("int x = MAYBE, y = MAYBE; assert(x * y != 6);", "assertion"),
        ("int x; if (x == 4) assert(x == 4);", "safe"),
        ("unsigned x; assert(x >= 0); _Bool b = 7; assert(b == 1);", "safe"),
        ("C *p; if (p) reach_error();", "assertion"),
        ("int n = 0; switch (MAYBE) { case 1: n++; case 2: n++; break; default: n = 2; } assert(n);", "safe"),
        ("int n = 0; do { if (n == 1) { n = 5; continue; } n++; } while (n < 3); assert(n == 5);", "safe"),
        ("int id(void) { static int n = 3; return n++; } int main() { assert(id() == 3); assert(id() == 4); }", "safe"),
        (
            "int f(int x) { return x + 1; } int main() { int x = 1; assert(f(f(x)) == 3); { int x = 9; } assert(x == 1); }",
            "safe",
        ),
        ("struct s { int a; C c; } s = {.c = {2}}, t; t = s; assert(t.c.key == 2 && !t.c.next && !t.a);", "safe"),
        ("C *p = cons(1, cons(2, 0)), *q = p->next; *p = *q; free(q); assert(p->key == 2); free(p);", "safe"),
        ("C *l = cons(1, 0); for (C *a, *b = l; b; b = a) { a = b->next; free(b); }", "safe"),
        ("int a[4]; for (int *p = a; p != a + sizeof a / sizeof *a; p++) *p = 0;", "safe"),
        ("int a[2][2]; a[0][2] = 1;", "valid-deref"),
        ("int a[100], i = MAYBE; if (i < 100) a[i] = 0;", "valid-deref"),
        ("int a[9] = {0}, i = MAYBE; if (0 <= i && i < 9) { a[i] = 1; assert(a[i]); }", "safe"),
        ("int *a = malloc(3 * sizeof(int)); a[2] = 1; free(a + 1);", "valid-free"),
        ("C c; free(&c);", "valid-free"),
        ("int *p; { int x; p = &x; } *p = 1;", "valid-deref"),
        ("C *p = 0; C **link = &p->next; if (p && p->key) return 1;", "safe"),
        ("C *p = cons(0, 0), *q = p; free(p); assert(p == q && p);", "safe"),
        ("cons(0, 0); exit(0);", "valid-memtrack"),
        ("C *p = cons(0, 0); p = 0, p->key = 1;", "valid-memtrack"),
        ("void drop(C *c) { c = 0; exit(0); } int main() { drop(cons(0, 0)); }", "valid-memtrack"),
        ("C *p = cons(0, cons(0, 0)); free(p); reach_error();", "valid-memtrack assertion"),
        ("C *p = cons(0, 0); free(p); free(p); reach_error();", "valid-free"),
        ("int *f() { int x = 1; return &x; } int main() { return *f(); }", "valid-deref"),
        ("int x; while (scanf(\"%d\", &x) == 1); reach_error();", "assertion"),
        ("int x = 0; if (scanf(\"%d\", &x) != 1) assert(!x);", "safe"),
        (
            "C *g; int drop() { free(g); return 0; } int main() { g = cons(0, 0); return drop() + g->key; }",
            "valid-deref",
        ),
        ("int n; int up() { return n++; } int main() { int x = n + up(); assert(x == 1); }", "assertion"),
        ("int n; int up() { return n++; } int main() { int x = n + up(); assert(x == 0); }", "assertion"),
        ("C head; int main() { static C head = {0, &head}; assert(head.next == &head); }", "safe"),
        ("int n = 0; again:; int x; if (n++) assert(x == 1); x = 1; if (n < 2) goto again;", "assertion"),
        ("struct { char name[9]; } *p = 0; printf(\"%s\", p->name);", "valid-deref"),
        (
            "void say(char *s) { puts(s); } int main(int c, char **v) { (void) v; say(\"a\"); assert(c >= 0 && \"why\"); }",
            "safe",
        ),
        (
            "C c, d; memset(&c, 0, sizeof c); d = (C) {3, &c}; assert(!d.next->next && ({ int k = d.key; k + 1; }) == 4);",
            "safe",
        ),
        ("int a[4], x = MAYBE; for (int *p = a; p < a + 4; p++) *p = 0; a[3 & x] = a[(x & 6) / 2];", "safe"),
        ("C *kept; int main() { while (MAYBE) kept = cons(MAYBE, kept); }", "safe"),
        ("int unused(int n) { double x = 1.5; return unused(n); } int main() {}", "safe"),
    ] {
        assert_eq!(verdict(text), expected, "{text}");
    }
}

#[test]
fn proofs_rest_on_lengths_and_on_the_order_of_values() {
    let walk = |build: &str, check: &str| {
        verdict(&format!(
            "C *l; int main() {{ int n = 0; while (MAYBE) {{ {build} }} for (C *p = l; p; p = p->next) {{ {check} }} assert(!n); }}"
        ))
    };
    assert_eq!(walk("l = cons(0, l); n++;", "n--;"), "safe");
    assert_eq!(walk("l = cons(0, l); n += n != 40;", "n--;"), "assertion");
    assert_eq!(walk("l = cons(0, cons(0, l));", "p = p->next;"), "safe");
    assert_eq!(walk("l = cons(rand() % 3, l);", "assert(p->key < 3);"), "safe");
    assert_eq!(walk("l = cons(MAYBE ? 3 : 5, l);", "assert(p->key != 4);"), "safe");
    assert_eq!(
        walk("l = cons(1, l); if (MAYBE) l = cons(2, l);", "if (p->key == 2) assert(p->next->key == 1);"),
        "safe"
    );
    assert_eq!(
        walk("l = cons(1, l); if (MAYBE) l = cons(2, l);", "if (p->key == 1 && p->next) assert(p->next->key == 2);"),
        "assertion"
    );
}

#[test]
fn labels_are_propositions_in_each_logic() {
    let mut model = program("C *l; void f() { NEVER: ; } int main() { A: while (MAYBE) { B: l = cons(0, l); free(l); l = 0; } END: return 0; }").unwrap();
    let text =
        "invariant: !NEVER; hs: count(A) = 1; hs: count(B) <= 2; ltl: G (B -> X !B); ltl: F END; ctl: AG EF END;";
    let spec = checker::read_properties(
        &mut model,
        &Source::new("p", text.replace("(A)", "(\"A\")").replace("(B", "(\"B\"").replace("!B", "!\"B\"")),
    )
    .unwrap();
    let outcomes = checker::check(&model, &spec, &Options::default(), |_| ()).unwrap().outcomes;
    let holding = Vec::from_iter(outcomes[2..].iter().map(|it| it.answer.clone()));
    assert_eq!(
        holding,
        [true, true, false, true, false, false].map(|it| if it { Answer::Holds } else { Answer::Fails })
    );
}

#[test]
fn the_counter_machine_has_the_verdicts_of_the_program() {
    for (check, expected) in [("n--;", "holds"), ("n -= 2;", "fails")] {
        let text = format!(
            "C *l; int main() {{ int n = 0; while (MAYBE) l = cons(MAYBE, l), n++; for (C *p = l; p; p = p->next) {check} assert(!n); }}"
        );
        let machine = program(&text).unwrap().program().unwrap().to_fast().unwrap();
        let found = results(read(&machine, Format::Fast), None).unwrap();
        assert!(found.starts_with(&format!("safe_memory_error holds, safe_assertion_failed {expected}")), "{found}");
    }
}

#[test]
fn what_is_outside_the_class_is_refused_at_its_place() {
    for (text, expected) in [
        ("int f(void);\nint g() { return f(); }\nint f() { return g(); }\nint main() { f(); }", "m:5:18: recursion"),
        ("\nstruct d { struct d *a, *b; } *p = malloc(sizeof *p);", "m:5:36: a cell with two links, `a` and `b`"),
        ("\nC *p = malloc(sizeof(C *));", "m:5:8: a pointer that is taken for one to another type"),
        ("\nC *p = malloc(16);", "m:5:8: an allocation whose size"),
        ("\nvoid *v = cons(0, 0); C *p = v;", "m:5:30: a `void *`"),
        ("\nchar *p = (char *) malloc(sizeof(int));", "m:5:11: a pointer that is taken"),
        ("\nmemcpy(0, 0, 0);", "m:5:1: this call of `memcpy`"),
        ("\nstruct { double x; } *p = 0; *p = *p;", "m:5:35: a struct with no integer"),
        ("\nint x; scanf(\"%ld\", &x);", "m:5:14: a `scanf` of"),
        ("\nunion u { int a; } u;", "m:5:20: a union"),
        ("\nint n = MAYBE; int a[n];", "m:5:20: an array of no fixed size"),
        ("\nint n = 1 / MAYBE;", "m:5:9: a division"),
        ("\nint x = 0.5;", "m:5:9: a floating-point number"),
        ("\nlong x = (long) cons(0, 0);", "m:5:10: a conversion between"),
        ("\nextern int x; return x;", "m:5:22: `x`, which this file does not define"),
        ("\ngoto nowhere;", "m:5:6: this function has no label `nowhere`"),
        ("\nC c; c.kye = 1;", "m:5:8: this struct has no member `kye`"),
        ("\nint x = MAYBE\nreturn x;", "m:6:1: expected `;`"),
        (&format!("\nreturn {}1{};", "(".repeat(300), ")".repeat(300)), "m:5:207: a function may have"),
        (&format!("\n{}while", "++".repeat(40)), "m:5:11: an expression may have"),
        (&format!("\nreturn {}1;", "!".repeat(90_000)), "m:5:"),
    ] {
        assert_refused(program(text), expected);
    }
    assert_refused(read("int x;", Format::C), "m:1:1: this file defines no function `main`");
}

fn preprocessed(text: &str, format: Format) -> crate::Result<Source> {
    format.preprocess(&Source::new("m", text), |name, span| match name {
        "h" => Ok(Source::new("h", "#pragma once\n#define H 4\nin h")),
        "self" => Ok(Source::new("self", "#include \"self\"")),
        _ => Err(Error::at(span, "no such file")),
    })
}

#[test]
fn macros_expand_as_in_c() {
    for (text, expected) in [
        ("#define f(x, y) y x\nf((a, b), f(c, d)) f", "d c (a, b) f"),
        ("#define a a b\n#define b a\na", "a a"),
        ("#define f(x) x g\n#define g(x) f(x)\nf(1)(2)", "1 2 g"),
        (
            "#define N 2\n#define s(x) #x\n#define j(a, b) a ## b\ns(N \"q\") j(v, N) j(, N) j(N, )",
            "\"N \\\"q\\\"\" vN 2 2",
        ),
        ("#define p(f, ...) g(f, ## __VA_ARGS__)\np(1) p(1, 2, 3)", "g(1) g(1,2, 3)"),
        ("#define M -1\n-M \"M\" /* M\n*/ // M \\\nM", "- -1 \"M\""),
        ("#define A \\\r\n 3\r\n#if A > 2 && !defined(B) || 1 / 0\r\nyes\r\n#elif 1\r\nno\r\n#endif", "yes"),
        ("#ifdef A\n#if nonsense(\n#error no\n#endif\n#else\ndon't\n#endif", "don't"),
        ("#include \"h\"\n#include \"h\"\nH\n#undef H\nH", "in h 4 H"),
    ] {
        let made = preprocessed(text, Format::C).unwrap();
        assert_eq!(Vec::from_iter(made.text().split_whitespace()).join(" "), expected, "{text}");
    }
}

#[test]
fn a_wrong_directive_is_refused_at_its_place() {
    let doubling = String::from_iter((0..40).map(|at| format!("#define a{} a{at} a{at}\n", at + 1)));
    for (text, expected) in [
        ("\n#if 1\n", "m:2:2: this is never closed"),
        ("#endif", "m:1:2: `#endif` has no `#if`"),
        ("#if 1 +\n#endif", "m:1:2: expected a whole number"),
        ("#define f(x) x\n f(1, 2)", "m:2:2: `f` has 1 parameters"),
        ("#define f(x) x\n f(1", "m:2:2: the arguments of `f` are never closed"),
        ("#if LONG_MAX > 9\n#endif", "m:1:5: `LONG_MAX` depends on the machine"),
        ("#error too old", "m:1:2: #error too old"),
        ("#inclde <a>", "m:1:2: there is no directive"),
        ("#include \"other\"", "m:1:10: no such file"),
        ("#include \"self\"", "self:1:10: at most"),
        ("a /* b", "m:1:3: this comment is never closed"),
        (&format!("{doubling}a40"), "m:41:1: the macros of a file"),
    ] {
        assert_refused(preprocessed(text, Format::C), expected);
    }
}

#[test]
fn smv_has_directives_and_its_errors_point_into_the_file_as_written() {
    let model = |last: &str| {
        let text = format!(
            "#define N 3 -- it's N\n#define UP(v) (v + 1) mod N\nMODULE main\nVAR x : 0..N-1;\nASSIGN init(x) := 0; next(x) := UP(x);\n{last}"
        );
        preprocessed(&text, Format::Smv).and_then(|source| Model::parse(source, Format::Smv))
    };
    assert_eq!(
        results(model("#if N > 2\nINVARSPEC x < 2\n#endif\nINVARSPEC x < N"), None).unwrap(),
        "spec1 fails 3, spec2 holds"
    );
    assert_eq!(results(model("--@ HSSPEC len <= N"), None).unwrap().split_once(' ').unwrap().1, "fails 4");
    assert_refused(model("INVARSPEC UP(x) = 1 & y"), "m:6:23: ");
    assert_refused(model("INVARSPEC 1 = UP(y)"), "m:6:15: ");
    assert_refused(model("#include \"h\""), "h:3:1: ");
    assert_refused(read("#include \"h\"", Format::Smv), "m:1:10: `h` cannot be included");
}
