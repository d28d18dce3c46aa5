"""The findings of specs/known/kernel-rs.toml, through ../kernel-rs/probe.rs. It needs Cargo."""

import shutil
import subprocess
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from by_hand import BINARY, INT, STRING, VARIANT, YEAR_2000, YEAR_9999, struct


@pytest.fixture(scope="module", autouse=True)
def _build(tmp_path_factory):
    global probe
    folder = shutil.copytree(Path(__file__).parents[1] / "kernel-rs", tmp_path_factory.mktemp("probe") / "source")
    subprocess.run(["cargo", "install", "--quiet", "--debug", "--path", ".", "--root", "."], cwd=folder, check=True)
    probe = folder / "bin/probe"


def read(table, query="*"):
    """The kernel only skips files and row groups, so these may be more rows than match."""
    done = subprocess.run([probe, str(table), query], capture_output=True, timeout=60, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return (
        [tuple(row.values()) for row in pa.ipc.open_stream(done.stdout).read_all().to_pylist()] if done.stdout else []
    )


def fails(message, *arguments):
    with pytest.raises(RuntimeError, match=message):
        read(*arguments)


def test_unsupported_type_change(t):
    assert read(t.with_impossible_type_change()) == [(1,)]


def test_int96_beyond_nanoseconds(t):
    assert read(t.with_int96(YEAR_2000)) == [(YEAR_2000,)]
    assert read(t.with_int96(YEAR_9999))[0][0].year < 2263


def test_empty_partition_value(t):
    assert read(t.partitioned(INT, "")) == [(1, None)]
    assert read(t.partitioned(STRING, "")) == [(1, "")]
    assert read(t.partitioned(BINARY, "")) == [(1, b"")]


def test_null_test_of_a_nested_column(t):
    for of in struct(a=INT), pa.list_(INT), pa.map_(INT, INT), VARIANT:
        fails("Predicate references unknown column", t.create({"x": of}, features=["variantType"]), "x IS NULL")


def test_feed_starts_late(t):
    t.create({"k": INT}, properties={"delta.enableChangeDataFeed": "true"}).add([(1,)]).add([(2,)])
    assert len(read(t, "changes since 1970")) == 2
    t.checkpoint().log(0).unlink()
    t.log(1).unlink()
    assert len(read(t)) == 2
    assert [row[:3] for row in read(t, "changes since 1970")] == [(2, "insert", 2)]


def test_only_partition_columns(t):
    assert read(t.partitioned(INT, "7")) == [(1, 7)]
    fails("panicked", t, "p")


def test_reordered_array_of_arrays(t):
    assert read(t.of(pa.list_(struct(a=INT)), None).add_column("k", INT)) == [(None, None)]
    assert read(t.of(pa.list_(pa.list_(struct(a=INT))), None)) == [(None,)]
    fails("Nested reorder of list", t.add_column("k", INT))


def test_checkpoint_tombstones_with_statistics(t):
    statistics = t.of(INT, 1).actions("add")[0]["stats"]
    remove = {"path": "1.parquet", "deletionTimestamp": int(time.time() * 1000), "dataChange": True}
    read(t.commit({"remove": {**remove, "stats": statistics}}), "checkpoint")
    [tombstone] = pq.read_table(t.log(2, "checkpoint.parquet"))["remove"].drop_null().to_pylist()
    assert tombstone["stats"] == statistics
