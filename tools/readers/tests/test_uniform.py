"""The findings of specs/known/spark.toml on tables with UniForm, through PySpark and PyIceberg.

Delta's jars, with its converter for Iceberg, must be in SPARK_DIST_CLASSPATH.
"""

import uuid

import pytest
from pyiceberg.table import StaticTable
from pyspark.sql import SparkSession

UNIFORM = {
    "delta.columnMapping.mode": "name",
    "delta.enableIcebergCompatV2": "true",
    "delta.universalFormat.enabledFormats": "iceberg",
}


@pytest.fixture(scope="module")
def spark():
    settings = {
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.session.timeZone": "UTC",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    return SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()


class Table:
    def __init__(self, spark, folder):
        self.spark, self.folder, self.name = spark, folder, f"t{uuid.uuid4().hex}"

    def create(self, columns, layout="", **more):
        properties = ", ".join(f"'{key}' = '{value}'" for key, value in {**UNIFORM, **more}.items())
        self.sql(
            f"CREATE TABLE @ ({columns}) USING delta {layout} LOCATION '{self.folder}' TBLPROPERTIES ({properties})"
        )

    def sql(self, statement):
        return self.spark.sql(statement.replace("@", self.name))

    def read(self, *where):
        newest = max(self.folder.glob("metadata/*.metadata.json"), key=lambda path: path.stat().st_mtime_ns)
        return StaticTable.from_metadata(str(newest)).scan(*where).to_arrow()


@pytest.fixture
def t(spark, tmp_path):
    return Table(spark, tmp_path / "t")


def test_uniform_timestamp_bound(t):
    t.create("c TIMESTAMP")
    t.sql("INSERT INTO @ VALUES (TIMESTAMP '2024-03-01 17:54:43.981597')")
    assert len(t.read()) == 1
    assert len(t.read("c >= '2024-03-01T17:54:43.981597+00:00'")) == 0


@pytest.mark.parametrize("feature", ["delta.enableChangeDataFeed", "delta.enableRowTracking"])
def test_uniform_with_change_feed_or_row_tracking(t, feature):
    t.create("k INT", **{feature: "true"})
    t.sql("INSERT INTO @ VALUES (1), (2)")
    assert len(t.read()) == 2
    t.sql("UPDATE @ SET k = 3 WHERE k = 1")
    with pytest.raises(ValueError, match="Could not find field with name: col-"):
        t.read()


def test_uniform_deep_struct_is_null(t):
    t.create("shallow ARRAY<STRUCT<k: INT>>, deep ARRAY<ARRAY<STRUCT<k: INT>>>")
    t.sql("INSERT INTO @ VALUES (array(named_struct('k', 5)), array(array(named_struct('k', 5))))")
    assert t.read().to_pylist() == [{"shallow": [{"k": 5}], "deep": [[{"k": None}]]}]


def test_uniform_replace_where(t):
    t.create("p INT, k INT", "PARTITIONED BY (p)")
    rows = t.sql("SELECT 1 AS p, 2 AS k, 3 AS x")
    rows.write.saveAsTable(t.name, "delta", "overwrite", "p", overwriteSchema="true")
    with pytest.raises(Exception, match="Corrupted table metadata"):
        rows.write.saveAsTable(t.name, "delta", "overwrite", replaceWhere="p = 1")


def test_uniform_refuses_decimal_partition(t):
    with pytest.raises(Exception, match="does not support the data type decimal"):
        t.create("k INT, p DECIMAL(10, 0)", "PARTITIONED BY (p)")
