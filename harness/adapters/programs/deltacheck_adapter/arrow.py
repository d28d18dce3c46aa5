"""Rows and types for an adapter that has pyarrow."""

import re
from typing import Any

import pyarrow as pa

from .loop import Json

_PRIMITIVES = {
    "boolean": pa.bool_(),
    "byte": pa.int8(),
    "short": pa.int16(),
    "integer": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "string": pa.string(),
    "binary": pa.binary(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us", "UTC"),
    "timestamp_ntz": pa.timestamp("us"),
    "void": pa.null(),
}


def read_rows(rows: Json) -> pa.Table:
    """The `rows` or the `source` of a request."""
    # Not mapped into memory: the next request writes over the file.
    with pa.OSFile(rows["path"]) as file:
        return pa.ipc.open_stream(file).read_all()


def write_rows(request: Json, table: pa.Table) -> None:
    """Answers a `read` or `changes` request."""
    with pa.OSFile(request["into"], "wb") as file, pa.ipc.new_stream(file, table.schema) as stream:
        for batch in table.to_batches():
            stream.write_batch(pa.RecordBatch.from_arrays([_tight(own) for own in batch.columns], schema=batch.schema))


def _tight(column: pa.Array) -> pa.Array:
    """The parts of pyarrow's array of NULLs share one buffer, whose size Rust's reader may not take for offsets."""
    return (
        pa.concat_arrays([column]) if pa.types.is_nested(column.type) and column.null_count == len(column) else column
    )


def arrow_field(field: Json) -> pa.Field:
    return pa.field(field["name"], arrow_type(field["type"]), field["nullable"])


def arrow_type(delta: Any) -> pa.DataType:
    """The Arrow type of a type in Delta's JSON form."""
    if isinstance(delta, str):
        return _PRIMITIVES[delta] if delta in _PRIMITIVES else pa.decimal128(*map(int, re.findall(r"\d+", delta)))
    if delta["type"] == "struct":
        return pa.struct([arrow_field(field) for field in delta["fields"]])
    if delta["type"] == "array":
        return pa.list_(pa.field("element", arrow_type(delta["elementType"]), delta["containsNull"]))
    value = pa.field("value", arrow_type(delta["valueType"]), delta["valueContainsNull"])
    return pa.map_(arrow_type(delta["keyType"]), value)
