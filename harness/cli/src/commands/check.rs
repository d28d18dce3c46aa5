//! `deltacheck check`: the protocol's rules, on any table.

use deltacheck_log::{Auditor, Breach, Level, Report, open_storage, requirement};

use crate::args::TableArgs;
use crate::exit::{Error, Result, Status};
use crate::output::{counted, say, say_json};

pub fn check(args: &TableArgs) -> Result<Status> {
    let auditor = Auditor::new(open_storage(&args.table)?);
    let report = args.time_zone.into_iter().fold(auditor, Auditor::with_time_zone).catch_up()?;
    if args.json {
        say_json(&report)?;
    } else {
        print(&report);
    }
    match &report.stopped {
        _ if report.violations().next().is_some() => Ok(Status::Failed),
        Some(cause) => Err(Error::not_done(format!("the latest version was not checked: {cause}"))),
        None => Ok(Status::NothingNew),
    }
}

fn place(version: Option<u64>, file: &str, line: Option<u64>) -> String {
    let version = version.map(|version| format!("version {version}, ")).unwrap_or_default();
    format!("{version}{file}{}", line.map(|line| format!(", line {line}")).unwrap_or_default())
}

fn print(report: &Report) {
    let (musts, shoulds): (Vec<&Breach>, Vec<&Breach>) =
        report.breaches.iter().partition(|breach| breach.level == Level::Must);
    for (severity, breaches) in [("violation", &musts), ("advisory", &shoulds)] {
        for breach in breaches {
            say(&format!("{severity}  {}  {}", breach.rule, place(breach.version, &breach.file, breach.line)));
            say(&format!("  {}", breach.message));
            requirement(breach.rule).inspect(|rule| say(&format!("  {}: {}\n", rule.section, rule.text)));
        }
    }
    for unchecked in &report.not_checked {
        let place = place(unchecked.version, &unchecked.file, unchecked.line);
        say(&format!("not checked  {}  {place}\n  {}\n", unchecked.rule, unchecked.reason));
    }
    for (what, more) in [("broken", &report.more_breaches), ("not checked", &report.more_not_checked)] {
        more.iter().for_each(|(rule, count)| say(&format!("{rule} is {what} {} more.", counted(*count, "time"))));
    }
    report.stopped.iter().for_each(|cause| say(&format!("The check ends early: {cause}")));
    say(&format!(
        "{}: {} and {} broken, {} not checked.",
        counted(report.versions_checked, "version"),
        counted(musts.len(), "must"),
        counted(shoulds.len(), "should"),
        report.not_checked.len(),
    ));
}
