//! Instantiates modules and declares their names.

use super::flattener::{Flattener, Items, Member, Placed};
use super::indices::Indices;
use super::limits::{MAX_ITEMS, MAX_MODULE_DEPTH, MAX_VARIABLES};
use super::meaning::{Meaning, ScopeId, Sort, Typed, Uses};
use crate::base::{Error, HashMap, HashSet, Result, Span, budget};
use crate::model::smv::setting::Setting;
use crate::model::system::{Domain, FIRST_SYMBOL, Op, VarId, Variable, Word};
use crate::syntax::smv::{self as syntax, Expr, Item, Module, Over, Role, TypeExpr};

/// The input that says which process moves.
pub const SELECTOR: &str = "_process_selector_";

/// The state of the walk from `main` down through its instances.
struct Walk<'a> {
    modules: HashMap<&'a str, &'a Module>,
    /// The modules whose bodies are being read.
    open: Vec<&'a str>,
    /// The scope of each process.
    processes: Vec<ScopeId>,
    items: Items<'a>,
}

impl Flattener {
    /// Instances come first and variables last, as the size of a variable may be defined in any instance.
    pub(super) fn declare_all<'a>(&mut self, modules: &'a [Module], settings: &[Setting]) -> Result<Items<'a>> {
        let main = ScopeId::default();
        let mut walk = Walk { modules: HashMap::default(), open: Vec::new(), processes: vec![main], items: Vec::new() };
        for module in modules {
            if walk.modules.insert(module.name.as_name().unwrap_or_default(), module).is_some() {
                return Err(Error::at(module.name.span(), format!("the module `{}` is declared twice", module.name)));
            }
        }
        let Some(&top) = walk.modules.get("main") else {
            return Err(Error::at(modules[0].name.span(), "there is no `MODULE main`"));
        };
        if let Some(parameter) = top.parameters.first() {
            return Err(Error::at(parameter.span(), "`main` cannot have parameters"));
        }
        self.announce(top, main)?;
        self.declare_constants(top, settings)?;
        self.read(top, main, &mut walk)?;
        if walk.processes.len() > 1 {
            self.declare_processes(&walk.processes, top.name.span())?;
        }
        for &Placed { item, scope, ref indices } in &walk.items {
            if let Item::Define(name, body) = item
                && name.as_name().is_none()
            {
                self.at(indices, |this| this.define(name, scope, body, scope))?;
            }
        }
        for &Placed { item, scope, ref indices } in &walk.items {
            if let Item::Variable(role, name, ty) = item {
                self.at(indices, |this| this.declare_variable(*role, name, ty, scope))?;
            }
        }
        self.refuse_picked_arguments(&walk.items)?;
        self.refuse_hidden_elements(&walk.items)?;
        Ok(walk.items)
    }

    /// Reads the body of the module `name` into `scope`, with arguments that `caller` wrote.
    fn include<'a>(
        &mut self,
        name: &'a Expr,
        arguments: &[Expr],
        scope: ScopeId,
        caller: ScopeId,
        walk: &mut Walk<'a>,
    ) -> Result<()> {
        let key = name.as_name().unwrap_or_default();
        let Some(&module) = walk.modules.get(key) else {
            let error = Error::at(name.span(), format!("there is no module or type `{name}`"));
            return Err(match key {
                "bool" => error.with_help("did you mean `boolean`?"),
                "int" | "Integer" | "nat" => {
                    error.with_help("an integer type is `integer`, or a range such as `0..100`")
                }
                _ => error
                    .suggesting(key, walk.modules.keys().copied().chain(["boolean"]))
                    .with_any_help(syntax::hints::on_word(key, "")),
            });
        };
        let complaint = match (module.parameters.len(), arguments.len()) {
            _ if walk.open.contains(&key) => Some(format!("the module `{name}` contains itself")),
            _ if walk.open.len() > MAX_MODULE_DEPTH => Some(format!("modules nest more than {MAX_MODULE_DEPTH} deep")),
            _ if self.scopes.len() > MAX_VARIABLES || walk.items.len() > MAX_ITEMS => {
                return Err(too_many_instances(name.span()));
            }
            (1, given) if given != 1 => Some(format!("`{name}` takes 1 argument, not {given}")),
            (wanted, given) if wanted != given => Some(format!("`{name}` takes {wanted} arguments, not {given}")),
            _ => None,
        };
        if let Some(complaint) = complaint {
            return Err(Error::at(name.span(), complaint));
        }
        for (parameter, argument) in module.parameters.iter().zip(arguments) {
            self.define(parameter, scope, argument, caller)?;
            let is_numeral = matches!(argument.op(), syntax::Op::Int(0 | 1));
            if let Some(numeral) = if is_numeral { Some(argument) } else { self.numeral(argument, caller) }.cloned() {
                self.scopes[scope.index()].numerals.insert(parameter.shown(), numeral);
            }
        }
        self.at(&Indices::default(), |this| {
            this.announce(module, scope)?;
            this.read(module, scope, walk)
        })
    }

    /// Declares the plain definitions of `module`, which a size may need early, and reserves its other names.
    fn announce(&mut self, module: &Module, scope: ScopeId) -> Result<()> {
        for item in &module.items {
            if let Item::Define(name, body) = item
                && name.as_name().is_some()
            {
                self.define(name, scope, body, scope)?;
            }
        }
        for item in module.all_items() {
            if let Item::Variable(_, name, _) | Item::Instance { name, .. } | Item::Define(name, _) = item {
                self.reserve(name, scope);
            }
        }
        Ok(())
    }

    fn read<'a>(&mut self, module: &'a Module, scope: ScopeId, walk: &mut Walk<'a>) -> Result<()> {
        walk.open.push(module.name.as_name().unwrap_or_default());
        self.read_items(&module.items, scope, walk)?;
        walk.open.pop();
        Ok(())
    }

    fn read_items<'a>(&mut self, items: &'a [Item], scope: ScopeId, walk: &mut Walk<'a>) -> Result<()> {
        for item in items {
            budget::tick(10)?;
            match item {
                Item::For(over, body, span) => self.repeat(over, scope, |this, _| {
                    if walk.items.len() > MAX_ITEMS {
                        return Err(Error::at(span, format!("the model has more than {MAX_ITEMS} statements")));
                    }
                    this.read_items(body, scope, walk)
                })?,
                Item::Instance { name, dimensions, .. } => {
                    let name = self.numbered(name, scope)?;
                    self.instantiate(item, &name, dimensions, scope, walk)?;
                }
                _ => walk.items.push(Placed { item, scope, indices: self.indices.clone() }),
            }
            match item {
                Item::Isa(other) => self.include(other, &[], scope, scope, walk)?,
                Item::Define(name, body) if name.as_name().is_some() && !self.indices.is_empty() => {
                    self.define(name, scope, body, scope)?;
                }
                Item::Constant(name) => self.enum_value(name).map(drop)?,
                Item::Variable(_, _, ty) => ty.constants().iter().try_for_each(|it| self.enum_value(it).map(drop))?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Declares `name` as the instance that `item` describes, or with `dimensions` as an array of them.
    fn instantiate<'a>(
        &mut self,
        item: &'a Item,
        name: &Expr,
        dimensions: &[Over],
        scope: ScopeId,
        walk: &mut Walk<'a>,
    ) -> Result<()> {
        let Item::Instance { module, arguments, is_process, .. } = item else { unreachable!("it is an instance") };
        let instance = self.new_scope(name, scope, !dimensions.is_empty());
        self.declare(name, scope, Member::Known(Meaning::Instance(instance)))?;
        if let [over, inner @ ..] = dimensions {
            let (low, high) = self.range(&over.range, scope)?;
            if high - low >= MAX_VARIABLES as i64 {
                return Err(too_many_instances(over.range.span()));
            }
            return self.repeat(over, scope, |this, index| {
                this.instantiate(item, &name.clone().element(index, name.span()), inner, scope, walk)
            });
        }
        walk.items.push(Placed { item, scope, indices: self.indices.clone() });
        if *is_process {
            self.scopes[instance.index()].process = walk.processes.len();
            walk.processes.push(instance);
        }
        self.include(module, arguments, instance, scope, walk)
    }

    fn new_symbol(&mut self, name: String) -> i64 {
        let symbols = &mut self.nodes.edit().symbols;
        symbols.push(name);
        FIRST_SYMBOL + symbols.len() as i64 - 1
    }

    pub(super) fn symbol_named(&mut self, name: String) -> i64 {
        let symbol = self.symbols.get(&name).copied().unwrap_or_else(|| self.new_symbol(name.clone()));
        self.symbols.insert(name, symbol);
        symbol
    }

    fn enum_value(&mut self, value: &Expr) -> Result<i64> {
        match value.op() {
            syntax::Op::Name(_) | syntax::Op::Field(_) => Ok(self.symbol_named(value.shown())),
            syntax::Op::Bool(_) => Err(Error::at(value.span(), format!("an enumeration cannot have `{value}`"))
                .with_help("the type with `TRUE` and `FALSE` is `boolean`")),
            syntax::Op::Int(_) | syntax::Op::Negate => self.constant(value, ScopeId::default()),
            _ => Err(Error::at(value.span(), "expected a symbolic constant or an integer")),
        }
    }

    fn declare_processes(&mut self, scopes: &[ScopeId], span: &Span) -> Result<()> {
        for &scope in scopes {
            let name = self.path(scope).map_or("main".into(), Expr::shown);
            let symbol = self.symbols.get(&name).copied().unwrap_or_else(|| self.new_symbol(name));
            self.processes.push((scope, symbol));
        }
        let symbols = Vec::from_iter(self.processes.iter().map(|&(_, symbol)| symbol));
        let selector = self.variable(Role::Input, SELECTOR.into(), span, Domain::listing(symbols.clone()), symbols)?;
        let name = |name: &str| Expr::new(syntax::Op::Name(name.into()), Vec::new(), span.clone());
        self.declare(&name(SELECTOR), scopes[0], Member::Known(Meaning::One(selector)))?;
        for (process, &scope) in scopes.iter().enumerate() {
            let running = self.running(process);
            self.definitions.push((name("running"), scope, running));
            self.declare(&name("running"), scope, Member::Known(Meaning::One(running))).map_err(|error| {
                error.with_help("in a model with processes, `running` says whether a process is the one that moves")
            })?;
        }
        Ok(())
    }

    /// Whether the process with that index moves.
    pub(super) fn running(&mut self, process: usize) -> Typed {
        let selector = self.nodes.variable(Op::Input(VarId::default()));
        let value = self.nodes.with_constant(Op::Equal, selector, self.processes[process].1);
        Typed { uses: Uses { input: true, next: false }, ..Typed::plain(value, Sort::Bool) }
    }

    fn declare_variable(&mut self, role: Role, name: &Expr, ty: &TypeExpr, scope: ScopeId) -> Result<()> {
        if name.as_name().is_some_and(|name| self.symbols.contains_key(name)) {
            return Err(Error::at(name.span(), format!("`{name}` is both a variable and a symbolic constant")));
        }
        let name = &self.numbered(name, scope)?;
        let value = self.variables(role, self.path_of(name, scope).shown(), name.span(), ty, scope)?;
        self.declare(name, scope, Member::Known(value))
    }

    fn variables(&mut self, role: Role, name: String, span: &Span, ty: &TypeExpr, scope: ScopeId) -> Result<Meaning> {
        let mut order = Vec::new();
        let domain = match ty {
            TypeExpr::Integer => Domain::Integer,
            TypeExpr::Boolean => Domain::Bool,
            TypeExpr::Word { width, signed } => {
                let bits = self.constant(width, scope)?;
                Domain::Word(super::operators::word(bits, *signed, width.span())?)
            }
            TypeExpr::Range(range) => self.range(range, scope).map(|(low, high)| Domain::Range(low, high))?,
            TypeExpr::Enum(values) => {
                order = values.iter().map(|value| self.enum_value(value)).collect::<Result<Vec<_>>>()?;
                Domain::listing(order.clone())
            }
            TypeExpr::Array(indices, element) => {
                let (low, high) = self.range(indices, scope)?;
                if high - low >= MAX_VARIABLES as i64 {
                    return Err(too_many_variables(indices.span()));
                }
                let declare = |index| self.variables(role, format!("{name}[{index}]"), span, element, scope);
                return Ok(Meaning::Array(low, (low..=high).map(declare).collect::<Result<_>>()?));
            }
        };
        self.variable(role, name, span, domain, order).map(Meaning::One)
    }

    /// `order` has the values of an enumeration as they were written.
    pub(super) fn variable(
        &mut self,
        role: Role,
        name: String,
        span: &Span,
        domain: Domain,
        mut order: Vec<i64>,
    ) -> Result<Typed> {
        budget::tick(30)?;
        if self.is_exact && domain == Domain::Word(Word { width: 64, signed: false }) {
            return Err(Error::at(span, "an unsigned word of 64 bits cannot stand beside unbounded integers"));
        }
        let (system, sort, input) = (self.nodes.edit(), Sort::of(&domain), role == Role::Input);
        let declared = if input { &mut system.inputs } else { &mut system.variables };
        let id = VarId::new(declared.len());
        if id.index() == MAX_VARIABLES {
            return Err(too_many_variables(span));
        }
        declared.push(Variable { name, domain });
        let read = if input { Op::Input(id) } else { Op::Current(id) };
        if !order.is_empty() {
            let mut seen = HashSet::default();
            order.retain(|&value| seen.insert(value));
            self.orders.insert(read, order);
        }
        let value = self.nodes.variable(read);
        Ok(Typed { uses: Uses { input, next: false }, ..Typed::plain(value, sort) })
    }
}

fn too_many_variables(span: &Span) -> Error {
    Error::at(span, format!("the model has more than {MAX_VARIABLES} variables"))
}

fn too_many_instances(span: &Span) -> Error {
    Error::at(span, format!("the model has more than {MAX_VARIABLES} instances or variables"))
}
