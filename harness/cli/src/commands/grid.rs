//! `deltacheck grid`: who can read whom.

use deltacheck_campaign::engines::EngineOptions;
use deltacheck_campaign::{Budget, Campaign, Grid, Plan, Target, Verdict, Work};

use crate::args::GridArgs;
use crate::exit::{Result, Status, listen_for_interrupts};
use crate::output::{note, say};

pub fn grid(args: GridArgs) -> Result<Status> {
    let GridArgs { writers, readers, no_pairs, seed, cases, jobs, step_timeout, shrink_time, out } = args;
    let limits = EngineOptions { step_timeout, ..EngineOptions::of("") };
    let work = Work::Generate(Plan { seed, budget: Budget::Cases(cases), scenarios: false, ..Plan::default() });
    let campaign = Campaign { work, jobs: Some(jobs), shrink_time, ..Campaign::new(Target::Named(limits.clone())) };
    listen_for_interrupts()?;
    let report = Grid { writers, readers, pairs: !no_pairs, limits, campaign }.run(&out, &mut announce)?;

    say(&report.grid_text());
    for finding in report.new_findings() {
        let engine = finding.more.reader.as_ref().unwrap_or(&finding.more.engine);
        say(&format!("new {} in {engine}: {}", finding.severity, finding.title));
    }
    for run in report.runs.iter().filter(|run| run.verdict == Verdict::Unfinished) {
        say(&format!("{}: {}.", run.engine, run.reason));
    }
    say(&format!("Page: {}\n{}.", out.join("index.html").display(), report.reason));
    Ok(report.verdict.into())
}

fn announce(engines: &EngineOptions) {
    note(&match (&engines.co_writer, engines.readers.as_slice()) {
        (Some(other), _) => format!("{} writes with {other}", engines.engine),
        (None, []) => format!("{} writes alone", engines.engine),
        (None, readers) => format!("{} writes for {}", engines.engine, readers.join(", ")),
    });
}
