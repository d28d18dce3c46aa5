"""Shows each finding of specs/known/sail.toml through PySpark alone. Each test asserts the wrong behaviour."""

import json
from decimal import Decimal

import pytest
from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession

NAN = "CAST('NaN' AS DOUBLE)"


@pytest.fixture(scope="module")
def spark():
    server = SparkConnectServer("127.0.0.1", 0)
    server.start()
    session = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
    yield session
    session.stop()
    server.stop()


class Table:
    def __init__(self, spark, path):
        self.spark, self.path = spark, path

    def create(self, columns, *batches, rest=""):
        """Each call makes a table of its own."""
        self.path = self.path.with_name(f"{self.path.name}t")
        self.spark.sql("DROP TABLE IF EXISTS t")
        self.spark.sql(f"CREATE TABLE t ({columns}) USING delta {rest} LOCATION '{self.path}'")
        for rows in batches:
            self.sql(f"INSERT INTO t VALUES {rows}")

    def sql(self, statement):
        """`@` is the table by its path."""
        return [tuple(row) for row in self.spark.sql(statement.replace("@", f"delta.`{self.path}`")).collect()]

    def write(self, select, mode="append", **options):
        self.spark.sql(f"SELECT {select}").write.format("delta").mode(mode).options(**options).save(str(self.path))

    def append(self, rows, columns, **options):
        self.spark.createDataFrame(rows, columns).write.format("delta").mode("append").options(**options).save(
            str(self.path)
        )

    def rows(self):
        return sorted(self.sql("SELECT * FROM @"), key=repr)

    def actions(self, kind):
        commits = sorted(self.path.glob("_delta_log/*.json"))
        actions = [json.loads(line) for commit in commits for line in commit.read_text().splitlines()]
        return [action[kind] for action in actions if kind in action]

    def fields(self):
        return json.loads(self.actions("metaData")[-1]["schemaString"])["fields"]

    def statistics(self):
        return json.loads(self.actions("add")[-1]["stats"])

    def fails(self, statement, message):
        with pytest.raises(Exception, match=message):
            self.sql(statement)


@pytest.fixture
def t(spark, tmp_path):
    return Table(spark, tmp_path / "t")


def test_replace_where_loses_null(t):
    t.create("k INT, v INT", "(1, 10), (2, NULL)")
    t.write("9 k, 10 v", "overwrite", replaceWhere="v = 10")
    assert t.rows() == [(9, 10)]


def test_coalesce_not_simplified(t):
    t.create("a INT")
    t.fails("DELETE FROM @ WHERE COALESCE(a, 1) = 0", "should have been simplified")


def test_filter_without_bounds(t):
    t.create("a BOOLEAN")
    t.fails("DELETE FROM @ WHERE a = false", "minValues not found")


def test_negative_decimal_partition(t):
    t.create("a INT, b DECIMAL(10, 2)", "(0, -0.01)", rest="PARTITIONED BY (b)")
    assert t.actions("add")[0]["partitionValues"] == {"b": "0.-1"}


def test_version_before_checkpoint(t):
    t.create("a INT", "(1)", "(2)", "(3)", rest="TBLPROPERTIES ('delta.checkpointInterval' = '3')")
    assert len(list(t.path.glob("_delta_log/*.json"))) == 4
    with pytest.raises(Exception, match="Missing commit file"):
        t.spark.read.format("delta").option("versionAsOf", 2).load(str(t.path)).collect()


def test_update_partition_plan(t):
    t.create("a INT, b INT", "(0, 0)", rest="PARTITIONED BY (b)")
    t.fails("UPDATE @ SET b = 0", "Error during planning")
    insert = "WHEN NOT MATCHED THEN INSERT (a, b) VALUES (s.b, s.b)"
    t.fails(
        f"MERGE INTO @ t USING (SELECT * FROM VALUES (1), (2) v (b)) s ON t.b = s.b {insert}",
        "does not satisfy order requirements",
    )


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


def test_delete_divides_by_zero(t):
    t.create("a INT", "(3)")
    t.fails("DELETE FROM @ WHERE 5 % a = 1", "Remainder by zero")


def test_by_source_computed_key(t):
    t.create("a INT")
    merge = "MERGE INTO @ t USING (SELECT 1 a) s ON s.a = t.a + 1 WHEN NOT MATCHED BY SOURCE THEN DELETE"
    t.fails(merge, "No field named")


def test_unfit_value_becomes_null(t):
    t.create("a INT")
    t.write("9223372036 a")
    assert t.rows() == [(None,)]


def test_duplicate_column(t):
    t.create("a INT, A INT")
    assert [field["name"] for field in t.fields()] == ["a", "A"]


def test_date_as_nanoseconds(t):
    t.create("a DATE")
    t.fails(
        "DELETE FROM @ WHERE CASE WHEN false THEN TIMESTAMP '2000-01-01' ELSE a END = DATE '2262-04-12'",
        r"Timestamp\(ns\)",
    )


