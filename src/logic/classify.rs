//! Places a property on the map of complexity, by what is written in it once macros are expanded.

use super::complexity::{self, Class, Fragment, HOMOGENEOUS, REGULAR};
use super::{Claim, Formula, Kind, Modality, Relation, Step, Which};
use crate::base::{HashMap, with_deep_stack};

/// How hard a kind of property is to check on a model that lists its states. The bounds are those of the fragment,
/// not of the one formula, and take numbers in unary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classification {
    /// The modalities of an HS formula, or else the name of the logic.
    pub fragment: String,
    /// How deep `B` and `E` nest in an HS formula.
    pub nest_be: Option<u64>,
    /// The class that checking is hard for.
    pub lower: Class,
    /// The class that checking is in.
    pub upper: Class,
    /// The operators and the atom that put it there, and the fragments that its bounds are inherited from.
    pub reasons: Vec<String>,
    /// Remarks, such as later results that are unconfirmed.
    pub notes: Vec<&'static str>,
}

impl Classification {
    /// The place of `claim`, unless it is of an unsupported kind. With `strict`, there are no point intervals.
    pub fn of(claim: &Claim, strict: bool) -> Option<Self> {
        let (logic, class) = match claim {
            Claim::Hs(formula) => return Some(Self::of_formula(formula, strict)),
            Claim::Possible(formula) | Claim::Bound { when: formula, .. } => {
                let mut place = Self::of_formula(formula, strict);
                place
                    .notes
                    .push("for `possible`, `max` and `min`, the bounds are those of the formula as an `hs` property");
                return Some(place);
            }
            Claim::Invariant(_) => ("invariant", Class::Nl),
            Claim::Ltl(_) => ("LTL", Class::Pspace),
            Claim::Ctl(_) | Claim::Delay { .. } => ("CTL", Class::P),
            Claim::CtlStar(_) => ("CTL*", Class::Pspace),
            Claim::Unsupported(_) => return None,
        };
        let (reasons, notes) = Default::default();
        Some(Self { fragment: logic.into(), nest_be: None, lower: class, upper: class, reasons, notes })
    }

    fn of_formula(formula: &Formula, strict: bool) -> Self {
        let mut survey = Tally { long: u64::from(!strict), ..Tally::default() };
        let nest_be = Some(with_deep_stack(|| survey.nesting(formula)));
        let Tally { fragment, is_regular, irregular, mut reasons, .. } = survey;
        let (lower, upper) = complexity::bounds(fragment, if is_regular { REGULAR } else { HOMOGENEOUS });
        // A row of the regular table spans all that lies between its fragments.
        let is_spanned = is_regular && upper.0 == Class::Pspace;
        for (which, (_, source)) in [("lower", lower), ("upper", upper)].into_iter().filter(|_| !is_spanned) {
            reasons.extend((source != fragment).then(|| format!("{which} bound from {source}")));
        }
        let mut notes = Vec::from_iter(complexity::unconfirmed(fragment, is_regular, upper.0));
        if let Some(reason) = irregular {
            reasons.push(reason);
            notes
                .push("the upper bound holds only with a regular atom in place of each comparison that is not regular");
        }
        Self { fragment: fragment.to_string(), nest_be, lower: lower.0, upper: upper.0, reasons, notes }
    }
}

#[derive(Default)]
struct Tally {
    /// The nesting of "is not a point".
    long: u64,
    fragment: Fragment,
    is_regular: bool,
    /// The first comparison that no automaton follows.
    irregular: Option<String>,
    reasons: Vec<String>,
    known: HashMap<usize, u64>,
}

