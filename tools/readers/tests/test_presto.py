"""The findings of specs/known/presto.toml, through Presto's local query runner."""

import uuid

import pyarrow as pa
import pytest
from by_hand import DATE, DOUBLE, INT, STRING, TIMESTAMP
from java_program import running


@pytest.fixture(scope="module", autouse=True)
def _start(tmp_path_factory):
    global ask, folder
    folder = tmp_path_factory.mktemp("presto")
    with running("presto", "PrestoQueries", folder) as ask:
        yield


def read(table, where="true"):
    # Presto puts a path in lower case.
    link = folder / uuid.uuid4().hex
    link.symlink_to(table.folder)
    return ask(sql=f'SELECT * FROM "$path$"."{link.name}" WHERE {where}')


def test_date_partition_filter(t):
    assert read(t.partitioned(DATE, "2024-02-29")) == [[1, "2024-02-29"]]
    assert read(t, "p = DATE '2024-02-29'") == []


def test_empty_dictionary(t):
    with pytest.raises(RuntimeError, match="cannot use empty ranges"):
        read(t.of(INT, None), "x IS NULL")


def test_double_partition_filter(t):
    assert read(t.partitioned(DOUBLE, "1.0"))
    with pytest.raises(RuntimeError, match="does not match type double"):
        read(t, "p = DOUBLE '1.0'")


def test_not_distinct_from_text(t):
    with pytest.raises(RuntimeError, match="constantExpressionMap not of the same type"):
        read(t.of(STRING, "a"), "x IS NOT DISTINCT FROM 'a'")


def test_iso_timestamp_partition(t):
    assert read(t.partitioned(TIMESTAMP, "2000-01-01 00:00:00"))
    with pytest.raises(RuntimeError, match="Timestamp format must be"):
        read(t.partitioned(TIMESTAMP, "2000-01-01T00:00:00.000000Z"))


def test_lz4_raw(t):
    with pytest.raises(RuntimeError, match="Codec not supported in Parquet: LZ4_RAW"):
        read(t.of(INT, 1, compression="lz4"))


def test_empty_partition_value(t):
    assert read(t.partitioned(STRING, "")) == [[1, ""]]
    with pytest.raises(RuntimeError, match="Can not parse partition value"):
        read(t.partitioned(INT, ""))


def test_decimal_partition_filter(t):
    assert read(t.partitioned(pa.decimal128(5, 2), "1.50"))
    with pytest.raises(RuntimeError, match="Unsupported data type"):
        read(t, "p = DECIMAL '1.50'")


def test_planner_loops_on_nan(t):
    with pytest.raises(RuntimeError, match="optimizer exhausted the time limit"):
        read(t.of(DOUBLE, 1.0), "x < nan()")


def test_partition_name_with_capital(t):
    table = t.create({"k": INT, "myValue": INT}, by=["myValue"]).add([(1,)], partition={"myValue": "2"})
    assert read(table) == [[1, None]]


def test_negated_range_loses_nan(t):
    assert len(read(t.with_nan("nowhere"), "(x < DOUBLE '1.0') IS DISTINCT FROM true")) == 2
    assert read(t, "NOT (x < DOUBLE '1.0')") == [[1.0]]
