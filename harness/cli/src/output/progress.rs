//! A bar on a terminal, and plain lines anywhere else.

use std::io::IsTerminal;

use deltacheck_core::EngineInfo;
use indicatif::{ProgressBar, ProgressStyle};

use super::{counted, note};
use crate::args::Shard;
use crate::campaign::{Budget, Ledger};

const SECONDS_BETWEEN_LINES: f64 = 15.0;
const BAR_LENGTH: u64 = 1000;

pub struct Progress {
    bar: Option<ProgressBar>,
    /// This shard's share.
    budget: Budget,
    announced: usize,
    last_line: f64,
}

impl Progress {
    pub fn start(engine: &EngineInfo, seed: u64, budget: Budget, shard: Shard, jobs: usize) -> Self {
        let (budget, length) = match budget {
            Budget::Cases(cases) => {
                let share = cases.saturating_sub(shard.index).div_ceil(shard.count);
                (Budget::Cases(share), counted(share, "case"))
            }
            Budget::Time(time) => (budget, format!("{time:?}")),
        };
        note(&format!("{} {}, seed {seed}: {length} on {}", engine.name, engine.version, counted(jobs, "worker")));
        let is_watched = std::io::stderr().is_terminal() && std::env::var_os("CI").is_none();
        let style = ProgressStyle::with_template("{elapsed:>3} [{bar:30}] {msg}").ok().filter(|_| is_watched);
        let bar = style.map(|style| ProgressBar::new(BAR_LENGTH).with_style(style.progress_chars("=> ")));
        Self { bar, budget, announced: 0, last_line: 0.0 }
    }

    /// Returns whether there is news, which is a good time to save the report.
    pub fn update(&mut self, ledger: &Ledger) -> bool {
        let fresh = &ledger.findings[self.announced..];
        self.announced = ledger.findings.len();
        for finding in fresh.iter().map(|listed| &listed.first.finding).filter(|finding| finding.known.is_none()) {
            let line = format!("new {}: {}", finding.failure.signature.severity, finding.title());
            self.bar.as_ref().map_or_else(|| note(&line), |bar| bar.suspend(|| note(&line)));
        }

        let (seconds, new) =
            (ledger.seconds(), ledger.findings.iter().filter(|listed| listed.first.finding.known.is_none()));
        let done = match self.budget {
            Budget::Cases(cases) => ledger.cases as f64 / cases as f64,
            Budget::Time(time) => seconds / time.as_secs_f64(),
        };
        let counts = [
            counted(ledger.cases, "case"),
            counted(ledger.tally.total().ran, "step"),
            counted(new.count(), "new finding"),
        ];
        let status = counts.join(", ") + if done >= 1.0 { "; finishing" } else { "" };
        let is_due = seconds - self.last_line >= SECONDS_BETWEEN_LINES;
        match &self.bar {
            Some(bar) => {
                bar.set_position((done * BAR_LENGTH as f64) as u64);
                bar.set_message(status);
            }
            None if is_due => note(&format!("{seconds:4.0}s  {status}")),
            None => {}
        }
        if is_due {
            self.last_line = seconds;
        }
        is_due || !fresh.is_empty()
    }

    pub fn finish(self) {
        self.bar.inspect(ProgressBar::finish_and_clear);
    }
}
