//! One HTML page of a merged report. It needs no other file, and loads nothing.

mod chart;
mod findings;
mod matrices;
mod rules;
mod timeline;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::merge::missing_shards;
use super::record::{Record, Verdict};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn page(record: &Record) -> String {
    let sections = [
        ("findings", "Findings", findings::findings(record)),
        ("time", "Distinct findings over time", chart::chart(record)),
        ("features", "Engines by feature", matrices::features(record)),
        ("readers", "Writers by reader", matrices::readers(record)),
        ("pairs", "Pairs covered", matrices::pairs(record)),
        ("rules", "Rule coverage", rules::coverage(record)),
        ("runs", "Runs", runs(record)),
    ];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "deltacheck: " (record.headline()) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (header(record))
                nav { @for (id, title, _) in &sections { a href={ "#" (id) } { (title) } } }
                main { @for (id, title, body) in &sections { section id=(id) { h2 { (title) } (body) } } }
                script { (PreEscaped(include_str!("filter.js"))) }
            }
        }
    };
    page.into_string()
}

fn header(record: &Record) -> Markup {
    let known = record.findings.iter().filter(|finding| finding.known).count() as u64;
    let figures = [
        (record.findings.len() as u64 - known, "new findings"),
        (known, "known findings"),
        (record.cases, "cases"),
        (record.steps, "checked steps"),
        (record.seconds.round() as u64, "seconds"),
    ];
    html! {
        header {
            p .quiet { "deltacheck on " (record.engine) @if let Some(old) = &record.baseline { ", against " (old) } }
            h1 class=(verdict(record.verdict)) { (record.headline()) }
            dl .figures { @for (number, name) in figures { div { dt { (name) } dd { (grouped(number)) } } } }
            @for gap in missing_shards(record.each_run()) { p .unfinished { (gap) } }
            @for id in &record.stale { p .fails { "The known finding " code { (id) } " no longer fails: remove it." } }
        }
    }
}

fn runs(record: &Record) -> Markup {
    let names = ["engine", "profile", "seed", "shard", "cases", "steps", "seconds", "findings", "verdict"];
    html! {
        div .wide { table {
            tr { @for name in names { th { (name) } } }
            @for run in record.each_run() { tr {
                th { (run.engine) }
                td { (run.profile.as_deref().unwrap_or("case files")) }
                td { @if let Some(seed) = run.seed { (seed) } }
                td { @if let Some((part, count)) = run.shard { (part) "/" (count) } }
                td { (grouped(run.cases)) }
                td { (grouped(run.steps)) }
                td { (format!("{:.1}", run.seconds)) }
                td { (run.findings.len()) }
                td class=(verdict(run.verdict)) { (verdict(run.verdict)) }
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

/// `12,345`.
fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

fn engines(record: &Record) -> Vec<&str> {
    let mut engines: Vec<&str> = record.each_run().iter().map(|run| run.engine.as_str()).collect();
    engines.sort_unstable();
    engines.dedup();
    engines
}
