//! The command line.

mod engine;
mod fuzz;
mod grid;
mod table;
mod values;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use deltacheck_campaign::Shard;
use deltacheck_core::Profile;

pub use engine::{EngineArgs, GateArgs};
pub use fuzz::FuzzArgs;
pub use grid::GridArgs;
pub use table::{CheckArgs, ShowArgs, ShrinkTableArgs};
use values::*;

const STATUSES: &str = "\
Examples:
  deltacheck run                                  a 60-second campaign on the default engine
  deltacheck accept --engine deltalake@1.6.0      put today's findings on record, and print the gate's command
  deltacheck check path/to/table                  the protocol's rules, on any table

Exit status:
  0  what was asked was tested, and nothing fails the gate
  1  a new violation, or an entry in your own known findings that no longer fails
  2  a wrong call or bad input
  3  what was asked was not all tested: the run could not start, was cut short, or checked too little";

#[derive(Parser)]
#[command(name = "deltacheck", version, about, after_help = STATUSES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Generate cases, run them on an engine and on the model, and shrink each failure
    #[command(
        after_help = "Examples:\n  deltacheck run\n  deltacheck run --seed 1 --cases 500\n  deltacheck run --time 10m --no-known"
    )]
    Run(RunArgs),
    /// Write the settings and a CI job for the project in this folder; never replaces a file
    #[command(after_help = "Examples:\n  deltacheck init\n  deltacheck init --engine 'cmd:./my-adapter'")]
    Init(InitArgs),
    /// Put today's findings into your own known findings, and take out the fixed ones, so that the gate passes
    #[command(
        after_help = "Examples:\n  deltacheck accept --engine deltalake@1.6.0\n  deltacheck accept nightly/cases/9f2c41d07ab3.sql"
    )]
    Accept(AcceptArgs),
    /// Run case files
    #[command(after_help = "Example:\n  deltacheck replay deltacheck-out/cases/*.sql --no-known")]
    Replay(ReplayArgs),
    /// Make a failing case file as small as it can be, or a small copy of a broken table that is fit to send
    #[command(
        after_help = "Examples:\n  deltacheck shrink long-case.sql --out shrunk\n  deltacheck shrink path/to/table --reader deltalake"
    )]
    Shrink(ShrinkArgs),
    /// Run the fixed suite: named scenarios, and reads of the golden tables and of any corpus
    #[command(
        after_help = "Examples:\n  deltacheck conform --engine deltalake\n  deltacheck conform --engine polars --corpus dat/ --only corpus"
    )]
    Conform(ConformArgs),
    /// Run the installed writers against the installed readers and against each other, and make a page of the grid
    #[command(
        after_help = "Examples:\n  deltacheck grid\n  deltacheck grid --writer spark --writer delta-rs --cases 5"
    )]
    Grid(GridArgs),
    /// Turn a case into a program that needs only its engine, a DAT folder, or a bug report
    #[command(
        after_help = "Examples:\n  deltacheck export case.sql --as python --out bug.py\n  deltacheck export case.sql --as report --engine deltalake"
    )]
    Export(ExportArgs),
    /// Find the releases of a Python engine on which a case starts and stops failing
    #[command(
        mut_arg("engine", |engine| engine.default_value("deltalake").help("NAME, or NAME@VERSION for a release on which the case fails")),
        after_help = "Examples:\n  deltacheck bisect case.sql\n  deltacheck bisect case.sql --engine deltalake@1.4.2 --releases 1.3.3,1.5.0"
    )]
    Bisect(BisectArgs),
    /// List the engines, with their versions and capabilities, or install one
    #[command(after_help = "Examples:\n  deltacheck engines\n  deltacheck engines install deltalake@1.6.0 polars")]
    Engines(EnginesArgs),
    /// Find what is wrong with a table, which commit did it, and whether engines agree on its rows; never writes
    #[command(
        after_help = "Examples:\n  deltacheck check s3://bucket/events --json\n  deltacheck check ./events --reader deltalake --reader spark"
    )]
    Check(CheckArgs),
    /// Show a version of any table, read without an engine; never writes
    #[command(after_help = "Example:\n  deltacheck show ./events --version 3 --rows events-3.parquet")]
    Show(ShowArgs),
    /// Test deltacheck itself: plant bugs in its reference engine, and see how soon a campaign finds each
    #[command(after_help = "Examples:\n  deltacheck mutants\n  deltacheck mutants restore-ignores-dv --seed 7")]
    Mutants(MutantsArgs),
    /// Run the coverage-guided fuzz targets on an engine's log parsers, and minimise what they find; or replay such findings
    #[command(
        after_help = "Examples:\n  deltacheck fuzz --time 8h\n  deltacheck fuzz --short --engine delta-rs@. --corpus corpus\n  deltacheck fuzz --replay deltacheck-out/cases/*.fuzz"
    )]
    Fuzz(FuzzArgs),
    /// Merge the reports of runs, and make one HTML page of them
    #[command(after_help = "Examples:\n  deltacheck report deltacheck-out\n  deltacheck report shard-* --gate")]
    Report(ReportArgs),
    /// Print the completions for a shell
    #[command(after_help = "Example:\n  source <(deltacheck completions bash)")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    Worker,
    #[cfg(feature = "fuzz")]
    #[command(hide = true)]
    FuzzWorker,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub engine: EngineArgs,
    /// The kind of cases: default, serial, schemas, history, writers, expressions, large, long, mixed, races, faults or baseline
    #[arg(long, value_name = "P", default_value_t)]
    pub profile: Profile,
    /// The same seed gives the same cases [default: a fresh one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Run this many cases
    #[arg(long, value_name = "N", conflicts_with = "time", value_parser = clap::value_parser!(u64).range(1..))]
    pub cases: Option<u64>,
    /// Generate cases for this long, such as 90s, 10m or 2h; shrinking then finishes
    #[arg(long, default_value = "60s", value_parser = duration)]
    pub time: Duration,
    /// Worker processes [default: one for each core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run only part I of N of the cases, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard)]
    pub shard: Shard,
    /// End at the first new finding that fails the run, once it is shrunk
    #[arg(long)]
    pub fail_fast: bool,
    #[command(flatten)]
    pub tests: TestArgs,
    #[command(flatten)]
    pub gate: GateArgs,
    /// Where report.json and the cases go
    #[arg(long, value_name = "DIR", default_value = "deltacheck-out")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct InitArgs {
    /// The engine to gate [default: the one that the project is or depends on]
    #[arg(long, value_name = "E")]
    pub engine: Option<String>,
    /// Where the job takes deltacheck from: OWNER/REPOSITORY@REF, or the path of a submodule
    #[arg(long, value_name = "USES", default_value = option_env!("DELTACHECK_ACTION").unwrap_or("./deltacheck"))]
    pub action: String,
}

