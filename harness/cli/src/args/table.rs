//! The options of the commands that take a user's table.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use deltacheck_campaign::table::ReadOptions;
use deltacheck_log::TimeZone;

use super::values::duration;

#[derive(Args)]
pub struct TableArgs {
    /// A folder, or a URL on S3, Azure, OneLake, Google Cloud Storage or HDFS
    pub table: String,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: ReadingArgs,
}

/// What a table's files do not say of themselves.
#[derive(Args)]
pub struct ReadingArgs {
    /// The writer's time zone, such as Europe/Paris, for timestamps in the log that name none
    #[arg(long, value_name = "ZONE")]
    pub time_zone: Option<TimeZone>,
    /// For a catalog-managed table: a file in _delta_log/_staged_commits that the catalog has ratified
    #[arg(long = "staged-commit", value_name = "FILE")]
    pub staged_commits: Vec<String>,
}

impl ReadingArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions { time_zone: self.time_zone, staged_commits: self.staged_commits.clone(), ..ReadOptions::default() }
    }
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub table: TableArgs,
    /// Read only the log and the footers of data files. Bounds, constraints and the change feed go unchecked
    #[arg(long, conflicts_with = "readers")]
    pub quick: bool,
    /// Have this engine read a copy of the table, and compare its rows with those of deltacheck's own reader
    #[arg(long = "reader", value_name = "E")]
    pub readers: Vec<String>,
    /// A read by an engine that takes longer is a hang
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration)]
    pub step_timeout: Duration,
    /// How many files to read at once [default: one for each core, and at least 8 from an object store]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct ShowArgs {
    #[command(flatten)]
    pub table: TableArgs,
    /// [default: the latest]
    #[arg(long, value_name = "N")]
    pub version: Option<u64>,
    /// Write the version's rows here. It replaces only a file that this option has written
    #[arg(long, value_name = "FILE.parquet")]
    pub rows: Option<PathBuf>,
}

#[derive(Args)]
pub struct ShrinkTableArgs {
    /// For a table: keep the breach of this rule, such as stats.bounds-hold [default: the worst that `check` finds]
    #[arg(long, value_name = "ID")]
    pub rule: Option<String>,
    /// For a table: leave its own names, values and paths in the copy
    #[arg(long)]
    pub keep_names: bool,
    #[command(flatten)]
    pub reading: ReadingArgs,
}
