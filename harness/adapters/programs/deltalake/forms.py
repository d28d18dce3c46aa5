"""The forms in which the installed release can be called. `docs/forms.md` says what each does."""

import functools

import deltalake
import pyarrow as pa
import trials
from deltacheck_adapter import Json
from deltacheck_adapter.forms import WITH_ROWS, WRITES, has_type, installed, option
from deltalake import DeltaTable
from deltalake.table import TableAlterer, TableMerger
from release import HAS_DATAFUSION, VERSION, takes

_WRITES_FILES = (*WITH_ROWS, "delete", "update", "optimize")
_ALTERS = ("add-columns", "drop-not-null", "add-constraint", "drop-constraint", "set-properties")
_COMMITS = (*_WRITES_FILES, *_ALTERS, "restore")
_READS = ("select", "changes", "history")
_OPENS = (*_COMMITS, *_READS, "vacuum", "checkpoint", "clean-log")
_TIMESTAMPS = has_type("timestamp", "timestamp_ntz")
_HAS_ROWS = ["!no-rows"]
_AFRESH = ["!writer"]
_FOLDERS = option("folder", ["my tables", "100%", "a%20b", "таблица", "a=b+c"], ["create"], 20)
_OTHER_OPERATORS = ["null", "not", "null-safe", "arithmetic", "is-null", "between", "cast", "coalesce", "case", "field"]
_PLAIN_FILTER = ["!" + "|".join(f"filter:{name}" for name in _OTHER_OPERATORS), "!constant-first"]
_IS_1 = VERSION >= (1, 0)


def _of_rows() -> list[tuple[bool, Json]]:
    frames = installed("pandas", "polars")
    frames += ["pandas-arrow"] * ("pandas" in frames)
    has_views = _IS_1 and hasattr(pa, "decimal64")
    text, binary, lists = has_type("string"), has_type("binary"), has_type("array")
    return [
        (True, option("batches", ["several", "many", "with-empty"], WITH_ROWS, 50)),
        (True, option("rows", ["stream", "batch"], WITH_ROWS, 16)),
        (_IS_1, option("rows", ["list"], WRITES, 6)),
        (_IS_1 and bool(frames), option("rows", frames, WITH_ROWS, 24)),
        (VERSION >= (1, 1), option("rows", ["query"], WITH_ROWS, 4, step=_HAS_ROWS)),
        (True, option("strings", ["large"], WITH_ROWS, 10, column=text)),
        (has_views, option("strings", ["view", "dictionary", "categorical"], WITH_ROWS, 30, column=text)),
        (has_views, option("strings", ["extension"], WITH_ROWS, 2, column=text, may_refuse=True)),
        (has_views, option("bytes", ["large", "view", "fixed"], WITH_ROWS, 30, column=binary)),
        (_IS_1, option("lists", ["large", "fixed", "item"], WITH_ROWS, 60, column=lists)),
        (has_views, option("lists", ["view"], WITH_ROWS, 10, column=lists, may_refuse=True)),
        (
            _IS_1,
            option("integers", ["unsigned"], WITH_ROWS, 6, column=has_type("tinyint", "smallint", "int", "bigint")),
        ),
        (_IS_1, option("integers", ["dictionary"], WITH_ROWS, 3, column=has_type("int", "bigint"), may_refuse=True)),
        (has_views, option("decimals", ["64", "256"], WITH_ROWS, column=has_type("decimal"), may_refuse=True)),
        (_IS_1, option("dates", ["64"], WITH_ROWS, column=has_type("date"))),
        (True, option("time_unit", ["ns", "ms", "s"], WITH_ROWS, 50, column=_TIMESTAMPS)),
        (True, option("time_zone", ["Asia/Tokyo", "-03:30"], WITH_ROWS, 50, column=has_type("timestamp"))),
        (_IS_1, option("nulls", ["untyped"], WRITES, 15, column=["given:null", "!given:value"])),
        (True, option("fields", ["required", "annotated"], WITH_ROWS, 10)),
        (_IS_1, option("buffers", ["sliced", "unaligned"], WITH_ROWS, 12, step=_HAS_ROWS)),
    ]


