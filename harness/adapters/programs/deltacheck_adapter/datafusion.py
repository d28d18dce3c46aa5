"""Expressions in DataFusion's SQL, as the `deltalake` package takes them."""

import re
from typing import Any

from .expressions import Dialect
from .loop import Json, Skip

_TYPES = {"byte": "TINYINT", "short": "SMALLINT", "long": "BIGINT", "binary": "BYTEA"}
# A CAST to any TIMESTAMP goes through nanoseconds, which end in 2262.
_TIMESTAMPS = {"timestamp": 'Timestamp(Microsecond, Some("UTC"))', "timestamp_ntz": "Timestamp(Microsecond, None)"}
# DataFusion's `concat` passes over NULL.
_OPERATORS = {"like": " LIKE ", "concat": " || "}
_PARTS_OF_TIME = {"year", "quarter", "month", "day", "hour", "minute"}
_FUNCTIONS = {
    "length": "character_length",
    "trim": "btrim",
    "substring": "substr",
    "startswith": "starts_with",
    "endswith": "ends_with",
}


class DataFusion(Dialect):
    def literal(self, node: Json) -> str:
        text: str | None = node["value"]
        if text is None:
            return "NULL"
        quoted = "'" + text.replace("'", "''") + "'"
        match node["type"]:
            case "boolean" | "integer" | "long":
                return text
            # A number with a point is a DOUBLE here, not a DECIMAL.
            case "double" if re.search(r"\d", text):
                return text
            case "string":
                return quoted
            case "binary":
                return f"X{quoted}"
            case other:
                return self.cast(quoted, other)

    def cast(self, operand: str, to: Any) -> str:
        if not isinstance(to, str):
            raise Skip("DataFusion's SQL has no name for a nested type")
        if to in _TIMESTAMPS:
            return f"arrow_cast({operand}, '{_TIMESTAMPS[to]}')"
        return f"CAST({operand} AS {_TYPES.get(to, to.upper())})"

    def call(self, name: str, args: list[str]) -> str:
        if name in _OPERATORS:
            return "(" + _OPERATORS[name].join(args) + ")"
        if name in _PARTS_OF_TIME:
            return f"CAST(date_part('{name}', {args[0]}) AS INT)"
        return f"{_FUNCTIONS.get(name, name)}({', '.join(args)})"

    def field(self, operand: str, name: str) -> str:
        return operand + "['" + name.replace("'", "''") + "']"


_DIALECT = DataFusion()
identifier = _DIALECT.identifier


def sql(expression: Json | None) -> str | None:
    return None if expression is None else _DIALECT.render(expression["tree"])


def assignments(all_of_them: list[Json]) -> dict[str, str | None]:
    return {identifier(each["column"]): sql(each["value"]) for each in all_of_them}
