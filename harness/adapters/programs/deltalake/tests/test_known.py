"""Shows findings of specs/known/deltalake.toml through deltalake 1.7.0 alone, by asserting the wrong behaviour."""

import datetime
import json
import math
import subprocess
import sys
from decimal import Decimal
from time import sleep

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, Field, PostCommitHookProperties, TableFeatures, write_deltalake
from deltalake.exceptions import DeltaError

X = pc.field("x")


def table_of(path, *files, of=None, **options):
    for values in files:
        write_deltalake(path, pa.table({"x": pa.array(values, of)}), mode="append", **options)
    return DeltaTable(path)


def counts(table, condition):
    """Of the rows that a filtered scan gives, and of those that match."""
    dataset = table.to_pyarrow_dataset()
    return dataset.to_table(filter=condition).num_rows, dataset.to_table().filter(condition).num_rows


@pytest.mark.skipif(int(pa.__version__.split(".")[0]) >= 27, reason="it needs an older pyarrow")
def test_pyarrow_missing_bound_is_null(tmp_path):
    assert counts(table_of(tmp_path / "infinite", [1.0, math.inf]), X == 1.0) == (0, 1)

    small = pa.scalar(Decimal("0.000001"), pa.decimal128(9, 9))
    assert counts(table_of(tmp_path / "small", [small.as_py()], of=small.type), X == small) == (0, 1)

    table_of(tmp_path / "added", [1]).alter.add_columns([Field("y", "integer")])
    assert counts(DeltaTable(tmp_path / "added"), pc.field("y").is_null()) == (0, 1)


@pytest.mark.skipif(int(pa.__version__.split(".")[0]) >= 27, reason="it needs an older pyarrow")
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


def test_pyarrow_absolute_path(tmp_path):
    table_of(tmp_path, [1])
    commit = tmp_path / "_delta_log" / f"{0:020}.json"
    commit.write_text(commit.read_text().replace('"path":"', f'"path":"{tmp_path.as_uri()}/'))
    with pytest.raises(FileNotFoundError):
        DeltaTable(tmp_path).to_pyarrow_table()


def test_dictionary_of_views_panics(tmp_path):
    labels = pa.DictionaryArray.from_arrays(pa.array([0], pa.uint32()), pa.array(["a"], pa.string_view()))
    with pytest.raises(DeltaError, match="panicked"):
        write_deltalake(tmp_path, pa.table({"x": labels}))


def test_dictionary_partition_column(tmp_path):
    with pytest.raises(DeltaError, match="partition column value"):
        write_deltalake(tmp_path, pa.table({"x": [0], "p": pa.array(["a"]).dictionary_encode()}), partition_by="p")


def test_percent_escape_in_table_path(tmp_path):
    (tmp_path / "a%20b").mkdir()
    with pytest.raises(DeltaError, match="a b/_delta_log"):
        table_of(tmp_path / "a%20b", [1])
    assert list(tmp_path.glob("a%20b/_delta_log/*.json"))


def test_feed_parses_column_names(tmp_path):
    write_deltalake(tmp_path, pa.table({"A": [1]}), configuration={"delta.enableChangeDataFeed": "true"})
    with pytest.raises(DeltaError, match="No field named a"):
        DeltaTable(tmp_path).load_cdf(columns=["A"]).read_all()


def test_flat_add_actions_with_some_vectors(tmp_path):
    table_of(tmp_path, [0, 1], [2], configuration={"delta.enableDeletionVectors": "true"})
    commit = tmp_path / "_delta_log" / f"{1:020}.json"
    vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1, "sizeInBytes": 34, "cardinality": 1}
    commit.write_text(commit.read_text().replace('"add":{', f'"add":{{"deletionVector":{json.dumps(vector)},'))
    with pytest.raises(TypeError, match="non-nullable"):
        DeltaTable(tmp_path).count()


def test_new_values_round_a_time(tmp_path):
    table = table_of(tmp_path, [None], of=pa.timestamp("us", "UTC"))
    time = datetime.datetime(2024, 6, 1, microsecond=6, tzinfo=datetime.timezone.utc)
    table.update(new_values={"x": time})
    assert table.to_pyarrow_table()["x"].to_pylist() != [time]


def test_new_values_spell_nan_as_a_name(tmp_path):
    with pytest.raises(DeltaError, match="No field named nan"):
        table_of(tmp_path, [0.0]).update(new_values={"x": math.nan})


def test_tuple_filter_overflows_nanoseconds(tmp_path):
    time = datetime.datetime(1600, 1, 1, tzinfo=datetime.timezone.utc)
    with pytest.raises(DeltaError, match="to Nanosecond"):
        table_of(tmp_path, [time]).to_pyarrow_table(filters=[("x", "=", time)], engine="datafusion")


