//! Constants, arrays of modules, comprehensions and `FOR`.

use super::{answers, parse};
use crate::base::{Error, Result, Source, budget};
use crate::checker::{self, Answer, Options};
use crate::model::smv::Setting;
use crate::model::{Model, Value};
use crate::syntax::smv::comparison;

/// `d[i]` counts to `i` and stays there.
const DIALS: &str = "MODULE dial(top)
VAR v : 0..top;
ASSIGN init(v) := 0; next(v) := min(v + 1, top);
MODULE main
VAR d : array i in 1..LAST of dial(i); k : 1..LAST;
DEFINE LAST := 2 * N - 1; N := 2; ON := TRUE; seen := d[k].v;
";

fn with(text: &str, settings: &[(&str, Value)]) -> Result<Model> {
    let settings = Vec::from_iter(settings.iter().cloned().map(|(name, value)| Setting { name: name.into(), value }));
    Model::parse_smv_with(&Source::new("m.smv", text), &settings)
}

fn states(model: &Model) -> String {
    checker::info(model, &Options::default()).unwrap().states.to_string()
}

/// Whether each spec of the model holds.
fn verdicts(text: &str) -> Vec<bool> {
    let model = parse(text).unwrap_or_else(|error| panic!("{error}"));
    answers(&model, &Options::default()).unwrap().iter().map(|answer| *answer == Answer::Holds).collect()
}

/// The message of the error that reading or searching the model gives, and the text that it points at.
fn complaint(text: &str) -> (String, String) {
    let Err(Error::Input(error)) = parse(text).and_then(|model| checker::info(&model, &Options::default())) else {
        panic!("this was not refused: {text}")
    };
    (error.message, error.span.unwrap().text().into())
}

#[test]
fn a_setting_reaches_the_constants_that_are_made_from_it() {
    assert_eq!(states(&with(DIALS, &[]).unwrap()), "12");
    assert_eq!(states(&with(DIALS, &[("N", Value::Integer(3))]).unwrap()), "30");
    assert_eq!(states(&with(DIALS, &[("N", Value::Integer(3)), ("LAST", Value::Integer(1))]).unwrap()), "2");
}

