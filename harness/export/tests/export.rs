//! The exported programs are run elsewhere: the Rust ones by the tests of `harness/delta-rs`, which has the engine
//! built, and the scripts by `tools/tests`.

use std::fs;
use std::path::Path;

use deltacheck_export::{Program, Target, program};
use deltacheck_model::sql::parse_steps;

fn export(sql: &str, target: Target, rule: Option<&str>) -> Result<Program, String> {
    let steps: Vec<_> = parse_steps(sql).unwrap().into_iter().map(|(_, step)| step).collect();
    program(&steps, target, rule).map_err(|error| error.to_string())
}

/// With `DELTACHECK_BLESS=1` it writes them.
#[test]
fn the_rust_tests_that_run_on_the_engine_are_todays_exports() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (name, failure) in [
        ("values", None),
        ("operations", None),
        ("evolution", None),
        ("nan", Some("expected one of")),
        ("overwrites", Some("expected one of")),
        ("images", Some("expected the images")),
    ] {
        let sql = fs::read_to_string(here.join(format!("tests/cases/{name}.sql"))).unwrap();
        let mark = failure.map(|text| format!("#[should_panic(expected = {text:?})]\n")).unwrap_or_default();
        let text = export(&sql, Target::Rust, None).unwrap().text.replacen("#[tokio", &format!("{mark}#[tokio"), 1);
        let file = here.join(format!("../delta-rs/tests/delta_rs/exported/{name}.rs"));
        if std::env::var_os("DELTACHECK_BLESS").is_some() {
            fs::write(&file, &text).unwrap();
        }
        assert!(fs::read_to_string(&file).unwrap() == text, "{name}.rs is out of date: set DELTACHECK_BLESS=1");
    }
}

#[test]
fn a_step_that_cannot_be_exported_is_named_and_never_left_out() {
    for (step, target, cause) in [
        ("OPEN a", Target::PySpark, "step 2 (open)"),
        ("other: DELETE FROM t", Target::Python, "a second engine"),
        ("ALTER TABLE t UNSET TBLPROPERTIES ('a')", Target::Python, "no call for unset-properties"),
        ("DELETE FROM t WHERE k = '1'", Target::Rust, "the model cannot judge it"),
    ] {
        let error = export(&format!("CREATE TABLE t (k INT); {step}"), target, None).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_program_has_the_helpers_that_it_needs_and_says_which_rules_it_cannot_see() {
    let with = |rule| export("CREATE TABLE t (k INT)", Target::Python, rule).unwrap();
    assert!(!with(None).text.contains("expect_true_log") && !with(None).text.contains("import time"));
    assert!(with(Some("file.size")).covers_rule && with(Some("file.size")).text.contains("def expect_true_log"));
    assert!(!with(Some("file.times")).covers_rule);
}
