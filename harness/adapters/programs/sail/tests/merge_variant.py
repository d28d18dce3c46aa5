"""The finding `merge-by-path-refuses-variant`, through PySpark's own API. It passes while the bug is there."""

import tempfile

from pysail.spark import SparkConnectServer
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql.types import VariantVal

server = SparkConnectServer("127.0.0.1", 0)
server.start()
spark = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
spark.createDataFrame([(VariantVal.parseJson("42"),)], "a VARIANT").createOrReplaceTempView("s")
merge = "MERGE INTO {} USING s ON false WHEN NOT MATCHED THEN INSERT *"
with tempfile.TemporaryDirectory() as folder:
    spark.sql(f"CREATE TABLE t (a VARIANT) USING delta LOCATION '{folder}'")
    spark.sql(merge.format("t")).collect()
    error = ""
    try:
        spark.sql(merge.format(f"delta.`{folder}`")).collect()
    except PySparkException as raised:
        error = str(raised)
assert "Unsupported CAST from Struct" in error, error
print("By name the MERGE works. By path it fails:", error)
