//! Claims about plans, as claims about the runs of the system.

use crate::base::{Error, HashMap, Result, with_deep_stack};
use crate::logic::{
    Atom, Claim, Formula, Gain, Kind, Measure, Modality, Objective, Property, Quantifier, Relation, Spec, Term, Which,
};

/// The tests of a state that those need.
#[derive(Clone, Debug)]
pub struct Tests {
    /// A run that stops here is a plan.
    pub is_plan: Atom,
    /// It comes before the marked tick, or is that tick.
    pub before_mark: Atom,
    pub at_mark: Atom,
}

/// Fails unless all that `spec` asks can be told from each plan by itself.
pub fn refuse_the_rest(spec: &Spec) -> Result<()> {
    if let Some(test) = spec.fairness.tests().next() {
        return Err(Error::at(test.span(), "fairness is about infinite runs, and a plan is finite"));
    }
    for Property { claim, span, .. } in &spec.properties {
        if !(claim.is_about_intervals() || matches!(claim, Claim::Invariant(_))) {
            let message = format!("`{}` is about infinite runs, and a plan is finite", claim.keyword());
            return Err(
                Error::at(span, message).with_help("timelines take `hs`, `possible`, `invariant`, `max` and `min`")
            );
        }
        for part in claim.formulas().into_iter().flat_map(Formula::subformulas) {
            if let Kind::Modal(modality, _) = part.kind()
                && !modality.relation.is_inward(modality.inverse)
            {
                let name = format!("{}{:?}", if modality.inverse { "~" } else { "" }, modality.relation);
                let message = format!("the modality `{name}` leaves its interval, and so may leave the plan");
                let help =
                    "an `hs` formula is about a whole plan: reach its parts with `B`, `E`, `D`, `chop` or a regex";
                return Err(Error::at(part.span(), message).with_help(help));
            }
        }
    }
    Ok(())
}

/// `claim` with `everywhere(f & [B]f)` for each `everywhere(f)`. The start of a run is a run, and so has its own turn to
/// be tested, but the start of a plan is no plan.
pub fn on_one_plan(claim: &Claim) -> Claim {
    let widen = |formula| claim.with_formula(with_deep_stack(|| widened(formula, &mut HashMap::default())));
    claim.formula().map_or_else(|| claim.clone(), widen)
}

fn widened(formula: &Formula, done: &mut HashMap<usize, Formula>) -> Formula {
    const EACH_PREFIX: Modality =
        Modality { quantifier: Quantifier::Forall, relation: Relation::B, inverse: false, times: 1 };
    if let Some(known) = done.get(&formula.id()) {
        return known.clone();
    }
    let make = |kind| Formula::new(kind, formula.span().clone());
    let result = formula.map_parts(|part| match (widened(part, done), formula.kind()) {
        (part, Kind::Everywhere(_)) => make(Kind::And(vec![part.clone(), make(Kind::Modal(EACH_PREFIX, part))])),
        (part, _) => part,
    });
    done.insert(formula.id(), result.clone());
    result
}

impl Tests {
    /// The claim about runs that has the answer which `claim` has over plans. Each run that shows it is a whole plan.
    pub fn relative(&self, claim: &Claim) -> Claim {
        let Some(formula) = claim.formula() else { return claim.clone() };
        let make = |kind| Formula::new(kind, formula.span().clone());
        let last = |atom: &Atom| make(Kind::States(Which::Last, make(Kind::Atom(atom.clone()))));
        let of_plans = |formula| Claim::Hs(make(Kind::Implies(last(&self.is_plan), formula)));
        let then_the_rest = |formula| make(Kind::Chop(vec![formula, last(&self.is_plan)]));
        match claim {
            Claim::Hs(_) => of_plans(formula.clone()),
            Claim::Invariant(_) => of_plans(make(Kind::States(Which::All, formula.clone()))),
            Claim::Possible(_) => Claim::Possible(then_the_rest(formula.clone())),
            // The interval goes on to the end of the plan, but is measured only up to the mark.
            Claim::Bound { extremum, objective, .. } => Claim::Bound {
                extremum: *extremum,
                objective: self.up_to_mark(objective, make),
                when: then_the_rest(make(Kind::And(vec![formula.clone(), last(&self.at_mark)]))),
            },
            _ => claim.clone(),
        }
    }

    fn up_to_mark(&self, objective: &Objective, make: impl Fn(Kind) -> Formula) -> Objective {
        let [before, at] = [&self.before_mark, &self.at_mark].map(|atom| make(Kind::Atom(atom.clone())));
        let counted = make(Kind::Or(vec![before.clone(), at.clone()]));
        let count = |gain: Gain, within: &Formula| {
            (gain.weight, Term::Count(make(Kind::And(gain.test.into_iter().chain([within]).cloned().collect()))))
        };
        let measure = |measure: &Measure| {
            let terms =
                measure.gains().into_iter().map(|gain| count(gain, if gain.on_step { &before } else { &counted }));
            Measure { terms: terms.collect(), ..measure.clone() }
        };
        match objective {
            Objective::Measure(whole) => Objective::Measure(measure(whole)),
            Objective::Ratio(dividend, divisor) => Objective::Ratio(measure(dividend), measure(divisor)),
            Objective::Value(number) => {
                let terms = number.gains().into_iter().map(|gain| count(gain, &at)).collect();
                Objective::Measure(Measure { constant: 0, terms, text: number.text.clone(), subtracted: None })
            }
        }
    }
}
