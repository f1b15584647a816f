//! A counter program as a Petri net with transfers and resets, whose goal is to cover a marking.
//!
//! Tests from above, such as for zero, are kept but do not make a step any less monotone: a marking stands for all that
//! lie above it. So where there are such tests, the net has every run of the program, and perhaps more.

use crate::base::{Marking, Result, Stop, budget};
use crate::model::counters::{Move, Path, Program, Step};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Point, Ranges, Variable};

/// Multiples of places, plus a constant.
#[derive(Clone)]
pub struct Sum {
    pub weights: Marking,
    pub constant: i64,
}

/// What a guard or a goal asks of a marking.
#[derive(Clone, Default)]
pub struct Demand {
    pub least: Marking,
    pub most: Marking,
    /// None of these is negative.
    pub sums: Vec<Sum>,
}

pub struct Transition {
    /// Its number in the program.
    pub edge: usize,
    pub from: usize,
    pub to: usize,
    pub guard: Demand,
    /// By place.
    pub updates: Vec<(u32, Sum)>,
}

/// The least tokens in a place, and the most if there is a limit.
type Tokens = (u32, Option<u32>);

pub struct Net<'a> {
    pub program: &'a Program,
    /// Those that need a place that is never marked are left out.
    pub transitions: Vec<Transition>,
    /// The locations where it may start, each with the tokens of each place.
    pub starts: Vec<(usize, Vec<Tokens>)>,
    pub goals: Vec<(usize, Demand)>,
    /// Whether each place can have a token.
    pub is_markable: Vec<bool>,
    /// Whether it has just the runs of the program.
    pub is_exact: bool,
}

/// The tokens of `marking` on `place`.
pub fn tokens(marking: &[(u32, u32)], place: u32) -> u32 {
    marking.binary_search_by_key(&place, |entry| entry.0).map_or(0, |at| marking[at].1)
}

/// Gives `place` at least so many tokens.
pub fn raise(marking: &mut Marking, place: u32, least: u32) {
    match marking.binary_search_by_key(&place, |entry| entry.0) {
        Ok(at) => marking[at].1 = marking[at].1.max(least),
        Err(at) => marking.insert(at, (place, least)),
    }
}

/// The methods for nets give up on a larger number, as sums of products could then overflow.
pub const MOST_TOKENS: u32 = 1 << 24;

/// A number of tokens, with none for a negative one.
pub fn count(tokens: i64) -> Result<u32> {
    Ok(if tokens <= MOST_TOKENS.into() { tokens.max(0) as u32 } else { Err(Stop::GaveUp)? })
}

fn small(number: &Int) -> Result<i64> {
    let number = number.to_i64().ok_or(Stop::GaveUp)?;
    count(number.saturating_abs()).map(|_| number)
}

impl Sum {
    fn new(term: &Linear) -> Result<Self> {
        let weight = |(place, factor): &(Variable, Int)| Ok((place.index() as u32, count(small(factor)?)?));
        Ok(Self { weights: term.terms().iter().map(weight).collect::<Result<_>>()?, constant: small(term.constant())? })
    }

    pub fn value(&self, marking: &[(u32, u32)]) -> i64 {
        self.value_by(|place| tokens(marking, place))
    }

    /// The same, given the tokens of every place.
    pub fn value_on(&self, tokens: &[u32]) -> i64 {
        self.value_by(|place| tokens[place as usize])
    }

    fn value_by(&self, tokens: impl Fn(u32) -> u32) -> i64 {
        let products = self.weights.iter().map(|&(place, weight)| i64::from(weight) * i64::from(tokens(place)));
        products.fold(self.constant, i64::saturating_add)
    }
}

