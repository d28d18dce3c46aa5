"""Calls that no statement of a case stands for. The option `also` adds one to a step."""

from pathlib import Path

import deltalake
import options
import pyarrow as pa
from deltacheck_adapter import Json
from deltalake import DeltaTable
from deltalake.exceptions import DeltaError
from promises import expect, logged

_COMMENT = {"comment": "The first.", "unit": "none"}


def before_checkpoint(table: DeltaTable, request: Json) -> None:
    match request["form"].get("also"):
        case "repair":
            options.commit(request, table.repair)
        case "manifest":
            _generate(table, request["table"])
        case "compact-log" if (count := len(list(table.history(3)))) > 1 and request["writer"] is None:
            first, last = table.version() - count + 1, table.version()
            table.compact_logs(first, last)
            file = Path(request["table"], "_delta_log", f"{first:020}.{last:020}.compacted.json")
            expect("whether the range has its compacted log", file.exists(), True)


def _generate(table: DeltaTable, folder: str) -> None:
    try:
        table.generate()
    except DeltaError:
        # A manifest lists whole files, so Delta Spark too refuses one while a file has a deletion vector.
        if hasattr(table, "deletion_vectors") and pa.table(table.deletion_vectors()).num_rows:
            return
        raise
    lists = Path(folder, "_symlink_format_manifest").rglob("manifest")
    expect("whether a manifest is written", any(lists) or not table.file_uris(), True)


def after_properties(table: DeltaTable, request: Json) -> None:
    form, alter = request["form"], table.alter
    if "name" in form:
        options.commit(request, alter.set_table_name, form["name"])
    if "description" in form:
        options.commit(request, alter.set_table_description, form["description"])
    if form.get("also") == "comment":
        options.commit(request, alter.set_column_metadata, table.schema().fields[0].name, _COMMENT)
        stored = deltalake.Schema.from_json(logged(request["table"], "metaData")[-1]["schemaString"]).fields[0].metadata
        expect("the column's metadata", {key: stored.get(key) for key in _COMMENT}, _COMMENT)
    if form.get("also") == "feature":
        feature = deltalake.TableFeatures.AppendOnly
        options.commit(request, alter.add_feature, feature, allow_protocol_versions_increase=True)
        features = logged(request["table"], "protocol")[-1].get("writerFeatures") or []
        expect("whether the protocol has the feature", "appendOnly" in features, True)
