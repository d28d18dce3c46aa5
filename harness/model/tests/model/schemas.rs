use crate::operations::{assert_outcomes, outcome};
use crate::played;

const PLAIN: &str = "CREATE TABLE t (k INT NOT NULL, v INT); INSERT INTO t VALUES (1, 10), (2, NULL);";
const MAPPED: &str = "CREATE TABLE t (k INT, v INT, p INT) PARTITIONED BY (p)
    TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true');
    INSERT INTO t VALUES (1, 10, 0);";
const NESTED: &str = "CREATE TABLE t (k INT, x STRUCT<a: INT NOT NULL, b: ARRAY<STRUCT<c INT, d INT>>>);
    INSERT INTO t VALUES (1, named_struct('a', 5, 'b', array()));";

fn schema(sql: &str) -> String {
    played(sql).current().unwrap().definition.schema.to_string()
}

#[test]
fn fields_go_by_name_at_every_depth() {
    let swapped = "named_struct('b', array(named_struct('d', 4, 'c', 3), NULL), 'A', 6)";
    assert_outcomes(
        NESTED,
        &[
            (
                &format!("INSERT OVERWRITE t VALUES (2, {swapped})"),
                "Unusual fields-reordered | 2 STRUCT(6, ARRAY(STRUCT(3, 4), NULL))",
            ),
            ("INSERT OVERWRITE t VALUES (2, named_struct('a', 6))", "May field-left-out | 2 STRUCT(6, NULL)"),
            ("INSERT INTO t VALUES (2, named_struct('a', 6, 'b', NULL, 'e', 1))", "Must unknown-field"),
            ("INSERT INTO t VALUES (2, named_struct('a', NULL, 'b', NULL))", "Must not-null"),
            ("INSERT INTO t VALUES (2, array(1))", "Must other-shape"),
            ("INSERT INTO t (k, x) VALUES (2, map(1, 1, 1, 2))", "ill-formed"),
            ("SELECT k FROM t WHERE x.a = 5 AND t.x.b IS NOT NULL", "1"),
            ("SELECT k FROM t WHERE x.nosuch = 5", "Must unknown-column"),
        ],
    );
}

#[test]
fn evolution_adds_columns_and_fields_at_the_end() {
    let append = "INSERT WITH SCHEMA EVOLUTION INTO t (w, k, v) VALUES ('a', 3, 30)";
    assert_eq!(outcome(PLAIN, append), "1 10 NULL; 2 NULL NULL; 3 30 'a'");
    assert_eq!(schema(&format!("{PLAIN} {append}")), "(k INT NOT NULL, v INT, w STRING)");

    let deep = "named_struct('a', 1, 'b', array(named_struct('e', true, 'c', 1, 'd', 2)))";
    assert_eq!(
        schema(&format!("{NESTED} INSERT WITH SCHEMA EVOLUTION INTO t VALUES (2, {deep})")),
        "(k INT, x STRUCT<a INT NOT NULL, b ARRAY<STRUCT<c INT, d INT, e BOOLEAN>>>)"
    );
    let replace = "INSERT WITH SCHEMA REPLACEMENT OVERWRITE t (v, z) VALUES ('a', 1)";
    assert_eq!(schema(&format!("{PLAIN} {replace}")), "(v STRING, z INT)");
}

#[test]
fn replace_where_reads_only_the_columns_from_before_its_evolution() {
    let replace =
        |filter: &str| format!("INSERT WITH SCHEMA EVOLUTION INTO t (k, v, w) REPLACE WHERE {filter} VALUES (1, 7, 8)");
    assert_outcomes(
        PLAIN,
        &[
            (&replace("k = 1"), "1 7 8; 2 NULL NULL"),
            (&replace("w = 8"), "unspecified"),
            (&replace("nosuch = 8"), "Must unknown-column"),
        ],
    );
}

#[test]
fn a_merge_evolves_by_the_columns_that_it_assigns() {
    let merge = |clause: &str| {
        format!("MERGE WITH SCHEMA EVOLUTION INTO t USING (VALUES (1, 7, 8)) AS s (k, w, z) ON t.k = s.k {clause}")
    };
    assert_outcomes(
        PLAIN,
        &[
            (&merge("WHEN MATCHED THEN UPDATE SET *"), "1 10 7 8; 2 NULL NULL NULL"),
            (&merge("WHEN MATCHED THEN UPDATE SET z = s.z"), "1 10 8; 2 NULL NULL"),
            (&merge("WHEN MATCHED THEN DELETE"), "2 NULL"),
            (&merge("WHEN MATCHED THEN UPDATE SET y = s.z"), "Must unknown-column"),
        ],
    );
}