#[derive(Args)]
pub struct TestArgs {
    /// A folder of your own case files, which run with the generated ones [default: deltacheck-tests, if it exists]
    #[arg(long, value_name = "DIR")]
    pub tests: Option<PathBuf>,
    /// Leave out the fixed scenarios, of which the default profile runs one with each of its first cases
    #[arg(long)]
    pub no_scenarios: bool,
}

#[derive(Args)]
pub struct AcceptArgs {
    /// Failing cases to accept too, such as those of a nightly run
    #[arg(value_name = "CASE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub engine: EngineArgs,
    /// The gate's kind of cases
    #[arg(long, value_name = "P", default_value_t)]
    pub profile: Profile,
    /// The gate's seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// How many cases the gate runs
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..))]
    pub cases: u64,
    /// Worker processes [default: one for each core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub tests: TestArgs,
    /// The file to update. A new one starts from the findings that ship with deltacheck
    #[arg(long, value_name = "FILE", default_value = "deltacheck-known.toml")]
    pub known: PathBuf,
}

#[derive(Args)]
pub struct ReportArgs {
    /// The folder of a run, or a folder of such folders
    #[arg(value_name = "DIR", required = true)]
    pub runs: Vec<PathBuf>,
    /// Exit with 1 if a run failed, and with 3 if one is unfinished or a shard is missing
    #[arg(long)]
    pub gate: bool,
    /// Where index.html, the merged report and the cases go
    #[arg(long, value_name = "DIR", default_value = "deltacheck-report")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct ReplayArgs {
    /// The case files to run
    #[arg(value_name = "CASE", required = true)]
    pub cases: Vec<PathBuf>,
    /// Show each step with its outcome and its rows
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten)]
    pub gate: GateArgs,
    /// Also write report.json and the failing cases here
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub struct ShrinkArgs {
    /// A case file, or the folder or URL of a table
    #[arg(value_name = "CASE|TABLE")]
    pub case: PathBuf,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten)]
    pub gate: GateArgs,
    /// Where report.json and the shrunk case go. If a campaign or the case itself is there, they go into DIR/shrunk. A table's copy goes into DIR/table
    #[arg(long, value_name = "DIR", default_value = "deltacheck-out")]
    pub out: PathBuf,
    #[command(flatten)]
    pub table: ShrinkTableArgs,
}

