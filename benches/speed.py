"""Measures how fast campaigns run and shrink, and how they scale. It wants two cores that are otherwise idle."""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Run:
    report: dict[str, Any]
    cpu_seconds: float
    # Of its largest process.
    megabytes: float

    @property
    def rate(self) -> float:
        return float(self.report["steps"]) / self.cpu_seconds

    @property
    def own_share(self) -> float:
        """Of a run with one worker."""
        return 1 - float(self.report["engine_seconds"]) / float(self.report["seconds"])


class Bench:
    def __init__(self, deltacheck: str, folder: Path) -> None:
        self.deltacheck, self.folder = deltacheck, folder

    def call(self, *words: str) -> Run:
        out = self.folder / "out"
        with (self.folder / "log").open("w+") as log:
            process = subprocess.Popen([self.deltacheck, *words, "--out", out], stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in (0, 1):
                log.seek(0)
                sys.exit(log.read()[-2000:])
        report = json.loads((out / "report.json").read_text())
        return Run(report, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def campaign(self, options: str, cases: int, jobs: int = 1) -> Run:
        return self.call("run", *options.split(), "--seed", "1", "--cases", str(cases), "--jobs", str(jobs))

    def replay(self, steps: list[str]) -> Run:
        case = self.folder / "case.sql"
        case.write_text(";\n".join(["CREATE TABLE t (k BIGINT, v BIGINT)", *steps]))
        return self.call("replay", str(case), "--engine", "reference")


def of_rows(count: int) -> list[str]:
    source = f"(SELECT id * 2, id FROM range({count})) AS s (k, v)"
    return [
        f"INSERT INTO t SELECT id, id FROM range({count})",
        "UPDATE t SET v = v + 1 WHERE k % 2 = 0",
        f"MERGE INTO t USING {source} ON t.k = s.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
    ]


def of_steps(count: int) -> list[str]:
    return ["INSERT INTO t VALUES (0, 0)", "UPDATE t SET v = 1", "DELETE FROM t WHERE v = 1"] * (count // 3)


def growth(small: Run, large: Run) -> str:
    times = f"{small.cpu_seconds:.2f} to {large.cpu_seconds:.2f} CPU-seconds"
    return f"{times}, and {small.megabytes:.0f} to {large.megabytes:.0f} MB"


def figures(bench: Bench, baseline: str | None) -> Iterator[tuple[str, str]]:
    plain = bench.campaign("--profile baseline --no-known", 40)
    yield "delta-rs, on the profile `baseline`", f"{plain.rate:.0f} steps a CPU-second"
    yield "The harness's share of that", f"{plain.own_share:.0%}"
    if baseline:
        printed = subprocess.run(shlex.split(baseline), capture_output=True, text=True, check=True).stdout
        rate = float(re.findall(r"checked_steps_per_cpu_s=([\d.]+)", printed)[0])
        yield "The baseline", f"{rate:.0f} steps a CPU-second; ours is {plain.rate / rate:.2f} times that"

    one, two = (bench.campaign("", 300, jobs) for jobs in (1, 2))
    yield "delta-rs, on the default profile", f"{one.rate:.0f} steps a CPU-second"
    yield "The harness's share of that", f"{one.own_share:.0%}"
    yield "Two workers against one", f"{one.report['seconds'] / two.report['seconds']:.2f} times"

    times = [each["shrink_seconds"] for each in bench.campaign("--no-known", 60).report["findings"]]
    yield "Shrinking on delta-rs", f"a median of {statistics.median(times):.1f} s, over {len(times)} findings"

    plain = bench.campaign("--engine reference --profile baseline", 150)
    yield "The reference writer, on `baseline`", f"{plain.rate:.0f} steps a CPU-second"
    yield (
        "The same, on the default profile",
        f"{bench.campaign('--engine reference', 1000).rate:.0f} steps a CPU-second",
    )
    # On the default profile, the peak would be that of the largest case that happens to be drawn.
    lengths = (bench.campaign("--engine reference --profile serial", cases) for cases in (300, 3000))
    yield "From 300 cases to 3,000", growth(*lengths)
    yield "From 10,000 rows to 100,000", growth(*(bench.replay(of_rows(count)) for count in (10_000, 100_000)))
    yield "From 60 steps to 600", growth(*(bench.replay(of_steps(count)) for count in (60, 600)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("deltacheck", help="the command to measure")
    parser.add_argument("--baseline", metavar="COMMAND", help="one that prints checked_steps_per_cpu_s=NUMBER")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print("| what | figure |\n| --- | --- |")
        for what, figure in figures(Bench(args.deltacheck, Path(folder)), args.baseline):
            print(f"| {what} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
