//! The lines of a Linux scheduler trace, as the kernel, `trace-cmd report` and `perf script` write them.

use memchr::{memchr_iter, memrchr_iter};

/// What a task is doing. Before its first event, and once it has ended, it does none of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Running = 1,
    Runnable,
    Sleeping,
}

/// A task, as an event names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task<'a> {
    pub pid: u64,
    pub command: &'a [u8],
}

/// What an event means for tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change<'a> {
    /// From one task, which goes on in this phase, to another.
    Switch(Task<'a>, Option<Phase>, Task<'a>),
    Wake(Task<'a>),
    /// Events were lost.
    Loss,
    Nothing,
}

/// A line that matters.
#[derive(Debug, PartialEq, Eq)]
pub enum Line<'a> {
    Event(Event<'a>),
    /// A report of lost events, with no time of its own.
    Loss,
    /// The header of a trace whose oldest events were overwritten.
    Overwritten,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Event<'a> {
    pub cpu: u64,
    pub time: &'a [u8],
    pub name: &'a [u8],
    pub fields: &'a [u8],
}

/// What is left of a line. Each method passes what it reads.
#[derive(Clone, Copy)]
struct Rest<'a>(&'a [u8]);

impl<'a> Rest<'a> {
    #[inline(always)]
    fn many(&mut self, passes: impl Fn(&u8) -> bool) -> &'a [u8] {
        let found;
        (found, self.0) = self.0.split_at(self.0.iter().position(|byte| !passes(byte)).unwrap_or(self.0.len()));
        found
    }

    #[inline(always)]
    fn some(&mut self, passes: impl Fn(&u8) -> bool) -> Option<&'a [u8]> {
        Some(self.many(passes)).filter(|found| !found.is_empty())
    }

    #[inline(always)]
    fn tag<const N: usize>(&mut self, text: &[u8; N]) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(text)?;
        Some(self)
    }

    #[inline(always)]
    fn blanks(&mut self) -> Option<&mut Self> {
        self.some(u8::is_ascii_whitespace).map(|_| self)
    }

    #[inline(always)]
    fn word(&mut self) -> Option<&'a [u8]> {
        self.some(|byte| !byte.is_ascii_whitespace())
    }

    #[inline(always)]
    fn number(&mut self) -> Option<u64> {
        let digits = self.some(u8::is_ascii_digit).filter(|digits| digits.len() < 19)?;
        Some(digits.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0')))
    }

    /// Tries `read`, and passes nothing if that fails.
    #[inline(always)]
    fn maybe<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut copy = *self;
        read(&mut copy).inspect(|_| *self = copy)
    }

    /// A command, which may hold anything, and what `read` makes of the text after it. That starts with `first`.
    #[inline(always)]
    fn command<T>(&mut self, first: u8, read: impl Fn(&mut Self) -> Option<T>) -> Option<(&'a [u8], T)> {
        let text = self.0;
        (0..text.len()).filter(|&at| text[at] == first).find_map(|at| {
            *self = Self(&text[at..]);
            Some((&text[..at], read(self)?))
        })
    }

    #[inline(always)]
    fn time(&mut self) -> Option<&'a [u8]> {
        let text = self.0;
        self.some(u8::is_ascii_digit)?;
        self.tag(b".")?.some(u8::is_ascii_digit)?;
        let time = &text[..text.len() - self.0.len()];
        self.tag(b":")?.blanks().map(|_| time)
    }

    /// `:7 [120]`.
    fn pid_and_priority(&mut self) -> Option<u64> {
        let pid = self.tag(b":")?.number()?;
        self.tag(b" [")?.tag(b"-");
        self.number()?;
        self.tag(b"]").map(|_| pid)
    }
}

impl<'a> Line<'a> {
    /// What `line` is, unless it is to be passed over.
    #[inline]
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let event = memchr_iter(b'[', line).find_map(|at| Event::parse(Rest(&line[at + 1..])));
        event.map(Self::Event).or_else(|| Self::remark(line))
    }

    fn remark(line: &[u8]) -> Option<Self> {
        let mut rest = Rest(line.trim_ascii_start());
        if rest.tag(b"CPU:").is_some() {
            rest.number()?;
            let is_lost = rest.tag(b" [")?.tag(b"LOST ").is_some();
            rest.maybe(|it| it.number().and(it.tag(b" ")).map(drop));
            rest.tag(b"EVENTS")?;
            return if is_lost { rest.tag(b"]") } else { rest.tag(b" DROPPED]") }.map(|_| Self::Loss);
        }
        rest.some(|&byte| byte == b'#')?;
        if rest.tag(b" CPU ").is_some() {
            return rest.number().and(rest.tag(b" buffer started")).map(|_| Self::Loss);
        }
        let kept = rest.blanks()?.tag(b"entries-in-buffer/entries-written: ")?.number()?;
        (kept < rest.tag(b"/")?.number()?).then_some(Self::Overwritten)
    }
}

