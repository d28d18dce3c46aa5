//! Checkpoints of each kind, and `_last_checkpoint`.

use deltacheck_core::ErrorClass;
use deltacheck_core::choices::{Actions, Checkpoint, Pointer, Sidecars};
use deltacheck_log::actions::{Action, Add, CheckpointMetadata, DeletionVector, Remove, Sidecar, TypedColumns};
use deltacheck_log::build::{checkpoint_bytes, json_lines};
use deltacheck_log::formats::{LastCheckpoint, parse_partition_value};
use deltacheck_log::{Column, TimeZone, now};
use deltacheck_model::Value;
use serde_json::json;

use super::commit::arrange;
use super::spark_hash::spark_hash;
use crate::design::Design;
use crate::error::{Error, Result};
use crate::seams::Safeguard;
use crate::table::{Table, Version};

pub(super) const POINTER: &str = "_delta_log/_last_checkpoint";
const PARTS: usize = 3;
const FILE_ACTIONS: [&str; 2] = ["add", "remove"];
const USUAL_ACTIONS: [&str; 5] = ["add", "remove", "metaData", "protocol", "txn"];

impl Table {
    pub(super) fn checkpoint(&self, version: &Version) -> Result<()> {
        let (design, log) = (&version.design, self.log()?);
        let number = if self.enforces(Safeguard::CheckpointNumber) { version.number() } else { log.latest_version() };
        if log.checkpoint_versions().any(|existing| existing == number) {
            return Ok(());
        }
        let kind = match design.choices.checkpoint {
            Checkpoint::Classic if design.property("delta.checkpointPolicy") == Some("v2") => Checkpoint::V2Json,
            Checkpoint::MultiPart if version.snapshot.protocol().supports("v2Checkpoint") => Checkpoint::V2Parquet,
            kind => kind,
        };
        let mut actions = restated(version);
        (self.seams.checkpoint)(&mut actions);
        let adds = actions.iter().filter(|action| action.name() == "add").count() as i64;
        let (mut size, mut bytes) = (0, 0);
        if !matches!(kind, Checkpoint::Classic | Checkpoint::MultiPart) {
            (size, bytes) = self.write_sidecars(version, &mut actions)?;
            actions.push(CheckpointMetadata { version: number as i64, tags: None }.into());
        }
        arrange(&mut actions, design.choices.order, number);
        let whole = || encode(design, &actions, &USUAL_ACTIONS);
        let files = match kind {
            Checkpoint::Classic | Checkpoint::V2Classic => vec![("parquet".to_owned(), whole()?)],
            Checkpoint::V2Parquet => vec![(format!("{}.parquet", self.fresh_id()), whole()?)],
            Checkpoint::V2Json => vec![(format!("{}.json", self.fresh_id()), json_lines(&actions).into())],
            Checkpoint::MultiPart => {
                (0..PARTS).map(|index| part(version, &actions, index, PARTS)).collect::<Result<_>>()?
            }
        };
        bytes += files.iter().map(|(_, file)| file.len() as i64).sum::<i64>();
        let pointer = LastCheckpoint {
            version: number,
            size: size + actions.len() as i64,
            parts: (kind == Checkpoint::MultiPart).then_some(PARTS as i64),
            size_in_bytes: (design.choices.pointer == Pointer::Full).then_some(bytes),
            num_of_add_files: (design.choices.pointer == Pointer::Full).then_some(adds),
            checksum: None,
        };
        let put = || files.into_iter().try_for_each(|(ending, file)| self.store.put(&path(number, &ending), file));
        if !self.enforces(Safeguard::PointerLast) {
            return self.point(pointer, design.choices.pointer).and_then(|()| Ok(put()?));
        }
        put()?;
        self.point(pointer, design.choices.pointer)
    }

    /// The first of two parts, as a writer that died would leave it.
    pub(super) fn abandon_checkpoint(&self, version: &Version) -> Result<()> {
        let (ending, bytes) = part(version, &restated(version), 0, 2)?;
        Ok(self.store.put(&path(version.number(), &ending), bytes)?)
    }

    /// Swaps the file actions for sidecars. Gives the number of those actions, and the sidecars' bytes.
    fn write_sidecars(&self, version: &Version, actions: &mut Vec<Action>) -> Result<(i64, i64)> {
        let count = match version.design.choices.sidecars {
            Sidecars::None => return Ok((0, 0)),
            Sidecars::One => 1,
            Sidecars::Several => PARTS,
        };
        let files: Vec<Action> = actions.extract_if(.., |action| FILE_ACTIONS.contains(&action.name())).collect();
        let mut total = 0;
        for first in 0..count {
            let hand: Vec<Action> = files.iter().skip(first).step_by(count).cloned().collect();
            let bytes = encode(&version.design, &hand, &FILE_ACTIONS)?;
            let (path, size) = (format!("{:020}.{}.parquet", version.number(), self.fresh_id()), bytes.len() as i64);
            self.store.put(&format!("_delta_log/_sidecars/{path}"), bytes)?;
            actions
                .push(Sidecar { path, size_in_bytes: Some(size), modification_time: Some(now()), tags: None }.into());
            total += size;
        }
        Ok((files.len() as i64, total))
    }

