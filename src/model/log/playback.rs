//! One run of a log while it is played: rows come in, and changes of atoms go out.

use std::ops::Range;

use smallvec::SmallVec;

use super::atoms::{Atoms, Cells, Misfit, Truths, is_set};
use super::clock::Moment;
use super::value::Cell;
use crate::base::{AtomId, Result};

/// What hears a log being played. Runs are numbered as they first appear.
pub trait Listener {
    /// Some atoms have another value from `position` on: the `changed` bits in a word of `letter`, which is as the
    /// atoms are up to there.
    fn change(&mut self, _run: usize, _position: u64, _letter: &[u64], _changed: (usize, u64)) -> Result<()> {
        Ok(())
    }

    /// All the changes before `position` have been told, and left `letter`. If `is_end`, the run has no more states.
    fn reach(&mut self, _run: usize, _position: u64, _letter: &[u64], _is_end: bool) -> Result<()> {
        Ok(())
    }

    /// A row that lasts. Only a replay and a live log tell these.
    fn row(&mut self, _run: usize, _row: Visit) {}
}

/// Where a row is written.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub line: u64,
    pub bytes: Range<u64>,
}

/// A row, with the states that it stands for.
pub struct Visit<'a> {
    pub place: &'a Place,
    pub states: Range<u64>,
    /// The atoms of states.
    pub letter: &'a [u64],
    /// In a trace, the CPUs with the process that each runs.
    pub cpus: &'a [(u64, u64)],
}

/// The cells of the columns in use: a table's as text, a trace's as numbers that are negative for no value.
#[derive(Clone, Default)]
pub struct Values {
    pub texts: Vec<SmallVec<[u8; 16]>>,
    pub numbers: Vec<i32>,
}

impl Cells for [&Values; 2] {
    #[inline(always)]
    fn text(&self, column: usize, is_next: bool) -> &[u8] {
        self[usize::from(is_next)].texts.get(column).map_or(&[], |text| text)
    }

    #[inline(always)]
    fn cell(&self, column: usize, is_next: bool) -> Cell<'_> {
        match self[usize::from(is_next)].numbers.get(column) {
            Some(&number @ 0..) => i64::from(number).into(),
            _ => Cell::of(self.text(column, is_next)),
        }
    }
}

/// What a run needs where the atoms of a row depend on the rows above it.
#[derive(Clone, Default)]
pub struct Memory {
    pub now: Values,
    /// As of the last row that lasted, if some atom speaks of steps.
    before: Values,
    /// The columns that have been set since that row.
    pub touched: Vec<usize>,
    /// See [`Visit::cpus`].
    pub cpus: Vec<(u64, u64)>,
}

/// The atoms of a run.
#[derive(Clone, Default)]
struct Letters {
    now: Truths,
    /// As the listener knows them.
    told: Truths,
    /// The words after the first in which the two may differ.
    changed: Vec<u32>,
}

impl Letters {
    #[inline]
    fn set(&mut self, atom: AtomId, value: bool) {
        if is_set(&self.now, atom) != value {
            self.now[atom.index() / 64] ^= 1 << (atom.index() % 64);
            self.changed.extend(Some((atom.index() / 64) as u32).filter(|&word| word > 0));
        }
    }

    #[inline(always)]
    fn tell(&mut self, run: usize, position: u64, listener: &mut impl Listener) -> Result<()> {
        let (now, told) = (&self.now[..], &mut self.told[..]);
        // A listener looks at the old letter only on the first change of one of its atoms.
        for index in 0..self.changed.len() + 1 {
            let word = index.checked_sub(1).map_or(0, |index| self.changed[index] as usize);
            if now[word] != told[word] {
                listener.change(run, position, told, (word, now[word] ^ told[word]))?;
                told[word] = now[word];
            }
        }
        self.changed.clear();
        Ok(())
    }
}

/// One run, as far as it has been played.
#[derive(Clone, Default)]
pub struct Playback {
    /// The tick of its first state, and the time of its latest row.
    pub origin: i128,
    pub latest: Option<Moment>,
    /// Where its latest row starts, which is the number of the states that are certain.
    pub at: u64,
    pub place: Place,
    letters: Letters,
    /// How many atoms it has heard of.
    atoms: usize,
    pub memory: Option<Box<Memory>>,
    /// Up to two kinds of row since the last that lasted, unlike that one and lasting no tick, with their lines.
    fleeting: Vec<(u64, Truths)>,
    /// The line of the first such row that was unlike the next that lasted, too.
    pub lost_line: Option<u64>,
}

impl Playback {
    /// Takes in the atoms that are new to it. Their columns have had no value so far.
    pub fn learn(&mut self, atoms: &Atoms) {
        self.letters.now.resize(atoms.words(), 0);
        self.letters.told.resize(atoms.words(), 0);
        for (index, entry) in atoms.entries.iter().enumerate().skip(self.atoms) {
            let bit = u64::from(entry.test.holds(&(), false).is_ok_and(|it| it)) << (index % 64);
            self.letters.now[index / 64] |= bit;
            self.letters.told[index / 64] |= bit;
        }
        self.atoms = atoms.entries.len();
    }

