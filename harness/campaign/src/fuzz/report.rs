//! A fuzz campaign's findings, for the report.

use std::path::Path;

use deltacheck_core::{Failure, Harm};
use deltacheck_fuzz::{Input, KnownInput, fingerprint};

use super::options::FuzzOptions;
use crate::report::{FindingDetails, FindingRecord};
use crate::words::shell_path;

pub fn finding(
    engine: &str,
    input: &Input,
    failure: &Failure,
    entry: Option<&KnownInput>,
    flaky: bool,
) -> FindingRecord {
    // A known bug is one finding, in however many ways it shows.
    let fingerprint = fingerprint(&entry.map_or_else(|| failure.clone(), |entry| Failure::new("known", &entry.id, "")));
    let signature = &failure.signature;
    FindingRecord {
        case: format!("cases/{fingerprint}.fuzz"),
        fingerprint,
        title: entry.map_or(&failure.title, |entry| &entry.title).clone(),
        severity: signature.severity,
        check: signature.check.clone(),
        blame: failure.blame,
        known: entry.is_some(),
        steps: 1,
        hits: 0,
        first_seen_seconds: 0.0,
        more: FindingDetails {
            harm: entry.and_then(|entry| entry.harm).or(Some(Harm::of(failure))),
            engine: engine.to_owned(),
            reader: signature.reader.clone(),
            rule: signature.rule.clone(),
            operation: signature.operation.clone(),
            fails: entry.is_none(),
            known_id: entry.map(|entry| entry.id.clone()),
            links: entry.iter().flat_map(|entry| entry.upstream.clone()).collect(),
            flaky,
            sql: input.to_string(),
            detail: failure.detail.clone(),
            ..FindingDetails::default()
        },
    }
}

pub fn replay_command(options: &FuzzOptions, input: &Path) -> String {
    let known = options.known.as_ref().map(|file| format!(" --known {}", shell_path(file))).unwrap_or_default();
    let is_default = ["delta-rs", "reference"].contains(&options.engine.as_str());
    let engine =
        if is_default { String::new() } else { format!(" --engine {}", shell_path(Path::new(&options.engine))) };
    format!("deltacheck fuzz --replay {}{engine}{known}{}", shell_path(input), no_known(options))
}

pub fn case_command(options: &FuzzOptions, case: &Path) -> String {
    format!("deltacheck replay {} --engine reference{}", shell_path(case), no_known(options))
}

fn no_known(options: &FuzzOptions) -> &'static str {
    if options.no_known { " --no-known" } else { "" }
}
