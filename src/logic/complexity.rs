//! The complexity of model checking each fragment of HS: the published bounds as data, and what follows from them.

use std::fmt;

/// A complexity class. A later one contains the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Nondeterministic logarithmic space.
    Nl,
    /// Polynomial time.
    P,
    /// The complements of NP.
    CoNp,
    /// Polynomial time with O(log n) questions to NP.
    PNpLog,
    /// Polynomial time with O(log² n) questions to NP.
    PNpLogSquared,
    /// Polynomial time with any number of questions to NP.
    PNp,
    /// Polynomial space.
    Pspace,
    /// Exponential space.
    Expspace,
    /// Decidable, with no elementary bound known.
    NonElementary,
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Nl => "NL",
            Self::P => "P",
            Self::CoNp => "coNP",
            Self::PNpLog => "P^NP[O(log n)]",
            Self::PNpLogSquared => "P^NP[O(log^2 n)]",
            Self::PNp => "P^NP",
            Self::Pspace => "PSPACE",
            Self::Expspace => "EXPSPACE",
            Self::NonElementary => "non-elementary",
        })
    }
}

/// A set of the modalities `A ~A B ~B E ~E D`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fragment(u8);

const MODALITIES: [&str; 7] = ["A", "~A", "B", "~B", "E", "~E", "D"];

impl Fragment {
    /// The fragment with the modalities that `names` lists with spaces between them.
    pub(super) const fn of(names: &str) -> Self {
        let (names, mut bits, mut at) = (names.as_bytes(), 0, 0);
        while at < names.len() {
            let is_inverse = at > 0 && names[at - 1] == b'~';
            bits |= match names[at] {
                b'A' => 1,
                b'B' => 1 << 2,
                b'E' => 1 << 4,
                b'D' => 1 << 6,
                _ => 0,
            } << is_inverse as u8;
            at += 1;
        }
        Self(bits)
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether it can say all that `other` can with its modalities. `B` and `E` together define `D`.
    pub fn contains(self, other: Self) -> bool {
        let defines_d = const { Self::of("B E") }.without(self).0 == 0;
        other.without(if defines_d { self.with(const { Self::of("D") }) } else { self }).0 == 0
    }
}

impl fmt::Display for Fragment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> =
            (0..MODALITIES.len()).filter(|bit| self.0 >> bit & 1 == 1).map(|bit| MODALITIES[bit]).collect();
        if names.is_empty() { f.write_str("Prop") } else { f.write_str(&names.join(" ")) }
    }
}

/// Fragments with the same published bounds.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// The fragments.
    pub fragments: &'static [Fragment],
    /// Model checking each is hard for this class.
    pub lower: Class,
    /// Model checking each is in this class.
    pub upper: Class,
}

macro_rules! rows {
    ($($($fragment:literal)* => $lower:ident $upper:ident;)*) => {
        &[$(Row { fragments: &[$(Fragment::of($fragment)),*], lower: Class::$lower, upper: Class::$upper }),*]
    };
}

/// The bounds when a proposition must hold throughout, under the state-based semantics.
pub const HOMOGENEOUS: &[Row] = rows! {
    "" "B" "E" => CoNp CoNp;
    "A" "~A" "A ~A" "~A B" "A E" => PNpLog PNpLogSquared;
    "A B" "~A E" "A ~A B" "A ~A E" => PNp PNp;
    "~B" "~E" "D" "A ~A B ~B" "A ~A E ~E" "A ~A ~B ~E" => Pspace Pspace;
    "A ~A B ~B ~E" "A ~A ~B E ~E" => Pspace Expspace;
    "B E" "A ~A B ~B E ~E" => Expspace NonElementary;
};

/// The bounds when atoms are regular expressions, under the state-based semantics.
pub const REGULAR: &[Row] = rows! {
    "" "A ~A B ~B" "A ~A E ~E" => Pspace Pspace;
    "B E" "A ~A B ~B E ~E" => Expspace NonElementary;
};

/// A bound, and the fragment of the table that it comes from.
pub(super) type Inherited = (Class, Fragment);

/// The best lower bound among the rows that `fragment` contains, and the best upper one among those that contain it.
pub(super) fn bounds(fragment: Fragment, table: &[Row]) -> (Inherited, Inherited) {
    let entries = || table.iter().flat_map(|row| row.fragments.iter().map(move |&other| (row, other)));
    let distance = |other: Fragment| (other.0 ^ fragment.0).count_ones();
    let lower = entries().filter(|&(_, other)| fragment.contains(other)).map(|(row, other)| (row.lower, other));
    let upper = entries().filter(|&(_, other)| other.contains(fragment)).map(|(row, other)| (row.upper, other));
    let lower = lower.min_by_key(|&(class, other)| (std::cmp::Reverse(class), distance(other)));
    let upper = upper.min_by_key(|&(class, other)| (class, distance(other)));
    lower.zip(upper).expect("each table has the empty fragment and the full one")
}

/// Later results that bear on `fragment`. They were not checked against their papers, so they never give a bound.
pub(super) fn unconfirmed(fragment: Fragment, is_regular: bool, upper: Class) -> Option<&'static str> {
    let is_within = |names| Fragment::of(names).contains(fragment);
    if upper <= Class::Pspace {
        None
    } else if !is_regular && (is_within("B D") || is_within("E D")) {
        Some("unconfirmed: B D and E D are reported to be PSPACE-complete (2021)")
    } else if !is_regular && is_within("B E") {
        Some("unconfirmed: satisfiability of B E is reported to be EXPSPACE-complete (2023), which would carry over")
    } else if is_within("A ~A B ~B ~E") || is_within("A ~A ~B E ~E") {
        Some(
            "unconfirmed: A ~A B ~B ~E and its mirror image are reported to lie in alternating exponential time with \
             polynomially many alternations, and to be complete for it with regular expressions",
        )
    } else {
        None
    }
}
