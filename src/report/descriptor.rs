//! The descriptor of one trace, as a tree of text, as DOT and as JSON.

use serde_json::{Value, json};

use super::style::{ACCENT, FAINT, clip, counted, paint};
use crate::base::{Error, Result, StateId};
use crate::engine::descriptor::{Tree, TreeNode};
use crate::syntax::names::quote;

/// How many nodes a tree of text may have. DOT and JSON share equal subtrees, and have no limit.
const MAX_LINES: u64 = 100_000;

/// A descriptor, and the names of its model's states.
pub(crate) struct Drawing<'a> {
    pub tree: &'a Tree,
    pub name: &'a dyn Fn(StateId) -> String,
}

impl Drawing<'_> {
    fn element(&self, node: &TreeNode) -> String {
        let first = (self.name)(node.first);
        let Some((inner, last)) = &node.rest else { return format!("({first})") };
        let inner: Vec<_> = inner.iter().copied().map(self.name).collect();
        format!("({first}, {{{}}}, {})", inner.join(", "), (self.name)(*last))
    }

    fn children(node: &TreeNode) -> impl DoubleEndedIterator<Item = (&'static str, usize)> {
        let prefixes = node.prefixes.iter().map(|&child| ("B", child));
        prefixes.chain(node.suffixes.iter().map(|&child| ("E", child)))
    }

    pub fn text(&self) -> Result<String> {
        let (size, distinct) = (self.tree.unshared_size(), self.tree.nodes.len());
        if size > MAX_LINES {
            return Err(Error::input(format!("this descriptor has more than {MAX_LINES} nodes as a tree"))
                .with_help(format!("--dot and --json give each of its {distinct} distinct nodes once")));
        }
        let mut text = String::new();
        // A node, what stands before it on its line, and what stands before its children.
        let mut pending = vec![(0, String::new(), String::new())];
        while let Some((index, head, indent)) = pending.pop() {
            let node = &self.tree.nodes[index];
            text += &format!("{head}{}\n", clip(self.element(node), usize::MAX));
            for (from_last, (side, child)) in Self::children(node).rev().enumerate() {
                let (branch, onward) = if from_last == 0 { ("└─", "   ") } else { ("├─", "│  ") };
                let head = format!("{} {} ", paint(FAINT, format_args!("{indent}{branch}")), paint(ACCENT, side));
                pending.push((child, head, format!("{indent}{onward}")));
            }
        }
        Ok(text + &format!("{}, {distinct} distinct\n", counted(size as usize, "node", "nodes")))
    }

    pub fn dot(&self) -> String {
        let mut text = String::from("digraph descriptor {\n  node [shape=box];\n");
        for (index, node) in self.tree.nodes.iter().enumerate() {
            text += &format!("  {index} [label={}];\n", quote(&self.element(node).replace('&', "&amp;")));
            for (side, child) in Self::children(node) {
                text += &format!(
                    "  {index} -> {child} [label={side}{}];\n",
                    if side == "E" { ", style=dashed" } else { "" }
                );
            }
        }
        text + "}\n"
    }

    pub fn json(&self) -> Value {
        let nodes = self.tree.nodes.iter().map(|TreeNode { first, rest, prefixes, suffixes }| {
            let inner = rest.as_ref().map(|(inner, _)| inner.iter().copied().map(self.name).collect::<Value>());
            let last = (self.name)(rest.as_ref().map_or(*first, |(_, last)| *last));
            json!({"first": (self.name)(*first), "inner": inner, "last": last, "prefixes": prefixes, "suffixes": suffixes})
        });
        json!({"nodes": nodes.collect::<Value>()})
    }
}
