//! Where Iceberg rightly differs from Delta. The model holds Delta's rules, so it cannot judge such a step.

use deltacheck_model::{Action, Alter, DataType, Force, History, Operation, Step};

use crate::engine::{EngineInfo, TableFormat};

/// The model's reasons for an error that only Delta has. To Iceberg, `k` and `K` are no duplicates.
const DELTAS_OWN: [&str; 7] = [
    "append-only",
    "duplicate-column",
    "internal-property",
    "last-column",
    "needs-column-mapping",
    "replace-where-mismatch",
    "type-change",
];

impl EngineInfo {
    /// Why a step is not for this engine, though it declares all that the step needs. `history` is as it is before it.
    pub(crate) fn format_rules_out(&self, step: &Step, history: &History) -> Option<&'static str> {
        match &step.action {
            Action::Write(operation) if self.format == TableFormat::Iceberg => difference(step, operation, history),
            Action::BeginRace | Action::Clone { .. } if history.current()?.definition.has_uniform() => {
                Some("UniForm converts only the writes that name the table in a catalog")
            }
            _ => None,
        }
    }

    /// Whether, as a reader, it has a way to read the model's `version` of a Delta table. UniForm writes no metadata
    /// for the commit that creates one.
    pub(crate) fn can_open(&self, history: &History, version: usize) -> bool {
        self.format == TableFormat::Delta || (version > 0 && history.table(version).definition.has_uniform())
    }
}

fn difference(step: &Step, operation: &Operation, history: &History) -> Option<&'static str> {
    let outcomes = history.clone().simulate(step).ok()??;
    if outcomes.refusal.is_some_and(|own| own.force == Force::Spark || DELTAS_OWN.contains(&own.rule)) {
        return Some("only Delta refuses it");
    }
    let after = &outcomes.effect.definition;
    if after.schema.types().any(|each| matches!(each, DataType::Byte | DataType::Short)) {
        return Some("Iceberg has no TINYINT or SMALLINT");
    }
    let before = &history.current()?.definition;
    if let Operation::Alter(Alter::WidenColumn { column, to }) = operation {
        let is_shared = before.schema.field(column)?.data_type.widens_in_iceberg_to(to);
        return (!is_shared).then_some("Iceberg has no such change of type");
    }
    let batch = operation.rows()?.to_batch(&before.schema).ok()?;
    let mut keys = before.partition_by.iter().filter_map(|name| batch.schema.index_of(name));
    let has_empty_key = keys.any(|place| batch.rows.iter().any(|row| row[place].is_empty_text()));
    has_empty_key.then_some("only Delta takes an empty partition value for NULL")
}
