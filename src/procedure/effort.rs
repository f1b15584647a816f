//! One attempt at one question: its slices of work, its time, and the reply that it ends in.

use std::time::{Duration, Instant};

use super::interface::{Attempt, Procedure, Progress};
use super::known::{Known, Sighting};
use super::notebook::Notebook;
use super::question::{Finding, Question, Solution};
use crate::base::budget::{self, Ticks};
use crate::base::{Error, Result, Stop};

/// A question as it is put to the portfolio.
pub struct Inquiry {
    /// The question.
    pub question: Question,
    /// If only runs of up to so many states are looked for, that number. Finding none then decides nothing.
    pub depth: Option<usize>,
    /// How many states at the end of a run are not shown, and so do not count for that or in the notebook.
    pub unshown: usize,
    /// What has been found out.
    pub notebook: Notebook,
}

impl From<Question> for Inquiry {
    fn from(question: Question) -> Self {
        Self { question, depth: None, unshown: 0, notebook: Notebook::default() }
    }
}

impl Inquiry {
    /// What `progress` comes to in a search of runs of up to `depth` states.
    fn cut_at(&self, depth: usize, progress: Progress) -> Progress {
        let ended = |known| Finding::Undecided(format!("the search ended at depth {depth}"), known);
        let depth = depth.saturating_add(self.unshown);
        let finding = match progress {
            Progress::Open(known) if known.none_up_to >= Some(depth) => {
                ended(Known { none_up_to: Some(depth), ..known })
            }
            Progress::Sighted(Sighting { value: None, trail, .. }) if trail.length() > depth.into() => {
                return Progress::Open(Known::default());
            }
            Progress::Solved(Solution { ref finding, .. }) => match finding {
                Finding::Found(Some(trail)) if trail.length() <= depth.into() => return progress,
                // Another procedure may yet find a shorter one.
                Finding::Found(Some(trail)) if trail.may_be_longer || trail.loop_start.is_some() => {
                    return Progress::Retired;
                }
                Finding::Found(_) | Finding::Proved => ended(Known::clear_to(depth)),
                _ => return progress,
            },
            _ => return progress,
        };
        Progress::Solved(finding.into())
    }
}

/// What became of a question.
#[expect(clippy::large_enum_variant, reason = "there is one for each question, and most are solved")]
pub enum Reply<'a> {
    /// It was answered.
    Solved(Solved<'a>),
    /// It was not.
    Unsolved(Unsolved<'a>),
    /// The input is wrong in a way that bears on this question, as a dead end does on infinite runs.
    Refused(Error),
}

/// An answer, with what gave it.
pub struct Solved<'a> {
    /// The answer.
    pub solution: Solution,
    /// The procedure.
    pub procedure: &'a dyn Procedure,
    /// Its attempt.
    pub attempt: Box<dyn Attempt + 'a>,
    /// What the attempt took.
    pub work: Ticks,
    /// The same in real time.
    pub time: Duration,
    /// The time that the procedure had taken to find the model's states.
    pub exploring: Duration,
}

/// Why a question has no answer.
#[derive(Default)]
pub struct Unsolved<'a> {
    /// The limit that was reached; none if no procedure decides such a question.
    pub stop: Option<Stop>,
    /// The attempt that reached it; none if that was while exploring.
    pub attempt: Option<Box<dyn Attempt + 'a>>,
    /// The longest that an attempt took, with the exploring of its procedure.
    pub time: Duration,
}

/// An attempt, with what it has taken and found so far.
pub(super) struct Effort<'a> {
    procedure: &'a dyn Procedure,
    attempt: Box<dyn Attempt + 'a>,
    work: Ticks,
    pub time: Duration,
}

impl<'a> Effort<'a> {
    pub fn start(procedure: &'a dyn Procedure, question: &Question) -> Option<Self> {
        let attempt = procedure.start(question)?;
        Some(Self { procedure, attempt, work: 0, time: Duration::ZERO })
    }

