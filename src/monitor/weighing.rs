//! Terms that weigh the states that they read, and count down what is still needed.

use super::facts::{Facts, mix};
use super::step::Letter;
use super::term::{Node, Probe, Scale, Term, Terms};
use crate::base::Result;

impl Terms {
    /// The words that weigh at least `least`, with the `first` state weighed otherwise than the `later` ones.
    /// `signs` says whether a later one may weigh less than 0, and whether more. With both, the monitor is infinite.
    pub fn reaching(&mut self, [first, later]: [Vec<(i128, Probe)>; 2], signs: [bool; 2], least: i128) -> Term {
        let is_alike = first == later;
        let mut scale = self.scales.intern(Scale { summands: later, then: None, signs }) as u32;
        if !is_alike {
            scale = self.scales.intern(Scale { summands: first, then: Some(scale), signs }) as u32;
        }
        self.reaches(scale, least)
    }

    fn reaches(&mut self, scale: u32, least: i128) -> Term {
        match self.scales[scale as usize] {
            Scale { then: None, signs: [false, _], .. } if least <= 0 => Term::TRUE,
            Scale { then: None, signs: [_, false], .. } if least > 0 => Term::FALSE,
            _ => {
                let least = self.amounts.intern(least) as u32;
                self.intern(Node::Reaches { scale, least })
            }
        }
    }

    /// The derivative of a [`Node::Reaches`].
    pub(super) fn weigh(&mut self, scale: u32, least: u32, letter: &mut dyn Letter) -> Result<Term> {
        let (Scale { summands, then, .. }, mut least) = (&self.scales[scale as usize], self.amounts[least as usize]);
        for &(weight, probe) in summands {
            least -= if letter.passes(probe)? { weight } else { 0 };
        }
        self.work += summands.len();
        Ok(self.reaches(then.unwrap_or(scale), least))
    }

    /// The probes that a [`Node::Reaches`] and its derivatives ask about.
    pub(super) fn weighed_probes(&self, scale: u32) -> impl Iterator<Item = Probe> {
        let scales = std::iter::successors(Some(scale), |&scale| self.scales[scale as usize].then);
        scales.flat_map(|scale| &self.scales[scale as usize].summands).map(|&(_, probe)| probe)
    }

    pub(super) fn facts_of_weighing(&self, scale: u32, least: u32) -> Facts {
        let is_two_way = self.scales[scale as usize].signs == [true; 2];
        Facts { ordered: true, is_two_way, ..Facts::opaque(self.amounts[least as usize] <= 0, mix(10, scale)) }
    }
}
