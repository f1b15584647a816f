//! Timelines and rules as SMV. A state is a tick: it has each timeline's value, and the age of its stretch. An input of
//! the step that leaves it says whether the stretch ends.
//!
//! An age may drift where that can only be against the run, for the reason that timers may: up once it has passed each
//! lower bound, and down once it has passed each upper one.

use super::domain::{Activity, Bounds, Domain, Lead, Relation, Rule, Timeline};
use super::program::{Program, Spaced};
use crate::base::{HashMap, Result, Span, budget};

/// The test that a run is a plan, if each stretch ends with this tick.
pub const IS_PLAN: &str = "plan$ends";
/// The tests of a variable that nothing else depends on. It can mark any one tick of a run.
pub const BEFORE_MARK: &str = "before$mark";
pub const AT_MARK: &str = "at$mark";
/// With the index of a timeline, its age and its input.
pub const AGE: &str = "age$";
const ENDS: &str = "ends$";

/// A system, and its variables in an order that suits BDDs: each timer right below the timelines that it relates.
pub struct Lowered {
    pub smv: String,
    pub order: String,
}

/// The system of `domain`, with only the timelines and the rules that have these indices.
pub fn lowered(domain: &Domain, timelines: &[usize], rules: &[usize]) -> Result<Lowered> {
    let program = Program::new(domain.timelines[0].name.clone());
    let mut lowering = Lowering { domain, program, ages: HashMap::default(), homes: Vec::new() };
    rules.iter().try_for_each(|&index| lowering.rule(&domain.rules[index]))?;
    let (mut text, mut order) = (String::new(), String::from("mark$"));
    for &index in timelines {
        text += &lowering.timeline(index)?;
        order += &format!(" {} {ENDS}{index} {AGE}{index}", domain.timelines[index].name.text());
        let timers = lowering.program.timers.iter().zip(&lowering.homes);
        order.extend(timers.filter(|(_, home)| **home == index).map(|(timer, _)| format!(" {timer}")));
    }
    let Program { text: timers, always, finally, .. } = lowering.program;
    let steps = String::from_iter(always.iter().map(|test| format!("TRANS {test}\n")));
    let is_plan =
        Vec::from_iter(finally.iter().chain(&always).map(|test| format!("({})", as_all_end(test)))).join(" & ");
    let smv = format!(
        "MODULE \"main\"\n{text}{timers}{steps}\
         VAR mark$ : 0..2;\n\
         ASSIGN init(mark$) := {{0, 1}}; next(mark$) := mark$ = 0 ? {{0, 1}} : 2;\n\
         DEFINE {BEFORE_MARK} := mark$ = 0; {AT_MARK} := mark$ = 1; {IS_PLAN} := {is_plan};\n\
         INVARSPEC NAME no_plan := !{IS_PLAN}\n"
    );
    Ok(Lowered { smv, order })
}

/// `test`, in a tick with which every stretch ends.
fn as_all_end(test: &str) -> String {
    Vec::from_iter(test.split(ENDS).map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()))).join("TRUE")
}

/// In quotes, no word of SMV is reserved. `main` and `starts` are in quotes too, or they would be other names than the user's.
fn quoted(name: &Span) -> String {
    format!("\"{}\"", name.text())
}

fn set(timeline: &Timeline, values: &[usize]) -> String {
    format!("{{{}}}", Vec::from_iter(values.iter().map(|&value| quoted(&timeline.values[value].name))).join(", "))
}

/// The tests of a tick that speak of one side of a rule.
struct Side {
    activity: Activity,
    /// It is in a stretch that the rule is about.
    holds: String,
    /// It is the first tick of one, or the last.
    starts: String,
    ends: String,
    /// It is the last tick of any stretch of the timeline.
    changes: String,
    spacing: u32,
}

struct Lowering<'a> {
    domain: &'a Domain,
    program: Program,
    /// The greatest lower bound and the greatest upper bound that the rules put on the age of a stretch.
    ages: HashMap<Activity, [u32; 2]>,
    /// For each timer, the later of the timelines that it relates.
    homes: Vec<usize>,
}

