"""The `deltalake` package, from 0.18 on."""

import contextlib
import datetime
import json
import os
import re
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import deltalake
import pyarrow as pa
import read_paths
import release
from datafusion_sql import identifier, partition_filters, sql
from deltacheck_adapter import Adapter, Json, serve
from deltacheck_adapter.arrow import read_rows, write_rows
from deltalake import DeltaTable, exceptions
from deltalake.table import TableMerger

_EPOCH = datetime.datetime.fromtimestamp(0, datetime.timezone.utc)


def _time(millis: int) -> datetime.datetime:
    return _EPOCH + datetime.timedelta(milliseconds=millis)


def _given(**options: Any) -> Json:
    """Without the options that ask for nothing, which an old release may lack."""
    return {name: value for name, value in options.items() if value}


def _storage(request: Json) -> dict[str, str] | None:
    if "s3_endpoint" not in request:
        return None
    return {
        "aws_endpoint_url": request["s3_endpoint"],
        "aws_allow_http": "true",
        # With all three given, it asks nobody for them.
        "aws_region": "us-east-1",
        "aws_access_key_id": "deltacheck",
        "aws_secret_access_key": "deltacheck",
    }


def _open(request: Json, version: int | None = None) -> DeltaTable:
    return DeltaTable(request["table"], version=version, storage_options=_storage(request))


def _assignments(assignments: list[Json]) -> dict[str, str | None]:
    return {identifier(each["column"]): sql(each["value"]) for each in assignments}


def _field(column: Json) -> Json:
    invariant = column["invariant"] and json.dumps({"expression": {"expression": sql(column["invariant"])}})
    rules = {"delta.generationExpression": sql(column["generated"]), "delta.invariants": invariant}
    return {"name": column["name"], "type": column["type"], "nullable": column["nullable"], "metadata": _given(**rules)}


def _schema(columns: list[Json]) -> deltalake.Schema:
    return deltalake.Schema.from_json(json.dumps({"type": "struct", "fields": list(map(_field, columns))}))


def _is_repeated(table: DeltaTable, transaction: Json | None) -> bool:
    """The package records a transaction, and leaves it to its caller to skip one that is repeated."""
    if transaction is None:
        return False
    if hasattr(table, "transaction_version"):
        done = table.transaction_version(transaction["app_id"])
    else:
        done = getattr(table.transaction_versions().get(transaction["app_id"]), "version", None)
    return done is not None and done >= transaction["version"]


def _recording(transaction: Json | None) -> Json:
    if transaction is None:
        return {}
    return {"commit_properties": deltalake.CommitProperties(app_transactions=[deltalake.Transaction(**transaction)])}