#[test]
fn columns_are_added_moved_renamed_dropped_and_widened() {
    assert_outcomes(
        PLAIN,
        &[
            ("ALTER TABLE t ADD COLUMNS (w STRING)", "1 10 NULL; 2 NULL NULL"),
            ("ALTER TABLE t ADD COLUMNS (w INT NOT NULL)", "Must new-column-not-null"),
            ("ALTER TABLE t ADD COLUMNS (V INT)", "Must duplicate-column"),
            ("ALTER TABLE t ALTER COLUMN k AFTER v", "NULL 2; 10 1"),
            ("ALTER TABLE t RENAME COLUMN v TO w", "Must needs-column-mapping"),
            ("ALTER TABLE t ALTER COLUMN v TYPE BIGINT", "Must type-change"),
            (
                "ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'id')",
                "Spark mapping-mode | 1 10; 2 NULL",
            ),
        ],
    );
    assert_outcomes(
        MAPPED,
        &[
            ("ALTER TABLE t ALTER COLUMN v TYPE DECIMAL(12, 2)", "1 10.00 0"),
            ("ALTER TABLE t ALTER COLUMN v TYPE SMALLINT", "Must type-change"),
            ("ALTER TABLE t RENAME COLUMN v TO K", "Must duplicate-column"),
            ("ALTER TABLE t DROP COLUMN p", "Must unknown-column"),
            ("ALTER TABLE t CLUSTER BY (k)", "Must clustered-and-partitioned"),
        ],
    );
    let dropped = format!("{MAPPED} ALTER TABLE t DROP COLUMN v;");
    assert_eq!(outcome(&dropped, "ALTER TABLE t ADD COLUMNS (v INT)"), "1 0 NULL");
}

#[test]
fn a_constraint_rejects_null_as_well_as_false() {
    assert_eq!(outcome(PLAIN, "ALTER TABLE t ADD CONSTRAINT c CHECK (v > 0)"), "Must constraint");
    assert_outcomes(
        &format!("{MAPPED} ALTER TABLE t ADD CONSTRAINT c CHECK (v > 0);"),
        &[
            ("INSERT INTO t VALUES (2, NULL, 0)", "Must constraint"),
            ("UPDATE t SET v = 0", "Must constraint"),
            ("UPDATE t SET v = 0 WHERE k = 9", "1 10 0"),
            ("ALTER TABLE t DROP COLUMN v", "Must column-in-use"),
            ("ALTER TABLE t ADD CONSTRAINT C CHECK (k > 0)", "Spark constraint-exists | 1 10 0"),
        ],
    );
}

#[test]
fn the_table_fills_the_columns_that_have_a_rule() {
    assert_outcomes(
        "CREATE TABLE t (k INT INVARIANT (k < 9), g INT GENERATED ALWAYS AS (k + 1), d STRING DEFAULT 'x',
           i BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY -2));
         INSERT INTO t (k) VALUES (1);",
        &[
            ("INSERT OVERWRITE t (k, d) VALUES (2, NULL)", "2 3 NULL 8"),
            ("UPDATE t SET k = 5", "5 6 'x' 10"),
            ("INSERT INTO t (k, g) VALUES (2, 2)", "Must generated-column"),
            ("INSERT INTO t (k, i) VALUES (2, 2)", "Must identity-given"),
            ("INSERT INTO t (k) VALUES (9)", "Must invariant"),
        ],
    );
}

