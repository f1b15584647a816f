//! The Aldebaran format of CADP and mCRL2: a header, and a line for each edge.

use std::fmt::Write;

use nom::bytes::complete::tag;
use nom::character::complete::char;
use nom::sequence::delimited;

use super::actions::Actions;
use super::cursor::{Cursor, is_blank, number, run_of};
use crate::base::{Error, Result, Source, budget};
use crate::model::Kripke;
use crate::model::kripke::{Draft, Names};

pub(super) fn read(source: &Source, start: &[String]) -> Result<Kripke> {
    let mut cursor = Cursor::new(source);
    cursor.take(run_of(char::is_whitespace));
    cursor.expect((tag("des"), run_of(is_blank), char('(')), "the header `des (initial, edges, states)`")?;
    let initial = field(&mut cursor, ',')?;
    let (edge_count_text, edge_count) = field(&mut cursor, ',')?;
    let (nodes_text, nodes) = field(&mut cursor, ')')?;
    if nodes > u32::MAX as usize {
        return Err(cursor.error_at(nodes_text, "a model cannot have so many states"));
    }
    let node = |(text, node): (&str, usize)| match node < nodes {
        true => Ok(node),
        false => Err(Error::at(&source.span_of(text), format!("the header allows only states below {nodes}"))),
    };
    let mut initial = vec![node(initial)?];
    if !start.is_empty() {
        let given = |name: &String| {
            let node = name.parse().ok().filter(|&node| node < nodes);
            node.ok_or_else(|| {
                Error::input(format!("the model has no state `{name}`: they are numbered below {nodes}"))
            })
        };
        initial = start.iter().map(given).collect::<Result<_>>()?;
    }

    let (mut draft, mut edges) = (Draft::default(), Vec::new());
    loop {
        budget::tick(10)?;
        cursor.take(run_of(char::is_whitespace));
        if cursor.rest.is_empty() {
            break;
        }
        cursor.expect(char('('), "an edge `(source, action, target)`")?;
        let source = node(field(&mut cursor, ',')?)?;
        let action = draft.proposition(action(&mut cursor)?);
        edges.push((source, Some(action), node(field(&mut cursor, ')')?)?));
    }
    // Too few mean that the file was cut short. More are all read, as some tools write a stale count.
    if edges.len() < edge_count {
        let message = format!("the header announces {edge_count} edges, but the file has {}", edges.len());
        return Err(cursor.error_at(edge_count_text, message));
    }

    let used = edges.iter().map(|&(source, _, target)| source.max(target)).chain(initial.iter().copied()).max();
    let (mut names, mut name) = (Names::default(), String::new());
    budget::reserve(used.unwrap_or(0) as u64 * 32)?;
    for node in 0..=used.unwrap_or(0) {
        budget::tick(2)?;
        name.clear();
        _ = write!(name, "{node}");
        names.push(&name);
    }
    Actions { draft, names, edges, initial, kept: Vec::new() }.split(|_, _| ())
}

/// A number with its text, and the sign that follows it.
fn field<'a>(cursor: &mut Cursor<'a>, then: char) -> Result<(&'a str, usize)> {
    let field = cursor.expect(delimited(run_of(is_blank), number, run_of(is_blank)), "a number")?;
    if cursor.take(char(then)).is_some() {
        return Ok(field);
    }
    Err(match cursor.clone().take((number, char('/'))) {
        Some(_) => cursor.error("this is a probability; probabilistic systems are not supported"),
        None => cursor.expected(&format!("`{then}`")),
    })
}

/// All up to the last comma of the line, since tools write commas and quotes in actions without protecting them.
fn action<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str> {
    let line = &cursor.rest[..memchr::memchr2(b'\n', b'\r', cursor.rest.as_bytes()).unwrap_or(cursor.rest.len())];
    let comma = line.rfind(',').ok_or_else(|| cursor.expected("an action, a comma and a target"))?;
    cursor.rest = &cursor.rest[comma + 1..];
    let action = line[..comma].trim();
    match action.strip_prefix('"') {
        Some(inside) => inside.strip_suffix('"').ok_or_else(|| cursor.error_at(action, "this quote is not closed")),
        None if action.is_empty() => Err(cursor.error_at(action, "this edge has no action")),
        None => Ok(action),
    }
}
