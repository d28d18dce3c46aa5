//! Judges a read of a table that no case made.

use std::path::Path;

use deltacheck_log::actions::Protocol;
use deltacheck_model::{Action, DataType, Definition, Operation, Query, Row, Scan, Schema, Step};

use crate::capability::Capability;
use crate::case::Case;
use crate::checks::rows::{Seen, rows_of};
use crate::engine::{Engine, EngineInfo, ErrorClass, Rows, Source};
use crate::facts::Facts;
use crate::failure::{Blame, Check, Failure, Severity};
use crate::guard::Guard;
use crate::losses::forgive;
use crate::run::RunError;

/// A read, and its right answer.
#[derive(Debug, Default)]
pub struct TableRead {
    /// `None` is the latest.
    pub version: Option<u64>,
    /// The projection and the filter.
    pub scan: Scan,
    /// `None` where Delta Spark refuses the read.
    pub expected: Option<Rows>,
    /// The rows that the filter leaves out.
    pub unmatched: Vec<Row>,
    /// The table's protocol, which tells whether an engine may refuse the table.
    pub protocol: Option<Protocol>,
    /// The table's schema, whose types the engine must declare.
    pub schema: Schema,
    /// The table's partition columns, which may be beyond the engine's limits.
    pub partition_by: Vec<String>,
}

/// How an engine did on a [`TableRead`].
#[derive(Debug)]
pub enum TableVerdict {
    /// Its answer is right.
    Passes,
    /// It does not declare what the read needs, or may refuse the table.
    Unsupported,
    /// Its answer is wrong.
    Fails(Box<Failure>),
}

impl TableRead {
    /// Whether the engine's limits rule out the same read of a table that a case has made.
    fn is_beyond(&self, engine: &EngineInfo) -> bool {
        let table = Definition {
            schema: self.schema.clone(),
            partition_by: self.partition_by.clone(),
            ..Definition::default()
        };
        let Scan { columns, predicate } = self.scan.clone();
        let select = Step::from(Action::Select(Query { columns, predicate, version: None }));
        let case = Case { steps: vec![Action::Write(Operation::Create(table)).into(), select.clone()] };
        let facts = || Facts::of(&case, engine.float_order).unwrap_or_default().into_iter().nth(1).unwrap_or_default();
        engine.limits.rule_out(&select, facts).is_some()
    }

    /// The engine may write in `folder`, so give it a copy.
    pub fn judge(&self, engine: &mut dyn Engine, folder: &Path) -> Result<TableVerdict, RunError> {
        let info = engine.info();
        let needs = [
            (self.version.is_some(), Capability::TimeTravel),
            (self.scan.predicate.is_some(), Capability::FilteredRead),
            (self.schema.types().any(|each| *each == DataType::Variant), Capability::Variant),
        ];
        let lacks = needs.iter().any(|(is_needed, need)| *is_needed && !info.capabilities.contains(need));
        if lacks || self.is_beyond(&info) {
            return Ok(TableVerdict::Unsupported);
        }
        let mut engine = Guard::new(engine);
        let attached = engine.call(|engine| engine.attach(folder));
        attached.map_err(|error| RunError(format!("{} cannot be a reader: {error}", info.name)))?;
        let reply = engine.call(|engine| engine.read(self.version.map_or(Source::Latest, Source::Version), &self.scan));

        let has = |feature: &String| self.protocol.as_ref().is_some_and(|protocol| protocol.supports(feature));
        let has_features = self.protocol.as_ref().is_some_and(|protocol| protocol.min_reader_version > 1);
        let failure = match (reply, &self.expected) {
            (Err(error), expected) => match error.class {
                ErrorClass::Environment => return Err(RunError(error.message)),
                ErrorClass::Panic | ErrorClass::Abort | ErrorClass::Hang | ErrorClass::OutOfMemory => {
                    Some(Failure::new(Check::GivenTable, "crash", "A read crashes or hangs").detail(error.message))
                }
                ErrorClass::Skipped => return Ok(TableVerdict::Unsupported),
                _ if expected.is_none() => None,
                ErrorClass::Unsupported if has_features => return Ok(TableVerdict::Unsupported),
                _ if info.refuses.iter().any(has) => return Ok(TableVerdict::Unsupported),
                _ => Some(Failure::new(Check::GivenTable, "fails", "A valid read fails").error(&error.message)),
            },
            (Ok(_), None) => Some(
                Failure::new(Check::GivenTable, "accepted", "A read that Delta Spark refuses succeeds")
                    .severity(Severity::Divergence),
            ),
            (Ok(reading), Some(Rows { columns, rows: expected })) => {
                match rows_of(Check::GivenTable, &reading, columns) {
                    Ok(rows) => {
                        let rows = forgive(&info.losses, rows, expected, &self.unmatched);
                        Seen {
                            check: Check::GivenTable,
                            by: "A read",
                            version: reading.version,
                            names: columns,
                            rows: &rows,
                        }
                        .against(expected)
                    }
                    Err(failure) => Some(*failure),
                }
            }
        };
        Ok(failure.map_or(TableVerdict::Passes, |failure| TableVerdict::Fails(Box::new(failure.blame(Blame::Reader)))))
    }
}

#[cfg(test)]
mod tests {
    use deltacheck_model::Field;

    use super::*;

    #[test]
    fn a_limit_holds_of_a_given_table_too() {
        let limits = toml::from_str("steps = [{ cannot = 'read partitions', when.step = ['partitioned'] }]").unwrap();
        let engine = EngineInfo { limits, ..EngineInfo::able_to_do_all("young", "0") };
        let schema = Schema::new(["k", "p"].map(|name| Field::nullable(name, DataType::Integer)).to_vec());
        let flat = TableRead { schema, ..TableRead::default() };
        assert!(!flat.is_beyond(&engine));
        assert!(TableRead { partition_by: vec!["p".to_owned()], ..flat }.is_beyond(&engine));
    }
}
