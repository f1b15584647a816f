//! The statements of DOT, with Graphviz's rules for defaults, subgraphs and repeated edges.

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::hash_map::Entry;
use nom::Parser;
use nom::bytes::complete::tag;
use nom::character::complete::{char, one_of};
use nom::sequence::terminated;

use super::digraph::{Attribute, Digraph, Edge, EdgeLook, Node};
use super::tokens::{Id, blanks, id, is_arrow, keyword};
use crate::base::{HashMap, Result, Source, StateId, budget};
use crate::model::formats::cursor::Cursor;
use crate::model::kripke::Directory;

/// How deep subgraphs may nest.
const MAX_NESTING: usize = 200;
const KEYWORDS: [&str; 6] = ["node", "edge", "graph", "digraph", "subgraph", "strict"];

/// A graph or subgraph that is open, with what `node [...]` and `edge [...]` have set in it and around it.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    subgraph: usize,
    depth: usize,
    node: Node<'a>,
    edge: EdgeLook<'a>,
}

/// What a subgraph keeps for when it is opened again.
#[derive(Default)]
struct Subgraph<'a> {
    node_defaults: Vec<Attribute<'a>>,
    edge_defaults: Vec<Attribute<'a>>,
    /// Its stretches of [`Reader::mentions`].
    members: Vec<Range<usize>>,
}

pub(super) fn read(source: &Source) -> Result<Digraph<'_>> {
    let mut reader = Reader {
        cursor: Cursor::new(source),
        graph: Digraph::default(),
        is_strict: false,
        directory: Directory::default(),
        mentions: Vec::new(),
        subgraphs: vec![Subgraph::default()],
        named_subgraphs: HashMap::default(),
        named_edges: HashMap::default(),
        settings: Vec::new(),
    };
    reader.cursor.take(blanks);
    let is_strict = reader.take(keyword("strict")).is_some();
    if reader.cursor.clone().take(keyword("graph")).is_some() {
        return Err(reader.cursor.error("this graph is undirected; a model is a `digraph`"));
    }
    reader.expect(keyword("digraph"), "`digraph`")?;
    reader.graph.title = reader.id()?.map(Id::text).unwrap_or_default();
    // TLC says `strict` only to tidy the picture: two actions between the same states are both steps.
    reader.is_strict = is_strict && !reader.graph.is_tlc_dump();
    reader.block(Scope::default())?;
    match reader.cursor.rest {
        "" => Ok(reader.graph),
        _ => Err(reader.cursor.expected("nothing after the graph")),
    }
}

/// The `key` attribute, by which statements name the same edge.
type EdgeKey<'a> = Option<Cow<'a, str>>;

