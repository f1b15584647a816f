//! The greatest simulation, as a game: the concrete system steps, and the abstract one answers with a step that leaves
//! them alike. A formula is read off the rounds in which it loses (Hennessy and Milner 1985; Cleaveland 1990).

use super::pairs::{Pairs, Unlike};
use crate::base::{Result, Stop};
use crate::search::Space;
use crate::search::symbolic::encoding::Minterm;
use crate::solver::bdd::Bdd;

/// The most steps that a formula looks ahead, and the most parts that it has. The parser would refuse much more.
const DEEPEST_FORMULA: usize = 1000;
const LARGEST_FORMULA: usize = 100_000;

/// The game, solved.
pub struct Game<'a> {
    pub(super) pairs: &'a Pairs,
    /// For each number of rounds, the pairs from which the abstract system lasts that long. The last is a simulation.
    /// They have at least the pairs that the two can reach together.
    lasting: Vec<Bdd>,
}

/// A formula that fails in a concrete state and holds in some abstract ones. It says that a name has another value
/// than in that state, or that one of the further formulas holds in every successor.
pub struct Distinction {
    /// The state and the names.
    pub now: Unlike,
    /// The further formulas.
    pub next: Vec<Distinction>,
}

impl<'a> Game<'a> {
    /// Finds the greatest simulation among `pairs`.
    pub fn solve(pairs: &'a Pairs) -> Result<Self> {
        let mut game = Self { pairs, lasting: vec![pairs.alike.clone()] };
        // Where all that matters is shared, being alike is a simulation, and no search is needed.
        if game.play_round()? {
            game.lasting = vec![game.reached_together()?];
            while game.play_round()? {}
        }
        Ok(game)
    }

    fn reached_together(&self) -> Result<Bdd> {
        let (Pairs { concrete, abstraction, alike, .. }, [ours, theirs]) = (self.pairs, self.pairs.initial()?);
        let mut frontier = alike.and(&ours)?.and(&theirs)?;
        let mut reached = frontier.clone();
        while !frontier.is_false() {
            frontier = abstraction.post(&concrete.post(&frontier)?)?.and(alike)?.minus(&reached)?;
            reached = reached.or(&frontier)?;
        }
        Ok(reached)
    }

    /// Adds a round, and says whether the abstract system loses in it from anywhere.
    fn play_round(&mut self) -> Result<bool> {
        let lasting = self.simulation();
        let lost = self.pairs.concrete.pre(&self.unanswered(lasting, lasting)?)?;
        let fewer = Some(lasting.minus(&lost)?).filter(|fewer| fewer != lasting);
        Ok(fewer.map(|fewer| self.lasting.push(fewer)).is_some())
    }

    /// What a concrete step makes of `pairs`, where no abstract step leads on into `goal`.
    fn unanswered(&self, pairs: &Bdd, goal: &Bdd) -> Result<Bdd> {
        self.pairs.concrete.post(pairs)?.minus(&self.pairs.abstraction.pre(goal)?)
    }

    pub(super) fn simulation(&self) -> &Bdd {
        &self.lasting[self.lasting.len() - 1]
    }

    /// The initial concrete states from which no initial abstract one lasts as long as `lasting` says.
    fn unmatched(&self, lasting: &Bdd) -> Result<Bdd> {
        let [ours, theirs] = self.pairs.initial()?;
        ours.minus(&self.pairs.concrete_in(&lasting.and(&theirs)?)?)
    }

    /// Whether an initial abstract state simulates each initial concrete one.
    pub fn is_won(&self) -> Result<bool> {
        Ok(self.unmatched(self.simulation())?.is_false())
    }

    /// If not, a formula of the least depth that holds in all the former and fails in one of the latter.
    /// It gives up on one that is too large to read back.
    pub fn distinction(&self) -> Result<Distinction> {
        for lasting in self.lasting.iter().take(DEEPEST_FORMULA) {
            if let Some(state) = self.pairs.concrete.pick(&self.unmatched(lasting)?) {
                return self.distinguish(&state, &self.pairs.initial()?[1], &mut 0);
            }
        }
        Err(Stop::GaveUp.into())
    }

    /// The formula for the concrete `state` and the abstract states `others`, none of which simulates it.
    fn distinguish(&self, state: &Minterm, others: &Bdd, parts: &mut usize) -> Result<Distinction> {
        *parts += 1;
        if *parts > LARGEST_FORMULA {
            return Err(Stop::GaveUp.into());
        }
        let pairs = self.pairs;
        let now = pairs.unlike(state, &others.minus(&pairs.beside(state, &pairs.alike)?)?)?;
        let (mut left, mut next) = (pairs.only(state)?.and(others)?.and(&pairs.alike)?, Vec::new());
        // From the longest that any of them lasts, so that each concrete step beats as many as it can.
        for lasting in self.lasting.iter().rev() {
            while !left.and(lasting)?.is_false() {
                let unanswered = self.unanswered(&left, lasting)?;
                let target = pairs.pick(&unanswered)?;
                let beaten = pairs.beside(&target, &unanswered)?;
                next.push(self.distinguish(&target, &pairs.abstraction.post(&beaten)?, parts)?);
                left = left.minus(&beaten)?;
            }
        }
        Ok(Distinction { now, next })
    }
}
