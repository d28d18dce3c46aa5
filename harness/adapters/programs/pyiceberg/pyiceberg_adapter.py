"""PyIceberg. It keeps a table of its own in a catalog in memory, and reads Delta's through UniForm's metadata."""

import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyiceberg
from deltacheck_adapter import Adapter, Json, serve
from deltacheck_adapter.arrow import read_rows, write_rows
from deltacheck_adapter.stores import s3_settings
from iceberg_filters import row_filter
from iceberg_types import delta_type, iceberg_field, iceberg_type
from pyiceberg.catalog.memory import InMemoryCatalog
from pyiceberg.partitioning import PARTITION_FIELD_ID_START, PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table import StaticTable
from pyiceberg.transforms import IdentityTransform

CAPABILITIES = [
    "create", "append", "overwrite", "replace-where", "delete", "upsert", "time-travel", "filtered-read",
    "timestamp-ntz", "nested-types", "any-name", "schema-evolution", "add-columns", "rename-column", "drop-column",
    "move-column", "drop-not-null", "set-properties", "unset-properties", "type-widening", "column-mapping",
    "mapped-maintenance", "target-file-size",
]  # fmt: skip

_NAME = "deltacheck.t"
# Delta's properties that Iceberg has under another name. It only stores the others.
_RENAMED = {"delta.targetFileSize": "write.target-file-size-bytes"}
_DELTAS_NAMES = {own: name for name, own in _RENAMED.items()}


def _renamed(properties: dict[str, str], names: dict[str, str]) -> dict[str, str]:
    return {names.get(key, key): value for key, value in properties.items()}


def _rows(given: Json, schema: Any) -> pa.Table:
    """PyIceberg goes by what a frame declares, so a field without a NULL is declared as the table requires it."""
    rows = read_rows(given)
    columns = [_as_required(own, rows[own.name].combine_chunks(), schema) for own in rows.schema]
    return pa.Table.from_arrays([values for _, values in columns], schema=pa.schema(own for own, _ in columns))


def _as_required(own: pa.Field, values: pa.Array, parent: Any) -> tuple[pa.Field, pa.Array]:
    wanted = next((field for field in parent.fields if field.name == own.name), None)
    if wanted and wanted.field_type.is_struct and pa.types.is_struct(own.type):
        present = values.drop_null()
        fields = [_as_required(field, present.field(field.name), wanted.field_type)[0] for field in own.type]
        values = pa.array(values.to_pylist(), pa.struct(fields))
    is_required = bool(wanted and wanted.required and not values.null_count)
    return pa.field(own.name, values.type, own.nullable and not is_required), values


def _keys(on: Json) -> list[str]:
    """The columns of `t.a = s.a AND t.b = s.b`."""
    return [on["args"][0]["name"]] if on["op"] == "=" else [key for arg in on["args"] for key in _keys(arg)]


def _uniform(folder: str, version: int | None) -> Any:
    """With no catalog to name the current metadata, it is the newest that is of this Delta version or an earlier one."""
    found = []
    for path in Path(folder, "metadata").glob("*.metadata.json"):
        metadata = json.loads(path.read_bytes())
        own = int(metadata["properties"]["delta-version"])
        if version is None or own <= version:
            found.append((own, metadata["last-updated-ms"], str(path)))
    if not found:
        raise FileNotFoundError("the table has no metadata for Iceberg")
    return StaticTable.from_metadata(max(found)[-1])