#[derive(Args)]
pub struct ConformArgs {
    #[command(flatten)]
    pub engine: EngineArgs,
    /// A folder of Delta tables or DAT tests to read too; never written to
    #[arg(long, value_name = "DIR")]
    pub corpus: Vec<PathBuf>,
    /// Run only the tests with this in their name, such as merge or golden
    #[arg(long, value_name = "TEXT")]
    pub only: Vec<String>,
    #[command(flatten)]
    pub gate: GateArgs,
    /// Also write report.json and the failing cases here
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
#[command(group(clap::ArgGroup::new("what").required(true).args(["case", "on_record", "unreported"])))]
pub struct ExportArgs {
    /// The case file of a finding
    pub case: Option<PathBuf>,
    /// Export every known finding of these engines, or of all, to the folder that --out names
    #[arg(long, value_name = "E", num_args = 0.., requires = "out")]
    pub on_record: Option<Vec<String>>,
    /// The same for those that lose data or break a table and have no upstream link, as reports, worst first
    #[arg(long, value_name = "E", num_args = 0.., requires = "out")]
    pub unreported: Option<Vec<String>>,
    /// [default: script, and with --unreported report]
    #[arg(long = "as", value_name = "KIND", value_enum, ignore_case = true)]
    pub kind: Option<ExportKind>,
    /// [default: standard output, and for dat a folder named as the case]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Run neither the case nor the script
    #[arg(long)]
    pub no_run: bool,
    /// Put the span of failing releases in a report. It installs each release that it tries
    #[arg(long, conflicts_with = "no_run")]
    pub bisect: bool,
    /// The releases that --bisect searches, with commas between them [default: all that pip lists]
    #[arg(long, value_name = "VERSIONS", value_delimiter = ',', requires = "bisect")]
    pub releases: Vec<String>,
    #[command(flatten, next_help_heading = "The engines on which the case runs")]
    pub engine: EngineArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ExportKind {
    /// A script for the engine that is blamed, in its language
    Script,
    /// A Python script for the engine that is blamed, or else for the deltalake package
    Python,
    /// A test for the deltalake crate
    Rust,
    /// A script for Delta Spark, or for Sail if that is blamed
    Pyspark,
    /// A reader test in the layout of Delta Acceptance Testing
    Dat,
    /// The text of a bug report, in Markdown
    Report,
}

#[derive(Args)]
pub struct BisectArgs {
    pub case: PathBuf,
    /// The releases to search, with commas between them [default: all that pip lists]
    #[arg(long, value_name = "VERSIONS", value_delimiter = ',')]
    pub releases: Vec<String>,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Args)]
pub struct EnginesArgs {
    #[command(subcommand)]
    pub command: Option<EnginesCommand>,
}

#[derive(Subcommand)]
pub enum EnginesCommand {
    /// Install engines in your cache, each in an environment of its own
    Install {
        #[arg(value_name = "NAME[@VERSION]", required = true)]
        engines: Vec<String>,
    },
    /// Hold an adapter to the protocol, with a plain case for each thing that it declares
    #[command(after_help = "Example:\n  deltacheck engines test 'cmd:python3 my_adapter.py'")]
    Test {
        #[arg(value_name = "E")]
        engine: String,
    },
}

#[derive(Args)]
pub struct MutantsArgs {
    /// The planted bugs to look for [default: all of them]
    #[arg(value_name = "MUTANT")]
    pub names: Vec<String>,
    /// The seed of the cases that each mutant gets
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// A mutant that lasts this long has survived
    #[arg(long, default_value = "60s", value_parser = duration)]
    pub time: Duration,
    /// A mutant that lasts this many cases has survived, whatever the time
    #[arg(long, value_name = "N", conflicts_with = "time", value_parser = clap::value_parser!(u64).range(1..))]
    pub cases: Option<u64>,
    /// Score the mutants as a gate sees them: with the default profile, and killed only by a violation
    #[arg(long)]
    pub gate: bool,
    /// Where report.json and the shrunk cases go
    #[arg(long, value_name = "DIR", default_value = "deltacheck-out")]
    pub out: PathBuf,
}