def test_idle_insert_clause(t):
    t.create("a INT, b INT NOT NULL", "(0, 0)")
    t.fails("MERGE INTO @ t USING (SELECT 0 a) s ON true WHEN NOT MATCHED THEN INSERT (a) VALUES (0)", "NOT NULL")


def test_struct_null_count(t):
    t.create("a STRUCT<b: INT, c: INT>")
    t.fails("DELETE FROM @ WHERE a IS NOT NULL", "Cannot infer common argument type")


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


def test_text_bounds_widened(t):
    t.create("a STRING", f"('{'é' * 33}')")
    statistics = t.statistics()
    assert statistics.get("tightBounds", True)
    assert statistics["maxValues"]["a"] == "é" * 31 + "ê"


def test_maximum_omits_nan(t):
    t.create("a DOUBLE", f"(1.0D), ({NAN})")
    assert t.statistics()["maxValues"] == {"a": 1.0}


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


def test_null_struct_bounds(t):
    t.create("a STRUCT<b: INT NOT NULL>", "(NULL)")
    t.fails("SELECT * FROM @", "CANCELLED")


def test_struct_not_null_cast(t):
    t.create("a STRUCT<b: INT NOT NULL> NOT NULL")
    with pytest.raises(Exception, match="Unsupported CAST"):
        t.append([((0,),)], "a STRUCT<b: INT>")
    for other in ["k INT NOT NULL", "k INT DEFAULT 0"]:
        t.create(f"{other}, a STRUCT<b: INT NOT NULL>")
        with pytest.raises(Exception, match="Unsupported CAST"):
            t.append([(1, (0,))], "k INT, a STRUCT<b: INT>")


def test_null_for_nested(t):
    for nested in ["MAP<STRING, STRING>", "ARRAY<INT>", "STRUCT<b: INT>"]:
        t.create(f"a {nested}")
        t.fails("UPDATE @ SET a = NULL", "CANNOT_SAFELY_CAST")


def test_evolution_drops_rules(t):
    for rule in ["DEFAULT 0", "GENERATED ALWAYS AS (a + 1)"]:
        t.create(f"a INT, b INT {rule}")
        assert t.fields()[1]["metadata"]
        t.write("1 a", mergeSchema="true")
        assert not t.fields()[1]["metadata"]


def test_replace_where_unchecked(t):
    t.create("a INT")
    t.write("1 a", "overwrite", replaceWhere="a = 5")
    assert t.rows() == [(1,)]
    t.create("a DOUBLE")
    t.write("1E10D a", "overwrite", replaceWhere="CAST(a AS SMALLINT) = 0")
    assert t.rows() == [(1e10,)]


def test_max_column_id_lowered(t):
    t.create("a INT, b INT", rest="TBLPROPERTIES ('delta.columnMapping.mode' = 'name')")
    t.sql("ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.maxColumnId' = '1')")
    assert t.actions("metaData")[-1]["configuration"]["delta.columnMapping.maxColumnId"] == "1"


def test_column_left_out(t):
    t.create("a INT, b INT NOT NULL")
    with pytest.raises(Exception, match="column not found for INSERT by name"):
        t.write("1 b")


def test_late_time_is_latest(t):
    t.create("a INT", "(1)")
    assert t.spark.read.format("delta").option("timestampAsOf", "2999-01-01 00:00:00").load(str(t.path)).count() == 1


def test_evolution_drops_not_null(t):
    t.create("a INT NOT NULL")
    t.spark.createDataFrame([(1, 2)], "a INT, b INT").createOrReplaceTempView("s")
    t.sql("MERGE WITH SCHEMA EVOLUTION INTO @ t USING s ON false WHEN NOT MATCHED THEN INSERT *")
    assert t.fields()[0]["nullable"]
    t.create("a STRUCT<b: INT NOT NULL>")
    t.append([((1,),)], "a STRUCT<b: INT>", mergeSchema="true")
    assert t.fields()[0]["type"]["fields"][0]["nullable"]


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


def test_duplicate_partition_column(t):
    t.create("a INT, b INT", rest="PARTITIONED BY (a, a)")
    assert t.actions("metaData")[0]["partitionColumns"] == ["a", "a"]


def test_merge_evolves_no_items(t):
    for nested, value in [("ARRAY<{}>", "ARRAY({})"), ("MAP<INT, {}>", "MAP(1, {})")]:
        t.create("a " + nested.format("STRUCT<x: INT>"))
        source = value.format("NAMED_STRUCT('x', 1, 'y', 2)")
        merge = f"MERGE WITH SCHEMA EVOLUTION INTO @ t USING (SELECT {source} a) s ON false"
        t.fails(f"{merge} WHEN NOT MATCHED THEN INSERT *", "CANNOT_SAFELY_CAST")
