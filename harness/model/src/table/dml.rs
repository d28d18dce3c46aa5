//! DELETE, UPDATE and replaceWhere: each touches a row only where its predicate is TRUE.

use super::attempt::Attempt;
use super::create::repeated;
use super::outcome::{Force, Unjudged};
use crate::definition::ColumnRule;
use crate::eval::{Bound, Plan, Scope, cast, is_assignable};
use crate::expr::{Expr, Side};
use crate::function::Vocabulary;
use crate::operation::{Assignment, Batch, Operation, Request, When};
use crate::value::{Row, RowDiff, Value};

/// The place of each assigned column, and its new value.
pub(super) type Setters = Vec<(usize, Bound)>;

impl Attempt<'_> {
    /// Returns the rows that are left.
    fn delete_where(&mut self, predicate: &Plan) -> Vec<Row> {
        let (deleted, kept) =
            self.table.rows.iter().cloned().partition(|row| self.evaluator.holds(predicate, row, &[]));
        self.effect.changes.deleted = deleted;
        kept
    }

    pub(super) fn delete(&mut self, predicate: Option<&Expr>) -> Result<(Request, Vec<Row>), Unjudged> {
        let (predicate, plan) = self.filter(Scope::table(self.schema()), predicate)?;
        Ok((Request::Delete { predicate }, self.delete_where(&plan)))
    }

    pub(super) fn replace_where(&mut self, predicate: &Expr, batch: &Batch) -> Result<(Request, Vec<Row>), Unjudged> {
        let is_filled = |name: &String| self.table.definition.rules.get(name).is_some_and(ColumnRule::fills);
        let predicate = self.predicate(Scope::table(self.schema()), predicate)?;
        if predicate.expr.columns().any(|column| is_filled(&column.name) && batch.schema.field(&column.name).is_none())
        {
            return Err(Unjudged::Unspecified("the predicate reads a column that the table fills".to_owned()));
        }
        let mut rows = self.delete_where(&predicate.plan);
        let mut is_unsettled = false;
        rows.extend(self.insert(batch, |attempt, given, stored| {
            let inside = attempt.evaluator.holds(&predicate.plan, given, &[]);
            is_unsettled |= inside != attempt.evaluator.holds(&predicate.plan, stored, &[]);
            if !inside {
                attempt.refuse(Force::Must, "replace-where-mismatch", "the predicate is not TRUE for a new row");
            }
        }));
        if is_unsettled {
            return Err(Unjudged::Unspecified("the predicate tells an empty partition value from NULL".to_owned()));
        }
        Ok((Request::ReplaceWhere { predicate: predicate.expr, rows: Batch::default() }, rows))
    }

    pub(super) fn update(
        &mut self,
        assignments: &[Assignment],
        predicate: Option<&Expr>,
    ) -> Result<(Request, Vec<Row>), Unjudged> {
        let scope = Scope::table(self.schema());
        let (predicate, plan) = self.filter(scope, predicate)?;
        let (assignments, setters) = self.setters(scope, assignments, false)?;
        let mut rows = Vec::new();
        for row in &self.table.rows {
            self.note_errors(&setters, row, &[]);
            let is_hit = self.evaluator.holds(&plan, row, &[]);
            rows.push(if is_hit { self.set(&setters, Some(row), &[]) } else { row.clone() });
        }
        Ok((Request::Update { assignments, predicate }, rows))
    }

    pub(super) fn setters(
        &mut self,
        scope: Scope<'_>,
        assignments: &[Assignment],
        inserts: bool,
    ) -> Result<(Vec<Assignment>, Setters), Unjudged> {
        if let Some(name) = repeated(assignments.iter().map(|each| &each.column)) {
            self.refuse(Force::Must, "assigned-twice", format!("{name} is assigned twice"));
        }
        let (mut resolved, mut setters) = (Vec::new(), Setters::new());
        for assignment in assignments {
            let mut column = assignment.column.clone();
            let place = self.respell(&mut column);
            let mut value = self.bound(&assignment.value, scope.bind(&assignment.value))?;
            if let Some(place) = place {
                let field = &self.schema().fields[place];
                if value.data_type.is_nested() && field.data_type.is_nested() {
                    self.vet_type(&value.data_type, field, false);
                    let reads_source = value.expr.columns().any(|column| column.side == Some(Side::Source));
                    if (reads_source || value.expr.vocabulary() == Vocabulary::Spark)
                        && field.data_type != field.data_type.loosened()
                    {
                        let detail = format!("{column} has a NOT NULL part, and every part of the source is nullable");
                        self.refuse(Force::May, "nullable-into-not-null", detail);
                    }
                } else if !is_assignable(&value.data_type, &field.data_type) {
                    let cause = format!("SQL dialects differ on assigning {} to {}", value.data_type, field.data_type);
                    return Err(Unjudged::Unspecified(cause));
                }
                self.vet_explicit(place, inserts);
                value.aim_at(&field.data_type);
                setters.push((place, value.clone()));
            }
            resolved.push(Assignment { column, value: value.expr });
        }
        Ok((resolved, setters))
    }

    /// Notes what could fail if an engine worked out the new values of a row that it then leaves alone.
    pub(super) fn note_errors(&mut self, setters: &Setters, target: &[Value], source: &[Value]) {
        for (place, new) in setters.iter().filter(|(_, new)| !new.data_type.is_nested()) {
            if let Ok(value) = self.evaluator.value(&new.plan, target, source)
                && let Err(fault) = cast(&value, &self.schema().fields[*place].data_type)
            {
                self.refuse(Force::May, "value-does-not-fit", fault.to_string());
            }
        }
    }

    /// Updates the target row, or inserts one if there is none. All new values are worked out from the old row.
    pub(super) fn set(&mut self, setters: &Setters, target: Option<&Row>, source: &[Value]) -> Row {
        let mut row = target.cloned().unwrap_or_else(|| vec![Value::Null; self.schema().fields.len()]);
        for (place, new) in setters {
            match self.evaluator.needed(&new.plan, target.map_or(&[], Vec::as_slice), source) {
                Ok(value) => row[*place] = self.assign(&value, &new.data_type, &self.schema().fields[*place]),
                Err(fault) => self.refuse(Force::Must, "expression-error", fault.to_string()),
            }
        }
        let given = |place: usize| setters.iter().any(|(assigned, _)| *assigned == place);
        match target {
            Some(old) => self.update_row(old, row, &given),
            None => self.insert_row(row, &given),
        }
    }

    pub(super) fn guard_append_only(&mut self, operation: &Operation<Batch>, rows: &[Row]) {
        let could_remove = match operation {
            Operation::Merge { clauses, .. } => clauses.iter().any(|clause| clause.when != When::NotMatched),
            Operation::Overwrite(_)
            | Operation::Replace(_)
            | Operation::ReplaceWhere { .. }
            | Operation::Delete { .. }
            | Operation::Update { .. } => true,
            _ => false,
        };
        if could_remove && self.table.definition.is_append_only() {
            // A new table may lift the rule in the commit that removes the rows.
            let is_lifted = matches!(operation, Operation::Replace(new) if !new.is_append_only());
            let removes = !is_lifted && !RowDiff::between(&self.table.rows, rows).missing.is_empty();
            self.refuse(if removes { Force::Must } else { Force::May }, "append-only", "the table is append-only");
        }
    }
}
