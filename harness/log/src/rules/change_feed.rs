//! A commit's change files against the rows that it really changed.

use deltacheck_model::{Row, RowDiff};

use super::data_files::check_size;
use super::partitions::check_values;
use super::support::show_rows;
use super::{Commit, Findings, Rule};
use crate::changes::{ChangeKind, read_change_file};

pub(super) struct ChangeFeed;

const RULE: &str = "cdf.matches-rows";

impl Rule for ChangeFeed {
    fn commit(&mut self, commit: &Commit<'_>, out: &mut Findings) {
        let Some((first_line, _)) = commit.file.change_files().next() else { return };
        let mut changes = Some(Vec::new());
        for (line, cdc) in commit.file.change_files() {
            let path = commit.data.store.root.resolve(&cdc.path);
            let out = out.line(line).about(&path);
            if !path.starts_with("_change_data/") && !commit.file.adds().any(|(_, add)| add.path == cdc.path) {
                out.breach("cdf.folder", "the change file is not in `_change_data`");
            }
            check_values(commit.definition, &path, cdc.partition_values.as_ref(), commit.data, out);
            let rows = out.judge(RULE, commit.data.stored(&path)).and_then(|stored| {
                check_size(cdc.size, stored.size, out);
                out.judge(RULE, read_change_file(commit.data, commit.definition, cdc))
            });
            changes = changes.zip(rows).and_then(|(mut changes, rows)| {
                changes.extend(rows);
                out.need(RULE, commit.require_few(changes.len())).map(|()| changes)
            });
        }
        if let Some(changes) = changes {
            compare(commit, changes, out.in_file(&commit.file.path).line(first_line));
        }
    }
}

/// The rows removed, with those that the feed adds, must be the rows added, with those that the feed takes away.
fn compare(commit: &Commit<'_>, changes: Vec<(ChangeKind, Row)>, out: &mut Findings) {
    let count = |wanted| changes.iter().filter(|(kind, _)| *kind == wanted).count();
    let (before, after) = (count(ChangeKind::UpdatePreimage), count(ChangeKind::UpdatePostimage));
    if before != after {
        out.breach(
            "cdf.images-pair-up",
            format!("the feed has {before} rows from before an update, and {after} from after"),
        );
    }
    if commit
        .redefines()
        .is_some_and(|old| old.metadata.partition_columns != commit.definition.metadata.partition_columns)
    {
        return out.not_checked(RULE, "the commit changes the partition columns");
    }
    let Some(mut by_feed) = out.need(RULE, commit.rows(commit.removed_files())) else { return };
    let Some(mut by_files) = out.need(RULE, commit.rows(commit.new_files())) else { return };
    for (kind, row) in changes {
        if kind.adds_row() { by_feed.push(row) } else { by_files.push(row) }
    }
    let diff = RowDiff::between(&by_files, &by_feed);
    let faults = [("lacks", &diff.missing), ("has too many of", &diff.unexpected)];
    let faults: Vec<_> = faults
        .iter()
        .filter(|(_, rows)| !rows.is_empty())
        .map(|(fault, rows)| format!("{fault} {}", show_rows(rows)))
        .collect();
    if !faults.is_empty() {
        out.breach(RULE, format!("the version before, with the feed applied, {}", faults.join(", and ")));
    }
}
