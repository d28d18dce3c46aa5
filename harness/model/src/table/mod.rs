//! One version of the reference table, and what each operation may make of it.

mod attempt;
mod batch;
mod create;
mod dml;
mod maintenance;
mod merge;
mod outcome;
mod properties;
mod select;

pub(crate) use create::expect_create;
pub use outcome::{Expectation, Force, Outcomes, Refusal, Unjudged};
pub use select::Scan;

use crate::operation::{Definition, Operation, Request};
use crate::value::{FloatOrder, Row, RowDiff};
use attempt::Attempt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    pub definition: Definition,
    /// In no particular order.
    pub rows: Vec<Row>,
}

impl Table {
    /// What an engine may do with `operation` when this is the latest version.
    pub fn expect(&self, operation: &Operation, order: FloatOrder) -> Result<Expectation<Request>, Unjudged> {
        attempt::judge(self, order, |attempt| attempt.write(operation))
    }

    pub fn has_rows(&self, rows: &[Row]) -> bool {
        RowDiff::between(&self.rows, rows).is_empty()
    }
}

impl Attempt<'_> {
    fn write(&mut self, operation: &Operation) -> Result<(Request, Vec<Row>), Unjudged> {
        let unchanged = || self.table.rows.clone();
        let (request, rows) = match operation {
            Operation::Create(definition) => {
                let rows = unchanged();
                self.refuse(Force::Must, "table-exists", "the table exists already");
                (Request::Create(definition.clone()), rows)
            }
            Operation::Append(values) => {
                let mut rows = unchanged();
                let (batch, added) = self.insert(values)?;
                rows.extend(added);
                (Request::Append(batch), rows)
            }
            Operation::Overwrite(values) => {
                let (batch, rows) = self.insert(values)?;
                (Request::Overwrite(batch), rows)
            }
            Operation::ReplaceWhere { predicate, rows } => self.replace_where(predicate, rows)?,
            Operation::Delete { predicate } => self.delete(predicate.as_ref())?,
            Operation::Update { assignments, predicate } => self.update(assignments, predicate.as_ref())?,
            Operation::Merge { source, on, clauses } => self.merge(source, on, clauses)?,
            Operation::Optimize { predicate, z_order } => {
                (self.optimize(predicate.as_ref(), z_order)?, self.table.rows.clone())
            }
            Operation::Vacuum(vacuum) => (self.vacuum(vacuum), self.table.rows.clone()),
            Operation::Checkpoint => (Request::Checkpoint, unchanged()),
        };
        let rows = self.store(rows)?;
        self.guard_append_only(operation, &rows);
        Ok((request, rows))
    }
}
