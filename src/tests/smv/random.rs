//! Small random SMV models with most features of the language, in the dialect of NuSMV 2.5.

use std::ops::Range;

use proptest::prelude::*;

use crate::tests::random::Text;

/// The choices for one part of a model, such as an assignment: so many come from a seed, and the rest are the first
/// there is. A part thus shrinks by itself, and the model stays well typed.
type Choices = (u16, u64);

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Bool,
    Int(i32, i32),
    Colour,
    Word { signed: bool },
}

/// What an expression may read besides the current state.
#[derive(Clone, Copy)]
struct Scope {
    /// How many of the variables, from the first on, in the current and in the next state.
    current: usize,
    next: usize,
    inputs: bool,
}

struct Writer {
    parts: std::vec::IntoIter<Choices>,
    left: u16,
    rng: fastrand::Rng,
    /// Whether expressions may go wrong.
    is_careless: bool,
    variables: Vec<(String, Type)>,
    inputs: Vec<(String, Type)>,
    /// Each reads the whole current state.
    definitions: Vec<(String, Type)>,
    has_array: bool,
}

/// A model with specs of every kind, which defines `p`, `q` and `r` for further properties. Only a careless one can have
/// a case gap, a value out of range and the like.
pub fn model(is_careless: bool) -> Text {
    let write = move |parts: Vec<Choices>| {
        let (variables, inputs, definitions) = Default::default();
        let (parts, rng) = (parts.into_iter(), fastrand::Rng::with_seed(0));
        Writer { parts, left: 0, rng, is_careless, variables, inputs, definitions, has_array: false }.model()
    };
    prop::collection::vec((0..2000_u16, any::<u64>().no_shrink()), 32).prop_map(write).boxed()
}

pub fn any_model() -> Text {
    prop_oneof![model(false), model(true)].boxed()
}

impl Writer {
    fn next_part(&mut self) {
        let (left, seed) = self.parts.next().expect("there are choices for every part");
        (self.left, self.rng) = (left, fastrand::Rng::with_seed(seed));
    }

    fn draw(&mut self, range: Range<i32>) -> i32 {
        self.left = self.left.saturating_sub(1);
        if self.left == 0 { range.start } else { self.rng.i32(range) }
    }

    fn index(&mut self, count: usize) -> usize {
        self.draw(0..count as i32) as usize
    }

    fn chance(&mut self, percent: i32) -> bool {
        self.draw(0..100) >= 100 - percent
    }

    fn slips(&mut self) -> bool {
        self.is_careless && self.chance(15)
    }

