//! The checker against the definitions, evaluated plainly on all short traces and lassos.

use proptest::prelude::*;
use proptest::sample::select;

use super::case::{Case, Summary, summaries};
use super::lassos::Lasso;
use super::plain::{Interval, Plain};
use super::random::{self, ALL_RELATIONS, INWARD, Leaves, Shape, Text, for_all};
use crate::base::StateId;
use crate::checker::{self, Answer, Bound, Deadlock, Options, Semantics, Trace};
use crate::logic::{Claim, Extremum, Objective, Rational};

pub const FINITE: &[Semantics] = &[Semantics::State, Semantics::Tree];

fn verdict(holds: bool) -> Answer {
    if holds { Answer::Holds } else { Answer::Fails }
}

/// What the runs of up to `longest` states say of each property. Modalities see the paths of up to `horizon` states.
pub fn by_definition(case: &Case, options: &Options, longest: usize, horizon: usize) -> Vec<Summary> {
    judged_by(&Plain::new(case.kripke(), options.semantics, options.strict, horizon), case, options, longest)
}

pub fn judged_by(plain: &Plain, case: &Case, options: &Options, longest: usize) -> Vec<Summary> {
    let runs = Plain::new(case.kripke(), Semantics::Tree, options.strict, longest);
    let of_runs = |formula, value| {
        runs.intervals().filter(move |(path, start)| plain.holds(formula, &plain.interval(path, *start)) == value)
    };
    let expected = case.spec.properties.iter().map(|property| match &property.claim {
        Claim::Hs(formula) => {
            let shortest = of_runs(formula, false).find(|(_, start)| *start == 0).map(|(path, _)| path.len());
            (verdict(shortest.is_none()), shortest)
        }
        Claim::Possible(formula) => {
            let shortest = of_runs(formula, true).next().map(|(path, _)| path.len());
            (verdict(shortest.is_some()), shortest)
        }
        Claim::Bound { extremum, objective, when } => {
            let values = of_runs(when, true).filter_map(|interval| match objective {
                Objective::Measure(measure) => Some(plain.measure(measure, interval).into()),
                Objective::Ratio(dividend, divisor) => Some(plain.measure(divisor, interval))
                    .filter(|&divisor| divisor != 0)
                    .map(|divisor| Rational::new(plain.measure(dividend, interval), divisor)),
                Objective::Value(_) => panic!("a listed model has no numbers"),
            });
            let best = if *extremum == Extremum::Max { values.max() } else { values.min() };
            (best.map_or(Answer::NoValue, |value| Answer::Value(Bound { value, attained: true })), None)
        }
        _ => unreachable!(),
    });
    expected.collect()
}

#[test]
fn hs_means_what_it_is_defined_as_on_acyclic_models() {
    let template = &["let f = $f;\nhs a: f;\npossible b: !f;\nmax c: count($g) when f;\nmin d: count($g) when !f;"];
    let properties = random::filled(template, random::guarded_hs(ALL_RELATIONS), random::state_test());
    let cases = (random::model(6, Shape::Acyclic), properties, random::options(FINITE));
    let tried = for_all(600, cases, |(model, properties, options)| {
        let case = Case::new(&model, &properties);
        assert_eq!(summaries(&case.check(&options)), by_definition(&case, &options, 6, 6), "{case}");
    });
    tried.assert_reached(&["sparse steps", "a late entrant wins"]);
}

/// Compares the runs of up to `longest` states, on which each of `formulas` must see no further than `horizon`.
fn agree_on_short_runs(formulas: Text, semantics: &'static [Semantics], longest: usize, horizon: usize) {
    let mut long_runs = 0;
    let cases = (random::model(4, Shape::Any), random::guarded(formulas), random::options(semantics));
    let tried = for_all(300, cases, |(model, formula, options)| {
        let case = Case::new(&model, &format!("hs a: {formula};\npossible b: {formula};"));
        let found = summaries(&case.check(&options));
        for (found, expected) in found.into_iter().zip(by_definition(&case, &options, longest, horizon)) {
            if found.1.is_some_and(|length| length > longest) {
                assert_eq!(expected.1, None, "{case}");
            } else {
                assert_eq!(found, expected, "{case}");
                long_runs += usize::from(found.1 > Some(2));
            }
        }
    });
    tried.assert_share(long_runs, 20);
}

#[test]
fn on_cycles_the_inward_modalities_mean_what_they_are_defined_as() {
    agree_on_short_runs(random::hs(3, INWARD, Leaves::Rich), FINITE, 6, 6);
}

#[test]
fn on_cycles_the_history_means_what_it_is_defined_as() {
    let formulas = random::hs(3, &["B", "E", "D", "~A", "~E", "~L", "~O"], Leaves::Rich);
    agree_on_short_runs(formulas, &[Semantics::Tree], 6, 6);
}

