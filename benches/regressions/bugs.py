"""Real bugs that one release has and its neighbour has not, and which of them the gate detects."""

import itertools
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import edits
import tomllib
from gate import HELD_OUT, HERE, Deltacheck, Json, Reach, read_probes, read_report

FIRST_LINE = "-- deltacheck case 1\n"
SCENARIOS = sorted(HERE.parents[1].glob("specs/scenarios/*/*.sql"))
# Two releases differ in dozens of ways, and most of those are not being scored.
SHRINK_TIME = "10s"
_FIELD = re.compile(r"^-- (\w+ = .*)\n", re.MULTILINE)


@dataclass(kw_only=True)
class Bug:
    name: str
    title: str
    good: str
    bad: str
    report: str = ""
    # The symptom, as regular expressions.
    rule: str = ".*"
    operation: str = ".*"
    detail: str = ""
    sql: list[str] = field(default_factory=list)
    # For a reported regression, the fields of a site.
    probe: dict[str, str] = field(default_factory=dict)
    # Why it has no case.
    needs: str = ""
    case: Path | None = None

    def shows_in(self, finding: Json) -> bool:
        return bool(
            re.fullmatch(self.rule, finding["rule"])
            and re.fullmatch(self.operation, finding["operation"])
            and re.search(self.detail, finding["detail"], re.DOTALL)
            and self.may_show_in(finding["sql"])
        )

    def may_show_in(self, case: str) -> bool:
        return all(re.search(pattern, case, re.DOTALL) for pattern in self.sql)

    def outcome(self, findings: list[Json], reach: Reach | None) -> tuple[str, str]:
        """What a gate with these findings made of it, and a note."""
        alike = [finding for finding in findings if self.shows_in(finding)]
        # A finding that only looks like it earns nothing where the gate never met its condition.
        if reach is not None and not reach.triggered:
            return reach.miss(), ""
        if failing := [finding for finding in alike if finding["fails"]]:
            return "detected", failing[0]["fingerprint"]
        if alike:
            return "excused", alike[0]["known_id"] or alike[0]["severity"]
        return "missed" if reach is None else reach.miss(), ""


def case_text(fields: Json, sql: str) -> str:
    """A case file whose comments hold the fields of its bug, as TOML."""
    comments = "".join(f"-- {name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
    return FIRST_LINE + comments + re.sub(r"^--.*\n", "", sql, flags=re.MULTILINE)


def from_case(file: Path) -> Bug:
    return Bug(name=file.stem, case=file, **tomllib.loads("\n".join(_FIELD.findall(file.read_text()))))


def mined(with_held_out: bool) -> list[Bug]:
    folders = [HERE, HELD_OUT] if with_held_out else [HERE]
    return [from_case(file) for folder in folders for file in sorted(folder.glob("mined/*.sql"))]


def reported() -> list[Bug]:
    table = tomllib.loads((HERE / "reported.toml").read_text())
    return [
        Bug(name=name, case=None if "needs" in fields else HERE / "reported" / f"{name}.sql", **fields)
        for name, fields in table.items()
    ]


def by_pair(bugs: list[Bug]) -> Iterator[tuple[str, str, list[Bug]]]:
    def pair(bug: Bug) -> tuple[str, str]:
        return bug.good, bug.bad

    for (good, bad), group in itertools.groupby(sorted(bugs, key=pair), pair):
        yield good, bad, list(group)


def _outcomes(
    deltacheck: Deltacheck, bugs: list[Bug], words: list[str], folder: Path, reuse: bool
) -> dict[str, tuple[str, str]]:
    """Runs a command on the bad release of these bugs, with the good one as its baseline, until it has detected all."""
    good, bad = bugs[0].good, bugs[0].bad

    def detects_all(report: Json) -> bool:
        return all(bug.outcome(report["findings"], None)[0] == "detected" for bug in bugs)

    if not (reuse and (folder / "done").exists()):
        sites = [edits.Site(name=bug.name, **bug.probe) for bug in bugs if bug.probe]
        edits.add_probes(deltacheck.copy(bad, folder, posing_as=good), sites)
        deltacheck.run(words, folder, good, until=detects_all)
        (folder / "done").touch()
    report, reaches = read_report(folder), read_probes(folder)
    if not report["engine"].endswith(f"@{good}"):
        sys.exit(f"{bad} was to pose as {good}, but {folder}/report is about {report['engine']}")
    return {it.name: it.outcome(report["findings"], reaches.get(it.name, Reach()) if it.probe else None) for it in bugs}


def score(
    deltacheck: Deltacheck, bugs: list[Bug], gate: list[str], out: Path, gate_name: str, reuse: bool
) -> Iterator[tuple[str, ...]]:
    """The scenarios go first, since they are cheap and part of every gate. The gate runs for the bugs that are left."""
    for good, bad, group in by_pair(bugs):
        pair = f"{good}-to-{bad}"
        scenarios = [str(file) for file in SCENARIOS if any(bug.may_show_in(file.read_text()) for bug in group)]
        replay = ["replay", *scenarios, "--shrink-time", SHRINK_TIME]
        fixed = _outcomes(deltacheck, group, replay, out / "scenarios" / pair, reuse) if scenarios else {}
        left = [bug for bug in group if fixed.get(bug.name, ("",))[0] != "detected"]
        yield from ((bug.name, "detected", f"{good} to {bad}, by a scenario") for bug in group if bug not in left)
        if left:
            words = [*gate, "--no-scenarios", "--jobs", "1", "--shrink-time", SHRINK_TIME]
            for name, (outcome, note) in _outcomes(deltacheck, left, words, out / gate_name / pair, reuse).items():
                yield name, outcome, f"{good} to {bad} {note}".strip()


def flaw(deltacheck: Deltacheck, bug: Bug, out: Path) -> str | None:
    """Why its case does not show it. Each release runs alone, since a baseline's other bugs could hide this one."""
    folder = out / "proved" / bug.name
    sites = [edits.Site(name=bug.name, **bug.probe)] if bug.probe else []
    edits.add_probes(deltacheck.copy(bug.bad, folder / "bad"), sites)
    deltacheck.copy(bug.good, folder / "good")
    bad, good = (deltacheck.run(["replay", str(bug.case), "--no-known"], folder / it, None) for it in ("bad", "good"))

    def count(report: Json, what: str) -> int:
        return sum(counts[what] for counts in report["operations"].values())

    # The judge allows some refusals, and then gives no finding.
    if not any(map(bug.shows_in, bad["findings"])) and not (sites and count(bad, "refused") > count(good, "refused")):
        return f"it does not show on {bug.bad}"
    if any(map(bug.shows_in, good["findings"])):
        return f"it shows on {bug.good} too"
    if count(good, "ran") < count(bad, "ran"):
        return f"{bug.good} does not get as far"
    if sites and not read_probes(folder / "bad").get(bug.name, Reach()).triggered:
        return "its case does not meet its condition"
    return None
