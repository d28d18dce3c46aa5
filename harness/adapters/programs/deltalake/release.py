"""What the installed release of the package can do."""

import inspect
import re
from collections.abc import Callable
from typing import Any

import deltalake
import pyarrow as pa
from deltacheck_adapter import Json
from deltalake import DeltaTable
from deltalake.table import TableAlterer

VERSION = tuple(map(int, re.findall(r"\d+", deltalake.__version__)[:2]))
_ALWAYS = [
    "create",
    "append",
    "overwrite",
    "replace-where",
    "delete",
    "update",
    "merge",
    "merge-by-source",
    "optimize",
    "z-order",
    "vacuum-lite",
    "checkpoint",
    "clean-log",
    "restore",
    "time-travel",
    "timestamp-travel",
    "change-feed",
    "history",
    "old-snapshots",
    "timestamp-ntz",
    "nested-types",
    "any-name",
    "schema-evolution",
    "schema-replacement",
    "set-properties",
    "check-constraints",
    "invariants",
    "drop-constraint",
    "change-data",
    "write-serializable",
    "target-file-size",
    "clock",
    "foreign-files",
    "convert",
]
# The table features that a read may fail on, each with the release from which DataFusion's may not.
_READ_SINCE = {
    "deletionVectors": (1, 5),
    "columnMapping": (1, 7),
    "v2Checkpoint": (1, 7),
    "vacuumProtocolCheck": (1, 7),
    "variantType": (1, 7),
    "typeWidening": None,
}

HAS_DATAFUSION = hasattr(deltalake, "QueryBuilder")


def takes(function: Callable[..., Any], parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters


def arrow_schema(schema: deltalake.Schema) -> pa.Schema:
    return schema.to_pyarrow() if hasattr(schema, "to_pyarrow") else pa.schema(schema.to_arrow())


def hello() -> Json:
    by_release = {
        # One way to read declares one order of floats, and DML's is not pyarrow's.
        "filtered-read": HAS_DATAFUSION,
        "vacuum-full": takes(DeltaTable.vacuum, "full"),
        "vacuum-keep": takes(DeltaTable.vacuum, "keep_versions"),
        "transactions": hasattr(deltalake, "Transaction"),
        "merge-schema-evolution": takes(DeltaTable.merge, "merge_schema"),
        "add-columns": hasattr(TableAlterer, "add_columns"),
        "drop-not-null": hasattr(TableAlterer, "drop_column_not_null"),
        # No signature tells of these.
        "generated-columns": VERSION >= (1, 0),
        "common-functions": VERSION >= (1, 0),
        "replace-table": VERSION >= (1, 0),
        "races": VERSION >= (1, 0),
        "deletion-vectors": VERSION >= (1, 5),
        "column-mapping": VERSION >= (1, 7),
    }
    pyarrow = {
        "name": "pyarrow",
        "capabilities": ["time-travel", "filtered-read"],
        "float_order": {"nan_unordered": True},
        "refuses": list(_READ_SINCE),
    }
    return {
        "name": "deltalake",
        "version": deltalake.__version__,
        "capabilities": _ALWAYS + [name for name, has in by_release.items() if has],
        "refuses": [name for name, since in _READ_SINCE.items() if since is None or VERSION < since],
        "other_read_paths": [pyarrow],
    }
