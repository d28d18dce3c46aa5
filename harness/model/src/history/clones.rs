//! Clones: tables that start as the latest version, and then go their own way.

use std::sync::Arc;

use super::{History, ill_formed, unspecified};
use crate::operation::{Action, Operation, Step};
use crate::table::{Marks, Outcomes, Table, Unjudged};
use crate::value::Row;

#[derive(Clone, Debug)]
pub(super) struct Cloned {
    /// The version that was cloned.
    pub base: usize,
    deep: bool,
    table: Arc<Table>,
}

impl History {
    pub fn clones(&self) -> impl Iterator<Item = &String> {
        self.clones.keys()
    }

    pub fn is_on_clone(&self, step: &Step) -> bool {
        step.writer.as_ref().is_some_and(|name| self.clones.contains_key(name))
    }

    pub fn add_clone(&mut self, name: &str, deep: bool) -> Result<(), Unjudged> {
        let base = self.latest().unwrap_or(0);
        if self.clones.contains_key(name) || self.writers.contains_key(name) {
            return ill_formed(format!("the name {name} is taken"));
        }
        let table = self.table(base);
        if table.definition.identity().is_some() || table.marks.unknown_feature {
            return unspecified("the model does not follow a clone of this table");
        }
        let marks = Marks { clustered: table.marks.clustered, ..Marks::default() };
        let table = Arc::new(Table { marks, ..table.clone() });
        self.clones.insert(name.to_owned(), Cloned { base, deep, table });
        Ok(())
    }

    /// The clone as it is now.
    pub fn cloned(&self, name: &str) -> Result<&Table, Unjudged> {
        match self.clones.get(name) {
            Some(clone) if clone.deep || self.has_files(clone.base) => Ok(&clone.table),
            Some(_) => unspecified(format!("a VACUUM may have taken the files that {name} shares")),
            None => ill_formed(format!("there is no clone {name}")),
        }
    }

    pub fn fill_clone(&mut self, name: &str, rows: Vec<Row>) {
        if let Some(clone) = self.clones.get_mut(name) {
            Arc::make_mut(&mut clone.table).rows = rows;
        }
    }

    /// The clone that a step is on, if the model follows that step there.
    pub fn clone_under(&self, step: &Step) -> Result<&Table, Unjudged> {
        let table = self.cloned(step.writer.as_deref().unwrap_or_default())?;
        let is_plain = |operation: &Operation| {
            !matches!(operation, Operation::Alter(_) | Operation::Convert { .. })
                && step.action.parts().versions.is_empty()
                && operation.rows().is_none_or(|rows| rows.options == Default::default())
        };
        match &step.action {
            Action::Write(operation) if !is_plain(operation) => {
                ill_formed("a step on a clone changes only its rows or its files")
            }
            _ => Ok(table),
        }
    }

    pub(super) fn rehearse_on_clone(&mut self, step: &Step) -> Result<Outcomes, Unjudged> {
        let table = self.clone_under(step)?;
        match (&step.action, &step.writer) {
            (Action::Select(query), _) => Ok(table.select(query, self.order)?.outcomes),
            (Action::Write(operation), Some(name)) => {
                let outcomes = table.expect(operation, self.order)?.outcomes;
                outcomes.reference().into_iter().for_each(|rows| self.fill_clone(name, rows.clone()));
                Ok(outcomes)
            }
            _ => ill_formed("a step on a clone reads or writes it"),
        }
    }
}
