//! Turns a transaction into the next commit.

use deltacheck_core::choices::{Actions, Features, Order, Unreadable};
use deltacheck_log::actions::{Action, Add, DomainMetadata, Format, Metadata, Protocol, StringMap};
use deltacheck_log::build::{TableBuilder, commit_info, json_lines};
use deltacheck_log::formats::schema_string;
use deltacheck_log::now;
use serde_json::{Value as Json, json};

use super::conflicts::Reads;
use super::{Transaction, protocol, unreadable};
use crate::design::{CHANGE_FEED, CLUSTERING, COMMIT_TIMES, Design, ROW_TRACKING};
use crate::error::Result;
use crate::seams::{Commit, Safeguard};
use crate::table::{Version, scrambled};

const ROW_IDS: &str = "delta.rowTracking";
const ENABLED_AT: [&str; 2] =
    ["delta.inCommitTimestampEnablementVersion", "delta.inCommitTimestampEnablementTimestamp"];

impl Transaction<'_> {
    /// Gives the new version, or the one that it started from if there was nothing to commit.
    pub(super) fn commit(&mut self) -> Result<u64> {
        if let Some(start) = self.start.as_ref().filter(|start| self.actions.is_empty() && start.design == self.design)
        {
            return Ok(start.number());
        }
        if self.hides_changes && self.design.is_set(CHANGE_FEED) {
            self.add_changes(self.changes.clone())?;
        }
        self.backfill_row_ids()?;
        let mut is_checked = true;
        loop {
            let before = self.table.newest()?;
            let before = before.as_deref();
            before.filter(|_| is_checked).map(|latest| self.check_conflicts(latest)).transpose()?;
            let gap = u64::from(self.design.choices.unreadable == Unreadable::Gap);
            let number = before.map_or(0, |latest| latest.number() + 1) + gap;
            let mut actions = self.seal(before, number);
            (self.table.seams.commit)(Commit { operation: self.operation, before, actions: &mut actions });
            if self.table.store.put_if_absent(&TableBuilder::commit_path(number), lines(&self.design, &actions))? {
                self.table.after_commit(number, &self.design)?;
                return Ok(number);
            }
            is_checked = self.table.enforces(Safeguard::ConflictsOnRetry);
        }
    }

    /// Gives the files from before row tracking an `add` of their own, which then gets ids.
    fn backfill_row_ids(&mut self) -> Result<()> {
        let Some(start) = self.start.clone() else { return Ok(()) };
        let chooses_its_files = matches!(self.operation, "RESTORE" | "REPLACE TABLE");
        if !self.design.is_set(ROW_TRACKING) || start.design.is_set(ROW_TRACKING) || chooses_its_files {
            return Ok(());
        }
        for add in start.files().filter(|add| add.base_row_id.is_none()) {
            self.add_again(&start, add, false)?;
        }
        Ok(())
    }

    /// Adds a file of `version` anew, with the statistics that the table now asks for.
    pub(super) fn add_again(&mut self, version: &Version, add: &Add, data_change: bool) -> Result<()> {
        let rows = self.table.content(version, add)?.rows;
        let (stats, data_change) = (self.statistics(&rows, add.deletion_vector.is_some()), Some(data_change));
        self.actions.push(Add { stats, data_change, typed: None, ..add.clone() }.into());
        Ok(())
    }

    /// All the actions of version `number`, with whatever hangs on the version before it.
    fn seal(&self, before: Option<&Version>, number: u64) -> Vec<Action> {
        let mut design = self.design.clone();
        let refused_features = unreadable::spoil(&mut design);
        let time = before.and_then(|it| it.snapshot.timestamp()).map_or(0, |last| last + 1).max(now());
        note_enablement(&mut design, before, number, time);

        let mut actions = Vec::new();
        let old_protocol = before.map(|it| it.snapshot.protocol());
        let mut protocol = unreadable::protocol(protocol::upgraded(old_protocol, &design), &design, refused_features);
        if self.operation == super::alter::DROP_FEATURE {
            let lists = protocol.reader_features.iter_mut().chain(&mut protocol.writer_features);
            lists.for_each(|features| features.retain(|name| name != "deletionVectors"));
        }
        if Some(&protocol) != old_protocol {
            actions.push(protocol.clone().into());
        }
        if self.start.as_ref().is_none_or(|start| start.design != design) {
            actions.push(self.metadata(&design, before).into());
            actions.extend(clustering(&design, before));
        }
        actions.extend(self.actions.iter().cloned());
        assign_row_ids(&mut actions, &protocol, before, number);
        if design.choices.features == Features::Domains {
            actions.extend(own_domains(before, number));
        }
        actions.splice(0..0, self.info(&design, time));
        let pinned = usize::from(design.is_set(COMMIT_TIMES));
        arrange(&mut actions[pinned..], design.choices.order, number);
        actions
    }

    fn metadata(&self, design: &Design, before: Option<&Version>) -> Metadata {
        let first = || Metadata {
            id: Some(self.table.fresh_id().to_string()),
            name: (design.choices.actions == Actions::Tagged).then(|| "t".to_owned()),
            description: (design.choices.actions == Actions::Tagged).then(|| "a \"reference\" table\n".to_owned()),
            format: Some(Format { provider: Some("parquet".to_owned()), options: Some(StringMap::default()) }),
            created_time: (design.choices.actions != Actions::Minimal).then(now),
            ..Metadata::default()
        };
        Metadata {
            schema_string: Some(schema_string(&design.columns)),
            partition_columns: Some(design.partition_by.clone()),
            configuration: Some(design.properties.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()),
            ..before.map_or_else(first, |it| it.snapshot.metadata().clone())
        }
    }

    fn info(&self, design: &Design, time: i64) -> Option<Action> {
        let is_blind = self.operation == "WRITE" && matches!(self.reads, Reads::Nothing);
        let has_time = design.is_set(COMMIT_TIMES);
        if design.choices.actions == Actions::Minimal && is_blind && !has_time && !self.actions.is_empty() {
            return None;
        }
        let mut info = json!({
            "timestamp": time, "operation": self.operation, "operationParameters": {}, "isBlindAppend": is_blind,
            "txnId": self.table.fresh_id().to_string(), "engineInfo": "deltacheck reference",
        });
        if self.operation == "WRITE" {
            info["operationParameters"]["mode"] = if is_blind { "Append" } else { "Overwrite" }.into();
        }
        if let Some(start) = &self.start {
            info["readVersion"] = start.number().into();
        }
        if has_time {
            info["inCommitTimestamp"] = time.into();
        }
        Some(commit_info(info))
    }
}

