//! A DOT graph as Graphviz holds it, with only the attributes that say something about a model.

use std::borrow::Cow;

use super::tokens::Id;
use crate::base::Interner;
use crate::model::kripke::Names;

/// An attribute's name and its value.
pub(super) type Attribute<'a> = (Cow<'a, str>, Id<'a>);

#[derive(Default)]
pub(super) struct Digraph<'a> {
    pub title: Cow<'a, str>,
    /// The graph's own `props` attribute.
    pub props: Option<Id<'a>>,
    pub names: Names,
    pub nodes: Vec<Node<'a>>,
    pub edges: Vec<Edge>,
    /// The attributes of edges, which many have in common.
    pub looks: Interner<EdgeLook<'a>>,
}

impl<'a> Digraph<'a> {
    pub fn look(&self, edge: Edge) -> EdgeLook<'a> {
        self.looks[edge.look as usize]
    }

    /// Whether it has the title that TLC gives its dumps.
    pub fn is_tlc_dump(&self) -> bool {
        self.title == "DiskGraph"
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node<'a> {
    pub label: Option<Id<'a>>,
    pub tooltip: Option<Id<'a>>,
    pub props: Option<Id<'a>>,
    pub init: Option<Id<'a>>,
    pub shape: Outline,
    pub invisible: bool,
    filled: bool,
    /// Whether it has the colour in which TLC shows where an excluded step would lead.
    pub tinted: bool,
    /// Whether it was filled before it was tinted, as an excluded step can lead to an initial state.
    filled_first: bool,
    /// Whether it was first named in the legend that TLC draws beside its states.
    pub in_legend: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Outline {
    #[default]
    Other,
    Point,
    Record,
}

impl<'a> Node<'a> {
    pub fn set(&mut self, settings: &[Attribute<'a>]) {
        self.filled_first = self.is_plainly_filled();
        for (name, value) in settings {
            match &**name {
                "label" => self.label = Some(*value),
                "tooltip" => self.tooltip = Some(*value),
                "props" => self.props = Some(*value),
                "init" => self.init = Some(*value),
                "style" => (self.invisible, self.filled) = (value.0.contains("invis"), value.0.contains("filled")),
                "fillcolor" => self.tinted = value.text() == "lightyellow",
                "shape" => {
                    self.shape = match &*value.text() {
                        "point" => Outline::Point,
                        "record" | "Mrecord" => Outline::Record,
                        _ => Outline::Other,
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether it is filled as TLC's initial states are.
    pub fn is_plainly_filled(&self) -> bool {
        if self.tinted { self.filled_first } else { self.filled }
    }
}

/// An edge as it is written, `tail -> head`, with its index in [`Digraph::looks`].
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub tail: u32,
    pub head: u32,
    pub look: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct EdgeLook<'a> {
    pub label: Option<Id<'a>>,
    pub dir: Option<Id<'a>>,
    /// The style, if it makes the edge invisible.
    pub invisible: Option<Id<'a>>,
    pub no_arrowhead: bool,
    pub no_arrowtail: bool,
}

impl<'a> EdgeLook<'a> {
    pub fn set(&mut self, settings: &[Attribute<'a>]) {
        for (name, value) in settings {
            match &**name {
                "label" => self.label = Some(*value),
                "dir" => self.dir = Some(*value),
                "style" => self.invisible = Some(*value).filter(|style| style.0.contains("invis")),
                "arrowhead" => self.no_arrowhead = value.text() == "none",
                "arrowtail" => self.no_arrowtail = value.text() == "none",
                _ => {}
            }
        }
    }
}
