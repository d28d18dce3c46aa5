"""Runs deltacheck on releases of Python deltalake and on edited copies of them."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import edits

Json = dict[str, Any]

HERE = Path(__file__).parent
HELD_OUT = HERE / "held-out"


@dataclass
class Reach:
    """The text of each case that came to a site, and of each that met its condition there."""

    reached: set[str] = field(default_factory=set)
    triggered: set[str] = field(default_factory=set)

    def miss(self) -> str:
        """How far the gate got towards a bug that it did not detect."""
        return "triggered" if self.triggered else "reached" if self.reached else "not reached"


def read_probes(folder: Path) -> dict[str, Reach]:
    found: dict[str, Reach] = {}
    log = folder / "probes.jsonl"
    for mark in map(json.loads, log.read_text().splitlines() if log.exists() else []):
        reach = found.setdefault(mark["name"], Reach())
        reach.reached.add(mark["case"])
        if mark["triggered"]:
            reach.triggered.add(mark["case"])
    return found


def read_report(folder: Path) -> Json:
    report: Json = json.loads((folder / "report" / "report.json").read_text())
    return report


@dataclass
class Deltacheck:
    binary: Path

    def python(self, release: str) -> Path:
        """The interpreter that has this release, which is installed if need be."""
        caches = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        cache = Path(os.environ.get("DELTACHECK_CACHE", caches / "deltacheck")).absolute()
        venv = cache / "engines" / "deltalake" / release / "venv"
        if not any(venv.glob("lib/*/site-packages/deltalake")):
            subprocess.run([self.binary, "engines", "install", f"deltalake@{release}"], check=True, stdout=sys.stderr)
        return venv / "bin" / "python"

    def copy(self, release: str, folder: Path, posing_as: str | None = None) -> Path:
        """Makes `folder` anew, with a copy of the package to edit and an interpreter that imports it.

        With `posing_as`, the adapter greets with that version, as a build between two releases does. So the findings
        on record for the bad release alone do not excuse its bugs.
        """
        python = self.python(release)
        [package] = python.parents[1].glob("lib/*/site-packages/deltalake")
        if folder.exists():
            shutil.rmtree(folder)
        copy = edits.copy_package(package, folder)
        greeting = f'IFS= read -r hello; printf "%s\\n" "${{hello/\\"{release}\\"/\\"{posing_as}\\"}}"; exec cat'
        lines = [
            "#!/usr/bin/env bash",
            f'export PYTHONPATH={shlex.quote(str(folder))}:"$PYTHONPATH"',
            f'exec {shlex.quote(str(python))} "$@"' + (f" > >({greeting})" if posing_as else ""),
        ]
        (folder / "python").write_text("\n".join(lines) + "\n")
        (folder / "python").chmod(0o755)
        return copy

    def _command(self, words: list[str], folder: Path, baseline: str | None) -> list[str]:
        engines = ["--engine", f"deltalake@{folder / 'python'}"]
        engines += ["--baseline", f"deltalake@{self.python(baseline)}"] if baseline else []
        return [str(self.binary), *words, *engines, "--no-settings", "--out", str(folder / "report")]

    def run(
        self, words: list[str], folder: Path, baseline: str | None, until: Callable[[Json], bool] | None = None
    ) -> Json:
        """Runs a command on the copy in `folder`, and returns its report. It stops early once `until` holds of that."""
        environment = os.environ | {"DELTACHECK_CASE_FILE": str(folder / "case.sql")}
        command = self._command(words, folder, baseline)
        errors = folder / "stderr.txt"
        with errors.open("w") as log, subprocess.Popen(command, env=environment, stdout=log, stderr=log) as run:
            while until and run.poll() is None:
                time.sleep(1)
                if (folder / "report" / "report.json").exists() and until(report := read_report(folder)):
                    run.send_signal(signal.SIGINT)
                    run.wait()
                    # The report of an interrupted run also has the findings that it had not yet shrunk.
                    (folder / "report" / "report.json").write_text(json.dumps(report))
                    return report
        _check_status(run.returncode, command, errors.read_text())
        return read_report(folder)

    def first_failing(self, cases: list[Path], folder: Path, baseline: str) -> int | None:
        """Replays them on the copy in `folder` until one fails the run, and returns its place."""
        command = self._command(["replay", *map(str, cases)], folder, baseline)
        verdicts = {f"FAILS {case}": place for place, case in enumerate(cases)}
        errors = folder / "stderr.txt"
        with errors.open("w") as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as run:
            for line in run.stdout or []:
                if (place := verdicts.get(" ".join(line.rstrip().split(maxsplit=1)))) is not None:
                    run.send_signal(signal.SIGINT)
                    run.communicate()
                    return place
        _check_status(run.returncode, command, errors.read_text())
        if run.returncode:
            sys.exit(f"{shlex.join(command)} fails, but names no case that does")
        return None


def _check_status(status: int, command: list[str], errors: str) -> None:
    """Status 1 is no error: it says that there are findings."""
    if status not in (0, 1):
        sys.exit(f"{shlex.join(command)} ended with status {status}:\n{errors[-2000:]}")
