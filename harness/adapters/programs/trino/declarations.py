"""What Trino's connector for Delta does, and what its SQL has no way to say."""

from deltacheck_adapter import Json

# The table properties that it can set, with its own names for them.
PROPERTIES = {
    "delta.checkpointInterval": "checkpoint_interval",
    "delta.columnMapping.mode": "column_mapping_mode",
    "delta.enableChangeDataFeed": "change_data_feed_enabled",
    "delta.enableDeletionVectors": "deletion_vectors_enabled",
}

_READS = ["time-travel", "timestamp-travel", "filtered-read", "change-feed", "history"]
_WRITES = [
    "create", "append", "delete", "update", "merge", "optimize", "vacuum-full", "change-data", "write-serializable",
    "repeated-assignment", "timestamp-ntz", "nested-types", "any-name", "add-columns", "rename-column", "drop-column",
    "drop-not-null", "set-properties", "column-mapping", "mapped-maintenance", "check-constraints", "invariants",
    "deletion-vectors", "clock", "foreign-files", "replace-table", "races",
]  # fmt: skip

_DEFINES = "create|replace-table"
_TIMESTAMP = "type:timestamp|contains:timestamp"
_FEED, _VECTORS = "delta.enableChangeDataFeed=true", "delta.enableDeletionVectors=true"
_LIMITS: list[tuple[str, list[str], list[str]]] = [
    ("declare a name with a capital", [_DEFINES], ["name:upper"]),
    ("declare a name with a capital", ["add-columns|rename-column"], ["name:upper", "added|renamed"]),
    ("declare a field NOT NULL", [_DEFINES], ["field-not-null"]),
    ("declare an invariant", [_DEFINES], ["rule:invariant"]),
    ("add a constraint", ["add-constraint"], []),
    ("add several columns at once", ["add-columns", "several-columns"], []),
    ("write the microseconds of a TIMESTAMP", ["append|update|merge"], [_TIMESTAMP, "given:sub-millisecond"]),
    ("filter by the microseconds of a TIMESTAMP", ["select"], [_TIMESTAMP, "filtered", "holds:sub-millisecond"]),
    ("start the change feed at a time", ["changes", "by-time"], []),
    ("make a dry run", ["vacuum", "dry-run"], []),
    # It refuses each of these as not supported.
    ("vacuum a table with deletion vectors", ["vacuum", f"property:{_VECTORS}|had:{_VECTORS}"], []),
    ("rename a column while the change feed is on", ["rename-column", f"property:{_FEED}"], []),
    ("replace a table that has the change feed", ["replace-table", f"property:{_FEED}|had:{_FEED}|sets:{_FEED}"], []),
]

_ON_ANY_STORE: Json = {
    "float_order": {"nan_unordered": True},
    "costly_reads": True,
    "stores": ["s3", "s3a", "hdfs"],
    "losses": ["microseconds-rounded"],
    # It reads a VARIANT, but only as JSON text.
    "refuses": ["variantType", "variantType-preview"],
    "limits": {
        "properties": list(PROPERTIES),
        "later_properties": ["delta.enableChangeDataFeed"],
        "steps": [{"cannot": what, "when": {"step": step, "column": column}} for what, step, column in _LIMITS],
    },
}


def declarations(store: str | None) -> Json:
    """Trino has no way to commit on HDFS, and refuses each write there."""
    return {"capabilities": _READS if store == "hdfs" else _READS + _WRITES, **_ON_ANY_STORE}