fn note_enablement(design: &mut Design, before: Option<&Version>, number: u64, time: i64) {
    design.properties.retain(|key, _| !ENABLED_AT.contains(&key.as_str()));
    let Some(before) = before.map(|it| &it.design).filter(|_| design.is_set(COMMIT_TIMES)) else { return };
    for (key, fresh) in ENABLED_AT.into_iter().zip([number as i64, time]) {
        if let Some(value) = if before.is_set(COMMIT_TIMES) { before.number(key) } else { Some(fresh) } {
            design.set(key, value);
        }
    }
}

fn domain(name: &str, configuration: &Json) -> Action {
    DomainMetadata { domain: name.to_owned(), configuration: Some(configuration.to_string()), removed: Some(false) }
        .into()
}

fn configuration(version: Option<&Version>, name: &str) -> Option<Json> {
    serde_json::from_str(version?.snapshot.domains().find(|it| it.domain == name)?.configuration.as_ref()?).ok()
}

fn clustering(design: &Design, before: Option<&Version>) -> Option<Action> {
    let places = design.cluster_by.as_ref()?.iter().filter_map(|name| design.place(name).ok());
    let paths: Vec<[&str; 1]> = places.map(|place| [design.columns[place].physical_name()]).collect();
    let listed = json!({"clusteringColumns": paths, "domainName": CLUSTERING});
    (configuration(before, CLUSTERING).as_ref() != Some(&listed)).then(|| domain(CLUSTERING, &listed))
}

/// Each commit sets a domain of its own, and removes that of the commit before the last.
fn own_domains(before: Option<&Version>, number: u64) -> Vec<Action> {
    let name = |number: u64| format!("deltacheck.{}", number % 3);
    let old = before.and_then(|it| it.snapshot.domains().find(|domain| domain.domain == name(number + 1)));
    let removal = old.map(|old| DomainMetadata { removed: Some(true), ..old.clone() }.into());
    removal.into_iter().chain([domain(&name(number), &json!({"version": number}))]).collect()
}

fn assign_row_ids(actions: &mut Vec<Action>, protocol: &Protocol, before: Option<&Version>, number: u64) {
    if !protocol.supports("rowTracking") {
        return;
    }
    let old_mark = configuration(before, ROW_IDS).and_then(|it| it["rowIdHighWaterMark"].as_i64()).unwrap_or(-1);
    let mut mark = old_mark;
    for action in actions.iter_mut() {
        if let Action::Add(add) = action
            && add.base_row_id.is_none()
        {
            let (base_row_id, default_row_commit_version) = (Some(mark + 1), Some(number as i64));
            mark += add.num_records().unwrap_or(0) as i64;
            *action = Add { base_row_id, default_row_commit_version, ..Add::clone(add) }.into();
        }
    }
    if mark != old_mark {
        actions.push(domain(ROW_IDS, &json!({"rowIdHighWaterMark": mark})));
    }
}

pub(super) fn arrange(actions: &mut [Action], order: Order, number: u64) {
    match order {
        Order::Usual => {}
        Order::Reversed => actions.reverse(),
        Order::Shuffled => {
            (1..actions.len()).for_each(|last| actions.swap(last, scrambled((number, last)) as usize % (last + 1)));
        }
    }
}

/// The text of a file of actions, with what a later protocol might add where the table asks for that.
pub(super) fn lines(design: &Design, actions: &[Action]) -> Vec<u8> {
    let text = json_lines(actions);
    if design.choices.actions != Actions::Unknown {
        return text.into();
    }
    let extended = text.lines().map(|line| line.replacen(":{", r#":{"futureField":[1,{"path":null}],"#, 1) + "\n");
    (extended.collect::<String>() + "{\"futureAction\":{\"path\":\"part-0.parquet\",\"dataChange\":true}}\n").into()
}
