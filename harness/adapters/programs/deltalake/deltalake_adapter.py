"""The `deltalake` package, from 0.18 on. What a release can do is read from its own signatures."""

import contextlib
import datetime
import inspect
import json
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import deltalake
import pyarrow as pa
import read_paths
from datafusion_sql import identifier, partition_filters, sql
from deltalake import DeltaTable, exceptions
from deltalake.table import TableMerger

from deltacheck_adapter import Adapter, Json, serve
from deltacheck_adapter.arrow import read_rows, write_rows

_EPOCH = datetime.datetime.fromtimestamp(0, datetime.timezone.utc)
_READS = ["time-travel", "filtered-read"]
_WRITES = """create append overwrite replace-where delete update merge merge-by-source optimize z-order vacuum-lite
    checkpoint old-snapshots timestamp-ntz""".split()


def _takes(function: Callable[..., Any], parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters


def _given(**options: Any) -> Json:
    """Without the options that ask for nothing, which an old release may lack."""
    return {name: value for name, value in options.items() if value}


def _assignments(assignments: list[Json]) -> dict[str, str | None]:
    return {identifier(each["column"]): sql(each["value"]) for each in assignments}


def _field(column: Json) -> Json:
    return {"name": column["name"], "type": column["type"], "nullable": column["nullable"], "metadata": {}}


class Deltalake(Adapter):
    def __init__(self) -> None:
        self.writers: dict[str, DeltaTable] = {}

    def hello(self, request: Json) -> Json:
        optional = {"vacuum-full": _takes(DeltaTable.vacuum, "full")}
        capabilities = _READS + _WRITES + [name for name, has in optional.items() if has]
        hello = {"name": "deltalake", "version": deltalake.__version__, "capabilities": capabilities}
        if not read_paths.HAS_DATAFUSION:
            # Its DML and pyarrow order NaN differently, and one path declares one order. So pyarrow filters on its own.
            hello["capabilities"] = [each for each in capabilities if each != "filtered-read"]
        pyarrow = {"name": "pyarrow", "capabilities": _READS, **read_paths.PYARROW}
        main = read_paths.DATAFUSION if read_paths.HAS_DATAFUSION else {"refuses": read_paths.PYARROW["refuses"]}
        return {**hello, **main, "other_read_paths": [pyarrow]}

    def classify(self, error: BaseException) -> str:
        message = str(error)
        if "panicked" in message:
            return "panic"
        if isinstance(error, exceptions.DeltaProtocolError) or "Unsupported" in message:
            return "unsupported"
        # It is raised for a write to an append-only table too.
        if isinstance(error, exceptions.CommitFailedError):
            return "invalid" if "append-only" in message else "conflict"
        return "invalid" if isinstance(error, exceptions.SchemaMismatchError) else "other"

    def begin(self, request: Json) -> None:
        self.writers.clear()

    def open(self, request: Json) -> None:
        self.writers[request["writer"]] = DeltaTable(request["table"])

    def read(self, request: Json) -> Json:
        table = self.writers.get(request["writer"]) or DeltaTable(request["table"], version=request["version"])
        if request["time"] is not None:
            table.load_as_version(_EPOCH + datetime.timedelta(milliseconds=request["time"]))
        by_datafusion = read_paths.HAS_DATAFUSION and request["read_path"] is None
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

    @contextlib.contextmanager
    def _writing(self, request: Json) -> Iterator[DeltaTable]:
        writer = request["writer"]
        table = self.writers.get(writer) or DeltaTable(request["table"])
        held = table.version()
        try:
            yield table
        except Exception:
            # Some calls refresh the table first, but a writer keeps its snapshot through an error.
            if writer is not None and table.version() != held:
                self.writers[writer] = DeltaTable(request["table"], version=held)
            raise

    def create(self, request: Json) -> None:
        fields = [_field(column) for column in request["columns"]]
        DeltaTable.create(
            request["table"],
            deltalake.Schema.from_json(json.dumps({"type": "struct", "fields": fields})),
            partition_by=request["partition_by"],
            configuration=request["properties"],
            # Otherwise it takes no property of the user's own.
            raise_if_key_not_exists=False,
        )

    def append(self, request: Json) -> None:
        with self._writing(request) as table:
            deltalake.write_deltalake(
                table,
                read_rows(request["rows"]),
                mode="append" if request["op"] == "append" else "overwrite",
                predicate=sql(request.get("filter")),
                schema_mode=request["schema_mode"],
                **_given(engine=_takes(deltalake.write_deltalake, "engine") and "rust"),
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
            options = _given(merge_schema=request["schema_mode"] == "merge")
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
        "files_added": ["num_added_files", "num_target_files_added", "numFilesAdded"],
        "files_removed": ["num_removed_files", "num_target_files_removed", "numFilesRemoved"],
    }
    return {ours: metrics[theirs] for ours, each in names.items() for theirs in each if theirs in metrics}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    pa.set_cpu_count(1)
    serve(Deltalake)
