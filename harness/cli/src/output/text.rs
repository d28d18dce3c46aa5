//! Findings and the summary, as a person reads them.

use deltacheck_core::{Blame, Counts, Tally};

use super::report::in_order;
use super::{Report, counted, pairs, say};
use crate::campaign::{Ledger, Listed};
use crate::interrupt;

/// The most lines of an engine's message. The report has all of it.
const DETAIL_LINES: usize = 24;

/// A campaign gives each known finding one line, and ends with its mix of operations.
pub fn print_results(ledger: &Ledger, report: &Report, is_campaign: bool) {
    let (known, new): (Vec<&Listed>, Vec<&Listed>) =
        in_order(ledger).into_iter().partition(|listed| listed.first.finding.known.is_some());
    new.iter().chain(known.iter().filter(|_| !is_campaign)).for_each(|listed| say(&in_full(listed, report)));
    if is_campaign && !known.is_empty() {
        say("\nKnown findings, still there:");
        for finding in known.iter().map(|listed| &listed.first.finding) {
            say(&format!("  {:10}  {}  {}", finding.failure.signature.severity, finding.fingerprint, finding.title()));
        }
    }
    if !ledger.gone.is_empty() {
        say("\nKnown findings that no longer fail, and can be removed:");
        ledger.gone.iter().for_each(|entry| say(&format!("  {}: {}", entry.id, entry.title)));
        report.gate.known.iter().for_each(|file| {
            say(&format!("The run fails while they are in {}. `deltacheck accept` removes them.", file.display()));
        });
    }
    if let Some(baseline) = &report.baseline {
        say(&format!(
            "\nLeft out: {} that {baseline} does not pass either.",
            counted(ledger.also_on_baseline, "failing step")
        ));
    }
    for (rule, count) in &ledger.not_checked {
        say(&format!("\nNot checked: the rule {rule}, {}.", counted(*count, "time")));
    }
    if is_campaign {
        say(&mix(&ledger.tally));
        say(&pairs::table(&ledger.pairs));
    }
    if !ledger.readers.0.is_empty() {
        say(&reads(&ledger.readers));
    }
    say(&format!(
        "\n{}{}, {} in {:.1} s: {}, {} known.",
        if interrupt::asked() { "Interrupted after " } else { "" },
        counted(ledger.cases, "case"),
        counted(ledger.tally.total().ran, "step"),
        ledger.seconds(),
        counted(new.len(), "new finding"),
        known.len(),
    ));
    report.out.iter().for_each(|out| say(&format!("Report: {}", out.join("report.json").display())));
}

fn in_full(listed: &Listed, report: &Report) -> String {
    let finding = &listed.first.finding;
    let blame = match finding.failure.blame {
        Blame::Writer => ", writer",
        Blame::Reader => ", reader",
        _ => "",
    };
    let severity = finding.failure.signature.severity;
    let writer = format!("{} {}", report.engine.name, report.engine.version);
    let engine = finding.failure.signature.reader.as_ref().map_or(writer, |reader| reader.replacen('@', " ", 1));
    let mut lines = vec![format!("\n{severity}  {:64}  {engine}{blame}\n", finding.title())];
    for (index, step) in finding.case.steps.iter().enumerate() {
        let mark = if index == finding.failure.step { '>' } else { ' ' };
        lines.push(format!("  {mark} {}", step.to_string().replace('\n', "\n    ")));
    }
    lines.push(String::new());
    if !finding.failure.detail.is_empty() {
        lines.extend(finding.failure.detail.lines().take(DETAIL_LINES).map(|line| format!("  {line:.400}")));
        lines.push(String::new());
    }
    let seen = counted(listed.hits, "time");
    lines.push(match finding.original_steps {
        steps if steps > finding.case.steps.len() => format!("  Shrunk from {steps} steps; seen {seen}."),
        _ => format!("  Seen {seen}."),
    });
    lines.extend(finding.replays.map(|each| format!("  Flaky: {} of {} replays fail.", each.failed, each.tried)));
    lines.extend(finding.known.iter().map(|entry| format!("  Known as {}.", entry.id)));
    lines.extend(finding.known.iter().flat_map(|entry| &entry.upstream).map(|link| format!("  See {link}")));
    lines.extend(report.replay_command(finding).map(|command| format!("  Replay:  {command}")));
    lines.join("\n")
}

fn reads(readers: &Tally) -> String {
    let header = format!("\n  {:28} {:>7} {:>8} {:>8}", "reader", "reads", "refused", "skipped");
    readers.0.iter().fold(header, |text, (reader, Counts { ran, refused, skipped, .. })| {
        format!("{text}\n  {reader:28} {ran:7} {refused:8} {skipped:8}")
    })
}

fn mix(tally: &Tally) -> String {
    let line = |kind: &str, counts: &Counts| {
        let share = |count: u64| format!("{:.0}%", 100.0 * count as f64 / (counts.ran + counts.skipped).max(1) as f64);
        let [changed, refused, skipped] = [counts.changed, counts.refused, counts.skipped].map(share);
        format!("\n  {kind:14} {:7} {changed:>13} {refused:>8} {skipped:>8}", counts.ran)
    };
    let header =
        format!("\n  {:14} {:>7} {:>13} {:>8} {:>8}", "operation", "steps", "changed rows", "refused", "skipped");
    tally.0.iter().fold(header, |text, (kind, counts)| text + &line(kind, counts)) + &line("all", &tally.total())
}
