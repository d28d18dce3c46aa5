"""The findings of specs/known/polars.toml."""

from datetime import datetime, timezone
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pytest
from by_hand import BINARY, DOUBLE, INT, LONG, VARIANT, YEAR_2000, YEAR_9999, struct

X = pl.col("x")


def read(table, where=True, **options):
    return pl.scan_delta(str(table), **options).filter(where).collect().rows()


def fails(message, *arguments):
    with pytest.raises(Exception, match=message):
        read(*arguments)


def test_struct_with_partial_statistics(t):
    t.of(struct(a=INT, b=BINARY), (1, b"a"), bounds={"x": ({"a": 1}, {"a": 1})}, nulls={"x": {"a": 0, "b": 0}})
    assert len(read(t)) == 1
    fails("structs do not have the same number of fields", t, X.struct.field("a") == 1)


def test_integer_overflow_wraps(t):
    assert read(t.of(LONG, 2**63 - 1), X + 1 < 0) == [(2**63 - 1,)]


def test_division_by_zero(t):
    assert read(t.of(DOUBLE, 1.0), X / 0 > 0) == [(1.0,)]


def test_absolute_path(t):
    fails("/file:/", t.of(INT, 1, absolute=True))


def test_int96_beyond_nanoseconds(t):
    assert read(t.with_int96(YEAR_2000)) == [(YEAR_2000,)]
    assert read(t.with_int96(YEAR_9999))[0][0].year < 2263


def test_null_count_of_a_variant(t):
    t.of(VARIANT, None, features=["variantType"], nulls={"x": 1})
    assert read(t) == [(None,)]
    fails("must specify one field in the struct", t, X.is_not_null())


def test_delta_encoded_decimal(t):
    wide = pa.decimal128(20, 0)
    assert read(t.of(wide, Decimal(1))) == [(1,)]
    fails("DeltaByteArray", t.of(wide, Decimal(1), use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"))


def test_time_out_of_range_is_clamped(t):
    assert read(t.of(INT, 1), version=datetime(2999, 1, 1, tzinfo=timezone.utc)) == [(1,)]
    assert read(t, version=YEAR_2000) == []
