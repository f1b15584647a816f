//! The one place where questions meet procedures. Which procedure answers, and with which run, is decided by counted
//! work, so it is the same on every machine and with any number of threads.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::contest::{Contest, Member, Record};
use super::effort::{Effort, Inquiry, Reply, Solved, Unsolved};
use super::interface::{Procedure, Progress};
use super::question::{Finding, Question};
use super::session::lock;
use super::shares::{Census, Role, referee};
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{Error, Result};

/// The procedures for one model. They race until one has shown that it decides everything best, and then it works alone.
pub struct Portfolio<'p> {
    members: Vec<Member<'p>>,
    census: Arc<Census>,
    timeout: Option<Duration>,
    /// The index of the member that has taken over.
    winner: OnceLock<usize>,
}

impl<'p> Portfolio<'p> {
    /// `timeout` is for each attempt, and for each procedure's exploring.
    pub fn new(
        procedures: Vec<(Role, Box<dyn Procedure + 'p>)>,
        census: Arc<Census>,
        timeout: Option<Duration>,
    ) -> Self {
        let member = |(role, procedure): (Role, _)| Member {
            procedure,
            role,
            record: Mutex::new(Record::joining_after(role.delay())),
        };
        Self { members: procedures.into_iter().map(member).collect(), census, timeout, winner: OnceLock::new() }
    }

    /// The procedure that has taken over. It has met any fault in the model's steps.
    pub fn winner(&self) -> Option<&dyn Procedure> {
        self.winner.get().map(|&index| &*self.members[index].procedure)
    }

    /// Lets the procedures race on `questions`. Those that are open when one takes over get no reply yet: they are for
    /// [`Self::finish`]. A fault of the model is an error. Until there is a winner, only one thread may call this.
    pub fn race(&self, questions: &[&Inquiry]) -> Result<Vec<Option<Reply<'_>>>> {
        questions.iter().for_each(|inquiry| inquiry.notebook.follow(&self.census));
        if self.winner().is_some() {
            return Ok(questions.iter().map(|_| None).collect());
        }
        let suits =
            |&index: &usize| questions.iter().any(|it| self.members[index].procedure.start(&it.question).is_some());
        let mut heats = vec![Vec::from_iter((0..self.members.len()).filter(suits))];
        let first = heats[0].iter().copied().find(|&lane| self.members[lane].role == Role::First);
        heats.extend(first.filter(|_| heats[0].len() > 1).map(|lane| vec![lane]));
        let mut is_trial = heats.len() > 1;
        let mut replies = Vec::from_iter(questions.iter().map(|_| Reply::Unsolved(Unsolved::default())));
        let open = |replies: &[Reply]| {
            Vec::from_iter((0..replies.len()).filter(|&it| matches!(replies[it], Reply::Unsolved(_))))
        };
        while let (Some(lanes), open @ [_, ..], None) = (heats.pop(), &open(&replies)[..], self.winner()) {
            let (members, start) = (Vec::from_iter(lanes.iter().map(|&index| &self.members[index])), budget::clock());
            let inquiries = Vec::from_iter(open.iter().map(|&it| questions[it]));
            let (roles, asked) = (members.iter().map(|it| it.role), inquiries.iter().map(|it| &it.question));
            let referee = referee(roles.collect(), &Vec::from_iter(asked), self.census.clone());
            let was_trial = std::mem::take(&mut is_trial);
            let work = if was_trial { tuning().first_trial } else { Ticks::MAX };
            let contest = || Contest::run(&members, &inquiries, referee, self.timeout);
            let Some(standings) = budget::within(work, contest)? else { continue };
            if was_trial && budget::poll().is_err() {
                heats.clear();
            }
            for (&question, reply) in open.iter().zip(standings.replies) {
                match (&mut replies[question], reply) {
                    (Reply::Unsolved(before), Reply::Unsolved(more)) => before.merge(more),
                    (before, reply) => *before = reply,
                }
            }
            members.iter().for_each(|member| lock(&member.record).wait(budget::clock() - start));
            standings.winner.into_iter().for_each(|lane| _ = self.winner.set(lanes[lane]));
            // Another may have held the memory that it needed, so it gets a turn on its own.
            for lane in standings.crowded_out {
                lock(&members[lane].record).stop = None;
                heats.push(vec![lanes[lane]]);
            }
        }
        let Some(&winner) = self.winner.get() else { return Ok(replies.into_iter().map(Some).collect()) };
        (0..self.members.len())
            .filter(|&index| index != winner)
            .for_each(|index| self.members[index].procedure.release());
        let open = Vec::from_iter(open(&replies).into_iter().map(|index| &questions[index].question));
        // A limit that stops this stops each attempt as well.
        _ = budget::stopped(self.members[winner].procedure.prepare(&open))?;
        Ok(replies.into_iter().map(|reply| Some(reply).filter(|reply| !matches!(reply, Reply::Unsolved(_)))).collect())
    }

    /// The `reply` that [`Self::race`] gave to `inquiry`, or else the winner's.
    pub fn finish<'a>(&'a self, inquiry: &Inquiry, reply: Option<Reply<'a>>) -> Result<Reply<'a>> {
        if let Some(reply) = reply {
            return Ok(reply);
        }
        let effort = self.winner().and_then(|winner| Effort::start(winner, &inquiry.question));
        let mut effort = effort.ok_or_else(|| Error::internal("the procedure that took over declines a question"))?;
        let progress = effort.advance(inquiry, Ticks::MAX, self.timeout);
        effort.reply(progress, self.winner.get().map_or(Duration::ZERO, |&it| lock(&self.members[it].record).time))
    }

    /// The reply to one question.
    pub fn ask(&self, question: &Question) -> Result<Reply<'_>> {
        let inquiry = &question.clone().into();
        self.finish(inquiry, self.race(&[inquiry])?.pop().flatten())
    }

    /// The finding on `question`, which differs from one that was `solved` only in its formula. None if it has no answer.
    pub fn follow_up(&self, solved: &mut Solved, question: &Question) -> Result<Option<Finding>> {
        let is_winners = self.winner().is_some_and(|winner| std::ptr::addr_eq(winner, solved.procedure));
        if is_winners && solved.attempt.retarget(question) {
            // The way that suited the one formula mostly suits the other, but it may not.
            let work = solved.work + tuning().warning_work + solved.procedure.simple_work();
            match budget::within(work, || solved.attempt.advance(Ticks::MAX)) {
                Ok(Some(Progress::Solved(solution))) => return Ok(Some(solution.finding)),
                Err(error @ Error::Internal(_)) => return Err(error),
                Err(_) => return Ok(None),
                Ok(_) => {}
            }
        }
        Ok(if let Reply::Solved(solved) = self.ask(question)? { Some(solved.solution.finding) } else { None })
    }
}
