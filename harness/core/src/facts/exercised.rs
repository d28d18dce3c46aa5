//! What a step really tests. A clause, an option or a predicate counts only if the model's result changes without it.

use deltacheck_model::{
    Action, Catalog, Clause, Expr, Force, History, Operation, Outcomes, Query, Row, RowDiff, SchemaMode, Step, Table,
    Then, Vacuum, Value, When,
};

use super::step::operator;
use super::typing::type_name;
use super::value;
use super::vocabulary::ValueKind;

/// A step on more rows is not worked out again without each of its parts.
const MOST_ROWS: usize = 200;

/// The parts of one step that affect its result, as words.
#[derive(Default)]
pub(crate) struct Exercised {
    /// Its clauses and options, such as `matched-delete` or `dry-run`.
    pub clauses: Vec<String>,
    /// The operators of its predicates and new values, and the types of the columns that those read or set.
    pub operands: Vec<String>,
    /// The edges that the values of those columns, and those that it writes, sit on. Each comes with the column's role.
    pub values: Vec<(&'static str, ValueKind)>,
}

impl Exercised {
    /// `None` where an engine that did nothing at all would pass the step. `catalog` is as it is before it.
    pub fn of(step: &Step, catalog: &Catalog) -> Option<Self> {
        let Some(table) = catalog.table_before(step) else { return Some(Self::default()) };
        let parts = step.action.parts();
        if table.rows.len().max(parts.values.map_or(0, |values| values.count())) > MOST_ROWS {
            return Some(Self::default());
        }
        let history = catalog.history(step.table.as_deref());
        let start = catalog.start(step).ok().flatten();
        let Some(outcomes) = outcomes(step, &step.action, history, start) else {
            let mut exercised = Self::default();
            exercised.note([(matches!(&step.action, Action::Changes(range) if range.to.is_some()), "up-to")]);
            exercised.note([(parts.versions.iter().any(|version| version.is_time()), "by-time")]);
            return Some(exercised);
        };
        if let Some(refusal) = outcomes.refusal.as_ref().filter(|refusal| refusal.force > Force::May) {
            return Some(Self { clauses: vec![format!("refusal:{}", refusal.rule)], ..Self::default() });
        }
        let mut inquiry = Inquiry { step, history, start, table, outcomes, exercised: Self::default() };
        inquiry.of_action().then_some(inquiry.exercised)
    }

    fn note<const N: usize>(&mut self, flags: [(bool, &str); N]) {
        self.clauses.extend(flags.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word.to_owned()));
    }

    fn note_values<'a>(&mut self, role: &'static str, cells: impl Iterator<Item = &'a Value>) {
        let mut kinds = Vec::new();
        cells.for_each(|cell| value::add_kinds(cell, &mut kinds));
        self.values.extend(kinds.into_iter().filter(|kind| *kind != ValueKind::Value).map(|kind| (role, kind)));
    }
}

fn outcomes(step: &Step, action: &Action, history: &History, start: Option<usize>) -> Option<Outcomes> {
    match action {
        Action::Write(operation) => Some(history.expect(start, operation).ok()?.outcomes),
        Action::Select(query) => Some(history.select(step.writer(), query, history.order()).ok()?.1.outcomes),
        _ => None,
    }
}

fn rows(outcomes: &Outcomes) -> &[Row] {
    outcomes.results.first().map_or(&[], Vec::as_slice)
}

struct Inquiry<'a> {
    step: &'a Step,
    history: &'a History,
    start: Option<usize>,
    table: &'a Table,
    outcomes: Outcomes,
    exercised: Exercised,
}

