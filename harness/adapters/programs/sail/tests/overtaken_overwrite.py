"""The finding `checkpoint-overtakes-write`, through PySpark's own API. It passes while the bug is there."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

server = SparkConnectServer("127.0.0.1", 0)
server.start()
spark = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
    table, begun, overtaken = f"{folder}/t", Path(folder, "begun"), Path(folder, "overtaken")
    spark.sql(f"CREATE TABLE t (a INT) USING delta LOCATION '{table}' TBLPROPERTIES ('delta.checkpointInterval' = '3')")
    for _ in range(2):
        spark.sql("INSERT INTO t VALUES (0)").collect()

    @udf("int")
    def held(value):
        begun.touch()
        while not overtaken.exists():
            time.sleep(0.05)
        return value

    overwrite = pool.submit(spark.range(1).select(held("id").alias("a")).write.save, table, "delta", mode="overwrite")
    try:
        while not begun.exists() and not overwrite.done():
            time.sleep(0.05)
        spark.sql("INSERT INTO t VALUES (1)").collect()
    finally:
        overtaken.touch()
    error = str(overwrite.exception())
assert "Missing commit file" in error, error
print("The overwrite fails:", error)
