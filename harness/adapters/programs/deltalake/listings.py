"""What the package says of a table's files and partitions, without reading rows."""

import datetime
import os
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import release
from as_values import Term, tuple_filters
from deltacheck_adapter import Json, Skip
from deltacheck_adapter.datafusion import sql
from deltalake import DeltaTable


def files(table: DeltaTable, request: Json) -> pa.Table:
    if request["filter"] is None:
        listed = table.get_add_actions(flatten=True)
        actions = pa.table(listed) if hasattr(listed, "__arrow_c_stream__") else pa.table(pa.record_batch(listed))
        return pa.table({"_size": actions["size_bytes"]}) if len(actions) else _sizes([])
    return _sizes([os.path.getsize(path) for path in table.file_uris(**_filtering(table.file_uris, table, request))])


def partitions(table: DeltaTable, request: Json) -> pa.Table:
    """As text, which is how the package gives them."""
    listed = table.partitions(**_filtering(table.partitions, table, request))
    names = table.metadata().partition_columns
    return pa.table({f"_{name}": pa.array([each[name] for each in listed], pa.string()) for name in names})


def pruning(method: Callable[..., Any], filters: Any) -> Json:
    """The filters under the name that the release has for them."""
    names = ("file_pruning_predicate", "partition_filters", "partitions")
    return {next(name for name in names if release.takes(method, name)): filters}


def partition_terms(table: DeltaTable, tuples: list[list[Term]]) -> list[Term] | None:
    """The filter as the release takes it, if it compares only partition columns and has no OR."""
    if len(tuples) != 1 or any(column not in table.metadata().partition_columns for column, _, _ in tuples[0]):
        return None
    if release.VERSION >= (1, 7):
        return tuples[0]
    # Earlier releases take only text. They document neither how a time is spelled nor whether NULL differs from a value.
    values = [each for _, _, value in tuples[0] for each in (value if isinstance(value, list) else [value])]
    if any(isinstance(each, datetime.datetime) for each in values) or any(
        op in ("!=", "not in") for _, op, _ in tuples[0]
    ):
        return None
    return [(column, op, _text(value)) for column, op, value in tuples[0]]


def _text(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _filtering(method: Callable[..., Any], table: DeltaTable, request: Json) -> Json:
    if request["filter"] is None:
        return {}
    if request["form"].get("filters") == "sql":
        return pruning(method, sql(request["filter"]))
    tuples = tuple_filters(request["filter"]["tree"]) or []
    takes_any = release.takes(method, "file_pruning_predicate")
    filters = partition_terms(table, tuples) or (takes_any and tuples)
    if not filters:
        raise Skip("a list of files takes only plain comparisons of a column with values")
    return (
        {"partition_filters": filters} if request["form"].get("filters") == "deprecated" else pruning(method, filters)
    )


def _sizes(sizes: list[int]) -> pa.Table:
    return pa.table({"_size": pa.array(sizes, pa.int64())})
