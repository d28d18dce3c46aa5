"""Plants slips in Python deltalake, and sees which of them the gate detects."""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import edits
import tomllib
from gate import HELD_OUT, HERE, Deltacheck, Reach, read_probes, read_report

RELEASE = "1.7.0"


@dataclass(frozen=True, kw_only=True)
class Slip(edits.Site):
    kind: str
    replace: str
    proof: str

    def plant(self, copy: Path) -> None:
        file = copy / self.file
        file.write_text(edits.with_replacement(file.read_text(), self, self.replace))


def load(with_held_out: bool) -> list[Slip]:
    files = [folder / "slips.toml" for folder in ([HERE, HELD_OUT] if with_held_out else [HERE])]
    return [Slip(**fields) for file in files for fields in tomllib.loads(file.read_text())["slip"]]


def trace(deltacheck: Deltacheck, slips: list[Slip], gate: list[str], out: Path, reuse: bool) -> dict[str, Reach]:
    """Runs the gate once, on a copy with a probe for each slip and none planted."""
    folder = out / "probed"
    listed = folder / "sites.txt"
    sites = [f"{gate} {slip!r}" for slip in slips]
    if not reuse:
        edits.add_probes(deltacheck.copy(RELEASE, folder), list(slips))
        deltacheck.run([*gate, "--jobs", "1"], folder, None)
        listed.write_text("\n".join(sites))
    if not listed.exists() or not set(sites) <= set(listed.read_text().splitlines()):
        sys.exit(f"{folder} has no run of this gate with probes for these slips")
    if read_report(folder)["verdict"] != "passes":
        sys.exit(f"the gate does not pass with no slip planted, so a red one would prove nothing: see {folder}/report")
    reaches = read_probes(folder)
    if not any(case for reach in reaches.values() for case in reach.reached):
        sys.exit("no probe saw a case: deltacheck must write each one to $DELTACHECK_CASE_FILE, or else use --plain")
    return reaches


def _planted(deltacheck: Deltacheck, slip: Slip, out: Path) -> Path:
    folder = out / "planted" / slip.name
    slip.plant(deltacheck.copy(RELEASE, folder))
    return folder


def _is_scenario(case: str) -> bool:
    """Whether it has an option that is never drawn. Such a case runs on every seed."""
    return "probes = 'off'" in case or "guards = 'tried'" in case


def score(deltacheck: Deltacheck, slip: Slip, reach: Reach, most: int | None, out: Path) -> tuple[str, str]:
    """Replays the cases that trigger it, with it planted. Returns the outcome and a note."""
    cases = sorted(reach.triggered - {""})
    if not cases:
        return reach.miss(), f"in {len(reach.reached)} cases" if reach.reached else ""
    random.Random(1).shuffle(cases)
    # Scenarios come first, and each before the parts of it that the gate has tried in settling a known finding.
    cases.sort(key=lambda case: -len(case) if _is_scenario(case) else 0)
    folder = _planted(deltacheck, slip, out)
    files = [folder / f"{place + 1}.sql" for place in range(len(cases[:most]))]
    for file, case in zip(files, cases, strict=False):
        file.write_text(case)
    place = deltacheck.first_failing(files, folder, RELEASE)
    if place is not None:
        return "detected", "by a scenario" if _is_scenario(cases[place]) else f"by case {place + 1} of {len(cases)}"
    return "triggered" if len(files) == len(cases) else "unsettled", f"{len(files)} of {len(cases)} cases pass"


def score_plainly(deltacheck: Deltacheck, slips: list[Slip], gate: list[str], out: Path) -> Iterator[tuple[str, ...]]:
    """The reference: one whole gate for each slip."""
    for slip in slips:
        report = deltacheck.run([*gate, "--fail-fast"], _planted(deltacheck, slip, out), RELEASE)
        titles = [finding["title"] for finding in report["findings"] if finding["fails"]]
        yield (slip.name, "detected", titles[0]) if titles else (slip.name, "missed", "")
