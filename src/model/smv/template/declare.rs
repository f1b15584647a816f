//! Instantiates the modules of a template, and declares their names.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::evaluate::Range;
use super::scopes::{Instance, Loop, Member, Placed, Scope, Template};
use crate::base::{Error, HashMap, Result, budget};
use crate::logic::ANY_INDEX;
use crate::model::description::Value;
use crate::model::network::{Network, Rules, Sort, Term, TermId, Terms, Variable};
use crate::model::smv::setting::Setting;
use crate::model::system::{Domain, FIRST_SYMBOL};
use crate::syntax::smv::{Expr, File, Item, Module, Op, Over, Role, TypeExpr};

/// How many values a variable may have.
const MAX_VALUES: i64 = 1 << 12;
/// How many of those of an index may be no cell's.
const MAX_NOBODIES: i64 = 8;

/// The index of one round of a loop, or none for all those over cells, and the scope and the loops inside it.
type Round = (Option<i64>, Scope, Vec<Loop>);

/// The walk from `main` down through its instances.
pub(super) struct Walk<'a> {
    file: &'a File,
    pub template: Template,
    pub items: Vec<Placed<'a>>,
    /// The cells of each local variable.
    pub extents: HashMap<usize, [TermId; 2]>,
    /// The first cell of each array that grows, and its last less the size.
    arrays: Vec<(i64, i64)>,
    /// The first variable in each cell that is an index.
    pub link: Option<Error>,
}

impl<'a> Walk<'a> {
    /// Declares all of `file`, in which the constant `size` is any number from `least` up.
    pub fn new(file: &'a File, (size, least): (&str, i64), settings: &[Setting]) -> Result<Self> {
        // A first walk finds out which indices the cells have.
        let arrays = Self::with_cells(file, (size, least), settings, (0, -1))?.arrays;
        let (first, last) = (arrays.iter().map(|ends| ends.0).min(), arrays.iter().map(|ends| ends.1).max());
        let mut walk = Self::with_cells(file, (size, least), settings, first.zip(last).unwrap_or((0, -1)))?;
        if arrays.is_empty() {
            let reason = format!("no array ranges from a number to `{size}`, give or take a number");
            walk.template.refusal.get_or_insert(Error::at(walk.module("main").name.span(), reason));
        }
        Ok(walk)
    }

    /// The cells have the indices from `first` to the constant plus `last`.
    fn with_cells(file: &'a File, size: (&str, i64), settings: &[Setting], (first, last): (i64, i64)) -> Result<Self> {
        let (terms, extra) = (Terms::new(size.1 + last - first + 1), last - first + 1);
        let network = Network {
            terms,
            variables: Vec::new(),
            initial: Rules::default(),
            step: Rules::default(),
            atoms: Vec::new(),
            names: Vec::new(),
            has_partial_loop: false,
        };
        let (instances, processes, (symbols, known, open)) = (vec![Instance::default()], vec![0], Default::default());
        let template = Template {
            network,
            first,
            instances,
            symbols,
            processes,
            selector: None,
            known,
            open,
            is_on_step: false,
            refusal: None,
        };
        let (items, extents, arrays) = Default::default();
        let mut walk = Self { file, template, items, extents, arrays, link: None };
        for item in file.modules.iter().flat_map(Module::all_items) {
            let listed = match item {
                Item::Variable(_, _, ty) => ty.constants(),
                Item::Constant(name) => std::slice::from_ref(name),
                _ => &[],
            };
            for name in listed.iter().filter_map(Expr::as_name) {
                let symbol = FIRST_SYMBOL + walk.template.symbols.len() as i64;
                walk.template.symbols.entry(name.into()).or_insert(symbol);
            }
        }
        let (main, scope) = (walk.module("main"), Scope::default());
        walk.announce(main, &scope, &[]);
        let Template { network: Network { terms, .. }, instances, .. } = &mut walk.template;
        instances[0].members.insert(size.0.into(), Member::Value(terms.offset(TermId::SIZE, -extra)));
        for Setting { name, value } in settings.iter().filter(|setting| setting.name != size.0) {
            let value = if let Value::Integer(value) = *value { value } else { (*value == Value::Bool(true)).into() };
            instances[0].members.insert((**name).into(), Member::Value(terms.constant(value)));
        }
        walk.read(&main.items, &scope, &[])?;
        if let processes @ 2.. = walk.template.processes.len() as i64 {
            let sorts = [Sort::Finite(Domain::Range(0, processes - 1)), Sort::Index { low: 0, high: -1 }];
            walk.template.selector = Some(sorts.map(|sort| walk.template.input(sort).1));
        }
        Ok(walk)
    }

