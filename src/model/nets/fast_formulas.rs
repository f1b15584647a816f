//! The formulas and terms of a `.fst` file.

use crate::base::{Error, Result, budget, with_deep_stack};
use crate::model::tokens::{Names, Tokens, is_name, is_number};
use crate::solver::arithmetic::{Formula, Linear, Variable};

/// How deep parentheses and signs may nest. Tools write a level for each counter of a conjunction.
const MAX_DEPTH: usize = 5000;

/// The location is the first variable.
pub fn is_at(location: usize) -> Formula {
    Formula::equal(Variable::new(0), location)
}

pub struct Grammar<'a> {
    pub counters: Names<'a>,
    pub locations: Names<'a>,
}

/// What stands in parentheses is known to be one or the other only once it has been read.
enum Parsed {
    Formula(Formula),
    Term(Linear),
}

impl Grammar<'_> {
    pub fn formula(&self, tokens: &mut Tokens) -> Result<Formula> {
        self.junction(tokens, "||", 0).and_then(|parsed| as_formula(tokens, parsed))
    }

    pub fn term(&self, tokens: &mut Tokens) -> Result<Linear> {
        let first = tokens.peek();
        self.sum(tokens, 0).and_then(|parsed| as_term(tokens, first, parsed))
    }

    /// Parts with `sign` between them, which is `||` or `&&`.
    fn junction(&self, tokens: &mut Tokens, sign: &str, depth: usize) -> Result<Parsed> {
        let part = |tokens: &mut Tokens| {
            if sign == "||" { self.junction(tokens, "&&", depth) } else { self.literal(tokens, depth) }
        };
        let first = part(tokens)?;
        if tokens.peek() != sign {
            return Ok(first);
        }
        let mut parts = vec![as_formula(tokens, first)?];
        while tokens.eat(sign) {
            parts.push(part(tokens).and_then(|parsed| as_formula(tokens, parsed))?);
        }
        budget::tick(parts.iter().map(|part| 5 + 3 * part.node().parts().len()).sum())?;
        Ok(Parsed::Formula(Formula::junction(sign == "&&", parts)))
    }

    fn literal(&self, tokens: &mut Tokens, depth: usize) -> Result<Parsed> {
        let first = tokens.peek();
        let formula = match first {
            "!" => {
                let inner = nested(tokens, depth, |tokens, depth| self.literal(tokens, depth))?;
                !as_formula(tokens, inner)?
            }
            "true" | "TRUE" | "false" | "FALSE" => Formula::constant(tokens.advance().eq_ignore_ascii_case("true")),
            "state" => {
                tokens.advance();
                let is_unequal = tokens.eat("!=") || tokens.eat("<>");
                if !is_unequal && !tokens.eat("==") {
                    tokens.expect(&["="])?;
                }
                let here = is_at(self.locations.number(tokens)?);
                if is_unequal { !here } else { here }
            }
            _ => {
                let left = self.sum(tokens, depth)?;
                let compare: fn(Linear, Linear) -> Formula = match tokens.peek() {
                    "=" | "==" => Formula::equal,
                    "!=" | "<>" => |left, right| !Formula::equal(left, right),
                    "<" => Formula::less,
                    "<=" => Formula::at_most,
                    ">" => Formula::greater,
                    ">=" => Formula::at_least,
                    _ => return Ok(left),
                };
                let (left, _, first) = (as_term(tokens, first, left)?, tokens.advance(), tokens.peek());
                compare(left, self.sum(tokens, depth).and_then(|right| as_term(tokens, first, right))?)
            }
        };
        Ok(Parsed::Formula(formula))
    }

    fn sum(&self, tokens: &mut Tokens, depth: usize) -> Result<Parsed> {
        let (first, parsed) = (tokens.peek(), self.product(tokens, depth)?);
        if !matches!(tokens.peek(), "+" | "-") {
            return Ok(parsed);
        }
        let mut terms = vec![as_term(tokens, first, parsed)?];
        while matches!(tokens.peek(), "+" | "-") {
            let (sign, first) = (tokens.advance(), tokens.peek());
            let term = self.product(tokens, depth).and_then(|parsed| as_term(tokens, first, parsed))?;
            terms.push(if sign == "-" { -term } else { term });
        }
        budget::tick(terms.iter().map(Linear::cost).sum())?;
        Ok(Parsed::Term(terms.into_iter().sum()))
    }

    fn product(&self, tokens: &mut Tokens, depth: usize) -> Result<Parsed> {
        let (start, first, mut parsed) = (tokens.at, tokens.peek(), self.factor(tokens, depth)?);
        while tokens.eat("*") || tokens.peek() == "(" || self.counters.has(tokens.peek()) {
            let (left, second) = (as_term(tokens, first, parsed)?, tokens.peek());
            let right = self.factor(tokens, depth).and_then(|right| as_term(tokens, second, right))?;
            budget::tick(left.cost() * right.cost() / 4)?;
            parsed = Parsed::Term(match (left.as_constant(), right.as_constant()) {
                (Some(factor), _) => &right * factor,
                (_, Some(factor)) => &left * factor,
                _ => return Err(Error::at(&tokens.span_from(start), "a product of two counters is not linear")),
            });
        }
        Ok(parsed)
    }

    fn factor(&self, tokens: &mut Tokens, depth: usize) -> Result<Parsed> {
        match tokens.peek() {
            "-" => {
                let (first, inner) =
                    (tokens.ahead(1), nested(tokens, depth, |tokens, depth| self.factor(tokens, depth))?);
                Ok(Parsed::Term(-as_term(tokens, first, inner)?))
            }
            "(" => {
                let inner = nested(tokens, depth, |tokens, depth| self.junction(tokens, "||", depth))?;
                tokens.expect(&[")"]).map(|()| inner)
            }
            word @ ("exists" | "forall") if !self.counters.has(word) => {
                Err(tokens.error(word, "FAST's quantifiers are not read"))
            }
            word if is_number(word) => Ok(Parsed::Term(tokens.number()?.into())),
            word if is_name(word) => Ok(Parsed::Term(self.counters.variable(tokens)?.into())),
            _ => Err(tokens.expected("a counter, a number or `(`")),
        }
    }
}

/// What `read` makes of what follows the next token, a level deeper.
fn nested(
    tokens: &mut Tokens,
    depth: usize,
    read: impl FnOnce(&mut Tokens, usize) -> Result<Parsed>,
) -> Result<Parsed> {
    let opening = tokens.advance();
    if depth == MAX_DEPTH {
        return Err(tokens.error(opening, format!("a formula may nest {MAX_DEPTH} deep")));
    }
    with_deep_stack(|| read(tokens, depth + 1))
}

/// `parsed` has just been read.
fn as_formula(tokens: &Tokens, parsed: Parsed) -> Result<Formula> {
    if let Parsed::Formula(formula) = parsed { Ok(formula) } else { Err(tokens.expected("a comparison such as `<=`")) }
}

/// `parsed` starts with the token `first`.
fn as_term(tokens: &Tokens, first: &str, parsed: Parsed) -> Result<Linear> {
    if let Parsed::Term(term) = parsed {
        Ok(term)
    } else {
        Err(tokens.error(first, "this is a formula, where a number is needed"))
    }
}
