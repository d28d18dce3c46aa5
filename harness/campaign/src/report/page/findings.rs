//! Each finding, with its SQL and the rows that differ.

use deltacheck_log::requirement;
use maud::{Markup, html};

use super::common::anchor;
use super::timeline::timeline;
use crate::report::record::{FindingRecord, Report};
use crate::words::printable;

/// How many new findings start unfolded.
const UNFOLDED: usize = 3;

pub(super) fn findings(report: &Report) -> Markup {
    html! {
        @if report.findings.is_empty() {
            p { "None." }
        } @else {
            input #filter type="search" aria-label="Filter the findings" placeholder="Filter by any words: new, MERGE, NaN";
        }
        @for (place, each) in report.findings.iter().enumerate() { (finding(each, !each.known && place < UNFOLDED)) }
    }
}

fn finding(finding: &FindingRecord, is_open: bool) -> Markup {
    let (more, lines) = (&finding.more, Vec::from_iter(finding.statements().into_iter().map(printable)));
    let (before, failing) = lines.split_at(finding.failing_line());
    let drawn = more.timeline.as_ref().and_then(|race| more.detail.strip_suffix(&race.to_string()));
    let account = drawn.unwrap_or(&more.detail).trim_end();
    html! {
        details .finding id=(anchor(finding)) open[is_open] {
            summary {
                span class={ "tag " (finding.severity.to_string()) } { (finding.severity.to_string()) } " "
                b { (printable(&finding.title)) } " "
                span .quiet { @if finding.known { "known, " } @else { "new, " } (finding.harm()) ", " (finding.culprit()) }
            }
            div .sides {
                pre .sql { @for line in before { (line) "\n" } mark { (failing.join("\n")) } }
                @if !account.is_empty() { pre .detail { (detail(&printable(account))) } }
            }
            @if let Some(race) = &more.timeline { (timeline(race)) }
            @if let Some(rule) = requirement(&more.rule) { p { "The protocol, " (rule.section) ": " (rule.text) } }
            p .quiet { (finding.circumstances()) " Its case is " (finding.case) "." }
            @for link in &more.links {
                @if link.starts_with("https://") || link.starts_with("http://") {
                    p { a href=(link) rel="noreferrer" { (link) } }
                } @else {
                    p { (link) }
                }
            }
        }
    }
}

fn detail(text: &str) -> Markup {
    html! {
        @for line in text.lines() {
            @if line.starts_with("missing ") {
                del { (line) }
            } @else if line.starts_with("unexpected ") {
                ins { (line) }
            } @else {
                (line)
            }
            "\n"
        }
    }
}
