"""Trino's client protocol. Its Python package would turn each value into one of Python's, which cannot hold them all."""

import json
from dataclasses import dataclass, field
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from deltacheck_adapter import Json


class QueryError(Exception):
    """A statement has failed. It has Trino's `name` and `kind` of the error, and the Java classes of its causes."""

    def __init__(self, error: Json) -> None:
        self.name, self.kind = error["errorName"], error["errorType"]
        self.classes: list[str] = []
        messages, cause = [error.get("message")], error.get("failureInfo")
        while cause:
            self.classes.append(cause["type"].rpartition(".")[2])
            messages.append(cause.get("message") or self.classes[-1])
            cause = cause.get("cause")
        super().__init__("\n".join(message[:500] for message in dict.fromkeys(messages) if message))


@dataclass
class Result:
    """What a statement gives, with types and values in the protocol's JSON."""

    id: str = ""
    columns: list[Json] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)
    count: int | None = None


class Client:
    def __init__(self, port: int, catalog: str) -> None:
        self.port = port
        self.catalog = catalog
        self.headers = {
            "X-Trino-User": "deltacheck",
            "X-Trino-Catalog": catalog,
            "X-Trino-Schema": "s",
            "X-Trino-Time-Zone": "UTC",
            # Or else the server rounds every time to milliseconds.
            "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
        }

    def run(self, statement: str, **settings: str) -> Result:
        """`settings` are session properties of the catalog, for this statement alone."""
        session = {"X-Trino-Session": ",".join(f"{self.catalog}.{key}={value}" for key, value in settings.items())}
        result, connection = Result(), HTTPConnection("127.0.0.1", self.port)
        try:
            page = self._call(connection, "/v1/statement", statement.encode(), session if settings else {})
            while True:
                if page.get("error"):
                    raise QueryError(page["error"])
                result.id, result.count = page["id"], page.get("updateCount", result.count)
                result.columns = page.get("columns") or result.columns
                result.rows += page.get("data") or []
                if not page.get("nextUri"):
                    return result
                page = self._call(connection, urlsplit(page["nextUri"]).path)
        finally:
            connection.close()

    def get(self, path: str) -> Json:
        connection = HTTPConnection("127.0.0.1", self.port)
        try:
            return self._call(connection, path)
        finally:
            connection.close()

    def _call(self, connection: HTTPConnection, path: str, body: bytes | None = None, more: Json | None = None) -> Json:
        connection.request("GET" if body is None else "POST", path, body, {**self.headers, **(more or {})})
        response = connection.getresponse()
        text = response.read()
        if response.status != 200:
            raise RuntimeError(f"Trino answers {response.status}: {text[:500].decode(errors='replace')}")
        page: Json = json.loads(text)
        return page
