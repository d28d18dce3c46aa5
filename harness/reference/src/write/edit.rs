//! Deletes and updates rows: by rewriting their files, or with deletion vectors.

use deltacheck_core::choices::{Actions, Vectors};
use deltacheck_log::actions::{Add, DeletionVector, Remove};
use deltacheck_log::build::{VectorFile, inline_vector};
use deltacheck_log::{ChangeKind, now};
use deltacheck_model::{Expr, Row, rearranged};

use super::Transaction;
use crate::design::{CHANGE_FEED, VECTORS};
use crate::error::Result;
use crate::seams::Safeguard;

/// What becomes of one row.
pub(super) enum Fate {
    Keep,
    Delete,
    Update(Row),
}

impl Transaction<'_> {
    /// Puts each row to `fate`, in the files where `filter` may match.
    pub(super) fn edit(&mut self, filter: Option<&Expr>, mut fate: impl FnMut(&Row) -> Result<Fate>) -> Result<()> {
        let (table, start) = (self.table, self.start()?);
        let uses_vectors = self.design.is_set(VECTORS) && self.design.choices.vectors != Vectors::Rewrite;
        let schemas = Some((start.design.schema(), self.design.schema())).filter(|(old, new)| old != new);
        let (mut written, mut vector_file) = (Vec::new(), None);
        for add in start.files().filter(|add| filter.is_none_or(|it| table.may_match(&start.design, add, it))) {
            let mut content = table.content(&start, add)?;
            if let Some((old, new)) = &schemas {
                content.rows = rearranged(&content.rows, old, new).into();
            }
            let (mut kept, mut deleted) = (Vec::new(), content.deleted.clone());
            let mut updated = Vec::new();
            for (index, row) in content.live() {
                let row = row.clone();
                match fate(&row)? {
                    Fate::Keep => {
                        kept.push(row);
                        continue;
                    }
                    Fate::Delete => self.changes.push((ChangeKind::Delete, row)),
                    Fate::Update(new) => updated.push((row, new)),
                }
                deleted.push(index);
            }
            if deleted.len() == content.deleted.len() && table.enforces(Safeguard::Untouched) {
                continue;
            }
            self.remove(add, true)?;
            if uses_vectors && !kept.is_empty() {
                let deletion_vector = Some(Box::new(self.vector(&deleted, &mut vector_file)));
                let (stats, data_change) = (self.statistics(&content.rows, true), Some(true));
                self.actions.push(Add { deletion_vector, stats, data_change, typed: None, ..add.clone() }.into());
            } else {
                self.hides_changes |= !kept.is_empty();
                written.extend(kept);
            }
            let (old, new): (Vec<Row>, Vec<Row>) = updated.into_iter().unzip();
            self.hides_changes |= !new.is_empty();
            self.changes.extend(old.into_iter().map(|row| (ChangeKind::UpdatePreimage, row)));
            self.changes.extend(new.iter().map(|row| (ChangeKind::UpdatePostimage, row.clone())));
            written.extend(new);
        }
        if let Some(file) = vector_file {
            table.store.put(&file.path(), file.bytes)?;
        }
        self.add_rows(written, true)
    }

    pub(super) fn remove(&mut self, add: &Add, data_change: bool) -> Result<()> {
        let start = self.start()?;
        if data_change && start.design.is_set("delta.appendOnly") {
            let is_empty = self.table.content(&start, add)?.live().next().is_none();
            self.table.require(Safeguard::AppendOnly, is_empty, "the table is append-only")?;
        }
        let remove = Remove { data_change: Some(data_change), ..add.removal(now()) };
        self.actions.push(
            match self.design.choices.actions {
                // The feed finds a removed file's partition in its `remove`.
                Actions::Minimal if !self.design.is_set(CHANGE_FEED) => {
                    Remove { extended_file_metadata: None, partition_values: None, size: None, ..remove }
                }
                Actions::Tagged => Remove { stats: add.stats.clone(), tags: add.tags.clone(), ..remove },
                _ => remove,
            }
            .into(),
        );
        Ok(())
    }

    /// The vectors of one operation share a file.
    fn vector(&self, rows: &[u64], file: &mut Option<VectorFile>) -> DeletionVector {
        let choice = self.design.choices.vectors;
        if choice == Vectors::Inline {
            return inline_vector(rows);
        }
        let prefix = if choice == Vectors::Prefixed { "ab" } else { "" };
        let file = file.get_or_insert_with(|| VectorFile::new(prefix, self.table.fresh_id()));
        file.add(rows, (choice == Vectors::Absolute).then(|| self.table.store.root()))
    }
}
