"""Tests of the command with the programs around it. DELTACHECK names the binary, and `.ci/gate` installs the rest."""

import functools
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DELTACHECK = os.path.abspath(os.environ.get("DELTACHECK", ROOT / "target/release/deltacheck"))
CASES = ROOT / "harness/export/tests/cases"


def call(*command, status=0, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def deltacheck(*arguments, **options):
    return call(DELTACHECK, *arguments, **options)


@functools.cache
def home_of(engine):
    return Path(re.search(r"Installed \S+ in (.*)", deltacheck("engines", "install", engine).stdout)[1])


def python_of(engine):
    """It has the engine and pyarrow, and nothing of deltacheck's."""
    return home_of(engine) / "venv/bin/python"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "é x").mkdir()
    monkeypatch.chdir(tmp_path / "é x")
