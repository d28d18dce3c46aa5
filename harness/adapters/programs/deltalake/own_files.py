"""Committing Parquet files that pyarrow has written."""

import json
import time
import uuid
from pathlib import Path
from typing import Any

import pyarrow as pa
from as_values import Term, partition_filters
from deltacheck_adapter import Json, Skip

# Options that are checked, and that only the package's own writer follows.
_OF_ITS_WRITER = {
    "bloom_filter", "codec", "dictionary", "mode", "pages", "repartition", "row_group", "statistics", "target_size",
}  # fmt: skip


def are_wanted(form: Json, rows: pa.Table, schema: pa.Schema, partitions: list[str]) -> bool:
    """Only where the columns have no rule that the writer of a file would have to keep."""
    if form.get("files") != "own" or not _OF_ITS_WRITER.isdisjoint(form) or not rows.schema.equals(schema):
        return False
    has_no_rule = all(field.nullable and not field.metadata for field in schema)
    return has_no_rule and all(_has_one_spelling(value) for name in partitions for value in rows[name].to_pylist())


def _has_one_spelling(value: Any) -> bool:
    return value is None or (type(value) in (int, str) and value != "")


def write(folder: str, rows: pa.Table, partitions: list[str]) -> list[Any]:
    """Returns the actions to commit."""
    import pyarrow.parquet as pq  # It is slow to import, and seldom needed.
    from deltalake.transaction import AddAction  # Old releases lack it.

    places: dict[tuple[str | None, ...], list[int]] = {}
    for place, key in enumerate(zip(*(rows[name].cast(pa.string()).to_pylist() for name in partitions))):
        places.setdefault(key, []).append(place)
    parts = {key: rows.take(own).drop_columns(partitions) for key, own in places.items()} if partitions else {(): rows}
    actions = []
    for key, part in parts.items():
        path = Path(folder, f"{uuid.uuid4()}.parquet")
        pq.write_table(part, path, store_schema=False)
        values, statistics = dict(zip(partitions, key)), json.dumps({"numRecords": len(part)})
        actions.append(AddAction(path.name, path.stat().st_size, values, int(time.time() * 1000), True, statistics))
    return actions


def replaced(condition: Json, rows: pa.Table, partitions: list[str]) -> list[Term]:
    """The filter of a replaceWhere. The package takes its caller's word that the new rows meet it."""
    terms = partition_filters(condition["tree"])
    for name, op, value in terms:
        if name not in partitions or op != "=" or set(rows[name].cast(pa.string()).to_pylist()) != {value}:
            raise Skip("files of one's own replace only the one partition that they are of")
    return terms
