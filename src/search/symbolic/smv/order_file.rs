//! NuSMV's variable order files: names from the top, where `x.0` is the lowest digit of `x`.

use super::layout::{Layout, declared};
use crate::base::{Error, HashMap, HashSet, Result, Source, budget};
use crate::model::smv::system::System;
use crate::solver::bdd::Bit;

/// The blocks of bits that `file` names, then what is left of those of `rest`.
pub fn read(file: &Source, system: &System, layout: &Layout, rest: Vec<Vec<Bit>>) -> Result<Vec<Vec<Bit>>> {
    let known: HashMap<&str, &[Bit]> =
        declared(system).zip(&layout.bits).map(|(variable, bits)| (&variable.name[..], &bits[..])).collect();
    let bits_of = |name: &str| {
        known.get(name).copied().or_else(|| {
            let (variable, digit) = name.rsplit_once('.')?;
            let (bits, digit) = (*known.get(variable)?, digit.parse::<usize>().ok()?);
            // A variable outside the cone of influence has no bits left.
            if bits.is_empty() { Some(bits) } else { bits.get(digit).map(std::slice::from_ref) }
        })
    };
    let (mut blocks, mut placed) = (vec![Vec::new()], HashSet::default());
    let words = file.text().lines().flat_map(|line| line.split_whitespace().take_while(|word| !word.starts_with("--")));
    for name in words {
        budget::tick(name.len())?;
        let complaint = |what| Error::at(&file.span_of(name), format!("`{name}` {what}"));
        let names = || declared(system).map(|variable| &variable.name[..]);
        let bits = bits_of(name)
            .ok_or_else(|| complaint("is not a variable of the model, nor a bit of one").suggesting(name, names()))?;
        // A variable may follow some of its own bits, and then stands for the others.
        let block: Vec<Bit> = bits.iter().rev().copied().filter(|&bit| placed.insert(bit)).collect();
        if block.is_empty() && !bits.is_empty() {
            return Err(complaint("already has a place in the order"));
        }
        blocks.push(block);
    }
    blocks.extend(rest.into_iter().map(|block| block.into_iter().filter(|bit| !placed.contains(bit)).collect()));
    Ok(blocks)
}
