//! Programs on lists against a plain interpreter of the same statements, which shares nothing with the product's.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::counter_formats::read;
use super::random::for_all;
use crate::base::budget::{self, MILLISECOND};
use crate::base::{Limits, State};
use crate::checker::{self, Answer, Backend, Options, Outcome};
use crate::model::{Format, Model};

const NAMES: [&str; 3] = ["p", "q", "r"];
const TABLE: i64 = 6;
/// How many steps the runs have that are compared one by one, and those that verdicts are compared with.
const SHORT: usize = 14;
const LONG: usize = 45;

/// A pointer variable, or the link of its cell.
#[derive(Clone, Copy, Debug)]
enum Place {
    Variable(usize),
    Next(usize),
}

#[derive(Clone, Copy, Debug)]
enum Test {
    Maybe,
    /// With none, against null.
    Differs(Place, Option<Place>),
    Holds(usize, i64),
    Above(i64),
    Even,
}

#[derive(Clone, Debug)]
enum Statement {
    Assign(Place, Option<Place>),
    /// Its link is null if it is cleared. Its key is 0 either way.
    New(usize, bool),
    Free(usize),
    Key(usize, i64),
    Add(i64),
    Index,
    Assert(Test, bool),
    If(Test, Vec<Statement>, Vec<Statement>),
    While(Test, Vec<Statement>),
}

use Place::{Next, Variable};
use Statement::{Add, Assert, Assign, Free, If, Index, Key, New, While};

fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let name = || select(&[0, 0, 1, 1, 2]);
    let place = move || prop_oneof![2 => name().prop_map(Variable), 1 => name().prop_map(Next)];
    let set = |it: usize| Test::Differs(Variable(it), None);
    let test = move || {
        prop_oneof![
            3 => Just(Test::Maybe),
            3 => name().prop_map(set),
            2 => (place(), prop::option::of(place())).prop_map(|(a, b)| Test::Differs(a, b)),
            2 => (-1..3i64).prop_map(Test::Above),
            1 => Just(Test::Even),
        ]
    };
    let to = |a, b| Assign(a, Some(b));
    let push = move |it, key, by| {
        vec![New(2, false), Key(2, key), to(Next(2), Variable(it)), to(Variable(it), Variable(2)), Add(by)]
    };
    let pop = move |it, by: i64| vec![to(Variable(2), Variable(it)), to(Variable(it), Next(it)), Free(2), Add(-by)];
    let turn = move |from: usize| {
        vec![
            to(Variable(2), Variable(from)),
            to(Variable(from), Next(2)),
            to(Next(2), Variable(1 - from)),
            to(Variable(1 - from), Variable(2)),
        ]
    };
    let walk = move |it, mut body: Vec<Statement>| {
        body.push(to(Variable(2), Next(2)));
        vec![to(Variable(2), Variable(it)), While(set(2), body)]
    };
    let build = move || (0..2usize, 0..3i64, 0..2i64).prop_map(move |(it, key, by)| push(it, key, by));
    let visit = prop_oneof![
        (-1..2i64).prop_map(|by| vec![Add(by)]),
        (0..3i64, any::<bool>()).prop_map(|(key, is)| vec![Assert(Test::Holds(2, key), is)]),
        (0..3i64).prop_map(move |key| vec![If(Test::Holds(2, key), vec![to(Variable(2), Next(2))], vec![])]),
    ];
    let leaf = prop_oneof![
        4 => build(),
        3 => (0..2usize, 0..2i64).prop_map(move |(it, by)| vec![If(set(it), pop(it, by), vec![])]),
        2 => (0..2usize, 1..3usize).prop_map(move |(it, times)| vec![While(set(it), vec![pop(it, 1); times].concat())]),
        2 => (0..2usize).prop_map(move |it| vec![While(set(it), turn(it))]),
        3 => (0..2usize, visit).prop_map(move |(it, body)| walk(it, body)),
        2 => (place(), prop::option::of(place())).prop_map(|(a, b)| vec![Assign(a, b)]),
        2 => (test(), any::<bool>()).prop_map(|(test, is)| vec![Assert(test, is)]),
        2 => (name(), any::<bool>(), 0..4usize).prop_map(|(it, clears, kind)| vec![[New(it, clears), Free(it), Key(it, 1), Index][kind].clone()]),
    ];
    let block = leaf.prop_recursive(2, 8, 2, move |inner| {
        let body = || vec(inner.clone(), 1..3).prop_map(|parts| parts.concat());
        prop_oneof![
            (test(), body(), body()).prop_map(|(test, a, b)| vec![If(test, a, b)]),
            body().prop_map(|body| vec![While(Test::Maybe, body)]),
        ]
    });
    (vec(build(), 1..3), vec(block, 1..4))
        .prop_map(|(first, rest)| [vec![While(Test::Maybe, first.concat())], rest.concat()].concat())
}

