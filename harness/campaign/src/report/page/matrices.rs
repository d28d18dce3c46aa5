//! What each engine was tested on.

use deltacheck_core::Pairs;
use maud::{Markup, html};

use super::common::{class_of, engines, grouped};
use crate::report::conformance::{Cell, by_feature, counts};
use crate::report::pairs::{KINDS, covered};
use crate::report::record::{FindingRecord, Report, TestResult};
use crate::words::counted;

fn runs<'a>(report: &'a Report, engine: &'a str) -> impl Iterator<Item = &'a Report> {
    report.each_run().iter().filter(move |run| run.engine == engine)
}

fn findings<'a>(report: &'a Report, engine: &'a str) -> impl Iterator<Item = &'a FindingRecord> {
    report.findings.iter().filter(move |finding| finding.more.engine == engine)
}

pub(super) fn features(report: &Report) -> Markup {
    let engines = engines(report);
    let operation = |engine: &str, kind: &String| {
        let steps = runs(report, engine).filter_map(|run| run.operations.get(kind)).map(|steps| steps.counts.ran).sum();
        let own = findings(report, engine).filter(|finding| finding.more.reader.is_none());
        cell(steps, "step", &own.filter(|finding| finding.more.operation == *kind).collect::<Vec<_>>())
    };
    let declares = |engine: &str, capability| runs(report, engine).any(|run| run.capabilities.contains(capability));
    let heading = |name: &str| html! { tr { th { (name) } @for engine in &engines { th { (engine) } } } };
    html! {
        @if !report.tests.is_empty() { (conformance(report)) }
        div .sides {
            div .wide { table {
                (heading("operation"))
                @for kind in report.operations.keys() {
                    tr { th { (kind) } @for engine in &engines { (operation(engine, kind)) } }
                }
            } }
            details .wide { summary { "What each engine declares" } table {
                (heading("capability"))
                @for capability in &report.capabilities { tr {
                    th { (capability) }
                    @for engine in &engines { @if declares(engine, capability) { td { "yes" } } @else { td .quiet { "no" } } }
                } }
            } }
        }
    }
}

fn conformance(report: &Report) -> Markup {
    let (engines, features) = by_feature(&report.tests);
    let classes = [(TestResult::Fail, "broken"), (TestResult::Known, "noted"), (TestResult::Pass, "clean")];
    let class =
        |cell: &Cell<'_>| classes.iter().find(|(result, _)| cell.contains_key(result)).map_or("quiet", |each| each.1);
    html! {
        div .wide { table {
            tr { th { "fixed suite" } @for engine in engines { th { (engine) } } }
            @for (feature, cells) in &features { tr {
                th { (feature) }
                @for cell in cells { td class=(class(cell)) { @if !cell.is_empty() { details {
                    summary { (counts(cell)) }
                    @for (result, names) in cell { @for name in names { div { (result.to_string()) ": " (name) } } }
                } } } }
            } }
        } }
    }
}

pub(super) fn pairs(report: &Report) -> Markup {
    let of = |engine: &str| {
        let mut pairs = Pairs::default();
        runs(report, engine).for_each(|run| pairs.add(&run.pairs));
        KINDS.map(|kinds| covered(&pairs, kinds))
    };
    html! {
        p .quiet { "Of the operations, types and table features that any step had, the pairs that met in one. Not all can." }
        div .wide { table {
            tr { th { "engine" } @for (one, other) in KINDS { th { (one) " × " (other) } } }
            @for engine in engines(report) { tr {
                th { (engine) }
                @for each in of(engine) { td { details {
                    summary { meter max=(each.all) value=(each.met) {} " " (each.met) " of " (each.all) }
                    @for pair in &each.missing { div .quiet { "no " (pair) } }
                } } }
            } }
        } }
    }
}

/// Work that was checked, and what it found. A cell without either is never shown as passed.
fn cell(checked: u64, noun: &str, findings: &[&FindingRecord]) -> Markup {
    let new = findings.iter().filter(|finding| !finding.known).count();
    if checked == 0 && findings.is_empty() {
        return html! { td .quiet { "not run" } };
    }
    html! {
        td class=(class_of(findings)) {
            @if checked == 1 { (counted(checked, noun)) } @else { (grouped(checked)) " " (noun) "s" }
            @if new > 0 { ", " b { (new) " new" } }
            @if findings.len() > new { ", " (findings.len() - new) " known" }
        }
    }
}
