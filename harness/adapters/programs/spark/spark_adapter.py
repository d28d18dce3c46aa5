"""Delta Spark."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import actors
import pyarrow as pa
import session
from delta import DeltaTable
from deltacheck_adapter import Json, serve
from deltacheck_adapter import spark_sql as sql
from deltacheck_adapter.arrow import write_rows
from deltacheck_adapter.spark_session import SessionAdapter, table_properties, timestamp
from pyspark.errors import PySparkException
from pyspark.sql.types import StructField

CAPABILITIES = [
    "create", "append", "overwrite", "replace-where", "delete", "update", "merge", "merge-by-source", "optimize",
    "optimize-any-filter", "z-order", "vacuum-full", "vacuum-lite", "checkpoint", "clean-log", "restore",
    "time-travel", "timestamp-travel", "filtered-read", "change-data", "change-feed", "history", "stream",
    "repeated-assignment", "transactions", "timestamp-ntz", "nested-types", "variant", "schema-evolution",
    "merge-schema-evolution", "schema-replacement", "add-columns", "rename-column", "drop-column", "move-column",
    "drop-not-null", "set-properties", "unset-properties", "type-widening", "column-mapping", "mapped-maintenance",
    "check-constraints", "drop-constraint", "invariants", "generated-columns", "default-columns",
    "identity-columns", "deletion-vectors", "row-tracking", "clustering", "in-commit-timestamps", "v2-checkpoints",
    "clock", "foreign-files", "convert", "shallow-clone", "common-functions", "spark-functions", "replace-table",
    "alter-fields", "set-default", "drop-feature", "purge", "recluster",
]  # fmt: skip


class Spark(SessionAdapter):
    # In the process of an actor, the scratch folder of the first.
    actor_of: str | None = None
    # The table that the catalog has as `t`. UniForm converts only the writes that name a table there.
    named: str | None = None

    def respond(self, request: Json) -> Json:
        if self.actor_of is None:
            return super().respond(request)
        return actors.pass_on(self.actor_of, request) if "s3_endpoint" in request else {"ok": {}}

    def hello(self, request: Json) -> Json:
        self.actor_of = request.get("actor_of")
        if self.actor_of is not None:
            return {"name": "spark", "version": "actor", "capabilities": []}
        scratch, jars = request["scratch"], os.environ.get("DELTACHECK_CLASSPATH", "")
        store = actors.compile_store(scratch, jars)
        self._use(session.start(scratch, os.pathsep.join(filter(None, [jars, store])), actors.SETTINGS))
        actors.host(scratch, self._new_actor)
        version = self.spark._jvm.io.delta.package.VERSION()
        capabilities = CAPABILITIES + ["races"] * bool(store) + ["uniform"] * ("delta-iceberg" in jars)
        return {
            "name": "spark",
            "version": version,
            "dependencies": {"java": self.spark._jvm.java.lang.System.getProperty("java.version")},
            "capabilities": capabilities,
            "costly_reads": True,
            "stores": ["hdfs"],
        }

    def _use(self, spark: Any) -> None:
        self.spark = spark
        self.logs = spark._jvm.org.apache.spark.sql.delta.DeltaLog

    def _new_actor(self) -> Callable[[Json], Json]:
        actor = Spark()
        actor._use(self.spark.newSession())
        return actor.respond

    def table(self, request: Json) -> str:
        return "t" if request["table"] == self.named else super().table(request)

    def finish(self, writer: Any, request: Json) -> None:
        if request["table"] == self.named:
            writer.saveAsTable("t")
        else:
            super().finish(writer, request)

    def begin(self, request: Json) -> None:
        if self.named is not None:
            # DROP TABLE would look for the files, which are gone.
            self.spark._jsparkSession.sessionState().catalog().reset()
            self.named = None
        self.logs.clearCache()

    def refresh(self, request: Json) -> None:
        self.logs.clearCache()

    def read(self, request: Json) -> Json:
        frame = self.load(request)
        snapshot = _scanned(self.scan(frame, request)._jdf.queryExecution())
        metadata = _metadata(snapshot)
        return {
            "version": snapshot.version(),
            "table_id": metadata["id"],
            "schema": json.loads(metadata["schemaString"]),
            "partition_by": metadata["partitionColumns"],
            "properties": metadata["configuration"],
        }

    def changes(self, request: Json) -> None:
        reader = self.spark.read.format("delta").option("readChangeFeed", "true")
        for end, option in (("from", "starting"), ("to", "ending")):
            if request[end] is not None:
                reader = reader.option(f"{option}Version", request[end])
            if request[f"{end}_time"] is not None:
                reader = reader.option(f"{option}Timestamp", timestamp(request[f"{end}_time"]))
        self.answer(request, reader.load(request["table"]))

    def stream(self, request: Json) -> None:
        batches: list[Any] = []
        source = self.spark.readStream.format("delta").load(request["table"])
        sink = source.writeStream.foreachBatch(lambda batch, _: batches.extend(batch._collect_as_arrow()))
        sink.trigger(availableNow=True).option("checkpointLocation", request["checkpoint"]).start().awaitTermination()
        _write_batches(request, batches)

    def answer(self, request: Json, frame: Any) -> None:
        # `toArrow` casts the batches, which fails on a NULL variant, or a NULL struct with a NOT NULL field.
        _write_batches(request, frame._collect_as_arrow())

    def history(self, request: Json) -> Json:
        commits = self.spark.sql(f"DESCRIBE HISTORY {self.table(request)}")
        commits = commits.selectExpr("version", "unix_millis(timestamp) AS time", "operation")
        return {"commits": [commit.asDict() for commit in commits.collect()]}

    def create(self, request: Json) -> None:
        self._define(DeltaTable.create(self.spark), request)

    def replace_table(self, request: Json) -> None:
        self._define(DeltaTable.replace(self.spark), request)

    def _define(self, builder: Any, request: Json) -> None:
        builder = builder.location(request["table"])
        is_named = "delta.universalFormat.enabledFormats" in request["properties"] or request["table"] == self.named
        if is_named:
            builder = builder.tableName("t")
        builder = builder.addColumns([_field(column) for column in request["columns"]])
        if request["partition_by"]:
            builder = builder.partitionedBy(request["partition_by"])
        if request["cluster_by"]:
            # Unlike `partitionedBy`, this parses its names.
            builder = builder.clusterBy([sql.name(column) for column in request["cluster_by"]])
        for key, value in table_properties(request).items():
            builder = builder.property(key, value)
        builder.execute()
        if is_named:
            self.named = request["table"]

    def convert(self, request: Json) -> None:
        columns = ", ".join(map(sql.column, request["partition_by"]))
        self.run(
            f"CONVERT TO DELTA parquet.{sql.name(request['table'])}"
            + (f" PARTITIONED BY ({columns})" if columns else "")
        )

    def clone(self, request: Json) -> None:
        self.run(f"CREATE TABLE delta.{sql.name(request['target'])} SHALLOW CLONE {self.table(request)}")

    def writer(self, request: Json) -> Any:
        writer = super().writer(request)
        if request["schema_mode"] != "overwrite":
            return writer
        # A new schema has no partitions, unless they are named again.
        _, snapshot = self._latest(request)
        return writer.partitionBy(_metadata(snapshot)["partitionColumns"])

    def merge(self, request: Json) -> Json:
        transaction = request["transaction"]
        settings = (
            {"write.txnAppId": transaction["app_id"], "write.txnVersion": transaction["version"]} if transaction else {}
        )
        with self._settings(settings):
            return super().merge(request)

    def optimize(self, request: Json) -> Json:
        z_order = f" ZORDER BY ({sql.names(request['z_order'])})" if request["z_order"] else ""
        [result] = self.run(f"OPTIMIZE {self.table(request)}{sql.where(request['filter'])}{z_order}")
        return {"files_added": result.metrics.numFilesAdded, "files_removed": result.metrics.numFilesRemoved}

    def recluster(self, request: Json) -> None:
        self.run(f"OPTIMIZE {self.table(request)} FULL")

    def purge(self, request: Json) -> None:
        self.run(f"REORG TABLE {self.table(request)}{sql.where(request['filter'])} APPLY (PURGE)")

    def drop_feature(self, request: Json) -> None:
        self.alter(request, f"DROP FEATURE {sql.name(request['feature'])}")

    def set_default(self, request: Json) -> None:
        _, snapshot = self._latest(request)
        if request["default"] and "allowColumnDefaults" not in snapshot.protocol().toString():
            self.alter(request, "SET TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')")
        super().set_default(request)

    def vacuum(self, request: Json) -> None:
        words = ["VACUUM", self.table(request), "LITE" if request["lite"] else "FULL"]
        if request["retain_hours"] is not None:
            words.append(f"RETAIN {request['retain_hours']} HOURS")
        if request["dry_run"]:
            words.append("DRY RUN")
        with self._settings({"retentionDurationCheck.enabled": "false"} if request["unchecked"] else {}):
            self.run(" ".join(words))

    def restore(self, request: Json) -> None:
        if request["time"] is None:
            target = f"VERSION AS OF {request['version']}"
        else:
            target = f"TIMESTAMP AS OF {sql.string(timestamp(request['time']))}"
        self.run(f"RESTORE TABLE {self.table(request)} TO {target}")

    def checkpoint(self, request: Json) -> None:
        log, snapshot = self._latest(request)
        log.checkpoint(snapshot, *_defaults(log, "checkpoint", 2))

    def clean_log(self, request: Json) -> None:
        log, snapshot = self._latest(request)
        log.cleanUpExpiredLogs(snapshot, *_defaults(log, "cleanUpExpiredLogs", 2))

    def classify(self, error: BaseException) -> str:
        text = self.describe(error)
        if re.search(r"Concurrent\w+Exception|(Metadata|Protocol)ChangedException", text):
            return "conflict"
        # Delta 4.4.1 reports some plain refusals as internal errors, when it cannot look up their wording.
        if re.search(r"NullPointerException|AssertionError|MatchError|\[INTERNAL_ERROR\](?! Cannot find main)", text):
            return "panic"
        if "UNSUPPORTED" in text:
            return "unsupported"
        return "invalid" if isinstance(error, PySparkException) or "[DELTA_" in text else "other"

    def describe(self, error: BaseException) -> str:
        """The error and its causes, without the stack and the plan."""
        first, *rest = f"{type(error).__name__}: {str(error).strip()}".splitlines()
        causes = [line for line in rest if line.startswith((": ", "Caused by: "))]
        return "\n".join(line[:500] for line in dict.fromkeys([first, *causes]))

    def _latest(self, request: Json) -> tuple[Any, Any]:
        log = self.logs.forTable(self.spark._jsparkSession, request["table"])
        return log, log.update(*_defaults(log, "update", 1))

    @contextmanager
    def _settings(self, settings: Json) -> Iterator[None]:
        """Sets some of Delta's options for one statement."""
        for key, value in settings.items():
            self.spark.conf.set(f"spark.databricks.delta.{key}", str(value))
        try:
            yield
        finally:
            for key in settings:
                self.spark.conf.unset(f"spark.databricks.delta.{key}")