    /// Does a slice of work, within what is left of `timeout`. What it finds out goes to the notebook of `inquiry`.
    pub fn advance(&mut self, inquiry: &Inquiry, work: Ticks, timeout: Option<Duration>) -> Result<Progress> {
        let start = budget::clock();
        while let Some(left) = work.checked_sub(budget::clock() - start) {
            let progress = self.timed(left, timeout)?;
            match inquiry.depth.into_iter().fold(progress, |progress, depth| inquiry.cut_at(depth, progress)) {
                Progress::Sighted(sighting) => inquiry.notebook.record(sighting),
                progress @ (Progress::Open(known)
                | Progress::Solved(Solution { finding: Finding::Undecided(_, known), .. })) => {
                    // For a bound that is only how far the search has come.
                    let none_up_to = known.none_up_to.filter(|_| inquiry.question.extremum().is_none());
                    let none_up_to = none_up_to.and_then(|states| states.checked_sub(inquiry.unshown));
                    inquiry.notebook.learn(Known { none_up_to, ..known });
                    return Ok(progress);
                }
                progress => return Ok(progress),
            }
        }
        Ok(Progress::Open(Known::default()))
    }

    fn timed(&mut self, work: Ticks, timeout: Option<Duration>) -> Result<Progress> {
        let (clock, started) = (budget::clock(), Instant::now());
        let left = timeout.map(|timeout| timeout.saturating_sub(self.time));
        let progress =
            budget::timed(left, || budget::poll().map_err(Error::from).and_then(|()| self.attempt.advance(work)));
        (self.work, self.time) = (self.work + (budget::clock() - clock), self.time + started.elapsed());
        progress
    }

    /// The reply, if `last` is how its last slice ended, and its procedure has spent that time `exploring`.
    pub fn reply(self, last: Result<Progress>, exploring: Duration) -> Result<Reply<'a>> {
        let Self { procedure, attempt, work, time } = self;
        let stop = match last {
            Ok(Progress::Solved(solution)) => {
                return Ok(Reply::Solved(Solved { solution, procedure, attempt, work, time, exploring }));
            }
            Err(error @ Error::Input(_)) => return Ok(Reply::Refused(error)),
            Err(Error::Stopped(stop)) => stop,
            Err(error) => return Err(error),
            Ok(Progress::Open(_) | Progress::Sighted(_) | Progress::Retired) => Stop::GaveUp,
        };
        Ok(Reply::Unsolved(Unsolved { stop: Some(stop), attempt: Some(attempt), time: time + exploring }))
    }
}

impl<'a> Reply<'a> {
    /// The answer, where having none is an error.
    pub fn solved(self) -> Result<Solved<'a>> {
        match self {
            Self::Solved(solved) => Ok(solved),
            Self::Unsolved(Unsolved { stop: Some(stop), .. }) => Err(stop.into()),
            Self::Unsolved(unsolved) => Err(Error::input(unsolved.reason())),
            Self::Refused(error) => Err(error),
        }
    }
}

impl<'a> Unsolved<'a> {
    /// The reason in words.
    pub fn reason(&self) -> String {
        match (self.stop, &self.attempt) {
            (None, _) => "no procedure decides this on such a model".into(),
            (Some(Stop::GaveUp), None) => "the model has too many states to find them all".into(),
            (Some(stop), None) => format!("{stop} while the model's states were being found"),
            (Some(stop), Some(attempt)) => {
                attempt.obstacle().map_or_else(|| stop.to_string(), |obstacle| format!("{stop}; {obstacle}"))
            }
        }
    }

    /// Adds what another lane has to say. A limit tells more than that a procedure gave up, and one that was still at
    /// work when time ran out more than one that had no room.
    pub(super) fn merge(&mut self, other: Self) {
        self.time = self.time.max(other.time);
        let rank = |stop| match stop {
            Stop::GaveUp => 0,
            Stop::Memory => 1,
            _ => 2,
        };
        if other.stop.map(rank) > self.stop.map(rank) {
            (self.stop, self.attempt) = (other.stop, other.attempt);
        }
    }
}
