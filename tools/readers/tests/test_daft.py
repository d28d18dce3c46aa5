"""The findings of specs/known/daft.toml."""

from datetime import date, datetime, timezone

import daft
import pyarrow as pa
import pytest
from by_hand import DATE, DOUBLE, INT, LONG, STRING, TIMESTAMP, VARIANT, YEAR_2000, YEAR_9999, struct

X = daft.col("x")


def read(table, where=None, select="*", **options):
    frame = daft.read_deltalake(str(table), **options)
    rows = (frame if where is None else frame.where(where)).select(select).to_arrow()
    return [tuple(row.values()) for row in rows.to_pylist()]


def fails(message, *arguments):
    with pytest.raises(Exception, match=message):
        read(*arguments)


def append(table, **columns):
    daft.from_arrow(pa.table(columns)).write_deltalake(str(table), mode="append")


def test_view_types_in_parquet(t):
    rows = pa.table({"x": pa.array(["a"], pa.string_view())})
    assert read(t.create({"x": STRING}).add(rows)) == [("a",)]
    fails("Unsupported Arrow DataType: Utf8View", t.create({"x": STRING}).add(rows, store_schema=True))


def test_absolute_path(t):
    fails("/file:/", t.of(INT, 1, absolute=True))


def test_unsupported_type_change(t):
    assert read(t.with_impossible_type_change()) == [(1,)]


def test_mapped_array(t):
    assert read(t.of(INT, 1, mapped=True)) == [(1,)]
    assert read(t.of(pa.list_(INT), [1], mapped=True)) == [(None,)]
    assert read(t.of(VARIANT, (b"\0", b"\1\0\0"), features=["variantType"], mapped=True)) == [(None,)]
    fails("Failed to decode parquet column", t.create({"x": pa.list_(INT), "k": INT}, mapped=True).add([([1], 2)]))


def test_mapped_map(t):
    fails("Child of map field must have two children", t.of(pa.map_(STRING, INT), [("a", 1)], mapped=True))


def test_filter_on_types_of_the_file(t):
    def lacking(of):
        return t.create({"k": INT}).add([(1,)]).add_column("x", of)

    assert read(lacking(struct(a=INT))) == [(1, None)]
    fails("Expected input to be a struct type", t, X["a"].is_null())
    fails("Cannot perform comparison on types: Null", lacking(DATE), X < date(2000, 1, 1))
    fails("Attempting to downcast Null", lacking(pa.bool_()), X)
    t.create({"x": struct(a=INT, b=INT)}).add(pa.table({"x": pa.array([(1,)], struct(a=INT))}))
    fails("FieldNotFound", t, X["b"].is_null())
    fails("could not determine supertype of Timestamp", t.with_int96(YEAR_2000), X == YEAR_2000)


def test_timestamp_bounds_not_cut(t):
    append(t.create({"x": TIMESTAMP}), x=[YEAR_2000.replace(microsecond=123456)])
    assert ".123456" in t.statistics()["minValues"]["x"]


def test_slash_in_partition_value(t):
    with pytest.raises(BaseException, match="EmptySegment"):
        append(t.create({"k": LONG, "p": STRING}, by=["p"]), k=[1], p=["a/"])


def test_int96_beyond_nanoseconds(t):
    assert read(t.with_int96(YEAR_2000)) == [(YEAR_2000,)]
    assert read(t.with_int96(YEAR_9999))[0][0].year < 2263


def test_integer_overflow_wraps(t):
    assert read(t.of(LONG, 2**63 - 1), X + 1 < 0) == [(2**63 - 1,)]


def test_division_by_zero(t):
    assert read(t.of(DOUBLE, 1.0), X / 0 > 0) == [(1.0,)]


def test_dropped_column(t):
    t.create({"a": INT, "b": INT}, mapped=True).add([(5, 7)])
    assert read(t) == [(5, 7)]
    del t.schema["fields"][0]
    fails("Failed to decode parquet column", t.declare())


def test_mapped_by_name_without_ids(t):
    fails("carries no parquet field IDs", t.of(INT, 1).map_columns())


def test_time_out_of_range_is_clamped(t):
    assert read(t.of(INT, 1), version=datetime(2999, 1, 1, tzinfo=timezone.utc)) == [(1,)]
    assert read(t, version=YEAR_2000) == []


def test_empty_map_column(t):
    message, dates = "Incorrect datatype for StructArray field", pa.map_(INT, DATE)
    assert read(t.create({"x": pa.map_(INT, INT)})) == []
    fails(message, t.create({"x": dates}))
    fails(message, t.create({"x": pa.map_(INT, pa.map_(INT, INT))}))
    fails(message, t.create({"k": INT}).add([(1,)]).add_column("x", dates))
    assert len(read(t.of(dates, [(1, date(2000, 1, 1))]))) == 1
    fails(message, t.add([]))


def test_filter_of_missing_columns(t):
    t.create({"k": INT}).add([(1,)]).add_column("x", INT)
    assert read(t, X == 0) == []
    assert read(t, X == 0, "x") == [(None,)]


def test_nan_outside_row_group_statistics(t):
    assert len(read(t.with_nan("nowhere"), X > 1.0)) == 1
    assert read(t.with_nan("file"), X > 1.0) == []
