//! The capabilities that a step needs.

use deltacheck_model::{
    Action, Alter, BinaryOp, ColumnRule, DataType, Definition, Expr, Field, History, Operation, Reorganization, Schema,
    SchemaMode, Staging, Step, Value, Vocabulary, When, convert_literal, repeated,
};

use crate::capability::Capability::{self, *};

use crate::engine::EngineInfo;
use crate::upsert::is_upsert;

type Needs = Vec<(bool, Capability)>;

impl EngineInfo {
    /// A capability for lack of which a step cannot be sent. `history` is as it is before the step.
    pub fn lacks(&self, step: &Step, history: &History) -> Option<Capability> {
        let has = |engine: &Self, need: &Capability| {
            engine.capabilities.contains(need)
                || (*need == Merge && engine.capabilities.contains(&Upsert) && is_upsert(step, history))
        };
        let first_lacking = |engine: &Self, needs: Vec<Capability>| needs.into_iter().find(|need| !has(engine, need));
        let of_step = Capability::needed_by(step, history);
        let Some(co_writer) = self.co_writer.as_deref().filter(|_| step.is_by_co_writer()) else {
            return first_lacking(self, of_step);
        };
        // The one must be able to write to the table as it is, and the other to go on from what that leaves.
        // A feature stays in the protocol when it is switched off, so every version counts.
        let used = |history: &History| {
            let earlier = (0..history.latest().unwrap_or(0)).map(|version| history.table(version));
            let tables = earlier.chain([history.current()?]);
            Some(tables.flat_map(|table| Capability::used_by(&table.definition)).collect::<Vec<_>>())
        };
        let mut after = history.clone();
        drop(after.simulate(step));
        first_lacking(co_writer, [of_step, used(history).unwrap_or_default()].concat())
            .or_else(|| first_lacking(self, used(&after)?))
    }
}

impl Capability {
    /// `history` is as it is before the step.
    pub fn needed_by(step: &Step, history: &History) -> Vec<Self> {
        let none = Definition::default();
        let table = history.current().map_or(&none, |table| &table.definition);
        let parts = step.action.parts();
        let mut needs = match &step.action {
            Action::Write(operation) => of_operation(operation, table),
            Action::Select(query) => {
                vec![(query.version.is_some(), TimeTravel), (query.predicate.is_some(), FilteredRead)]
            }
            Action::Changes(_) => vec![(true, ChangeFeed), (table.is_mapped(), MappedMaintenance)],
            Action::History => vec![(true, Self::History)],
            Action::Stream(_) => vec![(true, Stream)],
            Action::Clone { deep, .. } => vec![(*deep, DeepClone), (!deep, ShallowClone)],
            Action::Stage(Staging::AdvanceClock { .. }) => vec![(true, Clock)],
            Action::Stage(
                Staging::ParquetFolder { .. } | Staging::RequireUnknownFeature | Staging::PointToLostCheckpoint,
            ) => vec![(true, ForeignFiles)],
            Action::BeginRace | Action::EndRace(_) => vec![(true, Races)],
            Action::Open(_) => vec![(true, OldSnapshots)],
        };
        needs.extend(parts.definition.into_iter().flat_map(of_definition));
        needs.extend(parts.predicates().chain(parts.assigned().map(|own| &own.value)).flat_map(of_expression));
        needs.extend([
            (step.writer().is_some(), OldSnapshots),
            (history.race().is_some(), Races),
            (parts.versions.iter().any(|version| version.is_time()), TimestampTravel),
            (
                parts.assignments.iter().any(|list| repeated(list.iter().map(|each| &each.column)).is_some()),
                RepeatedAssignment,
            ),
        ]);
        needs.into_iter().filter_map(|(needed, capability)| needed.then_some(capability)).collect()
    }

    /// What it takes to work on a table of this definition.
    pub fn used_by(definition: &Definition) -> Vec<Self> {
        of_definition(definition).into_iter().filter_map(|(needed, capability)| needed.then_some(capability)).collect()
    }
}

fn of_expression(expr: &Expr) -> [(bool, Capability); 2] {
    let vocabulary = expr.vocabulary();
    [(vocabulary == Vocabulary::CommonFunctions, CommonFunctions), (vocabulary == Vocabulary::Spark, SparkFunctions)]
}

/// A table stores its expressions as SQL, which other engines read as Spark's.
fn of_stored(expr: &Expr) -> (bool, Capability) {
    (expr.vocabulary() != Vocabulary::Operators, SparkFunctions)
}

fn of_definition(table: &Definition) -> Needs {
    let of_rule = |rule: &ColumnRule| match rule {
        ColumnRule::Generated(_) => GeneratedColumns,
        ColumnRule::Default(_) => DefaultColumns,
        ColumnRule::Identity(_) => IdentityColumns,
        ColumnRule::Invariant(_) => Invariants,
    };
    let mut needs = of_schema(&table.schema, table);
    needs.extend(table.rules.values().map(|rule| (true, of_rule(rule))));
    needs.extend(table.rules.values().filter_map(ColumnRule::expr).chain(table.constraints.values()).map(of_stored));
    needs.extend([
        (table.is_mapped(), ColumnMapping),
        (!table.cluster_by.is_empty(), Clustering),
        (!table.constraints.is_empty(), CheckConstraints),
        (table.has_change_feed(), ChangeData),
        (table.widens_types(), TypeWidening),
        (table.has_uniform(), Uniform),
        (table.is_write_serializable(), WriteSerializable),
        (table.is_on("delta.enableDeletionVectors"), DeletionVectors),
        (table.is_on("delta.enableRowTracking"), RowTracking),
        (table.is_on("delta.enableInCommitTimestamps"), InCommitTimestamps),
        (table.property("delta.checkpointPolicy") == Some("v2"), V2Checkpoints),
    ]);
    needs
}

