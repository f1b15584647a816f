//! Macros, and the environments in which their parameters have values.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::base::{Error, HashMap, HashSet, Result, Span};
use crate::logic::Vocabulary;
use crate::syntax::names::is_word_char;
use crate::syntax::property::{self as syntax, Ast, Dialect, Form, Logic, MacroDefinition, is_keyword};
use crate::syntax::smv::Op;

/// The parameters and loop variables in force.
#[derive(Default)]
pub(super) struct Environment<'a> {
    pub bindings: Vec<Binding<'a>>,
    /// The environment around a loop. A macro's body sees only its parameters.
    pub outer: Option<&'a Environment<'a>>,
}

pub(super) struct Binding<'a> {
    pub name: &'a str,
    pub argument: &'a Argument<'a>,
}

/// What a name stands for. It is expanded where it is used, as only that tells a formula from a number or an instance.
#[derive(Clone)]
pub(super) struct Argument<'a> {
    pub ast: &'a Ast,
    pub env: &'a Environment<'a>,
    /// Its text, with the values of the parameters in it.
    pub shown: String,
}

impl<'a> Environment<'a> {
    fn chain(&self) -> impl Iterator<Item = &Environment<'a>> {
        std::iter::successors(Some(self), |env| env.outer)
    }

    pub fn get(&self, name: &str) -> Option<&'a Argument<'a>> {
        self.chain().flat_map(|env| &env.bindings).find(|binding| binding.name == name).map(|it| it.argument)
    }

    /// The variables with their values, outermost first.
    pub fn bindings(&self) -> Vec<(&str, &str)> {
        let bindings = self.chain().flat_map(|env| env.bindings.iter().rev());
        let mut found: Vec<_> = bindings.map(|binding| (binding.name, binding.argument.shown.as_str())).collect();
        found.reverse();
        found
    }

    /// The values of the variables, outermost first.
    pub fn values(&self) -> Vec<&str> {
        self.bindings().into_iter().map(|(_, value)| value).collect()
    }
}

impl<'a> Argument<'a> {
    /// Calls `grow` with the length of each piece of text, before it takes memory.
    pub fn new(ast: &'a Ast, env: &'a Environment<'a>, mut grow: impl FnMut(usize) -> Result<()>) -> Result<Self> {
        if let Form::Name(name) = &ast.form {
            grow(env.get(name).map_or(name.len(), |argument| argument.shown.len()))?;
            return Ok(env.get(name).cloned().unwrap_or_else(|| Self { ast, env, shown: name.to_string() }));
        }
        grow(ast.span.bytes.len())?;
        let (text, mut copied, mut shown) = (ast.span.source.text(), ast.span.bytes.start, String::new());
        for leaf in ast.leaves() {
            push_on_one_line(&mut shown, &text[copied..leaf.span.bytes.start]);
            copied = leaf.span.bytes.end;
            match leaf.bare.and_then(|name| env.get(name)) {
                None => shown.push_str(leaf.span.text()),
                Some(argument) => {
                    grow(argument.shown.len())?;
                    let (open, close) = argument.brackets(leaf.is_letter);
                    shown.extend([open, &argument.shown, close]);
                }
            }
        }
        push_on_one_line(&mut shown, &text[copied..ast.span.bytes.end]);
        Ok(Self { ast, env, shown })
    }

    /// What must stand around it in place of a name.
    fn brackets(&self, is_letter: bool) -> (&'static str, &'static str) {
        match &self.ast.form {
            Form::Name(_) | Form::Quoted(_) | Form::Const(_) => ("", ""),
            Form::Smv(expr) if matches!(expr.op(), Op::Field(_) | Op::Index | Op::Bound(_) | Op::Variable(..)) => {
                ("", "")
            }
            _ if is_letter => ("[", "]"),
            Form::Call(_)
            | Form::Group
            | Form::Sugar(_)
            | Form::Regex
            | Form::Set
            | Form::Each(..)
            | Form::Bind(..) => ("", ""),
            _ => ("(", ")"),
        }
    }
}

