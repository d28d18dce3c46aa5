"""The findings of specs/known/kernel-java.toml, through ../kernel-java/Probe.java. It needs Maven and a JDK."""

import json
import subprocess
import time
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from by_hand import DATE, DOUBLE, INT, NTZ, STRING

SOURCE = Path(__file__).parents[1] / "kernel-java"


@pytest.fixture(scope="module", autouse=True)
def _build(tmp_path_factory):
    global classpath
    folder = tmp_path_factory.mktemp("probe")
    fetch = ["dependency:build-classpath", f"-Dmdep.outputFile={folder}/jars"]
    subprocess.run(["mvn", "--batch-mode", "--quiet", "--file", SOURCE, *fetch], check=True)
    classpath = f"{folder}:{(folder / 'jars').read_text()}"
    subprocess.run(["javac", "-proc:none", "-cp", classpath, "-d", folder, SOURCE / "Probe.java"], check=True)


def probe(table, *arguments):
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", classpath, "Probe", str(table), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def read(table, *where):
    """The kernel only skips files and row groups, so these may be more rows than match."""
    return probe(table, "read", *where)


def fails(message, *arguments):
    with pytest.raises(RuntimeError, match=message):
        read(*arguments)


def test_negative_zero_statistics(t):
    assert len(read(t.of(DOUBLE, -0.0), "x = -0.0")) == 1
    assert read(t.of(DOUBLE, -0.0, bounds={"x": (-0.0, -0.0)}), "x = -0.0") == []


def test_partition_in_calendar_gap(t):
    day = date(1582, 10, 12)
    assert read(t.partitioned(DATE, str(day))) == [{"k": 1, "p": (day - date(1970, 1, 1)).days + 10}]
    assert len(read(t.of(DATE, day), f"x = {day}")) == 1
    assert read(t.of(DATE, day, bounds={"x": (str(day), str(day))}), f"x = {day}") == []


def test_ntz_statistics_with_a_space(t):
    def bounded(by):
        return t.of(NTZ, datetime.fromisoformat(by), features=["timestampNtz"], bounds={"x": (by, by)})

    assert len(read(bounded("1970-01-01T00:00:00"), "x = 1970-01-01 00:00:00")) == 1
    fails("DateTimeParseException", bounded("1970-01-01 00:00:00"), "x = 1970-01-01 00:00:00")


def test_quoted_decimal_statistics(t):
    def bounded(by):
        return t.of(pa.decimal128(10, 2), Decimal("2.50"), bounds={"x": (by, by)})

    assert read(bounded(2.5), "x = 1.50") == []
    fails("expected a decimal", bounded("2.50"), "x = 1.50")


def test_infinite_partition_value(t):
    assert len(read(t.partitioned(DOUBLE, "Infinity"))) == 1
    fails("NumberFormatException", t.partitioned(DOUBLE, "inf"))


def test_coalesce_of_partition_column(t):
    fails("exist in input data schema", t.partitioned(INT, "1"), "COALESCE(p, 0) = 1")


def test_unsupported_type_change(t):
    assert read(t.with_impossible_type_change()) == [{"x": 1}]


def test_catalog_managed_from_files(t):
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": ["catalogManaged"]}
    protocol["writerFeatures"] = ["catalogManaged", "inCommitTimestamp"]
    metadata = t.of(INT, 1).actions("metaData")[0]
    metadata["configuration"] = {
        "delta.enableInCommitTimestamps": "true",
        "delta.inCommitTimestampEnablementVersion": "2",
        "delta.inCommitTimestampEnablementTimestamp": "1",
    }
    t.commit({"commitInfo": {"inCommitTimestamp": 1, "txnId": "a"}}, {"protocol": protocol}, {"metaData": metadata})
    assert read(t) == [{"x": 1}]
    with pytest.raises(RuntimeError, match="maxCatalogVersion"):
        probe(t, "load")


def test_small_integers_not_annotated(t):
    probe(t.create({"x": pa.int8(), "y": pa.int16()}).add([(1, 1)]), "append-again")
    assert t.written().schema_arrow.types == [INT, INT]


def test_pointer_counts_only_files(t):
    probe(t.of(INT, 1), "checkpoint")
    assert len(pq.read_table(t.log(1, "checkpoint.parquet"))) == 3
    assert json.loads((t.folder / "_delta_log/_last_checkpoint").read_text())["size"] == 1


def test_tombstones_of_the_last_checkpoint(t):
    def tombstones():
        probe(t, "checkpoint")
        return len(pq.read_table(t.log(t.version, "checkpoint.parquet"))["remove"].drop_null())

    remove = {"path": "1.parquet", "deletionTimestamp": int(time.time() * 1000), "dataChange": True}
    t.of(INT, 1).commit({"remove": remove})
    assert tombstones() == 1
    t.add([(2,)])
    assert tombstones() == 0


def test_empty_partition_value(t):
    assert read(t.partitioned(STRING, "")) == [{"k": 1, "p": ""}]
    assert read(t.partitioned(pa.bool_(), "")) == [{"k": 1, "p": False}]
    fails("NumberFormatException", t.partitioned(INT, ""))


def test_dot_in_a_name(t):
    assert read(t.create({"a.b": INT}).add([(5,)], write_statistics=True)) == [{"a.b": 5}]
    assert read(t, "`a.b` > 1") == []


def test_nan_outside_row_group_statistics(t):
    assert len(read(t.with_nan("nowhere"), "x > 1.0")) == 2
    assert read(t.with_nan("file"), "x > 1.0") == []


def test_checksum_without_timestamp(t):
    probe(t, "create-with-timestamps")
    assert '"inCommitTimestamp":' in t.log(0).read_text()
    assert "inCommitTimestampOpt" not in json.loads(t.log(0, "crc").read_text())


def test_constant_first_comparison(t):
    assert read(t.of(INT, 5, write_statistics=True), "x > 1") == [{"x": 5}]
    assert read(t, "1 < x") == []


def test_checkpoint_without_typed_partitions(t):
    t.partitioned(INT, "1", properties={"delta.checkpoint.writeStatsAsStruct": "true"})
    t.commit({"protocol": {"minReaderVersion": 1, "minWriterVersion": 3}})
    probe(t, "checkpoint")
    fields = pq.read_schema(t.log(2, "checkpoint.parquet")).field("add").type.names
    assert "partitionValues" in fields and "partitionValues_parsed" not in fields


def test_duplicate_partition_column(t):
    probe(t, "create-by-p-twice")
    assert '"partitionColumns":["p","p"]' in t.log(0).read_text()
