"""The findings of specs/known/chdb.toml."""

from decimal import Decimal

import chdb.session
import pyarrow as pa
import pytest
from by_hand import BINARY, DOUBLE, INT, LONG, STRING, YEAR_2000, YEAR_9999, struct


@pytest.fixture(autouse=True)
def _session(tmp_path, monkeypatch):
    global session
    # ClickHouse takes only paths below its working directory.
    monkeypatch.chdir(tmp_path)
    with chdb.session.Session() as session:
        yield


def read(table, where="true", select="*"):
    answer = session.query(f"SELECT {select} FROM deltaLakeLocal('{table}') WHERE {where}", "ArrowStream").bytes()
    return [tuple(row.values()) for row in pa.ipc.open_stream(answer).read_all().to_pylist()] if answer else []


def fails(message, *arguments):
    with pytest.raises(Exception, match=message):
        read(*arguments)


def insert(table, value):
    session.query("SET allow_experimental_delta_lake_writes = 1")
    session.query(f"INSERT INTO FUNCTION deltaLakeLocal('{table}') SELECT {value} AS x")


def test_nan_outside_row_group_statistics(t):
    assert len(read(t.with_nan("log"), "x <> 1.0")) == 1
    assert read(t.with_nan("file"), "x <> 1.0") == []


def test_wide_decimal_partition(t):
    assert read(t.partitioned(pa.decimal128(18, 2), "1.50")) == [(1, Decimal("1.50"))]
    assert read(t.partitioned(pa.decimal128(19, 2), "1.50"), select="p = 1.5") == [(0,)]


def test_binary_compared_with_text(t):
    fails("Invalid comparison operation: Binary", t.of(BINARY, b"a"), "x = 'a'")


def test_in_tells_zeros_apart(t):
    assert read(t.of(DOUBLE, 0.0), "x = -0.0") == [(0.0,)]
    assert read(t, "x IN (-0.0)") == []


def test_absolute_path(t):
    fails("/file:/", t.of(INT, 1, absolute=True))


def test_unsupported_type_change(t):
    assert read(t.with_impossible_type_change()) == [(1,)]


def test_field_in_partitioned_table(t):
    assert len(read(t.of(struct(a=INT), (1,)), "x.a = 1")) == 1
    t.create({"x": struct(a=INT), "p": INT}, by=["p"]).add([((1,),)], partition={"p": "7"})
    fails("Unknown column", t, "x.a = 1")


def test_binary_written_as_text(t):
    insert(t.create({"x": BINARY}), "unhex('80')")
    with pytest.raises(pa.ArrowInvalid, match="UTF8"):
        t.written().read().validate(full=True)


def test_binary_annotated_as_text(t):
    insert(t.create({"x": BINARY}), "'a'")
    assert t.written().schema.column(0).logical_type.type == "STRING"


def test_integer_overflow_wraps(t):
    assert read(t.of(LONG, 2**63 - 1), "x + 1 < 0") == [(2**63 - 1,)]


def test_division_by_zero(t):
    assert read(t.of(DOUBLE, 1.0), "x / 0 > 0") == [(1.0,)]


def test_int96_beyond_nanoseconds(t):
    assert len(read(t.with_int96(YEAR_2000))) == 1
    fails("INT96 timestamp out of range", t.with_int96(YEAR_9999))


def test_mapped_struct_in_a_collection(t):
    assert read(t.of(struct(a=INT), (1,), mapped=True)) == [({"a": 1},)]
    assert read(t.of(pa.map_(STRING, struct(a=INT)), [("k", (1,))], mapped=True)) == [([("k", {"a": None})],)]
    assert read(t.of(pa.list_(struct(a=INT)), [(1,)], mapped=True)) == [([],)]


def test_dot_in_a_name(t):
    assert read(t.create({"a.b": INT}).add([(5,)])) == [(5,)]
    fails("Predicate references unknown column", t, "`a.b` > 1")


def test_name_used_again(t):
    t.create({"a": INT}).add([(1,)], nulls={"a": 0}, write_statistics=True).map_columns()
    t.schema["fields"][0]["name"] = "b"
    assert read(t.add_column("a", INT)) == [(1, None)]
    assert read(t, "a IS NULL") == []


def test_physical_name_at_two_levels(t):
    fails("Duplicate `delta.columnMapping.physicalName`", t.create({"a": INT, "s": struct(a=INT)}).map_columns())