/// Appends `text` with one space for each stretch of blanks and comments. Calls are told apart by the result, so
/// names stay as they are.
fn push_on_one_line(line: &mut String, text: &str) {
    let (mut in_comment, mut quote, mut escaped, mut in_name) = (false, None, false, false);
    for c in text.chars() {
        in_comment = c == '#' && quote.is_none() && !in_name || in_comment && c != '\n' && c != '\r';
        if matches!(c, '"' | '\'') && quote.is_none_or(|open| open == c) && !in_comment && !escaped {
            quote = quote.xor(Some(c));
        }
        escaped = quote == Some('"') && c == '\\' && !escaped;
        in_name = !in_comment && (is_word_char(c) || in_name && matches!(c, '#' | '$' | '-'));
        if quote.is_some() || !in_comment && !c.is_whitespace() {
            line.push(c);
        } else if !line.ends_with(' ') {
            line.push(' ');
        }
    }
}

pub(super) struct Macro {
    pub name: Span,
    pub parameters: Vec<Span>,
    text: Span,
    /// The body as each logic reads it, since they differ in their keywords.
    bodies: [OnceCell<Ast>; Logic::ALL.len()],
    /// The names in the body that are not parameters.
    mentions: Vec<(String, Span)>,
}

impl Macro {
    fn new(MacroDefinition { name, parameters, body: (logic, body) }: MacroDefinition) -> Self {
        let own: HashSet<_> = parameters.iter().map(Span::text).collect();
        let names = body.leaves().into_iter().filter_map(|leaf| Some((leaf.bare?, leaf.span)));
        let mentions = names.filter(|(name, _)| !own.contains(name)).chain(body.calls());
        let mentions = mentions.map(|(name, span)| (name.to_owned(), span.clone())).collect();
        drop(own);
        let (text, mut bodies) = (body.span.clone(), Logic::ALL.map(|_| OnceCell::new()));
        bodies[logic as usize] = body.into();
        Self { name, parameters, text, bodies, mentions }
    }

    pub fn body(&self, dialect: Dialect, logic: Logic) -> Result<&Ast> {
        let cell = &self.bodies[logic as usize];
        match cell.get() {
            Some(body) => Ok(body),
            None => syntax::formula(&self.text, dialect, logic).map(|body| cell.get_or_init(|| body)),
        }
    }
}

#[derive(Default)]
pub(super) struct Macros(HashMap<String, Rc<Macro>>);

impl Macros {
    pub fn get(&self, name: &str) -> Option<Rc<Macro>> {
        self.0.get(name).cloned()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Adds the macros of one file, which may use each other in any order.
    pub fn define(&mut self, definitions: Vec<MacroDefinition>, vocabulary: &dyn Vocabulary) -> Result<()> {
        let mut added = Vec::new();
        for definition in definitions {
            let (span, name) = (&definition.name, definition.name.text());
            if is_keyword(name, !definition.parameters.is_empty()) {
                return Err(Error::at(span, format!("`{name}` is a keyword, so a macro cannot have that name")));
            }
            if vocabulary.declares(name) {
                return Err(Error::at(span, format!("a macro cannot hide `{name}`, which is a name of the model")));
            }
            if let Some(first) = self.0.get(name) {
                let place = format!("{}, line {}", first.name.source.name(), first.name.position().line);
                return Err(Error::at(span, format!("the macro `{name}` is already defined ({place})")));
            }
            let definition = Rc::new(Macro::new(definition));
            self.0.insert(definition.name.text().to_owned(), definition.clone());
            added.push(definition);
        }
        self.refuse_recursion(&added)
    }

    fn refuse_recursion(&self, roots: &[Rc<Macro>]) -> Result<()> {
        let mut is_open: HashMap<&str, bool> = HashMap::default();
        for root in roots {
            let mut path = vec![(root, root.mentions.iter())];
            is_open.insert(root.name.text(), true);
            while let Some((current, mentions)) = path.last_mut() {
                let Some((name, span)) = mentions.next() else {
                    is_open.insert(current.name.text(), false);
                    path.pop();
                    continue;
                };
                match (self.0.get(name), is_open.get(name.as_str())) {
                    (_, Some(true)) => return Err(Error::at(span, format!("the macro `{name}` is recursive"))),
                    (Some(next), None) => {
                        is_open.insert(name, true);
                        path.push((next, next.mentions.iter()));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
