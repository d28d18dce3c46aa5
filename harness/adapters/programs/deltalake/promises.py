"""Holding the package to what it documents, where neither the model nor the table's files can tell."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from deltacheck_adapter import BrokenPromise, Json


def expect(what: str, got: object, promised: object) -> None:
    if got != promised:
        raise BrokenPromise(f"{what}: expected {promised!r}, got {got!r}")


def is_refused(call: Callable[[], Any]) -> bool:
    try:
        call()
    except Exception:  # noqa: BLE001 (any error is a refusal, and a panic is no `Exception`)
        return True
    return False


def expect_refusal(what: str, call: Callable[[], Any]) -> None:
    if not is_refused(call):
        raise BrokenPromise(f"{what} is not refused")


def expect_unless_refused(what: str, call: Callable[[], Any], promised: object) -> None:
    """For a call that the package need not take, but must not take for another."""
    try:
        got = call()
    except Exception:  # noqa: BLE001
        return
    expect(what, got, promised)


def logged(folder: str | Path, kind: str) -> list[Json]:
    """The actions of one kind in the table's commits, oldest first."""
    commits = sorted(Path(folder, "_delta_log").glob("[0-9]" * 20 + ".json"))
    actions = (json.loads(line) for commit in commits for line in commit.read_bytes().splitlines())
    return [action[kind] for action in actions if action.get(kind)]
