//! What the lowering of a file keeps: its code so far, its variables, and the names in scope.

use std::ops::Range;
use std::rc::Rc;

use lang_c::ast::{FunctionDefinition, Initializer};
use lang_c::span::{Node, Span as Place};

use super::parse::Survey;
use crate::base::{Error, HashMap, Interner, Result, Source, Span, budget};
use crate::model::lists::program::{Expr, Instruction, Layout, Slot, Sort, Variable};
use crate::solver::arithmetic::Int;

/// The most instructions, and the deepest nesting of statements, expressions and calls, with each call written out.
const MAX_CODE: usize = 200_000;
const MAX_DEPTH: usize = 2_000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
    Void,
    /// With its width in bytes, which only tells which pointers may be mixed.
    Integer(Sort, u8),
    Pointer(Rc<Type>),
    Array(Rc<Type>, Option<usize>),
    /// The index of a struct.
    Record(usize),
    /// With the type of its result.
    Function(Rc<Type>),
    /// So many times the size of a type. It is of use to `malloc`, and to divide by.
    Size(Rc<Type>),
    /// One that may be declared, but not used. Here is what to call it.
    Unsupported(&'static str),
}

/// A struct. It has no fields until it is defined.
#[derive(Default)]
pub(super) struct Record<'a> {
    /// Each with its type and its first slot.
    pub fields: Option<Vec<(&'a str, Type, usize)>>,
    pub slots: usize,
}

/// A value, or the address of an object, with the type of that. A struct is always given by its address.
pub(super) struct Operand {
    pub expr: Expr,
    pub ty: Type,
}

#[derive(Clone)]
pub(super) enum Binding {
    Variable(usize, Type),
    /// The index of a [`Static`].
    Static(usize),
    /// An enumerator, or why its value is not known.
    Constant(Result<Int>),
    Type(Type),
    /// A parameter that is given a string.
    Text,
    /// With the type of its result.
    Function(Type),
}

#[derive(Clone, Default)]
pub(super) struct Scope<'a> {
    pub names: HashMap<&'a str, Binding>,
    /// Of structs.
    pub tags: HashMap<&'a str, usize>,
}

/// A global, or a `static` in a function. It gets a variable when it is first used.
pub(super) struct Static<'a> {
    pub name: String,
    pub ty: Type,
    pub is_defined: bool,
    pub initializer: Option<&'a Node<Initializer>>,
    /// Those around it, but for the file's.
    pub scopes: Vec<Scope<'a>>,
    pub variable: Option<usize>,
}

/// A place in the code that is jumped to, perhaps before it is written.
pub(super) type Target = usize;

/// A call that is being written out.
#[derive(Default)]
pub(super) struct Frame<'a> {
    pub function: &'a str,
    /// The variable and the type of its result.
    pub result: Option<(usize, Type)>,
    pub exit: Target,
    /// Each label that was named, and where that first was.
    pub labels: Vec<(&'a str, Target, Place)>,
    /// Each `case` and `default`, by where it is written.
    pub cases: HashMap<usize, Target>,
    pub on_break: Option<Target>,
    pub on_continue: Option<Target>,
    /// The order of operands, within an expression that is written out for each.
    pub is_from_right: Option<bool>,
}

pub(super) struct Lowering<'a> {
    source: &'a Source,
    pub code: Vec<Instruction>,
    targets: Vec<Option<usize>>,
    pub variables: Vec<Variable>,
    pub layouts: Interner<Layout>,
    pub survey: Survey,
    /// The labels of the next statement.
    pub pending_labels: Vec<usize>,
    /// The variables whose lifetimes are not yet known.
    open: Vec<usize>,
    depth: usize,
    /// The file's is the first.
    pub scopes: Vec<Scope<'a>>,
    pub records: Vec<Record<'a>>,
    pub functions: HashMap<&'a str, &'a Node<FunctionDefinition>>,
    pub statics: Vec<Static<'a>>,
    /// The statics and the structs in functions, by where they are written, as all calls share them.
    pub local_statics: HashMap<usize, usize>,
    pub local_records: HashMap<usize, usize>,
    /// Those that have a variable, but no first value yet.
    pub uninitialised: Vec<usize>,
    pub frame: Frame<'a>,
    /// The functions that are being written out.
    pub callers: Vec<&'a str>,
}

impl Type {
    pub const INT: Self = Self::Integer(Sort::Integer, 4);

    pub fn pointer(self) -> Self {
        Self::Pointer(self.into())
    }

    /// Whether objects of both have the same slots and the same size.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Integer(own, a), Self::Integer(sort, b)) => {
                a == b && (*own == Sort::Boolean) == (*sort == Sort::Boolean)
            }
            (Self::Pointer(a), Self::Pointer(b)) => a.is_like(b),
            _ => self == other,
        }
    }
}

