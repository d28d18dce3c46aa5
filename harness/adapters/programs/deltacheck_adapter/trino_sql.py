"""Names, values, types and expressions in Trino's SQL, which is nearly Presto's too."""

import datetime
import math
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from .arrow import read_rows
from .expressions import Dialect, literal_value
from .loop import Json

_TYPE_NAMES = {
    "byte": "TINYINT",
    "short": "SMALLINT",
    "long": "BIGINT",
    "float": "REAL",
    "string": "VARCHAR",
    "binary": "VARBINARY",
    "timestamp": "TIMESTAMP(3) WITH TIME ZONE",
    "timestamp_ntz": "TIMESTAMP(6)",
}
_INTEGERS = ("byte", "short", "integer", "long")
# In this and the next, the widest comes first.
_FRACTIONS = ("double", "float", "decimal")
_TIMES = ("timestamp", "timestamp_ntz", "date")
_COMPARISONS = ("=", "<>", "<", "<=", ">", ">=", "<=>", "in", "not-in", "between", "not-between")
_ARITHMETIC = ("+", "-", "*", "/", "%", "negate")


def name(text: str) -> str:
    return Dialect().identifier(text)


def names(texts: Iterable[str]) -> str:
    return ", ".join(map(name, texts))


def string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def data_type(delta: Any) -> str:
    """A type in Delta's JSON form."""
    if isinstance(delta, str):
        return _TYPE_NAMES.get(delta, delta.upper())
    if delta["type"] == "struct":
        fields = (f"{name(field['name'])} {data_type(field['type'])}" for field in delta["fields"])
        return f"ROW({', '.join(fields)})"
    if delta["type"] == "array":
        return f"ARRAY({data_type(delta['elementType'])})"
    return f"MAP({data_type(delta['keyType'])}, {data_type(delta['valueType'])})"


def column(field: Json) -> str:
    return f"{name(field['name'])} {data_type(field['type'])}" + ("" if field["nullable"] else " NOT NULL")


def constant(value: Any, of: Any) -> str:
    """A value as pyarrow gives it. One that has parts, or is NULL, gets its type only from a cast."""
    if value is None:
        return "NULL"
    match _kind(of):
        case "struct":
            return f"ROW({', '.join(constant(value[field['name']], field['type']) for field in of['fields'])})"
        case "array":
            return f"ARRAY[{', '.join(typed(item, of['elementType']) for item in value)}]"
        case "map":
            keys = ", ".join(typed(key, of["keyType"]) for key, _ in value)
            return f"MAP(ARRAY[{keys}], ARRAY[{', '.join(typed(item, of['valueType']) for _, item in value)}])"
        case "boolean":
            return str(value).upper()
        case "string":
            return string(value)
        case "binary":
            return f"X'{value.hex()}'"
        case "decimal":
            return f"DECIMAL '{value:f}'"
        case "float" | "double" if not math.isfinite(value):
            return f"{data_type(of)} '{str(value).replace('inf', 'Infinity').replace('nan', 'NaN')}'"
        case "timestamp" | "timestamp_ntz":
            text = value.replace(tzinfo=None).isoformat(
                " ", "microseconds" if value.microsecond % 1000 else "milliseconds"
            )
            return f"TIMESTAMP '{text}{' UTC' if of == 'timestamp' else ''}'"
    return f"{data_type(of)} '{value}'"


def typed(value: Any, of: Any) -> str:
    """The same, with its type whatever the value."""
    text = constant(value, of)
    return f"CAST({text} AS {data_type(of)})" if of != "void" and (value is None or isinstance(of, dict)) else text


def moment(milliseconds: int) -> str:
    return constant(datetime.datetime(1970, 1, 1) + datetime.timedelta(milliseconds=milliseconds), "timestamp")


def relation(rows: Json, table: list[Json]) -> str:
    """The `rows` or the `source` of a request, as a query. They are meant for the columns `table`."""
    types = [_in_order(own["type"], _type_in(table, own["name"])) for own in rows["columns"]]
    columns: list[pa.ChunkedArray] = read_rows(rows).columns
    cells = list(zip(*(column.to_pylist() for column in columns))) or [(None,) * len(types)]
    values = ", ".join(f"ROW({', '.join(map(typed, row, types))})" for row in cells)
    return f"VALUES {values}" + ("" if rows["count"] else " LIMIT 0")


