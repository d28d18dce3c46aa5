//! One working-through of a step. It goes on past a reason to refuse, as the engine still needs a whole request.

use super::Table;
use super::outcome::{Expectation, Force, Outcomes, Refusal, Unjudged};
use crate::eval::{BindError, Bound, Evaluator, Fault, Plan, Scope, cast};
use crate::expr::Expr;
use crate::types::{DataType, Field, Schema};
use crate::value::{FloatOrder, Row, Value};

pub(super) struct Attempt<'a> {
    pub table: &'a Table,
    pub evaluator: Evaluator,
    /// The strongest reason so far.
    refusal: Option<Refusal>,
}

pub(super) fn judge<Request>(
    table: &Table,
    order: FloatOrder,
    work: impl Fn(&mut Attempt<'_>) -> Result<(Request, Vec<Row>), Unjudged>,
) -> Result<Expectation<Request>, Unjudged> {
    let attempt = |widened: bool| {
        let mut attempt = Attempt { table, evaluator: Evaluator::new(order, widened), refusal: None };
        let (request, rows) = work(&mut attempt)?;
        if let Some(cause) = attempt.evaluator.unspecified.take() {
            return Err(Unjudged::Unspecified(cause));
        }
        let error = attempt.evaluator.error.take();
        if let Some((_, detail)) = &error {
            attempt.refuse(Force::May, "needless-error", detail);
        }
        let possible = attempt.refusal.as_ref().is_none_or(|refusal| refusal.force < Force::Must);
        let outcomes = Outcomes { results: possible.then_some(rows).into_iter().collect(), refusal: attempt.refusal };
        Ok((Expectation { request, outcomes }, error.filter(|_| attempt.evaluator.decisive.get())))
    };
    let (mut expectation, error) = attempt(false)?;
    if let Some((rule, detail)) = error {
        expectation.outcomes.results.extend(attempt(true)?.0.outcomes.results);
        expectation.outcomes.refusal = Some(Refusal { force: Force::Expression, rule, detail });
    }
    Ok(expectation)
}

impl<'a> Attempt<'a> {
    pub fn schema(&self) -> &'a Schema {
        &self.table.definition.schema
    }

    pub fn refuse(&mut self, force: Force, rule: &'static str, detail: impl Into<String>) {
        if self.refusal.as_ref().is_none_or(|earlier| earlier.force < force) {
            self.refusal = Some(Refusal { force, rule, detail: detail.into() });
        }
    }

    pub fn bound(&mut self, expr: &Expr, bound: Result<Bound, BindError>) -> Result<Bound, Unjudged> {
        match bound {
            Ok(bound) => {
                // An engine may fold constants before it sees any row.
                self.evaluator.sound_out(&bound.plan, &[], &[]);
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

    /// A column's place, and its name in the table's spelling.
    pub fn column(&mut self, name: &str) -> (Option<usize>, String) {
        let index = self.schema().index_of(name);
        if index.is_none() {
            self.refuse(Force::Must, "unknown-column", format!("the table has no column {name}"));
        }
        (index, index.map_or(name, |index| &self.schema().fields[index].name).to_owned())
    }

    /// A value as its column would hold it.
    pub fn assign(&mut self, value: &Value, field: &Field) -> Value {
        if matches!(value, Value::String(_)) && field.data_type != DataType::String {
            self.refuse(Force::May, "text-into-other-type", format!("{value} is text, and {} is not", field.name));
        }
        cast(value, &field.data_type).unwrap_or_else(|fault| {
            match fault {
                Fault::Error(_, cause) => self.refuse(Force::Must, "value-does-not-fit", cause),
                unspecified => self.evaluator.note(&unspecified),
            }
            Value::Null
        })
    }

    /// Rows as they will read back.
    pub fn store(&mut self, mut rows: Vec<Row>) -> Result<Vec<Row>, Unjudged> {
        for (index, field) in self.schema().fields.iter().enumerate() {
            let partitions = self.table.definition.is_partitioned_by(&field.name);
            for value in rows.iter_mut().map(|row| &mut row[index]) {
                if value.is_null() && !field.nullable {
                    self.refuse(Force::Must, "not-null", format!("{} is NOT NULL", field.name));
                }
                if partitions && (*value == Value::String(String::new()) || *value == Value::Binary(Vec::new())) {
                    if !field.nullable {
                        return Err(Unjudged::Unspecified("an empty value in a NOT NULL partition column".to_owned()));
                    }
                    *value = Value::Null;
                }
            }
        }
        Ok(rows)
    }
}
