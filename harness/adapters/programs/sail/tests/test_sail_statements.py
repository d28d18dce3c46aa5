"""Findings in DELETE, UPDATE, MERGE and replaceWhere."""

import pytest


def test_replace_where_loses_null(t):
    t.create("k INT, v INT", "(1, 10), (2, NULL)")
    t.write("9 k, 10 v", "overwrite", replaceWhere="v = 10")
    assert t.rows() == [(9, 10)]


def test_coalesce_not_simplified(t):
    t.create("a INT")
    t.fails("DELETE FROM @ WHERE COALESCE(a, 1) = 0", "should have been simplified")


def test_update_partition_plan(t):
    t.create("a INT, b INT", "(0, 0)", rest="PARTITIONED BY (b)")
    t.fails("UPDATE @ SET b = 0", "Error during planning")
    insert = "WHEN NOT MATCHED THEN INSERT (a, b) VALUES (s.b, s.b)"
    t.fails(
        f"MERGE INTO @ t USING (SELECT * FROM VALUES (1), (2) v (b)) s ON t.b = s.b {insert}",
        "does not satisfy order requirements",
    )


def test_delete_divides_by_zero(t):
    t.create("a INT", "(3)")
    t.fails("DELETE FROM @ WHERE 5 % a = 1", "Remainder by zero")


def test_by_source_computed_key(t):
    t.create("a INT")
    merge = "MERGE INTO @ t USING (SELECT 1 a) s ON s.a = t.a + 1 WHEN NOT MATCHED BY SOURCE THEN DELETE"
    t.fails(merge, "No field named")


def test_date_as_nanoseconds(t):
    t.create("a DATE")
    t.fails(
        "DELETE FROM @ WHERE CASE WHEN false THEN TIMESTAMP '2000-01-01' ELSE a END = DATE '2262-04-12'",
        r"Timestamp\(ns\)",
    )


def test_least_bigint_is_decimal(t):
    t.create("a DOUBLE", "(CAST('Infinity' AS DOUBLE))")
    assert t.sql("SELECT typeof(-9223372036854775808)") == [("decimal(19,0)",)]
    t.fails("DELETE FROM @ WHERE a = -9223372036854775808", "Cannot cast to Decimal128")


def test_idle_insert_clause(t):
    t.create("a INT, b INT NOT NULL", "(0, 0)")
    t.fails("MERGE INTO @ t USING (SELECT 0 a) s ON true WHEN NOT MATCHED THEN INSERT (a) VALUES (0)", "NOT NULL")


def test_null_for_nested(t):
    for nested in ["MAP<STRING, STRING>", "ARRAY<INT>", "STRUCT<b: INT>"]:
        t.create(f"a {nested}")
        t.fails("UPDATE @ SET a = NULL", "CANNOT_SAFELY_CAST")


def test_replace_where_unchecked(t):
    t.create("a INT")
    t.write("1 a", "overwrite", replaceWhere="a = 5")
    assert t.rows() == [(1,)]
    t.create("a DOUBLE")
    t.write("1E10D a", "overwrite", replaceWhere="CAST(a AS SMALLINT) = 0")
    assert t.rows() == [(1e10,)]


def test_replace_where_nested(t):
    for nested, value in [("STRUCT<b: STRING>", ("x",)), ("ARRAY<INT>", [1]), ("MAP<INT, INT>", {1: 1})]:
        t.create(f"k INT, a {nested}")
        frame = t.spark.createDataFrame([(1, value)], f"k INT, a {nested}")
        with pytest.raises(Exception, match="same data type"):
            frame.write.format("delta").mode("overwrite").option("replaceWhere", "k = 1").save(str(t.path))


def test_replace_where_other_columns(t):
    t.create("a INT, b INT")
    for row in ["1 a, 2 b, 3 c", "1 a"]:
        with pytest.raises(Exception, match="Schema mismatch between new and old data"):
            t.write(row, "overwrite", replaceWhere="a = 1", mergeSchema="true")


def test_constant_zero_divisor(t):
    t.create("a INT, b INT")
    t.fails("UPDATE @ SET a = b / 0", "divide by zero")
    t.fails("SELECT * FROM @ WHERE b % 0 = 1", "Remainder by zero")


def test_in_tells_zeros_apart(t):
    t.create("a DOUBLE", "(CAST('-0.0' AS DOUBLE))")
    t.sql("DELETE FROM @ WHERE a IN (0.0D)")
    assert len(t.sql("SELECT * FROM @ WHERE a = 0.0D")) == 1
    t.create("a DOUBLE", "(0.0D)")
    t.sql("DELETE FROM @ WHERE a IN (CAST('-0.0' AS DOUBLE), 1D, 2D, 3D, 4D)")
    assert t.rows() == [(0.0,)]