#[test]
fn an_engine_may_draw_any_new_identity_values() {
    use deltacheck_model::Value::Int;
    let mut history = played("CREATE TABLE t (k INT, i BIGINT GENERATED ALWAYS AS IDENTITY (INCREMENT BY 2))");
    let outcomes = history.simulate(&crate::steps("INSERT INTO t (k) VALUES (1), (2)")[0]).unwrap().unwrap();
    let adopt = |one: i64, two: i64, mark: Option<i64>| {
        let (mut outcomes, rows) = (outcomes.clone(), [vec![Int(1), Int(one)], vec![Int(2), Int(two)]]);
        outcomes.adopt_identities(&rows, mark).map(|()| (outcomes.results[0] == rows, outcomes.effect.marks.high_water))
    };
    assert_eq!(adopt(9, 3, None), Ok((true, Some(9))));
    assert!(adopt(3, 3, None).is_err() && adopt(3, 4, None).is_err() && adopt(3, 9, Some(3)).is_err());
}

#[test]
fn a_large_merge_matches_by_key() {
    let history = played(
        "CREATE TABLE t (k BIGINT, v BIGINT); INSERT INTO t SELECT id, id % 2 FROM range(5000);
         MERGE INTO t USING (SELECT id + 4000, id * 0 + 7 FROM range(3000)) AS s (k, v) ON t.k = s.k
           WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
    );
    let rows = &history.current().unwrap().rows;
    assert_eq!((rows.len(), rows.iter().filter(|row| row[1].to_string() == "7").count()), (7000, 3000));
}

#[test]
fn a_merge_may_refuse_its_source_for_a_not_null_field() {
    let merge = "MERGE INTO t USING (VALUES (named_struct('a', 6))) AS s (x) ON true WHEN MATCHED THEN UPDATE SET";
    assert_outcomes(
        "CREATE TABLE t (k INT, x STRUCT<a INT NOT NULL>); INSERT INTO t VALUES (1, named_struct('a', 5));",
        &[
            (&format!("{merge} x = s.x"), "May nullable-into-not-null | 1 STRUCT(6)"),
            (&format!("{merge} x = t.x"), "1 STRUCT(5)"),
        ],
    );
}

#[test]
fn a_write_may_leave_out_what_spark_fills_with_null() {
    let table = "CREATE TABLE t (k INT, g INT GENERATED ALWAYS AS (k + 1), v INT);";
    assert_outcomes(
        table,
        &[
            ("INSERT WITH SCHEMA EVOLUTION INTO t (k) VALUES (1)", "Unusual column-left-out | 1 2 NULL"),
            ("INSERT WITH SCHEMA EVOLUTION INTO t (v) VALUES (1)", "May column-left-out | NULL NULL 1"),
        ],
    );
    assert_outcomes(
        "CREATE TABLE t (x STRUCT<a INT, b INT>);",
        &[("INSERT INTO t VALUES (named_struct('a', 1))", "Unusual field-left-out | STRUCT(1, NULL)")],
    );
}

#[test]
fn only_spark_must_cut_a_float_to_an_integer_column_in_an_evolving_merge() {
    let merge = |how: &str, value: &str| {
        format!(
            "MERGE {how} INTO t USING (VALUES (9, {value})) AS s (k, v) ON t.k = s.k WHEN MATCHED THEN UPDATE SET *"
        )
    };
    assert_outcomes(
        PLAIN,
        &[
            (&merge("WITH SCHEMA EVOLUTION", "4.5D"), "Unusual evolving-narrows | 1 10; 2 NULL"),
            (&merge("WITH SCHEMA EVOLUTION", "4"), "1 10; 2 NULL"),
            (&merge("", "4.5D"), "1 10; 2 NULL"),
        ],
    );
}

#[test]
fn a_restore_of_a_replaced_identity_column_is_left_open() {
    let restore = |column: &str| {
        let table = format!("TABLE t (k INT, i BIGINT {column})");
        outcome(&format!("CREATE {table}; REPLACE {table}"), "RESTORE TABLE t TO VERSION AS OF 0")
    };
    assert_eq!(restore("GENERATED ALWAYS AS IDENTITY"), "unspecified");
    assert_ne!(restore(""), "unspecified");
}

#[test]
fn an_evolving_merge_may_refuse_an_unused_column_of_another_shape() {
    let merge = |how: &str| {
        let merge = format!("MERGE {how} INTO t USING (VALUES (array(1))) AS s (k) ON false WHEN MATCHED THEN DELETE");
        outcome("CREATE TABLE t (k INT)", &merge)
    };
    assert!(merge("WITH SCHEMA EVOLUTION").starts_with("May evolving-reshapes"));
    assert!(!merge("").contains("evolving-reshapes"));
}

