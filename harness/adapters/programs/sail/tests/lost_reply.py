"""The finding `lost-reply-commits-twice`, through PySpark's own API. It passes while the bug is there."""

import json
import os
from pathlib import Path
from urllib.request import urlopen

from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession

# A bucket on loopback, which stores version 1 and then answers with an error.
helper = (Path(__file__).parents[4] / "export/helpers/flaky_s3.py").read_text()
exec(helper.replace("bool] = {}", f"bool] = {{'t/_delta_log/{1:020}.json': True}}"), {})  # noqa: S102


def added(version):
    with urlopen(f"{os.environ['AWS_ENDPOINT_URL']}/b/t/_delta_log/{version:020}.json") as commit:
        actions = [json.loads(line) for line in commit]
    return [action["add"]["path"] for action in actions if action.get("add", {}).get("dataChange")]


server = SparkConnectServer("127.0.0.1", 0)
server.start()
spark = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
for key in (0, 1):
    spark.createDataFrame([(key,)], "a INT").write.save("s3://b/t", "delta", mode="append")
assert added(1) and added(2) == added(1)
print("Versions 1 and 2 both add", added(1))
