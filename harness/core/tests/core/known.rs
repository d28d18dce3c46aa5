use deltacheck_core::{Engine, Generator, Known, Profile};

use crate::toy::{Fault, Toy};
use crate::{case, finding};

const ENTRY: &str = r#"format = 1
[[finding]]
id = "takes-nulls"
title = "DELETE takes rows with a NULL"
severity = "violation"
signature = [{ check = "snapshot", rule = "rows", operation = "delete" }]
trigger = [{ step = ["delete"], column = ["holds:null"] }]
case = "CREATE TABLE t (k INT); INSERT INTO t VALUES (NULL); DELETE FROM t WHERE k = 1"
"#;

fn explanation(fault: Fault, rows: &str) -> Option<String> {
    let case = case(&format!("CREATE TABLE t (k INT, v INT); INSERT INTO t VALUES {rows}; DELETE FROM t WHERE k = 99"));
    finding(fault, &case, &Known::parse(ENTRY).unwrap()).unwrap().known.map(|entry| entry.id)
}

#[test]
fn a_failure_that_needs_the_trigger_is_known() {
    assert_eq!(explanation(Fault::DeleteTakesNullsAndSevens, "(1, NULL), (2, 2)").as_deref(), Some("takes-nulls"));
}

#[test]
fn a_failure_that_outlives_the_trigger_is_new() {
    for rows in ["(7, 1), (1, NULL)", "(1, NULL), (7, 1)", "(NULL, 7)", "(7, NULL)"] {
        assert_eq!(explanation(Fault::DeleteTakesNullsAndSevens, rows), None, "{rows}");
    }
}

#[test]
fn a_failure_with_the_trigger_and_another_signature_is_new() {
    assert_eq!(explanation(Fault::ChangesWithoutVersion, "(99, NULL)"), None);
}

#[test]
fn a_trigger_at_a_step_that_only_sets_the_scene_explains_nothing() {
    let of_appends =
        ENTRY.replace(r#"step = ["delete"]"#, r#"step = ["append"]"#).replace("; DELETE FROM t WHERE k = 1", "");
    let case = case("CREATE TABLE t (k INT); INSERT INTO t VALUES (NULL); DELETE FROM t WHERE k = 1");
    assert!(finding(Fault::DeleteTakesNulls, &case, &Known::parse(&of_appends).unwrap()).unwrap().known.is_none());
}

#[test]
fn shrinking_never_brings_a_trigger_in() {
    let broad =
        Known::parse(&ENTRY.replace(r#"column = ["holds:null"]"#, r#"column = ["type:int", "holds:null"]"#)).unwrap();
    let case = case("CREATE TABLE t (s STRING); INSERT INTO t VALUES (NULL); DELETE FROM t WHERE s = 'a'");
    let finding = finding(Fault::DeleteTakesNulls, &case, &broad).unwrap();
    assert!(finding.known.is_none() && finding.case.to_string().contains("STRING"), "{}", finding.case);
}

#[test]
fn the_generator_steps_around_a_trigger_and_no_further() {
    let known = Known::parse(ENTRY).unwrap();
    let generator = Generator::new(Toy::default().info(), Profile::Default, known.clone());
    let cases: Vec<_> = (0..500).map(|index| generator.case(9, index)).collect();
    assert!(cases.iter().all(|case| finding(Fault::DeleteTakesNulls, case, &known).is_none()));
    assert!(cases.iter().filter(|case| case.to_string().contains("DELETE FROM")).count() > 40);
}

#[test]
fn a_flawed_file_is_refused_with_its_cause() {
    for (right, wrong, expected) in [
        ("format = 1", "format = 2", "this is format 2"),
        ("title", "titel", "line 4"),
        ("holds:null", "holds:nul", "`holds:nul` is not a fact"),
        ("holds:null", "holds:nan", "no trigger holds in its own case"),
        (r#"step = ["delete"], column = ["holds:null"]"#, r#"step = ["!merge"]"#, "a trigger that names a fact"),
        ("severity", "harmless = true\nseverity", "a violation cannot be harmless"),
        ("DELETE FROM", "DELETE", "expected FROM"),
        ("CREATE TABLE t (k INT);", "", "ill-formed"),
    ] {
        let error = Known::parse(&ENTRY.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.contains(expected), "{wrong}: {error}");
    }
    let twice = format!("{ENTRY}{}", ENTRY.replace("format = 1", ""));
    assert!(Known::parse(&twice).unwrap_err().to_string().contains("the id is taken"));
    assert_eq!(Known::parse(&format!("\u{feff}{}", ENTRY.replace('\n', "\r\n"))).unwrap().findings.len(), 1);
}