#[test]
fn a_replaced_table_may_keep_only_the_features_that_spark_keeps() {
    let table = |properties: &str| {
        played(&format!("CREATE TABLE t (k INT) TBLPROPERTIES ({properties})")).current().unwrap().definition.clone()
    };
    let (vectors, feed) = ("'delta.enableDeletionVectors' = 'true'", "'delta.enableChangeDataFeed' = 'true'");
    let kept = |old: &str, got: &str| {
        let mut outcomes = deltacheck_model::Outcomes::default();
        outcomes.adopt_kept_features(&table(old), &table(got));
        outcomes.effect.definition.properties.into_keys().collect::<Vec<_>>()
    };
    let both = format!("{vectors}, {feed}");
    assert_eq!(kept(&both, &both), ["delta.enableDeletionVectors"]);
    assert!(kept(&both, feed).is_empty() && kept(feed, &both).is_empty());
}

#[test]
fn an_evolving_write_that_overflows_either_fails_or_has_the_new_schema() {
    let table = "CREATE TABLE t (a BIGINT); INSERT INTO t VALUES (-9223372036854775808);";
    let merge = "MERGE WITH SCHEMA EVOLUTION INTO t USING (VALUES (0)) AS s (b) ON true
        WHEN MATCHED THEN UPDATE SET a = t.a * -1, b = s.b";
    assert_eq!(schema(&format!("{table} {merge}")), "(a BIGINT)");
    let last = crate::steps(&format!("{table} {merge}")).pop().unwrap();
    let outcomes = played(table).simulate(&last).unwrap().unwrap();
    assert_eq!(outcomes.effect.definition.schema.to_string(), "(a BIGINT, b INT)");
}

#[test]
fn a_table_with_uniform_keeps_its_partition_columns() {
    let uniform = "TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableIcebergCompatV2' = 'true',
        'delta.universalFormat.enabledFormats' = 'iceberg')";
    let replaced = |old: &str, new: &str| {
        let table = |layout| format!("TABLE t (k INT, p INT) {layout} {uniform};");
        outcome(&format!("CREATE {}", table(old)), &format!("REPLACE {}", table(new)))
    };
    let by_p = "PARTITIONED BY (p)";
    assert_eq!(replaced(by_p, ""), "Must uniform-partitions");
    assert_eq!(replaced(by_p, "PARTITIONED BY (k)"), "Must uniform-partitions");
    assert_eq!([replaced(by_p, by_p), replaced("", by_p)], ["", ""]);

    let table = format!("CREATE TABLE t (k INT, p INT) {by_p} {uniform};");
    let renamed = |column: &str| outcome(&table, &format!("ALTER TABLE t RENAME COLUMN {column} TO q"));
    assert_eq!([renamed("p"), renamed("k")], ["May uniform-partitions | ", ""]);
}

#[test]
fn a_new_schema_may_be_refused_where_the_feed_of_a_mapped_table_would_lose_a_column() {
    let (mapping, feed) = ("'delta.columnMapping.mode' = 'name'", "'delta.enableChangeDataFeed' = 'true'");
    let both = format!("{mapping}, {feed}");
    let table = |columns: &str, properties: &str| format!("TABLE t ({columns}) TBLPROPERTIES ({properties});");
    let may_fail = |properties: &str, step: &str| {
        outcome(&format!("CREATE {}", table("a INT, b INT", properties)), step).starts_with("May feed-loses-column")
    };
    let overwrite = |rest: &str| format!("INSERT WITH SCHEMA REPLACEMENT OVERWRITE t {rest}");
    let replace = |columns: &str, properties: &str| format!("REPLACE {}", table(columns, properties));
    for step in [overwrite("(a) VALUES (0)"), overwrite("(a, b) VALUES (0, 'x')"), replace("a INT", &both)] {
        assert!(may_fail(&both, &step), "{step}");
    }
    assert!(may_fail(mapping, &replace("a INT", &both)));
    for step in [overwrite("(B, a, c) VALUES (0, 1, 2)"), replace("a INT, b INT", &both), replace("a INT", mapping)] {
        assert!(!may_fail(&both, &step), "{step}");
    }
    assert_eq!([mapping, feed].map(|one| may_fail(one, &overwrite("(a) VALUES (0)"))), [false, false]);
}
