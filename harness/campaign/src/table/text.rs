//! What `check` prints for a person.

use std::collections::BTreeMap;
use std::fmt::Write;

use deltacheck_log::{Breach, Diagnosis, Level, NotChecked, Obstacle, Provenance, Report, requirement};
use deltacheck_model::calendar::format_timestamp;

use super::readers::{Comparison, Disagreement, as_sql};
use super::{Checked, Explained};
use crate::words::counted;

/// Of one engine's wrong answers. The JSON has them all.
const MOST_DISAGREEMENTS: usize = 3;

macro_rules! line {
    ($text:expr, $($format:tt)*) => {
        writeln!($text, $($format)*).expect("a string takes any text")
    };
}

pub fn of_check(checked: &Checked) -> String {
    let mut text = String::new();
    let is_broken = checked.report.violations().next().is_some();
    checked.diagnoses.iter().for_each(|explained| diagnosis(&mut text, explained, &checked.report));
    checked.readers.iter().for_each(|result| comparison(&mut text, result, is_broken));
    not_checked(&mut text, &checked.report);
    summary(&mut text, checked);
    text
}

fn place(file: &str, line: Option<u64>) -> String {
    let unit = if file.ends_with(".parquet") { "row" } else { "line" };
    format!("{file}{}", line.map(|line| format!(", {unit} {line}")).unwrap_or_default())
}

pub fn breach(breach: &Breach) -> String {
    let version = breach.version.map(|version| format!("version {version}, ")).unwrap_or_default();
    format!("  {}\n    at {version}{}", breach.message, place(&breach.file, breach.line))
}

fn commit(commit: &Provenance) -> String {
    let operation = commit.operation.as_deref().unwrap_or("an unnamed operation");
    let engine = commit.engine.as_deref().unwrap_or("an unnamed engine");
    let time = commit
        .timestamp
        .map(|millis| format!(", at {} UTC", format_timestamp((millis / 1000).saturating_mul(1_000_000))));
    format!("version {}: {operation} by {engine}{}", commit.version, time.unwrap_or_default())
}

fn diagnosis(text: &mut String, explained: &Explained, report: &Report) {
    let Diagnosis { rule, level, count, examples, versions, effect, remedy, .. } = &explained.diagnosis;
    let found = &explained.diagnosis;
    let severity = if *level == Level::Must { "violation" } else { "advisory" };
    line!(text, "{severity}  {rule}{}", if *count > 1 { format!(", in {count} places") } else { String::new() });
    examples.iter().for_each(|example| line!(text, "{}", breach(example)));
    line!(text, "");
    let mut field = |name: &str, value: String| line!(text, "  {name:14}{value}");
    requirement(rule).inspect(|rule| field("rule", format!("{} ({})", rule.text, rule.section)));
    match (&found.commit, &found.commit_beside) {
        (Some(own), _) if *rule == "file.live-exists" => field("added in", commit(own)),
        (Some(own), _) => field(if *count > 1 { "first in" } else { "brought in" }, commit(own)),
        (None, Some(beside)) => {
            field("written for", format!("{}. The file does not say who wrote it.", commit(beside)))
        }
        (None, None) => field("brought in", "unknown: the commit is not in the log, or cannot be read".to_owned()),
    }
    found.vacuum.iter().for_each(|vacuum| field("next VACUUM", commit(vacuum)));
    let is_latest = report.version.is_none_or(|latest| versions.ranges().any(|range| *range.end() >= latest));
    let is_one = versions.ranges().all(|range| range.start() == range.end()) && versions.ranges().count() == 1;
    let latest = match (is_latest, is_one) {
        (true, true) => "which is the latest",
        (true, false) => "the latest among them",
        (false, _) => "and not the latest",
    };
    field("affects", format!("{} {versions}, {latest}", if is_one { "version" } else { "versions" }));
    field("readers see", effect.to_string());
    if let Some(filter) = examples.iter().find_map(|example| example.filter.as_ref()) {
        field("", format!("Such a filter is: {filter}"));
    }
    if *level == Level::Must && is_latest {
        field(
            "last good",
            match found.last_good_version {
                Some(version) if found.last_good_is_vacuumed => {
                    format!("version {version}, but some of its files are gone")
                }
                Some(version) => format!("version {version}"),
                None => "no version that the log still has".to_owned(),
            },
        );
    }
    field("to mend", if is_latest { remedy.to_string() } else { "The latest version needs nothing.".to_owned() });
    for bug in &explained.known_bugs {
        field("known bug", format!("{} ({}) {}", bug.title, bug.id, bug.upstream.join(" ")).trim_end().to_owned());
    }
    line!(text, "");
}

