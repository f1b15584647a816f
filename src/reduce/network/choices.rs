//! Trying every path of a computation that makes choices, by running it again for each.

use std::rc::Rc;

use super::scene::Scene;
use crate::base::Stop;

/// Why a path ends early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// No state that the scene covers takes it.
    Impossible,
    /// The model may have a fault there, or the scene would get too large. Nothing is proved.
    Doubt,
    Stopped(Stop),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

pub type Path<T> = Result<T, Halt>;

struct Choice {
    taken: usize,
    count: usize,
    /// If it is among scenes, those.
    scenes: Option<Rc<[Scene]>>,
}

/// The choices on the present path. Up to the last, they are those of the path before.
#[derive(Default)]
pub struct Choices {
    made: Vec<Choice>,
    next: usize,
}

impl Choices {
    /// One of the numbers below `count`.
    pub fn below(&mut self, count: usize) -> Path<usize> {
        match count {
            0 => Err(Halt::Impossible),
            1 => Ok(0),
            _ => Ok(self.follow(Choice { taken: 0, count, scenes: None }).taken),
        }
    }

    /// Whether the next choice is made for the first time.
    pub fn is_new(&self) -> bool {
        self.next == self.made.len()
    }

    /// One of `scenes`, which are needed only if the choice [`Self::is_new`].
    pub fn among(&mut self, scenes: Option<Rc<[Scene]>>) -> Path<&Scene> {
        let choice = self.follow(Choice { taken: 0, count: scenes.as_ref().map_or(0, |all| all.len()), scenes });
        choice.scenes.as_ref().and_then(|all| all.get(choice.taken)).ok_or(Halt::Impossible)
    }

    fn follow(&mut self, new: Choice) -> &Choice {
        if self.is_new() {
            self.made.push(new);
        }
        self.next += 1;
        &self.made[self.next - 1]
    }

    /// Turns to the next path, if there is one.
    pub fn advance(&mut self) -> bool {
        while self.made.pop_if(|last| last.taken + 1 >= last.count).is_some() {}
        self.next = 0;
        self.made.last_mut().map(|last| last.taken += 1).is_some()
    }
}
