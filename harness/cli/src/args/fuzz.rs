//! The options of `deltacheck fuzz`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use deltacheck_campaign::fuzz::{FuzzOptions, Target};

use super::values::{duration, duration_or_zero};

#[derive(Args)]
pub struct FuzzArgs {
    /// The targets to fuzz [default: all of them]
    #[arg(value_name = "TARGET", value_parser = Target::named)]
    pub targets: Vec<Target>,
    /// Judge these inputs, without libFuzzer. For a fuzzer's bare bytes, name their one TARGET first
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["time", "jobs", "seed", "corpus", "sanitizer", "short"])]
    pub replay: Vec<PathBuf>,
    /// Minimise what a replay finds, as a campaign does
    #[arg(long, requires_all = ["replay", "out"])]
    pub shrink: bool,
    /// For a pull request: run every input of the corpus, then fuzz the engine for a while, and leave the corpus as it is
    #[arg(long)]
    pub short: bool,
    /// Fuzz for this long in all, such as 10m or 8h; the build and minimising come on top [with --short: 3m]
    #[arg(long, default_value = "10m", default_value_if("short", "true", "3m"), value_parser = duration)]
    pub time: Duration,
    /// Targets that run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// libFuzzer's seed [default: a fresh one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub seed: Option<u32>,
    /// The folder `fuzz` of a clone of deltacheck [default: ./fuzz in such a clone, or else the command's own copy]
    #[arg(long, value_name = "DIR")]
    pub source: Option<PathBuf>,
    /// Where the inputs worth keeping stay from one campaign to the next [default: corpus, in the source or the cache]
    #[arg(long, value_name = "DIR")]
    pub corpus: Option<PathBuf>,
    /// Build with nightly Rust and this sanitizer
    #[arg(long, value_parser = ["address"])]
    pub sanitizer: Option<String>,
    /// Build without optimisation, for a short campaign
    #[arg(long)]
    pub quick: bool,
    /// Whose parsers to test: delta-rs, delta-rs@PATH, delta-rs@VERSION, kernel-rs or kernel-rs@PATH
    #[arg(long, value_name = "E", default_value = "delta-rs")]
    pub engine: String,
    /// An input that takes longer is a hang
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = duration)]
    pub input_timeout: Duration,
    /// An input that takes more, in MiB, has run away
    #[arg(long, value_name = "MIB", default_value_t = 2048, value_parser = clap::value_parser!(u64).range(256..1 << 30))]
    pub memory_limit: u64,
    /// The most time for minimising one finding
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration_or_zero)]
    pub shrink_time: Duration,
    /// Your own known findings, in place of those that ship with deltacheck
    #[arg(long, value_name = "FILE", conflicts_with = "no_known")]
    pub known: Option<PathBuf>,
    /// Treat every finding as new
    #[arg(long)]
    pub no_known: bool,
    /// Where report.json, the findings and the fuzzers' logs go [default: deltacheck-out, and none for a replay]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

impl From<FuzzArgs> for FuzzOptions {
    fn from(args: FuzzArgs) -> Self {
        Self {
            targets: args.targets,
            replay: args.replay,
            shrink: args.shrink,
            short: args.short,
            time: args.time,
            jobs: args.jobs,
            seed: args.seed,
            source: args.source,
            corpus: args.corpus,
            sanitizer: args.sanitizer,
            quick: args.quick,
            engine: args.engine,
            input_timeout: args.input_timeout,
            memory_limit: args.memory_limit,
            shrink_time: args.shrink_time,
            known: args.known,
            no_known: args.no_known,
            out: args.out,
        }
    }
}
