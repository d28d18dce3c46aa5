//! The scripts are run elsewhere: the Rust ones by the tests of `harness/delta-rs`, which has the engine built, and
//! the others by `tools/tests` and `.ci/confirm`.

use std::fs;
use std::path::Path;

use deltacheck_export::{Bug, Package, TableFile, TableFiles, Target, script};
use deltacheck_model::sql::parse_steps;

const DELTALAKE: Target = Target::Python(Package::Deltalake);

/// A table that comes as files has one, which says how many steps made it.
fn export(sql: &str, target: Target, symptom: Option<(&str, &str)>) -> Result<String, String> {
    let steps: Vec<_> = parse_steps(sql).unwrap().into_iter().map(|(_, step)| step).collect();
    let bug = Bug { title: "a title\nimport os", steps: &steps, symptom, is_of_second_engine: false };
    let script = script(&bug, target, &mut |steps| {
        let bytes = format!("{{\"steps\":{},\"path\":\"file:///old/a\"}}\n", steps.len()).into_bytes();
        let files = vec![TableFile { name: "_delta_log/0.json".to_owned(), bytes, modified: 7 }];
        Ok(TableFiles { folder: "/old".to_owned(), files })
    });
    script.map(|script| script.text).map_err(|error| error.to_string())
}

fn case(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cases/{name}.sql"))).unwrap()
}

/// With `DELTACHECK_BLESS=1` it writes them.
#[test]
fn the_rust_tests_that_run_on_the_engine_are_todays_exports() {
    for (name, symptom) in [
        ("values", None),
        ("operations", None),
        ("evolution", Some(("snapshot", "schema"))),
        ("nan", None),
        ("overwrites", None),
        ("images", Some(("change-feed", "images"))),
        ("creates", Some(("isolation", "table-id"))),
    ] {
        let text = export(&case(name), Target::Crate, symptom).unwrap();
        let text = text.replacen("#[tokio::test(", "#[tokio::main(", 1).replacen("async fn", "pub async fn", 1);
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../delta-rs/tests/delta_rs/exported/{name}.rs"));
        if std::env::var_os("DELTACHECK_BLESS").is_some() {
            fs::write(&file, &text).unwrap();
        }
        assert!(fs::read_to_string(&file).unwrap() == text, "{name}.rs is out of date: set DELTACHECK_BLESS=1");
    }
}

#[test]
fn a_plain_case_is_a_short_script_with_one_assertion_and_no_helper() {
    let packages = [Package::Deltalake, Package::DeltalakePyarrow, Package::Spark, Package::Sail, Package::Trino];
    for target in packages.map(Target::Python).into_iter().chain([Target::Crate]) {
        let text = export(&case("nan"), target, None).unwrap();
        assert!(text.lines().count() <= 30, "{text}");
        assert_eq!(text.matches("assert").count(), 1, "{text}");
        assert!(!text.contains("def ") && text.matches("fn ").count() <= 1, "{text}");
        assert!(text.lines().next().unwrap().ends_with("a title\\u{a}import os"), "{text}");
    }
}

#[test]
fn the_assertion_is_on_what_went_wrong() {
    let sql = "CREATE TABLE t (k INT); INSERT INTO t VALUES (1); DELETE FROM t WHERE k = 1";
    for (symptom, words) in [
        (("snapshot", "rows"), "assert rows == []"),
        (("outcome", "fails"), ".delete(\"k = 1\")  # This must not raise."),
        (("protocol", "action.table-id"), "assert len(set(ids)) == 1"),
        (("retention", "version-lost"), "DeltaTable(path, version=1)"),
        (("metrics", "rows-deleted"), "assert metrics[\"num_deleted_rows\"] == 1"),
        (("snapshot", "changed-by-error"), "The log has changed"),
    ] {
        let text = export(sql, DELTALAKE, Some(symptom)).unwrap();
        assert!(text.contains(words), "{text}");
    }
    let error = export(sql, DELTALAKE, Some(("protocol", "file.times"))).unwrap_err();
    assert!(error.contains("no assertion for the rule file.times"), "{error}");
}

#[test]
fn steps_that_a_script_cannot_take_come_as_files() {
    for (step, target, steps) in [
        ("other: INSERT INTO t VALUES (1)", DELTALAKE, 2),
        ("ADVANCE CLOCK 9 DAYS", Target::Crate, 2),
        ("ALTER TABLE t UNSET TBLPROPERTIES ('a')", DELTALAKE, 2),
        ("INSERT INTO t VALUES (1); DELETE FROM t", Target::Python(Package::Polars), 3),
    ] {
        let sql = format!("CREATE TABLE t (k INT) TBLPROPERTIES ('a' = 'b'); {step}; SELECT * FROM t");
        let text = export(&sql, target, None).unwrap();
        assert!(text.contains(&format!("\"steps\":{steps},")) && !text.contains("create("), "{text}");
        assert!(!text.contains("/old") && text.contains(".replace("), "{text}");
    }
}