class PyIceberg(Adapter):
    def hello(self, request: Json) -> Json:
        self.access: dict[str, str] = {}
        if request.get("store"):
            s3 = s3_settings()
            given = {"s3.endpoint": s3.endpoint, "s3.region": s3.region}
            self.access = {key: value for key, value in given.items() if value}
        self.catalog = InMemoryCatalog("deltacheck", request["scratch"], **self.access)
        self.catalog.create_namespace("deltacheck")
        # Iceberg numbers no versions. Here each commit is one, and this is its file of metadata.
        self.versions: list[str] = []
        return {
            "name": "pyiceberg",
            "version": pyiceberg.__version__,
            "table_format": "iceberg",
            "capabilities": CAPABILITIES,
            "float_order": {"nan_unordered": True, "signed_zeros": False},
            "stores": ["s3"],
        }

    def respond(self, request: Json) -> Json:
        reply = super().respond(request)
        # After an error too, which must not have committed.
        if request["op"] != "read" and self.catalog.table_exists(_NAME):
            latest = self._table().metadata_location
            self.versions += [latest] * (latest not in self.versions)
        return reply

    def begin(self, request: Json) -> None:
        if self.versions:
            self.catalog.drop_table(_NAME)
        self.versions = []

    def read(self, request: Json) -> Json:
        if not self.versions:
            self._scan(_uniform(request["table"], request["version"]), None, request)
            return {}
        version = len(self.versions) - 1 if request["version"] is None else request["version"]
        latest = self._table()
        table = latest if request["version"] is None else StaticTable.from_metadata(self.versions[version], self.access)
        snapshot = table.current_snapshot()
        # A change of the schema makes no snapshot, so only its own metadata shows such a version.
        if table is not latest and snapshot and snapshot.schema_id == table.schema().schema_id:
            self._scan(latest, snapshot.snapshot_id, request)
        else:
            self._scan(table, None, request)
        schema = table.schema()
        return {
            "version": version,
            "table_id": str(table.metadata.table_uuid),
            "schema": delta_type(schema.as_struct()),
            "partition_by": [schema.find_column_name(field.source_id) for field in table.spec().fields],
            "properties": _renamed(table.properties, _DELTAS_NAMES),
        }

    def create(self, request: Json) -> None:
        ids = itertools.count(1)
        schema = Schema(*(iceberg_field(column, ids) for column in request["columns"]))
        partitions = [
            PartitionField(schema.find_field(name).field_id, number, IdentityTransform(), name)
            for number, name in enumerate(request["partition_by"], PARTITION_FIELD_ID_START)
        ]
        properties = _renamed(request["properties"], _RENAMED)
        self.catalog.create_table(_NAME, schema, request["table"], PartitionSpec(*partitions), properties=properties)

    def append(self, request: Json) -> Json:
        with self._writing(request) as (transaction, rows, counts):
            transaction.append(rows)
        return counts

    def overwrite(self, request: Json) -> Json:
        with self._writing(request) as (transaction, rows, counts):
            transaction.overwrite(rows, row_filter(request.get("filter")))
        return counts

    replace_where = overwrite

    def delete(self, request: Json) -> Json:
        with self._writing(request) as (transaction, _, counts):
            transaction.delete(row_filter(request["filter"]))
        return counts

    def merge(self, request: Json) -> Json:
        table = self._table()
        result = table.upsert(_rows(request["source"], table.schema()), _keys(request["on"]["tree"]))
        # Its count of updates leaves out the rows that stay as they were.
        return {"rows_inserted": result.rows_inserted}

    def add_columns(self, request: Json) -> None:
        with self._table().update_schema() as update:
            for column in request["columns"]:
                field = iceberg_field(column, itertools.count(1))
                update.add_column((field.name,), field.field_type, required=field.required)

    def rename_column(self, request: Json) -> None:
        self._table().update_schema().rename_column(request["column"], request["name"]).commit()

    def drop_column(self, request: Json) -> None:
        self._table().update_schema().delete_column(request["column"]).commit()

    def move_column(self, request: Json) -> None:
        update, column, after = self._table().update_schema(), request["column"], request["after"]
        (update.move_first(column) if after is None else update.move_after(column, after)).commit()

    def widen_column(self, request: Json) -> None:
        wider = iceberg_type(request["type"], itertools.count(1))
        self._table().update_schema().update_column(request["column"], wider).commit()

    def drop_not_null(self, request: Json) -> None:
        self._table().update_schema().make_column_optional(request["column"]).commit()

    def set_properties(self, request: Json) -> None:
        self._table().transaction().set_properties(_renamed(request["properties"], _RENAMED)).commit_transaction()

    def unset_properties(self, request: Json) -> None:
        keys = [_RENAMED.get(key, key) for key in request["keys"]]
        self._table().transaction().remove_properties(*keys).commit_transaction()

    def classify(self, error: BaseException) -> str:
        return "unsupported" if isinstance(error, NotImplementedError) else "other"

    def _table(self) -> Any:
        return self.catalog.load_table(_NAME)

    def _scan(self, table: Any, snapshot_id: int | None, request: Json) -> None:
        scan = table.scan(row_filter(request["filter"]), tuple(request["columns"] or "*"), snapshot_id=snapshot_id)
        write_rows(request, scan.to_arrow())

    @contextmanager
    def _writing(self, request: Json) -> Iterator[tuple[Any, Any, Json]]:
        """A transaction, its rows, and the counts that are filled in from its snapshots once it has committed."""
        table, counts = self._table(), Json()
        earlier = len(table.snapshots())
        rows: Any = _rows(request["rows"], table.schema()) if "rows" in request else None
        with table.transaction() as transaction:
            if request.get("schema_mode"):
                transaction.update_schema().union_by_name(rows.schema).commit()
            yield transaction, rows, counts
        for count, key in (("files_added", "added-data-files"), ("bytes_added", "added-files-size")):
            counts[count] = sum(int(snapshot.summary[key] or 0) for snapshot in table.snapshots()[earlier:])


if __name__ == "__main__":
    serve(PyIceberg)
