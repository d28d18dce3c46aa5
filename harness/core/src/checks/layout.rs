//! How a write lays its rows out in files. Nothing that is found here breaks the protocol.

use std::collections::BTreeMap;

use deltacheck_log::actions::Add;
use deltacheck_model::{Definition, Expr, Operation, Reorganization, Table, same_name};

use super::form::SLACK_BYTES;
use super::observation::{Context, Write};
use super::sink::{Checked, Sink};
use crate::capability::Capability;
use crate::engine::Metrics;
use crate::failure::{Blame, Check, Failure, Severity};

/// Files this small together are below any engine's default target.
const SMALL_BYTES: i64 = 1 << 20;
/// Delta Spark writes data files and change files in one pass, which leaves these in both.
const CHANGE_COLUMNS: [&str; 2] = ["_change_type", "__is_cdc"];
const TARGET_SIZE: &str = "delta.targetFileSize";

/// A rule, and the words that end its title.
type Flaw = (&'static str, &'static str);
const STRAY: Flaw = ("stray-column", "leaves a column in a file that the table lacks");
const REWRITTEN: Flaw = ("partition-rewritten", "rewrites data to delete whole partitions");
const TOO_LARGE: Flaw = ("target-size", "writes a file far past the target size");

pub(super) fn check(context: &Context<'_>, write: &Write<'_>, sink: &mut Sink) -> Checked {
    let (Ok(metrics), Some(start), false) = (&write.reply, write.start, write.is_stale) else {
        return Ok(());
    };
    let before = context.history.table(start);
    let flaw = match context.files {
        Some(_) => flaw(context, write, before),
        None => flaw_in_counts(context, write, metrics, &before.definition),
    };
    if let Some((rule, what)) = flaw {
        let failure = Failure::new(Check::Layout, rule, format!("{} {what}", write.keyword()));
        // Whoever reads the files without the log gets a stray column, and Delta Spark leaves none but its own.
        let severity = if rule == STRAY.0 { Severity::Divergence } else { Severity::Advisory };
        sink.report(failure.severity(severity).blame(Blame::Writer));
    }
    if let Some(column) = without_statistics(context, write) {
        let title = format!("{} writes no statistics of a column that the table asks them for", write.keyword());
        let failure = Failure::new(Check::Layout, "statistics-columns", title).detail(column);
        sink.report(failure.severity(Severity::Divergence).blame(Blame::Writer));
    }
    if let Some(path) = not_purged(context, write) {
        let failure = Failure::new(Check::Layout, "not-purged", "REORG leaves deleted rows in a live file");
        sink.report(failure.detail(path).blame(Blame::Writer));
    }
    Ok(())
}

/// A file that still has a deletion vector after a purge of the whole table, which is how users erase rows for good.
fn not_purged<'a>(context: &Context<'a>, write: &Write<'_>) -> Option<&'a str> {
    let Operation::Reorganize(Reorganization::Purge(None)) = write.operation else { return None };
    let mut files = context.files?.latest.as_ref()?.files();
    files.find(|(_, add)| add.deletion_vector.is_some()).map(|(path, _)| path)
}

/// A column of `delta.dataSkippingStatsColumns` that a new file has no statistics of, though it has a count of rows.
fn without_statistics<'a>(context: &Context<'_>, write: &'a Write<'_>) -> Option<&'a str> {
    let (table, latest) = (&write.outcomes.effect.definition, context.files?.latest.as_ref()?);
    let Operation::Append(rows) = write.operation else { return None };
    let is_told_otherwise = table.property("deltacheck.statistics").is_some()
        || table.property("deltacheck.columns").is_some()
        || ["statistics", "files"].iter().any(|option| write.form.get(option).is_some());
    if is_told_otherwise {
        return None;
    }
    let is_given = |name: &&str| rows.columns.as_ref().is_none_or(|given| given.iter().any(|own| own == name));
    let lacks = |stored: &str| {
        write.turnover.added.iter().any(|add| add.num_records() > Some(0) && !add.has_statistics_of(stored))
    };
    let is_lacking = |name: &&str| latest.columns().iter().any(|own| own.name == *name && lacks(own.physical_name()));
    table.named_statistics_columns().filter(is_given).find(is_lacking)
}

