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
        self.spark.sql("DROP TABLE IF EXISTS t")
        self.spark.sql(f"CREATE TABLE t ({columns}) USING delta {rest} LOCATION '{self.path}'")
        for rows in batches:
            self.sql(f"INSERT INTO t VALUES {rows}")

    def sql(self, statement):
        """`@` is the table by its path."""
        return [tuple(row) for row in self.spark.sql(statement.replace("@", f"delta.`{self.path}`")).collect()]

    def write(self, select, mode="append", **options):
        self.spark.sql(f"SELECT {select}").write.format("delta").mode(mode).options(**options).save(str(self.path))

    def rows(self):
        return sorted(self.sql("SELECT * FROM @"), key=repr)

    def actions(self, kind):
        commits = sorted(self.path.glob("_delta_log/*.json"))
        actions = [json.loads(line) for commit in commits for line in commit.read_text().splitlines()]
        return [action[kind] for action in actions if kind in action]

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


def test_float_partition_too_long(t):
    t.create("a INT, b DOUBLE", rest="PARTITIONED BY (b)")
    t.fails("INSERT INTO t VALUES (0, 1E-300D)", "File name too long")


def test_decimal_from_statistics(t):
    t.create("a DECIMAL(20, 2)", "(90071992547409.93)")
    assert t.rows() == [(Decimal("90071992547409.92"),)]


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
    assert [field["name"] for field in json.loads(t.actions("metaData")[0]["schemaString"])["fields"]] == ["a", "A"]


def test_date_as_nanoseconds(t):
    t.create("a DATE")
    t.fails(
        "DELETE FROM @ WHERE CASE WHEN false THEN TIMESTAMP '2000-01-01' ELSE a END = DATE '2262-04-12'",
        r"Timestamp\(ns\)",
    )


def test_idle_insert_clause(t):
    t.create("a INT, b INT NOT NULL", "(0, 0)")
    t.fails("MERGE INTO @ t USING (SELECT 0 a) s ON true WHEN NOT MATCHED THEN INSERT (a) VALUES (0)", "NOT NULL")


def test_struct_not_null_cast(t):
    t.create("a STRUCT<b: INT NOT NULL> NOT NULL")
    frame = t.spark.createDataFrame([((0,),)], "a STRUCT<b: INT>")
    with pytest.raises(Exception, match="Unsupported CAST"):
        frame.write.format("delta").mode("append").save(str(t.path))


def test_replace_where_struct(t):
    t.create("k INT, a STRUCT<b: STRING>")
    frame = t.spark.createDataFrame([(1, ("x",))], "k INT, a STRUCT<b: STRING>")
    with pytest.raises(Exception, match="same data type"):
        frame.write.format("delta").mode("overwrite").option("replaceWhere", "k = 1").save(str(t.path))


def test_struct_null_count(t):
    t.create("a STRUCT<b: INT, c: INT>")
    t.fails("DELETE FROM @ WHERE a IS NOT NULL", "Cannot infer common argument type")


def test_generated_from_odd_field(t):
    t.create("a STRUCT<`x-y`: INT>, b INT GENERATED ALWAYS AS (a.`x-y`)")
    with pytest.raises(Exception, match="cannot resolve attribute"):
        t.write("NAMED_STRUCT('x-y', 1) a")


@pytest.mark.parametrize("column", ["a INT NOT NULL", "a INT DEFAULT 0"])
def test_new_column_dropped(t, column):
    t.create(column, rest="TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')")
    t.write("1 a, 2 b")
    t.write("3 a, 4 b", mergeSchema="true")
    assert t.rows() == [(1,), (3,)]


def test_checked_capital_letter(t):
    t.create("myValue INT, b INT")
    t.sql("ALTER TABLE t ADD CONSTRAINT c CHECK (b > 0)")
    with pytest.raises(Exception, match="No field named myvalue"):
        t.write("1 myValue, 1 b")


def test_generated_from_keyword(t):
    t.create("a BOOLEAN GENERATED ALWAYS AS (NOT (`select` IN (5, 6))), `select` INT")
    t.write("5 `select`")
    assert t.rows() == [(True, 5)]


def test_null_for_map(t):
    t.create("m MAP<STRING, STRING>")
    t.fails("UPDATE @ SET m = NULL", "CANNOT_SAFELY_CAST")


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
