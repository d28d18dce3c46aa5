//! The targets. Each is a constant of its own, so that a fuzzer's binary holds no code but that of its target.

use std::borrow::Cow;

use deltacheck_core::Failure;

use crate::oracles::{cases, commits, formats, logs, values, vectors};
use crate::trial::Trial;
use crate::{generate, mutate};

/// Makes a concrete input of dice. `None` if the input is concrete already.
type Expand = fn(&[u8]) -> Option<Vec<u8>>;

#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    /// Its file in `fuzz/dictionaries`.
    pub dictionary: Option<&'static str>,
    /// The longest input that is worth making.
    pub most_bytes: usize,
    expand: Expand,
    oracle: fn(&mut Trial, &[u8]),
}

impl Target {
    const fn bytes(
        name: &'static str,
        dictionary: &'static str,
        most_bytes: usize,
        oracle: fn(&mut Trial, &[u8]),
    ) -> Self {
        Self { name, dictionary: Some(dictionary), most_bytes, expand: |_| None, oracle }
    }

    const fn dice(name: &'static str, most_bytes: usize, expand: Expand, oracle: fn(&mut Trial, &[u8])) -> Self {
        Self { name, dictionary: None, most_bytes, expand, oracle }
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let unknown = || format!("there is no target `{name}`; there are {}", ALL.map(|each| each.name).join(", "));
        ALL.into_iter().find(|target| target.name == name).ok_or_else(unknown)
    }

    /// Judges an input. It also gives the input in its concrete form, which fails alike however the generator changes.
    ///
    /// It sets the process's panic hook, and runs one input at a time.
    pub fn judge(self, input: &[u8]) -> (Cow<'_, [u8]>, Vec<Failure>) {
        let mut trial = Trial::begin();
        let Some(expanded) = trial.ours("generate", || (self.expand)(input)) else {
            return (input.into(), trial.end());
        };
        let concrete = expanded.map_or(Cow::Borrowed(input), Cow::Owned);
        (self.oracle)(&mut trial, &concrete);
        (concrete, trial.end())
    }
}

pub const COMMIT_JSON: Target = Target::bytes("commit_json", "log", 2048, commits::commit_json);
pub const CHECKPOINT_PARQUET: Target = Target::bytes("checkpoint_parquet", "log", 32 << 10, logs::checkpoint_parquet);
pub const LAST_CHECKPOINT: Target = Target::bytes("last_checkpoint", "log", 1024, formats::last_checkpoint);
pub const SCHEMA_STRING: Target = Target::bytes("schema_string", "schema", 1024, formats::schema_string);
pub const STATISTICS: Target = Target::bytes("statistics", "values", 512, values::statistics);
pub const PARTITION_VALUE: Target = Target::bytes("partition_value", "values", 128, values::partition_value);
pub const DELETION_VECTOR: Target = Target::bytes("deletion_vector", "vectors", 1024, vectors::deletion_vector);
pub const LOG_NAMES: Target = Target::bytes("log_names", "names", 256, formats::log_names);
pub const CASE_TEXT: Target = Target::bytes("case_text", "sql", 1024, cases::case_text);
pub const VALID_LOG: Target = Target::dice("valid_log", generate::DICE, generate::log, logs::valid_log);
pub const MUTATED_LOG: Target = Target::dice("mutated_log", mutate::DICE, mutate::log, logs::mutated_log);
pub const WHOLE_CASE: Target = Target::dice("whole_case", generate::DICE, cases::generate, cases::whole_case);

pub const ALL: [Target; 12] = [
    COMMIT_JSON,
    CHECKPOINT_PARQUET,
    LAST_CHECKPOINT,
    SCHEMA_STRING,
    STATISTICS,
    PARTITION_VALUE,
    DELETION_VECTOR,
    LOG_NAMES,
    CASE_TEXT,
    VALID_LOG,
    MUTATED_LOG,
    WHOLE_CASE,
];
