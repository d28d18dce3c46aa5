"""Shows through PySpark alone what no exported script shows of specs/known/spark.toml. Each asserts the wrong behaviour.

Delta's jars must be in SPARK_DIST_CLASSPATH.
"""

import json
import shutil
import tempfile
from datetime import datetime, timezone
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import SparkSession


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


def test_zero_byte_in_partition(t):
    t.sql("CREATE TABLE @ (k INT, p BINARY) USING delta PARTITIONED BY (p)")
    with pytest.raises(Exception, match="Mkdirs failed|Invalid file path"):
        t.sql("INSERT INTO @ VALUES (1, X'00')")


def test_zero_byte_in_partition_from_another_column(t):
    t.sql("CREATE TABLE @ (b BINARY, p BINARY) USING delta PARTITIONED BY (p)", "INSERT INTO @ VALUES (X'00', NULL)")
    with pytest.raises(Exception, match="Mkdirs failed|Invalid file path"):
        t.sql("UPDATE @ SET p = b")


def test_filter_in_calendar_gap_after_convert(t):
    t.path.mkdir()
    pq.write_table(pa.table({"s": [datetime(1582, 10, 10, tzinfo=timezone.utc)]}), t.path / "a.parquet")
    t.sql(f"CONVERT TO DELTA parquet.`{t.path}`")
    assert t.sql("SELECT s = TIMESTAMP '1582-10-10 00:00:00Z' FROM @") == [(True,)]
    assert t.sql("SELECT 1 FROM @ WHERE s = TIMESTAMP '1582-10-10 00:00:00Z'") == []


def test_backtick_in_z_order(t):
    t.sql("CREATE TABLE @ (`a``b` INT) USING delta", "INSERT INTO @ VALUES (1)")
    with pytest.raises(Exception, match="INVALID_ATTRIBUTE_NAME_SYNTAX"):
        t.sql("OPTIMIZE @ ZORDER BY (`a``b`)")


def test_hive_word_in_file(t):
    t.sql("CREATE TABLE @ (k INT, p STRING) USING delta PARTITIONED BY (p)")
    t.sql("INSERT INTO @ VALUES (1, '__HIVE_DEFAULT_PARTITION__')")
    [file] = t.path.glob("p=*/*.parquet")
    assert pq.ParquetFile(file).read().to_pylist() == [{"k": 1, "p": "__HIVE_DEFAULT_PARTITION__"}]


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


def test_purge_skips_clustered_files(t):
    t.sql(
        "CREATE TABLE @ (a INT) USING delta CLUSTER BY (a) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')",
        "INSERT INTO @ VALUES (1), (2)",
        "OPTIMIZE @",
        "DELETE FROM @ WHERE a = 1",
        "REORG TABLE @ APPLY (PURGE)",
    )
    [(live,)] = t.sql("SELECT _metadata.file_name FROM @")
    assert sorted(pq.read_table(t.path / live)["a"].to_pylist()) == [1, 2]


def test_clustering_column_loses_statistics(t):
    t.sql("CREATE TABLE @ (a INT, b INT) USING delta CLUSTER BY (a)")
    t.sql("ALTER TABLE @ SET TBLPROPERTIES ('delta.dataSkippingStatsColumns' = 'b')", "INSERT INTO @ VALUES (1, 2)")
    actions = map(json.loads, (t.path / f"_delta_log/{2:020}.json").read_text().splitlines())
    [stats] = [json.loads(action["add"]["stats"]) for action in actions if "add" in action]
    assert stats["minValues"] == {"b": 2}