    fn module(&self, name: &str) -> &'a Module {
        let modules = &self.file.modules;
        modules.iter().find(|module| module.name.as_name() == Some(name)).unwrap_or(&modules[0])
    }

    fn written(body: &Expr, scope: &Scope, loops: &[Loop]) -> Member {
        Member::Written(Rc::new((body.clone(), scope.clone(), loops.first().map(|over| over.binder))))
    }

    /// Declares the plain definitions of `module`, which a size may need early.
    fn announce(&mut self, module: &Module, scope: &Scope, loops: &[Loop]) {
        for item in &module.items {
            if let Item::Define(name, body) = item
                && let Some(name) = name.as_name()
            {
                self.template.instances[scope.instance].members.insert(name.into(), Self::written(body, scope, loops));
            }
        }
    }

    /// Goes on past an item that is refused, so that the other names can still be read.
    fn read(&mut self, items: &'a [Item], scope: &Scope, loops: &[Loop]) -> Result<()> {
        for item in items {
            budget::tick(30)?;
            match self.read_item(item, scope, loops) {
                Err(error @ Error::Input(_)) => _ = self.template.refusal.get_or_insert(error),
                result => result?,
            }
        }
        Ok(())
    }

    fn read_item(&mut self, item: &'a Item, scope: &Scope, loops: &[Loop]) -> Result<()> {
        let (name, member) = match item {
            Item::For(over, body, _) => {
                let rounds = self.rounds(over, scope, loops)?;
                return rounds.into_iter().try_for_each(|(_, scope, loops)| self.read(body, &scope, &loops));
            }
            Item::Isa(other) => return Err(Error::at(other.span(), "`ISA` is not read for all sizes")),
            Item::Constant(_) => return Ok(()),
            Item::Define(name, _) if name.as_name().is_some() && scope.indices.is_empty() => return Ok(()),
            Item::Define(name, body) => (name, Self::written(body, scope, loops)),
            Item::Variable(role, name, ty) => (name, self.variables(*role, name, ty, scope, loops)?),
            Item::Instance { name, dimensions, .. } => {
                let path = self.path(name, scope)?;
                (name, self.instances(item, path, dimensions, scope, loops)?)
            }
            _ => {
                self.items.push(Placed { item, scope: scope.clone(), loops: loops.to_vec() });
                return Ok(());
            }
        };
        self.declare(name, member, scope, loops)?;
        let is_frozen = matches!(item, Item::Variable(Role::Frozen, ..));
        self.items.extend(is_frozen.then(|| Placed { item, scope: scope.clone(), loops: loops.to_vec() }));
        Ok(())
    }

    /// Each round of a loop.
    fn rounds(&mut self, over: &Over, scope: &Scope, loops: &[Loop]) -> Result<Vec<Round>> {
        let inside =
            |value| Scope { indices: [&scope.indices[..], &[(over.index.clone(), value)]].concat(), ..scope.clone() };
        Ok(match self.template.range(&over.range, scope)? {
            Range::Fixed(low, high) => {
                (low..=high).map(|it| (Some(it), inside(self.template.terms().constant(it)), loops.to_vec())).collect()
            }
            Range::Cells(ends) => {
                // The first walk has not found the cells yet, and needs those of the arrays in the loop.
                let own = self.template.loop_over(ends, &over.range).unwrap_or_else(|error| {
                    self.template.refusal.get_or_insert(error);
                    Loop { binder: self.template.terms().binder(), ends }
                });
                let cell = self.template.terms().intern(Term::Bound(own.binder));
                vec![(None, inside(self.template.index_of(cell)), [loops, &[own]].concat())]
            }
        })
    }

    /// The two numbers of a range from one to the size plus another.
    fn numbers(&self, [low, high]: [TermId; 2], at: &Expr) -> Result<(i64, i64)> {
        match (self.template.network.terms.value(low), self.template.network.terms.summands(high)) {
            (Some(low), (parts, high)) if parts == [(1, TermId::SIZE)] => Ok((low, high)),
            _ => Err(Error::at(at.span(), "this does not range from a number to the size, give or take a number")),
        }
    }

    /// The loop over the cells that have what is declared inside `loops`, if those have one.
    fn cells(&mut self, loops: &[Loop], at: &Expr) -> Result<Option<Loop>> {
        match *loops {
            [] => Ok(None),
            [only] => self.numbers(only.ends, at).map(|ends| self.arrays.push(ends)).map(|()| Some(only)),
            _ => Err(Error::at(at.span(), "there is one of these for each pair of processes")),
        }
    }

    /// The array of the `elements` that [`Self::rounds`] were made for.
    fn array(elements: Vec<(Option<i64>, Vec<Loop>, Member)>) -> Member {
        match &elements[..] {
            [(None, loops, element)] => Member::Growing(loops[loops.len() - 1].ends, Rc::new(element.clone())),
            _ => Member::Listed(Rc::new(elements.into_iter().filter_map(|it| Some((it.0?, it.2))).collect())),
        }
    }

    /// Gives `member` its `name`, which may be that of an element.
    fn declare(&mut self, name: &Expr, member: Member, scope: &Scope, loops: &[Loop]) -> Result<()> {
        let own_loops = loops.len() - usize::from(self.template.instances[scope.instance].cells.is_some());
        let refuse = || Error::at(name.span(), format!("the declaration of `{name}` is not read for all sizes"));
        let (key, index) = match (name.op(), name.operands()) {
            (Op::Name(key), _) => (key, None),
            (Op::Index, [array, index]) if let Op::Name(key) = array.op() => {
                (key, Some(self.template.term(index, scope)?))
            }
            _ => return Err(refuse()),
        };
        let old = self.template.instances[scope.instance].members.remove(key);
        let member = match (index.map(|index| (index, self.template.terms().value(index))), old, own_loops) {
            (None, None, 0) => member,
            (Some((_, Some(index))), None, 0) => Member::Listed(Rc::new(BTreeMap::from([(index, member)]))),
            (Some((_, Some(index))), Some(Member::Listed(mut all)), 0) => {
                Rc::make_mut(&mut all).insert(index, member);
                Member::Listed(all)
            }
            (Some((index, None)), None, 1) if let Some(over) = self.cells(loops, name)? => {
                let cell = self.template.cell_of(over).0;
                (index == self.template.index_of(cell))
                    .then(|| Member::Growing(over.ends, Rc::new(member)))
                    .ok_or_else(refuse)?
            }
            _ => return Err(refuse()),
        };
        self.template.instances[scope.instance].members.insert(key.clone(), member);
        Ok(())
    }

    /// How `main` refers to what `scope` declares as `name`.
    fn path(&mut self, name: &Expr, scope: &Scope) -> Result<String> {
        Ok(match (name.op(), name.operands(), &self.template.instances[scope.instance].path) {
            (Op::Index, [array, index], _) => {
                let index = self.template.term(index, scope).map(|index| self.template.terms().value(index))?;
                format!("{}[{}]", self.path(array, scope)?, mark(index))
            }
            (_, _, Some(path)) => format!("{path}.{name}"),
            _ => name.to_string(),
        })
    }

    fn instances(
        &mut self,
        item: &'a Item,
        path: String,
        dimensions: &[Over],
        scope: &Scope,
        loops: &[Loop],
    ) -> Result<Member> {
        let Item::Instance { name, module, arguments, is_process, .. } = item else {
            unreachable!("it is an instance")
        };
        if let [over, inner @ ..] = dimensions {
            let elements = self.rounds(over, scope, loops)?.into_iter().map(|(index, scope, loops)| {
                let element = self.instances(item, format!("{path}[{}]", mark(index)), inner, &scope, &loops)?;
                Ok((index, loops, element))
            });
            return elements.collect::<Result<_>>().map(Self::array);
        }
        let (cells, module) = (self.cells(loops, name)?, self.module(module.as_name().unwrap_or_default()));
        let parameters = module.parameters.iter().zip(arguments);
        let members =
            parameters.map(|(name, it)| (name.as_name().unwrap_or_default().into(), Self::written(it, scope, loops)));
        let Template { instances, processes, .. } = &mut self.template;
        let (instance, process) =
            (instances.len(), if *is_process { processes.len() } else { instances[scope.instance].process });
        processes.extend(is_process.then_some(instance));
        instances.push(Instance { members: members.collect(), path: Some(path), process, cells });
        self.items.push(Placed { item, scope: scope.clone(), loops: loops.to_vec() });
        let inside = Scope { instance, cell: cells.map(|over| self.template.cell_of(over).0), ..Scope::default() };
        self.announce(module, &inside, loops);
        self.read(&module.items, &inside, loops).map(|()| Member::Instance(instance))
    }

    fn variables(&mut self, role: Role, name: &Expr, ty: &TypeExpr, scope: &Scope, loops: &[Loop]) -> Result<Member> {
        let refuse = |what: &str| Err(Error::at(name.span(), format!("`{name}` {what}")));
        let sort = match ty {
            TypeExpr::Boolean => Sort::Finite(Domain::Bool),
            TypeExpr::Integer => return refuse("is unbounded"),
            TypeExpr::Word { .. } => return refuse("is a word"),
            TypeExpr::Enum(values) => {
                let values = values.iter().map(|value| match value.as_name() {
                    Some(name) => Ok(self.template.symbols.get(name).copied()),
                    None => self.template.term(value, scope).map(|value| self.template.terms().value(value)),
                });
                match values.collect::<Result<Option<Vec<_>>>>()? {
                    Some(values) if values.len() as i64 <= MAX_VALUES => Sort::Finite(Domain::listing(values)),
                    _ => return refuse("has values that are not read for all sizes"),
                }
            }
            TypeExpr::Range(range) => match self.template.range(range, scope)? {
                Range::Fixed(low, high) if high - low < MAX_VALUES => Sort::Finite(Domain::Range(low, high)),
                Range::Fixed(..) => return refuse(&format!("has more than {MAX_VALUES} values")),
                Range::Cells(ends) => match self.numbers(ends, range)? {
                    (low, high) if low.abs().max(high.abs()) <= MAX_NOBODIES => Sort::Index { low, high },
                    _ => return refuse("has many values that are no index"),
                },
            },
            TypeExpr::Array(range, element) => {
                let rounds = self.rounds(&Over { index: "".into(), range: range.clone() }, scope, loops)?;
                let elements = rounds.into_iter().map(|(index, _, loops)| {
                    self.variables(role, name, element, scope, &loops).map(|element| (index, loops, element))
                });
                return elements.collect::<Result<_>>().map(Self::array);
            }
        };
        let cells = self.cells(loops, name)?;
        if cells.is_some() && matches!(sort, Sort::Index { .. }) && self.link.is_none() {
            self.link = refuse("is a number up to the size, and each process has one").err();
        }
        let variable = self.template.variable(sort, cells.is_some(), role == Role::Input);
        self.extents.extend(cells.map(|over| (variable, over.ends)));
        Ok(Member::Variable(variable))
    }
}

/// An index as it stands in the name of a spec.
pub(super) fn mark(index: Option<i64>) -> String {
    index.map_or(ANY_INDEX.into(), |index| index.to_string())
}

impl Template {
    fn variable(&mut self, sort: Sort, is_local: bool, is_input: bool) -> usize {
        match &sort {
            Sort::Finite(domain) => {
                self.terms().declare((domain.value(0), domain.value(domain.last_code())), false, is_input)
            }
            Sort::Index { low, high } => self.terms().declare((*low, *high), true, is_input),
        }
        let slot = self.network.state(is_local).count();
        self.network.variables.push(Variable { sort, is_local, is_input, slot });
        self.network.variables.len() - 1
    }

    /// A shared input that the file does not declare, and its value.
    pub fn input(&mut self, sort: Sort) -> (usize, TermId) {
        let variable = self.variable(sort, false, true);
        (variable, self.terms().intern(Term::Read { variable, cell: None, next: false }))
    }
}
