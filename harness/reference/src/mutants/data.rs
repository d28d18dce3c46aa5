//! Mistakes in data files, their statistics, their partition values and their change feed.

use deltacheck_log::{ChangeKind, Column, ColumnType};
use deltacheck_model::{DataType, Decimal, Value};

use super::edits::*;
use super::{Mutant, mutant};
use crate::seams::Commit;

/// Changes the partition values of one type in each `add`.
fn partitions_of(commit: Commit<'_>, data_type: &DataType, change: fn(&str) -> String) {
    let Some(before) = commit.before else { return };
    let has_type = |key: &str| {
        before.design.partitions().any(|(_, it)| it.physical_name() == key && it.kind.data_type() == *data_type)
    };
    adds(commit.actions, |add| {
        partition_values(add, |key, text| text.map(if has_type(key) { change } else { str::to_owned }))
    });
}

fn retype(columns: &mut [Column], from: DataType, to: DataType) {
    let from = ColumnType::Leaf(from);
    columns
        .iter_mut()
        .filter(|column| column.kind == from)
        .for_each(|column| column.kind = ColumnType::Leaf(to.clone()));
}

pub(super) const ALL: &[Mutant] = &[
    mutant("timestamps-cut-to-millis", "Timestamps are written to the millisecond", |it| {
        it.rows = |rows, _| {
            cells(rows, |cell| {
                if let Value::Timestamp(micros) = cell {
                    *micros -= micros.rem_euclid(1000);
                }
            });
        };
    }),
    mutant("negative-zero-lost", "-0.0 is written as 0.0", |it| {
        it.rows = |rows, _| {
            cells(rows, |cell| {
                if let Value::Double(number) = cell {
                    *number += 0.0;
                }
            });
        };
    }),
    mutant("equal-rows-merged", "Equal rows in one write become one", |it| it.rows = |rows, _| rows.dedup()),
    mutant("empty-array-as-null", "An empty array is written as NULL", |it| {
        it.rows = |rows, _| {
            cells(rows, |cell| {
                if *cell == Value::Array(Vec::new()) {
                    *cell = Value::Null;
                }
            });
        };
    }),
    mutant("update-leaks-column", "A working column of the plan is left in the data files", |it| {
        it.file = |columns, rows| {
            columns.push(Column::new("__update_predicate", &DataType::Boolean));
            rows.iter_mut().for_each(|row| row.push(Value::Boolean(true)));
        };
    }),
    mutant("int-stored-as-long", "An INT is stored in 64 bits", |it| {
        it.file = |columns, _| retype(columns, DataType::Integer, DataType::Long);
    }),
    mutant("timestamp-not-adjusted", "A TIMESTAMP is stored without `isAdjustedToUTC`", |it| {
        it.file = |columns, _| retype(columns, DataType::Timestamp, DataType::TimestampNtz);
    }),
    mutant("required-column-left-out", "A data file lacks a NOT NULL column", |it| {
        it.file = |columns, rows| {
            if columns.len() > 1 && columns.pop_if(|last| !last.nullable).is_some() {
                rows.iter_mut().for_each(|row| drop(row.pop()));
            }
        };
    }),
    mutant("data-file-cut-short", "The last bytes of a change file are never flushed", |it| {
        it.put = |path, bytes| bytes.truncate(bytes.len() - if path.starts_with("_change_data") { 4 } else { 0 });
    }),
    mutant("binary-partition-escaped", "A BINARY partition value is written as the text of its escapes", |it| {
        it.commit = |commit| {
            partitions_of(commit, &DataType::Binary, |text| text.bytes().map(|it| format!("\\u{it:04X}")).collect())
        };
    }),
    mutant("partition-value-encoded", "A partition value keeps the escapes of its folder's name", |it| {
        it.commit =
            |commit| partitions_of(commit, &DataType::String, |text| text.replace(' ', "%20").replace('/', "%2F"));
    }),
    mutant("partition-date-as-days", "A DATE partition value is written without its dashes", |it| {
        it.commit = |commit| partitions_of(commit, &DataType::Date, |text| text.replace('-', ""));
    }),
    mutant("null-partition-as-word", "A NULL partition value is written as Hive's word for it", |it| {
        it.commit = |commit| {
            adds(commit.actions, |add| {
                partition_values(add, |_, text| Some(text.unwrap_or("__HIVE_DEFAULT_PARTITION__").to_owned()))
            });
        };
    }),
    mutant("decimal-stats-rounding", "Decimal bounds pass through a double", |it| {
        it.bounds = |_, bounds| {
            for bound in bounds.iter_mut().flat_map(|(min, max)| [min, max]) {
                if let Value::Decimal(number) = bound {
                    *number = Decimal::new(number.unscaled as f64 as i128, number.scale);
                }
            }
        };
    }),
    mutant("ts-stats-not-millis", "Timestamp bounds are not cut to milliseconds", |it| {
        it.bounds = |values, bounds| {
            if let Some((Value::Timestamp(_), max)) = bounds {
                values.iter().max().into_iter().for_each(|exact| max.clone_from(exact));
            }
        };
    }),
    mutant("stats-ignore-nan", "The maximum of a column leaves NaN out", |it| {
        it.bounds = |values, bounds| {
            let numbers =
                || values.iter().filter(|it| it.as_floating().is_some_and(f64::is_finite)).map(|it| (*it).clone());
            *bounds = bounds.take().or(numbers().min().zip(numbers().max()));
        };
    }),
    mutant("stats-signed-bytes", "Strings are ordered by signed bytes for their bounds", |it| {
        it.bounds = |values, bounds| {
            let signed = |value: &&&Value| {
                if let Value::String(text) = value { text.bytes().map(|it| it as i8).collect() } else { Vec::new() }
            };
            if let Some((Value::String(_), max)) = bounds {
                values.iter().max_by_key(signed).into_iter().for_each(|wrong| max.clone_from(wrong));
            }
        };
    }),
    mutant("stats-null-count-zero", "Every null count is 0", |it| {
        it.commit = |commit| {
            statistic(commit.actions, "nullCount", |_, counts| {
                counts
                    .as_object_mut()
                    .into_iter()
                    .flatten()
                    .filter(|(_, it)| it.is_number())
                    .for_each(|(_, it)| *it = 0.into());
            });
        };
    }),
    mutant("stats-count-live-rows", "`numRecords` leaves out the rows that a deletion vector deletes", |it| {
        it.commit = |commit| {
            statistic(commit.actions, "numRecords", |add, count| {
                let deleted = add.deletion_vector.as_ref().map_or(0, |vector| vector.cardinality);
                *count = (count.as_i64().unwrap_or(0) - deleted).into();
            });
        };
    }),
    mutant("cdf-delete-missing", "The change files list a deleted row as an insert", |it| {
        it.changes = |changes| {
            changes
                .iter_mut()
                .filter(|(kind, _)| *kind == ChangeKind::Delete)
                .for_each(|(kind, _)| *kind = ChangeKind::Insert);
        };
    }),
    mutant("cdf-merge-omits-inserts", "The change files of a MERGE leave out its inserts", |it| {
        it.changes = |changes| changes.retain(|(kind, _)| *kind != ChangeKind::Insert);
    }),
    mutant("cdf-images-cancel", "The feed drops a pre-image that equals another row's post-image", |it| {
        it.changes = |changes| {
            let all = changes.clone();
            let has = |kind, row: &_| all.iter().any(|(own, other)| *own == kind && other == row);
            let count = |kind, row: &_| all.iter().filter(|(own, other)| *own == kind && other == row).count();
            changes.retain(|(_, row)| {
                !has(ChangeKind::UpdatePreimage, row)
                    || count(ChangeKind::UpdatePreimage, row) != count(ChangeKind::UpdatePostimage, row)
            });
        };
    }),
    mutant("cdf-update-unrecorded", "UPDATE writes no change files", |it| {
        it.commit = |commit| commit.actions.retain(|action| commit.operation != "UPDATE" || action.name() != "cdc");
    }),
];
