//! What deltacheck does to the files itself, and what an engine makes of a folder that is no table.

use std::sync::Arc;

use super::{Commit, History, ill_formed, unspecified};
use crate::definition::Definition;
use crate::operation::{Operation, Request, Staging, Values};
use crate::table::{Effect, Expectation, Force, Outcomes, Table, Unjudged, expect_create};
use crate::types::{DataType, Field, Schema};
use crate::value::Value;

/// Keeps the times of a case well after 2020, which stands for the distant past.
const LONGEST_CASE_HOURS: u64 = 5 * 365 * 24;

impl History {
    /// Takes a step in which deltacheck itself changes the files.
    pub fn stage(&mut self, staging: &Staging) -> Result<(), Unjudged> {
        match staging {
            Staging::AdvanceClock { hours } if self.hour() + u64::from(*hours) > LONGEST_CASE_HOURS => {
                return ill_formed("the clock of a case moves by five years at most");
            }
            Staging::AdvanceClock { hours } => self.advance_clock(*hours),
            Staging::ParquetFolder { definition, rows } => {
                self.folder = Some(Arc::new(self.lay_out(definition, rows)?))
            }
            // The pointer is only a hint, so no version changes.
            Staging::PointToLostCheckpoint => {}
            Staging::RequireUnknownFeature => {
                let mut table = self.current().cloned().unwrap_or_default();
                if table.definition.is_on("delta.enableInCommitTimestamps") {
                    return unspecified("deltacheck does not commit to a table with in-commit timestamps");
                }
                table.marks.unknown_feature = true;
                let (snapshot, changes) = (self.latest().unwrap_or(0), Some(Vec::new()));
                let (number, hour) = (self.next_number(), self.hour());
                self.commits.push(Arc::new(Commit { table, operation: None, snapshot, number, hour, changes }));
            }
        }
        self.writers.clear();
        Ok(())
    }

    /// The table that CONVERT makes of the folder.
    fn lay_out(&self, declared: &Definition, rows: &Values) -> Result<Table, Unjudged> {
        if self.current().is_some() {
            return ill_formed("a Parquet folder comes first in its case");
        }
        let (fields, partition_by) = (&declared.schema.fields, declared.partition_by.clone());
        let plain =
            Schema::new(fields.iter().map(|field| Field::nullable(&field.name, field.data_type.loosened())).collect());
        let definition = Definition { schema: plain, partition_by, ..Definition::default() };
        if definition != *declared
            || rows.columns.is_some()
            || !definition.schema.names().ends_with(&definition.partition_by)
        {
            return ill_formed(
                "a Parquet folder has no rules, properties or column list, and its partition columns come last",
            );
        }
        let has_one_spelling =
            |own: &DataType| own.is_integer() || matches!(own, DataType::String | DataType::Date | DataType::Boolean);
        if fields.iter().any(|field| definition.is_partitioned_by(&field.name) && !has_one_spelling(&field.data_type)) {
            return unspecified("engines differ on the name of a folder for a partition value of this type");
        }
        if definition.schema.types().any(|own| *own == DataType::Variant) {
            return unspecified("engines differ on whether a Parquet file's two binary fields are a VARIANT");
        }
        let empty = expect_create(&definition)?.outcomes;
        let filled = empty.effect.table(Vec::new()).expect(&Operation::Append(rows.clone()), self.order)?.outcomes;
        let null_word = Value::String("__HIVE_DEFAULT_PARTITION__".to_owned());
        if !definition.partition_by.is_empty()
            && filled.results.iter().flatten().flatten().any(|value| *value == null_word)
        {
            return unspecified("the name of a folder cannot tell this value from NULL");
        }
        match (empty.refusal.or(filled.refusal), filled.results.into_iter().next()) {
            (None, Some(rows)) if !rows.is_empty() => Ok(empty.effect.table(rows)),
            (refusal, _) => {
                let cause = refusal.map_or_else(|| "it has no rows".to_owned(), |refusal| refusal.detail);
                ill_formed(format!("this Parquet folder cannot be made: {cause}"))
            }
        }
    }

    pub(super) fn expect_without_table(&self, operation: &Operation) -> Result<Expectation<Request>, Unjudged> {
        let folder = match (operation, self.folder.as_deref()) {
            (Operation::Create(definition), None) => return expect_create(definition),
            (_, None) => return ill_formed("there is no table yet"),
            (_, Some(folder)) => folder,
        };
        let mut outcomes = Outcomes { effect: Effect::none(folder), ..Outcomes::default() };
        let request = match operation {
            Operation::Convert { partition_by } => {
                let definition = &folder.definition;
                if !partition_by
                    .iter()
                    .eq(definition.partition_by.iter().filter_map(|name| definition.schema.field(name)))
                {
                    return unspecified("engines differ on a CONVERT with other partition columns than the folder's");
                }
                outcomes.results.push(folder.rows.clone());
                outcomes.effect.changes.inserted = folder.rows.len();
                Request::Convert { partition_by: partition_by.clone() }
            }
            Operation::Delete { .. }
            | Operation::Update { .. }
            | Operation::Merge { .. }
            | Operation::Optimize { .. }
            | Operation::Vacuum(_) => {
                outcomes.refuse(Force::Must, "not-a-table", "the folder is not a Delta table");
                folder.expect(operation, self.order)?.request
            }
            _ => return unspecified("some engines make a table of any folder that they write to"),
        };
        Ok(Expectation { request, outcomes })
    }
}
