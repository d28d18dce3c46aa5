"""The findings about an overwrite that another write overtakes, through PySpark's own API.

It passes while the bugs are there.
"""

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


def overtaken(name, earlier_inserts, mode):
    """The error or the rows after an overwrite with 0, which waits for a write of 1 in `mode`."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        table, begun, passed = f"{folder}/t", Path(folder, "begun"), Path(folder, "passed")
        interval = "TBLPROPERTIES ('delta.checkpointInterval' = '3')"
        spark.sql(f"CREATE TABLE {name} (a INT) USING delta LOCATION '{table}' {interval}")
        for _ in range(earlier_inserts):
            spark.sql(f"INSERT INTO {name} VALUES (2)").collect()

        @udf("int")
        def held(value):
            begun.touch()
            while not passed.exists():
                time.sleep(0.05)
            return value

        slow = pool.submit(spark.range(1).select(held("id").alias("a")).write.save, table, "delta", mode="overwrite")
        try:
            while not begun.exists() and not slow.done():
                time.sleep(0.05)
            spark.createDataFrame([(1,)], "a INT").write.save(table, "delta", mode=mode)
        finally:
            passed.touch()
        return slow.exception() or sorted(row.a for row in spark.read.load(table, "delta").collect())


assert "Missing commit file" in str(overtaken("checkpoint_overtakes_write", 2, "append"))
assert overtaken("first_overwrites_both_survive", 0, "overwrite") == [0, 1]
assert overtaken("overwrite_spares_append", 0, "append") == [0, 1]
print("A checkpoint fails the overwrite. On an empty table, it keeps the rows of the other write.")
