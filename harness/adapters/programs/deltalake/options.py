"""The arguments that a form adds to a write."""

import datetime
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import deltalake

_PAGES: dict[str, dict[str, Any]] = {
    "small": {
        "data_page_size_limit": 16,
        "dictionary_page_size_limit": 16,
        "data_page_row_count_limit": 2,
        "write_batch_size": 2,
    },
    "few-rows": {"data_page_row_count_limit": 2, "write_batch_size": 2},
    "few-bytes": {"data_page_size_limit": 16, "dictionary_page_size_limit": 16, "write_batch_size": 2},
    "v2": {"writer_version": "PARQUET_2_0"},
}
_LEVELS = {"gzip": (0, 9), "brotli": (0, 11), "zstd": (1, 22)}
_GIGABYTE = 1 << 30
_COMMIT, _HOOKS = "commit_properties", "post_commithook_properties"
_HOOK_OPTIONS: dict[str, dict[str, bool]] = {
    "off": {"create_checkpoint": False, "cleanup_expired_logs": False},
    "no-checkpoint": {"create_checkpoint": False},
    "no-cleanup": {"cleanup_expired_logs": False},
    "cleanup": {"cleanup_expired_logs": True},
    "default": {},
}
# The order in which earlier releases took the arguments that are now keywords, with their defaults.
_USUAL_ORDER = {_COMMIT: None, _HOOKS: None}
_WITH_HOOKS_FIRST = ["update", "merge", "delete", "repair", "add_constraint", "drop_constraint", "compact", "z_order"]
_OTHER_ORDERS: dict[str, dict[str, Any]] = {
    **{name: {_HOOKS: None, _COMMIT: None} for name in _WITH_HOOKS_FIRST},
    "vacuum": {_HOOKS: None, _COMMIT: None, "full": False, "keep_versions": None},
    "create": {**_USUAL_ORDER, "raise_if_key_not_exists": True},
}


def given(**options: Any) -> dict[str, Any]:
    """Without those that are None. An argument that means the default is left out, so that the default is tested."""
    return {name: value for name, value in options.items() if value is not None}


def commit(request: Mapping[str, Any], method: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """Calls a method that commits, with what the request asks of its commit."""
    keywords |= for_commit(request)
    signature = inspect.signature(method) if request["form"].get("arguments") == "positional" else None
    if signature is None or "args" not in signature.parameters:
        return method(*args, **keywords)
    last = [keywords.pop(name, default) for name, default in _OTHER_ORDERS.get(method.__name__, _USUAL_ORDER).items()]
    bound = signature.bind(*args, **keywords)
    named = {name: value for name, value in keywords.items() if signature.parameters[name].kind.name == "KEYWORD_ONLY"}
    bound.apply_defaults()
    return method(*bound.args, *last, **named)


def for_files(form: Mapping[str, str], names: list[str]) -> dict[str, Any]:
    """How data files with these columns are written."""
    columns: dict[str, Any] = {}
    if form.get("dictionary") == "off":
        columns["dictionary_enabled"] = False
    if form.get("statistics") == "off":
        columns["statistics_enabled"] = "NONE"
    if form.get("bloom_filter") == "on":
        columns["bloom_filter_properties"] = deltalake.BloomFilterProperties(True, fpp=0.1, ndv=100)
    file = dict(_PAGES.get(form.get("pages", ""), {}))
    if "codec" in form:
        file["compression"] = form["codec"].upper().replace("-", "_")
    if "level" in form and (levels := _LEVELS.get(form.get("codec", ""))):
        file |= {"compression": form["codec"], "compression_level": levels[form["level"] == "most"]}
    elif form.get("codec") == "zstd":
        file["compression_level"] = 3
    if "row_group" in form:
        file["max_row_group_size"] = int(form["row_group"])
    if form.get("statistics") == "short":
        file["statistics_truncate_length"] = 2
    if form.get("pages") == "plain":
        file["column_properties"] = {name: deltalake.ColumnProperties(encoding="PLAIN") for name in names}
    if columns:
        file["default_column_properties"] = deltalake.ColumnProperties(**columns)
    return {"writer_properties": deltalake.WriterProperties(**file)} if file else {}


def for_commit(request: Mapping[str, Any]) -> dict[str, Any]:
    """What the commit records, and what follows it."""
    form, transaction = request["form"], request.get("transaction")
    commit: dict[str, Any] = {}
    if transaction is not None:
        own = deltalake.Transaction(**transaction)
        others = [deltalake.Transaction(f"{name} {transaction['app_id']}", 1) for name in ("before", "after")]
        commit["app_transactions"] = [others[0], own, others[1]] if "transactions" in form else [own]
    if "note" in form:
        commit["custom_metadata"] = {"job": "7", "note": form["note"], "owner": "sales"}
    if "retries" in form:
        commit["max_commit_retries"] = int(form["retries"])
    options: dict[str, Any] = {_COMMIT: deltalake.CommitProperties(**commit)} if commit else {}
    if "hooks" in form:
        options[_HOOKS] = deltalake.PostCommitHookProperties(**_HOOK_OPTIONS[form["hooks"]])
    return options


def for_execution(form: Mapping[str, str]) -> dict[str, Any]:
    """How an UPDATE, a MERGE or an OPTIMIZE goes about its work."""
    options: dict[str, Any] = {}
    if form.get("source") == "collected":
        options["streamed_exec"] = False
    if form.get("checks") == "relaxed":
        options["error_on_type_mismatch"] = False
    if form.get("memory") == "limited":
        options |= {"max_spill_size": _GIGABYTE, "max_temp_directory_size": _GIGABYTE}
    if "tasks" in form:
        options["max_concurrent_tasks"] = int(form["tasks"])
    if "commits" in form:
        options["min_commit_interval"] = 0 if form["commits"] == "each" else datetime.timedelta(days=1)
    if "target_size" in form:
        options["target_size"] = int(form["target_size"])
    return options


def for_naming(form: Mapping[str, str]) -> dict[str, Any]:
    """What a new table is called."""
    return {key: form[key] for key in ("name", "description") if key in form}
