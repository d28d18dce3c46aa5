"""The functions of an exported script that call Delta Spark. Each import has a line of its own."""

import functools
import os
import tempfile
from typing import Any

from delta import DeltaTable
from delta import configure_spark_with_delta_pip
from export_common import expect_rows, expect_schema, latest_version, schema_json
from pyspark.sql import SparkSession
from pyspark.sql.functions import lit
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType


@functools.cache
def spark() -> Any:
    settings = {
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.variable.substitute": "false",
        "spark.sql.warehouse.dir": tempfile.gettempdir(),
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        # These only make a few rows quick.
        "spark.sql.shuffle.partitions": "1",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_DIST_CLASSPATH=os.environ.get("DELTA_JARS", ""))
    builder = SparkSession.builder.master("local[1]").config(map=settings)
    return (builder if "DELTA_JARS" in os.environ else configure_spark_with_delta_pip(builder)).getOrCreate()


def create(path: str, columns: list[Any], partitions: list[str], clusters: list[str], properties: Any) -> None:
    builder = DeltaTable.create(spark()).location(path).addColumns(StructType.fromJson(schema_json(columns)))
    builder = builder.partitionedBy(partitions) if partitions else builder
    quoted = ["`" + name.replace("`", "``") + "`" for name in clusters]
    builder = builder.clusterBy(quoted) if clusters else builder
    for key, value in properties.items():
        builder = builder.property(key, value)
    builder.execute()


def frame(rows: Any) -> Any:
    schema = from_arrow_schema(rows.schema, prefer_timestamp_ntz=True)
    if len(rows):
        return spark().createDataFrame(rows, schema)
    return spark().range(0).select([lit(None).cast(field.dataType).alias(field.name) for field in schema])


def save(path: str, rows: Any, mode: str, **options: Any) -> None:
    frame(rows).write.format("delta").mode(mode).options(**options).save(path)


def sql(path: str, statement: str, settings: Any = (), source: Any = None) -> list[Any]:
    if source is not None:
        frame(source).createOrReplaceTempView("source")
    for key in settings:
        spark().conf.set(f"spark.databricks.delta.{key}", settings[key])
    try:
        return list(spark().sql(statement.replace("{t}", f"delta.`{path.replace('`', '``')}`", 1)).collect())
    finally:
        for key in settings:
            spark().conf.unset(f"spark.databricks.delta.{key}")


def on_log(path: str, method: str) -> None:
    """Delta Spark has no public call for these, so the defaults of their Scala arguments must be fetched."""
    log = spark()._jvm.org.apache.spark.sql.delta.DeltaLog.forTable(spark()._jsparkSession, path)

    def call(name: str, *given: Any) -> Any:
        defaults = [f"{name}$default${place}" for place in range(len(given) + 1, 10)]
        return getattr(log, name)(*given, *(getattr(log, each)() for each in defaults if each in dir(log)))

    call(method, call("update"))


def load(path: str, **options: Any) -> Any:
    spark()._jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()
    return spark().read.format("delta").options(**options).load(path)


def rows_of(result: Any) -> list[Any]:
    return list(result.toArrow().to_pylist())


def expect_table(path: str, columns: list[Any], *choices: list[Any]) -> bool:
    table = load(path)
    expect_schema(table.schema.jsonValue(), columns)
    return expect_rows(rows_of(table), columns, *choices)


def expect_whole_history(path: str) -> None:
    versions = [commit.version for commit in sql(path, "DESCRIBE HISTORY {t}")]
    assert versions == list(range(latest_version(path), -1, -1)), f"the history has the versions {versions}"
