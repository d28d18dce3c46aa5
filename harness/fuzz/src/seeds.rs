//! The inputs that a campaign starts from, cut out of given tables and cases and out of generated ones.

use std::collections::BTreeSet;

use arbitrary::Unstructured;
use deltacheck_core::{Engine, Known};
use deltacheck_log::actions::{Action, Add, DeletionVector};
use deltacheck_log::build::inline_vector;
use deltacheck_log::formats::parse_commit;
use deltacheck_reference::Reference;
use serde_json::{Value as Json, json};

use crate::oracles::{values, vectors};
use crate::release::Release;
use crate::targets::{self, Target};
use crate::{archive, generate, mutate};

/// How many logs and cases are generated.
const GENERATED: u64 = 24;
/// The most seeds of one target. Each is run again whenever its fuzzer starts.
const MOST: usize = 400;

/// The seeds of each target. `given` holds the files of tables and case files, each by its path.
pub fn seeds(given: &[(&str, &[u8])]) -> Vec<(Target, Vec<Vec<u8>>)> {
    let mut seeds = Seeds::default();
    given.iter().for_each(|(path, bytes)| seeds.file(path, bytes));
    for dice in (0..GENERATED).map(generate::dice) {
        let log = archive::unpack(&generate::log(&dice).unwrap_or_default());
        log.paths().iter().for_each(|path| seeds.file(path, &log.get(path).unwrap_or_default()));
        let case = generate::case(&mut Unstructured::new(&dice), Reference::in_memory().info(), Known::default());
        seeds.file(".sql", case.to_string().as_bytes());
        dice.chunks(mutate::DICE).take(10).for_each(|dice| seeds.add(targets::MUTATED_LOG, dice));
        seeds.add(targets::VALID_LOG, &dice);
        seeds.add(targets::WHOLE_CASE, &dice);
    }
    // Where there is one bug, there are often more. A target of dice is not seeded with concrete inputs.
    let known = [Release::DELTA_RS, Release::KERNEL_RS].into_iter().flat_map(|release| release.known().findings);
    for crate::Input { target, bytes } in known.filter(|entry| !entry.is_fatal()).map(|entry| entry.case) {
        let target = Target::named(&target).ok().filter(|target| target.dictionary.is_some());
        target.into_iter().for_each(|target| seeds.add(target, &bytes));
    }
    // Each kind of container of a bitmap, and a second bucket.
    for rows in [vec![], vec![3, 70_000], (0..200).collect(), vec![1, 1 << 33]] {
        seeds.vector(&inline_vector(&rows));
    }
    targets::ALL.map(|target| (target, seeds.of(target))).into()
}

#[derive(Default)]
struct Seeds(BTreeSet<(&'static str, Vec<u8>)>);

impl Seeds {
    fn add(&mut self, target: Target, input: impl AsRef<[u8]>) {
        if input.as_ref().len() <= target.most_bytes {
            self.0.insert((target.name, input.as_ref().to_vec()));
        }
    }

    fn of(&self, target: Target) -> Vec<Vec<u8>> {
        let own: Vec<_> = self.0.iter().filter(|(name, _)| *name == target.name).collect();
        own.iter().step_by(own.len().div_ceil(MOST).max(1)).map(|(_, input)| input.clone()).collect()
    }

    fn file(&mut self, path: &str, bytes: &[u8]) {
        let name = path.rsplit('/').next().unwrap_or(path);
        if name.ends_with(".sql") {
            // Such a case has thousands of rows, which the model takes long to simulate.
            if memchr::memmem::find(bytes, b"range(").is_some() {
                return;
            }
            self.add(targets::CASE_TEXT, bytes);
            bytes.split(|byte| *byte == b'\n').for_each(|step| self.add(targets::CASE_TEXT, step));
        } else if name.ends_with(".bin") {
            self.add(targets::DELETION_VECTOR, vectors::of_file(bytes));
        } else if name == "_last_checkpoint" {
            self.add(targets::LAST_CHECKPOINT, bytes);
        } else if path.contains("_delta_log/") {
            self.add(targets::LOG_NAMES, name);
            if name.ends_with(".parquet") {
                self.add(targets::CHECKPOINT_PARQUET, bytes);
            } else if name.ends_with(".json") {
                self.commit(bytes);
            }
        }
    }

    fn commit(&mut self, bytes: &[u8]) {
        self.add(targets::COMMIT_JSON, bytes);
        bytes.split(|byte| *byte == b'\n').for_each(|line| self.add(targets::COMMIT_JSON, line));
        for action in &parse_commit(bytes, "").unwrap_or_default() {
            match action {
                Action::Add(add) => self.data_file(add),
                Action::Metadata(metadata) => self.schema(metadata.schema_string.as_deref().unwrap_or_default()),
                _ => {}
            }
        }
    }

    fn schema(&mut self, text: &str) {
        self.add(targets::SCHEMA_STRING, text);
        let schema: Json = serde_json::from_str(text).unwrap_or_default();
        for field in schema["fields"].as_array().into_iter().flatten() {
            self.add(targets::SCHEMA_STRING, json!({"type": "struct", "fields": [field]}).to_string());
        }
    }

    fn data_file(&mut self, add: &Add) {
        self.add(targets::LOG_NAMES, &add.path);
        for text in add.partition_values.iter().flat_map(|values| values.iter()).filter_map(|(_, text)| text) {
            values::typed(text, text).for_each(|input| self.add(targets::PARTITION_VALUE, input));
        }
        let statistics: Json = add.statistics().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        for (column, least) in statistics["minValues"].as_object().into_iter().flatten() {
            let text = least.as_str().map_or_else(|| least.to_string(), str::to_owned);
            let alone = json!({
                "numRecords": statistics["numRecords"], "minValues": {"c": least},
                "maxValues": {"c": statistics["maxValues"][column]}, "nullCount": {"c": 0},
            });
            values::typed(&text, &alone.to_string()).for_each(|input| self.add(targets::STATISTICS, input));
            values::typed(&text, &text).for_each(|input| self.add(targets::PARTITION_VALUE, input));
        }
        add.deletion_vector.iter().for_each(|vector| self.vector(vector));
    }

    fn vector(&mut self, vector: &DeletionVector) {
        self.add(targets::DELETION_VECTOR, vectors::described(vector, &[]));
        if vector.storage_type == "i" {
            self.add(targets::DELETION_VECTOR, z85::decode(&vector.path_or_inline_dv).unwrap_or_default());
        }
    }
}
