"""Types in Delta's JSON form as Iceberg's, and back."""

import re
from collections.abc import Iterator
from typing import Any

from deltacheck_adapter import Json
from pyiceberg import types

_PRIMITIVES = {
    "boolean": types.BooleanType(),
    "integer": types.IntegerType(),
    "long": types.LongType(),
    "float": types.FloatType(),
    "double": types.DoubleType(),
    "string": types.StringType(),
    "binary": types.BinaryType(),
    "date": types.DateType(),
    "timestamp": types.TimestamptzType(),
    "timestamp_ntz": types.TimestampType(),
}


def iceberg_field(field: Json, ids: Iterator[int]) -> Any:
    return types.NestedField(next(ids), field["name"], iceberg_type(field["type"], ids), required=not field["nullable"])


def iceberg_type(delta: Any, ids: Iterator[int]) -> Any:
    if isinstance(delta, str):
        return _PRIMITIVES[delta] if delta in _PRIMITIVES else types.DecimalType(*map(int, re.findall(r"\d+", delta)))
    if delta["type"] == "struct":
        return types.StructType(*(iceberg_field(field, ids) for field in delta["fields"]))
    if delta["type"] == "array":
        return types.ListType(next(ids), iceberg_type(delta["elementType"], ids), not delta["containsNull"])
    key, value = iceberg_type(delta["keyType"], ids), iceberg_type(delta["valueType"], ids)
    return types.MapType(next(ids), key, next(ids), value, not delta["valueContainsNull"])


def delta_type(own: Any) -> Any:
    if isinstance(own, types.StructType):
        return {"type": "struct", "fields": [_delta_field(field) for field in own.fields]}
    if isinstance(own, types.ListType):
        return {"type": "array", "elementType": delta_type(own.element_type), "containsNull": not own.element_required}
    if isinstance(own, types.MapType):
        key, value = delta_type(own.key_type), delta_type(own.value_type)
        return {"type": "map", "keyType": key, "valueType": value, "valueContainsNull": not own.value_required}
    if isinstance(own, types.DecimalType):
        return f"decimal({own.precision},{own.scale})"
    return next(name for name, each in _PRIMITIVES.items() if each == own)


def _delta_field(field: Any) -> Json:
    return {"name": field.name, "type": delta_type(field.field_type), "nullable": not field.required, "metadata": {}}
