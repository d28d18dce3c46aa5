"""The findings of specs/known/duckdb.toml. The extension is that of the package duckdb-extension-delta."""

from importlib.resources import files

import duckdb
import pyarrow as pa
import pytest
from by_hand import DOUBLE, INT, STRING, TIMESTAMP

EXTENSION = files("duckdb_extension_delta") / f"extensions/v{duckdb.__version__}/delta.duckdb_extension"


def sql(statement):
    with duckdb.connect(config={"autoinstall_known_extensions": "false"}) as database:
        return database.execute(f"LOAD '{EXTENSION}'; {statement}").fetchall()


def read(table, where="true", select="*"):
    return sql(f"SELECT {select} FROM delta_scan('{table}') WHERE {where}")


def fails(message, *arguments):
    with pytest.raises(duckdb.Error, match=message):
        read(*arguments)


def insert(table, rows):
    sql(f"ATTACH '{table}' AS t (TYPE delta); INSERT INTO t VALUES {rows}")


def test_nan_outside_statistics(t):
    assert len(read(t.with_nan("nowhere"), "x > 1.0")) == 1
    assert read(t.with_nan("log"), "x > 1.0") == []


def test_skipping_tells_zeros_apart(t):
    assert read(t.partitioned(DOUBLE, "-0.0"), select="p = 0.0") == [(True,)]
    assert read(t, "p = 0.0") == []


def test_absolute_path(t):
    fails("/file:/", t.of(INT, 1, absolute=True))


def test_unsupported_type_change(t):
    assert read(t.with_impossible_type_change()) == [(1,)]


def test_mapped_partition_column(t):
    assert read(t.partitioned(INT, "7")) == [(1, 7)]
    assert read(t.partitioned(INT, "7", mapped=True)) == [(1, None)]


def test_timestamp_bounds_not_cut(t):
    insert(t.create({"x": TIMESTAMP}), "('2000-01-01 00:00:00.123456+00')")
    assert ".123456" in t.statistics()["minValues"]["x"]


def test_path_not_encoded(t):
    insert(t.create({"k": INT, "p": STRING}, by=["p"]), "(1, 'a b')")
    assert t.actions("add")[0]["path"].startswith("p=a%20b/") and (t.folder / "p=a%20b").is_dir()
    fails("p=a b/", t)


def test_legacy_list(t):
    rows = pa.table({"x": pa.array([[1]], pa.list_(pa.field("array", INT)))})
    t.create({"x": pa.list_(INT)}).add(rows, use_compliant_nested_type=False)
    assert read(t) == [([1],)]
    # Spark calls the repeated group `bag`, which pyarrow cannot. Each mention in the footer becomes a byte shorter.
    file = t.folder / "1.parquet"
    data = file.read_bytes()
    length = int.from_bytes(data[-8:-4], "little") - data.count(b"\4list")
    file.write_bytes(data[:-8].replace(b"\4list", b"\3bag") + length.to_bytes(4, "little") + b"PAR1")
    t.commit({"add": t.actions("add")[0] | {"size": file.stat().st_size}})
    assert sql(f"FROM read_parquet('{file}')") == [([1],)]
    assert read(t) == [([None],)]


def test_insert_into_several_partitions(t):
    with pytest.raises(duckdb.Error, match="expects a single row"):
        insert(t.create({"k": INT, "p": INT}, by=["p"]), "(1, 1), (2, 2)")


def test_division_by_zero(t):
    assert read(t.of(DOUBLE, 1.0), "x / 0 > 0") == [(1.0,)]


def test_dot_in_a_name(t):
    assert read(t.create({"a.b": INT}).add([(5,)])) == [(5,)]
    fails("Predicate references unknown column", t, '"a.b" = 5')


def test_nan_outside_row_group_statistics(t):
    assert len(read(t.with_nan("nowhere"), "x > 1.0")) == 1
    assert read(t.with_nan("file"), "x > 1.0") == []
