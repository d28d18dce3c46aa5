//! Keeps the catalogue in step with the code, the tests and the manual.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use deltacheck_log::{Coverage, Level, Role, catalogue};

fn sources(folder: &str) -> String {
    fn read(path: &Path) -> String {
        match fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| read(&entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path).unwrap(),
        }
    }
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
}

#[test]
fn ids_are_distinct() {
    assert_eq!(catalogue().iter().map(|rule| &rule.id).collect::<BTreeSet<_>>().len(), catalogue().len());
}

#[test]
fn every_id_in_the_code_is_in_the_catalogue() {
    let is_word =
        |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    let source = sources("src");
    let quoted = source
        .split('"')
        .filter(|text| text.split_once('.').is_some_and(|(family, name)| is_word(family) && is_word(name)));
    let ids: BTreeSet<_> = quoted.filter(|text| !text.starts_with("delta.") && !text.ends_with(".parquet")).collect();
    assert!(ids.contains("stats.bounds-hold"));
    assert_eq!(
        ids.into_iter().filter(|id| deltacheck_log::requirement(id).is_none()).collect::<Vec<_>>(),
        [] as [&str; 0]
    );
}

#[test]
fn the_checked_rules_are_those_with_a_table_that_breaks_them() {
    let checked = catalogue().iter().filter(|rule| matches!(rule.coverage, Coverage::Check(_)));
    let checked: BTreeSet<&str> = checked.map(|rule| rule.id.as_str()).collect();
    let broken = crate::rules::cases().into_iter().map(|(id, _)| id).chain([crate::auditor::NEEDS_TWO_LOOKS]).collect();
    assert_eq!(checked.symmetric_difference(&broken).collect::<Vec<_>>(), [] as [&&str; 0]);
}

#[test]
fn each_named_check_and_test_exists() {
    let (tests, code) = (sources("tests/it/reader"), sources("src"));
    for rule in catalogue() {
        let id = format!("\"{}\"", rule.id);
        let exists = match &rule.coverage {
            Coverage::ReaderTest(name) => tests.contains(&format!("#[test]\nfn {name}()")),
            Coverage::Check(module) if module == "reader" => code.contains(&id),
            Coverage::Check(module) => sources(&format!("src/rules/{module}.rs")).contains(&id),
            Coverage::Scenario(name) => sources(&format!("../../specs/scenarios/{name}.sql")).contains("CREATE TABLE"),
            _ => true,
        };
        assert!(exists, "{rule:?}");
    }
}

#[test]
fn the_manual_gives_the_counts() {
    let manual = sources("../../docs/rules.md");
    let row = |label: &str, is_counted: fn(&Coverage) -> bool| {
        let rules = || catalogue().iter().filter(|rule| is_counted(&rule.coverage));
        let musts = rules().filter(|rule| rule.level == Level::Must).count();
        let for_readers = rules().filter(|rule| rule.role == Role::Reader).count();
        format!("| {label} | {} | {musts} | {} | {for_readers} |\n", rules().count(), rules().count() - musts)
    };
    let table = [
        row("checked on a table's files", |it| matches!(it, Coverage::Check(_))),
        row("tested on our own reader", |it| matches!(it, Coverage::ReaderTest(_))),
        row("run on an engine by a scenario", |it| matches!(it, Coverage::Scenario(_))),
        row("**exercised**", |it| matches!(it, Coverage::Check(_) | Coverage::ReaderTest(_) | Coverage::Scenario(_))),
        row("needs an operation that no case can ask for", |it| matches!(it, Coverage::NeedsEngine(_))),
        row("not checked, with the reason", |it| matches!(it, Coverage::Unchecked(_))),
        row("**all**", |_| true),
    ];
    assert!(manual.contains(&table.concat()), "docs/rules.md should have:\n{}", table.concat());
}
