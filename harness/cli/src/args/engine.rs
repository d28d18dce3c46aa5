//! The options that choose the engines and the verdict, which several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use deltacheck_campaign::engines::{DEFAULT_ENGINE, EngineOptions, Store};
use deltacheck_campaign::{Campaign, KnownSource, Target, Work};

use super::values::{duration, duration_or_zero, store};

#[derive(Args, Clone)]
pub struct EngineArgs {
    /// The engine that writes and reads, as NAME, NAME@VERSION, NAME@PATH or cmd:COMMAND
    #[arg(long, value_name = "E", default_value = DEFAULT_ENGINE)]
    pub engine: String,
    /// An engine that also reads what was written
    #[arg(long = "reader", value_name = "E")]
    pub readers: Vec<String>,
    /// A second engine that writes to the same tables, in turn with the first
    #[arg(long, value_name = "E")]
    pub co_writer: Option<String>,
    /// Where the tables live: memory, folder, or under a new prefix below an s3, az, gs or hdfs URL
    #[arg(long, default_value = "memory", value_parser = store)]
    pub store: Store,
    /// A call of the engine that takes longer is a hang. A case gets as much again for every 500 rows that it writes
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    pub step_timeout: Duration,
    /// The longest that shrinking one finding may take. A finding that is not fully shrunk counts as new
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration_or_zero)]
    pub shrink_time: Duration,
    /// An engine that takes more memory than this, in MiB, counts as crashed
    #[arg(long, value_name = "MIB", default_value_t = 4096)]
    pub memory_limit: u64,
}

#[derive(Args, Clone, Default)]
pub struct GateArgs {
    /// Your own known findings, in place of those that ship with deltacheck
    #[arg(long, value_name = "FILE", conflicts_with = "no_known")]
    pub known: Option<PathBuf>,
    /// Treat every finding as new
    #[arg(long)]
    pub no_known: bool,
    /// Also fail where the engine differs from Delta Spark, and do not pass a case file with a skipped step
    #[arg(long)]
    pub strict: bool,
    /// Leave out the failures that this engine, such as the last release, has in the same way
    #[arg(long, value_name = "E")]
    pub baseline: Option<String>,
}

impl EngineArgs {
    pub fn options(&self) -> EngineOptions {
        let Self { engine, readers, co_writer, store, step_timeout, memory_limit, .. } = self.clone();
        EngineOptions { engine, readers, co_writer, store, step_timeout, memory_limit }
    }

    pub fn campaign(&self, gate: &GateArgs, work: Work) -> Campaign {
        let named = |engine: &String| Target::Named(EngineOptions { engine: engine.clone(), ..self.options() });
        let known = match &gate.known {
            Some(file) => KnownSource::File(file.clone()),
            None if gate.no_known => KnownSource::None,
            None => KnownSource::Shipped,
        };
        let (baseline, strict, shrink_time) = (gate.baseline.as_ref().map(named), gate.strict, self.shrink_time);
        Campaign { baseline, known, strict, work, shrink_time, ..Campaign::new(named(&self.engine)) }
    }
}