impl Demand {
    /// What `formula` asks, and whether that is all of it and asks nothing from above. None if that cannot be met.
    fn new(program: &Program, formula: &Formula) -> Result<Option<(Self, bool)>> {
        budget::tick(10 * formula.conjuncts().len())?;
        let (ranges, mut demand, mut is_exact) = (Ranges::of(formula), Self::default(), true);
        for (place, least) in ranges.lowers.iter().filter(|entry| entry.1.is_positive()) {
            demand.least.push((place.index() as u32, count(small(least)?)?));
        }
        for (place, most) in &ranges.uppers {
            if most.is_negative() || ranges.lower(*place).is_some_and(|least| least > most) {
                return Ok(None);
            }
            demand.most.push((place.index() as u32, count(small(most)?)?));
        }
        for part in &ranges.others {
            match part.node() {
                Node::NonNegative(term) if program.is_monotone(term) => demand.sums.push(Sum::new(term)?),
                _ => is_exact = false,
            }
        }
        is_exact &= demand.most.is_empty();
        Ok(Some((demand, is_exact)))
    }

    /// Visits the least markings that meet it, and perhaps some others that do.
    pub fn solve(&self, visit: &mut impl FnMut(Marking) -> Result<()>) -> Result<()> {
        self.share(self.least.clone(), 0, 0, visit)
    }

    /// Makes up what a sum lacks at `marking` from its places, starting with one of them, and then turns to the next.
    fn share(
        &self,
        marking: Marking,
        sum: usize,
        from: usize,
        visit: &mut impl FnMut(Marking) -> Result<()>,
    ) -> Result<()> {
        budget::tick(4 + marking.len())?;
        if self.most.iter().any(|&(place, most)| tokens(&marking, place) > most) {
            return Ok(());
        }
        let Some(own) = self.sums.get(sum) else { return visit(marking) };
        let lack = -own.value(&marking);
        if lack <= 0 {
            return self.share(marking, sum + 1, 0, visit);
        }
        let Some(&(place, weight)) = own.weights.get(from) else { return Ok(()) };
        let enough = (lack + i64::from(weight) - 1) / i64::from(weight);
        for more in if from + 1 == own.weights.len() { enough } else { 0 }..=enough {
            let mut larger = marking.clone();
            if more > 0 {
                raise(&mut larger, place, count(i64::from(tokens(&marking, place)) + more)?);
            }
            self.share(larger, sum, from + 1, visit)?;
        }
        Ok(())
    }
}

impl Transition {
    pub fn update(&self, place: u32) -> Option<&Sum> {
        self.updates.binary_search_by_key(&place, |update| update.0).ok().map(|at| &self.updates[at].1)
    }

    /// What it adds to `place`, if that is a constant.
    pub fn adds(&self, place: u32) -> Option<i64> {
        self.update(place).map_or(Some(0), |sum| (sum.weights == [(place, 1)]).then_some(sum.constant))
    }

    pub fn is_additive(&self) -> bool {
        self.updates.iter().all(|update| self.adds(update.0).is_some())
    }

    /// What a marking needs for this to take it to or above `target`.
    pub fn before(&self, target: &[(u32, u32)]) -> Result<Demand> {
        let mut demand = self.guard.clone();
        for &(place, tokens) in target {
            match self.adds(place).map(|added| i64::from(tokens) - added) {
                Some(..=0) => {}
                Some(least) => raise(&mut demand.least, place, count(least)?),
                None => demand.sums.extend(
                    self.update(place).map(|sum| Sum { constant: sum.constant - i64::from(tokens), ..sum.clone() }),
                ),
            }
        }
        Ok(demand)
    }
}

