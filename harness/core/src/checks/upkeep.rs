//! Upkeep does the whole of its job and no more, where a form asks for that.
//!
//! The protocol lets an engine leave any of this undone, so it is only held against one that declares the option.

use std::collections::{BTreeMap, BTreeSet};
use std::time::UNIX_EPOCH;

use deltacheck_log::actions::Add;
use deltacheck_log::{FileInfo, Snapshot};
use deltacheck_model::{Expr, Form, Operation, Query, Row, Table, Vacuum};

use super::form::{Flaw, report};
use super::observation::{Context, Write};
use super::sink::{Checked, Sink};

const MILLIS_AN_HOUR: i64 = 3_600_000;

/// Whether the check needs the files as they were before the write and after it.
pub(crate) fn is_due(form: &Form) -> bool {
    form.get("upkeep").or(form.get("hooks")).is_some()
}

pub(super) fn check(context: &Context<'_>, write: &Write<'_>, sink: &mut Sink) -> Checked {
    let latest = context.files.and_then(|files| files.latest.as_ref());
    let (Some(latest), Some((before, after)), Some(start), Ok(_)) =
        (latest, &write.listings, write.start, &write.reply)
    else {
        return Ok(());
    };
    let upkeep = Upkeep { context, write, table: context.history.table(start), latest, before, after };
    let flaws: [Option<Flaw>; 2] = [
        write.form.get("upkeep").and_then(|_| upkeep.of_operation()).map(|found| ("upkeep", found)),
        write.form.get("hooks").and_then(|hooks| upkeep.of_hooks(hooks)).map(|found| ("hooks", found)),
    ];
    flaws.into_iter().flatten().for_each(|flaw| report(write, flaw, sink));
    Ok(())
}

/// Each method gives what it finds wrong.
struct Upkeep<'a> {
    context: &'a Context<'a>,
    write: &'a Write<'a>,
    /// As the write found it.
    table: &'a Table,
    latest: &'a Snapshot,
    before: &'a [FileInfo],
    after: &'a [FileInfo],
}

