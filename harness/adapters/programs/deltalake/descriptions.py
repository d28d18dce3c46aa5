"""What the package says about a table beside its rows, held to the table's commits."""

import functools
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset
import pyarrow.fs
from deltacheck_adapter.forms import installed
from deltalake import DeltaTable
from promises import expect, expect_refusal, logged


def check(folder: str, scratch: Path) -> None:
    """It needs the whole log, and a table that pyarrow can read."""
    table = DeltaTable(folder)
    if len(logged(folder, "commitInfo")) == table.version() + 1 and table.protocol().min_reader_version == 1:
        _of_log(table, folder)
        _of_files(table, folder)
        _of_datasets(table, scratch)


def check_old_history(folder: str) -> None:
    """Whichever commits an old handle lists, each has its own number."""
    own, latest = (
        {commit["version"]: commit["timestamp"] for commit in table.history()}
        for table in (DeltaTable(folder, version=0), DeltaTable(folder))
    )
    expect("the time of each version in an old handle's history", own, {number: latest.get(number) for number in own})


def _of_log(table: DeltaTable, folder: str) -> None:
    metadata, stored = table.metadata(), logged(folder, "metaData")[-1]
    for own, key in [
        (metadata.name, "name"),
        (metadata.description, "description"),
        (metadata.created_time, "createdTime"),
    ]:
        expect(f"the table's {key}", own, stored.get(key))
    protocol, stored = table.protocol(), logged(folder, "protocol")[-1]
    expect("the writer version", protocol.min_writer_version, stored["minWriterVersion"])
    for features, key in [(protocol.writer_features, "writerFeatures"), (protocol.reader_features, "readerFeatures")]:
        expect(f"the {key}", sorted(features or []), sorted(stored.get(key) or []))
    history, commits = list(table.history()), logged(folder, "commitInfo")[::-1]
    for key in ("operation", "timestamp", "note"):
        expect(f"each {key} of the history", [own.get(key) for own in history], [own.get(key) for own in commits])
    expect("the version of an application that never wrote", table.transaction_version("no such application"), None)


def _of_files(table: DeltaTable, folder: str) -> None:
    added = {add["path"]: json.loads(add.get("stats") or "{}") for add in logged(folder, "add")}
    nested, flat = (pa.table(actions) for actions in (table.get_add_actions(), table.get_add_actions(flatten=True)))
    expect("the number of add actions", (len(nested), len(flat)), (len(table.file_uris()),) * 2)
    for one, other in zip(nested.to_pylist(), flat.to_pylist()):
        for name, count in added.get(one["path"], {}).get("nullCount", {}).items():
            if isinstance(count, int):
                own = one.get("null_count", {}).get(name), other.get(f"null_count.{name}")
                expect("a null count, nested and flat", own, (count, count))


def _of_datasets(table: DeltaTable, scratch: Path) -> None:
    plain = table.to_pyarrow_dataset().schema
    texts = [
        own.name for own in plain if own.type == pa.string() and own.name not in table.metadata().partition_columns
    ]
    has_text = any(own.type.type == "string" for own in table.schema().fields)
    expect("whether a dataset has plain strings by default", pa.string() in plain.types, has_text)
    large = table.to_pyarrow_dataset(as_large_types=True).schema
    expect("the large types", [large.field(name).type for name in texts], [pa.large_string()] * len(texts))
    expect("the schema that a dataset is given", table.to_pyarrow_dataset(schema=large).schema, large)
    encoded = table.to_pyarrow_dataset(
        parquet_read_options=pyarrow.dataset.ParquetReadOptions(dictionary_columns=texts)
    )
    expect("the dictionary columns", [own.name for own in encoded.schema if pa.types.is_dictionary(own.type)], texts)
    if table.file_uris():
        elsewhere = pyarrow.fs.SubTreeFileSystem(str(scratch), pyarrow.fs.LocalFileSystem())
        for read in [table.to_pyarrow_table, *(table.to_pandas for _ in installed("pandas"))]:
            expect_refusal(
                "a read through a file system that lacks the files", functools.partial(read, filesystem=elsewhere)
            )
