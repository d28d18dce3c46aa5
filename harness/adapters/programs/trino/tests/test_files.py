"""The findings that show in the files of a table in a folder."""

import json
import uuid
from datetime import datetime, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture(scope="module")
def run(catalog):
    return catalog("delta_folder", {"delta.register-table-procedure.enabled": "true"})


class Table:
    def __init__(self, run, folder):
        self.run, self.folder, self.name = run, folder, f"t{uuid.uuid4().hex}"

    def sql(self, *statements):
        """The rows of the last. `@` is the table, and `$HERE` its location."""
        here = f"location = 'local://{self.folder}'"
        return self.run(*(each.replace("@", self.name).replace("$HERE", here) for each in statements))

    def log(self, version, ending="json"):
        return self.folder / f"_delta_log/{version:020}.{ending}"

    def actions(self, version, kind):
        return [each[kind] for each in map(json.loads, self.log(version).read_text().splitlines()) if kind in each]

    def checkpoint(self, version, kind):
        return pq.read_table(self.log(version, "checkpoint.parquet"))[kind].drop_null().to_pylist()

    def register(self, columns, *more, by=(), properties=None):
        """As another writer has created it."""
        fields = [{"name": name, "type": of, "nullable": True, "metadata": {}} for name, of in columns.items()]
        metadata = {
            "id": str(uuid.uuid4()),
            "format": {"provider": "parquet", "options": {}},
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
            "partitionColumns": list(by),
            "configuration": properties or {},
        }
        actions = [{"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}, {"metaData": metadata}, *more]
        self.log(0).parent.mkdir()
        self.log(0).write_text("".join(f"{json.dumps(action)}\n" for action in actions))
        self.sql(f"CALL system.register_table('s', '@', 'local://{self.folder}')")


@pytest.fixture
def t(run, tmp_path):
    return Table(run, tmp_path)


def test_checkpoint_timestamp_partition(t):
    t.sql("CREATE TABLE @ (k INT, p TIMESTAMP(3) WITH TIME ZONE) WITH ($HERE, partitioned_by = ARRAY['p'])")
    t.sql("INSERT INTO @ VALUES (1, TIMESTAMP '2000-01-01 00:00:00 UTC')", "ALTER TABLE @ EXECUTE optimize")
    [add] = t.checkpoint(2, "add")
    assert add["partitionValues_parsed"]["p"].year == 2092


def test_checkpoint_drops_tombstone(t):
    t.sql("CREATE TABLE @ (k INT) WITH ($HERE, deletion_vectors_enabled = true, checkpoint_interval = 3)")
    t.sql("INSERT INTO @ VALUES 1, 2, 3", "DELETE FROM @ WHERE k = 1", "UPDATE @ SET k = 5")
    assert len(t.actions(2, "remove") + t.actions(3, "remove")) == 2
    assert len(t.checkpoint(3, "remove")) == 1


def test_remove_names_no_live_file(t):
    t.sql("CREATE TABLE @ (k INT) WITH ($HERE, deletion_vectors_enabled = true)", "INSERT INTO @ VALUES 1, 2")
    t.sql("DELETE FROM @ WHERE k = 1", "DELETE FROM @")
    [add], [remove] = t.actions(2, "add"), t.actions(3, "remove")
    assert add["deletionVector"] and not remove.get("deletionVector")


def test_upgrade_drops_features(t):
    t.register({"k": "integer"}, properties={"delta.appendOnly": "true"})
    t.sql("ALTER TABLE @ ADD COLUMN b TIMESTAMP(6)")
    assert t.actions(1, "protocol")[0]["writerFeatures"] == ["timestampNtz"]


def test_replace_drops_feature_lists(t):
    t.sql("CREATE TABLE @ (k INT, b TIMESTAMP(6)) WITH ($HERE)", "CREATE OR REPLACE TABLE @ (k INT) WITH ($HERE)")
    assert t.actions(1, "protocol") == [{"minReaderVersion": 3, "minWriterVersion": 7}]


def test_partition_timestamp_cut(t):
    file = t.folder / "rows.parquet"
    pq.write_table(pa.table({"a": [datetime(2000, 1, 1, microsecond=900, tzinfo=timezone.utc)]}), file)
    add = {"path": file.name, "size": file.stat().st_size, "modificationTime": 0, "dataChange": True}
    add["partitionValues"] = {"p": "2000-01-01T00:00:00.000900Z"}
    t.register({"a": "timestamp", "p": "timestamp"}, {"add": add}, by=["p"])
    assert t.sql("SELECT millisecond(a), millisecond(p) FROM @") == [[1, 0]]
