"""Calls that no statement of a case can make, such as those on the package's guards and the options that lift them.

They may wreck a table, so they are tried on a copy of it, or on small tables of their own.
"""

import datetime
import functools
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import deltalake
import option_trials
import pyarrow as pa
import read_trials
import release
from deltacheck_adapter.datafusion import identifier
from deltalake import DeltaTable
from promises import expect, expect_refusal, expect_unless_refused, logged

_UNKNOWN_PROPERTY = {"delta.noSuchProperty": "1"}


def run(op: str, folder: str, scratch: Path) -> None:
    """Tries those that belong to a kind of request."""
    copy = scratch / "trial"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(folder, copy)
    for trial in BY_REQUEST[op]:
        trial(copy)


def _rows(folder: Path) -> pa.Table:
    return pa.table(deltalake.QueryBuilder().register("t", DeltaTable(folder)).execute("SELECT * FROM t").read_all())


def _data_files(folder: Path) -> set[str]:
    return {path.name for path in folder.rglob("*.parquet") if "_delta_log" not in path.parts}


def _create(folder: Path) -> None:
    place, schema = folder / "new", deltalake.Schema([deltalake.Field("k", "long")])
    place.mkdir()
    expect("is_deltatable of an empty folder", DeltaTable.is_deltatable(str(place)), False)
    expect_refusal("an unknown property", lambda: DeltaTable.create(place, schema, configuration=_UNKNOWN_PROPERTY))
    DeltaTable.create(place, schema)
    again = functools.partial(deltalake.transaction.create_table_with_add_actions, str(place), schema, [])
    expect_refusal("a second table of one's own files", again)
    again(mode="overwrite")


def _first_write(folder: Path) -> None:
    rows = pa.table({"k": [1]})
    for mode in ("error", "append", "overwrite", "ignore"):
        deltalake.write_deltalake(folder / mode, rows, mode=mode)
        expect(f"the rows of a first write in the mode {mode}", _rows(folder / mode), rows)
    for mode in ("overwrite", "ignore"):
        table = DeltaTable.create(folder / f"empty-{mode}", rows.schema, mode=mode)
        expect(f"the version of a table created in the mode {mode}", table.version(), 0)


def _untyped_nulls(folder: Path) -> None:
    """From 1.7 on, Arrow's null type stands for that of the table, even where the write replaces the schema."""
    if release.VERSION < (1, 7):
        return
    place = folder / "typed"
    deltalake.write_deltalake(place, pa.table({"k": [1], "items": [["a"]], "part": [{"n": 1, "v": 0.5}]}))
    before, untyped = DeltaTable(place).schema(), {"k": [None], "items": [[None]], "part": [{"n": 1, "v": None}]}
    deltalake.write_deltalake(place, pa.table(untyped), mode="overwrite", schema_mode="overwrite")
    expect("the schema that untyped NULLs leave", DeltaTable(place).schema(), before)


def _append(folder: Path) -> None:
    table, rows = DeltaTable(folder), _rows(folder)
    other = [name for name in rows.column_names if name not in table.metadata().partition_columns][:1]
    expect_refusal(
        "an append with other partition columns",
        lambda: deltalake.write_deltalake(table, rows, mode="append", partition_by=other),
    )


def _with_unfit_text(folder: Path, assign: Callable[..., Any]) -> None:
    """`assign` takes the table, assignments and options. Text that is no number is an error, or else NULL if allowed."""
    table = DeltaTable(folder)
    numbers = [
        own.name for own in release.arrow_schema(table.schema()) if own.nullable and pa.types.is_integer(own.type)
    ]
    is_free = table.protocol().min_writer_version <= 2 and not table.metadata().partition_columns
    if numbers and is_free and (count := len(_rows(folder))):
        updates = {identifier(numbers[0]): "'many'"}
        expect_refusal("text that does not fit its column", lambda: assign(table, updates))
        assign(table, updates, error_on_type_mismatch=False)
        expect("the NULLs that unfit text leaves", _rows(folder)[numbers[0]].null_count, count)


def _update(folder: Path) -> None:
    table = DeltaTable(folder)
    name = identifier(table.schema().fields[0].name)
    expect_refusal("both `updates` and `new_values`", lambda: table.update({name: name}, {name: 1}))
    expect_refusal("neither `updates` nor `new_values`", table.update)
    _with_unfit_text(folder, DeltaTable.update)


def _new_values(folder: Path) -> None:
    place, day = folder / "values", datetime.date(2024, 2, 29)
    deltalake.write_deltalake(place, pa.table({"numbers": [[1]], "words": [["a"]], "day": [day.min]}))

    def stored(name: str, value: Any) -> Any:
        DeltaTable(place).update(new_values={name: value})
        return _rows(place)[name][0].as_py()

    for name, items in [("numbers", [0, 2]), ("words", ["B", "c"]), ("numbers", [])]:
        expect("a list among `new_values`", stored(name, items), items)
    expect_unless_refused("a date among `new_values`", lambda: stored("day", day), day)


def _merge(folder: Path) -> None:
    def assign(table: DeltaTable, updates: dict[str, str], **more: Any) -> None:
        merger = table.merge(pa.table({"one": [1]}), "s.one = 1", source_alias="s", target_alias="t", **more)
        merger.when_matched_update(updates).execute()

    _with_unfit_text(folder, assign)


def _vacuum(folder: Path) -> None:
    vacuum, before = functools.partial(DeltaTable(folder).vacuum, enforce_retention_duration=False), _data_files(folder)
    expect_refusal("a negative retention", lambda: vacuum(-1))
    foretold, told = ({Path(path).name for path in vacuum(0, dry_run=is_dry)} for is_dry in (True, False))
    expect("the files that a vacuum says it has deleted", told, before - _data_files(folder))
    expect("the files that a dry run lists", foretold, told)


