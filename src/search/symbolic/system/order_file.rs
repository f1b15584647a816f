//! NuSMV's variable order files: names from the top, where `x.0` is the lowest digit of `x`.

use super::layout::{Layout, declared};
use crate::base::{HashMap, HashSet, Result, Source, budget};
use crate::model::system::System;
use crate::solver::bdd::Bit;

/// The blocks of bits that `file` names, then what is left of those of `rest`. As in NuSMV, a name that the model
/// lacks or that has a place already is passed over: order files outlive versions of a model, and change no result.
pub fn read(file: &Source, system: &System, layout: &Layout, rest: Vec<Vec<Bit>>) -> Result<Vec<Vec<Bit>>> {
    let known: HashMap<&str, &[Bit]> =
        declared(system).zip(&layout.bits).map(|(variable, bits)| (&variable.name[..], &bits[..])).collect();
    let bits_of = |name: &str| {
        known.get(name).copied().or_else(|| {
            let (variable, digit) = name.rsplit_once('.')?;
            known.get(variable)?.get(digit.parse::<usize>().ok()?).map(std::slice::from_ref)
        })
    };
    let (mut blocks, mut placed) = (vec![Vec::new()], HashSet::default());
    let words = file.text().lines().flat_map(|line| line.split_whitespace().take_while(|word| !word.starts_with("--")));
    for name in words {
        budget::tick(name.len())?;
        let bits = bits_of(name).unwrap_or_default();
        // A variable may follow some of its own bits, and then stands for the others.
        blocks.push(bits.iter().rev().copied().filter(|&bit| placed.insert(bit)).collect());
    }
    blocks.extend(rest.into_iter().map(|block| block.into_iter().filter(|bit| !placed.contains(bit)).collect()));
    Ok(blocks)
}
