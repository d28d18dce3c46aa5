"""The message loop. An adapter is a subclass of `Adapter`, handed to `serve`."""

import contextlib
import errno
import importlib.metadata
import json
import os
import platform
import sys
import traceback
from collections.abc import Callable
from typing import Any

PROTOCOL = 1

# The packages whose versions can change what an engine does. A `hello` reports those that are installed.
_PACKAGES = [
    "arro3-core",
    "chdb-core",
    "deltalake",
    "numpy",
    "pandas",
    "polars",
    "pyarrow",
    "pyspark",
    "pyspark-client",
]

Json = dict[str, Any]


class Skip(Exception):
    """The engine's API has no way to spell an expression, so the engine was not asked."""


class BrokenPromise(Exception):
    """The engine has answered, and the answer is not what its documentation says."""


class Adapter:
    """Has a method for each message that it declares, named as the message with `_` for `-`.

    A method takes the request, and returns the fields of its reply or else None.
    """

    def hello(self, request: Json) -> Json:
        raise NotImplementedError

    def begin(self, request: Json) -> None:
        """Forgets the last case's table and writers."""

    def refresh(self, request: Json) -> None:
        """Forgets what it has cached of the table's files. Writers keep their snapshots."""

    def respond(self, request: Json) -> Json:
        """The reply to any request, without its `id`."""
        return _answer(self, request)

    def classify(self, error: BaseException) -> str:
        """The class of an error that the engine raised."""
        return "other"

    def describe(self, error: BaseException) -> str:
        return f"{type(error).__name__}: {error}"


def serve(make: Callable[[], Adapter]) -> None:
    """Answers requests until standard input ends. Never returns."""
    # Whatever the engine or its children read or print must not touch the messages.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    adapter = make()
    for line in requests:
        request = json.loads(line)
        replies.write(json.dumps({"id": request["id"], **adapter.respond(request)}) + "\n")
        replies.flush()
    sys.stderr.flush()
    # Some engines abort or hang while the interpreter shuts down.
    os._exit(0)


def _answer(adapter: Adapter, request: Json) -> Json:
    op = request["op"]
    method = getattr(adapter, op.replace("-", "_"), None)
    if method is None:
        return {"error": {"class": "unsupported", "message": f"the adapter has no `{op}`"}}
    try:
        fields = method(request) or {}
    except Skip as reason:
        return {"skip": str(reason)}
    # A panic in a Rust extension is no `Exception`.
    except BaseException as error:  # noqa: BLE001
        if op == "hello":
            traceback.print_exc()
        return {"error": {"class": _class_of(adapter, error), "message": _printable(adapter.describe(error))}}
    return {"ok": {"protocol": PROTOCOL, **fields, "dependencies": _dependencies(fields)} if op == "hello" else fields}


def _dependencies(hello: Json) -> Json:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        if package != hello.get("name"):
            with contextlib.suppress(importlib.metadata.PackageNotFoundError):
                versions[package] = importlib.metadata.version(package)
    return {**versions, **(hello.get("dependencies") or {})}


def _class_of(adapter: Adapter, error: BaseException) -> str:
    if isinstance(error, BrokenPromise):
        return "broken-promise"
    if type(error).__name__ == "PanicException":
        return "panic"
    # Errors of the file system often arrive as text, from deep inside other errors.
    if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EMFILE)):
        return "environment"
    return adapter.classify(error)


def _printable(text: str) -> str:
    """Without lone surrogates, which are not valid in a message."""
    return text.encode(errors="replace").decode()