#[test]
fn on_cycles_the_neighbours_of_bounded_length_mean_what_they_are_defined_as() {
    let formulas = random::hs_with(3, Leaves::Rich, |f| {
        let relations = select(&["A", "B", "E", "O", "~A", "~B", "~E", "~D", "~O"]).prop_map(String::from);
        random::filled(&["<$g>(len <= 4 & $f)", "[$g](len <= 4 -> $f)"], f, relations.boxed())
    });
    agree_on_short_runs(formulas, &[Semantics::State], 4, 7);
}

#[test]
fn ltl_means_what_it_is_defined_as_on_lassos() {
    let (mut held, mut failed) = (0, 0);
    let cases =
        (random::model(4, Shape::Any), random::fairness(), random::ltl(4), random::options(&[Semantics::State]));
    let tried = for_all(600, cases, |(model, fairness, formula, options)| {
        let case = Case::new(&model, &format!("{fairness}ltl a: {formula};"));
        let (model, formula) = (case.kripke(), case.spec.properties[0].claim.formulas()[0]);
        let is_fair = |lasso: &Lasso| case.spec.fairness.justice.iter().all(|test| lasso.recurs(model, test));
        let mut fair = Lasso::all(model, 6, options.deadlock == Deadlock::Loop).into_iter().filter(is_fair).peekable();
        match case.check_if_fair(&options).map(|mut outcomes| outcomes.remove(0)) {
            None => assert_eq!(fair.next(), None, "{case}"),
            Some(outcome) if outcome.answer == Answer::Holds => {
                held += usize::from(fair.peek().is_some());
                assert_eq!(fair.find(|lasso| !lasso.satisfies(model, formula)), None, "{case}");
            }
            Some(outcome) => {
                let lasso = Lasso::from(&outcome.evidence.unwrap().run);
                assert!(is_fair(&lasso) && !lasso.satisfies(model, formula), "{lasso:?}{case}");
                failed += 1;
            }
        }
    });
    tried.assert_share(held.min(failed), 25);
}

#[test]
fn satisfiability_and_equivalence_agree_with_all_short_words() {
    const LONGEST: usize = 4;
    // Any letter may follow any other. `r` is a macro, to keep the words few.
    let states =
        ["", "p", "q", "p q"].iter().enumerate().map(|(id, labels)| format!("s{id} {{{labels}}} -> s0 s1 s2 s3\n"));
    let model = format!("init s0 s1 s2 s3\n{}", String::from_iter(states));
    let (mut none, mut long) = (0, 0);
    let formula = || random::hs(3, INWARD, Leaves::Rich);
    let second = (select(&["$f & $g", "$f | $g", "$g"]), formula());
    let tried = for_all(300, (formula(), second, any::<bool>()), |(f, (template, g), strict)| {
        let g = template.replace("$f", &format!("({f})")).replace("$g", &g);
        let case = Case::new(&model, &format!("let r = p <-> q;\nhs a: {f};\nhs b: {g};"));
        let [f, g] = [0, 1].map(|index| case.spec.properties[index].claim.formulas()[0]);
        let options = Options { strict, ..Options::default() };
        let plain = Plain::new(case.kripke(), Semantics::State, strict, LONGEST);
        let word = |trace: &Trace| {
            let bit = |name: &str| if name == "p" { 1 } else { 2 };
            (Vec::from_iter(trace.iter().map(|atoms| StateId::new(atoms.iter().map(|it| bit(&it.text)).sum()))), 0)
        };
        let mut compare = |found: Option<&Trace>, is_wanted: &dyn Fn(&Interval) -> bool| {
            let shortest = plain.intervals().find(|word| is_wanted(word)).map(|(word, _)| word.len());
            let short = found.filter(|trace| trace.len() <= LONGEST);
            assert_eq!(short.map(Vec::len), shortest, "{case}");
            assert!(short.is_none_or(|trace| is_wanted(&word(trace))), "{found:?}{case}");
            (none, long) = (none + usize::from(found.is_none()), long + usize::from(shortest > Some(2)));
        };
        compare(checker::satisfy(f, &options).unwrap().as_ref(), &|word| plain.holds(f, word));
        let difference = checker::distinguish(f, g, &options).unwrap();
        compare(difference.as_ref().map(|(trace, _)| trace), &|word| plain.holds(f, word) != plain.holds(g, word));
        if let Some((trace, is_first)) = difference.filter(|(trace, _)| trace.len() <= LONGEST) {
            assert_eq!(plain.holds(f, &word(&trace)), is_first, "{case}");
        }
    });
    tried.assert_share(none.min(long), 15);
}
