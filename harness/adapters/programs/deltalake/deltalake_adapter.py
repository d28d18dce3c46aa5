"""The `deltalake` package, from 0.18 on."""

import json
import os
import re
import time
import warnings
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path

import deltalake
import descriptions
import forms
import merging
import options
import pyarrow as pa
import read_paths
import release
import side_calls
import trials
import writing
from as_values import partition_filters, python_values, tuple_filters
from deltacheck_adapter import Adapter, Json, Skip, serve
from deltacheck_adapter.arrow import write_rows
from deltacheck_adapter.datafusion import assignments, sql
from deltacheck_adapter.stores import CLOUDS
from deltalake import DeltaTable, exceptions
from handles import Handles, address, local_zone, moment, opened, spelled
from options import commit, given

# Those that every release knows.
_USUAL_PROPERTIES = {"delta.appendOnly", "delta.checkpointInterval", "delta.enableChangeDataFeed"}


def _field(column: Json) -> Json:
    invariant = column["invariant"] and json.dumps({"expression": {"expression": sql(column["invariant"])}})
    rules = {"delta.generationExpression": sql(column["generated"]), "delta.invariants": invariant}
    return {"name": column["name"], "type": column["type"], "nullable": column["nullable"], "metadata": given(**rules)}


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


def _rewriting(table: DeltaTable, request: Json) -> Json:
    names = [field.name for field in table.schema().fields]
    names += [column["name"] for column in request["source"]["columns"]] if "source" in request else []
    return options.for_files(request["form"], names) | options.for_execution(request["form"])


def _changes(table: DeltaTable, request: Json) -> Json:
    """What an UPDATE sets, as SQL or as values."""
    if request["form"].get("assignments") == "values":
        types = {field["name"]: field["type"] for field in json.loads(table.schema().to_json())["fields"]}
        if values := python_values(request["assignments"], types):
            times = {name: spelled(own, request["form"]) for name, own in values.items() if isinstance(own, datetime)}
            return {"new_values": values | times}
    return {"updates": assignments(request["assignments"])}


def _mode(form: Json) -> str | None:
    """`error` is the default."""
    return "ignore" if form.get("mode") == "ignore" else None


def _allowing(properties: Json) -> bool | None:
    """False, where the guard against a property that the release does not know has to be lifted."""
    return None if _USUAL_PROPERTIES.issuperset(properties) else False


def _is_relaxed(request: Json) -> bool:
    return bool(request["form"].get("checks") == "relaxed")


