//! What each engine was tested on, and who read whose tables.

use std::collections::BTreeSet;

use deltacheck_core::{Pairs, Severity};
use maud::{Markup, html};

use super::{engines, grouped};
use crate::output::conformance::{Cell, TestResult, by_feature, counts};
use crate::output::counted;
use crate::output::pairs::{KINDS, covered};
use crate::output::record::{FindingRecord, Record};

fn runs<'a>(record: &'a Record, engine: &'a str) -> impl Iterator<Item = &'a Record> {
    record.each_run().iter().filter(move |run| run.engine == engine)
}

fn findings<'a>(record: &'a Record, engine: &'a str) -> impl Iterator<Item = &'a FindingRecord> {
    record.findings.iter().filter(move |finding| finding.more.engine == engine)
}

pub(super) fn features(record: &Record) -> Markup {
    let engines = engines(record);
    let operation = |engine: &str, kind: &String| {
        let steps = runs(record, engine).filter_map(|run| run.operations.get(kind)).map(|counts| counts.ran).sum();
        let own = findings(record, engine).filter(|finding| finding.more.reader.is_none());
        cell(steps, "step", &own.filter(|finding| finding.more.operation == *kind).collect::<Vec<_>>())
    };
    let declares = |engine: &str, capability| runs(record, engine).any(|run| run.capabilities.contains(capability));
    let heading = |name: &str| html! { tr { th { (name) } @for engine in &engines { th { (engine) } } } };
    html! {
        @if !record.tests.is_empty() { (conformance(record)) }
        div .sides {
            div .wide { table {
                (heading("operation"))
                @for kind in record.operations.keys() {
                    tr { th { (kind) } @for engine in &engines { (operation(engine, kind)) } }
                }
            } }
            details .wide { summary { "What each engine declares" } table {
                (heading("capability"))
                @for capability in &record.capabilities { tr {
                    th { (capability) }
                    @for engine in &engines { @if declares(engine, capability) { td { "yes" } } @else { td .quiet { "no" } } }
                } }
            } }
        }
    }
}

fn conformance(record: &Record) -> Markup {
    let (engines, features) = by_feature(&record.tests);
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

pub(super) fn readers(record: &Record) -> Markup {
    let readers: BTreeSet<&String> = record.each_run().iter().flat_map(|run| run.readers.keys()).collect();
    let own = |writer: &str| {
        let own = findings(record, writer).filter(|finding| finding.more.reader.is_none());
        cell(runs(record, writer).map(|run| run.steps).sum(), "step", &own.collect::<Vec<_>>())
    };
    let other = |writer: &str, reader: &String| {
        let reads = runs(record, writer).filter_map(|run| run.readers.get(reader)).map(|counts| counts.ran).sum();
        let its = findings(record, writer).filter(|finding| finding.more.reader.as_ref() == Some(reader));
        cell(reads, "read", &its.collect::<Vec<_>>())
    };
    html! {
        div .wide { table {
            tr { th { "reader" } @for writer in engines(record) { th { "written by " (writer) } } }
            tr { th { "the writer itself" } @for writer in engines(record) { (own(writer)) } }
            @for reader in &readers { tr { th { (reader) } @for writer in engines(record) { (other(writer, reader)) } } }
        } }
    }
}

pub(super) fn pairs(record: &Record) -> Markup {
    let of = |engine: &str| {
        let mut pairs = Pairs::default();
        runs(record, engine).for_each(|run| pairs.add(&run.pairs));
        KINDS.map(|kinds| covered(&pairs, kinds))
    };
    html! {
        p .quiet { "Of the operations, types and table features that any step had, the pairs that met in one. Not all can." }
        div .wide { table {
            tr { th { "engine" } @for (one, other) in KINDS { th { (one) " × " (other) } } }
            @for engine in engines(record) { tr {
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
    let is_grave = |finding: &&FindingRecord| !finding.known && finding.severity == Severity::Violation;
    let class = match findings {
        [] if checked == 0 => return html! { td .quiet { "not run" } },
        [] => "clean",
        _ if findings.iter().any(is_grave) => "broken",
        _ => "noted",
    };
    html! {
        td class=(class) {
            @if checked == 1 { (counted(checked, noun)) } @else { (grouped(checked)) " " (noun) "s" }
            @if new > 0 { ", " b { (new) " new" } }
            @if findings.len() > new { ", " (findings.len() - new) " known" }
        }
    }
}