def _in_order(own: Any, wanted: Any) -> Any:
    """Trino matches the fields of two structs by their places, so they are spelled in the table's order."""
    if isinstance(own, str) or _kind(own) != _kind(wanted):
        return own
    if own["type"] != "struct":
        return {key: _in_order(part, wanted[key]) if key.endswith("Type") else part for key, part in own.items()}
    places = {field["name"].lower(): place for place, field in enumerate(wanted["fields"])}
    fields = sorted(own["fields"], key=lambda field: places.get(field["name"].lower(), len(places)))
    return {
        **own,
        "fields": [{**it, "type": _in_order(it["type"], _type_in(wanted["fields"], it["name"]))} for it in fields],
    }


def _kind(of: Any) -> str:
    return str(of["type"] if isinstance(of, dict) else (of or "void").partition("(")[0])


def _type_in(fields: list[Json], wanted: str) -> Any:
    return next((field["type"] for field in fields if field["name"].lower() == wanted.lower()), None)


class TrinoSql(Dialect):
    """Expressions over the columns `table` and `source`. Where Trino's rule is not the model's, they spell it out."""

    def __init__(self, table: list[Json], source: list[Json] | None = None) -> None:
        self.columns = {"t": table, "s": source or [], None: [*table, *(source or [])]}

    def literal(self, node: Json) -> str:
        return constant(literal_value(node), node["type"])

    def cast(self, operand: str, to: Any) -> str:
        # A column has milliseconds, but an expression need not be rounded.
        return f"CAST({operand} AS {data_type(to).replace('TIMESTAMP(3)', 'TIMESTAMP(6)')})"

    def where(self, expression: Json | None) -> str:
        return f" WHERE {self.render(expression['tree'])}" if expression else ""

    def render(self, node: Json) -> str:
        op, args = node["op"], node.get("args", [])
        if op == "cast":
            return self.converted(args[0], node["type"])
        if op == "/":
            return f"({self.converted(args[0], 'double')} / {self.converted(args[1], 'double')})"
        # To IS NOT DISTINCT FROM, unlike to `=`, NaN is the same as NaN.
        if op == "<=>" and all(map(self._may_be_nan, args)):
            left, right = map(self.render, self._alike(args))
            return f"COALESCE({left} = {right}, {left} IS NULL AND {right} IS NULL)"
        if op in (*_COMPARISONS, *_ARITHMETIC, "coalesce"):
            node = {**node, "args": self._alike(args)}
        return super().render(node)

    def converted(self, node: Json, to: Any) -> str:
        operand = self.render(node)
        # Trino's own cast rounds.
        if to in _INTEGERS and _kind(self._type(node)) in _FRACTIONS:
            operand = f"truncate({operand})"
        return self.cast(operand, to)

    def assigned(self, assignment: Json) -> str:
        """The value of an assignment. An UPDATE takes only a type that widens to the column's."""
        value, to = assignment["value"]["tree"], _type_in(self.columns["t"], assignment["column"])
        kinds = {_kind(self._type(value)), _kind(to)}
        if kinds <= set(_TIMES):
            return f"CAST({self.render(value)} AS {data_type(to)})"
        return self.converted(value, to) if kinds <= {*_INTEGERS, *_FRACTIONS} else self.render(value)

    def _may_be_nan(self, node: Json) -> bool:
        is_float = _kind(self._type(node)) in ("float", "double")
        return is_float and (node["op"] != "literal" or math.isnan(literal_value(node) or 0))

    def _alike(self, operands: list[Json]) -> list[Json]:
        """Text meets a time as that time, and a FLOAT meets any other number as a DOUBLE."""
        kinds = [_kind(self._type(operand)) for operand in operands]
        own, to = "string", next((time for time in _TIMES if time in kinds), None)
        if to is None and not set(kinds) <= {"float", "void"}:
            own, to = "float", "double"
        cast = {"op": "cast", "type": to}
        return [{**cast, "args": [it]} if to and kind == own else it for it, kind in zip(operands, kinds)]

    def _type(self, node: Json) -> Any:
        """Only a read comes with types. This is exact in the kind of a type, but not in the width of a number."""
        args = node.get("args", [])
        match node["op"]:
            case _ if node.get("type"):
                return node["type"]
            case "literal":
                return None
            case "column":
                return _type_in(self.columns[node["side"]], node["name"])
            case "field":
                parent = self._type(args[0])
                return _type_in(parent["fields"], node["name"]) if _kind(parent) == "struct" else None
            case "/":
                return "double"
            case "case":
                args = args[1::2] + args[len(args) // 2 * 2 :]
            case op if op not in (*_ARITHMETIC, "coalesce"):
                return "boolean"
        types = {_kind(own): own for own in map(self._type, self._alike(args)) if own}
        widest = (types[kind] for kind in (*_FRACTIONS, *_TIMES) if kind in types)
        return next(widest, next(iter(types.values()), None))
