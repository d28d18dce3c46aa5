//! What the fuzzer is asked to do, and what it tells its observer.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deltacheck_fuzz::Target;

use crate::report::FileVerdict;

/// The options of `deltacheck fuzz`.
pub struct FuzzOptions {
    /// Those to run. With none, all are run.
    pub targets: Vec<Target>,
    /// Inputs to judge without libFuzzer. With any, nothing is fuzzed.
    pub replay: Vec<PathBuf>,
    /// Whether a replay minimises what it finds.
    pub shrink: bool,
    /// Whether every input of the corpus is run before the clock starts, and the corpus is left as it is.
    pub short: bool,
    /// How long to fuzz in all.
    pub time: Duration,
    /// How many targets run at once. `None` is one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// libFuzzer's seed.
    pub seed: Option<u32>,
    /// The folder `fuzz` of a clone of deltacheck.
    pub source: Option<PathBuf>,
    /// Where the inputs worth keeping stay.
    pub corpus: Option<PathBuf>,
    /// The sanitizer to build with.
    pub sanitizer: Option<String>,
    /// Whether to build without optimisation.
    pub quick: bool,
    /// The engine whose parsers are tested.
    pub engine: String,
    /// An input that takes longer is a hang.
    pub input_timeout: Duration,
    /// An input that takes more, in MiB, has run away.
    pub memory_limit: u64,
    /// The most time for minimising one finding.
    pub shrink_time: Duration,
    /// The user's own known findings.
    pub known: Option<PathBuf>,
    /// Whether every finding is new.
    pub no_known: bool,
    /// The folder for the report.
    pub out: Option<PathBuf>,
}

/// Something that has happened while fuzzing. It may come from any thread.
pub enum FuzzEvent<'a> {
    /// The report goes into this folder.
    Folder(&'a Path),
    /// The corpus of this target is run first, and has so many inputs.
    Replaying(&'a str, usize),
    /// This target begins, and gets this long.
    Fuzzing(&'a str, Duration),
    /// An input of this target ran into a limit in the fuzzer, but not in a replay.
    NotRepeated(&'a str),
    /// This input has been judged.
    Replayed(&'a Path, FileVerdict),
}

pub(super) type Observer<'a> = &'a (dyn Fn(FuzzEvent<'_>) + Sync);