class Deltalake(Adapter):
    def __init__(self) -> None:
        self.writers: dict[str, DeltaTable] = {}

    def hello(self, request: Json) -> Json:
        return release.hello()

    def classify(self, error: BaseException) -> str:
        message = str(error)
        if "panicked" in message:
            return "panic"
        if re.search(r"Unsupported(:| \w+ features)|(reader|writer) (features|version)", message):
            return "unsupported"
        # Before 1.6, a RESTORE that loses its race has no error of its own.
        if re.search(r"transaction failed, version \d+ already exists", message):
            return "conflict"
        # It is raised for a write to an append-only table too.
        if isinstance(error, exceptions.CommitFailedError):
            return "invalid" if "append-only" in message else "conflict"
        return "invalid" if isinstance(error, exceptions.SchemaMismatchError) else "other"

    def begin(self, request: Json) -> None:
        self.writers.clear()

    def open(self, request: Json) -> None:
        self.writers[request["writer"]] = _open(request)

    def read(self, request: Json) -> Json:
        table = self.writers.get(request["writer"]) or _open(request, request["version"])
        if request["time"] is not None:
            table.load_as_version(_time(request["time"]))
        by_datafusion = release.HAS_DATAFUSION and request["read_path"] is None
        rows = (read_paths.with_datafusion if by_datafusion else read_paths.with_pyarrow)(table, request)
        if rows is None:
            Path(request["into"]).touch()
        else:
            write_rows(request, rows)
        metadata = table.metadata()
        return {
            "version": table.version(),
            "table_id": metadata.id,
            "schema": json.loads(table.schema().to_json()),
            "partition_by": metadata.partition_columns,
            "properties": metadata.configuration,
        }

    def changes(self, request: Json) -> None:
        ends = {"starting": "from", "ending": "to"}
        versions = {f"{theirs}_version": request[ours] for theirs, ours in ends.items()}
        times = {f"{theirs}_timestamp": request[f"{ours}_time"] for theirs, ours in ends.items()}
        feed = _open(request).load_cdf(
            **{name: version for name, version in versions.items() if version is not None},
            **{name: _time(millis).isoformat() for name, millis in times.items() if millis is not None},
        )
        write_rows(request, pa.RecordBatchReader.from_stream(feed).read_all())

    def history(self, request: Json) -> Json:
        commits = _open(request).history()
        return {"commits": [{"version": each.get("version"), "time": each.get("timestamp")} for each in commits]}

    @contextlib.contextmanager
    def _writing(self, request: Json) -> Iterator[DeltaTable]:
        writer = request["writer"]
        table = self.writers.get(writer) or _open(request)
        held = table.version()
        try:
            yield table
        except Exception:
            # Some calls refresh the table first, but a writer keeps its snapshot through an error.
            if writer is not None and table.version() != held:
                self.writers[writer] = _open(request, held)
            raise

    def create(self, request: Json) -> None:
        DeltaTable.create(
            request["table"],
            _schema(request["columns"]),
            partition_by=request["partition_by"],
            configuration=request["properties"],
            storage_options=_storage(request),
            # Otherwise it takes no property of the user's own.
            raise_if_key_not_exists=False,
        )

    def convert(self, request: Json) -> None:
        partitions = _schema(request["partition_by"]) if request["partition_by"] else None
        if partitions is not None and hasattr(partitions, "to_pyarrow"):
            partitions = partitions.to_pyarrow()
        strategy = None if partitions is None else "hive"
        deltalake.convert_to_deltalake(request["table"], partition_by=partitions, partition_strategy=strategy)

    def append(self, request: Json) -> None:
        with self._writing(request) as table:
            if _is_repeated(table, request["transaction"]):
                return
            deltalake.write_deltalake(
                table,
                read_rows(request["rows"]),
                mode="append" if request["op"] == "append" else "overwrite",
                predicate=sql(request.get("filter")),
                schema_mode=request["schema_mode"],
                **_given(engine=release.takes(deltalake.write_deltalake, "engine") and "rust"),
                **_recording(request["transaction"]),
            )

    overwrite = replace_where = append

    def delete(self, request: Json) -> Json:
        with self._writing(request) as table:
            return _counts(table.delete(sql(request["filter"])))

    def update(self, request: Json) -> Json:
        with self._writing(request) as table:
            return _counts(table.update(_assignments(request["assignments"]), predicate=sql(request["filter"])))

    def merge(self, request: Json) -> Json:
        with self._writing(request) as table:
            if _is_repeated(table, request["transaction"]):
                return {}
            options = _given(merge_schema=request["schema_mode"] == "merge") | _recording(request["transaction"])
            source = read_rows(request["source"])
            merger = table.merge(source, sql(request["on"]), source_alias="s", target_alias="t", **options)
            for clause in request["clauses"]:
                merger = _with_clause(merger, clause)
            return _counts(merger.execute())

    def optimize(self, request: Json) -> Json:
        filters = request["filter"] and partition_filters(request["filter"]["tree"])
        with self._writing(request) as table:
            if request["z_order"]:
                return _counts(table.optimize.z_order(request["z_order"], filters))
            return _counts(table.optimize.compact(filters))

    def vacuum(self, request: Json) -> None:
        # A file that was removed within this millisecond would outlive a retention of zero.
        time.sleep(0.002)
        with self._writing(request) as table:
            table.vacuum(
                request["retain_hours"],
                dry_run=request["dry_run"],
                enforce_retention_duration=not request["unchecked"],
                **_given(full=not request["lite"], keep_versions=request["keep_versions"]),
            )

    def checkpoint(self, request: Json) -> None:
        with self._writing(request) as table:
            table.create_checkpoint()

    def clean_log(self, request: Json) -> None:
        with self._writing(request) as table:
            table.cleanup_metadata()

    def restore(self, request: Json) -> Json:
        with self._writing(request) as table:
            return _counts(table.restore(request["version"] if request["time"] is None else _time(request["time"])))

    def add_columns(self, request: Json) -> None:
        with self._writing(request) as table:
            table.alter.add_columns(_schema(request["columns"]).fields)

    def drop_not_null(self, request: Json) -> None:
        with self._writing(request) as table:
            table.alter.drop_column_not_null(request["column"])

    def add_constraint(self, request: Json) -> None:
        with self._writing(request) as table:
            table.alter.add_constraint({request["name"]: sql(request["check"])})

    def drop_constraint(self, request: Json) -> None:
        with self._writing(request) as table:
            table.alter.drop_constraint(request["name"])

    def set_properties(self, request: Json) -> None:
        with self._writing(request) as table:
            table.alter.set_table_properties(request["properties"], raise_if_not_exists=False)


def _with_clause(merger: TableMerger, clause: Json) -> TableMerger:
    verb = "delete" if clause["then"] == "delete" else "insert" if clause["when"] == "not-matched" else "update"
    method = f"when_{clause['when'].replace('-', '_')}_{verb}{'_all' if clause['then'] == 'set-all' else ''}"
    updates = [_assignments(clause["assignments"])] if clause["then"] == "set" else []
    return getattr(merger, method)(*updates, predicate=sql(clause["condition"]))


def _counts(metrics: Json) -> Json:
    names = {
        "rows_inserted": ["num_target_rows_inserted"],
        "rows_updated": ["num_updated_rows", "num_target_rows_updated"],
        "rows_deleted": ["num_deleted_rows", "num_target_rows_deleted"],
        "files_added": ["num_added_files", "num_target_files_added", "numFilesAdded", "numRestoredFile"],
        "files_removed": ["num_removed_files", "num_target_files_removed", "numFilesRemoved", "numRemovedFile"],
    }
    return {ours: metrics[theirs] for ours, each in names.items() for theirs in each if theirs in metrics}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    pa.set_cpu_count(1)
    # Its only store beside local folders is on loopback, and the user's own settings for AWS have no place there.
    for name in [name for name in os.environ if name.upper().startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(AWS_EC2_METADATA_DISABLED="true", NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
    serve(Deltalake)
