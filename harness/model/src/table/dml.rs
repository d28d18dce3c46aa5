//! DELETE, UPDATE and replaceWhere: each touches a row only where its predicate is TRUE.

use super::attempt::Attempt;
use super::create::repeated;
use super::outcome::{Force, Unjudged};
use crate::eval::{Plan, Scope, is_assignable};
use crate::expr::Expr;
use crate::operation::{Assignment, Operation, Request, Values, When};
use crate::value::{Row, RowDiff, Value};

/// The place of each assigned column, and its new value.
pub(super) type Setters = Vec<(usize, Plan)>;

impl Attempt<'_> {
    fn rows_without(&self, predicate: &Plan) -> Vec<Row> {
        self.table.rows.iter().filter(|row| !self.evaluator.holds(predicate, row, &[])).cloned().collect()
    }

    pub(super) fn delete(&mut self, predicate: Option<&Expr>) -> Result<(Request, Vec<Row>), Unjudged> {
        let (predicate, plan) = self.filter(Scope::table(self.schema()), predicate)?;
        Ok((Request::Delete { predicate }, self.rows_without(&plan)))
    }

    pub(super) fn replace_where(&mut self, predicate: &Expr, values: &Values) -> Result<(Request, Vec<Row>), Unjudged> {
        let predicate = self.predicate(Scope::table(self.schema()), predicate)?;
        let (batch, added) = self.insert(values)?;
        for (given, stored) in added.iter().zip(self.store(added.clone())?) {
            let inside = self.evaluator.holds(&predicate.plan, given, &[]);
            if inside != self.evaluator.holds(&predicate.plan, &stored, &[]) {
                return Err(Unjudged::Unspecified("the predicate tells an empty partition value from NULL".to_owned()));
            }
            if !inside {
                self.refuse(Force::Must, "replace-where-mismatch", "the predicate is not TRUE for a new row");
            }
        }
        let mut rows = self.rows_without(&predicate.plan);
        rows.extend(added);
        Ok((Request::ReplaceWhere { predicate: predicate.expr, rows: batch }, rows))
    }

    pub(super) fn update(
        &mut self,
        assignments: &[Assignment],
        predicate: Option<&Expr>,
    ) -> Result<(Request, Vec<Row>), Unjudged> {
        let scope = Scope::table(self.schema());
        let (predicate, plan) = self.filter(scope, predicate)?;
        let (assignments, setters) = self.setters(scope, assignments)?;
        let mut rows = Vec::new();
        for row in &self.table.rows {
            self.sound_out(&setters, row, &[]);
            rows.push(if self.evaluator.holds(&plan, row, &[]) { self.set(&setters, row, &[]) } else { row.clone() });
        }
        Ok((Request::Update { assignments, predicate }, rows))
    }

    pub(super) fn setters(
        &mut self,
        scope: Scope<'_>,
        assignments: &[Assignment],
    ) -> Result<(Vec<Assignment>, Setters), Unjudged> {
        if let Some(name) = repeated(&assignments.iter().map(|each| each.column.clone()).collect::<Vec<_>>()) {
            self.refuse(Force::Must, "assigned-twice", format!("{name} is assigned twice"));
        }
        let (mut resolved, mut setters) = (Vec::new(), Setters::new());
        for assignment in assignments {
            let (index, column) = self.column(&assignment.column);
            let mut value = self.bound(&assignment.value, scope.bind(&assignment.value))?;
            if let Some(index) = index {
                let to = &self.schema().fields[index].data_type;
                if !is_assignable(&value.data_type, to) {
                    let cause = format!("SQL dialects differ on assigning {} to {to}", value.data_type);
                    return Err(Unjudged::Unspecified(cause));
                }
                value.aim_at(to);
                setters.push((index, value.plan));
            }
            resolved.push(Assignment { column, value: value.expr });
        }
        Ok((resolved, setters))
    }

    /// Notes what could fail if an engine worked out the new values of a row that it then leaves alone.
    pub(super) fn sound_out(&mut self, setters: &Setters, target: &[Value], source: &[Value]) {
        for (index, plan) in setters {
            if let Ok(value) = self.evaluator.value(plan, target, source)
                && let Err(fault) = crate::eval::cast(&value, &self.schema().fields[*index].data_type)
            {
                self.refuse(Force::May, "value-does-not-fit", fault.to_string());
            }
        }
    }

    /// The target row, or a row of NULLs if there is none, with the new values. All are worked out from the old row.
    pub(super) fn set(&mut self, setters: &Setters, target: &[Value], source: &[Value]) -> Row {
        let mut row = target.to_vec();
        row.resize(self.schema().fields.len(), Value::Null);
        for (index, plan) in setters {
            match self.evaluator.needed(plan, target, source) {
                Ok(value) => row[*index] = self.assign(&value, &self.schema().fields[*index]),
                Err(fault) => self.refuse(Force::Must, "expression-error", fault.to_string()),
            }
        }
        row
    }

    pub(super) fn guard_append_only(&mut self, operation: &Operation, rows: &[Row]) {
        let could_remove = match operation {
            Operation::Merge { clauses, .. } => clauses.iter().any(|clause| clause.when != When::NotMatched),
            Operation::Overwrite(_)
            | Operation::ReplaceWhere { .. }
            | Operation::Delete { .. }
            | Operation::Update { .. } => true,
            _ => false,
        };
        if could_remove && self.table.definition.is_append_only() {
            let removes = !RowDiff::between(&self.table.rows, rows).missing.is_empty();
            self.refuse(if removes { Force::Must } else { Force::May }, "append-only", "the table is append-only");
        }
    }
}
