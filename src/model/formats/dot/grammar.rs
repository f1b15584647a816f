//! Graphviz's DOT language, keeping only the attributes that say something about a model.

use std::borrow::Cow;
use std::ops::Range;

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_until};
use nom::character::complete::{char, digit0, digit1, one_of};
use nom::combinator::{not, opt, recognize, verify};
use nom::sequence::terminated;

use crate::base::{HashMap, Result, Source, StateId, budget};
use crate::model::formats::cursor::{Cursor, Parsed, backslash_string, is_line_end, run_of, word_of};
use crate::model::kripke::{Directory, Names};

/// How deep subgraphs may nest.
const MAX_NESTING: usize = 200;

/// A name or a value, less its quotes but with its backslashes.
pub(super) type Id<'a> = Cow<'a, str>;

/// A graph as it is written.
#[derive(Default)]
pub(super) struct Drawing<'a> {
    pub title: Id<'a>,
    /// The graph's own `props` attribute.
    pub props: Option<Id<'a>>,
    pub names: Names,
    pub nodes: Vec<Node<'a>>,
    /// Source, index in `edge_labels`, target.
    pub edges: Vec<(u32, u32, u32)>,
    pub edge_labels: Vec<Id<'a>>,
}

#[derive(Clone, Default)]
pub(super) struct Node<'a> {
    pub label: Option<Id<'a>>,
    pub props: Option<Id<'a>>,
    pub init: bool,
    pub shape: Shape,
    pub invisible: bool,
    pub filled: bool,
    /// Whether it was first named in the legend that TLC draws beside its states.
    pub in_legend: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Shape {
    #[default]
    Outlined,
    Bare,
    Point,
    Record,
}

/// What `node [...]` and `edge [...]` have set so far in a graph or subgraph.
#[derive(Clone, Default)]
struct Defaults<'a> {
    node: Node<'a>,
    edge_label: u32,
    depth: usize,
}

pub(super) fn read(source: &Source) -> Result<Drawing<'_>> {
    let mut reader = Reader {
        cursor: Cursor::new(source),
        drawing: Drawing { edge_labels: vec!["".into()], ..Drawing::default() },
        directory: Directory::default(),
        mentions: Vec::new(),
        subgraphs: HashMap::default(),
    };
    reader.cursor.take(blanks);
    reader.take(keyword("strict"));
    if reader.cursor.clone().take(keyword("graph")).is_some() {
        return Err(reader.cursor.error("this graph is undirected; a model is a `digraph`"));
    }
    reader.expect(keyword("digraph"), "`digraph`")?;
    reader.drawing.title = reader.id()?.unwrap_or_default();
    reader.block(Defaults::default())?;
    match reader.cursor.rest {
        "" => Ok(reader.drawing),
        _ => Err(reader.cursor.expected("nothing after the graph")),
    }
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    drawing: Drawing<'a>,
    directory: Directory,
    /// Each mention of a node, in order. The nodes of a subgraph are a stretch of it.
    mentions: Vec<u32>,
    /// The stretches of each named subgraph, which may be opened again.
    subgraphs: HashMap<Id<'a>, Vec<Range<usize>>>,
}

impl<'a> Reader<'a> {
    #[inline]
    fn take<T>(&mut self, token: impl Parser<&'a str, Output = T, Error = ()>) -> Option<T> {
        self.cursor.take(terminated(token, blanks))
    }

    fn expect<T>(&mut self, token: impl Parser<&'a str, Output = T, Error = ()>, what: &str) -> Result<T> {
        self.cursor.expect(terminated(token, blanks), what)
    }

