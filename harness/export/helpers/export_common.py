"""The functions from which an exported script takes those that it uses. Each import has a line of its own."""

import json
import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from datetime import date
from datetime import datetime
from datetime import timedelta
from datetime import timezone
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq


def schema_json(columns: list[Any]) -> dict[str, Any]:
    """A column is a name, a type as Delta spells it, and perhaps more of its field."""
    plain = {"nullable": True, "metadata": {}}
    fields = [{"name": name, "type": kind, **plain, **dict(*more)} for name, kind, *more in columns]
    return {"type": "struct", "fields": fields}


def arrow_type(kind: Any) -> Any:
    if isinstance(kind, str):
        if kind.startswith("decimal"):
            return pa.decimal128(*map(int, re.findall(r"\d+", kind)))
        if kind.startswith("timestamp"):
            return pa.timestamp("us", "UTC" if kind == "timestamp" else None)
        names = {"byte": "i1", "short": "i2", "integer": "i4", "long": "i8", "date": "date32", "void": "null"}
        return pa.type_for_alias(names.get(kind, kind))
    if kind["type"] == "array":
        return pa.list_(pa.field("element", arrow_type(kind["elementType"]), kind["containsNull"]))
    if kind["type"] == "map":
        value = pa.field("value", arrow_type(kind["valueType"]), kind["valueContainsNull"])
        return pa.map_(arrow_type(kind["keyType"]), value)
    return pa.struct([pa.field(each["name"], arrow_type(each["type"]), each["nullable"]) for each in kind["fields"]])


def batch(columns: list[Any], rows: list[Any]) -> Any:
    schema = pa.schema(list(arrow_type(schema_json(columns))))
    arrays = [pa.array([row[place] for row in rows], field.type) for place, field in enumerate(schema)]
    return pa.Table.from_arrays(arrays, schema=schema)


def shown(value: Any) -> str:
    """Text that is equal just for equal values: NaN is NaN, and fields and the keys of a map have no order."""
    if isinstance(value, dict):
        return "{" + ", ".join(sorted(f"{name}: {shown(part)}" for name, part in value.items())) + "}"
    if isinstance(value, (list, tuple)):
        parts = [shown(part) for part in value]
        return "[" + ", ".join(sorted(parts) if value and isinstance(value[0], tuple) else parts) + "]"
    return str(value) if isinstance(value, (date, Decimal)) else repr(value)


def expect_rows(got: Any, columns: list[Any], *choices: list[Any]) -> bool:
    """Any of the choices is right. Returns whether it is the first."""
    # A way to read that this release lacks, or lacks for this table.
    if got is NotImplemented:
        return True
    right = [sorted(map(shown, batch(columns, rows).to_pylist())) for rows in choices]
    rows = sorted(map(shown, got))
    assert rows in right, f"\nexpected {' or '.join(map(str, right)) or 'an error'}\ngot      {rows}"
    return rows == right[0]


def expect_schema(got: Any, columns: list[Any]) -> None:
    def bare(schema: Any) -> Any:
        return json.loads(json.dumps(schema), object_hook=lambda part: {**part, "metadata": None})

    assert bare(got) == bare(schema_json(columns)), f"\nexpected the columns {columns}\ngot {got['fields']}"


def expect_changes(got: list[Any], columns: list[Any], *rows: list[Any]) -> None:
    """The rows that go and that come, on balance, and then the old and the new images of the updated ones."""
    go, come, old, new = (Counter(map(shown, batch(columns, each).to_pylist())) for each in rows)
    deletes, inserts, before, after = (
        Counter(shown({name: row[name] for name, *_ in columns}) for row in got if row["_change_type"] == kind)
        for kind in ("delete", "insert", "update_preimage", "update_postimage")
    )
    went, came = deletes + before, inserts + after
    assert (went - came, came - went) == (go, come), f"\nexpected {go} to go and {come} to come\ngot {got}"
    assert not old - before + (new - after), f"\nexpected the images {old} and {new}\ngot {got}"


def commit_file(path: str, version: int) -> Path:
    return Path(path, "_delta_log", f"{version:020}.json")


def latest_version(path: str) -> int:
    # So that the next commit has a later time.
    time.sleep(0.02)
    return max(int(file.stem) for file in Path(path, "_delta_log").glob("*.json") if file.stem.isdigit())


def is_at(path: str, version: int) -> bool:
    return latest_version(path) == version


