"""DuckDB: `delta_scan`, and an INSERT into an attached table to append."""

import os
from typing import Any

import duckdb
from deltacheck_adapter import Adapter, Dialect, Json, serve
from deltacheck_adapter.arrow import read_rows, write_rows

_READS = ["filtered-read", "time-travel"]
_APPENDS = ["append", "timestamp-ntz", "nested-types"]
_TYPES = {
    "byte": "TINYINT",
    "short": "SMALLINT",
    "long": "BIGINT",
    "binary": "BLOB",
    "timestamp": "TIMESTAMPTZ",
    "timestamp_ntz": "TIMESTAMP",
}
_INTEGERS = ("byte", "short", "integer", "long")


def quoted(text: str) -> str:
    """A NUL would end the statement."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


class DuckSql(Dialect):
    def literal(self, node: Json) -> str:
        value, own = node["value"], node["type"]
        if value is None:
            return "NULL"
        return f"unhex({quoted(value)})" if own == "binary" else self.cast(quoted(value), own)

    def cast(self, operand: str, to: Any) -> str:
        return f"CAST({operand} AS {_TYPES.get(to, to)})"

    def render(self, node: Json) -> str:
        if node["op"] == "cast" and node["type"] in _INTEGERS:
            operand = node["args"][0]
            # DuckDB's own cast rounds.
            if operand["type"].startswith(("float", "double", "decimal")):
                return self.cast(f"trunc({self.render(operand)})", node["type"])
        return super().render(node)


class DuckDb(Adapter):
    def hello(self, request: Json) -> Json:
        self.connect()
        return {
            "name": "duckdb",
            "version": duckdb.__version__,
            "capabilities": _READS + _APPENDS,
            # It reads a VARIANT, but cannot hand one over as Arrow.
            "refuses": ["variantType", "variantType-preview"],
        }

    def connect(self) -> None:
        extensions = os.path.join(os.environ["DELTACHECK_HOME"], "extensions")
        config = {"extension_directory": extensions, "autoinstall_known_extensions": "false", "threads": "2"}
        self.database = duckdb.connect(config=config)
        self.database.execute("LOAD delta; SET TimeZone = 'UTC'")

    def read(self, request: Json) -> None:
        sql = DuckSql()
        columns = ", ".join(map(sql.identifier, request["columns"] or [])) or "*"
        version = "" if request["version"] is None else f", version = {request['version']}"
        where = f" WHERE {sql.render(request['filter']['tree'])}" if request["filter"] else ""
        query = f"SELECT {columns} FROM delta_scan({quoted(request['table'])}{version}){where}"
        write_rows(request, self.database.execute(query).to_arrow_table())

    def append(self, request: Json) -> Json:
        self.database.register("batch", read_rows(request["rows"]))
        self.database.execute(f"ATTACH OR REPLACE {quoted(request['table'])} AS t (TYPE delta)")
        [(count,)] = self.database.execute("INSERT INTO t BY NAME FROM batch").fetchall()
        return {"rows_inserted": count}

    def describe(self, error: BaseException) -> str:
        return super().describe(error).partition("\n\nStack Trace:")[0]

    def classify(self, error: BaseException) -> str:
        if isinstance(error, (duckdb.InternalException, duckdb.FatalException)):
            # After one of these, the database refuses every statement.
            self.connect()
            return "panic"
        if isinstance(error, duckdb.NotImplementedException):
            return "unsupported"
        return "invalid" if isinstance(error, (duckdb.ConstraintException, duckdb.BinderException)) else "other"


serve(DuckDb)
