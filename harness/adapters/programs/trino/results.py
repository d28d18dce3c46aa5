"""Trino's types as Delta's, and the rows of a result as Arrow."""

from typing import Any

import pyarrow as pa
from client import Result
from deltacheck_adapter import Json, text_rows

_TYPES = {
    "boolean": "boolean",
    "tinyint": "byte",
    "smallint": "short",
    "integer": "integer",
    "bigint": "long",
    "real": "float",
    "double": "double",
    "varchar": "string",
    "varbinary": "binary",
    "date": "date",
    "timestamp": "timestamp_ntz",
    "timestamp with time zone": "timestamp",
    # A VARIANT, which `to_arrow` refuses.
    "json": "string",
}


def fields(result: Result) -> list[Json]:
    """Its columns, in the JSON form of the Delta protocol."""
    return [_field(column["name"], column["typeSignature"]) for column in result.columns]


def to_arrow(result: Result) -> pa.Table:
    if any(_holds_json(column["typeSignature"]) for column in result.columns):
        raise NotImplementedError("Trino gives a VARIANT as JSON text, which has lost its types")
    return text_rows.to_arrow(fields(result), result.rows)


def _holds_json(signature: Json) -> bool:
    parts = (argument["value"] for argument in signature["arguments"] if argument["kind"] != "LONG")
    return signature["rawType"] == "json" or any(_holds_json(part.get("typeSignature", part)) for part in parts)


def _field(name: str, signature: Json) -> Json:
    return {"name": name, "type": _type(signature), "nullable": True}


def _type(signature: Json) -> Any:
    parts = [argument["value"] for argument in signature["arguments"]]
    match signature["rawType"]:
        case "decimal":
            return f"decimal({parts[0]},{parts[1]})"
        case "row":
            return {"type": "struct", "fields": [_field(it["fieldName"]["name"], it["typeSignature"]) for it in parts]}
        case "array":
            return {"type": "array", "elementType": _type(parts[0]), "containsNull": True}
        case "map":
            return {"type": "map", "keyType": _type(parts[0]), "valueType": _type(parts[1]), "valueContainsNull": True}
    return _TYPES[signature["rawType"]]
