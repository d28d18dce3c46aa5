use deltacheck_model::Unjudged;

use crate::{played, shown, steps};

const TABLE: &str = "CREATE TABLE t (k INT NOT NULL, v INT); INSERT INTO t VALUES (1, 10), (2, NULL), (3, 30);";

/// The rows that the last step may give, after the reason for an error if there is one.
pub fn outcome(before: &str, last: &str) -> String {
    let (mut catalog, mut steps) = (deltacheck_model::Catalog::default(), steps(&format!("{before}; {last}")));
    let last = steps.pop().unwrap();
    steps.iter().for_each(|step| drop(catalog.simulate(step).unwrap()));
    match catalog.simulate(&last) {
        Ok(outcomes) => {
            let outcomes = outcomes.unwrap();
            let refusal = outcomes.refusal.map(|refusal| format!("{:?} {}", refusal.force, refusal.rule));
            refusal.into_iter().chain(outcomes.results.iter().map(|rows| shown(rows))).collect::<Vec<_>>().join(" | ")
        }
        Err(Unjudged::IllFormed(_)) => "ill-formed".to_owned(),
        Err(_) => "unspecified".to_owned(),
    }
}

pub fn assert_outcomes(before: &str, table: &[(&str, &str)]) {
    for (sql, expected) in table {
        assert_eq!(outcome(before, sql), *expected, "{sql}");
    }
}

fn assert_merges(table: &[(&str, &str, &str)]) {
    for (source, clauses, expected) in table {
        let sql = format!("MERGE INTO t USING (VALUES {source}) AS s (k, v) ON t.k = s.k {clauses}");
        assert_eq!(outcome(TABLE, &sql), *expected, "{sql}");
    }
}

#[test]
fn a_row_is_touched_only_where_the_predicate_is_true() {
    assert_outcomes(
        TABLE,
        &[
            ("DELETE FROM t WHERE v <> 10", "1 10; 2 NULL"),
            ("DELETE FROM t WHERE NOT (v = 10)", "1 10; 2 NULL"),
            ("DELETE FROM t", ""),
            ("UPDATE t SET k = v, v = k WHERE v > 0", "2 NULL; 10 1; 30 3"),
            ("INSERT INTO t REPLACE WHERE v = 10 VALUES (9, 10)", "2 NULL; 3 30; 9 10"),
            ("INSERT OVERWRITE t (v, k) VALUES (5, 4)", "4 5"),
            ("INSERT OVERWRITE t SELECT * FROM t LIMIT 0", ""),
            ("SELECT v, k FROM t WHERE k > 1", "NULL 2; 30 3"),
            ("OPTIMIZE t ZORDER BY (v)", "1 10; 2 NULL; 3 30"),
        ],
    );
}

#[test]
fn invalid_steps_are_refused() {
    assert_outcomes(
        TABLE,
        &[
            ("INSERT INTO t VALUES (NULL, 1)", "Must not-null"),
            ("INSERT INTO t VALUES (4, 2147483648)", "Must value-does-not-fit"),
            ("INSERT INTO t VALUES (4, 'abc')", "Must value-does-not-fit"),
            ("INSERT INTO t (k, v, w) VALUES (4, 1, 1)", "Must unknown-column"),
            ("INSERT INTO t (v) VALUES (4)", "Must not-null"),
            ("INSERT OVERWRITE t (k) VALUES (4)", "Unusual column-left-out | 4 NULL"),
            ("INSERT INTO t REPLACE WHERE v = 10 VALUES (9, NULL)", "Must replace-where-mismatch"),
            ("UPDATE t SET k = v", "Must not-null"),
            ("UPDATE t SET v = 1, V = 2", "Must assigned-twice"),
            ("DELETE FROM t WHERE w = 1", "Must unknown-column"),
            ("CREATE TABLE t (a INT)", "Must table-exists"),
            ("VACUUM t RETAIN 167 HOURS", "Must retention-too-short"),
            ("OPTIMIZE t WHERE k = 1", "Spark optimize-data-filter | 1 10; 2 NULL; 3 30"),
            ("INSERT INTO t VALUES (4)", "ill-formed"),
            ("a: DELETE FROM t", "ill-formed"),
            ("SELECT * FROM t VERSION AS OF STEP nowhere", "ill-formed"),
            ("UPDATE t SET v = true", "unspecified"),
        ],
    );
    assert_outcomes(
        "",
        &[
            ("CREATE TABLE t (a INT, A INT)", "Must duplicate-column"),
            ("CREATE TABLE t (a INT) PARTITIONED BY (b)", "Must unknown-column"),
            ("CREATE TABLE t (a INT, g INT GENERATED ALWAYS AS (b))", "Must unknown-column"),
            ("CREATE TABLE t (a INT INVARIANT (b > 0))", "unspecified"),
            ("CREATE TABLE t (a INT, b INT) PARTITIONED BY (b, B)", "Must duplicate-partition-column"),
            ("DELETE FROM t", "ill-formed"),
            ("CREATE TABLE t (a INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'banana')", "unspecified"),
            ("CREATE TABLE t (a INT) TBLPROPERTIES ('delta.minWriterVersion' = '99')", "unspecified"),
        ],
    );
}