#[test]
fn a_last_step_that_cannot_be_exported_is_named_and_never_left_out() {
    for (steps, target, cause) in [
        ("OPEN a; INSERT INTO t VALUES (1); a: DELETE FROM t", Target::Python(Package::Spark), "holds its snapshot"),
        ("ALTER TABLE t UNSET TBLPROPERTIES ('a')", DELTALAKE, "no call for unset-properties"),
        ("STREAM t TO r", Target::Crate, "step 2 (stream)"),
        ("BEGIN RACE; a: DELETE FROM t; END RACE RUN a UP TO LISTING THE LOG", DELTALAKE, "LISTING THE LOG"),
    ] {
        let error = export(&format!("CREATE TABLE t (k INT) TBLPROPERTIES ('a' = 'b'); {steps}"), target, None);
        assert!(error.as_ref().is_err_and(|error| error.contains(cause)), "{error:?}");
    }
}

#[test]
fn an_actor_that_waits_for_its_commit_is_a_writer_with_an_old_snapshot() {
    let race =
        "CREATE TABLE t (k BIGINT); BEGIN RACE; a: INSERT OVERWRITE t VALUES (1); b: INSERT OVERWRITE t VALUES (2);
        END RACE RUN b UP TO WRITING A COMMIT RUN a";
    let plain = "CREATE TABLE t (k BIGINT); OPEN b; INSERT OVERWRITE t VALUES (1); b: INSERT OVERWRITE t VALUES (2)";
    assert_eq!(export(race, DELTALAKE, None).unwrap(), export(plain, DELTALAKE, None).unwrap());
}

#[test]
fn a_form_is_spelled_out_or_else_named() {
    let table = "CREATE TABLE t (k INT, v STRING); INSERT INTO t VALUES (1, 'a'), (2, 'b')";
    for (step, symptom, words) in [
        ("DELETE FROM t WHERE k = 1 WITH FORM (codec = 'gzip')", Some(("form", "codec")), "compression == \"GZIP\""),
        ("INSERT INTO t VALUES (3, 'c') WITH FORM (strings = 'view')", None, "def shaped("),
        ("UPDATE t SET v = 'x' WITH FORM (assignments = 'values')", None, "new_values={\"v\": \"x\"}"),
        ("SELECT v FROM t WHERE k IN (1, 3) WITH FORM (via = 'tuples')", None, "filters=[[(\"k\", \"in\", [1, 3])]]"),
        ("SELECT k FROM t WITH FORM (answer = 'bounds')", None, "[{\"min0\": 1, \"max0\": 2}]"),
        ("INSERT INTO t VALUES (3, 'c') WITH FORM (mode = 'error')", None, "This must be refused"),
    ] {
        let text = export(&format!("{table}; {step}"), DELTALAKE, symptom).unwrap();
        assert!(text.contains(words), "{text}");
    }
    for (form, words) in [("via = 'json-writer'", "JsonWriter::for_table"), ("codec = 'gzip'", "Compression::GZIP")] {
        let text = export(&format!("{table} WITH FORM ({form})"), Target::Crate, None).unwrap();
        assert!(text.contains(words), "{text}");
    }
    let streamed = "MERGE INTO t USING (VALUES (1)) AS s (k) ON t.k = s.k WHEN MATCHED THEN DELETE WITH FORM (source = 'streamed')";
    assert!(
        export(&format!("{table}; {streamed}"), Target::Crate, Some(("crash", "panic"))).unwrap().contains("set_hook")
    );
    for (form, target) in [("threads = 'shared-handle'", DELTALAKE), ("strings = 'view'", Target::Crate)] {
        let error = export(&format!("{table} WITH FORM ({form})"), target, None).unwrap_err();
        assert!(error.contains("step 2") && error.contains(form), "{error}");
    }
}

#[test]
fn a_second_create_on_sail_is_not_left_to_its_catalog_to_refuse() {
    let sql = "CREATE TABLE t (k INT); CREATE TABLE t (k INT)";
    let text = export(sql, Target::Python(Package::Sail), Some(("outcome", "table-exists"))).unwrap();
    let between = text.split("CREATE TABLE").map(|part| part.contains("DROP TABLE"));
    assert_eq!(between.collect::<Vec<_>>(), [false, true, false], "{text}");
}
