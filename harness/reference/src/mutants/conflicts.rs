//! Mistakes of writers with old snapshots.

use deltacheck_log::actions::Action;

use super::edits::*;
use super::{Mutant, mutant};
use crate::seams::Safeguard;

pub(super) const ALL: &[Mutant] = &[
    mutant("misses-concurrent-append", "Rows that another writer added are no conflict", |it| {
        it.waived = Some(Safeguard::ConcurrentAppend)
    }),
    mutant("misses-concurrent-delete", "Files that another writer removed are no conflict", |it| {
        it.waived = Some(Safeguard::ConcurrentRemove)
    }),
    mutant("misses-concurrent-metadata", "Another writer's new metadata is no conflict", |it| {
        it.waived = Some(Safeguard::ConcurrentRedefinition)
    }),
    mutant("stale-append-drops-winner", "An append that retries removes the files of the commit that beat it", |it| {
        it.commit = |commit| {
            let Some(before) = commit.before.filter(|_| commit.operation == "WRITE") else { return };
            let mut is_stale = false;
            info(commit.actions, |info| {
                is_stale = info["isBlindAppend"] == true && info["readVersion"] != before.number()
            });
            let newest = before.files().max_by_key(|add| add.size).filter(|_| is_stale);
            commit.actions.extend(newest.map(|add| Action::from(add.removal(deltacheck_log::now()))));
        };
    }),
    mutant("writer-goes-back", "After its commit, a writer holds the version before the one that it had", |it| {
        it.held = |before, held| *held = before.saturating_sub(1);
    }),
];
