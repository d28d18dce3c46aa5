"""Starts one local JVM, set up for many small statements."""

import os
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

_JVM_FLAGS = [
    # Flags that a JVM lacks on some system must not stop it.
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:ReservedCodeCacheSize=512m",
    "-XX:+UseSerialGC",
    "-Xms2g",
    "-Xmn1g",
    "-XX:MetaspaceSize=512m",
    "-XX:+UseTransparentHugePages",
    "-XX:-UsePerfData",
    "-Duser.timezone=UTC",
]

_SETTINGS = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    # `${...}` in a value stays text.
    "spark.sql.variable.substitute": "false",
    # A request reaches Delta as it stands. By default it ignores any RETAIN but 0, and refuses others' properties.
    "spark.databricks.delta.vacuum.retentionWindowIgnore.enabled": "false",
    "spark.databricks.delta.allowArbitraryProperties.enabled": "true",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "2g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # Hadoop's own checksum files would go stale when a table is aged, or written by another engine.
    "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "spark.hadoop.fs.AbstractFileSystem.file.impl": "org.apache.hadoop.fs.local.RawLocalFs",
    # Only Hadoop's list of defaults has this one.
    "spark.hadoop.fs.AbstractFileSystem.hdfs.impl": "org.apache.hadoop.fs.Hdfs",
    # The tasks of an actor that waits at the gate must leave room for those of the others.
    "spark.master": "local[64]",
    "spark.default.parallelism": "1",
    "spark.sql.shuffle.partitions": "1",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "1",
    # Work that pays off only on many rows.
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.subexpressionElimination.enabled": "false",
    "spark.sql.lightweightPlanChangeValidation": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.databricks.delta.merge.materializeSource": "none",
    "spark.broadcast.compress": "false",
    "spark.broadcast.checksum": "false",
    "spark.shuffle.compress": "false",
    "spark.shuffle.checksum.enabled": "false",
    "spark.buffer.pageSize": "256k",
    # Records that only the UI would show.
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.ui.retainedExecutions": "1",
    "spark.ui.retainedJobs": "1",
    "spark.ui.retainedStages": "1",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.sql.dataFrameQueryContext.enabled": "false",
}


def start(scratch: str, classpath: str, more_settings: dict[str, str]) -> Any:
    # After Spark's own jars, which Delta's older copies of them must not hide.
    os.environ["SPARK_DIST_CLASSPATH"] = classpath
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["SPARK_LOCAL_DIRS"] = scratch
    os.environ["SPARK_CONF_DIR"] = _write_conf(Path(scratch, "conf"))
    settings = {**_SETTINGS, **more_settings, "spark.driver.extraJavaOptions": " ".join(_JVM_FLAGS)}
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    # Each refused statement would log its stack. The reply carries the error.
    spark.sparkContext.setLogLevel("OFF")
    # Or else each job walks the stack to learn its own name.
    for form in ("short", "long"):
        spark.sparkContext.setLocalProperty(f"callSite.{form}", "deltacheck")
    return spark


def _write_conf(folder: Path) -> str:
    """Hides Hadoop's lists of defaults. Its code has the same ones, and every scan would compress each in turn."""
    folder.mkdir(exist_ok=True)
    for part in ("core", "hdfs", "hdfs-rbf", "mapred", "yarn"):
        (folder / f"{part}-default.xml").write_text("<configuration/>")
    return str(folder)
