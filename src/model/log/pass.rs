//! Reading a log: its start when it is opened, all of it for a check, and a part again to show that.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::ops::Range;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::blocks::{BYTES_PER_TICK, Blocks, Framing, Input, lines, unreadable};
use super::definition::{Log, Schema, Scope, pid_in};
use super::events::Line;
use super::json_lines::leaves;
use super::options::{LogFormat, LogOptions};
use super::playback::{Listener, Visit};
use super::player::{Checkpoint, Player};
use super::rows::{Batch, Parser};
use super::separated::{Separated, find_header};
use crate::base::budget::{self, threads, tuning};
use crate::base::duration::UNITS_HELP;
use crate::base::{Error, Result, Warning};
use crate::logic::Property;

/// What one pass has found out, besides what its listener heard.
pub struct Recording {
    /// The rows, whether they last or not.
    pub rows: u64,
    /// For each run, its key if the log has one, the tick of its first state, and the number of its states.
    pub runs: Vec<(Option<String>, i128, u64)>,
    /// The last command of each task.
    pub commands: BTreeMap<u64, String>,
    pub warnings: Vec<Warning>,
    /// Places from which a replay can start, in order.
    checkpoints: Vec<Checkpoint>,
}

impl Recording {
    pub(super) fn new(log: &Log, player: &Player, checkpoints: Vec<Checkpoint>) -> Self {
        let runs = player.position.runs.iter().enumerate();
        let runs = runs.map(|(number, run)| (player.keys.get(number).cloned(), run.origin, run.at)).collect();
        Self { rows: player.rows, runs, commands: player.schema().tasks, warnings: player.warnings(log), checkpoints }
    }

    /// The command of the task that the outermost loop over tasks around `property` is at.
    pub fn command_in(&self, property: &Property) -> Option<String> {
        property.bindings.iter().find_map(|(_, value)| self.commands.get(&pid_in(value)?.parse().ok()?)).cloned()
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} rows", self.rows)
    }
}

/// A listener for a pass that only looks at the rows.
impl Listener for () {}

impl Log {
    /// The log in `reader`, of which `scope` is looked at now.
    pub fn open(
        name: &str,
        reader: impl Read + Seek + Send + 'static,
        format: LogFormat,
        options: &LogOptions,
        scope: Scope,
    ) -> Result<Self> {
        let input = Input::new(reader).map_err(|error| unreadable(name, error))?;
        let mut log = Self::begin(
            name,
            &mut Blocks::new(input.clone(), 0, Framing::default(), tuning().log_block),
            format,
            options,
        )?;
        // A header tells all that there is to know of a table without times.
        let is_known = log.framing.delimiter.is_some() && log.time.is_none();
        let is_partial = scope == Scope::Start && input.length > log.start.0 + tuning().log_start;
        let (limit, scope) = if is_partial || is_known {
            (log.start.0 + 1 + if is_known { 0 } else { tuning().log_start }, Scope::Start)
        } else {
            (u64::MAX, Scope::Whole)
        };
        log.input = Some(input);
        let player = threads::limited(None, || log.play(limit, &mut ()))?.0;
        if scope == Scope::Whole || player.position.offset >= log.size() {
            player.require_rows(&log)?;
        }
        log.adopt(player.schema(), if is_known { Scope::Whole } else { scope })?;
        Ok(log)
    }

