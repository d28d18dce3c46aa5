use std::fs;

use crate::{PASSING, Place, adapters};

/// `dat/one` and `dat/two` in the classic layout, with the rows 1, and 1 and 2.
fn place_with_a_corpus() -> Place {
    let place = adapters::place_with(PASSING);
    place.write("two.sql", format!("{PASSING}, (2)"));
    place.call("export a.sql --as dat --out dat/one").expect(0, "Wrote");
    place.call("export two.sql --as dat --out dat/two").expect(0, "Wrote");
    place
}

fn results(place: &Place) -> Vec<String> {
    let report = place.report("out");
    let tests = report["tests"].as_array().unwrap().iter();
    tests.map(|test| format!("{} {}", test["name"].as_str().unwrap(), test["result"].as_str().unwrap())).collect()
}

#[test]
fn the_reference_writer_conforms_and_a_mutant_of_it_does_not() {
    let place = Place::new();
    place.call("conform --engine reference --only patterns --only golden --out out").expect(0, "0 new findings");
    let results = results(&place);
    assert!(results.len() > 8 && results.iter().all(|result| result.ends_with(" pass")), "{results:?}");
    place
        .call("conform --engine reference@merge-by-source-unconditional --only patterns")
        .expect(1, "fail         patterns/");
}

#[test]
fn a_dat_test_is_held_to_its_own_expected_rows_unless_a_known_finding_names_it() {
    let place = place_with_a_corpus();
    let rows = "expected/latest/table_content/part-0.parquet";
    fs::copy(place.path("dat/one").join(rows), place.path("dat/two").join(rows)).unwrap();
    place.call("conform --corpus dat --only corpus --out out").expect(1, "a row too many, on corpus/two/latest");
    assert_eq!(
        results(&place),
        ["corpus/one/latest pass", "corpus/one/v0 pass", "corpus/two/latest fail", "corpus/two/v0 pass"]
    );

    let shipped = include_str!("../../../../specs/known/delta-rs.toml");
    place.write("mine.toml", shipped.replacen("[[finding]]", "[[finding]]\ntables = ['corpus/two/latest']", 1));
    place.call("conform --corpus dat --only corpus --known mine.toml").expect(0, "3 pass, 1 known");
    place.call("conform --corpus missing").expect(2, "cannot read missing");
    place.call("conform --corpus dat/one/expected").expect(2, "there is no Delta table below");
}

#[test]
fn the_specs_of_a_workload_are_read_as_they_ask() {
    let place = place_with_a_corpus();
    fs::create_dir_all(place.path("work/specs")).unwrap();
    fs::create_dir_all(place.path("work/expected")).unwrap();
    fs::rename(place.path("dat/two/delta"), place.path("work/delta")).unwrap();
    fs::rename(place.path("dat/one/expected/latest"), place.path("work/expected/filtered")).unwrap();
    fs::rename(place.path("work/expected/filtered/table_content"), place.path("work/expected/filtered/expected_data"))
        .unwrap();
    place.write("work/specs/filtered.json", r#"{"type": "read", "predicate": "k < 2", "columns": ["k"]}"#);
    place.write("work/specs/future.json", r#"{"type": "snapshot", "version": 9, "error": {}}"#);
    place.write("work/specs/lenient.json", r#"{"type": "read", "version": 1, "error": {}}"#);
    place.write("work/specs/write.json", r#"{"type": "write"}"#);
    place.call("conform --corpus work --only corpus --strict --out out").expect(1, "Delta Spark refuses succeeds");
    assert_eq!(
        results(&place),
        ["corpus/filtered pass", "corpus/future pass", "corpus/lenient fail", "corpus/write unjudged"]
    );
}

#[test]
fn an_engine_that_only_reads_is_tested_on_what_it_declares() {
    let place = place_with_a_corpus();
    let conform = |fault| {
        adapters::call(
            &place,
            "conform --corpus dat/one --only corpus --only changes/every-operation --out out --engine",
            fault,
        )
    };
    conform("none").expect(0, "mock@1.0");
    assert_eq!(results(&place), ["changes/every-operation unsupported", "corpus/latest pass", "corpus/v0 pass"]);
    conform("stale").expect(1, "A read loses a row, on corpus/latest");
    conform("refuses").expect(1, "A valid read fails");
}
