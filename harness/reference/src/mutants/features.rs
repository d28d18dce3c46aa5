//! Mistakes in what table features ask of a writer.

use deltacheck_log::actions::Action;

use super::edits::*;
use super::{Mutant, mutant};
use crate::design::*;

pub(super) const ALL: &[Mutant] = &[
    mutant("ntz-without-feature", "A TIMESTAMP_NTZ column does not bring its feature", |it| {
        it.commit = |commit| without_feature(commit.actions, "timestampNtz");
    }),
    mutant("upgrade-drops-features", "An upgrade of the protocol forgets the change feed", |it| {
        it.commit = |commit| {
            if commit.before.is_some() {
                without_feature(commit.actions, "changeDataFeed");
            }
        };
    }),
    mutant("append-only-optimize-loses", "OPTIMIZE of an append-only table only removes, as a change of data", |it| {
        it.commit = |commit| {
            if commit.operation == "OPTIMIZE" && commit.before.is_some_and(|it| it.design.is_set("delta.appendOnly")) {
                without(commit.actions, "add");
                removes(commit.actions, |remove| remove.data_change = Some(true));
            }
        };
    }),
    mutant("generated-column-not-stored", "A generated column is written as NULL", |it| {
        it.rows = |rows, design| {
            for (place, _) in design.data_columns().filter(|(_, column)| column.metadata.contains_key(GENERATED)) {
                rows.iter_mut().for_each(|row| row[place] = deltacheck_model::Value::Null);
            }
        };
    }),
    mutant("default-unrecorded", "A column's default is not kept in the schema", |it| {
        it.commit = |commit| columns(commit.actions, |column| drop(column.metadata.remove(DEFAULT)));
    }),
    mutant("cluster-by-unrecorded", "A change of the clustering columns is not committed", |it| {
        it.commit = |commit| {
            if commit.before.is_some_and(|it| it.design.cluster_by.is_some()) {
                without_domain(commit.actions, CLUSTERING);
            }
        };
    }),
    mutant("dv-without-feature", "Deletion vectors are written without their feature", |it| {
        it.commit = |commit| without_feature(commit.actions, "deletionVectors");
    }),
    mutant("dv-without-count", "A file with a deletion vector has no statistics", |it| {
        it.commit = |commit| adds(commit.actions, |add| drop(add.stats.take_if(|_| add.deletion_vector.is_some())));
    }),
    mutant("dv-cardinality-off", "A deletion vector's cardinality is always 1", |it| {
        it.commit =
            |commit| adds(commit.actions, |add| add.deletion_vector.iter_mut().for_each(|it| it.cardinality = 1));
    }),
    mutant("dv-checksum-little-endian", "A deletion vector's checksum has its bytes the wrong way round", |it| {
        it.put = |path, bytes| {
            if let Some(checksum) = bytes.last_chunk_mut::<4>().filter(|_| path.ends_with(".bin")) {
                checksum.reverse();
            }
        };
    }),
    mutant("dv-remove-by-path", "A `remove` does not name the file's deletion vector", |it| {
        it.commit = |commit| removes(commit.actions, |remove| remove.deletion_vector = None);
    }),
    mutant("mapping-logical-names", "Data files have the display names of mapped columns", |it| {
        it.file =
            |columns, _| each_column(columns, &mut |it| drop(it.metadata.remove("delta.columnMapping.physicalName")));
    }),
    mutant("mapping-no-field-ids", "Data files have no field ids", |it| {
        it.file = |columns, _| each_column(columns, &mut |it| drop(it.metadata.remove("delta.columnMapping.id")));
    }),
    mutant("mapping-max-id-stale", "`maxColumnId` stays as it was when a column is added", |it| {
        it.commit = |commit| {
            if let Some(old) = commit.before.and_then(|before| before.design.property(MAX_COLUMN_ID)) {
                metadata(commit.actions, |it| {
                    it.configuration.iter_mut().for_each(|all| all.insert(MAX_COLUMN_ID, Some(old)))
                });
            }
        };
    }),
    mutant("widening-unrecorded", "A change of type is not recorded in the schema", |it| {
        it.commit = |commit| columns(commit.actions, |column| drop(column.metadata.remove(TYPE_CHANGES)));
    }),
    mutant("widening-recorded-backwards", "A change of type is recorded from the new type to the old", |it| {
        it.commit = |commit| {
            columns(commit.actions, |column| {
                for change in
                    column.metadata.get_mut(TYPE_CHANGES).and_then(|it| it.as_array_mut()).into_iter().flatten()
                {
                    *change = serde_json::json!({"fromType": change["toType"], "toType": change["fromType"]});
                }
            });
        };
    }),
    mutant("identity-mark-stays", "The high-water mark of an identity column is not saved", |it| {
        it.commit = |commit| columns(commit.actions, |column| drop(column.metadata.remove(IDENTITY_MARK)));
    }),
    mutant("default-on-new-column", "A new column gets a default, which the old rows lack", |it| {
        it.commit = |commit| {
            let Some(before) = commit.before.filter(|it| it.snapshot.protocol().supports("allowColumnDefaults")) else {
                return;
            };
            columns(commit.actions, |column| {
                if commit.operation == "ADD COLUMNS" && before.design.place(&column.name).is_err() {
                    column.metadata.insert(DEFAULT.to_owned(), "NULL".into());
                }
            });
        };
    }),
    mutant("row-ids-restart", "Every commit gives out row ids from 0", |it| {
        it.commit = |commit| adds(commit.actions, |add| add.base_row_id = add.base_row_id.map(|_| 0));
    }),
    mutant("row-id-mark-unsaved", "The high-water mark of row ids is not saved", |it| {
        it.commit = |commit| without_domain(commit.actions, "delta.rowTracking");
    }),
    mutant("ict-not-first", "`commitInfo` comes last, though it holds the commit's time", |it| {
        it.commit = |commit| commit.actions.sort_by_key(|action| matches!(action, Action::CommitInfo(_)));
    }),
    mutant("ict-enablement-unrecorded", "In-commit timestamps are switched on without a record of when", |it| {
        it.commit = |commit| without_property(commit.actions, "delta.inCommitTimestampEnablementVersion");
    }),
    mutant("clustering-without-statistics", "The files of a clustered table have no statistics", |it| {
        it.commit = |commit| {
            if commit.before.is_some_and(|it| it.design.cluster_by.is_some()) {
                adds(commit.actions, |add| drop(add.stats.take_if(|_| add.deletion_vector.is_none())));
            }
        };
    }),
    mutant("iceberg-without-count", "The files of a table for Iceberg have no `numRecords`", |it| {
        it.commit = |commit| {
            if commit.before.is_some_and(|it| it.design.suits_iceberg()) {
                adds(commit.actions, |add| add.stats = None);
            }
        };
    }),
];
