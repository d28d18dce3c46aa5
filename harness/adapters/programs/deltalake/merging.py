"""A MERGE, built clause by clause."""

from typing import Any

import options
from deltacheck_adapter import Json
from deltacheck_adapter.datafusion import assignments, sql
from deltalake import DeltaTable
from deltalake.table import TableMerger

_ALIASES: dict[str, dict[str, str]] = {
    "letters": {"s": "s", "t": "t"},
    "words": {"s": "source", "t": "target"},
    "source-only": {"s": "s"},
    "target-only": {"t": "t"},
}


def merge(table: DeltaTable, source: Any, request: Json, more: Json) -> Json:
    """Returns the package's metrics."""
    aliases = _ALIASES[request["form"].get("aliases", "letters")]
    on, clauses = _aliased([request["on"], request["clauses"]], aliases)
    more |= options.given(source_alias=aliases.get("s"), target_alias=aliases.get("t"))
    merger = options.commit(request, table.merge, source, sql(on), **more)
    given = [column["name"] for column in request["source"]["columns"]]
    for clause in clauses:
        condition = options.given(predicate=sql(clause["condition"]))
        copied = _copied(clause, aliases["s"]) if "s" in aliases and request["form"].get("star") == "except" else None
        if copied:
            star = _method(merger, {**clause, "then": "set-all"})
            merger = star(**condition, except_cols=[name for name in given if name not in copied])
        else:
            updates = [assignments(clause["assignments"])] if clause["then"] == "set" else []
            merger = _method(merger, clause)(*updates, **condition)
    metrics: Json = merger.execute()
    return metrics


def _method(merger: TableMerger, clause: Json) -> Any:
    verb = "delete" if clause["then"] == "delete" else "insert" if clause["when"] == "not-matched" else "update"
    return getattr(merger, f"when_{clause['when'].replace('-', '_')}_{verb}{'_all' * (clause['then'] == 'set-all')}")


def _copied(clause: Json, source: str) -> list[str] | None:
    """The columns that a clause sets, if it takes each from the source's column of that name."""
    if clause["then"] != "set" or clause["when"] == "not-matched-by-source":
        return None
    trees = {each["column"]: each["value"]["tree"] for each in clause["assignments"]}
    is_copy = all(
        (tree["op"], tree.get("side"), tree.get("name")) == ("column", source, name) for name, tree in trees.items()
    )
    return list(trees) if is_copy else None


def _aliased(part: Any, aliases: dict[str, str]) -> Any:
    if isinstance(part, list):
        return [_aliased(each, aliases) for each in part]
    if isinstance(part, dict):
        return {key: aliases.get(each) if key == "side" else _aliased(each, aliases) for key, each in part.items()}
    return part
