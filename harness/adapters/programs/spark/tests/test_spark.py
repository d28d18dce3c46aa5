"""Shows each finding of specs/known/spark.toml through PySpark alone. Each test asserts the wrong behaviour.

Delta's jars must be in SPARK_DIST_CLASSPATH.
"""

import shutil
import tempfile
from datetime import datetime, timezone
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from delta import DeltaTable
from delta.tables import IdentityGenerator
from pyspark.sql import SparkSession
from pyspark.sql.types import LongType, StructField


@pytest.fixture(scope="module")
def spark():
    settings = {
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    return SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()


class Table:
    def __init__(self, spark, path):
        self.spark, self.path = spark, path

    def sql(self, *statements):
        """The rows of the last. `@` is the table."""
        for statement in statements:
            rows = self.spark.sql(statement.replace("@", f"delta.`{self.path}`")).collect()
        return [tuple(row) for row in rows]

    def copy(self):
        """One that Spark has not cached, and whose files have no checksums, so that they can be edited."""
        path = Path(tempfile.mkdtemp(dir=self.path.parent))
        shutil.copytree(self.path, path, ignore=shutil.ignore_patterns("*.crc"), dirs_exist_ok=True)
        return Table(self.spark, path)


@pytest.fixture
def t(spark, tmp_path):
    return Table(spark, tmp_path / "t")


def test_between_in_generated_column(t):
    def create(expression):
        builder = DeltaTable.create(t.spark).location(str(t.path)).addColumn("a", "INT")
        builder.addColumn("b", "BOOLEAN", generatedAlwaysAs=expression).execute()

    with pytest.raises(Exception, match="cannot be used in a generated column"):
        create("a BETWEEN 0 AND 1")
    create("a >= 0 AND a <= 1")


def test_hive_word_is_null(t):
    t.sql("CREATE TABLE @ (k INT, p STRING) USING delta PARTITIONED BY (p)")
    assert t.sql("INSERT INTO @ VALUES (1, '__HIVE_DEFAULT_PARTITION__')", "SELECT * FROM @") == [(1, None)]


def test_restore_append_only(t):
    t.sql("CREATE TABLE @ (k INT) USING delta TBLPROPERTIES ('delta.appendOnly' = 'true')", "INSERT INTO @ VALUES (1)")
    assert t.sql("RESTORE TABLE @ TO VERSION AS OF 0", "SELECT * FROM @") == []


def test_overwrite_drops_clustering(t):
    def clustering():
        return DeltaTable.forPath(t.spark, str(t.path)).detail().first().clusteringColumns

    t.sql("CREATE TABLE @ (a INT, b INT) USING delta CLUSTER BY (a)")
    assert clustering() == ["a"]
    t.sql("INSERT OVERWRITE @ VALUES (1, 1)")
    assert clustering() == []


def test_zero_byte_in_partition(t):
    t.sql("CREATE TABLE @ (k INT, p BINARY) USING delta PARTITIONED BY (p)")
    with pytest.raises(Exception, match="Mkdirs failed|Invalid file path"):
        t.sql("INSERT INTO @ VALUES (1, X'00')")


def test_zero_byte_in_partition_from_another_column(t):
    t.sql("CREATE TABLE @ (b BINARY, p BINARY) USING delta PARTITIONED BY (p)", "INSERT INTO @ VALUES (X'00', NULL)")
    with pytest.raises(Exception, match="Mkdirs failed|Invalid file path"):
        t.sql("UPDATE @ SET p = b")


def test_invariant_of_not_null(t):
    invariant = {"delta.invariants": '{"expression": {"expression": "a > 0"}}'}
    column = StructField("a", LongType(), nullable=False, metadata=invariant)
    DeltaTable.create(t.spark).location(str(t.path)).addColumns([column]).execute()
    assert t.sql("INSERT INTO @ VALUES (0)", "SELECT * FROM @") == [(0,)]
    t.sql("ALTER TABLE @ ALTER COLUMN a DROP NOT NULL")
    with pytest.raises(Exception, match="violated"):
        t.sql("INSERT INTO @ VALUES (0)")


def test_widened_float_statistics(t):
    t.sql("CREATE TABLE @ (f FLOAT) USING delta TBLPROPERTIES ('delta.enableTypeWidening' = 'true')")
    t.sql("INSERT INTO @ VALUES (0.1F)", "ALTER TABLE @ ALTER COLUMN f TYPE DOUBLE")
    assert t.sql("SELECT f > 0.1D FROM @") == [(True,)]
    assert t.sql("SELECT * FROM @ WHERE f > 0.1D") == []


def test_filter_in_calendar_gap(t):
    t.sql("CREATE TABLE @ (d DATE) USING delta", "INSERT INTO @ VALUES (DATE '1582-10-10')")
    assert t.sql("SELECT d = DATE '1582-10-10' FROM @") == [(True,)]
    assert t.sql("SELECT 1 FROM @ WHERE d = DATE '1582-10-10'") == []


def test_filter_in_calendar_gap_after_convert(t):
    t.path.mkdir()
    pq.write_table(pa.table({"s": [datetime(1582, 10, 10, tzinfo=timezone.utc)]}), t.path / "a.parquet")
    t.sql(f"CONVERT TO DELTA parquet.`{t.path}`")
    assert t.sql("SELECT s = TIMESTAMP '1582-10-10 00:00:00Z' FROM @") == [(True,)]
    assert t.sql("SELECT 1 FROM @ WHERE s = TIMESTAMP '1582-10-10 00:00:00Z'") == []


def test_feed_in_calendar_gap(t):
    t.sql("CREATE TABLE @ (d DATE) USING delta TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')")
    t.sql("INSERT INTO @ VALUES (DATE '1582-10-10')")
    assert t.sql("SELECT string(d) FROM @") == [("1582-10-10",)]
    assert t.sql("SELECT string(d) FROM table_changes('@', 1)") == [("1582-10-15",)]


@pytest.mark.parametrize("name", ["`p.q`", "`p``q`"])
def test_merge_partition_name(t, name):
    t.sql(f"CREATE TABLE @ (k INT, {name} INT) USING delta PARTITIONED BY ({name})")
    with pytest.raises(Exception, match="UNRESOLVED_COLUMN|INVALID_ATTRIBUTE_NAME_SYNTAX"):
        t.sql("MERGE INTO @ t USING (SELECT 1 k) s ON t.k = s.k WHEN NOT MATCHED THEN INSERT (k) VALUES (s.k)")


def test_backtick_under_star(t):
    merge = "MERGE INTO @ t USING (SELECT 1 `a``b`) s ON false WHEN NOT MATCHED THEN INSERT "
    t.sql("CREATE TABLE @ (`a``b` INT) USING delta", merge + "(`a``b`) VALUES (s.`a``b`)")
    with pytest.raises(Exception, match="INVALID_ATTRIBUTE_NAME_SYNTAX"):
        t.sql(merge + "*")


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE @ SET k = 2",
        "MERGE INTO @ t USING (SELECT 1 k) s ON t.k = s.k WHEN MATCHED THEN UPDATE SET k = 2",
        "INSERT INTO @ REPLACE WHERE k = 1 VALUES (1, 2)",
    ],
)
def test_backtick_in_change_file(t, statement):
    t.sql("CREATE TABLE @ (k INT, `a``b` INT) USING delta TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')")
    t.sql("INSERT INTO @ VALUES (1, 1)")
    with pytest.raises(Exception, match="attribute name: packed"):
        t.sql(statement)


