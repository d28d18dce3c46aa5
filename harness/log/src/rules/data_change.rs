//! That actions which claim to change no data only move rows about.

use deltacheck_model::RowDiff;

use super::support::show_rows;
use super::{Commit, Findings, Rule};

pub(super) struct DataChange;

const RULE: &str = "file.data-change";

impl Rule for DataChange {
    fn commit(&mut self, commit: &Commit<'_>, out: &mut Findings) {
        let quiet_adds: Vec<_> = commit.new_files().filter(|add| add.data_change == Some(false)).collect();
        let quiet_removes = commit.file.removes().filter(|(_, remove)| remove.data_change == Some(false));
        let quiet_removes: Vec<_> = quiet_removes.filter_map(|(_, remove)| commit.removed(remove)).collect();
        if !quiet_adds.is_empty() {
            let diff = commit
                .rows(quiet_adds.into_iter())
                .and_then(|moved| Ok(RowDiff::between(&moved, &commit.rows(commit.removed_files())?)));
            if let Some(diff) = out.need(RULE, diff).filter(|diff| !diff.missing.is_empty()) {
                let quiet = commit.file.adds().find(|(_, add)| add.data_change == Some(false));
                out.line(quiet.map_or(1, |(line, _)| line))
                    .breach(RULE, format!("`dataChange` is false, and the commit adds {}", show_rows(&diff.missing)));
            }
        }
        if !quiet_removes.is_empty() {
            let diff = commit
                .rows(quiet_removes.into_iter())
                .and_then(|moved| Ok(RowDiff::between(&moved, &commit.rows(commit.new_files())?)));
            if let Some(diff) = out.need(RULE, diff).filter(|diff| !diff.missing.is_empty()) {
                let quiet = commit.file.removes().find(|(_, remove)| remove.data_change == Some(false));
                out.line(quiet.map_or(1, |(line, _)| line))
                    .breach(RULE, format!("`dataChange` is false, and the commit loses {}", show_rows(&diff.missing)));
            }
        }
    }
}
