"""The finding `mapping-switched-on-without-ids`, through PySpark's own API. It passes while the bug is there."""

import tempfile
from pathlib import Path

from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession

server = SparkConnectServer("127.0.0.1", 0)
server.start()
spark = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
for mode in ("name", "id"):
    with tempfile.TemporaryDirectory() as folder:
        spark.sql(f"CREATE TABLE by_{mode} (a INT) USING delta LOCATION '{folder}'")
        spark.sql(f"ALTER TABLE by_{mode} SET TBLPROPERTIES ('delta.columnMapping.mode' = '{mode}')")
        commit = Path(folder, f"_delta_log/{1:020}.json").read_text()
    assert f'"delta.columnMapping.mode":"{mode}"' in commit
    assert "schemaString" in commit and "physicalName" not in commit and "columnMapping.id" not in commit
print("Column mapping is on, and the column has no id and no physical name.")