def _of_writes() -> list[tuple[bool, Json]]:
    has_columns = hasattr(deltalake, "ColumnProperties")
    has_commits = takes(DeltaTable.delete, "commit_properties")
    creates = ["create", "convert"]
    # In old releases these take no options for their commit.
    commits = [*_COMMITS, *[*creates, "vacuum", "checkpoint"] * takes(DeltaTable.create, "commit_properties")]
    return [
        (True, option("create", ["first-write"], ["create"], 60, step=["!own-property"])),
        (_IS_1, option("schema", ["arrow"], ["create"], 10)),
        (True, option("mode", ["error", "ignore"], ["append", *creates], 12, step=_AFRESH)),
        (True, option("partition_by", ["repeated"], WRITES, 40, step=["partitioned"])),
        (True, option("repartition", ["first", "last", "none"], ["overwrite"], 80, step=["replace-schema", *_AFRESH])),
        (_IS_1, option("files", ["own"], ["append", "overwrite"], 20, step=["!partitioned", *_HAS_ROWS])),
        (_IS_1, option("threads", ["shared-handle"], WRITES, 3)),
        (True, option("name", ["sales é"], creates, 10)),
        (True, option("description", ["What was sold, and when."], creates, 10)),
        (hasattr(TableAlterer, "set_table_name"), option("name", ["renamed"], ["set-properties"], 15)),
        (hasattr(TableAlterer, "set_table_description"), option("description", ["Anew."], ["set-properties"], 15)),
        (_IS_1, option("also", ["comment", "feature"], ["set-properties"], 20)),
        (True, option("also", ["repair"], ["checkpoint"], 10)),
        (hasattr(DeltaTable, "compact_logs"), option("also", ["compact-log"], ["checkpoint"], 30)),
        (hasattr(DeltaTable, "generate"), option("also", ["manifest"], ["checkpoint"], 10)),
        (takes(deltalake.convert_to_deltalake, "collect_stats"), option("statistics", ["off"], ["convert"])),
        (True, option("codec", ["gzip", "zstd", "lz4-raw", "uncompressed"], _WRITES_FILES, 22)),
        (True, option("row_group", ["1", "2"], _WRITES_FILES, 14, step=["!large"])),
        (True, option("row_group", ["1000"], _WRITES_FILES, 40, step=["large"])),
        (True, option("pages", ["small"], _WRITES_FILES, 3)),
        (takes(deltalake.WriterProperties, "writer_version"), option("pages", ["v2"], _WRITES_FILES, 3)),
        (has_columns and takes(deltalake.ColumnProperties, "encoding"), option("pages", ["plain"], _WRITES_FILES, 3)),
        (has_columns, option("dictionary", ["off"], _WRITES_FILES, 3)),
        (has_columns, option("bloom_filter", ["on"], _WRITES_FILES, 3)),
        (_IS_1, option("statistics", ["short", "off"], _WRITES_FILES, 6)),
        (_IS_1, option("target_size", ["1"], WRITES, 6, step=["!large"])),
        (_IS_1, option("target_size", ["20000"], WRITES, 40, step=["large"])),
        (True, option("target_size", ["1"], ["optimize"], 20, step=["!z-order"])),
        (has_commits, option("note", ["nightly load"], commits, 10)),
        (has_commits, option("retries", ["0", "1"], _COMMITS, 3, step=_AFRESH)),
        (has_commits, option("hooks", ["off"], commits, 3)),
        (has_commits, option("hooks", ["off"], _COMMITS, 40, step=["checkpoint-due"])),
        (True, option("checks", ["relaxed"], ["update", "merge", "restore", "drop-constraint"])),
        (True, option("assignments", ["values"], ["update"], 80, step=["literal:value"], column=["assigned"])),
        (takes(DeltaTable.merge, "streamed_exec"), option("source", ["collected"], ["merge"], 40)),
        (True, option("aliases", ["words"], ["merge"], 15)),
        (takes(TableMerger.when_matched_update_all, "except_cols"), option("star", ["except"], ["merge"], 50)),
        (takes(DeltaTable.merge, "max_spill_size"), option("memory", ["limited"], ["merge", "optimize"], 6)),
        (True, option("tasks", ["1", "4"], ["optimize"])),
        (True, option("commits", ["each"], ["optimize"], step=["partitioned", *_AFRESH])),
    ]


