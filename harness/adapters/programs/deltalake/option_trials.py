"""Options whose effect no row shows. Each must have one all the same, and so cannot have been dropped on the way."""

import functools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import deltalake
import pyarrow as pa
import release
from deltacheck_adapter import Json
from deltalake import DeltaTable
from promises import expect, expect_refusal, is_refused

_GIGABYTE = 1 << 30


def _rows() -> pa.Table:
    return pa.table({"k": range(400), "v": [f"word {number % 40}" for number in range(400)]})


def _file(folder: Path, properties: Json) -> Path:
    place = Path(tempfile.mkdtemp(dir=folder))
    deltalake.write_deltalake(place, _rows(), writer_properties=deltalake.WriterProperties(**properties))
    return next(place.glob("*.parquet"))


def of_writer(folder: Path) -> None:
    import pyarrow.parquet as pq  # It is slow to import, and seldom needed.

    def columns(**own: Any) -> Json:
        return {"default_column_properties": deltalake.ColumnProperties(**own)}

    def bloom(is_on: bool, **own: Any) -> Json:
        return columns(bloom_filter_properties=deltalake.BloomFilterProperties(is_on, **own))

    # A limit on a page is looked at only between batches.
    batched = {"write_batch_size": 8}
    plain = batched | columns(dictionary_enabled=False)
    pairs: dict[str, tuple[Json, Json]] = {
        "data_page_size_limit": (plain, {"data_page_size_limit": 500}),
        "dictionary_page_size_limit": (batched, {"dictionary_page_size_limit": 1000}),
        "data_page_row_count_limit": (plain, {"data_page_row_count_limit": 390}),
        "the default level": ({"compression": "GZIP", "compression_level": 0}, {"compression_level": None}),
        "dictionary_enabled": (columns(dictionary_enabled=False), columns(dictionary_enabled=True)),
        "statistics_enabled": (columns(statistics_enabled="CHUNK"), columns(statistics_enabled="PAGE")),
        "set_bloom_filter_enabled": (bloom(False), bloom(True)),
        "fpp": (bloom(True, fpp=0.5, ndv=400), bloom(True, fpp=0.001, ndv=400)),
        "ndv": (bloom(True, fpp=0.1, ndv=1), bloom(True, fpp=0.1, ndv=400)),
    }
    for option, (base, change) in pairs.items():
        one, other = (_file(folder, properties).read_bytes() for properties in (base, base | change))
        expect(f"whether {option} changes the file", one != other, True)
    packed = {"k": deltalake.ColumnProperties(encoding="DELTA_BINARY_PACKED")}
    exact = {"max_row_group_size": 150, "statistics_truncate_length": 3, "column_properties": packed}
    group = pq.read_metadata(_file(folder, exact)).row_group(0)
    expect("the rows of a full row group", group.num_rows, 150)
    expect("a minimum that is cut", group.column(1).statistics.min, "wor")
    expect("whether a column has its encoding", "DELTA_BINARY_PACKED" in group.column(0).encodings, True)


def of_writer_guards(_: Path) -> None:
    for codec, level in [("GZIP", -1), ("GZIP", 10), ("BROTLI", -1), ("BROTLI", 12), ("ZSTD", 0), ("ZSTD", 23)]:
        outside = functools.partial(deltalake.WriterProperties, compression=codec, compression_level=level)
        expect_refusal("a level that the codec lacks", outside)
    for level in (0, 1):
        expect_refusal(
            "a level without a codec", functools.partial(deltalake.WriterProperties, compression_level=level)
        )
    for share in (0.0, 1.0):
        expect_refusal("an fpp of 0 or 1", functools.partial(deltalake.BloomFilterProperties, True, share))
    both = functools.partial(deltalake.ColumnProperties, dictionary_enabled=True, encoding="PLAIN")
    expect_refusal("both a dictionary and an encoding", both)


def of_memory(folder: Path) -> None:
    """A join or a sort needs room in memory or on disk, and either will do."""
    place = folder / "limited"
    deltalake.write_deltalake(place, _rows())

    def merge(**limits: int) -> None:
        DeltaTable(place).merge(_rows(), "s.k = t.k", "s", "t", **limits).when_matched_update_all().execute()

    def z_order(**limits: int) -> None:
        DeltaTable(place).optimize.z_order(["k"], **limits)

    for call in (merge, z_order) if release.takes(DeltaTable.merge, "max_spill_size") else ():
        without_room = functools.partial(call, max_spill_size=1, max_temp_directory_size=1)
        expect_refusal(f"a {call.__name__} with no room", without_room)
        call(max_spill_size=_GIGABYTE, max_temp_directory_size=1)


def of_target_size(folder: Path) -> None:
    """A writer learns the size of a file late, so only this much is sure: 25 times the target is not one file."""
    place, keys = folder / "sized", pa.array(range(0, 32000 << 20, 1 << 20))
    rows = pa.Table.from_batches(pa.table({"k": keys, "v": keys}).to_batches(4000))
    more = {"writer_properties": deltalake.WriterProperties(compression="UNCOMPRESSED")}
    calls: dict[str, Callable[[], object]] = {
        "a first write": lambda: deltalake.write_deltalake(place, rows, target_file_size=20000, **more),
        "an overwrite": lambda: deltalake.write_deltalake(
            place, rows, mode="overwrite", target_file_size=20000, **more
        ),
        "a Z-order": lambda: DeltaTable(place).optimize.z_order(["k"], target_size=20000, **more),
    }
    for name, call in calls.items():
        call()
        expect(f"whether {name} splits its rows for a small target", len(DeltaTable(place).file_uris()) > 1, True)


def of_storage(folder: Path) -> None:
    """A local folder needs no option. But if one call refuses an option that does not parse, they all must."""
    import pyarrow.parquet as pq
    from deltalake.fs import DeltaStorageHandler

    old, new, files = (folder / name for name in ("old", "unmade", "files"))
    rows, bad = _rows(), {"max_retries": "many"}
    deltalake.write_deltalake(old, rows)
    files.mkdir()
    pq.write_table(rows, files / "part.parquet")
    schema, own_files = DeltaTable(old).schema(), deltalake.transaction.create_table_with_add_actions
    calls: dict[str, Callable[[], object]] = {
        "DeltaTable": lambda: DeltaTable(old, storage_options=bad),
        "is_deltatable": lambda: DeltaTable.is_deltatable(str(old), storage_options=bad),
        "create": lambda: DeltaTable.create(new, schema, storage_options=bad),
        "write_deltalake": lambda: deltalake.write_deltalake(old, rows, mode="append", storage_options=bad),
        "convert_to_deltalake": lambda: deltalake.convert_to_deltalake(files, storage_options=bad),
        "create_table_with_add_actions": lambda: own_files(str(new), schema, [], storage_options=bad),
        "DeltaStorageHandler": lambda: DeltaStorageHandler(str(old), bad),
    }
    heedless = [name for name, call in calls.items() if not is_refused(call)]
    if len(heedless) < len(calls):
        expect("the calls that ignore their storage options", heedless, [])
        expect("whether a table is made without its storage options", (new / "_delta_log").exists(), False)