#[test]
fn only_a_constant_is_set_and_only_once_to_a_value_of_its_type() {
    let (one, yes) = (Value::Integer(1), Value::Bool(true));
    for (settings, message) in [
        (vec![("M", one.clone())], "no constant `M`"),
        (vec![("k", one.clone())], "it is no constant"),
        (vec![("seen", one.clone())], "it is no constant"),
        (vec![("N", yes)], "is an integer"),
        (vec![("ON", one.clone())], "is `TRUE` or `FALSE`"),
        (vec![("N", Value::Integer(1 << 31))], "is an integer within"),
        (vec![("N", one.clone()), ("N", one)], "set twice"),
    ] {
        let error = with(DIALS, &settings).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_name_of_the_module_hides_a_constant() {
    let text = "MODULE sees DEFINE n := K;  MODULE hides VAR K : 5..6; DEFINE n := K;
        MODULE main DEFINE K := 1; VAR s : sees; h : hides; INVARSPEC s.n = 1 INVARSPEC h.n >= 5";
    assert_eq!(verdicts(text), [true, true]);
    let early = "MODULE m VAR x : 0..K; K : 5..6; MODULE main DEFINE K := 1; VAR a : m;";
    assert!(complaint(early).0.contains("must be a constant"));
}

#[test]
fn properties_are_told_of_constants_and_elements() {
    let mut model = parse(DIALS).unwrap();
    let expr = |text: &str| comparison(&Source::argument(text), 0..text.len()).unwrap().0;
    for (text, value) in [("LAST", Some(3)), ("d[N].top + 1", Some(3)), ("k", None), ("ON", None), ("len", None)] {
        assert_eq!(model.vocabulary().constant(&expr(text)).unwrap(), value, "{text}");
    }
    let elements = model.vocabulary().instances(&expr("d")).unwrap().unwrap();
    assert_eq!(Vec::from_iter(elements.iter().map(ToString::to_string)), ["d[1]", "d[2]", "d[3]"]);
    assert!(model.vocabulary().instances(&expr("d[1]")).unwrap().is_none());
}

#[test]
fn comprehensions_and_indices_have_their_values() {
    for (spec, holds) in [
        ("INVARSPEC sum(i in 1..LAST : d[i].v) <= 6", true),
        ("INVARSPEC sum(i in 1..LAST : d[i].v) < 6", false),
        ("INVARSPEC min(i in 1..LAST : d[i].v) = d[1].v & max(i in 1..LAST : d[i].v) = d[LAST].v", true),
        ("INVARSPEC count(i in 1..LAST : d[i].v = 2) <= 1", false),
        ("INVARSPEC forall(i in 1..LAST : forall(j in i..LAST : d[i].v <= d[j].v))", true),
        ("INVARSPEC exists(i in 1..LAST : d[i].v > 0)", false),
        ("INVARSPEC forall(i in 2..1 : FALSE) & !exists(i in 2..1 : TRUE) & sum(i in 2..1 : 7) = 0", true),
        ("INVARSPEC sum(k in 1..2 : sum(k in k..3 : k)) = 11", true),
        ("INVARSPEC count(k in 1..2) = 1", false),
        ("INVARSPEC seen <= k & d[k].top = k", true),
        ("INVARSPEC k = 1 | d[k - 1].top < k", true),
        ("INVARSPEC forall(i in 1..LAST : i > 1 -> d[i - 1].v <= d[i].v)", true),
        ("LTLSPEC forall(i in 1..LAST : F G d[i].v = i)", true),
        ("CTLSPEC exists(i in 1..LAST : AG d[i].v < i)", false),
    ] {
        assert_eq!(verdicts(&format!("{DIALS}{spec}")), [holds], "{spec}");
    }
}

#[test]
fn a_definition_may_go_on_from_the_neighbour_that_a_guard_protects() {
    let text = "MODULE bit(i, b) VAR x : boolean;
        DEFINE any := i > 0 & b[i - 1].any | x; ones := (i = 0 ? 0 : b[i - 1].ones) + toint(x);
        MODULE main VAR b : array i in 0..2 of bit(i, b);
        INVARSPEC b[2].any = exists(i in 0..2 : b[i].x) INVARSPEC b[2].ones = count(i in 0..2 : b[i].x)";
    assert_eq!(verdicts(text), [true, true]);
}

#[test]
fn arrays_of_modules_nest_and_have_several_dimensions() {
    let text = "MODULE cell(n) DEFINE id := n;  MODULE row(r) VAR c : array j in 0..r of cell(10 * r + j);
        MODULE main VAR x : 0..1; y : 0..1; rows : array i in 0..1 of row(i);
          grid : array i in 0..1 of array j in 0..1 of cell(10 * i + j);
        INVARSPEC grid[x][y].id = 10 * x + y INVARSPEC y <= x -> rows[x].c[y].id = grid[x][y].id";
    assert_eq!(verdicts(text), [true, true]);
}

#[test]
fn for_repeats_declarations_assignments_and_specs() {
    let text = "MODULE main VAR k : 0..2;
        FOR i in 0..2 VAR x[i] : 0..i; DEFINE full[i] := x[i] = i; END
        ASSIGN FOR i in 0..2 init(x[i]) := i; END init(k) := 0; FOR i in 0..2 next(x[i]) := x[i]; END
        INVARSPEC NAME picked := full[k]
        FOR i in 0..1
          INVARSPEC NAME low[i] := x[i] = 0
          FOR j in 2..2 HSSPEC everywhere(x[i] < x[j]) END
          --@ HSSPEC NAME noted := full[i]
        END";
    let names = Vec::from_iter(parse(text).unwrap().own_spec().properties.into_iter().map(|property| property.name));
    assert_eq!(names, ["picked", "low[0]", "low[1]", "spec3[0,2]", "spec3[1,2]", "noted[0]", "noted[1]"]);
    assert_eq!(verdicts(text), [true, true, false, true, true, true, true]);
}

#[test]
fn the_work_of_reading_grows_as_the_model_does() {
    let text = "MODULE thread(i, t, q, owner) VAR busy : boolean;
        ASSIGN next(busy) := t[owner].busy & q[owner]; next(owner) := i;
        MODULE main DEFINE N := 1;
        VAR owner : 0..N; q : array 0..N - 1 of boolean; t : array i in 0..N - 1 of process thread(i, t, q, owner);";
    let [small, large] = [100, 1000].map(|size| {
        let start = budget::clock();
        with(text, &[("N", Value::Integer(size))]).unwrap();
        budget::clock() - start
    });
    assert!(5 * small < large && large < 11 * small, "{small} and {large}");
}

#[test]
fn the_new_words_are_still_names() {
    let text = "MODULE main VAR FOR : boolean; END : boolean; sum : 0..1; forall : {exists};
        ASSIGN FOR := sum = 0; FOR i in 0..0 END := !FOR; END
        INVARSPEC FOR != END & forall = exists";
    assert_eq!(verdicts(text), [true]);
}

#[test]
fn mistakes_are_placed_and_name_the_index() {
    for (text, place, message) in [
        ("INIT forall(i in 1..3 : d[i].v = (i < 3 ? 0 : w))", "w", "not declared (for i = 1)"),
        ("FOR i in 1..2 FOR j in 0..1 INVAR k / (i - j) < 9 END END", "k / (i - j)", "(for i = 1, j = 1)"),
        ("FOR i in 1..2 VAR y[i] : i..1; END", "i..1", "2..1 is empty (for i = 2)"),
        ("INVAR forall(i in 1..3 : d[i + 1].v >= 0)", "i + 1", "index 4 is outside 1..3 (for i = 3)"),
        (
            "VAR e : array i in 1..2 of link(d[i - 1]); MODULE link(to)",
            "d[i - 1]",
            "constant and in bounds (for i = 1)",
        ),
        ("VAR e : dial(1); f : array 0..k of dial(1);", "k", "must be a constant"),
        ("VAR e : array 1..0 of dial(1);", "1..0", "is empty"),
        ("VAR e : array i in 0..1 of boolean;", "0..1", "only an array of modules"),
        ("VAR d : array 0..1 of dial(1);", "d", "declared twice"),
        ("ASSIGN next(d[k].v) := 0;", "d[k].v", "cannot be assigned"),
        ("INIT max(i in 1..0 : i) = 0", "1..0", "has no `max`"),
        ("INIT sum(k) = 0", "k", "expected an index and its range"),
        ("INIT forall(i in 0..k : TRUE)", "k", "must be a constant"),
        ("FOR i in 0..1 INIT TRUE", "FOR", "never closed"),
        ("FOR i in 0..2000000000 END", "0..2000000000", "repeat more than"),
        ("INIT forall(i in 0..9 : forall(j in 0..5000000 : TRUE))", "0..5000000", "repeat more than"),
        ("VAR e : array 0..2000000 of dial(1);", "0..2000000", "more than 1048576 instances"),
    ] {
        let (found, at) = complaint(&format!("{DIALS}{text}"));
        assert!(found.contains(message) && at == place, "{text}: {found}, at {at}");
    }
}