    /// Gives the latest row its atoms, where they depend on that row alone.
    #[inline(always)]
    pub fn load(&mut self, letter: &[u64]) {
        self.letters.now[0] = letter[0];
        for word in (1..letter.len())
            .filter(|&word| std::mem::replace(&mut self.letters.now[word], letter[word]) != letter[word])
        {
            self.letters.changed.push(word as u32);
        }
    }

    /// Works out the atoms of the latest row from the memory.
    #[inline]
    pub fn evaluate(&mut self, atoms: &Atoms) -> Result<(), Misfit> {
        let Some(memory) = &mut self.memory else { return Ok(()) };
        for &atom in memory.touched.iter().flat_map(|&column| &atoms.watchers[column]) {
            let entry = &atoms.entries[atom.index()];
            if !entry.on_step {
                self.letters.set(atom, entry.test.holds(&[&memory.now; 2], false)?);
            }
        }
        if atoms.has_step.is_none() {
            memory.touched.clear();
        }
        Ok(())
    }

    /// Notes that the latest row of a table lasts no tick.
    pub fn pass_over(&mut self) {
        let Letters { now, told, .. } = &self.letters;
        let is_news = (self.at == 0 || now != told) && self.fleeting.iter().all(|(_, letter)| letter != now);
        if is_news && self.fleeting.len() < 2 && self.lost_line.is_none() {
            self.fleeting.push((self.place.line, now.clone()));
        }
    }

    /// Tells `listener` of the latest row, which lasts up to `end`.
    #[inline(always)]
    pub fn settle(&mut self, number: usize, end: u64, atoms: &Atoms, listener: &mut impl Listener) -> Result<()> {
        if !self.fleeting.is_empty() {
            self.lost_line = self.fleeting.drain(..).find(|(_, letter)| *letter != self.letters.now).map(|it| it.0);
        }
        let start = std::mem::replace(&mut self.at, end);
        match atoms.has_step {
            None => self.letters.tell(number, start, listener),
            Some(_) => self.settle_steps(number, start, atoms, listener),
        }
    }

    /// The last tick of a row waits for the next row, since only that tells where its step leads.
    fn settle_steps(&mut self, number: usize, start: u64, atoms: &Atoms, listener: &mut impl Listener) -> Result<()> {
        let Some(Memory { now, before, touched, .. }) = self.memory.as_deref_mut() else { return Ok(()) };
        let watchers = || touched.iter().flat_map(|&column| &atoms.watchers[column]);
        let mut set_all = |cells: [&Values; 2], position: Option<u64>| {
            for &atom in watchers() {
                // Each row has been evaluated by itself, so what is left to fail is a sum of too many digits.
                let holds = atoms.entries[atom.index()].test.holds(&cells, false);
                self.letters
                    .set(atom, holds.map_err(|it| crate::base::Error::input(format!("a step {}", it.complaint)))?);
            }
            position.map_or(Ok(()), |position| self.letters.tell(number, position, listener))
        };
        if start > 0 {
            set_all([before, now], Some(start - 1))?;
        }
        set_all([now, now], (self.at - start > 1).then_some(start))?;
        before.texts.resize(now.texts.len(), SmallVec::new());
        before.numbers.resize(now.numbers.len(), -1);
        for column in touched.drain(..) {
            match now.texts.get(column) {
                Some(text) => before.texts[column].clone_from(text),
                None => before.numbers[column] = now.numbers[column],
            }
        }
        Ok(())
    }

    /// The row that was settled last, which began at `start`.
    pub fn visit(&self, start: u64) -> Visit<'_> {
        let cpus = self.memory.as_ref().map_or(&[][..], |memory| &memory.cpus);
        Visit { place: &self.place, states: start..self.at, letter: &self.letters.now, cpus }
    }

    /// Tells `listener` how far the run is certain. If `is_end`, it has no more rows.
    pub fn reach(&mut self, number: usize, is_end: bool, atoms: &Atoms, listener: &mut impl Listener) -> Result<()> {
        let waits = atoms.has_step.is_some() && self.at > 0;
        if waits && is_end {
            let steps = atoms.entries.iter().enumerate().filter(|(_, entry)| entry.on_step);
            steps.for_each(|(index, _)| self.letters.set(AtomId::new(index), false));
            self.letters.tell(number, self.at - 1, listener)?;
        }
        listener.reach(number, self.at - u64::from(waits && !is_end), &self.letters.told, is_end)
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        let values = |it: &Values| size_of_val(&it.texts[..]) + size_of_val(&it.numbers[..]);
        let memory = self
            .memory
            .as_ref()
            .map(|it| size_of::<Memory>() + values(&it.now) + values(&it.before) + size_of_val(&it.cpus[..]));
        size_of::<Self>() + 2 * size_of_val(&self.letters.now[..]) + memory.unwrap_or(0)
    }
}