def _repair(folder: Path) -> None:
    table = DeltaTable(folder)
    if not (files := table.file_uris()):
        return
    os.remove(files[0])
    version, lost = table.version(), [Path(files[0]).name]
    note = deltalake.CommitProperties(custom_metadata={"note": "repaired"})
    hooks = deltalake.PostCommitHookProperties(create_checkpoint=False)
    for more, commits in [
        ({"dry_run": True}, 0),
        ({"commit_properties": note, "post_commithook_properties": hooks}, 1),
    ]:
        removed = table.repair(**more)["files_removed"]
        expect("the files that a repair lists", [Path(path).name for path in removed], lost)
        expect("the commits of a repair", DeltaTable(folder).version() - version, commits)
    expect("the files that a repair leaves", sorted(table.file_uris()), sorted(files[1:]))
    expect("the note of a repair", logged(folder, "commitInfo")[-1].get("note"), "repaired")
    expect("the checkpoints of a repair", list(folder.glob(f"_delta_log/{version + 1:020}.checkpoint*")), [])


def _restore(folder: Path) -> None:
    table = DeltaTable(folder)
    version, protocol, files = table.version(), table.protocol(), table.file_uris()
    if protocol.min_writer_version > 2 or not files:
        return
    targets = version, datetime.datetime.now(datetime.timezone.utc)
    # A file system's clock may lag, and the next commit must be later than that.
    time.sleep(0.02)
    for target in targets:
        table.alter.add_constraint({"always": "1 = 1"})
        table.delete()
        table.restore(target)
        expect("the writer version that a restore leaves", table.protocol().min_writer_version, 3)
        table.delete()
        table.restore(target, protocol_downgrade_allowed=True)
        expect("the protocol that a restore may go back to", table.protocol(), protocol)
    table.delete()
    os.remove(files[0])
    for target in targets:
        expect_refusal("a restore of a missing file", functools.partial(table.restore, target))
        table.restore(target, ignore_missing_files=True)
        table.delete()


def _drop_constraint(folder: Path) -> None:
    alter = DeltaTable(folder).alter
    expect_refusal("dropping a constraint that is not there", lambda: alter.drop_constraint("absent"))
    alter.drop_constraint("absent", raise_if_not_exists=False)


def _set_properties(folder: Path) -> None:
    table = DeltaTable(folder)
    expect_refusal("an unknown property", lambda: table.alter.set_table_properties(_UNKNOWN_PROPERTY))
    features = [deltalake.TableFeatures.ChangeDataFeed, deltalake.TableFeatures.TimestampWithoutTimezone]
    if table.protocol().min_writer_version < 7:
        expect_refusal("a feature that needs a newer protocol", lambda: table.alter.add_feature(features))
    table.alter.add_feature(features, allow_protocol_versions_increase=True)
    wanted = {"changeDataFeed", "timestampNtz"}
    expect("the features that are added", wanted.intersection(logged(folder, "protocol")[-1]["writerFeatures"]), wanted)


def _changes(folder: Path) -> None:
    table = DeltaTable(folder)
    if table.metadata().configuration.get("delta.enableChangeDataFeed") == "true":
        beyond = functools.partial(table.load_cdf, table.version() + 2)
        expect_refusal("a feed that starts after the latest version", lambda: beyond().read_all())
        expect("the rows of a feed that may be out of range", len(beyond(allow_out_of_range=True).read_all()), 0)


def _convert(folder: Path) -> None:
    import pyarrow.parquet as pq  # It is slow to import, and seldom needed.

    def converted(partition: str, **more: Any) -> Path:
        place = Path(tempfile.mkdtemp(dir=folder))
        (place / partition).mkdir(exist_ok=True)
        pq.write_table(pa.table({"k": [1]}), place / partition / "part.parquet")
        deltalake.convert_to_deltalake(place, **more)
        return place

    properties = {"delta.appendOnly": "true", "delta.checkpointInterval": "1"}
    hooks = deltalake.PostCommitHookProperties(create_checkpoint=False)
    place = converted("", configuration=properties, post_commithook_properties=hooks)
    expect("the properties of a converted table", logged(place, "metaData")[-1]["configuration"], properties)
    expect("the checkpoints of a conversion", list(place.glob("_delta_log/*.checkpoint*")), [])
    expect_refusal("a second conversion", lambda: deltalake.convert_to_deltalake(place))
    by = deltalake.Schema([deltalake.Field("p", "string")])

    def partitions(partition: str, strategy: str | None) -> Any:
        return logged(converted(partition, partition_by=by, partition_strategy=strategy), "add")[0]["partitionValues"]

    expect_unless_refused("the partitions with no strategy", lambda: partitions("p=a", None), {"p": "a"})
    if release.VERSION >= (1, 7):
        expect("the partitions of plain directories", partitions("a", "directory"), {"p": "a"})


BY_REQUEST: dict[str, list[Callable[[Path], None]]] = {
    "create": [_create, _first_write, option_trials.of_storage],
    "append": [_append, _untyped_nulls, option_trials.of_writer_guards, option_trials.of_writer],
    "update": [_update, _new_values],
    "merge": [_merge],
    "optimize": [option_trials.of_memory, option_trials.of_target_size],
    "vacuum": [_vacuum],
    "checkpoint": [_repair],
    "restore": [_restore],
    "drop-constraint": [_drop_constraint],
    "set-properties": [_set_properties],
    "convert": [_convert],
    "changes": [_changes],
    "read": [read_trials.of_listings, read_trials.of_engines, read_trials.of_queries, read_trials.of_file_system],
}