    fn among<'a>(&mut self, texts: &[&'a str]) -> &'a str {
        texts[self.index(texts.len())]
    }

    fn any_type(&mut self) -> Type {
        match self.draw(0..8) {
            0..3 => Type::Bool,
            3..6 => {
                let low = self.draw(-2..2);
                // NuSMV 2.5 cannot assign a variable that has one value.
                Type::Int(low, low + self.draw(i32::from(!self.is_careless)..4))
            }
            6 => Type::Colour,
            _ => Type::Word { signed: self.chance(50) },
        }
    }

    fn declaration(&mut self, ty: Type) -> String {
        match ty {
            Type::Bool => "boolean".into(),
            Type::Int(low, high) if self.chance(75) => format!("{low}..{high}"),
            Type::Int(low, high) => {
                format!("{{{}}}", Vec::from_iter((low..=high).rev().map(|it| it.to_string())).join(", "))
            }
            Type::Colour => self.among(&["{red, green, blue}", "{blue, red, green}"]).into(),
            Type::Word { signed } => format!("{} word[2]", if signed { "signed" } else { "unsigned" }),
        }
    }

    fn scope(&self, next: usize, inputs: bool) -> Scope {
        Scope { current: self.variables.len(), next, inputs }
    }

    fn model(&mut self) -> String {
        self.next_part();
        let mut text = String::from("MODULE main\nCONSTANTS red, green, blue;\n");
        for index in 0..self.draw(2..4) {
            let ty = self.any_type();
            self.variables.push((format!("v{index}"), ty));
        }
        let frozen = usize::from(self.chance(10));
        for (index, (name, ty)) in self.variables.clone().into_iter().enumerate() {
            text +=
                &format!("{} {name} : {};\n", if index < frozen { "FROZENVAR" } else { "VAR" }, self.declaration(ty));
        }
        if self.chance(25) {
            text += "VAR row : array -1..0 of boolean;\n";
            self.variables.extend(["row[-1]", "row[0]"].map(|name| (name.into(), Type::Bool)));
            self.has_array = true;
        }
        for index in 0..self.draw(0..3) {
            let ty = self.any_type();
            text += &format!("IVAR i{index} : {};\n", self.declaration(ty));
            self.inputs.push((format!("i{index}"), ty));
        }
        for index in 0..self.draw(0..3) {
            self.next_part();
            let ty = self.any_type();
            text += &format!("DEFINE d{index} := {};\n", self.value(ty, self.scope(0, false), 2));
            self.definitions.push((format!("d{index}"), ty));
        }
        self.next_part();
        let (dynamics, modules) = match self.draw(0..6) {
            0 => (self.moves(frozen), String::new()),
            1 => self.processes(frozen),
            _ => (self.assignments(frozen), String::new()),
        };
        text += &dynamics;
        let count = self.variables.len();
        for (keyword, percent, next, inputs) in
            [("INIT", 25, 0, false), ("INVAR", 15, 0, false), ("TRANS", 25, count, true), ("FAIRNESS", 20, 0, true)]
        {
            self.next_part();
            if self.chance(percent) {
                let scope = self.scope(next, inputs);
                text += &format!("{keyword} {} | {}\n", self.test(scope, 2), self.test(scope, 1));
            }
        }
        for _ in 0..2 {
            self.next_part();
            text += &format!("CTLSPEC {}\n", self.ctl(3));
        }
        self.next_part();
        text += &format!("COMPUTE {} [{}, {}]\n", self.among(&["MIN", "MAX"]), self.ctl(0), self.ctl(1));
        for _ in 0..2 {
            self.next_part();
            text += &format!("LTLSPEC {}\n", self.ltl(3));
        }
        for scope in [self.scope(0, false), self.scope(count, true)] {
            self.next_part();
            text += &format!("INVARSPEC {} | {}\n", self.test(scope, 2), self.test(scope, 2));
        }
        for name in ["p", "q", "r"] {
            self.next_part();
            text += &format!("DEFINE {name} := {};\n", self.test(self.scope(0, false), 1));
        }
        text + &modules
    }

    fn assignments(&mut self, frozen: usize) -> String {
        let mut text = String::from("ASSIGN\n");
        let is_scheduled = !self.inputs.is_empty() && self.chance(40);
        for (index, (name, ty)) in self.variables.clone().into_iter().enumerate() {
            self.next_part();
            let earlier = Scope { current: index, next: 0, inputs: false };
            if index > 0 && self.chance(12) {
                text += &format!("  {name} := {};\n", self.choice(ty, earlier, 2));
                continue;
            }
            if self.chance(85) {
                text += &format!("  init({name}) := {};\n", self.choice(ty, earlier, 1));
            }
            if index >= frozen && self.chance(90) {
                let next = if self.chance(30) { index } else { 0 };
                let mut value = self.choice(ty, self.scope(next, true), 2);
                if is_scheduled {
                    value = format!("i0 = {} ? {value} : {name}", self.constant(self.inputs[0].1));
                }
                text += &format!("  next({name}) := {value};\n");
            }
        }
        text
    }

    fn starts(&mut self) -> String {
        let variables = self.variables.clone();
        let start = |(name, ty): (String, Type)| format!("ASSIGN init({name}) := {};\n", self.constant(ty));
        variables.into_iter().map(start).collect()
    }

    /// Guarded commands in one `TRANS`.
    fn moves(&mut self, frozen: usize) -> String {
        let mut moves = Vec::new();
        for _ in 0..self.draw(2..6) {
            self.next_part();
            let mut parts = vec![self.test(self.scope(0, true), 1)];
            for (name, ty) in self.variables.clone().into_iter().skip(frozen) {
                let changes = self.chance(40);
                let value = if changes { self.choice(ty, self.scope(0, true), 1) } else { name.clone() };
                let is_set = changes && !matches!(ty, Type::Word { .. });
                parts.push(format!("next({name}) {} {value}", if is_set { "in" } else { "=" }));
            }
            moves.push(parts.join(" & "));
        }
        format!("{}TRANS {}\n", self.starts(), moves.join("\n  | "))
    }

    /// Processes that assign the variables of `main`, and their modules.
    fn processes(&mut self, frozen: usize) -> (String, String) {
        let (mut text, mut modules) = (self.starts(), String::new());
        let names = self.variables.iter().chain(&self.inputs).chain(&self.definitions).map(|(name, _)| name.as_str());
        let names =
            Vec::from_iter(names.filter(|name| !name.contains('[')).chain(self.has_array.then_some("row"))).join(", ");
        for process in 0..self.draw(1..4) {
            self.next_part();
            text += &format!("VAR p{process} : process m{process}({names});\n");
            modules += &format!("MODULE m{process}({names})\n");
            for (name, ty) in self.variables.clone().into_iter().skip(frozen) {
                if self.chance(50) {
                    modules += &format!("ASSIGN next({name}) := {};\n", self.choice(ty, self.scope(0, true), 2));
                }
            }
            modules += self.among(&["FAIRNESS running\n", ""]);
        }
        (text, modules)
    }

    fn constant(&mut self, ty: Type) -> String {
        match ty {
            Type::Bool => self.among(&["TRUE", "FALSE"]).into(),
            Type::Int(low, high) => self.draw(low..high + 1).to_string(),
            Type::Colour => self.among(&["red", "green", "blue"]).into(),
            Type::Word { signed } => format!("0{}b2_{:02b}", if signed { 's' } else { 'u' }, self.draw(0..4)),
        }
    }

    fn leaf(&mut self, ty: Type, scope: Scope) -> String {
        let is_whole = scope.current == self.variables.len();
        let suits =
            |(_, other): &&(String, Type)| *other == ty || matches!((ty, other), (Type::Int(..), Type::Int(..)));
        let next = self.variables[..scope.next].iter().filter(suits).map(|(name, _)| format!("next({name})"));
        let others = (self.variables[..scope.current].iter())
            .chain(self.inputs.iter().filter(|_| scope.inputs))
            .chain(self.definitions.iter().filter(|_| is_whole));
        let names: Vec<_> = others.filter(suits).map(|(name, _)| name.clone()).chain(next).collect();
        if names.is_empty() || self.chance(15) { self.constant(ty) } else { names[self.index(names.len())].clone() }
    }

    /// The right side of an assignment.
    fn choice(&mut self, ty: Type, scope: Scope, depth: u32) -> String {
        match (self.draw(0..8), ty) {
            (_, Type::Word { .. }) | (0..4, _) => self.value(ty, scope, depth),
            (4, Type::Int(low, high)) => format!("{}..{}", self.draw(low..high + 1), high + i32::from(self.slips())),
            (4 | 5, _) => format!("{{{}, {}}}", self.value(ty, scope, depth), self.constant(ty)),
            (6, _) => format!("({} union {})", self.value(ty, scope, 0), self.value(ty, scope, depth)),
            _ => self.case(scope, depth.max(1), |writer, depth| writer.choice(ty, scope, depth)),
        }
    }

    fn case(&mut self, scope: Scope, depth: u32, branch: impl Fn(&mut Self, u32) -> String) -> String {
        let mut text = String::from("case ");
        for _ in 0..self.draw(1..3) {
            text += &format!("{} : {}; ", self.test(scope, depth - 1), branch(self, depth - 1));
        }
        if !self.slips() {
            text += &format!("TRUE : {}; ", branch(self, depth - 1));
        }
        text + "esac"
    }

    /// An expression whose values are all of the type.
    fn value(&mut self, ty: Type, scope: Scope, depth: u32) -> String {
        let free = self.term(ty, scope, depth);
        match ty {
            Type::Int(low, high) if !self.slips() => match (self.chance(50), high - low + 1) {
                (true, size) => format!("(({free} mod {size} + {size}) mod {size} + {low})"),
                _ => format!("({free} in {low}..{high} ? {free} : {})", self.constant(ty)),
            },
            _ => free,
        }
    }

    fn term(&mut self, ty: Type, scope: Scope, depth: u32) -> String {
        if depth == 0 || !self.chance(75) {
            return self.leaf(ty, scope);
        }
        if ty == Type::Bool {
            return self.test(scope, depth);
        }
        let (a, b) = (self.term(ty, scope, depth - 1), self.term(ty, scope, depth - 1));
        match (ty, self.draw(0..10)) {
            (Type::Int(..), 0..4) => format!("({a} {} {b})", self.among(&["+", "-", "*"])),
            (Type::Int(..), 4 | 5) if self.slips() => format!("({a} / {b})"),
            (Type::Int(..), 4 | 5) => format!("({a} {} ({b} = 0 ? 1 : {b}))", self.among(&["/", "mod"])),
            (Type::Int(..), 6) => format!("count({}, {})", self.test(scope, depth - 1), self.test(scope, 0)),
            (Type::Int(..), 7) => format!("(- {a})"),
            (Type::Word { .. }, 0..4) => {
                format!("({a} {} {b})", self.among(&["+", "-", "*", "&", "|", "xor", "xnor", "->"]))
            }
            (Type::Word { signed }, 4) => {
                let one = if signed { "0sb2_01" } else { "0ub2_01" };
                format!("({a} {} ({b} | {one}))", self.among(&["/", "mod"]))
            }
            (Type::Word { .. }, 5) => format!("({a} {} {})", self.among(&["<<", ">>"]), self.draw(0..3)),
            (Type::Word { signed }, 6) => {
                let bits = format!("({a} :: {}{b})[2:1]", self.among(&["!", "- ", ""]));
                if signed { format!("signed({bits})") } else { bits }
            }
            (Type::Word { .. }, 7) => format!("resize(extend({a}, 2) * resize({b}, 4), 2)"),
            _ => self.case(scope, depth, |writer, depth| writer.term(ty, scope, depth)),
        }
    }

    fn test(&mut self, scope: Scope, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        let known = self.variables.iter().chain(&self.inputs).map(|(_, ty)| *ty).collect::<Vec<_>>();
        let ty = known[self.index(known.len())];
        match (self.draw(if depth == 0 { 5..10 } else { 0..10 }), ty) {
            (0..3, _) => {
                let [first, second] = [(); 2].map(|()| self.among(&["&", "|", "&", "|", "xor", "xnor", "->", "<->"]));
                format!(
                    "({} {first} {} {second} {})",
                    self.test(scope, below),
                    self.test(scope, below),
                    self.test(scope, 0)
                )
            }
            (3, _) => format!("!{}", self.test(scope, below)),
            (4, _) if self.has_array && scope.current == self.variables.len() => {
                // NuSMV judges an index by its type, and not by its guard.
                let index = format!("{} ? -1 : {}", self.test(scope, below), i32::from(self.slips()));
                format!("row[{index}]")
            }
            (_, Type::Bool) => self.leaf(ty, scope),
            (5, Type::Int(..) | Type::Colour) => {
                format!("({} in {{{}, {}}})", self.term(ty, scope, below), self.constant(ty), self.leaf(ty, scope))
            }
            _ => {
                let signs = if ty == Type::Colour { &["=", "!="][..] } else { &["=", "!=", "<", "<=", ">", ">="] };
                let right = if self.chance(50) { self.constant(ty) } else { self.term(ty, scope, below) };
                format!("({} {} {right})", self.term(ty, scope, below), self.among(signs))
            }
        }
    }

    fn ctl(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.test(self.scope(0, false), 0);
        }
        let (f, paths, first) = (self.ctl(depth - 1), self.among(&["A", "E"]), self.draw(0..3));
        let steps = format!("{first}..{}", first + self.draw(0..3));
        match self.draw(0..10) {
            0..4 => format!("{paths}{} {f}", self.among(&["X", "F", "G"])),
            4 => format!("{paths} [{f} U {}]", self.ctl(depth - 1)),
            5 => format!("{paths} [{f} BU {steps} {}]", self.ctl(depth - 1)),
            6 => format!("{paths}B{} {steps} ({f})", self.among(&["F", "G"])),
            7 => format!("!{f}"),
            _ => format!("({f} {} {})", self.among(&["&", "|", "->", "xor", "<->"]), self.ctl(depth - 1)),
        }
    }

    fn ltl(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.test(self.scope(0, true), 0);
        }
        let f = self.ltl(depth - 1);
        match self.draw(0..10) {
            0..6 => format!("{} {f}", self.among(&["X", "F", "G", "F", "G", "Y", "Z", "O", "H", "!"])),
            _ => format!("({f} {} {})", self.among(&["U", "V", "S", "T", "&", "|", "->"]), self.ltl(depth - 1)),
        }
    }
}
