//! What several sections of the page need.

use crate::report::record::{FindingRecord, Report};

/// The class of a cell in which something was checked.
pub(super) fn class_of(findings: &[&FindingRecord]) -> &'static str {
    match findings {
        [] => "clean",
        _ if findings.iter().any(|finding| finding.more.fails) => "broken",
        _ => "noted",
    }
}

/// The id of a finding's place on the page.
pub(super) fn anchor(finding: &FindingRecord) -> String {
    let name = format!("{}-{}", finding.more.engine, finding.fingerprint);
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
}

/// `12,345`.
pub(super) fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

pub(super) fn engines(report: &Report) -> Vec<&str> {
    let mut engines: Vec<&str> = report.each_run().iter().map(|run| run.engine.as_str()).collect();
    engines.sort_unstable();
    engines.dedup();
    engines
}
