//! The options of `deltacheck grid`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::values::{duration, duration_or_zero};

#[derive(Args)]
pub struct GridArgs {
    /// An engine that writes. It may be repeated [default: every installed one that can]
    #[arg(long = "writer", value_name = "E")]
    pub writers: Vec<String>,
    /// An engine that reads. It may be repeated [default: every installed one, and the writers]
    #[arg(long = "reader", value_name = "E")]
    pub readers: Vec<String>,
    /// Leave out the campaigns in which two writers share each table
    #[arg(long)]
    pub no_pairs: bool,
    /// The same seed gives the same cases
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// How many cases each writer and each pair of writers gets
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
    pub cases: u64,
    /// Worker processes. Each starts every engine
    #[arg(long, value_name = "N", default_value = "1")]
    pub jobs: NonZeroUsize,
    /// A call of an engine that takes longer is a hang
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    pub step_timeout: Duration,
    /// The longest that shrinking one finding may take
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration_or_zero)]
    pub shrink_time: Duration,
    /// Where index.html, the merged report and each campaign's own go
    #[arg(long, value_name = "DIR", default_value = "deltacheck-grid")]
    pub out: PathBuf,
}