def test_optimize_ignores_hooks(tmp_path):
    table = table_of(tmp_path, [1], [2], configuration={"delta.checkpointInterval": "1"})
    table.optimize.compact(post_commithook_properties=PostCommitHookProperties(create_checkpoint=False))
    assert (tmp_path / "_delta_log" / f"{2:020}.checkpoint.parquet").exists()


def test_vacuum_ignores_hooks(tmp_path):
    table = table_of(tmp_path, [1], configuration={"delta.checkpointInterval": "1"})
    table.delete()
    sleep(0.01)
    table.vacuum(0, False, False, post_commithook_properties=PostCommitHookProperties(create_checkpoint=False))
    assert list(tmp_path.glob("_delta_log/*[23].checkpoint.parquet"))


def test_pyarrow_pointer_to_lost_checkpoint(tmp_path):
    table_of(tmp_path, [1])
    (tmp_path / "_delta_log" / "_last_checkpoint").write_text('{"version": 0, "size": 3}')
    with pytest.raises(DeltaError, match="_last_checkpoint hint"):
        DeltaTable(tmp_path).to_pyarrow_table()


def test_retention_needs_the_word_interval(tmp_path):
    table = table_of(tmp_path, [1], configuration={"delta.deletedFileRetentionDuration": "30 days"})
    with pytest.raises(DeltaError, match="greater than 168 hours"):
        table.vacuum(1)


def test_old_handle_misnumbers_history(tmp_path):
    table_of(tmp_path, [1], [2])
    assert [commit["version"] for commit in DeltaTable(tmp_path, version=0).history()] == [0, -1]


def test_log_compaction_drops_old_removals(tmp_path):
    table = table_of(tmp_path, [1], configuration={"delta.deletedFileRetentionDuration": "interval 0 seconds"})
    table.delete()
    table = table_of(tmp_path, [2])
    table.compact_logs(1, 2)
    [compacted] = (tmp_path / "_delta_log").glob("*.compacted.json")
    assert '"remove"' in (tmp_path / "_delta_log" / f"{1:020}.json").read_text()
    assert '"remove"' not in compacted.read_text()


def test_sliced_struct_of_structs_aborts(tmp_path):
    script = f"""
import deltalake, pyarrow as pa
deltalake.write_deltalake({str(tmp_path)!r}, pa.record_batch({{"x": [{{"a": {{"b": 1}}}}] * 2}}).slice(1))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.returncode != 0 and "end <= self.len()" in done.stderr


def latest_protocol(path):
    lines = [line for commit in sorted(path.glob("_delta_log/*.json")) for line in commit.read_text().splitlines()]
    return [action["protocol"] for action in map(json.loads, lines) if "protocol" in action][-1]


def test_add_feature_drops_invariants(tmp_path):
    invariant = {"delta.invariants": json.dumps({"expression": {"expression": "x > 0"}})}
    table = DeltaTable.create(tmp_path, pa.schema([pa.field("x", pa.int32(), metadata=invariant)]))
    table.alter.add_feature(TableFeatures.AppendOnly, allow_protocol_versions_increase=True)
    assert latest_protocol(tmp_path)["writerFeatures"] == ["appendOnly"]


def test_replace_table_drops_features_and_restore_after_replace_lacks_feature(tmp_path):
    schema = pa.schema([("x", pa.timestamp("us"))])
    DeltaTable.create(tmp_path, schema, configuration={"delta.enableDeletionVectors": "true"})
    assert "deletionVectors" in latest_protocol(tmp_path)["readerFeatures"]
    DeltaTable.create(tmp_path, schema, mode="overwrite")
    assert "deletionVectors" not in latest_protocol(tmp_path)["readerFeatures"]
    DeltaTable(tmp_path).restore(0)
    assert DeltaTable(tmp_path).metadata().configuration["delta.enableDeletionVectors"] == "true"
    assert "deletionVectors" not in latest_protocol(tmp_path)["readerFeatures"]


def test_update_writes_nanoseconds(tmp_path):
    table = table_of(tmp_path, [0], of=pa.timestamp("us", "UTC"))
    table.update({"x": "COALESCE(x, DATE '2000-01-01')"})
    assert pq.read_schema(table.file_uris()[0]).field("x").type.unit == "ns"


@pytest.mark.parametrize(
    ("kind", "number"),
    [(pa.date32(), 2**31 - 1), (pa.timestamp("us"), 2**63 - 1), (pa.timestamp("us", "UTC"), 2**63 - 1)],
)
def test_far_partition_time_panics(tmp_path, kind, number):
    rows = pa.table({"a": [0], "b": pa.array([number], kind)})
    with pytest.raises(DeltaError, match="panicked.*on a `None` value"):
        write_deltalake(tmp_path, rows, partition_by=["b"])


def test_far_date_panics_in_statistics(tmp_path):
    with pytest.raises(DeltaError, match="panicked.*TimeDelta` overflowed"):
        table_of(tmp_path, [2**31 - 1], of=pa.date32())
