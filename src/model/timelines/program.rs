//! SMV text in the making, and the timers that relate one event to another. An event is a test of a tick.
//!
//! A timer for a deadline may run fast. That allows no more plans, as it is only ever against the run. But the set of
//! reachable states then has one side to describe where it had two, and its BDD is far smaller.

use super::domain::Bounds;
use crate::base::{Error, Result, Span, budget};

const MAX_TIMERS: usize = 2_000;

/// An event, and the fewest ticks from one time that it happens to the next.
#[derive(Clone, Copy)]
pub struct Spaced<'a>(pub &'a str, pub u32);

/// The sections that watch some rules. Each name that they declare has a `$`, as none of the user's can.
pub struct Program {
    pub text: String,
    /// What holds in each tick of a plan.
    pub always: Vec<String>,
    /// What holds in the last.
    pub finally: Vec<String>,
    /// The names of the variables so far.
    pub timers: Vec<String>,
    /// The name of the rule that is being lowered.
    pub rule: Span,
}

impl Program {
    pub fn new(rule: Span) -> Self {
        Self { text: String::new(), always: Vec::new(), finally: Vec::new(), timers: Vec::new(), rule }
    }

    /// A new variable with the values up to `most`.
    pub fn variable(&mut self, most: u32) -> Result<String> {
        budget::tick(100)?;
        if self.timers.len() == MAX_TIMERS {
            let message = format!("with `{}`, the rules need more than {MAX_TIMERS} timers", self.rule.text());
            let help = "a gap with both bounds takes a timer for each stretch that can end within the lower one";
            return Err(Error::at(&self.rule, message).with_help(help));
        }
        let name = format!("timer${}", self.timers.len());
        self.text += &format!("VAR {name} : 0..{most};\n");
        self.timers.push(name.clone());
        Ok(name)
    }

    /// One that starts at 0. Its next value is given by the `cases` for its name, and is 0 where none applies.
    fn timer(&mut self, most: u32, cases: impl FnOnce(&str) -> String) -> Result<String> {
        let name = self.variable(most)?;
        self.text += &format!("ASSIGN init({name}) := 0; next({name}) := case {} TRUE: 0; esac;\n", cases(&name));
        Ok(name)
    }

    /// The same, but that the `cases` only put a condition on the next value, which they get too.
    fn loose_timer(&mut self, most: u32, cases: impl FnOnce(&str, &str) -> String) -> Result<String> {
        let name = self.variable(most)?;
        let next = format!("next({name})");
        self.text += &format!("ASSIGN init({name}) := 0; TRANS case {} TRUE: {next} = 0; esac\n", cases(&name, &next));
        Ok(name)
    }

    /// One that `event` sets to `ticks`, and that then runs down.
    fn countdown(&mut self, event: &str, ticks: u32, reset: &str) -> Result<String> {
        self.timer(ticks, |left| format!("{reset}: 0; {event}: {ticks}; {left} > 0: {left} - 1;"))
    }

    /// `event` so many `ticks` later, and the test that none is on its way. A timer carries one at a time, so it hands
    /// each on to the next timer before another can come.
    fn delayed(&mut self, Spaced(event, spacing): Spaced, mut ticks: u32, reset: &str) -> Result<(String, String)> {
        let (mut event, mut is_idle) = (format!("({event})"), String::from("TRUE"));
        while ticks > 0 {
            let left = self.countdown(&event, ticks.min(spacing), reset)?;
            is_idle += &format!(" & !{event} & {left} <= 1");
            (event, ticks) = (format!("({left} = 1)"), ticks.saturating_sub(spacing));
        }
        Ok((event, is_idle))
    }

    /// A test that can hold just if `event` happened some number of ticks ago that is within `bounds`, with no `reset`
    /// from then until the tick before this one. It is for demanding, as it may also fail then.
    pub fn once(&mut self, event: Spaced, Bounds { least, most }: Bounds, reset: &str) -> Result<String> {
        let Some(most) = most else {
            // Only the earliest matters.
            let (event, top) = (event.0, least.max(1));
            let cases =
                |since: &str| format!("{reset}: 0; {since} = {top}: {top}; {since} > 0 | {event}: {since} + 1;");
            let since = self.timer(top, cases)?;
            return Ok(if least == 0 { format!("({event} | {since} = 1)") } else { format!("({since} = {top})") });
        };
        let (event, _) = self.delayed(event, least, reset)?;
        if most == least {
            return Ok(event);
        }
        let cases =
            |left: &str, next: &str| format!("{reset}: {next} = 0; {event}: TRUE; {left} > 0: {next} < {left};");
        Ok(format!("({event} | {} > 0)", self.loose_timer(most - least, cases)?))
    }

    /// Demands that each `event` be followed by a `goal`, after a number of ticks that is within `bounds`.
    pub fn follow(&mut self, event: Spaced, goal: &str, Bounds { least, most }: Bounds) -> Result<()> {
        // With no deadline only the latest matters, so it may take the timer from any other.
        let (open, is_idle) = self.delayed(Spaced(event.0, most.map_or(u32::MAX, |_| event.1)), least, "FALSE")?;
        self.finally.push(is_idle);
        let left = match most.map(|most| most - least) {
            Some(0) => {
                self.always.push(format!("{open} -> {goal}"));
                return Ok(());
            }
            // Of those that are open, the earliest has the deadline. There is no step past it.
            Some(ticks) => self.loose_timer(ticks, |left, next| {
                format!("{goal}: {next} = 0; {left} > 0: {next} > 0 & {next} < {left}; {open}: {next} > 0;")
            })?,
            None => self.timer(1, |left| format!("{goal}: 0; {left} = 1 | {open}: 1;"))?,
        };
        self.finally.push(format!("{open} | {left} > 0 -> {goal}"));
        Ok(())
    }

    /// Demands that `barred` not happen in so many `ticks` from each `event` on.
    pub fn bar(&mut self, event: &str, barred: &str, ticks: u32) -> Result<()> {
        if ticks > 0 {
            self.always.push(format!("{event} -> !{barred}"));
        }
        if ticks > 1 {
            let left = self.countdown(event, ticks - 1, "FALSE")?;
            self.always.push(format!("{left} > 0 -> !{barred}"));
        }
        Ok(())
    }
}
