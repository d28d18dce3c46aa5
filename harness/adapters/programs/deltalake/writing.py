"""Appends and overwrites, in each of their forms."""

import contextlib
import shutil
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import deltalake
import options
import own_files
import pyarrow as pa
import release
from deltacheck_adapter import Json
from deltacheck_adapter.arrow import read_rows
from deltacheck_adapter.datafusion import sql
from deltacheck_adapter.shapes import shaped
from deltalake import DeltaTable
from handles import address, storage

_ENGINE = {"engine": "rust"} if release.takes(deltalake.write_deltalake, "engine") else {}


def rows_of(given: Json, request: Json, table: DeltaTable, scratch: Path) -> Any:
    """The `rows` or the `source` of a request, in its form."""
    form = request["form"]
    stored = release.arrow_schema(table.schema()) if form and request["schema_mode"] is None else None
    return _in_form(read_rows(given), form, stored, scratch)


def write(table: DeltaTable, target: Any, request: Json, scratch: Path) -> None:
    """`target` is the table, or its address."""
    form, partitions = request["form"], table.metadata().partition_columns
    if "files" in form and request["schema_mode"] is None:
        rows, schema = read_rows(request["rows"]), release.arrow_schema(table.schema())
        if table.protocol().min_writer_version <= 2 and own_files.are_wanted(form, rows, schema, partitions):
            replaced = own_files.replaced(request["filter"], rows, partitions) if request.get("filter") else None
            where = options.given(partition_by=_one_or_list(partitions) or None, partition_filters=replaced)
            actions = own_files.write(request["table"], rows, partitions)
            options.commit(request, table.create_write_transaction, actions, _mode(request), schema, **where)
            table.update_incremental()
            return
    more = _options(request, [field.name for field in table.schema().fields])
    if "repartition" in form:
        names = [column["name"] for column in request["rows"]["columns"]]
        more["partition_by"] = {"first": names[:1], "last": names[-1:], "none": []}[form["repartition"]]
    elif form.get("partition_by") == "repeated" and partitions:
        more["partition_by"] = _one_or_list(partitions)
    rows = rows_of(request["rows"], request, table, scratch)
    with _read_meanwhile(table) if form.get("threads") == "shared-handle" else contextlib.nullcontext():
        deltalake.write_deltalake(target, rows, **options.given(predicate=sql(request.get("filter"))), **more)


def write_first(create: Json, declared: deltalake.Schema, request: Json, scratch: Path) -> None:
    """Makes the table of `create` by writing to it. The rows declare its columns."""
    schema, form = release.arrow_schema(declared), create["form"] | request["form"]
    rows, request = read_rows(request["rows"]), request | {"form": form}
    table = of_new_table(create | {"form": form})
    binds_no_writer = set(create["properties"]) <= {"delta.checkpointInterval"}
    if binds_no_writer and own_files.are_wanted(form, rows, schema, create["partition_by"]):
        actions = own_files.write(request["table"], rows, create["partition_by"])
        make = deltalake.transaction.create_table_with_add_actions
        options.commit(request, make, request["table"], declared, actions, **table)
        return
    deltalake.write_deltalake(
        address(request), _in_form(rows.cast(schema), form, None, scratch), **table, **_options(request, [])
    )


def of_new_table(create: Json) -> Json:
    """The arguments that each way to make a table takes."""
    return options.for_naming(create["form"]) | options.given(
        partition_by=_one_or_list(create["partition_by"]) or None,
        configuration=create["properties"] or None,
        storage_options=storage(create),
    )


def _mode(request: Json) -> str:
    return "append" if request["op"] == "append" else "overwrite"


def _one_or_list(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names


def _options(request: Json, stored: list[str]) -> Json:
    form, names = request["form"], stored + [column["name"] for column in request["rows"]["columns"]]
    more = options.given(schema_mode=request["schema_mode"], **_ENGINE)
    # `error` is the default, which is how most callers get it.
    if form.get("mode") != "error":
        more["mode"] = form.get("mode") or _mode(request)
    if "target_size" in form:
        more["target_file_size"] = int(form["target_size"])
    return more | options.for_files(form, names) | options.for_commit(request)


def _in_form(rows: pa.Table, form: Json, stored: pa.Schema | None, scratch: Path) -> Any:
    # A query need not keep NOT NULL.
    if form.get("rows") != "query" or not all(field.nullable for field in rows.schema):
        return shaped(rows, form, stored) if form else rows
    staged = scratch / "staged"
    shutil.rmtree(staged, ignore_errors=True)
    try:
        deltalake.write_deltalake(staged, rows)
    except Exception:  # noqa: BLE001 (rows that make no table of their own can still be written to this one)
        return rows
    return deltalake.QueryBuilder().register("staged", DeltaTable(staged)).execute("SELECT * FROM staged")


@contextlib.contextmanager
def _read_meanwhile(table: DeltaTable) -> Iterator[None]:
    """Has another thread use the table for as long as the block runs."""
    done = threading.Event()

    def look() -> None:
        while not done.wait(0.0002):
            table.version()

    with ThreadPoolExecutor(1) as pool:
        looking = pool.submit(look)
        try:
            yield
        finally:
            done.set()
        looking.result()
