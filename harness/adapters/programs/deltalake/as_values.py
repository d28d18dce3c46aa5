"""Expressions as Python values: the tuples of a filter, and the new values of an UPDATE."""

import math
from typing import Any

from deltacheck_adapter import Json, Skip, literal_value
from deltacheck_adapter.datafusion import identifier

Term = tuple[str, str, Any]

_FILTER_OPS = {"=": "=", "<>": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">=", "in": "in", "not-in": "not in"}
_FILTER_TYPES = {"boolean", "byte", "short", "integer", "long", "string", "date", "timestamp", "timestamp_ntz"}
_NEW_VALUES = {"boolean", "byte", "short", "integer", "long", "double", "string", "timestamp"}


def python_values(all_of_them: list[Json], types: Json) -> dict[str, Any] | None:
    """The assignments as `new_values`, if each is a literal of a type that it takes. `types` are the columns'."""
    # A time becomes a number, which means that time only to a TIMESTAMP column.
    if any(each["value"]["tree"].get("type") == "timestamp" != types.get(each["column"]) for each in all_of_them):
        return None
    literals = {identifier(each["column"]): each["value"]["tree"] for each in all_of_them}
    if any(
        node["op"] != "literal" or node["value"] is None or node["type"] not in _NEW_VALUES
        for node in literals.values()
    ):
        return None
    return {column: literal_value(node) for column, node in literals.items()}


def tuple_filters(node: Json, of_rows: bool = False) -> list[list[Term]] | None:
    """A filter as tuples of Python values, if it is an OR of ANDs that compare columns with values.

    Only DataFusion's filters `of_rows` take a test for NULL, empty text and a float as SQL does.
    """
    if node["op"] in ("and", "or"):
        left, right = (tuple_filters(operand, of_rows) for operand in node["args"])
        if left is None or right is None:
            return None
        return left + right if node["op"] == "or" else [one + other for one in left for other in right]
    if of_rows and node["op"] in ("is-null", "is-not-null") and node["args"][0]["op"] == "column":
        return [[(node["args"][0]["name"], "=" if node["op"] == "is-null" else "!=", None)]]
    column, *literals = node.get("alike") or [node]
    types = _FILTER_TYPES | {"double"} if of_rows else _FILTER_TYPES
    if node["op"] not in _FILTER_OPS or column["op"] != "column" or column["type"] not in types:
        return None
    if any(each["op"] != "literal" or each["value"] is None or not (each["value"] or of_rows) for each in literals):
        return None
    values = list(map(literal_value, literals))
    if any(isinstance(value, float) and not math.isfinite(value) for value in values):
        return None
    return [[(column["name"], _FILTER_OPS[node["op"]], values if node["op"].endswith("in") else values[0])]]


def terse_filters(node: Json, any_column: str) -> list[Term] | list[list[Term]] | None:
    """The filters of rows in their other spellings: a flat list, `==`, tuples, and lists that are empty or hold None."""
    if node["op"] == "literal" and node["value"] in ("true", "false"):
        return [(any_column, "not in" if node["value"] == "true" else "in", [])]
    match tuple_filters(node, of_rows=True):
        case None:
            return None
        case [[(column, "in", values)], [(other, "=", None)]] if column == other:
            return [(column, "in", [*values, None])]
        case [[(column, "=", None)]]:
            return [(column, "in", [None])]
        case [terms]:
            return [
                (column, "==" if op == "=" else op, tuple(value) if isinstance(value, list) else value)
                for column, op, value in terms
            ]
        case several:
            return several


def partition_filters(node: Json) -> list[Term]:
    """Comparisons of a column with values, joined by AND."""
    if node["op"] == "and":
        return [term for operand in node["args"] for term in partition_filters(operand)]
    column, *literals = node["args"] or [node]
    if node["op"] not in _FILTER_OPS or column["op"] != "column" or any(each["op"] != "literal" for each in literals):
        raise Skip("OPTIMIZE takes only comparisons of a column with values")
    texts = [literal_value(each).decode("latin-1") if each["type"] == "binary" else each["value"] for each in literals]
    return [(column["name"], _FILTER_OPS[node["op"]], texts if node["op"].endswith("in") else texts[0])]
