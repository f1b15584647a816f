//! A log that is still growing, and can be read only once.

use std::collections::VecDeque;
use std::io::Read;

use super::atoms::Column;
use super::blocks::{Blocks, Framing, unreadable};
use super::clock::is_integer;
use super::definition::{Log, Scope};
use super::options::{LogFormat, LogOptions};
use super::pass::Recording;
use super::playback::Listener;
use super::player::Player;
use super::rows::{Action, Batch, Parser};
use crate::base::budget::tuning;
use crate::base::{AtomId, Result};

/// Reads a log as it comes.
pub struct Live<R> {
    blocks: Blocks<R>,
    /// The blocks that were read to open the log.
    early: VecDeque<Batch>,
    parser: Parser,
    batch: Batch,
    player: Player,
    /// The tasks that the latest batch names for the first time.
    newcomers: Vec<u64>,
}

impl<R: Read> Live<R> {
    /// Waits for the first row of `reader`, or of a trace for its first task.
    pub fn open(name: &str, reader: R, format: LogFormat, options: &LogOptions) -> Result<(Log, Self)> {
        let mut blocks = Blocks::new(reader, 0, Framing::default(), tuning().log_block);
        let mut log = Log::begin(name, &mut blocks, format, options)?;
        let (mut player, mut parser, mut early) = (Player::new(&log, false), Parser::default(), VecDeque::new());
        while player.rows == 0 || log.is_trace() && player.schema().tasks.is_empty() {
            let mut batch = Batch::default();
            if !blocks.next(&mut batch.block).map_err(|error| unreadable(name, error))? {
                player.require_rows(&log)?;
                break;
            }
            parser.parse(&log, &mut batch, false);
            // What is wrong with a later row must not keep those before it from being checked.
            batch.fault.take_if(|_| !batch.rows.is_empty());
            player.play(&log, &batch, &mut ())?;
            early.push_back(batch);
        }
        let mut schema = player.schema();
        schema.has_fractions = schema.first_time.as_deref().is_some_and(|time| !is_integer(time));
        log.adopt(schema, Scope::Live)?;
        let (player, batch) = (Player::new(&log, true), Batch::default());
        Ok((log, Self { blocks, early, parser: Parser::default(), batch, player, newcomers: Vec::new() }))
    }

    /// Waits for more rows, and says whether there are any. `log` learns of the tasks in them.
    pub fn wait(&mut self, log: &mut Log) -> Result<bool> {
        if let Some(batch) = self.early.pop_front() {
            self.batch = batch;
        } else if !self.blocks.next(&mut self.batch.block).map_err(|error| unreadable(&log.name, error))? {
            return Ok(false);
        }
        self.parser.parse(log, &mut self.batch, false);
        self.newcomers.clear();
        for action in &self.batch.actions {
            let named = match action {
                Action::Switch(_, from, _, to) => [from.0, to.0],
                Action::Wake(_, task) => [task.0, 0],
                _ => continue,
            };
            for pid in named.into_iter().filter(|&pid| pid != 0) {
                log.schema.tasks.entry(pid).or_insert_with(|| {
                    self.newcomers.push(pid);
                    String::new()
                });
            }
        }
        Ok(true)
    }

    /// Whether the rows that were waited for last bring more tasks for the properties to range over.
    pub fn has_more_tasks(&self, log: &Log) -> bool {
        log.lists_tasks && !self.newcomers.is_empty()
    }

    /// Whether `atom` speaks only of those tasks, so that it has never changed.
    pub fn is_fresh(&self, log: &Log, atom: AtomId) -> bool {
        let is_new = |column| matches!(&log.atoms.columns[column], Column::Phase(pid) | Column::Cpu(pid) if self.newcomers.contains(pid));
        log.atoms.entries[atom.index()].test.columns().into_iter().all(is_new)
    }

    /// Plays those rows to `listener`. After a bad line, it has still heard of the rows before.
    pub fn play(&mut self, log: &Log, listener: &mut impl Listener) -> Result<()> {
        if self.has_more_tasks(log) {
            self.player.learn(log);
        }
        let played = self.player.play(log, &self.batch, listener);
        self.player.reach(log, false, listener).and(played)
    }

    /// Tells `listener` that the log has ended.
    pub fn finish(&mut self, log: &Log, listener: &mut impl Listener) -> Result<()> {
        self.player.require_rows(log)?;
        self.player.reach(log, true, listener)
    }

    /// The key of a run, and the tick of its first state.
    pub fn run(&self, number: usize) -> (Option<&str>, i128) {
        (self.player.keys.get(number).map(String::as_str), self.player.position.runs[number].origin)
    }

    /// What has been found out so far.
    pub fn recording(&self, log: &Log) -> Recording {
        Recording::new(log, &self.player, Vec::new())
    }
}
