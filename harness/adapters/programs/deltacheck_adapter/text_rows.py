"""Rows as Arrow, from the JSON in which Trino and its kin give them: times and decimals are text, and bytes base64."""

import base64
import datetime
import decimal
import re
from typing import Any

import pyarrow as pa

from .arrow import arrow_type
from .loop import Json

_TIME = re.compile(r"([-+]?\d+)-(\d\d)-(\d\d)(?: (\d\d):(\d\d):(\d\d)(?:\.(\d{1,6}))?(?: UTC)?)?")
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_DAYS_IN_400_YEARS = 146_097


def to_arrow(columns: list[Json], rows: list[list[Any]]) -> pa.Table:
    """`columns` are in the JSON form of the Delta protocol."""
    arrays = [
        pa.array([_value(row[place], column["type"]) for row in rows], arrow_type(column["type"]))
        for place, column in enumerate(columns)
    ]
    return pa.table(arrays, names=[column["name"] for column in columns])


def _value(value: Any, of: Any) -> Any:
    """A map is a list of pairs, or an object whose keys are text whatever their type."""
    if value is None:
        return None
    match of["type"] if isinstance(of, dict) else of.partition("(")[0]:
        case "struct":
            return tuple(_value(part, field["type"]) for part, field in zip(value, of["fields"], strict=True))
        case "array":
            return [_value(item, of["elementType"]) for item in value]
        case "map":
            pairs = value.items() if isinstance(value, dict) else value
            return [(_value(key, of["keyType"]), _value(item, of["valueType"])) for key, item in pairs]
        case "boolean":
            return value in (True, "true")
        case "byte" | "short" | "integer" | "long":
            return int(value)
        case "float" | "double":
            return float(value)
        case "decimal":
            return decimal.Decimal(value)
        case "binary":
            return base64.b64decode(value)
        case "date":
            return microseconds(value) // 86_400_000_000
        case "timestamp" | "timestamp_ntz":
            return microseconds(value)
    return value


def microseconds(text: str) -> int:
    """Python's own dates end with the year 9999, and Trino rounds its last moments up."""
    parts = _TIME.fullmatch(text)
    if parts is None:
        raise ValueError(f"`{text}` is no time in UTC")
    year, month, day, hour, minute, second = (int(part or 0) for part in parts.groups()[:6])
    cycles, year = divmod(year - 1, 400)
    days = datetime.date(year + 1, month, day).toordinal() + cycles * _DAYS_IN_400_YEARS - _EPOCH
    return (((days * 24 + hour) * 60 + minute) * 60 + second) * 1_000_000 + int((parts[7] or "").ljust(6, "0"))
