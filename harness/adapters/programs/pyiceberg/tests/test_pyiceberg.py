"""The findings of specs/known/pyiceberg.toml, through PyIceberg's own API. Each test passes while its bug is there."""

import signal
import subprocess
import sys

import pyarrow as pa
import pytest
from pyiceberg.catalog.memory import InMemoryCatalog


@pytest.fixture
def create(tmp_path):
    catalog = InMemoryCatalog("c", f"file://{tmp_path}")
    catalog.create_namespace("n")

    def with_schema_of(rows, partition_by=None):
        table = catalog.create_table("n.t", rows.schema)
        if partition_by:
            table.update_spec().add_identity(partition_by).commit()
        return table

    return with_schema_of


@pytest.fixture
def holding(create):
    def with_rows(rows, partition_by=None):
        table = create(rows, partition_by)
        table.append(rows)
        return table

    return with_rows


def read(table, *where):
    return table.scan(*where).to_arrow().to_pylist()


def test_null_list_of_structs(holding):
    table = holding(pa.table({"a": pa.array([None], pa.list_(pa.struct([("b", pa.int64())])))}))
    assert read(table) == [{"a": []}]


def test_upsert_null_key(create):
    rows = pa.table({"a": pa.array([None], pa.int32())})
    with pytest.raises(TypeError, match="Invalid literal value: None"):
        create(rows).upsert(rows, ["a"])


def test_nested_is_null(holding):
    table = holding(pa.table({"e": pa.array([None], pa.map_(pa.string(), pa.int64()))}))
    with pytest.raises(ValueError, match="Cannot explicitly project List or Map types"):
        read(table, "e IS NOT NULL")


def test_delete_by_field(holding):
    table = holding(pa.table({"d": [{"a": "x"}]}))
    with pytest.raises(ValueError, match="might be nested or missing"):
        table.delete("d.a IS NOT NULL AND d.a != 'y'")


def test_nan_partition(holding):
    with pytest.raises(ZeroDivisionError):
        holding(pa.table({"a": [0], "b": [float("nan")]}), "b")


def test_upsert_after_schema_change(holding):
    table, rows = holding(pa.table({"a": [0]})), pa.table({"a": [0], "b": [1]})
    table.update_schema().union_by_name(rows.schema).commit()
    with pytest.raises(ValueError, match="field names are not matching"):
        table.upsert(rows, ["a"])


def test_upsert_many_keys(tmp_path):
    program = """
import sys
import pyarrow as pa
from pyiceberg.catalog.memory import InMemoryCatalog

catalog, rows = InMemoryCatalog("c", sys.argv[1]), pa.table({"a": range(10000), "b": ["c"] * 10000})
catalog.create_namespace("n")
table = catalog.create_table("n.t", rows.schema)
table.append(rows[:3])
table.upsert(rows, ["a", "b"])
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path], check=False).returncode == -signal.SIGSEGV
