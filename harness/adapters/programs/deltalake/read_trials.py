"""Ways to read that no SELECT stands for, each on a small table of its own."""

import datetime
import functools
import urllib.parse
from pathlib import Path
from typing import Any

import deltalake
import listings
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.fs
import release
from deltacheck_adapter.forms import installed
from deltalake import DeltaTable
from promises import expect, expect_refusal, expect_unless_refused

_NOON = datetime.datetime(2024, 2, 29, 12, tzinfo=datetime.timezone.utc)
_ROWS = {
    "k": [0, 1, 2],
    "raw": [b"a", b"b", None],
    "words": [["a"], [], None],
    "at": [_NOON, _NOON + datetime.timedelta(hours=9), None],
    "x": [0.5, 0.0, None],
    "p": ["a", "b", None],
}


def _table(place: Path, partition_by: list[str] | None = None) -> DeltaTable:
    deltalake.write_deltalake(place, pa.table(_ROWS), partition_by=partition_by)
    return DeltaTable(place)


def of_listings(folder: Path) -> None:
    table = _table(folder / "listed", ["x", "p"])
    expect("the partitions of a table without any", _table(folder / "flat").partitions(), [])
    place = urllib.parse.unquote(table.table_uri).removeprefix("file://")
    expect("the table's address", Path(place).resolve(), (folder / "listed").resolve())

    def count(filters: Any, **more: Any) -> int:
        return len(table.file_uris(**listings.pruning(table.file_uris, filters), **more))

    # The empty string is documented to stand for NULL.
    for term, files in [(("p", "=", ""), 1), (("p", "!=", ""), 2), (("x", "=", 0.5), 1), (("p", "in", ("a", "b")), 2)]:
        expect(f"the number of files for {term}", count([term]), files)
    a, b = ("p", "=", "a"), ("p", "=", "b")
    expect_unless_refused("the number of files for no term", lambda: count([]), 3)
    expect_unless_refused("the number of files for an empty conjunction", lambda: count([[a], []]), 3)
    expect_unless_refused("the number of files for two filters", lambda: count([a], partition_filters=[b]), 0)


def of_engines(folder: Path) -> None:
    if not release.takes(DeltaTable.to_pyarrow_table, "engine"):
        return
    table = _table(folder / "read", ["p"])

    def keys(engine: str = "datafusion", **more: Any) -> list[int]:
        return sorted(table.to_pyarrow_table(engine=engine, **more)["k"].to_pylist())

    in_tokyo = _NOON.astimezone(datetime.timezone(datetime.timedelta(hours=9)))
    for filters, picked in [
        ([], [0, 1, 2]),
        ([("k", "in", {0, 2})], [0, 2]),
        ([("k", "not in", [0, None])], []),
        ([("x", "<", None)], []),
        ([("x", "==", None)], [2]),
        ([("raw", "=", b"a")], [0]),
        ([("at", "=", in_tokyo)], [0]),
        ([("p", "in", ["a", None]), ("k", "<", 2)], [0]),
    ]:
        expect(f"the rows for {filters}", keys(filters=filters), picked)
    for more in [{"partitions": [("p", "=", "a")]}, {"filters": pc.field("k") == 0}]:
        expect_unless_refused(f"the rows for {more}", functools.partial(keys, **more), [0])
        if installed("pandas"):
            frame = functools.partial(table.to_pandas, engine="datafusion", **more)
            expect_unless_refused(f"the frame for {more}", lambda frame=frame: list(frame()["k"]), [0])  # type: ignore[misc]
    expect_unless_refused("the rows for SQL without DataFusion", lambda: keys("pyarrow", filters="k = 0"), [0])
    elsewhere = pyarrow.fs.SubTreeFileSystem(str(folder / "_delta_log"), pyarrow.fs.LocalFileSystem())
    for read in [table.to_pyarrow_table, *(table.to_pandas for _ in installed("pandas"))]:
        expect_refusal("an engine that there is not", functools.partial(read, engine="abacus"))
        lacking = functools.partial(read, engine="datafusion", filesystem=elsewhere)
        expect_refusal("a read through a file system that lacks the files", lacking)
    for engine in ("pyarrow", "datafusion"):
        expect("the columns of an empty projection", table.to_pyarrow_table(columns=[], engine=engine).column_names, [])
    expect("the columns of an empty scan", table.scan(columns=[]).schema.names, [])
    # Only at the top may text and bytes be views, and pandas gets none.
    logical, own = release.arrow_schema(table.schema()), table.to_pyarrow_table(engine="datafusion").schema
    views = {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}
    expect("the types of a table", [views.get(each, each) for each in own.types], logical.types)
    if installed("pandas"):
        mapped: list[pa.DataType] = []
        table.to_pandas(engine="datafusion", types_mapper=mapped.append)
        expect("the views that pandas is given", [each for each in mapped if each in views], [])


def of_queries(folder: Path) -> None:
    old = _table(folder / "queried")
    DeltaTable(folder / "queried").delete("k = 0")
    session = deltalake.QueryBuilder().register("before", old).register("after", DeltaTable(folder / "queried"))
    rows = pa.table(session.execute("SELECT k FROM before EXCEPT SELECT k FROM after").read_all())
    expect("the rows of a query on two versions", rows.to_pylist(), [{"k": 0}])
    if release.takes(deltalake.QueryBuilder, "session_config"):
        session = deltalake.QueryBuilder({"datafusion.execution.batch_size": "77"})
        query = "SELECT * FROM generate_series(1, 100)"
        expect("the size of a session's batches", max(batch.num_rows for batch in session.execute(query)), 77)


def of_file_system(folder: Path) -> None:
    """`deltalake.fs` is a file system of pyarrow's."""
    from deltalake.fs import DeltaStorageHandler

    place = folder / "store"
    (place / "a").mkdir(parents=True)
    files = pyarrow.fs.PyFileSystem(DeltaStorageHandler(str(place)))

    def expect_files(after: str, *names: str) -> None:
        found = sorted(str(path.relative_to(place)) for path in place.rglob("*") if path.is_file())
        expect(f"the files after {after}", found, list(names))

    (place / "a" / "one").write_bytes(b"content")
    files.copy_file("a/one", "a/b/two")
    files.copy_file("a/one", "three")
    files.move("three", "four")
    expect_files("copies and a move", "a/b/two", "a/one", "four")
    with files.open_input_stream("four") as stream:
        expect("the content of a file", stream.read(), b"content")
    expect("the sizes of files", [info.size for info in files.get_file_info(["four", "a/one"])], [7, 7])
    listed = files.get_file_info(pyarrow.fs.FileSelector("a", recursive=True))
    expect("the files in and below a folder", "a/b/two" in [info.path for info in listed], True)
    files.delete_file("four")
    files.delete_dir("a/b")
    expect_files("two deletions", "a/one")
