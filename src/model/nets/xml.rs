//! The elements of an XML file, with complaints that point at them.

use roxmltree::{Document, Node};

use crate::base::{Error, Result, Source, Span, budget};
use crate::solver::arithmetic::Int;

#[derive(Clone, Copy)]
pub struct Element<'a> {
    source: &'a Source,
    node: Node<'a, 'a>,
}

pub fn parse(source: &Source) -> Result<Document<'_>> {
    let text = source.text();
    budget::tick(text.len())?;
    Document::parse(text).map_err(|error| {
        let line: usize = text.split_inclusive('\n').take(error.pos().row as usize - 1).map(str::len).sum();
        let at = text[line..].char_indices().nth(error.pos().col as usize - 1).map_or(text.len(), |it| line + it.0);
        let at = if matches!(error, roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream) {
            text.len()
        } else {
            at
        };
        let message = error.to_string().replace(&format!(" at {}", error.pos()), "");
        Error::at(&source.span(at..at), format!("this is not XML that can be read: {message}"))
    })
}

impl<'a> Element<'a> {
    /// The root of `document`, which must be called `name`.
    pub fn root(source: &'a Source, document: &'a Document<'a>, name: &str) -> Result<Self> {
        let root = Self { source, node: document.root_element() };
        if root.name() == name {
            Ok(root)
        } else {
            Err(root.error(format!("expected <{name}>, found <{}>", root.name())))
        }
    }

    /// Without any namespace.
    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    /// Its child called `name`, of which it may not have two.
    pub fn child(self, name: &str) -> Result<Option<Self>> {
        let mut named = self.children().filter(|child| child.name() == name);
        match (named.next(), named.next()) {
            (_, Some(second)) => Err(second.error(format!("<{}> has two of <{name}>", self.name()))),
            (first, None) => Ok(first),
        }
    }

    pub fn needed_child(self, name: &str) -> Result<Self> {
        self.child(name)?.ok_or_else(|| self.error(format!("<{}> has no <{name}>", self.name())))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name)
    }

    pub fn needed_attribute(self, name: &str) -> Result<&'a str> {
        self.attribute(name).ok_or_else(|| self.error(format!("<{}> has no `{name}`", self.name())))
    }

    /// Refuses any attribute but `attributes` and those of other namespaces, and any child that is not `known`.
    pub fn allow(self, attributes: &[&str], is_known: impl Fn(&str) -> bool) -> Result<()> {
        budget::tick(30)?;
        if let Some(other) =
            self.node.attributes().find(|it| it.namespace().is_none() && !attributes.contains(&it.name()))
        {
            let message = format!("the attribute `{}` of <{}> is not read", other.name(), self.name());
            return Err(Error::at(&self.source.span(other.range()), message));
        }
        let other = self.children().find(|child| !is_known(child.name()));
        other.map_or(Ok(()), |other| Err(other.error(format!("<{}> in <{}> is not read", other.name(), self.name()))))
    }

    /// Its text, less the space around it. It may have no child.
    pub fn text(self) -> Result<String> {
        self.allow(&[], |_| false)?;
        Ok(String::from_iter(self.node.children().filter(Node::is_text).filter_map(|node| node.text())).trim().into())
    }

    pub fn number(self) -> Result<Int> {
        let text = self.text()?;
        budget::tick(text.len().pow(2) / 1000)?;
        let digits = text.strip_prefix(['-', '+']).unwrap_or(&text);
        let number = text.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()));
        number.ok_or_else(|| self.error(format!("expected a whole number, found `{text}`")))
    }

    pub fn span(self) -> Span {
        self.source.span(self.node.range())
    }

    /// A complaint about its opening tag.
    pub fn error(self, message: impl Into<String>) -> Error {
        let Span { source, bytes } = self.span();
        let length = source.text()[bytes.clone()].find('>').map_or(bytes.len(), |at| at + 1);
        Error::at(&source.span(bytes.start..bytes.start + length), message)
    }
}