impl Inquiry<'_> {
    /// Whether the step's outcome is another after `edit`.
    fn hangs_on(&self, edit: impl FnOnce(&mut Action)) -> bool {
        let mut action = self.step.action.clone();
        edit(&mut action);
        outcomes(self.step, &action, self.history, self.start).is_none_or(|other| {
            other.effect.definition != self.outcomes.effect.definition
                || !RowDiff::between(rows(&other), rows(&self.outcomes)).is_empty()
        })
    }

    /// Notes the parts that tell, and returns whether the step as a whole does.
    fn of_action(&mut self) -> bool {
        let (step, table) = (self.step, self.table);
        let parts = step.action.parts();
        let is_redefined = self.outcomes.effect.definition != table.definition;
        let has_effect = is_redefined || !table.has_rows(rows(&self.outcomes));
        self.exercised.note([(parts.versions.iter().any(|version| version.is_time()), "by-time")]);
        let operation = match &step.action {
            Action::Write(operation) => operation,
            Action::Select(query) => return self.of_query(query),
            _ => return true,
        };
        let is_retry = self.of_rows(operation, is_redefined);
        match operation {
            Operation::Merge { on, clauses, .. } if has_effect => {
                self.note_predicate("on", on);
                clauses.iter().enumerate().for_each(|(place, clause)| self.of_clause(place, clause));
            }
            Operation::Delete { predicate } | Operation::Update { predicate, .. } if has_effect => {
                self.of_filter(predicate.as_ref());
                parts.assigned().for_each(|each| self.note_assignment(&each.column, &each.value));
            }
            Operation::ReplaceWhere { predicate, .. } if self.splits(predicate) => {
                self.note_predicate("where", predicate)
            }
            Operation::Optimize { predicate, z_order } => {
                self.of_filter(predicate.as_ref());
                self.exercised.note([(!z_order.is_empty(), "z-order"), (z_order.len() > 1, "z-order-by-several")]);
                z_order.iter().for_each(|name| self.note_column("z-order", name));
            }
            Operation::Vacuum(vacuum) => self.of_vacuum(vacuum),
            Operation::Restore(_) => self.exercised.note([(is_redefined, "other-definition")]),
            _ => {}
        }
        let is_upkeep = matches!(
            operation,
            Operation::Optimize { .. }
                | Operation::Reorganize(_)
                | Operation::Vacuum(_)
                | Operation::Checkpoint
                | Operation::CleanLog
        );
        has_effect || is_retry || (is_upkeep && self.history.latest() > Some(1))
    }

    fn of_query(&mut self, query: &Query) -> bool {
        self.of_filter(query.predicate.as_ref());
        let unpinned = |action: &mut Action| *action = Action::Select(Query { version: None, ..query.clone() });
        let travels = query.version.is_some() && self.hangs_on(unpinned);
        let projects = query.columns.as_ref().is_some_and(|names| *names != self.table.definition.schema.names());
        self.exercised.note([(travels, "time-travel"), (projects, "projection")]);
        !rows(&self.outcomes).is_empty()
    }

    /// Of the rows that a write brings. Returns whether the table has seen its transaction.
    fn of_rows(&mut self, operation: &Operation, is_redefined: bool) -> bool {
        let definition = &self.table.definition;
        let Some(batch) = operation.rows().and_then(|values| values.to_batch(&definition.schema).ok()) else {
            return false;
        };
        let (options, names, given) = (&batch.options, definition.schema.names(), batch.schema.names());
        let is_retry = options.transaction.is_some()
            && self
                .hangs_on(|action| action.parts_mut().values.into_iter().for_each(|it| it.options.transaction = None));
        let leaves_out = |name: &String| !given.contains(name) && !definition.rules.contains_key(name);
        self.exercised.note([
            (is_redefined && options.schema_mode == Some(SchemaMode::Merge), "evolve"),
            (is_redefined && options.schema_mode == Some(SchemaMode::Overwrite), "replace-schema"),
            (options.transaction.is_some() && !is_retry, "transaction"),
            (is_retry, "retry"),
            (names.iter().any(leaves_out), "column-left-out"),
            (definition.rules.keys().any(|name| !given.contains(name)), "column-filled"),
            (given != names && given.len() == names.len(), "other-order"),
        ]);
        for (place, field) in batch.schema.fields.iter().enumerate() {
            let role = match definition.schema.field(&field.name) {
                _ if definition.is_partitioned_by(&field.name) => "partition",
                Some(own) if own.data_type.loosened() == field.data_type => "written",
                Some(_) => "reshaped",
                None => "new",
            };
            self.exercised.operands.push(format!("{role}:{}", type_name(&field.data_type)));
            self.exercised.note_values(role, batch.rows.iter().map(|row| &row[place]));
        }
        is_retry
    }

    fn of_filter(&mut self, predicate: Option<&Expr>) {
        match predicate {
            None => self.exercised.note([(true, "all-rows")]),
            Some(predicate) if self.splits(predicate) => self.note_predicate("where", predicate),
            Some(_) => {}
        }
    }

    /// Whether it holds of some rows of the table, and not of all.
    fn splits(&self, predicate: &Expr) -> bool {
        let query = Query { predicate: Some(predicate.clone()), ..Query::default() };
        let hits = self.table.select(&query, self.history.order()).map_or(0, |read| rows(&read.outcomes).len());
        (1..self.table.rows.len()).contains(&hits)
    }

    fn of_clause(&mut self, place: usize, clause: &Clause) {
        let without = |action: &mut Action| {
            if let Action::Write(Operation::Merge { clauses, .. }) = action {
                clauses.remove(place);
            }
        };
        if !self.hangs_on(without) {
            return;
        }
        let name = match (clause.when, &clause.then) {
            (When::Matched, Then::Delete) => "matched-delete",
            (When::Matched, Then::SetAll) => "matched-update-all",
            (When::Matched, Then::Set(_)) => "matched-update",
            (When::NotMatched, Then::SetAll) => "insert-all",
            (When::NotMatched, _) => "insert",
            (When::NotMatchedBySource, Then::Delete) => "by-source-delete",
            (When::NotMatchedBySource, _) => "by-source-update",
        };
        self.exercised.note([(true, name)]);
        if let Some(condition) = &clause.condition
            && self.hangs_on(|action| *action.parts_mut().filters.remove(place) = None)
        {
            self.exercised.clauses.push(format!("{name}-if"));
            self.note_expression("if", condition);
        }
        if let Then::Set(assignments) = &clause.then {
            assignments.iter().take(2).for_each(|each| self.note_assignment(&each.column, &each.value));
        }
    }

    /// Its options tell only once a file has been removed, and is old enough to go.
    fn of_vacuum(&mut self, vacuum: &Vacuum) {
        let removes = |operation: &Operation| !matches!(operation, Operation::Append(_) | Operation::Alter(_));
        if self.history.since(0).any(removes) {
            let is_due = self.history.may_delete(&Vacuum { dry_run: false, ..vacuum.clone() });
            self.exercised.note([
                (!is_due, "nothing-due"),
                (is_due && vacuum.dry_run, "dry-run"),
                (is_due && !vacuum.dry_run, if vacuum.lite { "lite" } else { "full" }),
                (is_due && !vacuum.dry_run && !vacuum.keep.is_empty(), "keep"),
                (is_due && vacuum.retain_hours.is_none(), "table-retention"),
            ]);
        }
    }

    fn note_predicate(&mut self, role: &'static str, predicate: &Expr) {
        let is_key = |name: &String| self.table.definition.is_partitioned_by(name);
        let keys = predicate.columns().filter(|column| is_key(&column.name)).count();
        let has_data = keys < predicate.columns().count();
        let columns = if keys == 0 {
            "data"
        } else if has_data {
            "data-and-partition"
        } else {
            "partition"
        };
        self.exercised.clauses.push(format!("{role}-{columns}"));
        self.note_expression(role, predicate);
    }

    fn note_expression(&mut self, role: &'static str, expr: &Expr) {
        self.note_operators(role, expr);
        expr.columns().for_each(|column| self.note_column(role, &column.name));
    }

    fn note_assignment(&mut self, column: &str, value: &Expr) {
        self.exercised.note([(self.table.definition.is_partitioned_by(column), "set-partition")]);
        self.note_operators("set", value);
        self.note_column("set", column);
    }

    fn note_operators(&mut self, role: &str, expr: &Expr) {
        self.exercised
            .operands
            .extend(expr.nodes().into_iter().filter_map(operator).map(|name| format!("{role}:{name}")));
    }

    fn note_column(&mut self, role: &'static str, name: &str) {
        let schema = &self.table.definition.schema;
        let Some(place) = schema.index_of(name) else { return };
        self.exercised.operands.push(format!("{role}:{}", type_name(&schema.fields[place].data_type)));
        self.exercised.note_values(role, self.table.rows.iter().map(|row| &row[place]));
    }
}