/// The table's target size, where the engine is held to it. The check of the form judges one that the call gives.
fn honoured_target(context: &Context<'_>, write: &Write<'_>, table: &Definition) -> Option<i64> {
    let is_held = context.declares(Capability::TargetFileSize) && write.form.get("target_size").is_none();
    table.property(TARGET_SIZE).filter(|_| is_held)?.parse().ok()
}

fn is_far_past(target: Option<i64>, bytes: i64) -> bool {
    target.is_some_and(|target| bytes > 2 * target + SLACK_BYTES)
}

fn takes_whole_partitions(predicate: Option<&Expr>, table: &Definition) -> bool {
    predicate.into_iter().flat_map(Expr::columns).all(|column| table.is_partitioned_by(&column.name))
}

/// Where the files are not in view, the engine's own counts stand in for them.
fn flaw_in_counts(context: &Context<'_>, write: &Write<'_>, metrics: &Metrics, table: &Definition) -> Option<Flaw> {
    let added = metrics.files_added.filter(|count| *count > 0)?;
    match write.operation {
        Operation::Delete { predicate } => takes_whole_partitions(predicate.as_ref(), table).then_some(REWRITTEN),
        Operation::Append(_) | Operation::Overwrite(_) => {
            let mean = i64::try_from(metrics.bytes_added? / added).unwrap_or(i64::MAX);
            is_far_past(honoured_target(context, write, table), mean).then_some(TOO_LARGE)
        }
        _ => None,
    }
}

fn flaw(context: &Context<'_>, write: &Write<'_>, before: &Table) -> Option<Flaw> {
    let table = &before.definition;
    let latest = context.files?.latest.as_ref()?;
    let has_target = table.property(TARGET_SIZE).or(write.form.get("target_size")).is_some();
    let honoured = honoured_target(context, write, table);
    let (added, removed) = (&write.turnover.added, &write.turnover.removed);
    let size = |add: &Add| add.size.unwrap_or(0);
    let is_stray = |name: &String| {
        let mut settings = latest.metadata().configuration.iter().flat_map(|properties| properties.iter());
        // The columns of row tracking are named in properties.
        latest.columns().iter().all(|column| !same_name(column.physical_name(), name))
            && !CHANGE_COLUMNS.contains(&name.as_str())
            && settings.all(|(_, value)| value != Some(name))
    };
    match write.operation {
        Operation::Update { .. } | Operation::Merge { .. } => {
            let stored = context.files?.stored_columns(added.first()?)?;
            stored.iter().any(is_stray).then_some(STRAY)
        }
        Operation::Delete { predicate } => {
            let compacts = table.is_on("delta.autoOptimize.autoCompact");
            (takes_whole_partitions(predicate.as_ref(), table) && !compacts && !added.is_empty()).then_some(REWRITTEN)
        }
        Operation::Optimize { predicate: None, .. } if !has_target && !before.marks.clustered => {
            let mut partitions: BTreeMap<_, Vec<i64>> = BTreeMap::new();
            for (_, add) in latest.files() {
                let values: BTreeMap<_, _> = add.partition_values.iter().flat_map(|values| values.iter()).collect();
                partitions.entry(values).or_default().push(size(add));
            }
            let is_scattered = |sizes: &Vec<i64>| sizes.len() > 1 && sizes.iter().sum::<i64>() < SMALL_BYTES;
            partitions
                .values()
                .any(is_scattered)
                .then_some(("not-compacted", "leaves several small files in a partition"))
        }
        Operation::Optimize { z_order, .. } if z_order.is_empty() && !before.marks.clustered => {
            let is_large =
                |add: &Add| honoured.is_some_and(|target| size(add) > target) && add.deletion_vector.is_none();
            (removed.iter().any(is_large) && added.len() < removed.len())
                .then_some(("target-size", "joins files that are past the target size"))
        }
        Operation::Append(_) | Operation::Overwrite(_) => {
            added.iter().any(|add| is_far_past(honoured, size(add))).then_some(TOO_LARGE)
        }
        _ => None,
    }
}
