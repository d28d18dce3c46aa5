"""Trino, as a server of its own that takes SQL. The actors of a race share it, each through a catalog of its own."""

import json
import os
import re
import subprocess
import tempfile
import uuid
from pathlib import Path

import results
import server
from client import Client, QueryError, Result
from declarations import PROPERTIES, declarations
from deltacheck_adapter import Adapter, Json, serve
from deltacheck_adapter import trino_sql as sql
from deltacheck_adapter.arrow import write_rows
from deltacheck_adapter.stores import s3_settings
from deltacheck_adapter.text_rows import microseconds
from deltacheck_adapter.trino_sql import TrinoSql

_PORT_FILE = "port"
_WEEK = 168
# In milliseconds: the most by which the clock of a file system lags.
_TICK = 20
_HOURS = {"hour": 1, "day": 24, "week": _WEEK}


class Trino(Adapter):
    process: "subprocess.Popen[bytes] | None" = None
    url = ""

    def hello(self, request: Json) -> Json:
        self.scratch = Path(request["scratch"])
        # For an actor, the file that names the first process's port.
        self.first = Path(request["actor_of"], _PORT_FILE) if request.get("actor_of") else None
        self.client = Client(0, "")
        if self.first:
            return {"name": "trino", "version": "actor"}
        jars = [Path(jar) for jar in os.environ["DELTACHECK_CLASSPATH"].split(os.pathsep) if jar]
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        self.process, port = server.start(Path(os.environ["DELTACHECK_UNPACKED"]), jars, folder)
        (self.scratch / _PORT_FILE).write_text(str(port))
        store = request.get("store")
        self._open_catalog(port, "delta", "delta_lake" if store else "delta_folder", _access(store))
        version, java = self.client.get("/v1/info")["nodeVersion"]["version"], server.java_version()
        return {"name": "trino", "version": version, "dependencies": {"java": java}, **declarations(store)}

    def respond(self, request: Json) -> Json:
        if "s3_endpoint" in request:
            self._turn_to(request["s3_endpoint"])
            # Each race of a case has a bucket of its own, and so is another table to the catalog.
            if request["table"] != self.url:
                self.url = request["table"]
                self.begin(request)
        reply = super().respond(request)
        # The server's death is the engine's, and so must be seen as one.
        if self.process and "error" in reply and self.process.poll() is not None:
            raise SystemExit(f"Trino has ended with status {self.process.returncode}: {reply['error']['message']}")
        return reply

    def address(self, request: Json) -> Json:
        """Where an exported script finds the server."""
        return {"url": f"http://127.0.0.1:{self.client.port}"}

    def begin(self, request: Json) -> None:
        self.name = f"t{uuid.uuid4().hex}"
        self.is_registered = False
        # Of the latest version, once a read has shown them.
        self.known_columns: list[Json] | None = None

    def refresh(self, request: Json) -> None:
        self.known_columns = None
        if self.is_registered:
            self.client.run(f"CALL system.flush_metadata_cache(schema_name => 's', table_name => '{self.name}')")

    def read(self, request: Json) -> Json:
        table = self._table(request)
        if request["version"] is not None:
            table += f" FOR VERSION AS OF {request['version']}"
        elif request["time"] is not None:
            table += f" FOR TIMESTAMP AS OF {sql.moment(_as_stated(request))}"
        columns = sql.names(request["columns"] or []) or "*"
        result = self.client.run(f"SELECT {columns} FROM {table}{TrinoSql([]).where(request['filter'])}")
        if (columns, table) == ("*", self.name):
            self.known_columns = results.fields(result)
        write_rows(request, results.to_arrow(result))
        return {"version": self._version_read_by(result)} if self.first else {}

    def changes(self, request: Json) -> None:
        self._table(request)
        # It takes the version before the first, and has no argument for the last.
        since = f", {request['from'] - 1}" if request["from"] else ""
        until = "" if request["to"] is None else f" WHERE _commit_version <= {request['to']}"
        result = self.client.run(f"SELECT * FROM TABLE(system.table_changes('s', '{self.name}'{since})){until}")
        write_rows(request, results.to_arrow(result))

    def history(self, request: Json) -> Json:
        commits = self.client.run(f'SELECT version, timestamp FROM "{self._table(request)}$history" ORDER BY 1 DESC')
        return {"commits": [{"version": version, "time": microseconds(at) // 1000} for version, at in commits.rows]}

    def create(self, request: Json) -> None:
        self._define("CREATE", request)

    def replace_table(self, request: Json) -> None:
        self._table(request)
        self._define("CREATE OR REPLACE", request)

    def append(self, request: Json) -> Json:
        rows = request["rows"]
        is_flat = all(isinstance(column["type"], str) for column in rows["columns"])
        values = sql.relation(rows, [] if is_flat else self._columns(request))
        columns = sql.names(column["name"] for column in rows["columns"])
        return {"rows_inserted": self.client.run(f"INSERT INTO {self._table(request)} ({columns}) {values}").count}

    def delete(self, request: Json) -> Json:
        where = TrinoSql(self._columns(request)).where(request["filter"])
        return {"rows_deleted": self.client.run(f"DELETE FROM {self._table(request)}{where}").count}

    def update(self, request: Json) -> Json:
        dialect = TrinoSql(self._columns(request))
        changes = _changes(dialect, request["assignments"]) + dialect.where(request["filter"])
        return {"rows_updated": self.client.run(f"UPDATE {self._table(request)} SET {changes}").count}

    def merge(self, request: Json) -> None:
        columns, source = self._columns(request), request["source"]
        dialect = TrinoSql(columns, source["columns"])
        using = f"({sql.relation(source, columns)}) AS s ({sql.names(it['name'] for it in source['columns'])})"
        on = dialect.render(request["on"]["tree"])
        clauses = " ".join(_clause(dialect, clause, columns) for clause in request["clauses"])
        self.client.run(f"MERGE INTO {self._table(request)} AS t USING {using} ON {on} {clauses}")

    def optimize(self, request: Json) -> None:
        self._alter(request, f"EXECUTE optimize{TrinoSql(self._columns(request)).where(request['filter'])}")

    def vacuum(self, request: Json) -> None:
        # Trino knows no retention of a table's own: its caller names one, and the catalog the least that it may be.
        own = self._retention(request)
        hours = own if request["retain_hours"] is None else request["retain_hours"]
        least = 0 if request["unchecked"] else min(own, _WEEK)
        self.client.run(f"CALL system.vacuum('s', '{self.name}', '{hours}h')", vacuum_min_retention=f"{least}h")

    def add_columns(self, request: Json) -> None:
        [column] = request["columns"]
        self._alter(request, f"ADD COLUMN {sql.column(column)}")

    def rename_column(self, request: Json) -> None:
        self._alter(request, f"RENAME COLUMN {sql.name(request['column'])} TO {sql.name(request['name'])}")

    def drop_column(self, request: Json) -> None:
        self._alter(request, f"DROP COLUMN {sql.name(request['column'])}")

    def drop_not_null(self, request: Json) -> None:
        column = request["column"]
        # Here Trino takes the quotes for a part of the name, so one that needs none goes without.
        name = column if re.fullmatch(r"[a-z_][a-z0-9_]*", column) and self._is_name(column) else sql.name(column)
        self._alter(request, f"ALTER COLUMN {name} DROP NOT NULL")

    def set_properties(self, request: Json) -> None:
        self._alter(request, f"SET PROPERTIES {', '.join(_properties(request))}")

    def classify(self, error: BaseException) -> str:
        if not isinstance(error, QueryError):
            return "unsupported" if isinstance(error, NotImplementedError) else "other"
        if "TransactionConflictException" in error.classes or "Conflicting concurrent writes" in str(error):
            return "conflict"
        if {"NullPointerException", "AssertionError", "StackOverflowError"} & set(error.classes):
            return "panic"
        if error.name == "NOT_SUPPORTED":
            return "unsupported"
        return "invalid" if error.kind == "USER_ERROR" else "other"

    def describe(self, error: BaseException) -> str:
        text = f"{error.name}: {error}" if isinstance(error, QueryError) else super().describe(error)
        return re.sub(r"\bt[0-9a-f]{32}\b", "t", text)

    def _open_catalog(self, port: int, catalog: str, connector: str, more: dict[str, str]) -> None:
        settings = {
            "hive.metastore": "file",
            "hive.metastore.catalog.dir": f"local://{tempfile.mkdtemp(dir=self.scratch)}",
            "fs.native-local.enabled": "true",
            "local.location": "/",
            "delta.register-table-procedure.enabled": "true",
            **more,
        }
        pairs = ", ".join(f"{sql.name(key)} = {sql.string(value)}" for key, value in settings.items())
        self.client = Client(port, catalog)
        self.client.run(f"CREATE CATALOG {catalog} USING {connector} WITH ({pairs})")
        self.client.run("CREATE SCHEMA s")

    def _turn_to(self, endpoint: str) -> None:
        """Points an actor's catalog at this race's endpoint. A new catalog for each race would take seconds."""
        assert self.first is not None
        mapping, port = self.scratch / "endpoint.json", int(self.first.read_text())
        mapping.write_text(json.dumps({"mappings": [{"accessKey": "any", "secretKey": "any", "endpoint": endpoint}]}))
        if port != self.client.port:
            settings = {
                "fs.native-s3.enabled": "true",
                "s3.endpoint": endpoint,
                "s3.region": "us-east-1",
                "s3.path-style-access": "true",
                "s3.aws-access-key": "any",
                "s3.aws-secret-key": "any",
                "s3.security-mapping.enabled": "true",
                "s3.security-mapping.config-file": str(mapping),
                "s3.security-mapping.refresh-period": "1ms",
            }
            self._open_catalog(port, f"actor{uuid.uuid4().hex}", "delta_lake", settings)

    def _table(self, request: Json) -> str:
        """Its name. A table that another has made is first put in the catalog."""
        if not self.is_registered:
            self.client.run(f"CALL system.register_table('s', '{self.name}', {_location(request)})")
            self.is_registered = True
        return self.name

    def _columns(self, request: Json) -> list[Json]:
        if self.known_columns is None:
            self.known_columns = results.fields(self.client.run(f"SELECT * FROM {self._table(request)} LIMIT 0"))
        return self.known_columns

    def _define(self, verb: str, request: Json) -> None:
        partitions = ", ".join(map(sql.string, request["partition_by"]))
        settings = [f"location = {_location(request)}", f"partitioned_by = ARRAY[{partitions}]", *_properties(request)]
        self.known_columns = None
        columns = ", ".join(map(sql.column, request["columns"]))
        self.client.run(f"{verb} TABLE {self.name} ({columns}) WITH ({', '.join(settings)})")
        self.is_registered = True

    def _alter(self, request: Json, change: str) -> None:
        self.known_columns = None
        self.client.run(f"ALTER TABLE {self._table(request)} {change}")

    def _is_name(self, word: str) -> bool:
        """Whether it is no reserved word, of which only Trino's parser has the list."""
        try:
            self.client.run(f"SELECT 1 AS {word}")
        except QueryError:
            return False
        return True

    def _retention(self, request: Json) -> int:
        """In hours."""
        key = "delta.deletedFileRetentionDuration"
        for [value] in self.client.run(
            f"SELECT value FROM \"{self._table(request)}$properties\" WHERE key = '{key}'"
        ).rows:
            return sum(int(count) * _HOURS[unit] for count, unit in re.findall(r"(\d+) (hour|day|week)", value))
        return _WEEK

    def _version_read_by(self, result: Result) -> int:
        scans = self.client.get(f"/v1/query/{result.id}")["inputs"]
        # A filter that holds of no row leaves no scan, and its result is that of any version.
        whole = f"SELECT * FROM {self.name}"
        [scan] = scans or self.client.get(f"/v1/query/{self.client.run(whole).id}")["inputs"]
        return int(scan["connectorInfo"]["version"])


def _location(request: Json) -> str:
    table = request["table"]
    return sql.string(f"local://{table}" if table.startswith("/") else table)


def _access(store: str | None) -> dict[str, str]:
    """The settings of a catalog for a user's store. Trino's own client takes the credentials from the environment."""
    if store == "hdfs":
        return {"fs.hadoop.enabled": "true"}
    if store in ("s3", "s3a"):
        s3 = s3_settings()
        endpoint = {"s3.endpoint": s3.endpoint, "s3.path-style-access": "true"} if s3.endpoint else {}
        return {"fs.native-s3.enabled": "true", "s3.region": s3.region, **endpoint}
    return {}


def _as_stated(request: Json) -> int:
    """The time to read at. Trino goes by the one that a commit states, which may be a tick after that of its file."""
    time: int = request["time"]
    for commit in Path(request["table"], "_delta_log").glob("*[0-9].json"):
        if commit.stat().st_mtime_ns // 1_000_000 == time:
            actions = map(json.loads, commit.read_bytes().splitlines())
            stated: list[int] = [it["commitInfo"].get("timestamp") or 0 for it in actions if it.get("commitInfo")]
            return max([time, *(each for each in stated if each <= time + _TICK)])
    return time


def _properties(request: Json) -> list[str]:
    def spelled(value: str) -> str:
        return value if re.fullmatch(r"true|false|\d+", value) else sql.string(value)

    return [f"{PROPERTIES[key]} = {spelled(value)}" for key, value in request["properties"].items()]


def _changes(dialect: TrinoSql, assignments: list[Json]) -> str:
    return ", ".join(f"{sql.name(each['column'])} = {dialect.assigned(each)}" for each in assignments)


def _clause(dialect: TrinoSql, clause: Json, columns: list[Json]) -> str:
    when = "WHEN " + clause["when"].replace("-", " ").upper()
    if clause["condition"]:
        when += f" AND {dialect.render(clause['condition']['tree'])}"
    each = clause["assignments"]
    if clause["then"] == "delete":
        return f"{when} THEN DELETE"
    # Trino has no `*` here.
    if clause["then"] == "set-all":
        of_source = {"op": "column", "side": "s"}
        each = [{"column": it["name"], "value": {"tree": {**of_source, "name": it["name"]}}} for it in columns]
    if clause["when"] == "matched":
        return f"{when} THEN UPDATE SET {_changes(dialect, each)}"
    values = ", ".join(map(dialect.assigned, each))
    return f"{when} THEN INSERT ({sql.names(it['column'] for it in each)}) VALUES ({values})"


if __name__ == "__main__":
    serve(Trino)
