"""Findings in schemas, their evolution and the rules of columns."""

import pytest


def test_unfit_value_becomes_null(t):
    t.create("a INT")
    t.write("9223372036 a")
    assert t.rows() == [(None,)]


def test_duplicate_column(t):
    t.create("a INT, A INT")
    assert [field["name"] for field in t.fields()] == ["a", "A"]


@pytest.mark.parametrize("column", ["a INT NOT NULL", "a INT DEFAULT 0"])
def test_new_column_dropped(t, column):
    t.create(column, rest="TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')")
    t.write("1 a, 2 b")
    t.write("3 a, 4 b", mergeSchema="true")
    assert t.rows() == [(1,), (3,)]
    t.create("a INT")
    t.sql("ALTER TABLE t ADD CONSTRAINT c CHECK (a > 0)")
    with pytest.raises(Exception, match="input schema for INSERT has 2 fields"):
        t.write("3 a, 4 b", mergeSchema="true")


def test_checked_capital_letter(t):
    t.create("myValue INT, b INT")
    t.sql("ALTER TABLE t ADD CONSTRAINT c CHECK (b > 0)")
    with pytest.raises(Exception, match="No field named myvalue"):
        t.write("1 myValue, 1 b")


def test_merge_names_new_column(t):
    t.create("a INT")
    merge = "MERGE WITH SCHEMA EVOLUTION INTO @ t USING (SELECT 1 c) s ON false WHEN MATCHED THEN UPDATE SET c = s.c"
    t.fails(merge, "cannot resolve attribute")


def test_expression_loses_backticks(t):
    t.create("a STRUCT<`x-y`: INT>, b INT GENERATED ALWAYS AS (a.`x-y`)")
    with pytest.raises(Exception, match="cannot resolve attribute"):
        t.write("NAMED_STRUCT('x-y', 1) a")
    t.create("a BOOLEAN GENERATED ALWAYS AS (NOT (`select` IN (5, 6))), `select` INT")
    t.write("5 `select`")
    assert t.rows() == [(True, 5)]
    t.create("`x-y` INT")
    t.sql("ALTER TABLE t ADD CONSTRAINT c CHECK (`x-y` > 0)")
    assert t.actions("metaData")[-1]["configuration"] == {"delta.constraints.c": "x-y > 0"}


def test_struct_not_null_cast(t):
    t.create("a STRUCT<b: INT NOT NULL> NOT NULL")
    with pytest.raises(Exception, match="Unsupported CAST"):
        t.append([((0,),)], "a STRUCT<b: INT>")
    for other in ["k INT NOT NULL", "k INT DEFAULT 0"]:
        t.create(f"{other}, a STRUCT<b: INT NOT NULL>")
        with pytest.raises(Exception, match="Unsupported CAST"):
            t.append([(1, (0,))], "k INT, a STRUCT<b: INT>")


def test_evolution_drops_rules(t):
    for rule in ["DEFAULT 0", "GENERATED ALWAYS AS (a + 1)"]:
        t.create(f"a INT, b INT {rule}")
        assert t.fields()[1]["metadata"]
        t.write("1 a", mergeSchema="true")
        assert not t.fields()[1]["metadata"]


def test_max_column_id_lowered(t):
    t.create("a INT, b INT", rest="TBLPROPERTIES ('delta.columnMapping.mode' = 'name')")
    t.sql("ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.maxColumnId' = '1')")
    assert t.actions("metaData")[-1]["configuration"]["delta.columnMapping.maxColumnId"] == "1"


def test_column_left_out(t):
    t.create("a INT, b INT NOT NULL")
    with pytest.raises(Exception, match="column not found for INSERT by name"):
        t.write("1 b")


def test_evolution_drops_not_null(t):
    t.create("a INT NOT NULL")
    t.spark.createDataFrame([(1, 2)], "a INT, b INT").createOrReplaceTempView("s")
    t.sql("MERGE WITH SCHEMA EVOLUTION INTO @ t USING s ON false WHEN NOT MATCHED THEN INSERT *")
    assert t.fields()[0]["nullable"]
    t.create("a STRUCT<b: INT NOT NULL>")
    t.append([((1,),)], "a STRUCT<b: INT>", mergeSchema="true")
    assert t.fields()[0]["type"]["fields"][0]["nullable"]
    t.create("a INT NOT NULL")
    frame = t.spark.createDataFrame([(1,)], "a INT")
    frame.write.format("delta").mode("overwrite").options(replaceWhere="a = 1", mergeSchema="true").save(str(t.path))
    assert t.fields()[0]["nullable"]


def test_duplicate_partition_column(t):
    t.create("a INT, b INT", rest="PARTITIONED BY (a, a)")
    assert t.actions("metaData")[0]["partitionColumns"] == ["a", "a"]


def test_merge_evolves_no_items(t):
    for nested, value in [("ARRAY<{}>", "ARRAY({})"), ("MAP<INT, {}>", "MAP(1, {})")]:
        t.create("a " + nested.format("STRUCT<x: INT>"))
        source = value.format("NAMED_STRUCT('x', 1, 'y', 2)")
        merge = f"MERGE WITH SCHEMA EVOLUTION INTO @ t USING (SELECT {source} a) s ON false"
        t.fails(f"{merge} WHEN NOT MATCHED THEN INSERT *", "CANNOT_SAFELY_CAST")


def test_merge_generated_from_field(t):
    t.create("b INT GENERATED ALWAYS AS (c.a), c STRUCT<a: INT>")
    merge = "MERGE INTO @ t USING (SELECT 1 b, NAMED_STRUCT('a', 1) c) s ON false WHEN NOT MATCHED THEN INSERT *"
    t.fails(merge, "ambiguous attribute")


def test_nested_partition_column(t):
    t.create("k INT, a STRUCT<b: DATE>", rest="PARTITIONED BY (a)")
    assert t.actions("metaData")[0]["partitionColumns"] == ["a"]


def test_null_for_generated(t):
    t.create("a INT GENERATED ALWAYS AS (0)")
    t.append([(None,)], "a INT")
    assert t.rows() == [(0,)]