def test_backtick_in_z_order(t):
    t.sql("CREATE TABLE @ (`a``b` INT) USING delta", "INSERT INTO @ VALUES (1)")
    with pytest.raises(Exception, match="INVALID_ATTRIBUTE_NAME_SYNTAX"):
        t.sql("OPTIMIZE @ ZORDER BY (`a``b`)")


def test_float_literal_in_constraint(t):
    t.sql("CREATE TABLE @ (f FLOAT) USING delta", "SELECT * FROM @ WHERE f > 1.5F")
    with pytest.raises(Exception, match="Syntax error at or near '5F'"):
        t.sql("ALTER TABLE @ ADD CONSTRAINT c CHECK (f > 1.5F)")


def test_replace_where_between(t):
    t.sql("CREATE TABLE @ (k INT, p INT) USING delta PARTITIONED BY (p)")
    writer = t.spark.sql("SELECT 1 k, 1 p").write.format("delta").mode("overwrite")
    writer.option("replaceWhere", "p >= 0 AND p <= 1").save(str(t.path))
    with pytest.raises(Exception, match="Invalid call to nullable on unresolved object"):
        writer.option("replaceWhere", "p BETWEEN 0 AND 1").save(str(t.path))


def test_replace_where_fills_only_identity(t):
    builder = DeltaTable.create(t.spark).location(str(t.path)).property("delta.enableChangeDataFeed", "true")
    builder = builder.addColumn("k", "INT").addColumn("g", "INT", generatedAlwaysAs="k + 1")
    builder.addColumn("i", LongType(), generatedAlwaysAs=IdentityGenerator()).execute()
    writer = t.spark.sql("SELECT 1 k").write.format("delta").mode("overwrite").option("replaceWhere", "k = 1")
    # The first has no row to replace, and so writes no change file.
    writer.save(str(t.path))
    with pytest.raises(Exception, match="`g` cannot be resolved"):
        writer.save(str(t.path))