/// A program as text, with a line for each step.
struct Listing<'a> {
    lines: Vec<String>,
    /// For each line, its statement if it has one, and the lines that follow it when its test holds and when not.
    steps: Vec<Option<(&'a Statement, [usize; 2])>>,
}

impl<'a> Listing<'a> {
    fn new(program: &'a [Statement], are_global: bool) -> Self {
        let (global, local) = if are_global { ("cell *p, *q, *r;", "") } else { ("", "cell *p = 0, *q = 0, *r = 0;") };
        let head = format!(
            "typedef struct c {{ struct c *next; int key; }} cell; int n, table[{TABLE}]; {global} int main() {{ {local}"
        );
        let mut listing = Self { lines: vec![head], steps: vec![None] };
        listing.write(program);
        listing.line("}".into());
        listing
    }

    fn line(&mut self, text: String) -> usize {
        self.lines.push(text);
        self.steps.push(None);
        self.lines.len() - 1
    }

    /// Gives the ways out of `block`: each a line, and which of its targets.
    fn write(&mut self, block: &'a [Statement]) -> Vec<(usize, usize)> {
        let place = |it: &Place| match *it {
            Variable(it) => NAMES[it].to_owned(),
            Next(it) => format!("{}->next", NAMES[it]),
        };
        let value = |it: &Option<Place>| it.as_ref().map_or("0".into(), place);
        let test = |it: &Test| match it {
            Test::Maybe => "__VERIFIER_nondet_int()".to_owned(),
            Test::Differs(a, b) => format!("{} != {}", place(a), value(b)),
            Test::Holds(it, key) => format!("{}->key == {key}", NAMES[*it]),
            Test::Above(limit) => format!("n > {limit}"),
            Test::Even => "n % 2 == 0".into(),
        };
        let mut exits = Vec::new();
        for statement in block {
            let at = self.line(match statement {
                Assign(a, b) => format!("{} = {};", place(a), value(b)),
                New(it, true) => format!("{} = calloc(1, sizeof(cell));", NAMES[*it]),
                New(it, false) => format!("({} = malloc(sizeof(cell)))->key = 0;", NAMES[*it]),
                Free(it) => format!("free({});", NAMES[*it]),
                Key(it, key) => format!("{}->key = {key};", NAMES[*it]),
                Add(by) => format!("n += {by};"),
                Index => "table[n]++;".into(),
                Assert(it, is) => format!("assert({}({}));", if *is { "" } else { "!" }, test(it)),
                If(it, ..) => format!("if ({}) {{", test(it)),
                While(it, _) => format!("while ({}) {{", test(it)),
            });
            self.steps[at] = Some((statement, [at + 1; 2]));
            self.lead(std::mem::take(&mut exits), at);
            match statement {
                If(_, then, otherwise) => {
                    exits = self.write(then);
                    let first = self.line("} else {".into()) + 1;
                    self.lead(vec![(at, 1)], first);
                    exits.extend(if otherwise.is_empty() { vec![(at, 1)] } else { self.write(otherwise) });
                    self.line("}".into());
                }
                While(_, body) => {
                    let ends = self.write(body);
                    self.lead(ends, at);
                    self.line("}".into());
                    exits = vec![(at, 1)];
                }
                _ => exits = vec![(at, 0)],
            }
        }
        // The caller moves these, but for the last of `main`, which lead to its closing brace.
        self.lead(exits.clone(), self.lines.len());
        exits
    }

