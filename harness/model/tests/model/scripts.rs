//! What statements in Spark's own words come to.

use deltacheck_model::sql::{Script, parse_script, parse_steps};

const TABLE: &str = "CREATE TABLE a (k INT, p STRING) USING DELTA PARTITIONED BY (p); INSERT INTO a VALUES (1, 'x');";
const TYPES: &str = "CREATE TABLE a (m DECIMAL(6, 2), ts TIMESTAMP, s STRUCT<x INT, y STRING>);
    INSERT INTO a VALUES (1.00, NULL, NULL);";

fn script(text: &str) -> Script {
    let script = parse_script(text, true).unwrap_or_else(|error| panic!("{text}: {error}"));
    let steps: Vec<_> = script.steps.iter().map(|(_, step)| step.clone()).collect();
    let printed: String = steps.iter().map(ToString::to_string).collect();
    let again: Vec<_> = parse_steps(&printed).unwrap().into_iter().map(|(_, step)| step).collect();
    assert_eq!(again, steps, "{printed}");
    script
}

/// The steps of `text`, which follows the two statements of `start`.
fn lowered(start: &str, text: &str) -> String {
    let steps = script(&format!("{start}\n{text}")).steps;
    let all = steps.iter().skip(2).map(|(_, step)| step.to_string());
    all.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn names_views_and_paths_lead_to_their_tables() {
    for (text, steps) in [
        ("DELETE FROM spark_catalog.DEFAULT.a x WHERE x.k = 1", "DELETE FROM t WHERE t.k = 1;"),
        ("CREATE TABLE IF NOT EXISTS a (other INT)", ""),
        ("USE d; CREATE TABLE a (n INT); DELETE FROM default.a", "CREATE TABLE a (n INT) USING DELTA;DELETE FROM t;"),
        ("DROP TABLE a; CREATE TABLE t (n INT)", "CREATE TABLE t_2 (n INT) USING DELTA;"),
        (
            "CREATE TABLE b (n INT) LOCATION 'file:/x/b/'; DROP TABLE b; DELETE FROM delta.`/x/b`",
            "CREATE TABLE b (n INT) USING DELTA;DELETE FROM b;",
        ),
        (
            "CREATE TEMP VIEW v AS SELECT k + 1, p FROM a; UPDATE a SET k = 5; INSERT INTO a SELECT * FROM v",
            "UPDATE t SET k = 5;INSERT INTO t VALUES (6, 'x');",
        ),
        ("DELETE FROM a WHERE k IN (SELECT max(k) FROM a)", "DELETE FROM t WHERE k IN (1);"),
        (
            "CREATE TABLE c SHALLOW CLONE a; DELETE FROM c WHERE c.k = 1",
            "CREATE TABLE c SHALLOW CLONE t;DELETE FROM c WHERE k = 1;",
        ),
        (
            "CREATE TABLE c SHALLOW CLONE a; DESCRIBE HISTORY c",
            "CREATE TABLE c (k INT, p STRING) USING DELTA PARTITIONED BY (p);INSERT INTO c VALUES (1, 'x');DESCRIBE HISTORY c;",
        ),
    ] {
        assert_eq!(lowered(TABLE, text), steps, "{text}");
    }
}

#[test]
fn settings_that_change_a_result_reach_the_steps() {
    for (text, steps) in [
        ("INSERT OVERWRITE a VALUES (2, 'y')", "INSERT OVERWRITE t VALUES (2, 'y');"),
        ("INSERT OVERWRITE a PARTITION (p = 1) VALUES (2)", "INSERT INTO t REPLACE WHERE p = '1' VALUES (2, '1');"),
        (
            "SET spark.sql.sources.partitionOverwriteMode = DYNAMIC; INSERT OVERWRITE a VALUES (2, 'y'), (3, NULL)",
            "INSERT INTO t REPLACE WHERE p IS NULL OR p = 'y' VALUES (2, 'y'), (3, NULL);",
        ),
        (
            "SET spark.databricks.delta.schema.autoMerge.enabled = true; INSERT INTO a SELECT *, 2.5D AS f FROM a",
            "INSERT WITH SCHEMA EVOLUTION INTO t (k, p, f) VALUES (1, 'x', CAST(2.5D AS DOUBLE));",
        ),
        ("SET spark.databricks.delta.retentionDurationCheck.enabled=false; RESET; VACUUM a", "VACUUM t FULL;"),
    ] {
        assert_eq!(lowered(TABLE, text), steps, "{text}");
    }
}

#[test]
fn a_version_is_the_one_that_spark_would_give_that_number() {
    let text = "CREATE TABLE a TBLPROPERTIES (delta.enableChangeDataFeed = TRUE) AS SELECT 1 AS k;
        COMMENT ON TABLE a IS 'one'; INSERT INTO a VALUES (2); ALTER TABLE a DROP COLUMNS (x, y);
        ALTER TABLE a ADD COLUMN n INT FIRST;
        SELECT * FROM a VERSION AS OF 0; SELECT * FROM a@v1; SELECT * FROM a VERSION AS OF 2; RESTORE a VERSION AS OF 3;";
    let versions = script(text)
        .steps
        .into_iter()
        .flat_map(|(_, step)| step.action.parts().versions.pop().map(ToString::to_string));
    assert!(versions.eq([1, 1, 2, 4].map(|number| format!("VERSION AS OF {number}"))));
    let feed = format!("{} SELECT k, _commit_version FROM table_changes('a', 0)", text.split("ALTER").next().unwrap());
    assert_eq!(crate::shown(&script(&feed).answers[0].rows.rows), "1 0; 2 2");
}

#[test]
fn where_dialects_differ_a_typed_script_means_what_it_does_in_spark() {
    for (text, steps) in [
        ("UPDATE a SET ts = '2024-1-2'", "UPDATE t SET ts = TIMESTAMP '2024-01-02 00:00:00';"),
        ("UPDATE a SET m = m / 3", "UPDATE t SET m = ifnull(CAST(m / 3 AS DECIMAL(6, 2)), NULL);"),
        ("UPDATE a SET s.y = 1", "UPDATE t SET s = named_struct('x', `s`.x, 'y', CAST(1 AS STRING));"),
        (
            "INSERT INTO a VALUES (DEFAULT, NULL, struct(1, 'b'))",
            "INSERT INTO t VALUES (NULL, NULL, named_struct('x', 1, 'y', 'b'));",
        ),
        ("DELETE FROM a WHERE ts < current_date - INTERVAL 1 YEAR", "DELETE FROM t WHERE ts < DATE '2029-01-15';"),
    ] {
        assert_eq!(lowered(TYPES, text), steps, "{text}");
    }
    let literal = parse_script(&format!("{TYPES} UPDATE a SET m = m / 3"), false).unwrap();
    assert_eq!(literal.steps[2].1.to_string(), "UPDATE t SET m = m / 3;");
}

#[test]
fn text_keeps_to_its_length() {
    let start = "CREATE TABLE a (c CHAR(3), v VARCHAR(2)); INSERT INTO a VALUES ('abc', 'ab');";
    assert_eq!(lowered(start, "INSERT INTO a VALUES ('a', 'a')"), "INSERT INTO t VALUES ('a ', 'a');");
    let padded = script(&format!("{start} DELETE FROM a WHERE c = 'a'; UPDATE a SET v = c"));
    assert_eq!(padded.steps.last().unwrap().1.to_string(), "DELETE FROM t WHERE c = 'a  ';");
    assert!(
        padded.notes.last().unwrap().text.starts_with("Spark refuses this statement, since 'abc' has 3 characters")
    );
}

#[test]
fn what_stays_outside_gets_its_place_its_name_and_the_nearest_thing() {
    for (text, expected) in [
        ("SET spark.sql.ansi.enabled = false", "column 5: the model has spark.sql.ansi.enabled only as true"),
        ("SET TIME ZONE 'CET'", "column 5: the model has spark.sql.session.timeZone only as utc"),
        (
            "SET spark.sql.legacy.timeParserPolicy = LEGACY",
            "column 5: spark.sql.legacy.timeParserPolicy may change a result",
        ),
        ("SET spark.sql.shuffle.partitions = 1\nDELETE FROM a", "column 5: this SET runs on to the next line"),
        ("SHOW TABLES DELETE FROM a", "column 13: expected `;`, found `DELETE`"),
        ("SELECT * FROM delta.`/etc/x`", "column 15: there is no table delta.`/etc/x`: deltacheck never reads a path"),
        ("CREATE TABLE b USING DELTA LOCATION '/etc/x'", "column 14: this table has no columns"),
        (
            "DELETE FROM a WHERE substring_index(p) = ''",
            "column 21: the model has no function substring_index: the nearest is substring",
        ),
        ("SELECT posexplode(array(1))", "column 8: the model has no function posexplode: use explode"),
        ("UPDATE a SET k = max(k)", "column 18: the model has this function only in the items of a SELECT"),
        ("SELECT k FROM a TABLESAMPLE (1 ROWS)", "column 17: the model has no TABLESAMPLE: use LIMIT"),
        (
            "CREATE TABLE b (n INT) LOCATION '/b'; CREATE TABLE c (m INT) LOCATION '/b'",
            "column 52: the table at this LOCATION has other columns",
        ),
        ("INSERT INTO a SELECT k, q FROM a", "column 22: there is no column q here"),
        ("INSERT INTO a SELECT k FROM a", "column 15: a row has 1 values for 2 columns"),
        ("ALTER TABLE a ALTER COLUMN k SET NOT NULL", "column 30: the model has no SET NOT NULL: add a CHECK"),
    ] {
        let error = parse_script(&format!("{TABLE}\n{text}"), true).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line 2, {expected}")), "{text}: {error}");
    }
}

#[test]
fn a_small_script_cannot_ask_for_endless_work() {
    let doubling = (1..40).map(|n| format!("CREATE VIEW v{n} AS SELECT a.x FROM v{0} a, v{0} b, range(0);", n - 1));
    for (text, expected) in [
        (format!("SELECT {}1{}", "nullif(".repeat(40), ", 2)".repeat(40)), "has the model handle more than"),
        (format!("SELECT * FROM {}", "(SELECT * FROM ".repeat(5000)), "100 levels deep"),
        (format!("SELECT * FROM {}", "(".repeat(5000)), "100 levels deep"),
        (
            "CREATE VIEW v AS SELECT 1; CREATE OR REPLACE VIEW v AS SELECT * FROM v; TABLE v".to_owned(),
            "100 levels deep",
        ),
        ("CREATE TABLE a AS SELECT 1 AS k FROM range(9999) x, range(9999) y".to_owned(), "pairs of rows"),
        ("CREATE TABLE a AS SELECT repeat('ab', 2000000000) AS s".to_owned(), "does not follow repeat"),
        (
            format!("CREATE VIEW v0 AS SELECT 1 AS x; {}", doubling.collect::<String>()),
            "has the model handle more than",
        ),
    ] {
        let error = parse_script(&text, true).unwrap_err();
        assert!(error.cause.contains(expected), "{text:.60}: {error}");
    }
}

#[test]
fn a_field_changes_as_a_column_does() {
    let start = "CREATE TABLE t (k INT, a ARRAY<STRUCT<x INT, y INT>>)
        TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true');
        INSERT INTO t VALUES (1, array(named_struct('x', 2, 'y', 3)));";
    for (change, schema, rows) in [
        ("ADD COLUMN a.element.z INT FIRST", "z INT, x INT, y INT", "NULL, 2, 3"),
        ("RENAME COLUMN a.element.x TO w", "w INT, y INT", "2, 3"),
        ("DROP COLUMN a.element.x", "y INT", "3"),
        ("ALTER COLUMN a.element.y TYPE DOUBLE", "x INT, y DOUBLE", "2, 3.0D"),
        ("RENAME COLUMN a.element.x TO y", "x INT, y INT", "2, 3"),
        ("DROP COLUMN k.x", "x INT, y INT", "2, 3"),
    ] {
        let history = crate::played(&format!("{start} ALTER TABLE t {change}"));
        let table = history.current().unwrap();
        assert_eq!(table.definition.schema.to_string(), format!("(k INT, a ARRAY<STRUCT<{schema}>>)"), "{change}");
        assert_eq!(crate::shown(&table.rows), format!("1 ARRAY(STRUCT({rows}))"), "{change}");
    }
}

#[test]
fn a_long_series_is_vetted_to_its_end_and_later_statements_see_its_rows() {
    let insert = |cell: &str| format!("CREATE TABLE t (k SMALLINT);\nINSERT INTO t SELECT {cell} FROM range(40000);");
    let error = parse_script(&insert("CAST(id AS SMALLINT)"), false).unwrap_err().to_string();
    assert!(error.contains("gives no series"), "{error}");
    let text = insert("CAST(id % 7 AS SMALLINT)") + "SELECT count(*) FROM t;";
    assert_eq!(parse_script(&text, true).unwrap().answers[0].rows.rows[0][0].to_string(), "40000");
}

#[test]
fn a_retention_reaches_the_engine_as_it_is_typed() {
    for value in ["30 days", "INTERVAL 2 Weeks"] {
        let change = format!("SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = '{value}');");
        assert_eq!(lowered(TABLE, &format!("ALTER TABLE a {change}")), format!("ALTER TABLE t {change}"));
    }
}
