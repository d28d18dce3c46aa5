"""Which `DeltaTable` a request is put to, and how that was opened."""

import contextlib
import datetime
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from deltacheck_adapter import Json
from deltalake import DeltaTable
from options import given

_EPOCH = datetime.datetime.fromtimestamp(0, datetime.timezone.utc)
_EAST = datetime.timezone(datetime.timedelta(hours=5, minutes=30))


def moment(millis: int, form: Json) -> Any:
    """A time as the form spells it."""
    return spelled(_EPOCH + datetime.timedelta(milliseconds=millis), form)


def spelled(utc: datetime.datetime, form: Json) -> Any:
    spellings = {"text": utc.isoformat(), "naive": utc.replace(tzinfo=None)}
    # The ends of the calendar have no room for an offset.
    return (
        utc.astimezone(_EAST)
        if form.get("time") == "zoned" and 1 < utc.year < 9999
        else spellings.get(form.get("time", ""), utc)
    )


@contextlib.contextmanager
def local_zone(name: str | None) -> Iterator[None]:
    """Runs the block with the process in another time zone than UTC."""
    os.environ["TZ"] = name or "UTC"
    time.tzset()
    try:
        yield
    finally:
        os.environ["TZ"] = "UTC"
        time.tzset()


def storage(request: Json) -> dict[str, str] | None:
    if "s3_endpoint" not in request:
        return None
    return {
        "aws_endpoint_url": request["s3_endpoint"],
        "aws_allow_http": "true",
        # With all three given, it asks nobody for them.
        "aws_region": "us-east-1",
        "aws_access_key_id": "deltacheck",
        "aws_secret_access_key": "deltacheck",
    }


def address(request: Json) -> Any:
    path: str = request["table"]
    match request["form"].get("address"):
        case "pathlib":
            return Path(path)
        case "url":
            return Path(path).as_uri()
        case "slash":
            return path + "/"
        case "relative":
            return os.path.relpath(path)
    return path


def opened(request: Json, version: int | None = None) -> DeltaTable:
    asks_first = "address" in request["form"] and hasattr(DeltaTable, "is_deltatable")
    if asks_first and not DeltaTable.is_deltatable(str(address(request))):
        raise LookupError("is_deltatable denies that this is a table")
    return DeltaTable(address(request), **given(version=version, storage_options=storage(request)))


class Handles:
    """The tables that stay open from one request of a case to the next."""

    def __init__(self) -> None:
        self.writers: dict[str, DeltaTable] = {}
        # The first that was opened to write, which has fallen behind since.
        self._first: DeltaTable | None = None
        # The one that made the latest write, and so needs no refresh.
        self._last: DeltaTable | None = None

    def forget_all_but_writers(self) -> None:
        self._first = self._last = None

    def to_read(self, request: Json) -> DeltaTable:
        if request.get("writer") is not None:
            return self.writers[request["writer"]]
        version, millis = request.get("version"), request.get("time")
        is_of_latest = request["op"] != "read" or (version is None and millis is None)
        table = self._kept(request, to_latest=is_of_latest)
        if is_of_latest:
            return table or opened(request)
        if table is None and version is not None:
            return opened(request, version)
        moved: DeltaTable = table or opened(request)
        if moved is self._last:
            self._last = None
        moved.load_as_version(version if millis is None else moment(millis, request["form"]))
        return moved

    @contextlib.contextmanager
    def to_write(self, request: Json) -> Iterator[DeltaTable]:
        writer = request["writer"]
        table = self.writers.get(writer) or self._kept(request, to_latest=True) or opened(request)
        self._last, held = None, table.version()
        try:
            yield table
        except Exception:
            # Some calls refresh the table first, but a writer keeps its snapshot through an error.
            if writer is not None and table.version() != held:
                self.writers[writer] = opened(request, held)
            raise
        if writer is None:
            self.keep(table)

    def keep(self, table: DeltaTable) -> None:
        """Takes the table through which the latest write was made."""
        self._first, self._last = self._first or table, table

    def note_write_by_path(self) -> None:
        self._last = None

    def _kept(self, request: Json, to_latest: bool) -> DeltaTable | None:
        match request["form"].get("handle"):
            case "last":
                return self._last
            case "first" if self._first is not None:
                if to_latest:
                    self._first.update_incremental()
                return self._first
        return None