def test_hive_word_in_file(t):
    t.sql("CREATE TABLE @ (k INT, p STRING) USING delta PARTITIONED BY (p)")
    t.sql("INSERT INTO @ VALUES (1, '__HIVE_DEFAULT_PARTITION__')")
    [file] = t.path.glob("p=*/*.parquet")
    assert pq.ParquetFile(file).read().to_pylist() == [{"k": 1, "p": "__HIVE_DEFAULT_PARTITION__"}]


def test_narrower_integer_in_file(t):
    t.sql("CREATE TABLE @ (k INT) USING delta")
    t.spark.sql("SELECT 1S k").write.format("delta").mode("append").save(str(t.path))
    [file] = t.path.glob("*.parquet")
    assert pq.read_schema(file).field("k").type == pa.int16()


@pytest.mark.parametrize("cause", ["'delta.randomizeFilePrefixes' = 'true'", "'delta.columnMapping.mode' = 'name'"])
def test_change_file_under_prefix(t, cause):
    properties = f"'delta.enableChangeDataFeed' = 'true', {cause}"
    t.sql(f"CREATE TABLE @ (k INT) USING delta TBLPROPERTIES ({properties})")
    t.sql("INSERT INTO @ VALUES (1)", "UPDATE @ SET k = 2")
    [file] = t.path.rglob("cdc-*.parquet")
    assert "_change_data" not in file.parts


def test_empty_partition_value(t):
    t.sql("CREATE TABLE @ (k INT, p STRING) USING delta PARTITIONED BY (p)", "INSERT INTO @ VALUES (1, NULL)")
    copy = t.copy()
    commit = copy.path / "_delta_log" / f"{1:020}.json"
    commit.write_text(commit.read_text().replace('{"p":null}', '{"p":""}'))
    assert t.sql("SELECT p FROM @") == [(None,)]
    assert copy.sql("SELECT p FROM @") == [("",)]


def test_checkpoint_without_add_column(t):
    t.sql("CREATE TABLE @ (k INT) USING delta", "ALTER TABLE @ SET TBLPROPERTIES ('delta.checkpointInterval' = '1')")

    def without(*columns):
        copy = t.copy()
        [checkpoint] = copy.path.glob("_delta_log/*.checkpoint.parquet")
        rows = pq.read_table(checkpoint)
        assert rows["add"].null_count == len(rows)
        # Spark would take the schema from its own note in the footer.
        pq.write_table(rows.drop_columns(list(columns)).replace_schema_metadata(), checkpoint)
        (checkpoint.parent / "_last_checkpoint").unlink()
        return copy

    assert without().sql("SELECT * FROM @") == []
    with pytest.raises(Exception, match="FIELD_NOT_FOUND"):
        without("add").sql("SELECT * FROM @")


def test_feed_starts_late(t):
    properties = "'delta.enableChangeDataFeed' = 'true', 'delta.checkpointInterval' = '2'"
    t.sql(f"CREATE TABLE @ (k INT) USING delta TBLPROPERTIES ({properties})")
    t.sql("INSERT INTO @ VALUES (1)", "INSERT INTO @ VALUES (2)")
    cleaned = t.copy()
    for version in (0, 1):
        (cleaned.path / "_delta_log" / f"{version:020}.json").unlink()
    feed = "SELECT k FROM table_changes('@', '2000-01-01 00:00:00') ORDER BY k"
    assert t.sql(feed) == [(1,), (2,)]
    assert cleaned.sql(feed) == [(2,)]