    fn point(&self, mut pointer: LastCheckpoint, choice: Pointer) -> Result<()> {
        if choice == Pointer::Full {
            pointer.checksum = Some(LastCheckpoint::digest(json!(pointer).to_string().as_bytes())?);
        }
        let bytes = json!(pointer).to_string().into();
        Ok(match choice {
            Pointer::Plain | Pointer::Full => self.store.put(POINTER, bytes),
            Pointer::Stale => self.store.put_if_absent(POINTER, bytes).map(drop),
            Pointer::Missing => self.store.delete(POINTER),
        }?)
    }
}

fn path(number: u64, ending: &str) -> String {
    format!("_delta_log/{number:020}.checkpoint.{ending}")
}

/// The state of a version, as actions.
fn restated(version: &Version) -> Vec<Action> {
    let (snapshot, design) = (&version.snapshot, &version.design);
    let mut actions: Vec<Action> = vec![snapshot.protocol().clone().into(), snapshot.metadata().clone().into()];
    actions.extend(snapshot.transactions().map(|txn| txn.clone().into()));
    actions.extend(snapshot.domains().map(|domain| domain.clone().into()));
    let as_json = design.property("delta.checkpoint.writeStatsAsJson") != Some("false");
    actions.extend(version.files().map(|add| {
        let stats = add.statistics().map(str::to_owned);
        let typed = design
            .is_set("delta.checkpoint.writeStatsAsStruct")
            .then(|| Box::new(TypedColumns { stats: stats.clone(), partition_values: typed_partition(design, add) }));
        Add { stats: stats.filter(|_| as_json), typed, data_change: Some(false), ..add.clone() }.into()
    }));
    let cutoff = now() - design.retention();
    let unexpired = snapshot.tombstones().filter(|(_, remove)| remove.deletion_timestamp > Some(cutoff));
    actions.extend(
        unexpired.map(|(_, it)| Remove { stats: None, tags: None, data_change: Some(false), ..it.clone() }.into()),
    );
    actions
}

fn typed_partition(design: &Design, add: &Add) -> Option<Vec<(String, Value)>> {
    let texts = add.partition_values.as_ref().filter(|_| !design.partition_by.is_empty())?;
    let typed = |(_, column): (usize, &Column)| {
        let name = column.physical_name();
        Some((name.to_owned(), parse_partition_value(texts.get(name), &column.kind.data_type(), TimeZone::UTC)?))
    };
    design.partitions().map(typed).collect()
}

/// The file has a column for each of the `usual` actions, unless the table asks for the least.
fn encode(design: &Design, actions: &[Action], usual: &[&str]) -> Result<Vec<u8>> {
    let data: Vec<Column> = design.data_columns().map(|(_, column)| column.clone()).collect();
    let partitions: Vec<Column> = design.partitions().map(|(_, column)| column.clone()).collect();
    let also = if design.choices.actions == Actions::Minimal && !actions.is_empty() { &[] } else { usual };
    checkpoint_bytes(actions, &data, &partitions, also).map_err(|error| Error::new(ErrorClass::Other, error))
}

/// The ending of a part's name, and its bytes.
fn part(version: &Version, actions: &[Action], index: usize, parts: usize) -> Result<(String, Vec<u8>)> {
    let key = |path: &str, vector: &Option<Box<DeletionVector>>| {
        [path.to_owned()].into_iter().chain(vector.as_ref().map(|it| it.unique_id())).collect()
    };
    let belongs = |action: &&Action| {
        let key: Vec<String> = match action {
            Action::Add(add) => key(&add.path, &add.deletion_vector),
            Action::Remove(remove) => key(&remove.path, &remove.deletion_vector),
            _ => Vec::new(),
        };
        spark_hash(&key).rem_euclid(parts as i32) as usize == index
    };
    let own: Vec<Action> = actions.iter().filter(belongs).cloned().collect();
    // Readers may take the schema of all parts from any one.
    let also: Vec<&str> = USUAL_ACTIONS.into_iter().chain(actions.iter().map(Action::name)).collect();
    let design = Design { choices: Default::default(), ..version.design.clone() };
    Ok((format!("{:010}.{parts:010}.parquet", index + 1), encode(&design, &own, &also)?))
}