    fn id(&mut self) -> Result<Option<Id<'a>>> {
        if !matches!(self.cursor.peek(), Some(b'"' | b'<')) {
            return Ok(self.take(alt((identifier, numeral))).map(Cow::Borrowed));
        }
        let first = self.take(alt((backslash_string, html_string)));
        let mut id = Cow::Borrowed(first.ok_or_else(|| self.cursor.error("this string is not closed"))?);
        while self.take(char('+')).is_some() {
            id.to_mut().push_str(self.expect(backslash_string, "a string after `+`")?);
        }
        Ok(Some(id))
    }

    fn required_id(&mut self, what: &str) -> Result<Id<'a>> {
        self.id()?.ok_or_else(|| self.cursor.expected(what))
    }

    fn block(&mut self, mut defaults: Defaults<'a>) -> Result<()> {
        self.expect(char('{'), "`{`")?;
        let mut ends = Vec::new();
        while self.take(char('}')).is_none() {
            budget::tick(10)?;
            self.statement(&mut defaults, &mut ends)?;
            while self.take(char(';')).is_some() {}
        }
        Ok(())
    }

    /// `ends` is scratch space for the nodes of an edge statement, each with its place in the chain.
    fn statement(&mut self, defaults: &mut Defaults<'a>, ends: &mut Vec<(usize, u32)>) -> Result<()> {
        if self.take(keyword("node")).is_some() {
            return self.attributes(|_, name, value| defaults.node.set(name, value));
        }
        if self.take(keyword("edge")).is_some() {
            return self.edge_label(&mut defaults.edge_label);
        }
        let outermost = defaults.depth == 0;
        let set_on_graph = |drawing: &mut Drawing<'a>, name: &str, value| {
            if outermost && name == "props" {
                drawing.props = Some(value);
            }
            Ok(())
        };
        if self.take(keyword("graph")).is_some() {
            return self.attributes(set_on_graph);
        }
        let start = self.cursor;
        if let Some(name) = self.id()?
            && self.take(char('=')).is_some()
        {
            let value = self.required_id("a value")?;
            return set_on_graph(&mut self.drawing, &name, value).map_err(|message| start.error(message));
        }
        self.cursor = start;
        ends.clear();
        let is_subgraph = self.end(defaults, 0, ends)?;
        let mut arrows = 0;
        while self.take(tag("->")).is_some() {
            arrows += 1;
            self.end(defaults, arrows, ends)?;
        }
        if self.cursor.rest.starts_with("--") {
            return Err(self.cursor.error("an edge of a `digraph` is written `->`"));
        }
        if arrows == 0 {
            let nodes = if is_subgraph { &[] } else { &ends[..] };
            return self.attributes(|drawing, name, value| {
                nodes.iter().try_for_each(|&(_, node)| drawing.nodes[node as usize].set(name, value.clone()))
            });
        }
        let mut label = defaults.edge_label;
        self.edge_label(&mut label)?;
        let groups = ends.chunk_by(|one, next| one.0 == next.0);
        for (sources, targets) in groups.clone().zip(groups.skip(1)).filter(|(from, to)| from[0].0 + 1 == to[0].0) {
            for &(_, source) in sources {
                budget::tick(targets.len())?;
                self.drawing.edges.extend(targets.iter().map(|&(_, target)| (source, label, target)));
            }
        }
        Ok(())
    }

    /// Reads a subgraph or a list of nodes, and says whether it was a subgraph.
    fn end(&mut self, defaults: &Defaults<'a>, place: usize, ends: &mut Vec<(usize, u32)>) -> Result<bool> {
        let named = self.take(keyword("subgraph")).is_some();
        if named || self.cursor.peek() == Some(b'{') {
            let is_end = |reader: &Self| place > 0 || reader.cursor.rest.starts_with("->");
            let stretches = self.subgraph(defaults)?;
            if is_end(self) {
                let mut nodes: Vec<_> = stretches.into_iter().flat_map(|stretch| &self.mentions[stretch]).collect();
                nodes.sort_unstable();
                nodes.dedup();
                ends.extend(nodes.into_iter().map(|&node| (place, node)));
            }
            return Ok(true);
        }
        loop {
            let name = self.required_id(if place == 0 { "a node, an attribute or `}`" } else { "a node" })?;
            while self.take(char(':')).is_some() {
                self.required_id("a port")?;
            }
            ends.push((place, self.node(&unescaped(&name, |_| None), defaults)));
            if self.take(char(',')).is_none() {
                return Ok(false);
            }
        }
    }

    fn subgraph(&mut self, outer: &Defaults<'a>) -> Result<Vec<Range<usize>>> {
        if outer.depth == MAX_NESTING {
            return Err(self.cursor.error(format!("subgraphs may nest {MAX_NESTING} deep")));
        }
        let (name, start) = (self.id()?, self.mentions.len());
        let mut defaults = Defaults { depth: outer.depth + 1, ..outer.clone() };
        defaults.node.in_legend |= name.as_deref() == Some("cluster_legend");
        self.block(defaults)?;
        let mut unnamed = Vec::new();
        let stretches = name.map_or(&mut unnamed, |name| self.subgraphs.entry(name).or_default());
        stretches.push(start..self.mentions.len());
        Ok(stretches.clone())
    }

    fn node(&mut self, name: &str, defaults: &Defaults<'a>) -> u32 {
        let key = self.directory.key(name);
        let node = self.directory.state(key).map_or(self.drawing.nodes.len(), StateId::index);
        if node == self.drawing.nodes.len() {
            self.directory.declare(key, StateId::new(node));
            self.drawing.names.push(name);
            self.drawing.nodes.push(defaults.node.clone());
        }
        if defaults.depth > 0 {
            self.mentions.push(node as u32);
        }
        node as u32
    }

    fn edge_label(&mut self, label: &mut u32) -> Result<()> {
        self.attributes(|drawing, name, value| {
            if name == "label" {
                *label = drawing.edge_labels.len() as u32;
                drawing.edge_labels.push(value);
            }
            Ok(())
        })
    }

    fn attributes(
        &mut self,
        mut set: impl FnMut(&mut Drawing<'a>, &str, Id<'a>) -> Result<(), &'static str>,
    ) -> Result<()> {
        while self.take(char('[')).is_some() {
            while self.take(char(']')).is_none() {
                budget::tick(4)?;
                let name = self.required_id("an attribute or `]`")?;
                self.expect(char('='), "`=`")?;
                let (at, value) = (self.cursor, self.required_id("a value")?);
                set(&mut self.drawing, &name, value).map_err(|message| at.error(message))?;
                self.take(one_of(",;"));
            }
        }
        Ok(())
    }
}

