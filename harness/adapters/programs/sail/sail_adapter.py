"""Sail, as a Spark Connect server inside this process."""

import json
import os
import re
from pathlib import Path
from typing import Any

import pysail
from deltacheck_adapter import Json, serve
from deltacheck_adapter import spark_sql as sql
from deltacheck_adapter.spark_session import SessionAdapter, table_properties
from deltacheck_adapter.stores import CLOUDS
from pysail.spark import SparkConnectServer
from pyspark.errors import AnalysisException, IllegalArgumentException, PySparkException, UnsupportedOperationException
from pyspark.sql import SparkSession

CAPABILITIES = [
    "create", "append", "overwrite", "replace-where", "delete", "update", "merge", "merge-by-source", "time-travel",
    "timestamp-travel", "filtered-read", "repeated-assignment", "timestamp-ntz", "nested-types", "schema-evolution",
    "merge-schema-evolution", "set-properties", "column-mapping", "check-constraints", "generated-columns",
    "default-columns", "deletion-vectors", "in-commit-timestamps", "v2-checkpoints", "races", "variant", "any-name",
    "identity-columns", "type-widening", "unset-properties", "schema-replacement", "mapped-maintenance", "replace-table",
    "alter-fields", "set-default", "write-serializable", "clock", "foreign-files", "common-functions",
    "spark-functions",
]  # fmt: skip

# A new schema must name the partition columns again, and Sail has no call that lists them.
_UNSEEN = "replace the schema of a table whose partitions another engine may have chosen"
_LIMITS = [
    (_UNSEEN, ["replace-schema", "co-writer|after:co-writer", "partitioned|after:replace-table"]),
    ("merge into a table with an identity column", ["merge", "has-identity"]),
]

# With all of these given, it asks nobody for a region or for credentials.
_OF_AN_ACTOR = {
    "AWS_ALLOW_HTTP": "true",
    "AWS_REGION": "us-east-1",
    "AWS_ACCESS_KEY_ID": "deltacheck",
    "AWS_SECRET_ACCESS_KEY": "deltacheck",
    "AWS_EC2_METADATA_DISABLED": "true",
}


class Sail(SessionAdapter):
    # The table's schema, if the catalog has an entry `t` with those columns.
    listed: Any = None

    def hello(self, request: Json) -> Json:
        self.is_actor = bool(request.get("actor_of"))
        # In a file, since the actors of a race need them too.
        self.partition_by = Path(request.get("actor_of") or request["scratch"], "partition_by.json")
        if self.is_actor:
            for name in [name for name in os.environ if name.startswith("AWS_")]:
                del os.environ[name]
            os.environ.update(_OF_AN_ACTOR)
        self.server = SparkConnectServer("127.0.0.1", 0)
        self.server.start()
        host, port = self.server.listening_address
        self.spark = SparkSession.builder.remote(f"sc://{host}:{port}").getOrCreate()
        self.spark.conf.set("spark.sql.session.timeZone", "UTC")
        return {
            "name": "sail",
            "version": pysail.__version__,
            "capabilities": CAPABILITIES,
            "limits": {"steps": [{"cannot": what, "when": {"step": step}} for what, step in _LIMITS]},
            "stores": [*CLOUDS, "hdfs"],
        }

    def respond(self, request: Json) -> Json:
        if "s3_endpoint" in request:
            # Sail reads this when it first meets a bucket, and each race has a new one.
            os.environ["AWS_ENDPOINT_URL"] = request["s3_endpoint"]
            self.begin(request)
        return super().respond(request)

    def begin(self, request: Json) -> None:
        self._unregister()
        if not self.is_actor:
            self.partition_by.write_text("[]")

    def read(self, request: Json) -> None:
        self.scan(self.load(request), request)

    def create(self, request: Json) -> None:
        self._define("CREATE", request)

    def replace_table(self, request: Json) -> None:
        self._define("CREATE OR REPLACE", request)

    def writer(self, request: Json) -> Any:
        writer = super().writer(request)
        if request["schema_mode"] != "overwrite":
            return writer
        return writer.partitionBy(json.loads(self.partition_by.read_text()))

    def alter(self, request: Json, change: str) -> None:
        # Other writes go by path, so they may have left the entry of the CREATE behind. A new one gets no columns,
        # since Sail refuses to register most tables with their own schema.
        if self.listed is None or self.listed != self._schema(request):
            self._unregister()
            self._register("CREATE", request, "USING delta")
        self.run(f"ALTER TABLE t {change}")
        if self.listed is not None:
            self.listed = self._schema(request)

    def classify(self, error: BaseException) -> str:
        # A panic in the server cancels the call.
        if "StatusCode.CANCELLED" in str(error) or "panicked" in str(error):
            return "panic"
        # The number is that of the retries which it had, and an ALTER TABLE has none.
        if re.search(r"(?i)conflict|concurrent|version \d+ already exists|commit transaction: \d+", str(error)):
            return "conflict"
        if isinstance(error, UnsupportedOperationException):
            return "unsupported"
        return "invalid" if isinstance(error, (AnalysisException, IllegalArgumentException)) else "other"

    def _define(self, verb: str, request: Json) -> None:
        words = [f"({', '.join(map(sql.column, request['columns']))}) USING delta"]
        if request["partition_by"]:
            words.append(f"PARTITIONED BY ({sql.names(request['partition_by'])})")
        if properties := table_properties(request):
            words.append(f"TBLPROPERTIES {sql.properties(properties)}")
        self._register(verb, request, " ".join(words))
        self.partition_by.write_text(json.dumps(request["partition_by"]))
        # A read would be one more storage call in a race, where no entry outlasts its request.
        self.listed = None if "s3_endpoint" in request else self._schema(request)

    def _schema(self, request: Json) -> Any:
        """None where Sail cannot read the table, which the next read shows."""
        try:
            return self.spark.read.load(request["table"], "delta").schema
        except PySparkException:
            return None

    def _register(self, verb: str, request: Json, definition: str) -> None:
        """CREATE and ALTER take no path, only a name."""
        self.run(f"{verb} TABLE t {definition} LOCATION {sql.string(request['table'])}")

    def _unregister(self) -> None:
        self.listed = None
        self.run("DROP TABLE IF EXISTS t")


if __name__ == "__main__":
    serve(Sail)