def _forget_aws() -> None:
    """The endpoint of a race is on loopback, and the user's own settings for AWS have no place there."""
    for name in [name for name in os.environ if name.upper().startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(AWS_EC2_METADATA_DISABLED="true", NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
    # A build that loses its storage options must fail, and not turn to AWS.
    os.environ["AWS_ENDPOINT_URL"] = "unset"


class Deltalake(Adapter):
    def __init__(self) -> None:
        self.handles = Handles()
        self.scratch = Path()
        # A `create` that the first write is to carry out, and the table's schema.
        self.planned: tuple[Json, deltalake.Schema] | None = None

    def hello(self, request: Json) -> Json:
        if not request.get("store"):
            _forget_aws()
        self.scratch = Path(request["scratch"])
        reply = release.hello() | {"forms": forms.declared()}
        reply["other_read_paths"][0]["forms"] = forms.declared_for_pyarrow()
        # Older releases commit to S3 only through a lock.
        return reply | {"stores": [*CLOUDS, "hdfs"] if release.VERSION >= (1, 0) else []}

    def respond(self, request: Json) -> Json:
        request["form"] = request.get("form") or {}
        with local_zone(request["form"].get("local_zone")):
            return super().respond(request)

    def classify(self, error: BaseException) -> str:
        message = str(error)
        if "panicked" in message:
            return "panic"
        if re.search(r"Unsupported(:| \w+ features)|(reader|writer) (features|version)", message):
            return "unsupported"
        # Before 1.6, a RESTORE that loses its race has no error of its own.
        if re.search(r"transaction failed, version \d+ already exists", message):
            return "conflict"
        # The check for conflicts has itself failed, which says nothing about the other writer.
        if re.search(r"Error evaluating predicate|Snapshot is corrupted", message):
            return "other"
        # It is raised for a write to an append-only table too.
        if isinstance(error, exceptions.CommitFailedError):
            return "invalid" if "append-only" in message else "conflict"
        return "invalid" if isinstance(error, exceptions.SchemaMismatchError) else "other"

    def begin(self, request: Json) -> None:
        self.handles, self.planned = Handles(), None

    def refresh(self, request: Json) -> None:
        self.handles.forget_all_but_writers()

    def open(self, request: Json) -> None:
        self.handles.writers[request["writer"]] = opened(request)

    def read(self, request: Json) -> Json:
        self._try_guards(request)
        if request["form"].get("also") == "describe":
            descriptions.check(request["table"], self.scratch)
        table = self.handles.to_read(request)
        rows = read_paths.read(table, request)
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
        self._try_guards(request)
        write_rows(request, read_paths.changes(self.handles.to_read(request), request))

    def history(self, request: Json) -> Json:
        limit = [int(request["form"]["limit"])] if "limit" in request["form"] else []
        if request["form"].get("also") == "old-handle":
            descriptions.check_old_history(request["table"])
        commits = self.handles.to_read(request).history(*limit)
        return {"commits": [{"version": each.get("version"), "time": each.get("timestamp")} for each in commits]}

    def create(self, request: Json) -> None:
        self._try_guards(request)
        form, schema = request["form"], _schema(request["columns"])
        if form.get("create") == "first-write":
            if not all(key.startswith("delta.") for key in request["properties"]):
                raise Skip("a write takes no property of the user's own")
            self.planned = request, schema
            return
        more = writing.of_new_table(request) | given(
            mode="overwrite" if request["op"] == "replace-table" else _mode(form),
            raise_if_key_not_exists=_allowing(request["properties"]),
        )
        schema = release.arrow_schema(schema) if form.get("schema") == "arrow" else schema
        self.handles.keep(commit(request, DeltaTable.create, address(request), schema, **more))

    replace_table = create

    def convert(self, request: Json) -> None:
        self._try_guards(request)
        form = request["form"]
        partitions = _schema(request["partition_by"]) if request["partition_by"] else None
        if partitions is not None and hasattr(partitions, "to_pyarrow"):
            partitions = partitions.to_pyarrow()
        more = options.for_naming(form) | given(
            partition_by=partitions,
            partition_strategy=None if partitions is None else "hive",
            mode=_mode(form),
            collect_stats=False if form.get("statistics") == "off" else None,
        )
        commit(request, deltalake.convert_to_deltalake, address(request), **more)

    def append(self, request: Json) -> None:
        if self.planned is not None:
            (create, schema), self.planned = self.planned, None
            writing.write_first(create, schema, request, self.scratch)
            return
        with self._to_write(request) as table:
            if "mode" not in request["form"] and _is_repeated(table, request["transaction"]):
                return
            is_by_path = "address" in request["form"] and request["writer"] is None
            writing.write(table, address(request) if is_by_path else table, request, self.scratch)
        if is_by_path:
            self.handles.note_write_by_path()

    overwrite = replace_where = append

    def delete(self, request: Json) -> Json:
        with self._to_write(request) as table:
            more = given(predicate=sql(request["filter"])) | _rewriting(table, request)
            return _counts(commit(request, table.delete, **more))

    def update(self, request: Json) -> Json:
        with self._to_write(request) as table:
            more = given(predicate=sql(request["filter"])) | _rewriting(table, request)
            return _counts(commit(request, table.update, **_changes(table, request), **more))

    def merge(self, request: Json) -> Json:
        with self._to_write(request) as table:
            if _is_repeated(table, request["transaction"]):
                return {}
            source = writing.rows_of(request["source"], request, table, self.scratch)
            more = given(merge_schema=request["schema_mode"] == "merge" or None) | _rewriting(table, request)
            return _counts(merging.merge(table, source, request, more))

    def optimize(self, request: Json) -> Json:
        tree = request["filter"] and request["filter"]["tree"]
        filters = tree and partition_filters(tree)
        if tree and request["form"].get("filters") == "typed":
            [filters] = tuple_filters(tree) or [filters]
        with self._to_write(request) as table:
            more = given(partition_filters=filters) | _rewriting(table, request)
            if request["z_order"]:
                return _counts(commit(request, table.optimize.z_order, request["z_order"], **more))
            return _counts(commit(request, table.optimize.compact, **more))

    def vacuum(self, request: Json) -> None:
        # A file that was removed within this millisecond would outlive a retention of zero.
        time.sleep(0.002)
        more = given(
            retention_hours=request["retain_hours"],
            dry_run=None if request["dry_run"] else False,
            enforce_retention_duration=False if request["unchecked"] else None,
            full=None if request["lite"] else True,
            keep_versions=request["keep_versions"] or None,
        )
        with self._to_write(request) as table:
            commit(request, table.vacuum, **more)

    def checkpoint(self, request: Json) -> None:
        with self._to_write(request) as table:
            side_calls.before_checkpoint(table, request)
            table.create_checkpoint()

    def clean_log(self, request: Json) -> None:
        with self._to_write(request) as table:
            table.cleanup_metadata()

    def restore(self, request: Json) -> Json:
        target = request["version"] if request["time"] is None else moment(request["time"], request["form"])
        with self._to_write(request) as table:
            more = given(ignore_missing_files=_is_relaxed(request) or None)
            return _counts(commit(request, table.restore, target, **more))

    def add_columns(self, request: Json) -> None:
        fields = _schema(request["columns"]).fields
        with self._to_write(request) as table:
            commit(request, table.alter.add_columns, fields[0] if len(fields) == 1 else fields)

    def drop_not_null(self, request: Json) -> None:
        with self._to_write(request) as table:
            commit(request, table.alter.drop_column_not_null, request["column"])

    def add_constraint(self, request: Json) -> None:
        # A case adds one at a time, so any other in the same call must go again.
        others = {"deltacheck_other": "1 = 1"} if request["form"].get("constraints") == "several" else {}
        with self._to_write(request) as table:
            commit(request, table.alter.add_constraint, others | {request["name"]: sql(request["check"])})
            for name in others:
                commit(request, table.alter.drop_constraint, name)

    def drop_constraint(self, request: Json) -> None:
        more = given(raise_if_not_exists=False if _is_relaxed(request) else None)
        with self._to_write(request) as table:
            commit(request, table.alter.drop_constraint, request["name"], **more)

    def set_properties(self, request: Json) -> None:
        more = given(raise_if_not_exists=_allowing(request["properties"]))
        with self._to_write(request) as table:
            commit(request, table.alter.set_table_properties, request["properties"], **more)
            side_calls.after_properties(table, request)

    def _to_write(self, request: Json) -> AbstractContextManager[DeltaTable]:
        self._try_guards(request)
        return self.handles.to_write(request)

    def _try_guards(self, request: Json) -> None:
        if request["form"].get("guards") == "tried":
            trials.run(request["op"], request["table"], self.scratch)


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
    os.environ["POLARS_MAX_THREADS"] = "1"
    serve(Deltalake)
