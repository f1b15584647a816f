//! The equations of the simplex method, sparse and free of fractions.
//!
//! Each basic variable has a row that gives it in terms of the nonbasic ones, whose values are whole. A defined variable
//! gets its row only when it is woken, and loses it when a pivot finds it idle, so sums that do not matter cost nothing.

use std::cmp::Ordering;

use super::int::Int;
use super::linear::{Linear, Variable};
use super::ratio::Ratio;

/// `scale` times a basic variable is the sum of `terms`, which is now `total`.
#[derive(Clone)]
pub struct Row {
    /// Positive.
    pub scale: Int,
    pub terms: Vec<(Variable, Int)>,
    pub total: Int,
}

impl Row {
    pub fn coefficient(&self, variable: Variable) -> Option<&Int> {
        self.terms.binary_search_by_key(&variable, |term| term.0).ok().map(|at| &self.terms[at].1)
    }

    fn reduce(&mut self) {
        let mut common = self.scale.clone();
        for term in &self.terms {
            if common.is_one() {
                return;
            }
            common = common.gcd(&term.1);
        }
        for number in self.terms.iter_mut().map(|term| &mut term.1).chain([&mut self.scale, &mut self.total]) {
            *number = number.div_truncated(&common);
        }
    }
}

#[derive(Clone)]
pub enum Role {
    /// With its value.
    Nonbasic(Int),
    Basic(Row),
    /// Known by its definition alone.
    Dormant,
}

/// The basic variables whose rows have a variable.
#[derive(Clone, Default)]
struct Column {
    /// Some may be there twice, or no longer belong.
    rows: Vec<Variable>,
    height: usize,
}

#[derive(Clone, Default)]
pub struct Tableau {
    roles: Vec<Role>,
    columns: Vec<Column>,
    /// Over variables that have none.
    definitions: Vec<Option<Linear>>,
    spare: Vec<(Variable, Int)>,
    /// The variables whose values may have changed, for the owner to take.
    pub moved: Vec<Variable>,
    /// The ticks that the owner has still to count.
    pub work: usize,
}

impl Tableau {
    pub fn add(&mut self, definition: Option<Linear>) -> Variable {
        self.roles.push(if definition.is_some() { Role::Dormant } else { Role::Nonbasic(Int::ZERO) });
        self.columns.push(Column::default());
        self.definitions.push(definition);
        Variable::new(self.roles.len() - 1)
    }

    pub fn role(&self, variable: Variable) -> &Role {
        &self.roles[variable.index()]
    }

    pub fn row(&self, variable: Variable) -> Option<&Row> {
        if let Role::Basic(row) = self.role(variable) { Some(row) } else { None }
    }

    pub fn definition(&self, variable: Variable) -> Option<&Linear> {
        self.definitions[variable.index()].as_ref()
    }

    /// How many rows have `variable`.
    pub fn height(&self, variable: Variable) -> usize {
        self.columns[variable.index()].height
    }

    pub fn value(&self, variable: Variable) -> Ratio {
        match self.role(variable) {
            Role::Nonbasic(value) => value.into(),
            Role::Basic(row) => Ratio::new(row.total.clone(), row.scale.clone()),
            Role::Dormant => {
                let terms = self.definition(variable).map_or(&[][..], Linear::terms);
                terms.iter().fold(Ratio::ZERO, |sum, term| sum + self.value(term.0).scaled(&term.1, &Int::ONE))
            }
        }
    }

    /// How the value of `variable` compares with `bound`.
    #[inline]
    pub fn compare(&self, variable: Variable, bound: &Int) -> Ordering {
        match self.role(variable) {
            Role::Nonbasic(value) => value.cmp(bound),
            Role::Basic(row) => row.total.cmp(&(bound * &row.scale)),
            Role::Dormant => self.value(variable).compare(bound),
        }
    }

    /// The basic variables whose rows have `variable`.
    pub fn column(&mut self, variable: Variable) -> Vec<Variable> {
        self.tidy(variable);
        self.columns[variable.index()].rows.clone()
    }

    fn tidy(&mut self, variable: Variable) {
        let Column { rows, height } = &mut self.columns[variable.index()];
        if rows.len() > *height {
            self.work += 2 * rows.len();
            rows.sort_unstable();
            rows.dedup();
            let roles = &self.roles;
            rows.retain(|it| matches!(&roles[it.index()], Role::Basic(row) if row.coefficient(variable).is_some()));
        }
    }

    /// Gives a dormant variable its row.
    pub fn wake(&mut self, variable: Variable) {
        let (Role::Dormant, Some(definition)) = (self.role(variable), self.definition(variable)) else { return };
        let scale = definition.variables().filter_map(|it| self.row(it)).fold(Int::ONE, |all, row| all.lcm(&row.scale));
        let (mut terms, mut total) = (Vec::new(), Int::ZERO);
        for (part, factor) in definition.terms() {
            match self.role(*part) {
                Role::Basic(row) => {
                    let factor = factor * scale.div_truncated(&row.scale);
                    terms.extend(row.terms.iter().map(|term| (term.0, &term.1 * &factor)));
                    total += &row.total * factor;
                }
                Role::Nonbasic(value) => {
                    terms.push((*part, factor * &scale));
                    total += factor * &scale * value;
                }
                Role::Dormant => unreachable!("only a defined variable sleeps"),
            }
        }
        self.work += 10 + 3 * terms.len() * scale.cost();
        let mut row = Row { scale, terms: Linear::new(terms, 0).into_terms(), total };
        row.reduce();
        self.insert(variable, row);
    }

