"""The findings of specs/known/pyiceberg.toml, through PyIceberg's own API. Each test passes while its bug is there."""

import math
import signal
import subprocess
import sys

import pyarrow as pa
import pytest
from pyiceberg.catalog.memory import InMemoryCatalog
from pyiceberg.expressions import EqualTo
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import IntegerType, NestedField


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


def test_null_map_of_structs(holding):
    table = holding(pa.table({"a": pa.array([None], pa.map_(pa.string(), pa.struct([("b", pa.int64())])))}))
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


def test_upsert_nan_key(create):
    rows = pa.table({"a": [math.nan]})
    with pytest.raises(ValueError, match="literal from NaN"):
        create(rows).upsert(rows, ["a"])


def test_delete_keeps_rows_with_null(holding):
    table = holding(pa.table({"a": [0, None], "b": [1, 0]}))
    table.delete("b = 0 OR a = 0")
    assert read(table) == [{"a": None, "b": 0}]


def test_double_partition_filter(holding):
    table = holding(pa.table({"a": [0], "b": [0.1]}), "b")
    assert read(table) == [{"a": 0, "b": 0.1}]
    assert read(table, EqualTo("b", 0.1)) == []


def test_literal_beyond_the_type(holding):
    table = holding(pa.table({"a": pa.array([None, 0], pa.int32()), "b": pa.array([math.inf, 0], pa.float32())}))
    assert read(table, EqualTo("b", math.inf)) == []
    table.delete("a < 9007199254")
    assert read(table) == []


def test_partition_column_twice(tmp_path):
    catalog = InMemoryCatalog("c", f"file://{tmp_path}")
    catalog.create_namespace("n")
    twice = PartitionSpec(*(PartitionField(1, number, IdentityTransform(), "a") for number in (1000, 1001)))
    table = catalog.create_table("n.t", Schema(NestedField(1, "a", IntegerType())), partition_spec=twice)
    assert [field.name for field in table.spec().fields] == ["a", "a"]


def test_range_on_null_partition(holding):
    table = holding(pa.table({"a": [0], "b": pa.array([None], pa.int64())}), "b")
    with pytest.raises(TypeError, match="not supported between instances of 'NoneType'"):
        read(table, "b < 0 OR a = 0")


def test_old_snapshot_filtered_by_new_names(holding):
    table = holding(pa.table({"a": [1]}))
    table.update_schema().rename_column("a", "b").commit()
    old = table.scan(snapshot_id=table.current_snapshot().snapshot_id)
    assert old.to_arrow().to_pylist() == [{"a": 1}]
    with pytest.raises(ValueError, match="Could not find field with name a"):
        old.filter("a = 1").to_arrow()


def test_filter_on_name_with_dot(holding):
    with pytest.raises(pa.ArrowInvalid, match="No match for FieldRef.Nested"):
        holding(pa.table({"a.b": ["a", "b"]})).delete(EqualTo("a.b", "a"))


def test_nan_outside_statistics(holding):
    table = holding(pa.table({"x": [math.nan, 1.0]}))
    table.delete(EqualTo("x", 1.0))
    assert read(table) == []
