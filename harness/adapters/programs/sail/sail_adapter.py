"""Sail, as a Spark Connect server inside this process."""

import pysail
from deltacheck_adapter import Json, serve
from deltacheck_adapter import spark_sql as sql
from deltacheck_adapter.spark_session import SessionAdapter, table_properties
from pysail.spark import SparkConnectServer
from pyspark.errors import AnalysisException, IllegalArgumentException, UnsupportedOperationException
from pyspark.sql import SparkSession

CAPABILITIES = [
    "create", "append", "overwrite", "replace-where", "delete", "update", "merge", "merge-by-source", "time-travel",
    "timestamp-travel", "filtered-read", "repeated-assignment", "timestamp-ntz", "nested-types", "schema-evolution",
    "merge-schema-evolution", "set-properties", "column-mapping", "check-constraints", "generated-columns",
    "default-columns", "deletion-vectors", "in-commit-timestamps", "v2-checkpoints",
]  # fmt: skip


class Sail(SessionAdapter):
    def hello(self, request: Json) -> Json:
        self.server = SparkConnectServer("127.0.0.1", 0)
        self.server.start()
        host, port = self.server.listening_address
        self.spark = SparkSession.builder.remote(f"sc://{host}:{port}").getOrCreate()
        self.spark.conf.set("spark.sql.session.timeZone", "UTC")
        return {"name": "sail", "version": pysail.__version__, "capabilities": CAPABILITIES}

    def begin(self, request: Json) -> None:
        self.run("DROP TABLE IF EXISTS t")

    def read(self, request: Json) -> None:
        self.scan(self.load(request), request)

    def create(self, request: Json) -> None:
        words = [f"({', '.join(map(sql.column, request['columns']))}) USING delta"]
        if request["partition_by"]:
            words.append(f"PARTITIONED BY ({sql.names(request['partition_by'])})")
        if properties := table_properties(request):
            words.append(f"TBLPROPERTIES {sql.properties(properties)}")
        self._register(request, " ".join(words))

    def alter(self, request: Json, change: str) -> None:
        # Other writes go by path, so the catalog's entry is made anew from the files.
        self.run("DROP TABLE IF EXISTS t")
        self._register(request, "USING delta")
        self.run(f"ALTER TABLE t {change}")

    def classify(self, error: BaseException) -> str:
        # A panic in the server cancels the call.
        if "StatusCode.CANCELLED" in str(error) or "panicked" in str(error):
            return "panic"
        if isinstance(error, UnsupportedOperationException):
            return "unsupported"
        return "invalid" if isinstance(error, (AnalysisException, IllegalArgumentException)) else "other"

    def _register(self, request: Json, definition: str) -> None:
        """CREATE and ALTER take no path, only a name."""
        self.run(f"CREATE TABLE t {definition} LOCATION {sql.string(request['table'])}")


if __name__ == "__main__":
    serve(Sail)
