"""Presto, as a reader. Its connector for Delta does not write."""

import uuid
from pathlib import Path
from typing import Any

from deltacheck_adapter import Json, Skip, literal_value, serve
from deltacheck_adapter import trino_sql as sql
from deltacheck_adapter.java_reader import STANDALONE_REFUSES, JavaReader

_TIMESTAMPS = ("timestamp", "timestamp_ntz")
_FINE = ["type:timestamp|contains:timestamp", "filtered", "holds:sub-millisecond"]


class PrestoSql(sql.TrinoSql):
    """Its one TIMESTAMP has milliseconds, and no zone."""

    def literal(self, node: Json) -> str:
        if node["type"] in _TIMESTAMPS and node["value"] is not None:
            if literal_value(node).microsecond % 1000:
                raise Skip("Presto has no constant with microseconds")
            node = {**node, "type": "timestamp_ntz"}
        return super().literal(node)

    def cast(self, operand: str, to: Any) -> str:
        return f"CAST({operand} AS TIMESTAMP)" if to in _TIMESTAMPS else super().cast(operand, to)


class Presto(JavaReader):
    link: Path | None = None

    def hello(self, request: Json) -> Json:
        return {
            "name": "presto",
            **self.start("PrestoQueries"),
            # A time in a table's name has whole seconds, which cannot tell the commits of a case apart.
            "capabilities": ["filtered-read", "time-travel"],
            "float_order": {"nan_unordered": True},
            "costly_reads": True,
            "losses": ["time-zone", "microseconds-cut"],
            "refuses": STANDALONE_REFUSES,
            "limits": {"steps": [{"cannot": "filter by the microseconds of a TIMESTAMP", "when": {"column": _FINE}}]},
        }

    def begin(self, request: Json) -> None:
        """A path is a table's name, which Presto puts in lower case. So the table is reached through a link."""
        if self.link:
            self.link.unlink()
        self.link = Path(uuid.uuid4().hex)
        self.link.symlink_to(request["table"])

    def read(self, request: Json) -> None:
        version = "" if request["version"] is None else f"@v{request['version']}"
        columns, where = sql.names(request["columns"] or []) or "*", PrestoSql([]).where(request["filter"])
        self.answer(request, {"sql": f'SELECT {columns} FROM "$path$"."{self.link}{version}"{where}'})

    def describe(self, error: BaseException) -> str:
        return super().describe(error).replace(str(self.link), "t")


if __name__ == "__main__":
    serve(Presto)
