//! Mistakes in what an operation does, refuses or reports.

use deltacheck_core::{EngineError, ErrorClass};
use deltacheck_log::actions::Action;
use deltacheck_model::{BinaryOp, DataType, Reorganization, Request, SchemaMode, Then, Value, When};

use super::edits::*;
use super::{Mutant, mutant};
use crate::seams::Safeguard;

fn evolves(request: &Request) -> bool {
    matches!(request, Request::Merge { source, .. } if source.options.schema_mode == Some(SchemaMode::Merge))
}

/// Gives the fields of each struct the table's names, by their places.
fn relabel(given: &mut DataType, own: &DataType) {
    match (given, own) {
        (DataType::Struct(given), DataType::Struct(own)) if given.len() == own.len() => {
            given.iter_mut().zip(own).for_each(|(given, own)| given.name.clone_from(&own.name));
        }
        (DataType::Array { element: given, .. }, DataType::Array { element: own, .. }) => relabel(given, own),
        _ => {}
    }
}

pub(super) const ALL: &[Mutant] = &[
    mutant("delete-takes-null", "DELETE also removes the rows for which its predicate is NULL", |it| {
        it.request = |request, _| {
            if let Request::Delete { predicate: Some(predicate) } = request {
                unless_false(predicate);
            }
        };
    }),
    mutant("replace-where-takes-null", "replaceWhere also removes the rows for which its predicate is NULL", |it| {
        it.request = |request, _| {
            if let Request::ReplaceWhere { predicate, .. } = request {
                unless_false(predicate);
            }
        };
    }),
    mutant("update-bound-exclusive", "UPDATE takes <= for <", |it| {
        it.request = |request, _| {
            if let Request::Update { predicate: Some(predicate), .. } = request {
                swap_operator(predicate, BinaryOp::LessOrEqual, BinaryOp::Less);
            }
        };
    }),
    mutant("merge-null-keys-match", "MERGE matches a NULL key with a NULL key", |it| {
        it.request = |request, _| {
            if let Request::Merge { on, .. } = request {
                swap_operator(on, BinaryOp::Equal, BinaryOp::NullSafeEqual);
            }
        };
    }),
    mutant("merge-by-source-unconditional", "MERGE drops the condition of NOT MATCHED BY SOURCE ... DELETE", |it| {
        it.request = |request, _| {
            if let Request::Merge { clauses, .. } = request
                && let Some(last) = clauses.last_mut()
                && (last.when, &last.then) == (When::NotMatchedBySource, &Then::Delete)
            {
                last.condition = None;
            }
        };
    }),
    mutant("merge-dup-source", "MERGE lets several source rows match one row", |it| {
        it.waived = Some(Safeguard::AmbiguousMerge)
    }),
    mutant("merge-8193-false-dup", "MERGE sees duplicates once the table passes one batch of 8,192 rows", |it| {
        it.refuses = |request, version| {
            matches!(request, Request::Merge { .. })
                && version.files().filter_map(|add| add.num_records()).sum::<u64>() > 8192
        };
    }),
    mutant("merge-evolve-no-new-column", "An evolving MERGE fails on a column that the table lacks", |it| {
        it.refuses = |request, version| {
            let mut fields = request.rows().into_iter().flat_map(|batch| &batch.schema.fields);
            evolves(request) && fields.any(|field| version.design.place(&field.name).is_err())
        };
    }),
    mutant("merge-evolve-notnull-reject", "An evolving MERGE fails on a table with a NOT NULL column", |it| {
        it.refuses =
            |request, version| evolves(request) && version.design.columns.iter().any(|column| !column.nullable);
    }),
    mutant("zorder-space-partition", "Z-order cannot find a file whose partition value has a space", |it| {
        it.refuses = |request, version| {
            let mut values = version.files().flat_map(|add| &add.partition_values).flat_map(|values| values.iter());
            matches!(request, Request::Optimize { z_order, .. } if !z_order.is_empty())
                && values.any(|(_, text)| text.is_some_and(|text| text.contains(' ')))
        };
    }),
    mutant("columns-by-position", "INSERT takes columns by their places, and not their names", |it| {
        it.request = |request, design| {
            if let Request::Append(batch) = request
                && batch
                    .schema
                    .fields
                    .iter()
                    .map(|it| it.data_type.clone())
                    .eq(design.columns.iter().map(|it| it.kind.data_type()))
            {
                batch.schema = design.schema();
            }
        };
    }),
    mutant("struct-fields-swapped", "A write takes the fields of a struct by their places", |it| {
        it.request = |request, design| {
            for field in batch(request).into_iter().flat_map(|batch| &mut batch.schema.fields) {
                if let Ok(place) = design.place(&field.name) {
                    relabel(&mut field.data_type, &design.columns[place].kind.data_type());
                }
            }
        };
    }),
    mutant("always-evolves", "An append adds unknown columns without being asked", |it| {
        it.request = |request, _| {
            if let Request::Append(batch) = request {
                batch.options.schema_mode = Some(SchemaMode::Merge);
            }
        };
    }),
    mutant("empty-overwrite-idle", "An overwrite with no rows leaves the old ones", |it| {
        it.request = |request, _| match request {
            Request::Overwrite(batch) if batch.rows.is_empty() => *request = Request::Append(batch.clone()),
            _ => {}
        };
    }),
    mutant("delete-partition-empty-file", "DELETE removes nothing from a table that has a file of no rows", |it| {
        it.commit = |commit| {
            let has_empty = commit.before.is_some_and(|it| it.files().any(|add| add.num_records() == Some(0)));
            if commit.operation == "DELETE" && has_empty {
                commit.actions.retain(|action| action.name() == "commitInfo");
            }
        };
    }),
    mutant("restore-ignores-dv", "RESTORE tells files apart by their paths alone", |it| {
        it.commit = |commit| {
            let path = |action: &Action| match action {
                Action::Add(add) => Some(add.path.clone()),
                Action::Remove(remove) => Some(remove.path.clone()),
                _ => None,
            };
            let paths: Vec<String> =
                commit.actions.iter().filter_map(path).filter(|_| commit.operation == "RESTORE").collect();
            commit.actions.retain(|action| paths.iter().filter(|it| Some(*it) == path(action).as_ref()).count() < 2);
        };
    }),
    mutant("restore-keeps-schema", "RESTORE brings back the files and not the metadata", |it| {
        it.commit =
            |commit| commit.actions.retain(|action| commit.operation != "RESTORE" || action.name() != "metaData");
    }),
    mutant("restore-vacuumed-files", "RESTORE adds files that VACUUM has deleted", |it| {
        it.waived = Some(Safeguard::RestoredFilesExist)
    }),
    mutant("clone-loses-vectors", "A shallow clone does not take the deletion vectors along", |it| {
        it.commit =
            |commit| adds(commit.actions, |add| drop(add.deletion_vector.take_if(|_| commit.operation == "CLONE")));
    }),
    mutant("optimize-idle", "OPTIMIZE leaves the files as they are", |it| {
        it.request = |request, _| {
            if matches!(request, Request::Optimize { predicate: None, z_order } if z_order.is_empty()) {
                *request = Request::CleanLog;
            }
        };
    }),
    mutant("purge-idle", "REORG leaves the deletion vectors as they are", |it| {
        it.request = |request, _| {
            if matches!(request, Request::Reorganize(Reorganization::Purge(_))) {
                *request = Request::CleanLog;
            }
        };
    }),
    mutant("delete-rewrites-everything", "DELETE rewrites the files in which it deletes nothing", |it| {
        it.waived = Some(Safeguard::Untouched)
    }),
    mutant("target-size-ignored", "Files grow past `delta.targetFileSize`", |it| {
        it.waived = Some(Safeguard::TargetSize)
    }),
    mutant("null-let-in", "NOT NULL is not enforced", |it| it.waived = Some(Safeguard::NotNull)),
    mutant("constraint-unenforced", "CHECK constraints are not enforced", |it| it.waived = Some(Safeguard::Constraint)),
    mutant("constraint-spares-old-rows", "A new constraint is not tried on the rows so far", |it| {
        it.waived = Some(Safeguard::ExistingRows)
    }),
    mutant("invariant-unenforced", "Invariants are not enforced", |it| it.waived = Some(Safeguard::Invariant)),
    mutant("generated-unchecked", "A value given for a generated column is not checked", |it| {
        it.waived = Some(Safeguard::Generated)
    }),
    mutant("identity-takes-values", "A GENERATED ALWAYS identity column takes given values", |it| {
        it.waived = Some(Safeguard::Identity)
    }),
    mutant("append-only-ignored", "Rows are deleted from an append-only table", |it| {
        it.waived = Some(Safeguard::AppendOnly)
    }),
    mutant("replace-where-unchecked", "replaceWhere takes rows outside its predicate", |it| {
        it.waived = Some(Safeguard::ReplaceWhere)
    }),
    mutant("duplicate-columns", "Two columns may share a name", |it| it.waived = Some(Safeguard::DistinctNames)),
    mutant("new-column-not-null", "ADD COLUMNS takes a NOT NULL column", |it| {
        it.waived = Some(Safeguard::NewColumnNullable)
    }),
    mutant("rename-unmapped", "Columns are renamed and dropped without column mapping", |it| {
        it.waived = Some(Safeguard::ColumnMapping)
    }),
    mutant("widening-not-enabled", "A type is widened while type widening is off", |it| {
        it.waived = Some(Safeguard::WideningEnabled)
    }),
    mutant("transaction-repeated", "A write is applied again under the same application version", |it| {
        it.waived = Some(Safeguard::RepeatedTransaction)
    }),
    mutant("unknown-writer-feature", "It writes to a table with a writer feature that it lacks", |it| {
        it.waived = Some(Safeguard::WriterFeatures)
    }),
    mutant("delete-metric-partition", "DELETE counts no rows where it only drops whole files", |it| {
        it.reply = |request, reply| match (request, reply) {
            (Request::Delete { .. }, Ok(metrics)) if metrics.files_added == Some(0) => metrics.rows_deleted = Some(0),
            _ => {}
        };
    }),
    mutant("error-after-commit", "OPTIMIZE commits, and then reports an error", |it| {
        it.reply = |request, reply| {
            if matches!(request, Request::Optimize { .. }) && reply.as_ref().is_ok_and(|it| it.files_added > Some(0)) {
                *reply = Err(EngineError::new(ErrorClass::Other, "a hook failed after the commit"));
            }
        };
    }),
    mutant("panics-on-least-long", "Negating the least BIGINT for a statistic panics", |it| {
        it.bounds = |values, _| assert!(!values.contains(&&Value::Int(i64::MIN)), "attempt to negate with overflow");
    }),
];
