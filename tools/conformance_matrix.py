"""Prints the results of `deltacheck conform` as Markdown, by feature and engine. It takes the folders of the runs."""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path


def cell(results: Counter[str]) -> str:
    failed = results["fail"] + results["known"]
    checked = results["pass"] + failed
    if not checked:
        return "-"
    score = f"{results['pass']}/{checked}"
    return f"**{score}**" if failed else score


def matrix(folders: list[str]) -> str:
    tests = [test for folder in folders for test in json.loads(Path(folder, "report.json").read_bytes())["tests"]]
    results = defaultdict[tuple[str, str], Counter[str]](Counter)
    for test in tests:
        for feature in (test["name"].split("/")[0], "all"):
            results[feature, test["engine"]][test["result"]] += 1
    engines = list(dict.fromkeys(test["engine"] for test in tests))
    sizes = Counter(name.split("/")[0] for name in {test["name"] for test in tests})
    rows = [["feature", "tests", *(engine.replace("@", " ") for engine in engines)], ["---"] * (len(engines) + 2)]
    for feature, size in [*sorted(sizes.items()), ("all", sizes.total())]:
        rows.append([feature, str(size), *(cell(results[feature, engine]) for engine in engines)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    if not sys.argv[1:]:
        sys.exit("usage: conformance_matrix.py DIR...")
    try:
        print(matrix(sys.argv[1:]))
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"each DIR must hold the report.json of `deltacheck conform`: {error!r}")


if __name__ == "__main__":
    main()
