"""Names, text, types and clauses in Spark's SQL."""

from collections.abc import Iterable
from typing import Any

from .loop import Json

_TYPE_NAMES = {"byte": "TINYINT", "short": "SMALLINT", "integer": "INT", "long": "BIGINT"}


def name(text: str) -> str:
    return "`" + text.replace("`", "``") + "`"


def names(texts: Iterable[str]) -> str:
    return ", ".join(map(name, texts))


def path(column: str | list[str]) -> str:
    """A column, or a field within one."""
    return name(column) if isinstance(column, str) else ".".join(map(name, column))


def string(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def properties(pairs: dict[str, str]) -> str:
    return "(" + ", ".join(f"{string(key)} = {string(value)}" for key, value in pairs.items()) + ")"


def data_type(delta: Any) -> str:
    """A type in Delta's JSON form. SQL cannot say that an element or a map's value is never NULL."""
    if isinstance(delta, str):
        return _TYPE_NAMES.get(delta, delta.upper())
    if delta["type"] == "struct":
        return f"STRUCT<{', '.join(map(column, delta['fields']))}>"
    if delta["type"] == "array":
        return f"ARRAY<{data_type(delta['elementType'])}>"
    return f"MAP<{data_type(delta['keyType'])}, {data_type(delta['valueType'])}>"


def column(field: Json) -> str:
    words = [path(field["name"]), data_type(field["type"])]
    if not field["nullable"]:
        words.append("NOT NULL")
    if default := field.get("default"):
        words.append(f"DEFAULT {default['sql']}")
    if generated := field.get("generated"):
        words.append(f"GENERATED ALWAYS AS ({generated['sql']})")
    if identity := field.get("identity"):
        when = "BY DEFAULT" if identity["allow_explicit"] else "ALWAYS"
        words.append(f"GENERATED {when} AS IDENTITY (START WITH {identity['start']} INCREMENT BY {identity['step']})")
    return " ".join(words)


def condition(expression: Json) -> str:
    # Spark takes no NULL without a type where it wants a truth value.
    return "CAST(NULL AS BOOLEAN)" if expression["sql"] == "NULL" else str(expression["sql"])


def where(expression: Json | None) -> str:
    return f" WHERE {condition(expression)}" if expression else ""


def assignments(each: list[Json]) -> str:
    return ", ".join(f"{path(one['column'])} = {one['value']['sql']}" for one in each)


def merge_clause(clause: Json) -> str:
    when = "WHEN " + clause["when"].replace("-", " ").upper()
    if clause["condition"]:
        when += f" AND {condition(clause['condition'])}"
    return f"{when} THEN {_merge_action(clause)}"


def _merge_action(clause: Json) -> str:
    inserts = clause["when"] == "not-matched"
    if clause["then"] == "delete":
        return "DELETE"
    if clause["then"] == "set-all":
        return "INSERT *" if inserts else "UPDATE SET *"
    each = clause["assignments"]
    if not inserts:
        return f"UPDATE SET {assignments(each)}"
    columns, values = (path(one["column"]) for one in each), (one["value"]["sql"] for one in each)
    return f"INSERT ({', '.join(columns)}) VALUES ({', '.join(values)})"
