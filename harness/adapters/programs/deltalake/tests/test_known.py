"""Shows each finding of specs/known/deltalake.toml through deltalake 1.7.0 alone, by asserting the wrong behaviour."""

import math
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from deltalake import DeltaTable, Field, write_deltalake
from deltalake.exceptions import CommitFailedError, DeltaError
from flaky_s3 import losing_the_reply_to

X = pc.field("x")


def table_of(path, *files, of=None, **options):
    for values in files:
        write_deltalake(path, pa.table({"x": pa.array(values, of)}), mode="append", **options)
    return DeltaTable(path)


def counts(table, condition):
    """Of the rows that a filtered scan gives, and of those that match."""
    dataset = table.to_pyarrow_dataset()
    return dataset.to_table(filter=condition).num_rows, dataset.to_table().filter(condition).num_rows


def test_pyarrow_missing_bound_is_null(tmp_path):
    assert counts(table_of(tmp_path / "infinite", [1.0, math.inf]), X == 1.0) == (0, 1)

    small = pa.scalar(Decimal("0.000001"), pa.decimal128(9, 9))
    assert counts(table_of(tmp_path / "small", [small.as_py()], of=small.type), X == small) == (0, 1)

    table_of(tmp_path / "added", [1]).alter.add_columns([Field("y", "integer")])
    assert counts(DeltaTable(tmp_path / "added"), pc.field("y").is_null()) == (0, 1)


def test_pyarrow_nan_outside_statistics(tmp_path):
    assert counts(table_of(tmp_path, [0.0, math.nan]), X < 1.0) == (2, 1)


def test_pyarrow_view_types(tmp_path):
    table = table_of(tmp_path, ["a", "b"])
    table.update({"x": "x"})
    with pytest.raises(pa.ArrowNotImplementedError, match="string_view"):
        counts(table, X == "a")


def test_merge_star_does_not_escape_backticks(tmp_path):
    rows = pa.table({"a`b": [1]})
    write_deltalake(tmp_path, rows)
    merger = DeltaTable(tmp_path).merge(rows, "false", source_alias="s", target_alias="t")
    with pytest.raises(DeltaError):
        merger.when_not_matched_insert_all().execute()


def test_star_skips_missing_column(tmp_path):
    write_deltalake(tmp_path, pa.table({"x": [1], "y": [1]}))
    merger = DeltaTable(tmp_path).merge(pa.table({"x": [2]}), "t.x = s.x", source_alias="s", target_alias="t")
    assert merger.when_not_matched_insert_all().execute()["num_target_rows_inserted"] == 1


def test_commit_conflicts_with_itself(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with losing_the_reply_to(1) as options:
        table = table_of_s3(options)
        with pytest.raises(CommitFailedError, match="concurrent"):
            table.update({"x": "x + 1"})
        assert DeltaTable("s3://b/t", storage_options=options).version() == 1

    with losing_the_reply_to(1) as options:
        write_deltalake(table_of_s3(options), pa.table({"x": [2]}), mode="append")
        feed = DeltaTable("s3://b/t", storage_options=options).load_cdf(starting_version=1).read_all()
        assert feed["x"].to_pylist() == [2, 2]


def table_of_s3(options):
    feed = {"delta.enableChangeDataFeed": "true"}
    write_deltalake("s3://b/t", pa.table({"x": [1]}), configuration=feed, storage_options=options)
    return DeltaTable("s3://b/t", storage_options=options)


def test_pyarrow_absolute_path(tmp_path):
    table_of(tmp_path, [1])
    commit = tmp_path / "_delta_log" / f"{0:020}.json"
    commit.write_text(commit.read_text().replace('"path":"', f'"path":"{tmp_path.as_uri()}/'))
    with pytest.raises(FileNotFoundError):
        DeltaTable(tmp_path).to_pyarrow_table()
