//! One working-through of a step. It goes on past a reason to refuse, as the engine still needs a whole request.

use std::rc::Rc;

use super::effect::Effect;
use super::outcome::{Expectation, Force, Outcomes, RefusalReason, Unjudged};
use super::rules::Rules;
use super::state::Table;
use crate::eval::{BindError, Bound, Evaluator, Fault, Plan, Scope, cast};
use crate::expr::Expr;
use crate::nested::reshape;
use crate::types::{DataType, Field, Schema};
use crate::value::{FloatOrder, Row, Value};

pub(super) struct Attempt<'a> {
    pub table: &'a Table,
    pub evaluator: Evaluator,
    pub rules: Rc<Rules>,
    /// The step asks the schema to follow its rows.
    pub evolves: bool,
    /// What the step has done so far.
    pub effect: Effect,
    /// The strongest reason so far.
    refusal: Option<RefusalReason>,
}

pub(super) fn judge<Request>(
    table: &Table,
    order: FloatOrder,
    work: impl Fn(&mut Attempt<'_>) -> Result<(Request, Vec<Row>), Unjudged>,
) -> Result<Expectation<Request>, Unjudged> {
    let attempt = |widened: bool| {
        let (evaluator, effect) = (Evaluator::new(order, widened), Effect::none(table));
        let mut attempt = Attempt { table, evaluator, rules: Rc::default(), evolves: false, effect, refusal: None };
        let (request, rows) = work(&mut attempt)?;
        if let Some(cause) = attempt.evaluator.unspecified.take() {
            return Err(Unjudged::Unspecified(cause));
        }
        if let Some((_, detail)) = attempt.evaluator.error.take() {
            attempt.refuse(Force::May, "needless-error", detail);
        }
        let results = (!attempt.is_refused()).then_some(rows).into_iter().collect();
        let outcomes = Outcomes { results, refusal: attempt.refusal, effect: attempt.effect };
        Ok((Expectation { request, outcomes }, attempt.evaluator.decisive.take()))
    };
    let (mut expectation, error) = attempt(false)?;
    if let Some((rule, detail)) = error {
        let widened = attempt(true)?.0.outcomes;
        if expectation.outcomes.results.is_empty() {
            expectation.outcomes.effect = widened.effect;
        }
        expectation.outcomes.results.extend(widened.results);
        expectation.outcomes.refusal = Some(RefusalReason { force: Force::Expression, rule, detail });
    }
    Ok(expectation)
}

impl<'a> Attempt<'a> {
    pub fn schema(&self) -> &'a Schema {
        &self.table.definition.schema
    }

    pub fn refuse(&mut self, force: Force, rule: &'static str, detail: impl Into<String>) {
        if self.refusal.as_ref().is_none_or(|earlier| earlier.force < force) {
            self.refusal = Some(RefusalReason { force, rule, detail: detail.into() });
        }
    }

    pub fn is_refused(&self) -> bool {
        self.refusal.as_ref().is_some_and(|refusal| refusal.force == Force::Must)
    }

    pub fn bound(&mut self, expr: &Expr, bound: Result<Bound, BindError>) -> Result<Bound, Unjudged> {
        match bound {
            Ok(bound) => {
                // An engine may fold constants before it sees any row.
                self.evaluator.note_errors(&bound.plan, &[], &[]);
                Ok(bound)
            }
            Err(BindError::Unspecified(cause)) => Err(Unjudged::Unspecified(cause)),
            Err(BindError::Invalid(cause)) => {
                self.refuse(Force::Must, "unknown-column", cause);
                Ok(Bound { expr: expr.clone(), plan: Plan::Constant(Value::Null), data_type: DataType::Void })
            }
        }
    }

    pub fn predicate(&mut self, scope: Scope<'_>, expr: &Expr) -> Result<Bound, Unjudged> {
        self.bound(expr, scope.predicate(expr))
    }

    /// An optional predicate, as the engine gets it and as the model runs it.
    pub fn filter(&mut self, scope: Scope<'_>, expr: Option<&Expr>) -> Result<(Option<Expr>, Plan), Unjudged> {
        Ok(match expr.map(|expr| self.predicate(scope, expr)).transpose()? {
            Some(bound) => (Some(bound.expr), bound.plan),
            None => (None, Plan::Constant(Value::Boolean(true))),
        })
    }

    /// Puts a column's name in the table's spelling, and returns its place.
    pub fn respell(&mut self, name: &mut String) -> Option<usize> {
        let place = self.schema().index_of(name);
        match place {
            Some(place) => name.clone_from(&self.schema().fields[place].name),
            None => self.refuse(Force::Must, "unknown-column", format!("the table has no column {name}")),
        }
        place
    }

    /// A value of the type `from` as its column would hold it.
    pub fn assign(&mut self, value: &Value, from: &DataType, field: &Field) -> Value {
        // Arithmetic in a wider type than `from` must still fit.
        if !from.is_nested() {
            return self.assign_leaf(value, &field.data_type);
        }
        reshape(value, from, &field.data_type, &mut |leaf, to| self.assign_leaf(leaf, to))
    }

    fn assign_leaf(&mut self, value: &Value, to: &DataType) -> Value {
        if matches!(value, Value::String(_)) && *to != DataType::String {
            self.refuse(Force::May, "text-into-other-type", format!("{value} is text, and its column is {to}"));
        }
        cast(value, to).unwrap_or_else(|fault| {
            match fault {
                Fault::Error(_, cause) => self.refuse(Force::Must, "value-does-not-fit", cause),
                unspecified => self.evaluator.note(&unspecified),
            }
            Value::Null
        })
    }
}