pub fn disagreement(engine: &str, found: &Disagreement) -> String {
    let detail: Vec<_> = found.detail.lines().map(|line| format!("  {line}")).collect();
    format!("{}  {engine}: {}\n  > {}\n\n{}\n", found.severity, found.title, as_sql(&found.probe), detail.join("\n"))
}

fn comparison(text: &mut String, result: &Comparison, is_broken: bool) {
    let Comparison { engine, disagreements, .. } = result;
    disagreements.iter().take(MOST_DISAGREEMENTS).for_each(|found| line!(text, "{}", disagreement(engine, found)));
    let reads = result.agreed + disagreements.len() as u64;
    if reads > 0 {
        line!(text, "{engine} agrees with our reader on {} of {}.", result.agreed, counted(reads, "read"));
    } else {
        line!(text, "{engine} could not be compared with our reader.");
    }
    if is_broken && !disagreements.is_empty() {
        line!(text, "  The table breaks the protocol, so the engine may not be at fault.");
    }
    if result.unsupported > 0 {
        line!(text, "  It does not support {}.", counted(result.unsupported, "other read"));
    }
    result.on_broken_table.iter().for_each(|deed| line!(text, "  {deed}"));
    if let Some(cause) = result.not_asked.first() {
        line!(text, "  Not asked, {}: {cause}", counted(result.not_asked.len(), "time"));
    }
    line!(text, "");
}

/// One entry for each rule and obstacle. What VACUUM and cleanup have taken is in the summary, since that is normal.
fn not_checked(text: &mut String, report: &Report) {
    let mut groups: BTreeMap<_, Vec<&NotChecked>> = BTreeMap::new();
    for open in report.not_checked.iter().filter(|open| open.obstacle != Obstacle::Gone) {
        groups.entry((open.obstacle, open.rule)).or_default().push(open);
    }
    for ((obstacle, rule), all) in groups {
        let heading = if obstacle == Obstacle::Unread { "not read" } else { "not checked" };
        let more = if report.more_not_checked.contains_key(rule) { " or more" } else { "" };
        let times = if all.len() > 1 { format!(", in {} places{more}", all.len()) } else { String::new() };
        line!(text, "{heading}  {rule}{times}\n  {}\n    at {}\n", all[0].reason, place(&all[0].file, all[0].line));
    }
}

fn summary(text: &mut String, checked: &Checked) {
    let report = &checked.report;
    report.stopped.iter().for_each(|cause| line!(text, "The check ends before the latest version: {cause}"));
    if report.not_checked.iter().any(|open| open.obstacle == Obstacle::Gone) {
        line!(
            text,
            "Some files that the log names are gone, as after a VACUUM or a log cleanup. Those were not checked."
        );
    }
    if checked.quick {
        line!(
            text,
            "This quick check read no rows, so bounds, null counts, constraints and the change feed were not checked."
        );
    }
    let count = |level| {
        checked.diagnoses.iter().filter(|it| it.diagnosis.level == level).map(|it| it.diagnosis.count).sum::<u64>()
    };
    let violations = match count(Level::Must) {
        0 if report.unread().next().is_some() || report.stopped.is_some() => {
            "no violation in what could be read".to_owned()
        }
        0 => "no violation of the protocol".to_owned(),
        count => format!("{} of the protocol", counted(count, "violation")),
    };
    let advisories = match count(Level::Should) {
        0 => String::new(),
        1 => ", and 1 advisory".to_owned(),
        count => format!(", and {count} advisories"),
    };
    line!(text, "Checked {}: {violations}{advisories}.", counted(report.versions_checked, "version"));
}
