//! The targets, and the oracle that each has for an engine.

use std::borrow::Cow;

use deltacheck_core::Failure;
use deltacheck_parsers::Parsers;

use crate::oracles::{cases, commits, formats, logs, values, vectors};
use crate::trial::{Trial, Uncounted};
use crate::{generate, mutate};

#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    /// Its file in `fuzz/dictionaries`. A target of dice has none.
    pub dictionary: Option<&'static str>,
    /// The longest input that is worth making.
    pub most_bytes: usize,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Commit,
    Checkpoint,
    Pointer,
    Schema,
    Statistics,
    Partition,
    Vector,
    Names,
    CaseText,
    ValidLog,
    MutatedLog,
    WholeCase,
}

impl Target {
    const fn bytes(name: &'static str, dictionary: &'static str, most_bytes: usize, kind: Kind) -> Self {
        Self { name, dictionary: Some(dictionary), most_bytes, kind }
    }

    const fn dice(name: &'static str, most_bytes: usize, kind: Kind) -> Self {
        Self { name, dictionary: None, most_bytes, kind }
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let unknown = || format!("there is no target `{name}`; there are {}", ALL.map(|each| each.name).join(", "));
        ALL.into_iter().find(|target| target.name == name).ok_or_else(unknown)
    }

    /// The others test only deltacheck itself.
    pub fn tests_the_engine(self) -> bool {
        !matches!(self.kind, Kind::CaseText | Kind::WholeCase)
    }
}

pub const COMMIT_JSON: Target = Target::bytes("commit_json", "log", 2048, Kind::Commit);
pub const CHECKPOINT_PARQUET: Target = Target::bytes("checkpoint_parquet", "log", 32 << 10, Kind::Checkpoint);
pub const LAST_CHECKPOINT: Target = Target::bytes("last_checkpoint", "log", 1024, Kind::Pointer);
pub const SCHEMA_STRING: Target = Target::bytes("schema_string", "schema", 1024, Kind::Schema);
pub const STATISTICS: Target = Target::bytes("statistics", "values", 512, Kind::Statistics);
pub const PARTITION_VALUE: Target = Target::bytes("partition_value", "values", 128, Kind::Partition);
pub const DELETION_VECTOR: Target = Target::bytes("deletion_vector", "vectors", 1024, Kind::Vector);
pub const LOG_NAMES: Target = Target::bytes("log_names", "names", 256, Kind::Names);
pub const CASE_TEXT: Target = Target::bytes("case_text", "sql", 1024, Kind::CaseText);
pub const VALID_LOG: Target = Target::dice("valid_log", generate::DICE, Kind::ValidLog);
pub const MUTATED_LOG: Target = Target::dice("mutated_log", mutate::DICE, Kind::MutatedLog);
pub const WHOLE_CASE: Target = Target::dice("whole_case", generate::DICE, Kind::WholeCase);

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

/// Makes a concrete input of dice. `None` if the input is concrete already.
type Expand = fn(&[u8]) -> Option<Vec<u8>>;
type Check = fn(&mut Trial, &[u8]);

/// A target on the parsers of one engine.
#[derive(Clone, Copy)]
pub struct Oracle {
    pub target: Target,
    pub engine: &'static str,
    expand: Option<Expand>,
    check: Check,
}

impl Oracle {
    pub const fn of<P: Parsers>(target: Target) -> Self {
        let (expand, check): (Option<Expand>, Check) = match target.kind {
            Kind::Commit => (None, commits::commit_json::<P>),
            Kind::Checkpoint => (None, logs::checkpoint_parquet::<P>),
            Kind::Pointer => (None, formats::last_checkpoint::<P>),
            Kind::Schema => (None, formats::schema_string::<P>),
            Kind::Statistics => (None, values::statistics::<P>),
            Kind::Partition => (None, values::partition_value::<P>),
            Kind::Vector => (None, vectors::deletion_vector::<P>),
            Kind::Names => (None, formats::log_names::<P>),
            Kind::CaseText => (None, cases::case_text),
            Kind::ValidLog => (Some(generate::log), logs::valid_log::<P>),
            Kind::MutatedLog => (Some(mutate::log), logs::mutated_log::<P>),
            Kind::WholeCase => (Some(cases::generate), cases::whole_case),
        };
        Self { target, engine: P::NAME, expand, check }
    }

    /// Judges an input. It also gives the input in its concrete form, which fails alike however the generator changes.
    ///
    /// It sets the process's panic hook, and runs one input at a time.
    pub fn judge(self, input: &[u8]) -> (Cow<'_, [u8]>, Vec<Failure>) {
        self.judge_in_fuzzer(input, |work| work())
    }

    pub(crate) fn judge_in_fuzzer(self, input: &[u8], uncounted: Uncounted) -> (Cow<'_, [u8]>, Vec<Failure>) {
        let mut trial = Trial::begin(self.engine);
        trial.uncounted = uncounted;
        let Some(expanded) = self.expand.map_or(Some(None), |expand| trial.ours("generate", || expand(input))) else {
            return (input.into(), trial.end());
        };
        if !self.target.tests_the_engine() {
            trial.uncounted = |work| work();
        }
        let concrete = expanded.map_or(Cow::Borrowed(input), Cow::Owned);
        (self.check)(&mut trial, &concrete);
        (concrete, trial.end())
    }
}
