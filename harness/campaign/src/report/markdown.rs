//! `summary.md`, for the page of a CI job.

use super::conformance::conformance_table;
use super::record::{FindingRecord, Report};
use crate::words::{counted, printable};

/// GitHub drops a summary of more than 1 MiB.
const MOST_IN_FULL: usize = 25;
const MOST_CHARACTERS: usize = 4000;

pub(super) fn summary(report: &Report) -> String {
    let (known, new): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.known);
    let seed = report.seed.map(|seed| format!(", seed {seed}"));
    let baseline = report.baseline.as_ref().map(|baseline| format!(" against {}", inline(baseline)));
    let mut parts = vec![
        format!("## deltacheck: {}", inline(&report.reason)),
        format!(
            "{}{}{}: {} and {} in {:.0} s. {}, {} known.",
            inline(&report.engine),
            baseline.unwrap_or_default(),
            seed.unwrap_or_default(),
            counted(report.cases, "case"),
            counted(report.steps, "step"),
            report.seconds,
            counted(new.len(), "new finding"),
            known.len(),
        ),
    ];
    let gaps: String =
        report.gaps().iter().map(|(heading, text)| format!("- **{heading}:** {}\n", inline(text))).collect();
    parts.extend((!gaps.is_empty()).then(|| gaps.trim_end().to_owned()));
    if !report.stale.is_empty() {
        let ids: Vec<String> = report.stale.iter().map(|id| format!("- {}", inline(id))).collect();
        parts.push("### Known findings that no longer fail\n\n`deltacheck accept` removes them.".to_owned());
        parts.push(ids.join("\n"));
    }
    parts.extend(report.is_of_the_suite().then(|| block("text", conformance_table(&report.tests).trim_matches('\n'))));
    let has_pairs = report.runs.iter().any(|run| run.co_writer.is_some() || !run.readers.is_empty());
    parts.extend(has_pairs.then(|| report.grid_text().trim_end().to_owned()));
    let (shown, listed) = new.split_at(new.len().min(MOST_IN_FULL));
    parts.extend(shown.iter().map(|finding| in_full(finding)));
    parts.extend(folded(&counted(listed.len(), "more new finding"), listed));
    parts.extend(folded(&counted(known.len(), "known finding"), &known));
    parts.join("\n\n") + "\n"
}

fn in_full(finding: &FindingRecord) -> String {
    let mut parts = vec![
        format!("### New {}: {}", finding.severity, inline(&finding.title)),
        inline(&finding.circumstances()),
        block("sql", &cut(&finding.statements().join("\n"))),
    ];
    parts.extend((!finding.more.detail.is_empty()).then(|| block("text", &cut(&finding.more.detail))));
    parts.extend(finding.more.replay.iter().map(|command| block("sh", command)));
    parts.join("\n\n")
}

fn folded(label: &str, findings: &[&FindingRecord]) -> Option<String> {
    let row = |finding: &&FindingRecord| {
        format!(
            "| {} | {} | {} | {} |\n",
            finding.harm(),
            finding.severity,
            inline(&finding.title),
            inline(finding.culprit())
        )
    };
    let rows: String = findings.iter().map(row).collect();
    let table = format!("| harm | severity | finding | engine |\n| --- | --- | --- | --- |\n{rows}");
    (!findings.is_empty()).then(|| format!("<details><summary>{label}</summary>\n\n{table}\n</details>"))
}

fn cut(text: &str) -> String {
    let is_long = text.chars().count() > MOST_CHARACTERS;
    format!("{text:.MOST_CHARACTERS$}{}", if is_long { "\n... report.json has the rest" } else { "" })
}

/// Text on one line, with no markup in it.
pub fn inline(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '\n' => " ".to_owned(),
        _ if r"\`*_[]<>|&#~!$".contains(letter) => format!("\\{letter}"),
        _ => letter.into(),
    };
    printable(text).chars().map(escaped).collect()
}

/// A block of code, in a fence that nothing inside it can close.
pub fn block(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", printable(text.trim_end()))
}