impl Operand {
    pub const VOID: Self = Self { expr: Expr::Null, ty: Type::Void };

    pub fn integer(expr: Expr) -> Self {
        Self { expr, ty: Type::INT }
    }
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a Source, survey: Survey) -> Self {
        Self {
            source,
            code: Vec::new(),
            targets: Vec::new(),
            variables: Vec::new(),
            layouts: Interner::default(),
            survey,
            pending_labels: Vec::new(),
            open: Vec::new(),
            depth: 0,
            scopes: vec![Scope::default()],
            records: Vec::new(),
            functions: HashMap::default(),
            statics: Vec::new(),
            local_statics: HashMap::default(),
            local_records: HashMap::default(),
            uninitialised: Vec::new(),
            frame: Frame::default(),
            callers: Vec::new(),
        }
    }

    /// The code with its jumps resolved, the variables, the layouts and the labels.
    pub fn finish(mut self) -> (Vec<Instruction>, Vec<Variable>, Vec<Layout>, Vec<String>) {
        for instruction in &mut self.code {
            let targets = match instruction {
                Instruction::Branch(_, targets) => targets,
                Instruction::Jump(target) => std::slice::from_mut(target),
                _ => continue,
            };
            targets.iter_mut().for_each(|target| *target = self.targets[*target].unwrap_or_default());
        }
        (self.code, self.variables, self.layouts.into_values(), self.survey.labels.into_values())
    }

    pub fn span(&self, Place { start, end }: Place) -> Span {
        self.source.span_of(self.source.text().get(start..end).unwrap_or(&self.source.text()[..0]).trim())
    }

    pub fn error(&self, place: Place, message: impl Into<String>) -> Error {
        Error::at(&self.span(place), message)
    }

    /// The refusal of `what`, which is C but not of the class.
    pub fn outside(&self, place: Place, what: impl std::fmt::Display) -> Error {
        self.error(place, format!("{what} is outside the C that is checked"))
    }

    /// Runs `job` one level deeper, within the limits.
    pub fn nested<T>(&mut self, place: Place, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        budget::tick(20)?;
        if self.code.len().max(self.targets.len()) > MAX_CODE || self.depth == MAX_DEPTH {
            let limits = format!("{MAX_CODE} instructions, nested {MAX_DEPTH} deep");
            return Err(self.error(place, format!("with its calls written out, a program may have {limits}")));
        }
        self.depth += 1;
        let result = job(self);
        self.depth -= 1;
        result
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.code.push(instruction);
    }

    /// Starts a step with the statement at `place`.
    pub fn start_statement(&mut self, place: Place) {
        let labels = std::mem::take(&mut self.pending_labels);
        self.emit(Instruction::Statement(self.span(place), labels));
    }

    pub fn target(&mut self) -> Target {
        self.targets.push(None);
        self.targets.len() - 1
    }

    /// Makes `target` the next instruction.
    pub fn place(&mut self, target: Target) {
        self.targets[target] = Some(self.code.len());
    }

    pub fn is_placed(&self, target: Target) -> bool {
        self.targets[target].is_some()
    }

    /// Runs `job`. The variables that it adds exist during the code that it writes.
    pub fn lasting<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (start, outer) = (self.code.len(), self.open.len());
        let result = job(self);
        self.open.drain(outer..).for_each(|variable| self.variables[variable].lifetime = start..self.code.len());
        result
    }

    /// The same for a block, which has its own names too.
    pub fn block<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(Scope::default());
        let result = self.lasting(job);
        self.scopes.pop();
        result
    }

    /// What `job` gives, without the code that it writes. Also says whether there was any.
    pub fn dry<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, bool)> {
        let (start, variables) = (self.code.len(), self.variables.len());
        let result = self.lasting(job);
        let has_code = self.code.drain(start..).next().is_some();
        self.variables[variables..].iter_mut().filter(|it| it.lifetime != FOREVER).for_each(|it| it.lifetime = 0..0);
        Ok((result?, has_code))
    }

    /// A new variable, which exists until the innermost [`Self::lasting`] ends.
    pub fn variable(&mut self, name: Option<String>, layout: usize) -> usize {
        self.open.push(self.variables.len());
        self.variables.push(Variable { name, layout, lifetime: 0..0 });
        self.variables.len() - 1
    }

    /// The same for an integer or a pointer that has no name.
    pub fn temporary(&mut self) -> usize {
        let layout = self.layouts.intern(Layout(vec![Slot { path: String::new(), sort: None }]));
        self.variable(None, layout)
    }

    pub fn bind(&mut self, name: &'a str, binding: Binding) {
        self.scopes.last_mut().map(|scope| scope.names.insert(name, binding));
    }

    pub fn lookup(&self, name: &str) -> Option<&Binding> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(name))
    }
}

/// The lifetime of a [`Static`].
pub(super) const FOREVER: Range<usize> = 0..usize::MAX;