def _of_reads() -> list[tuple[bool, Json]]:
    has_scan, select = hasattr(DeltaTable, "scan"), ["select"]
    has_vectors = ["property:delta.enableDeletionVectors=true", "!filter"]
    return [
        (has_scan, option("via", ["scan"], select, 40)),
        (has_scan, option("via", ["table", *installed("pandas")], select, 20)),
        (has_scan, option("via", ["tuples"], select, 20, step=["filter"])),
        (HAS_DATAFUSION and takes(deltalake.QueryBuilder, "session_config"), option("via", ["parallel"], select)),
        (HAS_DATAFUSION, option("limit", ["1", "2", "0"], select, 15)),
        (HAS_DATAFUSION, option("answer", ["count", "bounds"], select, 30)),
        (True, option("answer", ["files"], select, 20, step=_PLAIN_FILTER)),
        (hasattr(DeltaTable, "count"), option("answer", ["estimate"], select, 8, step=["!filter"])),
        (
            hasattr(DeltaTable, "partitions"),
            option("answer", ["partitions"], select, 25, step=["partitioned", *_PLAIN_FILTER]),
        ),
        (hasattr(DeltaTable, "deletion_vectors"), option("answer", ["deleted"], select, 20, step=has_vectors)),
        (takes(DeltaTable.load_cdf, "allow_out_of_range"), option("checks", ["relaxed"], ["changes"])),
        (True, option("limit", ["1", "2", "0", "100"], ["history"], 60)),
        (takes(DeltaTable.load_cdf, "predicate"), option("via", ["halves", "columns"], ["changes"], 30)),
    ]


def _of_surroundings() -> list[tuple[bool, Json]]:
    addresses = ["path", "pathlib", "url", "slash", "relative"]
    return [
        (True, option("address", addresses, (*_OPENS, "create", "convert"), 12, step=_AFRESH)),
        (True, option("address", ["path"], WRITES, 20, step=_AFRESH)),
        (True, option("handle", ["last", "first"], _OPENS, 30, step=_AFRESH)),
        (True, _FOLDERS),
        (True, option("local_zone", ["Asia/Kolkata", "America/St_Johns"], _OPENS, 4)),
        (True, option("time", ["text", "zoned"], ["select", "restore", "changes"], 60, step=["by-time"])),
        (VERSION >= (1, 7), option("time", ["naive"], ["select", "restore"], 30, step=["by-time"])),
    ]


def _of_scenarios() -> list[tuple[bool, Json]]:
    """These tell something only in a step that is written for them, so they are never drawn."""
    commits = [*_COMMITS, "create", "convert", "vacuum"]
    is_recent, is_1_7 = VERSION >= (1, 6), VERSION >= (1, 7)
    undrawn = functools.partial(option, weight=0)
    return [
        (True, undrawn("probes", ["off"], ["create"])),
        (_IS_1, undrawn("upkeep", ["complete"], ["vacuum", "optimize", "checkpoint", "clean-log"])),
        (_IS_1, undrawn("hooks", ["no-checkpoint", "no-cleanup", "cleanup", "default"], commits)),
        (_IS_1, undrawn("arguments", ["positional"], commits)),
        (_IS_1, undrawn("commits", ["one"], ["optimize"])),
        (True, undrawn("codec", ["snappy", "brotli", "lz4"], _WRITES_FILES)),
        (True, undrawn("level", ["least", "most"], _WRITES_FILES)),
        (True, undrawn("pages", ["few-rows", "few-bytes"], _WRITES_FILES)),
        (_IS_1, undrawn("statistics", ["on"], ["convert"])),
        (True, undrawn("via", ["pruned"], ["select"])),
        (_IS_1, undrawn("files", ["own"], ["replace-where"])),
        (_IS_1, undrawn("aliases", ["source-only", "target-only"], ["merge"])),
        (_IS_1, undrawn("transactions", ["several"], WITH_ROWS)),
        (is_recent, undrawn("constraints", ["several"], ["add-constraint"])),
        (True, undrawn("time", ["zoned"], ["update"])),
        (is_1_7, undrawn("time", ["naive"], ["update"])),
        (is_1_7, undrawn("filters", ["typed"], ["optimize"])),
        (is_1_7, undrawn("filters", ["terse", "sql", "deprecated"], ["select"])),
        (is_recent, undrawn("also", ["describe"], ["select"])),
        (is_recent, undrawn("also", ["old-handle"], ["history"])),
        (is_recent, undrawn("guards", ["tried"], ["select" if op == "read" else op for op in trials.BY_REQUEST])),
    ]


def declared() -> list[Json]:
    every = _of_rows() + _of_writes() + _of_reads() + _of_surroundings() + _of_scenarios()
    return [entry for has, entry in every if has]


def declared_for_pyarrow() -> list[Json]:
    return [
        option("via", ["table", "large", "options", *installed("pandas")], ["select"], 30),
        option("via", ["tuples", "pruned"], ["select"], 40, step=["filter"]),
        option("filters", ["deprecated"], ["select"], 0),
        option("filesystem", ["local"], ["select"]),
        _FOLDERS,
        option("handle", ["last", "first"], ["select"], step=_AFRESH),
    ]
