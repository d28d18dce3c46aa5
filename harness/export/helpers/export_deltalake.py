"""The functions of an exported script that call the `deltalake` package. Each import has a line of its own."""

import inspect
import json
import time
from datetime import datetime
from typing import Any

import deltalake
import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable
from deltalake.exceptions import CommitFailedError
from export_common import batch, expect_rows, expect_schema, schema_json


def delta_schema(columns: list[Any]) -> Any:
    return deltalake.Schema.from_json(json.dumps(schema_json(columns)))


def write(table: DeltaTable, rows: Any, **options: Any) -> None:
    if "engine" in inspect.signature(deltalake.write_deltalake).parameters:
        options["engine"] = "rust"
    deltalake.write_deltalake(table, rows, **options)


def vacuum(table: DeltaTable, **options: Any) -> None:
    # A file that was removed within this millisecond would outlive a retention of zero.
    time.sleep(0.01)
    table.vacuum(**options)


def in_transaction(app_id: str, version: int) -> Any:
    return deltalake.CommitProperties(app_transactions=[deltalake.Transaction(app_id, version)])


def has_applied(table: DeltaTable, app_id: str, version: int) -> bool:
    seen = table.transaction_version(app_id)
    return seen is not None and seen >= version


def load(path: str, at: int | datetime) -> DeltaTable:
    table = DeltaTable(path, version=at if isinstance(at, int) else None)
    if not isinstance(at, int):
        table.load_as_version(at)
    return table


def rows_of(result: Any) -> list[Any]:
    batches = result.fetchall() if hasattr(result, "fetchall") else pa.RecordBatchReader.from_stream(result)
    return [row for each in batches for row in each.to_pylist()]


def by_sql(table: DeltaTable, query: str) -> Any:
    if not hasattr(deltalake, "QueryBuilder"):
        return NotImplemented
    return rows_of(deltalake.QueryBuilder().register("t", table).execute(query))


def by_pyarrow(table: DeltaTable, **options: Any) -> Any:
    protocol = table.protocol()
    if protocol.min_reader_version == 2 or set(protocol.reader_features or []) - {"timestampNtz"}:
        return NotImplemented
    return table.to_pyarrow_dataset().to_table(**options).to_pylist()


def scalar(column: list[Any], value: Any) -> Any:
    return pc.scalar(batch(column, [(value,)])[0][0])


def expect_table(path: str, columns: list[Any], *choices: list[Any]) -> bool:
    table = DeltaTable(path)
    expect_schema(json.loads(table.schema().to_json()), columns)
    is_first = expect_rows(by_sql(table, "SELECT * FROM t"), columns, *choices)
    return expect_rows(by_pyarrow(table), columns, *choices) and is_first


def expect_counts(metrics: dict[str, Any], **counts: int) -> None:
    for name, count in counts.items():
        assert metrics.get(name) in (None, count), f"{name} is {metrics[name]}, not {count}"


def expect_whole_history(path: str) -> None:
    versions = [commit["version"] for commit in DeltaTable(path).history()]
    assert versions == list(range(DeltaTable(path).version(), -1, -1)), f"the history has the versions {versions}"
