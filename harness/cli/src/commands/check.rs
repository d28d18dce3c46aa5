//! `deltacheck check`, and `deltacheck shrink` of a table.

use std::path::Path;
use std::time::Duration;

use deltacheck_campaign::engines::EngineOptions;
use deltacheck_campaign::files::require_outside_tables;
use deltacheck_campaign::table::{Checked, Inspection, ReadOptions, ShrinkOptions};

use crate::args::{CheckArgs, ShrinkArgs};
use crate::exit::{Error, Result, Status, listen_for_interrupts};
use crate::output::{audit, deliver, deliver_json, note};

/// The usual limit is meant for a case. A read of a whole table that takes longer is no hang.
const LEAST_STEP_TIMEOUT: Duration = Duration::from_secs(300);

pub fn check(args: &CheckArgs) -> Result<Status> {
    let engines =
        EngineOptions { readers: args.readers.clone(), step_timeout: args.step_timeout, ..EngineOptions::of("") };
    let options = ReadOptions { quick: args.quick, jobs: args.jobs, ..args.table.reading.options() };
    let (_, checked) = inspect(&args.table.table, options, &engines)?;
    if args.table.json { deliver_json(&checked) } else { deliver(&checked.text()) }?;
    checked.verdict().map(Status::from)
}

/// Whether the argument of `shrink` names a table, and not a case file.
pub fn is_table(given: &Path) -> bool {
    given.is_dir()
        || (!given.exists() && given.to_str().is_some_and(|text| text.contains("://") || text.starts_with("file:/")))
}

pub fn shrink(args: &ShrinkArgs) -> Result<Status> {
    let table = args.case.to_str().ok_or_else(|| Error::bad_input("the table's path is not UTF-8"))?;
    require_outside_tables(&args.out)?;
    let engines = args.engine.options();
    let readers = EngineOptions { step_timeout: engines.step_timeout.max(LEAST_STEP_TIMEOUT), ..engines.clone() };
    let (inspection, checked) = inspect(table, args.table.reading.options(), &readers)?;
    let (rule, keeps_names, time) = (args.table.rule.as_deref(), args.table.keep_names, args.engine.shrink_time);
    let Some(shrunk) =
        inspection.shrink(&checked, &ShrinkOptions { rule, keeps_names, time, engines, out: &args.out }, &note)?
    else {
        deliver(&format!("{}There is nothing to shrink.\n", checked.text()))?;
        return checked.verdict().map(Status::from);
    };
    deliver(&shrunk.text).map(|()| shrunk.verdict.into())
}

fn inspect(table: &str, options: ReadOptions, engines: &EngineOptions) -> Result<(Inspection, Checked)> {
    let mut inspection = Inspection::open(table, options, engines)?;
    let auditor = inspection.auditor();
    let mut checked = audit::shown(&auditor.progress(), || inspection.audit(auditor))?;
    if !engines.readers.is_empty() {
        // So that Ctrl-C leaves no copy of the table behind.
        listen_for_interrupts()?;
    }
    inspection.compare(&mut checked).map(|()| (inspection, checked))
}
