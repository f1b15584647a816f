//! Which variable to decide next: one that had part in recent conflicts.
//!
//! This is VSIDS, with buckets of about equal activity in place of a heap, so that each operation takes constant time.

/// What is left of a variable's activity after one more conflict.
const DECAY: f32 = 0.95;
/// Activities are scaled down by this much before they overflow.
const CEILING: f32 = 1e30;
/// The bucket of an activity is its exponent and the first bit after it.
const BUCKET_SHIFT: u32 = 22;
const BUCKETS: usize = 1 << (31 - BUCKET_SHIFT);
const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    activity: f32,
    /// The bucket that it waits in. It may be left over in lower ones.
    bucket: u32,
}

pub struct Order {
    variables: Vec<Entry>,
    increment: f32,
    /// Up to the highest that has been used. Most small problems have no conflict, and so only the first.
    buckets: Vec<Vec<u32>>,
    /// A bit for each bucket that may have a variable.
    occupied: [u64; BUCKETS / 64],
}

impl Default for Order {
    fn default() -> Self {
        Self { variables: Vec::new(), increment: 1.0, buckets: Vec::new(), occupied: [0; _] }
    }
}

impl Order {
    pub fn grow(&mut self, variables: usize) {
        self.variables.resize(variables, Entry { activity: 0.0, bucket: NOWHERE });
    }

    #[inline]
    pub fn bump(&mut self, variable: usize) {
        self.variables[variable].activity += self.increment;
    }

    /// Makes the bumps so far count less than those to come.
    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.increment > CEILING {
            self.increment /= CEILING;
            for entry in &mut self.variables {
                // Arithmetic on subnormal numbers is slow.
                entry.activity = if entry.activity < 1e-7 { 0.0 } else { entry.activity / CEILING };
            }
            let waiting = Vec::from_iter(std::iter::from_fn(|| self.pop()));
            waiting.into_iter().rev().for_each(|variable| self.push(variable));
        }
    }

    #[inline]
    pub fn push(&mut self, variable: usize) {
        let entry = &mut self.variables[variable];
        let bucket = entry.activity.to_bits() >> BUCKET_SHIFT;
        if entry.bucket != bucket {
            entry.bucket = bucket;
            if self.buckets.len() <= bucket as usize {
                self.buckets.resize(bucket as usize + 1, Vec::new());
            }
            self.buckets[bucket as usize].push(variable as u32);
            self.occupied[bucket as usize / 64] |= 1 << (bucket % 64);
        }
    }

    /// The highest bucket that may have a variable.
    #[inline]
    fn top(&self) -> Option<usize> {
        let word = self.occupied.iter().rposition(|&word| word != 0)?;
        Some(64 * word + self.occupied[word].ilog2() as usize)
    }

    fn pop(&mut self) -> Option<usize> {
        self.pop_where(|_| true)
    }

    /// Takes out variables, the most active first, up to one that `is_wanted`.
    #[inline]
    pub fn pop_where(&mut self, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        loop {
            let top = self.top()?;
            while let Some(variable) = self.buckets[top].pop() {
                let entry = &mut self.variables[variable as usize];
                if entry.bucket == top as u32 {
                    entry.bucket = NOWHERE;
                    if is_wanted(variable as usize) {
                        return Some(variable as usize);
                    }
                }
            }
            self.occupied[top / 64] &= !(1 << (top % 64));
        }
    }

    pub fn clear(&mut self) {
        self.pop_where(|_| false);
    }
}
