"""Shows each finding of specs/known/spark.toml through PySpark alone. Each test asserts the wrong behaviour.

Delta's jars must be in SPARK_DIST_CLASSPATH.
"""

import pyarrow.parquet as pq
import pytest
from delta import DeltaTable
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


def test_hive_word_in_file(t):
    t.sql("CREATE TABLE @ (k INT, p STRING) USING delta PARTITIONED BY (p)")
    t.sql("INSERT INTO @ VALUES (1, '__HIVE_DEFAULT_PARTITION__')")
    [file] = t.path.glob("p=*/*.parquet")
    assert pq.ParquetFile(file).read().to_pylist() == [{"k": 1, "p": "__HIVE_DEFAULT_PARTITION__"}]


def test_change_file_under_prefix(t):
    properties = "'delta.enableChangeDataFeed' = 'true', 'delta.randomizeFilePrefixes' = 'true'"
    t.sql(f"CREATE TABLE @ (k INT) USING delta TBLPROPERTIES ({properties})")
    t.sql("INSERT INTO @ VALUES (1)", "UPDATE @ SET k = 2")
    [file] = t.path.rglob("cdc-*.parquet")
    assert "_change_data" not in file.parts
