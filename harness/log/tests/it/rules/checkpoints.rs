//! Checkpoints, sidecars and `_last_checkpoint`.

use std::sync::Arc;

use CheckpointKind::{Classic, MultiPart, UuidJson, UuidParquet};
use deltacheck_log::actions::{Action, Add, CheckpointMetadata, Protocol, Sidecar, TypedColumns};
use deltacheck_log::formats::LastCheckpoint;
use deltacheck_model::Value;
use serde_json::json;

use super::{Case, pick};
use crate::tables::*;

const POINTER: &str = "_delta_log/_last_checkpoint";

fn edited(mut table: TableBuilder, version: u64, edit: impl FnOnce(&mut Vec<Action>)) -> TableBuilder {
    let mut actions = table.reconciled();
    edit(&mut actions);
    table.write_checkpoint(version, Classic, &actions);
    table
}

fn classic(edit: impl FnOnce(&mut Vec<Action>)) -> TableBuilder {
    edited(lived_in(&[], &[]), 3, edit)
}

fn lacking(broken: bool, name: &str) -> TableBuilder {
    classic(|actions| actions.retain(|action| !broken || action.name() != name))
}

fn each_add(actions: &mut [Action], edit: impl Fn(&mut Add)) {
    for action in actions {
        if let Action::Add(add) = action {
            edit(Arc::make_mut(add));
        }
    }
}

fn of_kind(features: &[&str], kind: CheckpointKind, sidecars: usize) -> TableBuilder {
    let mut table = lived_in(features, &[]);
    table.checkpoint(kind, sidecars);
    table
}

/// A V2 checkpoint whose sidecar has the last `moved` actions. The last two are the file actions.
fn v2(moved: usize, edit: impl FnOnce(&mut CheckpointMetadata, &mut Sidecar)) -> TableBuilder {
    let mut table = lived_in(&["v2Checkpoint"], &[]);
    let mut actions = table.reconciled();
    let mut sidecar = table.write_sidecar(&actions.split_off(actions.len() - moved));
    let mut header = CheckpointMetadata { version: 3, tags: None };
    edit(&mut header, &mut sidecar);
    actions.extend([header.into(), sidecar.into()]);
    table.write_checkpoint(3, UuidJson, &actions);
    table
}

/// A table that asks for typed columns, with one row in partition 5.
fn typed(partition: Option<i64>, maximum: i64) -> TableBuilder {
    let metadata = metadata(&[long("k"), long("p")], &["p"], &[("delta.checkpoint.writeStatsAsStruct", "true")]);
    let table = holding(TableBuilder::create(Protocol::legacy(1, 3), metadata), &[vec![Value::Int(1), Value::Int(5)]]);
    let columns = TypedColumns {
        stats: Some(json!({"numRecords": 1, "maxValues": {"k": maximum}}).to_string()),
        partition_values: partition.map(|value| vec![("p".to_owned(), Value::Int(value))]),
    };
    edited(table, 1, |actions| each_add(actions, |add| add.typed = Some(Box::new(columns.clone()))))
}

fn pointing(json: String) -> TableBuilder {
    let table = classic(|_| {});
    table.put(POINTER, json);
    table
}

pub const CASES: &[Case] = &[
    ("checkpoint.readable", |broken| {
        let (table, path) = (classic(|_| {}), "_delta_log/00000000000000000003.checkpoint.parquet");
        table.put(path, table.storage().get(path).unwrap().slice(pick(broken, 100, 0)..));
        table
    }),
    ("checkpoint.protocol-and-metadata", |broken| lacking(broken, "protocol")),
    ("checkpoint.protocol-and-metadata", |broken| {
        classic(|actions| actions[1] = keyed(pick(broken, &[("a", "b")], &[])).into())
    }),
    ("checkpoint.live-files", |broken| lacking(broken, "add")),
    ("checkpoint.live-files", |broken| {
        classic(|actions| each_add(actions, |add| add.base_row_id = broken.then_some(1)))
    }),
    ("checkpoint.tombstones", |broken| {
        let mut table = lived_in(&[], &[]);
        table.now += pick(broken, 6, 8) * 86_400_000;
        edited(table, 3, |actions| actions.retain(|action| action.name() != "remove"))
    }),
    ("checkpoint.transactions", |broken| lacking(broken, "txn")),
    ("checkpoint.domains", |broken| lacking(broken, "domainMetadata")),
    ("checkpoint.no-removed-domains", |broken| {
        classic(|actions| actions.extend(broken.then(|| domain("gone", "", true))))
    }),
    ("checkpoint.reconciled", |broken| classic(|actions| actions.extend(broken.then(|| actions[4].clone())))),
    ("checkpoint.no-commit-actions", |broken| {
        classic(|actions| actions.extend(broken.then(|| commit_info(json!({"operation": "WRITE"})))))
    }),
    ("checkpoint.lean-tombstones", |broken| {
        classic(|actions| {
            let Some(Action::Remove(remove)) = actions.last_mut() else { panic!("tombstones come last") };
            Arc::make_mut(remove).stats = broken.then(|| "{}".to_owned());
        })
    }),
    ("checkpoint.typed-partition-values", |broken| typed(pick(broken, None, Some(5)), 1)),
    ("checkpoint.typed-partition-values", |broken| typed(Some(pick(broken, 6, 5)), 1)),
    ("stats.bounds-hold", |broken| typed(Some(5), pick(broken, 0, 1))),
    ("checkpoint.statistics-forms", |broken| {
        classic(|actions| each_add(actions, |add| drop(add.stats.take_if(|_| broken))))
    }),
    ("checkpoint.no-multi-part-with-v2", |broken| of_kind(pick(broken, &["v2Checkpoint"], &[]), MultiPart(2), 0)),
    ("checkpoint.v2-feature", |broken| of_kind(pick(broken, &[], &["v2Checkpoint"]), UuidParquet, 0)),
    ("checkpoint.v2-feature", |broken| of_kind(pick(broken, &[], &["v2Checkpoint"]), Classic, 2)),
    ("checkpoint.v2-metadata", |broken| v2(2, |header, _| header.version += i64::from(broken))),
    ("checkpoint.v2-tags", |broken| {
        v2(2, |header, _| header.tags = Some([("numOfAddFiles", pick(broken, "2", "1"))].into_iter().collect()))
    }),
    ("checkpoint.files-in-one-place", |broken| v2(pick(broken, 1, 2), |_, _| {})),
    ("checkpoint.sidecars-exist", |broken| v2(2, |_, sidecar| sidecar.path += pick(broken, "x", ""))),
    ("checkpoint.sidecar-size", |broken| {
        v2(2, |_, sidecar| sidecar.size_in_bytes = pick(broken, Some(1), sidecar.size_in_bytes))
    }),
    ("checkpoint.sidecar-actions", |broken| v2(pick(broken, 3, 2), |_, _| {})),
    ("pointer.well-formed", |broken| {
        pointing(format!(r#"{{"version":3,"size":6,"a":1,"{}":1}}"#, pick(broken, "a", "b")))
    }),
    ("pointer.names-checkpoint", |broken| pointing(json!({"version": pick(broken, 2, 3), "size": 6}).to_string())),
    ("pointer.totals", |broken| pointing(json!({"version": 3, "size": pick(broken, 5, 6)}).to_string())),
    ("pointer.checksum", |broken| {
        let digest = LastCheckpoint::digest(json!({"version": 3, "size": pick(broken, 5, 6)}).to_string().as_bytes());
        pointing(json!({"version": 3, "size": 6, "checksum": digest.unwrap()}).to_string())
    }),
];
