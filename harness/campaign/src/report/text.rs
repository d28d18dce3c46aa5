//! A report as a person reads it in a terminal. What matters most comes last, where a CI log ends.

use deltacheck_core::Counts;

use super::conformance::conformance_table;
use super::pairs;
use super::record::{FindingRecord, Report, TargetRecord};
use crate::words::{counted, percent};

/// The most lines of an engine's message or of a fuzzer's input, and the most of each. The report has all.
const LINES: usize = 24;
const COLUMNS: usize = 400;

impl Report {
    /// The tables, what went untested, the findings, and a line of totals. The `reason` is meant to follow it.
    pub fn text(&self) -> String {
        let (known, new): (Vec<_>, Vec<_>) = self.findings.iter().partition(|finding| finding.known);
        let mut parts = self.tables();
        let mut lines: Vec<String> = self.gaps().iter().map(|(heading, text)| format!("{heading}: {text}")).collect();
        if !self.is_generated() {
            parts.extend(known.iter().map(|finding| in_full(finding)));
        } else if !known.is_empty() {
            lines.push(format!("Known findings, still there: {}. The report lists them.", known.len()));
        }
        parts.extend((!lines.is_empty()).then(|| format!("\n{}", lines.join("\n"))));
        if !self.gone.is_empty() {
            parts.push(format!("\nKnown findings that no longer fail:\n  {}", self.gone.join("\n  ")));
        }
        if !self.stale.is_empty() {
            parts.push("The run fails while your file lists them. `deltacheck accept` removes them.".to_owned());
        }
        // The minor ones must not push those that fail the run off the screen.
        let (failing, minor): (Vec<&FindingRecord>, Vec<_>) = new.iter().partition(|finding| finding.more.fails);
        parts.extend(minor.into_iter().chain(failing).map(in_full));
        let work = match self.operations.is_empty() && self.cases > 0 && self.steps == self.cases {
            true => counted(self.cases, "input"),
            false => format!("{}, {}", counted(self.cases, "case"), counted(self.steps, "step")),
        };
        parts.push(format!(
            "\n{}{work} in {:.1} s: {}, {} known.",
            if self.interrupted { "Interrupted after " } else { "" },
            self.seconds,
            counted(new.len(), "new finding"),
            known.len(),
        ));
        parts.join("\n")
    }

    fn tables(&self) -> Vec<String> {
        let is_campaign = self.shard.is_some() && self.steps > 0;
        let tables = [
            self.is_of_the_suite().then(|| conformance_table(&self.tests)),
            is_campaign.then(|| self.operations_table()),
            is_campaign.then(|| pairs::table(&self.pairs)),
            (!self.readers.is_empty()).then(|| self.readers_table()),
            (!self.targets.is_empty()).then(|| self.targets_table()),
        ];
        tables.into_iter().flatten().collect()
    }

    fn operations_table(&self) -> String {
        let line = |kind: &str, counts: &Counts| {
            let share = |count| percent(count, counts.ran + counts.skipped);
            let [changed, refused, skipped] = [counts.changed, counts.refused, counts.skipped].map(share);
            format!("\n  {kind:16} {:7} {changed:>13} {refused:>8} {skipped:>8}", counts.ran)
        };
        let mut total = Counts::default();
        self.operations.values().for_each(|steps| total.add(steps.counts));
        let header =
            format!("\n  {:16} {:>7} {:>13} {:>8} {:>8}", "operation", "steps", "changed rows", "refused", "skipped");
        self.operations.iter().fold(header, |text, (kind, steps)| text + &line(kind, &steps.counts))
            + &line("all", &total)
    }

    fn readers_table(&self) -> String {
        let header = format!("\n  {:28} {:>7} {:>8} {:>8}", "reader", "reads", "refused", "skipped");
        self.readers.iter().fold(header, |text, (reader, Counts { ran, refused, skipped, .. })| {
            format!("{text}\n  {reader:28} {ran:7} {refused:8} {skipped:8}")
        })
    }

    fn targets_table(&self) -> String {
        let header =
            format!("\n  {:20} {:>12} {:>16} {:>8} {:>9}", "target", "inputs", "per CPU-second", "edges", "restarts");
        self.targets.iter().fold(header, |text, TargetRecord { name, executions, cpu_seconds, edges, restarts, .. }| {
            let speed = *executions as f64 / cpu_seconds.max(0.001);
            format!("{text}\n  {name:20} {executions:12} {speed:16.0} {edges:8} {restarts:9}")
        })
    }
}

fn in_full(finding: &FindingRecord) -> String {
    let (more, culprit) = (&finding.more, finding.culprit().replacen('@', " ", 1));
    let mut lines = vec![format!("\n{}  {:64}  {culprit}{}\n", finding.severity, finding.title, finding.blamed())];
    if finding.case.ends_with(".fuzz") {
        lines.extend(excerpt(&more.sql, "    "));
    } else {
        // All of it, so that the case can be pasted from a log.
        let failing = finding.failing_line();
        let marked = |(place, line)| format!("  {} {line}", if place == failing { '>' } else { ' ' });
        lines.extend(finding.statements().into_iter().enumerate().map(marked));
    }
    lines.push(String::new());
    if !more.detail.is_empty() {
        lines.extend(excerpt(&more.detail, "  ").chain([String::new()]));
    }
    lines.extend(finding.remarks().iter().map(|remark| format!("  {remark}")));
    lines.extend(more.links.iter().map(|link| format!("  See {link}")));
    lines.extend(more.replay.iter().map(|command| format!("  Replay:  {command}")));
    lines.join("\n")
}

fn excerpt<'a>(text: &'a str, indent: &'a str) -> impl Iterator<Item = String> + 'a {
    let more = text.lines().nth(LINES).map(|_| "...");
    text.lines().take(LINES).chain(more).map(move |line| format!("{indent}{line:.COLUMNS$}"))
}