    fn insert(&mut self, basic: Variable, row: Row) {
        for term in &row.terms {
            self.columns[term.0.index()].enter(basic);
        }
        self.roles[basic.index()] = Role::Basic(row);
    }

    /// Takes the row of `basic` away, but not out of the columns.
    fn take(&mut self, basic: Variable) -> Row {
        match std::mem::replace(&mut self.roles[basic.index()], Role::Dormant) {
            Role::Basic(row) => row,
            _ => unreachable!("a column has basic variables"),
        }
    }

    fn remove(&mut self, basic: Variable) -> Row {
        let row = self.take(basic);
        row.terms.iter().for_each(|term| self.columns[term.0.index()].height -= 1);
        row
    }

    /// Changes the value of a nonbasic variable.
    pub fn assign(&mut self, variable: Variable, value: Int) {
        let Role::Nonbasic(old) = &mut self.roles[variable.index()] else { unreachable!("it is nonbasic") };
        let change = &value - std::mem::replace(old, value.clone());
        if change.is_zero() {
            return;
        }
        self.tidy(variable);
        let rows = &self.columns[variable.index()].rows;
        for basic in rows {
            if let Role::Basic(row) = &mut self.roles[basic.index()] {
                row.total += &change * row.coefficient(variable).expect("the column is tidy");
            }
        }
        self.work += 2 + 2 * rows.len() * change.cost();
        self.moved.extend(rows.iter().chain([&variable]));
    }

    /// Makes `leaving` nonbasic with `value`, and `entering`, which its row has, basic. Defined variables that are
    /// `idle` go to sleep rather than have their rows rewritten.
    pub fn pivot(&mut self, leaving: Variable, value: Int, entering: Variable, idle: impl Fn(Variable) -> bool) {
        let mut row = self.remove(leaving);
        let Role::Nonbasic(old) = self.role(entering).clone() else { unreachable!("a row has nonbasic variables") };
        let factor = row.terms.remove(row.terms.partition_point(|term| term.0 < entering)).1;
        row.total = row.total - &factor * &old - &row.scale * &value;
        row.terms.insert(row.terms.partition_point(|term| term.0 < leaving), (leaving, -&row.scale));
        row.scale = factor.abs();
        if factor.is_positive() {
            row.terms.iter_mut().map(|term| &mut term.1).chain([&mut row.total]).for_each(|it| *it = -&*it);
        }
        self.roles[leaving.index()] = Role::Nonbasic(value);
        self.tidy(entering);
        for basic in std::mem::take(&mut self.columns[entering.index()].rows) {
            if self.definition(basic).is_some() && idle(basic) {
                self.remove(basic);
            } else {
                self.substitute(basic, entering, &old, &row);
                self.moved.push(basic);
            }
        }
        self.work += 10 + row.terms.len();
        for term in &row.terms {
            let column = &self.columns[term.0.index()];
            if column.rows.len() > 4 * column.height + 16 {
                self.tidy(term.0);
            }
        }
        self.insert(entering, row);
        self.moved.extend([leaving, entering]);
    }

    /// In the row of `basic`, replaces `variable`, whose value was `old`, by its new row `by`.
    fn substitute(&mut self, basic: Variable, variable: Variable, old: &Int, by: &Row) {
        let mut row = self.take(basic);
        let factor = row.terms.remove(row.terms.partition_point(|term| term.0 < variable)).1;
        self.columns[variable.index()].height -= 1;
        let common = factor.gcd(&by.scale);
        let (own, other) = (by.scale.div_truncated(&common), factor.div_truncated(&common));
        row.total = (row.total - factor * old) * &own + &by.total * &other;
        if !own.is_one() {
            row.terms.iter_mut().map(|term| &mut term.1).chain([&mut row.scale]).for_each(|it| *it *= &own);
        }
        let merged = &mut self.spare;
        let mut kept = row.terms.drain(..).peekable();
        for (added, coefficient) in &by.terms {
            while let Some(term) = kept.next_if(|term| term.0 < *added) {
                merged.push(term);
            }
            let column = &mut self.columns[added.index()];
            match kept.next_if(|term| term.0 == *added).map(|term| term.1 + coefficient * &other) {
                Some(sum) if sum.is_zero() => column.height -= 1,
                Some(sum) => merged.push((*added, sum)),
                None => {
                    column.enter(basic);
                    merged.push((*added, coefficient * &other));
                }
            }
        }
        merged.extend(kept);
        std::mem::swap(&mut row.terms, merged);
        self.work += 8 + (row.terms.len() / 2 + by.terms.len()) * row.scale.cost().max(other.cost());
        row.reduce();
        self.roles[basic.index()] = Role::Basic(row);
    }
}

impl Column {
    fn enter(&mut self, basic: Variable) {
        self.rows.push(basic);
        self.height += 1;
    }
}
