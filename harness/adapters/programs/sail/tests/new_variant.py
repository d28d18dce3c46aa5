"""The finding `new-variant-lacks-its-feature`, through PySpark's own API. It passes while the bug is there."""

import tempfile

from pysail.spark import SparkConnectServer
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

server = SparkConnectServer("127.0.0.1", 0)
server.start()
spark = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
with tempfile.TemporaryDirectory() as folder:
    spark.createDataFrame([(1,)], "k INT").write.save(folder, "delta")
    error = ""
    try:
        spark.sql("SELECT 2 AS k, parse_json('42') AS a").write.save(folder, "delta", mode="append", mergeSchema=True)
    except PySparkException as raised:
        error = str(raised)
assert "please specify: VariantType" in error, error
print("The write fails:", error)
