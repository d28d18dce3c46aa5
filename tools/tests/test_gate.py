"""A maintainer's first day, on a release of the Python package and a copy of it with a regression."""

import json
from pathlib import Path

from conftest import call, deltacheck, home_of, python_of

RELEASE = "deltalake@1.6.0"
# A write of three rows or more now loses one. It is blunt, so that a few cases meet it on any seed.
REGRESSION = """
import functools, deltalake
right = deltalake.write_deltalake
@functools.wraps(right)
def wrong(table, rows, **options):
    return right(table, rows[1:] if len(rows) > 2 else rows, **options)
deltalake.write_deltalake = wrong
"""


def environment_with_the_regression():
    call(python_of(RELEASE), "-m", "venv", "--without-pip", "venv")
    [packages], [released] = (home.glob("venv/lib/*/site-packages") for home in (Path(), home_of(RELEASE)))
    (packages / "regression.py").write_text(REGRESSION)
    (packages / "regression.pth").write_text(f"{released}\nimport regression\n")
    return Path("venv").absolute()


def new_violations():
    findings = json.loads(Path("deltacheck-out/report.json").read_text())["findings"]
    return [each for each in findings if each["fails"]]


def test_the_gate_starts_green_and_a_regression_turns_it_red():
    home_of(RELEASE)
    Path("deltacheck.toml").write_text(f'engine = "{RELEASE}"\nseed = 1\ncases = 5\nknown = "known.toml"\n')
    assert "The gate passes" in deltacheck("accept").stdout
    deltacheck("run")

    changed = environment_with_the_regression()
    deltacheck("run", "--engine", f"deltalake@{changed}", "--shrink-time=20s", status=1)
    finding = next(each for each in new_violations() if each["title"] == "INSERT loses a row")
    case = Path("deltacheck-out", finding["case"])
    deltacheck("export", case, "--as", "python", "--out", "bug.py")
    assert "AssertionError" in call(changed / "bin/python", "bug.py", status=1).stderr
    call(python_of(RELEASE), "bug.py")

    # With no known findings at all, the last release tells the regression from an old bug.
    Path("old.sql").write_text("CREATE TABLE t (k INT, p BINARY) PARTITIONED BY (p); INSERT INTO t VALUES (1, X'61')")
    against = ["--engine", f"deltalake@{changed}", "--baseline", RELEASE, "--no-known"]
    verdicts = deltacheck("replay", "old.sql", case, *against, status=1).stdout
    assert verdicts.startswith(f"old      old.sql\nFAILS    {case}")