struct Reader<'a> {
    cursor: Cursor<'a>,
    graph: Digraph<'a>,
    /// Whether all statements with the same tail and head name the same edge.
    is_strict: bool,
    directory: Directory,
    /// Each mention of a node inside a subgraph, in order.
    mentions: Vec<u32>,
    subgraphs: Vec<Subgraph<'a>>,
    /// By parent and name.
    named_subgraphs: HashMap<(usize, Cow<'a, str>), usize>,
    /// The index and the key of each edge that can be named again.
    named_edges: HashMap<(u32, u32, EdgeKey<'a>), (usize, EdgeKey<'a>)>,
    /// The attributes that were read last.
    settings: Vec<Attribute<'a>>,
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
        // To Graphviz these are letters, so that `“p”` would be another name than `p`.
        let is_pasted = |c| matches!(c, '“' | '”' | '„' | '\u{200b}' | '\u{2060}' | '\u{feff}');
        match self.take(id) {
            None if self.cursor.rest.starts_with(['"', '<']) => Err(self.cursor.error("this string is not closed")),
            Some(id) if !id.0.is_ascii() && id.is_bare() && id.0.contains(is_pasted) => {
                let error = self.cursor.error_at(id.0, "this name has a curly quote or an invisible character");
                Err(error.with_help("type it again, with straight quotes if it needs any"))
            }
            id => Ok(id),
        }
    }

    fn required_id(&mut self, what: &str) -> Result<Id<'a>> {
        self.id()?.ok_or_else(|| self.cursor.expected(what))
    }

    fn block(&mut self, mut scope: Scope<'a>) -> Result<()> {
        self.expect(char('{'), "`{`")?;
        let mut ends = Vec::new();
        while self.take(char('}')).is_none() {
            budget::tick(10)?;
            self.statement(&mut scope, &mut ends)?;
            while self.take(char(';')).is_some() {}
        }
        Ok(())
    }

    /// `ends` is scratch space for the nodes of an edge statement, each with its place in the chain.
    fn statement(&mut self, scope: &mut Scope<'a>, ends: &mut Vec<(usize, u32)>) -> Result<()> {
        if self.take(keyword("node")).is_some() {
            self.defaults()?;
            scope.node.set(&self.settings);
            self.subgraphs[scope.subgraph].node_defaults.append(&mut self.settings);
        } else if self.take(keyword("edge")).is_some() {
            self.defaults()?;
            scope.edge.set(&self.settings);
            self.subgraphs[scope.subgraph].edge_defaults.append(&mut self.settings);
        } else if self.graph_attributes()? {
            let props = self.last_setting("props").filter(|_| scope.depth == 0);
            self.graph.props = props.or(self.graph.props);
        } else {
            ends.clear();
            self.nodes_or_edges(scope, ends)?;
        }
        Ok(())
    }

    fn defaults(&mut self) -> Result<()> {
        self.cursor.clone().expect(char('['), "`[` after this keyword")?;
        self.attributes()
    }

    /// Reads `graph [...]` or `name = value`, if either comes next.
    fn graph_attributes(&mut self) -> Result<bool> {
        if self.take(keyword("graph")).is_some() {
            return self.defaults().map(|()| true);
        }
        let Some((name, ..)) = self.take((id, blanks, char('='))) else { return Ok(false) };
        self.settings = vec![(name.text(), self.required_id("a value")?)];
        Ok(true)
    }

    fn nodes_or_edges(&mut self, scope: &Scope<'a>, ends: &mut Vec<(usize, u32)>) -> Result<()> {
        self.end(scope, 0, ends)?;
        let mut arrows = 0;
        while self.take(tag("->")).is_some() {
            arrows += 1;
            self.end(scope, arrows, ends)?;
        }
        if self.cursor.rest.starts_with("--") || self.cursor.rest.starts_with("<-") {
            return Err(self.cursor.error("an edge of a `digraph` is written `->`"));
        }
        self.attributes()?;
        if arrows == 0 {
            ends.iter().for_each(|&(_, node)| self.graph.nodes[node as usize].set(&self.settings));
            return Ok(());
        }
        let (look, key) = (self.amended(scope.edge), self.last_setting("key").map(Id::text));
        let groups = ends.chunk_by(|one, next| one.0 == next.0);
        for (tails, heads) in groups.clone().zip(groups.skip(1)).filter(|(from, to)| from[0].0 + 1 == to[0].0) {
            for &(_, tail) in tails {
                budget::tick(heads.len())?;
                heads.iter().for_each(|&(_, head)| self.edge(Edge { tail, head, look }, &key));
            }
        }
        Ok(())
    }

    /// Adds `edge`, or gives the statement's own attributes to the earlier edge that it names.
    fn edge(&mut self, edge: Edge, key: &EdgeKey<'a>) {
        if self.is_strict || key.is_some() {
            match self.named_edges.entry((edge.tail, edge.head, key.clone().filter(|_| !self.is_strict))) {
                Entry::Vacant(entry) => _ = entry.insert((self.graph.edges.len(), key.clone())),
                // A strict graph has no room for an edge with a new key.
                Entry::Occupied(entry) if key.is_some() && *key != entry.get().1 => return,
                Entry::Occupied(entry) => {
                    let index = entry.get().0;
                    self.graph.edges[index].look = self.amended(self.graph.look(self.graph.edges[index]));
                    return;
                }
            }
        }
        self.graph.edges.push(edge);
    }

    /// The index of `look` with the attributes that were read last.
    fn amended(&mut self, mut look: EdgeLook<'a>) -> u32 {
        look.set(&self.settings);
        self.graph.looks.intern(look) as u32
    }

    /// Reads a subgraph or a list of nodes. The nodes of a subgraph go to `ends` only if it is the end of an edge.
    fn end(&mut self, scope: &Scope<'a>, place: usize, ends: &mut Vec<(usize, u32)>) -> Result<()> {
        if self.take(keyword("subgraph")).is_some() || self.cursor.peek() == Some(b'{') {
            let subgraph = self.subgraph(scope)?;
            if place > 0 || self.cursor.rest.starts_with("->") {
                let members = self.subgraphs[subgraph].members.iter().cloned();
                let mut nodes: Vec<_> = members.flat_map(|stretch| &self.mentions[stretch]).collect();
                budget::tick(nodes.len())?;
                nodes.sort_unstable();
                nodes.dedup();
                ends.extend(nodes.into_iter().map(|&node| (place, node)));
            }
            return Ok(());
        }
        loop {
            let name = self.required_id(if place == 0 { "a node, an attribute or `}`" } else { "a node" })?;
            ends.push((place, self.node(name, scope)?));
            while self.take(char(':')).is_some() {
                self.required_id("a port")?;
            }
            if self.take(char(',')).is_none() {
                return Ok(());
            }
        }
    }

    fn subgraph(&mut self, outer: &Scope<'a>) -> Result<usize> {
        if outer.depth == MAX_NESTING {
            return Err(self.cursor.error(format!("subgraphs may nest {MAX_NESTING} deep")));
        }
        let (name, start, new) = (self.id()?.map(Id::text), self.mentions.len(), self.subgraphs.len());
        let mut scope = Scope { depth: outer.depth + 1, ..*outer };
        scope.node.in_legend |= name.as_deref() == Some("cluster_legend");
        scope.subgraph = name.map_or(new, |name| *self.named_subgraphs.entry((outer.subgraph, name)).or_insert(new));
        self.subgraphs.extend((scope.subgraph == new).then(Subgraph::default));
        let Subgraph { node_defaults, edge_defaults, .. } = &self.subgraphs[scope.subgraph];
        budget::tick(node_defaults.len() + edge_defaults.len())?;
        scope.node.set(node_defaults);
        scope.edge.set(edge_defaults);
        self.block(scope)?;
        self.subgraphs[scope.subgraph].members.push(start..self.mentions.len());
        Ok(scope.subgraph)
    }

    fn node(&mut self, name: Id<'a>, scope: &Scope<'a>) -> Result<u32> {
        if !name.0.is_ascii() && name.is_bare() && name.0.contains(is_arrow) {
            let error = self.cursor.error_at(name.0, "this arrow or dash would be read as a node, and not as an edge");
            return Err(error.with_help("an edge is written `->`; a node of this name needs quotes"));
        }
        if KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name.0)) {
            return Err(self.cursor.error_at(name.0, "this is a keyword, so a node of this name needs quotes"));
        }
        let key = self.directory.key(&name.text());
        let node = self.directory.state(key).map_or(self.graph.nodes.len(), StateId::index);
        if node == self.graph.nodes.len() {
            self.directory.declare(key, StateId::new(node));
            self.graph.names.push(&name.name());
            self.graph.nodes.push(scope.node);
        }
        if scope.depth > 0 {
            self.mentions.push(node as u32);
        }
        Ok(node as u32)
    }

    /// Reads any lists of attributes into [`Self::settings`].
    fn attributes(&mut self) -> Result<()> {
        self.settings.clear();
        while self.take(char('[')).is_some() {
            while self.take(char(']')).is_none() {
                budget::tick(4)?;
                let name = self.required_id("an attribute or `]`")?;
                self.expect(char('='), "`=`")?;
                let value = self.required_id("a value")?;
                self.settings.push((name.text(), value));
                self.take(one_of(",;"));
            }
        }
        Ok(())
    }

    fn last_setting(&self, name: &str) -> Option<Id<'a>> {
        self.settings.iter().rfind(|(other, _)| other == name).map(|&(_, value)| value)
    }
}
