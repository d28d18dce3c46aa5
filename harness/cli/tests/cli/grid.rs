//! `deltacheck grid`, and the engines that cannot meet.

use crate::PASSING;
use crate::adapters::{call, place_with};

const GRID: &str = "grid --cases 1 --shrink-time 0s --out grid --writer reference";

#[test]
fn a_finding_stands_in_the_cell_of_its_reader() {
    let place = place_with(PASSING);
    let outcome = call(&place, &format!("{GRID} --writer delta-rs --reader delta-rs --reader"), "stale");
    outcome.expect(1, "new violation in mock@1.0");
    let cells = |row: &str| {
        let line = outcome.stdout.lines().find(|line| line.starts_with(&format!("| {row}"))).unwrap();
        Vec::from_iter(line.split('|').skip(2).map(str::trim).filter(|cell| !cell.is_empty()))
    };
    assert!(cells("mock").iter().all(|cell| cell.ends_with(" new")), "{}", outcome.stdout);
    assert!(matches!(cells("delta-rs")[..], ["not run", other] if other.contains("reads") && !other.contains("new")));

    let (report, page) = (place.report("grid"), place.read("grid/index.html"));
    let seconds = report["runs"].as_array().unwrap().iter().map(|run| run["co_writer"].as_str());
    assert_eq!(Vec::from_iter(seconds), [None, None, Some("delta-rs@1.1.2")]);
    let links: Vec<&str> = page.split("href=\"#").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(links.iter().any(|link| link.starts_with("reference-")), "{links:?}");
    assert!(links.iter().all(|link| page.contains(&format!("id=\"{link}\""))), "{links:?}");
}

#[test]
fn a_reader_is_no_writer_and_one_of_iceberg_needs_uniform() {
    let place = place_with(PASSING);
    call(&place, &format!("{GRID} --reader reference --writer"), "none").expect(2, "mock.py none");
    call(&place, "replay a.sql --reader", "iceberg").expect(2, "reads only tables with UniForm");
}