pub(crate) fn needs_mapping(name: &str) -> bool {
    name.contains([' ', ',', ';', '{', '}', '(', ')', '\n', '\t', '='])
}

fn of_schema(schema: &Schema, table: &Definition) -> Needs {
    vec![
        (schema.types().any(|each| *each == DataType::TimestampNtz), TimestampNtz),
        (schema.types().any(|each| *each == DataType::Variant), Variant),
        (schema.types().any(DataType::is_nested), NestedTypes),
        (!table.is_mapped() && schema.all_fields().any(|field| needs_mapping(&field.name)), AnyName),
    ]
}

fn of_operation(operation: &Operation, table: &Definition) -> Needs {
    let mut needs = match operation {
        Operation::Overwrite(_) => vec![(true, Overwrite)],
        Operation::ReplaceWhere { .. } => vec![(true, ReplaceWhere)],
        Operation::Delete { .. } => vec![(true, Delete)],
        Operation::Update { .. } => vec![(true, Update)],
        Operation::Merge { clauses, .. } => {
            vec![(true, Merge), (clauses.iter().any(|clause| clause.when == When::NotMatchedBySource), MergeBySource)]
        }
        Operation::Optimize { predicate, z_order } => vec![
            (true, Optimize),
            (predicate.as_ref().is_some_and(|filter| !is_plain_filter(filter, &table.schema)), OptimizeAnyFilter),
            (!z_order.is_empty(), ZOrder),
            (table.is_mapped(), MappedMaintenance),
        ],
        Operation::Vacuum(vacuum) => {
            vec![(vacuum.lite, VacuumLite), (!vacuum.lite, VacuumFull), (!vacuum.keep.is_empty(), VacuumKeep)]
        }
        Operation::Replace(_) => vec![(true, ReplaceTable)],
        Operation::Reorganize(Reorganization::Purge(_)) => vec![(true, Purge)],
        Operation::Reorganize(Reorganization::Recluster) => vec![(true, Recluster)],
        Operation::Checkpoint => vec![(true, Checkpoint)],
        Operation::CleanLog => vec![(true, CleanLog)],
        Operation::Restore(_) => vec![(true, Restore)],
        Operation::Convert { .. } => vec![(true, Convert)],
        Operation::Alter(alter) => of_alter(alter, table),
        Operation::Create(_) | Operation::Append(_) => Vec::new(),
    };
    let Some(values) = operation.rows() else { return needs };
    needs.push((values.options.transaction.is_some(), Transactions));
    if let Some(mode) = values.options.schema_mode {
        let is_merge = matches!(operation, Operation::Merge { .. });
        let evolution = if is_merge { MergeSchemaEvolution } else { SchemaEvolution };
        needs.extend([
            (true, if mode == SchemaMode::Merge { evolution } else { SchemaReplacement }),
            (table.is_mapped(), MappedMaintenance),
        ]);
        needs.extend(values.to_batch(&table.schema).iter().flat_map(|batch| of_schema(&batch.schema, table)));
    }
    needs
}

fn of_alter(alter: &Alter, table: &Definition) -> Needs {
    let of_fields = |fields: &[Field]| of_schema(&Schema::new(fields.to_vec()), table);
    let (own, mut needs) = match alter {
        Alter::AddColumns(fields) => (AddColumns, of_fields(fields)),
        Alter::RenameColumn { .. } => (RenameColumn, Needs::new()),
        Alter::DropColumn(_) => (DropColumn, Needs::new()),
        Alter::MoveColumn { .. } => (MoveColumn, Needs::new()),
        Alter::WidenColumn { to, .. } => (TypeWidening, vec![(*to == DataType::TimestampNtz, TimestampNtz)]),
        Alter::DropNotNull(_) => (DropNotNull, Needs::new()),
        Alter::Nested { change, .. } => (AlterFields, of_alter(change, table)),
        Alter::SetDefault { .. } => (SetDefault, vec![(true, DefaultColumns)]),
        Alter::DropFeature(_) => (DropFeature, Needs::new()),
        Alter::AddConstraint { check, .. } => return vec![(true, CheckConstraints), of_stored(check)],
        Alter::DropConstraint(_) => return vec![(true, DropConstraint)],
        Alter::SetProperties(properties) => {
            let set = Definition { properties: properties.clone(), ..Definition::default() };
            let maps = set.property("delta.columnMapping.mode").is_some();
            return [of_definition(&set), vec![(true, SetProperties), (maps, MappedMaintenance)]].concat();
        }
        Alter::UnsetProperties(_) => return vec![(true, UnsetProperties)],
        Alter::ClusterBy(_) => return vec![(true, Clustering)],
    };
    needs.extend([(true, own), (table.is_mapped(), MappedMaintenance)]);
    needs
}

fn is_plain_filter(filter: &Expr, schema: &Schema) -> bool {
    let is_value_of = |column: &Expr, literal: &Expr| {
        let (Expr::Column(column), Expr::Literal(value)) = (column, literal) else { return false };
        let own = |field: &Field| convert_literal(value, &field.data_type).as_ref() == Some(value);
        *value != Value::Null && !value.is_empty_text() && schema.field(&column.name).is_none_or(own)
    };
    match filter {
        Expr::Binary(left, BinaryOp::And, right) => is_plain_filter(left, schema) && is_plain_filter(right, schema),
        Expr::Binary(_, BinaryOp::NullSafeEqual, _) => false,
        Expr::Binary(left, op, right) => BinaryOp::COMPARISONS.contains(op) && is_value_of(left, right),
        Expr::In { operand, list, .. } => list.iter().all(|item| is_value_of(operand, item)),
        _ => false,
    }
}
