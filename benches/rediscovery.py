"""Runs ordinary campaigns on old releases of the deltalake package, and says which reported bugs they find again."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import tomllib

Json = dict[str, Any]

# Each bug of the list is in at least one of these.
RELEASES = ["0.18.2", "0.19.2", "1.2.1", "1.4.2", "1.6.0"]


def run(deltacheck: str, *words: str | Path) -> None:
    """Status 1 is no error: it says that there are findings."""
    done = subprocess.run([deltacheck, *words], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"deltacheck {words[0]} ended with status {done.returncode}:\n{done.stderr[-2000:]}")


def findings(folder: Path) -> list[Json]:
    found: list[Json] = json.loads((folder / "report.json").read_text())["findings"]
    return found


def shows(bug: Json, finding: Json) -> bool:
    is_whole = all(re.fullmatch(bug.get(field, ".*"), finding[field]) for field in ("rule", "operation"))
    return is_whole and all(re.search(bug.get(field, ""), finding[field], re.DOTALL) for field in ("sql", "detail"))


def is_gone(deltacheck: str, bug: Json, folder: Path, finding: Json) -> bool:
    """Whether its case runs whole on the fixed release, and passes but for that release's own known findings."""
    out = folder / "fixed" / finding["fingerprint"]
    run(deltacheck, "replay", folder / finding["case"], "--engine", f"deltalake@{bug['fixed']}", "--out", out)
    report = json.loads((out / "report.json").read_text())
    is_whole = not any(counts["skipped"] for counts in report["operations"].values())
    return is_whole and not any(each["fails"] or shows(bug, each) for each in report["findings"])


def soonest(deltacheck: str, bug: Json, folders: dict[str, Path]) -> tuple[str, Json] | None:
    own = [release for release in folders if release in bug["releases"]]
    seen = [(release, each) for release in own for each in findings(folders[release]) if shows(bug, each)]
    for release, finding in sorted(seen, key=lambda pair: pair[1]["first_seen_seconds"]):
        if "fixed" not in bug or is_gone(deltacheck, bug, folders[release], finding):
            return release, finding
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `deltacheck run`.")
    parser.add_argument("deltacheck", help="the command to measure")
    parser.add_argument("--releases", nargs="+", default=RELEASES)
    parser.add_argument("--time", default="5m", help="for each release")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--out", type=Path, default=Path("deltacheck-out/rediscovery"))
    parser.add_argument("--reuse", action="store_true", help="judge the campaigns that are in --out already")
    args, options = parser.parse_known_args()
    bugs = tomllib.loads(Path(__file__).with_name("past-bugs.toml").read_text())
    folders = {release: args.out / release for release in args.releases}

    needed = {*folders, *(bug["fixed"] for bug in bugs.values() if "fixed" in bug)}
    if not args.reuse:
        run(args.deltacheck, "engines", "install", *(f"deltalake@{release}" for release in sorted(needed)))
        for release, folder in folders.items():
            campaign = ["--engine", f"deltalake@{release}", "--no-known", "--seed", args.seed, "--time", args.time]
            run(args.deltacheck, "run", *campaign, "--out", folder, *options)

    found = {name: soonest(args.deltacheck, bug, folders) for name, bug in bugs.items()}
    print("| bug | release | seconds | steps | case |\n| --- | --- | --- | --- | --- |")
    for name, hit in found.items():
        cells = [hit[0], f"{hit[1]['first_seen_seconds']:.0f}", hit[1]["steps"], hit[1]["case"]] if hit else ["missed"]
        print("|", " | ".join(map(str, [name, *cells])), "|")
    print(f"\n{sum(hit is not None for hit in found.values())} of {len(bugs)} found.")


if __name__ == "__main__":
    main()
