//! One version of the reference table, and what each operation may make of it.

mod alter;
mod attempt;
mod batch;
mod create;
mod dml;
mod effect;
mod evolve;
mod identity;
mod join;
mod maintenance;
mod merge;
mod outcome;
mod properties;
mod rules;
mod select;
mod state;
mod values;

pub(crate) use create::expect_create;
pub use create::repeated;
pub use effect::{Effect, Marks, RowChanges};
pub(crate) use join::candidates;
pub use outcome::{Expectation, Force, Outcomes, RefusalReason, Unjudged};
pub(crate) use outcome::{ill_formed, unspecified};
pub use select::{Scan, Selection};
pub use state::Table;

use crate::operation::{Batch, Operation, Request};
use crate::value::{FloatOrder, Row, RowDiff};
use attempt::Attempt;

impl Table {
    /// What an engine may do with `operation` when this is the latest version. [`crate::History`] judges RESTORE, and
    /// the versions that a VACUUM keeps.
    pub fn expect(&self, operation: &Operation, order: FloatOrder) -> Result<Expectation<Request>, Unjudged> {
        let batch = operation.rows().map(|values| values.to_batch(&self.definition.schema)).transpose()?;
        let operation = operation.clone().map_rows(|_| batch.unwrap_or_default());
        let evolved = self.evolved(&operation)?;
        let mut expectation = attempt::judge(evolved.as_ref().unwrap_or(self), order, |attempt| {
            if evolved.is_some() {
                attempt.evolves = true;
                attempt.vet_definition()?;
            }
            attempt.write(&operation)
        })?;
        let outcomes = &mut expectation.outcomes;
        outcomes.note_new_types(&self.definition);
        if evolved.is_some() && self.is_given_floats_for_integers(&operation) {
            outcomes.refuse(Force::Unusual, "evolving-narrows", "an integer column is to evolve by a float");
        }
        if evolved.is_some() && self.is_given_another_shape(&operation) {
            outcomes.refuse(
                Force::May,
                "evolving-reshapes",
                "a column of the source has another shape than the table's",
            );
        }
        if matches!(operation, Operation::Overwrite(_) | Operation::Replace(_))
            && self.hides_columns_from_feed(&outcomes.effect.definition)
        {
            outcomes.refuse(Force::May, "feed-loses-column", "the change feed could not show the rows that go");
        }
        if self.has_applied(&operation) {
            // An engine may look at the write before it skips it.
            outcomes.refusal.iter_mut().for_each(|refusal| refusal.force = refusal.force.min(Force::May));
            (outcomes.results, outcomes.effect) = (vec![self.rows.clone()], Effect::none(self));
        } else if outcomes.results.is_empty() {
            // An engine whose arithmetic gives a value where Spark's fails goes on to evolve the schema.
            let may_evolve = outcomes.force() == Some(Force::Expression);
            outcomes.effect = Effect::none(evolved.as_ref().filter(|_| may_evolve).unwrap_or(self));
        }
        let mut batch = Batch::default();
        operation.map_rows(|own| batch = own);
        Ok(Expectation { request: expectation.request.map_rows(|_| batch), ..expectation })
    }

    /// Whether the write carries an application transaction that the table has seen.
    pub fn has_applied(&self, operation: &Operation<Batch>) -> bool {
        let transaction = operation.rows().and_then(|batch| batch.options.transaction.as_ref());
        transaction.is_some_and(|own| self.marks.transactions.get(&own.app_id).is_some_and(|seen| *seen >= own.version))
    }

    /// Whether it has exactly these rows, in any order.
    pub fn has_rows(&self, rows: &[Row]) -> bool {
        self.rows.len() == rows.len() && RowDiff::between(&self.rows, rows).is_empty()
    }
}

impl Attempt<'_> {
    /// The request comes without its batch, which may be too large to copy.
    fn write(&mut self, operation: &Operation<Batch>) -> Result<(Request, Vec<Row>), Unjudged> {
        let table = self.table;
        let unchanged = || table.rows.clone();
        self.bind_rules()?;
        let (request, rows) = match operation {
            Operation::Create(_) => {
                self.refuse(Force::Must, "table-exists", "the table exists already");
                (operation.clone(), unchanged())
            }
            Operation::Replace(definition) => (self.replace(definition)?, Vec::new()),
            Operation::Reorganize(how) => (self.reorganize(how)?, unchanged()),
            Operation::Convert { .. } => {
                self.refuse(Force::May, "table-exists", "the folder is a Delta table already");
                (operation.clone(), unchanged())
            }
            Operation::Append(batch) => {
                let mut rows = self.insert(batch, |_, _, _| {});
                rows.splice(..0, unchanged());
                (Request::Append(Batch::default()), rows)
            }
            Operation::Overwrite(batch) => {
                self.effect.changes.deleted = unchanged();
                (Request::Overwrite(Batch::default()), self.insert(batch, |_, _, _| {}))
            }
            Operation::ReplaceWhere { predicate, rows } => self.replace_where(predicate, rows)?,
            Operation::Delete { predicate } => self.delete(predicate.as_ref())?,
            Operation::Update { assignments, predicate } => self.update(assignments, predicate.as_ref())?,
            Operation::Merge { source, on, clauses } => self.merge(source, on, clauses)?,
            Operation::Optimize { predicate, z_order } => (self.optimize(predicate.as_ref(), z_order)?, unchanged()),
            Operation::Vacuum(vacuum) => (self.vacuum(vacuum), unchanged()),
            Operation::Checkpoint | Operation::CleanLog => (operation.clone(), unchanged()),
            Operation::Alter(alter) => self.alter(alter).map(|(alter, rows)| (Request::Alter(alter), rows))?,
            Operation::Restore(_) => return Err(Unjudged::IllFormed("RESTORE needs the table's history".to_owned())),
        };
        if let Some(transaction) = operation.rows().and_then(|batch| batch.options.transaction.clone()) {
            self.effect.marks.transactions.insert(transaction.app_id, transaction.version);
        }
        self.guard_append_only(operation, &rows);
        self.guard_protocol(operation, &rows);
        Ok((request, rows))
    }

    /// No engine may commit to a table with a writer feature that it lacks. It need not notice where it has nothing to
    /// commit.
    fn guard_protocol(&mut self, operation: &Operation<Batch>, rows: &[Row]) {
        if self.table.marks.unknown_feature {
            let must_commit = !self.table.has_rows(rows) || self.effect.definition != self.table.definition;
            let detail = format!("{} meets a writer feature that no engine has", operation.name());
            self.refuse(if must_commit { Force::Must } else { Force::May }, "unknown-feature", detail);
        }
    }
}
