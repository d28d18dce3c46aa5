"""The findings `identity-repeats-without-statistics` and `high-water-mark-from-statistics`, through PySpark's own API.

It passes while the bug is there.
"""

import tempfile
from pathlib import Path

from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession

server = SparkConnectServer("127.0.0.1", 0)
server.start()
spark = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
for width, drawn in ((31, [1, 2]), (32, [1, 1])):
    columns = ", ".join(f"c{place} INT" for place in range(width))
    with tempfile.TemporaryDirectory() as folder:
        identity = "i BIGINT GENERATED ALWAYS AS IDENTITY"
        spark.sql(f"CREATE TABLE t{width} ({columns}, {identity}) USING delta LOCATION '{folder}'")
        for _ in range(2):
            spark.createDataFrame([(0,) * width], columns).write.save(folder, "delta", mode="append")
        assert sorted(row.i for row in spark.read.load(folder, "delta").collect()) == drawn
        has_mark = any("highWaterMark" in commit.read_text() for commit in Path(folder).glob("_delta_log/*.json"))
        assert has_mark == (width == 31)
print("As the 33rd column, the identity is 1 in both rows, and has no high-water mark.")