impl<'a> Event<'a> {
    /// The event that `rest` is, which follows a `[`.
    #[inline]
    fn parse(mut rest: Rest<'a>) -> Option<Self> {
        let cpu = rest.number()?;
        rest.tag(b"]")?.blanks()?;
        let time = rest.maybe(Rest::time).or_else(|| rest.word().and(rest.blanks())?.time())?;
        rest.maybe(|it| it.number().and(it.blanks()).map(drop));
        rest.tag(b"sched:");
        let name = rest.many(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        rest.tag(b":");
        Some(Self { cpu, time, name, fields: rest.0.trim_ascii() })
    }

    /// None if it is a switch or a wake-up in an unknown form.
    #[inline]
    pub fn change(&self) -> Option<Change<'a>> {
        let fields = Rest(self.fields);
        match self.name {
            b"sched_switch" => named_switch(fields).or_else(|| short_switch(fields)),
            b"sched_waking" | b"sched_wakeup" | b"sched_wakeup_new" => {
                named_task(fields).or_else(|| short_task(self.fields)).map(Change::Wake)
            }
            b"PERF_RECORD_LOST" => Some(Change::Loss),
            _ => Some(Change::Nothing),
        }
    }
}

/// A switch or a wake-up in short, whatever its dialect, and any other event as it is written.
impl std::fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = String::from_utf8_lossy;
        let named = |task: Task| format!("{}:{}", text(task.command), task.pid);
        match self.change() {
            Some(Change::Switch(from, phase, to)) => {
                let verb = match phase {
                    _ if from.pid == 0 => "",
                    Some(Phase::Sleeping) => " sleeps",
                    Some(_) => " is preempted",
                    None => " ends",
                };
                write!(f, "{}{verb} ==> {}", named(from), named(to))
            }
            Some(Change::Wake(task)) => write!(f, "{} wakes", named(task)),
            _ => write!(f, "{}: {}", text(self.name), text(self.fields)),
        }
    }
}

#[inline]
fn named_switch(mut rest: Rest) -> Option<Change> {
    let (command, (pid, state)) = rest.tag(b"prev_comm=")?.command(b' ', |it| {
        let pid = it.tag(b" prev_pid=")?.number()?;
        it.tag(b" prev_prio=")?.word()?;
        let state = it.tag(b" prev_state=")?.word()?;
        it.tag(b" ==>");
        it.tag(b" next_comm=").map(|_| (pid, state))
    })?;
    let (next_command, next_pid) = rest.command(b' ', |it| {
        let pid = it.tag(b" next_pid=")?.number()?;
        it.tag(b" next_prio=").map(|_| pid)
    })?;
    Some(Change::Switch(Task { pid, command }, phase(state), Task { pid: next_pid, command: next_command }))
}

fn short_switch(mut rest: Rest) -> Option<Change> {
    let (command, (pid, state)) = rest.command(b':', |it| {
        let (pid, state) = (it.pid_and_priority()?, it.tag(b" ")?.word()?);
        it.tag(b" ==> ").map(|_| (pid, state))
    })?;
    Some(Change::Switch(Task { pid, command }, phase(state), short_task(rest.0)?))
}

#[inline]
fn named_task(mut rest: Rest) -> Option<Task> {
    let (command, pid) = rest.tag(b"comm=")?.command(b' ', |it| {
        let pid = it.tag(b" pid=")?.number()?;
        it.tag(b" prio=").map(|_| pid)
    })?;
    Some(Task { pid, command })
}

fn short_task(text: &[u8]) -> Option<Task<'_>> {
    memrchr_iter(b':', text)
        .find_map(|at| Some(Task { pid: Rest(&text[at..]).pid_and_priority()?, command: &text[..at] }))
}

/// What a task does that is switched out in `state`.
fn phase(state: &[u8]) -> Option<Phase> {
    let mut rest = Rest(state);
    match (state, rest.number().filter(|_| rest.0.is_empty())) {
        (b"R" | b"R+", _) => Some(Phase::Runnable),
        (_, Some(number)) if number.is_multiple_of(256) => Some(Phase::Runnable),
        (b"X" | b"x" | b"Z", _) | (_, Some(16 | 32 | 64)) => None,
        _ => Some(Phase::Sleeping),
    }
}
