"""A predicate as an Iceberg expression that holds for just the rows on which SQL's is TRUE.

Iceberg's logic has two values, and no rule for NOT over a NULL. So each negation is taken down to its comparison.
"""

import functools
import math
from typing import Any

from deltacheck_adapter import Json, Skip, literal_value
from pyiceberg import expressions as iceberg

_COMPARISONS = {
    "=": iceberg.EqualTo,
    "<>": iceberg.NotEqualTo,
    "<": iceberg.LessThan,
    "<=": iceberg.LessThanOrEqual,
    ">": iceberg.GreaterThan,
    ">=": iceberg.GreaterThanOrEqual,
}
_OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORS = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def row_filter(expression: Json | None) -> Any:
    return iceberg.AlwaysTrue() if expression is None else _where(expression["tree"], True)


def _where(node: Json, wanted: bool) -> Any:
    """The rows on which the node has the value `wanted`, and so is not NULL."""
    op, args, alike = str(node["op"]), node["args"], node.get("alike")
    match op:
        case "literal":
            return iceberg.AlwaysTrue() if literal_value(node) is wanted else iceberg.AlwaysFalse()
        case "column" | "field":
            return iceberg.EqualTo(_name(node), wanted)
        case "not":
            return _where(args[0], not wanted)
        case "and" | "or":
            return _join([_where(arg, wanted) for arg in args], is_all=(op == "and") == wanted)
        case "is-null" | "is-not-null":
            return (iceberg.IsNull if (op == "is-null") == wanted else iceberg.NotNull)(_name(args[0]))
        case _ if not alike:
            raise Skip(f"Iceberg's expressions have no such `{op}`")
        case "in" | "not-in":
            return _among(_name(alike[0]), [_value(item) for item in alike[1:]], (op == "in") == wanted)
        case "between" | "not-between":
            inside = (op == "between") == wanted
            ends = [_compare(alike[0], ">=", alike[1], inside), _compare(alike[0], "<=", alike[2], inside)]
            return _join(ends, is_all=inside)
        case _ if alike[0]["op"] == "literal":
            return _compare(alike[1], _MIRRORS.get(op, op), alike[0], wanted)
    return _compare(alike[0], op, alike[1], wanted)


def _join(parts: list[Any], is_all: bool) -> Any:
    return functools.reduce(iceberg.And if is_all else iceberg.Or, parts)


def _compare(column: Json, op: str, literal: Json, wanted: bool) -> Any:
    name, value = _name(column), _value(literal)
    if op == "<=>" and value is None:
        return (iceberg.IsNull if wanted else iceberg.NotNull)(name)
    if op == "<=>":
        return iceberg.EqualTo(name, value) if wanted else iceberg.IsNull(name) | iceberg.NotEqualTo(name, value)
    if value is None:
        return iceberg.AlwaysFalse()
    own = op if wanted else _OPPOSITES[op]
    test = _COMPARISONS[own](name, value)
    if own == "<>":
        return iceberg.NotNull(name) & test
    # NaN is in no range, and so outside every one.
    return test | iceberg.IsNaN(name) if not wanted and op in _MIRRORS and isinstance(value, float) else test


def _among(name: str, values: list[Any], wanted: bool) -> Any:
    given = [value for value in values if value is not None]
    if wanted:
        return iceberg.In(name, given)
    return iceberg.NotNull(name) & iceberg.NotIn(name, given) if given == values else iceberg.AlwaysFalse()


def _name(node: Json) -> str:
    if node["op"] == "field":
        return f"{_name(node['args'][0])}.{node['name']}"
    if node["op"] != "column":
        raise Skip("Iceberg's expressions test only columns")
    return str(node["name"])


def _value(node: Json) -> Any:
    if node["op"] != "literal":
        raise Skip("Iceberg's expressions compare only with literals")
    value = literal_value(node)
    if isinstance(value, float) and math.isnan(value):
        raise Skip("Iceberg has no literal for NaN")
    return value