#[test]
fn a_failing_expression_allows_an_error_a_spared_row_or_the_exact_answer() {
    assert_outcomes(
        "CREATE TABLE t (k INT, w BIGINT); INSERT INTO t VALUES (1, 0), (2147483647, 0)",
        &[
            ("DELETE FROM t WHERE k + 1 > 0", "Expression overflow | 2147483647 0 | "),
            ("UPDATE t SET w = k + 1", "Expression overflow | 1 2; 2147483647 2147483648"),
            ("UPDATE t SET k = k + 1", "Expression overflow"),
            ("SELECT k FROM t WHERE CAST(k AS DECIMAL(3, 2)) > 0", "Expression bad-cast | 1 | 1; 2147483647"),
            ("UPDATE t SET k = k + 1 WHERE k = 1", "May needless-error | 2 0; 2147483647 0"),
            // The reason is the error that decides, and not one on a row that the write leaves alone.
            ("UPDATE t SET w = 1 % (k - 1), k = k + 1 WHERE k > 1", "Expression overflow"),
            ("UPDATE t SET k = k + 1, w = nosuch WHERE k = 1", "Must unknown-column"),
        ],
    );
}

#[test]
fn an_empty_partition_value_is_null() {
    let table = "CREATE TABLE t (s STRING, p STRING) PARTITIONED BY (p)";
    assert_outcomes(table, &[("INSERT INTO t VALUES ('', ''), ('', ' ')", "'' NULL; '' ' '")]);
}

#[test]
fn an_append_only_table_keeps_its_rows() {
    assert_outcomes(
        "CREATE TABLE t (k INT) TBLPROPERTIES ('delta.appendOnly' = 'true'); INSERT INTO t VALUES (1)",
        &[
            ("DELETE FROM t", "Must append-only"),
            ("DELETE FROM t WHERE k = 2", "May append-only | 1"),
            ("MERGE INTO t USING (VALUES (2)) s (k) ON t.k = s.k WHEN NOT MATCHED THEN INSERT *", "1; 2"),
        ],
    );
}

#[test]
fn the_first_clause_that_applies_decides() {
    assert_merges(&[
        ("(1, 5), (4, 6)", "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *", "1 5; 2 NULL; 3 30; 4 6"),
        (
            "(1, 5), (2, 6), (3, 7)",
            "WHEN MATCHED AND t.v > 10 THEN DELETE WHEN MATCHED AND t.v > 0 THEN UPDATE SET v = t.v + s.v",
            "1 15; 2 NULL",
        ),
        (
            "(1, 5)",
            "WHEN NOT MATCHED BY SOURCE AND v IS NULL THEN DELETE WHEN NOT MATCHED BY SOURCE THEN UPDATE SET v = 0",
            "1 10; 3 0",
        ),
        ("(4, 1), (4, 2)", "WHEN NOT MATCHED THEN INSERT (k) VALUES (k + v)", "1 10; 2 NULL; 3 30; 5 NULL; 6 NULL"),
        ("(NULL, 1)", "WHEN MATCHED THEN DELETE", "1 10; 2 NULL; 3 30"),
        ("(NULL, 1)", "WHEN NOT MATCHED THEN INSERT *", "Must not-null"),
        ("(1, 1)", "WHEN MATCHED AND v > 0 THEN DELETE", "Must unknown-column"),
        ("(4, 1)", "WHEN NOT MATCHED THEN INSERT (k) VALUES (t.k)", "Must unknown-column"),
        (
            "(1, 1)",
            "WHEN MATCHED THEN DELETE WHEN MATCHED THEN UPDATE SET *",
            "Spark unreachable-clause | 2 NULL; 3 30",
        ),
    ]);
}

#[test]
fn two_source_rows_for_one_target_row() {
    let twice = "(1, 5), (1, 6)";
    assert_merges(&[
        (twice, "WHEN MATCHED THEN UPDATE SET *", "Must ambiguous-merge"),
        (twice, "WHEN MATCHED AND s.v = 6 THEN UPDATE SET *", "Spark ambiguous-merge | 1 6; 2 NULL; 3 30"),
        (twice, "WHEN MATCHED THEN DELETE", "Unusual deleted-twice | 2 NULL; 3 30"),
        (twice, "WHEN NOT MATCHED THEN INSERT *", "1 10; 2 NULL; 3 30"),
    ]);
}

#[test]
fn only_a_vacuum_with_no_retention_gives_up_earlier_versions() {
    for (vacuum, retained) in [
        ("VACUUM t", true),
        ("VACUUM t RETAIN 0 HOURS UNCHECKED DRY RUN", true),
        ("VACUUM t RETAIN 0 HOURS UNCHECKED", false),
    ] {
        let history = played(&format!("{TABLE} DELETE FROM t; {vacuum}"));
        assert_eq!((history.is_retained(1), history.is_retained(2)), (retained, true), "{vacuum}");
    }
}
