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

/// `last(atom)`, placed `at` that.
fn last(atom: &Atom, at: &Formula) -> Formula {
    let make = |kind| Formula::new(kind, at.span().clone());
    make(Kind::States(Which::Last, make(Kind::Atom(atom.clone()))))
}

impl Tests {
    /// The claim about runs that has the answer which `claim` has over plans. Each run that shows it is a whole plan.
    pub fn relative(&self, claim: &Claim) -> Claim {
        let Some(formula) = claim.formula() else { return claim.clone() };
        let make = |kind| Formula::new(kind, formula.span().clone());
        match claim {
            Claim::Hs(_) => Claim::Hs(self.of_each_plan(formula)),
            Claim::Invariant(_) => Claim::Hs(self.of_each_plan(&make(Kind::States(Which::All, formula.clone())))),
            Claim::Possible(_) => {
                let mut parts = Vec::from_iter(formula.conjuncts().into_iter().cloned());
                Claim::Possible(
                    match parts.iter().enumerate().find_map(|(at, part)| Some((at, self.marked_comparison(part)?))) {
                        Some((at, comparison)) => {
                            parts.remove(at);
                            make(Kind::And(vec![self.up_to_plan_end(parts, formula), comparison]))
                        }
                        None => make(Kind::Chop(vec![formula.clone(), last(&self.is_plan, formula)])),
                    },
                )
            }
            Claim::Bound { extremum, objective, .. } => Claim::Bound {
                extremum: *extremum,
                objective: self.up_to_mark(objective, make),
                when: self.up_to_plan_end(vec![formula.clone()], formula),
            },
            _ => claim.clone(),
        }
    }

    /// That `formula` holds if the run is a plan.
    fn of_each_plan(&self, formula: &Formula) -> Formula {
        let make = |kind| Formula::new(kind, formula.span().clone());
        let mut others = Vec::new();
        let mut parts = Vec::from_iter(formula.conjuncts().into_iter().filter_map(|part| {
            let marked = self.marked_everywhere(part);
            others.extend(marked.is_none().then(|| part.clone()));
            marked
        }));
        let rest = if parts.is_empty() {
            Some(formula.clone())
        } else {
            others.into_iter().reduce(|a, b| make(Kind::And(vec![a, b])))
        };
        parts.extend(rest.map(|rest| make(Kind::Implies(last(&self.is_plan, formula), rest))));
        if parts.len() == 1 { parts.remove(0) } else { make(Kind::And(parts)) }
    }

    /// What `everywhere(f -> m <= n)` on each plan comes to, in a shape that is decided though the comparison pulls both ways.
    fn marked_everywhere(&self, formula: &Formula) -> Option<Formula> {
        let (Kind::Everywhere(widened), make) = (formula.kind(), |kind| Formula::new(kind, formula.span().clone()))
        else {
            return None;
        };
        let Kind::And(own) = widened.kind() else { return None };
        let (premise, comparison) = match own.first()?.kind() {
            Kind::Implies(premise, conclusion) => (vec![premise.clone()], self.marked_comparison(conclusion)?),
            _ => (Vec::new(), self.marked_comparison(own.first()?)?),
        };
        Some(make(Kind::Everywhere(make(Kind::Implies(self.up_to_plan_end(premise, formula), comparison)))))
    }

    /// `formula` measured up to the mark, if it is a comparison that may pull both ways.
    fn marked_comparison(&self, formula: &Formula) -> Option<Formula> {
        let (Kind::Compare(measure, comparison), make) =
            (formula.kind(), |kind| Formula::new(kind, formula.span().clone()))
        else {
            return None;
        };
        let gains = measure.gains();
        if !(gains.iter().any(|it| it.weight > 0) && gains.iter().any(|it| it.weight < 0)) {
            return None;
        }
        let Objective::Measure(marked) = self.up_to_mark(&Objective::Measure(measure.clone()), make) else {
            return None;
        };
        Some(make(Kind::Compare(marked, *comparison)))
    }

    /// An interval where `parts` hold up to the mark, and which goes on to the end of a plan. It is placed `at` that.
    fn up_to_plan_end(&self, mut parts: Vec<Formula>, at: &Formula) -> Formula {
        let make = |kind| Formula::new(kind, at.span().clone());
        parts.push(last(&self.at_mark, at));
        let marked = if parts.len() == 1 { parts.remove(0) } else { make(Kind::And(parts)) };
        make(Kind::Chop(vec![marked, last(&self.is_plan, at)]))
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
