import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import yaml
from conftest import CASES, DELTACHECK, ROOT, call, deltacheck


def run_action(ref="", **inputs):
    """Runs the action's own scripts as GitHub would, and returns their status. With no `ref`, the binary is cached."""
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    values = {f"${{{{ inputs.{name} }}}}": inputs.get(name, each["default"]) for name, each in action["inputs"].items()}
    values |= {"${{ github.action_repository }}": "owner/deltacheck", "${{ github.action_ref }}": ref}
    shutil.rmtree("temp", ignore_errors=True)
    if not ref:
        Path("temp/deltacheck/bin").mkdir(parents=True)
        Path("temp/deltacheck/bin/deltacheck").symlink_to(DELTACHECK)
    files = {name: Path(name).absolute() for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
    for file in files.values():
        file.write_text("")
    status = 0
    for step in action["runs"]["steps"]:
        if "run" in step and (status == 0 or step.get("if") == "always()"):
            path = os.pathsep.join([*files["GITHUB_PATH"].read_text().splitlines(), os.environ["PATH"]])
            own = {name: values[value] for name, value in step.get("env", {}).items()}
            places = {**files, "RUNNER_TEMP": Path("temp").absolute(), "GITHUB_ACTION_PATH": ROOT}
            places["GITHUB_SERVER_URL"] = Path("server").absolute().as_uri()
            bash = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(bash, env={**os.environ, **places, **own, "PATH": path}, check=False)
            status = status or done.returncode
    return status


def test_the_action_passes_its_arguments_as_text_and_shows_the_summary_of_a_red_gate():
    Path("$(touch hit) *.sql").write_text((CASES / "nan.sql").read_text())
    assert run_action(command="replay", arguments="$(touch hit) *.sql\r\n\n  --no-known\n", install="delta-rs") == 1
    assert "DELETE loses a row" in Path("GITHUB_STEP_SUMMARY").read_text()
    assert "status=1" in Path("GITHUB_OUTPUT").read_text() and not Path("hit").exists()
    assert run_action(command="replay", arguments="$(touch hit) *.sql") == 0
    assert run_action(install="oracle") == 2


def test_the_action_takes_a_released_binary_where_one_runs_and_else_builds(monkeypatch):
    def script(path, text):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(f"#!/bin/sh\n{text}")
        Path(path).chmod(0o755)

    for tag, text in [("v1", f'exec "{DELTACHECK}" "$@"'), ("v2", "exit 127")]:
        script("released", text)
        folder = Path("server/owner/deltacheck/releases/download", tag)
        folder.mkdir(parents=True)
        with tarfile.open(folder / f"deltacheck-{os.uname().sysname}-{os.uname().machine}.tar.gz", "w:gz") as archive:
            archive.add("released", "deltacheck")
    script("bin/rustup", "exit 42")
    monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=os.pathsep)
    inputs = {"arguments": "--engine=reference\n--seed=1\n--cases=1"}
    assert run_action("v1", **inputs) == 0
    assert [run_action(ref, **inputs) for ref in ("v2", "v3", "main")] == [42] * 3
    assert run_action("v1", **inputs, **{"linked-engine": "true"}) == 42


def test_the_jobs_that_init_writes_pass_actionlint():
    for place, option in enumerate(["delta-rs@.", "delta-rs", "deltalake@1.6.0", "polars", "cmd:./a 'b'"]):
        Path(str(place)).mkdir()
        deltacheck("init", "--engine", option, "--action=owner/deltacheck@v1", cwd=str(place))
        call("actionlint", f"{place}/.github/workflows/deltacheck.yml")


def test_ray_runs_each_shard_once_and_merges_them():
    Path("deltacheck.toml").write_text('engine = "reference"\ncases = 30\n')
    driver = [sys.executable, ROOT / "tools/ray_campaign.py", "--deltacheck", DELTACHECK]
    call(*driver, "--shards=3", "--seed=5", "--send=deltacheck.toml", "--", "--profile=serial")
    deltacheck("run", "--seed=5", "--profile=serial")
    merged, whole = (json.loads(Path(f"deltacheck-{each}/report.json").read_text()) for each in ("report", "out"))
    assert (len(merged["runs"]), merged["cases"], merged["case_digest"]) == (3, 30, whole["case_digest"])