impl Upkeep<'_> {
    fn of_operation(&self) -> Option<String> {
        match self.write.operation {
            Operation::Vacuum(vacuum) if !vacuum.dry_run && vacuum.keep.is_empty() => self.of_vacuum(vacuum),
            Operation::Optimize { predicate, z_order } => self.of_optimize(predicate.as_ref(), z_order),
            Operation::Checkpoint => self.lacks_checkpoint(),
            Operation::CleanLog => self.expired_commit(),
            _ => None,
        }
    }

    fn of_hooks(&self, hooks: &str) -> Option<String> {
        let definition = &self.table.definition;
        let Some(Ok(after)) = &self.write.after else { return None };
        let is_upkeep = matches!(self.write.operation, Operation::Checkpoint | Operation::CleanLog);
        if is_upkeep || !self.context.has_committed(after) {
            return None;
        }
        // Engines count any other interval from different versions.
        let checkpoints =
            !matches!(hooks, "off" | "no-checkpoint") && definition.property("delta.checkpointInterval") == Some("1");
        let cleans = match hooks {
            "off" | "no-cleanup" => false,
            "cleanup" => true,
            _ => definition.property("delta.enableExpiredLogCleanup") != Some("false"),
        };
        let deleted = || self.gone().find(|file| commit(file).is_some()).map(|file| format!("{} deleted", file.name));
        let of_log = if cleans { self.expired_commit() } else { deleted() };
        checkpoints.then(|| self.lacks_checkpoint()).flatten().or(of_log)
    }

    fn gone(&self) -> impl Iterator<Item = &FileInfo> {
        let left: BTreeSet<&str> = self.after.iter().map(|file| file.name.as_str()).collect();
        self.before.iter().filter(move |file| !left.contains(file.name.as_str()))
    }

    fn lacks_checkpoint(&self) -> Option<String> {
        let version = self.latest.version();
        let has_one = self.after.iter().any(|file| checkpoint(file) == Some(version));
        (!has_one).then(|| format!("no checkpoint of version {version}"))
    }

    /// One that a checkpoint makes needless, where both are past the log's retention.
    fn expired_commit(&self) -> Option<String> {
        let cutoff = hours_ago(self.table.definition.log_retention_hours());
        let expired = || self.after.iter().filter(|file| file.modified < cutoff);
        let base = expired().filter_map(checkpoint).max()?;
        expired().filter_map(commit).find(|version| *version < base).map(|version| format!("commit {version} left"))
    }

    fn of_vacuum(&self, vacuum: &Vacuum) -> Option<String> {
        let cutoff = hours_ago(vacuum.retain_hours.unwrap_or_else(|| self.table.definition.retention_hours()));
        let live: BTreeSet<&str> = self.latest.files().map(|(path, _)| path).collect();
        let removed: BTreeMap<&str, Option<i64>> =
            self.latest.tombstones().map(|(path, remove)| (path, remove.deletion_timestamp)).collect();
        let is_dead = |file: &&FileInfo| {
            file.name.ends_with(".parquet") && !file.name.starts_with(['_', '.']) && !live.contains(file.name.as_str())
        };
        let is_due = |file: &&FileInfo| match removed.get(file.name.as_str()) {
            Some(time) => time.is_some_and(|time| time < cutoff),
            None => !vacuum.lite && file.modified < cutoff,
        };
        // The log of a case whose clock has not moved has lost no tombstone.
        let spares_strays = vacuum.lite && self.context.history.hour() == 0;
        let stray = self.gone().filter(is_dead).find(|file| spares_strays && !removed.contains_key(file.name.as_str()));
        (self.after.iter().filter(is_dead).find(is_due).map(|file| format!("{} left", file.name)))
            .or(stray.map(|file| format!("{} deleted, which the log never named", file.name)))
    }

    fn of_optimize(&self, predicate: Option<&Expr>, z_order: &[String]) -> Option<String> {
        let added = &self.write.turnover.added;
        let is_picked = |add: &&Add| {
            let table =
                Table { definition: self.table.definition.clone(), rows: self.rows_of(add), ..Table::default() };
            let query = Query { predicate: predicate.cloned(), ..Query::default() };
            let picked = table.select(&query, self.context.engine.float_order);
            picked.is_ok_and(|picked| picked.outcomes.results.iter().any(|rows| !rows.is_empty()))
        };
        let picked: Vec<&Add> = self.latest.files().map(|(_, add)| add).filter(is_picked).collect();
        let commits = self.latest.version().saturating_sub(self.context.history.latest_number()?) as usize;
        let wanted_commits = match self.write.form.get("commits") {
            Some("each") => partitions(added.iter()),
            Some(_) => usize::from(!added.is_empty()),
            None => commits,
        };
        let is_scattered =
            self.write.form.get("target_size").is_none() && partitions(picked.iter().copied()) < picked.len();
        let flaws = [
            (!added.iter().all(|add| is_picked(&add)), "a partition rewritten that the filter leaves out"),
            (is_scattered, "several files left in a partition"),
            (picked.iter().any(|add| self.is_unsorted(add, z_order)), "a file that is not in the Z-order"),
            (commits != wanted_commits, "another number of commits than was asked for"),
        ];
        flaws.into_iter().find(|(holds, _)| *holds).map(|(_, found)| found.to_owned())
    }

    /// Curves differ, but on any of them rows that differ in just one of the columns are in its order.
    fn is_unsorted(&self, add: &Add, z_order: &[String]) -> bool {
        let rows = self.rows_of(add);
        let places = z_order.iter().filter_map(|name| self.table.definition.schema.index_of(name));
        let varying: Vec<usize> =
            places.filter(|place| rows.iter().any(|row| row[*place] != rows[0][*place])).collect();
        let [place] = varying[..] else { return false };
        let order = self.context.engine.float_order;
        rows.windows(2).any(|pair| pair[0][place].compare(&pair[1][place], order).is_some_and(|own| own.is_gt()))
    }

    /// The checks before this one have read every live file.
    fn rows_of(&self, add: &Add) -> Vec<Row> {
        let mut all = Vec::new();
        let gather = |rows: Vec<Row>| {
            all.extend(rows);
            Ok(())
        };
        drop(self.latest.scan_file(add, gather));
        all
    }
}

fn partitions<'a>(files: impl Iterator<Item = &'a Add>) -> usize {
    let of = |add: &'a Add| BTreeMap::from_iter(add.partition_values.iter().flat_map(|values| values.iter()));
    files.map(of).collect::<BTreeSet<_>>().len()
}

fn hours_ago(hours: u32) -> i64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64 - i64::from(hours) * MILLIS_AN_HOUR
}

fn commit(file: &FileInfo) -> Option<u64> {
    file.name.strip_prefix("_delta_log/")?.strip_suffix(".json")?.parse().ok()
}

fn checkpoint(file: &FileInfo) -> Option<u64> {
    file.name.strip_prefix("_delta_log/")?.split_once(".checkpoint.")?.0.parse().ok()
}
