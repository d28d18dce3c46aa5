"""The findings of specs/known/hive.toml, through the connector's input format."""

from decimal import Decimal

import pyarrow as pa
import pytest
from by_hand import INT, STRING, TIMESTAMP, YEAR_2000
from java_program import running


@pytest.fixture(scope="module", autouse=True)
def _start(tmp_path_factory):
    global ask
    with running("hive", "HiveScans", tmp_path_factory.mktemp("hive")) as ask:
        yield


def read(table):
    return ask(table=str(table))


def fails(message, table):
    with pytest.raises(RuntimeError, match=message):
        read(table)


def test_null_partition_value(t):
    assert read(t.partitioned(INT, "2")) == [["1", "2"]]
    fails("NullPointerException", t.partitioned(INT, None))


def test_decimal_partition(t):
    fails("PrimitiveTypeInfo instance for decimal", t.partitioned(pa.decimal128(20, 6), "4.500000"))


def test_decimal_as_integer(t):
    assert read(t.of(pa.decimal128(10, 2), Decimal("1.25"))) == [["1.25"]]
    for message, has_dictionary in [("ETypeConverter", False), ("PlainLongDictionary", True)]:
        options = {"store_decimal_as_integer": True, "use_dictionary": has_dictionary}
        fails(message, t.of(pa.decimal128(10, 2), Decimal("1.25"), **options))


def test_timestamp_as_integer(t):
    assert read(t.with_int96(YEAR_2000)) == [["2000-01-01 00:00:00"]]
    fails("LongWritable cannot be cast", t.of(TIMESTAMP, YEAR_2000))


def test_lz4_raw(t):
    fails("Required field 'codec'", t.of(INT, 1, compression="lz4"))


def test_iso_timestamp_partition(t):
    assert read(t.partitioned(TIMESTAMP, "2000-01-01 00:00:00")) == [["1", "2000-01-01 00:00:00"]]
    assert read(t.partitioned(TIMESTAMP, "2000-01-01T00:00:00.000000Z")) == [["1", None]]


def test_zstd_is_read(t):
    assert read(t.of(INT, 1, compression="zstd")) == [["1"]]


def test_empty_partition_value(t):
    assert read(t.partitioned(STRING, "")) == [["1", ""]]
