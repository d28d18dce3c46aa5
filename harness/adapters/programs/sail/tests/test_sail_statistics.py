"""Findings in statistics, partition values and the log."""

from decimal import Decimal

import pytest

NAN = "CAST('NaN' AS DOUBLE)"


def test_filter_without_bounds(t):
    t.create("a BOOLEAN")
    t.fails("DELETE FROM @ WHERE a = false", "minValues not found")
    t.create("a STRUCT<b: BINARY, c: BOOLEAN>")
    t.fails("DELETE FROM @ WHERE a.b = X'61'", "minValues not found")
    t.fails("DELETE FROM @ WHERE a.c = false", "minValues not found")


def test_negative_decimal_partition(t):
    t.create("a INT, b DECIMAL(10, 2)", "(0, -0.01)", rest="PARTITIONED BY (b)")
    assert t.actions("add")[0]["partitionValues"] == {"b": "0.-1"}


def test_version_before_checkpoint(t):
    t.create("a INT", "(1)", "(2)", "(3)", rest="TBLPROPERTIES ('delta.checkpointInterval' = '3')")
    assert len(list(t.path.glob("_delta_log/*.json"))) == 4
    with pytest.raises(Exception, match="Missing commit file"):
        t.spark.read.format("delta").option("versionAsOf", 2).load(str(t.path)).collect()


def test_float_partition_too_long(t):
    t.create("a INT, b DOUBLE", rest="PARTITIONED BY (b)")
    t.fails("INSERT INTO t VALUES (0, 1E-300D)", "File name too long")


def test_decimal_from_statistics(t):
    t.create("a DECIMAL(20, 2)", "(90071992547409.93)")
    assert t.rows() == [(Decimal("90071992547409.92"),)]
    t.create("a FLOAT", "(0.1F)", rest="TBLPROPERTIES ('delta.enableTypeWidening' = 'true')")
    # Delta Spark writes the bounds of a FLOAT with the fewest digits.
    commit = t.path / "_delta_log" / f"{1:020}.json"
    commit.write_text(commit.read_text().replace("0.10000000149011612", "0.1"))
    t.sql("ALTER TABLE t ALTER COLUMN a TYPE DOUBLE")
    assert t.rows() == [(0.1,)]


def test_nan_from_statistics(t):
    t.create("a DOUBLE", f"(1.0D), ({NAN})")
    assert t.rows() == [(1.0,), (1.0,)]


def test_binary_partition_escaped(t):
    t.create("k INT, p BINARY", "(1, X'61')", rest="PARTITIONED BY (p)")
    assert t.actions("add")[0]["partitionValues"] == {"p": "\\u0061"}


def test_struct_null_count(t):
    t.create("a STRUCT<b: INT, c: INT>")
    t.fails("DELETE FROM @ WHERE a IS NOT NULL", "Cannot infer common argument type")


def test_text_bounds_widened(t):
    t.create("a STRING", f"('{'é' * 33}')")
    statistics = t.statistics()
    assert statistics.get("tightBounds", True)
    assert statistics["maxValues"]["a"] == "é" * 31 + "ê"


def test_maximum_omits_nan(t):
    t.create("a DOUBLE", f"(1.0D), ({NAN})")
    assert t.statistics()["maxValues"] == {"a": 1.0}


def test_not_null_field_bounds(t):
    t.create("a STRUCT<b: INT NOT NULL>", "(NULL)")
    t.fails("SELECT * FROM @", "CANCELLED")
    for field, value in [
        ("ARRAY<INT> NOT NULL", "ARRAY(1)"),
        ("BINARY NOT NULL", "X'61'"),
        ("DOUBLE NOT NULL", NAN),
        ("STRUCT<d: INT NOT NULL>", "NULL"),
    ]:
        t.create(f"a STRUCT<b: {field}, c: INT>")
        t.write(f"NAMED_STRUCT('b', CAST({value} AS {field.replace(' NOT NULL', '')}), 'c', 0) a")
        t.fails("SELECT * FROM @", "CANCELLED")


def test_late_time_is_latest(t):
    t.create("a INT", "(1)")
    assert t.spark.read.format("delta").option("timestampAsOf", "2999-01-01 00:00:00").load(str(t.path)).count() == 1