def _write_batches(request: Json, batches: list[Any]) -> None:
    if batches:
        write_rows(request, pa.Table.from_batches(batches))
    else:
        Path(request["into"]).write_bytes(b"")


def _scanned(execution: Any) -> Any:
    """The snapshot of a read that has run. No public call tells it, and the table may have moved on since."""
    leaf = execution.optimizedPlan().collectLeaves().head()
    if leaf.nodeName() == "LogicalRelation" and "preparedScan" in dir(leaf.relation().location()):
        return leaf.relation().location().preparedScan().scannedSnapshot()
    # A read that needs no file keeps the snapshot that it was analysed on.
    return execution.analyzed().collectLeaves().head().relation().location().snapshotAtAnalysis()


def _metadata(snapshot: Any) -> Any:
    return json.loads(snapshot.metadata().json())["metaData"]


def _field(column: Json) -> Any:
    """The column, with its rules in the metadata where Delta's table builder puts them."""
    metadata: Json = {}
    if column["generated"]:
        metadata["delta.generationExpression"] = column["generated"]["sql"]
    if column["default"]:
        metadata["CURRENT_DEFAULT"] = metadata["EXISTS_DEFAULT"] = column["default"]["sql"]
    if column["invariant"]:
        metadata["delta.invariants"] = json.dumps({"expression": {"expression": sql.condition(column["invariant"])}})
    if identity := column["identity"]:
        metadata["delta.identity.start"] = identity["start"]
        metadata["delta.identity.step"] = identity["step"]
        metadata["delta.identity.allowExplicitInsert"] = identity["allow_explicit"]
    return StructField.fromJson({**column, "metadata": metadata})


def _defaults(target: Any, method: str, first: int) -> list[Any]:
    """The default arguments of a Scala method from the `first`, whose number differs between releases."""
    prefix = f"{method}$default$"
    positions = sorted(int(name.removeprefix(prefix)) for name in dir(target) if name.startswith(prefix))
    return [getattr(target, f"{prefix}{position}")() for position in positions if position >= first]


if __name__ == "__main__":
    serve(Spark)