    fn lead(&mut self, exits: Vec<(usize, usize)>, to: usize) {
        exits.into_iter().for_each(|(line, way)| self.steps[line].as_mut().unwrap().1[way] = to);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pointer {
    Unset,
    Null,
    To(usize),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Plain {
    line: usize,
    pointers: [Pointer; 3],
    /// None once it is freed or lost.
    cells: Vec<Option<(Pointer, i64)>>,
    n: i64,
}

/// What a step shows: the line that it comes to, a violation, whether an assertion fails, and whether the run ends.
type Seen = (usize, Option<&'static str>, bool, bool);

impl Plain {
    fn cell(&mut self, name: usize) -> Result<&mut (Pointer, i64), &'static str> {
        let Pointer::To(cell) = self.pointers[name] else { return Err("valid-deref") };
        self.cells[cell].as_mut().ok_or("valid-deref")
    }

    fn place(&mut self, place: Place) -> Result<&mut Pointer, &'static str> {
        Ok(match place {
            Variable(name) => &mut self.pointers[name],
            Next(name) => &mut self.cell(name)?.0,
        })
    }

    fn value(&mut self, place: Option<Place>) -> Result<Pointer, &'static str> {
        place.map_or(Ok(Pointer::Null), |place| self.place(place).copied())
    }

    /// The statement's test, which goes the way of the `coin` where it may go either way.
    fn run(&mut self, statement: &Statement, coin: bool) -> Result<bool, &'static str> {
        match *statement {
            Assign(place, value) => *self.place(place)? = self.value(value)?,
            New(name, clears) => {
                self.pointers[name] = Pointer::To(self.cells.len());
                self.cells.push(Some((if clears { Pointer::Null } else { Pointer::Unset }, 0)));
            }
            Free(name) => match self.pointers[name] {
                Pointer::Null => {}
                Pointer::To(cell) if self.cells[cell].take().is_some() => {}
                _ => return Err("valid-free"),
            },
            Key(name, key) => self.cell(name)?.1 = key,
            Add(by) => self.n += by,
            Index if (0..TABLE).contains(&self.n) => {}
            Index => return Err("valid-deref"),
            Assert(test, _) | If(test, ..) | While(test, _) => {
                return Ok(match test {
                    Test::Maybe => coin,
                    Test::Differs(a, b) => match (self.value(Some(a))?, self.value(b)?) {
                        (Pointer::Unset, _) | (_, Pointer::Unset) => coin,
                        (a, b) => a != b,
                    },
                    Test::Holds(name, key) => self.cell(name)?.1 == key,
                    Test::Above(limit) => self.n > limit,
                    Test::Even => self.n % 2 == 0,
                });
            }
        }
        Ok(true)
    }

    fn drops_lost_cells(&mut self) -> bool {
        let (mut open, mut held) = (self.pointers.to_vec(), BTreeSet::new());
        while let Some(pointer) = open.pop() {
            if let Pointer::To(cell) = pointer
                && held.insert(cell)
            {
                open.extend(self.cells[cell].map(|it| it.0));
            }
        }
        self.cells.iter_mut().enumerate().filter(|it| !held.contains(&it.0)).filter_map(|it| it.1.take()).count() > 0
    }

    fn steps(&self, listing: &Listing, are_global: bool) -> BTreeSet<(Seen, Self)> {
        let step = |coin| {
            let (mut next, mut fault, mut fails, mut ends) = (self.clone(), None, false, true);
            match listing.steps[self.line].map(|(statement, targets)| (statement, targets, next.run(statement, coin))) {
                None if self.line == 0 => (next.line, ends) = (1, false),
                None if are_global => {}
                None => next.pointers = [Pointer::Null; 3],
                Some((.., Err(violation))) => fault = Some(violation),
                Some((Assert(_, wanted), targets, Ok(holds))) => {
                    (fails, ends) = (holds != *wanted, holds != *wanted);
                    next.line = if fails { self.line } else { targets[0] };
                }
                Some((_, targets, Ok(holds))) => (next.line, ends) = (targets[usize::from(!holds)], false),
            }
            let violation = next.drops_lost_cells().then_some("valid-memtrack").or(fault);
            ((next.line, violation, fails, ends), next)
        };
        [false, true].map(step).into()
    }
}

