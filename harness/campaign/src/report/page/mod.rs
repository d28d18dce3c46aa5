//! One HTML page of a merged report. It needs no other file, and loads nothing.

mod chart;
mod common;
mod findings;
mod grid;
mod matrices;
mod rules;
mod timeline;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::record::{Report, Verdict};
use super::shards::missing_shards;
use common::grouped;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub(super) fn page(report: &Report) -> String {
    let sections = [
        ("findings", "Findings", findings::findings(report)),
        ("time", "Distinct findings over time", chart::chart(report)),
        ("features", "Engines by feature", matrices::features(report)),
        ("readers", "Writers by reader", grid::grids(report)),
        ("pairs", "Pairs covered", matrices::pairs(report)),
        ("rules", "Rule coverage", rules::coverage(report)),
        ("runs", "Runs", runs(report)),
    ];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "deltacheck: " (report.reason) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (header(report))
                nav { @for (id, title, _) in &sections { a href={ "#" (id) } { (title) } } }
                main { @for (id, title, body) in &sections { section id=(id) { h2 { (title) } (body) } } }
                script { (PreEscaped(include_str!("filter.js"))) }
            }
        }
    };
    page.into_string()
}

fn header(report: &Report) -> Markup {
    let known = report.findings.iter().filter(|finding| finding.known).count() as u64;
    let failing = report.findings.iter().filter(|finding| finding.more.fails).count() as u64;
    let figures = [
        (failing, "new findings that fail the gate"),
        (report.new_findings().filter(|finding| !finding.more.fails).count() as u64, "minor new findings"),
        (known, "known findings"),
        (report.cases, "cases"),
        (report.steps, "checked steps"),
        (report.seconds.round() as u64, "seconds"),
    ];
    html! {
        header {
            p .quiet { "deltacheck on " (report.engine) @if let Some(old) = &report.baseline { ", against " (old) } }
            h1 class=(verdict(report.verdict)) { (report.reason) }
            dl .figures { @for (number, name) in figures { div { dt { (name) } dd { (grouped(number)) } } } }
            @for gap in missing_shards(report.each_run()) { p .unfinished { (gap) "." } }
            @for (heading, text) in report.gaps() { p .quiet { (heading) ": " (text) } }
            @for id in &report.stale { p .fails { "The known finding " code { (id) } " no longer fails: remove it." } }
        }
    }
}

fn runs(report: &Report) -> Markup {
    let names = ["engine", "profile", "seed", "shard", "cases", "steps", "seconds", "findings", "verdict"];
    html! {
        div .wide { table {
            tr { @for name in names { th { (name) } } }
            @for run in report.each_run() { tr {
                th { (run.engine) }
                td { (run.profile.as_deref().unwrap_or("case files")) }
                td { @if let Some(seed) = run.seed { (seed) } }
                td { @if let Some((part, count)) = run.shard { (part) "/" (count) } }
                td { (grouped(run.cases)) }
                td { (grouped(run.steps)) }
                td { (format!("{:.1}", run.seconds)) }
                td { (run.findings.len()) }
                td class=(verdict(run.verdict)) title=(run.reason) { (verdict(run.verdict)) }
            } }
        } }
    }
}

fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passes => "passes",
        Verdict::Unfinished => "unfinished",
        Verdict::Fails => "fails",
    }
}