impl<'a> Net<'a> {
    /// It gives up unless the counters are natural, and each update adds up counters and a constant.
    pub fn new(program: &'a Program) -> Result<Self> {
        let is_monotone = |edge: &Move| edge.updates.iter().all(|update| program.is_monotone(&update.1));
        if program.natural.contains(&false) || !program.edges.iter().all(is_monotone) {
            return Err(Stop::GaveUp.into());
        }
        let (transitions, starts, goals, is_markable) = Default::default();
        let mut net = Self { program, transitions, starts, goals, is_markable, is_exact: true };
        for (edge, Move { from, to, guard, updates, .. }) in program.edges.iter().enumerate() {
            let Some((guard, is_exact)) = Demand::new(program, guard)? else { continue };
            let updates = updates.iter().map(|(place, new)| Ok((place.index() as u32, Sum::new(new)?)));
            net.transitions.push(Transition {
                edge,
                from: *from,
                to: *to,
                guard,
                updates: updates.collect::<Result<_>>()?,
            });
            net.is_exact &= is_exact;
        }
        for (location, site) in program.starts() {
            budget::tick(10 * program.counters)?;
            let ranges = Ranges::of(&site.initial);
            let end = |end: Option<&Int>| end.map(|end| count(small(end)?)).transpose();
            let range = |place| Ok((end(ranges.lower(place))?.unwrap_or(0), end(ranges.upper(place))?));
            net.starts.push((location, program.variables().map(range).collect::<Result<_>>()?));
            net.is_exact &= ranges.others.is_empty();
        }
        for (location, site) in program.locations.iter().enumerate() {
            for part in site.goal.disjuncts() {
                let Some((demand, is_exact)) = Demand::new(program, part)? else { continue };
                net.goals.push((location, demand));
                net.is_exact &= is_exact;
            }
        }
        net.drop_dead()?;
        Ok(net)
    }

    /// Finds the places that can be marked, and keeps the transitions that need no others.
    fn drop_dead(&mut self) -> Result<()> {
        let starts_marked = |place: usize| self.starts.iter().any(|start| start.1[place].1 != Some(0));
        let mut is_markable = Vec::from_iter((0..self.program.counters).map(starts_marked));
        let is_live = |it: &Transition, marks: &[bool]| it.guard.least.iter().all(|entry| marks[entry.0 as usize]);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            budget::tick(2 * self.transitions.len())?;
            for transition in &self.transitions {
                if !is_live(transition, &is_markable) {
                    continue;
                }
                for (place, new) in &transition.updates {
                    let is_fed = new.constant > 0 || new.weights.iter().any(|entry| is_markable[entry.0 as usize]);
                    has_grown |= is_fed && !std::mem::replace(&mut is_markable[*place as usize], true);
                }
            }
        }
        self.transitions.retain(|transition| is_live(transition, &is_markable));
        self.is_markable = is_markable;
        Ok(())
    }

    pub fn leaving(&self, location: usize) -> impl Iterator<Item = &Transition> {
        let later = &self.transitions[self.transitions.partition_point(|it| it.from < location)..];
        later.iter().take_while(move |it| it.from == location)
    }

    /// That the places that cannot be marked are empty.
    pub fn emptiness(&self) -> Formula {
        let dead = self.program.variables().filter(|place| !self.is_markable[place.index()]);
        Formula::all(dead.map(|place| Formula::at_most(place, 0)))
    }

    /// The least initial marking at `location` that covers `marking`, if one does.
    pub fn start_above(&self, location: usize, marking: &[(u32, u32)]) -> Option<Point> {
        let ranges = &self.starts.iter().find(|start| start.0 == location)?.1;
        let fits = marking.iter().all(|&(place, tokens)| ranges[place as usize].1.is_none_or(|most| tokens <= most));
        let least = |(place, range): (usize, &(u32, _))| range.0.max(tokens(marking, place as u32)).into();
        fits.then(|| Point(ranges.iter().enumerate().map(least).collect()))
    }

    /// The path along `edges` from `start`, if that is a run of the program to its goal.
    pub fn path(&self, location: usize, start: Point, edges: impl Iterator<Item = usize>) -> Option<Path> {
        let path = Path::new(location, start, edges.map(|edge| Step { edge, chosen: Vec::new() }).collect());
        let (last, end) = self.program.end(&path)?;
        let sites = &self.program.locations;
        (sites[location].initial.holds(&path.start) && sites[last].goal.holds(&end)).then_some(path)
    }
}
