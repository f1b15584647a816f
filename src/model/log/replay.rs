//! Reading a part of a log again, on one thread.

use std::io::Read;
use std::ops::Range;

use super::blocks::{Blocks, unreadable};
use super::definition::Log;
use super::events::Line;
use super::json_lines::leaves;
use super::pass::Recording;
use super::playback::{Listener, Visit};
use super::player::{Checkpoint, Player};
use super::rows::{Batch, Parser};
use super::separated::Separated;
use crate::base::budget::{self, tuning};
use crate::base::{Error, Result};

impl Log {
    /// Gives `visit` the rows of a run of `recording`, from some way before the state `from`, while it says so.
    pub fn replay(&self, recording: &Recording, run: usize, from: u64, visit: impl FnMut(Visit) -> bool) -> Result<()> {
        struct Visitor<F>(F, bool);
        impl<F: FnMut(Visit) -> bool> Listener for Visitor<F> {
            fn row(&mut self, _: usize, row: Visit) {
                self.1 = self.1 && self.0(row);
            }
        }
        let is_before = |it: &Checkpoint| it.runs.get(run).is_none_or(|run| run.at < from);
        let start = &recording.checkpoints[recording.checkpoints.partition_point(is_before).max(1) - 1];
        let position =
            Checkpoint { runs: Vec::from_iter(start.runs.get(run).cloned()), begun: start.begun.clone(), ..*start };
        let player = Player::resume(self, position, recording.runs[run].0.as_deref());
        self.play_on(player, &mut Visitor(visit, true), |visitor| visitor.1)
    }

    /// The lines of the rows in which the two ends of `intervals` lie. Those of each run are in order, and apart.
    pub fn lines_of(&self, intervals: &[Vec<(u64, u64)>]) -> Result<Vec<Vec<(u64, u64)>>> {
        struct Finder<'a>(&'a [Vec<(u64, u64)>], Vec<Vec<u64>>, usize);
        impl Listener for Finder<'_> {
            fn row(&mut self, run: usize, row: Visit) {
                let (lines, end) =
                    (&mut self.1[run], |index: usize| self.0[run].get(index / 2).map(|it| [it.0, it.1][index % 2]));
                while end(lines.len()).is_some_and(|position| position < row.states.end) {
                    lines.push(row.place.line);
                    self.2 -= 1;
                }
            }
        }
        let mut finder =
            Finder(intervals, vec![Vec::new(); intervals.len()], 2 * intervals.iter().map(Vec::len).sum::<usize>());
        self.play_on(Player::new(self, true), &mut finder, |finder| finder.2 > 0)?;
        Ok(finder.1.iter().map(|lines| lines.chunks(2).map(|pair| (pair[0], pair[pair.len() - 1])).collect()).collect())
    }

    /// Plays it to `listener` on this thread, while that `wants_more`.
    pub fn play_while<L: Listener>(&self, listener: &mut L, wants_more: impl Fn(&L) -> bool) -> Result<()> {
        self.play_on(Player::new(self, false), listener, wants_more)
    }

    /// Plays the rows from where `player` is, on this thread, while `listener` `wants_more`.
    fn play_on<L: Listener>(
        &self,
        mut player: Player,
        listener: &mut L,
        wants_more: impl Fn(&L) -> bool,
    ) -> Result<()> {
        let (offset, mut parser, mut batch) = (player.position.offset, Parser::default(), Batch::default());
        let mut blocks = Blocks::new(self.input(offset)?, offset, self.framing, tuning().log_block / 8);
        while wants_more(listener) {
            if !blocks.next(&mut batch.block).map_err(|error| unreadable(&self.name, error))? {
                return player.reach(self, true, listener);
            }
            parser.parse(self, &mut batch, !player.tells_rows);
            player.play(self, &batch, listener)?;
        }
        Ok(())
    }

    /// The filled cells of the row at `bytes`, with the names of their columns. An event has its CPU and its text.
    pub fn cells(&self, bytes: Range<u64>) -> Result<Vec<(String, String)>> {
        budget::tick(100)?;
        let mut text = Vec::new();
        self.input(bytes.start)?
            .take(bytes.end - bytes.start)
            .read_to_end(&mut text)
            .map_err(|it| unreadable(&self.name, it))?;
        let (text, changed) =
            (text.trim_ascii_end(), |_| Error::input(format!("`{}` changed while it was read", self.name)));
        let lossy = |text: &[u8]| String::from_utf8_lossy(text).into_owned();
        let cells = match (self.framing.delimiter, self.is_trace().then(|| Line::parse(text))) {
            (Some(delimiter), _) => {
                self.header.iter().cloned().zip(Separated::new(delimiter).texts(text).map_err(changed)?).collect()
            }
            (_, None) => {
                leaves(&lossy(text)).map_err(changed)?.into_iter().map(|it| (it.name, it.text.trim().into())).collect()
            }
            (_, Some(Some(Line::Event(event)))) => {
                vec![("cpu".into(), event.cpu.to_string()), ("event".into(), event.to_string())]
            }
            (_, Some(_)) => vec![("event".into(), lossy(text.trim_ascii()))],
        };
        Ok(Vec::into_iter(cells).filter(|(_, text)| !text.is_empty()).collect())
    }
}
