import json
import os
import subprocess
import sys
from pathlib import Path

import yaml
from conftest import CASES, DELTACHECK, ROOT, call, deltacheck


def run_action(**inputs):
    """Runs the action's own scripts as GitHub would, with the binary already in its cache. Returns their status."""
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    values = {f"${{{{ inputs.{name} }}}}": inputs.get(name, each["default"]) for name, each in action["inputs"].items()}
    Path("temp/deltacheck/bin").mkdir(parents=True, exist_ok=True)
    if not Path("temp/deltacheck/bin/deltacheck").exists():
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


def test_ray_runs_each_shard_once_and_merges_them():
    Path("deltacheck.toml").write_text('engine = "reference"\ncases = 30\n')
    driver = [sys.executable, ROOT / "tools/ray_campaign.py", "--deltacheck", DELTACHECK]
    call(*driver, "--shards=3", "--seed=5", "--send=deltacheck.toml", "--", "--profile=serial")
    deltacheck("run", "--seed=5", "--profile=serial")
    merged, whole = (json.loads(Path(f"deltacheck-{each}/report.json").read_text()) for each in ("report", "out"))
    assert (len(merged["runs"]), merged["cases"], merged["case_digest"]) == (3, 30, whole["case_digest"])