def commit_millis(path: str, version: int) -> int:
    own = re.search(r'"inCommitTimestamp":\s*(\d+)', commit_file(path, version).read_text("utf-8"))
    return int(own[1]) if own else commit_file(path, version).stat().st_mtime_ns // 10**6


def moment(millis: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=timezone.utc) + timedelta(milliseconds=millis)


def age(path: str, hours: int) -> None:
    """Lets time pass, by making each file, and each time in a commit, that much older."""
    times = r'("(?:timestamp|inCommitTimestamp|deletionTimestamp|modificationTime|lastUpdated)":\s*)(\d+)'
    for file in Path(path).rglob("*"):
        older = file.stat().st_mtime_ns - hours * 3600 * 10**9
        if file.suffix == ".crc":
            file.unlink()
            continue
        if file.suffix == ".json" and file.stem.isdigit():
            text = re.sub(times, lambda at: f"{at[1]}{int(at[2]) - hours * 3600_000}", file.read_text("utf-8"))
            file.write_text(text, "utf-8")
        os.utime(file, ns=(older, older))


def expect_true_log(path: str) -> None:
    """What the latest commit says about each file that it adds is so."""
    actions = map(json.loads, commit_file(path, latest_version(path)).read_bytes().splitlines())
    for add in (action["add"] for action in actions if "add" in action):
        assert not re.search(r'[ "<>\\^`{|}]|%(?![0-9A-Fa-f]{2})', add["path"]), f"{add['path']} is no URI"
        file = Path(path, unquote(add["path"]))
        assert add["size"] == file.stat().st_size, f"the size of {file.name} is not {add['size']}"
        rows = pq.ParquetFile(file).read()
        stats = json.loads(add.get("stats") or "{}", parse_float=Decimal)
        assert stats.get("numRecords", len(rows)) == len(rows), f"{file.name} has {len(rows)} rows: {stats}"
        if not add.get("deletionVector"):
            expect_true_statistics(rows, *(stats.get(key) or {} for key in ("nullCount", "minValues", "maxValues")))


def expect_true_statistics(rows: Any, nulls: Any, least: Any, most: Any) -> None:
    for name, column in zip(rows.column_names, rows.columns):
        count, low, high = (each.get(name) for each in (nulls, least, most))
        if pa.types.is_struct(column.type):
            fields = pa.table(column.flatten(), [field.name for field in column.type])
            expect_true_statistics(fields, count or {}, low or {}, high or {})
            continue
        assert count in (None, column.null_count), f"{name} has {column.null_count} NULLs, not {count}"
        for value in (each for each in column.to_pylist() if repr(each) not in ("None", "nan")):
            below, above = (None if bound is None else like(bound, column.type) for bound in (low, high))
            # A maximum may be cut to milliseconds, or to the start of a string.
            cut = value.replace(microsecond=value.microsecond // 1000 * 1000) if isinstance(value, datetime) else value
            cut = value[: len(above)] if isinstance(value, str) and above else cut
            assert below is None or below <= value, f"{name} holds {value!r}, below its minimum {low!r}"
            assert above is None or cut <= above, f"{name} holds {value!r}, above its maximum {high!r}"


def like(bound: Any, kind: Any) -> Any:
    """A bound from the statistics, as a value of its column's type."""
    if pa.types.is_floating(kind):
        return pa.scalar(float(bound), kind).as_py()
    if pa.types.is_timestamp(kind):
        naive = pa.scalar(re.sub(r"Z$|\+00:00$", "", bound)).cast(pa.timestamp("us")).as_py()
        return naive.replace(tzinfo=timezone.utc if kind.tz else None)
    if pa.types.is_date(kind):
        return date.fromisoformat(bound)
    return Decimal(bound) if pa.types.is_decimal(kind) else bound.encode() if pa.types.is_binary(kind) else bound


def is_a_wrong_call(error: BaseException) -> bool:
    """Such as one that this release does not have. It says nothing about the bug."""
    return isinstance(error, (AttributeError, NameError)) or "unexpected keyword argument" in str(error)


def fails(call: Callable[[], Any], only: type[Exception] = Exception) -> bool:
    try:
        return call() is NotImplemented
    except only as error:
        if is_a_wrong_call(error) or "panicked" in str(error):
            raise
        return True


def main(case: Callable[[str], None]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        try:
            case(folder)
        except (AssertionError, KeyboardInterrupt):
            raise
        # A panic in Rust is no Exception.
        except BaseException as error:
            if is_a_wrong_call(error):
                raise
            raise AssertionError(f"a valid step fails: {error}") from error
    print("It passes.")