fn seen(model: &Model, state: &State) -> Seen {
    let moment = model.program().unwrap().moment(state);
    let fails = moment.event.is_some_and(|it| it.contains("assertion"));
    (moment.statement.position().line - 1, moment.violation, fails, moment.has_ended)
}

/// What each run of up to [`SHORT`] steps shows.
fn runs<T: Clone>(start: T, steps: impl Fn(&T) -> Vec<(Seen, T)>) -> BTreeSet<Vec<Seen>> {
    let (mut open, mut found) = (vec![(Vec::new(), start)], BTreeSet::new());
    while let Some((run, state)) = open.pop() {
        if run.len() < SHORT && !run.last().is_some_and(|it: &Seen| it.3) {
            open.extend(steps(&state).into_iter().map(|(seen, next)| ([&run[..], &[seen]].concat(), next)));
        }
        found.insert(run);
    }
    found
}

fn outcomes(model: &Model, backend: Backend) -> Vec<Outcome> {
    let options = Options { backend, ..Options::default() };
    let check = || budget::within(300 * MILLISECOND, || checker::check(model, &model.own_spec(), &options, |_| ()));
    Limits::default().enforce(check).unwrap().map(|report| report.outcomes).unwrap_or_default()
}

#[test]
fn random_programs_agree_with_a_plain_interpreter() {
    let (mut proofs, mut alarms, mut counted) = (0, 0, 0);
    let tried = for_all(80, (statements(), prop::bool::weighted(0.8)), |(program, are_global)| {
        let listing = Listing::new(&program, are_global);
        let text = listing.lines.join("\n");
        let model = read(&text, Format::C).unwrap();
        let start = Plain { line: are_global.into(), pointers: [Pointer::Null; 3], cells: Vec::new(), n: 0 };
        let steps = |state: &Plain| Vec::from_iter(state.steps(&listing, are_global));
        let successors = |state: Option<&State>| model.successors(state, usize::MAX).unwrap();
        let own = |state: &State| successors(Some(state)).into_iter().map(|it| (seen(&model, &it), it)).collect();
        assert_eq!(runs(successors(None).remove(0), own), runs(start.clone(), steps), "{text}");

        let (mut layer, mut faults) = (BTreeSet::from([start.clone()]), [false; 2]);
        for _ in 0..LONG {
            let all = Vec::from_iter(layer.iter().take(300).flat_map(steps));
            all.iter().for_each(|(seen, _)| faults = [faults[0] || seen.1.is_some(), faults[1] || seen.2]);
            layer = all.into_iter().filter(|it| !it.0.3).map(|it| it.1).collect();
        }
        for (outcome, has_fault) in
            [Backend::Symbolic, Backend::Auto].iter().flat_map(|&it| outcomes(&model, it).into_iter().zip(faults))
        {
            assert!(outcome.answer != Answer::Holds || !has_fault, "{}: {text}", outcome.property.name);
            proofs += usize::from(outcome.answer == Answer::Holds);
            counted += usize::from(outcome.answer == Answer::Holds && outcome.engine != "shapes");
            alarms += usize::from(outcome.answer == Answer::Fails);
            let mut here = vec![start.clone()];
            for state in outcome.evidence.iter().flat_map(|it| &it.run.states[1..]) {
                here = here.iter().flat_map(steps).filter(|it| it.0 == seen(&model, state)).map(|it| it.1).collect();
                assert!(!here.is_empty(), "the counterexample to {} is no run of {text}", outcome.property.name);
            }
        }
    });
    tried.assert_share(proofs, 100);
    tried.assert_share(alarms, 50);
    tried.assert_share(counted, 1);
}