impl Lowering<'_> {
    fn timeline(&mut self, index: usize) -> Result<String> {
        let timeline = &self.domain.timelines[index];
        let (name, age, ends) = (quoted(&timeline.name), format!("{AGE}{index}"), format!("{ENDS}{index}"));
        let (mut successors, mut ageing, mut stops, mut oldest) = (String::new(), String::new(), String::new(), 1);
        for (value, it) in timeline.values.iter().enumerate() {
            budget::tick(50 + 10 * it.successors.len())?;
            let (holds, Bounds { least, most }) = (format!("{name} = {}", quoted(&it.name)), it.duration.shifted(-1));
            match &it.successors[..] {
                [] => stops += &format!("TRANS {holds} -> !{ends}\n"),
                next => successors += &format!("{holds}: {}; ", set(timeline, next)),
            }
            self.program.always.push(format!("{holds} & {ends} -> {age} >= {least}"));
            let [lower, upper] = self.ages.get(&Activity { timeline: index, value }).copied().unwrap_or_default();
            let lower = lower.max(least);
            let top = most.unwrap_or(lower.max(upper + 1));
            ageing += &match most {
                Some(_) => format!("{holds} & ({age} + 1 >= {lower} | {age} >= {top}): next({age}) > {age}"),
                None => format!("{holds} & {age} >= {upper}: next({age}) > {upper} & next({age}) <= {age} + 1"),
            };
            ageing += &format!(" & next({age}) <= {top}; ");
            oldest = oldest.max(top);
        }
        self.program.finally.push(format!("{name} in {}", set(timeline, &timeline.last)));
        let (all, first) = (set(timeline, &Vec::from_iter(0..timeline.values.len())), set(timeline, &timeline.first));
        Ok(format!(
            "VAR {name} : {all}; {age} : 0..{oldest}; IVAR {ends} : boolean;\n\
             DEFINE {name}.\"starts\" := {age} = 0;\n\
             ASSIGN init({name}) := {first}; next({name}) := case !{ends}: {name}; {successors}TRUE: {name}; esac;\n\
             init({age}) := 0;\n\
             TRANS case {ends}: next({age}) = 0; {ageing}TRUE: next({age}) = {age} + 1; esac\n\
             {stops}"
        ))
    }

    /// The stretches of `activity` for which `choice` holds.
    fn side(&self, activity: Activity, choice: &str) -> Result<Side> {
        let timeline = &self.domain.timelines[activity.timeline];
        let (name, value) = (quoted(&timeline.name), quoted(&timeline.values[activity.value].name));
        let holds = format!("({name} = {value} & {choice})");
        let (changes, spacing) = (format!("{ENDS}{}", activity.timeline), timeline.spacing(activity.value)?);
        let (starts, ends) = (format!("({holds} & {name}.\"starts\")"), format!("({holds} & {changes})"));
        Ok(Side { activity, holds, starts, ends, changes, spacing })
    }

    /// The test that a stretch of `side` has had a number of ticks before this one that is within `bounds`.
    fn aged(&mut self, side: &Side, Bounds { least, most }: Bounds) -> String {
        let [lower, upper] = self.ages.entry(side.activity).or_default();
        (*lower, *upper) = (least.max(*lower), most.unwrap_or(0).max(*upper));
        let age = format!("{AGE}{}", side.activity.timeline);
        let upper = most.map_or_else(String::new, |most| format!(" & {age} <= {most}"));
        format!("({} & {age} >= {least}{upper})", side.holds)
    }

    fn rule(&mut self, rule: &Rule) -> Result<()> {
        self.program.rule = rule.name.clone();
        let mut choices = vec![String::from("TRUE")];
        if let others @ 1.. = rule.alternatives.len() - 1 {
            // Each stretch of the trigger guesses the alternative that it meets.
            let Side { holds, changes, .. } = self.side(rule.trigger, "TRUE")?;
            let choice = self.program.variable(others as u32)?;
            let guess = format!("0..{others}");
            self.program.text += &format!(
                "ASSIGN init({choice}) := {holds} ? {guess} : 0;\n\
                 next({choice}) := case !{changes}: {choice}; next({holds}): {guess}; TRUE: 0; esac;\n"
            );
            self.homes.push(rule.trigger.timeline);
            choices = (0..=others).map(|index| format!("{choice} = {index}")).collect();
        }
        for (&(relation, target), choice) in rule.alternatives.iter().zip(choices) {
            self.relate(&self.side(rule.trigger, &choice)?, relation, &self.side(target, "TRUE")?)?;
            self.homes.resize(self.program.timers.len(), rule.trigger.timeline.max(target.timeline));
        }
        Ok(())
    }

    fn relate(&mut self, trigger: &Side, relation: Relation, target: &Side) -> Result<()> {
        // From a last tick to a first tick is one more than the gap between them.
        match relation {
            Relation::Before(gap) => {
                self.program.follow(Spaced(&trigger.ends, trigger.spacing), &target.starts, gap.shifted(1))
            }
            Relation::After(gap) => {
                let has_ended = self.program.once(Spaced(&target.ends, target.spacing), gap.shifted(1), "FALSE")?;
                self.program.always.push(format!("{} -> {has_ended}", trigger.starts));
                Ok(())
            }
            Relation::Sharing { start, shared, end } => self.share(trigger, start, shared, end, target),
        }
    }

    fn share(&mut self, trigger: &Side, start: Lead, shared: Bounds, end: Lead, target: &Side) -> Result<()> {
        let (earlier, lead, later) = match start {
            Lead::Trigger(lead) => (trigger, lead, target),
            Lead::Target(lead) => (target, lead, trigger),
        };
        let join = format!("{} & {}", later.starts, self.aged(earlier, lead));
        if let Lead::Target(_) = start {
            self.program.always.push(format!("{} -> {join}", trigger.starts));
        }
        // It can hold in the ticks that are shared by two stretches whose starts lie as they must.
        let together = match (start, end) {
            (Lead::Target(_), Lead::Trigger(_)) => {
                self.program.always.push(format!("{} & {} -> {}", trigger.holds, target.changes, trigger.changes));
                trigger.holds.clone()
            }
            _ => {
                let part = format!("{} | {}", trigger.changes, target.changes);
                self.program.once(Spaced(&join, later.spacing), Bounds { least: 0, most: None }, &part)?
            }
        };
        let enough = format!("{together} & {}", self.aged(later, shared.shifted(-1)));
        let is_met = match end {
            Lead::Target(lead) => {
                let ends = format!("{enough} & {}", target.changes);
                self.program.once(Spaced(&ends, target.spacing), lead, &trigger.changes)?
            }
            Lead::Trigger(Bounds { least, most }) => {
                if let Some(most) = most {
                    self.program.follow(
                        Spaced(&trigger.ends, trigger.spacing),
                        &target.changes,
                        Bounds::up_to(most),
                    )?;
                }
                self.program.bar(&trigger.ends, &target.changes, least)?;
                enough
            }
        };
        self.program.always.push(format!("{} -> {is_met}", trigger.ends));
        Ok(())
    }
}
