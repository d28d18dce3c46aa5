"""ClickHouse: the table function `deltaLakeLocal`, or on S3 `deltaLake`."""

import os
import pathlib
from typing import Any

import chdb
import chdb.session
from deltacheck_adapter import Adapter, Dialect, Json, Skip, serve
from deltacheck_adapter.stores import s3_settings

_READS = ["filtered-read", "time-travel", "change-feed"]
_APPENDS = ["append", "timestamp-ntz", "nested-types"]
_TYPES = {
    "boolean": "Bool",
    "byte": "Int8",
    "short": "Int16",
    "integer": "Int32",
    "long": "Int64",
    "float": "Float32",
    "double": "Float64",
    "string": "String",
    "binary": "String",
    "date": "Date32",
    "timestamp": "DateTime64(6, 'UTC')",
    "timestamp_ntz": "DateTime64(6, 'UTC')",
}
_SETTINGS = {
    "session_timezone": "'UTC'",
    "max_threads": 2,
    "allow_experimental_delta_lake_writes": 1,
    # A BINARY is a String to ClickHouse, and Arrow's strings must be UTF-8.
    "output_format_arrow_string_as_string": 0,
    "output_format_arrow_compression_method": "'none'",
    # As in SQL: a cast passes NULL on, a literal float is the nearest one, and an INSERT does not replace a NULL.
    "cast_keep_nullable": 1,
    "precise_float_parsing": 1,
    "insert_null_as_default": 0,
}


def escaped(data: bytes) -> str:
    return "".join(chr(byte) if bytes([byte]).isalnum() else f"\\x{byte:02x}" for byte in data)


def quoted(text: str) -> str:
    return f"'{escaped(text.encode())}'"


def table_function(table: str) -> str:
    if not table.startswith("s3://"):
        return f"deltaLakeLocal({quoted(table)})"
    # It takes its credentials from the environment, but not its endpoint.
    endpoint = s3_settings().endpoint
    return f"deltaLake({quoted(table.replace('s3:/', endpoint.rstrip('/'), 1) if endpoint else table)})"


def work_above(*paths: str) -> None:
    """ClickHouse takes only paths below its working directory."""
    if folders := [os.path.dirname(path) for path in paths if os.path.isabs(path)]:
        os.chdir(os.path.commonpath(folders))


def _needs_equality(subject: Json, item: Json) -> bool:
    """Its IN passes over a NULL in the list, and converts a DECIMAL there to no other type."""
    if item["op"] == "literal" and item["value"] is None:
        return True
    return str(item["type"]).startswith("decimal") and not str(subject["type"]).startswith("decimal")


class ClickHouseSql(Dialect):
    def identifier(self, name: str) -> str:
        return f"`{escaped(name.encode())}`"

    def literal(self, node: Json) -> str:
        value, own = node["value"], node["type"]
        if value is None:
            return "NULL"
        if own == "binary":
            return f"'{escaped(bytes.fromhex(value))}'"
        return quoted(value) if own == "string" else self.cast(quoted(value), own)

    def cast(self, operand: str, to: Any) -> str:
        return f"CAST({operand} AS {_TYPES.get(to, to)})"

    def render(self, node: Json) -> str:
        op, args = node["op"], node.get("args", [])
        if op in ("is-null", "is-not-null") and not isinstance(args[0]["type"], str):
            raise Skip("in ClickHouse, a struct, an array or a map is never NULL")
        if op in ("in", "not-in") and any(_needs_equality(args[0], item) for item in args[1:]):
            subject, *items = map(self.render, args)
            return f"({'NOT ' if op == 'not-in' else ''}({' OR '.join(f'{subject} = {item}' for item in items)}))"
        if op == "<=>":
            if node["alike"] is None:
                raise Skip("the operands have no one type")
            # Its own operator coerces less than = does, and takes NaN as equal to itself, which = does not.
            left, right = map(self.render, node["alike"])
            if node["as"] in ("float", "double"):
                return f"ifNull({left} = {right}, {left} IS NULL AND {right} IS NULL)"
            return self.null_safe_equal(left, right)
        return super().render(node)


class ClickHouse(Adapter):
    def hello(self, request: Json) -> Json:
        self.session = chdb.session.Session(os.path.join(request["scratch"], "clickhouse"))
        for name, value in _SETTINGS.items():
            self.session.query(f"SET {name} = {value}")
        return {
            "name": "chdb",
            "version": chdb.__version__,
            "capabilities": _READS + _APPENDS,
            "float_order": {"nan_unordered": True, "signed_zeros": False},
            "refuses": ["variantType", "variantType-preview", "variantShredding", "variantShredding-preview"],
            "stores": ["s3"],
            "losses": [
                "null-array-as-empty",
                "null-map-as-empty",
                "null-struct-as-nulls",
                "binary-as-text",
                "time-zone",
            ],
        }

    def read(self, request: Json) -> None:
        sql = ClickHouseSql()
        columns = ", ".join(map(sql.identifier, request["columns"] or [])) or "*"
        where = f" WHERE {sql.render(request['filter']['tree'])}" if request["filter"] else ""
        version = "" if request["version"] is None else f" SETTINGS delta_lake_snapshot_version = {request['version']}"
        self.answer(request, f"SELECT {columns} FROM {table_function(request['table'])}{where}{version}")

    def changes(self, request: Json) -> None:
        ends = {"start": request["from"], "end": request["to"]}
        settings = ", ".join(f"delta_lake_snapshot_{end}_version = {at}" for end, at in ends.items() if at is not None)
        table = table_function(request["table"])
        self.answer(request, f"SELECT * FROM {table} SETTINGS {settings}")

    def answer(self, request: Json, query: str) -> None:
        work_above(request["table"])
        pathlib.Path(request["into"]).write_bytes(self.session.query(query, "ArrowStream").bytes())

    def append(self, request: Json) -> None:
        rows = request["rows"]
        columns = ", ".join(ClickHouseSql().identifier(column["name"]) for column in rows["columns"])
        source = f"file({quoted(rows['path'])}, ArrowStream)"
        table = table_function(request["table"])
        work_above(request["table"], rows["path"])
        self.session.query(f"INSERT INTO FUNCTION {table} ({columns}) SELECT * FROM {source}")

    def classify(self, error: BaseException) -> str:
        text = str(error)
        return "panic" if "(LOGICAL_ERROR)" in text else "unsupported" if "(NOT_IMPLEMENTED)" in text else "other"


serve(ClickHouse)