impl<'a> Node<'a> {
    fn set(&mut self, name: &str, value: Id<'a>) -> Result<(), &'static str> {
        match name {
            "label" => self.label = Some(value),
            "props" => self.props = Some(value),
            "init" => {
                self.init = match value.to_ascii_lowercase().as_str() {
                    "true" | "yes" | "1" => true,
                    "false" | "no" | "0" | "" => false,
                    _ => return Err("`init` is `true` or `false`"),
                }
            }
            "style" => (self.invisible, self.filled) = (value.contains("invis"), value.contains("filled")),
            "shape" => {
                self.shape = match &*value {
                    "none" | "plain" | "plaintext" => Shape::Bare,
                    "point" => Shape::Point,
                    "record" | "Mrecord" => Shape::Record,
                    _ => Shape::Outlined,
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Undoes `\"`, `\\`, a backslash before a line break, and each further escape that `special` knows.
pub(super) fn unescaped<'a, 'b>(text: &'a str, special: impl Fn(char) -> Option<&'b str>) -> Cow<'a, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let (mut plain, mut chars) = (String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        match (c, chars.next_if(|_| c == '\\')) {
            (c, None) | (_, Some(c @ ('"' | '\\'))) => plain.push(c),
            (_, Some('\n')) => {}
            (_, Some('\r')) => _ = chars.next_if_eq(&'\n'),
            (_, Some(other)) => match special(other) {
                Some(meaning) => plain.push_str(meaning),
                None => plain.extend(['\\', other]),
            },
        }
    }
    plain.into()
}

#[inline]
fn blanks(mut input: &str) -> Parsed<'_, ()> {
    loop {
        (input, _) = run_of(|c| c.is_whitespace())(input)?;
        if !input.starts_with(['/', '#']) {
            return Ok((input, ()));
        }
        let line = recognize((alt((tag("//"), tag("#"))), run_of(|c| !is_line_end(c))));
        let block = recognize((tag("/*"), take_until("*/"), tag("*/")));
        match alt((line, block)).parse(input) {
            Ok((rest, _)) => input = rest,
            Err(_) => return Ok((input, ())),
        }
    }
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && !c.is_whitespace()
}

#[inline]
fn keyword<'a>(word: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = ()> {
    // The first letter rules out nearly every statement.
    let starts = move |input: &'a str| match input.bytes().next().map(|byte| byte.to_ascii_lowercase()) {
        first if first == word.bytes().next() => Ok((input, ())),
        _ => Err(nom::Err::Error(())),
    };
    nom::sequence::delimited(starts, tag_no_case(word), not(word_of(is_letter)))
}

fn identifier(input: &str) -> Parsed<'_, &str> {
    verify(word_of(is_letter), |word: &str| !word.starts_with(|c: char| c.is_ascii_digit())).parse(input)
}

/// Graphviz reads `1a` as two names, which is never what was meant.
fn numeral(input: &str) -> Parsed<'_, &str> {
    let unsigned = alt((recognize((digit1, opt((char('.'), digit0)))), recognize((char('.'), digit1))));
    terminated(recognize((opt(char('-')), unsigned)), not(word_of(is_letter))).parse(input)
}

/// The text between `<` and the `>` that matches it.
fn html_string(input: &str) -> Parsed<'_, &str> {
    let (body, _) = char('<')(input)?;
    let mut depth = 1;
    let closes = |byte| {
        depth += i64::from(byte == b'<') - i64::from(byte == b'>');
        depth == 0
    };
    let end = body.bytes().position(closes).ok_or(nom::Err::Error(()))?;
    Ok((&body[end + 1..], &body[..end]))
}