impl Tally {
    fn nesting(&mut self, formula: &Formula) -> u64 {
        match formula.kind() {
            Kind::Modal(modality, operand) => {
                self.add(modalities_of(modality), || Modality { times: 1, ..*modality }.to_string());
                let (inner, times) = (self.nesting(operand), u64::from(modality.times));
                match (modality.relation, modality.inverse) {
                    _ if times == 0 => inner,
                    (Relation::B | Relation::E, false) => inner + times,
                    (Relation::D, false) => inner + 2 * times,
                    (Relation::L, _) => inner.max(self.long),
                    (Relation::O, _) => inner.max(self.long) + times,
                    _ => inner,
                }
            }
            Kind::Everywhere(operand) => {
                self.add(Fragment::of("E"), || "everywhere".into());
                1 + self.nesting(operand)
            }
            Kind::Regex(_) | Kind::Len(..) | Kind::Count(..) | Kind::States(Which::First | Which::Last, _) => {
                self.add_regular(formula);
                0
            }
            Kind::Compare(measure, _) => {
                if measure.is_mixed() {
                    self.irregular.get_or_insert_with(|| format!("{formula} pulls both ways, so it is not regular"));
                    self.is_regular = true;
                } else {
                    self.add_regular(formula);
                }
                0
            }
            Kind::Chop(parts) => {
                self.add_regular(formula);
                parts.iter().map(|part| self.nesting(part)).max().unwrap_or(0)
            }
            Kind::States(_, test) if test.is_on_step() => {
                self.add_regular(formula);
                0
            }
            // Only the bodies of macros are shared.
            Kind::Macro(_, body) => self.known.get(&body.id()).copied().unwrap_or_else(|| {
                let nesting = self.nesting(body);
                self.known.insert(body.id(), nesting);
                nesting
            }),
            _ => formula.parts().into_iter().map(|part| self.nesting(part)).max().unwrap_or(0),
        }
    }

    fn add_regular(&mut self, atom: &Formula) {
        if !std::mem::replace(&mut self.is_regular, true) {
            self.reasons.push(format!("{atom} is a regular atom"));
        }
    }

    fn add(&mut self, modalities: Fragment, operator: impl FnOnce() -> String) {
        let new = modalities.without(self.fragment);
        if new != Fragment::default() {
            self.fragment = self.fragment.with(new);
            self.reasons.push(format!("{} adds {new}", operator()));
        }
    }
}

/// What a modality is defined from.
fn modalities_of(modality: &Modality) -> Fragment {
    if modality.relation == Relation::D && !modality.inverse {
        return Fragment::of("D");
    }
    let name = |step: &Step| format!("{}{:?} ", if step.inverse { "~" } else { "" }, step.relation);
    Fragment::of(String::from_iter(modality.relation.definition(modality.inverse).iter().map(name)).trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Source;
    use crate::logic::{OpenVocabulary, Spec, SpecReader};

    fn place(text: &str, strict: bool) -> Classification {
        let mut names = OpenVocabulary::default();
        let mut reader = SpecReader::new(&mut names, Spec::default());
        reader.read_argument(&Source::new("formula", text)).unwrap();
        Classification::of(&reader.finish().properties[0].claim, strict).unwrap()
    }

    #[test]
    fn formulas_get_the_best_bounds_that_the_table_allows() {
        use Class::*;
        for (text, fragment, nest_be, lower, upper) in [
            ("some(p) & !q", "Prop", 0, CoNp, CoNp),
            ("<B>^4 [~L]p", "~A B", 5, PNpLog, PNpLogSquared),
            ("everywhere(<~A>p)", "~A E", 1, PNp, PNp),
            ("<~O>^2 p", "B ~E", 3, Pspace, Expspace),
            ("<E>p | [D]^2 q", "E D", 4, Pspace, NonElementary),
            ("<D><B><E>p", "B E D", 4, Expspace, NonElementary),
            ("<B>len > 9", "B", 1, Pspace, Pspace),
            ("<~D>first(p)", "~B ~E", 0, Pspace, NonElementary),
        ] {
            let found = place(text, false);
            assert_eq!(
                (&*found.fragment, found.nest_be, found.lower, found.upper),
                (fragment, Some(nest_be), lower, upper)
            );
        }
        assert_eq!(place("<L>p & <O>q", true).nest_be, Some(1));
        assert_eq!(place("ctl: AG p", false).upper, P);
    }

    #[test]
    fn causes_are_named_and_later_results_are_only_notes() {
        let found = place("<O>last(p)", false);
        assert_eq!(found.reasons[..2], ["<O> adds ~B E", "last(p) is a regular atom"]);
        let found = place("<B><D>p", false);
        assert!(found.notes[0].starts_with("unconfirmed: B D") && found.upper == Class::NonElementary);
    }
}
