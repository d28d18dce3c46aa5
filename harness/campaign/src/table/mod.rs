//! What is wrong with a user's table, who did it, and whether engines agree on its rows. Nothing here writes to it.

mod known_bugs;
mod readers;
mod shrink;
mod text;

use std::num::NonZeroUsize;
use std::sync::Arc;

use deltacheck_log::{Auditor, Diagnosis, Report, Storage, TimeZone, open_storage};
use serde::Serialize;

use crate::engines::EngineOptions;
use crate::error::{Error, Result};
use crate::report::Verdict;
use known_bugs::{KnownBug, known_bugs};
use readers::{Comparison, Readers};
pub use shrink::{ShrinkOptions, Shrunk};

/// A store takes far longer to answer than we take to read the answer.
const LEAST_THREADS_FOR_A_STORE: usize = 8;

/// How a table is read.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// The writer's time zone, for timestamps in the log that name none.
    pub time_zone: Option<TimeZone>,
    /// The staged commits that the table's catalog has ratified.
    pub staged_commits: Vec<String>,
    /// Only the log and the footers of data files are read.
    pub quick: bool,
    /// How many files are read at once. The default suits the store.
    pub jobs: Option<NonZeroUsize>,
}

/// A table, and the running engines that are to read a copy of it.
pub struct Inspection {
    storage: Arc<dyn Storage>,
    options: ReadOptions,
    readers: Option<Readers>,
}

/// All that is known of a table. The JSON of `check` is this.
#[derive(Serialize)]
pub struct Checked {
    #[serde(flatten)]
    report: Report,
    diagnoses: Vec<Explained>,
    rules_applied: Vec<&'static str>,
    quick: bool,
    readers: Vec<Comparison>,
}

#[derive(Serialize)]
struct Explained {
    #[serde(flatten)]
    diagnosis: Diagnosis,
    known_bugs: Vec<KnownBug>,
}

impl Inspection {
    /// Starts the readers of `engines` at once, so that a wrong name does not wait for a long audit.
    pub fn open(table: &str, options: ReadOptions, engines: &EngineOptions) -> Result<Self> {
        Ok(Self { storage: open_storage(table)?, options, readers: Readers::start(engines)? })
    }

    /// What [`Inspection::audit`] takes. Its progress can be watched from another thread.
    pub fn auditor(&self) -> Auditor {
        let ReadOptions { time_zone, staged_commits, quick, .. } = &self.options;
        let auditor = Auditor::new(self.storage.clone()).with_threads(self.threads());
        let auditor = time_zone.iter().copied().fold(auditor, Auditor::with_time_zone);
        if *quick { auditor.with_footers_only() } else { auditor }.with_staged_commits(staged_commits)
    }

    /// Holds the table to the protocol, and traces each breach to its commit.
    pub fn audit(&self, mut auditor: Auditor) -> Result<Checked> {
        let (report, quick) = (auditor.catch_up()?, self.options.quick);
        let explain = |diagnosis| Ok(Explained { known_bugs: known_bugs(&diagnosis)?, diagnosis });
        let diagnoses = auditor.diagnose(&report).into_iter().map(explain).collect::<Result<_>>()?;
        let rules_applied = report.rules_applied().filter(|_| !quick).collect();
        Ok(Checked { report, diagnoses, rules_applied, quick, readers: Vec::new() })
    }

    /// Adds how the rows of each reader compare with our own. It heeds [`crate::interrupt`].
    pub fn compare(&mut self, checked: &mut Checked) -> Result<()> {
        let threads = self.threads();
        if let Some(readers) = &mut self.readers {
            checked.readers = readers.compare(&self.storage, &checked.report, threads)?;
        }
        Ok(())
    }

    fn threads(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let usual = if self.storage.root().starts_with("file:") { cores } else { cores.max(LEAST_THREADS_FOR_A_STORE) };
        self.options.jobs.map_or(usual, NonZeroUsize::get)
    }
}

impl Checked {
    /// For a person to read.
    pub fn text(&self) -> String {
        text::of_check(self)
    }

    /// A fault that was found counts, whatever was left unread. Without one, the error says what that was.
    pub fn verdict(&self) -> Result<Verdict> {
        if self.report.violations().next().is_some() || self.readers.iter().any(Comparison::fails) {
            return Ok(Verdict::Fails);
        }
        let stopped = self.report.stopped.iter().map(|cause| format!("the latest version was not checked: {cause}"));
        let unread = self.report.unread().map(|open| format!("a part of the table was not read: {}", open.reason));
        match stopped.chain(unread).chain(self.readers.iter().filter_map(Comparison::gap)).next() {
            Some(cause) => Err(Error::not_done(cause)),
            None => Ok(Verdict::Passes),
        }
    }
}
