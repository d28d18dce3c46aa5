//! CLONE: a new table with a copy of another's rows, or with its very files.

use deltacheck_log::actions::{Add, DeletionVector};

use super::Transaction;
use super::paths::uri;
use crate::error::Result;
use crate::table::Table;

impl Table {
    pub fn clone_from_table(&self, source: &Table, deep: bool) -> Result<()> {
        let version = source.latest()?;
        let mut transaction = Transaction::new(self, None, version.design.clone());
        transaction.operation = "CLONE";
        let absolute = |path: &str| format!("{}{}", source.store.root(), uri(path));
        for (path, add) in version.snapshot.files() {
            let content = source.content(&version, add)?;
            if deep {
                transaction.add_rows(content.live().map(|(_, row)| row.clone()).collect(), true)?;
                continue;
            }
            let mut deletion_vector = add.deletion_vector.clone();
            if let Some(vector) = deletion_vector.as_deref_mut()
                && let Some(file) = version.snapshot.vector_file(vector)?
            {
                *vector =
                    DeletionVector { storage_type: "p".to_owned(), path_or_inline_dv: absolute(&file), ..*vector };
            }
            let stats = transaction.statistics(&content.rows, deletion_vector.is_some());
            let shared = Add { path: absolute(path), deletion_vector, stats, data_change: Some(true), ..add.clone() };
            transaction.actions.push(Add { base_row_id: None, typed: None, ..shared }.into());
        }
        transaction.commit().map(drop)
    }
}