    /// Reads what comes before the rows.
    pub(super) fn begin(
        name: &str,
        blocks: &mut Blocks<impl Read>,
        format: LogFormat,
        options: &LogOptions,
    ) -> Result<Self> {
        if format == LogFormat::Ftrace && (options.time.is_some() || options.by.is_some() || options.hold) {
            return Err(Error::input(
                "a scheduler trace has its own times and one run, so it takes no --time, --by or --hold",
            ));
        }
        if options.tick.is_some_and(|tick| tick.is_zero() || tick.as_nanos() > i64::MAX as u128) {
            return Err(Error::input("a tick lasts from 1ns to 292 years"));
        }
        let failed = |error| unreadable(name, error);
        let (is_wide, has_returns) = blocks
            .peek(|text, is_whole| {
                let end = text.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
                let after = end.and_then(|end| text[end..].iter().find(|&&byte| byte != b'\r'));
                let is_wide = matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..]);
                let mark = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
                (after.is_some() || is_whole).then(|| (mark, (is_wide, end.is_some() && after != Some(&b'\n'))))
            })
            .map_err(failed)?;
        if is_wide {
            return Err(Error::input(format!("`{name}` is UTF-16 text")).with_help("save it as UTF-8"));
        } else if has_returns {
            blocks.break_at_returns();
        }
        let (mut header, mut line) = (Vec::new(), 1);
        if let LogFormat::Csv | LogFormat::Tsv = format {
            let delimiters = if format == LogFormat::Csv { &b"\t;,"[..] } else { b"\t" };
            let (delimiter, bytes, text) = blocks
                .peek(|text, is_whole| {
                    let (delimiter, bytes) = find_header(text, is_whole, delimiters)?;
                    Some((bytes.end, (delimiter, bytes.clone(), text[..bytes.end].to_vec())))
                })
                .map_err(failed)?;
            let (title, names) = text.split_at(bytes.start);
            header = Separated::new(delimiter)
                .header(names)
                .map_err(|fault| fault.error(name, names, 1 + lines(title) as u64))?;
            (blocks.framing.delimiter, line) = (Some(delimiter), 1 + lines(&text) as u64);
        }
        let mut log = Self {
            name: name.into(),
            input: None,
            format,
            options: options.clone(),
            framing: blocks.framing,
            header,
            start: (blocks.offset(), line),
            // So far, any key of JSON may come.
            scope: Scope::Live,
            schema: Schema::default(),
            clock: None,
            atoms: Default::default(),
            time: None,
            key: None,
            words: Default::default(),
            lists_tasks: false,
        };
        log.find_columns().map(|()| log)
    }

    /// Finds the columns that the options name.
    fn find_columns(&mut self) -> Result<()> {
        let (time, by) = (self.time_column().map(|(name, _)| name.to_owned()), self.options.by.clone());
        let mut find = |option: &str, name: String| {
            let help = name.contains(':').then_some(UNITS_HELP);
            self.column(&name, |message| Error::input(format!("{option}: {message}")))
                .map_err(|it| it.with_any_help(help))
        };
        (self.time, self.key) =
            (time.map(|it| find("--time", it)).transpose()?, by.map(|it| find("--by", it)).transpose()?);
        Ok(())
    }

    /// Takes `schema` as that of the log.
    pub(super) fn adopt(&mut self, schema: Schema, scope: Scope) -> Result<()> {
        (self.schema, self.scope) = (schema, scope);
        self.find_columns()?;
        self.clock = self.choose_clock()?;
        Ok(())
    }

    /// How many bytes it has.
    fn size(&self) -> u64 {
        self.input.as_ref().map_or(0, |input| input.length)
    }

    /// The work of one pass.
    pub fn work(&self) -> usize {
        self.size() as usize / BYTES_PER_TICK
    }

    fn input(&self, offset: u64) -> Result<Input> {
        Ok(self.input.as_ref().ok_or_else(|| Error::internal("a live log cannot be read again"))?.at(offset))
    }

    /// Plays all of it to `listener`.
    pub fn pass(&self, listener: &mut (impl Listener + Send)) -> Result<Recording> {
        let (mut player, checkpoints) = self.play(u64::MAX, listener)?;
        player.require_rows(self)?;
        player.reach(self, true, listener)?;
        Ok(Recording::new(self, &player, checkpoints))
    }

    /// Plays the blocks that start before the offset `limit`. Each thread reads a block, parses it, and then plays
    /// those that are due, unless another thread is doing so.
    fn play<L: Listener + Send>(&self, limit: u64, listener: &mut L) -> Result<(Player, Vec<Checkpoint>)> {
        let blocks =
            Mutex::new((Blocks::new(self.input(self.start.0)?, self.start.0, self.framing, tuning().log_block), 0));
        let player = Player::new(self, false);
        let checkpoints = Checkpoints { kept: vec![player.position.clone()], stride: 1, bytes: 0 };
        let workers = 1 + threads::spare()
            .min(tuning().log_threads - 1)
            .min((self.size().min(limit) / tuning().log_block as u64) as usize);
        let spare = Vec::from_iter((0..4 * workers).map(|_| Batch::default()));
        let queue = Mutex::new(Queue {
            stage: Some((player, checkpoints, listener)),
            parsed: BTreeMap::new(),
            due: 0,
            spare,
            error: None,
        });
        let freed = Condvar::new();
        let work = |parser: &mut Parser| -> Result<()> {
            loop {
                let waiting = freed.wait_while(lock(&queue), |it| it.spare.is_empty() && it.error.is_none());
                let mut waiting = waiting.unwrap_or_else(PoisonError::into_inner);
                let Some(mut batch) = waiting.spare.pop().filter(|_| waiting.error.is_none()) else { return Ok(()) };
                drop(waiting);
                let number = {
                    let (blocks, count) = &mut *lock(&blocks);
                    if blocks.offset() >= limit
                        || !blocks.next(&mut batch.block).map_err(|it| unreadable(&self.name, it))?
                    {
                        return Ok(());
                    }
                    std::mem::replace(count, *count + 1)
                };
                parser.parse(self, &mut batch, true);
                let mut shared = lock(&queue);
                shared.parsed.insert(number, batch);
                while shared.parsed.contains_key(&shared.due)
                    && let Some((mut player, mut checkpoints, listener)) = shared.stage.take()
                    && let Some((number, batch)) = shared.parsed.pop_first()
                {
                    drop(shared);
                    player.play(self, &batch, listener)?;
                    checkpoints.offer(number + 1, &player.position);
                    shared = lock(&queue);
                    (shared.stage, shared.due) = (Some((player, checkpoints, listener)), number + 1);
                    shared.spare.push(batch);
                    freed.notify_all();
                }
            }
        };
        let mut parsers = Vec::from_iter((0..workers).map(|_| Parser::default()));
        threads::share(
            workers,
            &mut parsers,
            || (),
            |parser, _| {
                // The others must not wait for ever, whatever ends this one.
                let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(parser)));
                if let Err(error) = result.unwrap_or_else(|_| Err(Error::internal("the program panicked"))) {
                    lock(&queue).error.get_or_insert(error);
                    freed.notify_all();
                }
            },
        );
        let Queue { stage, error, .. } = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        let (player, checkpoints, _) = error.map_or(stage.ok_or_else(|| Error::internal("a pass was lost")), Err)?;
        Ok((player, checkpoints.kept))
    }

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

    /// Plays each row from where `player` is, on this thread, while `listener` `wants_more`.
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
            parser.parse(self, &mut batch, false);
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

/// What the threads of a pass share.
struct Queue<'a, L> {
    /// None while a thread is playing.
    stage: Option<(Player, Checkpoints, &'a mut L)>,
    /// The batches that wait to be played, by their numbers, and the number of the next.
    parsed: BTreeMap<u64, Batch>,
    due: u64,
    spare: Vec<Batch>,
    error: Option<Error>,
}

/// Evenly spaced positions, which are thinned out whenever they outgrow their share of memory.
struct Checkpoints {
    kept: Vec<Checkpoint>,
    /// How many blocks lie between two.
    stride: u64,
    bytes: usize,
}

impl Checkpoints {
    /// Offers the `position` after so many `blocks`.
    fn offer(&mut self, blocks: u64, position: &Checkpoint) {
        let size = |it: &Checkpoint| {
            size_of::<Checkpoint>() + it.runs.len() * it.runs.first().map_or(0, super::playback::Playback::size)
        };
        if !blocks.is_multiple_of(self.stride) || size(position) > tuning().log_checkpoints / 2 {
            return;
        }
        self.kept.push(position.clone());
        self.bytes += size(position);
        if self.bytes > tuning().log_checkpoints {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            (self.stride, self.bytes) = (2 * self.stride, self.kept.iter().map(size).sum());
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
