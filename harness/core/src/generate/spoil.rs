//! Turns a valid step into one with a single flaw. The model, not this module, says whether it must be refused.

use deltacheck_model::{Action, Alter, Definition, Expr, Operation, Value, VersionRef};

use super::scene::Scene;

/// No generated table has it.
const STRANGER: &str = "nosuch";

pub(super) fn spoil_definition(definition: &mut Definition, flaw: usize) {
    let mut twin = definition.schema.fields[0].clone();
    match flaw {
        0 => definition.partition_by.push(STRANGER.to_owned()),
        1 => definition.partition_by.extend(definition.partition_by.first().cloned()),
        2 => definition.schema.fields.push(twin),
        3 => definition.partition_by.push(
            definition.schema.fields.iter().find(|field| field.data_type.is_nested()).unwrap_or(&twin).name.clone(),
        ),
        4 => definition.cluster_by.push(twin.name),
        _ => {
            twin.name = twin.name.to_ascii_uppercase();
            definition.schema.fields.push(twin);
        }
    }
}

impl Scene<'_, '_, '_> {
    pub fn spoil(&mut self, action: &mut Action) {
        if matches!(action, Action::Write(Operation::Alter(_) | Operation::Checkpoint))
            && self.dice.percent(50)
            && let Some(unsuited) = self.alter(false)
        {
            *action = Action::Write(Operation::Alter(unsuited));
            return;
        }
        let any_column = self.dice.pick(self.fields()).name;
        let (has_rows, assigns) = (action.parts().values.is_some(), !action.parts().assignments.is_empty());
        let has_predicate = action.parts().predicates().next().is_some();
        match (&mut *action, self.dice.below(8)) {
            (Action::Write(Operation::Vacuum(vacuum)), _) => vacuum.unchecked = false,
            (Action::Write(Operation::Alter(Alter::AddColumns(fields))), 0..=4) => fields[0].nullable = false,
            (Action::Write(Operation::Alter(Alter::AddColumns(fields))), _) => {
                fields[0].name = any_column.to_ascii_uppercase()
            }
            (Action::Write(Operation::Alter(Alter::RenameColumn { to, .. })), 0..=4) => *to = any_column,
            (Action::Write(Operation::Alter(_)), _) if !has_predicate => {
                action.parts_mut().altered.into_iter().take(1).for_each(|name| STRANGER.clone_into(name));
            }
            (Action::Write(Operation::Restore(to)), _) => *to = VersionRef::Number(1000),
            (Action::Changes(range), _) => range.from = VersionRef::Number(1000),
            (Action::Write(Operation::Checkpoint), _) => {
                let again = Definition { constraints: Default::default(), ..self.table.definition.clone() };
                *action = Action::Write(Operation::Create(again));
            }
            (Action::Write(Operation::Optimize { z_order, .. }), 0..=2) => {
                *z_order = vec![self.dice.pick(&[any_column, STRANGER.to_owned()])];
            }
            (Action::Write(Operation::Optimize { predicate, .. }), 3..=6) => {
                *predicate = Some(self.predicate(&self.operands(None)));
            }
            (Action::Write(Operation::Merge { clauses, .. }), 0) => clauses[0].condition = None,
            (Action::Select(query), 0 | 1) => query.version = Some(VersionRef::Number(1000)),
            (Action::Select(query), 2) => query.columns = Some(vec![STRANGER.to_owned()]),
            (_, 1..=4) if has_rows => self.spoil_rows(action),
            (_, 0..=5) if assigns => self.spoil_assignments(action),
            _ => self.spoil_a_name(action),
        }
    }

    /// Fits no column of most types.
    fn misfit(&mut self) -> Expr {
        let misfits =
            [Value::Null, Value::Null, Value::Int(i64::MAX), Value::Int(40_000), Value::String("abc".to_owned())];
        Expr::Literal(self.dice.pick(&misfits))
    }

    fn spoil_rows(&mut self, action: &mut Action) {
        let Some(values) = action.parts_mut().values.filter(|values| values.series.is_none()) else { return };
        let place = self.dice.below(values.columns.as_ref().map_or(self.fields().len(), Vec::len));
        let flaw = self.dice.below(5);
        if flaw == 4 && values.options.schema_mode.take().is_some() {
            return;
        }
        if flaw > 1 {
            let misfit = self.misfit();
            values.rows.truncate(self.dice.between(1, 3));
            values.rows.last_mut().into_iter().for_each(|row| row[place] = misfit.clone());
            return;
        }
        let columns = values.columns.get_or_insert_with(|| self.table.definition.schema.names());
        if flaw == 0 || columns.len() == 1 {
            columns.push(STRANGER.to_owned());
            values.rows.iter_mut().for_each(|row| row.push(Expr::Literal(Value::Int(1))));
        } else {
            columns.remove(place);
            values.rows.iter_mut().for_each(|row| drop(row.remove(place)));
        }
    }

    fn spoil_assignments(&mut self, action: &mut Action) {
        let mut lists = action.parts_mut().assignments;
        let assignments = lists.swap_remove(self.dice.below(lists.len()));
        match self.dice.below(5) {
            0 => STRANGER.clone_into(&mut assignments[0].column),
            1 => assignments.push(assignments[0].clone()),
            _ => assignments[0].value = self.misfit(),
        }
    }

    fn spoil_a_name(&mut self, action: &mut Action) {
        let mut pending = true;
        for expr in action.parts_mut().expressions() {
            expr.rewrite(&mut |node| {
                if let Expr::Column(column) = node
                    && pending
                    && self.dice.percent(60)
                {
                    STRANGER.clone_into(&mut column.name);
                    pending = false;
                }
            });
        }
    }
}
