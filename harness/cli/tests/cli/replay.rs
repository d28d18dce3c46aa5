use crate::{NAN_BUG, PASSING, Place, findings};

#[test]
fn the_status_says_whether_anything_is_new() {
    let place = Place::new();
    place.write("passing.sql", PASSING);
    place.write("nan.sql", NAN_BUG);
    place.write("divergent.sql", "CREATE TABLE t (k INT); OPTIMIZE t WHERE k = 1");
    place.call("replay passing.sql").expect(0, "passes   passing.sql");
    place.call("replay nan.sql").expect(0, "Known as nan-outside-statistics");
    place
        .call("replay passing.sql nan.sql --no-known")
        .expect(1, "  > DELETE FROM t WHERE x <= 5;")
        .expect(1, "missing     NaN");
    place.call("replay divergent.sql --no-known").expect(0, "divergence");
    place.call("replay divergent.sql --no-known --strict").expect(1, "divergence");
    assert!(!place.path("deltacheck-out").exists());
}

#[test]
fn the_case_in_progress_is_kept_in_the_file_that_the_environment_names() {
    let place = Place::new();
    place.write("passing.sql", PASSING);
    let mut replay = place.command("replay passing.sql --engine reference");
    assert!(replay.env("DELTACHECK_CASE_FILE", "now.sql").output().unwrap().status.success());
    assert!(place.read("now.sql").ends_with("INSERT INTO t VALUES (1);\n"));
}

#[test]
fn a_malformed_case_gets_its_line_column_and_cause() {
    let place = Place::new();
    place.write("bad.sql", "CREATE TABLE t (k INT);\r\nDELETE FORM t;");
    place.write("senseless.sql", "CREATE TABLE t (k INT);\na: DELETE FROM t;");
    let excerpt = "bad.sql, line 2, column 8: expected FROM, found `FORM`\n\n    DELETE FORM t;\n           ^";
    place.call("replay bad.sql").expect(2, excerpt);
    place.write("bad.sql", "CREATE TABLE t (k INT); -- saved on an old Mac\rDELETE FORM t;");
    place.call("replay bad.sql").expect(2, excerpt);
    place.call("shrink senseless.sql").expect(2, "line 2, column 1: no OPEN a");
    place.call("replay missing.sql").expect(2, "cannot read missing.sql");
}

#[test]
fn a_step_that_the_model_cannot_judge_is_never_called_passed() {
    let place = Place::new();
    place.write("vague.sql", "-- deltacheck case 1\nCREATE TABLE t (k INT); DELETE FROM t WHERE k = '1'");
    place
        .call("replay vague.sql")
        .expect(0, "partial")
        .expect(0, "step 2 is skipped: SQL dialects differ on INT beside STRING");
}

#[test]
fn shrink_leaves_a_small_case_that_still_fails() {
    let place = Place::new();
    let long = "CREATE TABLE t (k BIGINT NOT NULL, x FLOAT, p STRING) PARTITIONED BY (p);
        INSERT INTO t VALUES (1, 1.5, 'a'), (2, CAST('NaN' AS FLOAT), 'a'), (3, 9.0, 'b');
        UPDATE t SET k = k + 1 WHERE p = 'b'; CHECKPOINT t;
        DELETE FROM t WHERE x <= 5 AND k IS NOT NULL; VACUUM t;";
    place.write("long.sql", long);
    place.call("shrink long.sql --no-known --shrink-time 0").expect(1, "CHECKPOINT t;");
    place.call("shrink long.sql --no-known --out small").expect(1, "Shrunk from 5 steps");
    let report = place.report("small");
    let case = format!("small/{}", findings(&report)[0]["case"].as_str().unwrap());
    let text = std::fs::read_to_string(place.path(&case)).unwrap();
    assert!(findings(&report)[0]["steps"] == 3 && text.contains("CREATE TABLE t (a DOUBLE) USING DELTA;"), "{text}");
    place.call(&format!("replay {case} --no-known")).expect(1, "FAILS");
    assert_eq!(std::fs::read_to_string(place.path("long.sql")).unwrap(), long);
}

#[test]
fn a_script_says_what_the_engine_is_not_asked_and_what_its_queries_give() {
    let place = Place::new();
    place
        .write("typed.sql", "CREATE TABLE a AS SELECT 7 AS k;\nCREATE TABLE b LIKE a;\nSELECT sum(k) FROM a, range(3)");
    place
        .call("replay typed.sql --engine reference")
        .expect(0, "line 3: the engine only reads the tables of this query");
    place.call("replay typed.sql --engine reference -v").expect(0, "the query at line 3 gives 1 row\n           (21)");
}

#[test]
fn a_restore_may_bring_back_the_id_that_a_known_bug_has_changed() {
    let place = Place::new();
    place.write(
        "case.sql",
        "[first] CREATE TABLE t (a INT);
        MERGE WITH SCHEMA EVOLUTION INTO t USING (VALUES (0, 0)) AS s (a, b) ON false WHEN NOT MATCHED THEN INSERT *;
        RESTORE TABLE t TO VERSION AS OF STEP first",
    );
    place.call("replay case.sql").expect(0, "Known as merge-evolution-changes-table-id");
}
