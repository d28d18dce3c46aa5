//! Each known finding, seen through the API of `deltalake` alone: its default sessions, and none of the harness.
//!
//! A test asserts the wrong behaviour and names the right one. When it fails after an upgrade, the bug is fixed.

mod concurrency;
mod filters;
mod foreign;
mod history;
mod meddling;
mod merge;
mod races;
mod rules;
mod schemas;
mod table;
mod writes;

#[test]
fn every_known_finding_has_its_test() {
    let tests = [
        include_str!("concurrency.rs"),
        include_str!("filters.rs"),
        include_str!("foreign.rs"),
        include_str!("history.rs"),
        include_str!("merge.rs"),
        include_str!("races.rs"),
        include_str!("rules.rs"),
        include_str!("schemas.rs"),
        include_str!("writes.rs"),
    ]
    .concat();
    let known = deltacheck_core::Known::parse(include_str!("../../../../../specs/known/delta-rs.toml")).unwrap();
    for finding in &known.findings {
        assert!(tests.contains(&format!("async fn {}()", finding.id.replace('-', "_"))), "{}", finding.id);
    }
    assert_eq!(tests.matches("#[tokio::test").count(), known.findings.len());
}
